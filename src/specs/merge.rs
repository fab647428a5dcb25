//! Merging a delta into a capability, against the text that it began from. Nothing here reads or writes a file.

use super::scenarios;
use crate::{
    base::{
        code::Code,
        problem::{Problem, suggest},
        text,
        words::{Words, refusals, tell},
    },
    formats::spec::{Delta, Links, Piece, Requirement, SpecFile, is_alike},
};

/// Both sides changed one thing. A text is empty where that side removed it.
#[derive(Debug, Clone)]
pub struct SpecConflict {
    /// The capability, the requirement and any scenario.
    pub place: String,
    pub in_change: String,
    pub in_spec: String,
}

impl SpecConflict {
    /// It follows both texts, so that no answer is taken for a conflict that the person did not see.
    pub fn id(&self) -> String {
        let all = [&self.place, &self.in_change, &self.in_spec].map(|text| text.replace('\r', ""));
        format!("spec-{:.6}", text::digest(all.join("\0")))
    }
}

impl Words {
    /// Each side's lines, under its label.
    pub fn sides(&self, conflict: &SpecConflict) -> Vec<String> {
        let side = |label: &str, text: &str| {
            let lines = if text.is_empty() { self.side_removed } else { text }.lines().map(str::trim_end);
            lines.filter(|line| !line.is_empty()).map(|line| format!("{label} {line}")).collect::<Vec<_>>()
        };
        [side(self.spec_side, &conflict.in_spec), side(self.change_side, &conflict.in_change)].concat()
    }
}

pub struct Merge<'a> {
    pub capability: &'a str,
    /// The delta's file, for messages.
    pub source: &'a str,
    pub delta: &'a Delta,
    /// The requirements as the change found them, as far as that is known.
    pub base: &'a SpecFile,
    /// What the links credit to this change is its own earlier merge, and no other side.
    pub change: Option<&'a str>,
    /// Whether a person chose the change's side of a conflict, if they were asked.
    pub choice: &'a dyn Fn(&SpecConflict) -> Option<bool>,
}

#[derive(Debug, Default)]
pub struct Merged {
    pub file: SpecFile,
    pub links: Links,
    pub faults: Vec<Problem>,
    pub conflicts: Vec<SpecConflict>,
}

impl Merge<'_> {
    /// The file and its links are of use only if there is no fault and no conflict.
    pub fn onto(&self, file: SpecFile, links: Links) -> Merged {
        let mut merged = Merged { links: links.aligned(&file), file, ..Merged::default() };
        for name in self.delta.targets() {
            if merged.file.requirements().filter(|other| other.name() == name).count() > 1 {
                merged.faults.push(self.fault(name, refusals().spec_twice, refusals().spec_name_each));
            }
        }
        self.delta.renamed.iter().for_each(|(from, to)| self.rename(&mut merged, from, to));
        self.delta.removed.iter().for_each(|name| self.remove(&mut merged, name));
        self.delta.modified.iter().for_each(|ours| self.modify(&mut merged, ours));
        self.delta.added.iter().for_each(|ours| self.add(&mut merged, ours));
        Merged { links: merged.links.aligned(&merged.file), ..merged }
    }

    fn fault(&self, name: &str, what: &str, fix: &str) -> Problem {
        Problem::new(Code::BadSpec, format!("{}: \"{}\" {what}", self.source, text::line(name, 120)), fix)
    }

    pub fn unknown(&self, name: &str, file: &SpecFile) -> Problem {
        let fix = suggest(name, file.requirements().map(Requirement::name));
        self.fault(name, &tell!(spec_unknown, self.capability), &fix)
    }

    fn prevails(&self, merged: &mut Merged, names: [&str; 2], ours: &str, theirs: &str) -> bool {
        let place = [self.capability].into_iter().chain(names).filter(|name| !name.is_empty()).collect::<Vec<_>>();
        let conflict = SpecConflict { place: place.join("/"), in_change: ours.to_owned(), in_spec: theirs.to_owned() };
        (self.choice)(&conflict).unwrap_or_else(|| {
            merged.conflicts.push(conflict);
            false
        })
    }

    fn base_of(&self, name: &str) -> Option<&Requirement> {
        self.base.requirement(self.delta.former_name(name))
    }

    /// Where the requirement is now, though another change may have renamed it.
    fn locate(&self, file: &SpecFile, name: &str) -> Option<usize> {
        file.position(name).or_else(|| {
            let base = self.base_of(name)?;
            let ours = self.delta.modified.iter().find(|ours| ours.name() == name);
            let is_heir = |now: &&Requirement| {
                let says =
                    |known: &Requirement| !now.head.body.is_empty() && is_alike(&known.head.body, &now.head.body);
                let kept = base
                    .scenarios
                    .iter()
                    .filter(|old| now.scenario(&old.name).is_some_and(|it| is_alike(&it.body, &old.body)));
                self.base.position(now.name()).is_none()
                    && (says(base) || ours.is_some_and(says) || kept.count() * 2 > base.scenarios.len())
            };
            let [heir] = file.requirements().filter(is_heir).collect::<Vec<_>>()[..] else { return None };
            file.position(heir.name())
        })
    }

    fn rename(&self, merged: &mut Merged, from: &str, to: &str) {
        let (source, target) = (self.locate(&merged.file, from), merged.file.position(to));
        let is_called_so = merged.file.position(from).is_some();
        let mut renamed = match (source.and_then(|at| merged.file.at(at)), self.base_of(from)) {
            _ if target.is_some() && !is_called_so => return,
            _ if target.is_some() && target != source => {
                return merged.faults.push(self.fault(to, refusals().spec_name_taken, refusals().spec_pick_name));
            }
            (Some(known), _) | (None, Some(known)) => known.clone(),
            (None, None) => return merged.faults.push(self.unknown(from, &merged.file)),
        };
        let (theirs, former) = (source.map(|_| renamed.head.heading.clone()), renamed.name().to_owned());
        renamed.rename(to);
        if is_called_so || self.prevails(merged, [from, ""], &renamed.head.heading, &theirs.unwrap_or_default()) {
            merged.links.rename(&former, to);
            match source {
                Some(at) => merged.file.pieces[at] = Piece::Requirement(renamed),
                None => merged.file.add(&renamed),
            }
        }
    }

    fn remove(&self, merged: &mut Merged, name: &str) {
        let Some(at) = self.locate(&merged.file, name) else { return };
        let theirs = merged.file.at(at).cloned().unwrap_or_default();
        let is_as_found = self.as_found(merged, name, &theirs).is_none_or(|base| base.is_like(&theirs));
        if (is_as_found && merged.file.position(name).is_some())
            || self.prevails(merged, [name, ""], "", &theirs.text())
        {
            merged.file.remove(at);
        }
    }

    fn modify(&self, merged: &mut Merged, ours: &Requirement) {
        let (name, base) = (ours.name(), self.base_of(ours.name()));
        let Some(at) = self.locate(&merged.file, name) else {
            match base {
                None => merged.faults.push(self.unknown(name, &merged.file)),
                Some(base) if !base.is_like(ours) && self.prevails(merged, [name, ""], &ours.text(), "") => {
                    merged.file.add(ours);
                }
                Some(_) => {}
            }
            return;
        };
        let theirs = merged.file.at(at).cloned().unwrap_or_default();
        let kept = scenarios::ancestors(&theirs.scenarios, &ours.scenarios);
        let left_out =
            theirs.scenarios.iter().enumerate().filter(|(at, _)| base.is_none() && !kept.contains(&Some(*at)));
        let left_out: Vec<_> = left_out.map(|(_, scenario)| &scenario.name).collect();
        if !left_out.is_empty() {
            let what =
                format!("leaves out scenarios that another change may have added: {}", text::listed(&left_out, 5));
            let fix = "Copy them in. To drop them, give `--base` the specs that the delta was written against.";
            return merged.faults.push(self.fault(name, &what, fix));
        }
        let base = base.and_then(|_| self.as_found(merged, name, &theirs)).unwrap_or_else(|| theirs.clone());
        self.combine(merged, at, &base, ours, &theirs);
    }

    fn add(&self, merged: &mut Merged, ours: &Requirement) {
        let Some(at) = merged.file.position(ours.name()) else { return merged.file.add(ours) };
        let theirs = merged.file.at(at).cloned().unwrap_or_default();
        let was_there = self.base.position(ours.name()).is_some() && !self.delta.targets().any(|it| it == ours.name());
        match self.own_part(merged, None, &theirs) {
            _ if theirs.is_like(ours) => {}
            Some(earlier) => self.combine(merged, at, &earlier, ours, &theirs),
            None if was_there => {
                let what = tell!(spec_exists, self.capability);
                merged.faults.push(self.fault(ours.name(), &what, refusals().spec_modify_it));
            }
            None if self.prevails(merged, [ours.name(), ""], &ours.text(), &theirs.text()) => {
                self.combine(merged, at, &theirs, ours, &theirs);
            }
            None => {}
        }
    }

    fn combine(&self, merged: &mut Merged, at: usize, base: &Requirement, ours: &Requirement, theirs: &Requirement) {
        let restyled = ours.with_ending(merged.file.ending());
        let mut arbiter =
            |scenario: &str, own: &str, other: &str| self.prevails(merged, [ours.name(), scenario], own, other);
        let combined = scenarios::merged(base, &restyled, theirs, &mut arbiter);
        merged.file.pieces[at] = Piece::Requirement(combined);
    }

    fn as_found(&self, merged: &Merged, name: &str, theirs: &Requirement) -> Option<Requirement> {
        self.own_part(merged, self.base_of(name), theirs).or_else(|| self.base_of(name).cloned())
    }

    /// The base with what this change merged before it was reopened, if it merged anything.
    fn own_part(&self, merged: &Merged, base: Option<&Requirement>, theirs: &Requirement) -> Option<Requirement> {
        let is_own = |scenario: &str, key: String| {
            let link = merged.links.get(theirs.name(), scenario);
            link.is_some_and(|link| Some(link.change.as_str()) == self.change && link.text == key)
        };
        let own: Vec<_> = theirs.scenarios.iter().filter(|scenario| is_own(&scenario.name, scenario.key())).collect();
        let (mut base, has_statement) = (base.cloned().unwrap_or_default(), is_own("", theirs.head.key()));
        if has_statement {
            base.head = theirs.head.clone();
        }
        for &scenario in &own {
            match base.scenarios.iter_mut().find(|old| old.name == scenario.name) {
                Some(old) => old.clone_from(scenario),
                None => base.scenarios.push(scenario.clone()),
            }
        }
        (has_statement || !own.is_empty()).then_some(base)
    }
}
