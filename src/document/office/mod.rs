//! Word processors' files, slides, sheets and e-books.

mod binary;
mod margins;
mod metafile;
mod package;
mod pictures;
mod rewrite;
mod sheets;
mod slides;
mod sparse;
mod xml;

use anydoc::{ConvertError, Format};
use anyhow::{Context, Result, anyhow};

use super::{Draft, Input, Segment};
use crate::base::dates::{self, Written};
use margins::Margins;
use package::Package;

/// The first bytes of a zip archive, of an Office 97 file, and of RTF.
const SIGNATURES: [&[u8]; 3] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf"];

/// What python-docx and python-pptx leave in every file that they make.
const TEMPLATE_TIMES: [&str; 2] = ["2013-12-23T23:15", "2013-01-27T09:1"];

pub fn has_signature(bytes: &[u8], _extension: &str) -> bool {
    SIGNATURES
        .iter()
        .any(|signature| bytes.starts_with(signature))
}

pub fn has_extension(extension: &str) -> bool {
    Format::from_extension(extension).is_some()
}

pub fn read(input: &Input) -> Result<Draft> {
    let bytes = input.bytes;
    let format = detect_format(bytes, input.extension)
        .context("it is a format that wikic does not read: export it as PDF or text")?;
    let mut package = Package::open(bytes);
    let rewritten = package.as_mut().and_then(rewrite::rewritten);
    let converted = rewritten.as_deref().unwrap_or(bytes);
    let markdown = convert(converted, format)?;

    let mut margins = Margins::default();
    let mut segments = Vec::new();
    match (format, &mut package) {
        (Format::Excel | Format::Ods, _) => segments = sheets::segments(bytes, &markdown),
        (Format::Pptx, Some(package)) => segments = slides::segments(package, &markdown),
        (Format::Docx, Some(package)) => margins.add_of_docx(package),
        (Format::Odt | Format::Odp, Some(package)) => margins.add_of_open_document(package),
        (Format::Ppt | Format::Doc, _) => {
            let beside = binary::beside_doc(bytes).or_else(|| binary::beside_ppt(bytes));
            margins.add_all(&beside.unwrap_or_default());
            pictures::each_metafile(bytes, |it| margins.add_picture(it))
        }
        // The converter gives either markdown or pictures, so only a file with a drawn one is read again.
        (Format::Rtf, _) if has_drawn_picture(bytes) => {
            for picture in anydoc::to_document(bytes, format).map_err(explain)?.assets {
                margins.add_picture(&picture.bytes);
            }
        }
        _ => {}
    }
    if segments.is_empty() {
        let text = format!("{}{}", markdown.trim_end(), margins.take());
        segments.push(Segment::new(None, text));
    }
    let mut draft = Draft::from_segments(segments);
    draft.dates.saved = package.as_mut().and_then(last_saved);
    Ok(draft)
}

fn convert(bytes: &[u8], format: Format) -> Result<String> {
    let mut result = anydoc::to_markdown_bytes(bytes, format);
    if matches!(
        result,
        Err(ConvertError::ResourceLimit {
            limit: "max_grid_slots",
            ..
        })
    ) && let Some(closer) = sparse::without_empty_rows(bytes)
    {
        result = anydoc::to_markdown_bytes(&closer, format);
    }
    result.map_err(explain)
}

fn has_drawn_picture(rtf: &[u8]) -> bool {
    let has = |word: &&str| memchr::memmem::find(rtf, word.as_bytes()).is_some();
    [r"\emfblip", r"\wmetafile"].iter().any(has)
}

pub fn detect_format(bytes: &[u8], extension: &str) -> Option<Format> {
    Format::from_bytes(bytes).or_else(|| named_format(extension))
}

pub fn named_format(extension: &str) -> Option<Format> {
    match Format::from_extension(extension)? {
        // Neither has any of the `SIGNATURES`, so the extension is wrong.
        Format::Csv | Format::Pdf => None,
        format => Some(format),
    }
}

fn explain(error: ConvertError) -> anyhow::Error {
    match error {
        ConvertError::Encrypted => {
            anyhow!("it is locked with a password (encrypted): save a copy without one")
        }
        ConvertError::ResourceLimit { limit, .. } => {
            anyhow!("it expands past a limit ({limit}): split it")
        }
        other => anyhow!("it is broken ({other}): export it again"),
    }
}

/// The latest date among the file's properties. The day of its creation may be its template's.
fn last_saved(package: &mut Package) -> Option<Written> {
    let parts = [package.read("docProps/core.xml"), package.read("meta.xml")];
    let mut days = Vec::new();
    for part in &parts {
        for name in ["created", "modified", "creation-date", "date"] {
            let time = xml::first(part, name).filter(|it| {
                !TEMPLATE_TIMES
                    .iter()
                    .any(|time| it.content.starts_with(time))
            });
            days.extend(time.and_then(|it| dates::first(it.content)));
        }
    }
    days.into_iter()
        .max_by(|left, right| left.day.cmp(&right.day))
}
