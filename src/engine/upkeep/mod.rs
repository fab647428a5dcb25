//! Looking after a project: its settings and stages, its surroundings, and damage to its files.

mod conflicts;
pub mod customise;
pub mod doctor;
mod examination;
mod journals;
pub mod probes;
