//! Settings that differ from those pinned: the underlying branch's, and the change's own.

use crate::support::Sandbox;

const CONFIG: &str = ".steprail/config.toml";

fn finish(app: &Sandbox) {
    app.ok("start demo --flow quick");
    app.build("tip");
    app.done("").exits(0).says("is finished");
    app.commit();
}

fn finished() -> Sandbox {
    let app = Sandbox::shop(&[]);
    finish(&app);
    app
}

fn add_lint(app: &Sandbox) {
    app.append(CONFIG, "lint = 'exit 0'\n");
    app.commit();
}

fn on_main(app: &Sandbox, work: fn(&Sandbox)) {
    app.git("switch main");
    work(app);
    app.git("switch work");
}

fn weaken(app: &Sandbox) {
    app.edit(CONFIG, "sh run.sh", "sh run.sh tip");
}

#[track_caller]
fn fails(app: &Sandbox, line: &str) -> String {
    let ran = app.run(line).exits(3).says("the settings differ").says("commands.test").omits("commands.lint");
    ran.stdout.split("`steprail ").nth(1).unwrap().split('`').next().unwrap().to_owned()
}

#[test]
fn a_setting_from_main_fails_no_audit_in_any_clone() {
    for way in ["merge main --no-edit", "rebase main"] {
        let app = finished();
        on_main(&app, add_lint);
        app.git(way);
        app.ok("audit");
        app.ok("audit --base main");
        let clone = app.fresh_clone();
        clone.ok("audit");
        clone.git("switch --detach");
        clone.ok("audit --base origin/main");
        app.git("switch main");
        app.git("merge --no-ff --no-edit work");
        app.fresh_clone().ok("audit");
    }
}

#[test]
fn a_change_that_began_on_main_and_moved_to_a_branch_is_judged_as_that_branch() {
    let app = Sandbox::shop(&[]);
    app.git("switch main");
    app.ok("start demo --flow quick");
    app.git("switch work");
    app.build("tip");
    app.done("").exits(0);
    app.commit();
    on_main(&app, add_lint);
    app.git("rebase main");
    app.fresh_clone().ok("audit");
    weaken(&app);
    app.commit();
    fails(&app.fresh_clone(), "audit");
}

#[test]
fn a_base_of_any_name_is_the_underlying_branch() {
    let app = finished();
    app.git("switch --create release main");
    add_lint(&app);
    app.git("switch work");
    app.git("merge release --no-edit");
    app.fresh_clone().ok("audit --base origin/release");
}

#[test]
fn main_may_change_its_settings_after_the_change_was_merged() {
    for way in ["--ff-only", "--no-ff --no-edit", "--squash"] {
        let app = finished();
        app.git("switch main");
        app.git(&format!("merge {way} work"));
        app.commit();
        add_lint(&app);
        app.ok("audit");
        app.fresh_clone().ok("audit");
        weaken(&app);
        fails(&app, "audit");
    }
}

#[test]
fn an_open_change_takes_mains_settings_and_stages_with_no_question() {
    let app = Sandbox::with_stage("one\ntwo checks = [{ command = 'test' }]");
    app.git("switch --create work");
    app.ok("start demo --flow work");
    app.commit();
    on_main(&app, |app| {
        app.ok("config set commands.lint 'exit 1'");
        app.stage("one\ntwo checks = [{ command = 'test' }, { command = 'lint' }]");
        app.commit();
    });
    app.git("merge main --no-commit");
    app.ok("run work");
    app.commit();
    app.ok("run work --done");
    app.ok("run work").says("`exit 1`");
    app.ok("config set commands.lint 'exit 0'");
    app.run("run work --done").exits(4).says("(commands.lint)");
}

#[test]
fn a_check_that_main_added_to_a_step_leaves_it_done() {
    let app = Sandbox::with_stage("one");
    app.git("switch --create work");
    app.ok("run work --done");
    app.commit();
    on_main(&app, |app| {
        app.stage("one checks = [{ command = 'test' }]");
        app.commit();
    });
    app.git("rebase main");
    app.ok("audit").says("Ran `sh check.sh`");
    app.stage("one checks = [{ changed = '**' }]");
    app.run("audit").exits(3).says("| work/one: ");
}

#[test]
fn the_changes_own_setting_fails_until_a_person_accepts_it() {
    let app = finished();
    on_main(&app, |app| {
        app.edit(CONFIG, "page.start = false\n", "commands.lint = 'exit 0'\npage.start = false\n");
        app.edit(CONFIG, "[commands]\n", "commands.");
        app.commit();
    });
    app.git("merge main --no-edit");
    weaken(&app);
    fails(&app, "audit");
    app.commit();
    let accept = fails(&app.fresh_clone(), "audit --base origin/main");
    app.rejects(&accept.replace(" accept ", " reject "));
    app.ok(&accept).says("is finished");
    app.commit();
    app.fresh_clone().ok("audit").says("Changed mid-way: commands.test");
}

#[test]
fn merging_the_change_does_not_make_its_setting_mains() {
    for (way, is_seen_in_a_clone) in [("--no-ff --no-edit", true), ("--squash", true), ("--ff-only", false)] {
        let app = finished();
        weaken(&app);
        app.commit();
        app.git("switch main");
        app.git(&format!("merge {way} work"));
        app.commit();
        fails(&app, "audit");
        if is_seen_in_a_clone {
            fails(&app.fresh_clone(), "audit");
        }
    }
}

#[test]
fn going_back_to_mains_setting_is_the_changes_own_doing() {
    let app = Sandbox::shop(&[]);
    on_main(&app, |app| {
        weaken(app);
        app.commit();
    });
    app.git("merge main");
    app.edit(CONFIG, "sh run.sh tip", "sh run.sh");
    app.ok("start demo --flow quick");
    app.git(&format!("restore {CONFIG}"));
    app.run("run").exits(4).says("commands.test");
}

#[test]
fn on_a_shared_branch_a_teammates_commit_is_told_by_its_author() {
    let origin = Sandbox::shop(&[]);
    origin.git("switch main");
    let app = origin.fresh_clone();
    finish(&app);
    origin.git("config user.email teammate@example.com");
    add_lint(&origin);
    app.git("pull --rebase");
    app.ok("audit");
    app.fresh_clone().ok("audit");
    weaken(&app);
    app.commit();
    fails(&app, "audit");
    let clone = app.fresh_clone();
    fails(&clone, "audit");
    clone.git("switch --detach");
    fails(&clone, "audit");
}

#[test]
fn a_shallow_clone_is_told_to_fetch() {
    let app = finished();
    on_main(&app, add_lint);
    app.git("merge main --no-edit");
    let clone = app.at("../shallow");
    clone.git(&format!("clone --depth 1 --no-single-branch 'file://{}' .", app.root.display()));
    clone.run("audit").exits(3).says("fetch the whole history");
    clone.git("fetch --unshallow");
    clone.ok("audit");
}

#[test]
fn a_package_of_a_monorepo_has_its_own_history() {
    let top = Sandbox::repository();
    let app = top.at("packages/web");
    app.write(CONFIG, "[commands]\ntest = false\n");
    app.stage("one");
    app.commit();
    app.git("switch --create work");
    app.ok("run work --done");
    app.commit();
    on_main(&app, add_lint);
    app.git("rebase main");
    app.ok("audit");
}
