//! What finishing a change does to the living spec.

use crate::support::{
    Sandbox,
    agent::Agent,
    specs::{HEAD, LIVING, TOTALS, modified},
};

const STEPS: &str = "- **WHEN** this requirement applies\n- **THEN**";

#[test]
fn a_feature_becomes_a_requirement_with_its_tests() {
    let app = Sandbox::shop(&[]);
    let items = "- Tenth: a tip is a tenth\n- Sums stay right [kept]\n- The README says so [manual]\n";
    app.drafted("add-tips", "", "Guests can tip", items);
    app.approve().says("Adds to the living spec: add-tips/Add tips");
    app.build("tip");
    assert!(!app.has(".steprail/specs"));
    app.finish("--test 1=tip --test 2=sum").exits(0).says("merged into .steprail/specs/add-tips");
    assert_eq!(
        app.read(".steprail/specs/add-tips/spec.md").split_once("## Requirements\n\n").unwrap().1,
        format!(
            "### Requirement: Add tips\nThe system SHALL meet this goal: Guests can tip\n\n\
         #### Scenario: Tenth\n{STEPS} a tip is a tenth\n\n\
         #### Scenario: Sums stay right\n{STEPS} Sums stay right\n\n\
         #### Scenario: The README says so [manual]\n{STEPS} The README says so\n"
        )
    );
    app.ok("spec show 'Add tips'").says("(manual, from add-tips)").says("✓ Tenth (proved)").says("tip passes");
    app.commit();
    app.fresh_clone().ok("audit --base origin/main --strict");

    app.ok("run prep --back spec --output 'Reword it'");
    app.edit(".steprail/changes/add-tips/spec.md", "a tip is a tenth\n- Sums stay right [kept]", "it is ten percent");
    app.approve();
    app.done("--no-change 'It is built'").exits(0);
    app.done("--test 1=tip").exits(0);
    app.done("").exits(0);
    app.ok("spec show 'Add tips'").says("ten percent").omits("a tenth").omits("Sums stay");
}

#[test]
fn in_an_openspec_project_the_merge_is_in_place_and_no_edit_of_the_agents() {
    let app = Sandbox::specified_in("openspec/specs");
    app.ok("config set git.commit true");
    app.commit();
    app.drafted("tips", "capability: Billing", "A bill SHALL offer a tip", "- A tip is a tenth\n");
    app.approve();
    app.build("tip");
    app.finish("--test 1=tip").exits(0).says("merged into openspec/specs/billing");
    let added = format!(
        "### Requirement: Tips\nA bill SHALL offer a tip\n\n#### Scenario: A tip is a tenth\n{STEPS} A tip is a tenth\n"
    );
    assert_eq!(app.read("openspec/specs/billing/spec.md"), format!("{HEAD}{TOTALS}\n{added}"));
    assert_eq!((app.git("status --short"), app.has(".steprail/specs")), (String::new(), false));
    app.ok("report").says("(fresh)").omits("openspec");
    let clone = app.fresh_clone();
    clone.ok("audit --base origin/main --strict");
    clone.ok("audit --change tips").omits("openspec");
}

#[test]
fn a_feature_modifies_or_removes_a_requirement_and_is_not_asked_about_its_tests() {
    let app = Sandbox::specified();
    app.drafted("more", "modifies: Totls\ndrops: Tax", "The bill SHALL show a sum", "- Sum: it is 4\n");
    app.done("").exits(3).says("The nearest: billing/Totals");
    app.edit(".steprail/changes/more/spec.md", "Totls", "Totals");
    app.approve()
        .says("Modifies in the living spec: billing/Totals")
        .says("Removes from the living spec: billing/Totals/Tax");
    app.revalue("sum", 3, 4);
    app.remove("tests/tax.sh");
    app.finish("--test 1=sum").exits(0).says("is finished");
    assert_eq!(
        app.read(LIVING),
        format!("{HEAD}### Requirement: Totals\nThe bill SHALL show a sum\n\n#### Scenario: Sum\n{STEPS} it is 4\n")
    );
    app.ok("spec check").says("1 proved");
    app.ok("report").omits("no reason");

    app.commit();
    app.drafted("less", "removes: Totals", "No more sums", "- The sum is gone\n");
    app.approve().says("Removes from the living spec: billing/Totals").omits("Adds");
    app.remove("tests/sum.sh");
    app.build("gone");
    app.finish("--test 1=gone").exits(0);
    app.ok("spec list").says("There is no requirement");
}

#[test]
fn the_question_about_a_changed_test_names_what_it_backed() {
    let app = Sandbox::specified();
    app.ok("start cut --flow quick");
    app.remove("tests/tax.sh");
    app.done("").exits(3).says("tax backs billing/Totals/Tax");
    app.done("--tests-changed 'No tax now'").exits(4).says("tax backs billing/Totals/Tax");
    app.answer("accept").exits(0);
    app.run("audit").exits(3).says("billing/Totals/Tax: ").says("steprail spec link");
    app.ok("spec link Tax --manual");
    app.ok("audit");
}

/// A `feature` with a delta of its own, up to its wave.
fn with_delta(app: &Sandbox, name: &str, delta: &str) {
    app.drafted(name, "", "Other totals", "- As the delta says\n");
    app.write(&format!(".steprail/changes/{name}/specs/billing/spec.md"), delta);
}

#[test]
fn an_edit_made_since_the_change_began_survives_even_in_another_clone() {
    for is_cloned in [false, true] {
        let app = Sandbox::specified();
        with_delta(&app, "sums", &modified("is 3", "is 4"));
        app.edit(LIVING, "tax is 1", "tax is one");
        app.approve().says("1 acceptance item(s)");
        app.commit();
        let app = if is_cloned { app.fresh_clone() } else { app };
        app.revalue("sum", 3, 4);
        app.finish("--test 1=sum").exits(0);
        assert_eq!(app.read(LIVING), format!("{HEAD}{}", TOTALS.replace("is 3", "is 4").replace("is 1", "is one")));
        assert_eq!(app.requirement("Totals")["scenarios"][0]["change"], "sums");
    }
}

#[test]
fn a_conflict_is_a_question_that_shows_both_sides() {
    for (answer, stands, status) in [("change", "sum is 4", "proved"), ("spec", "sum is 5", "untested")] {
        let app = Sandbox::specified();
        with_delta(&app, "sums", &modified("is 3", "is 4"));
        app.approve();
        app.revalue("sum", 3, 4);
        app.edit(LIVING, "is 3", "is 5");
        app.finish("--test 1=sum")
            .exits(4)
            .says("billing/Totals/Sum")
            .says("Spec: - **THEN** the sum is 5")
            .says("Change: - **THEN** the sum is 4")
            .omits("attempt");
        app.done("").exits(4);
        app.answer(answer).exits(0);
        app.done("").exits(0).says("is finished");
        assert!(app.read(LIVING).contains(stands));
        assert_eq!(app.requirement("Totals")["status"], status);
    }
}

#[test]
fn a_delta_that_cannot_merge_is_refused_where_it_is_written() {
    let app = Sandbox::specified();
    with_delta(&app, "sums", "");
    let delta = ".steprail/changes/sums/specs/billing/spec.md";
    for (text, said) in [
        (modified("Totals", "Sums"), "\"Sums\" is no requirement of billing"),
        (modified("is 3", "is 4").replace("MODIFIED", "ADDED"), "is a requirement of billing already"),
        (modified("SHALL", "shall"), "lacks a sentence with SHALL"),
        ("## REMOVED Requirements\n### Requirement: Total\n".to_owned(), "Did you mean `Totals`?"),
        (format!("{TOTALS}{}", modified("is 3", "is 4")), "is under no heading"),
    ] {
        app.write(delta, text);
        app.run("check").exits(3).says(said);
    }
    app.write(delta, modified("is 3", "is 4"));
    app.write(".steprail/changes/sums/specs/tips.md", "## ADDED Requirements");
    app.done("").exits(3).says("specs/tips.md is not where a delta belongs");
    app.remove(".steprail/changes/sums/specs/tips.md");
    app.approve().says("specs/billing/spec.md?");
    app.edit(delta, "is 4", "is 6");
    app.run("run").exits(4).says("changed after approval");
    app.edit(delta, "is 6", "is 4");
    app.ok("run");
    app.write(".steprail/changes/sums/specs/other/spec.md", format!("## ADDED Requirements\n{TOTALS}"));
    app.run("run").exits(4).says("specs/other/spec.md");
}

#[test]
fn spec_and_sdlc_prove_and_merge_the_scenarios_of_their_deltas() {
    for (flow, writing, verifying) in
        [("spec", "propose/write", "verify/tests"), ("sdlc", "prd/write", "coding/polish")]
    {
        let app = Sandbox::quick_library();
        let mut agent = Agent::start(&app, &format!("--flow {flow}"));
        agent.until(writing).sees("specs/CAPABILITY/spec.md");
        app.write(
            ".steprail/changes/add-helpers/specs/text/spec.md",
            "## ADDED Requirements\n### Requirement: Slugs\nTitles SHALL become slugs.\n\
             #### Scenario: Spaces\n- **THEN** `slugify` gives hyphens\n#### Scenario: Shouts [kept]\n- **THEN** they stay\n",
        );
        agent.until(verifying).sees("1. Spaces: THEN `slugify` gives hyphens").finish();
        app.ok("spec list").says("text\n  ✓ Slugs (proved, from add-helpers): ").says("slugify").says("shout");
        assert!(!app.read(".steprail/specs/text/spec.md").contains("[kept]"));
    }
}

#[test]
fn a_fix_adds_its_test_to_the_requirement_that_it_mends() {
    for mends in ["mends: Totals", ""] {
        let app = Sandbox::specified();
        app.ok("start cents --flow fix --goal 'Cents are lost'").says("`mends: REQUIREMENT`");
        if !mends.is_empty() {
            app.write(".steprail/changes/cents/spec.md", "mends: Tips");
            app.done("").exits(3).says("no requirement is called");
            app.write(".steprail/changes/cents/spec.md", mends);
        }
        app.done("").exits(0);
        app.expect("cents", 1);
        app.done("").exits(0);
        app.build("cents");
        app.done("").exits(0);
        app.done("--verdict pass").exits(0);
        let shown = app.ok("spec show Totals").says("Totals (proved)");
        if mends.is_empty() {
            assert_eq!(app.read(LIVING), format!("{HEAD}{TOTALS}"));
        } else {
            shown.says("Regression cents (proved, from cents)").says("Cents are lost").says("cents passes");
        }
    }
}
