//! A page as a reader sees it. Whatever a read adds stands in braces, so that `content` can take
//! it out again when the text is written back.

use super::diagrams;
use super::footnotes::footnote_line;
use super::marks::DriftMarks;
use crate::analysis::Wiki;
use crate::base::Digest;
use crate::base::text::one_line;
use crate::base::{Lines, RelPath};
use crate::evidence::{Check, CheckedStatement, Citation, Record, Target};
use crate::model::{PageFile, Project};
use crate::page::{BLOCK_END, BLOCK_OPEN, Footnote, Page, Span, markup};

/// Stands for a line break inside a statement while the text is split into pieces, so that no
/// cut parts a statement from its mark.
const UNBREAKABLE_NEWLINE: &str = "\u{0}";

/// `{kind: text}`, on one line.
pub fn note(kind: &str, text: &str) -> String {
    let text = one_line(text).replace('}', ")").replace('{', "(");
    format!("{{{kind}: {text}}}")
}

/// What its citations put before a statement; empty if they all hold.
pub(super) fn mark(checked: &CheckedStatement) -> String {
    if let Some(reason) = checked.staleness() {
        return note("STALE", &reason) + " ";
    }
    let mut marks = String::new();
    if let Some(reason) = checked.doubt() {
        marks += &(note("unchecked", reason) + " ");
    }
    if let Some(reason) = checked.caution() {
        marks += &(note("CHECK", &reason) + " ");
    }
    marks
}

/// What stands before each statement of a page that no longer holds as a whole.
pub fn page_mark(project: &Project, file: &PageFile) -> String {
    match project.retirement(file) {
        Some(reason) => note("STALE", &format!("its page is {reason}")) + " ",
        None => String::new(),
    }
}

/// Where the evidence is today.
pub fn place(project: &Project, check: &Check) -> Option<String> {
    Some(location(project, check.path()?, check.lines?))
}

/// `path:lines`, and for a document its page, slide or speaker, and its date.
pub fn location(project: &Project, path: &RelPath, lines: Lines) -> String {
    let mut location = format!("{path}:{lines}");
    if let Some(source) = project.source(path.as_str())
        && let Some(document) = source.document()
    {
        if let Some(place) = document.place(lines.first) {
            location += &format!(", {place}");
        }
        if let Some(date) = document.date_at(lines.first) {
            location += &format!(", {date}");
        }
    }
    location
}

/// A hash of the written text of `span`, and of the evidence that it cites as that is now.
pub fn revision(wiki: &Wiki, file: &PageFile, span: Span) -> String {
    let checks = wiki.check(file);
    let mut parts = vec![file.page.written_in(span.clone()).trim().to_owned()];
    for checked in checked_in(&file.page, &checks, &span) {
        for check in &checked.citations {
            parts.push(format!(
                "{} {} {:?}",
                check.citation.target, check.digest, check.status
            ));
            parts.extend(check.notes.iter().cloned());
        }
    }
    Digest::of_parts(parts).short(8)
}

/// The page's text with each citation as a writer would type it: no link, and no record.
pub(super) fn with_typed_citations(page: &Page) -> String {
    let edits = page.footnotes.iter().map(|footnote| {
        let typed = Citation::read(&footnote.content).shown();
        (
            footnote.span.clone(),
            footnote_line(&footnote.label, &typed),
        )
    });
    markup::spliced(&page.text, edits.collect())
}

/// The text of `span` with its marks and footnotes, in pieces between which it may be cut.
pub fn pieces(wiki: &Wiki, file: &PageFile, span: Span) -> Vec<String> {
    let page = &file.page;
    let checks = wiki.check(file);
    let mut edits = display_edits(&wiki.project, page, &checks, &span);
    let marks = DriftMarks::of_page(wiki, file);
    for (index, _) in page.statements_in(span.clone()) {
        let offset = mark_offset(page, index);
        edits.push((offset..offset, marks.before_statement(page, index)));
    }
    for diagram in diagrams::stale(&wiki.project, page) {
        let offset = diagram.span.start;
        let mark = note("STALE", &diagram.reason()) + UNBREAKABLE_NEWLINE;
        edits.push((offset..offset, mark));
    }
    let text = splice_within(page, &span, edits);

    // A section comes with all its footnotes, wherever in the page they are defined.
    let cited_labels: Vec<&String> = checked_in(page, &checks, &span)
        .flat_map(|checked| &checked.citations)
        .map(|check| &check.label)
        .collect();
    let mut text = format!("{}\n\n", text.trim_matches('\n'));
    for footnote in &page.footnotes {
        if !span.contains(&footnote.span.start) && cited_labels.contains(&&footnote.label) {
            text += &display_footnote(&wiki.project, footnote, &checks);
        }
    }
    text.trim_end_matches('\n')
        .lines()
        .map(|line| line.replace(UNBREAKABLE_NEWLINE, "\n"))
        .collect()
}

/// The cited statements that start in `span`.
fn checked_in<'a>(
    page: &'a Page,
    checks: &'a [CheckedStatement],
    span: &'a Span,
) -> impl Iterator<Item = &'a CheckedStatement> {
    checks
        .iter()
        .filter(|checked| span.contains(&page.statements[checked.statement].span.start))
}

/// What a read changes: footnotes and block markers get shorter, and statements get their marks.
fn display_edits(
    project: &Project,
    page: &Page,
    checks: &[CheckedStatement],
    span: &Span,
) -> Vec<(Span, String)> {
    let mut edits = Vec::new();
    for footnote in &page.footnotes {
        edits.push((
            footnote.span.clone(),
            display_footnote(project, footnote, checks),
        ));
    }
    for checked in checked_in(page, checks, span) {
        let offset = mark_offset(page, checked.statement);
        edits.push((offset..offset, mark(checked)));
    }
    if let Some(block) = &page.block {
        edits.push((
            block.span.start..block.content.start,
            format!("{BLOCK_OPEN} -->\n"),
        ));
        edits.push((block.content.end..block.span.end, format!("{BLOCK_END}\n")));
    }
    for (_, statement) in page.statements_in(span.clone()) {
        for (in_statement, _) in page.text[statement.span.clone()].match_indices('\n') {
            let offset = statement.span.start + in_statement;
            edits.push((offset..offset + 1, UNBREAKABLE_NEWLINE.to_owned()));
        }
    }
    edits
}

/// In a table row, the mark goes inside the first cell.
fn mark_offset(page: &Page, statement: usize) -> usize {
    let from_statement = &page.text[page.statements[statement].span.start..];
    page.text.len() - from_statement.trim_start_matches(['|', ' ']).len()
}

/// The text of `span`, with those of the page's `edits` that lie in it.
fn splice_within(page: &Page, span: &Span, edits: Vec<(Span, String)>) -> String {
    let mut shifted = Vec::new();
    for (edited, text) in edits {
        if span.start <= edited.start && edited.end <= span.end {
            shifted.push((edited.start - span.start..edited.end - span.start, text));
        }
    }
    markup::spliced(&page.text[span.clone()], shifted)
}

/// Such as `[^k3f9q]: src/http.py#fetch {at: 10-24}`.
fn display_footnote(project: &Project, footnote: &Footnote, checks: &[CheckedStatement]) -> String {
    let citation = Citation::read(&footnote.content);
    let location = checks
        .iter()
        .flat_map(|checked| &checked.citations)
        .find(|check| check.label == footnote.label)
        .and_then(|check| place(project, check));

    let is_plain_note = matches!(citation.target, Target::Note(_))
        || (location.is_none() && citation.record.is_none());
    let mut text = if is_plain_note {
        let (without_record, _) = Record::split(&footnote.content);
        without_record.to_owned()
    } else {
        citation.shown()
    };
    if let Some(location) = location {
        // The path is said again only if the evidence has moved.
        let cited_path = citation
            .target
            .path()
            .map(|path| format!("{path}:"))
            .unwrap_or_default();
        let location = location.strip_prefix(&cited_path).unwrap_or(&location);
        text += &format!(" {}", note("at", location));
    }
    footnote_line(&footnote.label, &text)
}
