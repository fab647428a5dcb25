//! A monorepo's several suites.

use crate::support::Sandbox;

fn monorepo(steps: &str) -> Sandbox {
    let app = Sandbox::with_stage(steps);
    let suite = |name: &str, paths: &str| {
        app.write(&format!("{name}/state.txt"), "good");
        format!(
            "[[commands.test]]\nrun = 'echo {name} >> ../../ran; grep -q good state.txt'\nfolder = '{name}'\npaths = [{paths}]\n"
        )
    };
    app.write(".steprail/config.toml", suite("api", "'shared'") + &suite("web", ""));
    app.write("shared/lib.txt", "");
    app.commit();
    app
}

fn ran(app: &Sandbox, line: &str, exit: i32) -> String {
    app.write("../ran", "");
    app.run(line).exits(exit);
    app.read("../ran").replace('\n', " ")
}

#[test]
fn only_the_suites_that_a_change_affects_run() {
    let app = monorepo("one checks = [{ command = 'test' }]");
    app.ok("run work").says("cd api && ");
    app.write("README.md", "");
    assert_eq!(ran(&app, "check", 0), "");
    app.write("shared/lib.txt", "edited");
    assert_eq!(ran(&app, "check", 0), "api ");
    app.commit();
    app.write("web/state.txt", "bad");
    assert_eq!(ran(&app, "check", 3), "web web ");
    app.write("web/state.txt", "good again");
    assert_eq!(ran(&app, "run work --done", 0), "web ");
    assert_eq!(ran(&app, "audit", 0), "api web ");
}

#[test]
fn an_edit_made_before_the_change_began_affects_its_suite_too() {
    let app = monorepo("one checks = [{ command = 'test' }]");
    app.write("web/state.txt", "bad");
    app.ok("run work");
    app.run("run work --done").exits(3).says("cd web && ");
}

#[test]
fn a_step_that_needs_a_failure_takes_one_from_any_affected_suite() {
    let app = monorepo("one checks = [{ command = 'test', expect = 'fail' }]");
    app.ok("run work");
    app.run("check").exits(3).says("no suite of test depends on what changed");
    app.write("api/new.txt", "");
    app.run("check").exits(3).says("must fail");
    app.write("web/state.txt", "bad");
    assert_eq!(ran(&app, "check", 0), "web web ");
    assert_eq!(ran(&app, "run work --done", 0), "");
}

#[test]
fn a_folder_must_be_inside_the_project_and_exist() {
    let app = Sandbox::project();
    app.rejects("config set commands.test.folder ../elsewhere").remarks("lies inside it");
    app.ok("config set commands.test.folder absent");
    app.run("test").exits(3).says("There is no folder absent/");
}
