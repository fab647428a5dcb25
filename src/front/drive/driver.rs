//! Taking one step of a change: asking the agent, and reporting for it until the step is done or a person is needed.

use anyhow::Result;

use super::{
    agent::{self, Silence},
    orders::Orders,
    pace::Pace,
    reply::{self, Reply, ReplyStatus},
};
use crate::{
    base::{
        code::Code,
        credentials, limits,
        phrase::Phrase,
        problem::{Problem, has_code},
        text,
    },
    engine::{self, Action, Outcome, Request, notice::Exit},
    model::Submission,
    run::process,
    store::{Change, Workspace},
};

/// Replies in a row that cannot be used, before a person is asked. They are no attempts at the work.
const MOST_MISHAPS: usize = 3;
/// Tries at a step whose refusals the engine does not count.
const MOST_TRIES: u32 = 12;
const FAULTS_OF_A_REPLY: [Code; 3] = [Code::BadVerdict, Code::BadQuestions, Code::Credential];

/// Who is shown how a run goes.
pub trait Watcher {
    fn line(&self, line: &str);

    /// A line for each job, in place of the last ones.
    fn jobs(&self, lines: &[String]);
}

pub struct Driver<'a> {
    pub workspace: Workspace,
    change: &'a str,
    orders: &'a Orders,
    pace: Pace,
    report: &'a dyn Fn(&str),
}

impl<'a> Driver<'a> {
    pub fn new(workspace: Workspace, change: &'a str, orders: &'a Orders, report: &'a dyn Fn(&str)) -> Self {
        Self { workspace, change, orders, pace: Pace::new(orders.first_pause), report }
    }

    pub fn change(&self) -> Result<Change<'_>> {
        self.workspace.store().open(Some(self.change))
    }

    /// Settings and stages are read afresh for each call, as they would be by a new process.
    pub fn send(&mut self, step: Option<&Outcome>, action: Action) -> Result<Outcome> {
        for line in engine::recover(&self.workspace.project) {
            (self.report)(&format!("⚠ {line}"));
        }
        self.workspace.reload()?;
        let (stage, id) =
            step.map_or_default(|step| (step.stage.clone(), step.step.as_ref().map(|step| step.id.clone())));
        let stage = stage.or_else(|| {
            self.workspace
                .store()
                .open(Some(self.change))
                .ok()
                .and_then(|change| Some(change.stages[change.current_stage()?].name.clone()))
        });
        let request = Request { change: Some(self.change.to_owned()), stage, step: id, action };
        Ok(engine::perform(&mut self.workspace, &request)?.into_outcome())
    }

    /// `setback` is why its work did not land. Gives nothing if the run is spent.
    pub fn take_step(&mut self, current: &Outcome, setback: &str) -> Result<Option<Outcome>> {
        let Some(step) = current.step.as_ref().filter(|_| self.orders.take_step()) else { return Ok(None) };
        let stage = current.stage.as_deref().unwrap_or_default();
        let is_draft = self.change()?.state.draft.is_some();
        let place = if is_draft { String::new() } else { format!("[{}/{}] {stage}: ", step.index, step.total) };
        (self.report)(&format!("→ {place}{}", step.name));
        let Some(outcome) = self.step(current, setback)? else {
            self.orders.return_step();
            return Ok(None);
        };
        if !is_draft || outcome.exit != Exit::Success {
            (self.report)(outcome.message.to_string().lines().next().unwrap_or("⚠ A question is open."));
        }
        outcome.warnings.iter().for_each(|warning| (self.report)(&format!("⚠ {warning}")));
        Ok(Some(outcome))
    }

    /// Tries the step until the cursor moves or a person is needed. Gives nothing if the run's time is up first.
    fn step(&mut self, current: &Outcome, setback: &str) -> Result<Option<Outcome>> {
        let (mut refusal, mut mishap, mut mishaps, mut refusals) = (setback.to_owned(), String::new(), 0, 0);
        // The engine counts no attempt where the work is as it was, and each try here costs an agent.
        let change = self.change()?;
        let allowed = change
            .current()
            .filter(|step| !step.definition.autonomous)
            .map_or(MOST_TRIES, |step| step.definition.attempts());
        for _ in 0..MOST_TRIES.max(allowed) {
            let Some(reply) = self.ask_patiently(&format!("{refusal}{mishap}"))? else { return Ok(None) };
            let action = reply.and_then(action_for);
            let sent = match action.map(|action| self.send(Some(current), action)) {
                Ok(Err(error)) if FAULTS_OF_A_REPLY.iter().any(|&code| has_code(&error, code)) => {
                    Err(error.to_string())
                }
                Ok(result) => Ok(result?),
                Err(cause) => Err(cause),
            };
            match sent {
                Ok(outcome)
                    if outcome.exit == Exit::Refused && outcome.prompt.is_none() && outcome.questions.is_empty() =>
                {
                    outcome.failures.iter().for_each(|failure| (self.report)(&format!("✗ {}", failure.message)));
                    refusal =
                        Phrase::lines(outcome.failures.iter().map(Problem::explained)).spelled(reply::spell) + "\n";
                    (mishap, mishaps, refusals) = (String::new(), 0, refusals + 1);
                    if refusals == allowed {
                        break;
                    }
                }
                Ok(outcome) => return Ok(Some(outcome)),
                Err(cause) => {
                    (mishap, mishaps) = (
                        format!("✗ The reply could not be used: {}", text::line(&credentials::mask(&cause), 600)),
                        mishaps + 1,
                    );
                    (self.report)(&mishap);
                    if mishaps == MOST_MISHAPS {
                        break;
                    }
                }
            }
        }
        self.send(
            Some(current),
            Action::Blocked(if mishap.is_empty() { format!("It was refused {refusals} times.") } else { mishap }),
        )
        .map(Some)
    }

    /// Waits out rate limits, which are no tries. Gives nothing if the run's time is up before there is a reply.
    fn ask_patiently(&mut self, feedback: &str) -> Result<Option<Result<Reply, String>>> {
        while !self.orders.is_late() {
            let change = self.change()?;
            let Some(step) = change.current() else { return Err(change.plan_problem().into()) };
            match agent::ask(step, feedback, self.orders)? {
                Err(_) if self.orders.is_late() => {}
                Err(Silence { is_limited: true, .. }) if let Some(seconds) = self.pace.next_pause() => {
                    (self.report)(&format!("⚠ The agent is over a rate limit. Pausing for {seconds}s."));
                    process::pause("the pause", self.orders.within(seconds))?;
                }
                reply => {
                    reply.as_ref().inspect(|_| self.pace.resume()).ok();
                    return Ok(Some(reply.map_err(|silence| silence.cause)));
                }
            }
        }
        Ok(None)
    }
}

fn action_for(reply: Reply) -> Result<Action, String> {
    let clipped = |text: &str| text::clip(text, limits::SUMMARY.bytes).into_owned();
    match (reply.choices(), reply.status) {
        (Some(questions), _) => Ok(Action::Decide(questions)),
        (None, ReplyStatus::Blocked) => Ok(Action::Blocked(clipped(&reply.reason()))),
        (None, ReplyStatus::Failed) => Err(format!("the agent reported failure: {}", reply.reason())),
        (None, ReplyStatus::Success) => {
            let [output, no_change, tests_changed] =
                [reply.summary, reply.no_change, reply.tests_changed].map(|text| text.as_deref().map(clipped));
            Ok(Action::Done(Submission {
                output,
                verdict: reply.verdict,
                no_change,
                tests: reply.tests.unwrap_or_default(),
                tests_changed,
            }))
        }
    }
}
