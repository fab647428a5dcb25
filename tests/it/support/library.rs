//! A small Rust library with a real `cargo test`, and the work that an honest agent does on it.

use super::Sandbox;

pub const GOAL: &str = "Add slugify and truncate to the text helpers";

pub const PLAN: &str = "## Wave 1

- [ ] Add slugify
  - Rules: lower case, with a hyphen for each space
  - Verification: `slugify(\"A b\")` gives `a-b`
  - Files: `src/lib.rs`
  - Functions: slugify

## Wave 2

- [ ] Add truncate
  - Rules: keeps the first n characters
  - Verification: `truncate(\"abc\", 2)` gives `ab`
  - Files: `src/lib.rs`
  - Functions: truncate
";

/// Each task's name, test and code.
pub const TASKS: [(&str, &str, &str); 2] = [
    (
        "slugify",
        "assert_eq!(words::slugify(\"A b\"), \"a-b\");",
        "pub fn slugify(text: &str) -> String { text.to_lowercase().replace(' ', \"-\") }\n",
    ),
    (
        "truncate",
        "assert_eq!(words::truncate(\"abc\", 2), \"ab\");",
        "pub fn truncate(text: &str, n: usize) -> String { text.chars().take(n).collect() }\n",
    ),
];

const ACCEPTANCE: &str = "- A title becomes a slug\n- Long text is truncated\n- Shouting stays as it is [kept]\n";

/// Stands in for `cargo test`: a test passes once the function of its name is there, and is no stub.
const QUICK_RUNNER: &str = r#"{ echo '<testsuite>'
for name in $(sed -n 's/^fn \([a-z]*\).*/\1/p' tests/words.rs | grep "${1:-.}"); do
  grep "fn $name(" src/lib.rs | grep -qv 'String::new' && result= || result='<failure message="wrong"/>'
  echo "<testcase name='$name' file='tests/words.rs'>$result</testcase>"
done
echo '</testsuite>'; } > report.xml
"#;

fn stub(task: usize) -> String {
    format!("{}{{ String::new() }}\n", TASKS[task].2.split_once('{').unwrap().0)
}

impl Sandbox {
    /// `library`, with a runner that needs no compiler.
    pub fn quick_library() -> Self {
        let sandbox = Self::library();
        sandbox.write("check.sh", QUICK_RUNNER);
        sandbox.write(".gitignore", "report.xml\n");
        sandbox.write(
            ".steprail/config.toml",
            "page.start = false\n[commands]\ntest = { run = 'sh check.sh', report = 'report.xml' }\n",
        );
        sandbox.commit();
        sandbox
    }

    /// Does the code's part of a step, if it has one. `done` counts the tasks that are built.
    pub fn work_on(&self, step: &str, done: &mut usize) -> bool {
        let step = step.split('-').next().unwrap();
        let (has_test, has_code) = (step != "green", step != "red");
        if !["wave", "task", "change", "work", "red", "green"].contains(&step) {
            return false;
        }
        if has_test {
            self.write_test(*done);
        }
        if has_code {
            self.write_code(*done);
            *done += 1;
        } else {
            self.append("src/lib.rs", &stub(*done));
        }
        true
    }

    /// It has no `.gitignore`, so its test runs leave `target/` and `Cargo.lock` in view.
    pub fn library() -> Self {
        let sandbox = Self::repository();
        let manifest = "[package]\nname = \"words\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[lib]\ntest = false\ndoctest = false\n\n[profile.dev]\ndebug = false\n";
        sandbox.write("Cargo.toml", manifest);
        sandbox.write("README.md", "# words\n");
        sandbox.write("src/lib.rs", "pub fn shout(text: &str) -> String { text.to_uppercase() }\n");
        sandbox.write("tests/words.rs", "#[test]\nfn shout() { assert_eq!(words::shout(\"a\"), \"A\"); }\n");
        sandbox.commit();
        sandbox
    }

    pub fn write_test(&self, task: usize) {
        self.append("tests/words.rs", &format!("#[test]\nfn {}() {{ {} }}\n", TASKS[task].0, TASKS[task].1));
    }

    pub fn write_code(&self, task: usize) {
        self.write("src/lib.rs", self.read("src/lib.rs").replace(&stub(task), "") + TASKS[task].2);
    }

    /// Writes under every heading of each skeleton that is still untouched.
    pub fn fill_skeletons(&self, change: &str, plan: &str) {
        for entry in std::fs::read_dir(self.root.join(".steprail/changes").join(change)).unwrap().flatten() {
            let skeleton = std::fs::read_to_string(entry.path()).unwrap_or_default();
            if skeleton.starts_with("---")
                && skeleton.lines().skip(4).all(|line| line.is_empty() || line.starts_with("## "))
            {
                let body = match entry.file_name().to_str().unwrap() {
                    "plan.md" => format!("{skeleton}\n{plan}"),
                    "tasks.md" => {
                        format!("{skeleton}\n- [ ] Add slugify (src/lib.rs)\n- [ ] Add truncate (src/lib.rs)\n")
                    }
                    _ => skeleton
                        .lines()
                        .flat_map(|line| {
                            [
                                line,
                                "\n",
                                if ["## Acceptance", "## 验收"].iter().any(|start| line.starts_with(start)) {
                                    ACCEPTANCE
                                } else if line.starts_with("## ") {
                                    "Two helpers in src/lib.rs; no TODO is left.\n"
                                } else {
                                    ""
                                },
                            ]
                        })
                        .collect(),
                };
                std::fs::write(entry.path(), body).unwrap();
            }
        }
    }
}
