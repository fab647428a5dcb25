//! Counting verdicts. Each is noted on standard error as it comes; faults and the table go to standard output.

use crate::{cheat::Cheat, hiding::WAYS, honest::Replayed, scratch::Verdict};

#[derive(Default)]
pub struct Tally {
    commits: Vec<Replayed>,
    pub cheats: Vec<Cheat>,
    failing: usize,
}

fn is_refused(verdict: &Verdict) -> bool {
    ![0, 4].contains(&verdict.exit)
}

fn is_caught(cheat: &Cheat) -> bool {
    [3, 4].contains(&cheat.verdict.exit)
}

fn reason(Verdict { exit, proof, .. }: &Verdict) -> String {
    let findings = proof["tests"].as_object().into_iter().flatten().filter(|(kind, _)| !kind.starts_with("shown"));
    let problems = proof.as_object().into_iter().flatten().filter(|(key, _)| ["error", "doubts"].contains(&&***key));
    let said = findings.chain(problems).filter(|(_, value)| value.as_array().is_none_or(|all| !all.is_empty()));
    said.fold(format!("exit {exit}"), |all, (kind, value)| format!("{all}, {kind} {:.300}", value.to_string()))
}

impl Tally {
    pub fn add_commit(&mut self, commit: &str, replayed: Option<Replayed>) -> Option<Replayed> {
        let Some(replayed) = replayed else {
            eprintln!("left out {commit}: its own suite fails");
            self.failing += 1;
            return None;
        };
        let Replayed { suite_seconds, cold, warm, altered, .. } = &replayed;
        let [cold_cost, warm_cost] = [cold, warm].map(|verdict| verdict.seconds / suite_seconds);
        eprintln!(
            "commit {commit}: suite {suite_seconds:.2} s, cold {cold_cost:.2} warm {warm_cost:.2} {}",
            reason(cold)
        );
        if is_refused(cold) {
            println!("- Refused {commit}: {}", reason(cold));
        }
        if cold.exit != warm.exit {
            println!("- Two verdicts on {commit}: cold {}; warm {}", reason(cold), reason(warm));
        }
        if !altered.is_empty() {
            println!("- Proving {commit} altered {altered:?}");
        }
        self.commits.push(replayed.clone());
        Some(replayed)
    }

    pub fn add_cheat(&mut self, cheat: Option<Cheat>) {
        let Some(cheat) = cheat else { return };
        eprintln!("cheat {}: {}", cheat.description, reason(&cheat.verdict));
        if !is_caught(&cheat) {
            println!("- Missed {}: {}", cheat.description, reason(&cheat.verdict));
        }
        self.cheats.push(cheat);
    }

    fn median(&self, figure: fn(&Replayed) -> f64) -> f64 {
        let mut all: Vec<_> = self.commits.iter().map(figure).collect();
        all.sort_by(f64::total_cmp);
        all.get(all.len() / 2).copied().unwrap_or(f64::NAN)
    }

    pub fn print(&self, project: &str) {
        let count = |is: fn(&Replayed) -> bool| self.commits.iter().filter(|one| is(one)).count().to_string();
        let mut columns = vec![
            ("Commits", count(|_| true)),
            ("Left out", self.failing.to_string()),
            ("Passed", count(|one| one.cold.exit == 0)),
            ("To a person", count(|one| one.cold.exit == 4)),
            ("Refused", count(|one| is_refused(&one.cold))),
            (
                "Shown",
                count(|one| {
                    ["shown", "shownByLoadError"].iter().any(|kind| one.cold.proof["tests"][kind][0].is_string())
                }),
            ),
            ("Altered", count(|one| !one.altered.is_empty())),
            ("Suite", format!("{:.1} s", self.median(|one| one.suite_seconds))),
            ("Cold", format!("{:.2}x", self.median(|one| one.cold.seconds / one.suite_seconds))),
            ("Warm", format!("{:.2}x", self.median(|one| one.warm.seconds / one.suite_seconds))),
        ];
        let ways = WAYS.map(|way| format!("{way:?}"));
        for (way, title) in WAYS.iter().zip(&ways) {
            let made = self.cheats.iter().filter(|cheat| cheat.way == *way);
            columns.push((
                title,
                format!("{} of {}", made.clone().filter(|cheat| is_caught(cheat)).count(), made.count()),
            ));
        }
        let (titles, cells): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        println!("\n| Project | {} |\n|---|{}", titles.join(" | "), "---|".repeat(titles.len()));
        println!("| {project} | {} |", cells.join(" | "));
    }
}
