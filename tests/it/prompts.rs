//! Prompts and briefs: their size, their layers and their translations.

use steprail::{base::words::Language, formats::stage::Library};

use crate::support::{Sandbox, agent::Agent, samples::FLOWS};

#[test]
fn every_built_in_prompt_has_ten_to_thirty_lines_in_a_bare_and_in_a_crowded_project() {
    for (language, crowded) in [("en", false), ("en", true), ("zh", false), ("zh", true)] {
        let app = Sandbox::repository();
        app.write(
            ".steprail/config.toml",
            format!("checks = 'advise'\nlanguage = '{language}'\n[commands]\ntest = false"),
        );
        let many = if crowded { 40 } else { 0 };
        for number in 0..many {
            app.write(&format!(".steprail/knowledge/templates/{number}.md"), "# A topic");
            app.write(&format!(".steprail/specs/goal-{number}/spec.md"), "### Requirement: A goal");
        }
        for flow in FLOWS.into_iter().chain(["scan"]) {
            app.write(&format!(".steprail/changes/{flow}/tasks.md"), "- [ ] A task\n");
            let plan =
                format!("## Wave 1\n- [ ] Task\n{}", "- [ ] Another\n".repeat(if flow == "spec" { many } else { 0 }));
            app.write(&format!(".steprail/changes/{flow}/plan.md"), plan);
            app.ok(&format!("start {flow} --flow {flow} --goal '{}'", "A goal. ".repeat(many)));
            app.run_with_input("memory put -", "A line\n".repeat(many)).exits(0);
            for number in 0..many / 5 {
                app.ok(&format!("scenario add s{number} --manual look"));
                app.ask(1, &format!("Q{number}"));
                app.ok("answer 1 a --note yes");
            }
            while let Some(stage) = app.ok("status --json").json()["currentStage"].as_str() {
                let shown = app.ok(&format!("run {stage}"));
                let prompt = shown.step().unwrap().1;
                assert!(prompt.trim().lines().count() >= 10 && prompt.lines().count() <= 30, "{prompt}");
                assert!(shown.commands().iter().all(|command| command.starts_with("run ")), "{prompt}");
                assert_eq!(prompt.contains("When done"), language == "en");
                assert!(app.ok("brief").stdout.len() <= 24 << 10);
                app.ok("run --done");
            }
        }
    }
}

#[test]
fn a_brief_is_layered_and_a_project_can_replace_a_fragment() {
    let app =
        Sandbox::with_stage("one\ntwo role = 'tester', methods = ['test-first'], checks = [{ command = 'test' }]");
    app.write(".steprail/knowledge/constitution.md", "# Principles\nNo globals.");
    app.write(".steprail/knowledge/api.md", "---\nload: eager\n---\n# The API\nIt is versioned.");
    app.write(".steprail/knowledge/deep/history.md", "# How we got here\nA long tale.");
    app.ok("stages eject rules");
    app.append(".steprail/stages/fragments/rules.md", "Our own rule.\n");
    app.ok("start demo --flow work --goal 'Add login'");
    app.ok("run work --done --output 'Found the entry point'");
    let brief = app.ok("brief").omits("A long tale").stdout;
    let layers = [
        "Our own rule.",
        "You are the tester",
        "Test first:",
        "stage 1 of 1",
        "Add login",
        "Found the entry point",
        "It is versioned.",
        "No globals.",
        "deep/history.md: How we got here",
        "- test: `sh check.sh`",
        "Do two.",
        "Will be checked: ",
    ];
    let places: Vec<_> =
        layers.iter().map(|layer| brief.find(layer).unwrap_or_else(|| panic!("no {layer} in:\n{brief}"))).collect();
    assert!(places.is_sorted(), "{brief}");
    assert_eq!(
        app.ok("knowledge index").stdout,
        "api (eager): The API\nconstitution (eager): Principles\ndeep/history (lazy): How we got here\n"
    );
    app.ok("knowledge show deep/history").says("A long tale");
    app.rejects("knowledge show ../config");
}

#[test]
fn a_brief_is_capped_and_gives_the_rest_by_path() {
    let app = Sandbox::with_stage("one context = ['goal', 'doc:big.md']");
    app.write(".steprail/changes/demo/big.md", format!("````\n{}the end", "长文。\n".repeat(20_000)));
    app.ok("start demo --flow work --goal 'Kept whole'");
    let brief = app.ok("brief").says("Kept whole").says("Do one.").says("`````\n````\n").stdout;
    assert!((16_000..=24 << 10).contains(&brief.len()), "{}", brief.len());
    assert!(
        app.read(brief.split("The whole text is in ").nth(1).unwrap().lines().next().unwrap()).ends_with("the end")
    );
}

#[test]
fn every_built_in_text_has_a_translation_with_the_same_values() {
    let values = |text: &str| {
        let pattern = regex::Regex::new(r"\{\d\}|\{%.*?%\}|\{\{ \w+ \}\}|steprail [a-z]+|--[a-z-]+").unwrap();
        pattern.find_iter(text).map(|found| found.as_str().to_owned()).collect::<std::collections::BTreeSet<_>>()
    };
    let [english, chinese] =
        [Language::En, Language::Zh].map(|language| [language.words().all(), language.refusals().all()].concat());
    for ((key, english), (_, chinese)) in english.into_iter().zip(chinese) {
        assert!(!chinese.is_ascii() && values(english) == values(chinese), "{key}");
    }
    let commands_only = |text: &str| {
        values(text)
            .into_iter()
            .filter(|value| !value.starts_with("steprail") || text.contains(&format!("`{value}")))
            .collect::<Vec<_>>()
    };
    for stage in Sandbox::empty().ok("stages list --json").json()["stages"].as_array().unwrap() {
        let [english, chinese] = [Language::En, Language::Zh]
            .map(|language| Library::built_in(stage["name"].as_str().unwrap(), language).unwrap());
        assert!(!chinese.title.is_ascii() && english.reader.is_empty() == chinese.reader.is_empty(), "{stage}");
        for (english, chinese) in english.steps.iter().zip(&chinese.steps) {
            assert!(
                !chinese.name.is_ascii() && english.output_hint.is_some() == chinese.output_hint.is_some(),
                "{}",
                english.id
            );
            assert_eq!(commands_only(&english.prompt), commands_only(&chinese.prompt));
        }
    }
}

#[test]
fn switching_language_mid_change_loses_nothing() {
    let app = Sandbox::library();
    let mut agent = Agent::start(&app, "");
    agent.until("prep/answer");
    app.ok("config set language zh");
    agent.call("run prep", 4).sees("是否批准").send(0).until("build/verify").sees("- 1. A title becomes a slug");
    app.ok("status").says("进行中").says("核对验收标准");
    agent.finish();
    app.ok("audit");
    app.ok("stages eject prep");
    app.ok("start 第二个").says("分析任务");
    app.ok("run prep --done");
    assert!(app.read(".steprail/changes/第二个/spec.md").ends_with("## 目标\n\n## 方案\n\n## 验收\n"));
}

#[test]
fn a_file_with_nothing_but_the_managed_block_is_not_offered_as_conventions() {
    let app = Sandbox::repository();
    app.ok("init --host codex");
    app.ok("start demo").omits("AGENTS.md");
    app.append("AGENTS.md", "Use tabs. <!-- always -->\n");
    app.ok("run prep").says("Conventions: AGENTS.md");
}
