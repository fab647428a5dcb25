//! `drive`: a change run unattended, with a fresh agent process for each step.

mod notify;
mod pace;
pub mod reply;

use std::{
    io::{Seek, Write},
    time::Duration,
};

use anyhow::Result;

use self::{
    pace::Pace,
    reply::{Reply, ReplyStatus},
};
use crate::{
    base::{
        code::Code,
        credentials,
        invocation::Invocation,
        limits,
        phrase::{Phrase, say},
        problem::{Problem, fail, has_code},
        text,
    },
    checks,
    engine::{self, Action, Outcome, OutcomeKind, Request, claims, notice::Exit},
    model::Submission,
    prompt::brief,
    run::{
        Checkout, log,
        process::{self, Ending, Launch},
    },
    store::{DRIVEN_VARIABLE, WORKER_VARIABLE, Workspace},
};

/// Replies in a row that cannot be used, before a person is asked. They are no attempts at the work.
const MOST_MISHAPS: usize = 3;
/// Tries at a step whose refusals the engine does not count.
const MOST_TRIES: u32 = 12;
const FAULTS_OF_A_REPLY: [Code; 3] = [Code::BadVerdict, Code::BadQuestions, Code::Credential];
const REPLY_BYTES: u64 = 256 << 10;

pub struct DriveOptions<'a> {
    pub change: Option<&'a str>,
    pub max_steps: Option<usize>,
    pub most_time: Option<Duration>,
    pub timeout: Option<u64>,
    /// Is given each line of progress.
    pub report: &'a dyn Fn(&str),
}

struct Driver<'a> {
    workspace: Workspace,
    change: String,
    /// Read once, so that an agent cannot swap its successor by editing the config.
    agent: String,
    seconds: u64,
    pace: Pace,
    options: &'a DriveOptions<'a>,
}

/// Why an agent gave no reply.
struct Silence {
    cause: String,
    is_limited: bool,
}

pub fn drive(mut workspace: Workspace, options: &DriveOptions) -> Result<Outcome> {
    let change = workspace.store().open(options.change)?;
    let (name, was_ours) = (change.name.clone(), change.state.claim.is_some() && claims::of_another(&change).is_none());
    let agent = workspace.config.drive.agent.clone();
    if agent.trim().is_empty() {
        return fail(
            Code::NoAgent,
            "no agent command is configured",
            say!("Set one that reads its prompt from stdin: `{0}`", Invocation::set("drive.agent").blank("command")),
        );
    }
    let Some(_only_driver) = workspace.project.try_lock(&format!("drive-{name}.lock"))? else {
        let problem = Problem::new(
            Code::Claimed,
            format!("another `drive` is running {name} in this checkout"),
            "Wait for it to end.",
        );
        return Ok(Outcome::error(problem).ending_as(OutcomeKind::Waiting));
    };
    if !was_ours && workspace.worker.is_none() {
        workspace.worker = Some(format!("drive-{:.6}", claims::worker_id(&workspace)));
    }
    let seconds = options.timeout.unwrap_or(workspace.config.drive.timeout);
    let (pace, notify) =
        (Pace::new(options.most_time, workspace.config.drive.pause), workspace.config.drive.notify.clone());
    let mut driver = Driver { workspace, change: name, agent, seconds, pace, options };
    let outcome = driver.claimed(was_ours).map(ended).map_err(Problem::from);
    // Whoever interrupts a run knows of it.
    let is_news =
        !notify.trim().is_empty() && !outcome.as_ref().is_err_and(|problem| problem.code == Code::Interrupted);
    if is_news && let Err(error) = notify::send(&driver.workspace, &notify, &driver.change, outcome.as_ref()) {
        (options.report)(&format!("⚠ drive.notify failed: {error:#}"));
    }
    Ok(outcome?)
}

/// A finished change is a success here.
fn ended(outcome: Outcome) -> Outcome {
    Outcome { exit: if outcome.exit == Exit::Complete { Exit::Success } else { outcome.exit }, ..outcome }
}

impl Driver<'_> {
    fn claimed(&mut self, was_ours: bool) -> Result<Outcome> {
        let first = self.send(None, Action::Show)?;
        if first.exit != Exit::Success || self.send(None, Action::Claim { takeover: false })?.exit != Exit::Success {
            return self.send(None, Action::Show);
        }
        let outcome = self.run();
        if !was_ours {
            self.send(None, Action::Release)?;
        }
        outcome
    }

    /// Settings and stages are read afresh for each call, as they would be by a new process.
    fn send(&mut self, step: Option<&Outcome>, action: Action) -> Result<Outcome> {
        for line in engine::recover(&self.workspace.project) {
            (self.options.report)(&format!("⚠ {line}"));
        }
        self.workspace.reload()?;
        let (stage, id) =
            step.map(|step| (step.stage.clone(), step.step.as_ref().map(|step| step.id.clone()))).unwrap_or_default();
        let stage = stage.or_else(|| {
            self.workspace
                .store()
                .open(Some(&self.change))
                .ok()
                .and_then(|change| Some(change.stages[change.current_stage()?].name.clone()))
        });
        let request = Request { change: Some(self.change.clone()), stage, step: id, action };
        Ok(engine::perform(&mut self.workspace, &request)?.into_outcome())
    }

    fn run(&mut self) -> Result<Outcome> {
        let mut steps = 0;
        loop {
            let current = self.send(None, Action::Show)?;
            let Some(step) = current.step.as_ref().filter(|_| current.exit == Exit::Success) else {
                return Ok(current);
            };
            if Some(steps) == self.options.max_steps || self.pace.is_over() {
                let message = format!("⚠ Stopped after {steps} step(s), as asked; the change is unfinished.").into();
                let next = Invocation::of("drive").on(&self.change);
                return Ok(Outcome {
                    message,
                    prompt: None,
                    closing: next.clone().into(),
                    next: Some(next),
                    ..current
                }
                .ending_as(OutcomeKind::Waiting));
            }
            (self.options.report)(&format!(
                "→ [{}/{}] {}: {}",
                step.index,
                step.total,
                current.stage.as_deref().unwrap_or_default(),
                step.name
            ));
            let Some(outcome) = self.step(&current)? else { continue };
            (self.options.report)(outcome.message.to_string().lines().next().unwrap_or("⚠ A question is open."));
            outcome.warnings.iter().for_each(|warning| (self.options.report)(&format!("⚠ {warning}")));
            if outcome.outcome == OutcomeKind::Complete && outcome.next.is_none() {
                return Ok(outcome);
            }
            steps += 1;
        }
    }

    /// Tries the step until the cursor moves or a person is needed. Gives nothing if the run's time is up first.
    fn step(&mut self, current: &Outcome) -> Result<Option<Outcome>> {
        let (mut refusal, mut mishap, mut mishaps, mut refusals) = (String::new(), String::new(), 0, 0);
        // The engine counts no attempt where the work is as it was, and each try here costs an agent.
        let change = self.workspace.store().open(Some(&self.change))?;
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
                    outcome
                        .failures
                        .iter()
                        .for_each(|failure| (self.options.report)(&format!("✗ {}", failure.message)));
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
                    (self.options.report)(&mishap);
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
        while !self.pace.is_over() {
            match self.ask(feedback)? {
                Err(_) if self.pace.is_over() => {}
                Err(Silence { is_limited: true, .. }) if let Some(seconds) = self.pace.next_pause() => {
                    (self.options.report)(&format!("⚠ The agent is over a rate limit. Pausing for {seconds}s."));
                    process::pause("the pause", seconds)?;
                }
                reply => {
                    reply.as_ref().inspect(|_| self.pace.resume()).ok();
                    return Ok(Some(reply.map_err(|silence| silence.cause)));
                }
            }
        }
        Ok(None)
    }

    /// Runs the agent on the step's brief.
    fn ask(&self, feedback: &str) -> Result<Result<Reply, Silence>> {
        let (workspace, project) = (&self.workspace, &self.workspace.project);
        let change = workspace.store().open(Some(&self.change))?;
        let Some(step) = change.current() else { return Err(change.plan_problem().into()) };
        let words = change.words();
        let verdicts = step.definition.verdict_rule().map(crate::formats::stage::check::VerdictRule::all);
        let shape = reply::template(
            step.definition.output_hint.as_deref().unwrap_or(words.summary),
            verdicts.as_deref(),
            &checks::outlook::unnamed(step),
        );
        let mut input = tempfile::tempfile_in(project.runtime(""))?;
        input.write_all(
            brief::compose(step, &mut Checkout::new(workspace), Some(&format!("{}\n{shape}", words.drive_reply)))?
                .spelled(reply::spell)
                .as_bytes(),
        )?;
        if !feedback.is_empty() {
            write!(input, "\n{}\n{}\n", words.drive_retry, text::inert(feedback))?;
        }
        input.rewind()?;
        let ((_, said, output), (_, complaints, errors)) =
            (log::create(project, "agent")?, log::create(project, "agent-errors")?);
        let variables =
            [(WORKER_VARIABLE, workspace.worker.clone().unwrap_or_default()), (DRIVEN_VARIABLE, step.key.to_string())];
        let launch = Launch {
            line: &self.agent,
            args: &[],
            variables: &variables,
            folder: &project.root,
            input: Some(input),
            output,
            errors,
        };
        let ending = process::run(workspace, "the agent", self.pace.within(self.seconds), launch)?;
        let reply = match ending {
            Ending::Exited(0) => reply::parse(&log::end(&said, REPLY_BYTES)?),
            Ending::NotFound => {
                let problem = Problem::new(
                    Code::NoAgent,
                    format!("`{}` could not run", self.agent),
                    "Install it, or correct drive.agent.",
                );
                return Err(problem.with_detail(log::tail(&complaints)).into());
            }
            Ending::TimedOut => Err(format!("the agent was stopped after {}s", self.seconds)),
            _ => Err(format!("the agent failed; see {}", project.shown(&complaints).trim_start_matches("../"))),
        };
        let is_limited = || {
            [&said, &complaints].iter().any(|path| pace::tells_of_limit(&log::end(path, 8 << 10).unwrap_or_default()))
        };
        Ok(reply.map_err(|cause| Silence { cause, is_limited: ending != Ending::TimedOut && is_limited() }))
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
