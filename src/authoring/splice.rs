//! Puts a writer's text into a page. Its citations are recorded later.

use crate::base::text::one_line;
use crate::compile::block::with_gap;
use crate::evidence::Citation;
use crate::page::{Page, Span, markup};

/// Content without a compiled block that a read had shown in it, and where that stood.
pub fn without_block(content: &str) -> (String, Option<usize>) {
    let page = Page::parse(content.to_owned());
    (
        page.written_in(0..content.len()),
        page.block.map(|block| block.span.start),
    )
}

/// The page with `content` in place of a section, or else of all its written text.
pub fn replaced(page: &Page, section: Option<Span>, content: &str) -> String {
    let (content, block_at) = without_block(content);
    let heading = section
        .as_ref()
        .and_then(|span| Some(&page.text[span.start..page.section_at(span.start)?.own_text.start]));
    let span = section.unwrap_or_else(|| page.body());
    let new = match (heading, &page.block) {
        (Some(heading), _) => headed(&content, heading.trim_end()),
        (None, Some(block)) => {
            let (above, below) = content.split_at(block_at.unwrap_or(content.len()));
            format!(
                "\n{}{}{}",
                with_gap(above.trim_start_matches('\n')),
                &page.text[block.span.clone()],
                below
            )
        }
        (None, None) => format!(
            "{}{}",
            if span.start > 0 { "\n" } else { "" },
            content.trim_start_matches('\n')
        ),
    };
    let ending = if span.end < page.text.len() {
        "\n\n"
    } else {
        "\n"
    };
    inserted(page, span, &format!("{}{ending}", new.trim_end()))
}

/// The content under its own heading if it starts with the section's, else under `heading`.
fn headed(content: &str, heading: &str) -> String {
    let content = content.trim_matches('\n');
    let (own, wanted) = (
        Page::parse(content.to_owned()),
        Page::parse(heading.to_owned()),
    );
    let has_heading = own
        .sections
        .first()
        .zip(wanted.sections.first())
        .is_some_and(|(own, wanted)| {
            own.span.start == 0 && (own.level <= wanted.level || own.anchor == wanted.anchor)
        });
    if has_heading {
        content.to_owned()
    } else {
        format!("{heading}\n\n{content}")
    }
}

/// Where more text goes: written text comes before compiled facts.
pub fn end_of_writing(page: &Page) -> usize {
    let last_block = page
        .block
        .as_ref()
        .filter(|it| page.text[it.span.end..].trim().is_empty());
    last_block.map_or(page.text.len(), |it| it.span.start)
}

/// The page with `content` at its end, or at the end of a section, which is made if need be.
pub fn appended(page: &Page, section: Option<&str>, content: &str) -> String {
    let content = without_block(content).0;
    let known = section.and_then(|name| {
        page.sections_named(name)
            .first()
            .copied()
            .filter(|it| !it.is_compiled)
    });
    let (end, content) = match (known, section) {
        _ if content.trim().is_empty() => return page.text.clone(),
        (Some(section), _) => (section.own_text.end, content),
        (None, Some(name)) => (
            end_of_writing(page),
            headed(&content, &format!("## {}", one_line(name))),
        ),
        (None, None) => (end_of_writing(page), content),
    };
    let (content, mut at) = (
        content.trim_matches('\n'),
        page.text[..end].trim_end().len(),
    );
    // Text goes above the section's footnotes, and a new section below them.
    while let Some(footnote) = page
        .footnote_at(at.saturating_sub(1))
        .filter(|_| !content.starts_with('#') && at > 0)
    {
        at = page.text[..footnote.span.start].trim_end().len();
    }
    let last_line = page.text[..at].rsplit('\n').next().unwrap_or_default();
    let continues = ["- ", "* ", "|"]
        .iter()
        .any(|mark| last_line.starts_with(mark) && content.starts_with(mark));
    let (before, rest) = (
        if at == 0 {
            ""
        } else if continues {
            "\n"
        } else {
            "\n\n"
        },
        &page.text[at..],
    );
    let after = if rest.trim().is_empty() || rest.starts_with("\n\n") {
        ""
    } else if rest.starts_with('\n') {
        "\n"
    } else {
        "\n\n"
    };
    inserted(
        page,
        at..at,
        &format!(
            "{before}{content}{after}{}",
            if rest.is_empty() { "\n" } else { "" }
        ),
    )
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
            .chain(
                page.footnotes
                    .iter()
                    .filter(|it| !span.contains(&it.span.start))
                    .map(|it| &it.label),
            )
            .any(|it| it == label)
    };
    let mut edits = Vec::new();
    for footnote in fragment
        .footnotes
        .iter()
        .filter(|it| used_elsewhere(&it.label))
    {
        if page.footnote(&footnote.label).is_some_and(|own| {
            let (ours, theirs) = (
                Citation::read(&own.content),
                Citation::read(&footnote.content),
            );
            ours.target == theirs.target
                && (theirs.record.is_none() || ours.record == theirs.record)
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
        let marks = fragment
            .statements
            .iter()
            .flat_map(|it| &it.marks)
            .filter(|it| it.label == footnote.label);
        edits.extend(marks.map(|it| (it.span.clone(), format!("[^{label}]"))));
        edits.push((
            footnote.span.clone(),
            format!("[^{label}]: {}\n", footnote.content),
        ));
    }
    markup::spliced(&page.text, vec![(span, markup::spliced(content, edits))])
}
