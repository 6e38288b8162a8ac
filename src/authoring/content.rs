//! What a writer sends, made ready to go into a page.

use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use regex::Regex;

use crate::base::text::pattern;
use crate::base::{limits, secrets};

use crate::page::{Page, markup};

/// What a read adds: marks, places, and its first and last lines.
static ADDED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)\{(?:STALE|unchecked): [^}\n]*\} ?| \{at: [^}\n]*\}$|^\{page: [^}\n]*\}\n+|\n*^\{revision: [^}\n]*\}(?:\nNote: .*)*",
    )
});
static CUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?m)^\[(?:Shortened: raise budget|\d+ more [a-z ]+: cursor=")|^\{continued: "#)
});

/// Without what a read added, and without a fence around the whole.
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
    let content = content
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    // A shell, or a model, may leave line breaks as escapes. Footnotes and frontmatter show that they are meant.
    let is_escaped =
        !content.contains('\n') && (content.contains("\\n[^") || content.starts_with("---\\n"));
    let content = if is_escaped {
        content.replace("\\n", "\n")
    } else {
        content
    };
    if CUT.is_match(&content) {
        bail!(
            "the content is from an answer that was cut, and writing it would lose the rest: read one section, or raise `budget`, or use `edit`"
        );
    }
    ensure!(
        !secrets::is_masked(&content),
        "the content holds masked text, and writing it would destroy what it hides: use `edit` on the passages around it"
    );
    ensure!(
        secrets::mask(&content) == content,
        "the content seems to hold a key or token, which must not go into the wiki: leave it out"
    );
    let unfenced = content.trim().split_once('\n').and_then(|(opening, rest)| {
        let (fence, language) =
            opening.split_at(opening.len() - opening.trim_start_matches(['`', '~']).len());
        let inside = rest.strip_suffix(fence).filter(|_| fence.len() >= 3)?;
        (matches!(language.trim(), "markdown" | "md")
            || (language.is_empty()
                && !inside.contains(fence)
                && (inside.starts_with("---") || inside.contains("[^"))))
        .then_some(inside)
    });
    Ok(without_additions(unfenced.unwrap_or(&content)))
}

/// Code may hold the same braces, and is left alone.
fn without_additions(content: &str) -> String {
    let page = Page::parse(content.to_owned());
    let is_added = |found: &regex::Match| match found.as_str().trim_start() {
        text if text.starts_with("{at") => page.footnote_at(found.start()).is_some(),
        text if text.starts_with("{page") => found.start() == 0,
        text if text.starts_with("{revision") => content[found.end()..].trim().is_empty(),
        _ => !page.literal.contains(found.start()),
    };
    let added = ADDED.find_iter(content).filter(is_added);
    markup::spliced(
        content,
        added.map(|it| (it.range(), String::new())).collect(),
    )
}
