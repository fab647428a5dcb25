//! A shop whose tasks are done by a script, as `drive --jobs` runs it.

use super::Sandbox;

/// Each try notes its task and folder, and keeps its brief. `build` does what `Sandbox::build` does, in its own file.
const PRELUDE: &str = r#"
task=${STEPRAIL_TASK:-all}; echo "$task $PWD" >> "$HOME/tries"; try=$(grep -c "^$task " "$HOME/tries")
cat > "$HOME/brief-$task-$try"
reply() { printf -- '---\n'; printf '%s\n' "$@"; printf -- '---\n'; exit; }
build() { mkdir -p parts; echo "$1=1" > "parts/$1.sh"; echo "[ -e parts/$1.sh ]" > "tests/$1.sh"; }
mark() { touch "$HOME/$1"; }
await() { for _ in $(seq 1200); do [ -e "$HOME/$1" ] && return; sleep 0.05; done; reply 'status: failed' "summary: no $1"; }
"#;

pub const STEP: &str =
    "wave for_each = 'wave', commit = true, checks = [{ changed = '**' }, { command = 'test' }, { task_files = true }]";

impl Sandbox {
    /// Unless the script replies, it ends in success.
    pub fn hire(&self, script: &str) {
        let script = format!("{PRELUDE}{script}\nreply 'status: success' \"summary: Did $task\"\n");
        std::fs::write(self.home().join("agent.sh"), script).unwrap();
        self.ok("config set drive.agent 'sh \"$HOME/agent.sh\"'");
    }

    /// Starts the change `demo`, whose only steps are the waves of this plan.
    pub fn crewed(self, plan: &str, script: &str) -> Self {
        self.stage(STEP);
        self.hire(script);
        self.commit();
        self.write("../plan.md", plan);
        self.ok("start demo --flow work --plan ../plan.md");
        self
    }

    /// The task of each try so far, in order, with the folder that it ran in.
    pub fn tries(&self) -> Vec<(String, String)> {
        let all = std::fs::read_to_string(self.root.join("../tries")).unwrap_or_default();
        all.lines().filter_map(|line| line.split_once(' ')).map(|(task, folder)| (task.into(), folder.into())).collect()
    }

    pub fn tries_at(&self, task: &str) -> usize {
        self.tries().iter().filter(|(other, _)| other == task).count()
    }

    /// Those that git knows of, besides the checkout.
    pub fn worktrees(&self) -> Vec<String> {
        let all = self.git("worktree list --porcelain");
        all.lines().filter_map(|line| line.strip_prefix("worktree ")).skip(1).map(str::to_owned).collect()
    }
}

/// One wave of tasks `T1`, `T2` and so on.
pub fn wave_of(tasks: usize) -> String {
    "## Wave 1\n".to_owned() + &(1..=tasks).map(|at| format!("- [ ] T{at} Part {at}\n")).collect::<Vec<_>>().concat()
}
