//! Opt-in commits.

use crate::support::Sandbox;

const STEPS: &str = "one checks = [{ changed = '**' }]\ntwo commit = true, checks = [{ changed = '**' }, { command = 'test' }]\nthree commit = true, checks = [{ changed = '**' }]";

fn working(branch: &str, commit: bool) -> Sandbox {
    let app = Sandbox::with_stage(STEPS);
    app.ok(&format!("config set git.commit {commit}"));
    app.append("check.sh", "echo cache > cache.out\n");
    app.write("old.txt", "old");
    app.commit();
    app.git(&format!("checkout -B {branch}"));
    app.write("staged.txt", "the user's");
    app.git("add staged.txt");
    app.write("state.txt", "good, and the user's own edit");
    app.ok("start demo --flow work");
    app.write("[first].txt", "");
    app.ok("run work --done");
    app.git("mv old.txt moved.txt");
    app.append("state.txt", ", and the agent's");
    app
}

#[test]
fn a_commit_holds_the_steps_own_files_and_the_journal() {
    let app = working("feature", true);
    app.ok("run work --done --output 'Moved it'")
        .says("; commit ")
        .remarks("left out of the commit")
        .remarks("state.txt");
    let shown = app.git("show --no-renames --name-status --format=%B");
    assert_eq!(
        shown,
        "moved it\n\nChange: demo\n\n\nA\t.steprail/changes/demo/journal.jsonl\nA\t[first].txt\nA\tmoved.txt\nD\told.txt\n"
    );
    assert_eq!(app.git("status --porcelain"), "A  staged.txt\n M state.txt\n?? cache.out\n");
    app.write("moved.txt", "edited again");
    app.ok("run work --done");
    let shown = app.git("show --name-status --format=");
    assert!(
        shown.starts_with("A\t.steprail/changes/demo/journal/0002-")
            && shown.ends_with(".jsonl\nM\tmoved.txt\n")
            && shown.lines().count() == 2,
        "{shown}"
    );
}

#[test]
fn nothing_is_committed_by_default_or_on_the_default_branch() {
    for (branch, commit) in [("feature", false), ("main", true)] {
        let app = working(branch, commit);
        let head = app.git("rev-parse HEAD");
        assert_eq!(app.ok("run work --done").stderr.contains("main is the default branch"), commit);
        assert_eq!(app.git("rev-parse HEAD"), head);
    }
}

#[cfg(unix)]
#[test]
fn the_users_hooks_apply_and_a_failed_commit_loses_no_step() {
    use std::os::unix::fs::PermissionsExt;

    let app = working("feature", true);
    app.write(".git/hooks/pre-commit", "#!/bin/sh\necho 'the hook says no'; exit 1");
    std::fs::set_permissions(app.root.join(".git/hooks/pre-commit"), PermissionsExt::from_mode(0o755)).unwrap();
    app.ok("run work --done").remarks("the hook says no").says("step: 3/3");
    app.remove(".git/hooks/pre-commit");
    app.write("last.txt", "");
    app.ok("run work --done");
    assert!(app.git("show --name-only --format=").contains("[first].txt\nlast.txt"));
}

#[test]
fn the_first_commit_brings_the_settings_that_a_clone_needs() {
    let app = Sandbox::repository();
    app.git("switch --create feature");
    app.ok("config set git.commit true");
    app.ok("config set commands.test 'exit 0'");
    app.ok("run quick");
    app.write("work.txt", "");
    app.write(".steprail/knowledge/trap.md", "# A trap");
    app.ok("run quick --done");
    assert_eq!(app.git("status --porcelain"), "");
    app.fresh_clone().ok("audit");
}

#[test]
fn a_subject_says_what_was_done_in_the_style_of_recent_commits() {
    let cases = [
        ("Add a thing", "quick", "Rounded the tip"),
        ("feat: add a thing", "quick", "feat: rounded the tip"),
        ("fix(cart)!: Add a thing", "perf", "perf(demo): Rounded the tip"),
    ];
    for (recent, flow, subject) in cases {
        let app = Sandbox::shop(&[(".steprail/flows.toml", "[perf]\nstages = ['quick']\n")]);
        app.ok("config set git.commit true");
        app.git("add --all");
        (0..3).for_each(|_| drop(app.git(&format!("commit --allow-empty --message '{recent}'"))));
        app.ok(&format!("start demo --flow {flow}"));
        app.build("tip");
        app.ok("run --done --output 'rounded the tip. It was off by one.'");
        assert_eq!(
            app.git("log -1 --format=%B").trim(),
            format!("{subject}\n\nrounded the tip. It was off by one.\n\nChange: demo")
        );
    }
}
