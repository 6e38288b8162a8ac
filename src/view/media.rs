//! Pictures and recordings.

use anyhow::{Context, Result};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::address::Address;
use super::context::View;
use super::html::escape;
use crate::base::{RelPath, limits, secrets};
use crate::page::html::Destination;
use crate::source;

/// None of these can run a script in the viewer's name. SVG can, and so is never served as a file.
const MEDIA_TYPES: [(&str, &str); 17] = [
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("avif", "image/avif"),
    ("bmp", "image/bmp"),
    ("mp3", "audio/mpeg"),
    ("wav", "audio/wav"),
    ("m4a", "audio/mp4"),
    ("ogg", "audio/ogg"),
    ("flac", "audio/flac"),
    ("mp4", "video/mp4"),
    ("mov", "video/quicktime"),
    ("webm", "video/webm"),
    ("ogv", "video/ogg"),
    ("pdf", "application/pdf"),
];
const MAX_SVG_BYTES: u64 = 2 << 20;
const ENCODED_IN_DATA: &AsciiSet = &CONTROLS
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'&')
    .add(b'<')
    .add(b'>');

/// Only what the project lists is served: no file that is ignored, secret or a link.
fn is_listed(view: &View, path: &RelPath) -> bool {
    match view.project.left_out.get(path) {
        Some(why) => !why.is_withheld(),
        None => view.project.sources.contains_key(path),
    }
}

/// The media type of a file that may be served as it is.
pub fn kind(view: &View, path: &RelPath) -> Option<&'static str> {
    let mut types = MEDIA_TYPES.iter();
    let (_, media_type) = types.find(|(it, _)| it.eq_ignore_ascii_case(path.extension()))?;
    is_listed(view, path).then_some(*media_type)
}

pub fn read(view: &View, path: &RelPath) -> Result<(&'static str, Vec<u8>)> {
    let media_type = kind(view, path).context("There is no such picture or recording.")?;
    let bytes = source::read_file(&view.root, path, limits::DOCUMENT_BYTES);
    Ok((
        media_type,
        bytes.with_context(|| format!("cannot read {path}"))?,
    ))
}

/// A file in the wiki's folder is part of the wiki.
pub fn destination(view: &View, path: &RelPath) -> Destination {
    let layout = &view.project.layout;
    if view.shows(path) || (path.is_within(&layout.wiki) && !layout.is_document(path)) {
        view.destination(&Address::Attachment(path.clone()))
    } else {
        Destination::Unlinked
    }
}

/// Splits Obsidian's `caption|300`, `caption|300x200` or `300`.
pub fn split_width(label: &str) -> (&str, Option<u32>) {
    let (caption, size) = label.rsplit_once('|').unwrap_or(("", label));
    match size.split('x').next().unwrap_or_default().trim().parse() {
        Ok(width) => (caption, Some(width)),
        Err(_) => (label, None),
    }
}

/// What shows or plays a file. `None` for any other kind.
pub fn element(view: &View, path: &RelPath, caption: &str, width: Option<u32>) -> Option<String> {
    let caption = escape(if caption.is_empty() {
        path.stem()
    } else {
        caption
    });
    let width = width
        .map(|width| format!(" width=\"{width}\""))
        .unwrap_or_default();
    if path.extension().eq_ignore_ascii_case("svg") && is_listed(view, path) {
        let bytes = source::read_file(&view.root, path, MAX_SVG_BYTES).ok()?;
        let picture = data_address(&secrets::mask(&String::from_utf8_lossy(&bytes)));
        return Some(format!(
            "<img class=\"vector\" src=\"{picture}\" alt=\"{caption}\"{width}>"
        ));
    }
    let (family, _) = kind(view, path)?.split_once('/')?;
    let href = || Some(escape(&view.href(&Address::Attachment(path.clone()))?));
    match family {
        "image" => Some(format!(
            "<img src=\"{}\" alt=\"{caption}\"{width}>",
            href()?
        )),
        "audio" | "video" => Some(format!(
            "<{family} src=\"{}\" aria-label=\"{caption}\" controls preload=\"none\"></{family}>",
            href()?
        )),
        _ => None,
    }
}

/// As the source of an `img`, an SVG can run nothing and load nothing.
pub fn data_address(svg: &str) -> String {
    format!(
        "data:image/svg+xml,{}",
        utf8_percent_encode(svg, ENCODED_IN_DATA)
    )
}
