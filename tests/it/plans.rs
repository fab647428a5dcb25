//! Reading plans in the dialects that people bring.

use serde_json::json;

use crate::support::{
    Sandbox,
    dialects::{DIALECTS, reading, shape},
    samples::saved_forms,
};

#[test]
fn each_dialect_reads_as_its_author_meant_however_it_was_saved() {
    for (plan, expected) in DIALECTS {
        let clean = reading(plan);
        assert_eq!(shape(&clean), expected, "{plan}");
        for (form, bytes) in saved_forms(plan) {
            assert_eq!(reading(bytes), clean, "with {form}:\n{plan}");
        }
    }
}

#[test]
fn a_task_has_its_title_files_needs_and_model() {
    let read = reading(
        "## Wave 1: base\n- [ ] T1 Add the model in src/user.rs, for Node.js\n- [ ] **T2** Log in [model:large]\n  \
         - **Files:**\n    - Create: `src/login.rs:10-20`\n    - Test: tests/login.rs\n  - Depends on: T1\n",
    );
    let tasks = json!([
        {"id": "T1", "title": "Add the model in src/user.rs, for Node.js", "done": false, "files": ["src/user.rs"], "needs": [], "line": 2},
        {"id": "T2", "title": "Log in [model:large]", "done": false, "files": ["src/login.rs", "tests/login.rs"], "needs": ["T1"], "model": "large", "line": 3},
    ]);
    assert_eq!(read, json!({"waves": [{"title": "Wave 1: base", "tasks": tasks}]}));
}

#[test]
fn what_is_left_out_or_guessed_is_named_with_its_line() {
    let read = reading("Wave 1: Task 1 + Task 4\n## Task 1: a\n## Task 2: b\n## Success criteria\n- [ ] fast\n");
    assert_eq!(shape(&read), "1 | 2");
    let expected = [
        "line 5: 1 box(es) under \"Success criteria\" not read as tasks",
        "line 1: the wave names `task 4`, which is no task here",
        "line 3: this task is in no wave, so it runs last",
    ];
    assert_eq!(read["warnings"], json!(expected));
    assert!(
        reading("\u{200b}- [ ] Pasted\n- [ ] Typed\n")["warnings"][0]
            .as_str()
            .unwrap()
            .starts_with("line 1: something precedes")
    );
}

#[test]
fn an_unreadable_plan_is_an_error_that_names_the_line() {
    let app = Sandbox::empty();
    let faults = [
        (
            "- [ ] T1 a (depends on T3)\n- [ ] T2 b (depends on T1)\n- [ ] T3 c (depends on T2)\n",
            "plan.md:1: the tasks need each other in a cycle: T1 → T3 → T2 → T1",
        ),
        ("- [ ] T1 a (depends on T1)\n", "T1 → T1"),
        ("- [ ] T1 a\n- [ ] T2 b (depends on T9)\n", "line 2: `t9` is needed"),
        ("- [ ] a\n```\ncode\n- [ ] b\n", "plan.md:2: this code fence is never closed"),
        ("# Plan\nOnly prose.\n", "has no tasks"),
    ];
    for (plan, message) in faults {
        app.write("plan.md", plan);
        app.rejects("tasks plan.md").remarks(message);
        app.rejects("start demo --plan plan.md").remarks(message);
    }
}

#[test]
fn bare_references_take_their_names_and_ticks_from_the_task_list() {
    let app = Sandbox::with_stage("wave for_each = 'wave'");
    app.write("old/plan.md", "## Wave 1\n- task-01\n## Wave 2\n- task-02\n- task-03\n");
    app.write("old/tasks.md", "- [x] task-01: a\n- [ ] task-02: b\n- [ ] task-03: c\n");
    assert_eq!(shape(&app.ok("tasks old/plan.md --json").json()), "task-01* | task-02 task-03");
    app.ok("start demo --flow work --plan old/plan.md").says("step: 2/2");
    app.ok("run work --done");
    assert_eq!(app.read(".steprail/changes/demo/tasks.md"), "- [x] task-01: a\n- [x] task-02: b\n- [x] task-03: c\n");
}

#[test]
fn ticking_changes_no_other_byte() {
    let plan =
        "## Wave 1\n- [~] 甲  \n  - [ ] sub\n  - [ ]* optional\n  ```\n  - [ ] sample\n  ```\n## Wave 2\n- [ ] b\n";
    let ticked = plan.replace("[~]", "[x]").replace("[ ] sub", "[x] sub");
    for ((form, before), (_, after)) in saved_forms(plan).into_iter().zip(saved_forms(&ticked)) {
        let app = Sandbox::empty();
        app.stage("wave for_each = 'wave'");
        app.write("plan.md", &before);
        app.ok("start demo --flow work --plan plan.md");
        app.ok("run work --done");
        assert_eq!(std::fs::read(app.root.join(".steprail/changes/demo/plan.md")).unwrap(), after, "{form}");
        assert_eq!(std::fs::read(app.root.join("plan.md")).unwrap(), after, "{form}");
    }
}

#[test]
fn the_largest_plan_reads_and_a_huge_wave_prints_in_thirty_lines() {
    let app = Sandbox::project();
    let tasks = |count| {
        (1..=count)
            .flat_map(|task| ["- [ ] T", &task.to_string(), " Build part ", &task.to_string(), "\n"].map(str::to_owned))
            .collect::<String>()
    };
    assert_eq!(reading(tasks(10_000))["waves"].as_array().unwrap().len(), 10_000);
    app.write("plan.md", format!("## Wave 1\n{}", tasks(200)));
    let wave =
        app.ok("start demo --plan plan.md").says("T1 Build part 1\n").says("more: `steprail tasks --change demo`");
    assert!(wave.step().unwrap().1.lines().count() <= 30);
    assert!(app.ok("run").stdout.len() < 2048);
}

#[test]
fn a_tick_does_not_change_how_the_lines_after_it_read() {
    let title = |mark| reading(format!("- [{mark}]: a\nb\n  =\n"))["waves"][0]["tasks"][0]["title"].clone();
    assert_eq!(title('x'), title(' '));
}
