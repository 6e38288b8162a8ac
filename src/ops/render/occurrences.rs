//! The occurrences of a string as text.

use super::line::CUT_NOTICE_TOKENS;
use super::{Line, labelled};
use crate::analysis::Wiki;
use crate::authoring::marks::DriftMarks;
use crate::base::text::{clip, count, list};
use crate::base::tokens;
use crate::model::Role;
use crate::retrieval::occurrences::{BulkMatches, FileMatches, Occurrences};

const MAX_LINE_CHARS: usize = 110;
const MAX_LINE_NUMBERS: usize = 30;

/// For which files the matching lines are quoted. The others get only line numbers.
#[derive(Clone, Copy)]
enum Quote {
    All,
    Code,
    None,
}

pub const GROUPS: [(&str, &[Role]); 7] = [
    ("Code", &[Role::Code]),
    ("Tests", &[Role::Test]),
    ("Examples", &[Role::Example]),
    ("Docs", &[Role::Docs, Role::Document]),
    ("Other files", &[Role::Other]),
    ("Generated", &[Role::Generated]),
    ("Vendored", &[Role::Vendored]),
];

/// Quotes as many of the lines as `room` allows.
pub fn lines(wiki: &Wiki, found: &Occurrences, room: usize) -> Vec<Line> {
    if found.files.is_empty() && found.pages.is_empty() && found.other_cases.is_empty() {
        return absence(found);
    }
    // A line takes several tokens, so longer lists are not even tried.
    for (quote, max_lines) in [(Quote::All, 200), (Quote::Code, 500)] {
        if line_count(&found.files) + line_count(&found.other_cases) >= max_lines {
            continue;
        }
        let lines = listing(wiki, found, quote);
        let cost: usize = lines
            .iter()
            .map(|line| tokens::estimate(&line.text) + 1)
            .sum();
        if cost + CUT_NOTICE_TOKENS < room {
            return lines;
        }
    }
    listing(wiki, found, Quote::None)
}

fn line_count(files: &[FileMatches]) -> usize {
    files.iter().map(|file| file.lines.len()).sum()
}

fn absence(found: &Occurrences) -> Vec<Line> {
    let text = clip(found.text, 80);
    match in_bulk(&found.bulk) {
        Some(bulk) => vec![
            Line::plain(format!("\"{text}\" is in no file that is read.")),
            Line::plain(bulk),
        ],
        None => vec![Line::plain(format!(
            "Nothing found: \"{text}\" occurs nowhere as whole words{}.",
            installed_caveat(found)
        ))],
    }
}

fn listing(wiki: &Wiki, found: &Occurrences, quote: Quote) -> Vec<Line> {
    let mut lines = vec![Line::plain(summary(found))];
    for (title, roles) in GROUPS {
        let files: Vec<&FileMatches> = found
            .files
            .iter()
            .filter(|file| roles.contains(&file.source.role))
            .collect();
        if !files.is_empty() {
            lines.push(Line::plain(format!("{title}:")));
        }
        for file in files {
            lines.extend(file_lines(wiki, file, quote));
        }
    }
    let pages = found
        .pages
        .iter()
        .map(|path| wiki.project.layout.page_name(path));
    lines.extend(labelled("Wiki pages", pages, 10).map(Line::plain));
    if !found.other_cases.is_empty() {
        lines.push(Line::plain("In another letter case:"));
    }
    for file in &found.other_cases {
        lines.extend(file_lines(wiki, file, quote));
    }
    lines
}

pub fn summary(found: &Occurrences) -> String {
    if found.files.is_empty() && found.is_complete && found.bulk.is_empty() {
        return format!(
            "No source has \"{}\" as it is typed{}.",
            clip(found.text, 80),
            installed_caveat(found)
        );
    }
    let completeness = match in_bulk(&found.bulk) {
        _ if !found.is_complete => "; there may be more".to_owned(),
        Some(bulk) => format!(". {bulk}"),
        None => format!("; these are all{}", installed_caveat(found)),
    };
    format!(
        "\"{}\" occurs on {} in {}{completeness}.",
        clip(found.text, 80),
        count(line_count(&found.files), "line"),
        count(found.files.len(), "file")
    )
}

fn file_lines(wiki: &Wiki, file: &FileMatches, quote: Quote) -> Vec<Line> {
    let path = &file.source.path;
    let is_quoted = match quote {
        Quote::All => true,
        Quote::Code => file.source.role == Role::Code,
        Quote::None => false,
    };
    if !is_quoted {
        let numbers = list(file.lines.iter().map(|line| line.number), MAX_LINE_NUMBERS);
        let first = file.lines.first().map_or(1, |line| line.number);
        return vec![Line::at(path, first, format!("- {path}:{numbers}"))];
    }
    let marks = DriftMarks::of(wiki, path);
    let mut lines = Vec::new();
    for line in &file.lines {
        let text = format!(
            "- {path}:{} {}{}",
            line.number,
            clip(&line.text, MAX_LINE_CHARS),
            marks.after_line(line.number)
        );
        lines.push(Line::at(path, line.number, text));
    }
    lines
}

fn installed_caveat(found: &Occurrences) -> &'static str {
    if found.skips_installed {
        ", installed packages aside"
    } else {
        ""
    }
}

/// `None` if there is nothing to say of the files that are not indexed.
pub(super) fn in_bulk(bulk: &BulkMatches) -> Option<String> {
    if bulk.is_empty() {
        return None;
    }
    let mut parts = Vec::new();
    if !bulk.found.is_empty() {
        let places = bulk.found.iter().map(|found| {
            let reason = found.why_left_out.split(':').next().unwrap_or_default();
            format!("{}:{} ({reason})", found.path, found.line)
        });
        parts.push(list(places, 5));
    }
    if bulk.unsearched > 0 {
        parts.push(format!("{} more were not searched", bulk.unsearched));
    }
    Some(format!("In files that are not read: {}", parts.join("; ")))
}
