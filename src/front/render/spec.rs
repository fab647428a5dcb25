//! The living spec: a line for each requirement, all of one, or what a check found.

use indexmap::IndexSet;
use serde::Serialize;

use super::{Render, problems};
use crate::{
    base::{
        cores,
        invocation::Invocation,
        phrase::{Phrase, say},
        text,
        words::{Words, fill},
    },
    engine::{notice::Exit, upkeep::spec::SpecCheck, views::spec::SpecView},
    specs::standing::{RequirementView, SpecStatus},
};

const MOST_FAILURES: usize = 30;
const GROUPS_FOR_THREADS: usize = 32;

/// With each requirement's text and scenarios.
#[derive(Serialize)]
pub struct WholeSpec(pub SpecView);

fn headline(words: &Words, name: &str, status: SpecStatus, change: Option<&String>) -> String {
    let mark = match status {
        SpecStatus::Proved => '✓',
        SpecStatus::Failing => '✗',
        SpecStatus::Manual | SpecStatus::Untested => '·',
    };
    let change = change.map_or_default(|change| fill(words.spec_by, &[&text::line(change, 80)]));
    format!("{mark} {} ({}{change})", text::line(name, 200), words.standing(status))
}

/// Which run the standings go by, where any rests on one.
fn basis(view: &SpecView) -> Phrase {
    let words = view.language.words();
    match view.ran_at {
        _ if view.requirements.iter().flat_map(|it| &it.scenarios).all(|it| it.tests.is_empty()) => Phrase::default(),
        Some(time) => fill(words.spec_as_of, &[&text::time(time)]).into(),
        None => say!(words.spec_as_linked, Invocation::of("spec").word("check")),
    }
}

fn unreadable(view: &SpecView) -> Exit {
    if view.failures.is_empty() { Exit::Success } else { Exit::Refused }
}

impl Render for SpecView {
    fn text(&self) -> Phrase {
        let words = self.language.words();
        let line = |RequirementView { name, status, change, scenarios, .. }: &RequirementView| {
            let mut tests: Vec<_> = scenarios.iter().flat_map(|scenario| &scenario.tests).collect();
            tests.sort_by_key(|test| !test.is_failing());
            let tests = Vec::from_iter(tests.iter().map(|test| &test.id).collect::<IndexSet<_>>());
            let (headline, colon) =
                (headline(words, name, *status, change.as_ref()), if tests.is_empty() { "" } else { ": " });
            ["\n  ", &headline, colon, &text::listed(&tests, 2)].concat()
        };
        let groups: Vec<_> = self.requirements.chunk_by(|a, b| a.capability == b.capability).collect();
        let mut lines = cores::map(&groups, GROUPS_FOR_THREADS, |group| {
            [text::line(&group[0].capability, 200)].into_iter().chain(group.iter().map(line)).collect::<String>()
        });
        lines.push(self.tally());
        Phrase::lines([lines.join("\n").into(), basis(self)].into_iter().chain(problems(&self.failures)))
    }

    fn exit(&self) -> Exit {
        unreadable(self)
    }
}

impl Render for WholeSpec {
    fn text(&self) -> Phrase {
        let (words, mut lines) = (self.0.language.words(), Vec::new());
        let quoted = |text: &str, indent: &str| {
            text.lines().map(|line| format!("{indent}| {line}").trim_end().to_owned()).collect::<Vec<_>>()
        };
        for requirement in &self.0.requirements {
            let name = format!("{}/{}", requirement.capability, requirement.name);
            lines.push(headline(words, &name, requirement.status, requirement.change.as_ref()));
            lines.extend(quoted(&requirement.text, "  "));
            for scenario in &requirement.scenarios {
                let change = scenario.change.as_ref().filter(|_| scenario.change != requirement.change);
                lines.push(format!("  {}", headline(words, &scenario.name, scenario.status, change)));
                lines.extend(quoted(&scenario.text, "    "));
                lines.extend(
                    scenario
                        .tests
                        .iter()
                        .map(|it| format!("    → {} {}", text::line(&it.id, 300), words.test_state(it.state))),
                );
                lines.extend(scenario.edited.then(|| format!("    ⚠ {}", words.spec_edited)));
            }
        }
        Phrase::lines([lines.join("\n").into(), basis(&self.0)])
    }
}

impl Render for SpecCheck {
    fn text(&self) -> Phrase {
        let (view, mut notes) = (&self.0, Vec::new());
        for (requirement, scenario) in
            view.requirements.iter().flat_map(|it| it.scenarios.iter().map(move |one| (it, one)))
        {
            let moved = scenario.tests.iter().filter_map(|test| Some((test.moved_from.as_ref()?, &test.id)));
            notes.extend(moved.map(|(from, to)| format!("→ {from} has moved to {to}, and its link with it.")));
            let name = || format!("{}/{}/{}", requirement.capability, requirement.name, scenario.name);
            notes.extend(scenario.edited.then(|| format!("⚠ {}: {}", name(), view.language.words().spec_edited)));
        }
        let shown = &view.failures[..view.failures.len().min(MOST_FAILURES)];
        let more = view.failures.len() - shown.len();
        let notes = (more > 0)
            .then(|| format!("… and {more} more"))
            .into_iter()
            .chain(notes)
            .map(|it| text::line(&it, 600).into());
        let verdict = format!("{} {}", if shown.is_empty() { '✓' } else { '✗' }, view.tally());
        Phrase::lines([verdict.into()].into_iter().chain(problems(shown)).chain(notes))
    }

    fn exit(&self) -> Exit {
        unreadable(&self.0)
    }
}
