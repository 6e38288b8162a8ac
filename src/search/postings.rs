//! Which documents of a layer hold a term, and how often.

use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use tantivy::directory::RamDirectory;
use tantivy::schema::{IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{
    IndexBuilder, InvertedIndexReader, SegmentReader, SingleSegmentIndexWriter, TantivyDocument,
    Term,
};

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

/// By field, a document's terms, with spaces between them.
pub type Terms = [String; 3];

pub enum Postings {
    /// By field. Empty if there is no document at all.
    Tantivy(Vec<Arc<InvertedIndexReader>>),
    /// Setting up tantivy's writer would be much of the cost of an edit, so a few files get a plain map.
    Plain(PlainPostings),
}

/// By field and term, each document that holds it, with how often.
#[derive(Default)]
pub struct PlainPostings([FxHashMap<SmolStr, Vec<(u32, u32)>>; 3]);

pub struct TantivyWriter(SingleSegmentIndexWriter);

impl Field {
    fn id(self) -> tantivy::schema::Field {
        tantivy::schema::Field::from_field_id(self as u32)
    }
}

impl PlainPostings {
    /// Documents must be added in order.
    pub fn add(&mut self, document: u32, terms: &Terms) {
        for (by_term, terms) in self.0.iter_mut().zip(terms) {
            for term in terms.split_ascii_whitespace() {
                let documents = by_term.entry(term.into()).or_default();
                match documents.last_mut() {
                    Some((last, count)) if *last == document => *count += 1,
                    _ => documents.push((document, 1)),
                }
            }
        }
    }
}

impl TantivyWriter {
    pub fn new(memory: &RamDirectory, file_count: usize) -> Result<Self> {
        // This sets only the first size of the writer's table, and a large one takes long to clear.
        let bytes = MAX_WRITER_BYTES.min((file_count + 2) * WRITER_BYTES_PER_FILE);
        let builder = IndexBuilder::new().schema(schema());
        let writer = builder.single_segment_index_writer(memory.clone(), bytes)?;
        Ok(Self(writer))
    }

    pub fn add(&mut self, terms: &Terms) -> Result<()> {
        let mut document = TantivyDocument::new();
        for (field, terms) in FIELDS.iter().zip(terms) {
            document.add_text(field.id(), terms);
        }
        Ok(self.0.add_document(document)?)
    }

    pub fn finish(self) -> Result<tantivy::Index> {
        Ok(self.0.finalize()?)
    }
}

impl Postings {
    /// `None` unless the index has this many documents.
    pub fn open(index: &tantivy::Index, document_count: usize) -> Option<Self> {
        let mut inverted_indexes = Vec::new();
        let mut indexed = 0;
        if let Some(segment) = index.searchable_segments().ok()?.first() {
            let reader = SegmentReader::open(segment).ok()?;
            indexed = reader.max_doc();
            for field in FIELDS {
                inverted_indexes.push(reader.inverted_index(field.id()).ok()?);
            }
        }
        (indexed as usize == document_count).then_some(Self::Tantivy(inverted_indexes))
    }

    /// How many documents hold `term`. It decodes none of them.
    pub fn count(&self, field: Field, term: &str) -> Option<usize> {
        match self {
            Self::Tantivy(inverted_indexes) => {
                let term = Term::from_field_text(field.id(), term);
                let count = inverted_indexes.get(field as usize)?.doc_freq(&term);
                Some(count.ok()? as usize)
            }
            Self::Plain(plain) => Some(plain.0[field as usize].get(term)?.len()),
        }
    }

    /// `convert` of each document that holds `term`, and of how often it does, in order.
    pub fn find<T>(
        &self,
        field: Field,
        term: &str,
        convert: impl Fn(u32, u32) -> T,
    ) -> Option<Vec<T>> {
        let inverted_index = match self {
            Self::Tantivy(inverted_indexes) => inverted_indexes.get(field as usize)?,
            Self::Plain(plain) => {
                let documents = plain.0[field as usize].get(term)?.iter();
                let converted = documents.map(|&(document, count)| convert(document, count));
                return Some(converted.collect());
            }
        };
        let term = Term::from_field_text(field.id(), term);
        let mut blocks = inverted_index
            .read_block_postings(&term, IndexRecordOption::WithFreqs)
            .ok()??;
        let mut found = Vec::with_capacity(blocks.doc_freq() as usize);
        while !blocks.docs().is_empty() {
            let block = blocks.docs().iter().zip(blocks.freqs());
            found.extend(block.map(|(&document, &count)| convert(document, count)));
            blocks.advance();
        }
        Some(found)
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
