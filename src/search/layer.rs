//! One immutable tantivy index, with the table of its files.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tantivy::directory::RamDirectory;
use tantivy::postings::Postings;
use tantivy::schema::{IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{DocSet, IndexBuilder, SegmentReader, TERMINATED, TantivyDocument, Term};

use super::passages::{Passage, Subject};
use super::{Posting, saved};
use crate::base::{Digest, RelPath};
use crate::model::Project;

const MAX_WRITER_BYTES: usize = 8 << 20;
const WRITER_BYTES_PER_FILE: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Text,
    /// A definition's name, or a section's heading.
    Name,
    /// A source's path, or a page's title, aliases and description. Only a file's first passage has it.
    Title,
}

const FIELDS: [Field; 3] = [Field::Text, Field::Name, Field::Title];

impl Field {
    fn id(self) -> tantivy::schema::Field {
        tantivy::schema::Field::from_field_id(self as u32)
    }
}

#[derive(Serialize, Deserialize)]
pub struct File {
    pub path: RelPath,
    pub digest: Digest,
    pub passages: Vec<Passage>,
    pub length: u32,
}

/// Which passage a tantivy document is.
#[derive(Clone, Copy)]
struct Document {
    file: u32,
    passage: u32,
}

pub struct Layer {
    pub files: Vec<File>,
    documents: Vec<Document>,
    positions: OnceLock<FxHashMap<RelPath, usize>>,
    /// `None` if there is no passage at all.
    reader: Option<SegmentReader>,
    folder: Option<PathBuf>,
}

impl Layer {
    /// With `save_in` it is saved in that folder. If that fails, it lives in memory.
    pub fn build(project: &Project, subjects: &[Subject], save_in: Option<&Path>) -> Result<Self> {
        let memory = RamDirectory::create();
        // This sets only the first size of the writer's table, and clearing a large one is most of an edit's cost.
        let writer_bytes = MAX_WRITER_BYTES.min((subjects.len() + 2) * WRITER_BYTES_PER_FILE);
        let mut writer = IndexBuilder::new()
            .schema(schema())
            .single_segment_index_writer(memory.clone(), writer_bytes)?;
        let mut files = Vec::new();
        for subject in subjects {
            let Some(passages) = subject.passages(project) else {
                continue;
            };
            let (path, digest) = subject.key();
            let mut file = File {
                path: path.clone(),
                digest,
                passages: Vec::new(),
                length: 0,
            };
            for (passage, terms_by_field) in passages {
                let mut document = TantivyDocument::new();
                for (field, terms) in FIELDS.iter().zip(&terms_by_field) {
                    document.add_text(field.id(), terms);
                }
                writer.add_document(document)?;
                file.length += passage.length;
                file.passages.push(passage);
            }
            files.push(file);
        }
        let index = writer.finalize()?;

        if let Some(parent) = save_in
            && let Some(folder) = saved::write(parent, &memory, &files)
            && let Some(layer) = Self::load(&folder)
        {
            return Ok(layer);
        }
        Self::open(&index, files, None).context("the search index could not be built")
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
        let (index, files) = saved::read(folder)?;
        Self::open(&index, files, Some(folder.to_owned()))
    }

    fn open(index: &tantivy::Index, files: Vec<File>, folder: Option<PathBuf>) -> Option<Self> {
        let reader = match index.searchable_segments().ok()?.first() {
            Some(segment) => Some(SegmentReader::open(segment).ok()?),
            None => None,
        };
        let mut documents = Vec::new();
        for (position, file) in files.iter().enumerate() {
            for passage in 0..file.passages.len() {
                documents.push(Document {
                    file: position as u32,
                    passage: passage as u32,
                });
            }
        }
        let indexed = reader.as_ref().map_or(0, SegmentReader::max_doc);
        if indexed as usize != documents.len() {
            return None;
        }
        Some(Self {
            files,
            documents,
            positions: OnceLock::new(),
            reader,
            folder,
        })
    }

    /// Where a file is in `files`.
    pub fn position(&self, path: &RelPath) -> Option<usize> {
        let positions = self.positions.get_or_init(|| {
            let paths = self.files.iter().map(|file| file.path.clone());
            paths.zip(0..).collect()
        });
        positions.get(path).copied()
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

    /// Visits each passage that holds `term`. A posting's `file` is a position in this layer.
    pub fn for_each_posting(&self, field: Field, term: &str, mut visit: impl FnMut(Posting)) {
        let Some(mut postings) = self.read_postings(field, term) else {
            return;
        };
        while postings.doc() != TERMINATED
            && let Some(document) = self.documents.get(postings.doc() as usize)
        {
            visit(Posting {
                file: document.file,
                passage: document.passage,
                count: postings.term_freq(),
            });
            postings.advance();
        }
    }

    fn read_postings(&self, field: Field, term: &str) -> Option<impl Postings> {
        let inverted_index = self.reader.as_ref()?.inverted_index(field.id()).ok()?;
        let term = Term::from_field_text(field.id(), term);
        inverted_index
            .read_postings(&term, IndexRecordOption::WithFreqs)
            .ok()?
    }
}

/// The terms arrive ready made, and the scoring is ours, so tantivy only splits at spaces and counts.
fn schema() -> Schema {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer("whitespace")
        .set_index_option(IndexRecordOption::WithFreqs)
        .set_fieldnorms(false);
    let options = TextOptions::default().set_indexing_options(indexing);
    let mut schema = Schema::builder();
    for field in FIELDS {
        schema.add_text_field(&format!("{field:?}"), options.clone());
    }
    schema.build()
}
