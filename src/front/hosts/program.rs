//! Where hosts find the binary. They must reach it itself, since a launcher would start Node for every hook.

use std::{
    env,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use crate::base::{files, git};

const NAME: &str = "steprail";
/// In the path of a copy that `npx`, `pnpm dlx` or `uvx` has fetched for one run.
const CACHES: [&str; 3] = ["_npx", "dlx", "archive-v0"];

fn is_script(path: &Path) -> bool {
    let mut start = [0; 2];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
}

pub fn is_cached(folder: &str) -> bool {
    folder.split('/').any(|part| CACHES.contains(&part))
}

/// The folder that holds it, from the project's root where it is in the repository. None where the PATH will do.
pub fn folder(root: &Path) -> Option<String> {
    let (own, root) = (fs::canonicalize(env::current_exe().ok()?).ok()?, fs::canonicalize(root).ok()?);
    let (folder, top) = (own.parent()?, git::locate(&root).map_or(root.as_path(), |(top, _)| top));
    for (depth, start) in root.ancestors().take_while(|start| start.starts_with(top)).enumerate() {
        let Ok(inside) = folder.strip_prefix(start) else { continue };
        // npm's link is in the same place on every platform.
        let linked = Path::new("node_modules/.bin");
        let is_linked = fs::canonicalize(start.join(linked).join(NAME)).is_ok_and(|target| target == own);
        return Some(files::slashed(&PathBuf::from("../".repeat(depth)).join(if is_linked { linked } else { inside })));
    }
    let found = env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(NAME)).find(|path| path.is_file());
    let folder = files::slashed(folder);
    let is_launched =
        own.components().any(|part| part.as_os_str() == "node_modules") && found.is_none_or(|found| is_script(&found));
    (is_cached(&folder) || is_launched).then_some(folder)
}

pub fn path(folder: Option<&str>) -> String {
    folder.map_or_else(|| NAME.to_owned(), |folder| format!("{}/{NAME}", if folder.is_empty() { "." } else { folder }))
}
