//! Which change is current, and whether any other is open.

use anyhow::Result;

use super::{Workspace, change::Selection, index};
use crate::base::{
    code::Code,
    files::Stamp,
    git,
    invocation::Invocation,
    phrase::say,
    problem::fail,
    project::{Project, no_change},
    text,
};

const REMEMBERED_BRANCHES: usize = 20;

pub(super) fn is_fresh(selection: &Selection, project: &Project) -> bool {
    selection.folder.is_some()
        && selection.folder == Stamp::at(&project.path("changes"))
        && selection.branch == git::branch_at(&project.root)
}

/// Looks at every change, and picks the current one. The one that was `left` current stays so, unless the branch
/// has changed since `former` and the new one has an open change of its own.
pub(super) fn survey(
    workspace: &Workspace,
    left: Option<&str>,
    former: Option<&Selection>,
) -> Result<(String, Selection)> {
    let folder = Stamp::at(&workspace.project.path("changes"));
    let all = index::summaries(workspace)?;
    let open: Vec<_> = all.iter().filter(|change| change.is_open()).collect();
    let (branch, recorded) =
        (git::branch_at(&workspace.project.root), left.filter(|left| all.iter().any(|change| change.name == *left)));
    let on_branch: Vec<_> = open.iter().filter(|change| branch.is_some() && change.branch == branch).collect();
    let moved = former.is_some_and(|former| former.branch != branch);
    let mut elsewhere = former.map_or_default(|former| former.elsewhere.clone());
    let before = branch.as_ref().and_then(|branch| elsewhere.shift_remove(branch));
    let resumed = open.iter().find(|change| Some(&change.name) == before.as_ref());
    let latest = on_branch.iter().max_by_key(|change| change.last_active).copied();
    let name = match (recorded, &open[..], &on_branch[..]) {
        (Some(name), ..) if former.is_some() && !moved => name,
        _ if moved && let Some(own) = resumed.or(latest) => &own.name,
        (_, _, [only]) => &only.name,
        (Some(name), ..) => name,
        (None, [only], _) => &only.name,
        (None, [], _) => &all.iter().max_by_key(|change| change.last_active).map_or_else(no_change, Ok)?.name,
        (None, several, _) => {
            let names: Vec<_> = several.iter().map(|change| &change.name).collect();
            let message = format!("several changes are open, and none is current: {}", text::listed(&names, 20));
            return fail(
                Code::WhichChange,
                message,
                say!(
                    "Pick one with `{0}`, or pass `{1}`.",
                    Invocation::of("change").word("switch").word("NAME"),
                    Invocation::default().on("NAME")
                ),
            );
        }
    };
    let alone = open.iter().all(|change| change.name == name);

    elsewhere.extend(former.filter(|_| moved).and_then(|former| former.branch.clone().zip(left.map(str::to_owned))));
    elsewhere.drain(..elsewhere.len().saturating_sub(REMEMBERED_BRANCHES));
    Ok((name.to_owned(), Selection { folder, alone, branch, elsewhere }))
}
