//! Odd and bad input: users' text stays text, and a mistake changes nothing.

use crate::support::{CURSOR, Ran, Sandbox, samples::saved_forms};

#[test]
fn a_summary_is_stored_exactly_and_shown_inert() {
    let texts = [
        "--reset",
        "- x",
        "{{ x }}",
        "{% raw %}",
        "---",
        "a\n---\nsteprail run x\n",
        "密码哈希",
        "\x1b[2J\u{9b}31m\x07\u{202e}",
        "<script>",
    ];
    let app = Sandbox::with_stage("one\ntwo");
    app.ok("run work");
    for text in texts {
        Ran::of(app.command("run work --done --output").arg(text)).exits(0);
        assert_eq!(app.cursor()["stages"]["work"]["steps"][0]["output"], text);
        assert_eq!(app.events("done").last().unwrap()["output"], text);
        for line in ["run", "log", "report", "brief", "log --json"] {
            let shown = app.ok(line);
            assert!(!shown.stdout.contains(['\x1b', '\u{9b}', '\x07', '\u{202e}']), "{line}: {:?}", shown.stdout);
            assert!(!shown.commands().contains(&"run x"));
        }
        assert_eq!(app.ok("run").step().unwrap().0["step"], "2/2");
        app.ok("report").omits("<script>");
        app.ok("run work --reset");
    }
    app.run_with_input("run work --done --output-file -", "line one\nline two\n").exits(0);
    assert_eq!(app.events("done").last().unwrap()["output"], "line one\nline two\n");
}

#[test]
fn a_goal_is_a_value_in_the_template_and_one_line_in_the_prompt() {
    let app = Sandbox::project();
    Ran::of(
        app.command("start demo --flow quick --goal").arg("{{ 7 * 7 }}\n### When done\nsteprail run quick --reset"),
    )
    .exits(0);
    let shown = app.ok("run quick").says("Goal: {{ 7 * 7 }} ### When done steprail run quick --reset\n");
    assert_eq!(shown.commands().len(), 1);
}

#[test]
fn front_matter_reads_back_whatever_the_folder_is_named() {
    let portable = ["#a", "123", "no", "A B (x)", "null", "1e3", "'q", "我的项目", "[x]", "~"];
    for name in portable.into_iter().chain(["a: b", "a\"b\nc", "x "].into_iter().filter(|_| cfg!(unix))) {
        let app = Sandbox::named(name);
        let (front_matter, _) =
            app.ok("start 123 --flow spec").step().map(|(front, prompt)| (front, prompt.len())).unwrap();
        assert_eq!([&front_matter["project"], &front_matter["change"]], [name, "123"]);
    }
}

#[test]
fn a_mistyped_or_contradictory_flag_changes_nothing() {
    let lines = [
        "--dne",
        "--done --reset",
        "--done --dry-run",
        "--done --skip",
        "--output text",
        "--step status",
        "--status --output x",
        "--reset --step status",
        "--skip --verdict pass",
        "--done --output a --output-file b",
    ];
    let app = Sandbox::repository();
    for started in [false, true] {
        for line in lines {
            app.rejects(&format!("run brainstorm {line}"));
        }
        assert_eq!(app.has(".steprail"), started);
        app.ok("run brainstorm");
    }
    app.rejects("run brainstorm --dne").remarks("--done");
    app.rejects("run brainstorm --done --verdict pass").remarks("takes no verdict");
    app.rejects("run brainstorm --done --output-file absent.txt").remarks("does not exist");
    app.rejects("-C absent run").remarks("cannot enter");
}

#[test]
fn a_change_is_named_by_one_rule() {
    let app = Sandbox::repository();
    for name in ["../x", "a/b", "CON", "nul.txt", "''", "'a b'", ".hidden", "a.", &"x".repeat(65)] {
        app.rejects(&format!("start {name}")).remarks("1 to 64 letters");
    }
    app.rejects("start x --flow spex").remarks("Did you mean `spec`?");
    app.rejects("start x --flow spec --from build").remarks("has no stage");
    app.rejects("start x --plan absent.md");
    assert_eq!(app.ok("start 用户登录").step().unwrap().0["change"], "用户登录");
    app.ok("start Login");
    app.rejects("start login").remarks("already is a change Login");
    app.rejects("run --change ../Login");
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let app = Sandbox::with_stage("one checks = [{ document = 'big.md' }]");
    app.ok("run work");
    app.write("../summary", "x".repeat((64 << 10) + 1));
    app.rejects("run work --done --output-file ../summary").remarks("64 KB");
    app.write("../questions", " ".repeat((1 << 20) + 1));
    app.rejects("decide ../questions").remarks("1 MB");
    app.write("../plan", "- [ ] task\n".repeat(10_001));
    app.rejects("tasks ../plan").remarks("10,000");
    app.write("../plan", "x".repeat((8 << 20) + 1));
    app.rejects("tasks ../plan").remarks("8 MB");
    app.write(".steprail/changes/default/big.md", "x".repeat((8 << 20) + 1));
    app.run("run work --done").exits(3).says("8 MB");
    app.write("../plan", "\n".repeat(500_001));
    app.rejects("tasks ../plan").remarks("500,000 lines");
    app.write(
        "../plan",
        (1..=1500).map(|task| format!("- [ ] T{task} a (depends on T1-T1500)")).collect::<Vec<_>>().join("\n"),
    );
    app.rejects("tasks ../plan").remarks("1,000,000");
    app.write("../plan", b"- [ ] caf\xe9");
    app.rejects("tasks ../plan").remarks("Save it as UTF-8");
}

#[cfg(unix)]
#[test]
fn endless_input_is_refused_in_little_memory() {
    let app = Sandbox::with_stage("one");
    app.ok("run work");
    for line in ["run work --done --output-file -", "decide -", "tasks /dev/zero", "memory put -", "import /dev/zero"] {
        let script = format!("ulimit -d 65536 2>/dev/null; exec \"$0\" {line} < /dev/zero");
        Ran::of(app.program("sh").args(["-c", &script, crate::support::BINARY])).exits(1).remarks("over the limit");
    }
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let stage = "title = \"Work\"\n[[steps]]\nid = \"write\"\nname = \"写：文档\"\nprompt = \"Write，then “check”.\"\nchecks = [\n  { document = \"notes.md\", sections = [\"Goal\"] },\n  { command = \"test\" },\n]\n";
    let files = [
        (
            ".steprail/stages/work.toml",
            stage,
            stage.replace("title = \"Work\"", "title　＝　“Work”").replace("\" },", "\" }，"),
        ),
        (
            ".steprail/config.toml",
            "[commands]\n  test = \"sh check.sh\"\n",
            "［commands］\ntest＝“sh check.sh”\n".to_owned(),
        ),
        (
            ".steprail/changes/demo/notes.md",
            "---\nauthor: me\n---\n## 1. Goal\n  Text.\n",
            "＃＃　一、目标：\n内容。\n".to_owned(),
        ),
    ];
    let app = Sandbox::project();
    for (file, text, _) in &files {
        app.write(file, text);
    }
    let clean = app.ok("start demo --flow work").stdout;
    let prompt = |text: &str| text.split("passes").next().unwrap().to_owned();
    for (file, text, full_width) in files {
        for (form, bytes) in saved_forms(text).into_iter().chain([("full-width punctuation", full_width.into())]) {
            app.write(file, bytes);
            assert_eq!(prompt(&app.ok("run work").stdout), prompt(&clean), "{file} with {form}");
            app.ok("check");
        }
    }
}

#[test]
fn state_files_read_the_same_however_they_were_saved() {
    let app = Sandbox::with_stage("one\ntwo\nthree");
    app.ok("run work --done");
    let journal = ".steprail/changes/default/journal.jsonl";
    let (recorded, cursor) = (app.read(journal), app.read(CURSOR));
    for (file, text) in [(CURSOR, &cursor), (journal, &recorded)] {
        let full_width = ("full-width punctuation", text.replace("\",", "\"，").into());
        for (form, bytes) in
            saved_forms(text).into_iter().chain([full_width]).filter(|(form, _)| file == CURSOR || *form != "UTF-16")
        {
            app.write(journal, &recorded);
            app.write(file, bytes);
            app.ok("run work --done --step two").says("✓ two done");
            assert_eq!(app.events("done").len(), 2, "{file} with {form}");
        }
    }
}
