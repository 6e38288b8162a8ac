//! What a line of code stands under, as its indentation tells.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::text::{clip, count_whole, has_words, pattern};

const MAX_LEVELS: usize = 3;
const MAX_LINE_CHARS: usize = 160;

static CONDITION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)^[ \t}]*(if|else|elif|elsif|unless|case|when|match|switch)\b"));
/// A branch that means nothing without the one before it.
static LATER_BRANCH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)^[ \t}]*(else|elif|elsif)\b"));

static EXIT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?-u)\b(return|raise|throw|break|continue|goto|panic|bail|exit|defer|yield)\b")
});

pub fn is_exit(line: &str) -> bool {
    EXIT.is_match(line)
}

pub fn is_later_branch(line: &str) -> bool {
    LATER_BRANCH.is_match(line)
}

pub fn is_condition(line: &str) -> bool {
    CONDITION.is_match(line)
}

fn depth(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The indexes of the lines that the one at `index` stands under, the nearest first. An `else` comes with its `if`.
pub fn enclosing(lines: &[&str], index: usize) -> Vec<usize> {
    let limit_for = |line: &str| depth(line) + usize::from(is_later_branch(line));
    let mut limit = limit_for(lines[index]);
    let mut found = Vec::new();
    for (outer, line) in lines[..index].iter().enumerate().rev() {
        if limit == 0 {
            break;
        }
        let ends_header = line.trim_start().starts_with([')', ']']);
        if depth(line) < limit && has_words(line) && !ends_header {
            found.push(outer);
            limit = limit_for(line);
        }
    }
    found
}

/// The indexes of the lines of the block that the one at `index` opens.
pub fn block(lines: &[&str], index: usize) -> impl Iterator<Item = usize> {
    let later = (index + 1..lines.len()).filter(move |&it| has_words(lines[it]));
    later.take_while(move |&it| depth(lines[it]) > depth(lines[index]))
}

/// The `chosen` lines with their conditions and what opens their block, from the index `first` on, and with
/// `…` for what is between.
pub fn in_context(lines: &[&str], chosen: &BTreeSet<usize>, first: usize) -> String {
    let mut shown = chosen.clone();
    for &index in chosen {
        let outer = enclosing(lines, index).into_iter().enumerate();
        let outer =
            outer.filter(|&(level, it)| it >= first && (level == 0 || is_condition(lines[it])));
        shown.extend(outer.map(|(_, it)| it).take(MAX_LEVELS));
    }
    let margin = shown.iter().map(|&it| depth(lines[it])).min().unwrap_or(0);
    let mut text = String::new();
    let mut next = shown.first().copied().unwrap_or(0);
    for index in shown {
        if lines[next..index].iter().any(|line| has_words(line)) {
            text += "…\n";
        }
        let line = lines[index].get(margin..).unwrap_or(lines[index]);
        text += &format!("{}\n", clip(line.trim_end(), MAX_LINE_CHARS));
        next = index + 1;
    }
    text
}

/// Whether both texts use `name`, and each use in `now` stands under more conditions than some did.
pub fn is_newly_guarded(was: &str, now: &str, name: &str) -> bool {
    let fewest_conditions = |text: &str| {
        let lines = Vec::from_iter(text.lines());
        let uses = (0..lines.len()).filter(|&it| count_whole(lines[it], name) > 0);
        let conditions = |index| {
            let outer = enclosing(&lines, index).into_iter();
            outer.filter(|&it| is_condition(lines[it])).count()
        };
        uses.map(conditions).min()
    };
    let counts = fewest_conditions(was).zip(fewest_conditions(now));
    counts.is_some_and(|(before, after)| after > before)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_shown_under_its_branch_and_the_condition_of_that() {
        let code = "def f(\n    a,\n):\n    if a:\n        b()\n    else:\n        c()\n    d()";
        let lines = Vec::from_iter(code.lines());
        assert_eq!(enclosing(&lines, 6), [5, 3, 0]);
        let shown = in_context(&lines, &BTreeSet::from([6]), 1);
        assert_eq!(shown, "if a:\n…\nelse:\n    c()\n");
    }

    #[test]
    fn a_reworded_condition_is_no_new_guard() {
        let guarded = |condition: &str| format!("if ({condition}) {{\n\tsend();\n}}\n");
        assert!(is_newly_guarded("send();\n", &guarded("a"), "send"));
        assert!(!is_newly_guarded(&guarded("a"), &guarded("b"), "send"));
    }
}
