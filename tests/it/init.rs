//! `init`: what it writes for each host, and what it leaves alone.

use serde_json::Value;

use crate::support::{Ran, Sandbox, samples::INIT_ALL, tokens};

const SKILL: &str = ".claude/skills/steprail/SKILL.md";

fn users_files(app: &Sandbox) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    app.files().into_iter().filter(|(path, _)| !path.starts_with(app.root.join(".steprail"))).collect()
}

#[test]
fn every_generated_file_parses_and_the_main_skill_is_thin() {
    let app = Sandbox::library();
    app.ok(INIT_ALL)
        .says("✓ created .steprail/config.toml")
        .says("✓ created .github/agents/steprail-reviewer.agent.md")
        .says("Command test: cargo test");
    let mut agents = 0;
    for (path, content) in app.files() {
        let content = String::from_utf8(content).unwrap();
        match path.extension().and_then(|suffix| suffix.to_str()) {
            Some("json") => assert!(serde_json::from_str::<Value>(&content).unwrap().is_object()),
            Some("toml") => assert!(!content.parse::<toml::Table>().unwrap().is_empty()),
            Some("md") if content.starts_with("---") => {
                assert!(
                    serde_norway::from_str::<Value>(content.split("---\n").nth(1).unwrap()).unwrap()["description"]
                        .is_string()
                );
            }
            _ => {}
        }
        agents += usize::from(path.parent().unwrap().ends_with("agents"));
    }
    assert_eq!(agents, 18);
    let tokens = tokens(&app.read(SKILL));
    println!("main skill: {tokens} tokens");
    assert!(tokens <= 300);
    assert_eq!(app.read(SKILL), app.read(".agents/skills/steprail/SKILL.md"));
    assert!(app.read(".agents/skills/steprail-tdd/SKILL.md").contains("--flow tdd"));
    assert!(app.read(".claude/agents/steprail-reviewer.md").contains("tools: Read, Grep, Glob"));
    assert!(!app.read(".claude/agents/steprail-tester.md").contains("tools:"));
    assert_eq!(
        app.read(".codex/config.toml"),
        "[mcp_servers.steprail]\ncommand = \"steprail\"\nargs = [\"mcp\"]\ntool_timeout_sec = 3600\n"
    );
}

#[test]
fn the_users_bytes_stay_and_uninstall_restores_them() {
    let app = Sandbox::repository();
    let own_hook = r#"{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "audit.sh" }] }"#;
    let settings = format!(
        "\u{feff}{{\r\n  // Mine\r\n  \"model\": \"x\", /* keep */\r\n  \"hooks\": {{\r\n    \"PreToolUse\": [\r\n      {own_hook}\r\n    ]\r\n  }}\r\n}}\r\n"
    );
    let files = [
        ("AGENTS.md", "# Rules\r\nBe kind.\r\n"),
        ("CLAUDE.md", "No final newline"),
        ("GEMINI.md", "@AGENTS.md\n"),
        (".claude/settings.json", &settings),
        (".cursor/hooks.json", "{\n  \"version\": 1\n}\n"),
        (".codex/config.toml", "# Mine\nmodel = \"x\"\n\n[mcp_servers.other]\ncommand = \"o\"\n"),
        ("opencode.json", "{}"),
        (".gemini/settings.json", ""),
        (".codex/hooks.json", "{\n  \"hooks\": {\n    \"Stop\": []\n  }\n}\n"),
        (".git/hooks/pre-commit", "#!/bin/sh\n"),
    ];
    for (file, content) in files {
        app.write(file, content);
    }
    let before = users_files(&app);
    app.ok(&format!("{INIT_ALL} --dry-run")).says("would be updated AGENTS.md");
    assert_eq!(before, app.files());
    app.ok(INIT_ALL);
    for (file, content) in files {
        let mut rest = app.read(file).into_bytes().into_iter();
        assert!(content.bytes().all(|byte| rest.any(|other| other == byte)), "{file} lost bytes");
    }
    assert_eq!(
        ["AGENTS.md", "CLAUDE.md", "GEMINI.md"].map(|file| app.read(file).matches("steprail:begin").count()),
        [1, 1, 0]
    );
    let installed = app.files();
    app.ok("init").says("Nothing to change");
    app.ok("doctor").omits("⚠");
    assert_eq!(installed, app.files());
    app.ok("init --uninstall");
    assert!(before == users_files(&app) && !app.has(".agents") && app.has(".steprail/config.toml"));
}

#[test]
fn an_edited_file_is_kept_and_reported_until_forced() {
    let app = Sandbox::repository();
    app.ok("init --host claude --hooks");
    let edits = [
        (SKILL, "one step", "one tiny step"),
        ("AGENTS.md", "never edit", "do not edit"),
        (".claude/settings.json", "hook claude stop", "hook claude stop --mine"),
    ];
    for (file, old, new) in edits {
        app.edit(file, old, new);
        app.ok("init").remarks(&format!("kept {file}"));
        app.ok("doctor").remarks(file);
        assert!(app.read(file).contains(new));
        app.ok("init --force").says(&format!("updated {file}"));
        assert!(!app.read(file).contains(new));
    }
    app.append(SKILL, "Mine\n");
    app.ok("init --uninstall").remarks("kept");
    assert!(app.has(SKILL) && !app.has(".claude/skills/steprail-fix"));
}

#[test]
fn doctor_reports_what_is_out_of_date_and_init_refreshes_it() {
    let app = Sandbox::repository();
    app.write(".gemini/settings.json", "{}");
    app.ok("init").says("Hosts: gemini").remarks("no test command");
    app.write(".steprail/flows.toml", "[docs]\ndescription = 'Only: words'\nstages = ['quick']");
    app.ok("doctor").remarks(".agents/skills/steprail/SKILL.md is out of date");
    app.ok("init").says("created .agents/skills/steprail-docs/SKILL.md");
    app.remove(".steprail/flows.toml");
    app.ok("init --language zh").says("removed .agents/skills/steprail-docs/SKILL.md");
    assert!(
        app.read(".agents/skills/steprail/SKILL.md").contains("错别字") && app.read("GEMINI.md").contains("本项目")
    );
    app.ok("run quick").says("完成后");
    app.rejects("init --host cluade").remarks("Did you mean `claude`?");
    app.rejects("init --language fr");
}

#[test]
fn a_file_that_cannot_be_edited_safely_is_kept() {
    let app = Sandbox::repository();
    let files = [
        ("AGENTS.md", "<!-- steprail:begin -->\nUnpaired"),
        (".mcp.json", "{ \"broken\": "),
        (".claude/settings.json", "{\"hooks\": []}"),
        (SKILL, "The user's own"),
    ];
    for (file, content) in files {
        app.write(file, content);
    }
    let ran = app.ok("init --host claude --hooks --mcp");
    for (file, content) in files {
        assert!(ran.stderr.contains(&format!("kept {file}")) && app.read(file) == content, "{file}: {}", ran.stderr);
    }
}

#[cfg(unix)]
#[test]
fn it_never_writes_through_a_link_that_leaves_the_project() {
    use std::os::unix::fs::symlink;

    let app = Sandbox::repository();
    let outside = app.at("../outside");
    outside.write("AGENTS.md", "Global");
    symlink(&outside.root, app.root.join(".claude")).unwrap();
    symlink(outside.root.join("AGENTS.md"), app.root.join("AGENTS.md")).unwrap();
    symlink(outside.root.join("absent"), app.root.join(".mcp.json")).unwrap();
    let before = outside.files();
    app.ok("init --hooks --mcp").remarks("leads outside the project");
    assert_eq!(before, outside.files());
}

#[test]
#[ignore = "needs agentskills and claude"]
fn the_official_validators_accept_the_skills_and_the_plugin() {
    for language in ["en", "zh"] {
        let app = Sandbox::repository();
        app.ok(&format!("init --host claude --language {language}"));
        app.ok("init --plugin market --hooks --mcp");
        assert_eq!(app.read("market/plugin/skills/steprail/SKILL.md"), app.read(SKILL));
        let offline = |program: &str| {
            let mut command = app.program(program);
            command.env_clear().env("HOME", app.at("../home").root).env("PATH", std::env::var_os("PATH").unwrap());
            command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
            command
        };
        for skill in std::fs::read_dir(app.root.join(".claude/skills")).unwrap() {
            Ran::of(offline("agentskills").arg("validate").arg(skill.unwrap().path())).exits(0);
        }
        for folder in ["market", "market/plugin"] {
            Ran::of(offline("claude").args(["plugin", "validate", folder])).exits(0);
        }
    }
}
