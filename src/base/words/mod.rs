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
