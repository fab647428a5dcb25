//! Everything that a user sees, whole: status, stdout and stderr. `UPDATE_EXPECT=1 cargo test` records it afresh.

use serde_json::json;

use crate::support::{
    Ran, Sandbox,
    library::PLAN,
    mcp::printed_call,
    samples::{FLOWS, questions},
    transcript::Transcript,
};

const GOAL: &str = "Add a `--dry-run` flag, as `steprail run` has none";

fn on_a_branch() -> Sandbox {
    let app = Sandbox::quick_library();
    app.ok("config set git.commit true");
    app.commit();
    app.git("switch --create feature");
    app
}

fn over_the_command_line(app: &Sandbox, flow: &str, name: &str) {
    let mut transcript = Transcript::new(app);
    let mut last = transcript.run(&format!("start demo --flow {flow} --goal '{GOAL}'"));
    let (verdicts, mut has_looked, mut done) = (regex::Regex::new("--verdict \"<.*?>\"").unwrap(), false, 0);
    for _ in 0..60 {
        let Some(printed) = last.commands().first().copied() else { break };
        let line = verdicts.replace(printed, "--verdict pass").replace("=\"<test>\"", "=shout");
        let step = line.split(' ').skip_while(|word| *word != "--step").nth(1).unwrap_or_default();
        app.fill_skeletons("demo", PLAN);
        if step == "work" {
            app.work_on(step, &mut done);
            transcript.run_each(&[&line, "scenario run"]);
        } else if app.work_on(step, &mut done) && !std::mem::replace(&mut has_looked, true) {
            transcript.run_each(&["run", "status", "brief", "check"]);
        } else if step == "scenarios" {
            transcript.run("scenario add works --description 'It works' -- slugify");
        }
        last = transcript.run(&line).exits(0);
    }
    last.says("demo");
    transcript.run_each(&["run", "status", "log", "report", "audit"]);
    transcript.matches(name);
}

#[test]
fn every_flow_over_the_command_line() {
    for flow in FLOWS {
        over_the_command_line(&on_a_branch(), flow, &format!("cli-{flow}"));
    }
}

#[test]
fn a_flow_in_chinese() {
    let app = on_a_branch();
    app.ok("config set language zh");
    over_the_command_line(&app, "feature", "cli-feature-zh");
}

#[test]
fn every_flow_over_mcp() {
    for flow in FLOWS {
        let app = on_a_branch();
        let mut transcript = Transcript::new(&app);
        let mut text = transcript.call("start", &json!({"name": "demo", "flow": flow, "goal": GOAL}));
        let mut done = 0;
        for _ in 0..60 {
            assert!(!text.starts_with("error"), "{text}");
            let Some((tool, mut arguments)) = printed_call(&text) else { break };
            let step = arguments["step"].as_str().unwrap_or_default();
            app.fill_skeletons("demo", PLAN);
            app.work_on(step, &mut done);
            if step == "scenarios" {
                transcript.call("scenario", &json!({"action": "add", "name": "works", "args": ["slugify"]}));
            } else if step == "work" {
                transcript.call("scenario", &json!({"action": "run"}));
            }
            if let Some(verdict) = arguments.get_mut("verdict") {
                *verdict = "pass".into();
            }
            if let Some(tests) = arguments.get_mut("test") {
                assert_eq!(*tests, json!(["3=<test>"]));
                *tests = json!(["3=shout"]);
            }
            text = transcript.call(tool, &arguments);
        }
        assert!(text.contains("is finished"), "{text}");
        transcript.call("show", &json!({"what": "report"}));
        transcript.matches(&format!("mcp-{flow}"));
    }
}

const GATED: &str = "intro optional = true
    write checks = [{ document = 'notes.md', sections = ['Goal'] }, { plan = true, require = ['files'] }]
    confirm checks = [{ approved = 'notes.md' }]
    code checks = [{ changed = '**' }, { command = 'test' }, { command = 'lint' }, { dependencies = 'planned' }]
    review checks = [{ unchanged = '**' }, { verdict = ['pass'], back = { fail = 'code' }, ask = { unsure = 'code' } }]";

#[test]
fn refusals_and_the_ways_on() {
    let app = Sandbox::with_stage(GATED);
    let mut transcript = Transcript::new(&app);
    let answer = |transcript: &mut Transcript, value: &str| {
        transcript.run(&format!("answer {} {value} --note 'The user said so'", app.question()));
    };
    transcript.run_each(&["status", "run", "run wrok", "run work", "run work --skip", "run work --skip"]);
    transcript.run_each(&["run work --done --step code", "run work --done", "run work --done --step intro"]);
    app.write(".steprail/changes/default/notes.md", "## Goal\nA goal\n");
    app.write(".steprail/changes/default/plan.md", PLAN);
    transcript.run_each(&["run work --done", "run work --done", "run work --json", "tasks"]);
    answer(&mut transcript, "approve");
    app.write("state.txt", "bad");
    transcript.run_each(&["check", "run work --done --json", "config set commands.lint true", "run work --done"]);
    answer(&mut transcript, "accept");
    app.write("requirements.txt", "left-pad\n");
    transcript.run("run work --done");
    answer(&mut transcript, "allow");
    transcript.run("run work --blocked 'The suite needs a database'");
    answer(&mut transcript, "waive");
    app.write("extra.txt", "");
    transcript.run_each(&["run work --done --verdict great", "run work --done --verdict pass"]);
    app.remove("extra.txt");
    transcript.run("run work --done --verdict fail --output 'It is wrong'");
    app.write("state.txt", "good again");
    transcript.run_each(&["run work --done", "run work --done --verdict unsure --output 'Cannot tell'"]);
    answer(&mut transcript, "accept");
    transcript.run_each(&["status", "status --json", "report", "audit", "run work --back code --output 'Once more'"]);
    transcript.run_each(&["run work --done --no-change 'It was right'", "run work --status", "run work --reset"]);
    transcript.run_each(&["progress complete-stage work", "log"]);
    transcript.matches("cli-refusals");
}

#[test]
fn several_changes_and_their_records() {
    let app = Sandbox::with_stage("one\ntwo");
    let mut transcript = Transcript::new(&app);
    transcript.run_each(&["start api --flow work", "start web --flow work --needs api", "start API", "change list"]);
    transcript.run_each(&["change needs", "change needs web --change api", "change schedule", "change switch api"]);
    transcript.run_each(&["note --kind issue 'A snag'", "note ' '", "memory put 'Keep this' --json", "memory get"]);
    transcript.run_each(&["scenario run", "scenario add a -- x", "scenario add b --manual Look", "scenario run"]);
    transcript.run_each(&["answer try-b pass --note Fine", "scenario waive a --reason Hard", "scenario list"]);
    transcript.run_each(&["answer waive-a keep --note No", "change claim --json"]);
    for line in ["run", "note hello", "note hello --json", "scenario run", "change claim", "change abandon"] {
        transcript.record(line, Ran::of(app.command(line).env("STEPRAIL_WORKER", "another")));
    }
    transcript.record("decide -", app.run_with_input("decide -", questions().to_string()));
    transcript.run_each(&["decide result", "answer 1 cookie --note Yes", "answer ttl day --note Yes", "decide result"]);
    transcript.run_each(&["change release", "run work --done", "run work --done", "change abandon", "run"]);
    transcript.run_each(&["scenario add a --change web -- x", "change abandon web --reason Unneeded"]);
    for line in ["run", "note hello", "memory put hello", "scenario run", "change claim", "change abandon"] {
        transcript.run(&format!("{line} --change web"));
    }
    transcript.run_each(&["change list --all", "log --change web", "doctor"]);
    transcript.matches("cli-changes");
}

#[test]
fn every_tool_and_its_mistakes() {
    let app = Sandbox::with_stage(GATED);
    let mut transcript = Transcript::new(&app);
    let calls = json!([
        ["run", {}],
        ["start", {}],
        ["start", {"name": "demo", "flow": "work", "goal": GOAL}],
        ["run", {"dne": true}],
        ["run", {"done": "yes"}],
        ["run", {"done": true, "skip": true}],
        ["run", {"stage": "work", "skip": true, "verdict": "pass"}],
        ["run", {"reset": true}],
        ["run", {"stage": "work", "reset": true}],
        ["run", {"stage": "work", "done": true, "skip": false, "output": "--reset `steprail run`", "verdict": ""}],
        ["run", {"stage": "work", "done": true}],
        ["run", {"stage": "work", "back": "intro"}],
        ["run", {}],
        ["decide", {"input": questions()}],
        ["decide", {"input": "../outside.json"}],
        ["answer", {"id": 1, "value": "db row"}],
        ["answer", {"id": 1, "value": "db row", "note": "Use `--force`"}],
        ["decide", {"input": "result"}],
        ["note", {"text": "A note"}],
        ["note", {"kind": "memory", "text": "-"}],
        ["scenario", {"action": "run"}],
        ["scenario", {"action": "add", "name": "a", "args": ["--exact", "x"]}],
        ["scenario", {"action": "list", "reason": "stray"}],
        ["scenario", {"action": "run", "name": "a"}],
        ["scenario", {"action": "waive", "name": "a", "reason": "Hard"}],
        ["config", {"key": "commands.test"}],
        ["config", {"key": "page.port", "value": 8123}],
        ["show", {"what": "breif"}],
        ["show", {"what": "knowledge", "name": "absent"}],
    ]);
    for call in calls.as_array().unwrap() {
        transcript.call(call[0].as_str().unwrap(), &call[1]);
    }
    for what in ["status", "brief", "check", "tasks", "log", "memory", "knowledge", "changes"] {
        transcript.call("show", &json!({"what": what}));
    }
    transcript.matches("mcp-tools");
}

#[test]
fn what_hooks_and_a_driven_agent_are_told() {
    let app = Sandbox::with_stage("one autonomous = true, checks = [{ changed = '**' }, { unchanged = '@tests' }]");
    app.write(
        "../agent.sh",
        "cat >> ../told; [ -f ../tried ] && touch work; touch ../tried; printf -- '---\\nstatus: success\\n---\\n'",
    );
    app.ok("config set drive.agent 'sh ../agent.sh'");
    let mut transcript = Transcript::new(&app);
    transcript.run(&format!("start demo --flow work --goal '{GOAL}'"));
    let edit = json!({"tool_name": "Edit", "tool_input": {"file_path": "tests/a.py"}}).to_string();
    for moment in ["start", "stop", "edit"] {
        let line = format!("hook claude {moment}");
        transcript.record(&line, app.run_with_input(&line, &edit));
    }
    transcript.run("drive");
    transcript.add("The agent was told:", &app.read("../told"));
    transcript.matches("hooks-and-drive");
}
