//! Finding the runners that a command starts, also behind package scripts, Makefiles and shell scripts.

use std::path::{Path, PathBuf};

use super::{
    runner::{RunnerStart, TestRunner},
    shell::{self, Simple},
};
use crate::base::{files, limits};

const DEEPEST: usize = 4;

/// Programs that go on to start the one named after them.
const LAUNCHERS: [&str; 27] = [
    "npx",
    "npm",
    "pnpm",
    "yarn",
    "bunx",
    "bun",
    "node",
    "c8",
    "nyc",
    "cross-env",
    "dotenv",
    "env",
    "exec",
    "time",
    "timeout",
    "nice",
    "xvfb-run",
    "uv",
    "uvx",
    "poetry",
    "pdm",
    "hatch",
    "pipenv",
    "coverage",
    "py",
    "python",
    "pypy",
];

pub struct FoundRunner {
    pub runner: &'static dyn TestRunner,
    pub start: RunnerStart,

    /// Where its own words end in the configured line, and where its command there ends.
    pub places: [usize; 2],
    /// How many `--` must come before further arguments: npm keeps for itself what does not follow one.
    pub separators: usize,
}

/// How a script was reached from the configured line.
#[derive(Clone, Copy)]
struct Way {
    depth: usize,
    takes_arguments: bool,
    is_diverted: bool,
    end: usize,
    separators: usize,
}

#[derive(Default)]
pub struct Search {
    pub found: Vec<FoundRunner>,
    /// Every script that was read, one after another.
    pub text: String,
}

/// `./node_modules/.bin/jest`, `python3.12`, `$(GO)` and `@mvnw.cmd` go by their plain names.
fn program(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_lowercase();
    let name = name.trim_matches(|c| "@$(){}".contains(c));
    let name =
        [".exe", ".cmd", ".bat", ".js", ".mjs"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    if name.starts_with("py") { name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') } else { name }
        .to_owned()
}

fn read(path: &Path) -> Option<String> {
    files::read(path, limits::SETTINGS).ok()?
}

/// The package script that a command runs, and whether it needs a `--` for its arguments.
fn package_script(words: &[String], folder: &Path) -> Option<(String, bool)> {
    let own = || words[1..].iter().take_while(|word| *word != "--");
    let is_elsewhere = |word: &String| {
        ["-w", "--workspace", "-r", "--recursive", "--filter", "--prefix", "-C"]
            .iter()
            .any(|flag| word.starts_with(flag))
    };
    let operands: Vec<_> = own().filter(|word| !word.starts_with('-')).map(String::as_str).collect();
    let manager = program(&words[0]);
    let name = match (manager.as_str(), &operands[..]) {
        _ if own().any(is_elsewhere) => return None,
        ("npm" | "pnpm" | "yarn" | "bun", ["run" | "run-script", name, ..]) | ("pnpm" | "yarn", [name, ..]) => name,
        ("npm", ["test" | "t", ..]) => "test",
        _ => return None,
    };
    let manifest: serde_json::Value = serde_json::from_str(&read(&folder.join("package.json"))?).ok()?;
    Some((manifest["scripts"][name].as_str()?.to_owned(), manager == "npm" && !words.iter().any(|word| word == "--")))
}

/// The text of what a command runs, where arguments do not pass through it.
fn wrapped_script(words: &[String], folder: &Path) -> Option<String> {
    match (program(&words[0]).as_str(), &words[1..]) {
        ("make" | "gmake", _) => {
            ["GNUmakefile", "makefile", "Makefile"].iter().find_map(|file| read(&folder.join(file)))
        }
        ("just", _) => read(&folder.join("justfile")),
        ("sh" | "bash" | "zsh", [flag, script, ..]) if flag == "-c" => Some(script.clone()),
        ("sh" | "bash" | "zsh", rest) => read(&folder.join(rest.iter().find(|word| !word.starts_with('-'))?)),
        _ => read(&folder.join(&words[0])).filter(|script| script.starts_with("#!") && words[0].contains('/')),
    }
}

/// The runner, and the position after its own words.
fn runner_in(words: &[String], runners: &[&'static dyn TestRunner]) -> Option<(&'static dyn TestRunner, usize)> {
    let launches = LAUNCHERS.contains(&program(&words[0]).as_str()) || words[0].contains('$');
    let installs = words.iter().take(4).any(|word| ["install", "add", "sync"].contains(&word.as_str()));
    (0..if launches && !installs { words.len() } else { 1 }).find_map(|at| {
        let first = program(&words[at]);
        let rest: Vec<_> = [first.as_str()].into_iter().chain(words[at + 1..].iter().map(String::as_str)).collect();
        let is_value = at > 0 && ["--with", "--extra", "--group"].contains(&words[at - 1].as_str());
        runners.iter().filter(|_| !is_value).find_map(|runner| Some((*runner, at + runner.is_started_by(&rest)?)))
    })
}

impl Search {
    pub fn of(line: &str, folder: &Path, runners: &[&'static dyn TestRunner]) -> Self {
        let mut search = Self::default();
        let way = Way { depth: 0, takes_arguments: true, is_diverted: false, end: 0, separators: 0 };
        search.script(line, folder.to_owned(), way, runners);
        search
    }

    fn script(&mut self, script: &str, mut folder: PathBuf, way: Way, runners: &[&'static dyn TestRunner]) {
        if way.depth > DEEPEST || self.text.contains(&format!("\0{script}\0")) {
            return;
        }
        self.text.extend(["\0", script, "\0"]);
        let commands = shell::split(script);
        for (at, Simple { words, ends, is_diverted }) in commands.iter().enumerate() {
            let settings = words.iter().take_while(|word| word.contains('=') && !word.starts_with('-')).count();
            let (words, ends) = (&words[settings..], &ends[settings..]);
            let Some(&end) = ends.last() else { continue };
            let is_top = way.depth == 0;
            let way = Way {
                depth: way.depth + 1,
                takes_arguments: way.takes_arguments && (is_top || at + 1 == commands.len()),
                is_diverted: way.is_diverted || *is_diverted,
                end: if is_top { end } else { way.end },
                ..way
            };
            if let [cd, path] = words
                && cd == "cd"
            {
                folder = Some(folder.join(path)).filter(|path| path.is_dir()).unwrap_or(folder);
            } else if let Some((script, needs_separator)) = package_script(words, &folder) {
                self.script(
                    &script,
                    folder.clone(),
                    Way { separators: way.separators + usize::from(needs_separator), ..way },
                    runners,
                );
            } else if let Some((runner, after)) = runner_in(words, runners) {
                let Way { takes_arguments, is_diverted, separators, .. } = way;
                let start = RunnerStart {
                    words: words[after..].to_vec(),
                    folder: folder.clone(),
                    is_direct: is_top,
                    takes_arguments,
                    keeps_output: is_diverted,
                };
                self.found.push(FoundRunner {
                    runner,
                    start,
                    places: [ends[after.saturating_sub(1)], way.end],
                    separators,
                });
            } else if let Some(script) = wrapped_script(words, &folder) {
                self.script(&script, folder.clone(), Way { takes_arguments: false, ..way }, runners);
            }
        }
    }
}

/// How many `--` the arguments at the very end of a line need in order to get past npm.
pub fn separators(line: &str, folder: &Path, depth: usize) -> usize {
    let script =
        shell::split(line).pop().filter(|_| depth <= DEEPEST).and_then(|last| package_script(&last.words, folder));
    script.map_or(0, |(script, needs_separator)| usize::from(needs_separator) + separators(&script, folder, depth + 1))
}
