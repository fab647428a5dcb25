//! Changing a project's settings and stages.

use anyhow::Result;

use super::doctor;
use crate::{
    base::{code::Code, files, invocation::Invocation, phrase::say, problem::fail, project::Project},
    engine::notice::{Exit, Notice},
    formats::{
        config::{self, Config},
        stage::Library,
    },
    store::{Workspace, pins},
};

pub fn get(project: &Project, key: Option<&str>) -> Result<Notice> {
    let config = if project.exists {
        Config::load(project)?
    } else {
        Config::parse(&config::initial(&project.root), config::FILE)?
    };
    let value = config::edit::get(&config, key)?;
    let text = value.as_str().map_or_else(|| serde_json::to_string_pretty(&value), |text| Ok(text.to_owned()))?;
    Ok(Notice::value("value", value, text))
}

pub fn set(project: &Project, key: &str, value: &str) -> Result<Notice> {
    config::edit::set(project, key, value)?;
    let workspace = Workspace::open(&project.root)?;
    let value = config::edit::get(&workspace.config, Some(key))?;
    let change =
        workspace.store().open(None).ok().filter(|change| change.state.is_open() && pins::question(change).is_some());
    let warning = change.map(|change| {
        say!(
            "change {0} began with other settings, so the user must accept these: `{1}`",
            &change.name,
            Invocation::resume().on(&change.name)
        )
    });
    Ok(Notice { warnings: warning.into_iter().collect(), ..Notice::new(format!("✓ {key} = {value}")) }
        .with("value", value))
}

/// Copies a built-in stage or fragment into the project, where it then takes the built-in one's place.
pub fn eject(workspace: &mut Workspace, name: &str) -> Result<Notice> {
    let library = &workspace.library;
    let (path, source) = match library.fragment(name)?.filter(|_| Library::fragment_names().any(|known| known == name))
    {
        Some(fragment) => (library.fragment_path(name), fragment + "\n"),
        None => (library.path(name), library.source(name)?),
    };
    let shown = workspace.project.shown(&path);
    if path.exists() {
        return fail(
            Code::AlreadyEjected,
            format!("{shown} already exists"),
            "Edit it, or delete it to get the built-in one back.",
        );
    }
    workspace.create()?;
    files::save(&path, source.as_bytes())?;
    Ok(Notice::new(say!("✓ Wrote {0}. Edit it, then run `{1}`", &shown, Invocation::of("stages").word("validate")))
        .with("path", shown))
}

pub fn validate(workspace: &Workspace) -> Notice {
    let problems = doctor::definitions(workspace);
    Notice::new(if problems.is_empty() { "✓ Every stage and flow is valid." } else { "" })
        .failing(problems, Exit::Error)
}
