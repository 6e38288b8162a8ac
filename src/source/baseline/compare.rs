//! Lists the files in which today's project differs from that of the base commit.

use std::path::Path;
use std::time::SystemTime;

use git2::{ObjectType, Oid};
use rayon::prelude::*;

use super::Baseline;
use super::rewind::differs_only_in_line_ends;
use crate::base::{Digest, RelPath, limits};
use crate::model::{ChangedFile, Diff, FileStatus, LeftOut, Project};
use crate::source::exclusions::is_secret_path;
use crate::source::stamp::Stamp;

/// The files that have no digest, and may differ from the commit. A project may have thousands of images and
/// translations, so all are looked at only when the scanner has seen one change.
#[derive(Default)]
pub(super) struct Unread {
    state: Option<(u64, u64)>,
    stamps: Vec<(RelPath, Stamp)>,
}

impl Baseline {
    /// Whether `before` has all that is read today. A file may have been ignored, left out or not read yet when it was made.
    pub fn is_covered_by(&self, before: &Project, now: &Project) -> bool {
        differing(now, before)
            .all(|path| digest_in(before, path).is_some() || !self.blobs.by_path.contains_key(path))
    }

    /// `before` is what [`Baseline::rewind`] gave, now or at an earlier call. `left_out_reads` is the scanner's.
    pub fn diff(&mut self, before: &Project, now: &Project, left_out_reads: u64) -> Diff {
        let mut files = Vec::new();
        let mut add = |path: &RelPath, status: Option<FileStatus>| {
            files.extend(status.map(|status| ChangedFile {
                path: path.clone(),
                status,
            }));
        };
        for path in differing(now, before) {
            add(path, self.status_of_read(before, now, path));
        }
        let state = Some((now.generations.files, left_out_reads));
        let mut unread = std::mem::take(&mut self.unread);
        if unread.state != state {
            unread.stamps = stamps_of_unread(&self.root, now);
            unread.state = state;
        }
        // One that was found to be as in the commit needs no further look.
        unread.stamps.retain(|(path, stamp)| {
            add(path, self.status_of_unread(path, *stamp));
            self.compared.get(path) != Some(&(*stamp, true))
        });
        self.unread = unread;
        for path in differing(before, now).chain(before.left_out.keys()) {
            let is_deleted = digest_in(now, path).is_none()
                && !now.left_out.contains_key(path)
                && self.blobs.by_path.contains_key(path)
                && !now.texts.is_present(path);
            add(path, is_deleted.then_some(FileStatus::Deleted));
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        let operation = self.operation();
        Diff {
            base: self.commit.map(|commit| commit.to_string()),
            files,
            operation,
            conflicts: operation.map(|_| self.conflicts()).unwrap_or_default(),
        }
    }

    fn status_of_read(
        &self,
        before: &Project,
        now: &Project,
        path: &RelPath,
    ) -> Option<FileStatus> {
        let Some(&blob) = self.blobs.by_path.get(path) else {
            return self.is_new(path).then_some(FileStatus::Added);
        };
        let line_count = |project: &Project| Some(project.source(path.as_str())?.line_count);
        if line_count(before) == line_count(now) && self.has_lines_of(path, blob) {
            return None;
        }
        Some(FileStatus::Modified)
    }

    fn has_lines_of(&self, path: &RelPath, blob: Oid) -> bool {
        let blob = self.repository.git.find_blob(blob);
        blob.is_ok_and(|blob| differs_only_in_line_ends(&self.root, path, blob.content()))
    }

    /// Of a file that has no digest, being binary or generated.
    fn status_of_unread(&mut self, path: &RelPath, stamp: Stamp) -> Option<FileStatus> {
        let Some(&blob) = self.blobs.by_path.get(path) else {
            return self.is_new(path).then_some(FileStatus::Added);
        };
        let is_same = match self.compared.get(path) {
            Some(&(known, is_same)) if known == stamp => is_same,
            _ => {
                let is_same = self.holds(path, stamp, blob);
                if stamp.is_settled(SystemTime::now()) {
                    self.compared.insert(path.clone(), (stamp, is_same));
                }
                is_same
            }
        };
        (!is_same).then_some(FileStatus::Modified)
    }

    fn holds(&self, path: &RelPath, stamp: Stamp, blob: Oid) -> bool {
        if let Some(staged) = self.staged_blob(self.staged().as_ref(), path, stamp) {
            return staged == blob;
        }
        stamp.size <= limits::DOCUMENT_BYTES
            && (Oid::hash_file(ObjectType::Blob, path.under(&self.root)) == Ok(blob)
                || self.has_lines_of(path, blob))
    }
}

fn stamps_of_unread(root: &Path, project: &Project) -> Vec<(RelPath, Stamp)> {
    let left_out = project.left_out.par_iter();
    left_out
        .filter(|(path, reason)| **reason != LeftOut::Unread && !is_secret_path(path))
        .filter_map(|(path, _)| Some((path.clone(), Stamp::of_file(&path.under(root))?)))
        .collect()
}

/// Of a source or a page.
pub(super) fn digest_in(project: &Project, path: &RelPath) -> Option<Digest> {
    let source = project.sources.get(path).map(|source| source.digest);
    source.or_else(|| Some(project.pages.get(path)?.digest))
}

/// The sources and pages of `project` that `other` lacks, or has with other content.
fn differing<'a>(project: &'a Project, other: &'a Project) -> impl Iterator<Item = &'a RelPath> {
    let sources = |project: &'a Project| project.sources.iter().map(|(path, it)| (path, it.digest));
    let pages = |project: &'a Project| project.pages.iter().map(|(path, it)| (path, it.digest));
    not_among(sources(project), sources(other)).chain(not_among(pages(project), pages(other)))
}

/// Both are sorted, so one pass does.
fn not_among<'a>(
    files: impl Iterator<Item = (&'a RelPath, Digest)>,
    others: impl Iterator<Item = (&'a RelPath, Digest)>,
) -> impl Iterator<Item = &'a RelPath> {
    let mut others = others.peekable();
    files.filter_map(move |file| {
        while others.next_if(|other| *other < file).is_some() {}
        let (path, _) = file;
        (others.peek() != Some(&file)).then_some(path)
    })
}
