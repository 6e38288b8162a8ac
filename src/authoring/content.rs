//! What a writer sends, made ready to go into a page.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::{Captures, Regex};

use crate::base::text::pattern;
use crate::base::{limits, secrets};
use crate::page::{Page, markup};

/// What a read adds to a page: marks, the places of evidence, and its first and last lines.
static ADDED_BY_READ: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)\{(?:STALE|CHECK|dated|said on|unchecked): [^}\n]*\} ?| \{at: [^}\n]*\}$|^\{page: [^}\n]*\}\n+|\n*^\{revision: [^}\n]*\}(?:\nNote: .*)*",
    )
});
/// A line by which an answer says that it shows only part of a page.
static TRUNCATION_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?m)^\[(?:Shortened: raise budget|\d+ more [a-z ]+: cursor=")|^\{continued: "#)
});

/// In content with `\n` for each line break: a fence, a span of code, a quotation, or such a break.
static ESCAPED_PIECE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"`{3,}|``.+?``|`[^`]+`|"[^"]*"|\\n"#));

/// `content` without what a read added, and without a code fence around the whole.
/// Fails if saving it would do harm.
pub fn cleaned(content: &str) -> Result<String> {
    ensure!(
        content.len() as u64 <= limits::PAGE_BYTES,
        "the content is over the limit of {} MiB for a page: split it",
        limits::PAGE_BYTES >> 20
    );
    ensure!(
        !content.contains('\0'),
        "the content holds a NUL character, so it is not text: send markdown"
    );
    let content = normalize_line_breaks(content);
    ensure!(
        !TRUNCATION_LINE.is_match(&content),
        "the content is from an answer that was cut, and writing it would lose the rest: read one section, or raise `budget`, or use `edit`"
    );
    ensure!(
        !secrets::is_masked(&content),
        "the content holds masked text, and writing it would destroy what it hides: use `edit` on the passages around it"
    );
    ensure!(
        secrets::mask(&content) == content,
        "the content seems to hold a key or token, which must not go into the wiki: leave it out"
    );
    Ok(strip_read_additions(
        strip_outer_fence(&content).unwrap_or(&content),
    ))
}

fn normalize_line_breaks(content: &str) -> String {
    let content = content
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    // A shell or a model may send a backslash and an `n` for each line break. That is taken to be
    // so if the content is one line, yet has a footnote or frontmatter, which need several.
    let has_escaped_breaks =
        !content.contains('\n') && (content.contains("\\n[^") || content.starts_with("---\\n"));
    if !has_escaped_breaks {
        return content;
    }
    let unescape = |found: &Captures| {
        let piece = &found[0];
        // A mark that is never closed pairs with one in a later paragraph, or in a footnote.
        let is_stray =
            piece.contains("\\n[^") || (piece.starts_with('"') && piece.contains("\\n\\n"));
        if piece == "\\n" || is_stray {
            piece.replace("\\n", "\n")
        } else {
            piece.to_owned()
        }
    };
    ESCAPED_PIECE.replace_all(&content, unescape).into_owned()
}

/// Models like to wrap a page in a code fence. `None` if there is none, or it holds real code.
fn strip_outer_fence(content: &str) -> Option<&str> {
    let (first_line, rest) = content.trim().split_once('\n')?;
    let language = first_line.trim_start_matches(['`', '~']);
    let fence = &first_line[..first_line.len() - language.len()];
    if fence.len() < 3 {
        return None;
    }
    let inside = rest.strip_suffix(fence)?;
    let says_markdown = matches!(language.trim(), "markdown" | "md");
    let looks_like_page = language.is_empty()
        && !inside.contains(fence)
        && (inside.starts_with("---") || inside.contains("[^"));
    if says_markdown || looks_like_page {
        Some(inside)
    } else {
        None
    }
}

/// Each addition is removed only where a read would put it, since code may hold the same braces.
fn strip_read_additions(content: &str) -> String {
    if !ADDED_BY_READ.is_match(content) {
        return content.to_owned();
    }
    let page = Page::parse(content.to_owned());
    let mut edits = Vec::new();
    for found in ADDED_BY_READ.find_iter(content) {
        let text = found.as_str().trim_start();
        let was_added = if text.starts_with("{at") {
            page.footnote_at(found.start()).is_some()
        } else if text.starts_with("{page") {
            found.start() == 0
        } else if text.starts_with("{revision") {
            content[found.end()..].trim().is_empty()
        } else {
            !page.literal.contains(found.start())
        };
        if was_added {
            edits.push((found.range(), String::new()));
        }
    }
    markup::spliced(content, edits)
}
