//! One file's bytes to what is known of it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{documents, exclusions};
use crate::base::{Digest, RelPath, encoding, limits, secrets};
use crate::code::Language;
use crate::model::{Content, Layout, LeftOut, Source, Texts};

/// What depends on a source's name and bytes alone, and so can be cached.
#[derive(Clone, Serialize, Deserialize)]
pub struct Parsed {
    pub line_count: u32,
    pub content: Content,
}

/// The most bytes that a file at `path` may have, or why it is not read at all.
pub fn limit(layout: &Layout, path: &RelPath, size: u64) -> Result<u64, LeftOut> {
    let too_large = |limit: u64, remedy: &str| {
        format!(
            "{:.1} MiB, over the limit of {} KiB: {remedy}",
            size as f64 / 1_048_576.0,
            limit / 1024
        )
    };
    let (limit, refusal) = if layout.is_page(path) {
        (
            limits::PAGE_BYTES,
            LeftOut::Failed(too_large(limits::PAGE_BYTES, "split the page")),
        )
    } else if layout.is_document(path) {
        (
            limits::DOCUMENT_BYTES,
            LeftOut::Failed(too_large(limits::DOCUMENT_BYTES, "split the document")),
        )
    } else if let Some(reason) = exclusions::by_name(path) {
        return Err(reason);
    } else {
        let limit = layout.settings.max_file_bytes.min(limits::DOCUMENT_BYTES);
        (
            limit,
            LeftOut::Bulk(format!(
                "too large: {}",
                too_large(limit, "raise max_file_bytes to read it")
            )),
        )
    };
    if size <= limit {
        Ok(limit)
    } else {
        Err(refusal)
    }
}

/// The bytes of a regular file. What has become a link or a pipe since it was listed is not opened.
pub fn read(root: &Path, path: &RelPath, limit: u64) -> io::Result<Vec<u8>> {
    let full = path.under(root);
    let found = fs::symlink_metadata(&full)?;
    if !found.is_file() {
        return Err(io::ErrorKind::NotFound.into());
    }
    let mut bytes = Vec::with_capacity(found.len().min(limit) as usize + 1);
    File::open(full)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn text_of(bytes: &[u8]) -> Option<String> {
    let text = encoding::decode(bytes)?;
    Some(match secrets::mask(&text) {
        std::borrow::Cow::Owned(masked) => masked,
        std::borrow::Cow::Borrowed(_) => text,
    })
}

pub fn parse(layout: &Layout, path: &RelPath, bytes: &[u8]) -> Result<Parsed, LeftOut> {
    if layout.is_document(path) {
        let document = documents::read(path, bytes)?;
        return Ok(Parsed {
            line_count: document.markdown.lines().count() as u32,
            content: Content::Document(Arc::new(document)),
        });
    }
    let text = text_of(bytes).ok_or_else(|| LeftOut::Skipped("binary".into()))?;
    let line_count = memchr::memchr_iter(b'\n', text.as_bytes()).count()
        + usize::from(!text.is_empty() && !text.ends_with('\n'));
    let content = match Language::of(path, &text) {
        Some(language) => match exclusions::by_text(&text, line_count) {
            Some(reason) => return Err(LeftOut::Bulk(reason.into())),
            None => Content::Code(language, Arc::new(language.outline(&text))),
        },
        None => Content::Text,
    };
    Ok(Parsed {
        line_count: line_count as u32,
        content,
    })
}

pub struct DiskTexts(pub PathBuf);

impl Texts for DiskTexts {
    fn text(&self, source: &Source) -> Option<Arc<str>> {
        if let Some(document) = source.document() {
            return Some(document.markdown.as_str().into());
        }
        let bytes = read(&self.0, &source.path, limits::DOCUMENT_BYTES)
            .ok()
            .filter(|bytes| Digest::of(bytes) == source.digest)?;
        text_of(&bytes).map(Arc::from)
    }

    fn bulk_with(&self, path: &RelPath, wanted: &str) -> Option<String> {
        let bytes = read(&self.0, path, limits::DOCUMENT_BYTES).ok()?;
        let is_utf16 = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
        (is_utf16 || memchr::memmem::find(&bytes, wanted.as_bytes()).is_some())
            .then(|| text_of(&bytes))?
    }

    fn is_present(&self, path: &RelPath) -> bool {
        fs::symlink_metadata(path.under(&self.0)).is_ok()
    }
}
