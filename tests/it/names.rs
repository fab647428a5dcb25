//! Names in any script, however a keyboard composes them.

use crate::support::{Ran, Sandbox};

const COMPOSED: &str = "caf\u{e9}";
const DECOMPOSED: &str = "cafe\u{301}";

#[test]
fn a_name_with_combining_marks_or_joiners_works_wherever_one_is_shown() {
    let app = Sandbox::with_stage("ขั้นที่หนึ่ง\ntwo");
    for name in ["ส่วนลด", "मूल्य", "தள்ளுபடி", "கட்டணம்", "می\u{200c}خواهم"]
    {
        let started = app.ok(&format!("start {name} --flow work")).says(&format!("--change {name}\n"));
        app.ok(started.says("--step ขั้นที่หนึ่ง ").commands()[0]).says("step: 2/2");
        app.ok(&format!("change switch {name}")).says(&format!("is {name}."));
        app.ok("change schedule --mermaid").says(&format!("[\"{name}\"]"));
        app.ok(&format!("scenario add {name} --manual Look"));
        let start = name.chars().next().unwrap();
        let mut completion = app.command(&format!("-- steprail change switch {start}"));
        Ran::of(completion.env("STEPRAIL_COMPLETE", "fish")).says(name);
    }
    for name in ["\u{301}a", "a\u{200d}b", "a\u{202e}b", "a\u{200b}b", "มี ช่อง"] {
        app.rejects(&format!("start '{name}' --flow work")).remarks("cannot name a change");
    }
}

#[test]
fn composed_and_decomposed_spellings_mean_one_change() {
    let app = Sandbox::with_stage("one");
    app.ok(&format!("start {DECOMPOSED} --flow work")).says(&format!("--change {COMPOSED}"));
    app.ok(&format!("start later --flow work --needs {DECOMPOSED}"));
    for name in [COMPOSED, DECOMPOSED] {
        app.rejects(&format!("start {name} --flow work")).remarks("there already is");
        assert_eq!(app.ok(&format!("status --json --change {name}")).json()["change"], COMPOSED);
        app.ok(&format!("scenario add {name} --manual Look")).says(&format!("Scenario {COMPOSED} has 1 case"));
    }
    app.run(&format!("scenario waive {DECOMPOSED} --reason Later")).exits(4).says(&format!("waive-{COMPOSED}"));
    app.ok(&format!("change needs {DECOMPOSED} --remove"));
    app.ok(&format!("run work --done --step one --change {DECOMPOSED}"));
    app.ok(&format!("audit --change {DECOMPOSED}"));
}

#[test]
fn a_folder_that_came_decomposed_is_found_by_either_spelling() {
    let app = Sandbox::with_stage("one");
    app.ok("start plain --flow work");
    let folder = |name| app.root.join(".steprail/changes").join(name);
    std::fs::rename(folder("plain"), folder(DECOMPOSED)).unwrap();
    app.rejects(&format!("start {COMPOSED} --flow work")).remarks("there already is");
    app.ok(&format!("run work --done --change {COMPOSED}")).says("is finished");
}
