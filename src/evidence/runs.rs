//! A range of lines as a run of tokens or words, by which it is found again after it has shifted.

use super::extract::{Evidence, Version};
use crate::base::{Digest, Lines};

const BASE: u64 = 0x9E37_79B9_7F4A_7C15;

struct Unit<'a> {
    text: &'a str,
    line: u32,
    /// A brace of ours at the end of an indented block, which depends on the lines that follow.
    ends_block: bool,
}

impl Version {
    /// The tokens of code, or else the words.
    fn units(&self, as_code: bool) -> Vec<Unit<'_>> {
        let unit = |text, at: usize, ends_block| Unit {
            text,
            line: self.lines(&(at..at + 1)).first,
            ends_block,
        };
        match self.structure().filter(|_| as_code) {
            Some(structure) => {
                let tokens = structure.tokens.iter().filter(|it| !it.is_hint);
                tokens
                    .map(|it| {
                        unit(
                            &it.text,
                            it.at,
                            it.text == "}" && !self.text[it.at..].starts_with('}'),
                        )
                    })
                    .collect()
            }
            None => {
                let words = self.text.split_whitespace();
                words
                    .map(|word| {
                        unit(
                            word,
                            word.as_ptr() as usize - self.text.as_ptr() as usize,
                            false,
                        )
                    })
                    .collect()
            }
        }
    }

    /// What stands on `lines`: their code, or their words if they hold none.
    pub fn range(&self, lines: Lines) -> Option<Evidence> {
        [true, false].into_iter().find_map(|as_code| {
            let units = self.units(as_code);
            let first = units.iter().position(|it| lines.contains(it.line))?;
            let last = units
                .iter()
                .rposition(|it| lines.contains(it.line) && !it.ends_block)?;
            let own = || {
                units
                    .iter()
                    .take(last + 1)
                    .filter(|it| lines.contains(it.line))
            };
            let hash = format!("{:012x}", own().fold(0, |sum, it| roll(sum, it.text)) >> 16);
            Some(Evidence {
                length: Some(own().count()),
                neighbours: Some(neighbours(&units, first, last).map(hash_unit)),
                reading: vec![lines],
                ..Evidence::new(hash, lines)
            })
        })
    }

    /// Every run of `length` tokens or words with this hash. One that shares a line with something else counts only
    /// if that was its neighbour already, as when a formatter joins lines.
    pub fn runs(
        &self,
        wanted: &str,
        length: usize,
        known_neighbours: Option<&[String; 2]>,
    ) -> Vec<Evidence> {
        let mut found = Vec::new();
        let oldest_weight = BASE.wrapping_pow(u32::try_from(length).unwrap_or(0));
        let Ok(wanted_sum) = u64::from_str_radix(wanted, 16) else {
            return found;
        };
        for as_code in [true, false] {
            let (units, mut sum) = (self.units(as_code), 0);
            for (last, unit) in units.iter().enumerate().filter(|_| length > 0) {
                sum = roll(sum, unit.text);
                if let Some(left) = last.checked_sub(length).map(|index| &units[index]) {
                    sum = sum.wrapping_sub(roll(0, left.text).wrapping_mul(oldest_weight));
                }
                let Some(first) = (last + 1)
                    .checked_sub(length)
                    .filter(|_| sum >> 16 == wanted_sum)
                else {
                    continue;
                };
                let (lines, next_to_it) = (
                    Lines::new(units[first].line, unit.line),
                    neighbours(&units, first, last),
                );
                let is_harmless = |(side, it): (usize, &Option<&Unit>)| {
                    it.is_none_or(|it| !lines.contains(it.line))
                        || known_neighbours.is_some_and(|known| known[side] == hash_unit(*it))
                };
                if next_to_it.iter().enumerate().all(is_harmless) {
                    let evidence = Evidence::new(wanted.to_owned(), lines);
                    found.push(Evidence {
                        length: Some(length),
                        reading: vec![lines],
                        ..evidence
                    });
                }
            }
            if !found.is_empty() {
                break;
            }
        }
        found
    }
}

fn neighbours<'a>(units: &'a [Unit<'a>], first: usize, last: usize) -> [Option<&'a Unit<'a>>; 2] {
    [
        units[..first].iter().rfind(|it| !it.ends_block),
        units[last + 1..].iter().find(|it| !it.ends_block),
    ]
}

fn hash_unit(unit: Option<&Unit>) -> String {
    Digest::of(unit.map_or("", |it| it.text)).short(3)
}

/// A polynomial hash over FNV-1a hashes, which can slide along a file.
fn roll(sum: u64, unit: &str) -> u64 {
    let own = unit.bytes().fold(0xCBF2_9CE4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3)
    });
    sum.wrapping_mul(BASE).wrapping_add(own)
}
