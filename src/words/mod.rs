//! The engine's own words in prompts and status views, in each language. Errors are English only.

macro_rules! words {
    ($($key:ident: $text:literal,)*) => {
        /// `{0}`, `{1}` and so on are places for `fill`.
        pub struct Words {
            $(pub $key: &'static str,)*
        }

        pub const EN: Words = Words { $($key: $text,)* };

        impl Words {
            /// Every key with its text.
            pub fn all(&self) -> Vec<(&'static str, &'static str)> {
                [$(stringify!($key)),*].into_iter().zip([$(self.$key),*]).collect()
            }
        }
    };
}

mod en;
mod zh;

use serde::{Deserialize, Serialize};

pub use self::{en::Words, zh::HEADINGS};
use crate::{
    change::{ScenarioStatus, index::Phase},
    journal::{Evidence, Standing},
    plan::Section,
    question::Channel,
    text,
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Zh,
}

impl Language {
    pub fn words(self) -> &'static Words {
        match self {
            Self::En => &en::EN,
            Self::Zh => &zh::ZH,
        }
    }
}

/// Puts the values into their places. A value is never searched for places itself.
pub fn fill(phrase: &str, values: &[&str]) -> String {
    let mut parts = phrase.split('{');
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once('}').and_then(|(place, rest)| Some([*values.get(place.parse::<usize>().ok()?)?, rest])) {
            Some(pieces) => filled.extend(pieces),
            None => filled.extend(["{", part]),
        }
    }
    filled
}

impl Words {
    pub fn phase(&self, phase: Phase) -> &'static str {
        match phase {
            Phase::Open => self.open,
            Phase::Finished => self.finished,
            Phase::Abandoned => self.abandoned,
        }
    }

    pub fn scenario(&self, status: ScenarioStatus) -> &'static str {
        match status {
            ScenarioStatus::Failed => self.scenario_failed,
            ScenarioStatus::NotRun => self.scenario_not_run,
            ScenarioStatus::Stale => self.earlier_tree,
            ScenarioStatus::Passed => self.scenario_passed,
            ScenarioStatus::Waived => self.standing_waived,
        }
    }

    pub fn channel(&self, channel: Channel) -> &'static str {
        match channel {
            Channel::Web => self.channel_web,
            Channel::Terminal => self.channel_terminal,
            Channel::Relayed => self.channel_relayed,
        }
    }

    pub fn task_section(&self, section: Section) -> &'static str {
        match section {
            Section::Rules => self.section_rules,
            Section::Verification => self.section_verification,
            Section::Files => self.title_files,
            Section::Functions => self.section_functions,
            Section::Artifacts => self.section_artifacts,
            Section::Collaboration => self.section_collaboration,
            Section::Dependencies => self.section_dependencies,
            Section::Needs => self.section_needs,
        }
    }

    pub fn evidence(&self, Evidence { check, result, run }: &Evidence) -> String {
        let check = check.trim_end_matches(" **");
        let standing = match (result, run) {
            (Standing::Passed, None) => return check.to_owned(),
            (Standing::Passed, Some(run)) if run.exit != Some(0) => return fill(self.ran_failed, &[check]),
            (Standing::Passed, Some(run)) if run.reused => return fill(self.ran_reused, &[check]),
            (Standing::Passed, Some(run)) => return fill(self.ran_passed, &[check, &text::duration(run.duration_ms)]),
            (Standing::Excused, _) => self.standing_excused,
            (Standing::Waived, _) => self.standing_waived,
            (Standing::Warned | Standing::Advised, _) => self.standing_warned,
            (Standing::Off, _) => self.standing_off,
        };
        format!("{check} {standing}")
    }
}
