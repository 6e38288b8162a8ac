//! The comments and text boxes that were put on a PDF's pages, which the converter leaves out.

use lopdf::{Dictionary, Document, LoadOptions, Object};
use rustc_hash::FxHashMap;

use crate::base::text::{clip, has_words, one_line};

const MAX_STREAM_BYTES: usize = 8 << 20;
const MAX_TEXT_CHARS: usize = 5_000;
/// The flags `Hidden` and `NoView`.
const UNSEEN: i64 = 2 | 32;

/// A list item for each, by the number of the page, from 1.
pub fn by_page(bytes: &[u8]) -> FxHashMap<u32, String> {
    let mut lists: FxHashMap<u32, String> = FxHashMap::default();
    // A page may be packed into a stream of objects, where no search finds its keys.
    let has = |key: &&str| memchr::memmem::find(bytes, key.as_bytes()).is_some();
    if !["/Annots", "/ObjStm"].iter().any(has) {
        return lists;
    }
    let options = LoadOptions {
        max_decompressed_size: Some(MAX_STREAM_BYTES),
        ..LoadOptions::default()
    };
    let Ok(document) = Document::load_mem_with_options(bytes, options) else {
        return lists;
    };
    for (number, page) in document.get_pages() {
        for annotation in document.get_page_annotations(page).unwrap_or_default() {
            if let Some(item) = item(&document, annotation) {
                *lists.entry(number).or_default() += &item;
            }
        }
    }
    lists
}

fn item(document: &Document, annotation: &Dictionary) -> Option<String> {
    let value = |key: &str| annotation.get_deref(key.as_bytes(), document).ok();
    let text = |key: &str| decoded(value(key)?).filter(|text| has_words(text));
    let flags = value("F").and_then(|it| Object::as_i64(it).ok());
    if flags.unwrap_or(0) & UNSEEN != 0 {
        return None;
    }
    let label = match value("Subtype")?.as_name().ok()? {
        // A pop-up repeats its comment, and the text of the others is for screen readers.
        b"Popup" | b"Link" | b"Widget" => return None,
        b"FreeText" => "Text box",
        _ => "Comment",
    };
    let by = text("T").map(|name| format!(" by {name}"));
    Some(format!(
        "- {label}{}: {}\n",
        by.unwrap_or_default(),
        text("Contents")?
    ))
}

fn decoded(string: &Object) -> Option<String> {
    let mut bytes = string.as_str().ok()?.to_vec();
    // The decoder of PDF's own encoding drops a line break, and so joins two words.
    if !bytes.starts_with(b"\xfe\xff") {
        for byte in bytes.iter_mut().filter(|byte| byte.is_ascii_whitespace()) {
            *byte = b' ';
        }
    }
    let text = lopdf::decode_text_string(&Object::string_literal(bytes)).ok()?;
    Some(clip(&one_line(&text), MAX_TEXT_CHARS))
}
