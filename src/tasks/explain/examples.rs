//! Finds what the tests, the examples and the docs say of some code.

use std::cmp::Reverse;

use super::bundle::marked;
use crate::analysis::plan::Topic;
use crate::analysis::{Wiki, is_tooling};
use crate::base::text::{count_whole, list};
use crate::base::{Lines, words};
use crate::evidence::heading::sections;
use crate::graph;
use crate::model::{Role, Source, Symbol};
use crate::tasks::material::excerpt;

const MAX_EXAMPLE_LINES: u32 = 32;
const MIN_EXAMPLE_LINES: u32 = 4;
const MAX_SYMBOLS: usize = 8;
const MAX_USES: usize = 30;
const MAX_PASSAGE_LINES: u32 = 50;
const MAX_HEADINGS: usize = 60;
const MAX_DOCS: usize = 300;
/// A shorter name is likely a word of English too.
const MIN_NAME_BYTES: usize = 6;
/// A section must score as much as this many words that no other section has.
const MIN_RARE_WORDS: f64 = 1.2;

/// Short tests or examples that use the first of `symbols`, from different places.
pub fn uses(wiki: &Wiki, symbols: &[Symbol], limit: usize) -> Vec<String> {
    let project = &wiki.project;
    let symbols = &symbols[..symbols.len().min(MAX_SYMBOLS)];
    let mut found = Vec::new();
    for (rank, &symbol) in symbols.iter().enumerate() {
        let uses = graph::callers(project, symbol).into_iter().filter(|usage| {
            let is_sample = usage.is_test() || usage.source.role == Role::Example;
            is_sample && usage.certainty == graph::Certainty::Sure
        });
        for usage in uses.take(MAX_USES) {
            let Some(text) = project.text(usage.source) else {
                continue;
            };
            let caller = usage.caller().filter(|it| it.definition.kind.is_callable());
            let (heading, lines) = match caller {
                Some(caller) => (caller.address(), caller.definition.lines),
                None => (
                    usage.source.path.to_string(),
                    block_around(&text, usage.line),
                ),
            };
            if !(lines.first..lines.first + MAX_EXAMPLE_LINES).contains(&usage.line) {
                continue;
            }
            let code = excerpt(&text, lines, MAX_EXAMPLE_LINES);
            let names = symbols.iter().map(|symbol| symbol.definition.name());
            let named = names.filter(|name| count_whole(&code, name) > 0).count();
            let fits = (MIN_EXAMPLE_LINES..=MAX_EXAMPLE_LINES).contains(&lines.count());
            let order = (!fits, Reverse(named.min(3)), rank);
            found.push((order, rank, format!("An example: {heading}\n{code}")));
        }
    }
    found.sort_by_key(|(order, _, _)| *order);
    let mut chosen: Vec<(usize, String)> = Vec::new();
    for (_, rank, piece) in found {
        if chosen.len() < limit && chosen.iter().all(|it| it.0 != rank && it.1 != piece) {
            chosen.push((rank, piece));
        }
    }
    chosen.into_iter().map(|(_, piece)| piece).collect()
}

/// The indented block that holds `line`, with the lines that open and close it: a test that is a
/// call with a closure has no definition.
fn block_around(text: &str, line: u32) -> Lines {
    let indents: Vec<Option<usize>> = text
        .lines()
        .map(|line| line.find(|c: char| !c.is_whitespace()))
        .collect();
    let index = (line as usize).saturating_sub(1).min(indents.len());
    let own = indents.get(index).copied().flatten().unwrap_or(0);
    let is_outside = |indent: &Option<usize>| indent.is_some_and(|indent| indent < own);
    let first = indents[..index].iter().rposition(is_outside);
    let length = indents[index..].iter().position(is_outside);
    Lines::new(
        first.unwrap_or(index) as u32 + 1,
        (index + length.unwrap_or(0)) as u32 + 1,
    )
}

/// The project's own docs about the present, the outermost first.
pub fn docs(wiki: &Wiki) -> Vec<&Source> {
    let sources = wiki.project.sources.values().map(AsRef::as_ref);
    let mut docs: Vec<&Source> = sources
        .filter(|source: &&Source| {
            source.role == Role::Docs
                && source.outline().is_none()
                && !source.path.extension().is_empty()
                && !is_tooling(source)
                && !source.is_changelog()
                && !source.path.as_str().starts_with('.')
        })
        .collect();
    docs.sort_by_key(|source| source.path.parts().count());
    docs.truncate(MAX_DOCS);
    docs
}

struct Passage<'a> {
    source: &'a Source,
    lines: Lines,
    heading: Vec<u32>,
    body: Vec<u32>,
    /// How many of the definitions in question it names.
    named: usize,
}

/// The sections of the docs that are most about a topic and that name `symbols`.
pub fn passages(wiki: &Wiki, topic: &Topic, symbols: &[Symbol], limit: usize) -> Vec<String> {
    let mut names = Vec::from_iter(symbols.iter().map(|symbol| symbol.definition.name()));
    names.retain(|name| name.len() >= MIN_NAME_BYTES && words::parts(name).len() > 1);
    names.sort_unstable();
    names.dedup();

    let mut all = Vec::new();
    for source in docs(wiki) {
        let Some(text) = wiki.project.text(source) else {
            continue;
        };
        let lines: Vec<&str> = text.lines().collect();
        for section in sections(&lines) {
            let length = section.count().min(MAX_PASSAGE_LINES) as usize;
            let shown = &lines[section.first as usize - 1..][..length];
            let body = shown.join("\n");
            if section.count() > MIN_EXAMPLE_LINES {
                all.push(Passage {
                    source,
                    lines: section,
                    heading: words::hashed_stems(shown[0]),
                    body: words::hashed_stems(&body),
                    named: names.iter().filter(|it| count_whole(&body, it) > 0).count(),
                });
            }
        }
    }

    // A word counts for its rarity, and for half if only the question has it.
    let rarity = |sections: usize| (all.len() as f64 / sections.max(1) as f64).ln_1p();
    let title = words::hashed_stems(&topic.title);
    let mut weights = Vec::new();
    for term in words::hashed_stems(&format!("{} {}", topic.title, topic.question)) {
        let sections = all.iter().filter(|it| it.body.contains(&term)).count();
        let share = if title.contains(&term) { 1.0 } else { 0.5 };
        weights.push((term, share * rarity(sections)));
    }
    let score = |passage: &Passage| {
        let sum = |stems: &[u32]| -> f64 {
            weights
                .iter()
                .filter(|it| stems.contains(&it.0))
                .map(|it| it.1)
                .sum()
        };
        2.0 * sum(&passage.heading) + sum(&passage.body) + passage.named as f64 * rarity(1) / 3.0
    };
    let mut scored = Vec::from_iter(all.iter().map(|passage| (score(passage), passage)));
    scored.retain(|(score, _)| *score >= MIN_RARE_WORDS * rarity(1));
    scored.sort_by(|left, right| right.0.total_cmp(&left.0));
    let shown = scored.into_iter().take(limit).filter_map(|(_, passage)| {
        let source = passage.source;
        let text = marked(wiki, source, &wiki.project.text(source)?);
        let text = excerpt(&text, passage.lines, MAX_PASSAGE_LINES);
        Some(format!("From {}\n{text}", source.path))
    });
    shown.collect()
}

/// The headings of a doc, on one line.
pub fn headings(wiki: &Wiki, source: &Source) -> Option<String> {
    let text = wiki.project.text(source)?;
    let lines: Vec<&str> = text.lines().collect();
    let sections = sections(&lines).into_iter().skip(1);
    let titles = sections.map(|it| lines[it.first as usize - 1].trim_matches(['#', ' ']));
    Some(list(titles, MAX_HEADINGS))
}
