//! Finds lines and quotes again after an edit. Unlike a definition, they have no name to be known by.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffTag};

use super::history::Fate;
use super::locate::{locate_first, locate_recorded, quote_scope};
use super::target::SourceTarget;
use super::version::FileVersion;
use super::{Check, Checker, Part, Status};
use crate::base::text::{one_line, pattern};
use crate::base::{Lines, diff, secrets};
use crate::model::Project;

/// The share of words by which edited lines are known where the diff puts them.
const MIN_LIKENESS_IN_PLACE: f64 = 0.4;
/// That by which they are known among the file's other new lines.
const MIN_LIKENESS_ELSEWHERE: f64 = 0.7;
/// How many lines are read in comparing runs of them.
const MAX_COMPARED_LINES: usize = 20_000;

/// A string, a number, a word or a sign.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#""[^"\n]*"|'[^'\n]*'|-?[0-9][0-9A-Za-z_.]*|[0-9A-Za-z_]+|[^ \t\r\n]"#)
});

impl Check {
    /// Whether it cites lines by their numbers, and no lines of the file are what those were.
    pub(super) fn has_changed_lines(&self) -> bool {
        let cited = self.citation.target.as_source();
        (self.blames_own_text || (self.status.is_stale() && self.now.is_none()))
            && cited.is_some_and(|it| matches!(it.part, Part::Lines(_)) && it.quote.is_none())
    }

    /// Whether its line numbers now stand for other text, or may do so.
    pub fn has_lost_lines(&self) -> bool {
        self.has_changed_lines() && self.now.is_none()
    }

    /// Whether its target no longer names its evidence.
    pub fn is_lost(&self) -> bool {
        self.status == Status::Missing || self.has_lost_lines()
    }
}

impl Checker {
    /// What has become of changed lines, by a diff with the version that was cited.
    pub(super) fn edited_lines(
        &self,
        project: &Project,
        check: &Check,
        history: &Fate,
    ) -> Option<Lines> {
        if !check.has_changed_lines() {
            return None;
        }
        let cited = check.citation.target.as_source()?;
        let then = FileVersion::at_commit(project, cited.path, history.last_seen.as_ref()?)?;
        let places = locate_recorded(&then, cited.part, None, check.citation.record.as_ref()?);
        let place = places
            .iter()
            .find(|it| *cited.part == Part::Lines(it.lines));
        let place = match &places[..] {
            [only] => only,
            _ => place?,
        };
        let now = self.context(project).version_at(cited.path)?;
        follow_lines(&then.text, place.lines, &now.text)
    }
}

fn follow_lines(old: &str, lines: Lines, new: &str) -> Option<Lines> {
    let old: Vec<&str> = old.lines().map(str::trim).collect();
    let new: Vec<&str> = new.lines().map(str::trim).collect();
    let cited = (lines.first as usize).saturating_sub(1)..lines.last as usize;
    let wanted = words(old.get(cited.clone())?);

    let mut counterpart: Option<Range<usize>> = None;
    let mut new_lines = Vec::new();
    for op in diff::steps(Algorithm::Patience, &old, &new) {
        let (tag, before, mut after) = op.as_tag_tuple();
        let shared = before.start.max(cited.start)..before.end.min(cited.end);
        if tag != DiffTag::Equal {
            new_lines.extend(after.clone());
        } else if !shared.is_empty() {
            let start = after.start + shared.start - before.start;
            after = start..start + shared.len();
        }
        if !shared.is_empty() && !after.is_empty() {
            counterpart = Some(counterpart.map_or(after.start, |it| it.start)..after.end);
        }
    }

    // The first of the runs that are most like the cited lines.
    let likest = |runs: Vec<Range<usize>>, min_likeness: f64| {
        let mut best = None;
        let mut best_likeness = 0.0;
        for run in runs
            .into_iter()
            .take(1 + MAX_COMPARED_LINES / cited.len().max(1))
        {
            let found = words(&new[run.clone()]);
            let total = (found.len() + wanted.len()).max(1);
            let likeness = 2.0 * found.intersection(&wanted).count() as f64 / total as f64;
            if likeness >= min_likeness && likeness > best_likeness {
                (best, best_likeness) = (Some(run), likeness);
            }
        }
        best
    };
    let run_from = |start: usize| start..(start + cited.len()).min(new.len());
    let mut in_place = Vec::from_iter(counterpart.clone());
    // The edit may have changed the lines around them too.
    if let Some(all) = counterpart {
        in_place.extend(
            all.clone()
                .map(run_from)
                .take_while(|run| run.end <= all.end),
        );
    }
    let elsewhere = new_lines.into_iter().map(run_from).collect();
    let run = likest(in_place, MIN_LIKENESS_IN_PLACE)
        .or_else(|| likest(elsewhere, MIN_LIKENESS_ELSEWHERE))?;
    Some(Lines::new(run.start as u32 + 1, run.end as u32))
}

fn words<'a>(lines: &[&'a str]) -> FxHashSet<&'a str> {
    let pieces = lines
        .iter()
        .flat_map(|&line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
    pieces.filter(|it| !it.is_empty()).collect()
}

/// For a quote of code or settings that is gone, the one place that reads the same but for its values.
pub(super) fn with_new_values(version: &FileVersion, cited: SourceTarget) -> Option<String> {
    let wanted: Vec<&str> = TOKEN
        .find_iter(cited.quote?)
        .map(|it| it.as_str())
        .collect();
    let is_name = |token: &&str| token.starts_with(char::is_alphabetic) && !is_value(token);
    if version.is_prose || !wanted.iter().any(is_name) || !wanted.iter().any(|it| is_value(it)) {
        return None;
    }
    let mut found = Vec::new();
    for scope in quote_scope(version, cited.part) {
        let text = version.text.get(scope)?;
        let tokens: Vec<_> = TOKEN.find_iter(text).collect();
        for run in tokens.windows(wanted.len()) {
            let mut pairs = wanted.iter().zip(run);
            if pairs
                .all(|(old, new)| *old == new.as_str() || (is_value(old) && is_value(new.as_str())))
            {
                found.push(&text[run[0].start()..run[run.len() - 1].end()]);
            }
        }
    }
    let [only] = found[..] else {
        return None;
    };
    let quote = one_line(only);
    let can_be_cited = !secrets::is_masked(&secrets::mask(&quote))
        && locate_first(version, cited.part, Some(&quote)).is_some();
    can_be_cited.then_some(quote)
}

fn is_value(token: &str) -> bool {
    let is_string = token.len() > 1 && token.starts_with(['"', '\'']);
    let is_number = token
        .trim_start_matches('-')
        .starts_with(|c: char| c.is_ascii_digit());
    is_string
        || is_number
        || token.eq_ignore_ascii_case("true")
        || token.eq_ignore_ascii_case("false")
}
