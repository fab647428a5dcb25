//! Timing whole processes, each round beside its baseline so that drift affects both alike.

use std::{
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

const STEPRAIL: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/steprail");
pub const STATE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/state");

/// A copy is timed, as `cargo install` makes one. The file that the linker has just written starts more slowly.
pub fn install() {
    std::fs::remove_file(STEPRAIL).ok();
    std::fs::copy(env!("CARGO_BIN_EXE_steprail"), STEPRAIL).expect("a copy of the binary");
}

pub fn command(folder: &Path, line: &str) -> Command {
    let words = shlex::split(line).expect("a command line");
    let mut command = Command::new(if words[0] == "steprail" { STEPRAIL } else { &words[0] });
    // Cargo adds its own folders to the loader's path, which would slow every program that is timed.
    command.args(&words[1..]).current_dir(folder).env_remove("LD_LIBRARY_PATH").env("OPENSPEC_TELEMETRY", "0");
    command.env("XDG_STATE_HOME", STATE).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// Runs a command that must exit with one of these codes.
pub fn expecting(command: &mut Command, codes: &[i32]) -> Duration {
    let started = Instant::now();
    let status = command.status().expect("the program starts");
    let took = started.elapsed();
    assert!(status.code().is_some_and(|code| codes.contains(&code)), "{command:?} ended with {status}");
    took
}

pub fn run(folder: &Path, line: &str) -> Duration {
    expecting(&mut command(folder, line), &[0])
}

/// The median of each job, in milliseconds. The jobs take turns.
pub fn medians<const N: usize>(rounds: usize, mut jobs: [&mut dyn FnMut() -> Duration; N]) -> [f64; N] {
    let mut samples = [(); N].map(|()| Vec::new());
    for round in 0..rounds + rounds.div_ceil(10) {
        for (job, samples) in jobs.iter_mut().zip(&mut samples) {
            let took = job();
            samples.extend((round >= rounds.div_ceil(10)).then_some(took));
        }
    }
    samples.map(median)
}

/// In milliseconds.
pub fn median(mut samples: Vec<Duration>) -> f64 {
    samples.sort();
    samples[samples.len() / 2].as_secs_f64() * 1000.0
}

pub fn hook(folder: &Path, moment: &str) -> Duration {
    let input = concat!(env!("CARGO_TARGET_TMPDIR"), "/hook.json");
    let edit = r#"{"tool_name": "Edit", "tool_input": {"file_path": "src/main.rs"}}"#;
    let input = std::fs::write(input, edit).and_then(|()| std::fs::File::open(input)).expect("the hook's input");
    expecting(command(folder, &format!("steprail hook claude {moment}")).stdin(input), &[0])
}

pub fn beside_git(label: &str, folder: &Path, rounds: usize, job: &mut dyn FnMut() -> Duration) {
    let [git, own] = medians(rounds, [&mut || run(folder, "git rev-parse --git-dir"), job]);
    println!("| {label} | {own:.2} ms | {:.2}x |", own / git);
}

/// Linux counts the parent's memory into a child's peak, so this is called from a fresh process.
pub fn peak_megabytes(folder: &Path, line: &str) -> String {
    let helper =
        Command::new(std::env::current_exe().expect("own path")).args(["--peak", line]).current_dir(folder).output();
    String::from_utf8(helper.expect("the helper runs").stdout).expect("a number")
}

pub fn print_peak(line: &str) {
    use wait4::Wait4;

    let child = command(Path::new("."), line).spawn().expect("the program starts");
    let usage = child.wait4().expect("it ends");
    assert!(usage.status.success(), "{line} failed");
    print!("{}.{}", usage.rusage.maxrss >> 20, (usage.rusage.maxrss % (1 << 20) * 10) >> 20);
}
