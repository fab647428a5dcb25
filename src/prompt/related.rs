//! What the project already knows that bears on a change: requirements, earlier work, and knowledge documents.

use std::fs;

use anyhow::Result;
use indexmap::IndexSet;

use super::topic::{self, Candidate, Topic};
use crate::{
    base::{text, words::fill},
    formats::{
        knowledge::{self, Article},
        spec::{Links, Requirement, SpecFolder},
    },
    model::ChangeStatus,
    store::{Change, index, staleness},
};

const MOST_REQUIREMENTS: usize = 4;
const MOST_EARLIER: usize = 3;

pub fn all(change: &Change) -> Result<Vec<String>> {
    let topic = Topic::of(change);
    Ok([requirements(change, &topic), earlier_work(change, &topic)?].concat())
}

/// The requirements whose change edited one of the topic's files, or whose tests are in one.
fn sharing_files(living: &SpecFolder, capability: &str, topic: &Topic) -> Vec<String> {
    let source = (!topic.files.is_empty()).then(|| fs::read_to_string(living.links_file(capability)).ok()).flatten();
    let lines =
        source.iter().flat_map(|it| it.lines()).filter(|line| topic.files.iter().any(|file| line.contains(file)));
    let links = Links::parse(&lines.collect::<Vec<_>>().join("\n"), capability).unwrap_or_default();
    let has_file = |paths: &[String]| paths.iter().any(|path| topic.touches(path.split("::").next().unwrap_or(path)));
    links
        .iter()
        .filter(|link| has_file(&link.files) || has_file(&link.tests))
        .map(|link| link.requirement.clone())
        .collect()
}

/// A capability that cannot be read is left out here, and reported by whatever needs it.
fn requirements(change: &Change, topic: &Topic) -> Vec<String> {
    let (living, words) = (SpecFolder::living(&change.workspace.project), change.words());
    let candidates = |capability: &str| {
        let (in_capability, sharing) = (topic.hits(capability), sharing_files(&living, capability, topic));
        let candidate = |it: &Requirement| Candidate {
            value: (capability.to_owned(), it.name().to_owned(), it.head.line),
            in_title: topic.hits(it.name()),
            in_text: it
                .scenarios
                .iter()
                .fold(in_capability | topic.hits(&it.head.body), |hits, one| hits | topic.hits(&one.name)),
            shares_file: sharing.iter().any(|name| name == it.name()),
        };
        living.read(capability).ok().flatten().unwrap_or_default().requirements().map(candidate).collect::<Vec<_>>()
    };
    let all = living.each(candidates).into_iter().flatten().collect();
    let line = |(capability, name, line): (String, String, usize)| {
        let links = living.links(&capability).unwrap_or_default();
        let tests = links.iter().filter(|link| link.requirement == name).flat_map(|link| &link.tests);
        let tests = Vec::from_iter(tests.collect::<IndexSet<_>>());
        let made_by = links.get(&name, "").map(|link| fill(words.spec_by, &[&link.change]));
        let tests = (!tests.is_empty()).then(|| fill(words.related_tests, &[&text::listed(&tests, 2)]));
        let file = change.workspace.project.shown(&living.file(&capability));
        let place = [Some(format!("{file}:{line}")), made_by, tests].into_iter().flatten();
        fill(words.related_requirement, &[&name, &place.collect::<String>()])
    };
    topic::best(all, MOST_REQUIREMENTS).into_iter().map(line).collect()
}

/// What people decided in other changes, and the finished changes whose documents say why things are as they are.
fn earlier_work(change: &Change, topic: &Topic) -> Result<Vec<String>> {
    let (words, project) = (change.words(), &change.workspace.project);
    let mut others = index::summaries(change.workspace)?;
    others.retain(|other| other.name != change.name && other.status != ChangeStatus::Abandoned);
    others.sort_by_key(|other| std::cmp::Reverse(other.last_active));
    let (mut decisions, mut finished) = (Vec::new(), Vec::new());
    for other in &others {
        let in_goal = topic.hits(&other.goal) | topic.hits(&other.name);
        decisions.extend(other.decisions.iter().map(|decision| Candidate {
            value: (other, decision),
            in_title: topic.hits(decision),
            in_text: in_goal,
            shares_file: false,
        }));
        let candidate = Candidate { value: other, in_title: in_goal, in_text: 0, shares_file: false };
        finished.extend((other.status == ChangeStatus::Finished).then_some(candidate));
    }
    let decided = topic::best(decisions, MOST_EARLIER).into_iter();
    let decided = decided.map(|(other, decision)| fill(words.related_decision, &[&other.name, decision]));
    let folder = |name: &str| project.shown(&project.change_folder(name));
    let finished = topic::best(finished, MOST_EARLIER - 1).into_iter();
    Ok(decided.chain(finished.map(|it| fill(words.related_change, &[&folder(&it.name), &it.goal]))).collect())
}

/// A line for each knowledge document that is `wanted`, marked if it is stale. Those that bear on the change come first.
pub fn knowledge(change: &Change, wanted: impl Fn(&Article) -> bool) -> Result<Vec<String>> {
    let (project, mut articles) = (&change.workspace.project, knowledge::index(&change.workspace.project)?);
    articles.retain(wanted);
    if articles.is_empty() {
        return Ok(Vec::new());
    }
    let (topic, stale) = (Topic::of(change), staleness::of(project, &articles, false));
    let candidate = |(value, article): (usize, &Article)| Candidate {
        value,
        in_title: topic.hits(&article.name) | topic.hits(&article.title),
        in_text: topic.hits(&article.text),
        shares_file: article.paths.iter().any(|path| topic.touches(path)),
    };
    let bearing = topic::best(articles.iter().enumerate().map(candidate).collect(), articles.len());
    let line = |at: usize| {
        let mark = stale[at].as_ref().map(|why| format!(" ({})", change.words().staleness(why)));
        format!("{}: {}{}", articles[at].path, articles[at].title, mark.unwrap_or_default())
    };
    Ok(bearing.into_iter().chain(0..articles.len()).collect::<IndexSet<_>>().into_iter().map(line).collect())
}
