//! Word processors' files, slides, sheets and e-books.

use std::io::{Cursor, Read};

use anydoc::{ConvertError, Format};
use anyhow::{Result, anyhow};
use regex::Regex;

use super::Draft;

const MOST_SLIDE_BYTES: u64 = 8 << 20;

pub fn is_one(bytes: &[u8]) -> bool {
    [&b"PK\x03\x04"[..], b"\xd0\xcf\x11\xe0", b"{\\rtf"]
        .iter()
        .any(|magic| bytes.starts_with(magic))
}

pub fn has_extension(extension: &str) -> bool {
    Format::from_extension(extension).is_some()
}

pub fn read(bytes: &[u8], extension: &str) -> Result<Draft> {
    let format = Format::from_bytes(bytes).or_else(|| {
        Format::from_extension(extension).filter(|it| !matches!(it, Format::Csv | Format::Pdf))
    });
    let format = format.ok_or_else(|| {
        anyhow!("it is an archive, or a format that wikic does not read: unpack it, or export it as PDF or text")
    })?;
    let markdown = anydoc::to_markdown_bytes(bytes, format).map_err(|error| match error {
        ConvertError::Encrypted => {
            anyhow!("it is locked with a password (encrypted): save a copy without one")
        }
        ConvertError::ResourceLimit { limit, .. } => {
            anyhow!("it expands past a limit ({limit}): split it")
        }
        other => anyhow!("it is broken ({other}): export it again"),
    })?;
    let starts: Vec<(usize, String)> = match format {
        Format::Pptx => slide_starts(bytes, &markdown).unwrap_or_default(),
        Format::Excel | Format::Ods => markdown
            .match_indices("## ")
            .filter(|(at, _)| *at == 0 || markdown[..*at].ends_with('\n'))
            .map(|(at, _)| {
                (
                    at,
                    format!(
                        "sheet {}",
                        markdown[at + 3..].lines().next().unwrap_or_default()
                    ),
                )
            })
            .collect(),
        _ => Vec::new(),
    };
    if starts.is_empty() {
        return Ok(Draft::of(markdown));
    }
    let piece = |(index, (start, place)): (usize, &(usize, String))| {
        let (start, end) = (
            if index == 0 { 0 } else { *start },
            starts.get(index + 1).map_or(markdown.len(), |next| next.0),
        );
        (
            Some(place.clone()),
            markdown.get(start..end).unwrap_or_default().to_owned(),
        )
    };
    Ok(Draft {
        pieces: starts.iter().enumerate().map(piece).collect(),
        ..Draft::default()
    })
}

/// The converter does not mark slides, so each is found in its output by the slide's own words.
fn slide_starts(bytes: &[u8], markdown: &str) -> Option<Vec<(usize, String)>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let mut part = |name: &str| {
        let mut xml = String::new();
        archive
            .by_name(name)
            .ok()?
            .take(MOST_SLIDE_BYTES)
            .read_to_string(&mut xml)
            .ok()
            .map(|_| xml)
    };
    let (order, relations) = (
        part("ppt/presentation.xml")?,
        part("ppt/_rels/presentation.xml.rels")?,
    );
    let (slide_id, run) = (
        Regex::new(r#"<p:sldId [^>]*r:id="([^"]+)""#).ok()?,
        Regex::new("<a:t>([^<&]+)").ok()?,
    );
    let (mut starts, mut from) = (Vec::<(usize, String)>::new(), 0);
    for (number, id) in (1..).zip(slide_id.captures_iter(&order)) {
        let relation = relations
            .split('<')
            .find(|it| it.contains(&format!("Id=\"{}\"", &id[1])))?;
        let xml = part(&format!(
            "ppt/{}",
            relation
                .split_once("Target=\"")?
                .1
                .split('"')
                .next()?
                .trim_start_matches("/ppt/")
        ))?;
        let xml = xml.replace('\u{a0}', " ");
        let runs = run
            .captures_iter(&xml)
            .take(200)
            .filter_map(|it| Some(it.get(1)?.as_str().trim()).filter(|words| words.len() > 3));
        let found: Vec<(usize, usize)> = runs
            .filter_map(|words| Some((from + markdown[from..].find(words)?, words.len())))
            .collect();
        if let Some(&(first, _)) = found.iter().min() {
            starts.push((
                markdown[..first].rfind('\n').map_or(0, |at| at + 1),
                format!("slide {number}"),
            ));
            from = found.iter().map(|(at, length)| at + length).max()?;
        } else if let Some((_, place)) = starts
            .last_mut()
            .filter(|_| xml.contains("<a:t>") || xml.contains("<p:graphicFrame"))
        {
            // What it holds is somewhere in the stretch of the slide before.
            *place = format!("{}-{number}", place.split('-').next()?);
        }
    }
    Some(starts)
}
