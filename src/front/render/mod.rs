//! Turning the engine's values into text or JSON. Nothing here prints.

mod history;
mod listing;
mod outcome;
mod report;
mod status;

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

pub use self::{listing::mermaid, status::one_line};
use crate::{
    base::{problem::Problem, syntax, text},
    engine::notice::Exit,
};

/// A value that a front end can show.
pub trait Render: Serialize {
    fn text(&self) -> String;

    fn exit(&self) -> Exit {
        Exit::Success
    }

    /// Lines for stderr.
    fn remarks(&self) -> Vec<String> {
        Vec::new()
    }
}

#[derive(Debug, Default)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub exit: Exit,
}

impl Output {
    /// Whatever users wrote is inert in both forms.
    pub fn of(value: &impl Render, json: bool) -> Self {
        let exit = value.exit();
        let ended = |text: String| {
            if text.is_empty() { text } else { text::inert(text.trim_end_matches('\n')).into_owned() + "\n" }
        };
        let stdout = if json { text::inert_json(syntax::json(value)) + "\n" } else { ended(value.text()) };
        let stderr = if json && exit == Exit::Error { String::new() } else { ended(value.remarks().join("\n")) };
        Self { stdout, stderr, exit }
    }
}

fn warned(warnings: &[String]) -> Vec<String> {
    warnings.iter().map(|warning| format!("⚠ {}", text::line(warning, 1000))).collect()
}

/// Cause, evidence, then fix. Quoted output is marked, so that it cannot pass for a command of ours.
fn problems(problems: &[Problem]) -> Vec<String> {
    let mut lines = Vec::new();
    for problem in problems {
        lines.push(format!("✗ {}", text::line(&problem.message, 2000)));
        lines.extend(problem.detail.iter().map(|line| format!("  | {}", line.replace('\n', " "))));
        lines.push(format!("  Fix: {}", text::line(&problem.fix, 2000)));
    }
    lines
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
