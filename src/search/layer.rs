//! The immutable postings of some versions of some files, with the table of those files.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tantivy::directory::RamDirectory;

use super::passages::{Passage, Subject};
use super::postings::{Field, PlainPostings, Postings, TantivyWriter, Terms};
use super::saved;
use crate::base::{Digest, Packed, RelPath};
use crate::model::Project;

#[derive(Serialize, Deserialize)]
pub struct File {
    pub path: RelPath,
    pub digest: Digest,
    pub passages: Packed<Passage>,
    /// Its passages' numbers in tantivy.
    pub documents: Range<u32>,
    pub length: u32,
}

/// What tantivy does not know of a layer.
#[derive(Default, Serialize, Deserialize)]
pub struct Table {
    /// Sorted by path.
    files: Vec<File>,
    /// By document.
    lengths: Vec<u32>,
}

/// Which passage a tantivy document is, and how long.
#[derive(Clone, Copy)]
struct Document {
    file: u32,
    passage: u32,
    length: u32,
}

/// A passage that holds a term.
#[derive(Clone, Copy)]
pub struct Match {
    /// A position in the layer.
    pub file: u32,
    /// A position in the file.
    pub passage: u32,
    /// The passage's, in terms.
    pub length: u32,
    /// How often it holds the term.
    pub count: u32,
}

pub struct Layer {
    /// Sorted by path.
    pub files: Vec<File>,
    documents: Vec<Document>,
    postings: Postings,
    folder: Option<PathBuf>,
}

impl Table {
    /// Gives `add` the number and the terms of each passage.
    fn of(
        project: &Project,
        subjects: &[Subject],
        mut add: impl FnMut(u32, &Terms) -> Result<()>,
    ) -> Result<Self> {
        let mut table = Self::default();
        for subject in subjects {
            let Some(with_terms) = subject.passages(project) else {
                continue;
            };
            let mut passages = Vec::new();
            for (passage, terms) in with_terms {
                add((table.lengths.len() + passages.len()) as u32, &terms)?;
                passages.push(passage);
            }
            table.push(subject, &passages);
        }
        Ok(table)
    }

    fn push(&mut self, subject: &Subject, passages: &[Passage]) {
        let first_document = self.lengths.len() as u32;
        let lengths = passages.iter().map(|passage| passage.length);
        self.lengths.extend(lengths.clone());
        self.files.push(File {
            path: subject.path().clone(),
            digest: subject.digest(),
            passages: Packed::of(passages),
            documents: first_document..self.lengths.len() as u32,
            length: lengths.sum(),
        });
    }

    fn documents(&self) -> Vec<Document> {
        let mut documents = Vec::with_capacity(self.lengths.len());
        for (position, file) in (0..).zip(&self.files) {
            let lengths = &self.lengths[file.documents.start as usize..file.documents.end as usize];
            documents.extend((0..).zip(lengths).map(|(passage, &length)| Document {
                file: position,
                passage,
                length,
            }));
        }
        documents
    }
}

impl Layer {
    /// `subjects` are sorted by path. With `save_in` it is saved in that folder. If that fails, it lives in memory.
    pub fn build(project: &Project, subjects: &[Subject], save_in: Option<&Path>) -> Result<Self> {
        let memory = RamDirectory::create();
        let mut writer = TantivyWriter::new(&memory, subjects.len())?;
        let table = Table::of(project, subjects, |_, terms| writer.add(terms))?;
        let index = writer.finish()?;

        if let Some(parent) = save_in
            && let Some(folder) = saved::write(parent, &memory, &table)
            && let Some(layer) = Self::load(&folder)
        {
            return Ok(layer);
        }
        Self::open(&index, table, None).context("the search index could not be built")
    }

    /// For a few files that are not worth saving.
    pub fn build_small(project: &Project, subjects: &[Subject]) -> Result<Self> {
        let mut postings = PlainPostings::default();
        let table = Table::of(project, subjects, |document, terms| {
            postings.add(document, terms);
            Ok(())
        })?;
        Ok(Self::new(Postings::Plain(postings), table, None))
    }

    /// The layer saved in `folder`. A damaged one is removed.
    pub fn load_or_remove(folder: &Path) -> Option<Self> {
        // tantivy panics on some kinds of damage.
        if let Ok(Some(layer)) = std::panic::catch_unwind(|| Self::load(folder)) {
            return Some(layer);
        }
        let _ = fs::remove_dir_all(folder);
        None
    }

    fn load(folder: &Path) -> Option<Self> {
        let (index, table) = saved::read(folder)?;
        Self::open(&index, table, Some(folder.to_owned()))
    }

    fn open(index: &tantivy::Index, table: Table, folder: Option<PathBuf>) -> Option<Self> {
        let postings = Postings::open(index, table.lengths.len())?;
        Some(Self::new(postings, table, folder))
    }

    fn new(postings: Postings, table: Table, folder: Option<PathBuf>) -> Self {
        Self {
            documents: table.documents(),
            files: table.files,
            postings,
            folder,
        }
    }

    pub fn passage_count(&self) -> usize {
        self.documents.len()
    }

    /// Where a file is in `files`.
    pub fn position(&self, path: &RelPath) -> Option<usize> {
        if *path < self.files.first()?.path || *path > self.files.last()?.path {
            return None;
        }
        self.files.binary_search_by(|file| file.path.cmp(path)).ok()
    }

    /// Where it is saved, if it is.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub fn remove_from_disk(&self) {
        if let Some(folder) = &self.folder {
            let _ = fs::remove_dir_all(folder);
        }
    }

    /// How many passages hold `term`.
    pub fn count(&self, field: Field, term: &str) -> usize {
        self.postings.count(field, term).unwrap_or(0)
    }

    /// The passages that hold `term`, in order.
    pub fn matches(&self, field: Field, term: &str) -> Vec<Match> {
        let matches = self.postings.find(field, term, |number, count| {
            let document = self.documents[number as usize];
            Match {
                file: document.file,
                passage: document.passage,
                length: document.length,
                count,
            }
        });
        matches.unwrap_or_default()
    }
}
