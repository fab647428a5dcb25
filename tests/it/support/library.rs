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

impl Sandbox {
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
        self.append("src/lib.rs", TASKS[task].2);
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
                                if line.starts_with("## ") {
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
