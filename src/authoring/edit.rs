//! Replaces one passage of a page.

use anyhow::{Context, Result, bail, ensure};

use super::footnotes::{footnote_line, references};
use super::{passage, shown, splice};
use crate::base::text::{clip, one_line};
use crate::compile::block::with_gap;
use crate::evidence::{Check, CheckedStatement, Citation};
use crate::page::{Footnote, Page, Span, Statement, markup};

/// The page with `new` in place of the one passage that reads `old`, within `section` if one is named.
pub fn replace_passage(
    page: &Page,
    checks: &[CheckedStatement],
    section: Option<&str>,
    old: &str,
    new: &str,
) -> Result<Page> {
    // A writer quotes footnotes as a read showed them, so that form of the page is tried first.
    let as_read = Page::parse(shown::with_typed_citations(page));
    for page in [&as_read, page] {
        match passage::find(page, section, old).as_slice() {
            [] => {}
            [span] => return replace_span(page, checks, span.clone(), new),
            several => bail!(
                "`old` occurs {} times: quote more of the passage",
                several.len()
            ),
        }
    }
    let old = clip(&one_line(old), 80);
    bail!(
        "the page's written text does not hold \"{old}\": read the page, and quote the passage exactly"
    )
}

/// The page with `new` in place of the words of its statement of that `index`.
pub fn replace_statement(
    page: &Page,
    checks: &[CheckedStatement],
    index: usize,
    new: &str,
) -> Result<Page> {
    let as_read = Page::parse(shown::with_typed_citations(page));
    let statement = as_read
        .statements
        .get(index)
        .context("the page has no such statement")?;
    let span = passage::span_without_trailing_references(statement);
    replace_span(&as_read, checks, span, new)
}

fn replace_span(page: &Page, checks: &[CheckedStatement], span: Span, new: &str) -> Result<Page> {
    let content = Page::parse(new.to_owned());
    if new.trim().is_empty() {
        let span = with_surrounding_space(page, with_trailing_references(page, span));
        return Ok(Page::parse(splice::insert_parsed(page, span, &content)));
    }

    let has_references = references(&content).next().is_some();
    if !has_references && content.footnotes.is_empty() {
        // New words alone: the passage keeps its citations.
        let changed = span.start..span.start + new.len();
        let edited = Page::parse(splice::insert_parsed(page, span, &content));
        return Ok(share_references(page, edited, changed));
    }

    let is_on_footnotes = [span.start, span.end.saturating_sub(1)]
        .iter()
        .all(|&offset| page.footnote_at(offset).is_some());
    let text = if is_only_footnotes(&content) && page.footnote_at(span.start).is_none() {
        cite_anew(page, checks, &span, &content)?
    } else if is_only_footnotes(&content) && is_on_footnotes {
        redefine(page, &span, &content)?
    } else if let Some((span, content)) = with_references_at_end(page, &span, &content) {
        insert_with_footnotes(page, span, &content)?
    } else if has_references {
        insert_with_footnotes(page, with_trailing_references(page, span), &content)?
    } else {
        insert_with_footnotes(page, span, &content)?
    };
    Ok(Page::parse(text))
}

/// New footnotes that come with some words of one statement are cited at that statement's end, even if
/// the words have no references to them. Returns what to replace from `span` on, and by what.
fn with_references_at_end(page: &Page, span: &Span, content: &Page) -> Option<(Span, Page)> {
    let statement = page
        .statements
        .iter()
        .find(|it| it.span.start <= span.start && span.end <= it.span.end)?;
    let mut new_references = String::new();
    let mut footnotes = String::new();
    for footnote in &content.footnotes {
        if page.footnote(&footnote.label).is_some() {
            return None;
        }
        new_references += &format!("[^{}]", footnote.label);
        footnotes += &footnote_line(&footnote.label, &footnote.content);
    }
    let words = without_footnotes(content);
    let mut words = words.trim_end();
    if span.end < passage::span_without_trailing_references(statement).end {
        words = words.strip_suffix(&new_references).unwrap_or(words);
    }
    if footnotes.is_empty() || words.is_empty() || words.contains("[^") || words.contains("\n\n") {
        return None;
    }
    let mut text = format!("{words}{}", &page.text[span.end..statement.span.end]);
    // In a table row, the references go inside the last cell.
    text.insert_str(text.trim_end_matches([' ', '|']).len(), &new_references);
    let content = Page::parse(format!("{text}\n\n{footnotes}"));
    Some((span.start..statement.span.end, content))
}

/// `span` with the footnote references that follow it directly.
fn with_trailing_references(page: &Page, mut span: Span) -> Span {
    for reference in references(page) {
        if reference.span.start == span.end {
            span.end = reference.span.end;
        }
    }
    span
}

/// What goes when a passage is removed: its whole line if it has nothing else, or the space after it.
fn with_surrounding_space(page: &Page, span: Span) -> Span {
    let line_start = page.text[..span.start]
        .rfind('\n')
        .map_or(0, |offset| offset + 1);
    let starts_line = page.text[line_start..span.start]
        .trim_matches(['-', '*', ' '])
        .is_empty();
    match page.text[span.end..].chars().next() {
        Some('\n') if starts_line => line_start..span.end + 1,
        Some(' ') => span.start..span.end + 1,
        _ => span,
    }
}

/// Whether `content` has nothing but footnotes and references to them.
fn is_only_footnotes(content: &Page) -> bool {
    let mut rest = without_footnotes(content);
    for footnote in &content.footnotes {
        rest = rest.replace(&format!("[^{}]", footnote.label), "");
    }
    rest.trim().is_empty()
}

fn without_footnotes(page: &Page) -> String {
    let removals = page
        .footnotes
        .iter()
        .map(|footnote| (footnote.span.clone(), String::new()));
    markup::spliced(&page.text, removals.collect())
}

/// The footnotes at `span` get the targets of those of `content`: by label, or else in order.
fn redefine(page: &Page, span: &Span, content: &Page) -> Result<String> {
    let is_quoted = |it: &&Footnote| it.span.start < span.end && span.start < it.span.end;
    let quoted: Vec<&Footnote> = page.footnotes.iter().filter(is_quoted).collect();
    ensure!(
        quoted.len() == content.footnotes.len(),
        "give one footnote for each that `old` quotes; to cite more or fewer, quote the statement's words"
    );
    let has_same_labels = quoted
        .iter()
        .all(|it| content.footnote(&it.label).is_some());
    let mut edits = Vec::new();
    for (old, in_order) in quoted.into_iter().zip(&content.footnotes) {
        let new = match content.footnote(&old.label) {
            Some(by_label) if has_same_labels => by_label,
            _ => in_order,
        };
        let line = footnote_line(&old.label, &new.content);
        edits.push((old.span.clone(), line));
    }
    Ok(markup::spliced(&page.text, edits))
}

/// The statement at `span` keeps its words, and gets the footnotes of `content` as citations.
fn cite_anew(
    page: &Page,
    checks: &[CheckedStatement],
    span: &Span,
    content: &Page,
) -> Result<String> {
    let statement = page
        .statements
        .iter()
        .find(|statement| statement.span.start <= span.start && span.end <= statement.span.end)
        .context("content that is only a footnote cites one statement anew: quote words of one")?;

    let mut new_references = String::new();
    for check in citations_to_keep(statement, checks, content) {
        new_references += &format!("[^{}]", check.label);
    }
    // The writer's labels are not used, since they may be those of footnotes that stay.
    let mut new_footnotes = String::new();
    for (number, footnote) in (1..).zip(&content.footnotes) {
        let label = format!("new{number}");
        new_references += &format!("[^{label}]");
        new_footnotes += &footnote_line(&label, &footnote.content);
    }

    let mut text = text_without_references(page, statement);
    // In a table row, the references go inside the last cell.
    let end_of_words = text.trim_end_matches([' ', '|']).len();
    text.insert_str(end_of_words, &new_references);
    let replacement = Page::parse(format!("{text}\n\n{new_footnotes}"));
    insert_with_footnotes(page, statement.span.clone(), &replacement)
}

/// New citations replace the missing ones; or else the changed ones; or else all.
fn citations_to_keep<'a>(
    statement: &Statement,
    checks: &'a [CheckedStatement],
    content: &Page,
) -> Vec<&'a Check> {
    let mut citations: Vec<&Check> = checks
        .iter()
        .flat_map(|checked| &checked.citations)
        .filter(|check| {
            statement
                .marks
                .iter()
                .any(|reference| reference.label == check.label)
        })
        .collect();
    let worst = match citations.iter().map(|check| check.status).max() {
        Some(worst) if worst.is_stale() => worst,
        _ => return Vec::new(),
    };
    let is_given_again = |check: &Check| {
        content
            .footnotes
            .iter()
            .any(|footnote| Citation::read(&footnote.content).target == check.citation.target)
    };
    citations.retain(|check| check.status < worst && !is_given_again(check));
    citations
}

fn text_without_references(page: &Page, statement: &Statement) -> String {
    let start = statement.span.start;
    let removals = statement.marks.iter().map(|reference| {
        (
            reference.span.start - start..reference.span.end - start,
            String::new(),
        )
    });
    markup::spliced(&page.text[statement.span.clone()], removals.collect())
}

/// If an edit turns `A.[^1]` into `B. C.[^1]`, then `B.` would never be checked again. So each new
/// sentence gets the references, unless it only tells history.
fn share_references(old: &Page, new: Page, changed: Span) -> Page {
    let touched: Vec<&Statement> = new
        .statements
        .iter()
        .filter(|statement| {
            statement.span.start < changed.end && changed.start < statement.span.end
        })
        .collect();
    let Some((last, earlier)) = touched.split_last() else {
        return new;
    };
    if old
        .statements
        .iter()
        .any(|statement| statement.words == last.words)
    {
        return new;
    }
    let shared: String = last
        .marks
        .iter()
        .map(|reference| &new.text[reference.span.clone()])
        .collect();
    let mut edits = Vec::new();
    for statement in earlier {
        let is_table_row = new.text[statement.span.clone()].starts_with('|');
        if statement.marks.is_empty() && !statement.is_history() && !is_table_row {
            edits.push((statement.span.end..statement.span.end, shared.clone()));
        }
    }
    if !edits.is_empty() && last.is_history() {
        for reference in &last.marks {
            edits.push((reference.span.clone(), String::new()));
        }
    }
    let text = markup::spliced(&new.text, edits);
    new.with_text(text)
}

/// The words of `content` go in place of `span`. Its footnotes cannot stand in the middle of a
/// paragraph, so they go to the page's end, until saving puts each in its section.
pub(super) fn insert_with_footnotes(page: &Page, span: Span, content: &Page) -> Result<String> {
    /// Stands around the footnotes while they are inserted with the words, which relabels both alike.
    const DELIMITER: &str = "\u{1}";

    let first_footnote = match content.footnotes.first() {
        Some(footnote) if page.footnote_at(span.start).is_none() => footnote,
        _ => return Ok(splice::insert_parsed(page, span, content)),
    };
    let words = without_footnotes(content);
    let footnotes: String = content
        .footnotes
        .iter()
        .map(|footnote| footnote_line(&footnote.label, &footnote.content))
        .collect();
    let keeps_line_end = page.text[span.clone()].ends_with('\n') && first_footnote.span.start > 0;
    let line_end = if keeps_line_end { "\n" } else { "" };
    let delimited = format!(
        "{}{line_end}{DELIMITER}\n\n{footnotes}{DELIMITER}",
        words.trim_end()
    );

    let text = splice::insert(page, span, &delimited);
    let parts: Vec<&str> = text.split(DELIMITER).collect();
    let [above, footnotes, below] = parts[..] else {
        bail!("the content holds a control character: send plain markdown");
    };
    Ok(with_gap(&format!("{above}{below}")) + footnotes.trim_start())
}
