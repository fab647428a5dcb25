//! The engine's own words in each language: those of prompts and views, and those of refusals. Errors are English only.

macro_rules! words {
    ($name:ident; $($key:ident: $text:literal,)*) => {
        /// `{0}`, `{1}` and so on are places for `fill`.
        pub struct $name {
            $(pub $key: &'static str,)*
        }

        pub const EN: $name = $name { $($key: $text,)* };

        impl $name {
            /// Every key with its text.
            pub fn all(&self) -> Vec<(&'static str, &'static str)> {
                [$(stringify!($key)),*].into_iter().zip([$(self.$key),*]).collect()
            }
        }
    };
}

mod en;
mod refusals_en;
mod refusals_zh;
mod zh;

use std::cell::Cell;

use serde::{Deserialize, Serialize};

pub use self::{en::Words, refusals_en::Refusals, zh::HEADINGS};
use super::phrase::{Filling, fillings};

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

    pub fn refusals(self) -> &'static Refusals {
        match self {
            Self::En => &refusals_en::EN,
            Self::Zh => &refusals_zh::ZH,
        }
    }

    pub fn of_refusals() -> Self {
        OF_REFUSALS.get()
    }

    pub fn use_for_refusals(self) {
        OF_REFUSALS.set(self);
    }
}

thread_local! {
    static OF_REFUSALS: Cell<Language> = const { Cell::new(Language::En) };
}

/// In the language of the project that was last opened. A refusal can arise far from anything that knows its settings.
pub fn refusals() -> &'static Refusals {
    Language::of_refusals().refusals()
}

/// The refusal of that key, with these values in its places.
macro_rules! tell {
    ($key:ident, $($value:expr),+ $(,)?) => {
        $crate::base::words::fill($crate::base::words::refusals().$key, &[$(&$value.to_string()),+])
    };
}

pub(crate) use tell;

/// As `say!`, for words alone.
pub fn fill(pattern: &str, values: &[&str]) -> String {
    fillings(pattern, values).map(|(Filling::Own(words) | Filling::Value(&words))| words).collect()
}
