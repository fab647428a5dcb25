//! Reading users' files, and replacing files atomically.

use std::{
    fmt::{self, Display},
    fs::{self, File},
    io::{self, ErrorKind, Read, Write},
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::code::Code;
use crate::base::{
    limits::{self, Limit},
    problem::fail,
};

const USUAL_MODE: u32 = 0o666;

/// Turns "not found" into `None`.
pub fn optional<T>(result: io::Result<T>, path: &Path) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

pub fn decode(bytes: &[u8], what: impl Display) -> Result<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        return fail(Code::NotText, format!("{what} is not UTF-8 text"), "Save it as UTF-8.");
    }
    Ok(text.into_owned())
}

pub fn read_from(source: impl Read, what: impl Display, limit: Limit) -> Result<String> {
    let mut bytes = Vec::with_capacity(16 * 1024);
    source.take(limit.bytes as u64 + 1).read_to_end(&mut bytes).with_context(|| format!("cannot read {what}"))?;
    limit.admit(&what, bytes.len())?;
    let text = decode(&bytes, &what)?;
    // A short line costs far more to hold than its bytes.
    if text.len() > limits::LINES && ['\n', '\r'].iter().any(|&ending| text.matches(ending).count() > limits::LINES) {
        return fail(Code::TooLarge, format!("{what} is over the limit of 500,000 lines"), "Shorten it.");
    }
    Ok(text)
}

/// The file's text, or `None` where there is no such file.
pub fn read(path: &Path, limit: Limit) -> Result<Option<String>> {
    optional(File::open(path), path)?.map(|file| read_from(file, lazy_label(path), limit)).transpose()
}

pub fn read_required(path: &Path, limit: Limit) -> Result<String> {
    match read(path, limit)? {
        Some(text) => Ok(text),
        None => fail(Code::NoFile, format!("{} does not exist", label(path)), "Check the path."),
    }
}

/// A path as messages show it: relative to the working directory where it lies below it.
pub fn label(path: &Path) -> String {
    let relative = std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok());
    slashed(relative.unwrap_or(path))
}

/// For a message that will hardly be needed.
pub fn lazy_label(path: &Path) -> impl Display {
    fmt::from_fn(|formatter| formatter.write_str(&label(path)))
}

pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A path as git prints it.
pub fn path_of(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

pub fn is_executable(metadata: &fs::Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0;
    #[cfg(not(unix))]
    return false;
}

/// Its permissions, with execution for all who may read it, or for nobody.
pub fn with_execution(metadata: &fs::Metadata, is_wanted: bool) -> fs::Permissions {
    #[cfg(unix)]
    if is_executable(metadata) != is_wanted {
        let mode = std::os::unix::fs::MetadataExt::mode(metadata);
        return std::os::unix::fs::PermissionsExt::from_mode(if is_wanted {
            mode | (mode & 0o444) >> 2
        } else {
            mode & !0o111
        });
    }
    metadata.permissions()
}

/// The names in a folder, sorted; none where the folder is absent.
pub fn names_in(folder: &Path) -> Result<Vec<String>> {
    let entries = optional(fs::read_dir(folder), folder)?.into_iter().flatten();
    let mut names: Vec<_> = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    names.sort();
    Ok(names)
}

pub fn is_on_path(program: &str) -> bool {
    let has =
        |folder: PathBuf| ["", "exe", "cmd"].iter().any(|suffix| folder.join(program).with_extension(suffix).is_file());
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(has)
}

/// Replaces a file so that a reader sees the old content or the new. For what can be rebuilt after a power cut.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    write_through_temporary(path, content, USUAL_MODE, |_| Ok(()))
}

/// As `replace`, for content that other users of the machine may not be meant to read.
pub fn replace_privately(path: &Path, content: &[u8]) -> Result<()> {
    write_through_temporary(path, content, 0o600, |_| Ok(()))
}

/// As `replace`, and a power cut too leaves the old content or the new.
pub fn replace_synced(path: &Path, content: &[u8]) -> Result<()> {
    write_through_temporary(path, content, USUAL_MODE, File::sync_data)
}

/// As `replace`, for a user's file: on disk when it returns, with its permissions and any link to it kept.
pub fn save(path: &Path, content: &[u8]) -> Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    write_through_temporary(&target, content, USUAL_MODE, |file| {
        fs::metadata(&target).map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
        file.sync_all()
    })?;
    target.parent().map_or(Ok(()), sync_folder).with_context(|| format!("cannot write {}", label(path)))
}

fn write_through_temporary(
    path: &Path,
    content: &[u8],
    mode: u32,
    finish: impl Fn(&File) -> io::Result<()>,
) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    options.write(true).create_new(true);
    let create = || tempfile::Builder::new().prefix(".steprail-").make_in(folder, |path| options.open(path));
    let write = || {
        let mut file = create().or_else(|_| fs::create_dir_all(folder).and_then(|()| create()))?;
        file.as_file_mut().write_all(content)?;
        finish(file.as_file())?;
        // Unlike `persist`, this can replace a file that a reader has open on Windows.
        fs::rename(file.path(), path).map(|()| file.disable_cleanup(true))
    };
    write().with_context(|| format!("cannot write {}", label(path)))
}

/// Makes a folder's new entries durable. Windows cannot open a folder, and journals its entries itself.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

/// Removes a folder's oldest files, down to so many and so large. The newest three always stay.
pub fn prune(folder: &Path, most_files: usize, most_bytes: u64) -> Result<()> {
    let stamped = |name| Stamp::at(&folder.join(&name)).map(|Stamp(bytes, modified)| (modified, bytes, name));
    let mut files: Vec<_> = names_in(folder)?.into_iter().filter_map(stamped).collect();
    files.sort_unstable_by(|a, b| b.cmp(a));
    let mut total = 0;
    for (at, (_, bytes, name)) in files.into_iter().enumerate() {
        total += bytes;
        if at >= most_files || (at > 2 && total > most_bytes) {
            fs::remove_file(folder.join(name)).ok();
        }
    }
    Ok(())
}

/// When a file was last written or put in place, in nanoseconds by the file system's own clock.
pub fn changed_at(metadata: &fs::Metadata) -> u64 {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;

        metadata.ctime().unsigned_abs() * 1_000_000_000 + metadata.ctime_nsec().unsigned_abs()
    }
    #[cfg(not(unix))]
    Stamp::of(metadata).1
}

/// Enough of a file's metadata to tell that it changed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(pub u64, pub u64);

impl Stamp {
    pub fn of(metadata: &fs::Metadata) -> Self {
        let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Self(metadata.len(), modified.and_then(|since| since.as_nanos().try_into().ok()).unwrap_or_default())
    }

    /// By a time that no program can set back.
    pub fn strictly_at(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().map(|metadata| Self(metadata.len(), changed_at(&metadata)))
    }

    pub fn at(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::of)
    }
}

/// A JSON file that only saves work: a missing or damaged one starts empty, and a failed write is no error.
pub struct Cache<T> {
    path: PathBuf,
    pub value: T,
}

impl<T: Default + Serialize + DeserializeOwned> Cache<T> {
    pub fn load(path: PathBuf) -> Self {
        let value = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        Self { path, value }
    }

    pub fn store(&self) {
        if let Ok(bytes) = serde_json::to_vec(&self.value) {
            replace(&self.path, &bytes).ok();
        }
    }
}
