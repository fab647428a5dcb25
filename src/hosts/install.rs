//! `init`: making the files on disk match what should be installed, without harming any of the user's.

use std::{
    collections::BTreeMap,
    fs,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

pub use super::artifacts::Choices;
use super::{
    artifacts::{self, Artifact, Artifacts, Entry},
    block, settings,
    table::{self, HOSTS, Host},
};
use crate::{
    change::Workspace,
    config::{self, Config},
    engine::Notice,
    files, limits,
    problem::fail,
    project::{FOLDER, Project},
    stage::Library,
    text,
};

const MANIFEST: &str = "installed.json";

#[derive(Default)]
pub struct Options {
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
    files: BTreeMap<String, Installed>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Installed {
    File(String),
    Block(String),
    Entries(Vec<Entry>),
}

struct Step {
    path: String,
    /// `created`, `updated`, `removed`, `unchanged` or `kept`.
    action: &'static str,
    /// The new content; empty to remove the file.
    content: String,
    reason: String,
}

fn digest(content: &str) -> String {
    text::digest(content.replace("\r\n", "\n").trim())
}

fn read_manifest(path: &Path) -> Result<Option<Manifest>> {
    let Some(source) = files::read(path, limits::QUESTIONS)? else { return Ok(None) };
    let fix = "Restore it from git, or delete it and run `steprail init --force`";
    serde_json::from_str(&source).or_else(|error| fail("bad-file", format!("{}: {error}", files::label(path)), fix))
}

/// The hosts that were installed for, as a hook needs to know.
pub fn installed(project: &Project) -> Choices {
    read_manifest(&project.path(MANIFEST)).ok().flatten().unwrap_or_default().choices
}

/// The hosts that the project shows signs of, or else those on the PATH.
fn detect(root: &Path) -> Vec<String> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_marked = |host: &Host| host.markers.iter().any(|marker| root.join(marker).exists());
    let is_on_path = |host: &Host| {
        std::env::split_paths(&path).any(|folder| {
            ["", "exe", "cmd"].iter().any(|suffix| folder.join(host.program).with_extension(suffix).is_file())
        })
    };
    let any_marked = HOSTS.iter().any(is_marked);
    HOSTS
        .iter()
        .filter(|host| if any_marked { is_marked(host) } else { is_on_path(host) })
        .map(|host| host.name.to_owned())
        .collect()
}

/// Reads a file that lies inside the root, links followed. Its byte order mark is given apart.
fn read_inside(root: &Path, path: &str) -> Result<(&'static str, Option<String>)> {
    let file = root.join(path);
    let nearest =
        file.ancestors().take_while(|path| path.starts_with(root)).find(|path| path.symlink_metadata().is_ok());
    let stays = |nearest| {
        fs::canonicalize(nearest)
            .ok()
            .zip(fs::canonicalize(root).ok())
            .is_some_and(|(real, root)| real.starts_with(root))
    };
    if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) || !nearest.is_none_or(stays) {
        bail!("it leads outside the project");
    }
    let Some(bytes) = files::optional(fs::read(&file), &file)? else { return Ok(("", None)) };
    let source = String::from_utf8(bytes).ok().context("it is not UTF-8 text")?;
    Ok(source.strip_prefix('\u{feff}').map_or(("", Some(source.clone())), |rest| ("\u{feff}", Some(rest.to_owned()))))
}

/// A file's new content, and what is then ours in it.
fn reconcile(
    path: &str,
    source: &str,
    wanted: Option<&Artifact>,
    was: Option<&Installed>,
    force: bool,
) -> Result<(String, Option<Installed>)> {
    let require_unedited = |present: Option<&str>, wanted: Option<&String>| {
        let known =
            was.and_then(
                |was| if let Installed::File(known) | Installed::Block(known) = was { Some(known) } else { None },
            );
        let present = present.filter(|present| !present.is_empty()).map(digest);
        if !force && present.is_some() && present.as_ref() != known && present != wanted.map(|wanted| digest(wanted)) {
            bail!("it was edited; `--force` {} it", if wanted.is_some() { "replaces" } else { "removes" });
        }
        Ok(())
    };
    Ok(match (wanted, was) {
        (Some(Artifact::File(content)), _) => {
            require_unedited(Some(source), Some(content))?;
            (
                if digest(source) == digest(content) { source } else { content }.to_owned(),
                Some(Installed::File(digest(content))),
            )
        }
        (Some(Artifact::Block(content)), _) => {
            require_unedited(block::content(source)?, Some(content))?;
            (block::with(source, content)?, Some(Installed::Block(digest(content))))
        }
        (None, Some(Installed::File(_))) => require_unedited(Some(source), None).map(|()| (String::new(), None))?,
        (None, Some(Installed::Block(_))) => {
            require_unedited(block::content(source)?, None).and_then(|()| Ok((block::without(source)?, None)))?
        }
        _ => {
            let old = if let Some(Installed::Entries(old)) = was { &old[..] } else { &[] };
            let new = if let Some(Artifact::Entries(new)) = wanted { &new[..] } else { &[] };
            let (edited, ours) = settings::edit(path, source, old, new, force)?;
            let is_empty = edited.chars().all(|c| c.is_whitespace() || "{}".contains(c));
            (if is_empty { String::new() } else { edited }, (!ours.is_empty()).then_some(Installed::Entries(ours)))
        }
    })
}

/// The steps that bring the files in line, and the manifest's files after them.
fn plan(root: &Path, wanted: &Artifacts, manifest: &Manifest, force: bool) -> (Vec<Step>, BTreeMap<String, Installed>) {
    let (mut steps, mut files) = (Vec::new(), BTreeMap::new());
    for path in wanted.keys().chain(manifest.files.keys().filter(|path| !wanted.contains_key(*path))) {
        let was = manifest.files.get(path);
        let planned = read_inside(root, path).and_then(|(mark, source)| {
            let (content, ours) = reconcile(path, source.as_deref().unwrap_or_default(), wanted.get(path), was, force)?;
            let action = match source {
                source if source.as_deref().unwrap_or_default() == content => "unchanged",
                None => "created",
                Some(_) if content.is_empty() => "removed",
                Some(_) => "updated",
            };
            Ok((action, if content.is_empty() { content } else { [mark, &content].concat() }, ours, String::new()))
        });
        let (action, content, ours, reason) =
            planned.unwrap_or_else(|error| ("kept", String::new(), was.cloned(), format!("{error:#}")));
        files.extend(ours.map(|ours| (path.clone(), ours)));
        steps.push(Step { path: path.clone(), action, content, reason });
    }
    (steps, files)
}

fn carry_out(root: &Path, step: &Step) -> Result<()> {
    let file = root.join(&step.path);
    match step.action {
        "created" | "updated" => files::save(&file, step.content.as_bytes()),
        "removed" => {
            files::optional(fs::remove_file(&file), &file)?;
            file.ancestors().skip(1).take_while(|folder| *folder != root).try_for_each(fs::remove_dir).ok();
            Ok(())
        }
        _ => Ok(()),
    }
}

/// A line for each generated file that `init` would refresh.
pub fn outdated(workspace: &Workspace) -> Result<Vec<String>> {
    let Some(manifest) = read_manifest(&workspace.project.path(MANIFEST))? else { return Ok(Vec::new()) };
    let Ok(wanted) = artifacts::for_project(workspace, &manifest.choices) else { return Ok(Vec::new()) };
    let remark = |step: Step| match step.action {
        "unchanged" => None,
        "kept" => Some(format!("{} differs from what `steprail init` writes: {}", step.path, step.reason)),
        _ => Some(format!("{} is out of date; `steprail init` refreshes it", step.path)),
    };
    Ok(plan(&workspace.project.root, &wanted, &manifest, false).0.into_iter().filter_map(remark).collect())
}

pub fn init(mut workspace: Workspace, options: &Options) -> Result<Notice> {
    let named =
        options.choices.hosts.iter().map(|name| Ok(table::find(name)?.name.to_owned())).collect::<Result<Vec<_>>>()?;
    let project = workspace.project.clone();
    let root = options.plugin.clone().unwrap_or_else(|| project.root.clone());
    let manifest_path =
        if options.plugin.is_some() { root.join(format!(".steprail-{MANIFEST}")) } else { project.path(MANIFEST) };
    let recorded = read_manifest(&manifest_path)?;
    let found = if named.is_empty() && recorded.as_ref().is_none_or(|recorded| recorded.choices.hosts.is_empty()) {
        detect(&root)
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
    let (mut steps, files) = plan(&root, &wanted, &manifest, options.force);
    let sets_up = !options.uninstall && options.plugin.is_none();
    let is_new = sets_up && !project.path(config::FILE).exists();
    if !options.dry_run {
        if sets_up {
            project.create()?;
            options.language.iter().try_for_each(|language| config::edit::set(&project, "language", language))?;
        }
        steps.iter().try_for_each(|step| carry_out(&root, step))?;
        let updated = Manifest { choices: choices.clone(), files };
        if options.uninstall {
            files::optional(fs::remove_file(&manifest_path), &manifest_path)?;
        } else if updated != manifest {
            files::save(&manifest_path, (serde_json::to_string_pretty(&updated)? + "\n").as_bytes())?;
        }
    }
    if is_new {
        steps.insert(
            0,
            Step {
                path: format!("{FOLDER}/{}", config::FILE),
                action: "created",
                content: String::new(),
                reason: String::new(),
            },
        );
    }
    let config = if is_new { Config::parse(&config::initial(&project.root), config::FILE)? } else { workspace.config };
    Ok(account(&steps, &choices, options, sets_up.then_some(&config)))
}

fn account(steps: &[Step], choices: &Choices, options: &Options, config: Option<&Config>) -> Notice {
    let acted = steps.iter().filter(|step| !matches!(step.action, "unchanged" | "kept"));
    let mut lines: Vec<_> = acted
        .map(|step| format!("{} {} {}", if options.dry_run { "→ would be" } else { "✓" }, step.action, step.path))
        .collect();
    if lines.is_empty() {
        lines.push("✓ Nothing to change.".to_owned());
    }
    let kept = steps.iter().filter(|step| step.action == "kept");
    let mut warnings: Vec<_> = kept.map(|step| format!("kept {}: {}", step.path, step.reason)).collect();
    if let Some(config) = config {
        let hosts = if choices.hosts.is_empty() {
            "none found; name one with `--host`".to_owned()
        } else {
            choices.hosts.join(", ")
        };
        lines.push(format!("Hosts: {hosts}"));
        match config.command("test") {
            Some(test) => lines.push(format!("Tests: {}", text::line(&test.run, 200))),
            None if config.is_off("test") => {}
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
    Notice { warnings, ..Notice::value("files", files, lines.join("\n")) }
        .with("hosts", &choices.hosts)
        .with("dryRun", options.dry_run)
}
