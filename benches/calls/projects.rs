//! The projects that are timed.

use std::{fmt::Write as _, fs, io::Write as _, path::Path};

use tempfile::TempDir;

use crate::timing::{command, expecting, run};

pub fn write(folder: &Path, file: &str, content: &str) {
    let path = folder.join(file);
    fs::create_dir_all(path.parent().expect("a folder"))
        .and_then(|()| fs::write(path, content))
        .expect("a writable folder");
}

pub fn commit(folder: &Path) {
    run(folder, "git add --all");
    run(
        folder,
        "git -c user.name=Bench -c user.email=bench@example.com -c gc.auto=0 commit --quiet --allow-empty --message work",
    );
}

pub fn repository() -> TempDir {
    let folder = TempDir::new().expect("a temporary folder");
    run(folder.path(), "git init --quiet");
    run(folder.path(), "steprail config set commands.test 'git --version'");
    commit(folder.path());
    folder
}

pub fn plan(tasks: usize) -> String {
    (1..=tasks).fold(String::new(), |mut plan, task| {
        if task % 4 == 1 {
            writeln!(plan, "\n## Wave {}", task / 4 + 1).unwrap();
        }
        let steps = "  - Steps: write the test, see it fail, then write the least code that passes";
        writeln!(
            plan,
            "- [ ] T{task} Build part {task}\n  - Files: `src/part{task}.rs`\n{steps}\n  - Verification: its test"
        )
        .unwrap();
        plan
    })
}

pub fn state(folder: &Path) -> serde_json::Value {
    let output = command(folder, "steprail run --json").stdout(std::process::Stdio::piped()).output().expect("it runs");
    serde_json::from_slice(&output.stdout).expect("JSON")
}

/// A `spec` change, honestly taken as far as `stop`, with a twelve-task plan and about 3 KB in each document.
pub fn spec_until(folder: &Path, stop: &str) {
    run(folder, "steprail start work --flow spec --goal 'Let users sign in with a password'");
    let prose = "A sentence of the kind that a design holds, with a `name` and [a link](a.md) in it.\n".repeat(8);
    for turn in 0.. {
        let state = state(folder);
        let (Some(stage), Some(step)) = (state["stage"].as_str(), state["step"]["id"].as_str()) else { return };
        let key = format!("{stage}/{step}");
        if key.starts_with(stop) {
            return;
        }
        for entry in fs::read_dir(folder.join(".steprail/changes/work")).expect("the change").flatten() {
            let skeleton = fs::read_to_string(entry.path()).expect("text");
            if skeleton.starts_with("---") && skeleton.len() < 300 {
                let filled: String = skeleton
                    .lines()
                    .flat_map(|line| [line, "\n", if line.starts_with("##") { &prose } else { "" }])
                    .collect();
                let tasks = if ["plan.md", "tasks.md"].iter().any(|name| entry.file_name() == *name) {
                    plan(12)
                } else {
                    String::new()
                };
                fs::write(entry.path(), filled + &tasks).expect("a writable document");
            }
        }
        if step.starts_with("wave") {
            write(folder, &format!("src/{turn}.txt"), "work");
        }
        let verdict = if key == "verify/report" { "--verdict pass" } else { "" };
        run(
            folder,
            &match state["questions"][0]["id"].as_str() {
                Some(id) => format!("steprail answer {id} approve --note 'Go ahead'"),
                None => format!(
                    "steprail run {stage} --done --no-change 'It is only timed' {verdict} --output 'A summary of about the length that an agent writes for a step'"
                ),
            },
        );
    }
}

pub fn add_events(folder: &Path, events: usize) {
    let mut journal =
        fs::File::options().append(true).open(folder.join(".steprail/changes/work/journal.jsonl")).expect("a journal");
    let line = |id| {
        format!(
            "{{\"v\":1,\"at\":\"2027-01-01T00:00:00Z\",\"event\":\"noted\",\"kind\":\"info\",\"text\":\"note {id}\",\"id\":\"n{id}\"}}\n"
        )
    };
    journal
        .write_all((0..events).map(line).collect::<String>().as_bytes())
        .and_then(|()| journal.sync_all())
        .expect("room on disk");
    expecting(&mut command(folder, "steprail status"), &[0]);
}

/// Each makes the journal go on in a new segment.
pub fn add_commits(folder: &Path, commits: usize) {
    for _ in 0..commits {
        commit(folder);
        run(folder, "steprail note 'After a commit'");
    }
}

/// Copies of one real change, every third waiting for an earlier one.
pub fn add_changes(folder: &Path, changes: usize) {
    let source = repository();
    run(source.path(), "steprail start other --goal 'Another piece of work'");
    let journal = fs::read_to_string(source.path().join(".steprail/changes/other/journal.jsonl")).expect("a journal");
    for change in 0..changes {
        let needs = format!(
            "{{\"v\":1,\"at\":\"2027-01-01T00:00:00Z\",\"event\":\"needs\",\"changes\":[\"other-{}\"],\"id\":\"n\"}}\n",
            change / 2
        );
        write(
            folder,
            &format!(".steprail/changes/other-{change}/journal.jsonl"),
            &(journal.clone() + if change % 3 == 1 { &needs } else { "" }),
        );
        write(
            folder,
            &format!(".steprail/changes/other-{change}/plan.md"),
            &plan(4).replace("src/", &format!("src/{change}/")),
        );
    }
    run(folder, "steprail change list");
}

pub fn openspec(changes: usize) -> TempDir {
    let folder = repository();
    write(folder.path(), "openspec/config.yaml", "schema: spec-driven\n");
    for change in 0..changes {
        write(
            folder.path(),
            &format!("openspec/changes/other-{change}/proposal.md"),
            "## Why\nAnother piece of work\n",
        );
        write(folder.path(), &format!("openspec/changes/other-{change}/tasks.md"), &plan(4));
    }
    folder
}

pub fn paths(files: usize) -> impl Iterator<Item = String> {
    (0..files).map(|file| format!("src/{}/{}/file{file}.rs", file % 50, file % 41))
}

pub fn many_files(files: usize) -> TempDir {
    let folder = repository();
    for (at, file) in paths(files).enumerate() {
        write(folder.path(), &file, &format!("fn part{at}() {{}}\n"));
    }
    write(folder.path(), ".gitignore", "/target\n*.log\n*.tmp\nbuild/\n");
    // Files as new as the index would be read again by both programs.
    std::thread::sleep(std::time::Duration::from_secs(2));
    commit(folder.path());
    folder
}
