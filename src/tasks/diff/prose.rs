//! How a passage of the docs changed, paragraph by paragraph and whatever its markup.

use std::cmp::Reverse;

use similar::{Algorithm, DiffTag};

use crate::analysis::overlap::count_shared;
use crate::base::diff;
use crate::base::text::{count, fenced, has_words};
use crate::base::words::hashed_stems;

/// Of a larger change, what is closest to the statements is shown, and this much of the rest.
const MAX_WHOLE_BYTES: usize = 600;
const PARAGRAPHS_PER_STATEMENT: usize = 2;

/// A paragraph that came or went.
struct Changed {
    /// Each line has its sign.
    text: String,
    words: Vec<u32>,
    is_removed: bool,
    /// It takes no other's place, so it is the least likely to make a statement false.
    is_insertion: bool,
}

/// The paragraphs that differ in more than markup. `statements` are as for an `Abridger`.
pub fn of_passage(was: &str, now: &str, statements: Option<&str>) -> String {
    let changed = changed_paragraphs(was, now);
    if changed.is_empty() {
        return "Its words are the same. Markup and indentation are not compared.".to_owned();
    }
    let is_shown = match statements {
        Some(statements) => chosen(&changed, now, statements),
        None => vec![true; changed.len()],
    };
    let shown = changed
        .iter()
        .zip(is_shown)
        .filter(|(_, is_shown)| *is_shown);
    let shown = Vec::from_iter(shown.map(|(it, _)| it.text.as_str()));
    let mut text = fenced("diff of the paragraphs that changed", &shown.concat());
    if shown.len() < changed.len() {
        let left_out = count(changed.len() - shown.len(), "more paragraph");
        text +=
            &format!("\n{left_out} came or went: read the evidence if a verdict may hang on it.");
    }
    text
}

/// In their order. One that moved past others counts, since steps may have been swapped.
fn changed_paragraphs(was: &str, now: &str) -> Vec<Changed> {
    let (was, now) = (paragraphs(was), paragraphs(now));
    let old = Vec::from_iter(was.iter().map(|it| plain(it)));
    let new = Vec::from_iter(now.iter().map(|it| plain(it)));
    let old = Vec::from_iter(old.iter().map(String::as_str));
    let new = Vec::from_iter(new.iter().map(String::as_str));
    let mut changed = Vec::new();
    for op in diff::steps(Algorithm::Patience, &old, &new) {
        let (tag, old, new) = op.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        for (sign, paragraphs) in [('-', &was[old]), ('+', &now[new])] {
            changed.extend(paragraphs.iter().map(|lines| Changed {
                text: lines.iter().map(|line| format!("{sign}{line}\n")).collect(),
                words: hashed_stems(&lines.join(" ")),
                is_removed: sign == '-',
                is_insertion: tag == DiffTag::Insert,
            }));
        }
    }
    changed
}

/// Which of the paragraphs to show: always some.
fn chosen(changed: &[Changed], now: &str, statements: &str) -> Vec<bool> {
    let present = hashed_stems(now);
    let mut is_shown = vec![false; changed.len()];
    for statement in statements.lines() {
        let own = hashed_stems(statement);
        // It has no word of the passage, so any paragraph may be meant.
        if count_shared(&own, &present) == 0 {
            return vec![true; changed.len()];
        }
        // What the docs said matters most if they no longer say it.
        let mut lost = own.clone();
        lost.retain(|word| !present.contains(word));
        for (is_removed, words) in [(false, &own), (true, &lost)] {
            let shared = Vec::from_iter(changed.iter().map(|it| count_shared(words, &it.words)));
            let mut closest = Vec::from_iter(0..changed.len());
            closest.retain(|&index| changed[index].is_removed == is_removed && shared[index] > 0);
            closest.sort_by_key(|&index| Reverse(shared[index]));
            for &index in closest.iter().take(PARAGRAPHS_PER_STATEMENT) {
                is_shown[index] = true;
            }
        }
    }

    // A paragraph can make a statement false in quite other words.
    let mut rest = Vec::from_iter((0..changed.len()).filter(|&index| !is_shown[index]));
    rest.sort_by_key(|&index| (changed[index].is_insertion, changed[index].text.len()));
    let mut bytes = 0;
    for index in rest {
        bytes += changed[index].text.len();
        if bytes > MAX_WHOLE_BYTES && is_shown.contains(&true) {
            break;
        }
        is_shown[index] = true;
    }
    is_shown
}

/// The runs of lines between those that are empty or only markup. Each item of a list, row of a table
/// and definition of a link is one.
fn paragraphs(text: &str) -> Vec<Vec<&str>> {
    let lines: Vec<&str> = text.lines().collect();
    let runs = lines.split(|line| is_markup(line.trim()));
    let is_item = |line: &str| {
        let defines_link = line.starts_with('[') && line.contains("]: ");
        defines_link || ["- ", "* ", "|"].iter().any(|it| line.starts_with(it))
    };
    let parts = runs.flat_map(|run| run.chunk_by(move |_, next| !is_item(next)));
    parts.map(Vec::from).collect()
}

/// An underline, a fence, or what opens a block of code or names a place in reStructuredText.
fn is_markup(line: &str) -> bool {
    let starts = ["```", ".. code-block::", ".. mermaid::", ".. _"];
    !has_words(line) || starts.iter().any(|start| line.starts_with(start))
}

/// Without line breaks, indentation, prompts, and the marks of headings and code.
fn plain(paragraph: &[&str]) -> String {
    let lines = paragraph
        .iter()
        .map(|it| it.trim().trim_start_matches("$ "));
    let text = Vec::from_iter(lines).join(" ").replace('`', "");
    let mut words = Vec::from_iter(text.split_whitespace());
    // Only a mark that stands alone is markup: `-5` is a number.
    let is_mark = |word: &str| word == "-" || word == "*" || word.chars().all(|c| c == '#');
    if words.first().is_some_and(|word| is_mark(word)) {
        words.remove(0);
    }
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_order_or_sign_is_a_change_and_another_bullet_is_none() {
        let swapped = of_passage("- Stop it.\n- Migrate.\n", "- Migrate.\n- Stop it.\n", None);
        assert!(
            swapped.contains("\n+- ") && swapped.contains("\n-- "),
            "{swapped}"
        );
        let signed = of_passage("5 hours\n", "-5 hours\n", None);
        assert!(signed.contains("-5 hours\n+-5 hours"), "{signed}");
        let restyled = of_passage("# Use\n\n- Stop it.\n", "Use\n===\n\n* Stop it.\n", None);
        assert!(
            restyled.starts_with("Its words are the same."),
            "{restyled}"
        );
    }

    #[test]
    fn a_large_change_shows_what_was_replaced_in_other_words_and_counts_the_rest() {
        let start = "Uploads are limited in size.\n\nThe size of uploads is checked.\n\n";
        let news: String = (0..40)
            .map(|at| format!("Theme {at} has a dark variant.\n\n"))
            .collect();
        let was = format!("{start}The maximum is 10 MB.\n\nThat is all.\n");
        let now = format!("{start}The maximum is 50 GB.\n\nThat is all.\n\n{news}");
        let shown = of_passage(
            &was,
            &now,
            Some("Uploads are limited in size to ten megabytes."),
        );
        assert!(
            shown.contains("-The maximum is 10 MB.\n+The maximum is 50 GB."),
            "{shown}"
        );
        let left_out = 40 - shown.matches("Theme").count();
        assert!(
            shown.contains(&format!("{left_out} more paragraphs came or went")),
            "{shown}"
        );
    }
}
