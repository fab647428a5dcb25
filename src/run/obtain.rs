//! Getting a command's result for the tree as it is: one that is kept, one under way, or a new one.

use std::time::{Duration, SystemTime};

use anyhow::Result;

use super::{
    Checkout, Ran, RunResult, Ticker,
    job::{
        self, Ended,
        board::{self, Order, StopCause},
    },
    process,
    results::{self, Kept, Ledger},
    runners::{Chosen, Suite, TestOutcome, TestResult},
    tree::{self, Written},
};
use crate::{
    base::{syntax, text},
    formats::config::{self, Command},
};

/// How long a result that cannot be reused waits for the call that was cut off from it.
const UNCLAIMED: Duration = Duration::from_mins(10);

/// A suite that takes less is simply run whole again.
const WORTH_CHOOSING_MS: u64 = 1000;

/// Which earlier result on this tree will do. One that this call waited for always does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    Never,
    /// A failure may have been bad luck, so the command is tried again.
    Pass,
    PassOrFailure,
    /// A pass, or a failure that was itself a second try.
    PassOrSecondFailure,

    /// A pass. After a failure, the tests that failed are tried first, which makes a second refusal quick.
    PassOrRetry,
}

impl Reuse {
    fn accepts(self, ran: &Ran) -> bool {
        match ran.result {
            RunResult::Passed => self != Self::Never,
            RunResult::Failed => {
                self == Self::PassOrFailure || (self == Self::PassOrSecondFailure && ran.has_failed_before)
            }
            _ => false,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub name: &'a str,
    pub command: &'a Command,
    pub args: &'a [String],
    pub reuse: Reuse,
}

impl Checkout<'_> {
    fn key(&mut self, job: Job) -> Result<String> {
        let seen = match (job.command.scope(), self.tree()) {
            (Some(scope), Ok((work, tree))) => Some(work.fingerprint_of(tree, &scope)?),
            _ => self.fingerprint().ok(),
        };
        let origin = seen.map(|seen| Written::load(&self.workspace.project).origin(&seen));
        Ok(text::digest(syntax::json(&(job.command, job.args, origin))))
    }

    /// The result that is kept for this tree, if what git ignores has not changed since either.
    fn kept(&mut self, job: Job) -> Result<Option<Kept>> {
        let key = self.key(job)?;
        Ok(self.kept_under(job, &key))
    }

    fn kept_under(&mut self, job: Job, key: &str) -> Option<Kept> {
        let project = &self.workspace.project;
        let kept = results::load(project, key)?;
        let is_awaited = self.is_awaited(&kept);
        let holds = self.scan().map_or(is_awaited, |(work, scan)| {
            work.is_ignored_as_left(job.command, &kept.ignored, kept.ended, scan, &Ledger::load(project).value.windows)
        });
        holds.then_some(kept)
    }

    fn is_awaited(&self, kept: &Kept) -> bool {
        kept.ran.ended_at >= self.arrived_at
            || (!kept.is_taken && kept.ran.ended_at.elapsed().is_ok_and(|age| age < UNCLAIMED))
    }

    fn take(&mut self, kept: Kept) -> Ran {
        let reused = !self.is_awaited(&kept);
        let Kept { mut ran, .. } = if kept.is_taken { kept } else { results::take(&self.workspace.project, kept) };
        (ran.run.reused, ran.run.tree) = (reused, self.fingerprint().ok());
        self.flaky.extend(ran.flaky.iter().cloned());
        ran
    }

    pub fn has_run(&mut self, job: Job) -> bool {
        self.kept(job).is_ok_and(|kept| kept.is_some())
    }

    /// What is known of the command on this tree, with nothing run.
    pub fn recall(&mut self, job: Job) -> Result<Option<Ran>> {
        Ok(self.kept(job)?.map(|kept| self.take(kept)))
    }

    /// What the command gave here, back when this tree was as the copy is now.
    pub fn recall_for(&mut self, job: Job, copy: &mut Checkout) -> Result<Option<Ran>> {
        Ok(self.kept_under(job, &copy.key(job)?).map(|kept| kept.ran))
    }

    /// Takes a result that will do, joins the run that is under way, or starts one.
    pub fn run(&mut self, job: Job) -> Result<Ran> {
        self.obtain(job, false)
    }

    /// Runs those tests alone, or the whole suite where its runner cannot or did not.
    pub fn run_chosen(&mut self, job: Job, chosen: &Chosen) -> Result<Ran> {
        let project = &self.workspace.project;
        let Some(args) = Suite::new(job.command, &project.root).select(chosen) else { return self.run(job) };
        let ran = self.obtain(Job { args: &args, ..job }, true)?;
        let results = results::tests(project, &ran.key);
        let has_run = |test: &TestResult| {
            test.outcome == TestOutcome::Skipped
                || results.iter().any(|now| now.id == test.id && now.outcome != TestOutcome::Skipped)
        };
        if self.disturbed.is_some() || !ran.failures.is_empty() || chosen.tests.iter().all(has_run) {
            Ok(ran)
        } else {
            self.run(job)
        }
    }

    fn obtain(&mut self, job: Job, is_selection: bool) -> Result<Ran> {
        let (workspace, project) = (self.workspace, &self.workspace.project);
        config::edit::validate_command(job.command)?;
        let (mut ticker, mut has_retried) = (Ticker::for_job(workspace, job.name), false);
        loop {
            let looked_at = SystemTime::now();
            let failed = match self.kept(job)? {
                Some(kept) if self.is_awaited(&kept) || job.reuse.accepts(&kept.ran) => {
                    return Ok(self.take(kept));
                }
                other => other.filter(|_| job.reuse == Reuse::PassOrRetry),
            };
            if board::is_busy(project)? {
                self.join(job, &mut ticker)?;
                continue;
            }
            if let Some(earlier) = failed.filter(|_| !std::mem::replace(&mut has_retried, true))
                && let Some(ran) = self.retry(job, &earlier.ran)?
            {
                return Ok(ran);
            }
            let order = Order {
                id: fastrand::u64(..),
                name: job.name.to_owned(),
                command: job.command.clone(),
                args: job.args.to_vec(),
                is_selection,
                key: self.key(job)?,
                scan: self.scan().ok().map(|(_, scan)| scan.clone()),
                fingerprint: self.fingerprint().ok(),
                given_at: looked_at,
                away: project.away.clone(),
                in_copy: self.in_copy.clone(),
            };
            match job::start(workspace, &order, &mut ticker)? {
                Ended::GaveWay | Ended::Outdated => self.join(job, &mut ticker)?,

                Ended::Stopped => return process::interrupted(job.name),
                Ended::Fault(cause) => anyhow::bail!(cause),
                Ended::Done { ran, scan, edited } => {
                    if let (Some(Ok((_, known))), Some(scan)) = (&mut self.scanned, scan) {
                        *known = scan;
                    }
                    if !edited.is_empty() {
                        self.disturbed = Some((job.name.to_owned(), edited));
                        return Ok(*ran);
                    }
                    return Ok(results::load(project, &ran.key).map_or(*ran, |kept| self.take(kept)));
                }
            }
        }
    }

    /// The tests that failed, run alone, if they still do. Otherwise only the whole suite can say that all is well.
    pub fn retry(&mut self, job: Job, earlier: &Ran) -> Result<Option<Ran>> {
        let are_all_known =
            earlier.run.tests.is_some_and(|counts| counts.failed > 0 && counts.failed == earlier.failures.len());
        let suite = Suite::new(job.command, &self.workspace.project.root);
        let is_worthwhile = are_all_known && earlier.run.duration_ms >= WORTH_CHOOSING_MS;
        let Some(args) =
            is_worthwhile.then(|| suite.select(&Chosen { tests: &earlier.failures, files: &[] })).flatten()
        else {
            return Ok(None);
        };
        let ran = self.obtain(Job { args: &args, reuse: Reuse::Never, ..job }, true)?;
        Ok(ran.failures.iter().any(|test| earlier.failures.iter().any(|before| before.id == test.id)).then_some(ran))
    }

    /// Waits for the job under way, and looks at the tree again. A run of this command on code that has been edited
    /// since could count for nothing, so it is ended.
    fn join(&mut self, job: Job, ticker: &mut Ticker) -> Result<()> {
        let project = &self.workspace.project;
        let own = board::under_way(project)
            .filter(|order| order.command == *job.command && (order.args == job.args || order.is_selection));
        if let Some(Order { id, scan: Some(then), given_at, .. }) = &own
            && *given_at < self.arrived_at
            && let Ok((work, now)) = self.tree()
            && work
                .differences(&then.tree, now)
                .is_ok_and(|paths| paths.iter().any(|(path, ..)| tree::is_authored(path)))
        {
            board::ask_to_stop(project, *id, StopCause::Outdated);
        }
        self.fingerprint().ok();
        job::wait_for(self.workspace, job.name, own.map(|order| order.id), ticker)?;
        self.look_again(job.name)
    }
}
