//! `drive --all`: changes that take turns in one checkout.

use crate::support::Sandbox;

const AGENT: &str = r#"change=$(grep -o 'Goal-[a-z]*' "$HOME/brief-$task-$try" | head -1 | cut -c6-); echo $change >> "$HOME/order"
    [ $change = stuck ] && [ ! -e "$HOME/freed" ] && { echo false > tests/stuck.sh; reply 'status: blocked' 'summary: No database'; }
    [ $change = idle ] || build $change"#;

fn started(changes: &[&str]) -> Sandbox {
    let app = Sandbox::shop(&[]);
    app.hire(AGENT);
    app.ok("config set drive.notify 'cat >> ../told'");
    app.commit();
    for change in changes {
        app.ok(&format!("start {change} --flow quick --goal Goal-{}", change.split(' ').next().unwrap()));
    }
    app
}

#[test]
fn changes_go_in_their_order_and_past_one_that_waits_and_each_is_proved_by_its_own_work() {
    let app = started(&["stuck", "tip", "after --needs stuck", "fee --needs tip", "vat"]);
    app.run("drive --all").exits(4).says("✓ fee is finished").says("⚠ after waits for stuck").says("⚠ stuck: ");
    assert_eq!(app.read("../order"), "stuck\ntip\nfee\nvat\n");
    assert!(app.read("../told").lines().next().unwrap().contains("No database"));
    app.write("../freed", "");
    app.ok("change switch stuck");
    app.answer("retry").exits(0);
    app.ok("drive --all").says("✓ after is finished");
    for change in ["stuck", "tip", "after", "fee", "vat"] {
        let proof = app.ok(&format!("status --json --change {change}")).json()["proof"].take();
        assert_eq!(proof["tests"]["shown"], serde_json::json!([change]));
    }
    app.ok("drive --all").says("No change is open");
    app.rejects("drive --all --change tip");
    app.commit();
    app.fresh_clone().ok("audit --base origin/main");
}

#[test]
fn one_changes_work_does_not_pass_for_that_of_the_next_nor_go_into_its_commit() {
    let app = started(&["fee", "idle"]);
    app.run("drive --all").exits(4).says("✓ fee is finished").says("⚠ idle: ").remarks("no file outside");

    let app = started(&[]);
    app.ok("config set git.commit true");
    app.commit();
    for change in ["stuck", "tip"] {
        app.ok(&format!("start {change} --flow quick --goal Goal-{change}"));
    }
    app.run("drive --all").exits(4);
    assert_eq!(app.git("show --name-only --format= -- . ':!.steprail'"), "parts/tip.sh\ntests/tip.sh\n");
}
