//! Reading a journal's events in order, and telling apart the changes that a merge has put into one folder.

use std::{collections::HashMap, path::Path};

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    lines,
    position::{Identity, Position},
    segment::{self, Segment},
};
use crate::{
    base::project::JOURNAL,
    model::{Entry, Event},
};

#[derive(Default)]
pub struct Replayed {
    /// One for each change, in the order that they started in the files.
    pub positions: Vec<Position>,
    /// Each segment that applied, with its change if it is a later one.
    pub applied: Vec<(Segment, Option<usize>)>,
    /// Segments that follow one which is not here. Their events do not apply.
    pub dormant: Vec<Segment>,
}

/// Calls `visit` with each event, its line, and the number of the change that it belongs to.
pub fn replay(folder: &Path, mut visit: impl FnMut(usize, Entry, &[u8])) -> Result<Replayed> {
    // Stamped ahead of each read, so that what is written meanwhile is noticed later.
    let (outline, segments) = (Identity::of(folder, JOURNAL), segment::all(folder)?);
    let highest = segments.last().map_or(1, |last| last.number);
    let (mut all, mut seen, mut owners) = (Replayed::default(), HashMap::new(), HashMap::new());
    for segment in segments {
        let follows = owners.get(&segment.after).copied();
        if follows.is_none() && !segment.is_first() {
            all.dormant.push(segment);
            continue;
        }
        let (identity, mut owner, mut format) = (Identity::of(folder, &segment.file), follows, None);
        let mut touched = Vec::from_iter(owner);
        let end = lines::read(&folder.join(&segment.file), |entry, line| {
            let (key, is_start) = (xxh3_64(entry.id.as_bytes()), matches!(entry.event, Event::Started(_)));
            let known = seen.get(&key).copied();
            // Format 1 took two starts in one file for one change, and its later events may rest on that.
            let is_twin = is_start && format.is_some_and(|former: u32| former.max(entry.v) > 1);
            let change = known.filter(|_| follows.is_none()).or(owner.filter(|_| !is_twin)).unwrap_or_else(|| {
                all.positions.push(Position::default());
                all.positions.len() - 1
            });
            touched.extend((owner.replace(change) != Some(change)).then_some(change));
            if is_start {
                format = Some(entry.v);
            }
            if known.is_none() {
                seen.insert(key, change);
                if is_start && all.positions[change].change.is_empty() {
                    all.positions[change].change = segment::change_id(&entry.id);
                    owners.insert(segment::change_id(&entry.id), change);
                }
                visit(change, entry, line);
            }
        })?;
        owners.extend(follows.map(|change| (segment.id.clone(), change)));
        for change in touched {
            let position = &mut all.positions[change];
            (position.last, position.end, position.identity) = (segment.clone(), end, outline.ending_as(&identity));
        }
        all.applied.push((segment, follows));
    }
    let twins = all.positions.len().saturating_sub(1);
    for position in &mut all.positions {
        (position.twins, position.highest) = (twins, highest);
    }
    Ok(all)
}
