//! The template language of prompts. Users' text only ever enters as a value.

use minijinja::{Environment, Error, Template, syntax::SyntaxConfig};

/// The values that a prompt can use. `crate::prompt::facts` supplies them.
pub const FACTS: [&str; 29] = [
    "change",
    "goal",
    "folder",
    "documents",
    "project_files",
    "open_changes",
    "needs",
    "templates",
    "sections",
    "position",
    "reader",
    "persona",
    "waves",
    "tasks",
    "task",
    "packages",
    "test",
    "knowledge",
    "memory",
    "scenarios",
    "failing",
    "notes_since_test",
    "unreflected",
    "git",
    "unpushed",
    "changed_files",
    "markers",
    "evidence",
    "changelog",
];

pub struct Templates(Environment<'static>);

impl Templates {
    pub fn new() -> Result<Self, Error> {
        // The built-in filters cost start-up time, and values arrive ready to print.
        let mut environment = Environment::empty();
        environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
        Ok(Self(environment))
    }

    pub fn compile<'a>(&'a self, source: &'a str) -> Result<Template<'a, 'a>, Error> {
        let environment: &Environment<'a> = &self.0;
        environment.template_from_str(source)
    }
}
