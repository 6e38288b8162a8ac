//! BM25 over sources and pages.
//!
//! The index is a set of immutable layers, each a small tantivy index of some versions of some files. A version
//! counts while the project has it, so an edit adds a layer and deletes nothing, processes share layers with no
//! lock, and statistics are those of a clean build.

pub mod bm25;
pub mod chunks;
mod layer;
mod passages;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;

pub use layer::Field;
use layer::Layer;
pub use passages::Passage;
use passages::Subject;

use crate::base::{Digest, Progress, RelPath};
use crate::model::{Generations, Project};

/// One layer takes about this many lines, which bounds the memory of a build.
const LINES_A_LAYER: usize = 120_000;
/// A smaller layer is made again sooner than it is saved.
const LINES_WORTH_SAVING: usize = 8_000;
const MOST_SMALL_LAYERS: usize = 8;

pub struct Index {
    /// With none, every layer lives in memory.
    folder: Option<PathBuf>,
    layers: Vec<Layer>,
    /// For each layer's files, the number that it has among the current ones.
    current: Vec<Vec<Option<u32>>>,
    /// The current files by path: a layer, and a file in it.
    files: Vec<(usize, usize)>,
    /// The project's generations as of the last whole update.
    updated_to: Option<Generations>,
    /// A file was edited while it was being indexed, and was left out.
    has_gaps: bool,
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
    pub count: u32,
}

pub struct File<'a> {
    pub path: &'a RelPath,
    pub passages: &'a [Passage],
    pub length: u32,
}

impl Index {
    /// Reads nothing yet. `cache` is this project's folder in the cache, and `seal` tells this build from others.
    pub fn new(cache: Option<PathBuf>, seal: Digest) -> Self {
        let folder = cache.map(|cache| cache.join(format!("search-{}", seal.short(12))));
        Self {
            folder,
            layers: Vec::new(),
            current: Vec::new(),
            files: Vec::new(),
            updated_to: None,
            has_gaps: false,
            totals: Totals::default(),
        }
    }

    pub fn is_complete(&self) -> bool {
        self.updated_to.is_some()
    }

    pub fn update(
        &mut self,
        project: &Project,
        progress: &dyn Progress,
        deadline: Option<Instant>,
    ) -> Result<()> {
        let generations = Some(project.generations);
        if self.updated_to == generations && !self.has_gaps {
            return Ok(());
        }
        if let Some(folder) = self.folder.as_ref().filter(|_| self.updated_to.is_none()) {
            self.layers.extend(Layer::load_all(folder, &self.layers));
        }
        self.updated_to = None;
        let subjects = Subject::all(project);
        let mut missing = self.assign(&subjects);
        if self.drop_worn_layers() {
            missing = self.assign(&subjects);
        }
        let mut batches: Vec<(usize, Vec<Subject>)> = Vec::new();
        for subject in missing {
            match batches
                .last_mut()
                .filter(|(lines, _)| *lines < LINES_A_LAYER)
            {
                Some((lines, batch)) => {
                    *lines += subject.lines();
                    batch.push(subject);
                }
                None => batches.push((subject.lines(), vec![subject])),
            }
        }
        let started = AtomicUsize::new(0);
        let may_start = || {
            started.fetch_add(1, Ordering::Relaxed) == 0
                || !(progress.is_cancelled() || deadline.is_some_and(|it| Instant::now() > it))
        };
        let built = batches
            .par_iter()
            .with_max_len(1)
            .filter(|_| may_start())
            .map(|(lines, batch)| {
                progress.report(
                    "indexing",
                    started.load(Ordering::Relaxed).min(batches.len()),
                    batches.len(),
                );
                Layer::build(
                    project,
                    batch,
                    self.folder
                        .as_deref()
                        .filter(|_| *lines >= LINES_WORTH_SAVING),
                )
            });
        let built = built.collect::<Result<Vec<_>>>()?;
        let is_whole = built.len() == batches.len();
        self.layers.extend(built);
        self.has_gaps = !batches.is_empty() && !self.assign(&subjects).is_empty();
        self.updated_to = generations.filter(|_| is_whole);
        progress.check()
    }

    /// Finds each subject's version among the layers, and returns the subjects that none has.
    fn assign<'a>(&mut self, subjects: &[Subject<'a>]) -> Vec<Subject<'a>> {
        let mut next = (0, 0);
        self.current = self
            .layers
            .iter()
            .map(|layer| vec![None; layer.files.len()])
            .collect();
        (self.files, self.totals) = Default::default();
        let mut missing = Vec::new();
        for subject in subjects {
            let holds = |&(layer, index): &(usize, usize)| {
                let file = self.layers.get(layer).and_then(|it| it.files.get(index));
                file.is_some_and(|it| (&it.path, it.digest) == subject.key())
            };
            // Files that are neighbours now mostly were when they were indexed.
            let anywhere = self
                .layers
                .iter()
                .enumerate()
                .filter_map(|(at, it)| Some((at, it.position(subject.key().0)?)));
            let Some((layer, index)) = std::iter::once(next).chain(anywhere).find(holds) else {
                missing.push(*subject);
                continue;
            };
            next = (layer, index + 1);
            let file = &self.layers[layer].files[index];
            self.current[layer][index] = Some(self.files.len() as u32);
            self.files.push((layer, index));
            self.totals = Totals {
                files: self.files.len(),
                passages: self.totals.passages + file.passages.len(),
                terms: self.totals.terms + u64::from(file.length),
            };
        }
        missing
    }

    /// Drops the layers that are mostly out of date, and the small ones once they are many. Says whether it did.
    fn drop_worn_layers(&mut self) -> bool {
        let (before, small) = (
            self.layers.len(),
            self.layers.iter().filter(|it| !it.is_saved()).count(),
        );
        let mut current = self.current.iter();
        self.layers.retain(|layer| {
            let live = current
                .next()
                .map_or(0, |files| files.iter().flatten().count());
            let is_kept = live * 2 > layer.files.len()
                && (layer.is_saved() || small <= MOST_SMALL_LAYERS || layer.files.len() > 200);
            if !is_kept {
                layer.remove();
            }
            is_kept
        });
        self.layers.len() < before
    }

    pub fn file(&self, number: u32) -> File<'_> {
        let (layer, index) = self.files[number as usize];
        let file = &self.layers[layer].files[index];
        File {
            path: &file.path,
            passages: &file.passages,
            length: file.length,
        }
    }

    /// The current passages that hold `term`. Those of one file are adjacent.
    pub fn postings(&self, field: Field, term: &str) -> Vec<Posting> {
        let mut postings = Vec::new();
        for (layer, current) in self.layers.iter().zip(&self.current) {
            layer.each_posting(field, term, |file, passage, count| {
                postings.extend(current[file].map(|file| Posting {
                    file,
                    passage,
                    count,
                }))
            });
        }
        postings
    }
}
