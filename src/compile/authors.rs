//! Who made each change. The log holds it, so it travels with the wiki and needs no git:
//!
//! ``- Edited `concepts/retries` [by Ana, with claude-code] <!-- wikic:said 1f0c2a9b -->``
//!
//! A writer's own words are escaped in the log, so they cannot sign for someone else.

use std::collections::BTreeSet;

use crate::base::text::{clip, list, one_line};
use crate::base::{Digest, RelPath};
use crate::model::Project;
use crate::page::markup;

const BY: &str = " [by ";
const WITH: &str = " [with ";
const AND_WITH: &str = ", with ";
/// Starts the comment that holds a fingerprint of each statement that the change brought.
const SAID: &str = " <!-- wikic:said ";
const MAX_NAME_CHARS: usize = 60;
const MAX_WRITERS_SHOWN: usize = 4;

/// One line of the log.
pub struct Logged<'a> {
    pub day: &'a str,
    pub verb: &'a str,
    pub subject: &'a str,
    /// What follows the subject: the remark and the signature.
    rest: &'a str,
}

/// Who had a hand in one page.
#[derive(Default)]
pub struct PageAuthors<'a> {
    /// The first writer first.
    writers: Vec<&'a str>,
    /// Someone whom the log does not name wrote on it too.
    is_partly_unsigned: bool,
    /// The person and the day.
    last_confirmed: Option<(&'a str, &'a str)>,
}

/// What ends a line of the log. Empty if nobody is known.
pub fn signature(person: Option<&str>, agent: Option<&str>) -> String {
    let plain = |name: Option<&str>| name.map(plain_name).filter(|name| !name.is_empty());
    match (plain(person), plain(agent)) {
        (Some(person), Some(agent)) => format!("{BY}{person}{AND_WITH}{agent}]"),
        (Some(person), None) => format!("{BY}{person}]"),
        (None, Some(agent)) => format!("{WITH}{agent}]"),
        (None, None) => String::new(),
    }
}

/// A name with nothing in it that reads as markup, or as the end of a name.
pub fn plain_name(name: &str) -> String {
    let name = name.replace(|c| "[]<>{}`|\\%,\"".contains(c), " ");
    clip(&one_line(&name), MAX_NAME_CHARS)
}

/// What follows a signature, to tie statements to it wherever they move.
pub fn claim(fingerprints: &BTreeSet<String>) -> String {
    if fingerprints.is_empty() {
        return String::new();
    }
    let fingerprints: Vec<&str> = fingerprints.iter().map(String::as_str).collect();
    format!("{SAID}{} -->", fingerprints.join(" "))
}

pub fn fingerprint(words: &str) -> String {
    Digest::of(words).short(8)
}

/// A line of the log without what is there for wikic alone.
pub fn visible(line: &str) -> &str {
    line.split(" <!-- wikic:").next().unwrap_or(line)
}

/// The log's entries, newest first.
pub fn entries(project: &Project) -> Vec<Logged<'_>> {
    let Some(log) = project.pages.get(&project.layout.log()) else {
        return Vec::new();
    };
    let mut entries = Vec::new();
    let (mut day, mut subject_of_heading) = ("", "");
    for line in log.page.text.lines() {
        if line.starts_with('#') {
            let title = line.trim_start_matches(['#', ' ', '[']);
            day = title.get(..10).unwrap_or_default();
            subject_of_heading = title.split_once(" | ").map_or("", |(_, subject)| subject);
        } else if let Some(mut entry) = Logged::parse(line) {
            entry.day = day;
            if entry.subject.is_empty() {
                entry.subject = subject_of_heading;
            }
            entries.push(entry);
        }
    }
    if let [first, .., last] = &entries[..]
        && (first.day < last.day || (first.day == last.day && !subject_of_heading.is_empty()))
    {
        entries.reverse();
    }
    entries
}

/// Those of the page, under its present name and under those that it had.
pub fn of_page<'a>(project: &'a Project, path: &RelPath) -> PageAuthors<'a> {
    let mut names = vec![project.layout.page_name(path).to_owned()];
    let mut authors = PageAuthors::default();
    let mut first_verb = "";
    for entry in entries(project) {
        let position = names.iter().position(|name| name == entry.subject);
        match (entry.verb, position) {
            // What was logged before is about another page of that name.
            ("Moved" | "Merged" | "Deleted", Some(position)) => drop(names.remove(position)),
            ("Moved" | "Merged", None) if names.contains(&entry.destination()) => {
                names.push(entry.subject.to_owned());
            }
            ("Confirmed", Some(_)) if authors.last_confirmed.is_none() => {
                authors.last_confirmed = entry.person().map(|person| (person, entry.day));
            }
            ("Confirmed" | "Finished", _) | (_, None) => {}
            (_, Some(_)) => {
                first_verb = entry.verb;
                let Some(person) = entry.person() else {
                    authors.is_partly_unsigned = true;
                    continue;
                };
                authors.writers.retain(|writer| *writer != person);
                authors.writers.insert(0, person);
            }
        }
    }
    // It was typed in an editor.
    authors.is_partly_unsigned |= first_verb == "Edited";
    authors
}

impl PageAuthors<'_> {
    /// Such as "written by Ana, Bo; last confirmed by Cy on 2026-05-01".
    pub fn summary(&self) -> Option<String> {
        let mut parts = Vec::new();
        if !self.writers.is_empty() {
            let writers = list(&self.writers, MAX_WRITERS_SHOWN);
            let part = if self.is_partly_unsigned {
                " in part"
            } else {
                ""
            };
            parts.push(format!("written{part} by {writers}"));
        }
        if let Some((person, day)) = self.last_confirmed {
            parts.push(format!("last confirmed by {person} on {day}"));
        }
        (!parts.is_empty()).then(|| parts.join("; "))
    }
}

impl<'a> Logged<'a> {
    /// It has no day, and no subject if the line names none.
    pub fn parse(line: &'a str) -> Option<Self> {
        let item = line.strip_prefix("- ")?;
        let verb_end = item.find(['`', ':', '[', '<']).unwrap_or(item.len());
        let verb = item[..verb_end].trim_end();
        let rest = &item[verb.len()..];
        let quoted = rest.strip_prefix(" `").and_then(|it| it.split_once('`'));
        let (subject, rest) = quoted.unwrap_or(("", rest));
        Some(Self {
            day: "",
            verb,
            subject,
            rest,
        })
    }

    pub fn is_signed(&self) -> bool {
        self.rest.contains(BY) || self.rest.contains(WITH)
    }

    pub fn person(&self) -> Option<&'a str> {
        let (_, signed) = self.rest.split_once(BY)?;
        signed.split([',', ']']).next()
    }

    /// The fingerprints of the statements that the change brought.
    pub fn said(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let claimed = self.rest.split_once(SAID).map_or("", |(_, rest)| rest);
        claimed.split(' ').take_while(|word| *word != "-->")
    }

    /// Where a page was moved or merged to.
    fn destination(&self) -> String {
        let remark = self.rest.trim_start_matches(": to ");
        markup::unescape(remark.split(" [").next().unwrap_or_default())
    }
}
