//! The MCP server, over its real stdio. `tests/external` drives it with the official client too.

use serde_json::json;

use crate::support::{
    Sandbox,
    library::PLAN,
    mcp::{Client, printed_call},
    samples::{FLOWS, questions},
    tokens,
};

#[test]
fn the_tools_are_few_and_small() {
    let app = Sandbox::empty();
    let tools = Client::connect(&app).request("tools/list", &json!({}))["result"]["tools"].take();
    let tokens = tokens(&tools.to_string());
    println!("MCP schema: {tokens} tokens");
    assert!(tools.as_array().unwrap().len() <= 8 && tokens <= 1200);
}

#[test]
fn every_flow_can_be_finished_with_the_calls_that_are_printed() {
    for flow in FLOWS {
        let (app, mut done) = (Sandbox::quick_library(), 0);
        app.ok("config set git.commit true");
        app.git("switch --create feature");
        let mut client = Client::connect(&app);
        let mut text = client.call("start", &json!({"name": "add-helpers", "flow": flow, "goal": "Add helpers"}));
        for turn in 0.. {
            assert!(
                !text.starts_with("error") && !text.contains("`steprail ") && !text.contains("`--") && turn < 60,
                "{text}"
            );
            let Some((tool, mut arguments)) = printed_call(&text) else { break };
            app.fill_skeletons("add-helpers", PLAN);
            if let Some(tests) = arguments.get_mut("test") {
                *tests = json!(["3=shout"]);
            }
            let step = arguments["step"].as_str().unwrap_or_default();
            app.work_on(step, &mut done);
            match step {
                "scenarios" => assert!(
                    client
                        .call("scenario", &json!({"action": "add", "name": "a", "args": ["slugify"]}))
                        .starts_with('✓')
                ),
                "work" => assert!(client.call("scenario", &json!({"action": "run"})).starts_with("✓ a")),
                _ => {}
            }
            if let Some(verdict) = arguments.get_mut("verdict") {
                *verdict = "pass".into();
            }
            text = client.call(tool, &arguments);
        }
        assert!(text.contains("is finished"), "{flow}: {text}");
        app.ok("audit");
    }
}

#[test]
fn mistakes_and_refusals_are_tool_errors_and_a_long_check_reports_progress() {
    let app = Sandbox::with_stage("one checks = [{ changed = '**' }, { command = 'test' }]");
    app.write("check.sh", "sleep 1.3");
    app.write("../secret.txt", "");
    let mut client = Client::connect(&app);
    client.call("run", &json!({"stage": "work"}));
    let mistakes = [
        ("run", json!({"dne": true}), "Did you mean `done`?"),
        ("run", json!({"done": true, "reset": true}), "`done` cannot go with `reset`"),
        ("run", json!({"done": "yes"}), "is no value of `done`"),
        ("run", json!({"reset": true}), "run needs `stage`"),
        ("run", json!({"output": "Did it"}), "needs `done` or `skip` or `back`"),
        ("scenario", json!({"action": "list", "name": "a"}), "scenario list takes no `name`"),
        ("show", json!({"what": "breif"}), "Did you mean `brief`?"),
        ("start", json!({}), "needs `name`"),
        ("answer", json!({"id": 1, "value": "a", "note_file": "../secret.txt"}), "no file inside the project"),
        ("run", json!({"done": true}), "add `{\"no_change\":\"<why>\"}`"),
    ];
    for (tool, arguments, said) in mistakes {
        let text = client.call(tool, &arguments);
        assert!(text.starts_with("error: ") && text.contains(said), "{text}");
    }
    assert_eq!(client.notifications[1]["params"], json!({"progressToken": 7, "progress": 2.0, "message": "test: 1s"}));
    assert_eq!(client.request("tools/call", &json!({"name": "nothing"}))["error"]["code"], -32602);
    client.call("decide", &json!({"input": questions()}));
    client.call("answer", &json!({"id": 1, "value": "cookie", "note": "yes"}));
    client.call("note", &json!({"kind": "memory", "text": "Remember this"}));
    assert_eq!(client.call("show", &json!({"what": "memory"})), "Remember this\n");
    assert_eq!(app.events("answered")[0]["channel"], "relayed");
}

#[test]
fn a_stages_commands_become_calls_and_users_words_stay_as_they_are() {
    let app = Sandbox::project();
    let prompt = "{{ goal }}: `steprail note --kind info \"{{ goal }}\"`, `--no-change \"<why>\"`, `--force`, `steprail log | head`";
    app.write(
        ".steprail/stages/work.toml",
        format!("title = 'W'\n[[steps]]\nid = 'a'\nname = 'A'\nprompt = '{prompt}'"),
    );
    let goal = "`--done` it's `steprail run`";
    let text = Client::connect(&app).call("start", &json!({"name": "demo", "flow": "work", "goal": goal}));
    let note = json!({"kind": "info", "text": goal, "change": "demo"});
    let expected =
        format!("\n{goal}: `note({note})`, `{{\"no_change\":\"<why>\"}}`, `--force`, `steprail log | head`\n");
    assert!(text.contains(&expected), "{text}");
    app.ok("run work")
        .says(&format!("\n{goal}: `steprail note --kind info {} --change demo`", shlex::try_quote(goal).unwrap()));
}
