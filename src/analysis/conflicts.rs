//! Statements on different pages that may contradict each other: one subject, different numbers or dates.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Wiki;
use super::overlap::shared;
use crate::base::{Digest, RelPath, words};
use crate::model::PageFile;

/// How a writer marks a contradiction that is confirmed and not yet resolved.
pub const CALLOUT: &str = "[!contradiction]";
const NUMBERS: [&str; 13] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve",
];
const DATES: [&str; 19] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
    "Sunday",
];
/// A statement with one of these is history, and may differ from today's.
const PAST: [&str; 7] = [
    "previously",
    "formerly",
    "superseded",
    "earlier",
    "originally",
    "used to",
    CALLOUT,
];
/// A word that more statements share names no subject.
const MOST_SHARERS: usize = 40;

/// Each side is a page and the index of a statement in it.
pub struct Conflict {
    pub sides: [(RelPath, usize); 2],
    /// Of both statements' words.
    pub digest: Digest,
}

impl Conflict {
    pub fn pages(&self) -> Vec<RelPath> {
        self.sides.iter().map(|(path, _)| path.clone()).collect()
    }
}

struct Claim<'a> {
    file: &'a PageFile,
    index: usize,
    subject: Vec<u32>,
    values: BTreeSet<String>,
}

fn claim(file: &PageFile, index: usize) -> Option<Claim<'_>> {
    let text = &file.page.statements.get(index)?.words;
    let (mut subject, mut values) = (String::new(), BTreeSet::new());
    for word in text
        .split(|c: char| !c.is_alphanumeric() && !".-_,".contains(c))
        .map(|word| word.trim_matches(['.', '-', ',']))
    {
        match NUMBERS.iter().position(|it| it.eq_ignore_ascii_case(word)) {
            Some(number) => _ = values.insert(number.to_string()),
            None if word.starts_with(|c: char| c.is_ascii_digit()) || DATES.contains(&word) => {
                values.insert(word.replace(',', ""));
            }
            None => subject.extend([word, " "]),
        }
    }
    let is_current =
        || !text.starts_with('|') && !PAST.iter().any(|word| text.to_lowercase().contains(word));
    (!values.is_empty() && is_current())
        .then(|| Claim {
            file,
            index,
            subject: words::hashed_stems(&subject),
            values,
        })
        .filter(|it| it.subject.len() >= 2)
}

pub fn find(wiki: &Wiki) -> Vec<Conflict> {
    let claims: Vec<Claim> = wiki
        .project
        .content_pages()
        .flat_map(|file| (0..file.page.statements.len()).filter_map(|index| claim(file, index)))
        .collect();
    let mut sharers: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
    claims.iter().enumerate().for_each(|(at, claim)| {
        claim
            .subject
            .iter()
            .for_each(|&term| sharers.entry(term).or_default().push(at))
    });
    let mut conflicts = Vec::new();
    for (at, ours) in claims.iter().enumerate() {
        let mut groups: Vec<&Vec<usize>> = ours
            .subject
            .iter()
            .filter_map(|term| sharers.get(term))
            .filter(|it| (2..=MOST_SHARERS).contains(&it.len()))
            .collect();
        groups.sort_by_key(|group| group.len());
        let others: BTreeSet<usize> = groups
            .into_iter()
            .take(3)
            .flatten()
            .copied()
            .filter(|&other| other > at)
            .collect();
        for theirs in others
            .into_iter()
            .map(|other| &claims[other])
            .filter(|it| it.file.path != ours.file.path)
        {
            let common = shared(&ours.subject, &theirs.subject);
            let has_one_subject = common >= 2
                && common * 10 >= (ours.subject.len() + theirs.subject.len() - common) * 6;
            if has_one_subject
                && !ours.values.is_subset(&theirs.values)
                && !theirs.values.is_subset(&ours.values)
                && !is_marked(wiki, ours.file, theirs.file)
            {
                let digest = Digest::of_parts(
                    [ours, theirs].map(|it| &it.file.page.statements[it.index].words),
                );
                conflicts.push(Conflict {
                    sides: [ours, theirs].map(|it| (it.file.path.clone(), it.index)),
                    digest,
                });
            }
        }
    }
    conflicts
}

/// Each contradiction that a page marks: its offset, and the pages that it links to.
pub fn marked(wiki: &Wiki, file: &PageFile) -> Vec<(usize, Vec<RelPath>)> {
    let page = &file.page;
    let starts = page
        .statements
        .iter()
        .filter(|it| it.words.starts_with(CALLOUT))
        .map(|it| it.span.start);
    let linked = |start: usize| {
        let end = page.text[start..]
            .find("\n\n")
            .map_or(page.text.len(), |length| start + length);
        page.written_links()
            .filter(|it| (start..end).contains(&it.span.start))
            .filter_map(|it| wiki.links().resolve(&wiki.project, &file.path, it))
            .collect()
    };
    starts.map(|start| (start, linked(start))).collect()
}

pub fn marks(wiki: &Wiki, file: &PageFile, other: &RelPath) -> bool {
    marked(wiki, file)
        .iter()
        .any(|(_, linked)| linked.contains(other))
}

fn is_marked(wiki: &Wiki, a: &PageFile, b: &PageFile) -> bool {
    marks(wiki, a, &b.path) && marks(wiki, b, &a.path)
}
