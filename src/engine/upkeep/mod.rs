//! Looking after a project: its settings and stages, its surroundings, and damage to its files.

pub mod customise;
pub mod doctor;
pub mod probes;
