//! The files under `stages/`, compiled in. `build.rs` gives each TOML file a JSON twin, which is quicker to read.

pub struct BuiltInStage {
    pub name: &'static str,
    pub source: &'static str,
    pub json: &'static str,
    pub chinese: &'static str,
}

pub struct Fragment {
    pub name: &'static str,
    pub english: &'static str,
    pub chinese: &'static str,
}

macro_rules! stages {
    ($($name:literal)*) => {
        &[$(BuiltInStage {
            name: $name,
            source: include_str!(concat!("../../../stages/", $name, ".toml")),
            json: include_str!(concat!(env!("OUT_DIR"), "/stages/", $name, ".json")),
            chinese: include_str!(concat!(env!("OUT_DIR"), "/stages/zh/", $name, ".json")),
        }),*]
    };
}

macro_rules! fragments {
    ($($name:literal)*) => {
        &[$(Fragment {
            name: $name,
            english: include_str!(concat!("../../../stages/fragments/", $name, ".md")),
            chinese: include_str!(concat!("../../../stages/zh/fragments/", $name, ".md")),
        }),*]
    };
}

pub const FLOWS: &str = include_str!(concat!(env!("OUT_DIR"), "/stages/flows.json"));

pub const CHINESE_FLOWS: &str = include_str!(concat!(env!("OUT_DIR"), "/stages/zh/flows.json"));

pub static STAGES: &[BuiltInStage] = stages!(
    "prep" "build" "brainstorm" "propose" "plan" "execute" "verify" "archive" "quick" "fix" "blueprint" "tdd"
    "prd" "prd-review" "tech-spec" "tech-review" "coding" "review" "deliver" "scan"
);

pub static FRAGMENTS: &[Fragment] = fragments!(
    "rules" "role-tester" "role-implementer" "role-reviewer" "role-product-manager" "role-developer"
    "method-exploration" "method-plan-writing" "method-test-first" "method-adversarial-review" "method-evidence"
);

pub fn stage(name: &str) -> Option<&'static BuiltInStage> {
    STAGES.iter().find(|stage| stage.name == name)
}
