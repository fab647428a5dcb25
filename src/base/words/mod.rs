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
use super::phrase::Phrase;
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

/// As `say!`, for words alone.
pub fn fill(pattern: &str, values: &[&str]) -> String {
    Phrase::fill(pattern, &values.iter().copied().map(Phrase::from).collect::<Vec<_>>()).to_string()
}
