//! A client for the MCP server, over its real stdio.

use std::{
    io::{BufRead, BufReader, Read, Write},
    process::{Child, ChildStdout, Stdio},
};

use serde_json::{Value, json};

use super::Sandbox;

pub struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
    pub notifications: Vec<Value>,
}

impl Client {
    pub fn connect(app: &Sandbox) -> Self {
        let mut server = app.command("mcp").stdin(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut client = Self { server, replies, notifications: Vec::new() };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        assert_eq!(client.request("initialize", &hello)["result"]["protocolVersion"], "2025-06-18");
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    pub fn send(&mut self, message: &Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    pub fn request(&mut self, method: &str, params: &Value) -> Value {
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
    pub fn call(&mut self, tool: &str, arguments: &Value) -> String {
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

/// The first tool call that stands on a line of its own.
pub fn printed_call(text: &str) -> Option<(&str, Value)> {
    let on_line = |line| str::strip_suffix(line, "})")?.split_once("({").filter(|(tool, _)| !tool.contains(' '));
    text.lines().find_map(on_line).map(|(tool, arguments)| (tool, format!("{{{arguments}}}").parse().unwrap()))
}
