//! The code in which something new takes effect. An announcement tells what was meant; only this
//! tells when it holds.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::past::code_lines;
use crate::analysis::overlap::count_shared;
use crate::analysis::{Wiki, is_tooling};
use crate::base::text::{count_whole, fenced};
use crate::base::words::hashed_stems;
use crate::code::Kind;
use crate::model::{Commit, Role, Source, Symbol};
use crate::tasks::nesting;

const MAX_PLACES: usize = 3;
/// A further place is not worth its heading for fewer lines than this.
const MIN_LINES: usize = 2;
const MAX_BLOCK_LINES: usize = 4;
/// A shorter line, such as `return None`, stands in many functions.
const MIN_TELLING_BYTES: usize = 14;
/// A commit to more files of code than this is a sweep, and no one feature.
const MAX_FILES_OF_COMMIT: usize = 10;
const CONDITION_WEIGHT: usize = 3;
/// Of a default, and of a line that ends the work.
const RESULT_WEIGHT: usize = 2;
const WORD_WEIGHT: usize = 2;

/// Some lines of one definition, or of a file outside any.
pub struct Place<'a> {
    pub source: &'a Source,
    pub symbol: Option<Symbol<'a>>,
    /// The weight and the index of each line.
    lines: Vec<(usize, usize)>,
    pub has_condition: bool,
}

/// Where `sources` have a name, the weightiest first.
pub fn of_name<'a>(wiki: &Wiki, name: &str, sources: &[&'a Source]) -> Vec<Place<'a>> {
    let name = name.trim_start_matches('-');
    let mut found = Vec::new();
    for &source in sources {
        found.extend(places(wiki, source, &[], |line| {
            count_whole(line, name) > 0
        }));
    }
    found.sort_by_key(|place| Reverse(place.weight()));
    found
}

/// Where the lines that a commit added stand today, the weightiest first. Empty unless some have
/// a word of its `announcement`.
pub fn of_commit<'a>(wiki: &'a Wiki, commit: &Commit, announcement: &str) -> Vec<Place<'a>> {
    let project = &wiki.project;
    let paths = commit.paths.iter();
    let mut sources = Vec::from_iter(paths.filter_map(|it| project.source(it.as_str())));
    sources.retain(|source| source.role == Role::Code && !is_tooling(source));
    if sources.len() > MAX_FILES_OF_COMMIT {
        return Vec::new();
    }
    let words = hashed_stems(announcement);
    let mut found = Vec::new();
    let mut is_about_it = false;
    for source in sources {
        let version = |id: &str| project.history.text_at(id, &source.path, false);
        let before = version(&format!("{}^", commit.id)).unwrap_or_default();
        let after = version(&commit.id).unwrap_or_default();
        let old: FxHashSet<&str> = before.lines().map(str::trim).collect();
        let mut added: FxHashSet<&str> = after.lines().map(str::trim).collect();
        added.retain(|line| line.len() >= MIN_TELLING_BYTES && !old.contains(line));
        is_about_it |= added
            .iter()
            .any(|it| count_shared(&words, &hashed_stems(it)) > 0);
        found.extend(places(wiki, source, &words, |line| {
            added.contains(line.trim())
        }));
    }
    if !is_about_it && found.len() > 1 {
        return Vec::new();
    }
    // Types and imports do nothing.
    found.retain(|place| {
        let kind = place.symbol.map(|it| it.definition.kind);
        kind.is_some_and(|it| it.is_callable() || it == Kind::Constant)
    });
    found.sort_by_key(|place| Reverse(place.weight()));
    found
}

/// The wanted lines of code by definition. A condition or a default weighs most, as does a line with one of `words`.
fn places<'a>(
    wiki: &Wiki,
    source: &'a Source,
    words: &[u32],
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<Place<'a>> {
    let (Some(text), Some(outline)) = (wiki.project.text(source), source.outline()) else {
        return Vec::new();
    };
    let mut places: Vec<Place> = Vec::new();
    for (number, line) in code_lines(&text, outline) {
        if !is_wanted(line) || outline.imports.iter().any(|it| it.line == number) {
            continue;
        }
        let definition = outline.enclosing_definition(number);
        let mut weight = 1 + WORD_WEIGHT * count_shared(words, &hashed_stems(line));
        let has_condition = nesting::is_condition(line);
        if has_condition {
            weight += CONDITION_WEIGHT;
        } else if definition.is_some_and(|it| it.kind == Kind::Constant) || nesting::is_exit(line) {
            weight += RESULT_WEIGHT;
        }
        let symbol = definition.map(|it| Symbol::new(source, it));
        let line = (weight, number as usize - 1);
        match places.iter().position(|it| it.symbol == symbol) {
            Some(index) => {
                places[index].lines.push(line);
                places[index].has_condition |= has_condition;
            }
            None => places.push(Place {
                source,
                symbol,
                lines: vec![line],
                has_condition,
            }),
        }
    }
    places
}

/// About `max_lines` of the first places, each under the address by which it is cited.
pub fn show(wiki: &Wiki, places: &[Place], mut max_lines: usize) -> Vec<String> {
    let mut shown = Vec::new();
    for (rank, place) in places.iter().take(MAX_PLACES).enumerate() {
        // One that only declares or hands on says nothing that a better one has not.
        if max_lines < MIN_LINES || (rank > 0 && place.lines.iter().all(|it| it.0 == 1)) {
            break;
        }
        let is_last = rank + 1 == places.len().min(MAX_PLACES);
        let room = if is_last {
            max_lines
        } else {
            max_lines * 2 / 3
        };
        let code = place.code(wiki, room);
        max_lines = max_lines.saturating_sub(code.lines().filter(|it| *it != "…").count());
        shown.push(format!("{}\n{}", place.address(), fenced("", &code)));
    }
    shown
}

impl Place<'_> {
    pub fn weight(&self) -> usize {
        self.lines.iter().map(|&(weight, _)| weight).sum()
    }

    fn address(&self) -> String {
        match self.symbol {
            Some(symbol) => symbol.address(),
            None => self.source.path.to_string(),
        }
    }

    /// Its weightiest lines, each with its conditions and the start of the block that it opens.
    fn code(&self, wiki: &Wiki, max_lines: usize) -> String {
        let text = wiki.project.text(self.source).unwrap_or_default();
        let lines = Vec::from_iter(text.lines());
        // The definition's own first line is in its address.
        let first = self.symbol.map_or(0, |it| it.definition.line as usize);
        let mut by_weight = self.lines.clone();
        by_weight.retain(|&(_, index)| index < lines.len());
        by_weight.sort_by_key(|&(weight, _)| Reverse(weight));
        let mut chosen = BTreeSet::new();
        for (_, index) in by_weight {
            if chosen.len() >= max_lines {
                break;
            }
            chosen.insert(index);
            let block = nesting::block(&lines, index).filter(|&it| {
                let outline = self.source.outline();
                !outline.is_some_and(|outline| outline.is_comment_line(it as u32 + 1))
            });
            chosen.extend(block.take(MAX_BLOCK_LINES));
        }
        nesting::in_context(&lines, &chosen, first)
    }
}
