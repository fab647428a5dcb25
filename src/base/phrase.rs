//! Text in which each command is still a value, so that nothing has to find it again among users' words.

use std::fmt;

use serde::{Serialize, Serializer};

use super::{invocation::Invocation, text};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Phrase(Vec<Part>);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Part {
    Words(String),
    Command(Invocation),
}

/// A phrase with these values in its places `{0}`, `{1}` and so on.
macro_rules! say {
    ($pattern:expr, $($value:expr),+ $(,)?) => {
        $crate::base::phrase::Phrase::fill($pattern, &[$($crate::base::phrase::Phrase::from($value)),+])
    };
}

pub(crate) use say;

pub enum Filling<'a, T> {
    Own(&'a str),
    Value(&'a T),
}

/// A pattern's own words, and the values for its places. A value is never searched for places itself.
pub fn fillings<'a, T>(pattern: &'a str, values: &'a [T]) -> impl Iterator<Item = Filling<'a, T>> {
    let mut pieces = pattern.split('{');
    let filled = |piece: &'a str| {
        let (place, rest) = piece.split_once('}')?;
        Some([Filling::Value(values.get(place.parse::<usize>().ok()?)?), Filling::Own(rest)])
    };
    let first = pieces.next().map(Filling::Own);
    first
        .into_iter()
        .chain(pieces.flat_map(move |piece| filled(piece).unwrap_or([Filling::Own("{"), Filling::Own(piece)])))
}

impl Phrase {
    pub fn fill(pattern: &str, values: &[Self]) -> Self {
        fillings(pattern, values).fold(Self::default(), |filled, piece| match piece {
            Filling::Own(words) => filled.and(words),
            Filling::Value(value) => filled.and(value),
        })
    }

    pub fn and(mut self, more: impl Into<Self>) -> Self {
        for part in more.into().0 {
            match (self.0.last_mut(), part) {
                (Some(Part::Words(last)), Part::Words(words)) => last.push_str(&words),
                (_, part) => self.0.push(part),
            }
        }
        self
    }

    pub fn join(phrases: impl IntoIterator<Item = impl Into<Self>>, separator: &str) -> Self {
        phrases.into_iter().map(Into::into).reduce(|all, next| all.and(separator).and(next)).unwrap_or_default()
    }

    /// Those that say something, each on a line.
    pub fn lines(phrases: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::join(phrases.into_iter().map(Into::<Self>::into).filter(|phrase| !phrase.is_empty()), "\n")
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn parts(&self) -> &[Part] {
        &self.0
    }

    /// On one line, with each run of words cut to `bytes`, so that nothing in it can pass for a line of ours.
    pub fn line(&self, bytes: usize) -> Self {
        let shortened = |part: &Part| match part {
            Part::Words(words) => Part::Words(text::clip(words, bytes).replace(['\n', '\t'], " ")),
            command @ Part::Command(_) => command.clone(),
        };
        Self(self.0.iter().map(shortened).collect())
    }

    /// Makes each command name this change.
    pub fn address(&mut self, change: &str) {
        for part in &mut self.0 {
            if let Part::Command(command) = part {
                command.address(change);
            }
        }
    }

    pub fn addressed(mut self, change: &str) -> Self {
        self.address(change);
        self
    }

    pub fn spelled(&self, spell: impl Fn(&Invocation) -> String) -> String {
        let mut text = String::new();
        for part in &self.0 {
            match part {
                Part::Words(words) => text.push_str(words),
                Part::Command(command) => text.push_str(&spell(command)),
            }
        }
        text
    }
}

impl From<String> for Phrase {
    fn from(words: String) -> Self {
        Self(if words.is_empty() { Vec::new() } else { vec![Part::Words(words)] })
    }
}

impl From<Invocation> for Phrase {
    fn from(command: Invocation) -> Self {
        Self(vec![Part::Command(command)])
    }
}

impl From<&str> for Phrase {
    fn from(words: &str) -> Self {
        words.to_owned().into()
    }
}

impl<T: Clone + Into<Self>> From<&T> for Phrase {
    fn from(value: &T) -> Self {
        value.clone().into()
    }
}

/// With its commands as a shell takes them.
impl fmt::Display for Phrase {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.spelled(Invocation::to_string))
    }
}

impl Serialize for Phrase {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
