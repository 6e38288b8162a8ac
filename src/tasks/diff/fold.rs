//! Chooses the rows of a diff that some statements are judged by.
//!
//! A short diff keeps every change. A long one loses what cannot make them false, and a very long one
//! also the additions that neither have a word of theirs, nor replace a line, nor end the work early.
//! If that leaves too much, `closest` chooses. Each row keeps its conditions, and each gap counts the changes that it hides.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::rows::{Row, Sign};
use super::{MOVED, closest};
use crate::analysis::overlap::count_shared;
use crate::base::text::{self, has_words, pattern};
use crate::base::words::hashed_stems;
use crate::tasks::nesting::{is_exit, is_later_branch};

/// Code with no more rows than this is shown whole.
const MAX_WHOLE_ROWS: usize = 8;
/// With no more changes than this, a diff is short.
const MAX_SHORT_CHANGES: usize = 10;
/// It is very long with more than this many, and some more for each statement.
const MAX_LONG_CHANGES: usize = 12;
const CHANGES_PER_STATEMENT: usize = 2;
/// More rows than this, and some more for each statement, are too many to read.
const MAX_CHOSEN_ROWS: usize = 18;
/// With this many removed lines, code counts as rewritten, so that what it is says more than what it was.
const MIN_REWRITTEN_LINES: usize = 12;
/// A word that more than one line in this many has tells none of them from the others.
const COMMON_WORD_LINES: usize = 5;
/// How many of the lines that a new one is indented under are shown with it.
const MAX_LEVELS: usize = 3;

/// An argument or a parameter on a line of its own, as in `timeout=timeout,` or `name: str,`.
static ITEM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\s*(\*|[*.]*[a-z_][A-Za-z0-9_.]*(=[A-Za-z0-9_.]+|\??: [^()&!?]*)?),$")
});
static LITERAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?-u)["'`]|\|\||\b([0-9]|[Tt]rue\b|[Ff]alse\b|[A-Z_]{3,}\b)"#));

/// How much a row may say about the statements, from least to most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Bearing {
    None,
    Possible,
    Likely,
}

pub fn folded(rows: Vec<Row>, statements: &str) -> Vec<Row> {
    if rows.len() <= MAX_WHOLE_ROWS {
        return rows;
    }
    let mut is_shown = Vec::from_iter(rows.iter().map(Row::is_change));
    if count(&is_shown) > MAX_SHORT_CHANGES {
        let fewer = chosen(&rows, statements);
        // Gaps make code hard to follow, so they must save something.
        if bytes(&rows, &fewer) * 5 < bytes(&rows, &is_shown) * 4 {
            is_shown = fewer;
        }
    }
    if count(&is_shown) > MAX_CHOSEN_ROWS + CHANGES_PER_STATEMENT * statements.lines().count() {
        is_shown = closest::chosen(&rows, &is_shown, statements);
    } else {
        add_context(&rows, &mut is_shown);
    }
    fill_small_gaps(&rows, &mut is_shown);

    let mut shown = Vec::new();
    let (mut has_gap, mut hidden) = (false, 0);
    for (row, is_shown) in rows.into_iter().zip(is_shown) {
        if !is_shown {
            has_gap |= has_words(&row.text) && !shown.is_empty();
            hidden += usize::from(row.is_change() && has_words(&row.text));
            continue;
        }
        if has_gap || hidden > 0 {
            shown.push(gap(hidden));
        }
        (has_gap, hidden) = (false, 0);
        shown.push(row);
    }
    if hidden > 0 {
        shown.push(gap(hidden));
    }
    shown
}

fn bytes(rows: &[Row], is_shown: &[bool]) -> usize {
    let shown = rows.iter().zip(is_shown).filter(|(_, is_shown)| **is_shown);
    shown.map(|(row, _)| row.text.trim_start().len()).sum()
}

/// One changed line between two that are shown costs little more than to count it.
fn fill_small_gaps(rows: &[Row], is_shown: &mut [bool]) {
    for index in 1..rows.len() - 1 {
        if is_shown[index - 1] && is_shown[index + 1] && rows[index].is_change() {
            is_shown[index] = true;
        }
    }
}

fn gap(hidden_changes: usize) -> Row {
    if hidden_changes == 0 {
        return Row::new(Sign::Gap, "@@");
    }
    Row::new(
        Sign::Gap,
        &format!("… {}", text::count(hidden_changes, "line")),
    )
}

fn count(flags: &[bool]) -> usize {
    flags.iter().filter(|&&flag| flag).count()
}

/// Of a long diff.
fn chosen(rows: &[Row], statements: &str) -> Vec<bool> {
    let shared = shared_words(rows, statements);
    let removed = rows.iter().filter(|row| row.sign == Sign::Removed);
    let is_rewritten = removed.count() >= MIN_REWRITTEN_LINES;
    let mut present = FxHashSet::default();
    for (row, words) in rows.iter().zip(&shared) {
        if row.sign != Sign::Removed {
            present.extend(words.iter().copied());
        }
    }

    let mut bearings = Vec::new();
    for (index, (row, words)) in rows.iter().zip(&shared).enumerate() {
        let own = bearing(row, words);
        let starts_run = index == 0 || rows[index - 1].sign != row.sign;
        bearings.push(match row.sign {
            Sign::Removed if row.text.trim_start().starts_with(MOVED) => Bearing::Likely,
            // What a statement speaks of, and the code no longer does.
            Sign::Removed if words.iter().any(|it| !present.contains(it)) => Bearing::Likely,
            Sign::Removed if is_rewritten || only_gains_a_type(rows, index) => Bearing::None,
            Sign::Same if is_rewritten && own == Bearing::Likely && !words.is_empty() => own,
            Sign::Same => Bearing::None,
            Sign::Shifted if own < Bearing::Likely && !starts_run => Bearing::None,
            _ => own,
        });
    }
    // A condition that changed bears on all that stands under it, changed or not.
    let parents = parents(rows);
    for index in (0..rows.len()).filter(|&index| !shared[index].is_empty()) {
        for outer in ancestors(&parents, index) {
            if matches!(rows[outer].sign, Sign::Added | Sign::Edited) {
                bearings[outer] = Bearing::Likely;
            }
        }
    }
    let at_least = |least: Bearing| Vec::from_iter(bearings.iter().map(|&it| it >= least));
    let possible = at_least(Bearing::Possible);
    let mut likely = at_least(Bearing::Likely);
    let room = MAX_LONG_CHANGES + CHANGES_PER_STATEMENT * statements.lines().count();
    if !rows
        .iter()
        .zip(&possible)
        .any(|(row, &is_shown)| is_shown && row.is_change())
    {
        return rows.iter().map(Row::is_change).collect();
    }
    // Statements that have no word of the change give no reason to prefer any of it.
    let has_lead = rows
        .iter()
        .zip(&shared)
        .zip(&likely)
        .any(|((row, words), &is_likely)| is_likely && row.is_change() && !words.is_empty());
    if count(&possible) <= room || !has_lead || has_stranger(rows, statements) {
        likely.clone_from(&possible);
    }
    // What the code no longer does can make a statement false in quite other words.
    for (index, row) in rows.iter().enumerate() {
        if possible[index] && row.sign != Sign::Added {
            likely[index] = true;
            // Alone, a line that was only changed would read as lost.
            if let Some(successor) = replacement(rows, index) {
                likely[successor] = true;
            }
        }
    }
    likely
}

/// For a removed line, the one most like it of those that were added in its place, if any is.
pub fn replacement(rows: &[Row], index: usize) -> Option<usize> {
    if rows[index].sign != Sign::Removed {
        return None;
    }
    let words = hashed_stems(&rows[index].text);
    let shared = |at: usize| count_shared(&words, &hashed_stems(&rows[at].text));
    let alike = added_in_place(rows, index).filter(|&at| shared(at) > 0);
    alike.min_by_key(|&at| Reverse(shared(at)))
}

/// Whether a removed line such as `name,` comes back as `name: str,`.
fn only_gains_a_type(rows: &[Row], index: usize) -> bool {
    let Some(name) = rows[index].text.strip_suffix(',') else {
        return false;
    };
    let typed = format!("{name}: ");
    added_in_place(rows, index).any(|at| {
        let hint = rows[at].text.strip_prefix(&typed);
        hint.is_some_and(|hint| !hint.contains('=') && !LITERAL.is_match(hint))
    })
}

/// The added lines that follow the run of removed ones which `index` is in.
fn added_in_place(rows: &[Row], index: usize) -> impl Iterator<Item = usize> {
    let later = (index..rows.len()).skip_while(|&at| rows[at].sign == Sign::Removed);
    later.take_while(|&at| rows[at].sign == Sign::Added)
}

/// Whether some statement has no word of the code at all, so that any line may be what it speaks of.
fn has_stranger(rows: &[Row], statements: &str) -> bool {
    let code = hashed_stems(&Vec::from_iter(rows.iter().map(|row| row.text.as_str())).join("\n"));
    statements
        .lines()
        .any(|it| count_shared(&hashed_stems(it), &code) == 0)
}

/// For each row, the words that it shares with the statements, but for those that many rows have.
fn shared_words(rows: &[Row], statements: &str) -> Vec<Vec<u32>> {
    let mut wanted = hashed_stems(statements);
    let mut words = Vec::from_iter(rows.iter().map(|row| hashed_stems(&row.text)));
    let most = (rows.len() / COMMON_WORD_LINES).max(MAX_WHOLE_ROWS);
    wanted.retain(|word| words.iter().filter(|it| it.contains(word)).count() <= most);
    for own in &mut words {
        own.retain(|word| wanted.contains(word));
    }
    words
}

fn bearing(row: &Row, shared: &[u32]) -> Bearing {
    let text = row.text.as_str();
    if is_exit(text) {
        return Bearing::Likely;
    }
    let is_loss = matches!(row.sign, Sign::Removed | Sign::Edited);
    let is_item = ITEM.is_match(text) && !LITERAL.is_match(text);
    if (is_item && !is_loss && shared.is_empty()) || !has_words(text) {
        Bearing::None
    } else if shared.is_empty() {
        Bearing::Possible
    } else {
        Bearing::Likely
    }
}

/// Shows the lines that each shown one is indented under, and the line after which others come or go.
fn add_context(rows: &[Row], is_shown: &mut [bool]) {
    let parents = parents(rows);
    let chosen = Vec::from_iter((0..rows.len()).filter(|&index| is_shown[index]));
    for index in chosen {
        let sign = rows[index].sign;
        let levels = if sign == Sign::Edited { 1 } else { MAX_LEVELS };
        // The first line is that of the definition, which the heading names.
        for outer in ancestors(&parents, index).take(levels).filter(|&it| it > 0) {
            is_shown[outer] = true;
        }
        if matches!(sign, Sign::Added | Sign::Removed)
            && let Some(above) = index.checked_sub(1)
            && rows[above].sign == Sign::Same
        {
            is_shown[above] |= has_words(&rows[above].text);
        }
    }
}

/// For each row, the line of the present code that it is indented under. That of an `else` is its `if`.
pub fn parents(rows: &[Row]) -> Vec<Option<usize>> {
    let mut open: Vec<usize> = Vec::new();
    let mut parents = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let limit = row.indentation().len() + usize::from(is_later_branch(&row.text));
        let is_outside = |it: &usize| rows[*it].indentation().len() < limit;
        parents.push(open.iter().copied().rfind(is_outside));
        if row.sign != Sign::Removed && !row.text.is_empty() {
            open.retain(is_outside);
            open.push(index);
        }
    }
    parents
}

/// The nearest first.
pub fn ancestors(parents: &[Option<usize>], index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(parents[index], move |&parent| parents[parent])
}
