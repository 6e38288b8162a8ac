//! A timeline as an answer: the newest passages in full, and a line for each of the rest.

use rustc_hash::FxHashSet;

use super::line::CUT_NOTICE_TOKENS;
use super::{Reply, labelled, listing};
use crate::analysis::Wiki;
use crate::authoring::apart::StatementsByPage;
use crate::authoring::marks::DriftMarks;
use crate::authoring::shown;
use crate::base::text::{clip, count, has_words, one_line};
use crate::base::{Lines, tokens, words};
use crate::model::Source;
use crate::ops::{DatedHit, Hit};
use crate::page::Frontmatter;
use crate::retrieval::excerpt::prose::Prose;
use crate::retrieval::excerpt::{Row, TermWeights, Text};
use crate::retrieval::timeline::{Event, Timeline, Written};

/// The tokens for each of the newest passages on a subject. An older one gets its best sentence.
const ALLOWANCES: [usize; 3] = [400, 220, 220];
const MAX_LINE_CHARS: usize = 240;
/// What a document of a period may get, beside its name, and what is too little to be of use.
const MAX_DOCUMENT_TOKENS: usize = 600;
const MIN_DOCUMENT_TOKENS: usize = 25;
const NAME_TOKENS: usize = 45;
/// A shorter line, such as a label or "No changes", says nothing alone.
const MIN_WORDS: usize = 3;
/// Where room is short, names in a list are left out as well.
const MIN_WORDS_OF_NEWS: usize = 7;
const MAX_UNDATED: usize = 4;

/// Shows up to `limit` events. Returns them, newest first.
pub fn push(wiki: &Wiki, timeline: &Timeline, limit: usize, reply: &mut Reply) -> Vec<DatedHit> {
    let events = &timeline.events;
    let (Some(newest), Some(oldest)) = (events.first(), events.last()) else {
        reply.push(&nothing_dated(wiki));
        return Vec::new();
    };
    let layout = &wiki.project.layout;
    let undated = timeline.undated.iter().map(|path| layout.page_name(path));
    let undated = labelled("Undated, on the same subject", undated, MAX_UNDATED);
    reply.push(&format!(
        "{}, newest first, from {} back to {}:",
        count(events.len(), "item"),
        newest.day,
        oldest.day
    ));

    let kept = CUT_NOTICE_TOKENS + undated.as_deref().map_or(0, tokens::estimate);
    let mut shown = Vec::new();
    let mut pages = StatementsByPage::default();
    let mut allowances = ALLOWANCES.into_iter();
    for (position, event) in events.iter().enumerate().take(limit) {
        let room = reply.room().saturating_sub(kept);
        let hit = match (event.written, &timeline.term_weights) {
            (Written::Passage(source, lines), Some(weights)) => {
                let allowance = allowances.next().map(|usual| usual.min(room / 2));
                on_subject(wiki, source, lines, weights, allowance)
            }
            (Written::Passage(source, lines), None) => {
                let share = room / (events.len().min(limit) - position);
                news(wiki, source, lines, share.saturating_sub(NAME_TOKENS))
            }
            _ => written(wiki, event, &mut pages),
        };
        let Some(hit) = hit else { continue };
        if tokens::estimate(&hit.text) > room || !reply.try_push(&hit.text) {
            break;
        }
        let date = event.day.clone();
        shown.push(DatedHit { date, hit });
    }
    if shown.len() < events.len() {
        let rest = events.len() - shown.len();
        reply.try_push(&format!(
            "[{rest} older: raise budget, or filter by date<=]"
        ));
    }
    if let Some(undated) = undated {
        reply.try_push(&undated);
    }
    shown
}

fn nothing_dated(wiki: &Wiki) -> String {
    let sources = wiki.project.sources.values();
    let days = sources.filter_map(|source| source.document()?.date.as_ref());
    match (days.clone().min(), days.max()) {
        (Some(first), Some(last)) => {
            format!("Nothing found of those days. The documents are of {first} to {last}.")
        }
        _ => "Nothing found of those days.".to_owned(),
    }
}

/// A page, or a statement with its mark and its evidence.
fn written<'a>(wiki: &'a Wiki, event: &Event<'a>, pages: &mut StatementsByPage<'a>) -> Option<Hit> {
    let (file, lines, text) = match event.written {
        Written::Statement(file, index) => {
            let span = &file.page.statements.get(index)?.span;
            let statements = pages.of(wiki, file);
            let is_cited = statements.checked(index).is_some();
            let caveat = if is_cited { "" } else { "(uncited) " };
            let statement = statements.line(index);
            let lines = file.page.line_index.lines(span);
            (file, lines, format!(": {caveat}{statement}"))
        }
        Written::Page(file) => (file, Lines::one(1), listing::about(wiki, file)),
        Written::Passage(..) => return None,
    };
    let name = wiki.project.layout.page_name(&file.path);
    Some(Hit {
        path: file.path.clone(),
        lines,
        text: format!("- Written, {name}, {}{text}", event.day),
    })
}

/// An excerpt within `allowance`; without one, the sentence that says most of the subject.
fn on_subject(
    wiki: &Wiki,
    source: &Source,
    span: Lines,
    weights: &TermWeights,
    allowance: Option<usize>,
) -> Option<Hit> {
    let text = Text::new(wiki.project.text(source)?);
    let prose = Prose::new(text, source.path.extension());
    let marks = DriftMarks::of(wiki, &source.path);
    let excerpt = allowance.map(|allowance| prose.excerpt(span, weights, allowance));
    if let Some(excerpt) = excerpt
        && let Some(lines) = excerpt.lines()
    {
        let rows = excerpt.rows.iter().map(|row| match row {
            Row::Line(number, text) => {
                format!("\n{number} {text}{}", marks.after_row(*number, text))
            }
            Row::Gap | Row::LogArguments => "\n…".to_owned(),
        });
        return Some(passage(wiki, source, lines, &rows.collect::<String>()));
    }
    let (number, mut line) = prose.best_line(span, weights)?;
    let mut mark = marks.after_row(number, &line);
    // Under a heading or an item of an agenda stands what came of it.
    let lines = span.of(&source.document()?.markdown);
    let mut later = lines.filter(|(own, next)| *own > number && has_words(next));
    if let Some((next_number, next)) = later.next()
        && !line.ends_with(['.', '|'])
        && !line.contains(next.trim())
    {
        line = format!("{line} / {}", next.trim());
        if mark.is_empty() {
            mark = marks.after_line(next_number);
        }
    }
    let text = format!(": {}{mark}", clip(&line, MAX_LINE_CHARS));
    Some(passage(wiki, source, Lines::one(number), &text))
}

/// A document's title, and within `allowance` the first of its lines that the document before it
/// lacks: minutes repeat their frame, and what is still open.
fn news(wiki: &Wiki, source: &Source, span: Lines, allowance: usize) -> Option<Hit> {
    let document = source.document()?;
    let mut text = match &document.title {
        Some(title) if document.dated_sections.is_empty() => format!(": {title}"),
        _ => String::new(),
    };
    let mut room = allowance.min(MAX_DOCUMENT_TOKENS);
    if room >= MIN_DOCUMENT_TOKENS {
        let folder = source.path.folder();
        let neighbours = wiki
            .project
            .sources_in(&folder)
            .filter_map(Source::document);
        let earlier = neighbours.filter(|other| other.date < document.date);
        let previous = earlier.max_by_key(|other| other.date.as_deref());
        let known: FxHashSet<&str> = previous.iter().flat_map(|it| it.markdown.lines()).collect();
        let head = Frontmatter::parse(&document.markdown).span;
        let head_lines = document.markdown[head].lines().count() as u32;
        let mut lines: Vec<(u32, &str)> = span.of(&document.markdown).collect();
        lines.retain(|(number, line)| {
            let is_title = document.title.as_deref() == Some(line.trim_start_matches("# "));
            *number > head_lines
                && !is_title
                && word_count(line) >= MIN_WORDS
                && !known.contains(line)
        });
        let cost = |line: &str| tokens::estimate(&clip(line, MAX_LINE_CHARS)) + 2;
        if lines.iter().map(|(_, line)| cost(line)).sum::<usize>() > room {
            lines.retain(|(_, line)| word_count(line) >= MIN_WORDS_OF_NEWS);
        }
        let marks = DriftMarks::of(wiki, &source.path);
        for (number, line) in lines {
            let mark = marks.after_line(number);
            let Some(rest) = room.checked_sub(cost(line) + tokens::estimate(&mark)) else {
                text += "\n…";
                break;
            };
            room = rest;
            text += &format!("\n{number} {}{mark}", clip(&one_line(line), MAX_LINE_CHARS));
        }
    }
    Some(passage(wiki, source, span, &text))
}

/// Without addresses.
fn word_count(line: &str) -> usize {
    let mut count = 0;
    for piece in line
        .split_whitespace()
        .filter(|piece| !piece.contains("://"))
    {
        words::each_word(piece, |_| count += 1);
    }
    count
}

fn passage(wiki: &Wiki, source: &Source, lines: Lines, text: &str) -> Hit {
    let location = shown::location(&wiki.project, &source.path, lines);
    Hit {
        path: source.path.clone(),
        lines,
        text: format!("- {location}{text}"),
    }
}
