//! The ways in, and the text that they print.

pub mod cli;
pub mod drive;
pub mod hosts;
pub mod mcp;
pub mod render;
pub mod web;
