//! The JSON that `decide` takes.

use std::{collections::HashSet, fmt, ops::RangeInclusive};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::{
    code::Code,
    files, limits, name,
    phrase::say,
    problem::{fail, suggest},
    project::Project,
    syntax,
    text::{self, narrow},
};

const SHAPE: &str =
    r#"{"items":[{"id":1,"title":"…","options":[{"value":"a","label":"…"},{"value":"b","label":"…"}]}]}"#;

/// A location is known by so many of its lines, and looked for so far away.
const MOST_FOLLOWED: usize = 40;
const FARTHEST: usize = 20_000;

/// Kept as the asker wrote it, so that a numeric id comes back as a number.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a whole number or a name")]
pub enum QuestionId {
    Number(u64),
    Name(String),
}

impl Default for QuestionId {
    fn default() -> Self {
        Self::Number(0)
    }
}

impl fmt::Display for QuestionId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Name(name) => name.fmt(formatter),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Location {
    #[serde(default)]
    pub file: String,
    pub start: usize,
    pub end: Option<usize>,
    /// A digest of those lines as they were when the question was asked.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub lines: String,
}

impl Location {
    fn count(&self) -> usize {
        self.end.unwrap_or(self.start).saturating_sub(self.start) + 1
    }

    fn digest(lines: &[&str]) -> String {
        text::digest(lines.iter().map(|line| line.trim()).collect::<Vec<_>>().join("\n"))
    }

    fn at<'a>(&self, lines: &'a [&'a str], start: usize) -> &'a [&'a str] {
        let rest = lines.get(start.saturating_sub(1)..).unwrap_or_default();
        &rest[..rest.len().min(self.count()).min(MOST_FOLLOWED)]
    }

    /// Where its lines are in the file now: the nearest place that has them, if any does.
    pub fn follow(&self, source: &str) -> Option<RangeInclusive<usize>> {
        let lines: Vec<_> = source.lines().collect();
        let is_there = |start: &usize| self.lines.is_empty() || Self::digest(self.at(&lines, *start)) == self.lines;
        let around =
            (0..=lines.len().min(FARTHEST)).flat_map(|by| [self.start.checked_add(by), self.start.checked_sub(by)]);
        let start = around.flatten().filter(|start| *start > 0).find(is_there)?;
        Some(start..=start.saturating_add(self.count() - 1))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Input {
    task: Option<String>,
    source: Option<String>,
    items: Vec<Item>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Item {
    pub id: QuestionId,
    pub title: String,
    pub context: Option<String>,
    /// The work that it is part of, which the input gives once for all.
    #[serde(skip)]
    pub task: String,
    pub location: Option<Location>,
    pub options: Vec<Offer>,
    pub recommend: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Offer {
    pub value: String,
    pub label: Option<String>,
    pub score: Option<serde_json::Number>,
    #[serde(default)]
    pub pros: Vec<String>,
    #[serde(default)]
    pub cons: Vec<String>,
}

/// Whether `decide` was given the questions themselves, and not the name of a file.
pub fn is_inline(given: &str) -> bool {
    given.contains('\n')
        || unfenced(given).trim_start().starts_with(|c| matches!(narrow(c), '{' | '['))
        || given.starts_with("/*")
}

/// Agents often put it in a code fence, with a word ahead of that.
fn unfenced(given: &str) -> &str {
    let fenced = given.split_once("```").filter(|(before, _)| !before.contains(|c| narrow(c) == '{'));
    let inside = fenced.map(|(_, rest)| rest.trim_start_matches(|c: char| c == '`' || c.is_ascii_alphanumeric()));
    inside.map_or(given, |inside| inside.rsplit_once("```").map_or(inside, |(json, _)| json.trim_end_matches('`')))
}

/// `folder` is the change's, relative to the project: a location may name one of its documents by file name.
pub fn read(json: &str, project: &Project, folder: &str) -> Result<Vec<Item>> {
    limits::QUESTIONS.admit("the questions' JSON", json.len())?;
    let json = syntax::straighten(unfenced(json));
    let value: serde_json::Value = match syntax::loose_json(&json) {
        Ok(value) => value.into(),
        Err(cause) => return wrong("input", &cause, &format!("Give one JSON object. The shape is {SHAPE}")),
    };
    let input: Input = serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error.path().to_string();
        let mut problem =
            syntax::explain(Code::BadQuestions, if path == "." { "input" } else { &path }, &error.inner().to_string());
        if !problem.fix.to_string().starts_with("Did") {
            problem.fix = say!("The shape is {0}", SHAPE);
        }
        problem
    })?;

    if input.items.is_empty() {
        return wrong("items", "there is no question", &format!("The shape is {SHAPE}"));
    }
    let mut ids = HashSet::new();
    let read_item = |(at, item): (usize, Item)| {
        let path = format!("items[{at}]");
        if !ids.insert(item.id.to_string()) {
            return wrong(&format!("{path}.id"), "another item has this id", "Give each item its own.");
        }
        validate(&item, &path)?;
        let located = |mut location: Location| {
            if location.file.is_empty() {
                location.file = input.source.clone().unwrap_or_default();
            }
            locate(&location, project, folder, &format!("{path}.location"))
        };
        let location = item.location.map(located).transpose()?;
        Ok(Item { task: input.task.clone().unwrap_or_default(), location, ..item })
    };
    input.items.into_iter().enumerate().map(read_item).collect()
}

fn wrong<T>(path: &str, message: &str, fix: &str) -> Result<T> {
    fail(Code::BadQuestions, format!("{path}: {message}"), fix)
}

fn validate(item: &Item, path: &str) -> Result<()> {
    if !name::is_valid(&item.id.to_string()) {
        return wrong(&format!("{path}.id"), "this is neither a number nor a name", name::RULE);
    }
    if item.title.trim().is_empty() {
        return wrong(&format!("{path}.title"), "it is empty", "State the question.");
    }
    if item.options.len() < 2 {
        return wrong(&format!("{path}.options"), "a question needs two or more options", "Add the alternatives.");
    }
    let mut values = HashSet::new();
    for (at, offer) in item.options.iter().enumerate() {
        let value = format!("{path}.options[{at}].value");
        if !offer.value.starts_with(char::is_alphanumeric)
            || offer.value.len() > 200
            || offer.value.contains(|c: char| c.is_control() || c == '`')
        {
            return wrong(
                &value,
                "it must be one short line that starts with a letter or digit",
                "Put the rest in `label`.",
            );
        }
        if !values.insert(&offer.value) {
            return wrong(&value, "another option has this value", "Give each option its own.");
        }
        if offer
            .score
            .as_ref()
            .and_then(serde_json::Number::as_f64)
            .is_some_and(|score| !(0.0..=100.0).contains(&score))
        {
            return wrong(&format!("{path}.options[{at}].score"), "it is out of range", "Give a score from 0 to 100.");
        }
    }
    match item.recommend.as_ref().filter(|value| !values.contains(value)) {
        Some(value) => {
            let fix = suggest(value, item.options.iter().map(|offer| &offer.value));
            wrong(&format!("{path}.recommend"), "it names no option", &fix)
        }
        None => Ok(()),
    }
}

/// Makes the file relative to the project, so that no absolute path enters the journal.
fn locate(location: &Location, project: &Project, folder: &str, path: &str) -> Result<Location> {
    if location.start == 0 || location.end.is_some_and(|end| end < location.start) {
        return wrong(path, "the lines are out of order", "Count from 1, with `end` not before `start`.");
    }
    let found = project.contained(&location.file).or_else(|| project.contained(format!("{folder}/{}", location.file)));
    let root = std::fs::canonicalize(&project.root)?;
    let source = found.as_ref().and_then(|found| files::read(found, limits::DOCUMENT).ok()?).unwrap_or_default();
    let lines = Location::digest(location.at(&source.lines().collect::<Vec<_>>(), location.start));
    match found.as_ref().and_then(|found| found.strip_prefix(root).ok()) {
        Some(file) => Ok(Location { file: files::slashed(file), lines, ..*location }),
        None => {
            wrong(&format!("{path}.file"), "this is no file inside the project", "Give a path from the project's root.")
        }
    }
}
