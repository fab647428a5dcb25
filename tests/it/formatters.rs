//! A formatter changes no meaning. `tests/fixtures/formatted` holds two documents as written, and as prettier 3.10 (also
//! with `--prose-wrap always`) and mdformat 1.0 (with `--wrap 80` and its gfm and front matter plugins) leave them.

use std::{fs, path::Path};

use crate::support::Sandbox;

const FORMATTERS: [&str; 3] = ["prettier", "prettier-wrapped", "mdformat"];
const DOCUMENT: &str = ".steprail/changes/demo/d.md";

fn sample(formatter: &str, file: &str) -> String {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/formatted");
    fs::read_to_string(fixtures.join(formatter).join(file)).unwrap()
}

fn asking(text: &str) -> Sandbox {
    let app = Sandbox::with_stage("confirm checks = [{ approved = 'd.md' }]\nnext\nlast");
    app.write(DOCUMENT, text);
    app.ok("start demo --flow work");
    app
}

fn approved(text: &str) -> Sandbox {
    let app = asking(text);
    app.answer("approve").exits(0);
    app
}

#[test]
fn a_finished_change_stays_finished_and_passes_its_audit() {
    let app = Sandbox::shop(&[]);
    let format = |formatter| {
        for file in ["spec.md", "plan.md"] {
            app.write(&format!(".steprail/changes/demo/{file}"), sample(formatter, file));
        }
    };
    let shape = || {
        let (mut tasks, report) = (app.ok("tasks --json").json(), app.ok("report --json").json());
        for task in
            tasks["waves"].as_array_mut().unwrap().iter_mut().flat_map(|wave| wave["tasks"].as_array_mut().unwrap())
        {
            *task = serde_json::json!([task["id"], task["needs"], task["files"]]);
        }
        let strengths: Vec<_> =
            report["proof"]["items"].as_array().unwrap().iter().map(|item| item["strength"].clone()).collect();
        (tasks, report["stages"].clone(), strengths)
    };
    app.ok("start demo");
    format("written");
    app.done("").exits(0);
    app.done("").exits(0);
    app.answer("approve").exits(0);
    app.build("tip");
    app.done("").exits(0);
    app.append("lib.sh", "# rounded\n");
    app.done("").exits(0);
    app.done("--test 1=tip --test 2=tax").exits(0);
    while app.done("").code == 0 {}
    let before = shape();
    assert_eq!(before.2, ["shown", "kept"]);
    for formatter in FORMATTERS {
        format(formatter);
        assert_eq!(shape(), before, "{formatter}");
        app.run("run").exits(2);
        app.commit();
        app.fresh_clone().ok("audit");
    }
}

#[test]
fn an_answer_is_taken_for_a_document_that_was_formatted_since_the_question() {
    let app = asking(&sample("written", "spec.md"));
    let question = app.question();
    app.write(DOCUMENT, sample("prettier", "spec.md").replace('\n', "\r\n"));
    app.ok(&format!("answer {question} approve --note yes")).says("step: 2/3");
}

#[test]
fn samples_and_front_matter_may_be_laid_out_anew() {
    let app = approved("---\n\ntitle: 'Tips'\n---\n```markdown\n# Tips\n* ten\n```\n```html\n<p><br></p>\n```");
    app.write(
        DOCUMENT,
        "---\ntitle: Tips\n---\n\n```markdown\n# Tips\n\n- ten\n```\n\n```html\n<p>\n  <br />\n</p>\n```\n",
    );
    app.ok("run");
    app.edit(DOCUMENT, "ten", "two");
    app.run("run").exits(4);
}

#[test]
fn any_change_of_meaning_ends_an_approval() {
    let remarks = "\n|a|\n|-|\n|b|surplus|\n\n[//]: # (first remark)\n[//]: # (second remark)\n\n- [//]: # (third)\n";
    let text = sample("written", "spec.md") + remarks;
    let app = approved(&text);
    let edits = [
        ("Test User", "Other User"),
        ("for search", "for nobody"),
        ("optional", "required"),
        ("snake_case", "snakecase"),
        ("round up", "roundup"),
        ("<b>", "<s>"),
        ("a b>", "ab>"),
        ("'Guide'", "'Other'"),
        ("不会**", "会**"),
        ("~~Never~~", "Never"),
        ("ask finance", "skip finance"),
        ("## Approach", "### Approach"),
        ("`total`", "`tax`"),
        ("    * per cart", "* per cart"),
        ("|10|low", "|10 low|"),
        ("\"rate\":10", "\"rate\":1.0"),
        ("'up'", "'down'"),
        ("    - 'low'", "    low:"),
        ("\ndone()", "\n    done()"),
        ("```python", "```ruby"),
        ("indented sample", "indented code"),
        ("> A quotation", "A quotation"),
        ("test/rules", "test/other"),
        ("surplus", "other"),
        ("first remark", "first word"),
        ("second remark", "second word"),
        ("third", "fourth"),
        ("[//]: # (second remark)\n", ""),
    ];
    for (old, new) in edits {
        app.edit(DOCUMENT, old, new);
        assert_eq!(app.run("run").code, 4, "{old} → {new}");
        app.write(DOCUMENT, &text);
    }
    app.edit(DOCUMENT, "|a|\n|-|\n|b|surplus|", "| a   |\n| --- |\n| b   | surplus |");
    app.edit(DOCUMENT, "(first remark)", "\"first remark\"");
    app.ok("run");
}

#[test]
fn a_file_that_is_not_markdown_is_approved_as_it_is() {
    let app = Sandbox::with_stage("confirm checks = [{ approved = 'job.py' }]\nnext");
    app.write(".steprail/changes/demo/job.py", "if tip:\n  pay()\ndone()\n");
    app.ok("start demo --flow work");
    app.answer("approve").exits(0);
    app.edit(".steprail/changes/demo/job.py", "\ndone", "\n  done");
    app.run("run").exits(4);
}

#[test]
fn nobody_is_asked_to_approve_an_empty_document() {
    for empty in [" \n", "---\nauthor: Me\n---\n\n## Goal\n<!-- fill in -->\n"] {
        let app = asking(empty);
        assert_eq!(app.ok("status --json").json()["questions"], serde_json::json!([]));
        app.run("run work --done").exits(3).says("d.md is empty").says("Write it");
        app.append(DOCUMENT, "Add tips\n");
        app.answer("approve").exits(0).says("step: 2/3");
    }
}

#[test]
fn an_approved_document_that_is_gone_must_be_restored_or_written_anew() {
    let app = approved("Add tips");
    app.remove(DOCUMENT);
    for line in ["run", "run work --done", "check", "progress complete-stage work"] {
        app.run(line).exits(3).says("d.md does not exist").says("Restore it").omits("steprail answer");
    }
    app.write(DOCUMENT, "");
    app.run("run work --done").exits(3).says("d.md is empty");
    std::assert_matches!(app.events("refused")[..], []);
    app.write(DOCUMENT, "Add tips");
    app.ok("run work --done");
    app.write(DOCUMENT, "Add fees");
    app.answer("approve").exits(0);
    app.ok("run work --done").says("is finished");
}

#[test]
fn generated_markdown_that_was_formatted_is_not_edited() {
    let (app, skill) = (Sandbox::repository(), ".agents/skills/steprail/SKILL.md");
    app.ok("init --host gemini");
    app.edit(skill, "fits:\n- ", "fits:\n\n- ");
    app.edit(skill, "\n- ", "\n* ");
    app.edit(".gemini/agents/steprail-reviewer.md", "tools: [read_file, ", "tools:\n  [read_file,\n  ");
    app.edit("AGENTS.md", "begin -->\n", "begin -->\n\n");
    app.edit("AGENTS.md", "steprail. Run", "steprail.\nRun");
    let formatted = app.files();
    app.ok("doctor").omits("⚠");
    app.ok("init").says("Nothing to change").omits("kept");
    assert_eq!(formatted, app.files());
    app.edit("GEMINI.md", "never edit", "always edit");
    app.ok("init --language zh").says(&format!("updated {skill}")).says("updated AGENTS.md").remarks("kept GEMINI.md");
}
