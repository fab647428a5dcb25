//! A living spec of 3,000 requirements: listing it, and what it adds to a prompt.

use std::{fmt::Write as _, path::Path};

use steprail::formats::spec::{Links, SpecFile, TestLink};

use crate::{
    projects::{commit, repository, write},
    servers::{Mcp, Page},
    timing::{beside_git, command, medians, run},
};

const CAPABILITIES: usize = 150;
const EACH: usize = 20;
const NOUNS: [&str; 8] = ["invoice", "session", "report", "basket", "profile", "export", "schedule", "coupon"];

fn requirement(number: usize) -> String {
    let noun = NOUNS[number % NOUNS.len()];
    let scenario = |case: &str| {
        format!(
            "\n#### Scenario: A {case} {noun}\n- **WHEN** a {case} {noun} is saved\n- **THEN** rule {number} decides what is shown\n"
        )
    };
    let statement = format!("The system SHALL check each {noun} against rule {number} before it is saved.");
    format!("\n### Requirement: Rule {number} of the {noun}\n{statement}\n{}{}", scenario("valid"), scenario("broken"))
}

/// Each scenario is linked to a test of its own.
fn add_specs(folder: &Path) {
    let mut cases = String::new();
    write(folder, "openspec/config.yaml", "schema: spec-driven\n");
    for capability in 0..CAPABILITIES {
        let purpose = "What this part of the product must do, at the length that a purpose has.";
        let (mut spec, mut links) =
            (format!("# part Specification\n\n## Purpose\n{purpose}\n\n## Requirements\n"), Links::default());
        for text in (capability * EACH..).take(EACH).map(requirement) {
            for requirement in SpecFile::parse(&text).requirements() {
                for scenario in [None].into_iter().chain(requirement.scenarios.iter().map(Some)) {
                    let mut link = TestLink::to(requirement, scenario);
                    link.change = format!("change-{capability}");
                    link.tests.extend(scenario.map(|it| format!("{} {}", requirement.name(), it.name)));
                    link.tests.iter().for_each(|id| write!(cases, "<testcase name='{id}'/>").unwrap());
                    links.put(link);
                }
            }
            spec += &text;
        }
        write(folder, &format!("openspec/specs/part-{capability}/spec.md"), &spec);
        write(folder, &format!("openspec/specs/part-{capability}/tests.jsonl"), &links.to_string());
    }
    write(folder, "sample", &format!("<testsuite>{cases}</testsuite>"));
    write(folder, ".steprail/config.toml", "[commands]\ntest = { run = 'cp sample all.xml', report = 'all.xml' }");
    commit(folder);
    run(folder, "steprail spec check");
}

pub fn specs() {
    let (bare, large) = (repository(), repository());
    let (bare, large) = (bare.path(), large.path());
    add_specs(large);
    println!("\n| 3,000 requirements | with none | with them | added |\n|---|---|---|---|");
    let compare = |label: &str, line: &dyn Fn(usize) -> String| {
        let timed = |folder, mut round| {
            move || {
                round += 1;
                run(folder, &line(round))
            }
        };
        let [without, with] = medians(30, [&mut timed(bare, 0), &mut timed(large, 0)]);
        println!("| {label} | {without:.1} ms | {with:.1} ms | {:.1} ms |", with - without);
    };
    compare("`start`", &|round| format!("steprail start c{round} --goal 'Let a coupon in src/coupon.rs expire'"));
    compare("the step that lists what bears on the goal", &|_| "steprail run prep".to_owned());
    for folder in [bare, large] {
        run(folder, "steprail run prep --done");
    }
    compare("the step that lists the capabilities", &|_| "steprail run prep".to_owned());
    println!("\n| 3,000 requirements, 6,000 tests | median | to git |\n|---|---|---|");
    beside_git("`spec list`", large, 30, &mut || run(large, "steprail spec list"));
    for line in ["spec show 'Rule 2999 of the coupon'", "spec check"] {
        beside_git(&format!("`{line}`"), large, 10, &mut || run(large, &format!("steprail {line}")));
    }
    let (mut server, page) = (Mcp::start(large), Page::start(large));
    beside_git("MCP `show` of `spec`", large, 10, &mut || server.call("show", r#"{"what":"spec"}"#));
    beside_git("the page's Spec view", large, 10, &mut || page.get("spec", "").0);
    let mut number = CAPABILITIES * EACH;
    beside_git("`spec merge` of one requirement", large, 10, &mut || {
        number += 1;
        write(bare, "delta/specs/part-0/spec.md", &format!("## ADDED Requirements\n{}", requirement(number)));
        run(large, &format!("steprail spec merge '{}' --into openspec/specs", bare.join("delta").display()))
    });
    if command(large, "openspec --version").status().is_err() {
        return println!("`openspec` is not on the PATH, so it is not compared.");
    }
    for case in ["with the links", "with no links"] {
        let [own, theirs] =
            medians(20, [&mut || run(large, "steprail spec list"), &mut || run(large, "openspec list --specs")]);
        println!(
            "| `openspec list --specs`, {case} | {theirs:.0} ms | {:.1}x `spec list`'s {own:.1} ms |",
            theirs / own
        );
        run(large, "git rm --quiet --force --ignore-unmatch *tests.jsonl");
    }
}
