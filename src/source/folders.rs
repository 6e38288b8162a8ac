//! The names in each folder, kept from one process to the next. To read a folder costs four times as much as to
//! see by its stamp that no name has come or gone.

use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::cache_file;
use super::stamp::Stamp;
use crate::base::{Blob, Digest, RelPath, lock, unpack};

const FILE: &str = "folders";
/// They are saved again once one name in this many had to be read.
const NAMES_PER_NEW_NAME: usize = 20;
/// Fewer files are quicker to look at by their full paths than their folder is to open.
const MIN_NAMES_TO_OPEN: usize = 12;

#[derive(Serialize, Deserialize)]
pub struct Entry {
    /// With U+FFFD for whatever is not plain text.
    pub name: SmolStr,
    pub is_name_plain: bool,
    pub is_folder: bool,
    pub is_regular_file: bool,
    /// Only if its folder has just been read.
    #[serde(skip)]
    handle: Option<Box<DirEntry>>,
}

/// For one walk. The default reads every folder, and saves nothing.
#[derive(Default)]
pub struct Folders(Option<Kept>);

struct Kept {
    file: PathBuf,
    /// That of the root. Another may have a file system that is not trusted.
    device: u64,
    /// No later than any folder is read.
    start: SystemTime,
    saved: FxHashMap<RelPath, Names>,
    seen: Mutex<Seen>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Names {
    stamp: Stamp,
    /// A list of `Entry`, serialized.
    entries: Blob,
}

#[derive(Default)]
struct Seen {
    folders: Vec<(RelPath, Names)>,
    names: usize,
    new_names: usize,
}

impl Entry {
    fn of(handle: DirEntry) -> Option<Self> {
        let kind = handle.file_type().ok()?;
        let raw_name = handle.file_name();
        let name = raw_name.to_string_lossy();
        let name = name.replace(char::is_control, "\u{fffd}");
        Some(Self {
            is_name_plain: raw_name == name.as_str(),
            name: name.into(),
            is_folder: kind.is_dir(),
            is_regular_file: kind.is_file(),
            handle: Some(Box::new(handle)),
        })
    }

    /// It does not follow a link.
    pub fn metadata(&self, full_path: &Path) -> io::Result<Metadata> {
        match &self.handle {
            Some(handle) => handle.metadata(),
            None => fs::symlink_metadata(full_path),
        }
    }
}

impl Folders {
    pub fn load(root: &Path, cache_folder: Option<&Path>) -> Self {
        let (Some(cache_folder), Some(device)) = (cache_folder, trusted_device(root)) else {
            return Self::default();
        };
        let file = cache_folder.join(FILE);
        let saved = cache_file::read(&file, Digest::default()).and_then(|bytes| unpack(&bytes));
        let saved: Vec<(RelPath, Names)> = saved.unwrap_or_default();
        Self(Some(Kept {
            file,
            device,
            start: SystemTime::now(),
            saved: saved.into_iter().collect(),
            seen: Mutex::default(),
        }))
    }

    /// Sorted by name.
    pub fn entries(&self, path: &RelPath, full_path: &Path) -> io::Result<Vec<Entry>> {
        let Some(kept) = &self.0 else {
            return read(full_path);
        };
        let metadata = fs::metadata(full_path)?;
        let stamp = Stamp::of(full_path, &metadata);
        if device(&metadata) != kept.device || !stamp.is_settled(kept.start) {
            return read(full_path);
        }
        if let Some(names) = kept.saved.get(path)
            && names.stamp == stamp
            && let Ok(entries) = postcard::from_bytes::<Vec<Entry>>(&names.entries)
        {
            kept.note(path, names.clone(), entries.len(), false);
            return Ok(entries);
        }
        let entries = read(full_path)?;
        if let Ok(bytes) = postcard::to_stdvec(&entries) {
            let names = Names {
                stamp,
                entries: bytes.into(),
            };
            kept.note(path, names, entries.len(), true);
        }
        Ok(entries)
    }

    /// Call it after a walk of the whole tree.
    pub fn save(self) {
        let Some(Kept { file, seen, .. }) = self.0 else {
            return;
        };
        let seen = seen.into_inner().unwrap_or_else(PoisonError::into_inner);
        if seen.new_names * NAMES_PER_NEW_NAME > seen.names
            && let Ok(bytes) = postcard::to_stdvec(&seen.folders)
        {
            let saved = cache_file::write(&file, Digest::default(), &bytes).is_some();
            tracing::debug!(saved, "names read from folders: {}", seen.new_names);
        }
    }
}

impl Kept {
    fn note(&self, path: &RelPath, names: Names, count: usize, is_new: bool) {
        let mut seen = lock(&self.seen);
        seen.folders.push((path.clone(), names));
        seen.names += count;
        if is_new {
            seen.new_names += count;
        }
    }
}

/// The folder that has these `entries`, for [`Stamp::of_file_in`]. One that was just read is open already.
pub fn open(folder: &Path, entries: &[Entry]) -> Option<fs::File> {
    if entries.len() < MIN_NAMES_TO_OPEN || entries[0].handle.is_some() {
        return None;
    }
    fs::File::open(folder).ok()
}

fn read(folder: &Path) -> io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for handle in fs::read_dir(folder)? {
        entries.extend(Entry::of(handle?));
    }
    entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Ok(entries)
}

/// The device of `root`, if its file system renews a folder's stamp with every name. Not all shared folders do.
#[cfg(target_os = "linux")]
fn trusted_device(root: &Path) -> Option<u64> {
    const EXT4: u32 = 0xEF53;
    const XFS: u32 = 0x5846_5342;
    const BTRFS: u32 = 0x9123_683E;
    const TMPFS: u32 = 0x0102_1994;
    const OVERLAY: u32 = 0x794C_7630;
    let kind = rustix::fs::statfs(root).ok()?.f_type as u32;
    if ![EXT4, XFS, BTRFS, TMPFS, OVERLAY].contains(&kind) {
        return None;
    }
    Some(device(&fs::metadata(root).ok()?))
}

#[cfg(not(target_os = "linux"))]
fn trusted_device(_: &Path) -> Option<u64> {
    None
}

#[cfg(unix)]
fn device(metadata: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::dev(metadata)
}

#[cfg(not(unix))]
fn device(_: &Metadata) -> u64 {
    0
}
