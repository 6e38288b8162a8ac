//! `log.md`: what was written and when. It also records the tasks that were ended without writing.

use std::collections::BTreeSet;

use super::block::with_gap;
use crate::model::Project;
use crate::page::{Page, markup};

const FINISHED: &str = "<!-- wikic:finished ";

pub struct Entry {
    pub verb: &'static str,
    pub subject: String,
    pub remark: String,
    /// The keys of the tasks that it ends.
    pub finishes: Vec<String>,
}

pub fn finished(project: &Project) -> BTreeSet<&str> {
    let text = project
        .pages
        .get(&project.layout.log())
        .map_or("", |it| &it.page.text);
    text.match_indices(FINISHED)
        .filter(|(at, _)| !text[..*at].ends_with('\\'))
        .filter_map(|(at, _)| text[at + FINISHED.len()..].split(' ').next())
        .collect()
}

fn date_in(title: &str) -> Option<&str> {
    title
        .trim_start_matches('[')
        .get(..10)
        .filter(|it| it.parse::<jiff::civil::Date>().is_ok())
}

/// The log with `entries` added, in the form and order that it already has.
pub fn with_entries(log: Option<&Page>, entries: &[Entry], today: &str) -> String {
    let ending = |it: &Entry| {
        let remark = if it.remark.is_empty() {
            String::new()
        } else {
            format!(": {}", markup::escape(&it.remark))
        };
        it.finishes
            .iter()
            .fold(remark, |text, key| format!("{text} {FINISHED}{key} -->"))
    };
    let lines: String = entries
        .iter()
        .map(|it| {
            format!(
                "- {} {}{}\n",
                it.verb,
                markup::code(&it.subject),
                ending(it)
            )
        })
        .collect();
    let Some(log) = log else {
        return format!("# Log\n\n## {today}\n{lines}");
    };
    let dated: Vec<_> = log
        .sections
        .iter()
        .filter_map(|it| Some((date_in(&it.title)?, it)))
        .collect();
    let (Some((first_date, first)), Some((last_date, last))) = (dated.first(), dated.last()) else {
        return format!("{}## {today}\n{lines}", with_gap(&log.text));
    };
    let (hashes, is_bracketed) = (
        "#".repeat(usize::from(first.level)),
        first.title.starts_with('['),
    );
    let is_oldest_first = first_date < last_date || (first_date == last_date && is_bracketed);
    let (at, new) = if is_bracketed {
        let headed = entries.iter().map(|it| {
            format!(
                "{hashes} [{today}] {} | {}\n\n- {}{}\n\n",
                it.verb.to_lowercase(),
                markup::escape(&it.subject),
                it.verb,
                ending(it)
            )
        });
        (
            if is_oldest_first {
                log.text.len()
            } else {
                first.span.start
            },
            headed.collect(),
        )
    } else if is_oldest_first {
        (
            log.text.len(),
            if last.title == today {
                lines
            } else {
                format!("{hashes} {today}\n{lines}")
            },
        )
    } else if first.title == today && log.text[..first.own_text.start].ends_with('\n') {
        return markup::spliced(
            &log.text,
            vec![(first.own_text.start..first.own_text.start, lines)],
        );
    } else {
        (first.span.start, format!("{hashes} {today}\n{lines}\n"))
    };
    if at == log.text.len() {
        with_gap(&log.text) + new.trim_end() + "\n"
    } else {
        markup::spliced(&log.text, vec![(at..at, new)])
    }
}
