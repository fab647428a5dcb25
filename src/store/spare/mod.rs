//! A spare copy of each change, as it was last written on each branch. git ignores it, so a clean leaves it, and what
//! that removed can be put back.

mod keep;
mod rescue;
mod restore;
mod watch;

pub(super) use self::keep::{forget, keep};
pub use self::{
    rescue::Loss,
    restore::{is_due, restore},
};
