//! What a question holds for the ranking: its terms, and the names, paths and messages that it quotes.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::ranking::weights::WEIGHTS;
use crate::base::text::pattern;
use crate::base::words;
use crate::model::Role;

const MAX_NAMES: usize = 2_000;
const MAX_PATHS: usize = 200;
const MAX_MESSAGES: usize = 6;
/// A longer question is not also stemmed as French, German and Spanish.
const MAX_WORDS_FOR_FOREIGN_STEMS: usize = 30;
const FOREIGN_STEM_WEIGHT: f64 = 0.5;
/// A capitalised word, against a name that is written as code.
const PROPER_NAME_WEIGHT: f64 = 0.6;

/// `src/a.py`, `a.rs:12`, or as in a trace, `a.py", line 12`.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"((?:[\w.-]+[/\\])*[\w-]+\.[A-Za-z]\w{0,4})\b(?:(?::|", line |#L)(\d+))?"#)
});
/// `get`, `Pool.get`, `Pool::get`.
static NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[A-Za-z_]\w*(?:(?:\.|::|->|#)[A-Za-z_]\w*)*"));
/// Text in double quotes, or after `Error: `.
static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#""([^"\n]{12,200})"|(?:Error|Exception|Warning|error|panic): ([^\n]{12,200})"#)
});
static WHAT_IF: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)\bwhat (?:(?:would|will|can|could) )?(?:breaks?|happens?|fails?|go(?:es)? wrong) (?:if|when) ",
    )
});

pub struct Question<'a> {
    pub text: &'a str,
    /// Each with its weight.
    pub terms: BTreeMap<String, f64>,
    /// The distinct stems of its words, without stop words.
    pub stems: Vec<String>,
    /// What is written as code, each with its weight.
    pub names: BTreeMap<&'a str, f64>,
    pub paths: Vec<QuotedPath>,
    /// Error messages and other strings in quotes.
    pub messages: Vec<&'a str>,
    /// Present if it wants an explanation rather than a place.
    pub explanation: Option<Explanation>,
}

#[derive(Clone)]
pub struct QuotedPath {
    pub path: String,
    pub line: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Explanation {
    /// "Why …?"
    Cause,
    /// "What happens if …?"
    Consequence,
}

struct Word<'a> {
    text: &'a str,
    /// It stands in the first line of a report.
    is_in_headline: bool,
}

impl<'a> Question<'a> {
    pub fn parse(text: &'a str) -> Self {
        let text = text.trim();
        let is_report = text.contains('\n');
        let what_if = if is_report { None } else { WHAT_IF.find(text) };
        let mut words = Vec::new();
        if let Some((headline, body)) = text.split_once('\n') {
            push_words(&mut words, headline, true);
            push_words(&mut words, body, false);
        } else {
            let phrase = what_if.map_or(0..0, |found| found.range());
            push_words(&mut words, &text[..phrase.start], false);
            push_words(&mut words, &text[phrase.end..], false);
        }
        let explanation = if !is_report && !asks_how_to(text) && words.iter().any(asks_why) {
            Some(Explanation::Cause)
        } else if what_if.is_some() {
            Some(Explanation::Consequence)
        } else {
            None
        };
        let mut terms = Terms::of(&words, is_report);
        terms.stems.sort();
        terms.stems.dedup();
        Self {
            text,
            terms: terms.weights(),
            stems: terms.stems,
            names: names(text, words.len() == 1),
            paths: paths(text),
            messages: messages(text),
            explanation,
        }
    }

    /// Whether it is a pasted bug report or trace.
    pub fn is_report(&self) -> bool {
        self.text.contains('\n')
    }

    pub fn asks_how_to(&self) -> bool {
        !self.is_report() && asks_how_to(self.text)
    }

    /// Whether a manifest may answer it.
    pub fn asks_about_setup(&self) -> bool {
        self.asks_how_to() || self.has_any_stem(&["script", "version"])
    }

    pub fn asks_for(&self, role: Role) -> bool {
        match role {
            // How tests are run is told by the docs, not by the tests.
            Role::Test => self.has_any_stem(&["test", "spec", "fixtur"]) && !self.asks_how_to(),
            Role::Example => self.has_any_stem(&["exampl", "benchmark", "sampl"]),
            Role::Docs => {
                self.explanation == Some(Explanation::Cause)
                    || self.asks_how_to()
                    || self.has_any_stem(&["doc", "readm", "tutori", "guid", "instal"])
            }
            _ => false,
        }
    }

    fn has_any_stem(&self, stems: &[&str]) -> bool {
        !self.is_report() && self.stems.iter().any(|stem| stems.contains(&stem.as_str()))
    }

    /// Its words of which no term is known.
    pub fn unknown_words(&self, is_known: impl Fn(&str) -> bool) -> Vec<&'a str> {
        let mut unknown = Vec::new();
        words::each_word(self.text, |word| {
            let stems: Vec<String> = words::parts(word).into_iter().map(words::stem).collect();
            let was_searched =
                word.is_ascii() && stems.iter().any(|stem| self.stems.contains(stem));
            let was_found = stems
                .into_iter()
                .chain(words::foreign_stems(word))
                .any(|term| is_known(&term));
            if was_searched && !was_found && !unknown.contains(&word) {
                unknown.push(word);
            }
        });
        unknown
    }
}

fn push_words<'a>(words: &mut Vec<Word<'a>>, text: &'a str, is_in_headline: bool) {
    words::each_word(text, |text| {
        words.push(Word {
            text,
            is_in_headline,
        })
    });
}

fn asks_why(word: &Word) -> bool {
    let cues = ["why", "reason", "rationale", "changelog", "deprecated"];
    cues.iter().any(|cue| cue.eq_ignore_ascii_case(word.text))
}

fn asks_how_to(text: &str) -> bool {
    let text = text.to_lowercase();
    ["how do i ", "how can i ", "how to ", "how do we "]
        .iter()
        .any(|start| text.starts_with(start))
}

#[derive(Default)]
struct Terms {
    uses: BTreeMap<String, TermUse>,
    stems: Vec<String>,
}

#[derive(Default)]
struct TermUse {
    count: f64,
    best_weight: f64,
}

impl Terms {
    fn of(words: &[Word], is_report: bool) -> Self {
        let mut terms = Self::default();
        let has_only_stop_words = words.iter().all(|word| words::is_stop_word(word.text));
        for (position, word) in words.iter().enumerate() {
            let weight = if word.is_in_headline {
                WEIGHTS.headline
            } else {
                1.0
            };
            // "max retries" should find `max_retries`.
            if let Some(next) = words.get(position + 1)
                && !is_report
                && word.text.is_ascii()
                && next.text.is_ascii()
            {
                terms.add(
                    words::whole(&format!("{}{}", word.text, next.text)),
                    WEIGHTS.joined,
                );
            }
            if words::is_stop_word(word.text) && !has_only_stop_words {
                continue;
            }
            let parts = words::parts(word.text);
            for part in &parts {
                if parts.len() == 1 || !words::is_stop_word(part) {
                    terms.stems.push(words::stem(part));
                    terms.add(words::stem(part), weight);
                }
            }
            if parts.len() > 1 {
                terms.add(words::whole(word.text), weight);
            } else if words.len() < MAX_WORDS_FOR_FOREIGN_STEMS {
                for term in words::foreign_stems(word.text) {
                    terms.add(term, FOREIGN_STEM_WEIGHT * weight);
                }
            }
        }
        terms
    }

    fn add(&mut self, term: String, weight: f64) {
        let known = self.uses.entry(term).or_default();
        known.count += 1.0;
        known.best_weight = known.best_weight.max(weight);
    }

    fn weights(&self) -> BTreeMap<String, f64> {
        let weight = |term: &TermUse| term.best_weight * (1.0 + term.count.ln());
        self.uses
            .iter()
            .map(|(text, term)| (text.clone(), weight(term)))
            .collect()
    }
}

fn names(text: &str, is_one_word: bool) -> BTreeMap<&str, f64> {
    let headline_end = text.find('\n').unwrap_or(text.len());
    let mut names: BTreeMap<&str, f64> = BTreeMap::new();
    for found in NAME.find_iter(text).take(MAX_NAMES) {
        let name = found.as_str();
        let is_code = is_one_word
            || words::parts(name).len() > 1
            || name.contains(['.', ':', '_'])
            || text[..found.start()].ends_with('`')
            || text[found.end()..].starts_with('(');
        let is_proper = name.starts_with(char::is_uppercase) && !words::is_stop_word(name);
        if !is_code && !is_proper {
            continue;
        }
        let mut weight = if is_code { 1.0 } else { PROPER_NAME_WEIGHT };
        if found.start() >= headline_end {
            weight *= 1.0 / WEIGHTS.headline;
        }
        let known = names.entry(name).or_default();
        *known = known.max(weight);
    }
    names
}

fn paths(text: &str) -> Vec<QuotedPath> {
    let paths = PATH.captures_iter(text).map(|captures| QuotedPath {
        path: captures[1].replace('\\', "/"),
        line: captures.get(2).and_then(|line| line.as_str().parse().ok()),
    });
    paths.take(MAX_PATHS).collect()
}

fn messages(text: &str) -> Vec<&str> {
    MESSAGE
        .captures_iter(text)
        .filter_map(|captures| captures.get(1).or(captures.get(2)))
        .map(|message| message.as_str().trim())
        .filter(|message| message.contains(' '))
        .take(MAX_MESSAGES)
        .collect()
}
