//! `drive --jobs`, with a script for an agent: it sleeps for each task, and then writes a file and its test.

use std::{fs, path::Path, thread::sleep, time::Duration};

use crate::{
    projects::{commit, many_files, write},
    timing::{STATE, command, expecting, medians, run},
};

const TASKS: u32 = 8;

const AGENT: &str = r#"cat > /dev/null
for task in ${STEPRAIL_TASK:-T1 T2 T3 T4 T5 T6 T7 T8}; do
  sleep $1; echo done > "src/$task.txt"; echo "[ -e src/$task.txt ]" > "tests/$task.sh"
done
printf -- '---\nstatus: success\n---\n'
"#;

const RUNNER: &str = r#"{ echo '<testsuite>'
for test in tests/*.sh; do sh "$test" && result= || result='<failure/>'; echo "<testcase name='$test'>$result</testcase>"; done
echo '</testsuite>'; } > report.tmp
"#;

/// The wave of the `feature` flow, in a project that has never been run.
fn wave((files, is_packed): (usize, bool), jobs: usize, seconds: u32) -> Duration {
    let project = many_files(files);
    let folder = project.path();
    let settings = "page.start = false\n[commands]\ntest = { run = 'sh run.sh', report = 'report.tmp' }\n";
    write(folder, ".steprail/config.toml", &format!("drive.agent = 'sh agent.sh {seconds}'\n{settings}"));
    for (file, content) in [("agent.sh", AGENT), ("run.sh", RUNNER), ("tests/old.sh", "true")] {
        write(folder, file, content);
    }
    let tasks: Vec<_> = (1..=TASKS).map(|task| format!("- [ ] T{task} Part {task}\n")).collect();
    write(folder, "tasks.md", &format!("## Wave 1\n{}", tasks.concat()));
    commit(folder);
    if is_packed {
        run(folder, "git gc --quiet");
    }
    run(folder, "steprail start work --plan tasks.md");
    // An earlier round's worktrees may still be going.
    while fs::read_dir(Path::new(STATE).join("steprail")).is_ok_and(|mut left| left.next().is_some()) {
        sleep(Duration::from_millis(100));
    }
    let steps = if jobs == 1 { 1 } else { TASKS };
    let mut drive = command(folder, &format!("steprail drive --jobs {jobs} --max-steps {steps}"));
    let took = expecting(&mut drive, &[4]);
    assert!(!fs::read_to_string(folder.join("tasks.md")).expect("the plan").contains("[ ]"));
    took
}

pub fn jobs() {
    fs::remove_dir_all(STATE).ok();
    println!(
        "\n| 8 tasks of 4 s | one job | `--jobs 4` | faster | per task, with an agent that takes no time |\n|---|---|---|---|---|"
    );
    for (label, files) in
        [("5,000 files, packed", (5_000, true)), ("5,000 files", (5_000, false)), ("20 files", (20, false))]
    {
        let [one, four, own] =
            medians(3, [&mut || wave(files, 1, 4), &mut || wave(files, 4, 4), &mut || wave(files, 4, 0)]);
        let (faster, each) = (one / four, own / f64::from(TASKS));
        println!("| {label} | {:.1} s | {:.1} s | {faster:.2}x | {each:.0} ms |", one / 1000.0, four / 1000.0);
    }
}
