//! What a change is told of earlier ones, and the knowledge that `scan` writes down.

use crate::support::Sandbox;

#[test]
fn the_analysis_lists_what_bears_on_the_goal_or_the_files_and_nothing_else() {
    let app = Sandbox::specified();
    app.drafted("tips", "capability: billing", "Guests can leave a tip", "- A tip is a tenth\n");
    app.ask(1, "Round a tip up or down?");
    app.answer("a").exits(0);
    app.approve();
    app.build("tip");
    app.finish("--test 1=tip").exits(0);
    for number in 0..20 {
        app.write(&format!(".steprail/knowledge/{number}.md"), "# Another topic");
    }
    app.write(".steprail/knowledge/waiters.md", "# Waiters\nThey share all tips.");
    let told = app
        .ok("start split --goal 'Split tips between the staff'")
        .says("- Requirement \"Tips\" (.steprail/specs/billing/spec.md:19, from tips; tests: ")
        .says("- Decided in tips: Round a tip up or down? → a")
        .says("- Earlier change, in .steprail/changes/tips")
        .says("- … 16 more")
        .omits("Totals");
    assert!(told.stdout.find("waiters.md").unwrap() < told.stdout.find("0.md").unwrap());
    assert!(told.step().unwrap().1.lines().count() <= 30);
    app.ok("start tidy --flow fix --goal 'A typo in lib.sh'").says("Requirement \"Tips\"").omits("Totals");
    app.ok("start login --goal 'Add the login page'").omits("On record");
    app.append(".steprail/specs/billing/spec.md", "\n### Requirement: 会话超时\n");
    app.ok("start idle --goal 缩短会话的时长").says("会话超时").omits("Tips");
}

#[test]
fn every_brief_names_the_conventions_that_there_are() {
    let app = Sandbox::with_stage("one context = ['goal']");
    app.ok("run work");
    app.ok("brief").omits("Conventions");
    app.write("AGENTS.md", "Money is whole cents.");
    app.ok("brief").says("this project's conventions: AGENTS.md\n");
}

#[test]
fn a_scan_names_paths_that_exist_and_goes_stale_once_they_have_changed_much() {
    let lines =
        |word: &str, count: usize| (0..count).map(|at| [word, &at.to_string(), "\n"].concat()).collect::<String>();
    let app = Sandbox::shop(&[("src/deep/bill.sh", &lines("old", 40))]);
    let document = |name: &str, text: &str| app.write(&format!(".steprail/knowledge/{name}.md"), text);
    app.ok("start first --flow scan").says(".steprail/knowledge/architecture.md");
    app.run("check").exits(3).says("does not exist");
    for (text, said) in [
        ("---\npaths: src\n---\n# Parts\nTODO", "is empty"),
        ("# Parts\nOne script.", "which paths it describes"),
        ("---\npaths: src, app/*.sh, ..\n---\n# Parts\nOne script.", "do not exist: app/*.sh, .."),
    ] {
        document("architecture", text);
        app.run("check").exits(3).says(said);
    }
    for (name, paths) in [
        ("architecture", "src"),
        ("conventions", "[\"./lib.sh\", run.sh]"),
        ("data-model", "\r\n  - src/**/*.sh\r\n"),
        ("testing", "tests/sum.sh，run.sh"),
    ] {
        document(name, &format!("---\npaths: {paths}\n---\n# On {name}\nOne script."));
        app.done("").exits(0);
    }
    app.commit();
    app.ok("audit");
    app.write("src/deep/bill.sh", lines("old", 40) + &lines("new", 5));
    app.ok("knowledge index").omits("stale");
    app.write("src/deep/bill.sh", lines("old", 25) + &lines("new", 15));
    app.remove("tests/sum.sh");
    app.commit();
    app.ok("start next").says("On architecture (stale: 30 line(s) were added or removed since, of 40)");
    app.fresh_clone()
        .ok("knowledge index")
        .says("On data-model (stale")
        .says("On conventions\n")
        .says("On testing (stale: there is no tests/sum.sh)");
    app.ok("start second --flow scan");
    app.done("").exits(3).says("is stale");
    app.edit(".steprail/knowledge/architecture.md", "paths:", "checked: today\npaths:");
    app.done("").exits(0);
}

#[test]
fn each_document_is_judged_by_its_own_paths_and_its_own_edits() {
    let app = Sandbox::shop(&[("src/small.sh", "a\nb\n"), ("src/large.sh", &"line\n".repeat(100))]);
    let document = |name: &str, paths: &str| {
        app.write(&format!(".steprail/knowledge/{name}.md"), format!("---\npaths: {paths}\n---\n# On {name}\n"));
    };
    document("one", "src/small.sh");
    document("deep/one", "src/small.sh");
    document("whole", "src");
    app.commit();
    app.write("src/small.sh", "c\nd\n");
    app.ok("knowledge index").says("On one (stale: 4 line(s)").says("On deep/one (stale").omits("On whole (stale");
    document("one", "./src/small.sh");
    document("whole", "src/small.sh");
    app.ok("knowledge index").omits("On one (stale").says("On deep/one (stale");
    app.write("src/small.sh", "e\nf\n");
    app.ok("knowledge index").says("On whole (stale: 4 line(s) were added or removed since, of 2)");
}
