//! Finding the right project.

use crate::support::Sandbox;

#[test]
fn a_subfolder_uses_the_git_root_even_before_the_first_commit() {
    let app = Sandbox::repository();
    let deep = app.at("src/deep");
    deep.ok("start demo --goal x");
    assert!(app.has(".steprail") && !deep.has(".steprail"));
    deep.ok("run prep --done").says("../../.steprail/changes/demo");
    app.at("..").ok("-C app -C src run prep").says("step: 2/3");
}

#[test]
fn a_sub_project_wins_and_nothing_above_the_work_tree_does() {
    let app = Sandbox::repository();
    app.at("..").ok("run brainstorm");
    let package = app.at("packages/web");
    package.at(".steprail");
    assert_eq!(package.at("src").ok("run quick").step().unwrap().0["project"], "web");
    assert!(!app.has(".steprail"));
    app.write("elsewhere.txt", "");
    package.ok("config set commands.test false");
    package.answer("accept").exits(0);
    package.run("run quick --done").exits(3);
    package.write("src/new.txt", "");
    package.ok("run quick --done");
    assert_eq!(app.ok("run fix").step().unwrap().0["project"], "app");
}

#[test]
fn each_worktree_has_its_own_cursor() {
    let app = Sandbox::with_stage("one checks = [{ changed = '**' }]\ntwo");
    app.ok("start shared --flow work");
    app.commit();
    app.git("worktree add ../linked");
    app.git("clone --bare . ../bare.git");
    app.at("../bare.git").git("worktree add ../from-bare main");
    for tree in [app.at("../linked"), app.at("../from-bare")] {
        tree.write("work.txt", "");
        tree.at("src").ok("run work --done --step one").says("step: 2/2");
        assert!(tree.has(".steprail/.runtime/progress.json"));
    }
    assert_eq!(app.current(), "work/one");
    assert!(!app.has("../.steprail") && !app.has("../bare.git/.steprail"));
}

#[test]
fn a_report_that_names_its_step_starts_nothing_and_says_where_its_change_is() {
    let app = Sandbox::with_stage("one\ntwo");
    app.rejects("run work --done --step one").remarks("another folder").remarks("To begin here: `steprail run work`");
    app.git("worktree add ../side");
    app.git("worktree add ../idle");
    let side = app.at("../side");
    side.ok("start discounts --flow work");
    for line in ["--done --step one", "--done --step one --change discounts", "--blocked why --step one"] {
        app.rejects(&format!("run work {line}")).remarks("nothing was recorded").remarks("/side\n").omits("idle");
    }
    app.rejects("run work --done --step one --change other").omits("/side");
    side.ok("run work --done --step one --change discounts");
    app.ok("run work --done").remarks("Started change default");
    side.rejects("run work --done --step two --change default").remarks("/app\n");
}
