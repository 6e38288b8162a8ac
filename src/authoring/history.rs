//! Turns a statement into history, which stays on its page and says by what and when.

use std::collections::BTreeMap;

use anyhow::Result;

use super::edit::insert_with_footnotes;
use crate::analysis::overlap::count_shared;
use crate::analysis::{Wiki, dates};
use crate::base::text::clip;
use crate::base::{Lines, RelPath, words};
use crate::model::{PageFile, Project};
use crate::page::{PREVIOUSLY, Page, SUPERSEDED, Statement, frontmatter, is_history, markup};

const MAX_DESCRIPTION_CHARS: usize = 160;

pub struct Supersession {
    pub day: String,
    /// A source or a page.
    pub by: Option<RelPath>,
}

/// The page with the statement at `index` as history, and with `replacement` before it if that has text.
pub fn supersede(
    project: &Project,
    file: &PageFile,
    index: usize,
    supersession: &Supersession,
    replacement: &Page,
) -> Result<Page> {
    let page = &file.page;
    let mut prefix = format!("{SUPERSEDED}{}", supersession.day);
    if let Some(by) = &supersession.by {
        let is_page = project.pages.contains_key(by);
        let name = project.layout.page_name(by);
        let label = markup::escape(if is_page { name } else { by.as_str() });
        prefix += &format!(" by [{label}]({})", markup::address(&file.path, by));
    }
    let start = page.statements[index].span.start;
    // In a table row, the prefix goes inside the first cell.
    let words_start = page.text.len() - page.text[start..].trim_start_matches(['|', ' ']).len();
    let has_replacement = !replacement.text.trim().is_empty();
    let mut edits = Vec::new();
    if has_replacement {
        edits.push((start..start, break_before(page, start)));
    }
    edits.push((words_start..words_start, format!("{prefix}: ")));
    let marked = Page::parse(markup::spliced(&page.text, edits));
    if !has_replacement {
        return Ok(marked);
    }
    let text = insert_with_footnotes(&marked, start..start, replacement)?;
    Ok(Page::parse(text))
}

/// What starts a new row, list item or paragraph at `offset`, whichever the text there is in.
fn break_before(page: &Page, offset: usize) -> String {
    let line_start = page.text[..offset].rfind('\n').map_or(0, |end| end + 1);
    let line = &page.text[line_start..];
    let text = line.trim_start_matches(|c: char| c.is_ascii_digit() || "-*+.)> \t".contains(c));
    let marker = &page.text[line_start..offset.min(page.text.len() - text.len())];
    if line.starts_with('|') || marker.contains(['-', '*', '+', '.', ')']) {
        format!("\n{marker}")
    } else {
        format!("\n{}\n{marker}", marker.trim_end())
    }
}

/// What a subject's page says today in place of a statement that is history, or that was expected to change:
/// its replacement if that stands, or else the newest statement since on the same matter.
pub fn successor(wiki: &Wiki, file: &PageFile, index: usize) -> Option<usize> {
    let statements = &file.page.statements;
    let own = &statements[index];
    if file.is_summary() || !(own.is_passing() || own.superseded_on().is_some()) {
        return None;
    }
    let checks = wiki.checker.check(&wiki.project, file);
    let days = checks.iter().filter_map(|checked| {
        let day = dates::of_statement(&wiki.project, checked)?;
        Some((day, checked.statement, checked.status.is_stale()))
    });
    let mut days = Vec::from_iter(days);
    let (own_day, ..) = days.iter().find(|(_, other, _)| *other == index)?.clone();
    days.retain(|(day, other, is_stale)| {
        let is_since = own.superseded_on().is_none_or(|end| day.as_str() >= end);
        *day > own_day && is_since && !is_stale && !statements[*other].is_history()
    });
    let section = |it: &Statement| file.page.section_at(it.span.start).map(std::ptr::from_ref);
    let is_beside = |other: usize| section(&statements[other]) == section(own);
    // `supersede` puts a replacement right before what it replaces.
    let is_replacement = |(day, other, _): &&(String, usize, bool)| {
        other + 1 == index && own.superseded_on() == Some(day.as_str()) && is_beside(*other)
    };
    // Any statement of a page may have the words of its title, and any passing one a date.
    let title = words::hashed_stems(&file.title());
    let mut matter = words::hashed_stems(if own.is_passing() {
        own.claim()
    } else {
        own.said()
    });
    matter.retain(|term| !title.contains(term));
    let on_same_matter = days.iter().filter(|(day, other, _)| {
        let terms = words::hashed_stems(statements[*other].claim());
        let is_near = is_beside(*other) || own.superseded_on() == Some(day.as_str());
        is_near && count_shared(&matter, &terms) > 0
    });
    let (_, found, _) = days.iter().find(is_replacement).or(on_same_matter.max())?;
    Some(*found)
}

/// The lines of a document on which a superseded statement rests, each with the reason for its mark.
pub fn superseded_lines(wiki: &Wiki, path: &RelPath) -> Vec<(Lines, String)> {
    if !wiki.project.layout.is_document(path) {
        return Vec::new();
    }
    let Some(source) = wiki.project.sources.get(path) else {
        return Vec::new();
    };
    let mut marks = Vec::new();
    for (file, checked) in wiki.citing(source, None) {
        let Some((when, words)) = file.page.statements[checked.statement].supersession() else {
            continue;
        };
        let own = checked
            .citations
            .iter()
            .filter(|it| it.path() == Some(path));
        for lines in own.filter_map(|check| check.lines) {
            // The line may say other things too, which still hold.
            let reason = format!("\"{}\" was superseded {when}", clip(words, 40));
            if marks.iter().all(|(marked, _)| *marked != lines) {
                marks.push((lines, reason));
            }
        }
    }
    marks
}

/// The statements of a document's summary that cite such lines too, each with the reason for its mark.
pub fn superseded_elsewhere(wiki: &Wiki, file: &PageFile) -> Vec<(usize, String)> {
    if !file.is_summary() {
        return Vec::new();
    }
    let checks = wiki.check(file);
    let mut by_document = BTreeMap::new();
    let mut marks = Vec::new();
    for checked in checks.iter() {
        if file.page.statements[checked.statement].is_history() {
            continue;
        }
        for check in &checked.citations {
            let (Some(path), Some(cited)) = (check.path(), check.lines) else {
                continue;
            };
            let superseded = by_document
                .entry(path)
                .or_insert_with(|| superseded_lines(wiki, path));
            if let Some((_, reason)) = superseded.iter().find(|(lines, _)| lines.overlaps(cited)) {
                marks.push((checked.statement, reason.clone()));
                break;
            }
        }
    }
    marks
}

/// A description is shown with no mark. So one that says what has just become history gives way to
/// the closest statement that is new or that says as much of it, or else says that it is history too.
pub fn revised_description(old: &Page, new: &Page) -> Option<String> {
    let description = new.frontmatter.text("description")?;
    if old.frontmatter.text("description").as_ref() != Some(&description)
        || is_history(&description)
    {
        return None;
    }
    let has = |page: &Page, statement: &Statement| {
        page.statements.iter().any(|it| it.words == statement.words)
    };
    let added = new.statements.iter().filter(|it| !has(old, it));
    let (history, present): (Vec<&Statement>, Vec<&Statement>) =
        added.partition(|it| it.is_history());
    let history = history.first()?;

    let terms = words::hashed_stems(&description);
    let shared = |it: &Statement| count_shared(&terms, &words::hashed_stems(&it.words));
    let gone = old.statements.iter().filter(|it| !has(new, it));
    let gone = gone.max_by_key(|&it| shared(it))?;
    let shared_with_gone = shared(gone);
    // One that only names the page's subject has few of the statement's words.
    let longer = terms.len().max(words::hashed_stems(gone.claim()).len());
    if shared_with_gone * 2 < longer {
        return None;
    }
    let holding = new.statements.iter().filter(|it| !it.is_history());
    let as_close: Vec<&Statement> = holding
        .filter(|&it| shared(it) >= shared_with_gone)
        .collect();
    if as_close.iter().any(|it| it.words == description) {
        return None;
    }
    // The words that it shares with what held before, and still holds, name the subject too.
    let mut own = words::hashed_stems(&gone.words);
    for kept in new.statements.iter() {
        if !kept.is_history() && has(old, kept) {
            let others = words::hashed_stems(&kept.words);
            own.retain(|term| !others.contains(term));
        }
    }
    if as_close.is_empty() && count_shared(&terms, &own) * 3 < terms.len() {
        return None;
    }
    let candidates = as_close.into_iter().chain(present);
    let closest = candidates.max_by_key(|&it| shared(it));
    let revised = match (closest, history.superseded_on()) {
        (Some(statement), _) => statement.words.clone(),
        (None, Some(day)) => format!("{SUPERSEDED}{day}: {description}"),
        (None, None) => format!("{PREVIOUSLY}: {description}"),
    };
    Some(clip(&revised, MAX_DESCRIPTION_CHARS))
}

pub fn with_description(page: Page, description: &str) -> Page {
    let text = frontmatter::with_text(&page.text, "description", description);
    page.with_text(text)
}
