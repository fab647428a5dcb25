//! Plans that have no boxes, and plans in other languages.

use crate::support::{
    Sandbox,
    dialects::{reading, shape},
    samples::saved_forms,
};

const CURSOR: &str = "---
name: Tidy: the backlog
todos:
  - id: split
    content: Split it: one ticket each
    status: completed
  - id: index
    content: \"Refresh \\\"the\\\" index
      in docs/index.md\"
    status: in_progress # soon
    dependencies:
      - split
  - id: notes
    content: Write notes
    status: 'pending'
    dependencies: [split, old]
  - id: old
    content: Print it
    status: cancelled
---
# Tickets
- **TASK-031**: unchanged
- [ ] A remark
";

const GSD: &str = "---
wave: 1
---
<tasks>
<task type=\"auto\">
  <name>Task 1: Count the stock</name>
  <files>src/stock.py, tests/test_stock.py</files>
  <action>Keep n < 3 && m > 2.</action>
  <verify>It counts</verify>
</task>
<task type=\"checkpoint:human-verify\">
  <what-built>A counter</what-built>
</task>
</tasks>

```xml
<task><name>A sample</name></task>
```
- [ ] All tests pass
";

const TASKMASTER: &str = r#"{
  "side": {"tasks": [{"id": 1, "title": "Elsewhere", "status": "pending"}]},
  "master": {"tasks": [
    {"id": 1, "title": "Count", "status": "done", "dependencies": []},
    {"id": 2, "title": "Print 合计", "details": "Use a table", "status": "in-progress", "dependencies": ["1.2"],
     "subtasks": [{"id": 1, "title": "Rows", "status": "pending"}, {"id": 2, "title": "Colour", "status": "deferred"}]},
    {"id": 3, "title": "Mail", "status": "pending", "dependencies": [1]}
  ]}
}
"#;

const PHASES: &str = "# Phase 2 of the shop\n## Context\n## Phase 1: Counting ✅\n### Step 1: Read\n1. Sum\n## Phase 2: Printing\n1. Add\n";

#[test]
fn each_kind_reads_as_its_author_meant_however_it_was_saved() {
    let plans = [
        (CURSOR, "split* | index notes"),
        (GSD, "1 | 2"),
        (TASKMASTER, "1* | 2 3"),
        (PHASES, "1* | 2"),
        ("# Plan\n### Step 1: Read\n### Step 2.5 - Sum\n## Risks\n", "1 | 2.5"),
        (
            "# 作業計画\n## タスク一覧\n### 1. 数える\n### 2. 出す\n**依存**: タスク1〜1\n## 順序\n- タスク1: 先\n",
            "1 | 2",
        ),
        ("## タスク一覧\n### TASK-1: 数える\n- [x] 書く\n### TASK-2: 出す\n- [ ] 作る\n", "TASK-1* | TASK-2"),
        (
            "| # | Task | Status |\n|---|---|---|\n| 1 | Read | ✅ |\n| 2 | Sum | ⏳ |\n## Task 1: Read\n## Task 2: Sum\n",
            "1* | 2",
        ),
        ("## Task 1: Read\n## Task 2: Sum\n## Success criteria\n### Task 1: Read\n", "1 | 2"),
    ];
    for (plan, expected) in plans {
        let clean = reading(plan);
        assert_eq!(shape(&clean), expected, "{plan}");
        for (form, bytes) in saved_forms(plan).into_iter().filter(|(form, _)| *form != "tabs" || plan != CURSOR) {
            assert_eq!(reading(bytes), clean, "with {form}:\n{plan}");
        }
    }
    let todo = &reading(CURSOR)["waves"][1]["tasks"][0];
    assert_eq!(
        (&todo["title"], &todo["files"][0]),
        (&"Refresh \"the\" index in docs/index.md".into(), &"docs/index.md".into())
    );
    assert_eq!(
        reading(GSD)["waves"][0]["tasks"][0]["files"],
        serde_json::json!(["src/stock.py", "tests/test_stock.py"])
    );
}

#[test]
fn a_guess_is_named_and_what_cannot_be_read_says_why() {
    for (plan, said) in [
        (PHASES, "line 3: the plan has no boxes"),
        (PHASES, "by their ✅"),
        (CURSOR, "old is cancelled"),
        (TASKMASTER, "not side"),
    ] {
        assert!(reading(plan)["warnings"].to_string().contains(said), "{said}");
    }
    let app = Sandbox::empty();
    app.write("tasks.json", &TASKMASTER[..100]);
    app.rejects("tasks tasks.json").remarks("no valid JSON").remarks("line 3");
}

#[test]
fn the_words_for_task_wave_and_depends_on_are_known_in_nine_languages() {
    for (task, wave, needs) in [
        ("Task", "Wave", "depends on Task 1"),
        ("任务", "波次", "依赖任务 1"),
        ("タスク", "ウェーブ", "タスク1に依存"),
        ("작업", "웨이브", "작업 1에 의존"),
        ("Tarea", "Oleada", "depende de la Tarea 1"),
        ("Tarefa", "Onda", "depende da Tarefa 1"),
        ("TÂCHE", "Vague", "dépend de la tâche 1"),
        ("Aufgabe", "Welle", "hängt von Aufgabe 1 ab"),
        ("Задача", "Волна", "зависит от задачи 1"),
    ] {
        let [one, two, three] = [1, 2, 3]
            .map(|at| format!("### {task} {at}: t{at}x\n- [{}] a\n- [x] b\n", if at == 1 { 'x' } else { ' ' }));
        assert_eq!(shape(&reading(format!("## {wave} 1\n{one}{two}## {wave} 2\n{three}"))), "1* 2 | 3", "{task}");
        let layered = format!("{one}{two}{three}")
            .replace("2x\n", &format!("2x ({needs})\n"))
            .replace("3x\n", &format!("3x ({needs})\n"));
        assert_eq!(shape(&reading(layered)), "1* | 2 3", "{task}");
    }
}

#[test]
fn a_plan_is_ticked_in_its_own_form_and_no_other_byte_changes() {
    let cursor = CURSOR.replace("in_progress", "completed").replace("'pending'", "'completed'");
    let json = TASKMASTER
        .replace("in-progress", "done")
        .replace("\"pending\"}, {", "\"done\"}, {")
        .replace("\"pending\", ", "\"done\", ");
    for (file, before, after) in [
        ("a.plan.md", CURSOR, &*cursor),
        ("tasks.json", TASKMASTER, &json),
        ("PLAN.md", GSD, GSD),
        ("p.md", PHASES, PHASES),
    ] {
        let app = Sandbox::with_stage("wave for_each = 'wave'");
        app.write(file, before.replace('\n', "\r\n"));
        app.ok(&format!("start demo --flow work --plan {file}"));
        assert!(file != "tasks.json" || app.ok("brief").stdout.contains("Use a table\n- Rows"));
        while !app.ok("run --done").stdout.contains("is finished") {}
        assert_eq!(app.read(file), after.replace('\n', "\r\n"));
        app.ok("audit");
    }
}

#[test]
fn ticking_todos_keeps_their_approval() {
    let app = Sandbox::with_stage("ask checks = [{ approved = 'plan.md' }]\nwave for_each = 'wave'\nlast");
    app.write(".steprail/changes/default/plan.md", CURSOR);
    app.run("run work").exits(4);
    app.answer("approve").exits(0);
    app.ok("run --done");
    app.ok("run --done");
    app.ok("run --done").says("is finished");
}
