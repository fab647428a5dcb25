//! What every request to one server shares.

use std::{sync::Mutex, time::Instant};

use crate::base::project::Project;

pub struct Site {
    pub project: Project,
    pub port: u16,
    pub token: String,
    pub last_request: Mutex<Instant>,
}
