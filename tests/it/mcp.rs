//! The MCP server, over its real stdio. `tests/external` drives it with the official client too.

use std::{
    io::{BufRead, BufReader, Read, Write},
    process::{Child, ChildStdout, Stdio},
};

use serde_json::{Value, json};

use crate::support::{
    Sandbox,
    library::PLAN,
    samples::{FLOWS, questions},
    tokens,
};

struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
    notifications: Vec<Value>,
}

impl Client {
    fn connect(app: &Sandbox) -> Self {
        let mut server = app.command("mcp").stdin(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut client = Self { server, replies, notifications: Vec::new() };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        assert_eq!(client.request("initialize", &hello)["result"]["protocolVersion"], "2025-06-18");
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: &Value) -> Value {
        self.send(&json!({"jsonrpc": "2.0", "id": fastrand::u32(..), "method": method, "params": params}));
        loop {
            let message: Value = self.replies.by_ref().lines().next().unwrap().unwrap().parse().unwrap();
            if message.get("id").is_some() {
                return message;
            }
            self.notifications.push(message);
        }
    }

    /// The text, which starts with `error: ` where the result is one.
    fn call(&mut self, tool: &str, arguments: &Value) -> String {
        let result = self.request("tools/call", &json!({"name": tool, "arguments": arguments, "_meta": {"progressToken": 7}}))["result"].take();
        assert!(result.get("structuredContent").is_none());
        format!(
            "{}{}",
            if result["isError"] == true { "error: " } else { "" },
            result["content"][0]["text"].as_str().unwrap()
        )
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.stdin.take();
        self.server.wait().unwrap();
    }
}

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
        let app = Sandbox::project();
        app.ok("config set git.commit true");
        app.git("switch --create feature");
        let mut client = Client::connect(&app);
        let mut text = client.call("start", &json!({"name": "add-helpers", "flow": flow, "goal": "Add helpers"}));
        for turn in 0.. {
            assert!(
                !text.starts_with("error") && !text.contains("`steprail ") && !text.contains("`--") && turn < 60,
                "{text}"
            );
            let Some((tool, arguments)) = text
                .lines()
                .find_map(|line| line.strip_suffix("})")?.split_once("({").filter(|(tool, _)| !tool.contains(' ')))
            else {
                break;
            };
            let mut arguments: Value = format!("{{{arguments}}}").parse().unwrap();
            app.fill_skeletons("add-helpers", PLAN);
            match arguments["step"].as_str().unwrap_or_default().split('-').next().unwrap() {
                "red" => app.write("state.txt", "red"),
                "wave" | "task" | "change" | "green" => app.write("state.txt", format!("good {turn}")),
                "scenarios" => assert!(
                    client.call("scenario", &json!({"action": "add", "name": "a", "args": ["x"]})).starts_with('✓')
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
        ("run", json!({"done": true, "reset": true}), "exactly one of"),
        ("run", json!({"done": "yes"}), "done: invalid type"),
        ("show", json!({"what": "breif"}), "Did you mean `brief`?"),
        ("start", json!({}), "needs `name`"),
        ("answer", json!({"id": 1, "value": "a", "note_file": "../secret.txt"}), "no file inside the project"),
        ("run", json!({"done": true}), "add `{\"no_change\":\"<why>\"}`"),
    ];
    for (tool, arguments, said) in mistakes {
        let text = client.call(tool, &arguments);
        assert!(text.starts_with("error: ") && text.contains(said), "{text}");
    }
    assert_eq!(client.notifications[0]["params"], json!({"progressToken": 7, "progress": 1.0, "message": "test: 1s"}));
    assert_eq!(client.request("tools/call", &json!({"name": "nothing"}))["error"]["code"], -32602);
    client.call("decide", &json!({"input": questions()}));
    client.call("answer", &json!({"id": 1, "value": "cookie", "note": "yes"}));
    client.call("note", &json!({"kind": "memory", "text": "Remember this"}));
    assert_eq!(client.call("show", &json!({"what": "memory"})), "Remember this\n");
    assert_eq!(app.events("answered")[0]["channel"], "relayed");
}
