//! `audit`: what CI asks of a change or a branch. It trusts the journal and a fresh run, and no cursor or cached evidence.

mod branch;
mod change;
mod pull_request;
mod record;
mod spec;

pub use self::{
    branch::BranchAudit,
    change::Audit,
    pull_request::{Judgement, PullRequest},
};
