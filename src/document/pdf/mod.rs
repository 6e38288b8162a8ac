//! PDF, page by page.

mod annotations;
mod exponents;
mod omissions;
mod tables;

use std::cell::LazyCell;

use anyhow::{Result, bail};
use pdf_inspector::types::ItemType;
use pdf_inspector::{PageMarkdown, PdfError, TextItem};
use rustc_hash::FxHashMap;

use super::{Draft, Input, Segment};
use crate::base::dates::{self, Written};
use crate::base::text::{has_words, list};

/// In a longer file, a second reading of every page would take too long.
const MAX_PAGES_TO_COMPARE: usize = 150;
const SIGNATURE: &[u8] = b"%PDF-";
const ENCRYPTED: &str = "it is locked with a password (encrypted): save a copy without one";

pub fn has_signature(bytes: &[u8], extension: &str) -> bool {
    bytes.trim_ascii_start().starts_with(SIGNATURE)
        || bytes.starts_with(b"\xef\xbb\xbf%PDF-")
        || (extension == "pdf" && start(bytes).is_some())
}

/// Viewers pass over what a server may have put before the file.
fn start(bytes: &[u8]) -> Option<usize> {
    memchr::memmem::find(&bytes[..bytes.len().min(1_024)], SIGNATURE)
}

pub fn read(input: &Input) -> Result<Draft> {
    let bytes = &input.bytes[start(input.bytes).unwrap_or(0)..];
    let pages = extract_pages(bytes)?;
    let compares_all = pages.len() <= MAX_PAGES_TO_COMPARE;
    // Getting positions means parsing the file again.
    let items = LazyCell::new(|| items_by_page(bytes));
    let blank = pages.iter().filter(|page| !has_words(&page.markdown));
    let mut recognised = omissions::recognised_text(bytes, blank.map(|page| page.page));
    let annotations = annotations::by_page(bytes);
    let mut draft = Draft::default();
    let mut without_text = Vec::new();
    let mut turned = Vec::new();
    for (number, page) in (1..).zip(pages) {
        let own_items = || items.get(&number).into_iter().flatten().collect::<Vec<_>>();
        let mut markdown = repair(page.markdown, own_items);
        if compares_all || !has_words(&markdown) {
            let missing = omissions::missing_lines(&markdown, own_items());
            markdown = format!("{}\n\n{missing}", markdown.trim_end());
        }
        if !has_words(&markdown) {
            markdown = recognised.remove(&page.page).unwrap_or_default();
        }
        if let Some(forwards) = omissions::with_words_turned(&markdown) {
            markdown = forwards;
            turned.push(number);
        }
        if !has_words(&markdown) {
            without_text.push(number);
        }
        if let Some(list) = annotations.get(&number) {
            markdown = format!("{}\n\n{list}", markdown.trim_end());
        }
        if has_words(&markdown) {
            let place = Some(format!("p. {number}"));
            draft.segments.push(Segment::new(place, markdown));
        }
    }
    let Some(first) = draft.segments.first() else {
        bail!("it is a scan with no text: run OCR on it first");
    };
    draft.title = arxiv_title(&first.markdown);
    draft.dates.saved = created(bytes);
    if !without_text.is_empty() {
        let numbers = list(without_text, 10);
        draft.warn(&format!(
            "no text on page {numbers}: look at it in the file, or run OCR on it"
        ));
    }
    if !turned.is_empty() {
        let numbers = list(turned, 10);
        draft.warn(&format!("page {numbers} is stored backwards: its letters were turned, but check the order of its words"));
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

fn items_by_page(bytes: &[u8]) -> FxHashMap<u32, Vec<TextItem>> {
    let mut pages: FxHashMap<u32, Vec<TextItem>> = FxHashMap::default();
    for item in pdf_inspector::extract_text_with_positions_mem(bytes).unwrap_or_default() {
        if matches!(item.item_type, ItemType::Text) {
            pages.entry(item.page).or_default().push(item);
        }
    }
    pages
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
