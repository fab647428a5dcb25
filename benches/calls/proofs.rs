//! What proving costs besides the tests: features taken from start to audit, with a suite that takes almost no time.

use std::{fmt::Write as _, fs, path::Path, time::Duration};

use indexmap::IndexMap;

use crate::{
    projects::{commit, many_files, paths, state, write},
    servers::{Mcp, Page},
    timing::{hook, median, run},
};

const ROUNDS: usize = 5;
/// Files, tests, and the files that a feature edits.
const SIZES: [(usize, usize, usize); 3] = [(20, 20, 2), (2_000, 1_000, 20), (20_000, 10_000, 500)];

/// Each line of a test file is a test, which passes if the library has that line too.
const RUNNER: &str = r#"awk 'BEGIN { print "<testsuite>" } NR == FNR { has[$0]; next }
{ print "<testcase file=\"" FILENAME "\" name=\"" $0 "\">" ($0 in has ? "" : "<failure/>") "</testcase>" }
END { print "</testsuite>" }' library.txt tests/*.txt > report.tmp
! grep -q failure report.tmp
"#;

type Samples = IndexMap<&'static str, Vec<Duration>>;

fn add_suite(folder: &Path, tests: usize) {
    let names: Vec<_> = (0..tests).map(|test| format!("old_{test}\n")).collect();
    for (at, some) in names.chunks(20).enumerate() {
        write(folder, &format!("tests/old{at}.txt"), &some.concat());
    }
    write(folder, "library.txt", &names.concat());
    write(folder, "run.sh", RUNNER);
    let settings = "page.start = false\n[commands]\ntest = { run = 'sh run.sh', report = 'report.tmp' }\n";
    write(folder, ".steprail/config.toml", settings);
    commit(folder);
}

fn approve(folder: &Path, name: &str) {
    run(folder, &format!("steprail start {name} --goal 'Add a part'"));
    let documents = [
        ("spec.md", format!("## Goal\nAdd {name}\n## Approach\nPlainly\n## Acceptance\n- It has {name}\n")),
        ("plan.md", "- [ ] Build it\n".to_owned()),
    ];
    for (file, content) in documents {
        write(folder, &format!(".steprail/changes/{name}/{file}"), &content);
        run(folder, "steprail run --done --output Written");
    }
    run(folder, &format!("steprail answer {} approve --note 'Go ahead'", state(folder)["questions"][0]["id"]));
}

fn build(folder: &Path, name: &str, edited: usize) {
    let mut library = fs::read_to_string(folder.join("library.txt")).expect("the library");
    writeln!(library, "{name}").unwrap();
    write(folder, "library.txt", &library);
    write(folder, &format!("tests/{name}.txt"), &format!("{name}\n"));
    paths(edited).for_each(|file| write(folder, &file, &format!("fn {name}() {{}}\n")));
}

fn feature(folder: &Path, name: &str, edited: usize, samples: &mut Samples) {
    let mut keep = |label, took| samples.entry(label).or_default().push(took);
    approve(folder, name);
    build(folder, name, edited);
    keep("The bare suite", run(folder, "sh run.sh"));
    keep("`git status`", run(folder, "git status --porcelain"));
    keep("A wave's `--done`, which compares the trees", run(folder, "steprail run --done --output Built"));
    keep("`prove`, after that", run(folder, "steprail prove --base HEAD"));
    let (mut server, page) = (Mcp::start(folder), Page::start(folder));
    keep("Start hook", hook(folder, "start"));
    keep("Edit hook", hook(folder, "edit"));
    keep("`brief`", run(folder, "steprail brief"));

    let tying = format!(r#"{{"done":true,"output":"Seen","test":["1={name}"]}}"#);
    keep("MCP `run` with `done`, which ties the items", server.call("run", &tying));
    keep("`--done` that finishes, and merges the spec", run(folder, "steprail run --done --output Closed"));
    keep("`status`", run(folder, "steprail status"));
    keep("`report`", run(folder, "steprail report"));
    keep("MCP `show` of `report`", server.call("show", r#"{"what":"report"}"#));
    keep("The change's page", page.get(&format!("changes/{name}"), "").0);
    commit(folder);
    keep("`audit --base`", run(folder, "steprail audit --base HEAD~1"));
    keep("`github`", run(folder, "steprail github --base HEAD~1"));
    build(folder, &format!("{name}_more"), edited);
    keep("`prove`, on new work", run(folder, "steprail prove --base HEAD"));
    commit(folder);
}

pub fn proofs() {
    let all = SIZES.map(|(files, tests, edited)| {
        let (project, mut samples) = (many_files(files), Samples::new());
        add_suite(project.path(), tests);
        (0..ROUNDS).for_each(|round| feature(project.path(), &format!("part{round}"), edited, &mut samples));
        samples
    });
    let titles = SIZES.map(|(files, tests, edited)| format!("{files} files, {tests} tests, {edited} edited"));
    println!("\n| call | {} |\n|---|---|---|---|", titles.join(" | "));
    for label in all[0].keys() {
        let cells = all.each_ref().map(|samples| format!("{:.0} ms", median(samples[label].clone())));
        println!("| {label} | {} |", cells.join(" | "));
    }
}
