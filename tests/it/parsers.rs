//! Seeded properties of the readers: nothing panics, and what is written reads back.

use std::collections::HashSet;

use proptest::{collection::vec, prelude::*, sample::select};
use steprail::{
    base::{project::Project, syntax, text},
    formats::{
        config::Command,
        markdown,
        plan::{self, Plan},
        questions,
    },
    run::runners::{
        Suite, shell, {self},
    },
    store::journal::lines,
};

use crate::support::{dialects::DIALECTS, samples, seeded};

/// Lines of real dialects, shuffled together with pieces that stress them.
fn plan_like() -> impl Strategy<Value = String> {
    let lines: Vec<_> = DIALECTS.iter().flat_map(|(plan, _)| plan.split_inclusive('\n')).collect();
    let pieces = vec![
        "\n",
        "\r\n",
        "\r",
        "\t",
        "  ",
        "```",
        "~~~",
        "---\n",
        "|",
        "**",
        "[",
        "]",
        "- [ ]",
        "#",
        "Task ",
        "T",
        "1",
        ".",
        "-",
        "：",
        "依赖",
        "第",
        "Wave ",
        "İ",
        "<!--",
        "-->",
        "\\",
        "_",
        "&amp;",
        ";",
        "<<<<<<< a\n",
        "=======\n",
        ">>>>>>> b\n",
    ];
    let piece = prop_oneof![6 => select(lines).prop_map(str::to_owned), 5 => select(pieces).prop_map(str::to_owned), 1 => ".{0,4}"];
    vec(piece, 0..30).prop_map(|pieces| pieces.concat())
}

fn damaged(text: String) -> impl Strategy<Value = Vec<u8>> {
    vec((0..text.len(), any::<Option<u8>>()), 0..4).prop_map(move |edits| {
        let mut bytes = text.clone().into_bytes();
        for (at, byte) in edits {
            bytes.splice(at.min(bytes.len() - 1)..=at.min(bytes.len() - 1), byte);
        }
        bytes
    })
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn every_task_of_any_plan_is_in_one_wave_and_every_box_in_one_task(source in plan_like()) {
        if let Ok(plan) = Plan::parse(&source, "plan.md") {
            let mut placed: Vec<_> = plan.waves.iter().flat_map(|wave| wave.tasks.clone()).collect();
            let boxes: Vec<_> = plan.tasks.iter().flat_map(|task| &task.boxes).map(|checkbox| checkbox.mark.start).collect();
            prop_assert_eq!(boxes.iter().collect::<HashSet<_>>().len(), boxes.len());
            placed.sort_unstable();
            prop_assert_eq!(placed, (0..plan.tasks.len()).collect::<Vec<_>>());
        }
    }

    #[test]
    fn ticking_then_reading_round_trips(source in plan_like(), chosen in any::<u32>()) {
        if let Ok(before) = Plan::parse(&source, "plan.md") {
            let is_chosen = |task: &plan::Task| (chosen >> (task.line % 32)) & 1 == 1;
            let ticked = plan::with_ticks(&source, &before, is_chosen);
            let after = Plan::parse(&ticked, "plan.md").unwrap();
            let expected: Vec<_> = before.tasks.iter().map(|task| (&task.key, task.done || (is_chosen(task) && !task.boxes.is_empty()))).collect();
            prop_assert_eq!(after.tasks.iter().map(|task| (&task.key, task.done)).collect::<Vec<_>>(), expected);
            prop_assert_eq!(markdown::without_ticks(&ticked), markdown::without_ticks(&source));
        }
    }

    #[test]
    fn a_word_added_to_any_document_changes_its_imprint(source in plan_like()) {
        let imprint = markdown::imprint::of("plan.md", &source);
        prop_assert!(!markdown::imprint::fits(&imprint, &format!("{source}\nanother")), "{imprint}");
    }

    #[test]
    fn front_matter_and_json_read_back(value in "(?s).{0,12}") {
        prop_assert_eq!(&serde_norway::from_str::<serde_json::Value>(&format!("key: {}", text::yaml(&value))).unwrap()["key"], value.as_str());
        let json = serde_json::to_string(&[&value]).unwrap();
        prop_assert_eq!(syntax::straighten(&json), json.as_str());
        prop_assert_eq!(serde_json::from_str::<[String; 1]>(&text::inert_json(json)).unwrap(), [value]);
    }

    #[test]
    fn damaged_questions_are_refused_or_valid(bytes in damaged(samples::questions().to_string().replace("state.txt", "Cargo.toml"))) {
        let project = Project::locate(env!("CARGO_MANIFEST_DIR").as_ref());
        for question in questions::read(&String::from_utf8_lossy(&bytes), &project, "").unwrap_or_default() {
            prop_assert!(question.options.len() >= 2);
        }
    }

    #[test]
    fn a_damaged_reply_is_refused_or_has_a_status(bytes in damaged("Chatter\n---\nstatus: blocked\nsummary: |\n  Text\nquestions:\n  - title: A?\n    options: [a, b c]\n---\n".to_owned())) {
        let output = String::from_utf8_lossy(&bytes);
        if let Ok(reply) = steprail::front::drive::reply::parse(&output) {
            prop_assert!(output.contains("blocked") && reply.status == steprail::front::drive::reply::ReplyStatus::Blocked);
            prop_assert!(reply.choices().is_none_or(|json| serde_json::from_str::<serde_json::Value>(&json).is_ok()));
        }
    }

    #[test]
    fn a_salvaged_journal_always_replays(bytes in damaged(include_str!("../fixtures/format-1/changes/add-helpers/journal.jsonl").to_owned())) {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, &bytes).unwrap();
        if let Ok((kept, _)) = lines::salvage(file.path()) {
            std::fs::write(&file, kept).unwrap();
            let mut state = steprail::model::State::default();
            prop_assert!(lines::read(file.path(), |entry, _| state.apply(entry)).is_ok());
        }
    }
}

fn pieced(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    vec(select(pieces), 0..24).prop_map(|pieces| pieces.concat())
}

const SHELL: &[&str] = &[
    " ",
    " ",
    "'",
    "\"",
    "\\",
    "&&",
    "|",
    ";",
    "\n",
    "$(",
    ")",
    "(",
    ">",
    "2>&1",
    "#",
    "é",
    "A=b ",
    "cargo test",
    "jest",
    "tox",
    "go test",
];

const OUTPUT: &[&str] = &[
    "\n",
    "\n",
    "\n",
    " ",
    "é",
    "\r",
    "(",
    ")",
    ":",
    "7",
    "test a ... ",
    "ok",
    "FAILED",
    "failures:",
    "---- a stdout ----",
    "test result: ",
    " panicked at ",
    "=== RUN ",
    "--- FAIL: ",
    "FAIL\t",
    "ok  \t",
    " [build failed]",
    "# ",
    "a.go:",
    "    Starting ",
    " PASS [ 1s] ",
    "a b",
    "t (a.B.t)",
    "======================",
    "ERROR: ",
    "Ran 1 test",
    " passed",
    "{\"Output\":\"x\"}",
];

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn additions_leave_every_word_of_a_command_in_its_order(line in pieced(SHELL)) {
        let (folder, command) = (tempfile::tempdir().unwrap(), Command::plain(&line));
        let prepared = Suite::new(&command, folder.path()).prepared(&[], folder.path()).unwrap();
        let (before, after) = (shell::split(&line), shell::split(&prepared.line));
        prop_assert_eq!(before.len(), after.len());
        for (before, after) in before.iter().zip(&after) {
            let mut kept = after.words.iter();
            prop_assert!(before.words.iter().all(|word| kept.any(|other| other == word)), "{}", prepared.line);
        }
    }

    #[test]
    fn any_output_reads_as_tests_with_distinct_ids(output in pieced(OUTPUT), runner in select(&["cargo test", "cargo nextest run", "go test", "python -m unittest", "mvn", "other"][..])) {
        let (folder, command) = (tempfile::tempdir().unwrap(), Command::plain(runner));
        let log = folder.path().join("log");
        std::fs::write(&log, output).unwrap();
        let tests = Suite::new(&command, folder.path()).results(&log, folder.path(), std::time::UNIX_EPOCH, &[]);
        prop_assert_eq!(tests.iter().map(|test| &test.id).collect::<HashSet<_>>().len(), tests.len());
        runners::passes_in(&log).unwrap();
    }
}
