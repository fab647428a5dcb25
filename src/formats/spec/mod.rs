//! The living spec and its deltas, in `OpenSpec`'s format, with the links from scenarios to tests.

mod delta;
mod file;
mod folder;
pub mod foreign;
mod links;
mod passage;
pub mod strict;

pub use self::{
    delta::Delta,
    file::{Piece, SpecFile},
    folder::SpecFolder,
    links::{LINKS, Links, TestLink},
    passage::{Passage, Requirement, is_alike, is_identical, is_same_name, unmarked},
};
