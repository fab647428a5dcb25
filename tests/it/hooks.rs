//! Each host's hook input gets that host's reply.

use serde_json::{Value, json};

use crate::support::{
    Sandbox,
    agent::Agent,
    samples::{INIT_ALL, questions},
};

const JOURNAL: &str = ".steprail/changes/add-helpers/journal.jsonl";
const HOSTS: [&str; 6] = ["claude", "codex", "gemini", "cursor", "copilot", "opencode"];

fn input(app: &Sandbox, host: &str, path: &str) -> Value {
    let (root, absolute) = (&app.root, app.root.join(path));
    match host {
        "claude" => {
            json!({"session_id": "c", "cwd": root, "tool_name": "Edit", "tool_input": {"file_path": absolute}, "stop_hook_active": false})
        }
        "codex" => {
            json!({"session_id": "x", "cwd": root, "tool_name": "apply_patch", "tool_input": {"command": format!("*** Begin Patch\n*** Add File: .steprail/a.md\n+a\n*** Update File: {path}\n*** End Patch")}})
        }
        "gemini" => {
            json!({"session_id": "g", "cwd": root, "tool_name": "write_file", "tool_input": {"file_path": path}})
        }
        "cursor" => {
            json!({"conversation_id": "u", "cursor_version": "3", "workspace_roots": [root], "tool_name": "Write", "tool_input": {"file_path": absolute}, "status": "completed", "loop_count": 0})
        }
        "copilot" => {
            json!({"sessionId": "p", "cwd": root, "toolName": "edit", "toolArgs": json!({"path": absolute}).to_string()})
        }
        _ => json!({"session_id": "o", "cwd": root, "tool_name": "write", "tool_input": {"filePath": absolute}}),
    }
}

/// The reply, from a process that starts outside the project.
fn fire(app: &Sandbox, host: &str, moment: &str, input: &Value) -> Value {
    let ran = app.at("..").run_with_input(&format!("hook {host} {moment}"), format!("\u{feff}{input}")).exits(0);
    assert_eq!(ran.stderr, "");
    if ran.stdout.is_empty() { Value::Null } else { ran.json() }
}

fn pass(host: &str) -> Value {
    if host == "cursor" { json!({"permission": "allow"}) } else { Value::Null }
}

fn at_work() -> Sandbox {
    let app = Sandbox::project();
    Agent::start(&app, "--flow deliver").until("deliver/work");
    app
}

#[test]
fn each_host_gets_its_documented_replies() {
    let app = at_work();
    let view = app.ok("run").stdout;
    let nudge = "Step work of add-helpers is unfinished. Go on until its checks hold, or ask if a decision is needed. See `steprail run --change add-helpers`";
    let refusal = format!(
        "{JOURNAL} is steprail's own record, and editing it gains nothing. See `steprail run --change add-helpers`"
    );
    let context = json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": view}});
    let deny = json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": refusal}});
    let block = |reason: &str| json!({"decision": "block", "reason": reason});
    let expected = [
        [context.clone(), block(nudge), deny.clone()],
        [context.clone(), block(nudge), deny],
        [context, block(nudge), block(&refusal)],
        [
            json!({"additional_context": view}),
            json!({"followup_message": nudge}),
            json!({"permission": "deny", "agent_message": refusal}),
        ],
        [
            json!({"additionalContext": view}),
            block(nudge),
            json!({"permissionDecision": "deny", "permissionDecisionReason": refusal}),
        ],
        [json!(view), json!(nudge), json!(refusal)],
    ];
    for (host, expected) in HOSTS.into_iter().zip(expected) {
        assert_eq!(
            ["start", "stop", "edit"].map(|moment| fire(&app, host, moment, &input(&app, host, JOURNAL))),
            expected,
            "{host}"
        );
        assert_eq!(fire(&app, host, "edit", &input(&app, host, "src/lib.rs")), pass(host));
    }
    assert_eq!(app.test_runs(), 0);
}

#[test]
fn an_edit_that_the_step_would_reject_is_refused() {
    let app = Sandbox::with_stage(
        "red checks = [{ changed = '**' }]\ngreen checks = [{ unchanged = '@tests', since = 'red' }]",
    );
    app.write(".gitignore", "*.log\n");
    app.ok("run work");
    let is_refused = |path| fire(&app, "claude", "edit", &input(&app, "claude", path)) != Value::Null;
    assert!(!is_refused("tests/a.rs"));
    app.write("tests/a.rs", "");
    app.ok("run work --done");
    let paths = [
        "tests/a.rs",
        "src/../tests/new.rs",
        ".steprail/.runtime/progress.json",
        "src/a.rs",
        "tests/run.log",
        ".steprail/knowledge/tests/a.md",
        "../tests/a.rs",
    ];
    assert_eq!(paths.map(is_refused), [true, true, true, false, false, false, false]);
    let reading = json!({"cwd": app.root, "toolName": "view", "toolArgs": {"path": "tests/a.rs"}});
    assert_eq!(fire(&app, "copilot", "edit", &reading), Value::Null);
}

#[test]
fn hooks_are_silent_where_there_is_nothing_to_do() {
    let (nothing, finished, damaged) = (Sandbox::repository(), Sandbox::with_stage("one"), at_work());
    finished.ok("run work --done");
    damaged.write(crate::support::CURSOR, "{");
    for app in [&nothing, &Sandbox::project(), &finished, &damaged] {
        for host in HOSTS {
            let replies = ["start", "stop", "edit"].map(|moment| fire(app, host, moment, &input(app, host, JOURNAL)));
            assert_eq!(replies, [Value::Null, Value::Null, pass(host)]);
        }
    }
    assert!(!nothing.has(".steprail"));
    assert_eq!(nothing.run_with_input("hook claude edit", "not JSON").exits(0).stdout, "");
    nothing.run("hook clod edit").exits(0).remarks("no known host");
}

#[test]
fn a_host_that_runs_anothers_hooks_too_is_answered_once() {
    let app = at_work();
    let from_cursor = input(&app, "cursor", JOURNAL);
    assert!(fire(&app, "claude", "start", &from_cursor)["additional_context"].is_string());
    app.ok("init --host claude,cursor --hooks");
    assert_eq!(
        ["start", "stop", "edit"].map(|moment| fire(&app, "claude", moment, &from_cursor)),
        [Value::Null, Value::Null, pass("cursor")]
    );
}

#[test]
fn the_nudge_has_a_hard_cap_and_a_question_or_an_interrupt_releases() {
    let app = at_work();
    let nudges = |input: &Value| (0..9).filter(|_| fire(&app, "codex", "stop", input) != Value::Null).count();
    assert_eq!(nudges(&input(&app, "codex", "")), 5);
    assert_eq!(nudges(&json!({"cwd": app.root, "session_id": "new", "status": "aborted"})), 0);
    app.run_with_input("decide -", questions().to_string()).exits(0);
    assert_eq!(nudges(&json!({"cwd": app.root, "session_id": "new"})), 0);
    app.ok("start plain --flow quick");
    assert_eq!(nudges(&json!({"cwd": app.root, "session_id": "new"})), 0);
}

#[cfg(unix)]
#[test]
fn the_registered_commands_run_in_any_folder_and_never_block_without_the_binary() {
    use crate::support::{Ran, path_with_binary};

    let app = Sandbox::named("A B (x): #1");
    app.ok(INIT_ALL);
    app.ok("start add-helpers --flow spec");
    let files = [
        ".claude/settings.json",
        ".codex/hooks.json",
        ".gemini/settings.json",
        ".cursor/hooks.json",
        ".github/hooks/steprail.json",
    ];
    for (host, file) in HOSTS.into_iter().zip(files) {
        app.write("../input.json", input(&app, host, JOURNAL).to_string());
        let settings: Value = serde_json::from_str(&app.read(file)).unwrap();
        let entries: Vec<_> = settings["hooks"]
            .as_object()
            .unwrap()
            .values()
            .map(|entries| entries[0].get("hooks").map_or(&entries[0], |hooks| &hooks[0]))
            .collect();
        let run = |entry: &Value, path: &std::ffi::OsStr| {
            let command = entry.get("command").unwrap_or(&entry["bash"]).as_str().unwrap();
            let input = std::fs::File::open(app.root.join("../input.json")).unwrap();
            let ran = Ran::of(app.program("/bin/sh").args(["-c", command]).env("PATH", path).stdin(input)).exits(0);
            ran.stdout + &ran.stderr
        };
        assert!(
            run(entries[0], &path_with_binary()).contains("Resuming change")
                && run(entries[2], &path_with_binary()).contains("own record")
        );
        let replies: Vec<Value> = entries
            .iter()
            .map(|entry| run(entry, "/nowhere".as_ref()))
            .map(|text| if text.is_empty() { Value::Null } else { text.parse().unwrap() })
            .collect();
        assert_eq!(replies, [Value::Null, Value::Null, pass(host)]);
    }
}

#[test]
fn copilot_is_answered_once_though_it_runs_claudes_hooks_and_each_of_its_editors_is_guarded() {
    let app = at_work();
    let as_claude = json!({"session_id": "p", "timestamp": "2027-01-01T00:00:00Z", "cwd": app.root, "tool_name": "Edit", "tool_input": {"path": JOURNAL}});
    assert_eq!(fire(&app, "claude", "edit", &as_claude)["permissionDecision"], "deny");
    app.ok("init --host claude,copilot,gemini --hooks")
        .says("start `copilot` here")
        .says("start `gemini` here")
        .omits("codex");
    let both =
        |_| [fire(&app, "claude", "stop", &as_claude), fire(&app, "copilot", "stop", &input(&app, "copilot", ""))];
    let nudges: Vec<_> = (0..7).map(both).collect();
    assert!(nudges.iter().all(|[echo, _]| echo.is_null()));
    assert_eq!(nudges.iter().filter(|[_, own]| !own.is_null()).count(), 5);
    assert!(!fire(&app, "gemini", "start", &as_claude)["hookSpecificOutput"].is_null());
    let editor = |command| json!({"cwd": app.root, "toolName": "str_replace_editor", "toolArgs": {"command": command, "path": JOURNAL}});
    assert_eq!(fire(&app, "copilot", "edit", &editor("str_replace"))["permissionDecision"], "deny");
    assert_eq!(fire(&app, "copilot", "edit", &editor("view")), Value::Null);
}
