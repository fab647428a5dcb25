//! Decisions, approvals, attempts and waivers.

use serde_json::json;

use crate::support::{
    Ran, Sandbox,
    samples::{questions, saved_forms},
};

const APPROVAL: &str =
    "think\nwrite checks = [{ document = 'd.md' }]\nconfirm checks = [{ approved = 'd.md' }]\nlater\nlast";
const DOCUMENT: &str = ".steprail/changes/default/d.md";

fn at_approval(settings: &str) -> Sandbox {
    let app = Sandbox::with_stage(APPROVAL);
    app.write(".steprail/config.toml", settings);
    app.ok("run work --done");
    app.write(DOCUMENT, "The design\n- [ ] a box\n");
    app.ok("run work --done").says("Approve d.md?");
    app
}

#[test]
fn decisions_are_asked_answered_and_reach_later_prompts() {
    let app = Sandbox::with_stage("one\ntwo");
    app.ok("run work");
    app.run_with_input("decide -", questions().to_string())
        .exits(0)
        .says("steprail answer 1 'db row' --note")
        .says("Signed cookie [recommended]");
    app.run_with_input("decide -", questions().to_string()).exits(0);
    assert_eq!(app.events("asked").len(), 2);
    app.run("run work --done").exits(4);
    assert_eq!(
        app.run("run work --json").exits(4).json()["questions"][1]["options"][0],
        json!({"value": "day", "label": "A day"})
    );
    app.rejects("answer 1 cookie").remarks("must hold the user's words");
    app.rejects("answer 1 cokie --note x").remarks("Did you mean `cookie`?");
    app.rejects("answer 7 cookie --note x").remarks("Open: 1, ttl");
    let waiter = app.command("decide result --wait").spawn().unwrap();
    app.ok("answer ttl day --note short");
    app.run("decide result").exits(4);
    app.ok("answer 1 'db row' --note 'we have one'").says("step: 1/2");
    let expected = "{\"decisions\":[{\"id\":1,\"chosen\":\"db row\",\"note\":\"we have one\"},{\"id\":\"ttl\",\"chosen\":\"day\",\"note\":\"short\"}]}\n";
    assert_eq!(app.ok("decide result").stdout, expected);
    assert_eq!(Ran::from(waiter.wait_with_output().unwrap()).exits(0).stdout, expected);
    app.ok("answer ttl day --note short").says("already answered");
    app.rejects("answer ttl year --note long").remarks("already answered with `day`");
    for line in ["run work --done", "run work --reset", "run", "brief"] {
        app.ok(line).says("Where do tokens live？ → Database row (we have one)");
    }
}

#[test]
fn bad_questions_are_refused_with_their_path() {
    let app = Sandbox::with_stage("one");
    app.ok("run work");
    app.write("../outside.txt", "");
    let faults = [
        ("/items/0/options/1/value", json!("cookie"), "items[0].options[1].value"),
        ("/items/0/options/1/value", json!(5), "items[0].options[1].value"),
        ("/items/1/id", json!("1"), "items[1].id"),
        ("/items/1/id", json!("a; rm"), "items[1].id"),
        ("/items/0/options/0/score", json!(101), "items[0].options[0].score"),
        ("/items/0/recommend", json!("cokie"), "Did you mean `cookie`?"),
        ("/items/1/options", json!([{"value": "only"}]), "items[1].options"),
        ("/items/1/options/0", json!({"value": "a", "lable": "A"}), "Did you mean `label`?"),
        ("/items/0/location/file", json!("../outside.txt"), "items[0].location.file"),
        ("/items/0/location/start", json!(2), "items[0].location"),
        ("/items", json!([]), "no question"),
    ];
    for (pointer, value, message) in faults {
        let mut input = questions();
        *input.pointer_mut(pointer).unwrap() = value;
        app.write("../input.json", input.to_string());
        app.rejects("decide ../input.json").remarks(message);
    }
    app.rejects("decide '{\"items\": ['").remarks("Unterminated");
}

#[test]
fn questions_read_the_same_however_they_were_saved() {
    let app = Sandbox::with_stage("one");
    app.ok("run work");
    let clean = serde_json::to_string_pretty(&questions()).unwrap();
    let typed = clean.replace("\": ", "\"：").replace("\"task\"", "“task”").replace(",\n", "，\n");
    for (_, bytes) in saved_forms(&clean).into_iter().chain([("full-width punctuation", typed.into())]) {
        app.write("../input.json", bytes);
        app.ok("decide ../input.json");
    }
    assert_eq!(app.events("asked").len(), 2);
}

#[test]
fn only_an_answer_passes_an_approval_and_a_relayed_one_shows() {
    let app = at_approval("");
    app.run("run work --done").exits(4).says("steprail answer approve-");
    app.answer("approve").exits(0).says("✓ confirm done").says("step: 4/5");
    app.ok("progress complete-stage work");
    for line in ["status", "report", "audit"] {
        app.ok(line).says("Approve d.md? approve (relayed: \"the user said so\")");
    }
}

#[test]
fn an_approval_holds_for_its_content_only() {
    let app = at_approval("");
    let asked = app.question();
    app.append(DOCUMENT, "One more thing\n");
    app.rejects(&format!("answer {asked} approve --note yes")).remarks("may have changed");
    app.answer("approve").exits(0);
    app.write(DOCUMENT, app.read(DOCUMENT).replace("[ ]", "[x]").replace('\n', "\r\n"));
    app.ok("run work");
    app.append(DOCUMENT, "A rewrite\n");
    app.run("run work --done").exits(4).says("d.md changed after approval");
    app.answer("approve").exits(0).says("step: 4/5");
    app.ok("run work --done");
}

#[test]
fn revise_and_redo_go_back_with_the_feedback() {
    let app = at_approval("");
    app.answer("revise").exits(0).says("step: 2/5").says("Reopened: the user said so");
    app.ok("run work --done");
    app.write("../feedback.md", "A long thought. ".repeat(100));
    let reopened = app
        .ok(&format!("answer {} redo --note-file ../feedback.md", app.question()))
        .says("step: 1/5")
        .omits("A long thought");
    let path = reopened.stdout.split("Read the feedback first: ").nth(1).unwrap().lines().next().unwrap();
    assert_eq!(app.read(path), app.read("../feedback.md"));
}

#[test]
fn direct_approvals_cannot_be_relayed_or_switched_off_by_relay() {
    let app = at_approval("approvals = 'direct'");
    app.answer("approve").exits(3).says("their own terminal");
    app.write(".steprail/config.toml", "");
    app.answer("accept").exits(3);
    app.write(".steprail/config.toml", "approvals = 'direct'");
    #[cfg(target_os = "linux")]
    {
        let answer = format!("answer {} approve", app.question());
        for sign in ["GEMINI_CLI", "COPILOT_AGENT", "AI_AGENT", "COPILOT_CLI", "OPENCODE"] {
            app.on_terminal(&[sign], &answer).exits(3);
        }
        app.on_terminal(&[], &answer).exits(0);
        assert_eq!(app.events("answered")[0]["channel"], "terminal");
        app.ok("status").omits("relayed");
    }
}

#[test]
fn attempts_end_in_a_question_that_going_back_does_not_clear() {
    let app = Sandbox::with_stage("one\ntwo checks = [{ command = 'test' }]\nthree checks = [{ command = 'test' }]");
    app.ok("run work --done");
    app.write("state.txt", "broken");
    app.run("run work --done").exits(3).says("attempt 1 of 3");
    app.ok("run work --reset");
    app.ok("run work --done");
    app.write("state.txt", "broken twice");
    app.run("run work --done").exits(3).says("attempt 2 of 3");
    app.write("state.txt", "broken thrice");
    app.run("run work --done").exits(3).says("was refused 3 times");
    app.ok("run work --back two --output again");
    app.run("run work --done").exits(4);
    app.answer("stop").exits(0).says("said to stop here");
    app.run("run work --done").exits(4);
    app.answer("retry").exits(0);
    for attempt in 0..3 {
        app.write("state.txt", format!("broken {attempt}"));
        app.run("run work --done --output 'a flaky test'").exits(3);
    }
    app.answer("waive").exits(0).says("✓ two done (test waived)");
    app.run("run work --done").exits(3);
    for line in ["status", "report"] {
        app.ok(line).says("Waived at \"Step two\": the test check (relayed: \"the user said so\")");
    }
}

#[test]
fn review_rounds_end_in_a_question() {
    let app = Sandbox::with_stage("code\nreview checks = [{ verdict = 'pass', back = { fail = 'code' } }]");
    app.ok("run work --done");
    app.rejects("run work --done --verdict fial").remarks("Did you mean `fail`?");
    for _ in 0..2 {
        app.run("run work --done --verdict fail --output 'off by one'").exits(3).says("Reopened: off by one");
        app.ok("run work --done");
    }
    app.run("run work --done --verdict fail --output 'off by two'").exits(4).says("after 3 rounds").says("off by two");
    app.answer("waive").exits(0).says("is finished");
    app.ok("audit").says("the verdict check");
    app.ok("report").says("- Step review (fail): off by one");
}

#[test]
fn many_answers_push_no_waiver_out_of_status_and_no_decision_out_of_a_brief() {
    let app = Sandbox::with_stage("one attempts = 1, checks = [{ changed = '**' }]\ntwo");
    app.run("run work --done").exits(3);
    app.answer("waive").exits(0);
    for id in 0..25 {
        app.ask(id, &format!("Question {id}?"));
        app.answer("a").exits(0);
    }
    app.ok("status").says("the files changed check");
    app.ok("brief").says("Question 0? → a").says("Question 24? → a");
    assert_eq!(
        app.ok("decide result").json(),
        json!({"decisions": [{"id": 24, "chosen": "a", "note": "the user said so"}]})
    );
}

#[test]
fn questions_are_read_inside_a_fence_and_with_comments() {
    let json = "{ // the user's choice\n\"items\": [{\"id\": 1, /* it's first */ \"title\": \"好，http://a ```b```？\",\n\"options\": [{\"value\": \"a\"}, {\"value\": \"b\"},]}]}";
    for given in [json.to_owned(), format!("```json\n{json}\n```\n"), format!("Here it is:\r\n````\r\n{json}\r\n````")]
    {
        let app = Sandbox::with_stage("one");
        app.ok("run work");
        app.run_with_input("decide -", &given).exits(0).says("好，http://a ```b```？");
        crate::support::Ran::of(app.command("decide").arg(&given)).exits(0);
        app.run_with_input("decide -", given.replace("/* it's first */", "/* open")).exits(1).remarks("comment");
    }
}
