//! What a line of code stands under, as its indentation tells.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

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

/// A line stands under those whose depth is less than this.
fn limit_for(line: &str) -> usize {
    depth(line) + usize::from(is_later_branch(line))
}

fn can_enclose(line: &str) -> bool {
    let ends_header = line.trim_start().starts_with([')', ']']);
    has_words(line) && !ends_header
}

/// The indexes of the lines that the one at `index` stands under, the nearest first. An `else` comes with its `if`.
pub fn enclosing(lines: &[&str], index: usize) -> Vec<usize> {
    let mut limit = limit_for(lines[index]);
    let mut found = Vec::new();
    for (outer, line) in lines[..index].iter().enumerate().rev() {
        if limit == 0 {
            break;
        }
        if depth(line) < limit && can_enclose(line) {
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

/// How many conditions the uses of names in a text stand under.
pub struct Guards<'a> {
    /// For each word, the lines that have it with their number of conditions, the fewest first.
    lines_by_word: FxHashMap<&'a str, Vec<(usize, &'a str)>>,
}

impl<'a> Guards<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut lines_by_word: FxHashMap<&str, Vec<(usize, &str)>> = FxHashMap::default();
        let mut lines = Vec::from_iter(count_conditions(text).into_iter().zip(text.lines()));
        lines.sort_by_key(|&(conditions, _)| conditions);
        for (conditions, line) in lines {
            for word in BTreeSet::from_iter(line.split(is_between_words)) {
                lines_by_word
                    .entry(word)
                    .or_default()
                    .push((conditions, line));
            }
        }
        Self { lines_by_word }
    }

    /// Whether both texts use `name`, and each use here stands under more conditions than some did `before`.
    pub fn is_newly_guarded(&self, before: &Guards, name: &str) -> bool {
        let counts = before.fewest(name).zip(self.fewest(name));
        counts.is_some_and(|(before, after)| after > before)
    }

    fn fewest(&self, name: &str) -> Option<usize> {
        // A name may be more than a word, as `empty?` is.
        let first_word = name.split(is_between_words).next()?;
        let lines = self.lines_by_word.get(first_word)?;
        let (conditions, _) = lines.iter().find(|(_, line)| count_whole(line, name) > 0)?;
        Some(*conditions)
    }
}

fn is_between_words(c: char) -> bool {
    !c.is_ascii_alphanumeric() && c != '_'
}

/// For each line, how many of those [`enclosing`] it are conditions.
fn count_conditions(text: &str) -> Vec<usize> {
    // The open blocks, outermost first: the depth of each, and the conditions on what is in it.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut counts = Vec::new();
    for line in text.lines() {
        let limit = limit_for(line);
        let outer = open.iter().rfind(|block| block.0 < limit);
        let count = outer.map_or(0, |block| block.1);
        counts.push(count);
        if can_enclose(line) {
            open.truncate(open.partition_point(|block| block.0 < depth(line)));
            open.push((depth(line), count + usize::from(is_condition(line))));
        }
    }
    counts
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

    fn is_newly_guarded(was: &str, now: &str, name: &str) -> bool {
        Guards::of(now).is_newly_guarded(&Guards::of(was), name)
    }

    #[test]
    fn conditions_are_counted_through_branches_blank_lines_and_long_headers() {
        let code = "if (\n  a\n):\n  b()\n\n  if c:\n    d()\n  else:\n    e()\n  f()\ng()";
        assert_eq!(count_conditions(code), [0, 1, 0, 1, 0, 1, 2, 2, 3, 1, 0]);
    }

    #[test]
    fn a_name_is_newly_guarded_only_if_all_its_uses_are() {
        for name in ["send", "empty?", "$get", "发送"] {
            let now = format!("if a\n  {name}()\nend\nresend()\n");
            assert!(is_newly_guarded(name, &now, name), "{name}");
            assert!(!is_newly_guarded(name, &format!("{now}{name}()"), name));
            assert!(!is_newly_guarded("other()", &now, name));
        }
    }

    #[test]
    fn a_reworded_condition_is_no_new_guard() {
        let guarded = |condition: &str| format!("if ({condition}) {{\n\tsend();\n}}\n");
        assert!(is_newly_guarded("send();\n", &guarded("a"), "send"));
        assert!(!is_newly_guarded(&guarded("a"), &guarded("b"), "send"));
    }
}
