//! Events and what they add up to. Nothing here reads or writes a file.

mod event;
mod evidence;
mod ids;
mod layout;
mod question;
mod scenario;
mod state;

pub use self::{event::*, evidence::*, ids::*, layout::*, question::*, scenario::*, state::*};
