//! The docs that a test keeps true.

use std::path::Path;

use crate::support::Sandbox;

fn path(file: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(file)
}

/// The text of each fenced block in that language.
fn blocks(file: &str, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(path(file)).unwrap();
    text.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split("\n```").next().unwrap().to_owned()).collect()
}

fn reference(app: &Sandbox, command: &str, text: &mut String) {
    let help = app.ok(&format!("{command} --help")).stdout;
    let is_own = |section: &&str| command.is_empty() || !section.starts_with("Global options:");
    let own = help.trim_end().split("\n\n").filter(is_own).collect::<Vec<_>>().join("\n\n");
    let lines =
        own.lines().filter(|line| !line.contains("-h, --help")).map(str::trim_end).collect::<Vec<_>>().join("\n");
    text.extend([
        "\n## ",
        format!("steprail {command}").trim(),
        "\n\n```text\n",
        lines.trim_end_matches("\n\nOptions:"),
        "\n```\n",
    ]);
    let listed =
        help.lines().filter_map(|line| line.strip_prefix("  ").filter(|line| line.starts_with(char::is_lowercase)));
    for name in listed.map(|line| line.split(' ').next().unwrap()) {
        reference(app, format!("{command} {name}").trim(), text);
    }
}

#[test]
fn the_command_reference_is_the_programs_own_help() {
    let mut text = "# Command reference\n\nGenerated from `--help`. To refresh it: `UPDATE_EXPECT=1 cargo test command_reference`.\n".to_owned();
    reference(&Sandbox::empty(), "", &mut text);
    expect_test::expect_file![path("docs/commands.md")].assert_eq(&text);
}

#[test]
fn the_readmes_transcript_is_what_happens() {
    let app = Sandbox::library();
    let transcript = blocks("README.md", "console").remove(0);
    let varying = regex::Regex::new(r"\d+\.\ds|\d+s\b").unwrap();
    for call in transcript.split("$ ").skip(1) {
        let (command, expected) = call.split_once('\n').unwrap_or((call, ""));
        let Some(line) = command.strip_prefix("steprail ") else {
            assert!(command.starts_with("# "));
            app.write_test(0);
            app.write_code(0);
            continue;
        };
        let printed = app.run(line).stdout;
        let pieces = varying
            .replace_all(expected.trim_end(), "…")
            .split('…')
            .map(|piece| regex::escape(piece.trim_matches('\n')))
            .collect::<Vec<_>>();
        assert!(
            regex::Regex::new(&format!("(?s)^{}\n$", pieces.join(".*"))).unwrap().is_match(&printed),
            "{command}:\n{printed}"
        );
    }
}

#[test]
fn the_manuals_stage_and_plan_are_valid() {
    let app = Sandbox::project();
    let examples = blocks("docs/stages.md", "toml");
    app.write(".steprail/stages/migrate.toml", &examples[0]);
    app.write(".steprail/flows.toml", &examples[1]);
    for settings in blocks("docs/runs.md", "toml") {
        app.write(".steprail/config.toml", settings + "\n[page]\nstart = false");
        app.ok("stages validate");
    }
    app.write("plan.md", &blocks("docs/plans.md", "markdown")[0]);
    assert_eq!(app.ok("tasks plan.md").stdout.trim_end(), blocks("docs/plans.md", "text")[0]);
    app.write("spec.md", "line\n".repeat(9));
    app.ok("run migrate");
    app.run_with_input("decide -", &blocks("docs/questions.md", "json")[0]).exits(0);
    let manual = std::fs::read_to_string(path("docs/stages.md")).unwrap();
    for fact in steprail::formats::stage::template::FACTS {
        assert!(manual.contains(&format!("`{fact}`")), "{fact} is not in the manual");
    }
}
