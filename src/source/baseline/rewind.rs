//! Makes the project of the base commit out of today's, by reading only the files that differ.

use std::sync::Arc;

use git2::{IndexEntryExtendedFlag, Oid};
use rayon::prelude::*;

use super::Baseline;
use crate::base::{Digest, RelPath, limits};
use crate::model::{Entry, History, LeftOut, NoMemo, Project, Source, Texts};
use crate::source::ignore_rules::OwnRules;
use crate::source::stamp::Stamp;
use crate::source::{load, reader};

/// So many old files are held at once, to be parsed side by side.
const FILES_PER_BATCH: usize = 256;

/// git's index, which tells by a file's stamp that it is as it was staged.
pub(super) struct Staged {
    index: git2::Index,
    written: i64,
}

impl Baseline {
    pub fn rewind(&self, now: &Project) -> Project {
        let mut entries = Vec::new();
        for path in now.sources.keys().chain(now.pages.keys()) {
            if !self.blobs.by_path.contains_key(path) && self.is_new(path) {
                entries.push((path.clone(), None));
            }
        }
        let mut suspects = self.maybe_modified(now);
        suspects.extend(self.deleted(now));
        for batch in suspects.chunks(FILES_PER_BATCH) {
            let old = self.old_entries(now, batch).into_iter();
            entries.extend(old.map(|(path, entry)| (path.clone(), Some(entry))));
        }
        let mut before = now.clone();
        // What is kept between runs is of today's project.
        before.memo = Arc::new(NoMemo);
        before.set_all(entries);
        if let Some(commit) = self.commit {
            before.texts = Arc::new(OldTexts {
                current: Arc::clone(&now.texts),
                history: Arc::clone(&now.history),
                commit: commit.to_string(),
            });
        }
        before
    }

    fn maybe_modified(&self, now: &Project) -> Vec<(&RelPath, Oid)> {
        let staged = self.staged();
        let mut suspects = Vec::new();
        for (path, &blob) in &self.blobs.by_path {
            let source = now.sources.get(path).map(|source| source.modified);
            let Some(modified) = source.or(now.pages.get(path).map(|page| page.modified)) else {
                continue;
            };
            let is_same = Stamp::of_file(&path.under(&self.root)).is_some_and(|stamp| {
                stamp.modified() == modified
                    && self.staged_blob(staged.as_ref(), path, stamp) == Some(blob)
            });
            if !is_same {
                suspects.push((path, blob));
            }
        }
        suspects
    }

    /// The commit's files that are gone, and would be read if they were there.
    fn deleted(&self, now: &Project) -> Vec<(&RelPath, Oid)> {
        let own_rules = OwnRules::read(&self.root, false);
        let ignores = |path: &RelPath, is_folder| {
            let file = own_rules.file_that_ignores(&path.under(&self.root), is_folder);
            file.is_some()
        };
        let is_excluded = |path: &RelPath| {
            let mut folders = path.ancestors().filter(|it| it != path && !it.is_root());
            ignores(path, false) || folders.any(|folder| ignores(&folder, true))
        };
        let staged = self.staged();
        let is_left_to_git = |path: &RelPath| match &staged {
            Some(staged) => staged.skips(&self.git_path(path)),
            None => now.history.is_not_checked_out(path),
        };
        let mut deleted = Vec::new();
        for (path, &blob) in &self.blobs.by_path {
            if !now.sources.contains_key(path)
                && !now.left_out.contains_key(path)
                && !now.texts.is_present(path)
                && !is_excluded(path)
                && !is_left_to_git(path)
            {
                deleted.push((path, blob));
            }
        }
        deleted
    }

    /// What these files were, for those that were something else.
    fn old_entries<'a>(
        &self,
        now: &Project,
        files: &[(&'a RelPath, Oid)],
    ) -> Vec<(&'a RelPath, Entry)> {
        let git = &self.repository.git;
        let contents: Vec<(&RelPath, Option<Vec<u8>>)> = files
            .iter()
            .map(|&(path, id)| (path, git.find_blob(id).ok().map(|it| it.content().to_vec())))
            .collect();
        let root = &self.root;
        let old_entry = |(path, bytes): (&'a RelPath, Option<Vec<u8>>)| {
            let Some(bytes) = bytes else {
                let reason = LeftOut::Skipped("this clone lacks its old content".into());
                return Some((path, Entry::LeftOut(reason)));
            };
            if super::compare::digest_in(now, path).is_some_and(|digest| {
                digest == Digest::of(&bytes) || differs_only_in_line_ends(root, path, &bytes)
            }) {
                return None;
            }
            Some((path, reader::entry_of(&now.layout, path, &bytes)))
        };
        contents.into_par_iter().filter_map(old_entry).collect()
    }

    pub(super) fn staged(&self) -> Option<Staged> {
        let index = self.index()?;
        let written = Stamp::of_file(index.path()?)?.modified();
        Some(Staged { index, written })
    }

    /// The file's content, if the index knows it.
    pub(super) fn staged_blob(
        &self,
        staged: Option<&Staged>,
        path: &RelPath,
        stamp: Stamp,
    ) -> Option<Oid> {
        let staged = staged?;
        let entry = staged.index.get_path(&self.git_path(path), 0)?;
        let modified =
            i64::from(entry.mtime.seconds()) * 1_000_000_000 + i64::from(entry.mtime.nanoseconds());
        // A file that was edited in the same instant as the index may have been edited after it.
        let is_current = modified == stamp.modified()
            && modified < staged.written
            && u64::from(entry.file_size) == stamp.size;
        is_current.then_some(entry.id)
    }
}

impl Staged {
    /// Whether a sparse checkout leaves the file out.
    fn skips(&self, path: &std::path::Path) -> bool {
        self.index.get_path(path, 0).is_some_and(|entry| {
            IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended).is_skip_worktree()
        })
    }
}

/// git may convert line ends as it checks a file out.
pub(super) fn differs_only_in_line_ends(
    root: &std::path::Path,
    path: &RelPath,
    old: &[u8],
) -> bool {
    let Ok(new) = load::read(root, path, limits::DOCUMENT_BYTES) else {
        return false;
    };
    let is_kept = |byte: &&u8| **byte != b'\r';
    new.iter().filter(is_kept).eq(old.iter().filter(is_kept))
}

/// A file that is still as it was is read from the disk, and any other from git.
struct OldTexts {
    current: Arc<dyn Texts>,
    history: Arc<dyn History>,
    commit: String,
}

impl Texts for OldTexts {
    fn text(&self, source: &Source) -> Option<Arc<str>> {
        self.current.text(source).or_else(|| {
            let text = self.history.text_at(&self.commit, &source.path, false)?;
            Some(text.into())
        })
    }

    fn bulk_with(&self, path: &RelPath, _wanted: &str) -> Option<String> {
        self.history.text_at(&self.commit, path, false)
    }

    fn is_present(&self, path: &RelPath) -> bool {
        self.current.is_present(path)
    }
}
