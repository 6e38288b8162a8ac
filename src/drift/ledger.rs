//! Which file lost which names, and about when.
//!
//! Reading every commit would take minutes. So the main line of the history is cut into spans, short ones lately
//! and longer ones further back, and only their ends are compared. The cuts are counted from the first commit,
//! so that a new commit leaves nearly all of them where they were, and the spans in the cache stay valid.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Caches;
use super::vocabulary::{Key, Standing, Vocabulary, is_foreign};
use crate::base::{Digest, RelPath};
use crate::model::{FileChange, ObjectId, Past};

/// A history up to this long is read commit by commit.
const SHORT_HISTORY: usize = 64;
/// A span is at most this many times shorter than its distance from the newest commit. A name that comes and goes
/// within one span is missed, and it is the short-lived names that docs most often keep.
const SPANS_PER_DOUBLING: usize = 16;
/// A longer history has too many versions of files to be cut so finely.
const LONG_HISTORY: usize = 4096;
const SPANS_PER_DOUBLING_IF_LONG: usize = 4;
/// No older spans are read once this many versions of files have been.
const MAX_VERSIONS: usize = 40_000;
const FILTER_WORDS: usize = 1 << 15;

/// How much of the history that is not in the cache one call may read.
#[derive(Clone, Copy)]
pub struct Allowance {
    commits: usize,
    versions: usize,
}

impl Allowance {
    pub const ALL: Self = Self {
        commits: usize::MAX,
        versions: usize::MAX,
    };
    /// About a tenth of a second, for an answer that has no background to leave the work to.
    pub const LITTLE: Self = Self {
        commits: 5_000,
        versions: 400,
    };
}

/// The names that files lost between two states of the project.
#[derive(Default, Serialize, Deserialize)]
pub struct Losses {
    paths: Vec<RelPath>,
    /// Each name with an index of `paths`, sorted.
    lost: Vec<(Key, u32)>,
    versions: usize,
    /// This clone lacks some of the versions.
    has_gaps: bool,
}

impl Losses {
    pub fn add(&mut self, path: &RelPath, keys: impl IntoIterator<Item = Key>) {
        let index = self.paths.len() as u32;
        let count_before = self.lost.len();
        self.lost.extend(keys.into_iter().map(|key| (key, index)));
        if self.lost.len() > count_before {
            self.paths.push(path.clone());
        }
    }

    pub fn add_deleted(&mut self, path: &RelPath) {
        if !is_foreign(path) {
            self.add(path, Key::of_path(path));
        }
    }

    /// Call it after the last `add`.
    pub fn sort(&mut self) {
        self.lost.sort_unstable();
        self.lost.dedup();
    }

    /// The deleted files at or below `path`.
    pub fn deleted(&self, path: &RelPath) -> Vec<RelPath> {
        let files = self.files(Key::path_part(path.name()));
        files.filter(|file| file.is_within(path)).cloned().collect()
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.lost.iter().map(|(key, _)| *key)
    }

    pub fn files(&self, key: Key) -> impl Iterator<Item = &RelPath> {
        let start = self.lost.partition_point(|(lost, _)| *lost < key);
        self.lost[start..]
            .iter()
            .take_while(move |(lost, _)| *lost == key)
            .filter_map(|(_, index)| self.paths.get(*index as usize))
    }
}

/// Two positions on the main line.
#[derive(Clone, Copy)]
pub struct Span {
    pub older: usize,
    pub newer: usize,
}

#[derive(Default)]
pub struct Ledger {
    /// The newest commit and its first parents, oldest first.
    pub mainline: Arc<Vec<ObjectId>>,
    /// Newest first.
    pub spans: Vec<(Span, Arc<Losses>)>,
    /// Whether some of the history was too much to read, or is not in this clone.
    pub has_gaps: bool,
    /// The allowance ran out, and the next reading will go further back.
    pub is_unfinished: bool,
    /// A bit for each name that any span lost, which spares most lookups.
    filter: Vec<u64>,
}

impl Ledger {
    /// False only if no span lost the name.
    pub fn may_have(&self, key: Key) -> bool {
        let (word, bit) = filter_place(key);
        self.filter.get(word).is_some_and(|word| word & bit != 0)
    }

    pub fn has_history(&self) -> bool {
        self.is_unfinished || !self.spans.is_empty()
    }

    pub fn read(caches: &Caches, head: ObjectId, allowance: Allowance) -> Self {
        let past = &*caches.past;
        let Some(mainline) = mainline(caches, head, allowance.commits) else {
            return Self {
                is_unfinished: true,
                ..Self::default()
            };
        };
        let key = |span: Span| Digest::of_value(&(mainline[span.older], mainline[span.newer]));
        let all = spans(mainline.len());

        let mut wanted = Vec::new();
        let mut unread = Vec::new();
        let mut versions = 0;
        let mut unread_versions = 0;
        let mut is_unfinished = false;
        for &span in &all {
            if versions > MAX_VERSIONS {
                break;
            }
            if let Some(losses) = caches.losses.get(key(span)) {
                versions += losses.versions;
                wanted.push(span);
                continue;
            }
            is_unfinished = unread_versions > allowance.versions;
            if is_unfinished {
                break;
            }
            let mut changes = past.changes(Some(mainline[span.older]), mainline[span.newer]);
            changes.retain(|change| change.old.is_some());
            let count = changes.iter().filter(|change| is_traced(change)).count();
            versions += count;
            unread_versions += count;
            wanted.push(span);
            unread.push((span, changes));
        }
        for ((span, _), losses) in unread.iter().zip(compare(past, &unread)) {
            caches.losses.put(key(*span), losses);
        }

        let spans: Vec<(Span, Arc<Losses>)> = wanted
            .into_iter()
            .filter_map(|span| Some((span, caches.losses.get(key(span))?)))
            .collect();
        let mut filter = vec![0; FILTER_WORDS];
        for key in spans.iter().flat_map(|(_, losses)| losses.keys()) {
            let (word, bit) = filter_place(key);
            filter[word] |= bit;
        }
        Self {
            filter,
            has_gaps: spans.len() < all.len() || spans.iter().any(|(_, losses)| losses.has_gaps),
            is_unfinished,
            spans,
            mainline,
        }
    }
}

fn filter_place(key: Key) -> (usize, u64) {
    (key.number() / 64 % FILTER_WORDS, 1 << (key.number() % 64))
}

/// Walks only where the line that was read last does not reach: the commits since, and those before its start, as
/// in a shallow clone that was deepened. `None` if that is more than `limit` commits.
fn mainline(caches: &Caches, head: ObjectId, limit: usize) -> Option<Arc<Vec<ObjectId>>> {
    let first_parent = |commit| caches.past.parents(commit).first().copied();
    // A clone can also lose its older commits.
    let key = Digest::of_value(&caches.past.is_shallow());
    let known = caches.mainline.get(key).unwrap_or_default();
    if known.last() == Some(&head) && first_parent(known[0]).is_none() {
        return Some(known);
    }
    let positions: FxHashMap<ObjectId, usize> = known.iter().copied().zip(0..).collect();
    let mut line = Vec::new();
    let mut next = Some(head);
    for _ in 0..limit {
        let Some(commit) = next else { break };
        match positions.get(&commit) {
            Some(&position) => line.extend(known[..=position].iter().rev()),
            None => line.push(commit),
        }
        next = line.last().copied().and_then(first_parent);
    }
    line.reverse();
    let line = caches.mainline.put(key, line);
    next.is_none().then_some(line)
}

/// The spans of a line of `length` commits, newest first.
fn spans(length: usize) -> Vec<Span> {
    let density = if length <= LONG_HISTORY {
        SPANS_PER_DOUBLING
    } else {
        SPANS_PER_DOUBLING_IF_LONG
    };
    let is_cut = |&position: &usize| {
        let distance = length - 1 - position;
        let stride = 1 << (distance / density).max(1).ilog2();
        length <= SHORT_HISTORY || position % stride == 0
    };
    let cuts: Vec<usize> = (0..length).rev().filter(is_cut).collect();
    let span = |pair: &[usize]| Span {
        older: pair[1],
        newer: pair[0],
    };
    cuts.windows(2).map(span).collect()
}

fn is_traced(change: &FileChange) -> bool {
    Standing::of(&change.path).is_traced()
}

/// The losses of each span. A file's versions are read one after the other, since git stores each as a
/// difference from the next.
fn compare(past: &dyn Past, spans: &[(Span, Vec<FileChange>)]) -> Vec<Losses> {
    let mut losses: Vec<Losses> = spans.iter().map(|_| Losses::default()).collect();
    let mut edits = Vec::new();
    for (index, (_, changes)) in spans.iter().enumerate() {
        for change in changes {
            if change.new.is_none() {
                losses[index].add_deleted(&change.path);
            }
            if is_traced(change) {
                edits.push((index, change));
            }
        }
    }
    edits.sort_by_key(|(_, change)| &change.path);
    let lost: Vec<Option<Vec<Key>>> = edits
        .par_chunk_by(|(_, a), (_, b)| a.path == b.path)
        .flat_map_iter(|edits| lost_by_file(past, edits.iter().map(|(_, change)| *change)))
        .collect();
    for ((index, change), keys) in edits.into_iter().zip(lost) {
        let losses = &mut losses[index];
        losses.versions += 1;
        losses.has_gaps |= keys.is_none();
        losses.add(&change.path, keys.unwrap_or_default());
    }
    losses.iter_mut().for_each(Losses::sort);
    losses
}

/// What each of one file's changes, newest first, took from it. `None` where a version cannot be read.
fn lost_by_file<'a>(
    past: &dyn Past,
    changes: impl Iterator<Item = &'a FileChange>,
) -> Vec<Option<Vec<Key>>> {
    let mut last_id = None;
    let mut last = Some(Vocabulary::default());
    let mut lost = Vec::new();
    for change in changes {
        let read = |id: Option<ObjectId>| match id {
            Some(id) => Some(Vocabulary::of(&change.path, &past.read(id)?.text)),
            None => Some(Vocabulary::default()),
        };
        let new = if change.new == last_id {
            last
        } else {
            read(change.new)
        };
        (last_id, last) = (change.old, read(change.old));
        let both = last.as_ref().zip(new.as_ref());
        lost.push(both.map(|(old, new)| old.without(new).collect()));
    }
    lost
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(length: usize) -> Vec<(usize, usize)> {
        let spans = spans(length).into_iter();
        spans.map(|span| (span.older, span.newer)).collect()
    }

    #[test]
    fn spans_cover_the_whole_line_and_grow_with_its_logarithm() {
        assert_eq!(ends(1), []);
        assert_eq!(ends(3), [(1, 2), (0, 1)]);
        let ends = ends(100_000);
        assert!(ends.len() < 80, "{}", ends.len());
        let covered: usize = ends.iter().map(|(older, newer)| newer - older).sum();
        assert_eq!(covered, 99_999);
    }

    #[test]
    fn a_new_commit_leaves_few_spans_to_read() {
        let new_spans: usize = (1_000..2_000)
            .map(|length| {
                let before = ends(length);
                let after = ends(length + 1);
                after.iter().filter(|span| !before.contains(span)).count()
            })
            .sum();
        assert!(new_spans <= 2_000, "{new_spans}");
    }
}
