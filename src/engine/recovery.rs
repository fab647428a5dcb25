//! Undoing what git did to the record since the last call, and saying so.

use crate::{
    base::{
        invocation::Invocation,
        phrase::say,
        problem::Problem,
        project::{Lock, Project},
        text,
    },
    store::spare::{self, Loss},
};

/// Costs a few looks, unless something has happened. It comes before the settings are read, as they may be gone too.
pub fn recover(project: &Project) -> Vec<String> {
    if spare::is_due(project) { recover_fully(project) } else { Vec::new() }
}

pub(super) fn recover_fully(project: &Project) -> Vec<String> {
    // A read-only checkout can still be looked at.
    project.lock().map_or_default(|lock| restored(project, &lock))
}

/// For a write, which may come long after its call began.
pub(super) fn before_writing(project: &Project, lock: &Lock) -> Vec<String> {
    if spare::is_due(project) { restored(project, lock) } else { Vec::new() }
}

fn restored(project: &Project, lock: &Lock) -> Vec<String> {
    match spare::restore(project, lock) {
        Ok(losses) => losses.iter().flat_map(|loss| told(project, loss)).collect(),
        Err(error) => vec![format!("Removed events could not be restored: {}", Problem::from(error))],
    }
}

fn told(project: &Project, Loss { change, restored, files, stashed, left }: &Loss) -> Vec<String> {
    let also = if files.is_empty() { String::new() } else { format!(", with {}", text::listed(files, 6)) };
    let remove = Invocation::of("change").word("remove").word(change);
    let back = say!(
        "Restored {0} uncommitted event(s) of {1} that had been removed{2}. To remove the change for good: `{3}`",
        restored.to_string(),
        change,
        also,
        remove
    );
    let in_stash = format!("`git stash pop` brings back the rest of {change}: {}", text::listed(stashed, 6));
    let gone = left.as_ref().map(|(count, place)| {
        let (place, folder) = (text::line(place, 120), project.shown(&project.change_folder(change)));
        format!("{count} event(s) of {change} are in {place}, and no longer here. To have them back, check out {folder} from there.")
    });
    let lines = [(*restored > 0).then(|| back.to_string()), (!stashed.is_empty()).then_some(in_stash), gone];
    lines.into_iter().flatten().collect()
}
