//! What a run costs beyond its command, and what it costs to read its results.

use std::{fs, path::Path, time::Duration};

use crate::{
    projects::{many_files, repository, write},
    timing::{medians, peak_megabytes, run},
};

const TESTS: usize = 50_000;
const STAGE: &str =
    "title = 'Test'\n[[steps]]\nid = 'test'\nname = 'Test'\nprompt = 'Test.'\nchecks = [{ command = 'test' }]";

fn prepare(folder: &Path, command: &str) {
    write(folder, ".steprail/stages/test.toml", STAGE);
    write(folder, ".steprail/config.toml", &format!("[commands]\ntest = {command}"));
    run(folder, "steprail start timed --flow test");
}

/// A `check` with no earlier result to take.
fn afresh(folder: &Path) -> Duration {
    forget(folder);
    run(folder, "steprail check")
}

fn forget(folder: &Path) {
    fs::remove_dir_all(folder.join(".steprail/.runtime/runs")).ok();
}

pub fn runs() {
    println!(
        "\n| a run | bare command | `steprail check` | added | taking its result | `git status` |\n|---|---|---|---|---|---|"
    );
    for (files, packages) in [(20, 0), (2_000, 0), (2_000, 10_000), (50_000, 0)] {
        let project = many_files(files);
        let folder = project.path();
        write(folder, ".gitignore", "node_modules");
        (0..packages).for_each(|at| write(folder, &format!("node_modules/{}/{at}.js", at / 10), ""));
        prepare(folder, "'sleep 0.5'");
        let [bare, own] = medians(10, [&mut || run(folder, "sh -c 'sleep 0.5'"), &mut || afresh(folder)]);
        let [taken, git] =
            medians(20, [&mut || run(folder, "steprail check"), &mut || run(folder, "git status --porcelain")]);
        println!(
            "| {files} files, {packages} ignored | {bare:.0} ms | {own:.0} ms | {:.0} ms | {taken:.1} ms | {git:.1} ms |",
            own - bare
        );
    }
    println!("\n| {TESTS} results | `steprail check` | peak memory |\n|---|---|---|");
    let each = |line: fn(usize) -> String| (0..TESTS).map(line).collect::<String>();
    let junit = each(|at| {
        format!(
            "<testcase classname='tests.test_{}.Cases' name='test_case[{at}]' file='tests/test_{0}.py' line='7' time='0.001'/>",
            at / 100
        )
    });
    let cargo = each(|at| format!("test module_{}::case_{at} ... ok\n", at / 100));
    let go = each(|at| format!("=== RUN   TestCase{at}\n--- PASS: TestCase{at} (0.00s)\n"));
    let formats = [
        ("JUnit XML", format!("<testsuite>{junit}</testsuite>"), "{ run = 'cp sample all.xml', report = 'all.xml' }"),
        ("`cargo test`", cargo + "test result: ok. 50000 passed", "'cat sample'"),
        ("`go test`", go + "PASS\nok  \texample.com/app\t1.0s", "'cat sample'"),
    ];
    for (name, sample, command) in formats {
        let project = repository();
        let folder = project.path();
        write(folder, "sample", &sample);
        prepare(folder, command);
        let [took] = medians(10, [&mut || afresh(folder)]);
        forget(folder);
        println!("| {name} | {took:.0} ms | {} MB |", peak_megabytes(folder, "steprail check"));
    }
}
