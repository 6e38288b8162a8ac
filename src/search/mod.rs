//! BM25 over sources and pages.
//!
//! The index is a set of immutable layers, each a small tantivy index of some versions of some files. A version
//! counts while the project has it, so an edit adds a layer and deletes nothing, processes share layers with no
//! lock, and statistics are those of a clean build.

pub mod bm25;
mod cuts;
mod layer;
mod passages;
mod saved;

use std::path::PathBuf;
use std::sync::Arc;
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
const LINES_PER_LAYER: usize = 120_000;
/// A smaller layer is quicker to build again than to save.
const MIN_LINES_TO_SAVE: usize = 8_000;
/// Past this many layers in memory, the small ones are merged.
const MAX_UNSAVED_LAYERS: usize = 8;
const MAX_FILES_IN_SMALL_LAYER: usize = 200;

/// A clone shares the layers, so updating it costs little and leaves the original as it is.
#[derive(Clone)]
pub struct Index {
    /// With none, every layer lives in memory.
    folder: Option<PathBuf>,
    layers: Vec<Arc<Layer>>,
    /// By layer and position, each file's index in `files`. `None` if the project has another version of it.
    file_numbers: Vec<Vec<Option<u32>>>,
    /// Where each of the project's files is.
    files: Vec<Address>,
    /// The project's generations as of the last complete update.
    updated_to: Option<Generations>,
    /// A file was edited while it was being indexed, and was left out.
    has_gaps: bool,
    pub totals: Totals,
}

#[derive(Clone, Copy, Default)]
struct Address {
    layer: usize,
    position: usize,
}

/// The files that go into one new layer.
#[derive(Default)]
struct Batch<'a> {
    subjects: Vec<Subject<'a>>,
    lines: usize,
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
    /// Reads nothing yet. `cache` is this project's folder in the cache.
    pub fn new(cache: Option<PathBuf>, build_id: Digest) -> Self {
        let name = format!("{}{}", saved::FOLDER_PREFIX, build_id.short(12));
        Self {
            folder: cache.map(|cache| cache.join(name)),
            layers: Vec::new(),
            file_numbers: Vec::new(),
            files: Vec::new(),
            updated_to: None,
            has_gaps: false,
            totals: Totals::default(),
        }
    }

    /// Whether the last update had the time to finish.
    pub fn is_complete(&self) -> bool {
        self.updated_to.is_some()
    }

    pub fn is_up_to_date(&self, project: &Project) -> bool {
        self.updated_to == Some(project.generations) && !self.has_gaps
    }

    /// Indexes the files that no layer has, as far as time allows.
    pub fn update(
        &mut self,
        project: &Project,
        progress: &dyn Progress,
        deadline: Option<Instant>,
    ) -> Result<()> {
        if !self.is_complete() {
            self.load_saved_layers();
        }
        self.updated_to = None;

        let subjects = Subject::all(project);
        let mut missing = self.number_files(&subjects);
        let layers_before = self.layers.len();
        self.drop_wasteful_layers();
        if self.layers.len() < layers_before {
            missing = self.number_files(&subjects);
        }

        let batches = into_batches(missing);
        let built = self.build_layers(project, &batches, progress, deadline)?;
        let is_complete = built.len() == batches.len();
        self.layers.extend(built);
        self.has_gaps = false;
        if !batches.is_empty() {
            let still_missing = self.number_files(&subjects);
            self.has_gaps = !still_missing.is_empty();
        }
        if is_complete {
            self.updated_to = Some(project.generations);
        }
        progress.check()
    }

    /// Adds the layers that an earlier run, or another process, has saved.
    fn load_saved_layers(&mut self) {
        let Some(folder) = &self.folder else { return };
        saved::remove_other_builds(folder);
        for layer_folder in saved::list(folder) {
            let mut loaded = self.layers.iter().filter_map(|layer| layer.folder());
            if !loaded.any(|folder| folder == layer_folder)
                && let Some(layer) = Layer::load_or_remove(&layer_folder)
            {
                self.layers.push(Arc::new(layer));
            }
        }
    }

    fn build_layers(
        &self,
        project: &Project,
        batches: &[Batch],
        progress: &dyn Progress,
        deadline: Option<Instant>,
    ) -> Result<Vec<Arc<Layer>>> {
        let started = AtomicUsize::new(0);
        let build = |batch: &Batch| {
            let number = started.fetch_add(1, Ordering::Relaxed) + 1;
            let is_late = deadline.is_some_and(|deadline| Instant::now() > deadline);
            // The first batch is always built, so that every call makes progress.
            if number > 1 && (is_late || progress.is_cancelled()) {
                return None;
            }
            progress.report("indexing", number, batches.len());
            let save_in = if batch.lines >= MIN_LINES_TO_SAVE {
                self.folder.as_deref()
            } else {
                None
            };
            Some(Layer::build(project, &batch.subjects, save_in).map(Arc::new))
        };
        batches
            .par_iter()
            .with_max_len(1)
            .filter_map(build)
            .collect()
    }

    /// Numbers the subjects that some layer has, and returns those that none has.
    fn number_files<'a>(&mut self, subjects: &[Subject<'a>]) -> Vec<Subject<'a>> {
        self.file_numbers = self
            .layers
            .iter()
            .map(|layer| vec![None; layer.files.len()])
            .collect();
        self.files.clear();
        self.totals = Totals::default();

        let mut missing = Vec::new();
        let mut guess = Address::default();
        for subject in subjects {
            let Some(address) = self.find(subject, guess) else {
                missing.push(*subject);
                continue;
            };
            // Files are indexed in order, so the next one is usually right after this one.
            guess = address;
            guess.position += 1;

            let file = &self.layers[address.layer].files[address.position];
            self.file_numbers[address.layer][address.position] = Some(self.files.len() as u32);
            self.files.push(address);
            self.totals.files += 1;
            self.totals.passages += file.passages.len();
            self.totals.terms += u64::from(file.length);
        }
        missing
    }

    /// Where this very version of a file is.
    fn find(&self, subject: &Subject, guess: Address) -> Option<Address> {
        let (path, digest) = subject.key();
        let is_match = |address: &Address| {
            let layer = self.layers.get(address.layer);
            let file = layer.and_then(|layer| layer.files.get(address.position));
            file.is_some_and(|file| file.path == *path && file.digest == digest)
        };
        if is_match(&guess) {
            return Some(guess);
        }
        (0..self.layers.len())
            .filter_map(|layer| {
                let position = self.layers[layer].position(path)?;
                Some(Address { layer, position })
            })
            .find(is_match)
    }

    /// Drops the layers that are mostly out of date, and the small ones once they are many.
    /// A reader of an older index can go on using them, since their files are already open.
    fn drop_wasteful_layers(&mut self) {
        let layers = std::mem::take(&mut self.layers);
        let unsaved = layers.iter().filter(|layer| layer.folder().is_none());
        let has_too_many = unsaved.count() > MAX_UNSAVED_LAYERS;
        for (layer, file_numbers) in layers.into_iter().zip(&self.file_numbers) {
            let live_files = file_numbers.iter().flatten().count();
            let is_outdated = live_files * 2 <= layer.files.len();
            let is_small =
                layer.folder().is_none() && layer.files.len() <= MAX_FILES_IN_SMALL_LAYER;
            if is_outdated || (is_small && has_too_many) {
                layer.remove_from_disk();
            } else {
                self.layers.push(layer);
            }
        }
    }

    pub fn file(&self, number: u32) -> File<'_> {
        let address = self.files[number as usize];
        let file = &self.layers[address.layer].files[address.position];
        File {
            path: &file.path,
            passages: &file.passages,
            length: file.length,
        }
    }

    /// The current passages that hold `term`. Those of one file are adjacent.
    pub fn postings(&self, field: Field, term: &str) -> Vec<Posting> {
        let mut postings = Vec::new();
        for (layer, file_numbers) in self.layers.iter().zip(&self.file_numbers) {
            layer.for_each_posting(field, term, |posting| {
                if let Some(file) = file_numbers[posting.file as usize] {
                    postings.push(Posting { file, ..posting });
                }
            });
        }
        postings
    }
}

fn into_batches(subjects: Vec<Subject>) -> Vec<Batch> {
    let mut batches = Vec::new();
    let mut batch = Batch::default();
    for subject in subjects {
        batch.lines += subject.lines();
        batch.subjects.push(subject);
        if batch.lines >= LINES_PER_LAYER {
            batches.push(std::mem::take(&mut batch));
        }
    }
    if !batch.subjects.is_empty() {
        batches.push(batch);
    }
    batches
}
