//! The project's knowledge base: Markdown under `.steprail/knowledge/`.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::{
    base::{
        code::Code,
        files, limits,
        problem::{fail, suggest},
        project::{FOLDER, Project},
        text,
    },
    formats::markdown,
};

#[derive(Debug, Serialize)]
pub struct Article {
    pub name: String,
    pub title: String,
    pub path: String,
    /// It goes whole into briefs. A lazy one is only listed.
    pub eager: bool,
    /// What it describes, from the project's root.
    pub paths: Vec<String>,
    #[serde(skip)]
    pub text: String,
}

impl Article {
    /// From the project's root.
    pub fn file(&self) -> String {
        format!("{FOLDER}/knowledge/{}.md", self.name)
    }
}

pub fn index(project: &Project) -> Result<Vec<Article>> {
    let mut entries = Vec::new();
    collect(project, &project.path("knowledge"), "", &mut entries)?;
    Ok(entries)
}

fn collect(project: &Project, folder: &Path, prefix: &str, entries: &mut Vec<Article>) -> Result<()> {
    for file in files::names_in(folder)? {
        let path = folder.join(&file);
        if path.is_dir() && !path.is_symlink() {
            collect(project, &path, &format!("{prefix}{file}/"), entries)?;
        } else if let Some(stem) = file.strip_suffix(".md") {
            let source = files::read_required(&path, limits::DOCUMENT)?;
            let properties = markdown::properties(&source);
            let property = |key: &str| properties.iter().find(|(name, _)| name == key).map(|(_, value)| value.clone());
            let eager = match property("load").map(|load| load.to_lowercase()).as_deref() {
                Some("eager") => true,
                Some("lazy") | None => prefix.is_empty() && stem.eq_ignore_ascii_case("constitution"),
                Some(other) => {
                    let message = format!("{}: `load: {other}` is not known", project.shown(&path));
                    return fail(Code::BadFile, message, suggest(other, ["eager", "lazy"]));
                }
            };
            let text = markdown::body(&source).replace("\r\n", "\n");
            let heading = || {
                markdown::lines(&text).find(|(_, line)| line.level().is_some()).map(|(_, line)| line.text.to_owned())
            };
            let title = text::line(&property("title").or_else(heading).unwrap_or_else(|| stem.to_owned()), 120);
            let paths = markdown::listed(&source, "paths").into_iter().map(|path| path.replace('\\', "/"));
            let paths = paths.map(|path| path.trim_prefix("./").to_owned()).collect();
            entries.push(Article {
                name: format!("{prefix}{stem}"),
                title,
                path: project.shown(&path),
                eager,
                paths,
                text,
            });
        }
    }
    Ok(())
}

pub fn find(project: &Project, name: &str) -> Result<Article> {
    let mut entries = index(project)?;
    match entries.iter().position(|entry| entry.name == name.trim_end_matches(".md") || entry.path == name) {
        Some(at) => Ok(entries.swap_remove(at)),
        None => {
            let fix = suggest(name, entries.iter().map(|entry| &entry.name));
            fail(Code::UnknownKnowledge, format!("there is no knowledge document `{}`", text::line(name, 80)), fix)
        }
    }
}
