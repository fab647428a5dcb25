//! What is merged passes `OpenSpec`'s strict validation.

use crate::support::{
    Ran, Sandbox,
    specs::{HEAD, TOTALS, modified},
};

const THEIRS: &str = "openspec/specs";
const DELTA: &str = ".steprail/changes/sums/specs/billing/spec.md";

fn validate(app: &Sandbox) -> Ran {
    let arguments = ["validate", "--specs", "--strict", "--no-interactive"];
    Ran::of(app.program("openspec").args(arguments).env("OPENSPEC_TELEMETRY", "0"))
}

fn merge_feature(app: &Sandbox, name: &str, front: &str, goal: &str, items: &str) {
    app.drafted(name, front, goal, items);
    app.approve();
    app.build(name);
    app.finish(&format!("--test 1={name}")).exits(0).says("merged into openspec/specs/");
}

#[test]
#[ignore = "needs OpenSpec"]
fn openspec_accepts_what_features_merged() {
    let app = Sandbox::specified_in(THEIRS);
    let items = "- It is a tenth\n- When paid, it looks right [manual]\n- GIVEN_SUM and THEN_SUM are named [manual]\n";
    merge_feature(&app, "tip", "modifies: Totals", "Guests pay a little more", items);
    merge_feature(&app, "fee", "", &format!("{}It MUST be fair", "Guests pay a fee. ".repeat(40)), items);
    merge_feature(&app, "fine", "", &"罚🧾".repeat(200), items);
    validate(&app).exits(0).says("3 passed");
    app.edit("openspec/specs/fee/spec.md", "SHALL", "may");
    validate(&app).exits(1);
}

#[test]
#[ignore = "needs OpenSpec"]
fn openspec_accepts_a_mended_defect_adopted_criteria_and_a_purpose_that_was_put_off() {
    let app = Sandbox::specified_in(THEIRS);
    app.ok("start cents --flow fix --goal 'Cents are lost'");
    app.write(".steprail/changes/cents/spec.md", "mends: Totals");
    app.done("").exits(0);
    app.expect("cents", 1);
    app.done("").exits(0);
    app.build("cents");
    app.done("").exits(0);
    app.done("--verdict pass").exits(0).says("merged into openspec/specs/billing");

    let criteria = "### Requirement 1: Tip\n#### Acceptance Criteria\n1. WHEN it is paid, THE bill SHALL offer a tip\n";
    app.write(".kiro/specs/tips/requirements.md", criteria);
    app.write(".kiro/specs/tips/tasks.md", "- [ ] 1. Tips\n");
    app.commit();
    app.ok("start tips --plan .kiro/specs/tips");
    app.build("tip");
    app.finish("--test 1=tip").exits(0).says("merged into openspec/specs/tips");

    let purpose = "## Purpose\nTBD, once the team has agreed on what a total is and who may see one.\n";
    app.write("later/specs/later/spec.md", format!("{purpose}## ADDED Requirements\n{TOTALS}"));
    app.ok("spec merge later --into openspec/specs");
    validate(&app).exits(0).says("3 passed");
}

#[test]
fn a_long_goal_is_kept_whole_and_steps_that_are_there_are_not_added_again() {
    let app = Sandbox::specified_in(THEIRS);
    let sentences = |count| "Guests pay a fee. ".repeat(count).trim_end().to_owned();
    merge_feature(&app, "fee", "", &sentences(40), "- Paid: **When** it is paid, **then** a fee is due\n");
    assert_eq!(
        app.read("openspec/specs/fee/spec.md").split_once("goal: ").unwrap().1,
        format!(
            "{}\n\n**Continued**: {}\n\n#### Scenario: Paid\n- **When** it is paid, **then** a fee is due\n",
            sentences(25),
            sentences(15)
        )
    );
}

#[test]
fn style_refuses_a_delta_only_where_openspec_reads_the_spec() {
    for (folder, exit) in [(THEIRS, 3), (".steprail/specs", 0)] {
        let app = Sandbox::specified_in(folder);
        app.drafted("sums", "", "Other totals", "- As the delta says\n");
        let detail = "All of them. ".repeat(40);
        for (delta, lack) in [
            (modified("**THEN** the sum", "so the sum"), "a WHEN and a THEN"),
            (modified("totals.", &format!("totals. {detail}")), "at most 500 characters"),
        ] {
            app.write(DELTA, delta);
            let checked = app.run("check").exits(exit);
            if exit == 0 {
                checked.omits(lack)
            } else {
                checked.says(lack)
            };
        }
        app.write(DELTA, modified("totals.", &format!("totals.\n**Note**: {detail}\n```\n{detail}\n```")));
        app.ok("check");
    }
}

#[test]
fn an_old_scenario_without_steps_is_neither_refused_nor_rewritten() {
    let (living, old) = ("openspec/specs/billing/spec.md", "\n#### Scenario: Old\n- it is so\n");
    let head = HEAD.replace("## Requirements", "## Requirements ##");
    let app = Sandbox::shop(&[(living, &format!("{head}{TOTALS}{old}"))]);
    merge_feature(&app, "tip", "modifies: Totals", "The bill SHALL show its totals.", "- WHEN paid THEN a tip\n");
    let tip = "\n#### Scenario: WHEN paid THEN a tip\n- WHEN paid THEN a tip\n";
    assert_eq!(app.read(living), format!("{head}{TOTALS}{old}{tip}"));
    merge_feature(&app, "fee", "capability: billing", "Fees", "- A fee\n");
    assert_eq!(app.read(living).matches("## Requirements").count(), 1);
}
