//! A sentence as its terms and values, and whether two of them say different things of one subject.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use smol_str::SmolStr;

use crate::base::text::pattern;
use crate::base::{dates, words};

const NUMBER_WORDS: [&str; 13] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve",
];
const WEEKDAYS: &str = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday";
/// A word that turns a claim around is short in any language: "not", "kein", "never", "no longer".
const MAX_INSERTED_CHARS: usize = 6;
const MAX_INSERTED_WORDS: usize = 2;
/// So many tokens tell a sentence from nearly all others.
const MAX_END_TOKENS: usize = 8;

/// A day, a range, an amount with its sign and unit, or a word.
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[$€£¥]?[0-9](?:[0-9.,:–-]*[0-9])?[%A-Za-z]*|\w+(?:['’]t)?")
});

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Word,
    Number,
    Money,
    Percent,
    Date,
    Year,
    Month,
    Day,
    Weekday,
}

struct Token {
    /// A word's stem, or a value in its normal form.
    text: SmolStr,
    kind: Kind,
    /// A word with a capital, other than the first.
    is_name: bool,
    is_short: bool,
}

pub struct Claim {
    /// In order, without stop words.
    tokens: Vec<Token>,
    /// Then even its first token stands in the middle of the sentence.
    opens_with_stop_word: bool,
}

/// How two claims differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Difference {
    /// Another value stands in the same place.
    Value,
    /// One has a small word or two in the middle of what both say, as a negation does.
    Insertion,
}

/// A number or a date in its normal form: "three" is `3`, "1,000" is `1000`, and "January" is `Jan`.
pub fn as_value(word: &str) -> Option<String> {
    let mut numbers = NUMBER_WORDS.iter();
    if let Some(number) = numbers.position(|name| name.eq_ignore_ascii_case(word)) {
        return Some(number.to_string());
    }
    if dates::is_english_month(word) {
        return Some(word[..3].to_owned());
    }
    let is_value = word.starts_with(|c: char| c.is_ascii_digit())
        || WEEKDAYS.split(' ').any(|name| name == word);
    is_value.then(|| word.replace(',', ""))
}

impl Claim {
    pub fn parse(sentence: &str) -> Self {
        let first_word = sentence.split_whitespace().next();
        let mut claim = Self {
            tokens: Vec::new(),
            opens_with_stop_word: first_word.is_some_and(words::is_stop_word),
        };
        for (position, chunk) in sentence.split_whitespace().enumerate() {
            let chunk = chunk.trim_matches(|c: char| !c.is_alphanumeric() && !"#$€£¥%".contains(c));
            // "May 3rd" is a day.
            let follows_month = claim.tokens.last().is_some_and(|it| it.kind == Kind::Month);
            let is_day = follows_month && chunk.starts_with(|c: char| c.is_ascii_digit());
            if is_label(chunk) && !is_day {
                claim.push(chunk.to_lowercase(), Kind::Word, true);
                continue;
            }
            // Most chunks are one plain word, for which the pattern would be slow.
            let is_plain = chunk.starts_with(|c: char| c.is_ascii_lowercase())
                && chunk.bytes().all(|c| c.is_ascii_alphanumeric());
            if is_plain && !NUMBER_WORDS.contains(&chunk) {
                claim.push_word(chunk, false);
                continue;
            }
            for piece in PIECE.find_iter(chunk).map(|piece| piece.as_str()) {
                match claim.value(piece) {
                    Some((text, kind)) => claim.push(text, kind, false),
                    None => claim.push_word(piece, position > 0),
                }
            }
        }
        claim
    }

    fn push(&mut self, text: String, kind: Kind, is_name: bool) {
        // "3 May" has its day first.
        if kind == Kind::Month
            && let Some(last) = self.tokens.last_mut().filter(|it| it.kind == Kind::Number)
        {
            last.kind = Kind::Day;
        }
        self.tokens.push(Token {
            text: text.into(),
            kind,
            is_name,
            is_short: false,
        });
    }

    fn push_word(&mut self, word: &str, may_be_name: bool) {
        if words::is_stop_word(word) {
            return;
        }
        let mut terms = String::new();
        words::each_word(word, |word| words::push_terms(word, &mut terms));
        let is_name = may_be_name && word.starts_with(char::is_uppercase);
        let is_short = word.trim_end_matches("n't").chars().count() <= MAX_INSERTED_CHARS;
        self.tokens
            .extend(terms.split_whitespace().map(|term| Token {
                text: term.into(),
                kind: Kind::Word,
                is_name,
                is_short,
            }));
    }

    fn value(&self, piece: &str) -> Option<(String, Kind)> {
        if piece.starts_with(char::is_lowercase) && !NUMBER_WORDS.contains(&piece) {
            return None;
        }
        if piece.starts_with(['$', '€', '£', '¥']) {
            // "$60B" is "$60 billion".
            let amount = piece.trim_end_matches(char::is_alphabetic);
            return Some((amount.replace(',', ""), Kind::Money));
        }
        let text = as_value(piece)?;
        let is_year = dates::year(piece).is_some();
        let follows_month = self.tokens.last().is_some_and(|it| it.kind == Kind::Month);
        let kind = if dates::is_english_month(piece) {
            Kind::Month
        } else if text.starts_with(char::is_alphabetic) {
            Kind::Weekday
        } else if text.ends_with('%') {
            Kind::Percent
        } else if text.parse::<jiff::civil::Date>().is_ok() {
            Kind::Date
        } else if is_year {
            Kind::Year
        } else if follows_month {
            Kind::Day
        } else {
            Kind::Number
        };
        Some((text.trim_start_matches('0').to_owned(), kind))
    }

    /// Its distinct words, which say what it is about.
    pub fn subject(&self) -> BTreeSet<&str> {
        let words = self.tokens.iter().filter(|token| token.kind == Kind::Word);
        words.map(|token| token.text.as_str()).collect()
    }

    pub fn values(&self) -> BTreeSet<&str> {
        let values = self.tokens.iter().filter(|token| token.kind != Kind::Word);
        values.map(|token| token.text.as_str()).collect()
    }

    /// Its values and names that have a digit.
    pub fn numbers(&self) -> impl Iterator<Item = &str> {
        let texts = self.tokens.iter().map(|token| token.text.as_str());
        texts.filter(|text| text.contains(|c: char| c.is_ascii_digit()))
    }

    /// Hashes of how it starts and ends. Two claims that differ by an insertion have one in common, since the
    /// insertion lies in only one half of the shorter.
    pub fn ends(&self) -> SmallVec<[u32; 4]> {
        let texts: Vec<&str> = self.tokens.iter().map(|it| it.text.as_str()).collect();
        let mut hashes = SmallVec::new();
        for shorter in texts.len().saturating_sub(MAX_INSERTED_WORDS)..=texts.len() {
            let length = MAX_END_TOKENS.min(shorter / 2);
            for end in [
                (true, &texts[..length]),
                (false, &texts[texts.len() - length..]),
            ] {
                let hash = FxBuildHasher.hash_one(end) as u32;
                if !hashes.contains(&hash) {
                    hashes.push(hash);
                }
            }
        }
        hashes
    }

    /// Whether it has a name that `other` lacks.
    pub fn names_more_than(&self, other: &Self) -> bool {
        let mut names = self.tokens.iter().filter(|token| token.is_name);
        names.any(|name| !other.has(name))
    }

    /// `self` is the shorter.
    pub fn difference(&self, other: &Self) -> Option<Difference> {
        if self.has_other_value_than(other) {
            Some(Difference::Value)
        } else if self.is_interrupted_in(other) || other.is_interrupted_in(self) {
            Some(Difference::Insertion)
        } else {
            None
        }
    }

    fn has(&self, token: &Token) -> bool {
        self.tokens.iter().any(|own| own.text == token.text)
    }

    fn text_at(&self, position: Option<usize>) -> Option<&str> {
        Some(self.tokens.get(position?)?.text.as_str())
    }

    /// The positions of the values that `other` lacks.
    fn own_values(&self, other: &Self) -> Vec<usize> {
        let is_own = |&position: &usize| {
            let token = &self.tokens[position];
            token.kind != Kind::Word && !other.has(token)
        };
        (0..self.tokens.len()).filter(is_own).collect()
    }

    /// Two values that differ mostly mean two cases, unless they are a month and its day.
    fn has_other_value_than(&self, other: &Self) -> bool {
        let own = self.own_values(other);
        let is_one_fact = match own[..] {
            [_] => true,
            [first, second] => {
                second == first + 1 && own.iter().any(|&it| self.tokens[it].kind == Kind::Month)
            }
            _ => false,
        };
        let theirs = other.own_values(self);
        is_one_fact
            && own.iter().all(|&at| {
                theirs
                    .iter()
                    .any(|&there| self.has_same_place(at, other, there))
            })
    }

    fn has_same_place(&self, at: usize, other: &Self, there: usize) -> bool {
        let kind = self.tokens[at].kind;
        if kind != other.tokens[there].kind
            || !are_rivals(&self.tokens[at].text, &other.tokens[there].text)
        {
            return false;
        }
        let before = self.text_at(at.checked_sub(1));
        let after = self.text_at(Some(at + 1));
        let other_after = other.text_at(Some(there + 1));
        let has_same_before = before.is_some() && before == other.text_at(there.checked_sub(1));
        let has_same_after = after.is_some() && after == other_after;
        if kind == Kind::Number {
            let is_range = |text: &str| text.contains(['-', '–', ':']);
            if is_range(&self.tokens[at].text) != is_range(&other.tokens[there].text) {
                return false;
            }
            // What follows a number is what it counts.
            return has_same_after || (has_same_before && after.and(other_after).is_none());
        }
        let is_only = |claim: &Self| claim.tokens.iter().filter(|it| it.kind == kind).count() == 1;
        has_same_before || has_same_after || (is_only(self) && is_only(other))
    }

    /// Whether `other` is this claim with a small word or two before one of its words.
    fn is_interrupted_in(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.tokens, &other.tokens);
        let extra = theirs.len().saturating_sub(own.len());
        let is_same = |(left, right): &(&Token, &Token)| left.text == right.text;
        let start = own.iter().zip(theirs).take_while(is_same).count();
        let is_at_start = start == 0 && !other.opens_with_stop_word;
        if !(1..=MAX_INSERTED_WORDS).contains(&extra) || is_at_start || start == own.len() {
            return false;
        }
        let (inserted, rest) = theirs[start..].split_at(extra);
        let is_small = |it: &Token| it.kind == Kind::Word && it.is_short && !it.is_name;
        inserted.iter().all(is_small) && own[start..].iter().zip(rest).all(|pair| is_same(&pair))
    }
}

/// Whether two values cannot both be right. "200K" may be 200,000, and 10 lies in 10-20.
fn are_rivals(first: &str, second: &str) -> bool {
    fn unit(value: &str) -> &str {
        let digits = value.rfind(|c: char| c.is_ascii_digit());
        digits.map_or("", |last| &value[last + 1..])
    }
    let is_end_of = |value: &str, range: &str| range.split(['-', '–']).any(|end| end == value);
    let has_same_unit = unit(first) == unit(second) || is_ordinal_suffix(unit(first));
    has_same_unit && !is_end_of(first, second) && !is_end_of(second, first)
}

fn is_ordinal_suffix(suffix: &str) -> bool {
    matches!(suffix, "st" | "nd" | "rd" | "th")
}

/// A name with digits in it, such as `#12`, `GPT-5` or `minutes-2026-03-01`, holds no value. Nor does
/// a file's path, or an ordinal: the 4th layer is another thing than the 5th.
fn is_label(chunk: &str) -> bool {
    let joins_digit = |pair: &[u8]| {
        pair[0].is_ascii_alphabetic() && matches!(pair[1], b'-' | b'/') && pair[2].is_ascii_digit()
    };
    let suffix = chunk.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_ordinal = suffix.len() < chunk.len() && is_ordinal_suffix(suffix);
    let is_path =
        chunk.contains('/') && chunk.contains('.') && chunk.starts_with(char::is_alphabetic);
    is_ordinal
        || is_path
        || chunk.starts_with('#')
        || chunk.contains("://")
        || chunk.as_bytes().windows(3).any(joins_digit)
}

#[cfg(test)]
mod tests {
    use super::Difference::{Insertion, Value};
    use super::*;

    #[test]
    fn only_another_value_in_the_same_place_or_a_small_inserted_word_is_a_difference() {
        for (first, second, expected) in [
            ("It is on April 3-4.", "It is on April 14-15.", Some(Value)),
            ("It is on 3 May.", "It is on 9 June.", Some(Value)),
            ("It tries three times.", "It tries 5 times.", Some(Value)),
            ("It tries three times.", "It tries 3 times.", None),
            ("It costs $60B.", "It costs $60 billion.", None),
            ("It has 3 layers.", "It has 5 users and layers.", None),
            ("It has 200K users.", "It has 200,000 users.", None),
            ("It takes 10 days.", "It takes 10-20 days.", None),
            ("It is on May 3rd.", "It is on May 21st.", Some(Value)),
            ("It is the 4th layer.", "It is the 5th layer.", None),
            ("See GPT-4 first.", "See GPT-5 first.", None),
            ("We use Slack.", "We no longer use Slack.", Some(Insertion)),
            (
                "Wir nutzen Slack.",
                "Wir nutzen kein Slack.",
                Some(Insertion),
            ),
            ("We use Slack.", "We use Slack daily.", None),
        ] {
            let difference = Claim::parse(first).difference(&Claim::parse(second));
            assert_eq!(difference, expected, "{first} {second}");
        }
    }
}
