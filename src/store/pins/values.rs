//! What is pinned: the settings, and each gate of the project's own stages that is not the built-in one.

use std::{collections::BTreeMap, rc::Rc};

use crate::{
    base::{credentials, words::Language},
    formats::{
        config::Config,
        stage::{Library, Rule, Stage, StepDefinition, check::DELTAS},
    },
};

pub type Pins = BTreeMap<String, String>;

const REMOVED: &str = "no checks";

pub fn of(config: &Config, stages: &[Rc<Stage>], format: u32) -> Pins {
    let mut pins = config.pins();
    for stage in stages.iter().filter(|stage| stage.own) {
        let (own, built_in) = (gates(stage), built_in_gates(&stage.name));
        let then = if format == 1 { format_1_gates(&stage.name) } else { built_in.clone() };
        pins.extend(then.keys().filter(|key| !own.contains_key(*key)).map(|key| (key.clone(), REMOVED.to_owned())));
        pins.extend(own.into_iter().filter(|(key, gate)| ![built_in.get(key), then.get(key)].contains(&Some(gate))));
    }
    masked(pins)
}

/// Pins go into the journal, and a command may hold a credential.
pub fn masked(mut pins: Pins) -> Pins {
    for value in pins.values_mut() {
        *value = credentials::mask(value).into_owned();
    }
    pins
}

fn gates(stage: &Stage) -> BTreeMap<String, String> {
    stage
        .steps
        .iter()
        .filter_map(|step| Some((format!("{}/{}", stage.name, step.id), StepDefinition::gate(step)?)))
        .collect()
}

pub fn built_in_gates(stage: &str) -> BTreeMap<String, String> {
    Library::built_in(stage, Language::En).as_ref().map_or_default(gates)
}

/// A format 1 journal pins only what differed from the built-in stages of its time, which lacked these checks.
fn format_1_gates(stage: &str) -> BTreeMap<String, String> {
    let Some(mut stage) = Library::built_in(stage, Language::En) else { return BTreeMap::new() };
    for step in &mut stage.steps {
        step.checks
            .retain(|check| !matches!(check.rule, Rule::Acceptance(_) | Rule::TaskFiles(_) | Rule::Requirements(_)));
        for check in &mut step.checks {
            if let Rule::Approved(rule) = &mut check.rule {
                rule.files.retain(|file| file != DELTAS);
            }
        }
    }
    gates(&stage)
}
