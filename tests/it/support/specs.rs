//! A shop that has a living spec.

use serde_json::Value;

use super::{Ran, Sandbox};

pub const HEAD: &str = "# billing Specification

## Purpose
How a bill is added up, from the prices of its items to the tax on them.

## Requirements

";
pub const TOTALS: &str = "### Requirement: Totals
The bill SHALL show its totals.

#### Scenario: Sum
- **WHEN** items are added
- **THEN** the sum is 3

#### Scenario: Tax
- **WHEN** the bill is closed
- **THEN** the tax is 1
";
pub const LIVING: &str = ".steprail/specs/billing/spec.md";

pub fn modified(old: &str, new: &str) -> String {
    assert!(TOTALS.contains(old));
    format!("## MODIFIED Requirements\n\n{}", TOTALS.replace(old, new))
}

impl Sandbox {
    /// `shop`, with `Totals` in that folder and linked to its tests, on the default branch too.
    pub fn specified_in(folder: &str) -> Self {
        let app = Self::shop(&[(&format!("{folder}/billing/spec.md"), &format!("{HEAD}{TOTALS}"))]);
        app.ok("spec link Sum sum");
        app.ok("spec link Tax tax");
        app.commit();
        app.git("branch --force main");
        app
    }

    pub fn specified() -> Self {
        Self::specified_in(".steprail/specs")
    }

    /// Starts a `feature`, and writes its documents. `front` is the spec's front matter.
    #[track_caller]
    pub fn drafted(&self, name: &str, front: &str, goal: &str, items: &str) {
        self.ok(&format!("start {name}"));
        self.done("").exits(0);
        let spec =
            format!("---\nauthor: Me\n{front}\n---\n## Goal\n{goal}\n## Approach\nPlain\n## Acceptance\n{items}");
        self.write(&format!(".steprail/changes/{name}/spec.md"), spec);
        self.write(&format!(".steprail/changes/{name}/plan.md"), "- [ ] Build it\n");
    }

    /// Has the drafted documents approved, and gives the prompt that asked for it.
    #[track_caller]
    pub fn approve(&self) -> Ran {
        let asked = self.done("").exits(0);
        self.answer("approve").exits(0);
        asked
    }

    /// From a `feature`'s one wave to its last `--done`.
    #[track_caller]
    pub fn finish(&self, tests: &str) -> Ran {
        self.done("").exits(0);
        self.done(tests).exits(0);
        self.done("")
    }

    /// Changes what a variable and its test say.
    pub fn revalue(&self, name: &str, old: u32, new: u32) {
        self.edit("lib.sh", &format!("{name}={old}"), &format!("{name}={new}"));
        self.expect(name, new);
    }

    #[track_caller]
    pub fn requirement(&self, name: &str) -> Value {
        self.ok(&format!("spec show '{name}' --json")).json()["requirements"][0].take()
    }
}
