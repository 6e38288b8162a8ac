//! Builds an answer's text within its budget.

use anyhow::{Context, Result, ensure};

use crate::base::text::clip;
use crate::base::{limits, tokens};
use crate::ops::Answer;

/// Below this, not even the line that tells of a cut would fit.
const LEAST_BUDGET: usize = 50;
/// What that line costs.
const CUT_LINE_TOKENS: usize = 22;

/// Each piece goes on lines of its own. Notices come last, and are paid for first.
#[derive(Clone)]
pub struct Reply {
    text: String,
    notices: Vec<String>,
    cursor: Option<String>,
    tokens_left: usize,
    chars_left: usize,
}

impl Reply {
    pub fn new(budget: usize, notices: Vec<String>) -> Result<Self> {
        ensure!(
            budget >= LEAST_BUDGET,
            "`budget` is {budget} tokens: give at least {LEAST_BUDGET}, or leave it out"
        );
        let mut reply = Self {
            tokens_left: budget,
            chars_left: limits::ANSWER_CHARS,
            ..Self::unlimited(Vec::new())
        };
        notices.into_iter().for_each(|notice| reply.notice(notice));
        Ok(reply)
    }

    /// For a terminal, which has room for everything.
    pub fn unlimited(notices: Vec<String>) -> Self {
        Self {
            text: String::new(),
            notices,
            cursor: None,
            tokens_left: usize::MAX,
            chars_left: usize::MAX,
        }
    }

    /// Add notices before the text: one is shortened to half of the room that is left.
    pub fn notice(&mut self, notice: impl Into<String>) {
        let notice = shortened(
            &notice.into(),
            (self.tokens_left / 2).max(8),
            self.chars_left / 2,
        );
        let line = format!("Note: {notice}");
        self.tokens_left = self.tokens_left.saturating_sub(cost(&line));
        self.chars_left = self.chars_left.saturating_sub(line.len() + 1);
        self.notices.push(notice);
    }

    /// The tokens that are left.
    pub fn room(&self) -> usize {
        self.tokens_left
    }

    pub fn fits(&self, piece: &str) -> bool {
        cost(piece) <= self.tokens_left && piece.len() < self.chars_left
    }

    /// Adds the piece if it fits, and says whether it did.
    pub fn try_push(&mut self, piece: &str) -> bool {
        let cost = cost(piece);
        let fits = cost <= self.tokens_left && piece.len() < self.chars_left;
        if fits {
            self.tokens_left -= cost;
            self.chars_left -= piece.len() + 1;
            self.text.push_str(piece);
            self.text.push('\n');
        }
        fits
    }

    /// Adds the piece, shortened if it must be.
    pub fn push(&mut self, piece: &str) {
        if !self.try_push(piece) {
            self.try_push(&shortened(piece, self.tokens_left, self.chars_left));
        }
    }

    /// Runs `fill` with room kept for `last`, then adds `last`.
    pub fn ending_with<T>(&mut self, last: &str, fill: impl FnOnce(&mut Self) -> T) -> T {
        let kept = (
            cost(last).min(self.tokens_left / 2),
            (last.len() + 1).min(self.chars_left / 2),
        );
        (self.tokens_left, self.chars_left) = (self.tokens_left - kept.0, self.chars_left - kept.1);
        let filled = fill(self);
        (self.tokens_left, self.chars_left) = (self.tokens_left + kept.0, self.chars_left + kept.1);
        if !last.is_empty() {
            self.push(last);
        }
        filled
    }

    /// Adds items from `cursor` on, as far as they fit, and returns the range of those shown. If some are left,
    /// a last line says how many `nouns` and how to get them. An item too large for any answer is shortened.
    pub fn push_items(
        &mut self,
        items: &[impl AsRef<str>],
        cursor: Option<&str>,
        nouns: &str,
    ) -> Result<std::ops::Range<usize>> {
        let start = Self::position(cursor, items.len())?;
        let mut end = start;
        if self.try_push_all(&items[start..]) {
            return Ok(start..items.len());
        }
        let kept = (
            CUT_LINE_TOKENS.min(self.tokens_left),
            100.min(self.chars_left),
        );
        (self.tokens_left, self.chars_left) = (self.tokens_left - kept.0, self.chars_left - kept.1);
        while items
            .get(end)
            .is_some_and(|item| self.try_push(item.as_ref()))
        {
            end += 1;
        }
        let is_shortened = end == start;
        if is_shortened {
            self.push(items[start].as_ref());
            end += 1;
        }
        let hint = if is_shortened {
            "Shortened: raise budget for all of it. "
        } else {
            ""
        };
        let more = if end < items.len() {
            format!("{} more {nouns}: cursor=\"{end}\"", items.len() - end)
        } else {
            String::new()
        };
        self.text
            .push_str(&format!("[{}]\n", format!("{hint}{more}").trim_end()));
        self.cursor = (end < items.len()).then(|| end.to_string());
        Ok(start..if is_shortened { start } else { end })
    }

    pub fn try_push_all(&mut self, items: &[impl AsRef<str>]) -> bool {
        let spent = items.iter().map(AsRef::as_ref).try_fold(
            (0, 0),
            |(tokens, chars): (usize, usize), item| {
                let spent = (tokens + cost(item), chars + item.len() + 1);
                (spent.0 <= self.tokens_left && spent.1 <= self.chars_left).then_some(spent)
            },
        );
        spent.is_some() && items.iter().all(|item| self.try_push(item.as_ref()))
    }

    fn position(cursor: Option<&str>, items: usize) -> Result<usize> {
        let Some(cursor) = cursor.filter(|cursor| !cursor.is_empty()) else {
            return Ok(0);
        };
        let position = cursor
            .trim_matches('"')
            .parse()
            .ok()
            .filter(|&position| position < items.max(1));
        position.with_context(|| {
            format!(
                "`{}` is not a cursor of this answer: call again without it",
                clip(cursor, 40)
            )
        })
    }

    pub fn finish<D>(self, details: D) -> Answer<D> {
        let mut text = self.text;
        text.extend(
            self.notices
                .iter()
                .map(|notice| format!("Note: {notice}\n")),
        );
        text.truncate(text.trim_end().len());
        Answer {
            text,
            notices: self.notices,
            cursor: self.cursor,
            details,
        }
    }
}

fn cost(piece: &str) -> usize {
    if piece.is_empty() {
        0
    } else {
        tokens::estimate(&format!("{piece}\n"))
    }
}

fn shortened(piece: &str, tokens: usize, chars: usize) -> String {
    if cost(piece) <= tokens && piece.len() < chars {
        return piece.to_owned();
    }
    let short = &piece[..piece.floor_char_boundary(chars.saturating_sub(5))];
    format!("{}…", tokens::prefix(short, tokens.saturating_sub(3)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn items(count: usize, words: usize) -> Vec<String> {
        (0..count)
            .map(|at| format!("item{at}{}", " word".repeat(words)))
            .collect()
    }

    fn paged(budget: usize, items: &[String], last: &str) -> Answer<()> {
        let mut reply = Reply::new(budget, vec!["Take care.".into()]).unwrap();
        reply
            .ending_with(last, |reply| reply.push_items(items, None, "items"))
            .unwrap();
        reply.finish(())
    }

    #[test]
    fn a_cut_answer_keeps_its_notice_and_its_last_line_and_says_what_is_left() {
        for (budget, words) in [(200, 10), (1_000_000, 100)] {
            let last = format!("The end{}.", " of it".repeat(words / 2));
            let answer = paged(budget, &items(500, words), &last);
            let shown = answer
                .text
                .lines()
                .filter(|line| line.starts_with("item"))
                .count();
            let ending = format!(
                "[{} more items: cursor=\"{shown}\"]\n{last}\nNote: Take care.",
                500 - shown
            );
            assert!(answer.text.ends_with(&ending), "{}", answer.text);
            assert_eq!(answer.cursor, Some(shown.to_string()));
        }
    }

    #[test]
    fn an_item_that_is_too_long_is_shortened_and_leaves_no_cursor() {
        let answer = paged(100, &items(1, 500), "");
        assert!(
            answer.text.starts_with("item0 word word") && answer.text.contains("…\n[Shortened"),
            "{}",
            answer.text
        );
        assert_eq!(answer.cursor, None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_answer_is_over_its_budget_or_the_limit_of_characters(
            budget in prop_oneof![60..400_usize, Just(1_000_000)],
            count in 1..400_usize,
            words in 0..60_usize,
            last in 0..200_usize,
        ) {
            let text = paged(budget, &items(count, words), &"end ".repeat(last)).text;
            prop_assert!(tokens::estimate(&text) <= budget && text.len() <= limits::ANSWER_CHARS);
        }
    }
}
