//! Reading a plan of each kind.

use std::path::Path;

use crate::{
    projects::{self, repository, write},
    timing::{medians, run},
};

fn each(tasks: usize, written: impl Fn(usize) -> String) -> Vec<String> {
    (1..=tasks).map(written).collect()
}

fn kinds(tasks: usize) -> [(&'static str, &'static str, String); 5] {
    let todos = each(tasks, |n| format!("  - id: part-{n}\n    content: \"Build part {n}\"\n    status: pending\n"));
    let elements = each(tasks, |n| {
        format!(
            "<task type=\"auto\">\n<name>Part {n}</name>\n<files>src/{n}.rs</files>\n<action>Build it</action>\n</task>\n"
        )
    });
    let objects = each(tasks, |n| {
        let needs = if n > 1 { (n / 2).to_string() } else { String::new() };
        format!(r#"{{"id": {n}, "title": "Build part {n}", "status": "pending", "dependencies": [{needs}]}}"#)
    });
    let phases = each(tasks, |n| format!("## Phase {n}: Part {n}\n\nBuild it in `src/{n}.rs`, and test it.\n\n"));
    [
        ("Markdown with boxes", "boxes.md", projects::plan(tasks)),
        ("Numbered phases", "phases.md", phases.concat()),
        ("Cursor", "cursor.plan.md", format!("---\nname: Parts\ntodos:\n{}---\n", todos.concat())),
        ("GSD", "01-PLAN.md", format!("<tasks>\n{}</tasks>\n", elements.concat())),
        ("task-master", "tasks.json", format!("{{\"tasks\": [\n{}\n]}}", objects.join(",\n"))),
    ]
}

pub fn plans() {
    println!("\n| `tasks` | 10 tasks | 500 | 5,000 |\n|---|---|---|---|");
    let projects = [10, 500, 5_000].map(|tasks| {
        let project = repository();
        for (_, file, content) in kinds(tasks) {
            write(project.path(), file, &content);
        }
        project
    });
    for (label, file, _) in kinds(0) {
        let read = |folder: &Path| run(folder, &format!("steprail tasks {file} --json"));
        let [small, medium, large] = projects.each_ref().map(|project| medians(9, [&mut || read(project.path())])[0]);
        println!("| {label} | {small:.1} ms | {medium:.1} ms | {large:.1} ms |");
    }
}
