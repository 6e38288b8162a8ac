//! `log.md`: what was written and when. It also records the tasks that were ended by `finish`.

use super::block::with_gap;
pub use crate::model::finished;
use crate::model::{Commit, FINISHED, Project, START_OF_WRITING};
use crate::page::{Page, Section, markup};

pub struct Entry {
    pub verb: &'static str,
    pub subject: String,
    pub remark: String,
    /// The keys of the tasks that it ends.
    pub finishes: Vec<String>,
}

/// The log with `entries` added, in the form and order that it already has. Ours has a heading for
/// each day, newest first. Another tool's may run oldest first, or have a heading for each entry,
/// such as `## [2026-05-01] ingest | Title`.
pub fn with_entries(log: Option<&Page>, entries: &[Entry], today: &str) -> String {
    let items: String = entries.iter().map(Entry::list_item).collect();
    let Some(log) = log else {
        return format!("# Log\n\n## {today}\n{items}");
    };
    let dated: Vec<&Section> = log
        .sections
        .iter()
        .filter(|section| date(section).is_some())
        .collect();
    let (Some(first), Some(last)) = (dated.first(), dated.last()) else {
        return format!("{}## {today}\n{items}", with_gap(&log.text));
    };
    let hashes = "#".repeat(usize::from(first.level));

    let has_heading_per_entry = first.title.starts_with('[');
    if has_heading_per_entry {
        let sections: String = entries
            .iter()
            .map(|entry| entry.section(&hashes, today))
            .collect();
        return if date(first) <= date(last) {
            append(log, &sections)
        } else {
            insert(log, first.span.start, sections)
        };
    }

    let is_oldest_first = date(first) < date(last);
    if is_oldest_first && last.title == today {
        append(log, &items)
    } else if is_oldest_first {
        append(log, &format!("{hashes} {today}\n{items}"))
    } else if first.title == today && log.text[..first.own_text.start].ends_with('\n') {
        insert(log, first.own_text.start, items)
    } else {
        insert(
            log,
            first.span.start,
            format!("{hashes} {today}\n{items}\n"),
        )
    }
}

/// The date that a section's title starts with.
fn date(section: &Section) -> Option<&str> {
    let date = section.title.trim_start_matches('[').get(..10)?;
    date.parse::<jiff::civil::Date>().ok()?;
    Some(date)
}

fn append(log: &Page, text: &str) -> String {
    format!("{}{}\n", with_gap(&log.text), text.trim_end())
}

fn insert(log: &Page, offset: usize, text: String) -> String {
    markup::spliced(&log.text, vec![(offset..offset, text)])
}

impl Entry {
    pub fn start_of_writing(head: &Commit) -> Self {
        Self {
            verb: START_OF_WRITING,
            subject: format!("commit {}", head.short_id()),
            remark: String::new(),
            finishes: Vec::new(),
        }
    }

    /// How many lines of the project's log say just this.
    pub fn times_logged(&self, project: &Project) -> usize {
        let log = project.pages.get(&project.layout.log());
        log.map_or(0, |log| log.page.text.matches(&self.list_item()).count())
    }

    fn list_item(&self) -> String {
        let subject = markup::code(&self.subject);
        format!("- {} {subject}{}\n", self.verb, self.suffix())
    }

    fn section(&self, hashes: &str, today: &str) -> String {
        let verb = self.verb;
        let subject = markup::escape(&self.subject);
        let heading = format!("{hashes} [{today}] {} | {subject}", verb.to_lowercase());
        format!("{heading}\n\n- {verb}{}\n\n", self.suffix())
    }

    /// The remark, and a comment with the keys of what it ends.
    fn suffix(&self) -> String {
        let mut text = String::new();
        if !self.remark.is_empty() {
            text += &format!(": {}", markup::escape(&self.remark));
        }
        if !self.finishes.is_empty() {
            text += &format!(" {FINISHED}{} -->", self.finishes.join(" "));
        }
        text
    }
}
