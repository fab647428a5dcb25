//! What holds for any spec and any two changes to it.

use std::collections::BTreeSet;

use proptest::prelude::*;
use steprail::{
    formats::spec::{Delta, Links, SpecFile},
    specs::merge::Merge,
};

use crate::support::seeded;

const REQUIREMENTS: usize = 3;
const SCENARIOS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Edit {
    None,
    Reword,
    Rename,
    Drop,
}

/// What a change does to one requirement, to each of its scenarios, and whether it adds one.
type Edits = (Edit, [Edit; SCENARIOS], bool);

fn edit() -> impl Strategy<Value = Edit> {
    prop_oneof![9 => Just(Edit::None), 2 => Just(Edit::Reword), 1 => Just(Edit::Rename), 1 => Just(Edit::Drop)]
}

fn edits() -> impl Strategy<Value = [Edits; REQUIREMENTS]> {
    prop::array::uniform((edit(), prop::array::uniform(edit()), any::<bool>()))
}

/// Every line that a side writes holds that side's name, and no two lines are the same.
fn requirement(at: usize, (own, scenarios, adds): Edits, side: &str) -> String {
    let by = |edit: Edit, kind: Edit| if edit == kind { side } else { "old" };
    let mut lines =
        vec![format!("### Requirement: R{at} {}\nR{at} SHALL {}", by(own, Edit::Rename), by(own, Edit::Reword))];
    for (number, &edit) in scenarios.iter().enumerate().filter(|(_, edit)| **edit != Edit::Drop) {
        lines.push(format!(
            "#### S{at}.{number} {}\n- T{at}.{number} {}",
            by(edit, Edit::Rename),
            by(edit, Edit::Reword)
        ));
    }
    lines.extend(adds.then(|| format!("#### N{at} {side}\n- M{at} {side}")));
    lines.join("\n\n") + "\n\n"
}

const UNTOUCHED: Edits = (Edit::None, [Edit::None; SCENARIOS], false);

fn delta(all: [Edits; REQUIREMENTS], side: &str) -> String {
    let of = |(at, edits): (usize, Edits)| {
        let [old, new] = ["old", side].map(|side| format!("### Requirement: R{at} {side}\n"));
        let modified = format!("## MODIFIED Requirements\n{}", requirement(at, edits, side));
        match edits.0 {
            Edit::Drop => format!("## REMOVED Requirements\n{old}"),
            Edit::Rename => format!("## RENAMED Requirements\nFROM: {old}TO: {new}{modified}"),
            _ if edits == UNTOUCHED => String::new(),
            _ => modified,
        }
    };
    let added = format!("## ADDED Requirements\n### Requirement: New {side}\nIt SHALL {side}\n");
    all.into_iter().enumerate().map(of).chain([added]).collect()
}

fn base() -> String {
    (0..REQUIREMENTS).fold("## Requirements\n\n".to_owned(), |all, at| all + &requirement(at, UNTOUCHED, ""))
}

fn merged(spec: &str, delta: &str) -> Option<String> {
    let (delta, base) = (Delta::parse(delta, "delta").unwrap(), SpecFile::parse(&base()));
    let merge =
        Merge { capability: "any", source: "delta", delta: &delta, base: &base, change: None, choice: &|_| None };
    let merged = merge.onto(SpecFile::parse(spec), Links::default());
    assert!(merged.faults.is_empty(), "{:?}", merged.faults);
    merged.conflicts.is_empty().then(|| merged.file.to_string())
}

/// Each line with its requirement and scenario. The order of two additions is all that it leaves out.
fn content(spec: &str) -> BTreeSet<[String; 3]> {
    let file = SpecFile::parse(spec);
    let all = file
        .requirements()
        .flat_map(|it| it.passages().map(|one| [it.name(), &one.name, &one.body].map(str::to_owned)));
    all.collect()
}

fn lines(spec: &str) -> BTreeSet<&str> {
    spec.lines().collect()
}

/// Whether both change one thing, or one drops what the other changes.
fn clash(one: Edit, other: Edit) -> bool {
    let is_dropped = (one == Edit::Drop) != (other == Edit::Drop);
    one != Edit::None && other != Edit::None && (is_dropped || (one == other && one != Edit::Drop))
}

fn must_conflict((one, other): (Edits, Edits)) -> bool {
    match (one.0, other.0) {
        (Edit::Drop, Edit::Drop) => false,
        (Edit::Drop, _) => other != UNTOUCHED,
        (_, Edit::Drop) => one != UNTOUCHED,
        _ => clash(one.0, other.0) || one.1.into_iter().zip(other.1).any(|(one, other)| clash(one, other)),
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn two_merges_conflict_in_either_order_or_commute_and_lose_nothing(ours in edits(), theirs in edits()) {
        let (base, deltas) = (base(), [delta(ours, "ours"), delta(theirs, "theirs")]);
        let alone = deltas.each_ref().map(|delta| merged(&base, delta).unwrap());
        let both = [merged(&alone[0], &deltas[1]), merged(&alone[1], &deltas[0])];
        let conflicts = ours.into_iter().zip(theirs).any(must_conflict);
        prop_assert_eq!(both.each_ref().map(Option::is_none), [conflicts; 2]);
        if let [Some(one), Some(other)] = &both {
            prop_assert_eq!(content(one), content(other));
            let ([ours, theirs], old) = (alone.each_ref().map(|spec| lines(spec)), lines(&base));
            let expected = &(&ours & &theirs) | &(&(&ours | &theirs) - &old);
            prop_assert_eq!(lines(one), expected);
            prop_assert_eq!(merged(one, &deltas[1]), Some(one.clone()));
        }
    }

    #[test]
    fn any_text_prints_back_as_it_was(
        pieces in prop::collection::vec(prop::sample::select(&[
            "## ", "### Requirement: ", "###requirement：", "#### ", "＃＃ ", "Requirements", "ADDED Requirements", "A", "é",
            "```", "~~~", "\n", "\n", "\n", "\r\n", "\r", " ", "\u{3000}", "\u{85}", "#", "- FROM: `", "[kept]",
        ][..]), 0..60),
    ) {
        let source = pieces.concat();
        prop_assert_eq!(SpecFile::parse(&source).to_string(), source.clone());
        if let Ok(delta) = Delta::parse(&source, "delta") {
            prop_assert!(delta.targets().count() + delta.added.len() > 0);
        }
    }
}
