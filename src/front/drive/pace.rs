//! How long a run rests when its agent is over a rate limit.

const LONGEST_PAUSE: u64 = 1800;
/// Pauses in a row, after which a limit counts as any other failure. With the default, they take about half a day.
const MOST_PAUSES: u32 = 30;

/// What agent hosts and their providers print.
const SIGNS: [&str; 9] = [
    "rate limit",
    "rate_limit",
    "rate-limit",
    "usage limit",
    "hit your limit",
    "too many requests",
    "resource_exhausted",
    "quota exceeded",
    "overloaded",
];

/// Only for the last words of a process that gave no reply, since one that did may have worked on such things.
pub fn tells_of_limit(output: &str) -> bool {
    let mut last = output.lines().rev().filter(|line| !line.trim().is_empty()).take(10).map(str::to_lowercase);
    last.any(|line| SIGNS.iter().any(|sign| line.contains(sign)))
}

pub struct Pace {
    first_pause: u64,
    pauses: u32,
}

impl Pace {
    pub fn new(first_pause: u64) -> Self {
        Self { first_pause, pauses: 0 }
    }

    /// Each is twice the last.
    pub fn next_pause(&mut self) -> Option<u64> {
        self.pauses += 1;
        let doubled = self.first_pause.saturating_mul(1 << (self.pauses - 1).min(20));
        (self.pauses <= MOST_PAUSES).then(|| doubled.min(LONGEST_PAUSE.max(self.first_pause)))
    }

    pub fn resume(&mut self) {
        self.pauses = 0;
    }
}
