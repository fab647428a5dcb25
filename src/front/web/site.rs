//! What every request to one server shares.

use std::{
    collections::HashMap,
    sync::{Mutex, atomic::AtomicBool},
    time::{Duration, Instant},
};

use crate::base::project::Project;

/// A view rests this many times as long as it took to make, so that an open tab costs a twentieth of a core at most.
const REST: u32 = 20;
const KEPT_VIEWS: usize = 64;

pub struct Site {
    pub project: Project,
    pub port: u16,
    pub token: String,
    pub last_request: Mutex<Instant>,
    /// Nothing is left to answer, and the server is about to end.
    pub is_ending: AtomicBool,
    /// By address: the view's version with the state of the record that it showed, and until when that stands.
    pub resting: Mutex<HashMap<String, (String, Instant)>>,
}

impl Site {
    pub fn is_resting(&self, address: &str, state: &str) -> bool {
        self.resting
            .lock()
            .is_ok_and(|all| all.get(address).is_some_and(|(then, until)| then == state && Instant::now() < *until))
    }

    pub fn rest(&self, address: String, state: String, took: Duration) {
        if let Ok(mut all) = self.resting.lock() {
            if all.len() >= KEPT_VIEWS {
                all.clear();
            }
            all.insert(address, (state, Instant::now() + took * REST));
        }
    }
}
