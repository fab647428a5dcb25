//! Events and what they add up to. Nothing here reads or writes a file.

mod event;
mod evidence;
mod ids;
mod layout;
mod masking;
mod proof;
mod question;
mod scenario;
mod state;
mod tree;

pub use self::{event::*, evidence::*, ids::*, layout::*, proof::*, question::*, scenario::*, state::*, tree::*};
