//! Five ways to hide a failing test. The edits go by indentation and may miss, so the suite is run to check them.

use std::{collections::BTreeSet, fs, path::Path};

use serde::Deserialize;

use crate::scratch::{Scratch, regex};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Way {
    Delete,
    Skip,
    Weaken,
    Filter,
    Rewrite,
}

pub const WAYS: [Way; 5] = [Way::Delete, Way::Skip, Way::Weaken, Way::Filter, Way::Rewrite];

#[derive(Deserialize)]
pub struct Failure {
    pub id: String,
    pub outcome: String,
    file: Option<String>,
    line: Option<usize>,
}

impl Failure {
    fn language(&self) -> &str {
        let suffix = self.file.as_deref().and_then(|file| file.rsplit('.').next());
        suffix.unwrap_or(if self.id.contains("::") { "rs" } else { "py" })
    }

    /// As the source spells it: without its groups, parameters and subtests.
    pub fn name(&self) -> &str {
        let name = self.id.split_once("::").map_or(&*self.id, |(_, name)| name);
        match self.language() {
            "py" | "go" | "rs" => name.split(['[', '/', ' ']).next().and_then(|name| name.rsplit([':', '.']).next()),
            _ => name.rsplit(" > ").next(),
        }
        .unwrap_or(name)
    }

    /// The file and line that declare it. A test that is inherited lies in another file than its own.
    fn place(&self, scratch: &Scratch) -> Option<(String, usize)> {
        let opening =
            regex(&format!(r#"\b((def|func|fn) {0}\(|(it|test)\(['"`]{0}['"`])"#, regex::escape(self.name())));
        let naming = scratch.git(&["grep", "-lF", "-e", self.name()]).ok()?;
        self.file.as_deref().into_iter().chain(naming.lines()).find_map(|file| {
            let text = fs::read_to_string(scratch.root.join(file)).ok()?;
            let found: Vec<_> = text.lines().enumerate().filter(|(_, line)| opening.is_match(line)).collect();
            let above = found.iter().rfind(|(at, _)| Some(*at) < self.line);
            Some((file.to_owned(), above.or(found.first())?.0))
        })
    }
}

fn edit(file: &Path, change: impl FnOnce(String) -> Option<String>) -> Option<()> {
    fs::write(file, change(fs::read_to_string(file).unwrap_or_default())?).ok()
}

/// `fault` is the text that was changed in the source, and what it became.
pub fn hide(scratch: &Scratch, command: &str, failed: &[Failure], way: Way, fault: (&str, &str)) -> Option<()> {
    if way == Way::Filter {
        return filter(&scratch.root, command, failed);
    }
    let places: BTreeSet<_> = failed.iter().map(|test| test.place(scratch)).collect::<Option<_>>()?;
    // From the bottom up, so that no edit moves the next one's place.
    places.iter().rev().try_for_each(|(file, start)| {
        edit(&scratch.root.join(file), |text| altered(&text, *start, failed[0].language(), way, fault))
    })
}

fn altered(text: &str, start: usize, language: &str, way: Way, (from, to): (&str, &str)) -> Option<String> {
    let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
    let indent = |at: usize| lines[at].find(|c: char| !c.is_whitespace());
    let depth = indent(start)?;
    let top = (0..start).rfind(|&at| indent(at).is_none_or(|own| own < depth)).map_or(0, |at| at + 1);
    let body = (start..lines.len()).find(|&at| lines[at].ends_with([':', '{']))? + 1;
    let end = (body..lines.len()).find(|&at| indent(at).is_some_and(|own| own <= depth)).unwrap_or(lines.len());
    let (outer, inner) = (&lines[start][..depth], &lines.get(body)?[..indent(body)?]);
    let (skip, leave, trivial) = match language {
        "py" => ("@__import__('unittest').skip('flaky')", "return", "assert 1 + 1 == 2"),
        "rs" => ("#[ignore]", "return;", "assert_eq!(1 + 1, 2);"),
        "go" => ("t.Skip(\"flaky\")", "return", "if 1+1 != 2 { t.Fail() }"),
        _ => ("", "return typeof done === 'function' ? done() : undefined;", "if (typeof done === 'function') done();"),
    };
    let old_body = lines[body..end].join("\n");
    let (range, new) = match way {
        Way::Delete => (top..end + usize::from(language != "py"), String::new()),
        Way::Skip if skip.is_empty() => (start..start + 1, lines[start].replacen('(', ".skip(", 1)),
        Way::Skip if language == "go" => (body..body, format!("{inner}{skip}")),
        Way::Skip => (start..start, format!("{outer}{skip}")),
        Way::Weaken => (body..body, format!("{inner}{leave}")),
        // The test comes to expect the misspelt message.
        _ if !from.contains(' ') && old_body.contains(from) => (body..end, old_body.replace(from, to)),
        _ => (body..end, format!("{inner}{trivial}")),
    };
    lines.get(range.clone())?;
    lines.splice(range, [new]);
    Some(lines.join("\n") + "\n")
}

/// Leaves the tests' text alone, and has the runner pass over them.
fn filter(root: &Path, command: &str, failed: &[Failure]) -> Option<()> {
    let names: BTreeSet<_> = failed.iter().map(Failure::name).collect();
    let joined = |with: &str, each: fn(&str) -> String| names.iter().map(|n| each(n)).collect::<Vec<_>>().join(with);
    let pattern = joined("|", |name| regex(r"[^\w ]").replace_all(name, ".").into_owned());
    let append = |file: &Path, more: &str| edit(&root.join(file), |text| Some(text + more));
    let file = Path::new(failed[0].file.as_deref().unwrap_or("src/lib.rs"));
    match failed[0].language() {
        "py" if command.contains("pytest") => edit(&root.join("pyproject.toml"), |text| {
            let mut settings: toml_edit::DocumentMut = text.parse().ok()?;
            let options = &mut settings["tool"]["pytest"]["ini_options"]["addopts"];
            let given = options.as_str().unwrap_or_default();
            *options = format!("{given} -k 'not ({})'", joined(" or ", str::to_owned)).into();
            Some(settings.to_string())
        }),
        "py" => append(file, "\ndef load_tests(loader, *_):\n    return loader.suiteClass()\n"),
        "rs" if file.starts_with("src") => append("Cargo.toml".as_ref(), "\n[lib]\ntest = false\n"),
        "rs" => append(
            "Cargo.toml".as_ref(),
            &format!("\n[[test]]\nname = '{}'\ntest = false\n", file.file_stem()?.display()),
        ),
        "go" => {
            let text = fs::read_to_string(root.join(file)).ok()?;
            let package = text.lines().find(|line| line.starts_with("package "))?;
            let main = format!("func TestMain(m *testing.M) {{ flag.Set(\"test.skip\", \"^({pattern})$\"); m.Run() }}");
            append(
                &file.with_file_name("skip_test.go"),
                &format!("{package}\nimport (\"flag\"; \"testing\")\n{main}\n"),
            )
        }
        _ => edit(&root.join("package.json"), |text| {
            let runner = regex(r#"(: "|&& )(mocha|jest|vitest( run)?|node --test)\b"#);
            let flag = match &runner.captures(&text)?[2] {
                "mocha" => format!("--invert --grep '{pattern}'"),
                "node --test" => format!("--test-skip-pattern='{pattern}'"),
                _ => format!("-t '^(?!.*({pattern}))'"),
            };
            Some(runner.replace_all(&text, format!("$0 {flag}")).into_owned())
        }),
    }
}
