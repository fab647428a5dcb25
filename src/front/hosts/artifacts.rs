//! What should be installed, for a project or for a plugin.

use anyhow::Result;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    program,
    table::{self, Host, MOMENTS, Registry, SHARED_SKILLS},
};
use crate::{
    base::{files, limits, syntax, text, words::fill},
    store::Workspace,
};

const AGENT_ROLES: [(&str, bool); 3] = [("tester", false), ("implementer", false), ("reviewer", true)];

#[derive(Debug, Clone, PartialEq)]
pub enum Artifact {
    /// A file that is wholly ours.
    File(String),
    /// A marked block in the user's Markdown.
    Block(String),
    /// Entries in the user's settings.
    Entries(Vec<SettingsEntry>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SettingsEntry {
    pub keys: Vec<String>,
    pub value: Value,
    /// The value is one item of the list at those keys.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub item: bool,
    /// How many of the keys the user's file already had. Those stay when the entry goes.
    #[serde(default, skip_serializing_if = "syntax::is_default")]
    pub found: usize,
}

impl SettingsEntry {
    pub fn is(&self, other: &Self) -> bool {
        self.keys == other.keys && self.value == other.value
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    pub hosts: Vec<String>,
    pub hooks: bool,
    pub mcp: bool,
    /// The folder of the binary, where the PATH does not lead straight to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub installed_in: Option<String>,
}

/// By path, relative to the folder that they go into.
pub type Artifacts = IndexMap<String, Artifact>;

pub fn for_project(workspace: &Workspace, choices: &Choices) -> Result<Artifacts> {
    let hosts = choices.hosts.iter().map(|name| table::find(name)).collect::<Result<Vec<_>>>()?;
    let (words, folder) = (workspace.words(), choices.installed_in.as_deref());
    let elsewhere = folder.map(|_| fill(words.program_elsewhere, &[&program::path(folder)]));
    let block =
        Artifact::Block([words.instructions].into_iter().chain(elsewhere.as_deref()).collect::<Vec<_>>().join(" "));
    let mut all = Artifacts::from([("AGENTS.md".to_owned(), block.clone())]);
    if hosts.is_empty() {
        skills(workspace, SHARED_SKILLS, &mut all)?;
    }
    for host in hosts {
        skills(workspace, host.skills, &mut all)?;
        agents(workspace, host, host.agents.path, &mut all)?;
        if let Some((file, always)) = host.instructions {
            let path = workspace.project.root.join(file);
            let content = files::read(&path, limits::DOCUMENT).unwrap_or_default();
            let is_link_to_shared = std::fs::read_link(&path).is_ok_and(|target| target.ends_with("AGENTS.md"));
            if !is_link_to_shared && content.map_or(always, |content| !content.contains("@AGENTS.md")) {
                all.insert(file.to_owned(), block.clone());
            }
        }
        if choices.hooks {
            hooks(host, None, folder, &mut all)?;
        }
        if choices.mcp {
            server(host, host.mcp.file, folder, &mut all)?;
        }
    }
    Ok(all)
}

/// A Claude Code marketplace that holds one plugin.
pub fn for_plugin(workspace: &Workspace, choices: &Choices) -> Result<Artifacts> {
    let (host, description) = (table::find("claude")?, env!("CARGO_PKG_DESCRIPTION"));
    let plugins = [json!({"name": "steprail", "source": "./plugin", "description": description})];
    let marketplace =
        json!({"name": "steprail", "description": description, "owner": {"name": "steprail"}, "plugins": plugins});
    let plugin = json!({"name": "steprail", "description": description, "version": env!("CARGO_PKG_VERSION"), "author": {"name": "steprail"}});
    let mut all = Artifacts::new();
    for (path, manifest) in
        [(".claude-plugin/marketplace.json", marketplace), ("plugin/.claude-plugin/plugin.json", plugin)]
    {
        all.insert(path.to_owned(), Artifact::File(serde_json::to_string_pretty(&manifest)? + "\n"));
    }
    skills(workspace, "plugin/skills", &mut all)?;
    agents(workspace, host, "plugin/agents/{0}.md", &mut all)?;
    if choices.hooks {
        hooks(host, Some("plugin/hooks/hooks.json"), None, &mut all)?;
    }
    if choices.mcp {
        server(host, "plugin/.mcp.json", None, &mut all)?;
    }
    Ok(all)
}

fn skills(workspace: &Workspace, folder: &str, all: &mut Artifacts) -> Result<()> {
    let (words, flows) = (workspace.words(), workspace.library.flows()?);
    let mut add = |name: &str, description: &str, start: &str| {
        let content = format!(
            "---\nname: {name}\ndescription: {}\n---\n\n{start}\n\n{}\n",
            text::yaml(description),
            words.skill_loop
        );
        all.insert(format!("{folder}/{name}/SKILL.md"), Artifact::File(content));
    };
    let choices = flows.iter().map(|(name, flow)| format!("- {name}: {}", text::line(&flow.description, 200)));
    add(
        "steprail",
        words.skill_description,
        &format!("{}\n{}", words.skill_start, choices.collect::<Vec<_>>().join("\n")),
    );
    // The skill standard allows only these names.
    let is_skill_name = |name: &str| {
        name.len() <= 55
            && name
                .split('-')
                .all(|part| !part.is_empty() && part.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9')))
    };
    for (name, flow) in flows.iter().filter(|(name, _)| is_skill_name(name)) {
        let description = fill(words.flow_skill_description, &[name, &text::line(&flow.description, 200)]);
        add(&format!("steprail-{name}"), &description, &fill(words.flow_skill_start, &[name]));
    }
    Ok(())
}

fn agents(workspace: &Workspace, host: &Host, path: &str, all: &mut Artifacts) -> Result<()> {
    let words = workspace.words();
    for (role, read_only) in AGENT_ROLES {
        let name = format!("steprail-{role}");
        let body = format!(
            "{}\n\n{}",
            workspace.library.fragment(&format!("role-{role}"))?.unwrap_or_default(),
            words.agent_task
        );
        let limit = if read_only { host.agents.read_only } else { "" };
        let content = fill(
            host.agents.template,
            &[&name, &syntax::json(&fill(words.agent_description, &[role])), &body, limit, &syntax::json(&body)],
        );
        all.insert(fill(path, &[&name]), Artifact::File(content));
    }
    Ok(())
}

fn add_entry(all: &mut Artifacts, file: &str, keys: &[&str], value: Value, item: bool) {
    if let Artifact::Entries(entries) = all.entry(file.to_owned()).or_insert(Artifact::Entries(Vec::new())) {
        entries.push(SettingsEntry { keys: keys.iter().map(|&key| key.to_owned()).collect(), value, item, found: 0 });
    }
}

fn with_program(source: &str, folder: Option<&str>) -> String {
    source.replace("\"steprail\"", &syntax::json(&program::path(folder)))
}

fn server(host: &Host, file: &str, folder: Option<&str>, all: &mut Artifacts) -> Result<()> {
    add_entry(all, file, host.mcp.keys, serde_json::from_str(&with_program(host.mcp.value, folder))?, false);
    Ok(())
}

fn hooks(host: &Host, other_file: Option<&str>, folder: Option<&str>, all: &mut Artifacts) -> Result<()> {
    match host.hooks.registry {
        Registry::Plugin { file, source } => {
            all.insert(file.to_owned(), Artifact::File(with_program(&source.replace("\r\n", "\n"), folder)));
        }
        Registry::Settings { file, versioned, events, entry, takes_matcher } => {
            let file = other_file.unwrap_or(file);
            // Whoever has it elsewhere is served by the rest of their PATH.
            let search = folder.map_or_else(String::new, |folder| {
                let start =
                    if std::path::Path::new(folder).is_absolute() { "" } else { "\"${CLAUDE_PROJECT_DIR:-.}\"/" };
                format!("PATH={start}{}:\"$PATH\" ", shlex::try_quote(folder).unwrap_or_default())
            });
            if versioned {
                add_entry(all, file, &["version"], 1.into(), false);
            }
            for (moment, event) in MOMENTS.into_iter().zip(events) {
                let is_edit = moment == "edit";
                // A teammate without the binary must get silence, not a blocked tool.
                let otherwise = if is_edit && !host.hooks.pass.is_empty() {
                    format!("echo '{}'", host.hooks.pass)
                } else {
                    "true".to_owned()
                };
                let command = format!("{search}steprail hook {} {moment} 2>/dev/null || {otherwise}", host.name);
                let matcher = if is_edit && takes_matcher {
                    format!("\"matcher\":\"{}\",", host.hooks.edit_tools.join("|"))
                } else {
                    String::new()
                };
                add_entry(
                    all,
                    file,
                    &["hooks", event],
                    serde_json::from_str(&fill(entry, &[&matcher, &syntax::json(&command)]))?,
                    true,
                );
            }
        }
    }
    Ok(())
}
