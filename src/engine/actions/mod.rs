//! What each action does. It reaches a change only through its `Call`, and so only past the guards.

pub mod advance;
pub mod answer;
pub mod changes;
pub mod import;
pub mod inspect;
pub mod records;
pub mod reopen;
pub mod scenarios;
pub mod show;
pub mod start;
