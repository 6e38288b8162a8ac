//! The evidence of a range of lines: a run of tokens or words, under a rolling hash by which it is
//! found again after it has shifted.

use std::sync::{Mutex, OnceLock};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Record;
use super::extract::{Evidence, Subject};
use super::version::FileVersion;
use crate::base::{Digest, Lines, lock};

const ROLLING_BASE: u64 = 0x9E37_79B9_7F4A_7C15;
const FNV_OFFSET_BASIS: u64 = 0xCBF2_9CE4_8422_2325;
const FNV_PRIME: u64 = 0x0100_0000_01B3;
/// A record keeps the high 48 bits of the rolling hash.
const DROPPED_BITS: u32 = 16;
/// Sorting the runs of one length costs about as much as this many scans of them.
const SCANS_BEFORE_SORTING: usize = 16;

/// A token of code, or a word.
struct Unit {
    text: SmolStr,
    line: u32,
    /// The brace that `Structure` adds after an indented block. Whether one stands here depends on
    /// the lines that follow.
    is_block_end: bool,
}

/// A file as tokens and as words. Each is made once, however many citations there are into it.
#[derive(Default)]
pub(super) struct FileUnits {
    code: OnceLock<Units>,
    words: OnceLock<Units>,
}

struct Units {
    /// In the order of the text.
    units: Vec<Unit>,
    /// The rolling hash of the units before each index, from which that of any run follows.
    sums: Vec<u64>,
    by_length: Mutex<FxHashMap<usize, Runs>>,
}

/// The runs of one length.
#[derive(Default)]
struct Runs {
    searches: usize,
    /// Their starts by their hashes, once they have been searched often.
    sorted: Vec<u32>,
}

impl FileVersion {
    /// The evidence of what stands on `lines`: their code, or their words if they hold none.
    pub fn range_evidence(&self, lines: Lines) -> Option<Evidence> {
        let in_code = self.code_units().evidence_on(lines);
        in_code.or_else(|| self.word_units().evidence_on(lines))
    }

    /// Every place that holds the range of lines that was recorded. None for other kinds of record.
    pub fn find_recorded_range(&self, record: &Record) -> Vec<Evidence> {
        let Some(length @ 1..) = record.length else {
            return Vec::new();
        };
        let in_code = self.code_units().find_runs(length, record);
        if !in_code.is_empty() {
            return in_code;
        }
        self.word_units().find_runs(length, record)
    }

    fn code_units(&self) -> &Units {
        self.units.code.get_or_init(|| {
            let structure = self.whole_structure();
            let tokens = structure.into_iter().flat_map(|it| &it.tokens);
            Units::new(tokens.filter(|token| !token.is_hint).map(|token| Unit {
                text: token.text.clone(),
                line: self.line_at(token.at),
                is_block_end: token.text == "}" && !self.text[token.at..].starts_with('}'),
            }))
        })
    }

    fn word_units(&self) -> &Units {
        self.units.words.get_or_init(|| {
            Units::new(self.text.split_whitespace().map(|word| Unit {
                text: word.into(),
                line: self.line_at(self.span_of(word).start),
                is_block_end: false,
            }))
        })
    }

    fn line_at(&self, offset: usize) -> u32 {
        self.lines_of(&(offset..offset + 1)).first
    }
}

impl Units {
    fn new(units: impl Iterator<Item = Unit>) -> Self {
        let units: Vec<Unit> = units.collect();
        let mut sum = 0;
        let mut sums = vec![sum];
        for unit in &units {
            sum = roll_in(sum, &unit.text);
            sums.push(sum);
        }
        Self {
            units,
            sums,
            by_length: Mutex::default(),
        }
    }

    /// The function from a run's start to its hash, for runs of this length.
    fn hasher(&self, length: usize) -> impl Fn(usize) -> u64 + '_ {
        let weight = ROLLING_BASE.wrapping_pow(u32::try_from(length).unwrap_or(0));
        move |first| {
            let before = self.sums[first].wrapping_mul(weight);
            self.sums[first + length].wrapping_sub(before) >> DROPPED_BITS
        }
    }

    fn evidence_on(&self, lines: Lines) -> Option<Evidence> {
        let first = self.units.partition_point(|unit| unit.line < lines.first);
        let end = self.units.partition_point(|unit| unit.line <= lines.last);
        let on_lines = self.units.get(first..end)?;
        let length = on_lines.iter().rposition(|unit| !unit.is_block_end)? + 1;
        let hash = self.hasher(length)(first);
        Some(Evidence {
            subject: Subject::Lines,
            length: Some(length),
            neighbours: Some(self.neighbours(first, length).map(hash_neighbour)),
            code_lines: vec![lines],
            ..Evidence::new(format!("{hash:012x}"), lines)
        })
    }

    fn find_runs(&self, length: usize, record: &Record) -> Vec<Evidence> {
        let Ok(wanted) = u64::from_str_radix(&record.evidence, 16) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for first in self.starts_of(length, wanted) {
            let lines = Lines::new(self.units[first].line, self.units[first + length - 1].line);
            if !has_new_neighbour_on(lines, self.neighbours(first, length), record) {
                found.push(Evidence {
                    subject: Subject::Lines,
                    length: Some(length),
                    code_lines: vec![lines],
                    ..Evidence::new(record.evidence.clone(), lines)
                });
            }
        }
        found
    }

    /// Where the runs of this length and this hash start, in order.
    fn starts_of(&self, length: usize, wanted: u64) -> Vec<usize> {
        let hash_at = self.hasher(length);
        let starts = 0..self.sums.len().saturating_sub(length);
        let mut by_length = lock(&self.by_length);
        let runs = by_length.entry(length).or_default();
        runs.searches += 1;
        if runs.searches <= SCANS_BEFORE_SORTING {
            return starts.filter(|&first| hash_at(first) == wanted).collect();
        }
        if runs.sorted.is_empty() {
            runs.sorted = starts.map(|first| first as u32).collect();
            runs.sorted.sort_by_key(|&first| hash_at(first as usize));
        }
        let lower = runs
            .sorted
            .partition_point(|&first| hash_at(first as usize) < wanted);
        let rest = runs.sorted[lower..].iter().map(|&first| first as usize);
        rest.take_while(|&first| hash_at(first) == wanted).collect()
    }

    /// The unit before a run, and the one after it.
    fn neighbours(&self, first: usize, length: usize) -> [Option<&Unit>; 2] {
        [
            self.units[..first].iter().rfind(|unit| !unit.is_block_end),
            self.units[first + length..]
                .iter()
                .find(|unit| !unit.is_block_end),
        ]
    }
}

/// Whether something was added to the run's first or last line, as `* 2` to `x = 1`. A neighbour
/// that was recorded may share a line with the run, since a formatter may join lines.
fn has_new_neighbour_on(lines: Lines, neighbours: [Option<&Unit>; 2], record: &Record) -> bool {
    for (side, neighbour) in neighbours.into_iter().enumerate() {
        if !neighbour.is_some_and(|unit| lines.contains(unit.line)) {
            continue;
        }
        let recorded = record.neighbours.as_ref().map(|hashes| &hashes[side]);
        if recorded != Some(&hash_neighbour(neighbour)) {
            return true;
        }
    }
    false
}

fn hash_neighbour(neighbour: Option<&Unit>) -> String {
    Digest::of(neighbour.map_or("", |unit| unit.text.as_str())).short(3)
}

/// Appends a unit to a polynomial hash.
fn roll_in(sum: u64, text: &str) -> u64 {
    sum.wrapping_mul(ROLLING_BASE).wrapping_add(fnv1a(text))
}

fn fnv1a(text: &str) -> u64 {
    text.bytes().fold(FNV_OFFSET_BASIS, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME)
    })
}
