//! Parse results, kept outside the tree. Anything wrong with them only means parsing again.

use std::fs;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::cache_file;
use super::load::Parsed;
use super::stamp::Stamp;
use super::{shared_cache, worktrees};
use crate::base::{Digest, RelPath, unpack};
use crate::model::{LeftOut, Memo, NoMemo};

/// An edit rewrites one of this many files.
const SHARDS: usize = 64;
/// Names the tree that a project's folder in the cache belongs to.
const ROOT_FILE: &str = "root";
/// It is empty. A wiki with no sources has no shard to show that it was read.
const FILLED_FILE: &str = "filled";
const MARK_INTERVAL: Duration = Duration::from_secs(3600);
const MAX_IDLE_TIME: Duration = Duration::from_secs(90 * 24 * 3600);

#[derive(Clone, Serialize, Deserialize)]
pub struct Cached {
    /// Absent while an edit could still leave the stamp as it is.
    pub stamp: Option<Stamp>,
    pub digest: Digest,
    pub is_document: bool,
    pub parsed: Result<Parsed, LeftOut>,
}

#[derive(Default)]
struct Shard {
    entries: FxHashMap<RelPath, Cached>,
    /// Whether it differs from its file.
    is_dirty: bool,
}

pub struct Cache {
    folder: Option<PathBuf>,
    shards: Vec<Shard>,
}

/// Keeps each value in a file of this folder.
struct DiskMemo(PathBuf);

/// `folder` is a project's in the cache.
pub fn memo(folder: Option<PathBuf>) -> Arc<dyn Memo> {
    match folder {
        Some(folder) => Arc::new(DiskMemo(folder)),
        None => Arc::new(NoMemo),
    }
}

/// This project's folder in the cache. `None` if none can be written.
pub fn cache_folder(root: &Path) -> Option<PathBuf> {
    let mut cache_home = cache_home()?;
    // A cache inside the tree is hidden, or it would be read as sources.
    if cache_home.starts_with(root) {
        cache_home.push(".cache");
    }
    let folder_of = |root: &Path| cache_home.join(folder_name(&root.to_string_lossy()));
    let folder = folder_of(root);
    let is_new = !folder.exists();
    if is_new {
        remove_abandoned(&cache_home);
    }
    create_private_folder(&folder)?;
    mark_as_opened(&folder, &root.to_string_lossy())?;
    if is_new {
        let counterparts = worktrees::counterparts(root);
        let mut others = counterparts.iter().map(|root| folder_of(root));
        if let Some(other) = others.find(|other| is_cache_filled(other)) {
            shared_cache::link_files(&other, &folder);
        }
    }
    Some(folder)
}

/// Whether this build has read all of a project once, so that opening it is quick.
pub fn is_cache_filled(folder: &Path) -> bool {
    cache_file::read(&folder.join(FILLED_FILE), Digest::default()).is_some()
}

pub(super) fn create_private_folder(folder: &Path) -> Option<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).ok()
}

/// The folder that holds every project's cache.
pub(super) fn cache_home() -> Option<PathBuf> {
    let folder = match std::env::var_os("WIKIC_CACHE_DIR") {
        Some(configured) if !configured.is_empty() => PathBuf::from(configured),
        _ => dirs::cache_dir()?.join("wikic"),
    };
    std::path::absolute(folder).ok()
}

fn folder_name(root: &str) -> String {
    Digest::of(root).short(16)
}

fn remove_abandoned(cache_home: &Path) {
    let Ok(entries) = fs::read_dir(cache_home) else {
        return;
    };
    for entry in entries.flatten() {
        if is_abandoned(&entry.path()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// Whether this is the cache of a project that is gone, or that has not been opened for a long time.
fn is_abandoned(folder: &Path) -> bool {
    let root_file = folder.join(ROOT_FILE);
    let Ok(root) = fs::read_to_string(&root_file) else {
        return false;
    };
    let is_ours = folder.ends_with(folder_name(&root));
    if !is_ours {
        return false;
    }
    !Path::new(&root).exists() || age(&root_file).is_some_and(|age| age > MAX_IDLE_TIME)
}

/// Records that the project is in use. Writing at every start would cost more than some calls do.
fn mark_as_opened(folder: &Path, root: &str) -> Option<()> {
    let file = folder.join(ROOT_FILE);
    if age(&file).is_some_and(|age| age < MARK_INTERVAL) {
        return Some(());
    }
    cache_file::replace(&file, &[root.as_bytes()])
}

/// The time since `file` was written.
pub(super) fn age(file: &Path) -> Option<Duration> {
    fs::metadata(file).ok()?.modified().ok()?.elapsed().ok()
}

impl Cache {
    pub fn open(folder: Option<PathBuf>) -> Self {
        let load = |index| Shard::load(&shard_file(folder.as_ref()?, index));
        let shards = (0..SHARDS)
            .into_par_iter()
            .map(|index| load(index).unwrap_or_default())
            .collect();
        Self { folder, shards }
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub fn get(&self, path: &RelPath) -> Option<&Cached> {
        self.shards[shard_index(path)].entries.get(path)
    }

    pub fn put(&mut self, path: RelPath, new: Cached) {
        let shard = &mut self.shards[shard_index(&path)];
        shard.is_dirty |= shard.entries.get(&path).is_none_or(|old| {
            old.stamp != new.stamp || old.digest != new.digest || old.is_document != new.is_document
        });
        shard.entries.insert(path, new);
    }

    pub fn file_count(&self) -> usize {
        self.shards.iter().map(|shard| shard.entries.len()).sum()
    }

    pub fn retain(&mut self, exists: impl Fn(&RelPath) -> bool) {
        for shard in &mut self.shards {
            let count_before = shard.entries.len();
            shard.entries.retain(|path, _| exists(path));
            shard.is_dirty |= shard.entries.len() < count_before;
        }
    }

    pub fn remove(&mut self, path: &RelPath) {
        let shard = &mut self.shards[shard_index(path)];
        shard.is_dirty |= shard.entries.remove(path).is_some();
    }

    /// Whether [`Cache::save`] would write nothing.
    pub fn is_saved(&self) -> bool {
        let is_clean = self.shards.iter().all(|shard| !shard.is_dirty);
        self.folder()
            .is_none_or(|folder| is_clean && is_cache_filled(folder))
    }

    /// Call it only when every file has been read.
    pub fn save(&mut self) {
        let Some(folder) = &self.folder else { return };
        // Picked out first, so that a single one does not queue for the thread pool.
        let dirty: Vec<_> = self
            .shards
            .iter_mut()
            .enumerate()
            .filter(|(_, shard)| shard.is_dirty)
            .collect();
        dirty.into_par_iter().for_each(|(index, shard)| {
            let saved = shard.save(&shard_file(folder, index)).is_some();
            tracing::trace!(index, saved, "cache shard");
            shard.is_dirty = false;
        });
        if !is_cache_filled(folder) {
            cache_file::write(&folder.join(FILLED_FILE), Digest::default(), &[]);
        }
    }
}

impl Shard {
    fn load(file: &Path) -> Option<Self> {
        let body = cache_file::read(file, Digest::default())?;
        Some(Self {
            entries: unpack(&body)?,
            is_dirty: false,
        })
    }

    fn save(&self, file: &Path) -> Option<()> {
        let body = postcard::to_stdvec(&self.entries).ok()?;
        cache_file::write(file, Digest::default(), &body)
    }
}

impl Memo for DiskMemo {
    fn read(&self, name: &str, key: Digest) -> Option<Bytes> {
        cache_file::read(&self.0.join(name), key)
    }

    fn write(&self, name: &str, key: Digest, bytes: &[u8]) {
        let saved = cache_file::write(&self.0.join(name), key, bytes).is_some();
        tracing::debug!(name, saved, "derived");
    }
}

fn shard_file(folder: &Path, index: usize) -> PathBuf {
    folder.join(format!("facts-{index:02}"))
}

fn shard_index(path: &RelPath) -> usize {
    FxBuildHasher.hash_one(path.as_str()) as usize % SHARDS
}
