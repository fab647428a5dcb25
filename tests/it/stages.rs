//! A project's own stages and flows.

use crate::support::Sandbox;

#[test]
fn an_ejected_stage_replaces_the_built_in_one() {
    let app = Sandbox::project();
    app.ok("stages eject quick").says(".steprail/stages/quick.toml");
    assert_eq!(app.read(".steprail/stages/quick.toml"), app.ok("stages show quick").stdout);
    app.edit(".steprail/stages/quick.toml", "smallest edit", "tiniest edit");
    app.rejects("stages eject quick").remarks("already exists");
    app.ok("stages validate");
    app.ok("stages list").says("quick (project)").says("feature (default)");
    app.ok("run quick").says("tiniest edit");
}

#[test]
fn progress_is_keyed_by_id_not_by_position_or_name() {
    let app = Sandbox::with_stage("one\ntwo\nthree");
    app.ok("run work --done");
    app.stage("zero\nthree\none\ntwo");
    app.edit(".steprail/stages/work.toml", "Step one", "Renamed");
    let statuses = app.ok("run work --status --json").json()["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| step["status"].to_string())
        .collect::<Vec<_>>();
    assert_eq!(statuses, ["\"pending\"", "\"pending\"", "\"completed\"", "\"pending\""]);
    assert_eq!(app.cursor()["stages"]["work"]["steps"][2]["name"], "Renamed");
}

#[test]
fn a_step_added_later_does_not_reopen_a_finished_change() {
    let app = Sandbox::with_stage("one");
    app.ok("run work --done");
    app.stage("one\ntwo");
    app.run("run").exits(2);
}

#[test]
fn config_adds_lines_to_a_prompt() {
    let app = Sandbox::project();
    app.ok("config set prompts.quick/change 'Use {{ tabs }}.'");
    app.ok("run quick").says("\nUse {{ tabs }}.\n");
    app.ok("config set prompts.quick/chnage typo");
    app.run("stages validate").exits(1).remarks("Did you mean `quick/change`?");
}

#[test]
fn a_faulty_stage_file_is_an_error_with_its_line() {
    let app = Sandbox::project();
    let faults = [
        ("optinal = true", 10, "Did you mean `optional`?"),
        ("checks = [{ comand = 'test' }]", 10, "Did you mean `command`?"),
        ("checks = [{ document = 'a.md', section = ['A'] }]", 10, "Did you mean `sections`?"),
        ("checks = [{ document = '../a.md' }]", 10, "cannot be a document"),
        ("checks = [{ command = 'cargo test' }]", 10, "not a command line"),
        ("checks = [{ command = 'test', advisory = true }]", 10, "always enforced"),
        ("checks = [{ changed = '[' }]", 10, "glob"),
        ("checks = [{ unchanged = '**', since = 'nowhere' }]", 10, "no earlier step"),
        ("checks = [{ verdict = 'pass', back = { fail = 'frist' } }]", 10, "Did you mean `work/first`?"),
        ("context = ['task.rule']", 10, "Did you mean `task.rules`?"),
        ("context = ['task.rules']", 10, "only a repeated step"),
        ("methods = ['magic']", 10, "no method"),
        ("[[steps]]\nid = 'first'\nname = 'n'\nprompt = 'p'", 11, "two steps have the id"),
        ("[[steps]]\nid = 'third'\nname = 'n'\nprompt = '{{ gaol }}'", 13, "Did you mean `goal`?"),
        ("[[steps]]\nid = 'third'\nname = 'n'\nprompt = '{% if %}'", 13, "no valid template"),
        ("[[steps]]\nid = 'third'", 10, "missing field `name`"),
    ];
    for (fault, line, message) in faults {
        let steps =
            "[[steps]]\nid = 'first'\nname = 'n'\nprompt = 'p'\n[[steps]]\nid = 'second'\nname = 'n'\nprompt = 'p'";
        app.write(".steprail/stages/work.toml", format!("title = 'Work'\n{steps}\n{fault}\n"));
        for command in ["stages validate", "run work"] {
            app.rejects(command).remarks(&format!(".steprail/stages/work.toml:{line}:")).remarks(message);
        }
    }
    app.remove(".steprail/stages");
    app.write(".steprail/flows.toml", "[mine]\ndescription = 'Mine'\nstages = ['quick', 'verfy']\n");
    app.rejects("stages validate").remarks("flows.toml:3").remarks("Did you mean `verify`?");
}
