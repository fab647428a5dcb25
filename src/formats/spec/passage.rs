//! A requirement and its scenarios, each with the very bytes that it was written in.

use crate::{
    base::text,
    formats::{
        acceptance::{Criterion, MARKS},
        markdown::{self, imprint},
    },
};

/// A heading with the text under it.
#[derive(Debug, Clone, Default)]
pub struct Passage {
    /// The line endings and blank lines ahead of it.
    pub before: String,
    pub heading: String,
    /// Unless empty, it begins with the heading's line ending.
    pub body: String,
    pub name: String,
    pub line: usize,
}

#[derive(Debug, Clone, Default)]
pub struct Requirement {
    /// Its body is the statement.
    pub head: Passage,
    pub scenarios: Vec<Passage>,
}

/// Without `[kept]` and `[manual]`.
pub fn unmarked(said: &str) -> String {
    if !said.contains('[') {
        return said.trim().to_owned();
    }
    let marks = MARKS.iter().flat_map(|(_, marks)| marks);
    marks.fold(said.to_owned(), |said, mark| said.replace(mark, "")).trim().to_owned()
}

/// Case, spacing and the width of punctuation do not tell two names apart.
pub fn is_same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|c| !c.is_whitespace()).map(text::narrow).flat_map(char::to_lowercase)
    }
    letters(one).eq(letters(other))
}

/// But for line endings, and spaces ahead of them.
pub fn is_identical(one: &str, other: &str) -> bool {
    let lines = |text: &str| {
        text.replace("\r\n", "\n").split(['\n', '\r']).map(|line| line.trim_end().to_owned()).collect::<Vec<_>>()
    };
    lines(one) == lines(other)
}

/// But for what a formatter does.
pub fn is_alike(one: &str, other: &str) -> bool {
    is_identical(one, other) || imprint::have_one_meaning(one, other)
}

impl Passage {
    fn new(heading: String, name: &str, text: &str) -> Self {
        Self { before: "\n\n".to_owned(), heading, body: format!("\n{text}"), name: name.to_owned(), line: 0 }
    }

    pub fn requirement(name: &str, statement: &str) -> Self {
        Self::new(format!("### Requirement: {name}"), name, statement)
    }

    pub fn scenario(name: &str, text: &str) -> Self {
        Self::new(format!("#### Scenario: {name}"), &unmarked(name), text)
    }

    pub fn text(&self) -> String {
        [&*self.heading, &self.body].concat()
    }

    /// Stands for the body's words, so that a link can tell when its scenario was edited.
    pub fn key(&self) -> String {
        let (mut letters, mut kept, mut is_word) = (Vec::with_capacity(self.body.len()), 0, false);
        for c in self.body.chars() {
            if c.is_ascii_alphanumeric() {
                is_word = true;
                letters.push(c as u8);
            } else if c.is_whitespace() {
                kept = if std::mem::take(&mut is_word) { letters.len() } else { kept };
                letters.truncate(kept);
            } else if !matches!(c, '*' | '_' | '`' | '\\') {
                is_word = is_word || c.is_alphanumeric();
                letters.extend(text::narrow(c).encode_utf8(&mut [0; 4]).bytes());
            }
        }
        let mut key = text::digest(if is_word { &letters } else { &letters[..kept] });
        key.truncate(8);
        key
    }

    /// A scenario as an acceptance item.
    pub fn criterion(&self) -> Criterion {
        let title = self.heading.split_once([':', '：']).map_or(self.heading.trim_start_matches('#'), |(_, rest)| rest);
        let lines = markdown::lines(&self.body).map(|(_, line)| line.text.replace("**", ""));
        let said = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
        Criterion::new(&format!("{}: {said}", title.trim()))
    }

    fn with_ending(&self, ending: &str) -> Self {
        let restyled = |text: &str| text.replace("\r\n", "\n").replace(['\r', '\n'], ending);
        Self { before: restyled(&self.before), body: restyled(&self.body), ..self.clone() }
    }
}

impl Requirement {
    pub fn name(&self) -> &str {
        &self.head.name
    }

    pub fn passages(&self) -> impl Iterator<Item = &Passage> {
        std::iter::once(&self.head).chain(&self.scenarios)
    }

    pub fn text(&self) -> String {
        let scenarios =
            self.scenarios.iter().flat_map(|scenario| [&scenario.before, &scenario.heading, &scenario.body]);
        [&self.head.heading, &self.head.body].into_iter().chain(scenarios).map(String::as_str).collect()
    }

    pub fn scenario(&self, name: &str) -> Option<&Passage> {
        self.scenarios.iter().find(|scenario| is_same_name(&scenario.name, name))
    }

    pub fn rename(&mut self, name: &str) {
        let Passage { heading, name, .. } = Passage::requirement(name, "");
        (self.head.heading, self.head.name) = (heading, name);
    }

    pub fn with_ending(&self, ending: &str) -> Self {
        let scenarios = self.scenarios.iter().map(|scenario| scenario.with_ending(ending)).collect();
        Self { head: self.head.with_ending(ending), scenarios }
    }

    /// Whether the two say the same, whatever they are called.
    pub fn is_like(&self, other: &Self) -> bool {
        let are_alike = |(one, other): (&Passage, &Passage)| one.name == other.name && is_alike(&one.body, &other.body);
        self.scenarios.len() == other.scenarios.len()
            && is_alike(&self.head.body, &other.head.body)
            && self.scenarios.iter().zip(&other.scenarios).all(are_alike)
    }
}
