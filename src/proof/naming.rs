//! Which tests a name, or a text, means.

use indexmap::{IndexMap, IndexSet};

use crate::run::runners::TestResult;

const MOST_SUGGESTED: usize = 5;

/// Why a name picks out no one test. Each holds the ids to choose from.
pub enum Miss {
    Unknown(Vec<String>),
    Ambiguous(Vec<String>),
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether the name is the whole of the test's id, family, title or file, or the last whole words of its id.
fn is_called(test: &TestResult, name: &str) -> bool {
    let ends = |id: &str| id.strip_suffix(name).is_some_and(|start| !start.ends_with(|c| is_word(c) || c == ' '));
    let file = test.file.as_deref().unwrap_or_default();
    if !test.id.contains(name) && !file.contains(name) {
        return false;
    }
    let stem = file.rsplit('/').next().and_then(|name| name.rsplit_once('.')).map(|(stem, _)| stem);
    ends(&test.id) || ends(test.family()) || test.titles().last() == Some(name) || file == name || stem == Some(name)
}

fn families<'a>(tests: &[&'a TestResult]) -> IndexSet<&'a str> {
    tests.iter().map(|test| test.family()).collect()
}

/// The one test or parametrised family that this is the id of, or any part of the id.
pub fn pick<'a>(tests: &'a [TestResult], name: &str) -> Result<Vec<&'a TestResult>, Miss> {
    let all = |is_meant: &dyn Fn(&TestResult) -> bool| tests.iter().filter(|test| is_meant(test)).collect::<Vec<_>>();
    let tiers = [
        all(&|test| test.id == name || test.family() == name),
        all(&|test| test.written_name() == name),
        all(&|test| is_called(test, name)),
        all(&|test| !name.is_empty() && test.id.contains(name)),
    ];
    if let Some(found) = tiers.iter().find(|found| families(found).len() == 1) {
        return Ok(found.clone());
    }
    if let Some(several) = tiers.iter().find(|found| !found.is_empty()) {
        return Err(Miss::Ambiguous(families(several).into_iter().map(str::to_owned).collect()));
    }
    let mut ranked: Vec<_> =
        tests.iter().map(|test| (strsim::sorensen_dice(name, test.name()), test.family())).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let nearest: IndexSet<_> = ranked.into_iter().map(|(_, family)| family).collect();
    Err(Miss::Unknown(nearest.into_iter().take(MOST_SUGGESTED).map(str::to_owned).collect()))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let all = text.split(|c: char| c.is_whitespace() || ",;`\"'，；".contains(c));
    all.map(|word| word.trim_matches(|c: char| !is_word(c) && c != ']'))
}

/// What a text sets apart as code or in quotes, and its words that could be nothing but identifiers or paths.
fn names(text: &str) -> IndexSet<&str> {
    let between = |mark: char| text.lines().flat_map(move |line| line.split(mark).skip(1).step_by(2));
    let is_identifier = |word: &&str| word.contains(['_', ':', '.']) || (word.starts_with("Test") && word.len() > 5);
    let spans = ['`', '"', '\''].into_iter().flat_map(between);
    let all = spans.chain(between('`').flat_map(words)).chain(words(text).filter(is_identifier));
    all.filter(|name| !name.is_empty()).collect()
}

/// The tests that the text names outright, a family at a time. A name that fits several means none.
pub fn named_in<'a>(tests: &'a [TestResult], text: &str) -> Vec<Vec<&'a TestResult>> {
    let mut seen = IndexSet::new();
    let found =
        names(text).into_iter().map(|name| tests.iter().filter(|test| is_called(test, name)).collect::<Vec<_>>());
    found.filter(|found| families(found).len() == 1 && seen.insert(&found[0].id)).collect()
}

/// Whether a list of tests and files, as a person writes one, takes in this test.
pub fn is_listed(test: &TestResult, list: &str) -> bool {
    let entries = list.split([',', '\n']).map(str::trim).filter(|entry| !entry.is_empty());
    names(list).into_iter().chain(entries).any(|name| is_called(test, name))
}

/// The ids for a reader, with several cases of one parametrised test as one entry.
pub fn condensed<'a>(ids: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for id in ids {
        groups.entry(TestResult::family_of(id)).or_default().push(id);
    }
    let entry = |(family, ids): (&str, Vec<&String>)| {
        if ids.len() == 1 { ids[0].clone() } else { format!("{family} ×{}", ids.len()) }
    };
    groups.into_iter().map(entry).collect()
}
