//! Whether the files that a knowledge document describes have moved on since it was written.

use std::{collections::BTreeMap, time::UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::{
    base::{
        cores,
        files::{Cache, Stamp},
        git,
        project::Project,
        text,
        words::{Words, fill},
    },
    formats::knowledge::Article,
};

/// Lines added and removed, for every hundred that there were. Rewriting a quarter of them comes to this.
const MUCH: usize = 50;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Staleness {
    Gone(Vec<String>),
    Changed { lines: usize, of: usize },
}

impl Words {
    pub fn staleness(&self, staleness: &Staleness) -> String {
        match staleness {
            Staleness::Gone(paths) => fill(self.stale_gone, &[&text::listed(paths, 5)]),
            Staleness::Changed { lines, of } => fill(self.stale_changed, &[&lines.to_string(), &of.to_string()]),
        }
    }
}

fn ask(project: &Project, arguments: &[&str], paths: &[String]) -> String {
    let mut git = git::program(&project.root);
    git.args(arguments).arg("--").args(paths.iter().map(|path| format!(":(glob){path}")));
    git::run(&mut git, b"").map_or_default(|said| String::from_utf8_lossy(&said).trim().to_owned())
}

fn gone(project: &Project, article: &Article) -> Vec<String> {
    let exists = |path: &String| {
        let is_matched = || !ask(project, &["ls-files", "--cached", "--others"], std::slice::from_ref(path)).is_empty();
        let is_inside = !path.starts_with('/') && !path.split('/').any(|part| part == "..");
        is_inside && (project.root.join(path).exists() || (path.contains(['*', '?']) && is_matched()))
    };
    article.paths.iter().filter(|path| !exists(path)).cloned().collect()
}

/// What git last said of a document.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Asked {
    /// The commit that was checked out, and the document's stamp.
    key: String,
    staleness: Option<Staleness>,
    /// The lines in its paths, by a digest of those and the commit. Counting them is slow, and they do not change.
    size: Option<(String, usize)>,
}

/// Against the last commit that changed the document or, while it has uncommitted edits, the last before those.
fn changed(
    project: &Project,
    article: &Article,
    is_edited: bool,
    size: &mut Option<(String, usize)>,
) -> Option<Staleness> {
    let (own, modified) = ([article.file()], |path: &str| project.root.join(path).metadata().ok()?.modified().ok());
    let edited = modified(&own[0]).filter(|_| is_edited);
    let commit = match edited {
        Some(time) => {
            let before = format!("--before=@{}", time.duration_since(UNIX_EPOCH).ok()?.as_secs());
            ask(project, &["rev-list", "-1", &before, "HEAD"], &[])
        }
        None => ask(project, &["rev-list", "-1", "HEAD"], &own),
    };
    let stats = ask(project, &["diff", "--numstat", "-z", "--no-renames", "--relative", &commit], &article.paths);
    let counted = |entry: &str| {
        let [added, removed, path] = entry.splitn(3, '\t').collect::<Vec<_>>()[..] else { return None };
        let was_seen = edited.zip(modified(path)).is_some_and(|(document, file)| file <= document);
        (!was_seen).then_some(added.parse::<usize>().ok()? + removed.parse::<usize>().ok()?)
    };
    let lines = Some(stats.split('\0').filter_map(counted).sum()).filter(|lines| *lines > 0)?;
    let count = || {
        let sizes = ask(project, &["grep", "-I", "-h", "--count", "-e", "", &commit], &article.paths);
        sizes.lines().filter_map(|count| count.parse::<usize>().ok()).sum()
    };
    let subject = text::digest(format!("{commit} {:?}", article.paths));
    size.take_if(|(counted, _)| *counted != subject);
    let of = size.get_or_insert_with(|| (subject, count())).1;
    (lines * 100 >= of * MUCH).then_some(Staleness::Changed { lines, of })
}

/// For each document. Unless `afresh`, git is asked only once for each commit, so that a prompt need not wait for it.
pub fn of(project: &Project, articles: &[Article], afresh: bool) -> Vec<Option<Staleness>> {
    if articles.iter().all(|article| article.paths.is_empty()) {
        return vec![None; articles.len()];
    }
    let head = git::open(&project.root).ok().and_then(|repository| git::head(&repository));
    let mut cache = Cache::<BTreeMap<String, Asked>>::load(project.runtime("staleness.json"));
    let (gone, mut due) = (articles.iter().map(|article| gone(project, article)).collect::<Vec<_>>(), Vec::new());
    for (article, _) in
        articles.iter().zip(&gone).filter(|(article, gone)| gone.is_empty() && !article.paths.is_empty())
    {
        let key = format!("{head:?} {:?}", Stamp::at(&project.root.join(article.file())));
        let known = cache.value.get(&article.name).cloned().unwrap_or_default();
        due.extend((afresh || known.key != key).then_some((article, Asked { key, ..known })));
    }
    if !due.is_empty() {
        let files: Vec<_> = due.iter().map(|(article, _)| article.file()).collect();
        let status = ["status", "--porcelain", "-z", "--no-renames", "--ignored", "--untracked-files=all"];
        let edited = ask(project, &status, &files);
        let answer = |(article, known): &(&Article, Asked)| {
            let (is_edited, mut asked) =
                (edited.split('\0').any(|entry| entry.ends_with(&article.file())), known.clone());
            asked.staleness = head.and_then(|_| changed(project, article, is_edited, &mut asked.size));
            (article.name.clone(), asked)
        };
        cache.value.extend(cores::map(&due, 2, answer));
        if project.prepare_runtime().is_ok() {
            cache.store();
        }
    }
    let judge = |(article, gone): (&Article, Vec<String>)| match gone[..] {
        [] => cache.value.get(&article.name).filter(|_| !article.paths.is_empty())?.staleness.clone(),
        _ => Some(Staleness::Gone(gone)),
    };
    articles.iter().zip(gone).map(judge).collect()
}
