//! The second half of a digest: the statements that are to be kept or superseded.
//!
//! A statement is compared in the digest of the newer document. If that was closed before the
//! statement was written, as when a document arrives late, then in the digest of its own.
//! If that is closed too, a digest that is still open takes it. Scores drift as documents come in,
//! which must not open a finished digest again.
//!
//! A writer who keeps a statement, and writes a new one on its subject, is shown the two side by side.

use std::collections::BTreeMap;

use crate::analysis::newer::{self, Pair, Passage, closing_key};
use crate::analysis::overlap::count_shared;
use crate::analysis::{Wiki, dates};
use crate::base::text::{clip, fenced, one_line};
use crate::base::{Digest, RelPath, words};
use crate::evidence::Record;
use crate::model::{PageFile, Source};

/// A task's stamp has this many digits for each statement that it shows.
pub const STAMP_DIGITS: usize = 3;
const MAX_STATEMENT_CHARS: usize = 300;
const MAX_PASSAGE_CHARS: usize = 600;
const MAX_PASSAGES: usize = 3;
/// Enough to find a line in the text above.
const MAX_LINE_CHARS: usize = 120;

/// A document, and the index of one of its parts.
pub type Part = (RelPath, usize);

/// A statement, with those of its pairs that one task settles.
pub struct Comparison<'a> {
    pub file: &'a PageFile,
    pub statement: usize,
    /// Newest first, near misses included.
    pairs: Vec<Pair<'a>>,
}

/// The comparisons of each part, closest first.
pub fn by_part(wiki: &Wiki) -> BTreeMap<Part, Vec<Comparison<'_>>> {
    let mut all: BTreeMap<Part, Vec<Comparison>> = BTreeMap::new();
    let last_open = last_open_part(wiki);
    for file in wiki.project.content_pages() {
        for pair in newer::pairs(wiki, file) {
            let comparisons = all
                .entry(owner(wiki, &pair, last_open.as_ref()))
                .or_default();
            match comparisons.last_mut() {
                Some(last) if last.file.path == file.path && last.statement == pair.statement => {
                    last.pairs.push(pair);
                }
                _ => comparisons.push(Comparison {
                    file,
                    statement: pair.statement,
                    pairs: vec![pair],
                }),
            }
        }
    }
    for comparisons in all.values_mut() {
        comparisons.sort_by(|left, right| right.score().total_cmp(&left.score()));
    }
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

    /// Whether the statement was written from this part as it is now, and nothing else speaks of it.
    /// Then its writer has had both entries in view.
    pub fn lies_within(&self, wiki: &Wiki, source: &Source, index: usize) -> bool {
        let Some(part) = source.document().and_then(|it| it.parts.get(index)) else {
            return false;
        };
        let mut related = self.pairs.iter().filter(|it| it.is_related());
        if related.any(|it| it.passage.path != source.path || it.passage.part != index) {
            return false;
        }
        let hash = Record::hash_file(source.digest);
        let checks = wiki.checker.check(&wiki.project, self.file);
        let own = checks.iter().filter(|it| it.statement == self.statement);
        own.flat_map(|it| &it.citations).any(|check| {
            let record = check.citation.record.as_ref();
            record.is_some_and(|it| it.file.as_ref() == Some(&hash))
                && check.lines.is_some_and(|lines| part.contains(lines.first))
        })
    }

    pub fn words(&self) -> &'a str {
        &self.file.page.statements[self.statement].words
    }

    pub fn keys(&self) -> impl Iterator<Item = String> {
        self.pairs.iter().map(Pair::key)
    }

    /// It differs once a later statement is among what it is compared with.
    pub fn stamp(&self) -> String {
        let stamp = match self.closest(true)[..] {
            [] => Digest::of(self.words()),
            _ => Digest::of_parts([self.words(), "written"]),
        };
        stamp.short(STAMP_DIGITS)
    }

    pub fn leave_out_later_statements(&mut self) {
        self.pairs.retain(|pair| pair.later.is_none());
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

    /// The first of those that share most terms with the statement.
    fn closest_line<'t>(&self, lines: &[&'t str]) -> &'t str {
        let terms = &self.file.terms()[self.statement];
        let shared = |line: &&str| count_shared(&words::hashed_stems(line), terms);
        let last_first = lines.iter().copied().rev();
        last_first.max_by_key(shared).unwrap_or_default()
    }

    /// A piece of material. Of a passage that `is_in_view` holds of, it quotes only the closest line.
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
            let Passage { path, lines, .. } = passage;
            let text = project.text_at(path.as_str()).unwrap_or_default();
            let quoted: Vec<&str> = lines.of(&text).map(|(_, line)| line).collect();
            piece += &if is_in_view(passage) {
                let line = one_line(self.closest_line(&quoted));
                format!("\n{}", fenced("", &clip(&line, MAX_LINE_CHARS)))
            } else {
                let quoted = fenced("", &clip(&one_line(&quoted.join(" ")), MAX_PASSAGE_CHARS));
                format!("\n{path}:{lines}, {}:\n{quoted}", passage.date)
            };
        }
        piece
    }
}
