//! The page's server, over plain HTTP. `tests/external` drives the page in a browser.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    process::Child,
};

use serde_json::json;

use crate::support::{Ran, Sandbox, samples::questions, wait_until};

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

    #[track_caller]
    fn shows(&self, path: &str, texts: &[&str]) {
        let html = self.get(path);
        for text in texts {
            assert!(html.contains(text), "no {text:?} in {path}:\n{html}");
        }
    }

    #[track_caller]
    fn lacks(&self, path: &str, text: &str) {
        let html = self.get(path);
        assert!(html.starts_with("HTTP/1.1 200") && !html.contains(text), "{text:?} is in {path}:\n{html}");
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
    std::assert_matches!(app.events("answered")[..], []);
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
    assert!(page.get("decisions").contains("</small>+Added later"));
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
        "changes/default/diff?file=state.txt",
        "changes/default/diff?file=..%2Fsecret.txt",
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

#[test]
fn a_refusal_shows_its_tests_output_and_log_on_the_changes_page_and_on_the_card() {
    let app = Sandbox::shop(&[("tests/sum.sh", ". ./lib.sh; [ $sum = 3 ] || { echo sum is $sum; exit 1; }\n")]);
    app.ok("start demo --flow quick");
    let page = Page::serve(&app);
    page.lacks("changes/demo", "What went wrong");
    for sum in 4..=6 {
        app.write("lib.sh", format!("sum={sum}\ntax=1\n"));
        app.run(&format!("run --done --output 'Tried {sum}'")).exits(3);
        page.shows("changes/demo", &["was refused", &format!("sum is {sum}"), &format!("Tried {sum}"), "logs/test-"]);
    }
    page.shows("decisions", &["Tried 4", "Tried 6", "sum is 6", "<code>sum</code>", "logs/test-"]);
    page.shows("", &["refused 3 time(s)"]);
    app.commit();
    let clone = app.fresh_clone();
    Page::serve(&clone).shows("decisions", &["Tried 6", "<code>sum</code>"]);
}

#[test]
fn a_failing_scenario_has_its_log_and_a_waived_one_is_not_green() {
    let app = Sandbox::with_stage("one");
    app.ok("start demo --flow work");
    app.ok("scenario add state --command test");
    app.write("state.txt", "bad");
    app.run("scenario run").exits(3);
    let page = Page::serve(&app);
    page.shows("changes/demo", &["state is bad", "logs/test-"]);
    app.run("scenario waive state --reason Later").exits(4);
    page.shows("decisions", &["state is bad"]);
    app.answer("waive").exits(0);
    page.shows("changes/demo", &["\"tag warn\">waived"]);
}

#[test]
fn what_holds_a_change_up_or_set_it_back_is_shown() {
    let app = Sandbox::with_stage("one\nwave for_each = 'wave'");
    for name in ["base", "demo"] {
        app.ok(&format!("start {name} --flow work"));
    }
    app.write(".steprail/changes/demo/plan.md", "- [ ] T1 First\n");
    app.ok("run --done");
    app.ok("run work --back one --output 'The goal moved'");
    app.write(".steprail/changes/demo/plan.md", "<<<<<<< ours\n- [ ] A\n=======\n- [ ] B\n>>>>>>> theirs\n");
    app.ok("change needs base");
    app.ok("change abandon base --reason 'No budget'");
    let page = Page::serve(&app);
    page.shows(
        "changes/demo",
        &["The goal moved", "The plan cannot be read", "plan.md:1", "base, which was abandoned"],
    );
    page.shows("changes/base", &["No budget"]);
    page.shows("", &["base, which was abandoned", "The plan cannot be read"]);
}

#[test]
fn a_commit_that_fails_after_an_approval_is_said_at_once_and_later() {
    let app = Sandbox::with_stage("confirm commit = true, checks = [{ approved = 'd.md' }]\nlater");
    app.ok("config set git.commit true");
    app.write(".steprail/changes/default/d.md", "Text\n");
    app.run("run work").exits(4);
    let page = Page::serve(&app);
    assert!(page.send(&page.filled("approve", "Mind the gap")).contains("nothing was committed: main is the default"));
    page.shows("changes/default", &["nothing was committed"]);
    app.ok("run work").says("Mind the gap");
    app.ok("run --done").omits("Mind the gap");
}

#[test]
fn a_note_with_the_last_answer_reaches_the_agent_in_the_finishing_message() {
    let app = Sandbox::with_stage("confirm checks = [{ approved = 'd.md' }]");
    app.write(".steprail/changes/default/d.md", "Text\n");
    app.run("run work").exits(4);
    let page = Page::serve(&app);
    page.send(&page.filled("approve", "Ship it on Monday"));
    app.run("run").exits(2).says("Ship it on Monday");
}

#[test]
fn waiting_for_the_answers_of_a_change_that_is_abandoned_is_no_success() {
    let app = Sandbox::with_stage("one");
    app.ok("run work");
    app.ask(1, "Which?");
    let waiting = app.command("decide result --wait").spawn().unwrap();
    app.ok("change abandon");
    Ran::from(waiting.wait_with_output().unwrap()).exits(1).remarks("was abandoned");
}

#[test]
fn a_cycle_leaves_the_overview_standing_and_no_edge_runs_behind_a_change() {
    let app = Sandbox::with_stage("one");
    let page = Page::serve(&app);
    page.shows("", &["steprail start NAME"]);
    for line in ["a", "b --flow spec", "c --needs a", "d --needs c --needs b", "alone --flow spec"] {
        app.ok(&format!("start {line}"));
    }
    let html = page.get("");
    let number = |after: &str, part: &str| {
        html.split(after).nth(1).unwrap().split(part).nth(1).unwrap().split('"').next().unwrap().to_owned()
    };
    let [b, c] = ["b", "c"].map(|name| number(&format!("<title>{name}</title>"), " y=\"").parse::<usize>().unwrap());
    let edge = html.split("\"><title>b → d").next().unwrap().rsplit("d=\"").next().unwrap();
    assert!(b != c && edge.split('h').next().unwrap().ends_with(&format!(" {}", b + 17)), "{edge}");
    page.shows("", &["Critical path</b> b → d<"]);
    app.append(
        ".steprail/changes/a/journal.jsonl",
        r#"{"v":2,"at":"2027-01-01T00:00:00Z","event":"needs","changes":["d"],"id":"x"}"#,
    );
    page.shows("", &["in a circle", "changes/alone", "--remove"]);
}

#[test]
fn no_question_is_out_of_reach_and_calm_is_said_only_when_known() {
    let app = Sandbox::with_stage("one checks = [{ approved = 'd.md' }]");
    app.ok("start offline --flow work");
    let page = Page::serve(&app);
    page.shows("decisions", &["Nothing is waiting"]);
    app.write(".steprail/changes/offline/d.md", "Written late\n");
    page.shows("decisions", &["id=\"of-offline\"", "Written late"]);
    page.lacks("", "Nothing is waiting");
    let journal = app.read(".steprail/changes/offline/journal.jsonl");
    for at in 0..32 {
        app.write(&format!(".steprail/changes/more-{at}/journal.jsonl"), &journal);
        app.write(&format!(".steprail/changes/more-{at}/d.md"), "Text\n");
    }
    assert_eq!(page.get("decisions").matches("data-question=").count(), 33);
    app.git("clean -fdx .steprail/changes");
    app.write(".steprail/changes/damaged/journal.jsonl", "nonsense\n");
    page.shows("decisions", &["damaged cannot be read"]);
    page.lacks("decisions", "Nothing is waiting");
}

#[test]
fn documents_in_subfolders_are_listed_and_another_encoding_is_named() {
    let app = Sandbox::with_stage("one");
    app.ok("start demo --flow work");
    app.write(".steprail/changes/demo/notes/deep.md", "Far down");
    app.write(".steprail/changes/demo/latin.md", b"Caf\xe9");
    let page = Page::serve(&app);
    page.shows("changes/demo", &["notes/deep.md", "Far down", "latin.md: This file is not UTF-8"]);
    page.lacks("changes/demo", "missing");
}

#[test]
fn an_excerpt_follows_its_lines_or_says_that_it_cannot() {
    let app = Sandbox::with_stage("one");
    app.ok("run work");
    app.write("code.txt", "first\nmeant\nlast\n");
    let item = json!({"id": 1, "title": "This?", "location": {"file": "code.txt", "start": 2}, "options": [{"value": "a"}, {"value": "b"}]});
    let ask = || app.run_with_input("decide -", json!({"items": [item]}).to_string()).exits(0);
    ask();
    let page = Page::serve(&app);
    app.write("code.txt", "new\n".repeat(20) + "first\nmeant\nlast\n");
    page.shows("decisions", &["\"marked\"><small data-line=\"22\">22</small>meant"]);
    ask();
    app.edit("code.txt", "meant", "other");
    page.shows("decisions", &["have changed since"]);
    page.lacks("decisions", "\"marked\"");
}

#[test]
fn a_run_under_way_is_shown_with_its_log() {
    let app = Sandbox::with_stage("one checks = [{ command = 'lint' }]");
    app.ok("config set commands.lint 'echo halfway; while [ ! -e ../go ]; do sleep 0.05; done'");
    app.ok("start demo --flow work");
    let (page, call) = (Page::serve(&app), app.command("run --done").spawn().unwrap());
    wait_until("the run is shown", || page.get("changes/demo").contains("lint is running"));
    let log = format!("logs/{}", page.get("changes/demo").split("logs/").nth(1).unwrap().split('"').next().unwrap());
    wait_until("its output is shown", || page.get(&log).contains("halfway"));
    app.write("../go", "");
    Ran::from(call.wait_with_output().unwrap()).exits(0);
    page.lacks("changes/demo", "is running");
}

#[test]
fn in_chinese_no_label_is_english() {
    let app = Sandbox::shop(&[]);
    app.ok("config set language zh");
    app.commit();
    app.approved_feature("- 小费\n", "- [ ] 加小费\n");
    app.build("tip");
    app.done("").exits(0);
    app.edit("lib.sh", "sum=3", "sum=4");
    (0..3).for_each(|_| drop(app.done("--test 1=tip")));
    app.run("run --blocked 卡住").exits(4);
    let page = Page::serve(&app);
    let markup =
        regex::Regex::new(r"(?s)<(code|time|head)\b.*?</(code|time|head)>|<div class=.reading.*?</button>|<[^>]*>")
            .unwrap();
    let own = regex::Regex::new(r"[\w/]+\.(md|sh)|`[^`]*`|demo|app|sum|tip|What I saw|the user said so").unwrap();
    for view in ["", "decisions", "changes/demo"] {
        let html = page.get(view);
        let text = own.replace_all(&markup.replace_all(html.split_once("\r\n\r\n").unwrap().1, " "), "").into_owned();
        assert!(!text.contains(|c: char| c.is_ascii_alphabetic() && c != 's'), "{view}: {text}");
    }
}

#[test]
fn the_spec_shows_how_each_requirement_stands_with_its_tests_and_its_change() {
    let app = Sandbox::specified();
    app.drafted("tips", "capability: billing", "Guests leave <b>tips</b>", "- A tip is a tenth\n");
    app.approve();
    app.build("tip");
    app.finish("--test 1=tip").exits(0);
    let page = Page::serve(&app);
    page.shows("", &["/spec\""]);
    page.shows("spec", &["2 requirement(s): 2 proved.", "changes/tips\"", "tip</code> passes", "&lt;b&gt;tips"]);
    app.edit("lib.sh", "tax=1", "tax=2");
    app.run("spec check").exits(3);
    page.shows("spec", &["1 proved, 1 failing", "tax</code> fails", "<details open>"]);

    let many = (0..70).map(|at| format!("### Requirement: Rule {at}\nIt SHALL hold.\n"));
    app.write(".steprail/specs/规则 a&b/spec.md", format!("## Requirements\n{}", many.collect::<Vec<_>>().concat()));
    let address = "spec?capability=%E8%A7%84%E5%88%99%20a%26b";
    page.shows("spec", &[address, "70 untested"]);
    page.lacks("spec", "Rule 69");
    page.shows(address, &["Rule 69", "1 failing"]);
}

#[cfg(unix)]
#[test]
fn each_job_is_shown_and_a_stuck_ones_card_has_its_failure() {
    let script = "[ $task = T1 ] && echo \"echo wrong $try; false\" > tests/tax.sh || { await seen; build T2; }";
    let app = Sandbox::shop(&[]).crewed(&crate::support::crew::wave_of(2), script);
    let running = app.command("drive --jobs 2").spawn().unwrap();
    wait_until("a person is asked", || !app.events("asked").is_empty());
    let page = Page::serve(&app);
    page.shows(
        "changes/demo",
        &["Tasks in worktrees", "Part 1", "waits for a person", "Part 2", "Wave 1 Step wave</span>"],
    );
    page.shows("decisions", &["T1: ", "wrong 3"]);
    app.signal("-KILL", &running);
    running.wait_with_output().unwrap();
    page.shows("changes/demo", &["paused until"]);
    app.write("../seen", "");
}

#[test]
fn a_sandboxed_call_starts_no_server_and_links_only_to_one_that_runs_outside() {
    let app = Sandbox::with_stage("one");
    app.ok("config set page.start true");
    app.ok("run work");
    app.write("../questions.json", questions().to_string());
    let decide = || Ran::of(app.command("decide ../questions.json").env("SANDBOX_RUNTIME", "1")).exits(0);
    decide().says("`steprail ui`").omits("http://");
    let page = Page::serve(&app);
    decide().says(&page.host);
}
