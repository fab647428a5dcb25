//! The GitHub Action: its own steps, run on a merge commit that is checked out as a job's is.

use std::{collections::HashMap, os::unix::fs::PermissionsExt, path::Path};

use serde_json::Value;

use crate::support::{BINARY, Ran, Sandbox};

/// Git allows it, and a shell that read it would leave a file.
const BASE: &str = "main$(touch${IFS}pwned)";

struct Job {
    ran: Ran,
    summary: String,
    output: String,
}

/// Only the merge commit of `work` into the base, with no history and no branch.
fn checked_out(app: &Sandbox) -> Sandbox {
    app.commit();
    app.git(&format!("branch --force '{BASE}' main"));
    app.git("switch --detach main");
    app.git("merge --no-ff --message Merge work");
    app.git("update-ref refs/pull/1/merge HEAD");
    app.git("switch work");
    let runner = app.at(&format!("../runner-{}", fastrand::u32(..)));
    runner.git("init");
    runner.git(&format!("remote add origin file://{}", app.root.display()));
    runner.git("fetch --depth 1 origin +refs/pull/1/merge:refs/remotes/pull/1/merge");
    runner.git("checkout --detach pull/1/merge");
    runner
}

/// The runner has no steprail, and its `gh` stands in for a release that holds the binary.
fn job(app: &Sandbox, inputs: &[(&str, &str)]) -> Job {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let action: Value = serde_saphyr::from_str(&std::fs::read_to_string(root.join("action.yml")).unwrap()).unwrap();
    let (runner, temp) = (checked_out(app), app.at(&format!("../temp-{}", fastrand::u32(..))));
    temp.write("tools/gh", format!("#!/bin/sh\nln -s '{BINARY}' steprail && tar -czf \"$7\" steprail\n"));
    std::fs::set_permissions(temp.root.join("tools/gh"), PermissionsExt::from_mode(0o755)).unwrap();
    let defaults =
        action["inputs"].as_object().unwrap().iter().map(|(name, input)| (&**name, input["default"].as_str().unwrap()));
    let mut known: HashMap<_, _> =
        defaults.chain(inputs.iter().copied()).map(|(name, value)| (format!("inputs.{name}"), value)).collect();
    known.extend(
        [("base_ref", BASE), ("action_repository", "some/where"), ("action_ref", "v1")]
            .map(|(name, value)| (format!("github.{name}"), value)),
    );
    let evaluate = |expression: &str| {
        let mut values =
            expression.trim_matches(['$', '{', '}']).split("||").filter_map(|name| known.get(name.trim()).copied());
        values.find(|value| !value.is_empty()).unwrap_or_default()
    };
    let others = std::env::split_paths(&std::env::var_os("PATH").unwrap())
        .filter(|it| !it.join("steprail").exists())
        .collect::<Vec<_>>();
    let mut last = None;
    for name in ["PATH", "OUTPUT", "STEP_SUMMARY"] {
        temp.write(name, "");
    }
    for step in action["runs"]["steps"].as_array().unwrap() {
        let script = step["run"].as_str().unwrap();
        assert!(!script.contains("${{"), "an expression in a script is read as code");
        let added = temp.read("PATH").lines().map(Into::into).chain([temp.root.join("tools")]).collect::<Vec<_>>();
        let mut bash = runner.at(step["working-directory"].as_str().map_or(".", evaluate)).program("bash");
        bash.args(["--noprofile", "--norc", "-eo", "pipefail", "-c", script])
            .env("PATH", std::env::join_paths([added, others.clone()].concat()).unwrap());
        bash.envs(
            step["env"].as_object().unwrap().iter().map(|(name, value)| (name, evaluate(value.as_str().unwrap()))),
        );
        bash.envs(["PATH", "OUTPUT", "STEP_SUMMARY"].map(|name| (format!("GITHUB_{name}"), temp.root.join(name))));
        bash.env("RUNNER_TEMP", &temp.root).env("RUNNER_OS", "Linux").env("RUNNER_ARCH", "X64");
        if let Some(earlier) = last.replace(Ran::of(&mut bash)) {
            earlier.exits(0);
        }
    }
    assert!(!runner.has("pwned"));
    Job { ran: last.unwrap(), summary: temp.read("STEP_SUMMARY"), output: temp.read("OUTPUT") }
}

#[test]
fn a_branch_with_no_change_is_proved_and_a_broken_test_is_annotated() {
    let app = Sandbox::shop(&[]);
    app.build("tip");
    let honest = job(&app, &[]);
    assert!(honest.summary.starts_with("# ✓ The change is shown by 1 test") && honest.output == "exit-code=0\n");
    honest.ran.exits(0).omits("::error").omits("outside any change");
    job(&app, &[("strict", "true")]).ran.exits(3).says("changed outside any change");

    app.write("tests/a,b.sh", "printf '100%% wrong\\n::error::forged ```'; false");
    let broken = job(&app, &[]);
    let said = broken.ran.exits(3).says("\n::error file=tests/a%2Cb.sh,title=a%2Cb::100%25 wrong").stdout;
    let token = said.lines().next().unwrap().strip_prefix("::stop-commands::").unwrap();
    let commands = said.split_once(&format!("\n::{token}::\n")).unwrap().1;
    assert_eq!(commands.lines().count(), 2, "{commands}");
    assert!(broken.summary.contains("\n````text\n") && broken.summary.ends_with("\n````\n"), "{}", broken.summary);
}

#[test]
fn a_lost_test_is_a_notice_unless_the_job_asks_for_it_to_fail() {
    let app = Sandbox::shop(&[]);
    app.write("tests/tax.sh", "exit 77");
    let lenient = job(&app, &[]);
    lenient.ran.exits(0).says("::notice title=steprail::⚠ The change rewrites or loses 1 test");
    assert_eq!(lenient.output, "exit-code=4\n");
    job(&app, &[("fail-on-changed-tests", "true")]).ran.exits(4);
}

#[test]
fn a_change_is_audited_and_its_report_is_in_the_summary_as_text() {
    let app = Sandbox::shop(&[]);
    app.ok("start tips --flow quick --goal 'Add <img src=x> tips'");
    app.build("tip");
    job(&app, &[]).ran.exits(3).says("tips fails its audit");
    app.done("").exits(0);
    let passed = job(&app, &[("base", "main")]);
    passed.ran.exits(0);
    assert!(
        passed.summary.contains("# `tips`\n\n✓ tips is proved") && passed.summary.contains("Add \\<img"),
        "{}",
        passed.summary
    );
}
