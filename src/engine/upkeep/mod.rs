//! Looking after a project: its settings and stages, its surroundings, and damage to its files.

mod conflicts;
pub mod customise;
pub mod doctor;
mod examination;
mod journals;
pub mod probes;
pub mod spec;
pub mod spec_merge;
