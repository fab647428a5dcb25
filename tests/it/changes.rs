//! Several changes at once.

use serde_json::json;

use crate::support::{Ran, Sandbox};

fn with_changes(starts: &[&str]) -> Sandbox {
    let app = Sandbox::with_stage("one\ntwo");
    for start in starts {
        app.ok(&format!("start {start} --flow work"));
    }
    app
}

#[test]
fn a_blocked_change_names_what_it_waits_for_and_finishing_that_unblocks_it() {
    let app = with_changes(&["api", "web --needs api"]);
    for line in ["run", "run work --done"] {
        app.run(line).exits(4).says("web waits for api");
    }
    app.ok("change list").says("→ web").says("waits for api");
    app.ok("run work --done --change api");
    app.ok("run work --done --change api").says("That unblocks web:\nsteprail run --change web\n");
    app.ok("run work").says("--change web");
    app.ok("change list").omits("api");
    app.ok("change list --all").says("finished");
    app.ok("run work --reset --change api");
    app.run("run work").exits(4);
}

#[test]
fn needs_are_validated_and_can_be_dropped() {
    let app = with_changes(&["api", "db --needs api", "web --needs db"]);
    app.rejects("change needs web --change api").remarks("api → web → db → api");
    app.rejects("change needs web").remarks("web → web");
    app.rejects("change needs apii").remarks("Did you mean `api`?");
    app.rejects("start new --needs nobody");
    app.ok("change abandon db --reason 'not needed'").remarks("web still waits for it");
    app.run("run").exits(4).says("db, which is abandoned");
    app.rejects("run --change db").remarks("was abandoned");
    app.ok("change needs db --remove").says("web needs no other change");
    app.ok("run");
    app.ok("run work --reset --change db");
    app.ok("change list").says("db");
}

#[test]
fn the_schedule_has_layers_a_critical_path_and_blocks() {
    let app = with_changes(&["api", "docs", "end --needs api", "web --needs end,docs"]);
    let expected = "Layer 1: api, docs\nLayer 2: end\nLayer 3: web\nCritical path: api → end → web\nBlocked: end waits for api\nBlocked: web waits for docs, end\n";
    assert_eq!(app.ok("change schedule").stdout, expected);
    let schedule = app.ok("change schedule --json").json();
    assert_eq!(
        (&schedule["criticalPath"], &schedule["blocked"]["web"]),
        (&json!(["api", "end", "web"]), &json!(["docs", "end"]))
    );
    let chart = "flowchart LR\n  c0[\"api\"]\n  c1[\"docs\"]\n  c2[\"end\"]\n  c3[\"web\"]\n  c0 ==> c2\n  c1 --> c3\n  c2 ==> c3\n";
    assert_eq!(app.ok("change schedule --mermaid").stdout, chart);
}

#[test]
fn two_changes_that_plan_the_same_file_are_warned_of() {
    let app = Sandbox::project();
    app.write("plan.md", "- [ ] Edit src/shared.rs\n");
    app.ok("start a --plan plan.md").omits("⚠");
    for line in ["start b --plan plan.md", "change list", "change schedule"] {
        app.ok(line).remarks("a, b each plan to touch src/shared.rs");
    }
    app.write(".steprail/changes/a/plan.md", "- [ ] Edit src/another.rs\n");
    app.ok("change list").omits("⚠");
}

#[test]
fn two_agents_in_one_checkout_never_move_each_others_cursor() {
    let app = Sandbox::with_stage("one\ntwo\nthree");
    let first = app.ok("start a --flow work").commands()[0].to_owned();
    let second = app.ok("start b --flow work").commands()[0].to_owned();
    let next = app.ok(&first).says("✓ one done").says("change: a").commands()[0].to_owned();
    app.ok(&second).says("change: b");
    app.ok(&next).says("step: 3/3").says("--change a");
    app.ok("run work").says("change: b").says("step: 2/3");
    app.ok("change switch a");
    assert_eq!((app.current(), &app.cursor()["currentChange"]), ("work/three".to_owned(), &json!("a")));
}

#[test]
fn a_claim_keeps_other_workers_out() {
    let app = with_changes(&["api"]);
    let by = |worker: &str, line: &str| Ran::of(app.command(line).env("STEPRAIL_WORKER", worker));
    by("ann", "change claim").exits(0);
    for line in ["change claim api", "run work --done", "run", "note hello", "change release", "change abandon"] {
        by("bob", line).exits(4).says("claimed by ann, last active 20");
    }
    by("bob", "status").exits(0).says("claimed by ann");
    by("ann", "run work --done").exits(0);
    by("bob", "change claim --takeover").exits(0);
    by("ann", "run work --done").exits(4);
    by("bob", "change release").exits(0);
    app.ok("change claim").says("Test User");
    app.commit();
    app.fresh_clone().run("run work --done").exits(4);
    app.ok("run work --done");
}

#[test]
fn a_damaged_change_does_not_hide_the_others() {
    let app = with_changes(&["broken", "中文名字", "sound"]);
    app.write(".steprail/changes/broken/journal.jsonl", "nonsense\n");
    let listed = app.ok("change list").says("✗ .steprail/changes/broken/journal.jsonl:1").stdout;
    assert!(listed.contains("→ sound     work") && listed.contains("  中文名字  work"), "{listed}");
    app.ok("run work --done");
}
