//! What a journal adds up to. The fold needs no stage file and no plan, and its size does not grow with history.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::{CheckId, Fingerprint, StepKey};
use crate::{
    base::{limits, syntax::is_default, text},
    formats::questions::QuestionId,
    model::{
        Answer, AnswerEffect, Case, CheckResult, Completion, Decision, Entry, Event, Evidence, NoteKind, ProofState,
        Question, QuestionKind, Reopening, Start, Submission, Time, Tree, Worker,
    },
};

/// Older answers and longer notes are read from the journal by the commands that show them.
const RECENT_ANSWERS: usize = 20;
const RECENT_ROUNDS: usize = 4;
const KEPT_FLAKY: usize = 100;
pub const INLINE_NOTE: usize = 300;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    pub start: Start,
    pub started_at: Time,
    /// The journal's format when the change started.
    pub format: u32,
    pub last_active: Time,
    pub last_answered: Option<Time>,
    pub started_twice: bool,
    pub finished: bool,
    pub abandoned: bool,
    /// Counts reopenings, so that a slow check can tell that its step was reset meanwhile.
    pub epoch: u64,
    pub steps: BTreeMap<StepKey, StepState>,
    /// By repeated step, then by task key: the digest of the task's files, and the step that finished it.
    pub tasks: BTreeMap<StepKey, BTreeMap<String, (String, StepKey)>>,
    pub began: Option<Began>,
    /// The work tree when the change first touched it, and when it did so since it was last finished.
    pub base: Option<Tree>,
    pub commit_base: Option<Tree>,
    pub approvals: BTreeMap<String, String>,
    pub packages: BTreeSet<String>,
    pub questions: Vec<Question>,
    pub answers: Vec<Answer>,
    pub has_older_answers: bool,
    /// How many of the latest answers came after the last step that the agent itself finished.
    pub unheard: usize,
    /// The decisions asked for since none was open, in the order asked.
    pub round: IndexMap<String, Option<Decision>>,
    pub scenarios: IndexMap<String, Scenario>,
    pub memory: String,
    pub notes_since_test: u32,
    pub unreflected: bool,
    pub focus: Option<String>,
    /// The task that this copy of the record is a draft for.
    pub draft: Option<String>,
    pub flaky: IndexSet<String>,
    pub proof: ProofState,
    pub needs: Vec<String>,
    pub claim: Option<Worker>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StepState {
    #[serde(skip_serializing_if = "is_default")]
    pub record: Option<StepRecord>,
    #[serde(skip_serializing_if = "is_default")]
    pub attempts: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub rounds: u32,
    /// The work that the last counted attempt was spent on.
    #[serde(skip_serializing_if = "is_default")]
    pub refused_work: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub waived: Vec<CheckId>,
    /// A refusal has named its rewritten or lost tests, which only the first does at no attempt.
    #[serde(skip_serializing_if = "is_default")]
    pub was_told: bool,
    /// The last submission that did not pass, for an answer to complete the step with.
    #[serde(skip_serializing_if = "is_default")]
    pub submitted: Option<Submission>,
    #[serde(skip_serializing_if = "is_default")]
    pub feedback: Option<Feedback>,
    /// The work tree before and after each time that the step was done.
    #[serde(skip_serializing_if = "is_default")]
    pub spans: Vec<(Tree, Tree)>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StepRecord {
    pub at: Time,
    #[serde(skip_serializing_if = "is_default")]
    pub skipped: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub imported: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub partial: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub submission: Submission,
    #[serde(skip_serializing_if = "is_default")]
    pub evidence: Vec<Evidence>,
}

impl StepRecord {
    /// What the wave's earlier tasks said stays, and so does each check that did not plainly pass for them.
    fn after(mut self, earlier: Self) -> Self {
        let joined = |first: Option<String>, second: Option<String>| {
            let both = first.into_iter().chain(second).reduce(|first, second| format!("{first}\n{second}"));
            both.map(|both| text::clip(&both, limits::SUMMARY.bytes).into_owned())
        };
        self.submission.output = joined(earlier.submission.output, self.submission.output);
        self.submission.no_change = joined(earlier.submission.no_change, self.submission.no_change);
        for evidence in earlier.evidence.into_iter().filter(|it| it.result != CheckResult::Passed && it.run.is_none()) {
            self.evidence.retain(|later| later.check != evidence.check || later.run.is_some());
            self.evidence.push(evidence);
        }
        self
    }
}

/// Why a step was reopened.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Feedback {
    pub text: String,
    pub file: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Began {
    pub step: StepKey,
    pub tree: Tree,
    pub at: Time,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Scenario {
    pub description: String,
    pub cases: Vec<Case>,
    /// The last result of its commands and of its manual cases, each with the tree that it holds for.
    pub ran: Option<(bool, Fingerprint)>,
    pub observed: Option<(bool, Fingerprint)>,
    pub waived: bool,
}

fn round_key(id: &QuestionId, title: &str) -> String {
    text::digest(format!("{id}\n{title}"))
}

impl State {
    pub fn is_open(&self) -> bool {
        !self.finished && !self.abandoned
    }

    pub fn unheard_answers(&self) -> &[Answer] {
        &self.answers[self.answers.len().saturating_sub(self.unheard)..]
    }

    /// The answer with which the person said to stop at this open question.
    pub fn stop_at(&self, question: &Question) -> Option<&Answer> {
        let latest =
            self.answers.iter().rfind(|answer| answer.question == question.id && answer.title == question.title);
        latest.filter(|answer| answer.effect == Some(AnswerEffect::Stop))
    }

    pub fn stages_taken(&self) -> &[String] {
        self.start.stages.get(self.start.passed_over..).unwrap_or_default()
    }

    pub fn apply(&mut self, entry: Entry) {
        let at = entry.at;
        self.last_active = self.last_active.max(at);
        match entry.event {
            // In format 1, a merge joined two changes of one name. The first start stands.
            Event::Started(_) if !self.start.stages.is_empty() => self.started_twice = true,
            Event::Started(start) => (self.start, self.started_at, self.format) = (start, at, entry.v),
            Event::Based { .. } if self.proof.origin.is_some() => {}
            Event::Based { tree } => (self.proof.origin, self.proof.since) = (Some(tree), at),
            Event::Explained(explanation) => self.proof.explanations.push(explanation),
            Event::Began { step, tree, continues } => {
                let tree = tree.without_files();
                if let Some(former) = continues.and_then(|former| self.steps.remove(&former)) {
                    self.steps.insert(step.clone(), former);
                }
                self.base.get_or_insert_with(|| tree.clone());
                self.commit_base.get_or_insert_with(|| tree.clone());
                self.began = Some(Began { step, tree, at });
            }
            Event::Done(completion) => self.complete(*completion, at, false),
            Event::Skipped(completion) => self.complete(*completion, at, true),
            Event::Refused { step, checks, submission, counted, work, .. } => {
                let step = self.steps.entry(step).or_default();
                step.was_told |= checks.contains(&CheckId::old_tests());
                if counted {
                    (step.attempts, step.refused_work) = (step.attempts + 1, work);
                }
                step.submitted = Some(submission);
            }
            Event::Reviewed { step, submission } => {
                let step = self.steps.entry(step).or_default();
                step.rounds += 1;
                step.submitted = Some(submission);
            }
            Event::Reopened(reopening) => self.reopen(reopening),
            Event::Asked { question } => {
                if question.kind == QuestionKind::Decision {
                    if self.questions.iter().all(|open| open.kind != QuestionKind::Decision) {
                        self.round.clear();
                    }
                    self.round.insert(round_key(&question.id, &question.title), None);
                }
                self.close(&question.id, &question.title);
                self.questions.retain(|open| open.kind != QuestionKind::Tests || question.kind != QuestionKind::Tests);
                self.questions.push(question);
            }
            Event::Answered(answer) => {
                self.last_answered = Some(at);
                self.answer(answer);
            }
            Event::Noted { kind, .. } => {
                self.notes_since_test = if kind == NoteKind::Test { 0 } else { self.notes_since_test + 1 };
                self.unreflected = kind == NoteKind::Code || (self.unreflected && kind != NoteKind::Reflect);
            }
            Event::Flaked { tests } => {
                self.flaky.extend(tests);
                self.flaky.truncate(KEPT_FLAKY);
            }
            Event::Remembered { text } => self.memory = text,
            Event::ScenarioAdded { scenario, description, case } => {
                let scenario = self.scenarios.entry(scenario).or_default();
                if !scenario.cases.contains(&case) {
                    scenario.cases.push(case);
                    (scenario.ran, scenario.observed, scenario.waived) = (None, None, false);
                }
                if !description.is_empty() {
                    scenario.description = description;
                }
            }
            Event::ScenarioRan { scenario, passed, tree } => {
                self.notes_since_test = 0;
                self.scenarios.entry(scenario).and_modify(|scenario| scenario.ran = Some((passed, tree)));
            }
            Event::Focused { task } => self.focus = task,
            Event::Assigned { task } => {
                (self.draft, self.began, self.claim) = (Some(task), None, None);
                (self.needs, self.questions) = (Vec::new(), Vec::new());
            }
            Event::Shifted { trees } => self.shift(&trees, at),
            Event::Needs { changes } => self.needs = changes,
            Event::Claimed(worker) => self.claim = Some(worker),
            Event::Released => self.claim = None,
            Event::Abandoned { .. } => (self.abandoned, self.claim) = (true, None),
            Event::Finished { stages } if stages == self.stages_taken() => {
                (self.finished, self.claim, self.commit_base) = (true, None, None);
            }
            Event::Finished { .. } | Event::Renamed { .. } => {}
        }
    }

    fn complete(&mut self, completion: Completion, at: Time, skipped: bool) {
        let Completion { step: key, submission, tasks, evidence, tree, proof, imported, by_answer, partial } =
            completion;
        if !by_answer {
            self.unheard = 0;
        }
        self.proof.add(&key, proof);
        for (task, files) in tasks {
            self.tasks.entry(key.repeated()).or_default().insert(task, (files, key.clone()));
        }
        self.questions.retain(|question| question.step.as_ref() != Some(&key));
        let began = self.began.take_if(|began| began.step == key).map(|began| began.tree);
        let step = self.steps.entry(key).or_default();
        let mut spans = std::mem::take(&mut step.spans);
        spans.extend(tree.map(|ended| (began.unwrap_or_else(|| ended.without_files()), ended.without_files())));
        spans.drain(..spans.len().saturating_sub(RECENT_ROUNDS));
        let (earlier, record) =
            (std::mem::take(step), StepRecord { at, skipped, imported, partial, submission, evidence });
        let record = match earlier.record.filter(|earlier| earlier.partial) {
            Some(earlier) => record.after(earlier),
            None => record,
        };
        (step.record, step.spans, step.feedback) = (Some(record), spans, earlier.feedback.filter(|_| partial));
        // A task can still be refused when it lands.
        if self.draft.is_some() {
            (step.attempts, step.was_told) = (earlier.attempts, earlier.was_told);
        }
    }

    fn shift(&mut self, trees: &[(Fingerprint, Tree)], at: Time) {
        let shifted = |tree: &Tree| trees.iter().find(|(id, _)| *id == tree.id).map(|(_, new)| new.clone());
        let spans = self.steps.values_mut().flat_map(|step| &mut step.spans).flat_map(|(began, ended)| [began, ended]);
        let began = self.began.as_mut().map(|began| &mut began.tree);
        for tree in spans.chain(began).chain(&mut self.base).chain(&mut self.commit_base) {
            *tree = shifted(tree).as_ref().unwrap_or(tree).without_files();
        }
        if let Some(origin) = self.proof.origin.as_ref().and_then(shifted) {
            (self.proof.origin, self.proof.since) = (Some(origin), at);
        }
    }

    fn reopen(&mut self, reopening: Reopening) {
        // A finished change that is done over is new work, on the project as it has become.
        if self.finished
            && reopening.reset
            && self.stages_taken().first().is_some_and(|first| first == reopening.step.stage())
        {
            (self.proof, self.base) = (ProofState::default(), None);
        }
        (self.finished, self.abandoned) = (false, false);
        self.epoch += 1;
        self.questions.retain(|open| open.kind != QuestionKind::Tests);
        // A step that was still pending keeps its starting tree, so going back to it hides no edit.
        self.began.take_if(|began| began.step != reopening.step);
        for (key, tasks) in reopening.steps {
            if let Some(finished) = self.tasks.get_mut(&key.repeated()) {
                for task in &tasks {
                    finished.remove(task);
                }
            }
            if key == reopening.step && !reopening.reset {
                self.start.adopted.retain(|task, _| !tasks.contains(task));
            }
            self.proof.red.remove(&key);
            self.steps.entry(key).and_modify(|step| step.record = None);
        }
        let stage = reopening.step.stage();
        if let Some(at) = self.start.stages.iter().position(|name| name == stage) {
            self.start.passed_over = self.start.passed_over.min(at);
        }
        let feedback = Feedback { text: text::clip(&reopening.reason, INLINE_NOTE).into_owned(), file: reopening.file };
        self.steps.entry(reopening.step).or_default().feedback = Some(feedback).filter(|given| !given.text.is_empty());
        if reopening.reset {
            (self.focus, self.notes_since_test, self.unreflected) = (None, 0, false);
            self.memory.clear();
            self.scenarios.values_mut().for_each(|scenario| (scenario.ran, scenario.observed) = (None, None));
        }
    }

    /// Two branches may each have asked for a decision under one id, so those go by their title too.
    fn close(&mut self, id: &QuestionId, title: &str) {
        self.questions.retain(|open| open.id != *id || (open.kind == QuestionKind::Decision && open.title != title));
    }

    fn answer(&mut self, mut answer: Answer) {
        if answer.effect != Some(AnswerEffect::Stop) {
            self.close(&answer.question, &answer.title);
        }
        match answer.effect.clone() {
            Some(AnswerEffect::Approve(files)) => self.approvals.extend(files),
            Some(AnswerEffect::Pin(settings)) => {
                self.start.pins.retain(|key, _| !settings.contains_key(key));
                self.start.pins.extend(settings.into_iter().filter_map(|(key, value)| Some((key, value?))));
            }
            Some(AnswerEffect::Allow(packages)) => self.packages.extend(packages),
            Some(AnswerEffect::AcceptTests { tests, diff }) => self.proof.accepted = (tests, diff),
            Some(AnswerEffect::RestoreTests) => self.proof.explanations.clear(),
            Some(AnswerEffect::Waive { step, checks, tests }) => {
                self.proof.waived.extend(tests);
                let step = self.steps.entry(step).or_default();
                step.waived.extend(checks);
                (step.attempts, step.rounds) = (0, 0);
            }
            Some(AnswerEffect::Retry(step)) => {
                let step = self.steps.entry(step).or_default();
                (step.attempts, step.rounds) = (0, 0);
            }
            Some(AnswerEffect::Observe { scenario, passed, tree }) => {
                self.scenarios.entry(scenario).and_modify(|scenario| scenario.observed = Some((passed, tree)));
            }
            Some(AnswerEffect::WaiveScenario(scenario)) => {
                self.scenarios.entry(scenario).and_modify(|scenario| scenario.waived = true);
            }
            Some(AnswerEffect::Stop) | None => {}
        }
        if answer.kind == QuestionKind::Decision {
            let decision =
                Decision { id: answer.question.clone(), chosen: answer.value.clone(), note: answer.note.clone() };
            self.round.insert(round_key(&answer.question, &answer.title), Some(decision));
        }
        answer.note = text::clip(&answer.note, INLINE_NOTE).into_owned();
        self.answers.push(answer);
        self.unheard += 1;
        if self.answers.len() > RECENT_ANSWERS {
            // `status` must go on showing what let work through unchecked, so other answers make room first.
            let is_ordinary = |answer: &Answer| !answer.effect.as_ref().is_some_and(AnswerEffect::is_exception);
            self.answers.remove(self.answers[..RECENT_ANSWERS].iter().position(is_ordinary).unwrap_or(0));
            self.has_older_answers = true;
        }
    }
}
