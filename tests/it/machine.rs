//! A fault of the machine is no fault of the work.

use crate::support::{Ran, Sandbox};

fn begun(checks: &str) -> Sandbox {
    let app = Sandbox::with_stage(&format!("one checks = [{checks}]\ntwo"));
    app.ok("start demo --flow work");
    app
}

fn break_git(app: &Sandbox) -> String {
    let settings = app.read(".git/config");
    app.write(".git/config", "[core");
    settings
}

/// With no shell to be found.
fn send_bare(app: &Sandbox, line: &str) -> Ran {
    Ran::of(app.command(line).env("PATH", app.root.join("nothing")))
}

#[test]
fn a_repository_that_cannot_be_read_costs_no_attempt_and_no_reason_excuses_it() {
    for check in ["{ changed = '**' }", "{ unchanged = 'state.txt' }", "{ dependencies = 'planned' }"] {
        let app = begun(check);
        let settings = break_git(&app);
        for _ in 0..3 {
            app.rejects("run work --done").remarks("the git repository cannot be read");
        }
        app.rejects("run work --done --no-change 'It was done'");
        app.write(".git/config", settings);
        app.write("new.txt", "");
        app.ok("run work --done").says("step: 2/2");
    }
}

#[test]
fn a_document_that_cannot_be_read_costs_no_attempt_and_an_empty_one_does() {
    let (app, document) = (begun("{ document = 'd.md' }"), ".steprail/changes/demo/d.md");
    app.remove(document);
    app.at(document);
    app.rejects("run work --done").remarks("cannot read").remarks("d.md");
    app.remove(document);
    app.write(document, "");
    app.run("run work --done").exits(3).says("1 of 3");
}

#[test]
fn a_fault_that_lasts_can_be_put_to_a_person_who_waives_the_check() {
    let app = begun("{ changed = '**' }, { command = 'test' }");
    break_git(&app);
    app.run("run work --blocked 'git is broken'").exits(4).says("waive");
    app.answer("waive").exits(0).says("step: 2/2");
}

#[test]
fn an_approved_document_that_cannot_be_read_is_an_error_that_can_be_reported() {
    let (app, document) = (begun("{ approved = 'd.md' }"), ".steprail/changes/demo/d.md");
    app.write(document, "Add tips");
    app.answer("approve").exits(0);
    app.remove(document);
    app.at(document);
    app.rejects("run work --done").remarks("cannot read");
    app.run("run work --blocked 'It cannot be read'").exits(4);
}

#[test]
fn an_advisory_check_only_warns_of_it() {
    let app = begun("{ changed = '**', advisory = true }");
    break_git(&app);
    app.ok("run work --done").remarks("the git repository cannot be read");
}

#[cfg(unix)]
#[test]
fn a_shell_that_cannot_be_started_costs_no_attempt() {
    let app = begun("{ command = 'test' }");
    send_bare(&app, "run work --done").exits(1).remarks("cannot run `sh check.sh`");
    std::assert_matches!(app.events("refused")[..], []);
    app.ok("run work --done");

    let app = Sandbox::with_stage("one checks = [{ command = 'lint', advisory = true }]");
    app.ok("config set commands.lint 'exit 0'");
    send_bare(&app, "run work --done").exits(0).remarks("cannot run `exit 0`");
}
