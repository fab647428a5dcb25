//! The files under `stages/`, compiled in.

/// A name, its English source, and its Chinese text.
pub type Entry = (&'static str, &'static str, &'static str);

macro_rules! entries {
    ($folder:literal, $extension:literal: $($name:literal)*) => {
        &[$((
            $name,
            include_str!(concat!("../../stages/", $folder, $name, $extension)),
            include_str!(concat!("../../stages/zh/", $folder, $name, $extension)),
        )),*]
    };
}

pub const FLOWS: &str = include_str!("../../stages/flows.toml");

pub const STAGES: &[Entry] = entries!("", ".toml":
    "prep" "build" "brainstorm" "propose" "plan" "execute" "verify" "archive" "quick" "fix" "blueprint" "tdd"
    "prd" "prd-review" "tech-spec" "tech-review" "coding" "review" "deliver"
);

pub const FRAGMENTS: &[Entry] = entries!("fragments/", ".md":
    "rules" "role-tester" "role-implementer" "role-reviewer" "role-product-manager" "role-developer"
    "method-exploration" "method-plan-writing" "method-test-first" "method-adversarial-review" "method-evidence"
);

pub fn find(entries: &'static [Entry], name: &str) -> Option<&'static Entry> {
    entries.iter().find(|entry| entry.0 == name)
}
