//! Plans: tasks and waves, read from what people and other tools write.

mod boxless;
mod finding;
mod found;
mod headings;
mod ids;
mod listed;
mod needs;
mod sections;
mod task;
mod tick;
mod vocabulary;
mod waves;

use std::{
    collections::HashSet,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use self::{found::Found, task::assign_keys};
pub use self::{
    listed::cursor,
    sections::Section,
    task::{Task, Wave, stands_for},
    tick::{tick, with_ticks},
};
use crate::{
    base::{
        code::Code,
        files, limits,
        problem::fail,
        text,
        words::{refusals, tell},
    },
    formats::markdown::{self, conflict},
};

/// The names that a change's plan can have, in order of preference.
pub const FILES: [&str; 3] = ["plan.md", "tasks.md", "tasks.json"];

/// A cursor keeps a copy, without the tasks' text, so that a call need not read the Markdown again.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    /// The name of the file that holds the tasks' boxes.
    pub file: String,
    pub tasks: Vec<Task>,
    pub waves: Vec<Wave>,
    /// What was left out or guessed, each with its line.
    pub warnings: Vec<String>,
    /// The text of every "new dependencies" section.
    pub packages: String,
    /// The text of every "changed tests" section.
    pub changed_tests: String,
    /// What ticks a task, where that is no `x`. It is only in a plan that was just read.
    #[serde(skip)]
    pub mark: &'static str,
}

fn require_some(tasks: usize, file: &str, warnings: &[String]) -> Result<()> {
    if tasks == 0 {
        let skipped = warnings.first().map_or_default(|warning| format!(" ({warning})"));
        return fail(Code::BadPlan, tell!(no_tasks, file, skipped), refusals().plan_format);
    }
    if tasks > limits::TASKS {
        return fail(Code::TooLarge, tell!(too_many_tasks, file, tasks), refusals().split_work);
    }
    Ok(())
}

impl Plan {
    /// The plan in a change's folder, if it has one.
    pub fn find(folder: &Path) -> Option<PathBuf> {
        FILES.iter().map(|name| folder.join(name)).find(|path| path.exists())
    }

    /// Changes whenever reading the folder's plan could give another result.
    pub fn digest(folder: &Path) -> String {
        let mut content = env!("CARGO_PKG_VERSION").as_bytes().to_vec();
        for name in FILES {
            let read = File::open(folder.join(name))
                .and_then(|file| file.take(limits::DOCUMENT.bytes as u64 + 1).read_to_end(&mut content));
            content.extend(format!("{:?}", read.ok()).bytes());
        }
        text::digest(content)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let mut plan = Self::read_alone(path)?;
        let registry = path.with_file_name(FILES[1]);
        if plan.tasks.iter().all(|task| task.title.is_empty()) && registry != path && registry.exists() {
            plan.describe_from(Self::read_alone(&registry)?);
        }
        Ok(plan)
    }

    fn read_alone(path: &Path) -> Result<Self> {
        let plan = Self::parse(&files::read_required(path, limits::DOCUMENT)?, &files::label(path))?;
        Ok(Self { file: path.file_name().unwrap_or_default().to_string_lossy().into_owned(), ..plan })
    }

    pub fn parse(source: &str, file: &str) -> Result<Self> {
        if let Some(conflict) = conflict::find(source).iter().min_by_key(|conflict| conflict.is_of_ticks()) {
            return Err(conflict.problem(file).into());
        }
        let outline = markdown::outline(source);
        let lines = &outline.lines;
        if let Some(listed) = listed::read(source, lines, file)? {
            return Self::of_list(listed, file);
        }
        let hides_tasks = |&at: &usize| lines[at..].iter().any(|line| finding::looks_like_one(line.raw));
        if let Some(at) = outline.unclosed_fence.filter(hides_tasks) {
            let message = tell!(open_fence, file, at + 1);
            return fail(Code::BadPlan, message, refusals().close_fence);
        }
        let headings = headings::Headings::of(lines);
        let mut warnings = Vec::new();
        let mut found = finding::find(lines, &headings, &mut warnings);
        require_some(found.len(), file, &warnings)?;
        let index = ids::TaskIndex::of(found.iter().map(|task| task.id.as_deref()));
        finding::adopt_listed_boxes(lines, &index, &mut found);
        let mut tasks: Vec<Task> = found.iter().enumerate().map(|(at, task)| task.read(lines, at)).collect();
        boxless::heed_check_marks(lines, &index, &mut tasks, &mut warnings);
        let graph = needs::Graph::read(lines, &found, &tasks, &index);
        let layers = graph.layers(&tasks, file)?;
        let waves = waves::group(lines, &headings, &found, &index, &mut warnings);
        if let (None, Some(unknown)) = (&waves, graph.unknown.first()) {
            return fail(Code::BadPlan, format!("{file}, {unknown}"), refusals().name_task);
        }
        let waves = waves.unwrap_or(layers);
        warnings.extend(graph.remarks(&tasks, &waves));
        graph.record(&mut tasks);
        assign_keys(&mut tasks, found.iter().map(Found::former_title));
        for task in &mut tasks {
            task.verification = text::line(&task.section(Section::Verification), 240);
        }
        let [packages, changed_tests] =
            [Section::Dependencies, Section::ChangedTests].map(|section| sections::gathered(lines, section));
        Ok(Self { tasks, waves, warnings, packages, changed_tests, ..Self::default() })
    }

    fn of_list(listed::Listed { mut tasks, mark, mut warnings }: listed::Listed, file: &str) -> Result<Self> {
        require_some(tasks.len(), file, &warnings)?;
        let graph = needs::Graph::declared(&tasks);
        let (waves, titles): (_, Vec<_>) =
            (graph.layers(&tasks, file)?, tasks.iter().map(|task| task.title.clone()).collect());
        warnings.extend(graph.remarks(&tasks, &waves));
        graph.record(&mut tasks);
        assign_keys(&mut tasks, titles.iter().map(String::as_str));
        for task in &mut tasks {
            task.verification = text::line(&task.section(Section::Verification), 240);
        }
        Ok(Self { tasks, waves, warnings, mark, ..Self::default() })
    }

    /// Gives each task its former key, where a journal knows it by that.
    pub fn known_by(mut self, is_known: impl Fn(&str) -> bool) -> Self {
        let taken: HashSet<_> = self.tasks.iter().map(|task| task.key.clone()).collect();
        for task in &mut self.tasks {
            if let Some(key) = task.former_key.take_if(|key| is_known(key) && !taken.contains(key)) {
                task.key = key;
            }
        }
        self
    }

    /// Fills a plan of bare references from the file that describes those tasks.
    fn describe_from(&mut self, registry: Self) {
        let index = ids::TaskIndex::of(registry.tasks.iter().map(|task| Some(task.id.as_str())));
        for task in &mut self.tasks {
            task.boxes.clear();
            if let Some(at) = index.find(&task.id) {
                *task = registry.tasks[at].clone();
            }
        }
        let placed = ids::TaskIndex::of(self.tasks.iter().map(|task| Some(task.id.as_str())));
        for task in registry.tasks.into_iter().filter(|task| placed.find(&task.id).is_none()) {
            self.warnings
                .push(format!("{} line {}: task {} is in no wave, so it runs last", FILES[1], task.line, task.id));
            self.waves.push(Wave { title: String::new(), tasks: vec![self.tasks.len()] });
            self.tasks.push(task);
        }
        self.packages.push_str(&registry.packages);
        self.changed_tests.push_str(&registry.changed_tests);
        self.file = registry.file;
    }
}
