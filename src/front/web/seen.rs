//! What a question's card held when a person first saw it, so that a later change to it is shown as one.

use std::collections::BTreeMap;

use crate::{
    base::{
        files::{self, Cache},
        project::Project,
        syntax, text,
    },
    model::{Question, QuestionKind},
    store::Change,
};

const KEPT_CARDS: usize = 300;
const KEPT_BYTES: u64 = 64 << 20;

/// Each text that an answer would cover, by its name.
pub type Texts = BTreeMap<String, String>;

/// Whether the question follows files, and so can change while it is open.
pub fn can_change(question: &Question) -> bool {
    matches!(question.kind, QuestionKind::Approval | QuestionKind::Tests | QuestionKind::Settings)
}

/// It stays while the question's content changes, and no later question has it. A draft is kept under it.
pub fn key(change: &Change, question: &Question) -> String {
    let state = &change.state;
    let own = if can_change(question) {
        syntax::json(&(
            question.kind,
            &question.step,
            state.epoch,
            &state.approvals,
            &state.start.pins,
            &state.proof.accepted,
        ))
    } else {
        question.digest()
    };
    text::digest([change.id(), &own].concat())
}

fn stored(project: &Project, key: &str, shown: &str) -> std::path::PathBuf {
    project.runtime("seen").join(text::digest([key, shown].concat()))
}

pub fn keep(project: &Project, key: &str, shown: &str, texts: &Texts) {
    let path = stored(project, key, shown);
    if !path.exists() {
        files::prune(&project.runtime("seen"), KEPT_CARDS, KEPT_BYTES).ok();
        files::replace(&path, syntax::json(texts).as_bytes()).ok();
    }
}

pub fn recall(project: &Project, key: &str, shown: &str) -> Texts {
    Cache::load(stored(project, key, shown)).value
}
