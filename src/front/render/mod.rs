//! Turning the engine's values into text or JSON. Nothing here prints.

mod audit;
pub mod github;
mod history;
mod listing;
mod outcome;
mod proof;
mod report;
mod spec;
mod status;
mod testing;

use std::borrow::Cow;

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

pub use self::{listing::mermaid, spec::WholeSpec, status::one_line};
use crate::{
    base::{
        invocation::Invocation,
        phrase::{Phrase, say},
        problem::Problem,
        syntax, text,
    },
    engine::notice::Exit,
};

/// A value that a front end can show.
pub trait Render: Serialize {
    fn text(&self) -> Phrase;

    fn exit(&self) -> Exit {
        Exit::Success
    }

    /// Lines for stderr.
    fn remarks(&self) -> Vec<Phrase> {
        Vec::new()
    }
}

#[derive(Debug, Default)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub exit: Exit,
}

/// How a front end shows values.
#[derive(Clone, Copy)]
pub enum Format {
    Json,
    /// With each command spelled by this function.
    Text(fn(&Invocation) -> String),
}

impl Format {
    pub const SHELL: Self = Self::Text(Invocation::to_string);

    pub fn is_json(self) -> bool {
        matches!(self, Self::Json)
    }
}

impl Output {
    /// Whatever users wrote is inert in every format.
    pub fn of(value: &impl Render, format: Format) -> Self {
        let exit = value.exit();
        let ended = |phrase: Phrase| {
            let mut text = if let Format::Text(spell) = format { phrase.spelled(spell) } else { phrase.to_string() };
            if text.is_empty() {
                return text;
            }
            text.truncate(text.trim_end_matches('\n').len());
            if let Cow::Owned(spelled_out) = text::inert(&text) { spelled_out + "\n" } else { text + "\n" }
        };
        let stdout = if format.is_json() { text::inert_json(syntax::json(value)) + "\n" } else { ended(value.text()) };
        let is_in_stdout = format.is_json() && exit == Exit::Error;
        let stderr = if is_in_stdout { String::new() } else { ended(Phrase::lines(value.remarks())) };
        Self { stdout, stderr, exit }
    }
}

fn warned<'a, T: 'a>(warnings: impl IntoIterator<Item = &'a T>) -> Vec<Phrase>
where
    &'a T: Into<Phrase>,
{
    warnings.into_iter().map(|warning| say!("⚠ {0}", warning.into().line(1000))).collect()
}

fn bar(done: usize, total: usize) -> String {
    let filled = (done * 10).checked_div(total).unwrap_or(0);
    format!("[{}{}] {done}/{total}", "█".repeat(filled), "░".repeat(10 - filled))
}

/// Rows with their columns lined up by display width.
fn table(rows: &[Vec<String>]) -> Vec<String> {
    let mut widths: Vec<usize> = Vec::new();
    for row in rows {
        widths.resize(widths.len().max(row.len()), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.width().max(*width);
        }
    }
    let line = |row: &Vec<String>| {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(&widths).filter(|(_, width)| **width > 0) {
            line.push_str(cell);
            line.extend(std::iter::repeat_n(' ', width + 2 - cell.width()));
        }
        line.truncate(line.trim_end().len());
        line
    };
    rows.iter().map(line).collect()
}

fn problems(problems: &[Problem]) -> Vec<Phrase> {
    problems.iter().map(Problem::explained).collect()
}
