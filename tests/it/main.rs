//! Tests of the real binary in real git repositories, built as one program so that they link once.

mod audit;
mod changes;
mod checks;
mod commands;
mod commits;
mod config;
mod deliver;
mod faults;
mod flows;
mod import;
mod input;
mod model;
mod parsers;
mod plan_edits;
mod plans;
mod projects;
mod prompts;
mod questions;
mod resume;
mod run;
mod runners;
mod sdlc;
mod stages;
mod support;
mod tdd;
mod trees;
