//! Which requirement or scenario a typed name means. Its whole name is `CAPABILITY/REQUIREMENT/SCENARIO`.

use anyhow::Result;

use crate::{
    base::{code::Code, invocation::Invocation, phrase::say, problem::fail, text},
    formats::spec::{Requirement, SpecFolder, is_same_name},
};

const MOST_SUGGESTED: usize = 3;

/// The one whose names end as the typed one does.
pub fn one<T>(kind: &str, typed: &str, mut all: Vec<(Vec<String>, T)>) -> Result<T> {
    let is_meant = |names: &[String]| (0..names.len()).any(|from| is_same_name(&names[from..].join("/"), typed));
    let mut meant: Vec<_> = all.extract_if(.., |(names, _)| is_meant(names)).collect();
    let typed = text::line(typed, 120);
    let names = |all: &[(Vec<String>, T)]| all.iter().map(|(names, _)| names.join("/")).collect::<Vec<_>>();
    if meant.len() > 1 {
        let fix = format!("Name one: {}", text::listed(&names(&meant), 8));
        return fail(Code::UnknownRequirement, format!("\"{typed}\" fits {} {kind}s", meant.len()), fix);
    }
    if let Some((_, only)) = meant.pop() {
        return Ok(only);
    }
    let likeness = |name: &str| strsim::sorensen_dice(&name.to_lowercase(), &typed.to_lowercase());
    let mut ranked: Vec<_> = names(&all).into_iter().map(|name| (likeness(&name), name)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let nearest: Vec<_> = ranked.into_iter().take(MOST_SUGGESTED).map(|(_, name)| name).collect();
    let fix = match &nearest[..] {
        [] => "The living spec has none yet.".into(),
        _ => say!(
            "The nearest: {0}. See `{1}`",
            text::listed(&nearest, MOST_SUGGESTED),
            Invocation::of("spec").word("list")
        ),
    };
    fail(Code::UnknownRequirement, format!("no {kind} is called \"{typed}\""), fix)
}

/// Each with its capability.
pub fn requirements(folder: &SpecFolder) -> Result<Vec<(String, Requirement)>> {
    let mut all = Vec::new();
    for capability in folder.capabilities() {
        let file = folder.read(&capability)?.unwrap_or_default();
        all.extend(file.requirements().map(|requirement| (capability.clone(), requirement.clone())));
    }
    Ok(all)
}

pub fn requirement(folder: &SpecFolder, typed: &str) -> Result<(String, Requirement)> {
    let named = |found: (String, Requirement)| (vec![found.0.clone(), found.1.name().to_owned()], found);
    one("requirement", typed, requirements(folder)?.into_iter().map(named).collect())
}
