//! One ranking over pages, documents and code.

mod candidates;
mod exact;
mod feedback;
mod mentions;
mod reasons;
mod sections;
mod substance;
pub mod weights;

use rustc_hash::{FxHashMap, FxHashSet};

use super::question::Explanation;
use super::{Lead, Search, history};
use crate::analysis::Wiki;
use crate::base::text::first_sentence;
use crate::base::{Lines, RelPath, words};
use crate::code::{Definition, Language};
use crate::evidence::Status;
use crate::manifest::Manifest;
use crate::model::Commit;
use crate::model::{PageFile, Role};
use crate::retrieval::question::Question;
use crate::search::Index;
use crate::search::bm25::Scores;
pub use reasons::Reason;
use weights::WEIGHTS;

/// The files that this many best hits use, or are used by, are raised.
const LEADERS: usize = 5;
/// Only this many hits have their definitions looked at.
const CONTENDERS: usize = 30;

/// Some lines of a file, and the index of the definition that they are.
pub type Place = (Lines, Option<u32>);

pub struct Ranked {
    pub path: RelPath,
    pub score: f64,
    /// The best passages, best first, each with its definition.
    pub passages: Vec<Place>,
    /// The share of the question that its title or path says.
    pub title_share: f64,
    /// Best first.
    pub reasons: Vec<Reason>,
}

impl Ranked {
    pub fn new(path: &RelPath, score: f64, passages: Vec<Place>) -> Self {
        Self {
            path: path.clone(),
            score,
            passages,
            title_share: 0.0,
            reasons: Vec::new(),
        }
    }
}

pub struct Ranking {
    pub hits: Vec<Ranked>,
    /// What each term found is worth: its weight and its rarity.
    pub worth: FxHashMap<String, f64>,
    pub is_led_by_index: bool,
    /// The question's words that no file has.
    pub unknown_words: Vec<String>,
    /// For "why": the commits that may say.
    pub commits: Vec<Commit>,
}

pub fn rank(search: &Search, question: &Question) -> Ranking {
    let Search { wiki, index, .. } = *search;
    let project = &wiki.project;
    let is_wanted = |path: &RelPath| search.allows(path);
    let (mut hits, worth) = by_score(wiki, index, question, &is_wanted);
    let mut is_led_by_index = search.lead == Lead::Index;
    let exact = match search.lead {
        Lead::Bm25 => None,
        _ => exact::hit(wiki, index, question, &hits, &is_wanted),
    };
    if search.is_index_first() {
        let is_in_index = |hit: &Ranked| {
            project
                .source(hit.path.as_str())
                .is_none_or(|source| source.role == Role::Document)
                && hit.title_share > 0.6
        };
        hits.sort_by_key(|hit| !is_in_index(hit));
        is_led_by_index |= hits.first().is_some_and(is_in_index);
    }
    if let Some(mut exact) = exact {
        if let Some(position) = hits.iter().position(|hit| hit.path == exact.path) {
            exact.passages.extend(hits.remove(position).passages);
        }
        exact::keep_holders(index, question.text, &mut hits);
        hits.insert(0, exact);
        is_led_by_index = true;
    }
    hits.truncate(search.limit);
    let mut unknown_words = Vec::new();
    if !question.is_report() && !hits.is_empty() && index.is_complete() {
        unknown_words.extend(
            question
                .unknown_words(|term| worth.contains_key(term))
                .into_iter()
                .map(str::to_owned),
        );
    }
    let mut commits = Vec::new();
    if question.explanation == Some(Explanation::Cause) {
        commits = history::matching(project, &question.stems, search.scope);
    }
    Ranking {
        hits,
        worth,
        is_led_by_index,
        unknown_words,
        commits,
    }
}

fn by_score(
    wiki: &Wiki,
    index: &Index,
    question: &Question,
    is_wanted: &dyn Fn(&RelPath) -> bool,
) -> (Vec<Ranked>, FxHashMap<String, f64>) {
    let project = &wiki.project;
    let is_about_setup = question.asks_about_setup();
    let share = |path: &RelPath| match project.source(path.as_str()) {
        _ if !is_wanted(path) => 0.0,
        Some(source)
            if is_about_setup
                && source.role == Role::Other
                && Manifest::rank(path.name()).is_some() =>
        {
            1.0
        }
        Some(source) if !question.asks_for(source.role) => weights::of_role(source.role),
        _ => 1.0,
    };
    let mut scorer = Scores::of(index, question.terms.clone());
    let (mut hits, worth) = (
        candidates::ranked(&scorer, index, &share),
        scorer.term_weights.clone(),
    );
    if let Some(terms) = feedback::terms(wiki, index, question, &hits) {
        scorer.rerank(terms);
        hits = candidates::ranked(&scorer, index, &share);
    }
    for (path, mentioned) in mentions::files(wiki, index, question) {
        let at = hits
            .iter()
            .position(|it| it.path == path)
            .unwrap_or_else(|| {
                hits.push(Ranked::new(&path, 0.0, Vec::new()));
                hits.len() - 1
            });
        hits[at].score += mentioned.bonus() * share(&path);
        if let Some(place) = mentioned
            .place
            .filter(|_| mentioned.is_strong() || hits[at].passages.is_empty())
        {
            hits[at]
                .passages
                .retain(|it| it.1 != place.1 || it.1.is_none());
            hits[at].passages.insert(0, place);
        }
    }
    let mut answering = FxHashSet::default();
    for hit in &mut hits {
        hit.score += share(&hit.path) * WEIGHTS.file_name * name_share(&hit.path, question);
        if project
            .pages
            .get(&hit.path)
            .is_some_and(|file| answers(wiki, file, question, &worth))
        {
            hit.score *= weights::ANSWERING_STATEMENT;
            answering.insert(hit.path.clone());
        }
    }
    sort(&mut hits);
    weigh_structure(wiki, question, &mut hits, &share);
    sections::raise(wiki, question, &mut hits);
    sort(&mut hits);
    reasons::find(wiki, question, &worth, &mut hits);
    sort(&mut hits);
    // That a page is raised makes no other hit padding.
    let unraised = |it: &Ranked| {
        it.score
            / if answering.contains(&it.path) {
                weights::ANSWERING_STATEMENT
            } else {
                1.0
            }
    };
    let least = hits.iter().map(unraised).fold(0.0, f64::max) * weights::LEAST_SHARE;
    hits.retain(|it| it.score > least);
    (hits, worth)
}

/// Adds what the definitions and the import graph say of the first `hits`, which are sorted.
fn weigh_structure(
    wiki: &Wiki,
    question: &Question,
    hits: &mut [Ranked],
    share: &dyn Fn(&RelPath) -> f64,
) {
    let leaders: Vec<_> = hits
        .iter()
        .take(LEADERS)
        .map(|it| (it.path.clone(), it.score / hits[0].score))
        .collect();
    let strongest = |is_linked: &dyn Fn(&RelPath) -> bool| {
        leaders
            .iter()
            .find(|(leader, _)| is_linked(leader))
            .map_or(0.0, |(_, strength)| *strength)
    };
    for (at, hit) in hits.iter_mut().enumerate() {
        let Some(outline) = wiki
            .project
            .source(hit.path.as_str())
            .and_then(|it| it.outline())
        else {
            continue;
        };
        hit.score *= substance::of(&hit.path, outline, question);
        if at >= CONTENDERS {
            continue;
        }
        let is_user =
            |user: &RelPath, of: &RelPath| wiki.graph().users(of).binary_search(user).is_ok();
        let used = strongest(&|leader| is_user(leader, &hit.path));
        let uses = strongest(&|leader| is_user(&hit.path, leader));
        let described = hit.passages.iter().position(|(_, at)| {
            at.and_then(|at| outline.definitions.get(at as usize))
                .is_some_and(|it| is_described(it, question))
        });
        if let Some(at) = described {
            hit.passages[..=at].rotate_right(1);
        }
        hit.score += share(&hit.path)
            * (WEIGHTS.used * used
                + WEIGHTS.uses * uses
                + WEIGHTS.described * f64::from(described.is_some()));
    }
}

fn sort(hits: &mut [Ranked]) {
    hits.sort_by(|a, b| {
        b.score
            .total_cmp(&a.score)
            .then_with(|| a.path.cmp(&b.path))
    });
}

/// Whether the name and the first sentence of the doc comment say every word of a question that has several.
fn is_described(definition: &Definition, question: &Question) -> bool {
    let summary = definition
        .doc
        .as_deref()
        .map(first_sentence)
        .unwrap_or_default();
    let terms = words::terms(&format!("{} {summary}", definition.qualified), false);
    question.stems.len() >= 3
        && question
            .stems
            .iter()
            .all(|stem| terms.split(' ').any(|term| term == stem))
}

/// The worth of the question's terms that `text` holds.
pub fn worth_of(text: &str, worth: &FxHashMap<String, f64>, is_prose: bool) -> f64 {
    said_in(text, worth, is_prose)
        .into_iter()
        .map(|(_, worth)| worth)
        .sum()
}

/// Those terms, each with its worth.
pub fn said_in<'w>(
    text: &str,
    worth: &'w FxHashMap<String, f64>,
    is_prose: bool,
) -> Vec<(&'w str, f64)> {
    let terms = words::terms(&text[..text.floor_char_boundary(2_000)], is_prose);
    let own: std::collections::BTreeSet<&str> = terms.split(' ').collect();
    own.into_iter()
        .filter_map(|term| worth.get_key_value(term))
        .map(|(term, worth)| (term.as_str(), *worth))
        .collect()
}

/// Whether a fresh statement of the page, with its title, says most of what the question asks about.
fn answers(
    wiki: &Wiki,
    file: &PageFile,
    question: &Question,
    worth: &FxHashMap<String, f64>,
) -> bool {
    let whole: f64 = question
        .stems
        .iter()
        .filter_map(|stem| worth.get(stem))
        .sum();
    let checks = wiki.check(file);
    let current = checks.iter().filter(|it| {
        it.status == Status::Fresh || it.citations.iter().all(|it| it.reason.is_none())
    });
    current.into_iter().any(|it| {
        worth_of(
            &format!(
                "{} {}",
                file.title(),
                file.page.statements[it.statement].words
            ),
            worth,
            true,
        ) >= whole * weights::ANSWERING_SHARE
    })
}

/// The share of a file's name, or for a folder's own file the folder's, that the question says.
fn name_share(path: &RelPath, question: &Question) -> f64 {
    let stands_for_folder = Language::ALL
        .iter()
        .any(|language| language.is_folder_module(path));
    let name = if stands_for_folder {
        path.folder_str().rsplit('/').next().unwrap_or_default()
    } else {
        path.stem()
    };
    let mut parts = Vec::new();
    words::each_word(name, |word| {
        parts.extend(words::parts(word).into_iter().map(words::stem))
    });
    let said = |part: &String| match question.terms.get(part) {
        Some(weight) => {
            weight.min(WEIGHTS.headline)
                / if question.is_report() {
                    WEIGHTS.headline
                } else {
                    weight.min(WEIGHTS.headline)
                }
        }
        // Code shortens words: `auth`, `config`, `conn`.
        None if !question.is_report()
            && part.len() >= 3
            && question.stems.iter().any(|stem| {
                stem.starts_with(part.as_str())
                    || (stem.len() >= 4 && part.starts_with(stem.as_str()))
            }) =>
        {
            weights::SHORTENED_WORD
        }
        None => 0.0,
    };
    if parts.len() > 1 && question.terms.contains_key(&words::whole(name)) {
        1.0
    } else {
        (parts.iter().map(said).sum::<f64>() / parts.len().max(1) as f64).powi(2)
    }
}
