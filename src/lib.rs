//! steprail walks an AI coding agent through a workflow, and advances only on work that it has checked.
//!
//! The front ends call [`engine::transition`] and the views, and hand what they get to [`render`].

pub mod change;
pub mod check;
pub mod cli;
pub mod command;
pub mod config;
pub mod context;
pub mod drive;
pub mod engine;
pub mod files;
pub mod git;
pub mod graph;
pub mod hosts;
pub mod journal;
pub mod limits;
pub mod link;
pub mod markdown;
pub mod mcp;
pub mod name;
pub mod notice;
pub mod pattern;
pub mod plan;
pub mod problem;
pub mod project;
pub mod question;
pub mod render;
pub mod stage;
pub mod syntax;
pub mod text;
pub mod tree;
pub mod upkeep;
pub mod view;
pub mod web;
pub mod words;
