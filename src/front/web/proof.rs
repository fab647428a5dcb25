//! What a change has proved: its acceptance items with their tests, and how each of those fails without it.

use std::collections::BTreeMap;

use maud::{Html, html};

use super::{
    layout::{Frame, more},
    lines,
};
use crate::{base::text, engine::views::proof::ProofView, model::Strength, store::Change};

const MOST_TESTS: usize = 50;

fn tests<'a>(
    frame: &Frame,
    proof: &ProofView,
    without: &BTreeMap<String, String>,
    ids: impl Iterator<Item = &'a String>,
) -> Html {
    let (words, ids): (_, Vec<_>) = (frame.words(), ids.collect());
    let is_shown = |id| proof.comparison.iter().any(|seen| seen.tests.proving().any(|shown| shown == id));
    html! {
        @for &id in ids.iter().take(MOST_TESTS) {
            @if is_shown(id) {
                details.test data-key=(id) {
                    summary { code { (text::inert(id)) } }
                    @match without.get(id).filter(|said| !said.trim().is_empty()) {
                        Some(said) => { small { (words.page_without) } (lines::quoted(said)) },
                        None => p.quiet { (words.page_not_seen) },
                    }
                }
            } @else { p { code { (text::inert(id)) } } }
        }
        (more(frame, ids.len().saturating_sub(MOST_TESTS)))
    }
}

pub fn view(frame: &Frame, change: &Change, proof: &ProofView) -> Html {
    let (words, without) = (frame.words(), change.failures_without());
    let shown = || proof.comparison.iter().flat_map(|seen| seen.tests.proving());
    let is_tied = |id: &&String| proof.items.iter().any(|item| item.tests.contains(id));
    html! {
        section.card.stack data-key="proof" {
            p.verdict { (proof.verdict) }
            @if !proof.items.is_empty() {
                table.items {
                    thead { tr { th scope="col" { (words.page_item) } th scope="col" { (words.page_item_tests) } th scope="col" { (words.page_strength) } } }
                    tbody {
                        @for (item, number) in proof.items.iter().zip(1..) {
                            @let is_proved = matches!(item.strength, Some(Strength::Shown | Strength::Kept));
                            @let is_due = item.strength.is_some() || !change.state.is_open();
                            tr {
                                td { small { (number) } " " (text::inert(&item.text)) }
                                td { (tests(frame, proof, &without, item.tests.iter())) (text::inert(&item.account)) }
                                td { span.tag.good[is_proved].warn[is_due && !is_proved] { (if is_due { words.strength(item.strength) } else { words.page_not_tied }) } }
                            }
                        }
                    }
                }
            }
            @if shown().any(|id| !is_tied(&id)) {
                div data-key="shown" { h2.minor { (words.page_shown_tests) } (tests(frame, proof, &without, shown().filter(|id| !is_tied(id)))) }
            }
            @if let Some(seen) = &proof.comparison { p.quiet data-key="counts" { (words.counts(seen.before, seen.now)) } }
        }
    }
}
