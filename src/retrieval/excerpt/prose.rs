//! The lines of a document or of docs that answer: sentences, with the code or the table that they belong to.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::tables::{self, Table};
use super::{Excerpt, FULL_DETAIL, LINE_CHARS, best, novelty};
use crate::base::text::{LineIndex, clip, has_words, one_line};
use crate::base::{Lines, words};
use crate::page::{markup, sentences};
use crate::retrieval::ranking::said_in;

/// Of a longer file, only the best passage is read.
const MOST_BYTES: usize = 60_000;
const MOST_FROM_ELSEWHERE: usize = 2;
/// What a sentence outside the passage must add, as a share of what the best one inside is worth.
const LEAST_ADDITION: f64 = 0.5;
const HEADING_WORTH: f64 = 0.5;

type Worth = FxHashMap<String, f64>;

struct Prose<'a> {
    text: &'a str,
    lines: Vec<&'a str>,
    index: LineIndex,
    blocks: Vec<Lines>,
    tables: Vec<Table>,
}

pub fn excerpts(
    text: &str,
    extension: &str,
    span: Lines,
    worth: &Worth,
    detail: usize,
) -> Vec<Excerpt> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let (index, blocks, tables) = (
        LineIndex::new(text),
        markup::code_blocks(text),
        tables::all(&lines, extension),
    );
    let prose = Prose {
        text,
        lines,
        index,
        blocks,
        tables,
    };
    let inside = prose.sentences(span);
    let labelled: Vec<String> = inside.iter().map(|it| prose.with_labels(it)).collect();
    let scores = novelty(labelled.iter().map(String::as_str), worth, true);
    let scored = scores
        .into_iter()
        .zip(&inside)
        .map(|(score, it)| (score * weight(it), *it));
    let mut chosen = best(scored, detail.div_ceil(2).max(1), |_| 1);
    if detail >= FULL_DETAIL && text.len() < MOST_BYTES {
        chosen.extend(prose.elsewhere(span, &chosen, worth));
    }
    // A heading alone says only that the answer is near.
    if detail > 0 && chosen.iter().all(|it| it.starts_with('#')) {
        let last = chosen.last().map_or(0, |it| prose.place(it).last);
        chosen.extend(inside.iter().find(|it| prose.place(it).first > last));
    }
    let mut shown: Vec<Excerpt> = chosen
        .into_iter()
        .flat_map(|it| prose.shown(it, detail))
        .collect();
    if detail > 0 {
        prose.complete_tables(&mut shown, detail);
    }
    shown.sort_by_key(|it| it.0);
    // A line of code may have come twice, and once with a note.
    shown.dedup_by(|later, earlier| {
        later.0 == earlier.0 && (later.1.starts_with(&earlier.1) || earlier.1.starts_with(&later.1))
    });
    shown
}

fn weight(sentence: &str) -> f64 {
    if sentence.starts_with('#') {
        HEADING_WORTH
    } else {
        1.0
    }
}

impl<'a> Prose<'a> {
    fn line(&self, number: u32) -> &'a str {
        self.lines
            .get((number as usize).wrapping_sub(1))
            .map_or("", |it| it.trim_end())
    }

    fn offset(&self, part: &str) -> usize {
        part.as_ptr() as usize - self.text.as_ptr() as usize
    }

    fn place(&self, part: &str) -> Lines {
        self.index
            .lines(&(self.offset(part)..self.offset(part) + part.trim_end().len().max(1)))
    }

    fn table_at(&self, line: u32) -> Option<&Table> {
        self.tables
            .get(self.tables.partition_point(|it| it.lines.last < line))
            .filter(|it| it.lines.contains(line))
    }

    /// A row of figures also says what the labels of its block say, such as the year.
    fn with_labels(&self, sentence: &str) -> String {
        let line = self.place(sentence).first;
        let labels = self
            .table_at(line)
            .into_iter()
            .flat_map(|it| it.block_labels(line));
        labels.fold(words::with_joined(sentence.to_owned()), |text, &at| {
            format!("{text} {}", self.line(at))
        })
    }

    /// Also items of lists and rows of tables.
    fn sentences(&self, span: Lines) -> Vec<&'a str> {
        let start = |line: u32| {
            self.lines
                .get(line as usize)
                .map_or(self.text.len(), |it| self.offset(it))
        };
        // No sentence runs into a block of code, or out of one.
        let fences = self
            .blocks
            .iter()
            .flat_map(|it| [it.first - 1, it.last])
            .filter(|&it| span.contains(it));
        let cuts: Vec<usize> = [span.first.saturating_sub(1)]
            .into_iter()
            .chain(fences)
            .chain([span.last])
            .map(start)
            .collect();
        let stretches = cuts
            .windows(2)
            .filter_map(|pair| self.text.get(pair[0]..pair[1]));
        let paragraphs = stretches
            .flat_map(|it| it.split("\n\n"))
            .flat_map(|it| it.split("\n- "))
            .flat_map(|it| it.split("\n|"));
        let paragraphs =
            paragraphs.flat_map(|it| it.splitn(if it.starts_with('#') { 2 } else { 1 }, '\n'));
        let all = paragraphs.flat_map(|it| sentences(it).into_iter().map(move |at| &it[at]));
        // Text with no stops, such as a receipt, is taken line by line.
        let all = all.flat_map(|it| {
            it.splitn(
                if it.len() > LINE_CHARS * 3 {
                    usize::MAX
                } else {
                    1
                },
                '\n',
            )
        });
        all.filter(|it| has_words(it)).collect()
    }

    /// Sentences of the whole file that say more of the question than any `chosen` one, or say the rest of it.
    fn elsewhere(&self, span: Lines, chosen: &[&str], worth: &Worth) -> Vec<&'a str> {
        let sum = |terms: &[(&str, f64)], known: &FxHashSet<&str>| -> f64 {
            terms
                .iter()
                .filter(|(term, _)| !known.contains(term))
                .map(|(_, worth)| worth)
                .sum()
        };
        let (nothing, inside) = (
            FxHashSet::default(),
            chosen
                .iter()
                .map(|it| said_in(&self.with_labels(it), worth, true)),
        );
        let mut most = inside
            .clone()
            .map(|it| sum(&it, &nothing))
            .fold(0.0, f64::max);
        let mut known: FxHashSet<&str> = inside.flatten().map(|(term, _)| term).collect();
        let mut others = self.sentences(Lines::new(1, self.lines.len() as u32));
        others.retain(|it| !span.overlaps(self.place(it)) && !it.starts_with('#'));
        let others: Vec<_> = others
            .into_iter()
            .map(|it| (it, said_in(&self.with_labels(it), worth, true)))
            .collect();
        let mut found = Vec::new();
        for _ in 0..MOST_FROM_ELSEWHERE {
            let valued = others
                .iter()
                .map(|it| (sum(&it.1, &nothing), sum(&it.1, &known), it));
            let good = valued.filter(|(all, new, _)| *all > most || *new > most * LEAST_ADDITION);
            let Some((all, _, (sentence, terms))) = good
                .rev()
                .max_by(|a, b| (a.0 + a.1).total_cmp(&(b.0 + b.1)))
            else {
                break;
            };
            most = most.max(all);
            known.extend(terms.iter().map(|(term, _)| *term));
            found.push(*sentence);
        }
        found
    }

    /// A sentence on one line, and then the block of code that it is part of or leads up to.
    fn shown(&self, sentence: &str, detail: usize) -> Vec<Excerpt> {
        let place = self.place(sentence);
        let next = (place.last + 1..place.last + 3).find(|&at| !self.line(at).is_empty());
        let is_led_to =
            |it: &Lines| detail > 0 && Some(it.first) == next && !sentence.ends_with('.');
        let block = self
            .blocks
            .iter()
            .find(|it| it.overlaps(place) || is_led_to(it));
        let own = (place.first..).zip(sentence.lines());
        let words =
            own.filter(|(at, line)| has_words(line) && block.is_none_or(|it| !it.contains(*at)));
        let words = one_line(&words.map(|(_, line)| line).collect::<Vec<_>>().join(" "));
        let border = if self.text[..self.offset(sentence)]
            .trim_end_matches(' ')
            .ends_with("\n|")
        {
            "| "
        } else {
            ""
        };
        let words = (!words.is_empty()).then(|| {
            (
                place.first,
                format!("{border}{}", clip(&words, LINE_CHARS * 3)),
            )
        });
        let Some(block) = block else {
            let announced = next
                .filter(|_| detail > 0 && sentence.trim_end().ends_with(':'))
                .into_iter();
            let rest = announced.flat_map(|at| {
                (at..)
                    .take_while(|&at| has_words(self.line(at)))
                    .take(detail / 2)
            });
            return words
                .into_iter()
                .chain(rest.map(|at| (at, clip(self.line(at).trim(), LINE_CHARS))))
                .collect();
        };
        let all: Vec<u32> = (block.first + 1..block.last)
            .filter(|&at| !self.line(at).is_empty())
            .collect();
        let from = if all.len() <= detail {
            block.first
        } else {
            place.first
        };
        let own = all.iter().filter(|&&at| at >= from).take(detail.max(1));
        let mut code: Vec<Excerpt> = own
            .map(|&at| (at, clip(self.line(at).trim(), LINE_CHARS)))
            .collect();
        if let Some((_, text)) = code.last_mut().filter(|_| detail > 0 && all.len() > detail) {
            *text += &format!(" [part of the code in :{block}]");
        }
        words.into_iter().chain(code).collect()
    }

    /// A row needs its labels, and some rows must not pass for all. A short table is shown whole.
    fn complete_tables(&self, shown: &mut Vec<Excerpt>, detail: usize) {
        for table in &self.tables {
            let own: Vec<u32> = shown
                .iter()
                .map(|it| it.0)
                .filter(|&at| table.lines.contains(at))
                .collect();
            let is_short = !own.is_empty() && table.rows.len() + 2 <= detail;
            let wanted = if is_short {
                table.rows.clone()
            } else {
                own.iter().flat_map(|&at| table.labels(at)).collect()
            };
            let wanted: BTreeSet<u32> = wanted.into_iter().collect();
            shown.retain(|it| !wanted.contains(&it.0));
            shown.extend(
                wanted
                    .iter()
                    .map(|&at| (at, clip(self.line(at), LINE_CHARS * 3))),
            );
            let rest = table
                .rows
                .iter()
                .filter(|at| !own.contains(at) && !wanted.contains(at))
                .count();
            let last = shown
                .iter_mut()
                .filter(|it| table.lines.contains(it.0))
                .max_by_key(|it| it.0);
            if let Some((_, text)) = last.filter(|_| rest > 0) {
                *text += &format!(" [{rest} more of the table's rows, in :{}]", table.lines);
            }
        }
    }
}
