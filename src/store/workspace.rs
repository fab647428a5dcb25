//! A project with its settings and stages: what every command starts from.

use std::{path::Path, rc::Rc};

use anyhow::Result;

use crate::{
    base::{project::Project, words::Words},
    formats::{
        config::{self, Config},
        stage::Library,
    },
};

pub const WORKER_VARIABLE: &str = "STEPRAIL_WORKER";
/// Set for the agent processes that `drive` starts.
pub const DRIVEN_VARIABLE: &str = "STEPRAIL_DRIVEN";

/// What a call that waits tells its caller.
#[derive(Clone, Copy)]
pub enum Progress<'a> {
    /// It waits for this command, which goes on if the call ends.
    Detached(&'a str),
    /// Once a second, with how many have passed.
    Tick(&'a str, u64),
    Over,
}

impl Progress<'_> {
    pub fn line(self) -> String {
        match self {
            Self::Detached(name) => {
                format!("{name} is running. If this call is cut off, send it again: the run goes on.")
            }
            Self::Tick(name, seconds) => format!("{name}: {seconds}s"),
            Self::Over => String::new(),
        }
    }
}

/// Returns false once the caller has stopped waiting.
pub type Observer = Rc<dyn Fn(Progress) -> bool>;

pub struct Workspace {
    pub project: Project,
    pub config: Config,
    pub library: Library,
    pub observer: Option<Observer>,
    /// Who is calling, where several workers share a checkout.
    pub worker: Option<String>,
    /// Given to all that runs here. In a worktree of steprail's, they keep tools out of the user's own.
    pub variables: Vec<(String, String)>,
}

impl Workspace {
    pub fn open(folder: &Path) -> Result<Self> {
        Self::of(Project::locate(folder))
    }

    pub fn of(project: Project) -> Result<Self> {
        let config = Config::load(&project)?;
        config.language.use_for_refusals();
        let worker = std::env::var(WORKER_VARIABLE).ok().filter(|name| !name.is_empty());
        Ok(Self {
            library: Library::new(&project, config.language),
            project,
            config,
            observer: None,
            worker,
            variables: Vec::new(),
        })
    }

    /// Sets the project up where that has not happened yet.
    pub fn create(&mut self) -> Result<()> {
        self.project = config::set_up(&self.project)?;
        self.reload()
    }

    /// Another like it, with its settings and stages read afresh.
    pub fn reopened(&self) -> Result<Self> {
        let (observer, worker, variables) = (self.observer.clone(), self.worker.clone(), self.variables.clone());
        Ok(Self { observer, worker, variables, ..Self::of(self.project.clone())? })
    }

    /// Reads the settings and stages afresh.
    pub fn reload(&mut self) -> Result<()> {
        self.config = Config::load(&self.project)?;
        self.config.language.use_for_refusals();
        self.library = Library::new(&self.project, self.config.language);
        Ok(())
    }

    /// Whether the caller is an agent that `drive` started, which has no person to talk to.
    pub fn is_driven() -> bool {
        std::env::var_os(DRIVEN_VARIABLE).is_some()
    }

    pub fn words(&self) -> &'static Words {
        self.config.language.words()
    }
}
