//! What a writer sends, made ready to go into a page.

use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use regex::Regex;

use crate::base::{limits, secrets};
use crate::evidence::Citation;
use crate::page::{Page, Span, markup};

/// What a read adds: marks, places, and its first and last lines.
static ADDED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?m)\{(?:STALE|unchecked): [^}\n]*\} ?| \{at: [^}\n]*\}$|^\{page: [^}\n]*\}\n+|\n*^\{revision: [^}\n]*\}(?:\nNote: .*)*").ok()
});
static CUT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"(?m)^\[(?:Shortened: raise budget|\d+ more [a-z ]+: cursor=")|^\{continued: "#).ok()
});

/// Without what a read added, and without a fence around the whole.
pub fn cleaned(content: &str) -> Result<String> {
    ensure!(
        content.len() as u64 <= limits::PAGE_BYTES,
        "the content is over the limit of {} MiB for a page: split it",
        limits::PAGE_BYTES >> 20
    );
    ensure!(!content.contains('\0'), "the content holds a NUL character, so it is not text: send markdown");
    let content = content.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    // A shell, or a model, may leave the line breaks before the footnotes as escapes.
    let content =
        if !content.contains('\n') && content.contains("\\n[^") { content.replace("\\n", "\n") } else { content };
    if CUT.as_ref().is_some_and(|cut| cut.is_match(&content)) {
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
        let (fence, language) = opening.split_at(opening.len() - opening.trim_start_matches(['`', '~']).len());
        let inside = rest.strip_suffix(fence).filter(|_| fence.len() >= 3)?;
        (matches!(language.trim(), "markdown" | "md")
            || (language.is_empty() && !inside.contains(fence) && (inside.starts_with("---") || inside.contains("[^"))))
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
    let added = ADDED.iter().flat_map(|it| it.find_iter(content)).filter(is_added);
    markup::spliced(content, added.map(|it| (it.range(), String::new())).collect())
}

/// The page's text with `content` in place of `span`. A footnote of the content keeps its label only if the rest of
/// the page has no other use for it.
pub fn inserted(page: &Page, span: Span, content: &str) -> String {
    let fragment = Page::parse(content.to_owned());
    let used_elsewhere = |label: &str| {
        let marks = page
            .statements
            .iter()
            .flat_map(|it| &it.marks)
            .filter(|it| !span.contains(&it.span.start))
            .map(|it| &it.label);
        marks
            .chain(page.footnotes.iter().filter(|it| !span.contains(&it.span.start)).map(|it| &it.label))
            .any(|it| it == label)
    };
    let mut edits = Vec::new();
    for footnote in fragment.footnotes.iter().filter(|it| used_elsewhere(&it.label)) {
        if page.footnote(&footnote.label).is_some_and(|own| {
            let (ours, theirs) = (Citation::read(&own.content), Citation::read(&footnote.content));
            ours.target == theirs.target && (theirs.record.is_none() || ours.record == theirs.record)
        }) {
            edits.extend(
                page.footnote(&footnote.label)
                    .filter(|own| !span.contains(&own.span.start))
                    .map(|_| (footnote.span.clone(), String::new())),
            );
            continue;
        }
        let label = (2..)
            .map(|number| format!("{}-{number}", footnote.label))
            .find(|it| !used_elsewhere(it) && fragment.footnote(it).is_none())
            .unwrap_or_default();
        let marks = fragment.statements.iter().flat_map(|it| &it.marks).filter(|it| it.label == footnote.label);
        edits.extend(marks.map(|it| (it.span.clone(), format!("[^{label}]"))));
        edits.push((footnote.span.clone(), format!("[^{label}]: {}\n", footnote.content)));
    }
    markup::spliced(&page.text, vec![(span, markup::spliced(content, edits))])
}
