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

/// Runs each command of a transcript. `…` stands for any text, `ID` for the open question's, and a comment for work.
fn replay(app: &Sandbox, transcript: &str, work: impl Fn()) {
    let varying = regex::Regex::new(r"\d+\.\ds|\d+s\b").unwrap();
    for call in format!("\n{transcript}").split("\n$ ").skip(1) {
        let (command, expected) = call.split_once('\n').unwrap_or((call, ""));
        let printed = match command.split_once(' ').unwrap() {
            ("steprail", line) if line.contains(" ID ") => app.run(&line.replace("ID", &app.question())).stdout,
            ("steprail", line) => app.run(line).stdout,
            ("git", line) => app.git(line),
            ("#", _) => {
                work();
                continue;
            }
            _ => panic!("{command} cannot be run"),
        };
        let expected = varying.replace_all(expected.trim_end(), "…");
        let pieces: Vec<_> = expected.split('…').map(|piece| regex::escape(piece.trim_matches('\n'))).collect();
        let pattern = regex::Regex::new(&format!("(?s)^{}$", pieces.join(".*"))).unwrap();
        assert!(pattern.is_match(printed.trim_end()), "{command}:\n{printed}");
    }
}

#[test]
fn the_readmes_transcripts_are_what_happens() {
    let ([gutted, flow], app) = (<[String; 2]>::try_from(blocks("README.md", "console")).unwrap(), Sandbox::library());
    replay(&app, &flow, || {
        app.write_test(0);
        app.write_code(0);
    });
    let app = Sandbox::repository();
    app.write("Cargo.toml", "[package]\nname = 'bill'\nedition = '2024'\n");
    app.write("src/lib.rs", "pub fn sum(a: u8, b: u8) -> u8 { a + b }\n");
    app.write("tests/bill.rs", "#[test]\nfn sums() { assert_eq!(bill::sum(1, 2), 3); }\n");
    app.write(".gitignore", "target\nCargo.lock\n");
    app.commit();
    app.git("switch --create work");
    app.edit("src/lib.rs", "a + b", "a * b");
    app.edit("tests/bill.rs", "assert_eq!(bill::sum(1, 2), 3);", "");
    replay(&app, &gutted, || ());
}

#[test]
#[ignore = "needs Node"]
fn the_tutorial_is_what_happens() {
    let (app, text) = (Sandbox::empty(), std::fs::read_to_string(path("docs/tutorial.md")).unwrap());
    for (info, content) in text.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        match info.split_once(' ') {
            Some((_, file)) => app.write(file, format!("{content}\n")),
            None => replay(&app, content, || ()),
        }
    }
    app.fresh_clone().ok("audit --base origin/main --strict");
}

#[test]
fn each_link_in_the_manual_leads_to_a_page_and_its_heading() {
    let link = regex::Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    let pages = std::fs::read_dir(path("docs")).unwrap().map(|entry| entry.unwrap().path()).chain([path("README.md")]);
    for page in pages.filter(|page| page.extension().unwrap() == "md") {
        for found in link.captures_iter(&std::fs::read_to_string(&page).unwrap()) {
            let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let text = String::from_utf8_lossy(&std::fs::read(target).expect(&found[0])).to_lowercase();
            let anchor = |line: &str| {
                line.trim_start_matches(['#', ' '])
                    .replace(' ', "-")
                    .replace(|c: char| c != '-' && !c.is_alphanumeric(), "")
            };
            let is_there = |wanted: regex::Match| {
                text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted.as_str())
            };
            assert!(found.get(2).is_none_or(is_there), "{} in {}", &found[0], page.display());
        }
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
