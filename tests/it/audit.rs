//! `audit`, as CI runs it.

use crate::support::Sandbox;

fn finished() -> Sandbox {
    let app = Sandbox::with_stage(
        "confirm checks = [{ approved = 'd.md' }]\nverify checks = [{ command = 'test' }]\nclose checks = [{ command = 'test' }]",
    );
    app.git("switch --create feature");
    app.write(".steprail/changes/demo/d.md", "The design");
    app.ok("start demo --flow work");
    app.answer("approve").exits(0);
    app.ok("run work --done");
    app.write("state.txt", "broken after verification");
    app.run("run work --done").exits(3);
    app.write("state.txt", "good");
    app.ok("run work --done");
    app.commit();
    app
}

#[test]
fn it_runs_the_closing_commands_afresh() {
    let app = finished();
    let runs = app.test_runs();
    app.ok("audit").says("✓ demo passes").says("Ran `sh check.sh`");
    assert_eq!(app.test_runs(), runs + 1);
    let clone = app.fresh_clone();
    assert_eq!(clone.ok("audit --json").json()["passed"], true);
    assert_eq!(clone.git("status --porcelain"), "");
    clone.write("state.txt", "broken");
    clone.run("audit").exits(3).says("state is broken");
}

#[test]
fn it_refuses_changed_documents_settings_and_forged_steps() {
    let app = finished();
    let journal = ".steprail/changes/demo/journal.jsonl";
    let edits = [
        (".steprail/changes/demo/d.md", "design", "other design", "changed after its approval"),
        (".steprail/config.toml", "sh check.sh", "exit 0", "\"sh check.sh\" → \"exit 0\""),
        (journal, "\"evidence\"", "\"ignored\"", "done with no evidence: work/verify, work/close"),
    ];
    for (file, old, new, said) in edits {
        let clone = app.fresh_clone();
        clone.edit(file, old, new);
        clone.run("audit").exits(3).says(said);
    }
}

#[test]
fn it_lists_a_command_that_a_person_changed() {
    let app = Sandbox::with_stage("one checks = [{ command = 'test' }]");
    app.ok("run work");
    app.ok("config set commands.test 'exit 0'");
    app.answer("accept").exits(0);
    app.ok("run work --done");
    app.ok("audit").says("Changed mid-way: commands.test = \"exit 0\" (relayed");
}
