//! Puts a writer's text into a page. Its citations are recorded later.

use super::footnotes::{footnote_line, references};
use crate::base::text::one_line;
use crate::compile::block::with_gap;
use crate::evidence::Citation;
use crate::page::{Footnote, Page, Span, markup};

/// The text of `content` without the compiled block, which a writer may pass back from a read.
pub fn without_block(content: &Page) -> String {
    content.written_in(0..content.text.len())
}

/// The page's text with `content` in place of a section, or else of all its written text.
pub fn replace(page: &Page, section: Option<Span>, content: &Page) -> String {
    let written = without_block(content);
    let heading = section
        .as_ref()
        .and_then(|span| heading_at(page, span.start));
    let span = section.unwrap_or_else(|| page.body());
    let new = if let Some(heading) = heading {
        under_heading(&written, heading)
    } else if let Some(block) = &page.block {
        // The page's block goes where the content had its copy, or else last.
        let block_offset = content
            .block
            .as_ref()
            .map_or(written.len(), |copy| copy.span.start);
        let (above, below) = written.split_at(block_offset);
        let above = with_gap(above.trim_start_matches('\n'));
        format!("\n{above}{}{below}", &page.text[block.span.clone()])
    } else {
        let after_frontmatter = if span.start > 0 { "\n" } else { "" };
        format!("{after_frontmatter}{}", written.trim_start_matches('\n'))
    };
    let ending = if span.end < page.text.len() {
        "\n\n"
    } else {
        "\n"
    };
    insert(page, span, &format!("{}{ending}", new.trim_end()))
}

/// The heading, as written, of the section that starts at `start`.
fn heading_at(page: &Page, start: usize) -> Option<&str> {
    let section = page.section_at(start)?;
    Some(page.text[start..section.own_text.start].trim_end())
}

/// `content` below `heading`, unless it starts with that heading or with one to take its place.
fn under_heading(content: &str, heading: &str) -> String {
    let content = content.trim_matches('\n');
    if let Some(own) = Page::parse(content.to_owned()).sections.first()
        && let Some(wanted) = Page::parse(heading.to_owned()).sections.first()
        && own.span.start == 0
        && (own.level <= wanted.level || own.anchor == wanted.anchor)
    {
        return content.to_owned();
    }
    format!("{heading}\n\n{content}")
}

/// Where more text goes: above the compiled block if that ends the page, and otherwise last.
pub fn end_of_written_text(page: &Page) -> usize {
    match &page.block {
        Some(block) if page.text[block.span.end..].trim().is_empty() => block.span.start,
        _ => page.text.len(),
    }
}

/// The page's text with `content` at its end, or at the end of a section, which is made if need be.
pub fn append(page: &Page, section: Option<&str>, content: &Page) -> String {
    let mut content = without_block(content);
    if content.trim().is_empty() {
        return page.text.clone();
    }
    let mut end = end_of_written_text(page);
    if let Some(name) = section {
        match page.sections_named(name).first() {
            Some(section) if !section.is_compiled => end = section.own_text.end,
            _ => content = under_heading(&content, &format!("## {}", one_line(name))),
        }
    }
    let content = content.trim_matches('\n');

    let mut offset = page.text[..end].trim_end().len();
    // Text goes above the section's footnotes, and a new section below them.
    if !content.starts_with('#') {
        while offset > 0
            && let Some(footnote) = page.footnote_at(offset - 1)
        {
            offset = page.text[..footnote.span.start].trim_end().len();
        }
    }
    let (above, below) = page.text.split_at(offset);
    let spaced = format!(
        "{}{content}{}",
        breaks_before(above, content),
        breaks_after(below)
    );
    insert(page, offset..offset, &spaced)
}

/// A blank line, unless `content` continues the list or table that ends `above`.
fn breaks_before(above: &str, content: &str) -> &'static str {
    if above.is_empty() {
        return "";
    }
    let last_line = above.rsplit('\n').next().unwrap_or_default();
    let continues = ["- ", "* ", "|"]
        .iter()
        .any(|prefix| last_line.starts_with(prefix) && content.starts_with(prefix));
    if continues { "\n" } else { "\n\n" }
}

/// What is missing for a blank line before `below`, or for a last line break.
fn breaks_after(below: &str) -> &'static str {
    if below.is_empty() {
        "\n"
    } else if below.trim().is_empty() || below.starts_with("\n\n") {
        ""
    } else if below.starts_with('\n') {
        "\n"
    } else {
        "\n\n"
    }
}

/// The page's text with `content` in place of `span`.
pub fn insert(page: &Page, span: Span, content: &str) -> String {
    insert_parsed(page, span, &Page::parse(content.to_owned()))
}

/// A footnote of `content` whose label the rest of the page uses for something else is relabelled:
/// `[^1]` becomes `[^1-2]`.
pub fn insert_parsed(page: &Page, span: Span, content: &Page) -> String {
    let stays = |other: &Span| !span.contains(&other.start);
    let is_used_elsewhere = |label: &str| {
        references(page).any(|reference| reference.label == label && stays(&reference.span))
            || page
                .footnotes
                .iter()
                .any(|footnote| footnote.label == label && stays(&footnote.span))
    };
    let mut edits = Vec::new();
    for footnote in &content.footnotes {
        if !is_used_elsewhere(&footnote.label) {
            continue;
        }
        if let Some(existing) = page.footnote(&footnote.label)
            && is_same_citation(existing, footnote)
        {
            if stays(&existing.span) {
                edits.push((footnote.span.clone(), String::new()));
            }
            continue;
        }
        let label = (2..)
            .map(|number| format!("{}-{number}", footnote.label))
            .find(|label| !is_used_elsewhere(label) && content.footnote(label).is_none())
            .unwrap_or_default();
        for reference in references(content) {
            if reference.label == footnote.label {
                edits.push((reference.span.clone(), format!("[^{label}]")));
            }
        }
        edits.push((
            footnote.span.clone(),
            footnote_line(&label, &footnote.content),
        ));
    }
    let relabelled = markup::spliced(&content.text, edits);
    markup::spliced(&page.text, vec![(span, relabelled)])
}

/// A read leaves records out, so a footnote that is passed back without one still counts as the same.
fn is_same_citation(existing: &Footnote, given: &Footnote) -> bool {
    let existing = Citation::read(&existing.content);
    let given = Citation::read(&given.content);
    existing.target == given.target && (given.record.is_none() || existing.record == given.record)
}
