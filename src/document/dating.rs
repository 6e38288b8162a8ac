//! Finds a document's date where its writers keep it, and the dates of its sections.

use jiff::civil::Date;

use super::Document;
use crate::base::dates::{self, Written};
use crate::base::{Lines, RelPath};
use crate::page::{Frontmatter, markup};

/// How many lines with words count as the top of a document.
const TOP_LINES: usize = 10;
/// A longer line is a sentence, whose date may be of anything.
const MAX_LINE_BYTES: usize = 160;
/// An entry's own headings, such as `Actions`, may be on its level.
const MAX_HEADINGS_PER_ENTRY: usize = 3;
/// The last word of a label such as `Meeting date:`.
const LABELS: &str = "date dated datum fecha data dato дата 日付 日時 日期 날짜 sent held when published posted created";
/// `Due date:` is not the document's.
const OTHER_DATES: &str = "due next end start release launch target expiry review delivery birth";

/// The dates that a format's reader found beside the text.
#[derive(Default)]
pub struct Clues {
    /// What the writer gave as the date: in a mail's header, or in frontmatter.
    pub stated: Option<Written>,
    /// When the file was made, saved or fetched.
    pub saved: Option<Written>,
}

/// A heading that opens with a date, such as `## Meeting of 4 March 2026`.
struct DatedHeading {
    level: usize,
    line: u32,
    day: String,
    words_before: usize,
}

/// Sets the dates of a document whose markdown is complete.
pub fn date(document: &mut Document, path: &RelPath, clues: Clues) {
    if !document.dated_sections.is_empty() && clues.stated.is_none() {
        // A mailbox or an archive is as new as its newest entry, whatever its name.
        document.date = document
            .dated_sections
            .iter()
            .map(|(_, day)| day)
            .max()
            .cloned();
        return;
    }
    let mut written = dates::first(path.name()).or(clues.stated);
    let month_end = if written.is_none() {
        dates::end_of_month(path.name())
    } else {
        None
    };
    let mut sections = dated_sections(&document.markdown, month_end);
    if let Some(own) = &written {
        // Later ones are plans, and not entries.
        sections.retain(|(_, day)| *day <= own.day);
    } else if sections.is_empty() {
        written = at_top(&document.markdown)
            .or_else(|| dates::first(path.folder_str()))
            .or_else(|| with_year_of_folder(path))
            .or_else(|| within_month(clues.saved, month_end));
    } else if let Some(own) = at_top(&document.markdown)
        && sections.iter().all(|(_, day)| *day > own.day)
    {
        sections.clear();
        written = Some(own);
    }
    document.date = match &written {
        Some(written) => Some(written.day.clone()),
        None => sections.iter().map(|(_, day)| day).max().cloned(),
    };
    document.swapped_date = written.and_then(|written| written.swapped);
    document.dated_sections = sections;
}

/// `2025/board-04-30.md`.
fn with_year_of_folder(path: &RelPath) -> Option<Written> {
    let year = path.folder_str().rsplit('/').find_map(dates::year)?;
    let mut numbers = path
        .stem()
        .split(|c: char| !c.is_ascii_digit())
        .filter(|it| !it.is_empty());
    let (Some(month), Some(day), None) = (numbers.next(), numbers.next(), numbers.next()) else {
        return None;
    };
    // `v1.2` is no day, and `03.11` has its day first.
    if month.len() != 2 || day.len() != 2 || !path.stem().contains(&format!("{month}-{day}")) {
        return None;
    }
    // `01-02` may be either of two days, or a lesson's number.
    if month > "12" || day <= "12" {
        return None;
    }
    dates::first(&format!("{year}-{month}-{day}"))
}

/// A file that is named for a month is of its last day, unless it was saved in that month.
fn within_month(saved: Option<Written>, month_end: Option<Date>) -> Option<Written> {
    let Some(end) = month_end else {
        return saved;
    };
    let month = end.strftime("%Y-%m").to_string();
    let saved = saved.filter(|saved| saved.day.starts_with(&month));
    saved.or_else(|| dates::first(&end.to_string()))
}

/// `## March 4` takes its year from the file's name, unless that makes it a day still to come.
fn in_heading(title: &str, month_end: Option<Date>) -> Option<Written> {
    dates::first(title).or_else(|| {
        let end = month_end?;
        let written = dates::first(&format!("{} {}", title.trim_end(), end.year()))?;
        (written.day <= end.to_string()).then_some(written)
    })
}

/// Whether a heading only says when, as `November` and `March 4, 2026` do.
pub fn is_only_a_time(heading: &str) -> bool {
    let is_ordinal = |word: &str| matches!(word, "st" | "nd" | "rd" | "th" | "er");
    words(heading).all(|word| is_ordinal(word) || dates::month(word).is_some())
}

/// The date of a labelled line, else of the title, else of a line that holds little more.
fn at_top(markdown: &str) -> Option<Written> {
    let body = &markdown[Frontmatter::parse(markdown).span.end..];
    let lines = body.lines().filter(|line| !line.trim().is_empty());
    let mut unlabelled = None;
    for (index, line) in lines.take(TOP_LINES).enumerate() {
        if line.len() > MAX_LINE_BYTES {
            continue;
        }
        let Some(written) = dates::first(line) else {
            continue;
        };
        let before = line[..written.span.start].to_lowercase();
        let (label, rest) = before.split_once([':', '：']).unwrap_or((&before, ""));
        let label: Vec<&str> = words(label).collect();
        if is_label(&label) && words(rest).count() <= 3 {
            return Some(written);
        }
        let is_sentence = line.trim_end().ends_with('.');
        let is_title = index == 0 && !is_sentence;
        // `Tuesday, 4 March 2026`, or `Paris, le 4 mars 2026`.
        let stands_alone = (label.is_empty() || (label.len() <= 3 && before.contains(',')))
            && words(&line[written.span.end..]).count() <= 3
            && !line.starts_with('|');
        if is_title || stands_alone {
            unlabelled.get_or_insert(written);
        }
    }
    unlabelled
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphabetic());
    words.filter(|word| !word.is_empty())
}

fn is_label(label: &[&str]) -> bool {
    let has_any_of = |list: &str| list.split(' ').any(|known| label.contains(&known));
    label.len() <= 4 && has_any_of(LABELS) && !has_any_of(OTHER_DATES)
}

/// The entries of running notes or of a mailbox. Each lasts until the next, or a higher heading.
fn dated_sections(markdown: &str, month_end: Option<Date>) -> Vec<(Lines, String)> {
    let mut headings: Vec<(usize, u32)> = Vec::new();
    let mut dated: Vec<DatedHeading> = Vec::new();
    let mut last_line = 0;
    for (line, text) in (1..).zip(markdown.lines()) {
        last_line = line;
        let title = text.trim_start_matches('#');
        let level = text.len() - title.len();
        if level == 0 || !title.starts_with(' ') {
            continue;
        }
        headings.push((level, line));
        if let Some(written) = in_heading(title, month_end)
            && let Some(before) = title.get(..written.span.start)
            && words(before).count() <= 3
        {
            dated.push(DatedHeading {
                level,
                line,
                day: written.day,
                words_before: words(before).count(),
            });
        }
    }
    if dated.len() < 2 {
        return Vec::new();
    }
    let code = markup::code_blocks(markdown);
    let is_code = |line: u32| {
        let started = code.partition_point(|block| block.first <= line);
        code[..started].last().is_some_and(|it| it.contains(line))
    };
    headings.retain(|(_, line)| !is_code(*line));
    dated.retain(|heading| !is_code(heading.line));

    // Among many headings with no date, `Update from the 2026-03-04 board meeting` only mentions a day.
    for level in 1..=6 {
        let all = headings.iter().filter(|it| it.0 == level).count();
        let with_date = dated.iter().filter(|it| it.level == level).count();
        if all > with_date * MAX_HEADINGS_PER_ENTRY {
            dated.retain(|it| it.level != level || it.words_before <= 1);
        }
    }

    // A dated title may stand above the entries, so they are on the first level that has several.
    let has_several = |level: &usize| dated.iter().filter(|it| it.level == *level).count() > 1;
    let Some(level) = (1..=6).find(has_several) else {
        return Vec::new();
    };
    dated.retain(|heading| heading.level == level);
    let mut ends: Vec<u32> = dated.iter().map(|heading| heading.line).collect();
    ends.extend(headings.iter().filter(|it| it.0 < level).map(|it| it.1));
    ends.sort_unstable();
    let section = |heading: DatedHeading| {
        let next = ends.get(ends.partition_point(|line| *line <= heading.line));
        let last = next.map_or(last_line, |line| line - 1);
        (Lines::new(heading.line, last), heading.day)
    };
    dated.into_iter().map(section).collect()
}
