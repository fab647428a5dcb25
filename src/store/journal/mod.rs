//! A change's record: one line for each thing that happened. Lines are only ever added, and never to a file that git
//! has stored, so the journal goes on in a new segment after a commit.

mod append;
mod committed;
pub mod lines;
mod position;
mod replay;
pub mod segment;

pub(super) use self::append::append;
pub use self::{
    committed::Committed,
    position::{Identity, Position},
    replay::{Replayed, replay},
    segment::{Segment, exists},
};
