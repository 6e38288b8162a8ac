//! One ranking over pages, documents and code.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::question::Question;
use super::weights::{self, WEIGHTS};
use crate::base::{Lines, RelPath, words};
use crate::code::Kind;
use crate::evidence::Status;
use crate::model::{PageFile, Role};
use crate::ops::{Route, reference, relations};
use crate::search::{Field, Index};
use crate::snapshot::Snapshot;

/// Of a long report, only the most telling terms are looked up.
const MOST_TERMS: usize = 80;
/// Only this many files get the signals that are dear to compute.
const SHORTLIST: usize = 150;
const FEEDBACK_PASSAGES: usize = 5;
const FEEDBACK_TERMS: usize = 20;

/// Some lines of a file, and the index of the definition that they are.
type Place = (Lines, Option<u32>);

pub struct Ranked {
    pub path: RelPath,
    pub score: f64,
    /// The best passages, best first, each with its definition.
    pub passages: Vec<Place>,
    /// The share of the question that its title or path says.
    pub title_share: f64,
}

pub struct Ranking {
    pub hits: Vec<Ranked>,
    /// What each term found is worth: its weight and its rarity.
    pub worth: FxHashMap<String, f64>,
}

#[derive(Default)]
struct Signals {
    passages: Vec<f64>,
    /// For each passage, the worth of the terms that it has at all.
    covered: Vec<f64>,
    file: f64,
    title: f64,
}

fn rarity(holders: usize, all: usize) -> f64 {
    (1.0 + (all as f64 - holders as f64 + 0.5) / (holders as f64 + 0.5)).ln()
}

fn saturated(count: u32, length: u32, average: f64, b: f64) -> f64 {
    f64::from(count) * (WEIGHTS.k1 + 1.0)
        / (f64::from(count) + WEIGHTS.k1 * (1.0 - b + b * f64::from(length) / average))
}

struct Scorer<'a> {
    index: &'a Index,
    route: Route,
    files: FxHashMap<u32, Signals>,
    worth: FxHashMap<String, f64>,
    /// The title score of a file whose title had every term.
    whole_title: f64,
}

impl Scorer<'_> {
    fn add(&mut self, terms: impl Iterator<Item = (String, f64)>) {
        let (index, totals) = (self.index, self.index.totals);
        let mut found: Vec<_> =
            terms.map(|(term, weight)| (index.postings(Field::Text, &term), term, weight)).collect();
        found.sort_by(|a, b| {
            (b.2 * rarity(b.0.len(), totals.passages) * f64::from(!b.0.is_empty()))
                .total_cmp(&(a.2 * rarity(a.0.len(), totals.passages) * f64::from(!a.0.is_empty())))
        });
        let (passage_length, file_length) =
            (totals.terms as f64 / totals.passages.max(1) as f64, totals.terms as f64 / totals.files.max(1) as f64);
        for (postings, term, weight) in found.into_iter().take(MOST_TERMS) {
            let titles = index.postings(Field::Title, &term);
            let by_file: Vec<_> = postings.chunk_by(|a, b| a.file == b.file).collect();
            let (in_passage, in_file) =
                (weight * rarity(postings.len(), totals.passages), weight * rarity(by_file.len(), totals.files));
            let in_title = weight * (rarity(titles.len(), totals.files) * rarity(by_file.len(), totals.files)).sqrt();
            if !postings.is_empty() || !titles.is_empty() {
                self.whole_title += in_title;
                *self.worth.entry(term.clone()).or_default() += in_passage;
            }
            titles.iter().for_each(|it| self.files.entry(it.file).or_default().title += in_title);
            for own in by_file.into_iter().filter(|_| self.route != Route::Index) {
                let (file, signals) = (index.file(own[0].file), self.files.entry(own[0].file).or_default());
                signals.passages.resize(file.passages.len(), 0.0);
                own.iter().for_each(|it| {
                    signals.passages[it.passage as usize] += in_passage
                        * saturated(
                            it.count,
                            file.passages[it.passage as usize].length,
                            passage_length,
                            WEIGHTS.passage_b,
                        )
                });
                signals.covered.resize(file.passages.len(), 0.0);
                own.iter().for_each(|it| signals.covered[it.passage as usize] += in_passage);
                signals.file +=
                    in_file * saturated(own.iter().map(|it| it.count).sum(), file.length, file_length, WEIGHTS.file_b);
            }
            for named in index.postings(Field::Name, &term) {
                let signals = self.files.entry(named.file).or_default();
                signals.passages.resize(index.file(named.file).passages.len(), 0.0);
                signals.passages[named.passage as usize] += WEIGHTS.name * in_passage;
            }
        }
    }

    /// The files that `accepts`, by the signals of their text alone.
    fn ranked(&self, accepts: &dyn Fn(&RelPath) -> f64) -> Vec<Ranked> {
        let best = |signals: &Signals| {
            let mut top = [(0.0, 0); 4];
            for (at, &score) in signals.passages.iter().enumerate() {
                if let Some(place) = top.iter().position(|(known, _)| score > *known) {
                    top[place..].rotate_right(1);
                    top[place] = (score, at);
                }
            }
            top
        };
        let all: Vec<_> = self
            .files
            .iter()
            .map(|(&number, signals)| (self.index.file(number), signals))
            .map(|(file, signals)| (accepts(file.path), best(signals), file, signals))
            .filter(|(share, ..)| *share > 0.0)
            .collect();
        let (top_passage, top_file) =
            all.iter().fold((f64::MIN_POSITIVE, f64::MIN_POSITIVE), |(passage, file), (share, top, _, signals)| {
                (passage.max(top[0].0 * share), file.max(signals.file * share))
            });
        let whole = all
            .iter()
            .flat_map(|(_, top, _, signals)| signals.covered.get(top[0].1))
            .fold(f64::MIN_POSITIVE, |most, it| it.max(most));
        let scored = all.into_iter().map(|(share, top, file, signals)| {
            let further = top[1..].iter().map(|(score, _)| score).sum::<f64>() / 3.0;
            let coverage = signals.covered.get(top[0].1).map_or(0.0, |covered| covered / whole);
            let title_share = signals.title / self.whole_title.max(f64::MIN_POSITIVE);
            let score = (top[0].0 + WEIGHTS.further_passages * further) / top_passage
                + WEIGHTS.file * signals.file / top_file
                + WEIGHTS.title * title_share.sqrt()
                + WEIGHTS.coverage * coverage.powi(2);
            (score * share, top, file, title_share)
        });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.2.path.cmp(b.2.path)));
        let hit = |(score, top, file, title_share): (f64, [(f64, usize); 4], crate::search::File, f64)| {
            let passages = top
                .iter()
                .enumerate()
                .filter(|(place, it)| *place == 0 || it.0 > top[0].0 * 0.6)
                .filter_map(|(_, it)| file.passages.get(it.1));
            Ranked {
                path: file.path.clone(),
                score,
                passages: passages.map(|it| (it.lines, it.definition)).collect(),
                title_share,
            }
        };
        scored.into_iter().take(SHORTLIST).map(hit).collect()
    }
}

pub fn rank(
    snapshot: &Snapshot,
    index: &Index,
    question: &Question,
    route: Route,
    is_wanted: &dyn Fn(&RelPath) -> bool,
) -> Ranking {
    let project = &snapshot.project;
    let share = |path: &RelPath| match project.source(path.as_str()) {
        _ if !is_wanted(path) => 0.0,
        Some(source) if !question.asks_for(source.role) => weights::of_role(source.role),
        _ => 1.0,
    };
    let mut scorer =
        Scorer { index, route, files: FxHashMap::default(), worth: FxHashMap::default(), whole_title: 0.0 };
    scorer.add(question.terms.clone().into_iter());
    let (mut hits, worth) = (scorer.ranked(&share), scorer.worth.clone());
    if let Some(terms) = feedback(snapshot, index, question, &hits).filter(|_| route != Route::Index) {
        let matched: rustc_hash::FxHashSet<u32> = scorer.files.keys().copied().collect();
        scorer.add(terms.into_iter());
        // Feedback reorders what the question found; it finds nothing of its own.
        scorer.files.retain(|file, _| matched.contains(file));
        hits = scorer.ranked(&share);
    }
    for (path, (bonus, place)) in named(snapshot, index, question) {
        let at = hits.iter().position(|it| it.path == path).unwrap_or_else(|| {
            hits.push(Ranked { path: path.clone(), score: 0.0, passages: Vec::new(), title_share: 0.0 });
            hits.len() - 1
        });
        hits[at].score += bonus * share(&path);
        if let Some(place) = place.filter(|_| bonus >= WEIGHTS.definition * 0.7 || hits[at].passages.is_empty()) {
            hits[at].passages.retain(|it| it.1 != place.1 || it.1.is_none());
            hits[at].passages.insert(0, place);
        }
    }
    let heaviest = snapshot
        .components()
        .by_folder
        .values()
        .flat_map(|it| &it.files)
        .fold(2.0, |most, (_, weight)| weight.max(most));
    for hit in &mut hits {
        hit.score += share(&hit.path) * WEIGHTS.file_name * name_share(&hit.path, question);
        if let Some(source) = project.source(hit.path.as_str()) {
            let importance =
                if source.role == Role::Code { snapshot.graph().weight(source).ln() / heaviest.ln() } else { 0.0 };
            hit.score += share(&hit.path) * WEIGHTS.importance * importance * hit.score.min(1.0);
        } else if project.pages.get(&hit.path).is_some_and(|file| answers(snapshot, file, question, &worth)) {
            hit.score *= weights::ANSWERING_STATEMENT;
        }
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.path.cmp(&b.path)));
    let least = hits.first().map_or(0.0, |it| it.score * weights::LEAST_SHARE);
    hits.retain(|it| it.score > least);
    Ranking { hits, worth }
}

/// The worth of the question's terms that `text` holds.
pub fn worth_of(text: &str, worth: &FxHashMap<String, f64>, is_prose: bool) -> f64 {
    let terms = words::terms(&text[..text.floor_char_boundary(2_000)], is_prose);
    let own: std::collections::BTreeSet<&str> = terms.split(' ').collect();
    own.into_iter().filter_map(|term| worth.get(term)).sum()
}

/// Whether a fresh statement of the page, with its title, says most of what the question asks about.
fn answers(snapshot: &Snapshot, file: &PageFile, question: &Question, worth: &FxHashMap<String, f64>) -> bool {
    let whole: f64 = question.stems.iter().filter_map(|stem| worth.get(stem)).sum();
    let checks = snapshot.check(file);
    let current =
        checks.iter().filter(|it| it.status == Status::Fresh || it.citations.iter().all(|it| it.reason.is_none()));
    current.into_iter().any(|it| {
        worth_of(&format!("{} {}", file.title(), file.page.statements[it.statement].words), worth, true) >= whole * 0.6
    })
}

/// The share of a file's name, or for a folder's own file the folder's, that the question says.
fn name_share(path: &RelPath, question: &Question) -> f64 {
    let stands_for_folder = matches!(path.stem(), "mod" | "index" | "__init__" | "lib");
    let name = if stands_for_folder { path.folder_str().rsplit('/').next().unwrap_or_default() } else { path.stem() };
    let mut parts = Vec::new();
    words::each_word(name, |word| parts.extend(words::parts(word).into_iter().map(words::stem)));
    let said = |part: &String| match question.terms.get(part) {
        Some(weight) => {
            weight.min(WEIGHTS.headline)
                / if question.is_report() { WEIGHTS.headline } else { weight.min(WEIGHTS.headline) }
        }
        // Code shortens words: `auth`, `config`, `conn`.
        None if !question.is_report()
            && part.len() >= 3
            && question.stems.iter().any(|stem| {
                stem.starts_with(part.as_str()) || (stem.len() >= 4 && part.starts_with(stem.as_str()))
            }) =>
        {
            0.7
        }
        None => 0.0,
    };
    if parts.len() > 1 && question.terms.contains_key(&words::whole(name)) {
        1.0
    } else {
        (parts.iter().map(said).sum::<f64>() / parts.len().max(1) as f64).powi(2)
    }
}

/// The files that the question names, or that define what it names, or hold its messages; each with the place.
fn named(snapshot: &Snapshot, index: &Index, question: &Question) -> BTreeMap<RelPath, (f64, Option<Place>)> {
    let project = &snapshot.project;
    let mut found: BTreeMap<RelPath, ([f64; 2], f64, Option<Place>)> = BTreeMap::new();
    let mut add = |path: &RelPath, signal: usize, strength: f64, place: Option<Place>| {
        let (sums, strongest, best) = found.entry(path.clone()).or_default();
        sums[signal] += strength * (1.0 - sums[signal]).max(0.0);
        if strength > *strongest && place.is_some() {
            (*strongest, *best) = (strength, place);
        }
    };
    let place_of = |path: &RelPath, line: u32| {
        let outline = project.source(path.as_str()).and_then(|it| it.outline());
        let holder = outline
            .and_then(|it| it.definitions.iter().rposition(|it| it.lines.contains(line) && it.kind != Kind::Field));
        Some((
            holder.zip(outline).map_or(Lines::one(line), |(at, it)| it.definitions[at].lines),
            holder.map(|at| at as u32),
        ))
    };
    for (name, weight) in question.names.iter().take(150) {
        let mut definitions = reference::definitions(snapshot, name);
        if definitions.is_empty() {
            definitions = name
                .rsplit_once(['.', ':'])
                .map(|(_, last)| reference::definitions(snapshot, last))
                .unwrap_or_default();
        }
        let best = definitions.first().map(|(source, it)| (source.role, it.kind == Kind::Field));
        definitions.retain(|(source, it)| Some((source.role, it.kind == Kind::Field)) == best && !it.is_test);
        let files: std::collections::BTreeSet<&RelPath> = definitions.iter().map(|(source, _)| &source.path).collect();
        for (source, it) in definitions.iter().filter(|_| files.len() <= 12) {
            let strength = weight / (definitions.len() as f64).sqrt() * if it.kind == Kind::Field { 0.4 } else { 1.0 };
            add(&source.path, 0, strength, place_of(&source.path, it.line));
        }
    }
    let modules = question
        .names
        .keys()
        .filter(|it| it.matches('.').count() >= 1)
        .flat_map(|name| name.match_indices('.').map(|(at, _)| &name[..at]).skip(1).chain([*name]));
    let modules = modules.map(|module| (format!("{}.py", module.replace('.', "/")), None));
    for (written, line) in question.paths.iter().cloned().chain(modules.take(100)) {
        // A trace's paths start on another machine.
        let tails =
            std::iter::once(written.as_str()).chain(written.match_indices('/').map(|(at, _)| &written[at + 1..]));
        let own = tails
            .filter(|tail| tail.contains('/') || !written.contains('/') || project.sources.contains_key(*tail))
            .map(|tail| snapshot.links().ending_with(tail))
            .find(|files| !files.is_empty())
            .unwrap_or_default();
        own.iter()
            .filter(|path| own.len() <= 3 && project.sources.contains_key(**path))
            .for_each(|path| add(path, 1, 0.8 / own.len() as f64, line.and_then(|line| place_of(path, line))));
    }
    for message in &question.messages {
        let places = relations::occurrences::find(snapshot, index, message, &RelPath::root(), 10);
        places.iter().filter(|_| places.len() <= 3).for_each(|(source, lines)| {
            add(&source.path, 1, 1.0 / places.len() as f64, place_of(&source.path, lines[0].0))
        });
    }
    found
        .into_iter()
        .map(|(path, ([definition, mention], _, place))| {
            (path, (WEIGHTS.definition * definition + WEIGHTS.mention * mention, place))
        })
        .collect()
}

/// For a question that prose answers best: the telling terms of its best passages.
fn feedback(snapshot: &Snapshot, index: &Index, question: &Question, hits: &[Ranked]) -> Option<Vec<(String, f64)>> {
    let (project, top) = (&snapshot.project, hits.get(..FEEDBACK_PASSAGES * 4)?.get(..FEEDBACK_PASSAGES)?);
    let mut weights: BTreeMap<String, f64> = BTreeMap::new();
    for hit in top {
        let whole = project
            .pages
            .get(&hit.path)
            .map(|it| it.page.text.as_str())
            .or_else(|| Some(&project.source(hit.path.as_str())?.document()?.markdown))?;
        let mut terms = String::new();
        let lines = hit.passages.first()?.0.of(whole).filter(|(_, line)| !line.starts_with("[^"));
        lines.for_each(|(_, line)| {
            words::each_word(line, |word| {
                if !words::is_stop_word(word) && word.len() > 2 {
                    words::push_terms(word, &mut terms)
                }
            })
        });
        let length = terms.split(' ').count() as f64;
        terms.split_whitespace().for_each(|term| {
            *weights.entry(term.to_owned()).or_default() += (hit.score / top[0].score).powi(2) / length
        });
    }
    let mut weights: Vec<(String, f64)> = weights.into_iter().collect();
    weights.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut telling: Vec<(f64, String, f64)> = weights
        .into_iter()
        .take(FEEDBACK_TERMS * 3)
        .map(|(term, weight)| {
            (weight * rarity(index.postings(Field::Text, &term).len(), index.totals.passages), term, weight)
        })
        .collect();
    telling.sort_by(|a, b| b.0.total_cmp(&a.0));
    telling.truncate(FEEDBACK_TERMS);
    let scale = WEIGHTS.feedback * question.stems.len() as f64 / telling.iter().map(|it| it.2).sum::<f64>();
    (question.stems.len() >= 3).then(|| telling.into_iter().map(|(_, term, weight)| (term, weight * scale)).collect())
}
