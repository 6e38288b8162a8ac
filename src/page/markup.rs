//! Helpers for markdown text: escaping, links, file names, anchors and splicing.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use unicode_normalization::UnicodeNormalization;

pub use super::blocks::{code_block_spans, code_blocks};
use super::{LinkStyle, Span};
use crate::base::text::one_line;
use crate::base::{Digest, RelPath};

const ESCAPED_IN_ADDRESS: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'(')
    .add(b')')
    .add(b'<')
    .add(b'>')
    .add(b'#')
    .add(b'%')
    .add(b'?')
    .add(b'\\')
    .add(b'"')
    .add(b'|')
    .add(b'[')
    .add(b']')
    .add(b'`')
    .add(b':')
    .add(b'&');
/// What could start an escape, a link, a comment, a tag, code or a table cell.
const SPECIAL: [char; 6] = ['\\', '[', ']', '<', '`', '|'];
/// A longer file name is cut to `CUT_NAME_BYTES`, and gets a hash.
const MAX_NAME_BYTES: usize = 80;
const CUT_NAME_BYTES: usize = 60;
/// The files that have a meaning of their own, without `.md`.
const SPECIAL_FILE_STEMS: [&str; 5] = ["index", "log", "schema", "agents", "claude"];

/// Makes outside text safe in a page: on one line, and with nothing that reads as markup.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.trim().chars() {
        if SPECIAL.contains(&c) {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    // In Obsidian, `%%` starts a comment.
    escaped.replace("%%", "%\\%")
}

/// Removes each backslash that escapes punctuation.
pub fn unescape(text: &str) -> String {
    let mut unescaped = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        if c == '\\'
            && let Some(escaped) = chars.next_if(char::is_ascii_punctuation)
        {
            unescaped.push(escaped);
        } else {
            unescaped.push(c);
        }
    }
    unescaped
}

/// `text` as inline code.
pub fn code(text: &str) -> String {
    format!("`{}`", one_line(text).replace('`', "'"))
}

/// Someone else's words, as a quotation.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", escape(&text.replace('"', "'").replace('`', "")))
}

/// The relative address of `target` from the page `from`. Letters outside ASCII stay readable.
pub fn address(from: &RelPath, target: &RelPath) -> String {
    let mut encoded = String::new();
    for c in target.seen_from(&from.folder()).chars() {
        if c.is_ascii() {
            let mut buffer = [0; 1];
            encoded.extend(utf8_percent_encode(
                c.encode_utf8(&mut buffer),
                ESCAPED_IN_ADDRESS,
            ));
        } else {
            encoded.push(c);
        }
    }
    encoded
}

/// A link to `target` for the page `from`. Where a wikilink cannot name the target, it is a markdown
/// link whatever the `style`.
pub fn link(
    style: LinkStyle,
    wiki: &RelPath,
    from: &RelPath,
    target: &RelPath,
    label: &str,
) -> String {
    if style == LinkStyle::Wiki
        && let Some(path_in_wiki) = target.below(wiki)
        && let Some(name) = path_in_wiki.strip_suffix(".md")
        && !name.contains(['[', ']', '|', '#', '^', '\n'])
    {
        if name == label {
            return format!("[[{name}]]");
        }
        return format!("[[{name}|{}]]", one_line(&label.replace(SPECIAL, " ")));
    }
    format!("[{}]({})", escape(label), address(from, target))
}

/// A file name for `title` that every system can hold, without an extension.
pub fn portable_name(title: &str) -> String {
    // `C`, `C++` and `C#` must not share a name.
    let spelled_out = folded(title).replace('+', "p").replace('#', "-sharp");
    let words: Vec<&str> = spelled_out
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .collect();
    let name = words.join("-");
    if name.is_empty() {
        Digest::of(title).short(6)
    } else if name.len() > MAX_NAME_BYTES {
        let start = &name[..name.floor_char_boundary(CUT_NAME_BYTES)];
        format!("{start}-{}", Digest::of(title).short(6))
    } else if is_reserved_name(&name) || SPECIAL_FILE_STEMS.contains(&name.as_str()) {
        format!("{name}-page")
    } else {
        name
    }
}

/// Whether Windows keeps this name for a device.
pub fn is_reserved_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    matches!(
        stem.to_ascii_lowercase().as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    )
}

/// The form in which names are compared: in lower case, and in Unicode's composed form.
pub fn folded(name: &str) -> String {
    if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        name.nfc().collect::<String>().to_lowercase()
    }
}

/// `## Title`, or a title above a `next` line of `=`, `-`, `~` or `^`.
pub fn is_heading(line: &str, next: Option<&str>) -> bool {
    let has_hashes = heading_level(line).is_some();
    let underline = next.unwrap_or_default().trim_end();
    let is_underlined = underline.len() > 2
        && ['=', '-', '~', '^']
            .iter()
            .any(|mark| underline.chars().all(|c| c == *mark));
    line.contains(char::is_alphanumeric) && (has_hashes || is_underlined)
}

/// 2 for `## Title`. `#123` is the number of a ticket, and no heading.
pub fn heading_level(line: &str) -> Option<usize> {
    let rest = line.trim_start_matches('#');
    let level = line.len() - rest.len();
    (level > 0 && rest.starts_with([' ', '\t'])).then_some(level)
}

/// The anchor that GitHub gives a heading.
pub fn anchor(title: &str) -> String {
    folded(title.trim())
        .chars()
        .filter(|c| c.is_alphanumeric() || "-_ ".contains(*c))
        .map(|c| if c == ' ' { '-' } else { c })
        .collect()
}

/// The inline code of one paragraph: from each run of backticks to the next run of the same length.
pub fn code_spans(text: &str) -> Vec<Span> {
    let mut runs: Vec<Span> = Vec::new();
    for (at, _) in text.match_indices('`') {
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    let mut spans: Vec<Span> = Vec::new();
    for (index, opening) in runs.iter().enumerate() {
        if spans.last().is_none_or(|last| last.end <= opening.start)
            && let Some(closing) = runs[index + 1..]
                .iter()
                .find(|it| it.len() == opening.len())
        {
            spans.push(opening.start..closing.end);
        }
    }
    spans
}

/// Whether `offset` is within one of `spans`, which are in order.
pub fn is_within(spans: &[Span], offset: usize) -> bool {
    let next = spans.partition_point(|span| span.end <= offset);
    spans.get(next).is_some_and(|span| span.contains(&offset))
}

/// Replaces spans of `text`. Of two that overlap, the later is left out.
pub fn spliced(text: &str, mut edits: Vec<(Span, String)>) -> String {
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let mut result = String::with_capacity(text.len());
    let mut copied_to = 0;
    for (span, replacement) in edits {
        if let Some(kept) = text.get(copied_to..span.start) {
            result.push_str(kept);
            result.push_str(&replacement);
            copied_to = span.end;
        }
    }
    result + text.get(copied_to..).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_has_a_space_after_its_hashes() {
        assert_eq!(heading_level("# Club"), Some(1));
        assert_eq!(heading_level("###\tRoof"), Some(3));
        for line in ["#123 is closed", "#", "Item # 4", "    # code", ""] {
            assert_eq!(heading_level(line), None, "{line}");
        }
    }
}
