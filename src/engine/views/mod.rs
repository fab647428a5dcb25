//! Looking at changes. Nothing here adds to a journal.

pub mod decisions;
pub mod diff;
pub mod exceptions;
pub mod files;
pub mod history;
pub mod listing;
pub mod proof;
pub mod reading;
pub mod report;
pub mod setbacks;
pub mod spec;
pub mod status;
