//! Picking work up again: with no memory, in a fresh clone, on another branch, after a merge.

use crate::support::{Ran, Sandbox, agent::Agent};

const STEPS: &str = "one\ntwo checks = [{ changed = '**' }]\nthree";

#[test]
fn resume_says_that_the_step_was_begun_and_what_changed_since() {
    let app = Sandbox::with_stage(STEPS);
    app.ok("start demo --flow work --goal 'Add login'");
    app.write(".steprail/changes/demo/design.md", "Text");
    app.ok("run work --done --output 'Chose cookies'");
    app.ok("run").says("no file has changed since");
    app.write("src/login.rs", "");
    app.commit();
    for place in [app.at("src"), app.fresh_clone().at("src")] {
        let resumed =
            place.ok("run").says("Goal: Add login").says("Chose cookies").says("../.steprail/changes/demo/design.md");
        resumed.says("This step was begun at 20").says("it has changed src/login.rs, with commits ").says("step: 2/3");
    }
}

#[test]
fn resume_stays_under_two_kilobytes_at_every_step() {
    for (flow, language) in
        [("spec", "en"), ("spec", "zh"), ("feature", "en"), ("sdlc", "zh"), ("tdd", "en"), ("deliver", "en")]
    {
        let app = Sandbox::quick_library();
        app.ok(&format!("config set language {language}"));
        let mut agent = Agent::start(&app, &format!("--flow {flow}"));
        app.edit(".steprail/changes/add-helpers/journal.jsonl", "Add slugify", &"很长的目标 ".repeat(500));
        for id in 0..12 {
            app.ask(id, &"A long question ".repeat(40));
            assert!(app.run("run").exits(4).stdout.len() < 2048);
            Ran::of(app.command(&format!("answer {id} a --note")).arg("because ".repeat(30))).exits(0);
        }
        while !agent.last.commands().is_empty() && agent.step() != "tdd/red" {
            let resumed = app.run("run").stdout;
            assert!(resumed.len() < 2048 && resumed.contains("很长的目标"), "{} bytes:\n{resumed}", resumed.len());
            agent.work().send(0);
        }
    }
}

#[test]
fn a_clone_made_mid_step_knows_what_was_dirty_before_it() {
    let app = Sandbox::with_stage(STEPS);
    app.ok("run work");
    app.write("earlier.txt", "from step one");
    app.ok("run work --done");
    app.commit();
    let clone = app.fresh_clone();
    clone.run("run work --done").exits(3);
    clone.write("own.txt", "");
    clone.ok("run").says("it has changed own.txt,").omits("earlier.txt");
    clone.ok("run work --done");
}

#[test]
fn a_branch_switch_resumes_that_branchs_change_and_step() {
    let app = Sandbox::with_stage("one\ntwo\nthree");
    app.ok("start base --flow work");
    app.commit();
    app.git("switch --create feature");
    app.ok("run work --done");
    app.ok("start extra --flow work");
    app.commit();
    app.git("switch main");
    app.ok("run work").says("change: base").says("step: 1/3");
    app.git("switch feature");
    app.ok("run work").says("change: extra");
    app.ok("run work --change base").says("step: 2/3");
    let clone = app.fresh_clone();
    clone.ok("run").says("change: extra");
    clone.git("switch --create elsewhere");
    clone.remove(".steprail/.runtime");
    clone.rejects("run").remarks("none is current: base, extra");
    clone.ok("change switch base");
    clone.ok("run").says("step: 2/3");
}

#[test]
fn a_merge_of_two_changes_of_one_name_drops_no_question_with_or_without_conflict_markers() {
    for with_markers in [false, true] {
        let app = Sandbox::with_stage("one");
        app.git("switch --create theirs");
        app.ok("run work");
        app.ask(1, "Theirs?");
        app.answer("a").exits(0);
        app.ok("run work --done");
        app.commit();
        app.git("switch main");
        app.ok("run brainstorm");
        app.ask(1, "Ours?");
        if with_markers {
            app.remove(".steprail/.gitattributes");
        }
        app.commit();
        assert_eq!(Ran::of(app.program("git").args(["merge", "theirs"])).code, i32::from(with_markers));
        if with_markers {
            app.rejects("run").remarks("conflict markers").remarks("doctor --fix");
            app.ok("doctor --fix");
        }
        app.run("run").exits(4).says("Ours?").says("step: 1/10").omits("Theirs?");
        app.run("audit").exits(3).says("unfinished: brainstorm");
    }
}
