//! What a change is to do to the living spec: its written deltas, or else what its goal and acceptance items make.

use anyhow::Result;
use indexmap::IndexMap;

use super::{finding, scenarios};
use crate::{
    base::{
        code::Code,
        files, limits, name,
        problem::{fail, suggest},
        text,
        words::{Words, fill, tell},
    },
    formats::{
        acceptance::{Criterion, Need},
        markdown::{self, LineKind},
        spec::{Delta, Passage, Requirement, SpecFile, SpecFolder, is_alike, is_same_name, strict, unmarked},
    },
    store::{Change, acceptance::AcceptanceList, deltas},
};

const LONGEST_NAME: usize = 100;

#[derive(Default)]
pub struct Amendment {
    pub capability: String,
    /// The change's document that says so.
    pub document: String,
    pub delta: Delta,
    pub base: SpecFile,
    /// Each requirement and scenario that gets the tests of an acceptance item, with that item's key.
    pub backed: Vec<[String; 3]>,
}

impl Amendment {
    /// The scenarios that its modified requirements leave out, as `REQUIREMENT/SCENARIO`.
    pub fn dropped(&self) -> Vec<String> {
        let of = |ours: &Requirement| {
            let old = &self.base.requirement(self.delta.former_name(ours.name()))?.scenarios;
            let kept = scenarios::ancestors(old, &ours.scenarios);
            let gone = old.iter().enumerate().filter(|(at, _)| !kept.contains(&Some(*at)));
            Some(gone.map(|(_, scenario)| format!("{}/{}", ours.name(), scenario.name)).collect::<Vec<_>>())
        };
        self.delta.modified.iter().filter_map(of).flatten().collect()
    }

    /// Gives WHEN and THEN to the scenarios that it writes, and leaves alone those that it only repeats.
    fn with_steps(mut self, words: &Words) -> Self {
        let written = self.delta.added.iter_mut().chain(&mut self.delta.modified);
        for ours in written.flat_map(|it| &mut it.scenarios).filter(|ours| !strict::has_steps(ours)) {
            let mut old = self.base.requirements().flat_map(|it| &it.scenarios).filter(|old| !strict::has_steps(old));
            if !old.any(|old| is_alike(&unmarked(&old.body), &unmarked(&ours.body))) {
                strict::add_steps(ours, words);
            }
        }
        self
    }
}

pub fn all(change: &Change) -> Result<Vec<Amendment>> {
    let Some(rule) = deltas::rule(change) else { return Ok(Vec::new()) };
    let folder = SpecFolder::deltas_of(&change.folder());
    let written = |capability: String| {
        let delta = folder.delta(&capability)?;
        let base = deltas::base(change, &capability, delta.targets())?;
        let backed = deltas::to_prove(&delta, &base).into_iter();
        let backed =
            backed.map(|(it, scenario, item)| [it.name().to_owned(), scenario.name.clone(), item.key]).collect();
        Ok(Amendment { document: SpecFolder::delta_file(&capability), capability, delta, base, backed })
    };
    let all = match folder.capabilities() {
        none if none.is_empty() => Implied::read(change, &rule.file)?.amendments()?,
        some => some.into_iter().map(written).collect::<Result<_>>()?,
    };
    Ok(all.into_iter().map(|amendment| amendment.with_steps(change.words())).collect())
}

/// A document whose front matter says where its goal and the acceptance items belong.
struct Implied<'c> {
    change: &'c Change<'c>,
    document: &'c str,
    labels: Vec<(String, String)>,
    goal: String,
    by_capability: IndexMap<String, Amendment>,
}

/// `Name: text` gives a scenario its name. Any other item is its own.
fn scenario(item: &Criterion) -> Passage {
    let said = text::line(&unmarked(&item.text), 4000);
    let said = said.strip_prefix("Scenario:").map_or(&*said, str::trim);
    let is_name =
        |(name, rest): &(&str, &str)| name.len() <= LONGEST_NAME && !name.contains(['`', '"']) && !rest.is_empty();
    let (name, text) = said.split_once(": ").or_else(|| said.split_once('：')).filter(is_name).unwrap_or((said, said));
    let name = name.trim_matches(['*', '#', ' ']);
    let clipped = text::clip(name, LONGEST_NAME);
    let whole_words = clipped.rsplit_once(' ').filter(|(words, _)| clipped != name && words.len() > LONGEST_NAME / 2);
    let name = whole_words.map_or_else(|| clipped.to_string(), |(words, _)| format!("{words}…"));
    let mark = if item.need == Need::Manual { " [manual]" } else { "" };
    Passage::scenario(&format!("{name}{mark}"), &format!("- {}", text.trim_start_matches("** ")))
}

impl<'c> Implied<'c> {
    fn read(change: &'c Change, document: &'c str) -> Result<Self> {
        let source = files::read(&change.document(document), limits::DOCUMENT)?.unwrap_or_default();
        let lines = markdown::outline(&source).lines;
        // A label just under the front matter, or with none, is meant as well.
        let labels = lines.iter().take_while(|line| line.level().is_none_or(|level| level == 1)).filter_map(|line| {
            let (key, value) = line.text.split_once([':', '：'])?;
            let value = value.trim_start_matches("**").trim();
            let quoted = ['"', '\'', '`'].iter().find_map(|&mark| value.strip_circumfix(mark, mark));
            (!value.is_empty()).then(|| (text::folded(key.trim()), quoted.unwrap_or(value).to_owned()))
        });
        let goal = markdown::section(&lines, &markdown::section_names("Goal")).unwrap_or_default().iter();
        let goal = goal.filter(|line| matches!(line.kind, LineKind::Text | LineKind::Item)).map(|line| line.text);
        let goals = [goal.collect::<Vec<_>>().join(" "), change.state.start.goal.clone(), change.name.clone()];
        let goal = goals.into_iter().find(|goal| !goal.trim().is_empty()).unwrap_or_default();
        Ok(Self { change, document, labels: labels.collect(), goal, by_capability: IndexMap::new() })
    }

    fn values(&self, key: &str) -> Vec<String> {
        self.labels.iter().filter(|(name, _)| name == key).map(|(_, value)| value.clone()).collect()
    }

    fn amendment(&mut self, capability: &str) -> &mut Amendment {
        let new = || Amendment {
            capability: capability.to_owned(),
            document: self.document.to_owned(),
            ..Amendment::default()
        };
        self.by_capability.entry(capability.to_owned()).or_insert_with(new)
    }

    /// An existing requirement as the change found it, with its capability.
    fn existing(&self, typed: &str) -> Result<(String, Requirement)> {
        let (change, within) = (self.change, self.values("capability").pop());
        let among = |folder: &SpecFolder| {
            let placed = within.as_ref().map(|within| finding::requirement(folder, &format!("{within}/{typed}")));
            placed.filter(Result::is_ok).unwrap_or_else(|| finding::requirement(folder, typed))
        };
        let (capability, found) = among(&SpecFolder::base_of(&change.folder()))
            .or_else(|_| among(&SpecFolder::living(&change.workspace.project)))?;
        let base = deltas::base(change, &capability, [found.name()].into_iter())?;
        Ok((capability, base.requirement(found.name()).cloned().unwrap_or(found)))
    }

    fn new_place(&self) -> Result<(String, Requirement)> {
        let (change, living) = (self.change, SpecFolder::living(&self.change.workspace.project));
        let typed = self.values("capability").pop().unwrap_or_else(|| change.name.clone());
        typed.split('/').try_for_each(|part| name::require("capability", part))?;
        let capability = living.capabilities().into_iter().find(|known| is_same_name(known, &typed)).unwrap_or(typed);
        let name = self.values("requirement").pop().unwrap_or_else(|| {
            let mut letters = change.name.chars().map(|c| if "-_".contains(c) { ' ' } else { c });
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
        });
        Ok((capability, Requirement { head: Passage::requirement(&text::line(&name, 200), ""), scenarios: Vec::new() }))
    }

    fn drop_scenarios(&self, requirement: &mut Requirement) -> Result<()> {
        for typed in self.values("drops") {
            let Some(at) = requirement.scenarios.iter().position(|scenario| is_same_name(&scenario.name, &typed))
            else {
                let message = tell!(no_such_scenario, requirement.name(), text::line(&typed, 120));
                return fail(
                    Code::UnknownRequirement,
                    message,
                    suggest(&typed, requirement.scenarios.iter().map(|it| &it.name)),
                );
            };
            requirement.scenarios.remove(at);
        }
        Ok(())
    }

    /// The goal becomes the statement. Each item becomes a scenario, in place of any old one of its name.
    fn state_goal(&mut self, items: &[Criterion]) -> Result<()> {
        let modifies = self.values("modifies");
        let (capability, mut requirement) = match &modifies[..] {
            [] if items.is_empty() || (!self.values("removes").is_empty() && self.values("requirement").is_empty()) => {
                return Ok(());
            }
            [] => self.new_place()?,
            [typed] => self.existing(typed)?,
            _ => {
                let message = tell!(modifies_many, self.change.shown(self.document));
                let fix = tell!(write_deltas, self.change.shown(&SpecFolder::delta_file("CAPABILITY")));
                return fail(Code::BadSpec, message, fix);
            }
        };
        self.drop_scenarios(&mut requirement)?;
        requirement.head.body = format!("\n{}", strict::statement(self.change.words(), &self.goal));
        let mut backed = Vec::<[String; 3]>::new();
        for (item, number) in items.iter().zip(1..) {
            let mut new = scenario(item);
            if new.name.is_empty() || backed.iter().any(|[_, name, _]| is_same_name(name, &new.name)) {
                new = Passage::scenario(&format!("{} ({number})", new.name), new.body.trim());
            }
            backed.push([requirement.name().to_owned(), new.name.clone(), item.key.clone()]);
            match requirement.scenarios.iter_mut().find(|old| is_same_name(&old.name, &new.name)) {
                // An item that only repeats a scenario's name leaves its text alone.
                Some(_) if is_same_name(&unmarked(&item.text), &new.name) => {}
                Some(old) => *old = new,
                None => requirement.scenarios.push(new),
            }
        }
        let amendment = self.amendment(&capability);
        amendment.backed.extend(backed);
        if modifies.is_empty() { &mut amendment.delta.added } else { &mut amendment.delta.modified }.push(requirement);
        Ok(())
    }

    /// The defect becomes one more scenario, backed by the tests that show the change as a whole.
    fn mend(&mut self, typed: &str) -> Result<()> {
        let (capability, mut requirement) = self.existing(typed)?;
        let (words, goal) = (self.change.words(), text::line(&self.goal, 4000));
        let new =
            Passage::scenario(&fill(words.spec_regression, &[&self.change.name]), &fill(words.spec_mended, &[&goal]));
        let amendment = self.amendment(&capability);
        amendment.backed.push([requirement.name().to_owned(), new.name.clone(), String::new()]);
        requirement.scenarios.retain(|old| old.name != new.name);
        requirement.scenarios.push(new);
        amendment.delta.modified.push(requirement);
        Ok(())
    }

    fn amendments(mut self) -> Result<Vec<Amendment>> {
        self.state_goal(&AcceptanceList::of_flow(self.change).items)?;
        self.values("mends").iter().try_for_each(|typed| self.mend(typed))?;
        for typed in self.values("removes") {
            let (capability, requirement) = self.existing(&typed)?;
            self.amendment(&capability).delta.removed.push(requirement.head.name);
        }
        let based = |amendment: Amendment| {
            Ok(Amendment {
                base: deltas::base(self.change, &amendment.capability, amendment.delta.targets())?,
                ..amendment
            })
        };
        self.by_capability.into_values().map(based).collect()
    }
}
