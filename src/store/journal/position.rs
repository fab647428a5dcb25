//! How far a journal has been read, and telling whether it is still the same without reading it.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{lines::End, segment::Segment};
use crate::base::{
    files::Stamp,
    project::{JOURNAL, SEGMENTS},
};

/// Of a journal's files only the last can grow, and git changes any other by replacing it in its folder.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    first: Option<Stamp>,
    /// The folder of segments, and the last of them.
    later: Option<(Stamp, String, Option<Stamp>)>,
}

impl Identity {
    pub(super) fn of(folder: &Path, last: &str) -> Self {
        let stamp = |file: &str| Stamp::strictly_at(&folder.join(file));
        Self { first: stamp(JOURNAL), later: stamp(SEGMENTS).map(|all| (all, last.to_owned(), stamp(last))) }
    }

    /// This one, with the last segment as the other has it.
    pub(super) fn ending_as(&self, other: &Self) -> Self {
        let later = self.later.as_ref().zip(other.later.clone());
        Self { first: self.first, later: later.map(|((all, ..), (_, last, stamp))| (*all, last, stamp)) }
    }

    pub fn holds(&self, folder: &Path) -> bool {
        *self == Self::of(folder, self.later.as_ref().map_or(JOURNAL, |(_, last, _)| last))
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Position {
    pub identity: Identity,
    /// The change's id. It is empty until the journal exists.
    pub change: String,
    /// How many other changes a merge has put into the folder.
    pub twins: usize,
    /// The change's last segment, and the highest number in the folder.
    pub last: Segment,
    pub(super) highest: u32,
    pub end: End,
    /// git's index, as it was when git was last known not to have stored that segment.
    pub(super) unstored_at: Option<Stamp>,
}

impl Position {
    /// Which twin a name means can change without any file changing.
    pub fn is_current(&self, folder: &Path) -> bool {
        self.twins == 0 && self.identity.holds(folder)
    }
}
