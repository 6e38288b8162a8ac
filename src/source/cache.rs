//! Parse results, kept outside the tree. Anything wrong with them only means parsing again.

use std::fs;
use std::hash::BuildHasher;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::load::Parsed;
use super::stamp::Stamp;
use crate::base::{Digest, RelPath};
use crate::model::LeftOut;

/// An edit rewrites one of this many files.
const SHARDS: usize = 64;
/// Names the tree that a project's folder in the cache belongs to.
const ROOT_FILE: &str = "root";
const UNUSED_FOR: Duration = Duration::from_secs(90 * 24 * 3600);

#[derive(Clone, Serialize, Deserialize)]
pub struct Cached {
    /// Absent while an edit could still leave the stamp as it is.
    pub stamp: Option<Stamp>,
    pub digest: Digest,
    pub is_document: bool,
    pub parsed: Result<Parsed, LeftOut>,
}

type Shard = FxHashMap<RelPath, Cached>;

pub struct Cache {
    folder: Option<PathBuf>,
    /// Each with whether it differs from its file.
    shards: Vec<(Shard, bool)>,
}

/// Tells this build of the program from any other, whose parsers may differ.
pub fn program_seal() -> Digest {
    static SEAL: LazyLock<Digest> = LazyLock::new(|| {
        let program = std::env::current_exe()
            .and_then(fs::metadata)
            .map(|found| (found.len(), found.modified().ok()));
        Digest::of(format!("{} {:?}", env!("CARGO_PKG_VERSION"), program.ok()))
    });
    *SEAL
}

/// This project's folder in the cache. `None` if none can be written.
pub fn cache_folder(root: &Path) -> Option<PathBuf> {
    let named = std::env::var_os("WIKIC_CACHE_DIR")
        .filter(|name| !name.is_empty())
        .map(PathBuf::from);
    let top =
        std::path::absolute(named.or_else(|| Some(dirs::cache_dir()?.join("wikic")))?).ok()?;
    // A cache inside the tree is hidden, or it would be read as sources.
    let top = if top.starts_with(root) {
        top.join(".cache")
    } else {
        top
    };
    let root = root.to_string_lossy();
    let folder = top.join(Digest::of(root.as_bytes()).short(16));
    if !folder.exists() {
        remove_abandoned(&top);
    }
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&folder).ok()?;
    publish(&folder.join(ROOT_FILE), root.as_bytes())?;
    Some(folder)
}

fn remove_abandoned(top: &Path) {
    for folder in fs::read_dir(top)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
    {
        let Ok(root) = fs::read_to_string(folder.join(ROOT_FILE)) else {
            continue;
        };
        let is_ours = folder.ends_with(Digest::of(&root).short(16));
        let age = fs::metadata(folder.join(ROOT_FILE))
            .and_then(|found| found.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if is_ours && (!Path::new(&root).exists() || age.is_some_and(|age| age > UNUSED_FOR)) {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

fn publish(path: &Path, bytes: &[u8]) -> Option<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent()?).ok()?;
    file.write_all(bytes).ok()?;
    file.persist(path).ok().map(drop)
}

impl Cache {
    pub fn open(folder: Option<PathBuf>) -> Self {
        let load = |index: usize| {
            let bytes = fs::read(shard_file(folder.as_ref()?, index)).ok()?;
            let (seal, body) = bytes.split_at_checked(16)?;
            (seal == sealed(body).as_ref()).then(|| postcard::from_bytes(body).ok())?
        };
        Self {
            shards: (0..SHARDS)
                .into_par_iter()
                .map(|index| (load(index).unwrap_or_default(), false))
                .collect(),
            folder,
        }
    }

    pub fn get(&self, path: &RelPath) -> Option<&Cached> {
        self.shards[shard_of(path)].0.get(path)
    }

    pub fn put(&mut self, path: RelPath, cached: Cached) {
        let (shard, is_changed) = &mut self.shards[shard_of(&path)];
        *is_changed |= shard.get(&path).is_none_or(|old| {
            (old.stamp, old.digest, old.is_document)
                != (cached.stamp, cached.digest, cached.is_document)
        });
        shard.insert(path, cached);
    }

    pub fn retain(&mut self, exists: impl Fn(&RelPath) -> bool) {
        for (shard, is_changed) in &mut self.shards {
            let before = shard.len();
            shard.retain(|path, _| exists(path));
            *is_changed |= shard.len() < before;
        }
    }

    pub fn save(&mut self) {
        let Some(folder) = &self.folder else { return };
        self.shards
            .par_iter_mut()
            .enumerate()
            .filter(|(_, (_, is_changed))| *is_changed)
            .for_each(|(index, (shard, is_changed))| {
                let saved = postcard::to_stdvec(shard).ok().and_then(|body| {
                    publish(
                        &shard_file(folder, index),
                        &[sealed(&body).as_ref(), &body].concat(),
                    )
                });
                tracing::trace!(index, saved = saved.is_some(), "cache shard");
                *is_changed = false;
            });
    }
}

fn sealed(body: &[u8]) -> Digest {
    Digest::of_parts([program_seal().as_ref(), body])
}

fn shard_file(folder: &Path, index: usize) -> PathBuf {
    folder.join(format!("facts-{index:02}"))
}

fn shard_of(path: &RelPath) -> usize {
    FxBuildHasher.hash_one(path.as_str()) as usize % SHARDS
}
