//! A change's events, as `log` shows them.

use std::collections::VecDeque;

use anyhow::Result;
use serde::Serialize;

use crate::{model::Entry, store::Change};

#[derive(Debug, Serialize)]
pub struct History {
    pub change: String,
    pub events: VecDeque<Entry>,
}

impl History {
    pub fn of(change: &Change, last: Option<usize>) -> Result<Self> {
        let mut events = VecDeque::new();
        change.replay(|entry| {
            events.push_back(entry);
            if last.is_some_and(|last| events.len() > last) {
                events.pop_front();
            }
        })?;
        Ok(Self { change: change.name.clone(), events })
    }
}
