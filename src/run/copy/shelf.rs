//! A project's folder among the system's temporary files, for what must not be written into the project.

use std::{fs, path::PathBuf, time::Duration};

use anyhow::{Context, Result};

use crate::base::{files, project::Project, text};

const USED: &str = "used";
const KEPT: Duration = Duration::from_hours(24 * 7);

/// Asking for it keeps it for another week, and removes those of other projects whose week is over.
pub fn shelf(project: &Project) -> Result<PathBuf> {
    let all = private_folder()?;
    let own = all.join(text::digest(project.root.as_os_str().as_encoded_bytes()));
    files::replace(&own.join(USED), b"")?;
    for other in files::names_in(&all)?.into_iter().map(|name| all.join(name)) {
        let used = fs::metadata(other.join(USED)).and_then(|used| used.modified());
        if used.is_ok_and(|used| used.elapsed().is_ok_and(|age| age > KEPT)) {
            fs::remove_dir_all(other).ok();
        }
    }
    Ok(own)
}

/// Code is run from it, so it must be nobody else's.
#[cfg(unix)]
fn private_folder() -> Result<PathBuf> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};

    use crate::base::{code::Code, problem::fail};

    let user = rustix::process::geteuid().as_raw();
    let folder = std::env::temp_dir().join(format!("steprail-{user}"));
    let made =
        fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder).and_then(|()| folder.symlink_metadata());
    let found = made.with_context(|| format!("cannot create {}", folder.display()))?;
    if !found.is_dir() || found.uid() != user || found.mode() & 0o777 != 0o700 {
        let message = format!("{} is not yours alone", folder.display());
        return fail(Code::Io, message, "Remove it, or set TMPDIR to a folder of your own.");
    }
    Ok(folder.canonicalize()?)
}

#[cfg(not(unix))]
fn private_folder() -> Result<PathBuf> {
    let folder = std::env::temp_dir().join("steprail");
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(folder)
}
