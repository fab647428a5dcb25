//! Settings, probes and notes.

use crate::support::Sandbox;

const FILE: &str = ".steprail/config.toml";

#[test]
fn setting_a_value_keeps_every_comment() {
    let app = Sandbox::repository();
    app.write(
        FILE,
        "# Mine\r\nchecks = \"enforce\" # strict\r\n\r\n[commands]\r\n# The suite\r\ntest = \"make\" # slow\r\n",
    );
    app.ok("config set checks advise");
    app.ok("config set commands.test.timeout 60");
    app.ok("config set commands.test 'make check'");
    assert_eq!(
        app.read(FILE),
        "# Mine\r\nchecks = \"advise\" # strict\r\n\r\n[commands]\r\n# The suite\r\ntest = { run = \"make check\", timeout = 60 } # slow\r\n"
    );
    assert_eq!(app.ok("config get commands.test.timeout").stdout, "60\n");
    assert_eq!(app.ok("config get git.commit").stdout, "false\n");
    app.ok("config set commands.lint true");
    assert_eq!(app.ok("config get commands.lint --json").json()["value"], "true");
}

#[test]
fn a_typo_gets_a_suggestion_and_changes_nothing() {
    let app = Sandbox::repository();
    let typos = [
        ("git.comit true", "`git.commit`"),
        ("commands.tset x", "`commands.test`"),
        ("test false", "`commands.test`"),
        ("checks advice", "`advise`"),
        ("git.commit maybe", "expected a boolean"),
        ("commands.test ''", "something to run"),
        ("commands.test \"{ run = 'a', expect = '(' }\"", "no regular expression"),
    ];
    for (typed, message) in typos {
        app.rejects(&format!("config set {typed}")).remarks(message);
    }
    assert!(!app.has(".steprail"));
    app.rejects("config get aprovals").remarks("Did you mean `approvals`?");
    app.write(FILE, "\ntest = false\n");
    app.rejects("run quick").remarks("config.toml:2").remarks("under `[commands]`");
}

#[test]
fn every_example_in_a_new_config_is_valid() {
    let app = Sandbox::repository();
    app.ok("init --host codex");
    let examples = app.read(FILE).replace("\n# [", "\n[");
    let is_example = |line: &str| {
        line.strip_prefix("# ").and_then(|line| line.split_once(" = ")).is_some_and(|(key, _)| !key.contains(' '))
    };
    app.write(
        FILE,
        examples.lines().map(|line| if is_example(line) { &line[2..] } else { line }).collect::<Vec<_>>().join("\n"),
    );
    app.ok("doctor");
    assert_eq!(app.ok("config get env.database.probe").stdout, "pg_isready\n");
}

#[test]
fn probes_name_their_fix_and_run_it_on_request() {
    let app = Sandbox::project();
    app.append(FILE, "[env.marker]\nprobe = 'cat marker'\nfix = 'echo ready > marker'\n");
    app.run("env ensure").exits(3).says("marker: `cat marker` failed").says("Run `echo ready > marker`");
    assert!(!app.has("marker"));
    assert_eq!(app.ok("env ensure --fix").stdout, "✓ The environment is ready (1 probes).\n");
}

#[test]
fn notes_reach_the_log_and_issues_the_report() {
    let app = Sandbox::project();
    app.ok("run quick");
    app.ok("note --kind issue '- the *cache* is racy'");
    app.rejects("note --kind isue x").remarks("Did you mean `issue`?");
    app.ok("log -n 1").says("note issue: - the *cache* is racy").omits("started");
    app.ok("report").says("- \\- the \\*cache\\* is racy").says("## Next\n- `steprail run quick --change default`");
}
