//! `init` below the top of a repository.

use serde_json::json;

use crate::support::{Sandbox, mcp::Client};

const MANIFEST: &str = r#"{"scripts": {"test": "node --test"}}"#;

#[test]
fn the_first_project_is_made_where_init_runs_or_in_the_package_around_that() {
    let app = Sandbox::repository();
    app.write("package.json", MANIFEST);
    app.at("billing").ok("init --host claude").omits("root").omits("apart");
    app.write("web/package.json", MANIFEST);
    app.at("web/src").ok("init --host claude").says("The project's root is ../\n").says("Command test: npm test");
    for package in ["billing", "web"] {
        assert!(app.has(&format!("{package}/.steprail/config.toml")) && app.has(&format!("{package}/.claude/skills")));
    }
    assert!([".steprail", ".claude", "AGENTS.md", "web/src/.steprail"].iter().all(|path| !app.has(path)));
}

#[test]
fn below_a_project_only_a_package_gets_another() {
    let app = Sandbox::repository();
    app.write("web/package.json", MANIFEST);
    app.ok("init --host codex").omits("root");
    app.at("src").ok("init").says("The project's root is ../\n").says("Nothing to change");
    app.at("web/src").ok("init").says("The project's root is ../../\n").says("Nothing to change");
    let web = app.at("web");
    web.ok("init --host codex --dry-run").says("would be created .steprail/config.toml");
    assert!(!web.has(".steprail"));
    web.ok("init --host codex").says("apart from the one in ../\n");
    web.ok("init").omits("apart").says("Nothing to change");
    web.at("src").ok("init --uninstall").says("The project's root is ../\n");
    assert!(app.has("AGENTS.md") && !web.has("AGENTS.md"));
}

#[test]
fn a_package_uses_the_tools_and_hosts_of_its_repository() {
    let app = Sandbox::repository();
    for shared in ["pnpm-lock.yaml", "gradlew", "uv.lock", "GEMINI.md"] {
        app.write(shared, "");
    }
    app.write("../yarn.lock", "");
    app.write("packages/own/package-lock.json", "");
    let packages = [
        ("web", "package.json", MANIFEST, "pnpm test"),
        ("own", "package.json", MANIFEST, "npm test"),
        ("jvm", "build.gradle", "", &format!("..{0}..{0}gradlew test", std::path::MAIN_SEPARATOR)),
        ("api", "pyproject.toml", "", "uv run python -m pytest"),
    ];
    for (folder, manifest, content, command) in packages {
        let package = app.at(&format!("packages/{folder}"));
        package.write(manifest, content);
        package.ok("init").says(&format!("Command test: {command}\n")).says("Hosts: gemini\n");
    }
}

#[test]
fn hooks_and_the_server_are_registered_in_the_package_and_speak_of_its_change() {
    let app = Sandbox::repository();
    let web = app.at("packages/web");
    web.ok("init --host claude --hooks --mcp");
    assert!(web.read(".claude/settings.json").contains("steprail hook claude start") && web.has(".mcp.json"));
    web.ok("start tips --goal 'Add tips'");
    let from = |folder: &Sandbox| json!({"cwd": folder.root}).to_string();
    app.run_with_input("hook claude start", from(&web)).says("Add tips");
    assert_eq!(app.run_with_input("hook claude start", from(&app)).stdout, "");
    let journal = web.root.join(".steprail/changes/tips/journal.jsonl");
    let edit = json!({"cwd": web.root, "tool_name": "Edit", "tool_input": {"file_path": journal}});
    app.run_with_input("hook claude edit", edit.to_string()).says("own record");
    assert!(Client::connect(&web).call("run", &json!({})).contains("tips"));
}
