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

pub(super) fn is_fresh(selection: &Selection, project: &Project) -> bool {
    selection.folder.is_some() && selection.folder == Stamp::at(&project.path("changes"))
}

/// Looks at every change, and picks the current one. `recorded` wins unless the branch changed since `former`.
pub(super) fn survey(
    workspace: &Workspace,
    recorded: Option<&str>,
    former: Option<&Selection>,
) -> Result<(String, Selection)> {
    let folder = Stamp::at(&workspace.project.path("changes"));
    let all = index::summaries(workspace)?;
    let open: Vec<_> = all.iter().filter(|change| change.is_open()).collect();
    let branch = git::branch_at(&workspace.project.root);
    let on_branch: Vec<_> = open.iter().filter(|change| branch.is_some() && change.branch == branch).collect();
    let moved = former.is_some_and(|former| former.branch != branch);
    let name = match (recorded, &open[..], &on_branch[..]) {
        (Some(name), _, [_]) if !moved => name,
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

    Ok((name.to_owned(), Selection { folder, alone, branch }))
}
