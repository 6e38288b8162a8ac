//! One file's bytes to what is known of it.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{documents, exclusions};
use crate::base::{Digest, RelPath, encoding, limits, secrets};
use crate::code::Language;
use crate::model::{
    Content, Layout, LeftOut, Memo, Role, Source, Texts, conflicted_copy, recent_outlines,
};

/// What depends on a source's name and bytes alone, and so can be cached.
#[derive(Clone, Serialize, Deserialize)]
pub struct Parsed {
    pub line_count: u32,
    pub imports_test_name: bool,
    pub content: Content,
    pub role: Role,
}

/// Why a file is not read, whatever is in it.
pub fn left_out_by_name(layout: &Layout, path: &RelPath) -> Option<LeftOut> {
    if layout.is_document(path) || layout.is_page(path) {
        return None;
    }
    exclusions::by_name(path)
}

/// The most bytes that a file at `path` may have, or why it is not read at all.
pub fn size_limit(layout: &Layout, path: &RelPath, size: u64) -> Result<u64, LeftOut> {
    let check = |limit: u64, remedy: &str| {
        if size <= limit {
            return Ok(limit);
        }
        Err(format!(
            "{:.1} MiB, over the limit of {} KiB: {remedy}",
            size as f64 / 1_048_576.0,
            limit / 1024
        ))
    };
    if layout.is_page(path) {
        if conflicted_copy::original(path).is_some() {
            return Err(LeftOut::Skipped(LeftOut::CONFLICTED_COPY.into()));
        }
        return check(limits::PAGE_BYTES, "split the page").map_err(LeftOut::Failed);
    }
    if layout.is_document(path) {
        return check(limits::DOCUMENT_BYTES, "split the document").map_err(LeftOut::Failed);
    }
    if let Some(reason) = exclusions::by_name(path) {
        return Err(reason);
    }
    let limit = layout.settings.max_file_bytes.min(limits::DOCUMENT_BYTES);
    check(limit, "raise max_file_bytes to read it")
        .map_err(|excess| LeftOut::Bulk(format!("{}: {excess}", LeftOut::TOO_LARGE)))
}

/// The bytes of a regular file. What has become a link or a pipe since it was listed is not opened.
pub fn read(root: &Path, path: &RelPath, limit: u64) -> io::Result<Vec<u8>> {
    let full = path.under(root);
    let metadata = fs::symlink_metadata(&full)?;
    if !metadata.is_file() {
        return Err(io::ErrorKind::NotFound.into());
    }
    let mut bytes = Vec::with_capacity(metadata.len().min(limit) as usize + 1);
    File::open(full)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Decoded, and with secrets masked. `None` if the bytes are not text.
pub fn text_of(bytes: &[u8]) -> Option<String> {
    let text = encoding::decode(bytes)?;
    Some(match secrets::mask(&text) {
        Cow::Owned(masked) => masked,
        Cow::Borrowed(_) => text,
    })
}

/// Git LFS leaves three lines in place of a file whose content it has not fetched, and commits only those.
pub fn refuse_lfs_pointer(bytes: &[u8]) -> Result<(), LeftOut> {
    const MAX_POINTER_BYTES: usize = 1_024;
    let is_pointer = bytes.len() < MAX_POINTER_BYTES
        && bytes.starts_with(b"version https://git-lfs.github.com/spec/")
        && memchr::memmem::find(bytes, b"\noid sha256:").is_some();
    if is_pointer {
        return Err(LeftOut::Skipped(LeftOut::LFS_POINTER.into()));
    }
    Ok(())
}

pub fn parse(
    layout: &Layout,
    path: &RelPath,
    bytes: &[u8],
    memo: &dyn Memo,
) -> Result<Parsed, LeftOut> {
    if layout.is_document(path) {
        let document = documents::read(path, bytes)?;
        return Ok(Parsed {
            line_count: document.markdown.lines().count() as u32,
            imports_test_name: false,
            content: document.into(),
            role: Role::Document,
        });
    }
    refuse_lfs_pointer(bytes)?;
    let text = text_of(bytes).ok_or_else(|| LeftOut::Skipped("binary".into()))?;
    let line_count = memchr::memchr_iter(b'\n', text.as_bytes()).count()
        + usize::from(!text.is_empty() && !text.ends_with('\n'));
    let language = Language::of(path, &text);
    let is_generated = language.is_some() && exclusions::is_generated(path, &text);
    let content = match language {
        Some(language) => match exclusions::by_text(&text, line_count, is_generated) {
            Some(reason) => return Err(LeftOut::Bulk(reason.into())),
            None => {
                let outline = recent_outlines::of(memo, path, language, &text);
                Content::Code(language, Arc::new(outline))
            }
        },
        None => Content::Text,
    };
    let role = if is_generated {
        Role::Generated
    } else {
        Role::of(path, language.is_some())
    };
    Ok(Parsed {
        line_count: line_count as u32,
        imports_test_name: role == Role::Code && content.imports_test_name(),
        content,
        role,
    })
}

/// Reads texts from below this root.
pub struct DiskTexts(pub PathBuf);

impl Texts for DiskTexts {
    fn text(&self, source: &Source) -> Option<Arc<str>> {
        if let Some(document) = source.document() {
            return Some(document.markdown.as_str().into());
        }
        text_of(&self.bytes(source)?).map(Arc::from)
    }

    fn bytes(&self, source: &Source) -> Option<Vec<u8>> {
        let bytes = read(&self.0, &source.path, limits::DOCUMENT_BYTES).ok()?;
        (Digest::of(&bytes) == source.digest).then_some(bytes)
    }

    fn bulk_with(&self, path: &RelPath, wanted: &str) -> Option<String> {
        let bytes = read(&self.0, path, limits::DOCUMENT_BYTES).ok()?;
        let is_utf16 = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
        // UTF-16 cannot be searched before it is decoded.
        if !is_utf16 && memchr::memmem::find(&bytes, wanted.as_bytes()).is_none() {
            return None;
        }
        text_of(&bytes)
    }

    fn is_present(&self, path: &RelPath) -> bool {
        fs::symlink_metadata(path.under(&self.0)).is_ok()
    }
}
