//! One immutable tantivy index, with the table of its files.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tantivy::directory::{Directory, MmapDirectory, RamDirectory};
use tantivy::postings::Postings;
use tantivy::schema::{IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{DocSet, IndexBuilder, SegmentReader, TERMINATED, TantivyDocument, Term};

use super::passages::{Passage, Subject};
use crate::base::{Digest, RelPath};
use crate::model::Project;

const TABLE: &str = "files";
const WRITER_BYTES: usize = 8 << 20;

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

pub struct Layer {
    pub files: Vec<File>,
    /// For each document, its file and its passage in that file.
    documents: Vec<(u32, u32)>,
    positions: OnceLock<FxHashMap<RelPath, usize>>,
    reader: Option<SegmentReader>,
    folder: Option<PathBuf>,
}

impl Layer {
    /// With `folder` it is saved there, unless that fails.
    pub fn build(project: &Project, subjects: &[Subject], folder: Option<&Path>) -> Result<Self> {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer("whitespace")
            .set_index_option(IndexRecordOption::WithFreqs)
            .set_fieldnorms(false);
        let mut schema = Schema::builder();
        FIELDS.iter().for_each(|field| {
            _ = schema.add_text_field(
                &format!("{field:?}"),
                TextOptions::default().set_indexing_options(indexing.clone()),
            )
        });
        let memory = RamDirectory::create();
        // This sets only the first size of the writer's table, and clearing a large one is most of an edit's cost.
        let writer_bytes = WRITER_BYTES.min((subjects.len() + 2) << 16);
        let mut writer = IndexBuilder::new()
            .schema(schema.build())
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
            for (passage, texts) in passages {
                let mut document = TantivyDocument::new();
                FIELDS
                    .iter()
                    .zip(&texts)
                    .for_each(|(field, terms)| document.add_text(field.id(), terms));
                writer.add_document(document)?;
                file.length += passage.length;
                file.passages.push(passage);
            }
            files.push(file);
        }
        let index = writer.finalize()?;
        let saved = folder
            .and_then(|folder| save(&memory, &files, folder))
            .and_then(|folder| Self::load(&folder));
        saved
            .or_else(|| Self::open(&index, files, None))
            .context("the search index could not be built")
    }

    /// The layers saved in `folder` that are not `known`. Damaged ones, and other builds', are removed.
    pub fn load_all(folder: &Path, known: &[Self]) -> Vec<Self> {
        let entries = |folder: &Path| {
            fs::read_dir(folder)
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path())
                .collect::<Vec<_>>()
        };
        let name = |path: &Path| {
            path.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        let of_other_builds = folder
            .parent()
            .map(entries)
            .unwrap_or_default()
            .into_iter()
            .filter(|it| it != folder && name(it).starts_with("search-"));
        of_other_builds.for_each(|other| drop(fs::remove_dir_all(other)));
        let mut folders = entries(folder);
        folders.retain(|it| {
            !name(it).starts_with('.')
                && !known.iter().any(|layer| layer.folder.as_ref() == Some(it))
        });
        folders.sort();
        let load = |folder: &PathBuf| {
            let layer = std::panic::catch_unwind(|| Self::load(folder))
                .ok()
                .flatten();
            layer.or_else(|| fs::remove_dir_all(folder).ok().and(None))
        };
        folders.iter().filter_map(load).collect()
    }

    pub fn position(&self, path: &RelPath) -> Option<usize> {
        self.positions
            .get_or_init(|| {
                self.files
                    .iter()
                    .map(|it| it.path.clone())
                    .zip(0..)
                    .collect()
            })
            .get(path)
            .copied()
    }

    fn load(folder: &Path) -> Option<Self> {
        let table = fs::read(folder.join(TABLE))
            .ok()
            .filter(|table| folder.ends_with(Digest::of(table).short(24)))?;
        let index = tantivy::Index::open(MmapDirectory::open(folder).ok()?).ok()?;
        let is_sound = |path: &PathBuf| {
            path.ends_with(TABLE)
                || path.ends_with("meta.json")
                || index
                    .directory()
                    .validate_checksum(path)
                    .is_ok_and(|is_sound| is_sound)
        };
        fs::read_dir(folder)
            .ok()?
            .flatten()
            .map(|it| PathBuf::from(it.file_name()))
            .all(|name| is_sound(&name))
            .then_some(())?;
        Self::open(
            &index,
            postcard::from_bytes(&table).ok()?,
            Some(folder.to_owned()),
        )
    }

    fn open(index: &tantivy::Index, files: Vec<File>, folder: Option<PathBuf>) -> Option<Self> {
        let reader = index
            .searchable_segments()
            .ok()?
            .first()
            .map(SegmentReader::open)
            .transpose()
            .ok()?;
        let documents: Vec<_> = (0..)
            .zip(&files)
            .flat_map(|(file, it)| {
                (0..it.passages.len() as u32).map(move |passage| (file, passage))
            })
            .collect();
        (reader.as_ref().map_or(0, SegmentReader::max_doc) as usize == documents.len()).then_some(
            Self {
                positions: OnceLock::new(),
                files,
                documents,
                reader,
                folder,
            },
        )
    }

    pub fn is_saved(&self) -> bool {
        self.folder.is_some()
    }

    pub fn remove(&self) {
        self.folder
            .iter()
            .for_each(|folder| drop(fs::remove_dir_all(folder)));
    }

    /// Calls `take` with the file, the passage and the count of each occurrence.
    pub fn each_posting(
        &self,
        field: Field,
        term: &str,
        mut take: impl FnMut(usize, u32, u32),
    ) -> Option<()> {
        let terms = self.reader.as_ref()?.inverted_index(field.id()).ok()?;
        let mut postings = terms
            .read_postings(
                &Term::from_field_text(field.id(), term),
                IndexRecordOption::WithFreqs,
            )
            .ok()??;
        while postings.doc() != TERMINATED {
            let &(file, passage) = self.documents.get(postings.doc() as usize)?;
            take(file as usize, passage, postings.term_freq());
            postings.advance();
        }
        Some(())
    }
}

/// A layer is named after its table, and appears whole, by one rename.
fn save(memory: &RamDirectory, files: &[File], folder: &Path) -> Option<PathBuf> {
    fs::create_dir_all(folder).ok()?;
    let (draft, table) = (
        tempfile::tempdir_in(folder).ok()?,
        postcard::to_stdvec(files).ok()?,
    );
    let index = tantivy::Index::open(memory.clone()).ok()?;
    for name in index.directory().list_managed_files() {
        if let Ok(bytes) = memory.atomic_read(&name) {
            fs::write(draft.path().join(name), bytes).ok()?;
        }
    }
    fs::write(draft.path().join(TABLE), &table).ok()?;
    let place = folder.join(Digest::of(&table).short(24));
    (fs::rename(draft.path(), &place).is_ok() || place.exists()).then_some(place)
}
