//! Round trips to servers that are already running.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::Path,
    process::{Child, ChildStdout, Stdio},
    time::{Duration, Instant},
};

use crate::timing::command;

struct Server(Child, BufReader<ChildStdout>);

impl Server {
    fn start(folder: &Path, line: &str) -> Self {
        let mut child = command(folder, line).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("it starts");
        let output = BufReader::new(child.stdout.take().expect("a pipe"));
        Self(child, output)
    }

    fn send(&mut self, line: &str) {
        self.0.stdin.as_mut().expect("a pipe").write_all(format!("{line}\n").as_bytes()).expect("it listens");
    }

    fn line(&mut self) -> String {
        self.1.by_ref().lines().next().expect("a line").expect("text")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).expect("it ends");
    }
}

pub struct Mcp(Server);

impl Mcp {
    pub fn start(folder: &Path) -> Self {
        let mut server = Server::start(folder, "steprail mcp");
        let hello = r#"{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}"#;
        server.send(&format!(r#"{{"jsonrpc":"2.0","id":0,"method":"initialize","params":{hello}}}"#));
        server.line();
        server.send(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        Self(server)
    }

    pub fn call(&mut self, tool: &str, arguments: &str) -> Duration {
        let (id, started) = (fastrand::u32(..), Instant::now());
        self.0.send(&format!(
            r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{{"name":"{tool}","arguments":{arguments}}}}}"#
        ));
        let reply = self.0.line();
        let took = started.elapsed();
        assert!(reply.contains("\"isError\":false"), "{reply}");
        took
    }
}

pub struct Page {
    _server: Server,
    link: String,
}

impl Page {
    pub fn start(folder: &Path) -> Self {
        let mut server = Server::start(folder, "steprail ui");
        Self { link: server.line(), _server: server }
    }

    /// How long the view takes, and the response. `known` is the version that a tab already has.
    pub fn get(&self, view: &str, known: &str) -> (Duration, String) {
        let (host, path) = self.link.trim_start_matches("http://").split_once('/').expect("a link");
        let (started, mut response) = (Instant::now(), String::new());
        let mut stream = TcpStream::connect(host).expect("it listens");
        let request = format!(
            "GET /{path}{view} HTTP/1.1\r\nHost: {host}\r\nIf-None-Match: {known}\r\nConnection: close\r\n\r\n"
        );
        stream.write_all(request.as_bytes()).expect("it reads");
        stream.read_to_string(&mut response).expect("it answers");
        let took = started.elapsed();
        assert!(["HTTP/1.1 200", "HTTP/1.1 304"].iter().any(|fine| response.starts_with(fine)), "{view}: {response}");
        (took, response)
    }

    pub fn overview(&self) -> Duration {
        let (took, response) = self.get("", "");
        assert!(response.contains("other-999"));
        took
    }
}
