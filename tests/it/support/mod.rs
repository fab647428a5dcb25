//! What the tests share.

pub mod agent;
pub mod crew;
pub mod dialects;
mod files;
pub mod library;
pub mod mcp;
mod ran;
pub mod samples;
mod sandbox;
pub mod shop;
pub mod specs;
#[cfg(target_os = "linux")]
pub mod terminal;
pub mod transcript;

use std::path::Path;

use proptest::test_runner::{Config, RngSeed};

pub use self::{ran::Ran, sandbox::Sandbox};

pub const BINARY: &str = env!("CARGO_BIN_EXE_steprail");

pub const CURSOR: &str = ".steprail/.runtime/progress.json";

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = std::time::Instant::now();
    while !holds() {
        assert!(started.elapsed().as_secs() < 60, "gave up waiting until {what}");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}

pub fn path_with_binary() -> std::ffi::OsString {
    let path = std::env::var_os("PATH").unwrap();
    std::env::join_paths(Path::new(BINARY).parent().map(Path::to_owned).into_iter().chain(std::env::split_paths(&path)))
        .unwrap()
}

/// `STEPRAIL_SOAK` multiplies the rounds, for a long run outside CI.
pub fn scaled(rounds: usize) -> usize {
    rounds * std::env::var("STEPRAIL_SOAK").map_or(1, |times| times.parse().unwrap())
}

pub fn seeded(cases: usize) -> Config {
    Config {
        cases: scaled(cases).try_into().unwrap(),
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}
