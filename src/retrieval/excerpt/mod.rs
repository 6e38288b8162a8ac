//! Chooses the lines of a hit that are worth showing.

pub mod prose;
mod tables;

use rustc_hash::FxHashMap;

use super::ranking::said_in;
use super::ranking::weights::{REPEATED_TERM, REPEATED_WORD};

/// How many lines the best hit shows.
pub const FULL_DETAIL: usize = 8;
pub const LINE_CHARS: usize = 140;

/// Some of a file's text as it is shown, and the line where that starts.
pub type Excerpt = (u32, String);

/// The items that are worth most, until they fill `room`, in their own order; the first ones if none is worth anything.
pub fn best<T>(
    items: impl Iterator<Item = (f64, T)>,
    mut room: usize,
    size: impl Fn(&T) -> usize,
) -> Vec<T> {
    let mut all: Vec<(usize, (f64, T))> = items.enumerate().collect();
    all.sort_by(|a, b| b.1.0.total_cmp(&a.1.0));
    let least = all.first().map_or(0.0, |it| it.1.0 * 0.3);
    all.retain(|(_, (worth, item))| {
        let has_room = room > 0;
        room = room.saturating_sub(size(item));
        has_room && *worth >= least
    });
    all.sort_by_key(|(place, _)| *place);
    all.into_iter().map(|(_, (_, item))| item).collect()
}

/// What each piece is worth, where a term counts less each time that a better piece has said it.
pub fn novelty<'a>(
    pieces: impl Iterator<Item = &'a str>,
    worth: &FxHashMap<String, f64>,
    is_prose: bool,
) -> Vec<f64> {
    let said: Vec<Vec<(&str, f64)>> = pieces.map(|it| said_in(it, worth, is_prose)).collect();
    let mut scores: Vec<f64> = said
        .iter()
        .map(|terms| terms.iter().map(|(_, worth)| worth).sum())
        .collect();
    let mut order: Vec<usize> = (0..said.len()).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    let mut repeats: FxHashMap<&str, i32> = FxHashMap::default();
    for at in order {
        scores[at] = 0.0;
        for &(term, worth) in &said[at] {
            let count = repeats.entry(term).or_default();
            scores[at] += worth
                * if is_prose {
                    REPEATED_WORD
                } else {
                    REPEATED_TERM
                }
                .powi(*count);
            *count += 1;
        }
    }
    scores
}
