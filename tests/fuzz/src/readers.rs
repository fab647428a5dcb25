//! Fuzzes the reader that `READER` names: plan, journal, questions or reply.
#![no_main]

use std::{collections::HashSet, env, fs, sync::LazyLock};

use steprail::{
    base::project::Project,
    formats::{
        plan::{self, Plan},
        questions,
    },
    front::drive::reply,
    model::State,
    store::journal::lines,
};

static READER: LazyLock<String> = LazyLock::new(|| env::var("READER").expect("READER is set"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    match READER.as_str() {
        "plan" => read_plan(&text),
        "journal" => {
            let (path, mut state) = (env::temp_dir().join(format!("steprail-fuzz-{}", std::process::id())), State::default());
            fs::write(&path, bytes).unwrap();
            lines::read(&path, |entry, _| state.apply(entry)).ok();
        }
        "questions" => drop(questions::read(&text, &Project::locate(&env::current_dir().unwrap()), "")),
        "reply" => drop(reply::parse(&text).map(|reply| (reply.choices(), reply.reason()))),
        other => panic!("there is no reader {other}"),
    }
});

fn read_plan(source: &str) {
    let Ok(before) = Plan::parse(source, "plan.md") else { return };
    assert_eq!(before.waves.iter().map(|wave| wave.tasks.len()).sum::<usize>(), before.tasks.len());
    let boxes: Vec<_> = before.tasks.iter().flat_map(|task| &task.boxes).map(|checkbox| checkbox.mark.start).collect();
    assert_eq!(boxes.iter().collect::<HashSet<_>>().len(), boxes.len());
    let after = Plan::parse(&plan::with_ticks(source, &before, |_| true), "plan.md").unwrap();
    assert!(after.tasks.iter().map(|task| &task.key).eq(before.tasks.iter().map(|task| &task.key)));
    assert!(after.tasks.iter().all(|task| task.done || task.boxes.is_empty()));
}
