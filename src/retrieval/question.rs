//! What a question holds for the ranking: its words, and the names, paths and messages that it quotes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::report::{MAX_WORDS_OF_A_QUESTION, Report};
use super::{Wants, verbs};
use crate::base::text::{WordPattern, pattern};
use crate::base::words;

const MAX_NAMES: usize = 150;
const MAX_PATHS: usize = 200;
const MAX_MESSAGES: usize = 6;
/// `benches/fit.py` has the same number.
const LENGTH_OF_A_BROAD_QUESTION: f64 = 0.4;
/// A word in a report's title, against one in its body.
pub(super) const TITLE_WEIGHT: f64 = 3.0;
/// A spelling that the question only suggests: two words as one identifier, or a word's French stem.
const GUESS_WEIGHT: f64 = 0.6;

/// `src/a.py`, `a.rs:12`, or as in a trace, `a.py", line 12`.
static PATH: WordPattern =
    WordPattern::new(r#"((?:[\w.-]+[/\\])*[\w-]+\.[A-Za-z]\w{0,4})\b(?:(?::|", line |#L)(\d+))?"#);
/// `get`, `Pool.get`, `Pool::get`.
static NAME: WordPattern = WordPattern::new(r"[A-Za-z_]\w*(?:(?:\.|::|->|#)[A-Za-z_]\w*)*");
/// Text in double quotes, or after `Error: `.
static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#""([^"\n]{12,200})"|(?:Error|Exception|Warning|error|panic): ([^\n]{12,200})"#)
});
/// The asker is the one who would act: "how do I", "can we", "how to".
static HOW_TO: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u)\b(?:(?:do|can|should|would) (?:I|we|you)|how to)\b"));

pub struct Question<'a> {
    pub text: &'a str,
    is_report: bool,
    /// The words of the question, and then those of each other wording.
    pub wordings: Vec<Vec<Word<'a>>>,
    /// All that is looked up in the index, each with its weight.
    pub terms: BTreeMap<String, f64>,
    /// What is written as code or as a proper name, each with its weight, up to 1.
    pub names: BTreeMap<&'a str, f64>,
    /// Those of them that are written as code.
    code_names: BTreeSet<&'a str>,
    /// The terms of what stands in backticks, each identifier as one.
    pub code_terms: BTreeSet<String>,
    pub paths: Vec<QuotedPath>,
    /// Error messages and other strings in quotes.
    pub messages: Vec<&'a str>,
    /// It asks for instructions.
    pub is_how_to: bool,
    pub wants: Wants,
}

/// A word that is no stop word, or a part of an identifier. A wording has each only once.
pub struct Word<'a> {
    /// As it was typed; for a part, the whole identifier.
    pub text: &'a str,
    pub stem: String,
    /// Its stems in other languages; of an irregular verb, the form that was typed; for a part, the whole identifier,
    /// since `GitHub` may be `github`.
    pub other_terms: Vec<String>,
    /// It stands in the title of a report, or in a question that is no report.
    pub is_in_headline: bool,
}

pub struct QuotedPath {
    pub path: String,
    pub line: Option<u32>,
}

impl<'a> Question<'a> {
    /// `also` holds other wordings of the same question. Their terms and names join its own.
    pub fn parse(text: &'a str, also: &'a [String]) -> Self {
        let text = text.trim();
        let is_report = Report::parse(text).is_some();
        let mut question = Self {
            text,
            is_report,
            wordings: Vec::new(),
            terms: BTreeMap::new(),
            names: BTreeMap::new(),
            code_names: BTreeSet::new(),
            code_terms: BTreeSet::new(),
            paths: Vec::new(),
            messages: Vec::new(),
            is_how_to: !is_report && HOW_TO.is_match(text),
            wants: Wants::of(text),
        };
        question.add_wording(text);
        for wording in also {
            question.add_wording(wording.trim());
        }
        question
    }

    /// The words of the question itself.
    pub fn words(&self) -> &[Word<'a>] {
        self.wordings.first().map_or(&[], Vec::as_slice)
    }

    pub fn is_written_as_code(&self, name: &str) -> bool {
        self.code_names.contains(name)
    }

    /// Whether it is a pasted bug report or trace.
    pub fn is_report(&self) -> bool {
        self.is_report
    }

    /// From 0 for up to eight words to 1 for a report of sixty-four. Signals matter differently at the two ends.
    pub fn length(&self) -> f64 {
        ((self.words().len().max(1) as f64 / 8.0).ln() / 8.0_f64.ln()).clamp(0.0, 1.0)
    }

    /// From 0 for up to eight words to 1 for eighteen. A short question asks about one thing, and so does a
    /// report. A long one asks how several fit together, which other passages tell.
    pub fn breadth(&self) -> f64 {
        if self.is_report() {
            return 0.0;
        }
        (self.length() / LENGTH_OF_A_BROAD_QUESTION).min(1.0)
    }

    fn add_wording(&mut self, text: &'a str) {
        let mut wording = Wording::default();
        match Report::parse(text) {
            Some(report) => {
                let body = report.telling_lines();
                let title = verbs::without_commit_type(report.title).unwrap_or(report.title);
                wording.add_text(&[title], TITLE_WEIGHT);
                wording.is_past_headline = true;
                wording.add_text(&body, 1.0);
                self.add_quotes(title, 1.0);
                for line in body {
                    self.add_quotes(line, 1.0 / TITLE_WEIGHT);
                }
            }
            None => {
                let subject = verbs::without_request(text);
                wording.add_text(&[subject], 1.0);
                self.add_quotes(subject, 1.0);
            }
        }
        for (term, TermUse { count, best_weight }) in wording.terms {
            let weight = self.terms.entry(term).or_default();
            *weight = weight.max(best_weight * (1.0 + count.ln()));
        }
        self.wordings.push(wording.words);
    }

    fn add_quotes(&mut self, text: &'a str, weight: f64) {
        self.add_names(text, weight);
        self.paths
            .extend(paths(text).take(MAX_PATHS - self.paths.len()));
        self.messages
            .extend(messages(text).take(MAX_MESSAGES - self.messages.len()));
        if text.trim_start().starts_with("```") {
            return;
        }
        for code in text.split('`').skip(1).step_by(2) {
            words::each_word(code, |word| {
                if !words::is_stop_word(word) && self.code_terms.len() < MAX_NAMES {
                    self.code_terms.insert(words::whole(word));
                }
            });
        }
    }

    fn add_names(&mut self, text: &'a str, weight: f64) {
        for found in NAME.for_text(text).find_iter(text) {
            let name = found.as_str();
            // A line of a report may be one plain word, such as "Thanks".
            let is_code = (name == text && !self.is_report)
                || words::parts(name).len() > 1
                || name.contains(['.', ':', '_'])
                || text[..found.start()].ends_with('`')
                || text[found.end()..].starts_with('(');
            let is_proper = name.starts_with(char::is_uppercase) && !words::is_stop_word(name);
            if (is_code || is_proper) && self.names.len() < MAX_NAMES {
                if is_code {
                    self.code_names.insert(name);
                }
                let known = self.names.entry(name).or_default();
                *known = known.max(if is_code {
                    weight
                } else {
                    weight * GUESS_WEIGHT
                });
            }
        }
    }
}

#[derive(Default)]
struct Wording<'a> {
    words: Vec<Word<'a>>,
    terms: BTreeMap<String, TermUse>,
    is_past_headline: bool,
}

#[derive(Default)]
struct TermUse {
    count: f64,
    best_weight: f64,
}

impl<'a> Wording<'a> {
    fn add_text(&mut self, lines: &[&'a str], weight: f64) {
        let mut all = Vec::new();
        for line in lines {
            words::each_word(line, |word| all.push(word));
        }
        let is_short = all.len() <= MAX_WORDS_OF_A_QUESTION;
        let has_only_stop_words = all.iter().all(|word| words::is_stop_word(word));
        for word in &all {
            if !has_only_stop_words && words::is_stop_word(word) {
                continue;
            }
            // Before a hyphen, as in "built-in", it is no verb.
            if is_short
                && let Some(verb) = verbs::present_of(word)
                && !lines.iter().any(|line| line.contains(&format!("{word}-")))
            {
                self.add_term(words::stem(word), weight * GUESS_WEIGHT);
                self.add_stem(word, words::stem(verb), vec![words::stem(word)], weight);
            } else {
                self.add_word(word, weight, is_short);
            }
        }
        if is_short {
            // "max retries" should find `max_retries`.
            for pair in all
                .windows(2)
                .filter(|pair| pair.iter().all(|word| word.is_ascii()))
            {
                self.add_term(words::whole(&pair.concat()), weight * GUESS_WEIGHT);
            }
        }
    }

    fn add_word(&mut self, text: &'a str, weight: f64, may_be_foreign: bool) {
        let mut parts = words::parts(text);
        let mut other_terms = Vec::new();
        if parts.len() > 1 {
            self.add_term(words::whole(text), weight);
            other_terms.push(words::whole(text));
            parts.retain(|part| !words::is_stop_word(part));
        } else if may_be_foreign {
            for stem in words::foreign_stems(text) {
                self.add_term(stem.clone(), weight * GUESS_WEIGHT);
                other_terms.push(stem);
            }
        }
        for stem in parts.into_iter().map(words::stem) {
            self.add_stem(text, stem, other_terms.clone(), weight);
        }
    }

    fn add_stem(&mut self, text: &'a str, stem: String, other_terms: Vec<String>, weight: f64) {
        let is_new = !self.terms.contains_key(&stem);
        self.add_term(stem.clone(), weight);
        if is_new {
            self.words.push(Word {
                text,
                stem,
                other_terms,
                is_in_headline: !self.is_past_headline,
            });
        }
    }

    fn add_term(&mut self, term: String, weight: f64) {
        let known = self.terms.entry(term).or_default();
        known.count += 1.0;
        known.best_weight = known.best_weight.max(weight);
    }
}

impl Word<'_> {
    /// The terms under which the index may have it.
    pub fn terms(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.stem)
            .chain(&self.other_terms)
            .map(String::as_str)
    }
}

fn paths(text: &str) -> impl Iterator<Item = QuotedPath> {
    PATH.for_text(text)
        .captures_iter(text)
        .map(|captures| QuotedPath {
            path: captures[1].replace('\\', "/"),
            line: captures.get(2).and_then(|line| line.as_str().parse().ok()),
        })
}

fn messages(text: &str) -> impl Iterator<Item = &str> {
    MESSAGE
        .captures_iter(text)
        .filter_map(|captures| captures.get(1).or(captures.get(2)))
        .map(|message| message.as_str().trim())
        .filter(|message| message.contains(' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_break_alone_makes_no_report() {
        let message = Question::parse("Quick one:\nhow do I retry a request?", &[]);
        assert_eq!(
            message.terms,
            Question::parse("Quick one: how do I retry a request?", &[]).terms
        );
        assert!(message.is_how_to);

        let text = format!(
            "Retry fails\n{}",
            "It hangs when I call it twice. ".repeat(6)
        );
        assert_eq!(Question::parse(&text, &[]).terms["retri"], TITLE_WEIGHT);
    }

    #[test]
    fn a_line_of_one_word_in_a_report_is_no_name_from_the_code() {
        let text = format!(
            "Retry fails\n{}\nthanks",
            "It hangs when I call send_all twice. ".repeat(6)
        );
        let report = Question::parse(&text, &[]);
        assert!(report.is_written_as_code("send_all"));
        assert!(!report.is_written_as_code("thanks"));
        assert!(Question::parse("retry", &[]).is_written_as_code("retry"));
    }
}
