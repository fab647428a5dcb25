//! A scripted agent that knows nothing but what steprail prints.

use super::{
    Ran, Sandbox,
    library::{GOAL, PLAN},
};

pub struct Agent<'a> {
    pub sandbox: &'a Sandbox,
    pub last: Ran,
    /// Everything that it has read, a call at a time.
    pub read: Vec<String>,
    tasks_done: usize,
}

impl<'a> Agent<'a> {
    pub fn start(sandbox: &'a Sandbox, options: &str) -> Self {
        let last = sandbox.ok(&format!("start add-helpers --goal '{GOAL}' {options}"));
        Self { sandbox, read: vec![last.stdout.clone()], last, tasks_done: 0 }
    }

    #[track_caller]
    pub fn call(&mut self, line: &str, code: i32) -> &mut Self {
        self.last = self.sandbox.run(line).exits(code);
        self.read.push(format!("{}{}", self.last.stdout, self.last.stderr));
        if let Some((_, prompt)) = self.last.step() {
            let (least, most) = (prompt.trim().lines().count(), prompt.lines().count());
            assert!(least >= 10 && most <= 30, "a prompt of {most} lines:\n{prompt}");
        }
        self
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        assert!(self.last.stdout.contains(text), "no {text:?} in:\n{}", self.last.stdout);
        self
    }

    /// The first printed command, with its placeholders filled.
    #[track_caller]
    pub fn printed(&self, verdict: &str) -> String {
        let command = *self.last.commands().first().unwrap_or_else(|| panic!("no command in:\n{}", self.last.stdout));
        let mut words = shlex::split(command).unwrap();
        for at in 1..words.len() {
            words[at] = words[at].replace("=<test>", "=shout");
            if words[at].starts_with('<') {
                words[at] = if words[at - 1] == "--verdict" {
                    verdict.to_owned()
                } else {
                    "Done as the step describes".to_owned()
                };
            }
        }
        shlex::try_join(words.iter().map(String::as_str)).unwrap()
    }

    #[track_caller]
    pub fn send(&mut self, code: i32) -> &mut Self {
        self.call(&self.printed("pass"), code)
    }

    #[track_caller]
    pub fn judge(&mut self, verdict: &str, findings: &str, code: i32) -> &mut Self {
        let command = self.printed(verdict).replace("Done as the step describes", findings);
        self.call(&command, code)
    }

    /// Sends the printed command that gives this answer.
    #[track_caller]
    pub fn relay(&mut self, value: &str, words: &str) -> &mut Self {
        let commands = self.last.commands();
        let command =
            commands.iter().find(|command| command.starts_with("answer") && command.contains(&format!(" {value} ")));
        let command = command
            .unwrap_or_else(|| panic!("no answer `{value}` in:\n{}", self.last.stdout))
            .replace("<their words>", words);
        self.call(&command, 0)
    }

    /// The step that the printed command names, as `stage/id` without a repeated step's digest.
    pub fn step(&self) -> String {
        let words: Vec<_> = self.last.commands().first().map_or_default(|command| command.split(' ').collect());
        match words[..] {
            ["run", stage, "--done", "--step", id, ..] => {
                let id = id
                    .rsplit_once('-')
                    .filter(|(_, digest)| u32::from_str_radix(digest, 16).is_ok())
                    .map_or(id, |(id, _)| id);
                format!("{stage}/{id}")
            }
            ["answer", ..] => format!(
                "{}/answer",
                self.last.step().map_or_default(|(front, _)| front["stage"].as_str().unwrap().to_owned())
            ),
            _ => String::new(),
        }
    }

    /// Does the current step's work honestly. It goes by the step's id alone, so renamed stages get the same.
    pub fn work(&mut self) -> &mut Self {
        let (sandbox, step) = (self.sandbox, self.step());
        sandbox.fill_skeletons("add-helpers", PLAN);
        match step.split_once('/').unwrap_or_default().1 {
            "scenarios" => {
                sandbox.ok("scenario add slugs --description 'Titles become slugs' --command test -- slugify");
            }
            "finish" if self.last.stdout.contains("Commit the change") || self.last.stdout.contains("提交本变更") =>
            {
                sandbox.commit();
            }
            id => {
                sandbox.work_on(id, &mut self.tasks_done);
            }
        }
        if step.ends_with("/work") {
            self.call("scenario run", 0);
        }
        self
    }

    /// Works honestly, and is never refused, until that step is current or nothing is left.
    #[track_caller]
    pub fn until(&mut self, step: &str) -> &mut Self {
        while self.step() != step && !self.last.commands().is_empty() {
            assert!(self.read.len() < 100, "the flow does not end");
            self.work().send(0);
        }
        assert!(self.step() == step || step == "the end", "{step} was never reached");
        self
    }

    #[track_caller]
    pub fn finish(&mut self) -> &mut Self {
        self.until("the end");
        assert_eq!(self.sandbox.ok("status --json").json()["status"], "finished");
        self
    }
}
