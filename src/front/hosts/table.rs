//! What each host reads and says. A new host is a new row.

use anyhow::Result;
use serde_json::Value;

use crate::base::{
    code::Code,
    problem::{fail, suggest},
};

pub const MOMENTS: [&str; 3] = ["start", "stop", "edit"];

pub struct Host {
    pub name: &'static str,
    /// Paths in a project, and a program on the PATH, that show it is in use.
    pub markers: &'static [&'static str],
    pub program: &'static str,
    pub skills: &'static str,
    /// A file that it reads in place of `AGENTS.md`, and whether it does so even where the file is absent.
    pub instructions: Option<(&'static str, bool)>,
    pub agents: Agents,
    pub hooks: Hooks,
    pub mcp: ServerEntry,
    /// What a person must do before it reads what `init` wrote.
    pub trust: &'static str,
}

/// Templates, filled with a name, a description and a body, each quoted as the format needs.
pub struct Agents {
    pub path: &'static str,
    pub template: &'static str,
    /// The line that makes an agent read-only.
    pub read_only: &'static str,
}

/// An entry in a settings file: the keys that lead to it, and its value as JSON.
pub struct ServerEntry {
    pub file: &'static str,
    pub keys: &'static [&'static str],
    pub value: &'static str,
}

pub struct Hooks {
    pub registry: Registry,
    /// Whether an input is this host's, where it runs the hooks that were registered for another.
    pub is_own: fn(&Value) -> bool,
    pub edit_tools: &'static [&'static str],
    /// Replies, filled with one JSON string.
    pub context: &'static str,
    pub keep_going: &'static str,
    pub refuse: &'static str,
    /// The reply that lets an edit go ahead.
    pub pass: &'static str,
}

pub enum Registry {
    Settings {
        file: &'static str,
        versioned: bool,
        /// Its names for the start, the stop, and the moment before a tool.
        events: [&'static str; 3],
        /// One entry, filled with the matcher's key and value where it takes one, and the command.
        entry: &'static str,
        takes_matcher: bool,
    },
    /// It has no command hooks, so a script of ours calls them.
    Plugin { file: &'static str, source: &'static str },
}

const PLAIN_AGENT: &str = "---\nname: {0}\ndescription: {1}\n{3}---\n\n{2}\n";
const NESTED_ENTRY: &str = r#"{{0}"hooks":[{"type":"command","command":{1},"timeout":10}]}"#;
const USUAL_SERVER: &str = r#"{"command":"steprail","args":["mcp"]}"#;
/// An hour, since a call waits for the project's tests. Cursor has no such setting, and in `OpenCode` progress resets it.
const PATIENT_SERVER: &str = r#"{"command":"steprail","args":["mcp"],"timeout":3600000}"#;
const SERVER_KEYS: &[&str] = &["mcpServers", "steprail"];
const BLOCK: &str = r#"{"decision":"block","reason":{0}}"#;

const CLAUDE_HOOKS: Hooks = Hooks {
    registry: Registry::Settings {
        file: ".claude/settings.json",
        versioned: false,
        events: ["SessionStart", "Stop", "PreToolUse"],
        entry: NESTED_ENTRY,
        takes_matcher: true,
    },
    is_own: |_| false,
    edit_tools: &["Edit", "Write", "NotebookEdit"],
    context: r#"{"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":{0}}}"#,
    keep_going: BLOCK,
    refuse: r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":{0}}}"#,
    // "allow" would skip the user's own permission prompt.
    pass: "",
};

/// Other hosts run its hooks too.
pub const SHARED_HOOKS: &str = "claude";
pub const SHARED_SKILLS: &str = ".agents/skills";

pub static HOSTS: [Host; 6] = [
    Host {
        name: "claude",
        trust: "",
        markers: &[".claude", "CLAUDE.md"],
        program: "claude",
        skills: ".claude/skills",
        instructions: Some(("CLAUDE.md", false)),
        agents: Agents { path: ".claude/agents/{0}.md", template: PLAIN_AGENT, read_only: "tools: Read, Grep, Glob\n" },
        hooks: CLAUDE_HOOKS,
        mcp: ServerEntry { file: ".mcp.json", keys: SERVER_KEYS, value: PATIENT_SERVER },
    },
    Host {
        name: "codex",
        trust: "Codex reads this project's settings, hooks and MCP server only once you trust the folder: start `codex` here and accept. Hooks also need your word in `/hooks`.",
        markers: &[".codex"],
        program: "codex",
        skills: SHARED_SKILLS,
        instructions: Some(("AGENTS.override.md", false)),
        agents: Agents {
            path: ".codex/agents/{0}.toml",
            template: "name = \"{0}\"\ndescription = {1}\n{3}developer_instructions = {4}\n",
            read_only: "sandbox_mode = \"read-only\"\n",
        },
        hooks: Hooks {
            registry: Registry::Settings {
                file: ".codex/hooks.json",
                versioned: false,
                events: ["SessionStart", "Stop", "PreToolUse"],
                entry: NESTED_ENTRY,
                takes_matcher: true,
            },
            edit_tools: &["apply_patch"],
            ..CLAUDE_HOOKS
        },
        mcp: ServerEntry {
            file: ".codex/config.toml",
            keys: &["mcp_servers", "steprail"],
            value: r#"{"command":"steprail","args":["mcp"],"tool_timeout_sec":3600}"#,
        },
    },
    Host {
        name: "cursor",
        trust: "",
        markers: &[".cursor", ".cursorrules"],
        program: "cursor-agent",
        skills: SHARED_SKILLS,
        instructions: None,
        agents: Agents { path: ".cursor/agents/{0}.md", template: PLAIN_AGENT, read_only: "readonly: true\n" },
        hooks: Hooks {
            registry: Registry::Settings {
                file: ".cursor/hooks.json",
                versioned: true,
                events: ["sessionStart", "stop", "preToolUse"],
                entry: r#"{{0}"command":{1},"timeout":10}"#,
                takes_matcher: true,
            },
            is_own: |input| input.get("cursor_version").is_some(),
            edit_tools: &["Write", "Delete"],
            context: r#"{"additional_context":{0}}"#,
            keep_going: r#"{"followup_message":{0}}"#,
            refuse: r#"{"permission":"deny","agent_message":{0}}"#,
            pass: r#"{"permission":"allow"}"#,
        },
        mcp: ServerEntry { file: ".cursor/mcp.json", keys: SERVER_KEYS, value: USUAL_SERVER },
    },
    Host {
        name: "gemini",
        trust: "Gemini ignores skills, agents, hooks and MCP servers, and does not run for `drive`, until you trust the folder: start `gemini` here and choose to trust it.",
        markers: &[".gemini", "GEMINI.md"],
        program: "gemini",
        skills: SHARED_SKILLS,
        instructions: Some(("GEMINI.md", true)),
        agents: Agents {
            path: ".gemini/agents/{0}.md",
            template: PLAIN_AGENT,
            read_only: "tools: [read_file, list_directory, glob, grep_search]\n",
        },
        hooks: Hooks {
            registry: Registry::Settings {
                file: ".gemini/settings.json",
                versioned: false,
                events: ["SessionStart", "AfterAgent", "BeforeTool"],
                entry: r#"{{0}"hooks":[{"type":"command","command":{1},"timeout":10000}]}"#,
                takes_matcher: true,
            },
            edit_tools: &["write_file", "replace"],
            refuse: BLOCK,
            ..CLAUDE_HOOKS
        },
        mcp: ServerEntry { file: ".gemini/settings.json", keys: SERVER_KEYS, value: PATIENT_SERVER },
    },
    Host {
        name: "opencode",
        trust: "",
        markers: &[".opencode", "opencode.json", "opencode.jsonc"],
        program: "opencode",
        skills: SHARED_SKILLS,
        instructions: None,
        agents: Agents {
            path: ".opencode/agents/{0}.md",
            template: "---\ndescription: {1}\nmode: subagent\n{3}---\n\n{2}\n",
            read_only: "permission:\n  edit: deny\n  bash: deny\n",
        },
        hooks: Hooks {
            registry: Registry::Plugin { file: ".opencode/plugins/steprail.js", source: include_str!("opencode.js") },
            is_own: |_| false,
            edit_tools: &["edit", "write", "apply_patch"],
            context: "{0}",
            keep_going: "{0}",
            refuse: "{0}",
            pass: "",
        },
        mcp: ServerEntry {
            file: "opencode.json",
            keys: &["mcp", "steprail"],
            value: r#"{"type":"local","command":["steprail","mcp"]}"#,
        },
    },
    Host {
        name: "copilot",
        trust: "Copilot reads this project's hooks and MCP server only once you trust the folder: start `copilot` here and confirm it.",
        markers: &[".github/copilot-instructions.md", ".github/agents", ".github/hooks", ".github/prompts"],
        program: "copilot",
        skills: SHARED_SKILLS,
        instructions: None,
        agents: Agents {
            path: ".github/agents/{0}.agent.md",
            template: PLAIN_AGENT,
            read_only: "tools: [read, search]\n",
        },
        hooks: Hooks {
            registry: Registry::Settings {
                file: ".github/hooks/steprail.json",
                versioned: true,
                events: ["sessionStart", "agentStop", "preToolUse"],
                entry: r#"{"type":"command","bash":{1},"timeoutSec":10}"#,
                takes_matcher: false,
            },
            is_own: |input| {
                let has = |key| input.get(key).is_some();
                has("sessionId") || (has("timestamp") && !has("permission_mode") && !has("tool_use_id"))
            },
            // The last two are its names for them in Claude's hooks.
            edit_tools: &["edit", "create", "apply_patch", "str_replace_editor", "Edit", "Write"],
            context: r#"{"additionalContext":{0}}"#,
            keep_going: BLOCK,
            refuse: r#"{"permissionDecision":"deny","permissionDecisionReason":{0}}"#,
            pass: "",
        },
        mcp: ServerEntry {
            file: ".github/mcp.json",
            keys: SERVER_KEYS,
            value: r#"{"command":"steprail","args":["mcp"],"tools":["*"],"timeout":3600000}"#,
        },
    },
];

pub fn find(name: &str) -> Result<&'static Host> {
    let known = HOSTS.iter().find(|host| host.name.eq_ignore_ascii_case(name));
    known.map_or_else(
        || {
            fail(
                Code::UnknownHost,
                format!("`{name}` is no known host"),
                suggest(name, HOSTS.iter().map(|host| host.name)),
            )
        },
        Ok,
    )
}
