//! BM25 over sources and pages.
//!
//! The index is a set of immutable layers, each a small tantivy index of some versions of some files. A version
//! counts while the project has it, so an edit adds a layer and deletes nothing, processes share layers with no
//! lock, and statistics are those of a clean build.

pub mod bm25;
mod cuts;
mod layer;
mod meaning;
mod passages;
mod postings;
mod saved;
mod slot;
mod update;

use std::path::PathBuf;

pub use meaning::{Meaning, Nearness};
pub use passages::Passage;
pub use postings::Field;
use slot::Slot;

use crate::base::{Digest, RelPath};
use crate::model::{Mark, Project};

/// A clone shares the layers, so updating it costs little and leaves the original as it is.
///
/// A file is known by a number, which holds until the next update and tells nothing of its path.
#[derive(Clone)]
pub struct Index {
    /// With none, every layer lives in memory.
    folder: Option<PathBuf>,
    /// In the order of their files' numbers.
    slots: Vec<Slot>,
    /// The project's changes as of the last complete update.
    updated_to: Option<Mark>,
    /// The files that were edited while they were being indexed, and were left out.
    gaps: Vec<RelPath>,
    pub totals: Totals,
}

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub files: usize,
    pub passages: usize,
    pub terms: u64,
}

/// One passage that holds a term.
#[derive(Clone, Copy)]
pub struct Posting {
    pub file: u32,
    pub passage: u32,
}

impl Index {
    /// Reads nothing yet. `cache` is this project's folder in the cache.
    pub fn new(cache: Option<PathBuf>, build_id: Digest) -> Self {
        let name = format!("{}{}", saved::FOLDER_PREFIX, build_id.short(12));
        Self {
            folder: cache.map(|cache| cache.join(name)),
            slots: Vec::new(),
            updated_to: None,
            gaps: Vec::new(),
            totals: Totals::default(),
        }
    }

    /// Whether the last update had the time to finish.
    pub fn is_complete(&self) -> bool {
        self.updated_to.is_some()
    }

    pub fn is_up_to_date(&self, project: &Project) -> bool {
        self.updated_to == Some(project.changes.now()) && self.gaps.is_empty()
    }

    /// The number of every file.
    pub fn files(&self) -> impl Iterator<Item = u32> {
        self.slots.iter().flat_map(Slot::numbers)
    }

    pub fn number(&self, path: &RelPath) -> Option<u32> {
        let number_in = |slot: &Slot| Some(slot.number(slot.current_position(path)?));
        self.slots.iter().find_map(number_in)
    }

    pub fn path(&self, number: u32) -> &RelPath {
        &self.slots[self.slot_index(number)].file(number).path
    }

    pub fn passages(&self, number: u32) -> &[Passage] {
        &self.slots[self.slot_index(number)].file(number).passages
    }

    fn slot_index(&self, number: u32) -> usize {
        self.slots.partition_point(|slot| slot.number(0) <= number) - 1
    }

    /// How many current passages have `term` in their text. `None` if more than `limit` do.
    pub fn count_passages(&self, term: &str, limit: usize) -> Option<usize> {
        let mut count = 0;
        for slot in &self.slots {
            let indexed = slot.layer.count(Field::Text, term);
            let retired = slot.layer.passage_count() - slot.totals.passages;
            if count + indexed > limit + retired {
                return None;
            }
            count += match retired {
                0 => indexed,
                _ => slot.matches(Field::Text, term).len(),
            };
        }
        (count <= limit).then_some(count)
    }

    /// The current passages that hold `term`, by the numbers of their files.
    pub fn postings(&self, field: Field, term: &str) -> Vec<Posting> {
        let mut postings = Vec::new();
        for slot in &self.slots {
            postings.extend(slot.matches(field, term).iter().map(|found| Posting {
                file: slot.number(found.file as usize),
                passage: found.passage,
            }));
        }
        postings
    }
}
