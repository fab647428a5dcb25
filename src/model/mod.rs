//! Events and what they add up to. Nothing here reads or writes a file.

mod event;
mod evidence;
mod question;
mod scenario;
mod state;

pub use self::{event::*, evidence::*, question::*, scenario::*, state::*};
