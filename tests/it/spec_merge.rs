//! `spec merge`, in a folder that is no project.

use crate::support::{
    Ran, Sandbox,
    samples::saved_forms,
    specs::{HEAD, TOTALS, modified},
};

const SPEC: &str = "specs/billing/spec.md";
const TIPS: &str =
    "### Requirement: Tips\nThe bill SHALL offer a tip.\n\n#### Scenario: Tenth\n- **THEN** it is a tenth\n";

fn folder() -> Sandbox {
    let app = Sandbox::empty();
    for file in [SPEC, "then/billing/spec.md"] {
        app.write(file, format!("{HEAD}{TOTALS}"));
    }
    app
}

fn merge(app: &Sandbox, delta: &str, options: &str) -> Ran {
    app.write("change/specs/billing/spec.md", delta);
    let before = app.files();
    let ran = app.run(&format!("spec merge change --into specs {options}"));
    assert!(ran.code == 0 || before == app.files(), "a refused merge changed a file");
    ran
}

#[test]
fn each_operation_changes_only_its_own_bytes_and_can_be_done_twice() {
    let app = folder();
    let odd = "###   requirement:  Odd  ##\nIt MUST stay.  \n\n\n\n```md\n## REMOVED Requirements\n### Requirement: Totals\n```\n#### As is\n* so\n\n\n";
    let old = "### Requirement: Old\nIt SHALL go.\n#### Scenario: Any\n- so\n\n";
    app.write(SPEC, format!("{HEAD}{odd}{old}{TOTALS}\n## Notes\nOurs."));
    let delta = format!(
        "## RENAMED Requirements\n- FROM: `### Requirement: Totals`\n- TO: `### Requirement: Sums`\n\n## removed requirements\n\
         - `### Requirement: Old`\n\n{}\n## ADDED Requirements\n{TIPS}",
        modified("is 3", "is 4").replace("Totals", "Sums")
    );
    merge(&app, &delta, "").exits(0).says("billing: 1 added, 1 modified, 1 removed, 1 renamed");
    let expected =
        format!("{HEAD}{odd}{}\n{TIPS}\n## Notes\nOurs.", TOTALS.replace("is 3", "is 4").replace("Totals", "Sums"));
    assert_eq!(app.read(SPEC), expected);
    merge(&app, &delta, "").exits(0).says("already");
    assert_eq!(app.read(SPEC), expected);
    assert!(!app.has(".steprail") && app.files().len() == 3);
}

#[test]
fn parallel_edits_both_survive_and_a_conflict_shows_both_sides() {
    let app = folder();
    merge(&app, &modified("is 3", "is 4"), "--base then").exits(0);
    merge(&app, &modified("is 1", "is 2"), "--base then").exits(0);
    merge(&app, &modified("Scenario: Sum", "Scenario: Adding"), "--base then").exits(0);
    let expected = TOTALS.replace("is 3", "is 4").replace("is 1", "is 2").replace(": Sum", ": Adding");
    assert_eq!(app.read(SPEC), format!("{HEAD}{expected}"));
    merge(&app, &modified("is 1", "is 9"), "--base then")
        .exits(3)
        .says("billing/Totals/Tax")
        .says("Spec: - **THEN** the tax is 2")
        .says("Change: - **THEN** the tax is 9");
    merge(&app, "## REMOVED Requirements\n### Requirement: Totals\n", "--base then").exits(3).says("Change: (removed)");
}

#[test]
fn an_edit_follows_a_requirement_that_was_renamed_meanwhile() {
    let app = folder();
    merge(&app, "## RENAMED Requirements\nFROM: ### Requirement: Totals\nTO: ### Requirement: Sums\n", "").exits(0);
    merge(&app, &modified("is 3", "is 4"), "").exits(3).says("is no requirement of billing");
    merge(&app, &modified("is 3", "is 4"), "--base then").exits(0);
    assert_eq!(app.read(SPEC), format!("{HEAD}{}", TOTALS.replace("is 3", "is 4").replace("Totals", "Sums")));
}

#[test]
fn a_scenario_is_dropped_only_against_a_base_that_had_it() {
    let (app, shorter) = (folder(), TOTALS.split("\n#### Scenario: Tax").next().unwrap());
    let delta = format!("## MODIFIED Requirements\n{shorter}");
    merge(&app, &delta, "").exits(3).says("leaves out scenarios").says("Tax").says("--base");
    app.append(SPEC, "\n#### Scenario: Later\n- so\n");
    merge(&app, &delta, "--base then").exits(0);
    assert_eq!(app.read(SPEC), format!("{HEAD}{shorter}\n#### Scenario: Later\n- so\n"));
}

#[test]
fn a_delta_that_makes_no_sense_merges_nothing_in_any_capability() {
    let app = folder();
    app.write("change/specs/a/new/spec.md", format!("## Purpose\nTips.\n## ADDED Requirements\n{TIPS}"));
    for (delta, said) in [
        ("Some prose".to_owned(), "renames nothing"),
        (modified("Totals", "Totls"), "Did you mean `Totals`?"),
        (format!("## ADDED Requirements\n{TIPS}{TIPS}"), "lists \"Tips\" twice"),
        (modified("is 3", "is 4").replace("MODIFIED", "ADDED"), "disagree on billing/Totals"),
        ("## RENAMED Requirements\n- FROM: `### Requirement: Totals`".to_owned(), "lacks one side"),
        (format!("<<<<<<< HEAD\n{}=======\n>>>>>>> other\n", modified("is 3", "is 4")), "conflict markers"),
    ] {
        merge(&app, &delta, "").exits(3).says(said);
    }
    app.rejects("spec merge absent --into specs");
    merge(&app, "## REMOVED Requirements\n### Requirement: Totals\n", "").exits(0);
    assert!(!app.has(SPEC), "a capability with no requirement is no valid spec");
    let new = app.read("specs/a/new/spec.md");
    assert!(
        new.starts_with("# a/new Specification\n\n## Purpose\nTips.\nWhat a/new must do") && new.ends_with(TIPS),
        "{new}"
    );
}

#[test]
fn files_merge_the_same_however_they_were_saved_and_stay_so() {
    let delta = format!("{}\n## ADDED Requirements\n{TIPS}", modified("is 3", "is 4"));
    let expected = format!("{HEAD}{}\n{TIPS}", TOTALS.replace("is 3", "is 4"));
    let forms =
        saved_forms(&format!("{HEAD}{TOTALS}")).into_iter().zip(saved_forms(&delta)).zip(saved_forms(&expected));
    for (((form, spec), (_, saved_delta)), (_, saved_result)) in forms {
        let app = folder();
        app.write(SPEC, spec);
        merge(&app, &delta, "--base then").exits(0);
        assert!(form == "trailing spaces" || std::fs::read(app.root.join(SPEC)).unwrap() == saved_result, "{form}");
        app.write(SPEC, format!("{HEAD}{TOTALS}"));
        app.write("change/specs/billing/spec.md", saved_delta);
        app.ok("spec merge change --into specs");
        assert_eq!(app.read(SPEC).replace("  \n", "\n"), expected, "{form}");
    }
    let app = folder();
    merge(&app, &delta.replace("Requirement: ", "Requirement：").replace("####", "＃＃＃＃"), "").exits(0);
    assert_eq!(app.read(SPEC), expected);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs strace"]
fn a_kill_at_any_rename_leaves_all_of_the_merge_or_none() {
    let mut seen = std::collections::BTreeSet::new();
    for (calls, turn) in
        ["rename,renameat", "renameat2"].into_iter().flat_map(|calls| (1..8).map(move |turn| (calls, turn)))
    {
        let app = folder();
        app.write("change/specs/billing/spec.md", modified("is 3", "is 4"));
        app.write("change/specs/tips/spec.md", format!("## ADDED Requirements\n{TIPS}"));
        let injected = format!("inject={calls}:signal=KILL:when={turn}");
        let line =
            ["-o", "../trace", "-e", &injected, crate::support::BINARY, "spec", "merge", "change", "--into", "specs"];
        let was_killed = Ran::of(app.program("strace").args(line)).code != 0;
        let is_merged = app.read(SPEC).contains("is 4");
        assert_eq!(app.has("specs/tips/spec.md"), is_merged, "{injected}");
        seen.insert((was_killed, is_merged));
        app.ok("spec merge change --into specs");
        assert!(app.read(SPEC).contains("is 4") && app.files().len() == 5, "{injected}");
    }
    assert_eq!(Vec::from_iter(seen), [(false, true), (true, false), (true, true)]);
}
