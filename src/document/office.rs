//! Word processors' files, slides, sheets and e-books.

use std::io::{Cursor, Read};
use std::ops::Range;
use std::sync::LazyLock;

use anydoc::{ConvertError, Format};
use anyhow::{Context, Result, anyhow};
use regex::Regex;
use zip::ZipArchive;

use super::{Draft, Segment};
use crate::base::dates::{self, Written};
use crate::base::text::pattern;

/// The first bytes of a zip archive, of an Office 97 file, and of RTF.
const SIGNATURES: [&[u8]; 3] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf"];
const MAX_XML_BYTES: u64 = 8 << 20;

static SLIDE_ID: LazyLock<Regex> = LazyLock::new(|| pattern(r#"<p:sldId [^>]*r:id="([^"]+)""#));
static DATE_PROPERTY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<\w+:(?:created|modified|date|creation-date)\b[^>]*>([^<]+)"));
static TEXT_RUN: LazyLock<Regex> = LazyLock::new(|| pattern("<a:t>([^<&]+)"));

/// Where a slide or a sheet starts in the markdown.
struct Start {
    offset: usize,
    place: String,
}

pub fn has_signature(bytes: &[u8]) -> bool {
    SIGNATURES
        .iter()
        .any(|signature| bytes.starts_with(signature))
}

pub fn has_extension(extension: &str) -> bool {
    Format::from_extension(extension).is_some()
}

pub fn read(bytes: &[u8], extension: &str) -> Result<Draft> {
    let format = detect_format(bytes, extension).context(
        "it is an archive, or a format that wikic does not read: unpack it, or export it as PDF or text",
    )?;
    let markdown = anydoc::to_markdown_bytes(bytes, format).map_err(explain)?;
    let starts = match format {
        Format::Pptx => slide_starts(bytes, &markdown).unwrap_or_default(),
        Format::Excel | Format::Ods => sheet_starts(&markdown),
        _ => Vec::new(),
    };
    let mut draft = if starts.is_empty() {
        Draft::from_markdown(markdown)
    } else {
        Draft::from_segments(split(&markdown, &starts))
    };
    draft.dates.saved = last_saved(bytes);
    Ok(draft)
}

/// The latest date among the file's properties. The day of its creation may be its template's.
fn last_saved(bytes: &[u8]) -> Option<Written> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).ok()?;
    let properties = read_xml(&mut archive, "docProps/core.xml")
        .or_else(|| read_xml(&mut archive, "meta.xml"))?;
    let found = DATE_PROPERTY.captures_iter(&properties);
    let days = found.filter_map(|property| dates::first(&property[1]));
    days.max_by(|left, right| left.day.cmp(&right.day))
}

fn detect_format(bytes: &[u8], extension: &str) -> Option<Format> {
    if let Some(format) = Format::from_bytes(bytes) {
        return Some(format);
    }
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

/// One segment for each start. The first also takes any text before its start.
fn split(markdown: &str, starts: &[Start]) -> Vec<Segment> {
    let mut segments = Vec::new();
    for (index, start) in starts.iter().enumerate() {
        let from = if index == 0 { 0 } else { start.offset };
        let to = starts
            .get(index + 1)
            .map_or(markdown.len(), |next| next.offset);
        segments.push(Segment {
            place: Some(start.place.clone()),
            markdown: markdown.get(from..to).unwrap_or_default().to_owned(),
        });
    }
    segments
}

/// The converter opens each sheet with its name as a second-level heading.
fn sheet_starts(markdown: &str) -> Vec<Start> {
    let mut starts = Vec::new();
    for (offset, marker) in markdown.match_indices("## ") {
        if offset == 0 || markdown[..offset].ends_with('\n') {
            let name = markdown[offset + marker.len()..]
                .lines()
                .next()
                .unwrap_or_default();
            starts.push(Start {
                offset,
                place: format!("sheet {name}"),
            });
        }
    }
    starts
}

/// The converter does not mark slides, so each is found in its output by the slide's own words.
fn slide_starts(bytes: &[u8], markdown: &str) -> Option<Vec<Start>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).ok()?;
    let presentation = read_xml(&mut archive, "ppt/presentation.xml")?;
    let relationships = read_xml(&mut archive, "ppt/_rels/presentation.xml.rels")?;

    let mut starts: Vec<Start> = Vec::new();
    let mut previous_end = 0;
    for (number, id) in (1..).zip(SLIDE_ID.captures_iter(&presentation)) {
        let slide = read_xml(&mut archive, &slide_path(&relationships, &id[1])?)?;
        if let Some(span) = find_slide_text(&slide, markdown, previous_end) {
            let line_start = markdown[..span.start]
                .rfind('\n')
                .map_or(0, |newline| newline + 1);
            starts.push(Start {
                offset: line_start,
                place: format!("slide {number}"),
            });
            previous_end = span.end;
        } else if has_content(&slide)
            && let Some(previous) = starts.last_mut()
        {
            // Its content lies in the previous segment, so `slide 3` becomes `slide 3-4`.
            let first = previous.place.split('-').next()?;
            previous.place = format!("{first}-{number}");
        }
    }
    Some(starts)
}

fn read_xml(archive: &mut ZipArchive<Cursor<&[u8]>>, path: &str) -> Option<String> {
    let file = archive.by_name(path).ok()?;
    let mut xml = String::new();
    file.take(MAX_XML_BYTES).read_to_string(&mut xml).ok()?;
    Some(xml)
}

/// The path in the archive that `<Relationship Id="rId2" Target="slides/slide1.xml"/>` gives.
fn slide_path(relationships: &str, id: &str) -> Option<String> {
    let id_attribute = format!("Id=\"{id}\"");
    let element = relationships
        .split('<')
        .find(|element| element.contains(&id_attribute))?;
    let (_, rest) = element.split_once("Target=\"")?;
    let target = rest.split('"').next()?;
    Some(format!("ppt/{}", target.trim_start_matches("/ppt/")))
}

/// The span of `markdown`, at or after `from`, that covers the slide's runs of text.
fn find_slide_text(slide: &str, markdown: &str, from: usize) -> Option<Range<usize>> {
    let slide = slide.replace('\u{a0}', " ");
    let mut spans = Vec::new();
    for run in TEXT_RUN.captures_iter(&slide).take(200) {
        let words = run[1].trim();
        // A shorter run could match anywhere.
        if words.len() > 3
            && let Some(offset) = markdown[from..].find(words)
        {
            spans.push(from + offset..from + offset + words.len());
        }
    }
    let start = spans.iter().map(|span| span.start).min()?;
    let end = spans.iter().map(|span| span.end).max()?;
    Some(start..end)
}

/// Whether a slide has text, a table or a chart.
fn has_content(slide: &str) -> bool {
    slide.contains("<a:t>") || slide.contains("<p:graphicFrame")
}
