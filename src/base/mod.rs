//! What any part may use: files, text, errors and limits.

pub mod branches;
pub mod code;
pub mod cores;
pub mod credentials;
pub mod files;
pub mod git;
pub mod graph;
pub mod invocation;
pub mod limits;
pub mod name;
pub mod pattern;
pub mod phrase;
pub mod problem;
pub mod project;
pub mod syntax;
pub mod text;
pub mod together;
pub mod words;
