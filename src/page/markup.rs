//! Writes outside text into markdown, so that it stays text.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use unicode_normalization::UnicodeNormalization;

use super::LinkStyle;
use crate::base::Lines;
use crate::base::text::one_line;
use crate::base::{Digest, RelPath};

const IN_A_LINK: &AsciiSet = &CONTROLS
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
const SPECIAL: [char; 6] = ['\\', '[', ']', '<', '`', '|'];

/// On one line, with nothing that could start a link, a comment, a tag, code or a table cell.
pub fn escape(text: &str) -> String {
    text.trim()
        .chars()
        .map(|c| if c.is_control() { ' ' } else { c })
        .flat_map(|c| SPECIAL.contains(&c).then_some('\\').into_iter().chain([c]))
        .collect::<String>()
        .replace("%%", "%\\%")
}

pub fn unescape(text: &str) -> String {
    let mut chars = text.chars().peekable();
    std::iter::from_fn(|| {
        chars.next().map(|c| {
            chars
                .next_if(|next| c == '\\' && next.is_ascii_punctuation())
                .unwrap_or(c)
        })
    })
    .collect()
}

pub fn code(text: &str) -> String {
    format!("`{}`", one_line(text).replace('`', "'"))
}

/// Someone else's words, as a quotation.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", escape(&text.replace('"', "'").replace('`', "")))
}

/// The relative address of `target` from the page `from`.
pub fn address(from: &RelPath, target: &RelPath) -> String {
    target
        .seen_from(&from.folder())
        .split('/')
        .map(encoded)
        .collect::<Vec<_>>()
        .join("/")
}

fn encoded(part: &str) -> String {
    part.chars()
        .map(|c| {
            if c.is_ascii() {
                utf8_percent_encode(c.encode_utf8(&mut [0; 4]), IN_A_LINK).to_string()
            } else {
                c.to_string()
            }
        })
        .collect()
}

pub fn link(
    style: LinkStyle,
    wiki: &RelPath,
    from: &RelPath,
    target: &RelPath,
    label: &str,
) -> String {
    let name = target
        .below(wiki)
        .and_then(|name| name.strip_suffix(".md"))
        .filter(|name| !name.contains(['[', ']', '|', '#', '^', '\n']));
    match name.filter(|_| style == LinkStyle::Wiki) {
        Some(name) if name == label => format!("[[{name}]]"),
        Some(name) => format!("[[{name}|{}]]", one_line(&label.replace(SPECIAL, " "))),
        None => format!("[{}]({})", escape(label), address(from, target)),
    }
}

/// A file name for `title` that every system can hold, without an extension.
pub fn portable_name(title: &str) -> String {
    let spelled = title
        .nfc()
        .collect::<String>()
        .to_lowercase()
        .replace('+', "p")
        .replace('#', "-sharp");
    let words = spelled
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("-");
    if name.is_empty() || name.len() > 80 {
        format!(
            "{}-{}",
            &name[..name.floor_char_boundary(60)],
            Digest::of(title).short(6)
        )
        .trim_start_matches('-')
        .to_owned()
    } else if is_reserved_name(&name)
        || matches!(
            name.as_str(),
            "index" | "log" | "schema" | "agents" | "claude"
        )
    {
        format!("{name}-page")
    } else {
        name
    }
}

/// Whether Windows keeps this name for a device.
pub fn is_reserved_name(name: &str) -> bool {
    let name = name
        .split('.')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    matches!(name.as_str(), "con" | "prn" | "aux" | "nul")
        || (name.len() == 4
            && (name.starts_with("com") || name.starts_with("lpt"))
            && name.ends_with(|c: char| c.is_ascii_digit()))
}

/// The form in which names are compared: whatever their case or Unicode form.
pub fn folded(name: &str) -> String {
    if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        name.nfc().collect::<String>().to_lowercase()
    }
}

/// The anchor that GitHub gives a heading.
pub fn anchor(title: &str) -> String {
    folded(title.trim())
        .chars()
        .filter(|c| c.is_alphanumeric() || "-_ ".contains(*c))
        .map(|c| if c == ' ' { '-' } else { c })
        .collect()
}

/// Replaces spans of `text`. Of two that overlap, the later is left out.
pub fn spliced(text: &str, mut edits: Vec<(super::Span, String)>) -> String {
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let (mut result, mut at) = (String::with_capacity(text.len()), 0);
    for (span, new) in edits {
        if let Some(kept) = text.get(at..span.start) {
            result.extend([kept, &new]);
            at = span.end;
        }
    }
    result + text.get(at..).unwrap_or_default()
}

/// The fenced blocks of code, each with its fences. One that is never closed ends after the last line.
pub fn code_blocks(text: &str) -> Vec<Lines> {
    let (mut blocks, mut open, mut last, mut previous) = (Vec::new(), None::<(u32, &str)>, 0, "");
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        let above = std::mem::replace(&mut previous, line);
        last = number;
        let is_bullet = |it: &str| {
            matches!(
                it.trim_start_matches(|c: char| c.is_ascii_digit()),
                "-" | "*" | "." | ")"
            )
        };
        let item = line
            .split_once(' ')
            .filter(|(bullet, _)| open.is_none() && is_bullet(bullet));
        let line = item.map_or(line, |(_, rest)| rest.trim_start());
        let Some(mark) = ['`', '~']
            .into_iter()
            .find(|it| line.starts_with([*it]) && line[1..].starts_with([*it]))
        else {
            continue;
        };
        let (fence, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
        // As under a heading of reStructuredText.
        let is_underline = mark == '~'
            && rest.is_empty()
            && !above.ends_with(':')
            && (1..=fence.len()).contains(&above.chars().count());
        match open {
            None if fence.len() >= 3 && !rest.contains('`') && !is_underline => {
                open = Some((number, fence))
            }
            Some((first, opening)) if fence.starts_with(opening) && rest.is_empty() => {
                blocks.push(Lines::new(first, number));
                open = None;
            }
            _ => {}
        }
    }
    blocks.extend(open.map(|(first, _)| Lines::new(first, last + 1)));
    blocks
}
