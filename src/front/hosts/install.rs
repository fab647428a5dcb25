//! `init`: choosing hosts, installing for them, and saying what was done.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use super::artifacts::Choices;
use super::{
    artifacts::{self, Artifacts},
    program,
    reconcile::{FileAction, FileEdit, Inventory, carry_out, plan},
    table::{self, HOSTS, Host},
};
use crate::{
    base::{
        code::Code,
        files, limits,
        phrase::{Phrase, say},
        problem::fail,
        project::{FOLDER, Project},
        syntax, text,
    },
    engine::notice::Notice,
    formats::{
        config::{self, Config, Purpose, detect},
        stage::Library,
    },
    store::Workspace,
};

const MANIFEST: &str = "installed.json";

#[derive(Default)]
pub struct InitOptions {
    pub choices: Choices,
    pub language: Option<String>,
    pub plugin: Option<PathBuf>,
    pub dry_run: bool,
    pub force: bool,
    pub uninstall: bool,
}

/// What was installed, so that an edit can be told from an older version.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Manifest {
    #[serde(flatten)]
    choices: Choices,
    #[serde(flatten)]
    inventory: Inventory,
}

fn read_manifest(path: &Path) -> Result<Option<Manifest>> {
    let Some(source) = files::read(path, limits::SETTINGS)? else { return Ok(None) };
    let fix = "Restore it from git, or delete it and run `steprail init --force`";
    serde_json::from_str(&source).or_else(|error| fail(Code::BadFile, format!("{}: {error}", files::label(path)), fix))
}

/// The hosts that were installed for, as a hook needs to know.
pub fn installed(project: &Project) -> Choices {
    read_manifest(&project.path(MANIFEST)).ok().flatten().unwrap_or_default().choices
}

/// The hosts that the project or its repository shows signs of, or else those on the PATH.
fn hosts_in_use(root: &Path) -> Vec<String> {
    let is_marked = |host: &Host| host.markers.iter().any(|marker| detect::nearest(root, marker).is_some());
    let any_marked = HOSTS.iter().any(is_marked);
    HOSTS
        .iter()
        .filter(|host| if any_marked { is_marked(host) } else { files::is_on_path(host.program) })
        .map(|host| host.name.to_owned())
        .collect()
}

/// A line for each generated file that `init` would refresh.
pub fn outdated(workspace: &Workspace) -> Result<Vec<String>> {
    let Some(manifest) = read_manifest(&workspace.project.path(MANIFEST))? else { return Ok(Vec::new()) };
    let Ok(wanted) = artifacts::for_project(workspace, &manifest.choices) else { return Ok(Vec::new()) };
    let remark = |step: FileEdit| match step.action {
        FileAction::Unchanged => None,
        FileAction::Kept => Some(format!("{} differs from what `steprail init` writes: {}", step.path, step.reason)),
        _ => Some(format!("{} is out of date; `steprail init` refreshes it", step.path)),
    };
    Ok(plan(&workspace.project.root, &wanted, &manifest.inventory, false).0.into_iter().filter_map(remark).collect())
}

/// The project that `init` sets up from this folder. Below one that exists, only a package's own folder gets another.
fn home(folder: &Path, nearest: &Project) -> Project {
    let below = folder.ancestors().take_while(|folder| *folder != nearest.root).enumerate();
    let mut candidates = below.take(if nearest.exists { 1 } else { usize::MAX });
    match candidates.find(|(_, folder)| detect::is_package(folder)) {
        Some((depth, package)) => Project::new_at(package, depth),
        None if nearest.exists => nearest.clone(),
        None => Project::new_at(folder, 0),
    }
}

/// Where that is not plain from where the caller stands.
fn whereabouts(project: &Project, nearest: &Project) -> Phrase {
    match project.shown(&project.root) {
        root if !root.is_empty() => say!("The project's root is {0}", root),
        _ if nearest.exists && !project.exists => {
            say!("This package gets a project of its own, apart from the one in {0}", nearest.shown(&nearest.root))
        }
        _ => Phrase::default(),
    }
}

pub fn init(folder: &Path, options: &InitOptions) -> Result<Notice> {
    let (nearest, sets_up) = (Project::locate(folder), !options.uninstall && options.plugin.is_none());
    let mut workspace = Workspace::of(if sets_up { home(folder, &nearest) } else { nearest.clone() })?;
    let named =
        options.choices.hosts.iter().map(|name| Ok(table::find(name)?.name.to_owned())).collect::<Result<Vec<_>>>()?;
    let project = workspace.project.clone();
    let root = options.plugin.clone().unwrap_or_else(|| project.root.clone());
    let manifest_path =
        if options.plugin.is_some() { root.join(format!(".steprail-{MANIFEST}")) } else { project.path(MANIFEST) };
    let recorded = read_manifest(&manifest_path)?;
    let found = if named.is_empty() && recorded.as_ref().is_none_or(|recorded| recorded.choices.hosts.is_empty()) {
        hosts_in_use(&root)
    } else {
        named
    };
    let manifest = recorded.unwrap_or_default();
    let is_chosen =
        |host: &&Host| [&found, &manifest.choices.hosts].iter().any(|names| names.iter().any(|name| name == host.name));
    let choices = Choices {
        hosts: HOSTS
            .iter()
            .filter(|host| options.plugin.is_none() && is_chosen(host))
            .map(|host| host.name.to_owned())
            .collect(),
        hooks: options.choices.hooks || manifest.choices.hooks,
        mcp: options.choices.mcp || manifest.choices.mcp,
        installed_in: program::folder(&root).filter(|_| options.plugin.is_none()),
    };
    if let Some(language) = &options.language {
        workspace.config.language =
            Config::parse(&config::edit::with_value("", config::FILE, "language", language)?, config::FILE)?.language;
        workspace.library = Library::new(&project, workspace.config.language);
    }
    let wanted = match (options.uninstall, &options.plugin) {
        (true, _) => Artifacts::new(),
        (false, Some(_)) => artifacts::for_plugin(&workspace, &choices)?,
        (false, None) => artifacts::for_project(&workspace, &choices)?,
    };
    let (mut steps, inventory) = plan(&root, &wanted, &manifest.inventory, options.force);
    let is_new = sets_up && !project.path(config::FILE).exists();
    if !options.dry_run {
        if sets_up {
            config::set_up(&project)?;
            options.language.iter().try_for_each(|language| config::edit::set(&project, "language", language))?;
        }
        steps.iter().try_for_each(|step| carry_out(&root, step))?;
        let updated = Manifest { choices: choices.clone(), inventory };
        if options.uninstall {
            files::optional(fs::remove_file(&manifest_path), &manifest_path)?;
        } else if updated != manifest {
            files::save(&manifest_path, (serde_json::to_string_pretty(&updated)? + "\n").as_bytes())?;
        }
    }
    if is_new {
        steps.insert(
            0,
            FileEdit {
                path: format!("{FOLDER}/{}", config::FILE),
                action: FileAction::Created,
                content: String::new(),
                reason: String::new(),
            },
        );
    }
    let config = if is_new { Config::parse(&config::initial(&project.root), config::FILE)? } else { workspace.config };
    let notice = account(&steps, &choices, options, sets_up.then_some(&config));
    let place = if options.plugin.is_none() { whereabouts(&project, &nearest) } else { Phrase::default() };
    Ok(Notice { text: Phrase::lines([place, notice.text]), ..notice })
}

fn account(steps: &[FileEdit], choices: &Choices, options: &InitOptions, config: Option<&Config>) -> Notice {
    let acted = steps.iter().filter(|step| !matches!(step.action, FileAction::Unchanged | FileAction::Kept));
    let mut lines: Vec<_> = acted
        .map(|step| {
            format!("{} {} {}", if options.dry_run { "→ would be" } else { "✓" }, syntax::word(&step.action), step.path)
        })
        .collect();
    if lines.is_empty() {
        lines.push("✓ Nothing to change.".to_owned());
    }
    let kept = steps.iter().filter(|step| step.action == FileAction::Kept);
    let mut warnings: Vec<_> = kept.map(|step| format!("kept {}: {}", step.path, step.reason)).collect();
    if let Some(config) = config {
        let hosts = if choices.hosts.is_empty() {
            "none found; name one with `--host`".to_owned()
        } else {
            choices.hosts.join(", ")
        };
        lines.push(format!("Hosts: {hosts}"));
        let needs = choices.hosts.iter().filter_map(|name| table::find(name).ok()).map(|host| host.trust);
        lines.extend(needs.filter(|need| !need.is_empty()).map(str::to_owned));
        if choices.installed_in.as_deref().is_some_and(program::is_cached) {
            warnings.push(
                "this copy of steprail is in a cache, which may be cleared. Install it, and run `steprail init` again"
                    .to_owned(),
            );
        }
        for name in config.commands.keys() {
            lines.extend(
                config
                    .command(name)
                    .map(|suites| format!("Command {name}: {}", text::line(&config::shown(suites), 400))),
            );
        }
        match config.command_for(Purpose::Tests) {
            Some(_) => {}
            None if config.has_no_tests() => {}
            None => warnings.push(
                "no test command was found. Set one: `steprail config set commands.test \"<command>\"`".to_owned(),
            ),
        }
        lines.push(
            "Next, ask your agent for a change, or begin one: `steprail start NAME --goal \"<goal>\"`".to_owned(),
        );
    }
    let files: Vec<_> =
        steps.iter().map(|step| serde_json::json!({"path": step.path, "action": step.action})).collect();
    Notice {
        warnings: warnings.into_iter().map(Phrase::from).collect(),
        ..Notice::value("files", files, lines.join("\n"))
    }
    .with("hosts", &choices.hosts)
    .with("dryRun", options.dry_run)
}
