//! The record survives git, and is never in git's way.

use crate::support::{Ran, Sandbox};

const FOLDER: &str = ".steprail/changes/demo";
const PLAN: &str = "- [ ] Add tips\n";

/// A change with one step done, all of it committed on the branch `work`.
fn committed() -> Sandbox {
    let app = Sandbox::with_stage("one\ntwo\nthree\nfour");
    app.git("switch --create work");
    app.ok("start demo --flow work");
    app.ok("run --done");
    app.commit();
    app
}

fn notes(app: &Sandbox) -> Vec<String> {
    app.events("noted").iter().map(|note| note["text"].as_str().unwrap().to_owned()).collect()
}

fn segments(app: &Sandbox) -> usize {
    std::fs::read_dir(app.root.join(FOLDER).join("journal")).map_or(0, Iterator::count)
}

#[test]
fn a_file_grows_until_git_stores_it_and_never_after() {
    let app = Sandbox::with_stage("one");
    app.ok("start demo --flow work");
    app.write("state.txt", "good, and staged");
    app.git("add state.txt");
    app.ok("note first");
    assert_eq!(segments(&app), 0);
    for (count, storing) in
        ["add --all", "add --all; commit -m x", "add --all; commit -m x; reset HEAD~"].iter().enumerate()
    {
        storing.split("; ").for_each(|line| drop(app.git(line)));
        let before = app.files();
        app.ok("note one");
        app.ok("note two");
        assert!(before.iter().all(|file| app.files().contains(file)), "{storing}");
        assert_eq!(segments(&app), count + 1);
    }
    assert_eq!(notes(&app).len(), 7);
}

#[test]
fn a_reset_a_checkout_and_a_clean_lose_no_step_and_no_question() {
    for undoing in ["reset --hard", "checkout .", "clean -fd", "add --all; reset --hard"] {
        let app = committed();
        app.ok("run --done");
        app.ask(1, "Which?");
        undoing.split("; ").for_each(|line| drop(app.git(line)));
        let resumed = app.run("run").exits(4).says("step: 3/4").says("Which?");
        assert_eq!(
            resumed.stderr.contains("Restored 2 uncommitted event(s) of demo"),
            undoing.len() == 9 || undoing.contains("add")
        );
        app.run("run").exits(4).omits("Restored");
    }
}

#[test]
fn a_clean_gives_back_an_approved_change_with_its_documents_and_settings() {
    for (is_set_up_in_git, branches_first) in [(true, false), (false, false), (true, true)] {
        let app = Sandbox::shop(&[]);
        if !is_set_up_in_git {
            app.git("rm -r --cached .steprail");
            app.git("commit --message untracked");
        }
        app.approved_feature("- Tips exist\n", PLAN);
        let before = app.files();
        if branches_first {
            app.git("switch --create later");
        }
        app.git("clean -fd");
        assert!(!app.has(FOLDER));
        app.ok("run").says("stage: build").remarks("spec.md").remarks("steprail change remove demo");
        assert_eq!(before, app.files());
    }
}

#[test]
fn a_removal_that_is_meant_stays() {
    let app = committed();
    app.write(&format!("{FOLDER}/draft.md"), "Text");
    app.ok("note uncommitted");
    app.remove(&format!("{FOLDER}/draft.md"));
    app.ok("doctor").omits("Restored");
    assert!(!app.has(&format!("{FOLDER}/draft.md")));
    app.remove(FOLDER);
    app.ok("change list").says("No change is open").omits("Restored");
    app.git("checkout .");
    assert_eq!(notes(&app), ["uncommitted"]);
    app.ok("change remove demo").says(".steprail/.runtime/removed/demo-");
    app.ok("doctor").omits("demo");
    assert!(!app.has(FOLDER));
    app.ok("start demo --flow work").says("step: 1/4");
}

#[test]
fn a_stash_pops_whatever_was_recorded_meanwhile() {
    for (is_committed, stash) in [(true, "stash"), (true, "stash -u"), (false, "stash -u")] {
        let app = if is_committed { committed() } else { Sandbox::with_stage("one") };
        if !is_committed {
            app.ok("start demo --flow work");
        }
        app.write(&format!("{FOLDER}/draft.md"), "Text");
        app.ok("note before");
        app.write("state.txt", "good work");
        app.git(stash);
        let noted = app.ok("note meanwhile");
        assert_eq!(noted.stderr.contains("`git stash pop` brings back the rest of demo: draft.md"), stash != "stash");
        app.git("stash pop");
        app.ok("note after").omits("⚠");
        assert_eq!(
            (notes(&app), app.read("state.txt")),
            (["before", "meanwhile", "after"].map(String::from).into(), "good work".into())
        );
    }
}

#[test]
fn uncommitted_events_block_no_switch_or_rebase_and_haunt_no_other_branch() {
    let app = committed();
    app.ok("run --done");
    app.git("switch main");
    app.ok("change list --all").omits("demo");
    app.ok("doctor").remarks("follows events that this branch lacks");
    app.write("theirs.txt", "");
    // This takes the stray segment along.
    app.commit();
    app.git("switch work");
    app.ok("run").says("step: 3/4").remarks("Restored 1");
    app.git("rebase main");
    app.ok("run").says("step: 3/4");
    assert_eq!(app.events("done").len(), 2);

    let app = Sandbox::with_stage("one");
    app.git("switch --create work");
    app.ok("start demo --flow work");
    app.git("clean -fd");
    app.git("switch main");
    app.ok("change list --all").omits("demo");
    app.git("switch work");
    app.ok("change list").says("demo");
}

#[test]
fn events_that_leave_with_a_commit_are_told_of_once() {
    let app = committed();
    app.ok("run --done");
    app.commit();
    let dropped = app.git("rev-parse HEAD");
    app.git("reset --hard HEAD~");
    app.ok("run").says("step: 2/4").remarks(&format!("1 event(s) of demo are in {dropped:.12}"));
    app.ok("run").omits("⚠");
    app.git(&format!("checkout {dropped:.12} -- {FOLDER}"));
    app.ok("run").says("step: 3/4");
}

#[test]
fn two_branches_extend_a_journal_and_merge_without_any_attribute_in_one_order() {
    let app = committed();
    app.remove(".steprail/.gitattributes");
    app.commit();
    app.git("branch other");
    for branch in ["other", "work"] {
        app.git(&format!("switch {branch}"));
        for round in 1..=2 {
            app.ok(&format!("note {round}-{branch}"));
            app.commit();
        }
    }
    app.git("merge other");
    app.ok("note 3-both");
    app.commit();
    let merged = notes(&app);
    assert_eq!(merged.iter().map(|note| &note[..1]).collect::<String>(), "11223");
    assert_eq!(notes(&app.fresh_clone()), merged);
}

#[test]
fn the_finishing_message_asks_for_a_commit_only_while_one_is_due() {
    let app = Sandbox::with_stage("one");
    app.ok("start demo --flow work");
    app.ok("run --done").says(&format!("Commit {FOLDER} with the work"));
    app.commit();
    app.run("run").exits(2).omits("Commit");
    app.write(".gitignore", ".steprail/changes\n");
    app.ok("start private --flow work");
    app.ok("run --done").omits("Commit");
}

#[test]
fn run_resumes_the_change_of_the_branch_that_is_checked_out() {
    let app = Sandbox::with_stage("one\ntwo");
    for name in ["left", "right"] {
        app.git(&format!("switch --create {name}"));
        app.ok(&format!("start {name} --flow work"));
        app.commit();
    }
    app.git("branch --force left");
    app.git("switch --create third");
    app.ok("change switch left");
    for (branch, change) in [("right", "right"), ("left", "left"), ("right", "right"), ("third", "left")] {
        app.git(&format!("switch {branch}"));
        app.ok("change list").says(&format!("→ {change}"));
        app.ok("run").says(&format!("change: {change}"));
    }
}

#[test]
fn twins_stay_apart_through_a_merge_and_a_rename_parts_them() {
    for joining in ["merge theirs", "rebase theirs"] {
        let app = Sandbox::with_stage("one\ntwo");
        for (branch, steps) in [("theirs", 2), ("ours", 1)] {
            app.git(&format!("switch --create {branch} main"));
            app.ok(&format!("start demo --flow work --goal {branch}"));
            app.commit();
            (0..steps).for_each(|_| drop(app.ok("run --done")));
            app.commit();
        }
        let id = app.ok("status --json").json()["id"].take();
        app.git(joining);
        app.ok("run").says("Goal: ours").says("step: 2/2").remarks("steprail change rename demo");
        app.ok("change list").remarks("another change is also named demo");
        app.run("audit").exits(3).says("unfinished");
        let audited = app.run("audit --base theirs --json").exits(3).json();
        assert_eq!(audited["changes"].as_array().unwrap().len(), 1);
        app.ok("note mine");
        app.ok("change rename mine").omits("⚠");
        app.ok("audit --change demo");
        assert_eq!((app.ok("status --json").json()["id"].take(), notes(&app)), (id, vec!["mine".to_owned()]));
        app.ok("run --done").says("mine is finished");
        app.ok("doctor").omits("demo");
    }
}

#[test]
fn a_rename_keeps_the_record_and_what_waits_for_it() {
    let app = committed();
    app.ok("start later --flow work --needs demo");
    app.rejects("change rename demo later").remarks("already is a change later");
    app.rejects("change rename demo ../out").remarks("cannot name a change");
    app.ok("change rename demo tips");
    app.run("run").exits(4).says("waits for tips");
    app.ok("run --change tips").says("step: 2/4");
    app.ok("change rename tips Tips");
    app.ok("log --change Tips").says("renamed from demo");
    assert!(!app.has(FOLDER));
}

#[test]
fn a_folder_that_is_renamed_by_hand_does_not_come_back() {
    let app = Sandbox::with_stage("one");
    app.ok("start demo --flow work");
    std::fs::rename(app.root.join(FOLDER), app.root.join(".steprail/changes/tips")).unwrap();
    app.ok("run").says("change: tips").omits("demo");
}

#[test]
fn a_write_after_a_command_that_cleans_loses_nothing() {
    let app = Sandbox::with_stage("one\ntwo checks = [{ command = 'lint' }]\nthree");
    app.ok("config set commands.lint 'git clean -fd'");
    app.ok("start demo --flow work");
    app.commit();
    app.ok("run --done");
    Ran::of(&mut app.command("run --done")).exits(0).says("step: 3/3").remarks("Restored");
    assert_eq!(app.events("done").len(), 2);
}
