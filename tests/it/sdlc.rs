//! The `sdlc` flow: personas, hand-offs and review rounds.

use crate::support::{Sandbox, agent::Agent};

#[test]
fn a_stage_knows_its_persona_its_place_and_the_document_before() {
    let app = Sandbox::library();
    app.ok("config set roles.product-manager.persona 'You run a bank.'");
    let mut agent = Agent::start(&app, "--flow sdlc");
    agent
        .sees("You run a bank. Say what is needed")
        .sees("stage 1 of 6 in the sdlc flow. Its result goes to a reviewer");
    agent.until("prd/answer");
    assert!(!app.has(".steprail/changes/add-helpers/prd.md"));
    agent.until("tech-spec/weigh").sees("You are the developer").sees("- Requirements: Two helpers");
    app.ok("brief").says("prd.md: Acceptance").omits("prd.md: Dependencies");
    app.commit();
    app.fresh_clone().ok("run").says("stage: tech-spec");
}

#[test]
fn findings_come_back_worst_first_for_three_rounds() {
    let app = Sandbox::library();
    let mut agent = Agent::start(&app, "--flow sdlc");
    for _ in 0..2 {
        agent.until("prd-review/review").judge(
            "revise",
            "minor: a typo\n- Critical: no failure case\n  see line 3\nimportant: vague",
            3,
        );
        agent
            .sees("stepName: Write the PRD")
            .sees("- Critical: no failure case\n- see line 3\n- important: vague\n- minor: a typo\n");
    }
    agent
        .until("prd-review/review")
        .judge("revise", "important: vague", 4)
        .sees("after 3 rounds")
        .relay("waive", "Clear to me");
    app.write("../feedback.md", "Please rethink the limits. ".repeat(40));
    agent
        .call(&format!("answer {} revise --note-file ../feedback.md", app.question()), 0)
        .sees("Read the feedback first: ");
    agent
        .until("tech-review/review")
        .judge("revise", "critical: no rollback", 3)
        .sees("stepName: Write the spec and plan");
    assert_eq!(app.cursor()["stages"]["prd-review"]["status"], "completed");
    agent.until("review/review").judge("revise", "critical: panics", 3).sees("stepName: Prepare for review").finish();
}

#[test]
fn finishing_the_branch_needs_it_clean_and_green() {
    let origin = Sandbox::library();
    let app = origin.fresh_clone();
    app.ok("config set commands.ci 'test -f ../ci-is-green'");
    let mut agent = Agent::start(&app, "--flow sdlc");
    agent.until("review/finish");
    app.append("src/lib.rs", "// FIXME: later\n");
    app.append("README.md", "No TODO here is debt.\n");
    agent
        .send(3)
        .sees("src/lib.rs:4: // FIXME: later")
        .sees("not committed: README.md, src/lib.rs")
        .sees("`test -f ../ci-is-green` failed");
    app.edit("src/lib.rs", "// FIXME: later\n", "");
    app.commit();
    app.write("../ci-is-green", "");
    app.ok("check");
    app.remove("../ci-is-green");
    agent.call("run review", 0).sees("these commits are not pushed:\n- ").send(3);
    app.write("../ci-is-green", "");
    agent.send(0).sees("is finished");
}
