//! A seeded model: steprail's calls mixed with everyday git, in two clones. `STEPRAIL_SOAK=34` makes 10,000 moves.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use steprail::{model::Event, store::Workspace};

use crate::support::{Ran, Sandbox, scaled};

const STEPS: &str = "plan\nedit checks = [{ changed = '**' }]\nclose";
const BRANCHES: [&str; 3] = ["main", "a", "b"];
const MOVES: usize = 100;

/// `B` stands for a branch. A line stops at the first command that fails.
const GIT: [&str; 19] = [
    "add --all; commit --message work",
    "add --all; commit --message work",
    "add --all; commit --amend --allow-empty --message amended",
    "add --all",
    "stash",
    "stash --include-untracked",
    "stash pop",
    "stash pop",
    "reset --hard",
    "reset --hard HEAD~",
    "checkout .",
    "clean -fd",
    "switch B",
    "switch B",
    "rebase B",
    "merge --no-edit B",
    "merge --squash B; commit --message squashed",
    "push --force origin HEAD",
    "fetch; merge --no-edit origin/B",
];

struct Clone {
    app: Sandbox,
    /// By branch, each note that was acknowledged there and has not been said to be gone, with its change.
    owed: BTreeMap<String, BTreeSet<(String, String)>>,
}

struct Afternoon {
    random: Rng,
    /// The ids of the changes that a call has finished.
    finished: BTreeSet<String>,
    moves: Vec<String>,
}

impl Clone {
    fn branch(&self) -> String {
        self.app.read(".git/HEAD").trim().trim_start_matches("ref: refs/heads/").to_owned()
    }

    fn try_git(&self, line: &str) -> Ran {
        Ran::of(self.app.program("git").args(line.split_whitespace()))
    }

    fn notes(&self, change: &str) -> Vec<String> {
        let (workspace, mut notes) = (Workspace::open(&self.app.root).unwrap(), Vec::new());
        for twin in workspace.store().replay_twins(change).unwrap_or_default() {
            let mut note = |event| {
                if let Event::Noted { text, .. } = event {
                    notes.push(text);
                }
            };
            twin.replay(|entry| note(entry.event)).unwrap();
        }
        notes
    }
}

impl Afternoon {
    #[track_caller]
    fn require(&self, holds: bool, fault: &str) {
        assert!(holds, "{fault}\nafter:\n{}", self.moves.join("\n"));
    }

    /// After any call, each note that is owed on this branch is there, or the call has said where it went.
    fn call(&mut self, clone: &mut Clone, line: &str) -> Ran {
        self.moves.push(format!("  steprail {line}"));
        let (ran, branch) = (clone.app.run(line), clone.branch());
        let said = format!("{}{}", ran.stdout, ran.stderr);
        self.require(
            ran.code != 1
                || ["no-change", "which-change", "nothing-pending", "name-taken"]
                    .iter()
                    .any(|code| said.contains(code)),
            &said,
        );
        self.moves.extend(ran.stderr.lines().map(|line| format!("    {line}")));
        let mut owed = clone.owed.remove(&branch).unwrap_or_default();
        owed.retain(|(change, note)| {
            let is_here = clone.notes(change).contains(note);
            let has_moved_whole = || {
                let mut tips = BRANCHES.iter().map(|tip| clone.try_git(&format!("grep --quiet {note} {tip}")));
                clone.notes(change).is_empty() && tips.any(|found| found.code == 0)
            };
            let is_told = said.contains(&format!("event(s) of {change} are in"));
            self.require(
                is_here || is_told || has_moved_whole(),
                &format!("{note} of {change} was lost without a word"),
            );
            is_here
        });
        clone.owed.insert(branch, owed);
        ran
    }

    /// git may refuse, but never for the sake of a journal alone.
    fn git(&mut self, clone: &Clone, line: &str) {
        for command in line.split("; ") {
            self.moves.push(format!("  git {command}"));
            let (staged, ran) = (clone.try_git("diff --cached --name-only").stdout, clone.try_git(command));
            if ran.code == 0 {
                continue;
            }
            let said = format!("{}{}", ran.stdout, ran.stderr);
            let named: Vec<_> =
                said.lines().filter(|line| !command.starts_with("commit") && line.contains(".jsonl")).collect();
            // What the user has staged is in git's way whatever it is, and `stash pop` ends by listing every file.
            let is_excused = |line: &&str| {
                staged.lines().any(|path| line.contains(path))
                    || (command == "stash pop" && line.starts_with('\t') && !said.contains("overwritten"))
            };
            self.require(named.iter().all(is_excused), &said);
            self.require(
                !clone
                    .try_git("status --porcelain")
                    .stdout
                    .lines()
                    .any(|line| line.contains(".jsonl") && line[1..].starts_with('M')),
                "a tracked journal was edited",
            );
            clone.try_git(if command.starts_with("rebase") { "rebase --abort" } else { "merge --abort" });
            return;
        }
    }

    fn make_move(&mut self, clone: &mut Clone, serial: usize) {
        match self.random.usize(..20) {
            0 => drop(self.call(clone, &format!("start c{serial} --flow work --json"))),
            1 => {
                // A twin. It is committed at once, since git lets no merge write over an untracked file.
                if self.call(clone, "start same --flow work --json").code == 0 {
                    self.git(clone, GIT[0]);
                }
            }
            2..=5 => {
                let noted = self.call(clone, &format!("note note-{serial}-end --json"));
                if noted.code == 0 {
                    let change = noted.json()["change"].as_str().unwrap().to_owned();
                    clone.owed.entry(clone.branch()).or_default().insert((change, format!("note-{serial}-end")));
                }
            }
            6..=8 => {
                if self.random.bool() {
                    clone.app.write(&format!("file-{serial}.txt"), format!("{serial}"));
                }
                let id = self.call(clone, "status --json").json()["id"].as_str().map(str::to_owned);
                let is_over = id.is_some() && self.call(clone, "run --done --json").json()["outcome"] == "complete";
                self.finished.extend(id.filter(|_| is_over));
            }
            9 => {
                let id = self.call(clone, "status --json").json()["id"].as_str().map(str::to_owned);
                let passes = self.call(clone, "audit --json").code == 0;
                self.require(
                    !passes || id.is_some_and(|id| self.finished.contains(&id)),
                    "an unfinished change passed",
                );
            }
            _ => {
                let line = self.random.choice(GIT).unwrap().replace('B', self.random.choice(BRANCHES).unwrap());
                // The first commit holds the settings.
                if !(line.contains("HEAD~") || line.contains("--amend")) || clone.try_git("rev-parse HEAD~").code == 0 {
                    self.git(clone, &line);
                }
            }
        }
    }
}

fn spend(seed: u64) {
    let first = Sandbox::with_stage(STEPS);
    first.git("reset --soft HEAD~");
    first.git("commit --amend --no-edit");

    first.git("branch a");
    first.git("branch b");
    first.git("clone --bare . ../shared.git");
    let mut clones = ["one", "two"].map(|name| {
        let app = first.at(&format!("../{name}"));
        app.git("clone ../shared.git .");
        app.git("branch a origin/a");
        app.git("branch b origin/b");
        Clone { app, owed: BTreeMap::new() }
    });
    let mut afternoon =
        Afternoon { random: Rng::with_seed(seed), finished: BTreeSet::new(), moves: vec![format!("seed {seed}")] };
    for (at, clone) in clones.iter_mut().enumerate() {
        afternoon.call(clone, &format!("start first-{at} --flow work --json"));
    }
    for serial in 0..MOVES {
        let at = usize::from(afternoon.random.usize(..3) == 0);
        afternoon.moves.push(format!("clone {at}, on {}:", clones[at].branch()));
        afternoon.make_move(&mut clones[at], serial);
    }
    for clone in &mut clones {
        for branch in BRANCHES {
            afternoon.git(clone, &format!("switch {branch}"));
            afternoon.call(clone, "doctor");
        }
    }
}

#[test]
fn no_event_is_lost_without_a_word_no_journal_blocks_git_and_nothing_unfinished_passes() {
    let only = std::env::var("STEPRAIL_SEED").ok().map(|seed| seed.parse().unwrap());
    only.map_or(0..scaled(3) as u64, |seed| seed..seed + 1).for_each(spend);
}
