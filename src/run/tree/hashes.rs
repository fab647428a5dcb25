//! The ids that uncommitted files would have in a commit. They are kept, so that a scan reads only what is new.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use anyhow::Result;
use git2::{ObjectType, Oid, Repository};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{
    status::Stored,
    version::{self, EXECUTABLE, ID_DIGITS, LINK, PLAIN},
};
use crate::base::{
    cores,
    files::{self, Stamp},
    git,
    project::Project,
};

const FILE: &str = "hashes";
/// A file written more recently could change again without its time changing.
const SETTLED: Duration = Duration::from_secs(2);
const FILES_FOR_THREADS: usize = 2000;

/// A file to look at, by its path in the repository, and what the last commit has of it.
pub type Wanted<'a> = (&'a [u8], Stored);

#[derive(Clone, Copy)]
struct Look {
    /// Stands for the file as it is, without reading it.
    key: u64,
    mode: u32,
    is_settled: bool,
    id: Option<u64>,
}

pub struct Hashes {
    path: PathBuf,
    known: HashMap<u64, u64>,
    used: Vec<[u64; 2]>,
    has_learned: bool,
}

impl Hashes {
    pub fn load(project: &Project) -> Self {
        let path = project.runtime(FILE);
        let bytes = fs::read(&path).unwrap_or_default();
        let pairs = bytes.as_chunks::<8>().0.as_chunks::<2>().0.iter();
        let known = pairs.map(|&[key, id]| (u64::from_le_bytes(key), u64::from_le_bytes(id))).collect();
        Self { path, known, used: Vec::new(), has_learned: false }
    }

    pub fn store(self, project: &Project) {
        if self.has_learned && project.prepare_runtime().is_ok() {
            let bytes: Vec<_> = self.used.into_iter().flatten().flat_map(u64::to_le_bytes).collect();
            files::replace(&self.path, &bytes).ok();
        }
    }

    pub fn of(&mut self, repository: &Repository, top: &Path, wanted: &[Wanted]) -> Result<Vec<Stored>> {
        let mut looks = self.look_at_all(top, wanted);
        let unknown = wanted.iter().zip(&mut looks).filter_map(|(file, look)| Some((file, look.as_mut()?)));
        let (mut filtered, mut raw) = (Vec::new(), Vec::new());
        for (&(path, committed), look) in unknown.filter(|(_, look)| look.id.is_none()) {
            self.has_learned |= look.is_settled;
            match look.mode {
                LINK => look.id = of_link(repository, &top.join(files::path_of(path))),
                _ if has_carriage_returns(repository, committed) => raw.push((path, look)),
                _ => filtered.push((path, look)),
            }
        }
        ask_git(top, "--filters", &mut filtered)?;
        ask_git(top, "--no-filters", &mut raw)?;
        let settled = looks.iter().flatten().filter(|look| look.is_settled);
        self.used.extend(settled.filter_map(|look| Some([look.key, look.id?])));
        // A file that cannot be read goes by its size and time.
        let stored = |look: Look| (look.id.unwrap_or(look.key), look.mode);
        Ok(looks.into_iter().map(|look| look.map_or((0, 0), stored)).collect())
    }

    fn look_at_all(&self, top: &Path, wanted: &[Wanted]) -> Vec<Option<Look>> {
        let settled = UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(SETTLED);
        let look = |&(path, _): &Wanted| {
            let file = top.join(files::path_of(path));
            let found = fs::symlink_metadata(&file).ok().filter(|found| found.is_file() || found.is_symlink())?;
            let (Stamp(bytes, modified), changed) = (Stamp::of(&found), files::changed_at(&found));
            let seed = changed ^ modified.rotate_left(21) ^ bytes.rotate_left(42);
            let key = xxh3_64_with_seed(file.as_os_str().as_encoded_bytes(), seed);
            let mode = match () {
                () if found.is_symlink() => LINK,
                () if files::is_executable(&found) => EXECUTABLE,
                () => PLAIN,
            };
            Some(Look {
                key,
                mode,
                is_settled: Duration::from_nanos(changed) < settled,
                id: self.known.get(&key).copied(),
            })
        };
        cores::map(wanted, FILES_FOR_THREADS, look)
    }
}

fn of_link(repository: &Repository, link: &Path) -> Option<u64> {
    let target = files::slashed(&fs::read_link(link).ok()?);
    Oid::hash_object_ext(ObjectType::Blob, target.as_bytes(), repository.object_format()).ok().map(version::short)
}

/// `git add` leaves the line endings of such a file alone, and `git hash-object` would not.
fn has_carriage_returns(repository: &Repository, (id, mode): Stored) -> bool {
    let blob = || git::blob_by_prefix(repository, &format!("{id:016x}"));
    mode != 0 && blob().is_some_and(|blob| !blob.is_binary() && blob.content().windows(2).any(|pair| pair == b"\r\n"))
}

fn quoted(path: &[u8]) -> Vec<u8> {
    let escaped = |&byte: &u8| match byte {
        b'"' | b'\\' | ..b' ' => format!("\\{byte:03o}").into_bytes(),
        _ => vec![byte],
    };
    std::iter::once(b'"').chain(path.iter().flat_map(escaped)).chain(*b"\"\n").collect()
}

/// git stops at a file that it cannot read, which is then left without an id.
fn ask_git(top: &Path, filters: &str, mut files: &mut [(&[u8], &mut Look)]) -> Result<()> {
    while !files.is_empty() {
        let paths: Vec<_> = files.iter().flat_map(|(path, _)| quoted(path)).collect();
        let said = git::attempt(git::program(top).args(["hash-object", filters, "--stdin-paths"]), &paths)?.stdout;
        let said = String::from_utf8_lossy(&said);
        for ((_, look), id) in files.iter_mut().zip(said.lines()) {
            look.id = id.get(..ID_DIGITS).and_then(|digits| u64::from_str_radix(digits, 16).ok());
        }
        files = files.get_mut(said.lines().count() + 1..).unwrap_or_default();
    }
    Ok(())
}
