//! Follows symbolic links, and keeps every path inside the root.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::STATE_FOLDER;
use crate::base::RelPath;
use crate::base::change::{Change, FileChange};

const MAX_LINKS: usize = 40;

pub struct Tree {
    root: PathBuf,
}

/// A change's files, by paths that pass through no link.
pub type Resolved<'a> = BTreeMap<RelPath, &'a FileChange>;

impl Tree {
    pub fn open(root: &Path) -> Result<Self> {
        let root = fs::canonicalize(root)
            .with_context(|| format!("cannot open the root, {}", root.display()))?;
        Ok(Self { root })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn state_folder(&self, wiki: &RelPath) -> Result<PathBuf> {
        let folder = self.resolve(wiki)?.under(&self.root).join(STATE_FOLDER);
        let is_usable = fs::symlink_metadata(&folder).map_or(true, |found| found.is_dir());
        ensure!(
            is_usable,
            "{} is a link or a file, and wikic needs a folder there: remove it",
            wiki.child(STATE_FOLDER)
        );
        Ok(folder)
    }

    /// Where `path` really is, or would be.
    pub fn resolve(&self, path: &RelPath) -> Result<RelPath> {
        let real = follow_links(path.under(&self.root)).with_context(|| {
            format!("{path} is a symbolic link that leads nowhere: remove the link")
        })?;
        let Some(real) = real
            .strip_prefix(&self.root)
            .ok()
            .and_then(RelPath::from_relative)
        else {
            bail!(
                "{path} leads outside the project's root through a symbolic link: use a path inside it"
            );
        };
        ensure!(
            !real.parts().any(is_private_folder),
            "{path} is in the private folder of git or wikic: use another path"
        );
        Ok(real)
    }

    /// Whether `path` is inside the root and passes through no link.
    pub fn is_real(&self, path: &RelPath) -> bool {
        self.resolve(path).is_ok_and(|real| real == *path)
    }

    pub fn resolve_all<'a>(&self, change: &'a Change) -> Result<Resolved<'a>> {
        let mut resolved = Resolved::new();
        for (path, file) in &change.files {
            ensure!(
                file.after.is_some() || !path.under(&self.root).is_symlink(),
                "{path} is a symbolic link, and wikic removes none: remove it yourself"
            );
            let real = self.resolve(path)?;
            if let Some(other) = resolved.insert(real.clone(), file) {
                ensure!(
                    other.after == file.after,
                    "{path} and another path of this change are one file, {real}: change one at a time"
                );
            }
        }
        Ok(resolved)
    }

    /// The bytes at a resolved path. A pipe or a device is refused, since reading it may never end.
    pub fn read(&self, path: &RelPath) -> Result<Option<Vec<u8>>> {
        let full = path.under(&self.root);
        let bytes = match fs::symlink_metadata(&full) {
            Ok(found) if !found.is_file() => {
                bail!("{path} is not a regular file: move it away, or use another name")
            }
            found => found.and_then(|_| fs::read(&full)),
        };
        match bytes {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            bytes => bytes
                .map(Some)
                .with_context(|| format!("cannot read {path}")),
        }
    }
}

/// Like `canonicalize`, for a path whose end, or whose link's target, need not exist yet.
fn follow_links(mut path: PathBuf) -> Option<PathBuf> {
    for _ in 0..MAX_LINKS {
        let existing = path
            .ancestors()
            .find(|ancestor| fs::symlink_metadata(ancestor).is_ok())?;
        let rest = path.strip_prefix(existing).ok()?.components();
        if let Ok(real) = fs::canonicalize(existing) {
            let only_descends = rest
                .clone()
                .all(|part| matches!(part, Component::Normal(_)));
            if !only_descends {
                return None;
            }
            return Some(extended(real, rest));
        }
        // Either `existing` is a dangling link, or it has just been removed and the next round
        // starts from its folder.
        if let Ok(target) = fs::read_link(existing) {
            path = extended(existing.parent()?.join(target), rest);
        }
    }
    None
}

fn extended(mut path: PathBuf, parts: std::path::Components) -> PathBuf {
    path.extend(parts);
    path
}

/// Windows ignores trailing dots and spaces, and knows `.git` by a short name too.
fn is_private_folder(name: &str) -> bool {
    let name = name.trim_end_matches(['.', ' ']);
    [".git", "git~1", STATE_FOLDER]
        .iter()
        .any(|private| name.eq_ignore_ascii_case(private))
}
