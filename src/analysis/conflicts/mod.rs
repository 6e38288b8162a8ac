//! Statements that may contradict each other: nearly the same words, with another value or a
//! small word more.

mod claim;
mod gists;
mod recent;
mod subjects;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use claim::Difference;
pub(super) use claim::{Claim, as_value};
use gists::Gist;
pub(super) use gists::Gists;
pub use recent::{Addition, additions};
use subjects::Subjects;

use super::{Wiki, kinship};
use crate::base::{Digest, RelPath};
use crate::model::{PageFile, Project};
use crate::page::{Page, Span, Statement, sentences};

/// How a writer marks a contradiction that is confirmed and not yet resolved.
pub const CALLOUT: &str = "[!contradiction]";
const MAX_SENTENCE_BYTES: usize = 1_000;
/// In a small wiki every term is rare, as if it stood among this many more sentences.
const IMAGINED_SENTENCES: f64 = 50.0;

pub struct Conflict {
    /// Each side is a page and the index of a statement in it. Both may be on one page.
    pub sides: [(RelPath, usize); 2],
    /// The hash of both statements' words.
    pub digest: Digest,
}

impl Conflict {
    fn between(sides: [&Sentence; 2]) -> Self {
        Self {
            sides: sides.map(|side| (side.file.path.clone(), side.gist.statement)),
            digest: Digest::of_parts(sides.map(|side| &side.statement().words)),
        }
    }

    pub fn pages(&self) -> Vec<RelPath> {
        self.sides.iter().map(|(path, _)| path.clone()).collect()
    }
}

struct Sentence<'a> {
    file: &'a PageFile,
    gist: &'a Gist,
    claim: OnceLock<Claim>,
}

impl Sentence<'_> {
    fn statement(&self) -> &Statement {
        &self.file.page.statements[self.gist.statement]
    }

    fn claim(&self) -> &Claim {
        let words = &self.statement().words[self.gist.span.clone()];
        self.claim.get_or_init(|| Claim::parse(words))
    }
}

fn current_pages(project: &Project) -> Vec<&PageFile> {
    let mut pages: Vec<&PageFile> = project.content_pages().collect();
    pages.retain(|file| project.retirement(file).is_none());
    pages
}

pub fn find(wiki: &Wiki) -> Vec<Conflict> {
    let pages = current_pages(&wiki.project);
    let census = wiki.gists.of(&pages);
    let mut sentences = Vec::new();
    let mut total = 0;
    for &file in &pages {
        let gists = census.gists(file);
        total += gists.len();
        let suspects = gists.iter().filter(|gist| census.may_have_rival(gist));
        sentences.extend(suspects.map(|gist| Sentence {
            file,
            gist,
            claim: OnceLock::new(),
        }));
    }
    let terms: Vec<&[u32]> = sentences.iter().map(|it| &it.gist.subject[..]).collect();
    let subjects = Subjects::of(&terms, total, |term| census.sentences_with(term));
    // Made now, since the threads below must not wait for each other to make it.
    wiki.backlinks();

    let differing = |shorter: usize| {
        let mut longer = subjects.longer_with_same(shorter);
        longer.retain(|&other| may_contradict(wiki, &sentences[shorter], &sentences[other]));
        longer
            .into_iter()
            .map(move |other| [shorter.min(other), shorter.max(other)])
    };
    let indexes = (0..sentences.len()).into_par_iter();
    let mut pairs: Vec<[usize; 2]> = indexes.flat_map_iter(differing).collect();
    pairs.sort_unstable();

    // A sentence that recurs with ever other values is a count that is taken again and again.
    let mut rival_values: FxHashMap<usize, BTreeSet<BTreeSet<&str>>> = FxHashMap::default();
    for &[first, second] in &pairs {
        for (own, rival) in [(first, second), (second, first)] {
            let values = sentences[rival].claim().values();
            rival_values.entry(own).or_default().insert(values);
        }
    }
    let mut seen = FxHashSet::default();
    let mut conflicts = Vec::new();
    for pair in pairs {
        let sides = pair.map(|index| &sentences[index]);
        if pair.iter().all(|index| rival_values[index].len() <= 2)
            && !is_marked_on_both(wiki, sides[0].file, sides[1].file)
            && seen.insert(sides.map(|side| (&side.file.path, side.gist.statement)))
        {
            conflicts.push(Conflict::between(sides));
        }
    }
    conflicts
}

/// Each as the index of its statement, and its place in that statement's words.
fn claiming_sentences(file: &PageFile) -> Vec<(usize, Span)> {
    let mut found = Vec::new();
    for (index, statement) in file.page.statements.iter().enumerate() {
        let words = &statement.words;
        if words.starts_with('|') || claims_nothing(&file.page, statement) {
            continue;
        }
        for span in sentences(words) {
            if span.len() <= MAX_SENTENCE_BYTES {
                found.push((index, span));
            }
        }
    }
    found
}

fn claims_nothing(page: &Page, statement: &Statement) -> bool {
    statement.words.starts_with(CALLOUT)
        || statement.is_history()
        || only_points_to_a_page(page, statement)
}

/// As in "[[Launch]] — the 3 steps", in a list of related pages.
fn only_points_to_a_page(page: &Page, statement: &Statement) -> bool {
    let links = &page.links;
    let first = links.partition_point(|link| link.span.start < statement.span.start);
    links.get(first).is_some_and(|link| {
        let after = page.text[link.span.end..].trim_start_matches(' ');
        link.span.start == statement.span.start && after.starts_with(['—', '–', '-'])
    })
}

fn may_contradict(wiki: &Wiki, shorter: &Sentence, longer: &Sentence) -> bool {
    match shorter.claim().difference(longer.claim()) {
        Some(Difference::Value) => {}
        Some(Difference::Insertion) if !may_be_copied(wiki, shorter, longer) => {}
        _ => return false,
    }
    // A page's title says who "it" is.
    let with_title = format!("{} {}", longer.file.title(), longer.statement().words);
    if shorter.claim().names_more_than(&Claim::parse(&with_title)) {
        return false;
    }
    if shorter.file.path == longer.file.path {
        return !are_listed_together(shorter, longer);
    }
    let names_page =
        |side: &Sentence, other: &Sentence| kinship::names(&side.statement().words, other.file);
    let is_about_one = !kinship::are_distinct_things(&wiki.project, shorter.file, longer.file)
        || names_page(shorter, longer)
        || names_page(longer, shorter);
    is_about_one && !kinship::are_of_one_series(shorter.file, longer.file)
}

/// A sentence that is copied within a summary, or between pages that link to each other, often
/// gains a small word that changes nothing.
fn may_be_copied(wiki: &Wiki, first: &Sentence, second: &Sentence) -> bool {
    let leads_to = |from: &PageFile, to: &PageFile| {
        let mut linking = wiki.backlinks().linking_to(&to.path);
        to.is_summary() || linking.any(|path| *path == from.path)
    };
    leads_to(first.file, second.file) || leads_to(second.file, first.file)
}

/// What one writer put side by side, as "Port 80 is open" and "Port 443 is open", is meant to differ.
/// What cites different files was written at different times.
fn are_listed_together(first: &Sentence, second: &Sentence) -> bool {
    let page = &first.file.page;
    let mut starts = [first, second].map(|side| side.statement().span.start);
    starts.sort_unstable();
    let [first_cited, second_cited] =
        [first, second].map(|side| kinship::cited_paths(page, side.statement()));
    first_cited == second_cited && !page.text[starts[0]..starts[1]].contains("\n\n")
}

/// Each contradiction callout of a page: its offset, and the pages that its paragraph links to.
pub fn marked(wiki: &Wiki, file: &PageFile) -> Vec<(usize, Vec<RelPath>)> {
    let page = &file.page;
    let mut callouts = Vec::new();
    for statement in &page.statements {
        if !statement.words.starts_with(CALLOUT) {
            continue;
        }
        let start = statement.span.start;
        let end = page.text[start..]
            .find("\n\n")
            .map_or(page.text.len(), |length| start + length);
        let linked = page
            .written_links()
            .filter(|link| (start..end).contains(&link.span.start))
            .filter_map(|link| wiki.links().resolve(&wiki.project, &file.path, link))
            .collect();
        callouts.push((start, linked));
    }
    callouts
}

/// Whether a contradiction callout in `file` links to `other`.
pub fn marks(wiki: &Wiki, file: &PageFile, other: &RelPath) -> bool {
    marked(wiki, file)
        .iter()
        .any(|(_, linked)| linked.contains(other))
}

fn is_marked_on_both(wiki: &Wiki, first: &PageFile, second: &PageFile) -> bool {
    if first.path == second.path {
        return !marked(wiki, first).is_empty();
    }
    marks(wiki, first, &second.path) && marks(wiki, second, &first.path)
}
