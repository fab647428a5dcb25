//! One process of the agent, on the current step's brief.

use std::{
    fs::{self, File},
    io::{Seek, Write},
    path::Path,
    time::{Duration, Instant},
};

use anyhow::Result;

use super::{
    orders::Orders,
    pace,
    reply::{self, Reply},
};
use crate::{
    base::{code::Code, problem::Problem, project::Project, text},
    checks,
    formats::stage::check::VerdictRule,
    prompt::brief,
    run::{
        Checkout, log,
        process::{self, Ending, Launch},
    },
    store::{DRIVEN_VARIABLE, Step, WORKER_VARIABLE},
};

const REPLY_BYTES: u64 = 256 << 10;
const LAST_BREATH: Duration = Duration::from_secs(5);

/// Why an agent gave no reply.
pub struct Silence {
    pub cause: String,
    pub is_limited: bool,
}

/// Ends the agent of a `drive` that was killed, which would otherwise work on beside the next one.
/// It holds its brief locked for as long as it lives, so no other process is taken for it.
pub fn end_abandoned(project: &Project, change: &str) {
    let brief = project.runtime(format!("agent-{change}.md"));
    let (is_alive, began) = (|| File::open(&brief).is_ok_and(|file| file.try_lock().is_err()), Instant::now());
    while is_alive() && began.elapsed() < LAST_BREATH {
        let group = fs::read_to_string(brief.with_extension("pid")).ok().and_then(|group| group.parse().ok());
        group.inspect(|&group| process::end_group(group, true));
        std::thread::sleep(Duration::from_millis(20));
    }
    forget(&brief);
}

fn forget(brief: &Path) {
    fs::remove_file(brief.with_extension("pid")).ok();
    fs::remove_file(brief).ok();
}

fn write_brief(step: Step, feedback: &str, path: &Path) -> Result<File> {
    let words = step.change.words();
    let shape = reply::template(
        step.definition.output_hint.as_deref().unwrap_or(words.summary),
        step.definition.verdict_rule().map(VerdictRule::all).as_deref(),
        &checks::outlook::unnamed(step),
    );
    let ending = format!("{}\n{shape}", words.drive_reply);
    let brief = brief::compose(step, &mut Checkout::new(step.change.workspace), Some(&ending))?;
    let mut input = File::create_new(path)?;
    input.write_all(brief.spelled(reply::spell).as_bytes())?;
    if !feedback.is_empty() {
        write!(input, "\n{}\n{}\n", words.drive_retry, text::inert(feedback))?;
    }
    input.rewind()?;
    #[cfg(unix)]
    input.lock()?;
    Ok(input)
}

fn variables(step: Step<'_>) -> Vec<(&str, String)> {
    let workspace = step.change.workspace;
    let mut all: Vec<_> = workspace.variables.iter().map(|(name, value)| (name.as_str(), value.clone())).collect();
    all.extend([
        (WORKER_VARIABLE, workspace.worker.clone().unwrap_or_default()),
        (DRIVEN_VARIABLE, step.key.to_string()),
    ]);
    if let [task] = step.open_tasks().collect::<Vec<_>>()[..] {
        all.push(("STEPRAIL_TASK", task.id.clone()));
        all.extend(task.model.clone().map(|model| ("STEPRAIL_MODEL", model)));
    }
    all
}

pub fn ask(step: Step, feedback: &str, orders: &Orders) -> Result<Result<Reply, Silence>> {
    let (workspace, project) = (step.change.workspace, &step.change.workspace.project);
    end_abandoned(project, &step.change.name);
    let brief = project.runtime(format!("agent-{}.md", step.change.name));
    let input = Some(write_brief(step, feedback, &brief)?);
    let ((_, said, output), (_, complaints, errors)) =
        (log::create(project, "agent")?, log::create(project, "agent-errors")?);
    let launch = Launch {
        line: &orders.agent,
        args: &[],
        variables: &variables(step),
        folder: &project.root,
        input,
        output,
        errors,
    };
    let note_group = |group: u32| drop(fs::write(brief.with_extension("pid"), group.to_string()));
    let ending = process::run(workspace, "the agent", orders.within(orders.seconds), launch, note_group);
    forget(&brief);
    let ending = ending?;
    let reply = match ending {
        Ending::Exited(0) => reply::parse(&log::end(&said, REPLY_BYTES)?),
        Ending::NotFound => {
            let message = format!("`{}` could not run", orders.agent);
            let problem = Problem::new(Code::NoAgent, message, "Install it, or correct drive.agent.");
            return Err(problem.with_detail(log::tail(&complaints)).into());
        }
        Ending::TimedOut => Err(format!("the agent was stopped after {}s", orders.seconds)),
        _ => Err(format!("the agent failed; see {}", project.shown(&complaints).trim_start_matches("../"))),
    };
    let is_limited =
        || [&said, &complaints].iter().any(|path| pace::tells_of_limit(&log::end(path, 8 << 10).unwrap_or_default()));
    Ok(reply.map_err(|cause| Silence { cause, is_limited: ending != Ending::TimedOut && is_limited() }))
}
