//! Dependencies between tasks.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::{
    Section, Task, Wave,
    found::{Found, owner, row_id},
    ids::{self, References, TaskIndex, split_at_phrase},
    vocabulary,
};
use crate::{
    base::{
        code::Code,
        graph, limits,
        problem::fail,
        text::folded,
        words::{refusals, tell},
    },
    formats::markdown::{Line, LineKind},
};

pub struct Graph {
    needs: Vec<Vec<usize>>,
    edges: usize,
    /// References to tasks that the plan lacks.
    pub unknown: Vec<String>,
}

impl Graph {
    /// Reads "depends on" in titles, labelled lines, table columns, and lines of the form "T2 depends on T1".
    pub fn read(lines: &[Line], found: &[Found], tasks: &[Task], index: &TaskIndex) -> Self {
        let mut graph = Self { needs: vec![Vec::new(); tasks.len()], edges: 0, unknown: Vec::new() };
        for (at, task) in tasks.iter().enumerate() {
            let title = folded(&task.title);
            if let Some(needed) = ids::before_closing_phrase(&title) {
                graph.add(at, task.line, index.references(needed, false));
            } else if let Some((before, after)) = split_at_phrase(&title) {
                // In running text ("retry after 3 seconds"), only a named reference that follows at once counts.
                let noted = before.trim_end().ends_with(['(', '[']) && !task.title.contains("after");
                if noted || ids::leading(after).is_some_and(|id| id.named) {
                    graph.add(at, task.line, index.references(clause(after), noted));
                }
            }
            for (section, text) in &task.sections {
                if matches!(section, Section::Needs | Section::Dependencies) {
                    // The label's own line, and a list under it. Prose that follows is about something else.
                    let listed = text.lines().skip(1).map_while(|line| line.trim_start().strip_prefix(['-', '*', '+']));
                    for line in
                        text.lines().take(1).map(|line| line.trim_start_matches([' ', '\t', '-', '*'])).chain(listed)
                    {
                        graph.add(at, task.line, index.references(clause(&folded(line)), true));
                    }
                }
            }
        }
        let mut column = None;
        for (at, line) in lines.iter().enumerate() {
            match line.kind {
                LineKind::HeaderRow => {
                    column = line.cells().position(|cell| {
                        matches!(Section::labelled(cell), Some(Section::Needs | Section::Dependencies))
                    });
                }
                LineKind::Row => {
                    let task = line.cells().next().and_then(row_id).and_then(|id| index.find(id));
                    if let (Some(task), Some(cell)) = (task, column.and_then(|column| line.cells().nth(column))) {
                        graph.add(task, line.number, index.references(clause(&folded(cell)), true));
                    }
                }
                LineKind::Item | LineKind::Text if owner(found, at).is_none() => {
                    let statement = folded(line.text);
                    if let Some((subject, object)) = split_at_phrase(&statement)
                        && let Some(id) = ids::leading(subject).filter(|id| id.named && id.rest.is_empty())
                        && let Some(task) = index.find(id.id)
                    {
                        graph.add(task, line.number, index.references(clause(object), false));
                    }
                }
                _ => {}
            }
        }
        graph
    }

    /// For tasks that list the ids of those that they need.
    pub fn declared(tasks: &[Task]) -> Self {
        let mut graph = Self { needs: vec![Vec::new(); tasks.len()], edges: 0, unknown: Vec::new() };
        let places: HashMap<_, _> = tasks.iter().enumerate().rev().map(|(at, task)| (&task.id, at)).collect();
        for (at, task) in tasks.iter().enumerate() {
            let known =
                task.needs.iter().filter_map(|need| places.get(need).copied()).filter(|&need| need != at).collect();
            let unknown = task.needs.iter().filter(|need| !places.contains_key(need)).cloned().collect();
            graph.add(at, task.line, References { tasks: known, unknown });
        }
        graph
    }

    fn add(&mut self, task: usize, line: usize, references: References) {
        self.edges += references.tasks.len();
        if self.edges > limits::DEPENDENCIES {
            return;
        }
        // A range such as "T1-T9" may well span the task that needs it.
        let spans_itself = references.tasks.len() > 1;
        let needs = &mut self.needs[task];
        needs.extend(references.tasks.into_iter().filter(|&need| !(spans_itself && need == task)));
        needs.sort_unstable();
        needs.dedup();
        let unknown = references.unknown.iter().map(|id| tell!(unknown_need, line, id));
        self.unknown.extend(unknown);
    }

    /// A few remarks in a plan that is written in order do not say that all its other tasks can start at once.
    fn is_incidental(&self) -> bool {
        let edges =
            || self.needs.iter().enumerate().flat_map(|(task, needs)| needs.iter().map(move |&need| (task, need)));
        let involved: HashSet<_> = edges().flat_map(<[usize; 2]>::from).collect();
        involved.len() * 2 < self.needs.len() && edges().all(|(task, need)| need < task)
    }

    /// Layers of the dependencies, or else one task a wave.
    pub fn layers(&self, tasks: &[Task], file: &str) -> Result<Vec<Wave>> {
        if self.edges > limits::DEPENDENCIES {
            let message = format!("{file} declares more dependencies than the limit of 1,000,000");
            return fail(Code::TooLarge, message, "Group the tasks under wave headings instead.");
        }
        let layers = match graph::layers(&self.needs) {
            Ok(_) if self.is_incidental() => (0..tasks.len()).map(|task| vec![task]).collect(),
            Ok(layers) => layers,
            Err(cycle) => {
                let path = cycle.iter().map(|&task| tasks[task].id.as_str()).collect::<Vec<_>>().join(" → ");
                let message = tell!(task_cycle, file, tasks[cycle[0]].line, path);
                return fail(Code::PlanCycle, message, refusals().break_cycle);
            }
        };
        Ok(layers.into_iter().map(|tasks| Wave { title: String::new(), tasks }).collect())
    }

    pub fn remarks(&self, tasks: &[Task], waves: &[Wave]) -> Vec<String> {
        let mut wave_of = vec![0; tasks.len()];
        for (number, wave) in waves.iter().enumerate() {
            wave.tasks.iter().for_each(|&task| wave_of[task] = number);
        }
        let backward = tasks.iter().enumerate().filter_map(|(at, task)| {
            let later = self.needs[at].iter().find(|&&need| wave_of[need] > wave_of[at])?;
            Some(format!("line {}: task {} needs {}, which is in a later wave", task.line, task.id, tasks[*later].id))
        });
        self.unknown.iter().cloned().chain(backward).collect()
    }

    pub fn record(&self, tasks: &mut [Task]) {
        for (at, needs) in self.needs.iter().enumerate() {
            tasks[at].needs = needs.iter().map(|&need| tasks[need].id.clone()).collect();
        }
    }
}

/// The references proper, without a remark after them such as "(but T4 can start)" or "; blocks T9".
fn clause(text: &str) -> &str {
    let text = text.trim_start_matches([' ', ':', '(']);
    if vocabulary::all(|words| words.none).any(|word| text.starts_with(word)) {
        return "";
    }
    let end = [";", ". ", "|", " block", "parallel", "并行"].iter().filter_map(|stop| text.find(stop)).min();
    &text[..end.unwrap_or(text.len())]
}
