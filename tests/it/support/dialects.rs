//! Plans as different tools and people write them, each with the shape that its author meant.

use serde_json::Value;

use super::Sandbox;

pub const DIALECTS: [(&str, &str); 31] = [
    ("# [x] T0 a\n## T1 b\n- [ ] step\n", "T0* | T1"),
    ("[x] a\n[ ] b\n[a]: https://example.com\n", "1* | 2"),
    (
        "```\nWave 1 (now):\n└── Task 1: a\nWave 2 (after Wave 1):\n├── Task 2: b\n└── Task 3: c\n```\n## To do\n- [ ] 1. a\n- [ ] 2. b\n- [ ] 3. c\n## Final Review Wave\n- [ ] F1. d\n- [ ] F2. e\n",
        "1 | 2 3 | 4 5",
    ),
    (
        "## 轮次 1：甲\n### Task 1: a\n### Task 2: b\n## Module B - next\n### Task 3: c\n## 子项目三：丙\n### Task 4: d\n### Task 5: e\n",
        "1 2 | 3 | 4 5",
    ),
    ("| 编号 | 名称 |\n|---|---|\n| task-01 | 甲 |\n| task-02 | 乙 |\n", "task-01 | task-02"),
    ("# Tasks\n- Task 1: a\n- Task 2: b\n- A remark\n", "1 | 2"),
    ("# Plan\n## Status\n- [x] Planning\n- [ ] Complete\n## Phase 1\n- [ ] a\n", "1"),
    ("- Wave 1\n  - [ ] a\n  - [ ] b\n- Wave 2\n  - [ ] c\n", "1 2 | 3"),
    (
        "# Plan\n## Wave 1（核心）\n- [x] 模型\n  - 步骤:\n    1. 写\n## Wave 2\n- [ ] a\n- [ ] b\n## 全局验收标准\n- [x] works\n",
        "1* | 2 3",
    ),
    (
        "## 1. Setup\n- [x] 1.1 a\n- [ ] 1.2 b\n  - [x] 1.2.1 c\n## 2. Tests\n- [ ] 2.1 d\n## 3. Acceptance Criteria\n- [ ] AC-1 e\n",
        "1.1* 1.2 | 2.1",
    ),
    (
        "## Phase 1: Setup\n- [X] T001 [P] a\n### Validation\n- [ ] T002 b\n## Phase N: Polish\n- [ ] TXXX c\n## Notes\n- [P] tasks are parallel\n## Final pass\n- [ ] Reads well\n",
        "T001* T002 | 3",
    ),
    (
        "### Task 1: a\n- [x] **Step 1**\n```md\n## Task 9: sample\n- [ ] no\n```\n### Task 2: b\n- [x] one\n- [ ] two\n## Self-review\n- [ ] fine\n",
        "1* | 2",
    ),
    ("## Task 1：a\n```markdown\n# Doc\n```json\n{}\n```\n## Task 7: sample\n```\n## Task 2：b\n", "1 | 2"),
    ("- [x] 1. Parent\n- [x] 1.1 child\n  - note\n- [ ]* 1.2 optional\n- [x] 2. Next\n- [ ] 2.1 open\n", "1* | 2"),
    (
        "## Phase 1: A [checkpoint: c87d8ff]\n- [x] Task: a [9bf0ea4]\n    - [x] Sub\n- [~] Task: b\n## Phase 2: B\n- [ ] Task: c\n",
        "1* 2 | 3",
    ),
    (
        "1. [ ] a\n2. [x] b\n\n+ [ ] c\n* [X] d\n- [~] e\n- [x] f\n  - [ ] open\n-[x] g\n- [] h\n- [link](x)\n",
        "1 | 2* | 3 | 4* | 5 | 6 | 7* | 8",
    ),
    (
        "```\nWave 1（并行）：Task 1 + Task 3\nWave 2（依赖 Task 1）：Task 2\n```\n## Task 1: a\n## Task 2: b\n## Task 3: c\n",
        "1 3 | 2",
    ),
    ("**Wave 1**（并行）：\n- Task 2: b\n\n**Wave 2**\n- Task 1: a\n\n## Task 1: a\n## Task 2: b\n", "2 | 1"),
    (
        "## Task 1: a\n## Task 2: b\n## Task 3: c\n## Order\n| Wave | Tasks | Why |\n|---|---|---|\n| 1 | Tasks 1-2 | apart |\n| 2 | 3 | after Task 1 |\n",
        "1 2 | 3",
    ),
    (
        "### Wave 1\n| ID | Name |\n|---|---|\n| T-001 | a |\n| T-002 | b |\n### Wave 2\n| ID | Name |\n|---|---|\n| T-003 | c |\n## Estimate\n- Wave 1: 2 hours\n",
        "T-001 T-002 | T-003",
    ),
    ("| # | Task | Wave |\n|---|---|---|\n| 1 | a | W2 |\n| 2 | b | W1 |\n", "2 | 1"),
    (
        "## Wave 1\n- task-01\n- task-02\n## Wave 2\n- task-03\n## Order\n- task-03 depends_on task-01\n",
        "task-01 task-02 | task-03",
    ),
    (
        "## Wave 1\n- [x] task-01: a\n## Wave 2\n- [ ] task-02: b\n## Details\n### task-01\nText\n### task-02\nText\n",
        "task-01* | task-02",
    ),
    (
        "- [ ] T1 a\n- [ ] T2 b\n- [ ] T3 c (depends on T1, T2)\n- [ ] T4 d\n  - Depends on: 3\n- [ ] T5 retry after 3 seconds\n",
        "T1 T2 T5 | T3 | T4",
    ),
    ("### 任务 1：甲\n- 依赖：任务 2\n### 任务 2：乙\n- 依赖：无\n", "2 | 1"),
    (
        "## Task 1: a\n## Task 2: b\n**Depends on:** Task 1\n## Task 3: c\n## Task 4: d\n## Task 5: e\n",
        "1 | 2 | 3 | 4 | 5",
    ),
    ("## 第一阶段：准备\n－ ［ｘ］ 甲\n- 【 】 乙\n## 第二阶段\n- [ ] 丙\n", "1* 2 | 3"),
    (
        "## Phase 1\n- [ ] a\n\n**Acceptance criteria:**\n- [ ] it works\n## Phase 2\n- [ ] b\n<!--\n- [ ] hidden\n-->\n> - [ ] quoted\n",
        "1 | 2",
    ),
    ("## Phase 1\n### Task 1: a\n## Phase 2\n- [ ] b\n- [ ] c\n", "1 | 2 3"),
    ("**Task 1: a**\n- [x] step\n\n**Task 2: b**\n- [ ] step\n", "1* | 2"),
    ("## Quick wins\n- [ ] 1. a\n## Sprint 1\n- [ ] 2. b\n- [ ] 3. c\n", "1 | 2 3"),
];

pub fn reading(plan: impl AsRef<[u8]>) -> Value {
    let app = Sandbox::empty();
    app.write("input.md", plan);
    app.ok("tasks input.md --json").json()
}

/// Ids by wave, such as `1* 2 | 3`, where a star marks a task that is done.
pub fn shape(reading: &Value) -> String {
    let task =
        |task: &Value| format!("{}{}", task["id"].as_str().unwrap(), if task["done"] == true { "*" } else { "" });
    let wave = |wave: &Value| wave["tasks"].as_array().unwrap().iter().map(task).collect::<Vec<_>>().join(" ");
    reading["waves"].as_array().unwrap().iter().map(wave).collect::<Vec<_>>().join(" | ")
}
