//! PDF, page by page.

mod exponents;
mod tables;

use std::cell::LazyCell;

use anyhow::{Result, bail};
use pdf_inspector::types::ItemType;
use pdf_inspector::{PageMarkdown, PdfError, TextItem};

use super::{Draft, Segment};
use crate::base::dates::{self, Written};
use crate::base::text::list;

const ENCRYPTED: &str = "it is locked with a password (encrypted): save a copy without one";

pub fn has_signature(bytes: &[u8]) -> bool {
    bytes.trim_ascii_start().starts_with(b"%PDF-") || bytes.starts_with(b"\xef\xbb\xbf%PDF-")
}

pub fn read(bytes: &[u8], _extension: &str) -> Result<Draft> {
    let pages = extract_pages(bytes)?;
    let Some(first_with_text) = pages.iter().find(|page| has_text(page)) else {
        bail!("it is a scan with no text: run OCR on it first");
    };
    let mut draft = Draft {
        title: arxiv_title(&first_with_text.markdown),
        ..Draft::default()
    };

    draft.dates.saved = created(bytes);

    // Getting positions means parsing the file again, and only some tables need them.
    let items =
        LazyCell::new(|| pdf_inspector::extract_text_with_positions_mem(bytes).unwrap_or_default());
    let mut scanned_pages = Vec::new();
    for (number, page) in (1..).zip(pages) {
        if has_text(&page) {
            draft.segments.push(Segment {
                place: Some(format!("p. {number}")),
                markdown: repair(page.markdown, || text_on_page(&items, number)),
            });
        } else if page.needs_ocr {
            scanned_pages.push(number);
        }
    }
    if !scanned_pages.is_empty() {
        let numbers = list(scanned_pages, 10);
        draft.warning = Some(format!("no text on page {numbers}: run OCR on it"));
    }
    Ok(draft)
}

/// The day in `/CreationDate (D:20260304120000Z)`, or in the same property as XMP has it.
fn created(bytes: &[u8]) -> Option<Written> {
    ["/CreationDate", "xmp:CreateDate"].iter().find_map(|key| {
        let start = memchr::memmem::find(bytes, key.as_bytes())? + key.len();
        let value = &bytes[start..bytes.len().min(start + 32)];
        dates::first(&String::from_utf8_lossy(value))
    })
}

fn extract_pages(bytes: &[u8]) -> Result<Vec<PageMarkdown>> {
    match pdf_inspector::extract_pages_markdown_mem(bytes, None) {
        Ok(extracted) if !extracted.pages.is_empty() => Ok(extracted.pages),
        Err(PdfError::Encrypted) => bail!(ENCRYPTED),
        _ if memchr::memmem::find(bytes, b"/Encrypt").is_some() => bail!(ENCRYPTED),
        Ok(_) => bail!("it is a broken PDF with no pages: export it again"),
        Err(error) => bail!("it is a broken PDF ({error}): export it again"),
    }
}

fn has_text(page: &PageMarkdown) -> bool {
    !page.markdown.trim().is_empty()
}

fn text_on_page(items: &[TextItem], page: u32) -> Vec<&TextItem> {
    items
        .iter()
        .filter(|item| item.page == page && matches!(item.item_type, ItemType::Text))
        .collect()
}

/// arXiv's stamp in the margin is the largest text on the page, so it becomes the top-level
/// heading. The real title is the lesser heading that opens the page.
fn arxiv_title(first_page: &str) -> Option<String> {
    if !first_page.contains("# arXiv:") {
        return None;
    }
    let heading = first_page.trim_start().lines().next()?.strip_prefix('#')?;
    Some(heading.trim_start_matches(['#', ' ']).to_owned())
}

/// Corrects the converter's mistakes in a page's tables, from the positions of the page's text.
fn repair<'a>(markdown: String, items: impl Fn() -> Vec<&'a TextItem>) -> String {
    match tables::rebuild_if_garbled(&markdown, &items) {
        Some(rebuilt) => rebuilt,
        None => exponents::restore(markdown, || exponents::rows(items())),
    }
}
