//! Lists and schedules.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::{Render, bar, table, warned};
use crate::{
    base::{
        invocation::Invocation,
        name,
        phrase::{Phrase, say},
        text,
        words::fill,
    },
    engine::views::listing::{Catalogue, Changes, PlanView, StageDescription},
    formats::stage::Flow,
    store::{
        index::Summary,
        schedule::{Overlap, Schedule},
    },
};

fn overlap_warnings(overlaps: &[Overlap]) -> Vec<Phrase> {
    let more =
        (overlaps.len() > 10).then(|| format!("{} more shared files are in the `--json` output", overlaps.len() - 10));
    warned(&overlaps.iter().take(10).map(Overlap::warning).chain(more).collect::<Vec<_>>())
}

impl Render for Changes {
    fn text(&self) -> Phrase {
        let words = self.language.words();
        let row = |change: &Summary| {
            let state = match (&change.error, self.blocked.get(&change.name), &change.claimed_by) {
                (Some(error), ..) => format!("✗ {}", text::line(error, 200)),
                _ if !change.is_open() => words.change_status(change.status).to_owned(),
                (_, Some(needs), _) => fill(words.waits_for, &[&text::listed(needs, 3)]),
                _ if !change.questions.is_empty() => format!("⚠ {}", words.waits),
                (.., Some(name)) => fill(words.claimed_by, &[&text::line(name, 40)]),
                _ => String::new(),
            };
            let mark = if self.current.as_ref() == Some(&change.name) { "→ " } else { "  " };
            let (done, total) = change.progress();
            vec![
                [mark, &change.name].concat(),
                change.flow.clone(),
                change.stage.clone(),
                bar(done, total),
                state,
                text::clip(&change.goal, 60).into_owned(),
            ]
        };
        let lines = table(&self.changes.iter().map(row).collect::<Vec<_>>());
        if lines.is_empty() {
            say!(words.no_open_change, Invocation::start().flag("goal").blank(words.the_goal))
        } else {
            Phrase::lines(lines)
        }
    }

    fn remarks(&self) -> Vec<Phrase> {
        let twins = self.changes.iter().filter(|change| change.has_twin).map(|change| {
            let rename = Invocation::of("change").word("rename").word(&change.name).blank("new name");
            say!("⚠ another change is also named {0}. Part them: `{1}`", &change.name, rename)
        });
        twins.chain(overlap_warnings(&self.overlaps)).collect()
    }
}

impl Render for Schedule {
    fn text(&self) -> Phrase {
        if self.layers.is_empty() {
            return "No change is open.".into();
        }
        let layers =
            self.layers.iter().enumerate().map(|(at, layer)| format!("Layer {}: {}", at + 1, layer.join(", ")));
        let blocked =
            self.blocked.iter().map(|(change, needs)| format!("Blocked: {change} waits for {}", needs.join(", ")));
        Phrase::lines(layers.chain([format!("Critical path: {}", self.critical_path.join(" → "))]).chain(blocked))
    }

    fn remarks(&self) -> Vec<Phrase> {
        overlap_warnings(&self.overlaps)
    }
}

/// Nodes get ids of their own, since a change may be named like a Mermaid keyword.
pub fn mermaid(schedule: &Schedule) -> String {
    let needed = schedule.blocked.values().flatten();
    let names: IndexSet<_> = schedule.layers.iter().flatten().chain(needed).collect();
    let id = |name: &String| format!("c{}", names.get_index_of(name).unwrap_or_default());
    let critical: HashSet<_> = schedule.critical_path.windows(2).map(|pair| (&pair[0], &pair[1])).collect();
    let mut lines = vec!["flowchart LR".to_owned()];
    lines.extend(
        names.iter().map(|name| format!("  {}[\"{}\"]", id(name), name.replace(|c: char| !name::may_hold(c), ""))),
    );
    for (change, needs) in &schedule.blocked {
        let arrow = |need| if critical.contains(&(need, change)) { "==>" } else { "-->" };
        lines.extend(needs.iter().map(|need| format!("  {} {} {}", id(need), arrow(need), id(change))));
    }
    lines.join("\n")
}

impl Render for PlanView {
    fn text(&self) -> Phrase {
        let mut lines = Vec::new();
        for wave in &self.waves {
            lines.push(text::line(&wave.title, 200));
            for task in &wave.tasks {
                let notes =
                    [("files", &task.files), ("needs", &task.needs)].into_iter().filter(|(_, items)| !items.is_empty());
                let notes: String = notes
                    .flat_map(|(name, items)| [" (", name, ": ", &text::listed(items, 6), ")"].map(str::to_owned))
                    .collect();
                lines.push(format!(
                    "  [{}] {} {}{notes}",
                    if task.done { 'x' } else { ' ' },
                    task.id,
                    text::line(&task.title, 300)
                ));
            }
        }
        Phrase::lines(lines)
    }

    fn remarks(&self) -> Vec<Phrase> {
        warned(&self.warnings)
    }
}

impl Render for Catalogue {
    fn text(&self) -> Phrase {
        let flow = |(name, flow): (&String, &Flow)| {
            let default = if flow.default { " (default)" } else { "" };
            vec![format!("  {name}{default}"), text::line(&flow.description, 100), flow.stages.join(", ")]
        };
        let stage = |stage: &StageDescription| {
            vec![
                format!("  {}{}", stage.name, if stage.own { " (project)" } else { "" }),
                text::line(&stage.description, 100),
            ]
        };
        let (flows, stages): (Vec<_>, Vec<_>) =
            (self.flows.iter().map(flow).collect(), self.stages.iter().map(stage).collect());
        say!("Flows\n{0}\nStages\n{1}", table(&flows).join("\n"), table(&stages).join("\n"))
    }
}
