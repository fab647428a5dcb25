//! Whether a setting came from the underlying branch. That goes by the commit that gave it its value.

use std::{
    cell::RefCell,
    collections::HashMap,
    path::{Path, PathBuf},
    rc::Rc,
};

use git2::{Commit, Oid, Repository};

use super::{
    lineage::{contains, first_with, landing, was_made_on},
    values::{self, Pins},
};
use crate::{
    base::{
        branches::{self, SHARED_BRANCHES},
        files, git,
        project::{FOLDER, JOURNAL, SEGMENTS},
        syntax,
    },
    formats::{
        config::{self, Config},
        stage::Stage,
    },
    store::Change,
};

const STAGES: &str = "stages";

pub struct Upstream<'a> {
    repository: &'a Repository,
    change: &'a Change<'a>,
    /// `.steprail`, from the top of the work tree.
    folder: PathBuf,
    head: Commit<'a>,
    /// The branches that the work may be based on. On a branch that others merge into, that is HEAD itself.
    tips: Vec<Oid>,
    /// The change is made on such a branch, so only its author tells a commit from a teammate's.
    is_on_trunk: bool,
    /// By the ids of the config and the stages' folder, which few commits change. `None` where they do not parse.
    pins: RefCell<HashMap<[Option<Oid>; 2], Option<Pins>>>,
}

/// A clone takes whichever branch was checked out for the default one, so that counts only where no usual name does.
fn is_trunk(repository: &Repository, name: &str) -> bool {
    let mut usual = SHARED_BRANCHES.iter().flat_map(|usual| branches::with_remotes(repository, usual));
    SHARED_BRANCHES.contains(&name)
        || (git::is_default_branch(repository, name)
            && usual.all(|usual| branches::commit_of(repository, &usual).is_none()))
}

impl<'a> Upstream<'a> {
    pub fn of(repository: &'a Repository, change: &'a Change<'a>, base: Option<&str>) -> Option<Self> {
        let head = repository.head().ok()?.peel_to_commit().ok()?;
        let (branch, home) = (git::branch(repository), change.state.start.branch.as_deref());
        let stands_on_shared = branch.as_deref().is_some_and(|branch| is_trunk(repository, branch));
        let own = home.filter(|home| !is_trunk(repository, home));
        // A branch that was made from the change's own has that as its parent.
        let doubtful = git::default_branches(repository).into_iter().filter(|name| !is_trunk(repository, name));
        let left_out: Vec<_> =
            doubtful.chain(own.map(str::to_owned)).flat_map(|name| branches::with_remotes(repository, &name)).collect();
        let mut names = branches::candidates(repository, branch.as_deref());
        names.retain(|name| !left_out.contains(name));
        names.extend(base.into_iter().chain(stands_on_shared.then_some("HEAD")).map(str::to_owned));
        let tips: Vec<_> = names.iter().filter_map(|name| branches::commit_of(repository, name)).collect();
        let stands_on_trunk =
            stands_on_shared || (branch.is_none() && tips.iter().any(|&tip| contains(repository, tip, head.id())));
        let is_on_trunk = stands_on_trunk && (own.is_none() || change.state.is_open());
        let folder = change.workspace.project.place_in(repository)?.join(FOLDER);
        Some(Self { repository, change, folder, head, tips, is_on_trunk, pins: RefCell::default() })
    }

    /// Whether others' work took the setting from what was pinned to what it is now.
    pub fn brought(&self, key: &str, pinned: Option<&String>, now: Option<&String>) -> bool {
        let being_merged = self.repository.revparse_single("MERGE_HEAD").and_then(|merged| merged.peel_to_commit());
        let sides = [self.head.clone()].into_iter().chain(being_merged);
        let mut sources = sides.filter_map(|side| first_with(side, |commit| self.has(commit, key, now)));
        sources.any(|source| self.is_news(&source, key, pinned) && self.is_of_others(&source))
    }

    /// If the change began with this commit, then the pinned value was the work's own, and has been taken back.
    fn is_news(&self, source: &Commit, key: &str, pinned: Option<&String>) -> bool {
        let state = &self.change.state;
        let began_on = state.proof.origin.iter().chain(&state.base).find_map(|tree| tree.head.as_deref());
        match began_on.and_then(|commit| branches::commit_of(self.repository, commit)) {
            Some(began_on) => !contains(self.repository, began_on, source.id()),
            None => {
                let mut earlier = std::iter::successors(source.parent(0).ok(), |commit| commit.parent(0).ok());
                earlier.any(|commit| self.has(&commit, key, pinned))
            }
        }
    }

    fn is_of_others(&self, source: &Commit) -> bool {
        let (repository, home) = (self.repository, self.change.state.start.branch.as_deref());
        let is_by_worker = self.worker().is_none_or(|worker| worker == source.author().email_bytes());
        let is_made_here =
            home.is_some_and(|home| !is_trunk(repository, home) && was_made_on(repository, home, source.id()));
        // Once the change is merged, its own commits are the underlying branch's too.
        let came_with_change = |tip: Oid| {
            landing(repository, tip, source.id()).is_none_or(|landed| {
                self.journal_in(&landed) != landed.parent(0).ok().and_then(|before| self.journal_in(&before))
            })
        };
        let is_theirs_on = |&tip: &Oid| {
            contains(repository, tip, source.id()) && !(is_by_worker && (self.is_on_trunk || came_with_change(tip)))
        };
        // The first commit of a shallow clone seems to have made everything.
        source.parent_count() > 0 && !is_made_here && self.tips.iter().any(is_theirs_on)
    }

    /// The address of whoever last committed the change's journal, or else would.
    fn worker(&self) -> Option<Vec<u8>> {
        let author = match self.journal_in(&self.head) {
            None => self.repository.signature().ok()?,
            journal => first_with(self.head.clone(), |commit| self.journal_in(commit) == journal)?.author().to_owned(),
        };
        Some(author.email_bytes().to_vec())
    }

    /// What stands for the journal's files there.
    fn journal_in(&self, commit: &Commit) -> Option<[Option<Oid>; 2]> {
        let ids = [JOURNAL, SEGMENTS].map(|part| self.id_in(commit, &format!("changes/{}/{part}", self.change.name)));
        ids.iter().any(Option::is_some).then_some(ids)
    }

    fn id_in(&self, commit: &Commit, inside: &str) -> Option<Oid> {
        let path = files::slashed(&self.folder.join(inside));
        Some(commit.tree().ok()?.get_path(Path::new(&path)).ok()?.id())
    }

    fn has(&self, commit: &Commit, key: &str, value: Option<&String>) -> bool {
        let mut known = self.pins.borrow_mut();
        let pins = known
            .entry([config::FILE, STAGES].map(|inside| self.id_in(commit, inside)))
            .or_insert_with(|| self.pins_in(commit));
        pins.as_ref().is_some_and(|pins| pins.get(key) == value)
    }

    fn pins_in(&self, commit: &Commit) -> Option<Pins> {
        let read = |id: Oid| files::decode(self.repository.find_blob(id).ok()?.content(), "").ok();
        let config = self
            .id_in(commit, config::FILE)
            .map_or(Some(Config::default()), |id| Config::parse(&read(id)?, "").ok())?;
        let mut stages = Vec::new();
        for name in &self.change.state.start.stages {
            if let Some(id) = self.id_in(commit, &format!("{STAGES}/{name}.toml")) {
                stages.push(Rc::new(Stage { name: name.clone(), own: true, ..syntax::toml(&read(id)?, "").ok()? }));
            }
        }
        Some(values::of(&config, &stages, self.change.state.format))
    }
}
