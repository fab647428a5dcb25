//! A project whose tests are shell scripts, so that a whole comparison takes a moment.

use serde_json::Value;

use super::{Ran, Sandbox};

/// It reports in `JUnit` XML. Each file in `tests/` passes, fails, or exits with 77 to be skipped.
pub const RUNNER: &str = r#"echo "$PWD" >> "$HOME/runs"
{ echo '<testsuite>'
for test in tests/${1:-*}.sh; do
  said=$(sh "$test")
  case $? in 0) result=;; 77) result='<skipped/>';; *) result="<failure message='$said'/>";; esac
  echo "<testcase name='$(basename "$test" .sh)' file='$test'>$result</testcase>"
done
echo '</testsuite>'; } > report.xml
"#;
pub const SETTINGS: &str = "[commands]\ntest = { run = 'sh run.sh', report = 'report.xml' }";

impl Sandbox {
    /// On a branch, with `sum` and `tax` tested, and these files besides.
    pub fn shop(more: &[(&str, &str)]) -> Self {
        let app = Self::repository();
        app.write(".steprail/config.toml", format!("page.start = false\n{SETTINGS}\n"));
        app.write(".gitignore", "report.xml\n");
        app.write("run.sh", RUNNER);
        app.write("lib.sh", "sum=3\n\n\n\ntax=1\n\n\n\n");
        app.expect("sum", 3);
        app.expect("tax", 1);
        for (file, content) in more {
            app.write(file, content);
        }
        app.commit();
        app.git("switch --create work");
        app
    }

    /// Writes the test of that name, which wants its variable to have this value.
    pub fn expect(&self, name: &str, value: u32) {
        self.write(&format!("tests/{name}.sh"), format!(". ./lib.sh; [ \"${name}\" = {value} ]\n"));
    }

    /// Adds a variable, with its test.
    pub fn build(&self, name: &str) {
        self.expect(name, 1);
        self.append("lib.sh", &format!("{name}=1\n"));
    }

    pub fn done(&self, options: &str) -> Ran {
        self.run(&format!("run --done --output 'What I saw' {options}"))
    }

    /// Takes a `feature` with these acceptance items and this plan to its first wave.
    #[track_caller]
    pub fn approved_feature(&self, items: &str, plan: &str) -> Ran {
        self.ok("start demo");
        self.write(
            ".steprail/changes/demo/spec.md",
            format!("## Goal\nTips\n## Approach\nPlain\n## Acceptance\n{items}"),
        );
        self.write(".steprail/changes/demo/plan.md", plan);
        self.done("").exits(0);
        let asked = self.done("").exits(0);
        self.answer("approve").exits(0);
        asked
    }

    #[track_caller]
    pub fn proof(&self) -> Value {
        self.ok("status --json").json()["proof"].take()
    }
}
