//! Times whole calls beside `git rev-parse --git-dir`. `cargo bench --bench calls -- NAME` runs the parts so named.

mod jobs;
mod knowledge;
mod page;
mod plans;
mod projects;
mod proofs;
mod runs;
mod servers;
mod specs;
mod timing;

use std::{fs, path::Path};

use projects::{add_changes, add_events, repository, spec_until, write};
use timing::{beside_git, command, expecting, medians, peak_megabytes, run};

const ROUNDS: usize = 300;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if let [flag, line] = &arguments[..]
        && flag == "--peak"
    {
        return timing::print_peak(line);
    }
    timing::install();
    let parts: [(&str, fn()); 12] = [
        ("steps", steps),
        ("scan", scan),
        ("output", output),
        ("runs", runs::runs),
        ("proofs", proofs::proofs),
        ("list", list),
        ("page", page::page),
        ("specs", specs::specs),
        ("knowledge", knowledge::knowledge),
        ("plans", plans::plans),
        ("jobs", jobs::jobs),
        ("growth", growth),
    ];
    for (name, part) in parts {
        if arguments.is_empty() || arguments.iter().any(|wanted| wanted == name) {
            println!("\n## {name}");
            part();
        }
    }
}

fn steps() {
    let cases = [
        ("first step", "brainstorm", "status", false),
        ("step 26, with a plan and five approved documents", "execute", "context", false),
        ("the same, with 100,000 events, 300 commits and 1,000 other changes", "execute", "context", true),
        ("a step that checks the work tree, in a small repository", "verify", "design", false),
        ("the same, where the prompt itself lists the changed files", "verify", "status", false),
    ];
    for (title, stage, step, large) in cases {
        let project = repository();
        let folder = project.path();
        spec_until(folder, &format!("{stage}/{step}"));
        if large {
            add_events(folder, 100_000);
            projects::add_commits(folder, 300);
            add_changes(folder, 1000);
        }
        println!("\n| {title} | median | to git |\n|---|---|---|");
        for line in ["run STAGE", "run", "run STAGE --status", "status", "status --line", "brief", "decide result"] {
            let line = line.replace("STAGE", stage);
            beside_git(&format!("`{line}`"), folder, ROUNDS, &mut || run(folder, &format!("steprail {line}")));
        }
        for moment in ["start", "stop", "edit"] {
            beside_git(&format!("`hook claude {moment}`"), folder, ROUNDS, &mut || timing::hook(folder, moment));
        }
        let mut server = servers::Mcp::start(folder);
        beside_git("MCP `run`", folder, ROUNDS, &mut || server.call("run", &format!(r#"{{"stage":"{stage}"}}"#)));
        beside_git("MCP `run` with `done`", folder, ROUNDS, &mut || {
            let took =
                server.call("run", &format!(r#"{{"stage":"{stage}","done":true,"output":"What the step found"}}"#));
            server.call("run", &format!(r#"{{"stage":"{stage}","back":"{step}","output":"again"}}"#));
            took
        });
        let done = format!("steprail run {stage} --done --step {step} --output 'What the step found'");
        let back = format!("steprail run {stage} --back {step} --output again");
        beside_git("`--done`", folder, ROUNDS, &mut || {
            let took = run(folder, &done);
            run(folder, &back);
            took
        });
        beside_git("`--done`, first after a commit", folder, 30, &mut || {
            projects::commit(folder);
            let took = run(folder, &done);
            run(folder, &back);
            took
        });
        println!("| peak memory of `--done` | {} MB | |", peak_megabytes(folder, &done));
    }
}

fn scan() {
    println!("\n| one scan | `git status` | `steprail check` | ratio | peak memory |\n|---|---|---|---|---|");
    for files in [20, 2_000, 50_000] {
        let project = projects::many_files(files);
        let folder = project.path();
        write(
            folder,
            ".steprail/stages/edit.toml",
            "title = 'Edit'\n[[steps]]\nid = 'edit'\nname = 'Edit'\nprompt = 'Edit.'\nchecks = [{ changed = '**' }]",
        );
        run(folder, "steprail run edit");
        write(folder, "src/0/0/file0.rs", "edited");
        let compare = |case: &str| {
            let [git, own] =
                medians(20, [&mut || run(folder, "git status --porcelain"), &mut || run(folder, "steprail check")]);
            let peak = peak_megabytes(folder, "steprail check");
            println!("| {case} | {git:.1} ms | {own:.1} ms | {:.2}x | {peak} MB |", own / git);
        };
        for state in ["edited", "staged"] {
            compare(&format!("{files} files, one {state}"));
            run(folder, "git add --update");
        }
        // Where git tracks a file in each folder, `git status` too must list every other one.
        for (at, file) in projects::paths(files).enumerate() {
            write(folder, &format!("{file}.new"), &at.to_string());
        }
        std::thread::sleep(std::time::Duration::from_secs(2));
        compare(&format!("{files} files, and as many untracked"));
    }
}

fn output() {
    let project = repository();
    run(project.path(), "steprail config set commands.test 'yes a line of test output | head -c 1000000000'");
    println!("\nPeak memory while a test command prints 1 GB: {} MB", peak_megabytes(project.path(), "steprail test"));
}

fn list() {
    let project = repository();
    let folder = project.path();
    add_changes(folder, 1000);
    println!("\n| 1,000 changes | median | to git |\n|---|---|---|");
    beside_git("`change list`", folder, 50, &mut || run(folder, "steprail change list"));
    let page = servers::Page::start(folder);
    beside_git("the page's overview", folder, 50, &mut || page.overview());
    drop(page);
    let mut cold = || {
        fs::remove_dir_all(folder.join(".steprail/.runtime")).expect("a runtime folder");
        run(folder, "steprail change list")
    };
    beside_git("`change list`, first in a fresh clone", folder, 10, &mut cold);
    if command(folder, "openspec --version").status().is_err() {
        return println!("`openspec` is not on the PATH, so it is not compared.");
    }
    let peer = projects::openspec(1000);
    beside_git("`openspec list`", folder, 10, &mut || run(peer.path(), "openspec list"));
    let [own, theirs] =
        medians(10, [&mut || run(folder, "steprail change list"), &mut || run(peer.path(), "openspec list")]);
    println!("| `openspec list` over `change list` | | {:.0}x |", theirs / own);
}

fn growth() {
    println!("\n| work | input | ten times the input | ratio |\n|---|---|---|---|");
    let compare = |label: &str, folders: [&Path; 2], job: &dyn Fn(&Path) -> std::time::Duration| {
        let [small, large] = medians(7, [&mut || job(folders[0]), &mut || job(folders[1])]);
        println!("| {label} | {small:.1} ms | {large:.1} ms | {:.1}x |", large / small);
    };
    let projects = [1, 10].map(|scale| {
        let project = repository();
        spec_until(project.path(), "the end");
        add_events(project.path(), 10_000 * scale);
        add_changes(project.path(), 1000 * scale);
        write(project.path(), ".steprail/large.md", &projects::plan(1000 * scale));
        project
    });
    let folders = [projects[0].path(), projects[1].path()];
    compare("rebuilding the cursor, 10,000 events", folders, &|folder| {
        let journal = fs::File::options().append(true).open(folder.join(".steprail/changes/work/journal.jsonl"));
        journal.and_then(|journal| journal.set_modified(std::time::SystemTime::now())).expect("a journal");
        expecting(&mut command(folder, "steprail run archive --status"), &[0])
    });
    for (label, line) in [
        ("`log`, 10,000 events", "log"),
        ("`audit`, 10,000 events", "audit"),
        ("`change schedule`, 1,000 changes", "change schedule"),
        ("`tasks`, 1,000 tasks", "tasks .steprail/large.md --json"),
    ] {
        compare(label, folders, &|folder| run(folder, &format!("steprail {line}")));
    }
}
