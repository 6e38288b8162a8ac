//! The dated documents, cut into passages that each speak of one thing, and indexed by their terms.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::terms::{Subject, terms};
use crate::base::{Digest, Lines, RelPath};
use crate::document::Document;
use crate::evidence::Check;
use crate::model::{Project, Source};

const MEMO: &str = "dated-passages";
/// Of a larger collection, only the newest documents are compared with the wiki.
const MAX_TEXT_BYTES: usize = 16 << 20;
/// A longer passage would share words with anything.
const MAX_PASSAGE_BYTES: usize = 600;
/// What this many documents say in the same words comes from their template.
const MIN_TEMPLATE_COPIES: usize = 3;
/// A term of more passages than this tells nothing, and is dear to look up.
const MAX_PASSAGES_PER_TERM: usize = 2_000;
/// In a small collection every term is rare, as if it stood among this many more passages.
const IMAGINED_PASSAGES: f64 = 30.0;

/// Right under a heading, these lines say who wrote and when, and nothing of the subject.
const MAIL_HEADERS: [&str; 4] = ["- From: ", "- To: ", "- Cc: ", "- Date: "];

/// A passage speaks of a statement's subject if it has this share of the statement's weight,
const MIN_SHARE: f64 = 0.3;
/// and so much weight that chance would not give it to one of all the passages: this many times
/// the logarithm of their number.
const WEIGHT_BEYOND_CHANCE: f64 = 1.9;
/// This share is enough by itself.
const AMPLE_SHARE: f64 = 0.6;

#[derive(Default, Serialize, Deserialize)]
pub struct Passages {
    /// Oldest first.
    all: Vec<Passage>,
    /// For each term, the indexes of the passages that have it, in order.
    by_term: FxHashMap<u32, Vec<u32>>,
}

#[derive(Serialize, Deserialize)]
pub struct Passage {
    pub path: RelPath,
    pub lines: Lines,
    pub date: String,
    /// The index of the document's part that it starts in, and the hash of that part's text.
    pub part: usize,
    pub part_digest: Digest,
}

impl Passage {
    /// `None` unless the citation is of dated lines of a document.
    pub fn cited_by(project: &Project, check: &Check) -> Option<Self> {
        let (path, lines) = (check.path()?, check.lines?);
        if !project.layout.is_document(path) {
            return None;
        }
        let document = project.sources.get(path)?.document()?;
        let mut parts = document.parts.iter();
        let part = parts.position(|part| part.contains(lines.first))?;
        Some(Self {
            path: path.clone(),
            lines,
            date: document.date_at(lines.first)?.to_owned(),
            part,
            part_digest: document.part_digests[part],
        })
    }
}

impl Passages {
    pub fn of(project: &Project) -> Self {
        let sources = newest_documents(project, MAX_TEXT_BYTES);
        let key = Digest::of_parts(sources.iter().flat_map(|(source, document)| {
            let date = document.date.as_deref().unwrap_or_default();
            [
                source.path.as_str().as_bytes(),
                source.digest.as_ref(),
                date.as_bytes(),
            ]
        }));
        if let Some(saved) = project.memo.load(MEMO, key) {
            return saved;
        }
        // On this thread alone: others of the pool may be waiting for the result.
        let cut = sources
            .iter()
            .flat_map(|(source, document)| cut(&source.path, document));
        let passages = Self::index(cut.collect());
        project.memo.save(MEMO, key, &passages);
        passages
    }

    fn index(mut cut: Vec<(Passage, Vec<u32>)>) -> Self {
        // Of passages that score alike the first is named, and a greeting has all its heading's terms.
        cut.sort_by(|(left, left_terms), (right, right_terms)| {
            let fuller_first = right_terms.len().cmp(&left_terms.len());
            left.date.cmp(&right.date).then(fuller_first)
        });
        let mut copies: FxHashMap<&[u32], usize> = FxHashMap::default();
        let mut is_template = Vec::new();
        for (_, terms) in &cut {
            let count = copies.entry(terms.as_slice()).or_default();
            *count += 1;
            is_template.push(*count >= MIN_TEMPLATE_COPIES);
        }
        let mut passages = Self::default();
        for ((passage, terms), is_template) in cut.into_iter().zip(is_template) {
            if is_template {
                continue;
            }
            let index = passages.all.len() as u32;
            for term in terms {
                passages.by_term.entry(term).or_default().push(index);
            }
            passages.all.push(passage);
        }
        passages
    }

    pub fn get(&self, index: u32) -> &Passage {
        &self.all[index as usize]
    }

    /// The passages from after `day` that share terms with a statement, each with a score: from 1 on,
    /// it speaks of the same thing.
    pub fn scores(&self, subject: &Subject, day: &str) -> FxHashMap<u32, f64> {
        let first = self.all.partition_point(|it| it.date.as_str() <= day) as u32;
        let count = self.all.len() as f64;
        let mut scores: FxHashMap<u32, f64> = FxHashMap::default();
        let mut total = 0.0;
        let (mut titled_count, mut titled_weight) = (0, 0.0);
        let mut titled_counts: FxHashMap<u32, usize> = FxHashMap::default();
        for term in &subject.terms {
            let Some(holders) = self.by_term.get(term) else {
                continue;
            };
            if holders.len() > MAX_PASSAGES_PER_TERM {
                continue;
            }
            let mut weight = ((count + IMAGINED_PASSAGES) / holders.len().max(2) as f64).ln();
            total += weight;
            let newer = &holders[holders.partition_point(|&holder| holder < first)..];
            if subject.coined.contains(term) {
                weight *= 2.0;
            } else if subject.titled.contains(term) {
                titled_count += 1;
                titled_weight += weight;
                for &holder in newer {
                    *titled_counts.entry(holder).or_default() += 1;
                }
            }
            for &holder in newer {
                *scores.entry(holder).or_default() += weight;
            }
        }
        // The title's terms count twice, but only together: "GitHub" is not the "GitHub migration".
        for (holder, own_count) in titled_counts {
            if own_count == titled_count {
                *scores.entry(holder).or_default() += titled_weight;
            }
        }
        let beyond_chance = WEIGHT_BEYOND_CHANCE * count.max(2.0).ln();
        for score in scores.values_mut() {
            let share = *score / total;
            *score = (*score / beyond_chance)
                .max(share / AMPLE_SHARE)
                .min(share / MIN_SHARE);
        }
        scores
    }
}

/// The documents, newest first and undated ones last, as far as their text fits `max_bytes`.
pub fn newest_documents(project: &Project, max_bytes: usize) -> Vec<(&Source, &Document)> {
    let mut sources: Vec<(&Source, &Document)> = project
        .documents()
        .filter_map(|source| Some((source, source.document()?)))
        .filter(|(_, document)| document.markdown.len() <= max_bytes / 2)
        .collect();
    sources.sort_by(|(_, left), (_, right)| right.date.cmp(&left.date));
    let mut bytes = 0;
    sources.retain(|(_, document)| {
        bytes += document.markdown.len();
        bytes <= max_bytes
    });
    sources
}

/// Each dated passage of a document with its terms, which include those of its heading, and of
/// the list item that it goes on with.
fn cut(path: &RelPath, document: &Document) -> Vec<(Passage, Vec<u32>)> {
    let lines: Vec<&str> = document.markdown.lines().collect();
    let mut passages = Vec::new();
    let mut heading = "";
    let mut item = "";
    for (part, part_lines) in document.parts.iter().enumerate() {
        let start = part_lines.first as usize - 1;
        let Some(own) = lines.get(start..part_lines.last as usize) else {
            continue;
        };
        let part_digest = document.part_digests[part];
        let mut next = 0;
        while let Some(&line) = own.get(next) {
            let first = part_lines.first + next as u32;
            let passage = &own[next..next + passage_length(&own[next..])];
            next += passage.len();
            if line.starts_with('#') {
                (heading, item) = (line, "");
                continue;
            }
            let is_header = MAIL_HEADERS.iter().any(|name| line.starts_with(name));
            if line.trim().is_empty() || (is_header && item.is_empty()) {
                continue;
            }
            if !line.starts_with([' ', '\t']) {
                item = line;
            }
            if let Some(date) = document.date_at(first) {
                let found = Passage {
                    path: path.clone(),
                    lines: Lines::new(first, first + passage.len() as u32 - 1),
                    date: date.to_owned(),
                    part,
                    part_digest,
                };
                let text = format!("{heading}\n{item}\n{}", passage.join("\n"));
                passages.push((found, terms(&text)));
            }
        }
    }
    passages
}

/// How many of `lines` make a paragraph, a row, or a list item with the items below it. At least one.
fn passage_length(lines: &[&str]) -> usize {
    let stands_alone = |line: &str| line.trim().is_empty() || line.starts_with(['#', '|']);
    if stands_alone(lines[0]) {
        return 1;
    }
    let mut bytes = lines[0].len();
    let goes_on = |line: &&&str| {
        bytes += line.len();
        let starts_item = ["- ", "* ", "+ "].iter().any(|it| line.starts_with(it));
        !stands_alone(line) && !starts_item && bytes <= MAX_PASSAGE_BYTES
    };
    1 + lines[1..].iter().take_while(goes_on).count()
}
