//! What a front end can ask the engine to do, and the guards that each action must pass.

use std::path::PathBuf;

use crate::{
    base::project::Project,
    model::{Case, Channel, NoteKind, Submission},
};

#[derive(Debug, Clone, Default)]
pub struct Request {
    /// The current change and its current stage and step are meant where these are absent.
    pub change: Option<String>,
    pub stage: Option<String>,
    pub step: Option<String>,
    pub action: Action,
}

#[derive(Debug, Clone, Default)]
pub enum Action {
    /// Print the step. With no stage, this is resume.
    #[default]
    Show,
    Brief,
    Start(NewChange),
    /// From sillyspec's state file, or a folder above it; by default this project's.
    Import(Option<PathBuf>),
    Done(Submission),
    /// The agent cannot finish the step, for this reason.
    Blocked(String),
    Skip(Option<String>),
    Reset,
    Back {
        step: String,
        reason: String,
    },
    /// Do this task ahead of its turn.
    Focus(String),
    Check,
    CompleteStage,
    /// Questions, as JSON.
    Decide(String),
    Answer(GivenAnswer),
    Note {
        kind: NoteKind,
        text: String,
    },
    Remember(String),
    AddScenario {
        name: String,
        description: String,
        case: Case,
    },
    /// With no name, all that are not waived.
    RunScenarios(Vec<String>),
    WaiveScenario {
        name: String,
        reason: String,
    },
    Switch,
    Claim {
        takeover: bool,
    },
    Release,
    AddNeeds(Vec<String>),
    DropNeeds(Vec<String>),
    Abandon(String),
    Rename(String),
    Remove,
}

#[derive(Debug, Clone, Default)]
pub struct NewChange {
    pub name: String,
    pub flow: Option<String>,
    pub goal: String,
    pub from: Option<String>,
    pub plan: Option<PathBuf>,
    pub needs: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct GivenAnswer {
    pub question: String,
    pub value: String,
    pub note: String,
    pub channel: Channel,
    /// The digest of the question as the person saw it, where the front end knows that.
    pub shown: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Guard {
    NotAbandoned,
    /// No other worker has claimed the change.
    Unclaimed,
    /// The settings are those that the change is pinned to, so its commands are ones that a person knows of.
    SettingsAccepted,
}

impl Action {
    /// An action passes `NotAbandoned` and `Unclaimed` unless this says otherwise.
    pub(super) fn guards(&self) -> &'static [Guard] {
        use Guard::{NotAbandoned, SettingsAccepted, Unclaimed};

        match self {
            Self::Switch => &[],
            // A person answers, and a helper reads its brief, whoever holds the change.
            Self::Answer(_) | Self::Brief | Self::Claim { takeover: true } => &[NotAbandoned],
            // These take an abandoned change up again, or tidy up after it.
            Self::Reset
            | Self::Back { .. }
            | Self::Release
            | Self::DropNeeds(_)
            | Self::Abandon(_)
            | Self::Rename(_)
            | Self::Remove => &[Unclaimed],
            Self::Check | Self::RunScenarios(_) => &[NotAbandoned, Unclaimed, SettingsAccepted],
            _ => &[NotAbandoned, Unclaimed],
        }
    }

    /// All that it would put on record of the caller's own words.
    pub(super) fn texts(&self) -> Vec<&String> {
        let others = match self {
            Self::Start(new) => vec![&new.name],
            Self::Decide(text) | Self::Remember(text) => vec![text],
            Self::AddScenario { name, description, case: Case::Manual(steps) } => vec![name, description, steps],
            Self::AddScenario { name, description, case: Case::Command { args, .. } } => {
                [name, description].into_iter().chain(args).collect()
            }
            _ => Vec::new(),
        };
        [self.summaries(), others].concat()
    }

    /// Those of its texts that have a summary's size limit. The others have their own.
    pub(super) fn summaries(&self) -> Vec<&String> {
        match self {
            Self::Start(new) => vec![&new.goal],
            Self::Done(Submission { output, no_change, tests_changed, tests, .. }) => {
                output.iter().chain(no_change).chain(tests_changed).chain(tests).collect()
            }
            Self::Skip(output) => output.iter().collect(),
            Self::Blocked(text)
            | Self::Back { reason: text, .. }
            | Self::Answer(GivenAnswer { note: text, .. })
            | Self::Note { text, .. }
            | Self::WaiveScenario { reason: text, .. }
            | Self::Abandon(text) => vec![text],
            _ => Vec::new(),
        }
    }
}

impl Request {
    pub fn on(change: &str, action: Action) -> Self {
        Self { change: Some(change.to_owned()), action, ..Self::default() }
    }

    /// With each change's name as the project has it, or will have it.
    pub(super) fn spelled_for(&self, project: &Project) -> Self {
        let mut request = self.clone();
        let names = match &mut request.action {
            Action::Start(new) => new.needs.iter_mut().chain([&mut new.name]).collect(),
            Action::AddNeeds(names) | Action::DropNeeds(names) => names.iter_mut().collect(),
            _ => Vec::new(),
        };
        for name in names.into_iter().chain(&mut request.change) {
            *name = project.change_named(name);
        }
        request
    }
}

impl From<Action> for Request {
    fn from(action: Action) -> Self {
        Self { action, ..Self::default() }
    }
}
