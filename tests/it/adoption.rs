//! `start --plan` with another tool's whole change.

use crate::support::{
    Sandbox,
    samples::saved_forms,
    specs::{HEAD, TOTALS, modified},
};

const SPEC_KIT: &str = "# Feature Specification: Tips

## User Scenarios & Testing *(mandatory)*

### User Story 1 - Leave a tip (Priority: P1)

A guest adds a tip
to the bill.

**Why this priority**: Waiters ask for it.

**Acceptance Scenarios**:

1. **Given** a bill, **When** it is paid,
   **Then** a tenth is offered
2. **Given** a bill, **Then** its sum is right [kept]

---

### Edge Cases

- What if the bill is empty?

## Requirements *(mandatory)*

- **FR-001**: System MUST offer a tip
";

const KIRO: &str = "# Requirements Document

## Requirements

### Requirement 1: Leave a tip

**User Story:** A guest adds a tip to the bill.

#### Acceptance Criteria

1. WHEN it is paid THEN a tenth is offered
2. The sum SHALL be right [kept]
";

#[test]
fn the_users_own_plan_is_ticked_and_that_is_no_work_of_the_agents() {
    let app = Sandbox::shop(&[("docs/mine.md", "# Mine\r\n- [ ] Tips\r\n- [ ] Fees\r\n")]);
    app.ok("start demo --plan docs/mine.md").says("copy of docs/mine.md");
    app.build("tip");
    app.done("").exits(0);
    assert_eq!(app.read("docs/mine.md"), "# Mine\r\n- [x] Tips\r\n- [ ] Fees\r\n");
    app.done("").exits(3).says("no file outside");
    app.build("fee");
    app.done("").exits(0);
    app.done("").exits(0).says("passed earlier on this tree");
    app.done("").exits(0).says("is finished");
    assert!(!app.read("docs/mine.md").contains("[ ]"));
    app.commit();
    app.fresh_clone().ok("audit --base origin/main --strict");
}

#[test]
fn a_plan_that_cannot_be_ticked_is_not_passed_over_in_silence() {
    let app = Sandbox::shop(&[("mine.md", "- [ ] Tips\n")]);
    app.write("../theirs.md", "- [ ] Tips\n");
    app.ok("start outer --plan ../theirs.md").remarks("only its copy");
    app.ok("start inner --plan mine.md").omits("only its copy");
    app.remove("mine.md");
    app.build("tip");
    app.done("").exits(0).remarks("mine.md is gone");
}

#[test]
fn an_openspec_change_is_proved_and_merged_against_the_spec_that_it_was_written_for() {
    let (app, living) = (Sandbox::specified_in("openspec/specs"), "openspec/specs/billing/spec.md");
    app.write("openspec/changes/sums/proposal.md", "## Why\nSums are off\n");
    app.write("openspec/changes/sums/tasks.md", "## 1. Sums\n- [ ] 1.1 Add one\n");
    app.write("openspec/changes/sums/specs/billing/spec.md", modified("is 3", "is 4"));
    app.commit();
    app.append(living, "\n#### Scenario: Later\n- so\n");
    app.commit();
    app.ok("start sums --plan openspec/changes/sums").says("Its 1 scenario(s)");
    assert!(app.has(".steprail/changes/sums/proposal.md"));
    app.revalue("sum", 3, 4);
    app.done("--tests-changed 'Sums are 4'").exits(0).says("1. Sum: WHEN items are added THEN the sum is 4");
    app.done("").exits(3).says("no test is named");
    app.done("--test 1=sum").exits(0);
    app.done("").exits(4).says("backs billing/Totals/Sum");
    app.answer("accept").exits(0).says("merged into openspec/specs/billing");
    assert_eq!(app.read(living), format!("{HEAD}{}\n#### Scenario: Later\n- so\n", TOTALS.replace("is 3", "is 4")));
    assert!(app.read("openspec/changes/sums/tasks.md").contains("[x] 1.1"));

    app.write("openspec/changes/sums/specs/billing/spec.md", modified("Totals", "Sums"));
    app.ok("start again --plan openspec/changes/sums/tasks.md").remarks("\"Sums\" is no requirement of billing");
}

#[test]
fn the_criteria_of_spec_kit_and_kiro_become_acceptance_items_and_then_requirements() {
    for (folder, file, text) in [("specs/001-tips", "spec.md", SPEC_KIT), (".kiro/specs/tips", "requirements.md", KIRO)]
    {
        let app =
            Sandbox::shop(&[(&format!("{folder}/{file}"), text), (&format!("{folder}/tasks.md"), "- [ ] T001 Tips\n")]);
        app.ok(&format!("start demo --plan {folder}/tasks.md")).says("Its 2 scenario(s)");
        app.build("tip");
        app.finish("--test 1=tip --test 2=sum").exits(0).says("tests show 1 of 2 acceptance item(s), 1 kept");
        app.ok("spec show 'tips/Leave a tip'")
            .says("SHALL meet this goal: A guest adds a tip to the bill.\n")
            .says("a tenth is offered")
            .says("Leave a tip (2) (proved)");
        let delta = |change: &str| app.read(&format!(".steprail/changes/{change}/specs/tips/spec.md"));
        for (number, (form, saved)) in saved_forms(text).into_iter().enumerate() {
            app.write(&format!("{folder}/{file}"), saved);
            app.ok(&format!("start again-{number} --plan {folder}"));
            assert_eq!(delta(&format!("again-{number}")), delta("demo"), "{form}");
        }
    }
}
