//! Tasks that are done side by side. Each has a lane with a draft of the record, in which it takes its steps as usual.
//! Its questions are put in the real record, and the rest goes there when its work lands.

mod arrival;
mod bench;
pub mod draft;
pub mod landing;
mod offer;
pub mod readiness;
pub mod relay;
mod setback;
