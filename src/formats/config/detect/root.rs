//! A project's root, as detection looks at it.

use std::path::Path;

use crate::base::{files, limits};

pub type Commands = Vec<(&'static str, String)>;

pub struct Root<'a>(pub &'a Path);

impl Root<'_> {
    pub fn has(&self, file: &str) -> bool {
        self.0.join(file).exists()
    }

    pub fn text(&self, file: &str) -> String {
        files::read(&self.0.join(file), limits::DOCUMENT).ok().flatten().unwrap_or_default()
    }

    /// The project's own wrapper script where it has one, else the installed program.
    pub fn launcher(&self, wrapper: &str, program: &str) -> String {
        let prefix = if cfg!(windows) { "" } else { "./" };
        if self.has(wrapper) { format!("{prefix}{wrapper}") } else { program.to_owned() }
    }
}
