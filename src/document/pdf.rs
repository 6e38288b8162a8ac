//! PDF, page by page.

use anyhow::{Result, bail};
use pdf_inspector::PdfError;

use super::Draft;
use crate::base::text::list;

pub fn is_one(bytes: &[u8]) -> bool {
    bytes.trim_ascii_start().starts_with(b"%PDF-") || bytes.starts_with(b"\xef\xbb\xbf%PDF-")
}

pub fn read(bytes: &[u8], _: &str) -> Result<Draft> {
    let pages = match pdf_inspector::extract_pages_markdown_mem(bytes, None) {
        Ok(extracted) if !extracted.pages.is_empty() => extracted.pages,
        Err(PdfError::Encrypted) => bail!("it is locked with a password (encrypted): save a copy without one"),
        _ if memchr::memmem::find(bytes, b"/Encrypt").is_some() => {
            bail!("it is locked with a password (encrypted): save a copy without one")
        }
        Ok(_) => bail!("it is a broken PDF with no pages: export it again"),
        Err(error) => bail!("it is a broken PDF ({error}): export it again"),
    };
    let (empty, read): (Vec<_>, Vec<_>) = (1..).zip(pages).partition(|(_, page)| page.markdown.trim().is_empty());
    if read.is_empty() {
        bail!("it is a scan with no text: run OCR on it first");
    }
    let scanned = list(empty.iter().filter(|(_, page)| page.needs_ocr).map(|(number, _): &(u32, _)| number), 10);
    let pieces = read.into_iter().map(|(number, page)| (Some(format!("p. {number}")), page.markdown)).collect();
    Ok(Draft {
        pieces,
        gap: (!scanned.is_empty()).then(|| format!("no text on page {scanned}: run OCR on it")),
        ..Draft::default()
    })
}
