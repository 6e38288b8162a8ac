//! What Obsidian adds to markdown: wikilinks, embeds, comments, highlights, tags and the ids of blocks.

use std::sync::LazyLock;

use regex::Regex;

use super::{Host, Overlay, escape};
use crate::base::text::pattern;
use crate::page::{Link, LinkStyle, Mark, Page, Span, markup};

/// A tag has at least one character that is no digit.
pub(super) const TAG: &str = r"#[\w/-]*[\w--\d][\w/-]*";

static TAGS: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?:^|\s)({TAG})")));
static HIGHLIGHT: LazyLock<Regex> = LazyLock::new(|| pattern(r"==([^\s=](?:[^\n]*?[^\s=])??)=="));
static INLINE_FOOTNOTE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\^\[([^\[\]\n]+)\]"));
static FOOTNOTE_MARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[\^([^\s\[\]]+)\]"));
static BLOCK_ID: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)(?:^|[ \t])(\^[A-Za-z0-9-]+)[ \t]*$"));

/// Adds to `overlay` all of it that stands in `span`.
pub(super) fn add_syntax(page: &Page, span: &Span, overlay: &mut Overlay, host: &mut dyn Host) {
    let footnotes = page.footnotes.iter().map(|footnote| footnote.span.clone());
    for hidden in page.comments().chain(footnotes) {
        overlay.edits.push((hidden, String::new()));
    }
    for link in &page.links {
        if link.style == LinkStyle::Wiki && span.contains(&link.span.start) {
            overlay.edits.push(wikilink(page, link, host));
        }
    }
    for (class, regex) in [("highlight", &*HIGHLIGHT), ("aside", &*INLINE_FOOTNOTE)] {
        for (whole, inside) in outside_code(page, regex) {
            overlay
                .edits
                .push((whole.start..inside.start, String::new()));
            overlay.edits.push((inside.end..whole.end, String::new()));
            overlay.marks.push((class, inside));
        }
    }
    for (_, id) in outside_code(page, &BLOCK_ID) {
        let anchor = if overlay.is_embedded {
            String::new()
        } else {
            format!("<span id=\"{}\"></span>", &page.text[id.clone()])
        };
        overlay.edits.push((id, anchor));
    }
    overlay
        .edits
        .retain(|(edit, _)| span.start <= edit.start && edit.start <= span.end);
}

/// The span of each match, and that of its one group. None starts or ends in code, a comment or a link.
fn outside_code(page: &Page, regex: &Regex) -> Vec<(Span, Span)> {
    let is_plain = |offset: usize| {
        let links = &page.links;
        let before = &links[..links.partition_point(|link| link.span.start <= offset)];
        let is_in_link = before.last().is_some_and(|link| offset < link.span.end);
        offset >= page.body().start && !page.literal.contains(offset) && !is_in_link
    };
    let mut found = Vec::new();
    for captures in regex.captures_iter(&page.text) {
        let whole = captures.get_match().range();
        let is_escaped = page.text[..whole.start].ends_with('\\');
        if let Some(inside) = captures.get(1)
            && is_plain(whole.start)
            && is_plain(whole.end - 1)
            && !is_escaped
        {
            found.push((whole, inside.range()));
        }
    }
    found
}

fn wikilink(page: &Page, link: &Link, host: &mut dyn Host) -> (Span, String) {
    let Span { start, end } = link.span;
    let has_label = page.text[start..end].contains('|');
    let label = markup::unescape(link.label(&page.text));
    if page.text[..start].ends_with('!') {
        let label = if has_label { label.as_str() } else { "" };
        return (start - 1..end, host.embed(link, label));
    }
    let label = if has_label {
        label
    } else {
        label.trim_start_matches('#').replace('#', " › ")
    };
    // Odd pieces stand between backticks.
    let mut html = String::new();
    for (index, piece) in label.split('`').enumerate() {
        if index % 2 == 1 {
            html += &format!("<code>{}</code>", escape(piece));
        } else {
            html += &escape(piece);
        }
    }
    (start..end, host.link(link).around(&html))
}

/// Each `[^label]` of the text, also in headings.
pub fn footnote_marks(page: &Page) -> Vec<Mark> {
    let mut marks = Vec::new();
    for (span, label) in outside_code(page, &FOOTNOTE_MARK) {
        if page.footnote_at(span.start).is_none() {
            let label = page.text[label].to_owned();
            marks.push(Mark { label, span });
        }
    }
    marks
}

/// Those of the frontmatter and of the text, without `#`.
pub fn tags(page: &Page) -> Vec<String> {
    let mut tags = page.frontmatter.list("tags");
    for (_, tag) in outside_code(page, &TAGS) {
        tags.push(page.text[tag].to_owned());
    }
    let bare = tags.iter().map(|tag| tag.trim_start_matches('#'));
    bare.map(str::to_owned).collect()
}

/// The paragraph or list item that ends with `id`, or the block above an `id` that stands alone.
pub fn block_span(page: &Page, id: &str) -> Option<Span> {
    let ids = outside_code(page, &BLOCK_ID);
    let (_, found) = ids
        .into_iter()
        .find(|(_, it)| page.text[it.clone()] == *id)?;
    let before = page.text[..found.start].trim_end();
    let line_start = before.rfind('\n').map_or(0, |offset| offset + 1);
    let line = before[line_start..].trim_start();
    let is_on_line = !page.text[before.len()..found.start].contains('\n');
    let start = if is_on_line && line.starts_with(['-', '*', '+']) {
        before.len() - line.len()
    } else {
        before.rfind("\n\n").map_or(0, |offset| offset + 2)
    };
    Some(start.max(page.body().start)..found.end)
}
