//! The second half of a digest: the statements that are to be kept or superseded.
//!
//! A statement is compared in the digest of the newer document. If that was closed before the
//! statement was written, as when a document arrives late, then in the digest of its own.
//! If that is closed too, a digest that is still open takes it. Scores drift as documents come in,
//! which must not open a finished digest again.
//!
//! A statement that only a later statement speaks of is worth no call of its own. It keeps its mark
//! until the next digest, whichever that is, has room for it.

use std::collections::BTreeSet;

use super::Portion;
use crate::analysis::newer::{self, Pair, Passage, closing_key};
use crate::analysis::{Wiki, dates};
use crate::base::text::{clip, fenced, one_line};
use crate::base::{Digest, RelPath};
use crate::evidence::Record;
use crate::model::PageFile;

/// A task's stamp has this many digits for each statement that it shows: enough that no other passes for it.
pub const STAMP_DIGITS: usize = 8;
const MAX_STATEMENT_CHARS: usize = 300;
const MAX_PASSAGE_CHARS: usize = 600;
const MAX_PASSAGES: usize = 3;

/// A document, and the index of one of its parts.
pub type Part = (RelPath, usize);

/// A statement, with those of its pairs that one task settles.
pub struct Comparison<'a> {
    pub file: &'a PageFile,
    pub statement: usize,
    /// Newest first, near misses included.
    pub pairs: Vec<Pair<'a>>,
}

fn all_pairs(wiki: &Wiki) -> impl Iterator<Item = Pair<'_>> {
    let pages = wiki.project.content_pages();
    pages.flat_map(move |file| newer::pairs(wiki, file))
}

/// Whether a digest is not done while this pair of it is open.
pub fn is_required(pair: &Pair) -> bool {
    pair.is_related() && pair.later.is_none()
}

/// The parts whose digests lack a comparison.
pub fn unfinished_parts(wiki: &Wiki) -> BTreeSet<Part> {
    required_pairs(wiki).map(|(part, _)| part).collect()
}

/// How many of the statements that a digest requires are left, when those that `is_settled` are not.
pub fn count_required(wiki: &Wiki, portion: &Portion, is_settled: impl Fn(&str) -> bool) -> usize {
    let mut statements = BTreeSet::new();
    for (
        (path, part),
        Pair {
            file, statement, ..
        },
    ) in required_pairs(wiki)
    {
        if portion.has_part(&path, part) && !is_settled(&file.page.statements[statement].words) {
            statements.insert((&file.path, statement));
        }
    }
    statements.len()
}

/// Each with the part whose digest settles it.
fn required_pairs(wiki: &Wiki) -> impl Iterator<Item = (Part, Pair<'_>)> {
    let last_open = last_open_part(wiki);
    let pages = wiki.project.content_pages();
    let pairs = pages.flat_map(move |file| newer::pairs_with_passages(wiki, file));
    pairs
        .filter(is_required)
        .map(move |pair| (owner(wiki, &pair, last_open.as_ref()), pair))
}

/// What a task's stamp has for a statement with these words.
pub fn stamp(words: &str) -> String {
    Digest::of(words).short(STAMP_DIGITS)
}

/// Summaries' reports come last. Otherwise those that it requires come first, and then the closest.
pub fn of_portion<'a>(wiki: &'a Wiki, portion: &Portion) -> Vec<Comparison<'a>> {
    let mut all: Vec<Comparison> = Vec::new();
    let last_open = last_open_part(wiki);
    for pair in all_pairs(wiki) {
        if pair.later.is_none() {
            let (path, part) = owner(wiki, &pair, last_open.as_ref());
            if !portion.has_part(&path, part) {
                continue;
            }
        }
        match all.last_mut() {
            Some(last) if last.file.path == pair.file.path && last.statement == pair.statement => {
                last.pairs.push(pair);
            }
            _ => all.push(Comparison {
                file: pair.file,
                statement: pair.statement,
                pairs: vec![pair],
            }),
        }
    }
    all.sort_by(|left, right| {
        let required_first = right.is_required().cmp(&left.is_required());
        let reports_last = left.is_report().cmp(&right.is_report());
        let closest_first = right.score().total_cmp(&left.score());
        reports_last.then(required_first).then(closest_first)
    });
    all
}

/// The part whose digest settles a pair.
fn owner(wiki: &Wiki, pair: &Pair, last_open: Option<&Part>) -> Part {
    let is_open = |passage: &Passage| !wiki.is_finished(&closing_key(passage.part_digest));
    let newer = (pair.passage.path.clone(), pair.passage.part);
    if is_open(pair.passage) {
        return newer;
    }
    let checks = wiki.checker.check(&wiki.project, pair.file);
    let own = checks.iter().filter(|it| it.statement == pair.statement);
    let citations = own.flat_map(|it| &it.citations);
    let mut cited = citations.filter_map(|check| Passage::cited_by(&wiki.project, check));
    match (cited.next(), last_open) {
        (Some(own), _) if is_open(&own) => (own.path, own.part),
        (_, Some(open)) => open.clone(),
        (Some(own), None) => (own.path, own.part),
        (None, None) => newer,
    }
}

/// Of the parts whose digest is not closed, the one that is digested last.
fn last_open_part(wiki: &Wiki) -> Option<Part> {
    let open = wiki.project.documents().filter_map(|source| {
        let document = source.document()?;
        let mut digests = document.part_digests.iter();
        let index = digests.rposition(|digest| !wiki.is_finished(&closing_key(*digest)))?;
        Some((document.date.as_deref(), &source.path, index))
    });
    open.max().map(|(_, path, index)| (path.clone(), index))
}

impl<'a> Comparison<'a> {
    /// False if it has only near misses, which no writer is asked about.
    pub fn is_due(&self) -> bool {
        self.pairs.iter().any(Pair::is_related)
    }

    pub fn is_required(&self) -> bool {
        self.pairs.iter().any(is_required)
    }

    /// Whether it only reports what a document said on its day, which later ones seldom change.
    fn is_report(&self) -> bool {
        self.file.is_summary() && !self.file.page.statements[self.statement].is_passing()
    }

    /// Whether the statement was written from this text as it is now.
    pub fn is_written_from(&self, wiki: &Wiki, portion: &Portion) -> bool {
        let hash = Record::hash_file(portion.source.digest);
        let checks = wiki.checker.check(&wiki.project, self.file);
        let own = checks.iter().filter(|it| it.statement == self.statement);
        own.flat_map(|it| &it.citations).any(|check| {
            let record = check.citation.record.as_ref();
            record.is_some_and(|it| it.file.as_ref() == Some(&hash))
                && check
                    .lines
                    .is_some_and(|lines| portion.lines().contains(lines.first))
        })
    }

    pub fn words(&self) -> &'a str {
        &self.file.page.statements[self.statement].words
    }

    pub fn keys(&self) -> impl Iterator<Item = String> {
        self.pairs.iter().flat_map(Pair::keys)
    }

    pub fn stamp(&self) -> String {
        stamp(self.words())
    }

    fn score(&self) -> f64 {
        self.pairs.iter().map(|pair| pair.score).fold(0.0, f64::max)
    }

    /// The newest pair that speaks of it and the closest others, of those with a later statement or
    /// of those without.
    fn closest(&self, are_written: bool) -> Vec<Pair<'a>> {
        let mut pairs = self.pairs.clone();
        pairs.retain(|pair| pair.is_related() && pair.later.is_some() == are_written);
        if let [_, others @ ..] = &mut pairs[..] {
            others.sort_by(|left, right| right.score.total_cmp(&left.score));
        }
        pairs.truncate(MAX_PASSAGES);
        pairs
    }

    /// A piece of material. It quotes no passage that `is_in_view` holds of: a writer who is pointed
    /// to one line overlooks the news in the next.
    pub fn piece(
        &self,
        wiki: &Wiki,
        number: usize,
        is_in_view: impl Fn(&Passage) -> bool,
    ) -> String {
        let project = &wiki.project;
        let page = project.layout.page_name(&self.file.path);
        let day = dates::of_statement_or_page(wiki, self.file, self.statement).unwrap_or_default();
        let words = clip(self.words(), MAX_STATEMENT_CHARS);
        let mut piece = format!("{number}. {page}, {day}: {words}");
        for pair in self.closest(true) {
            let Passage { path, date, .. } = pair.passage;
            if let Some(later) = pair.later {
                let words = clip(later.statement().claim(), MAX_STATEMENT_CHARS);
                piece += &format!("\n   Since then ({path}, {date}): {words}");
            }
        }
        for Pair { passage, .. } in self.closest(false) {
            if is_in_view(passage) {
                continue;
            }
            let Passage { path, lines, .. } = passage;
            let text = project.text_at(path.as_str()).unwrap_or_default();
            let quoted: Vec<&str> = lines.of(&text).map(|(_, line)| line).collect();
            let quoted = fenced("", &clip(&one_line(&quoted.join(" ")), MAX_PASSAGE_CHARS));
            piece += &format!("\n{path}:{lines}, {}:\n{quoted}", passage.date);
        }
        piece
    }
}
