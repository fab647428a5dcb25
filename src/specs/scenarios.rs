//! The three-way merge of one requirement: its statement, and each scenario's name and text, go their own ways.

use crate::formats::spec::{Passage, Requirement, is_alike, is_identical, is_same_name};

/// Is given a scenario's name, or nothing for the statement, with the change's text and the spec's. Either is empty
/// where that side has dropped it. Says whether the change's is to stand.
pub type Arbiter<'a> = &'a mut dyn FnMut(&str, &str, &str) -> bool;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Identity<'a> {
    /// The base's scenario at this position.
    Old(usize),
    /// A name, and how many new ones before it have that too.
    New(&'a str, usize),
}

/// Which of the base's scenarios each one is: that of its name, or else one that is gone and said the same.
pub fn ancestors(base: &[Passage], side: &[Passage]) -> Vec<Option<usize>> {
    let likenesses: [fn(&Passage, &Passage) -> bool; 4] = [
        |old, new| old.name == new.name && is_identical(&old.body, &new.body),
        |old, new| old.name == new.name,
        |old, new| is_same_name(&old.name, &new.name),
        |old, new| is_alike(&old.body, &new.body),
    ];
    let mut found = vec![None; side.len()];
    for is_same in likenesses {
        for (at, new) in side.iter().enumerate() {
            if found[at].is_none() {
                found[at] = (0..base.len()).find(|&old| !found.contains(&Some(old)) && is_same(&base[old], new));
            }
        }
    }
    found
}

/// A scenario with a new name and a new text is still known where the other side has given it one of the two.
fn identities<'a>(base: &[Passage], side: &'a [Passage], other: &[Passage]) -> Vec<Identity<'a>> {
    let (own, others, mut all) = (ancestors(base, side), ancestors(base, other), Vec::new());
    for ((scenario, ancestor), twin) in side.iter().zip(&own).zip(ancestors(other, side)) {
        let ancestor = ancestor.or_else(|| others[twin?].filter(|old| !own.contains(&Some(*old))));
        let earlier = all.iter().filter(|other| matches!(other, Identity::New(name, _) if *name == scenario.name));
        all.push(ancestor.map_or(Identity::New(&scenario.name, earlier.count()), Identity::Old));
    }
    all
}

/// The side that changed the text, unless both did. Where they agree, the spec keeps its bytes.
fn pick<'a>(base: Option<&str>, ours: &'a str, theirs: &'a str) -> Option<&'a str> {
    match base {
        _ if is_identical(ours, theirs) => Some(theirs),
        Some(base) if is_identical(base, theirs) => Some(ours),
        Some(base) if is_alike(base, ours) => Some(theirs),
        Some(base) if is_alike(base, theirs) => Some(ours),
        _ => is_alike(ours, theirs).then_some(theirs),
    }
}

fn of_both(base: Option<&Passage>, ours: &Passage, theirs: &Passage, arbiter: Arbiter) -> Passage {
    let heading = pick(base.map(|base| &*base.heading), &ours.heading, &theirs.heading);
    let body = pick(base.map(|base| &*base.body), &ours.body, &theirs.body);
    let is_disputed = heading.is_none() || body.is_none();
    let winner = if is_disputed && arbiter(&ours.name, &ours.text(), &theirs.text()) { ours } else { theirs };
    let heading = heading.unwrap_or(&winner.heading);
    Passage {
        name: if heading == ours.heading { &ours.name } else { &theirs.name }.clone(),
        heading: heading.to_owned(),
        body: body.unwrap_or(&winner.body).to_owned(),
        ..theirs.clone()
    }
}

/// One side's order, with what only the other has after what it followed there.
fn interleaved<'a>(leading: &[Identity<'a>], other: &[Identity<'a>]) -> Vec<Identity<'a>> {
    let (mut all, mut next) = (leading.to_vec(), 0);
    for identity in other {
        next = 1 + all.iter().position(|known| known == identity).unwrap_or_else(|| {
            all.insert(next, *identity);
            next
        });
    }
    all
}

/// `ours` is the change's, and `theirs` the spec's, whose heading it keeps.
pub fn merged(base: &Requirement, ours: &Requirement, theirs: &Requirement, arbiter: Arbiter) -> Requirement {
    let (own, other) = (&ours.head.body, &theirs.head.body);
    let statement = pick(Some(&base.head.body), own, other)
        .unwrap_or_else(|| if arbiter("", own.trim(), other.trim()) { own } else { other });
    let old = &base.scenarios;
    let [own, other] =
        [(ours, theirs), (theirs, ours)].map(|(side, other)| identities(old, &side.scenarios, &other.scenarios));
    let position = |identity: &Identity| if let Identity::Old(at) = identity { Some(*at) } else { None };
    let has_reordered = !own.iter().filter_map(position).is_sorted();
    let order = if has_reordered { interleaved(&own, &other) } else { interleaved(&other, &own) };
    let scenario = |identity: Identity| {
        let at = |side: &[Identity]| side.iter().position(|known| *known == identity);
        let base = position(&identity).map(|at| &old[at]);
        let is_edited =
            |now: &Passage| base.is_some_and(|base| base.name != now.name || !is_alike(&base.body, &now.body));
        match (at(&own).map(|at| &ours.scenarios[at]), at(&other).map(|at| &theirs.scenarios[at])) {
            (Some(ours), Some(theirs)) => Some(of_both(base, ours, theirs, arbiter)),
            (ours, theirs) if base.is_none() => ours.or(theirs).cloned(),
            (Some(ours), None) => (is_edited(ours) && arbiter(&ours.name, &ours.text(), "")).then(|| ours.clone()),
            (None, theirs) => theirs.filter(|it| is_edited(it) && !arbiter(&it.name, "", &it.text())).cloned(),
        }
    };
    let head = Passage { body: statement.to_owned(), ..theirs.head.clone() };
    Requirement { head, scenarios: order.into_iter().filter_map(scenario).collect() }
}
