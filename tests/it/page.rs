//! The page's server, over plain HTTP. `tests/external` drives the page in a browser.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    process::Child,
};

use serde_json::json;

use crate::support::{Sandbox, samples::questions, wait_until};

struct Page {
    server: Option<Child>,
    host: String,
    base: String,
}

impl Page {
    fn at(link: &str, server: Option<Child>) -> Self {
        let parts: Vec<_> = link.trim().split('/').collect();
        assert!(parts[2].starts_with("127.0.0.1:") && parts[3].len() == 32, "{link}");
        Self { server, host: parts[2].to_owned(), base: format!("/{}/", parts[3]) }
    }

    fn serve(app: &Sandbox) -> Self {
        let mut server = app.command("ui").spawn().unwrap();
        let link = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self::at(&link, Some(server))
    }

    fn raw(&self, head: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        write!(
            stream,
            "{head}\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .ok();
        let mut response = String::new();
        stream.read_to_string(&mut response).ok();
        response
    }

    fn get(&self, path: &str) -> String {
        self.raw(&format!("GET {}{path} HTTP/1.1\r\nHost: {}", self.base, self.host), "")
    }

    fn post(&self, origin: &str, body: &str) -> String {
        self.raw(&format!("POST {}answer HTTP/1.1\r\nHost: {}{origin}", self.base, self.host), body)
    }

    /// What the first card would send.
    fn filled(&self, value: &str, note: &str) -> String {
        let html = self.get("decisions");
        let field =
            |name: &str| html.split(&format!("data-{name}=\"")).nth(1).unwrap().split('"').next().unwrap().to_owned();
        json!({"change": field("change"), "question": field("question"), "shown": field("shown"), "value": value, "note": note}).to_string()
    }

    fn send(&self, body: &str) -> String {
        self.post(&format!("\r\nOrigin: http://{}", self.host), body)
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        if let Some(server) = &mut self.server {
            server.kill().and_then(|()| server.wait()).unwrap();
        }
    }
}

#[test]
fn a_request_needs_the_token_the_right_host_and_the_right_origin() {
    let app = Sandbox::with_stage("one");
    app.ok("run work");
    app.run_with_input("decide -", questions().to_string()).exits(0);
    let page = Page::serve(&app);
    let (host, base, answer) = (&page.host, &page.base, page.filled("cookie", ""));
    let refused = [
        page.raw(&format!("GET / HTTP/1.1\r\nHost: {host}"), ""),
        page.raw(&format!("GET /{}/page.css HTTP/1.1\r\nHost: {host}", "0".repeat(32)), ""),
        page.raw(&format!("GET {base} HTTP/1.1\r\nHost: rebound.example"), ""),
        page.raw(&format!("OPTIONS {base}answer HTTP/1.1\r\nHost: {host}\r\nOrigin: http://other.example"), ""),
        page.post("\r\nOrigin: http://other.example", &answer),
        page.post("", &answer),
    ];
    for response in refused {
        assert!(response.starts_with("HTTP/1.1 403") && !response.contains("access-control"), "{response}");
    }
    assert!(!page.send(&page.filled("cookie", &"x".repeat(600_000))).contains("204"));
    assert!(page.send(&page.filled("cookie", &"x".repeat(70_000))).contains("64 KB"));
    let refusal = page.send(&page.filled("cookie", &format!("Use ghp_{}", "q7Zk2LmX9v".repeat(4))));
    assert!(refusal.contains("a GitHub token") && !refusal.contains("q7Zk"));
    assert!(page.get("").contains("content-security-policy: default-src 'none'"));
    assert!(app.events("answered").is_empty());
    assert!(page.send(&answer).starts_with("HTTP/1.1 204"));
    assert_eq!(app.events("answered")[0]["channel"], "web");
}

#[test]
fn an_approval_applies_to_the_content_shown_and_the_page_runs_no_command() {
    let app = Sandbox::with_stage("confirm checks = [{ approved = 'd.md' }, { command = 'test' }]\nlater");
    app.ok("config set approvals direct");
    app.write(".steprail/changes/default/d.md", "First line\n");
    app.run("run work").exits(4);
    let page = Page::serve(&app);
    let stale = page.filled("approve", "");
    app.append(".steprail/changes/default/d.md", "Slipped in\n");
    assert!(page.send(&stale).starts_with("HTTP/1.1 409"));
    assert!(page.send(&page.filled("approve", "")).starts_with("HTTP/1.1 204"));
    assert_eq!((app.test_runs(), app.current().as_str()), (0, "work/confirm"));
    app.ok("run work --done");
    app.append(".steprail/changes/default/d.md", "Added later\n");
    assert!(page.get("decisions").contains("<span class=\"added\">+Added later"));
    let shown = page.get("changes/default");
    assert!(
        shown.contains(">fresh<")
            && page
                .get(shown.split(&page.base).find(|rest| rest.starts_with("logs/")).unwrap().split('"').next().unwrap())
                .contains("state is good")
    );
    app.write("edit.txt", "");
    assert!(page.get("changes/default").contains(">stale<"));
}

#[cfg(unix)]
#[test]
fn no_file_outside_the_project_is_shown() {
    let app = Sandbox::with_stage("confirm checks = [{ approved = 'd.md' }]");
    app.write("../secret.txt", "## Wave 1\n- [ ] TOP-SECRET\n");
    app.ok("run work");
    app.run_with_input("decide -", questions().to_string()).exits(0);
    app.remove("state.txt");
    app.at(".steprail/.runtime/logs");
    for link in [
        "state.txt",
        ".steprail/changes/default/d.md",
        ".steprail/changes/default/plan.md",
        ".steprail/.runtime/logs/test-1.log",
    ] {
        std::os::unix::fs::symlink(app.root.join("../secret.txt"), app.root.join(link)).unwrap();
    }
    let page = Page::serve(&app);
    for path in [
        "",
        "decisions",
        "changes/default",
        "logs/test-1.log",
        "logs/..%2F..%2F..%2F..%2Fsecret.txt",
        "changes/..%2F..%2F..",
    ] {
        let response = page.get(path);
        assert!(response.starts_with("HTTP/1.1 200") && !response.contains("TOP-SECRET"), "{path}: {response}");
    }
}

#[test]
fn decide_starts_one_server_which_ends_when_all_is_answered_or_idle() {
    for idle in [600, 1] {
        let app = Sandbox::with_stage("one");
        app.ok("config set page.start true");
        app.ok(&format!("config set page.idle {idle}"));
        app.ok("run work");
        let ask = || {
            app.run_with_input("decide - --json", questions().to_string()).exits(0).json()["link"]
                .as_str()
                .unwrap()
                .to_owned()
        };
        let link = ask();
        let page = Page::at(&link, None);
        if idle > 1 {
            assert_eq!(ask(), link);
            page.send(&page.filled("cookie", "Simple wins"));
            page.send(&page.filled("day", ""));
            assert_eq!(
                app.ok("decide result --wait").json(),
                json!({"decisions": [{"id": 1, "chosen": "cookie", "note": "Simple wins"}, {"id": "ttl", "chosen": "day"}]})
            );
        }
        wait_until("the server ends", || TcpStream::connect(&page.host).is_err());
    }
}

#[test]
fn where_it_cannot_listen_the_questions_are_still_recorded() {
    let (app, taken) = (Sandbox::with_stage("one"), TcpListener::bind("127.0.0.1:0").unwrap());
    app.ok("config set page.start true");
    app.ok(&format!("config set page.port {}", taken.local_addr().unwrap().port()));
    app.ok("run work");
    app.run_with_input("decide -", questions().to_string())
        .exits(0)
        .remarks("cannot listen")
        .says("steprail answer 1 cookie");
    assert_eq!(app.events("asked").len(), 2);
    app.rejects("ui").remarks("cannot listen");
}

#[test]
fn a_change_is_found_at_its_address_in_any_script_and_spelling() {
    let app = Sandbox::with_stage("one");
    app.ok("start ส่วนลด-é --flow work --goal Discounts");
    let page = Page::serve(&app);
    assert!(page.get("").contains("changes/ส่วนลด-é\""));
    for name in ["ส่วนลด-é", "ส่วนลด-e\u{301}"] {
        let encoded = percent_encoding::utf8_percent_encode(name, percent_encoding::NON_ALPHANUMERIC);
        assert!(page.get(&format!("changes/{encoded}")).contains("Discounts"));
    }
}
