//! The ways in, and the text that they print.

pub mod cli;
mod commands;
pub mod drive;
pub mod hosts;
pub mod mcp;
pub mod render;
mod terminal;
pub mod web;
