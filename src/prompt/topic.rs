//! What a change is about, and how much a text bears on that.

use std::hash::{Hash, Hasher};

use crate::store::Change;

/// A word is known by its first letters, which takes no dictionary.
const STEM: usize = 5;
const MOST_TERMS: usize = 64;
const COMMON: &str = "the and for add with that this from into when then shall must should are not can let make new \
                      use has have its all any each system user users fix support src lib test tests";

/// The words of the goal and of the change's name, and the files that those and the plan name.
pub struct Topic {
    terms: Vec<u64>,
    pub files: Vec<String>,
}

/// Which of a topic's terms a text holds, a bit for each.
pub type Hits = u64;

fn hashed(letters: impl Iterator<Item = char>) -> u64 {
    let mut hasher = std::hash::DefaultHasher::new();
    letters.for_each(|letter| letter.hash(&mut hasher));
    hasher.finish()
}

/// Chinese has no spaces, so there each two neighbours are a term.
fn terms(text: &str, mut visit: impl FnMut(u64)) {
    let is_ideograph = |c: char| ('\u{3040}'..='\u{9fff}').contains(&c);
    for word in text.split(|c: char| !c.is_alphanumeric() || is_ideograph(c)).filter(|word| word.len() > 2) {
        let singular = word.strip_suffix(['s', 'S']).filter(|rest| rest.len() > 2).unwrap_or(word);
        visit(if singular.is_ascii() {
            singular.bytes().take(STEM).fold(0, |packed, letter| packed << 8 | u64::from(letter.to_ascii_lowercase()))
        } else {
            hashed(singular.chars().flat_map(char::to_lowercase).take(STEM))
        });
    }
    if !text.is_ascii() {
        let pairs =
            text.chars().zip(text.chars().skip(1)).filter(|&(one, next)| is_ideograph(one) && is_ideograph(next));
        pairs.for_each(|(one, next)| visit(hashed([one, next].into_iter())));
    }
}

impl Topic {
    pub fn of(change: &Change) -> Self {
        let goal = &change.state.start.goal;
        let named = goal
            .split(|c: char| c.is_whitespace() || "`\"',;()，；".contains(c))
            .map(|it| it.trim_end_matches(['.', ':']));
        let planned =
            change.readable_plan().into_iter().flat_map(|plan| &plan.tasks).flat_map(|task| task.files.clone());
        let files: Vec<_> =
            named.filter(|word| word.contains(['/', '.'])).map(str::to_owned).chain(planned).take(MOST_TERMS).collect();
        let (mut common, mut own) = (Vec::new(), Vec::new());
        terms(COMMON, |term| common.push(term));
        for text in [goal, &change.name].into_iter().chain(&files) {
            terms(text, |term| {
                own.extend((own.len() < MOST_TERMS && !own.contains(&term) && !common.contains(&term)).then_some(term));
            });
        }
        Self { terms: own, files }
    }

    pub fn hits(&self, text: &str) -> Hits {
        let mut hits = 0;
        terms(text, |term| hits |= self.terms.iter().position(|own| *own == term).map_or(0, |at| 1 << at));
        hits
    }

    /// Whether one of its files is that path, lies in it, or is its end.
    pub fn touches(&self, path: &str) -> bool {
        let path = std::path::Path::new(path);
        self.files.iter().map(std::path::Path::new).any(|file| file.starts_with(path) || path.ends_with(file))
    }
}

/// Something that may bear on a topic.
pub struct Candidate<T> {
    pub value: T,
    pub in_title: Hits,
    pub in_text: Hits,
    pub shares_file: bool,
}

/// The best few, best first. A rare word counts for more, and what scores under half of the best is left out.
pub fn best<T>(all: Vec<Candidate<T>>, most: usize) -> Vec<T> {
    let holders = |bit: usize| all.iter().filter(|it| (it.in_title | it.in_text) >> bit & 1 == 1).count();
    let rarity: Vec<_> =
        (0..MOST_TERMS).map(|bit| 1 + (all.len().max(1) / holders(bit).max(1)).max(1).ilog2()).collect();
    let weight = |hits: Hits| (0..MOST_TERMS).filter(|bit| hits >> bit & 1 == 1).map(|bit| rarity[bit]).sum::<u32>();
    let of_file = 2 * (1 + all.len().max(1).ilog2());
    let score = |it: &Candidate<T>| {
        weight(it.in_title) + weight(it.in_title | it.in_text) + of_file * u32::from(it.shares_file)
    };
    let hit = all.into_iter().filter(|it| it.in_title | it.in_text != 0 || it.shares_file);
    let mut scored: Vec<_> = hit.map(|it| (score(&it), it.value)).collect();
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    let top = scored.first().map_or(0, |(score, _)| *score);
    scored.into_iter().take_while(|(score, _)| score * 2 >= top).take(most).map(|(_, value)| value).collect()
}
