//! What a question holds: terms, and the names and paths that it quotes.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::weights::WEIGHTS;
use crate::base::text::pattern;
use crate::base::words;
use crate::model::Role;

static PATH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"((?:[\w.-]+[/\\])*[\w-]+\.[A-Za-z]\w{0,4})\b(?:(?::|", line |#L)(\d+))?"#)
});
static NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[A-Za-z_]\w*(?:(?:\.|::|->|#)[A-Za-z_]\w*)*"));
static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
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
    /// The stems of its plain words.
    pub stems: Vec<String>,
    /// What is written as code, each with its weight.
    pub names: BTreeMap<&'a str, f64>,
    /// Each with the line, as in a stack trace.
    pub paths: Vec<(String, Option<u32>)>,
    /// Error messages and other strings in quotes.
    pub messages: Vec<&'a str>,
    pub wish: Option<Wish>,
}

/// What a question wants to hear, where that is more than a place.
#[derive(Clone, Copy, PartialEq)]
pub enum Wish {
    Cause,
    Consequence,
}

impl<'a> Question<'a> {
    pub fn parse(text: &'a str) -> Self {
        let text = text.trim();
        let headline = text.lines().next().unwrap_or_default();
        let is_report = headline.len() < text.len();
        let what_if = WHAT_IF.find(text).filter(|_| !is_report);
        let mut all = Vec::new();
        let phrase = what_if.map_or(0..0, |it| it.range());
        for part in [&text[..phrase.start], &text[phrase.end..]] {
            words::each_word(part, |word| all.push(word));
        }
        let has_content = all.iter().any(|word| !words::is_stop_word(word));
        let is_in_headline = |word: &str| {
            is_report && (word.as_ptr() as usize - text.as_ptr() as usize) < headline.len()
        };
        let (mut counts, mut stems): (BTreeMap<String, (f64, f64)>, Vec<String>) =
            Default::default();
        for (at, word) in all.iter().enumerate() {
            let mut add = |term: String, weight: f64| {
                let (count, best) = counts.entry(term).or_default();
                (*count, *best) = (
                    *count + 1.0,
                    best.max(
                        weight
                            * if is_in_headline(word) {
                                WEIGHTS.headline
                            } else {
                                1.0
                            },
                    ),
                );
            };
            if let Some(next) = all
                .get(at + 1)
                .filter(|next| !is_report && word.is_ascii() && next.is_ascii())
            {
                add(words::whole(&format!("{word}{next}")), WEIGHTS.joined);
            }
            if has_content && words::is_stop_word(word) {
                continue;
            }
            let parts = words::parts(word);
            for part in parts
                .iter()
                .filter(|part| parts.len() == 1 || !words::is_stop_word(part))
            {
                stems.push(words::stem(part));
                add(words::stem(part), 1.0);
            }
            match parts.len() {
                0 | 1 if all.len() < 30 => {
                    words::foreign_stems(word).for_each(|term| add(term, 0.5))
                }
                0 | 1 => {}
                _ => add(words::whole(word), 1.0),
            }
        }
        stems.sort();
        stems.dedup();
        let mut names = BTreeMap::new();
        for found in NAME
            .captures_iter(text)
            .map(|it| it.get_match())
            .take(2_000)
        {
            let (name, before, after) =
                (found.as_str(), &text[..found.start()], &text[found.end()..]);
            let is_code = words::parts(name).len() > 1
                || name.contains(['.', ':', '_'])
                || before.ends_with('`')
                || after.starts_with('(')
                || all.len() == 1;
            let is_proper = name.starts_with(char::is_uppercase) && !words::is_stop_word(name);
            let weight = if is_code {
                1.0
            } else if is_proper {
                0.6
            } else {
                continue;
            };
            let weight = weight
                * if is_report && found.start() >= headline.len() {
                    1.0 / WEIGHTS.headline
                } else {
                    1.0
                };
            names
                .entry(name)
                .and_modify(|known: &mut f64| *known = known.max(weight))
                .or_insert(weight);
        }
        let asks_why = |word: &&str| {
            ["why", "reason", "rationale", "changelog", "deprecated"]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(word))
        };
        let wants_cause = !is_report && !asks_how_to(text) && all.iter().any(asks_why);
        Self {
            text,
            terms: counts
                .into_iter()
                .map(|(term, (count, weight))| (term, weight * (1.0 + count.ln())))
                .collect(),
            stems,
            names,
            paths: PATH
                .captures_iter(text)
                .take(200)
                .map(|it| {
                    (
                        it[1].replace('\\', "/"),
                        it.get(2).and_then(|line| line.as_str().parse().ok()),
                    )
                })
                .collect(),
            messages: QUOTED
                .captures_iter(text)
                .filter_map(|it| it.get(1).or(it.get(2)))
                .map(|it| it.as_str().trim())
                .filter(|it| it.contains(' '))
                .take(6)
                .collect(),
            wish: wants_cause
                .then_some(Wish::Cause)
                .or(what_if.map(|_| Wish::Consequence)),
        }
    }

    pub fn is_report(&self) -> bool {
        self.text.contains('\n')
    }

    pub fn asks_how_to(&self) -> bool {
        !self.is_report() && asks_how_to(self.text)
    }

    /// Whether it may be answered by a manifest.
    pub fn asks_about_setup(&self) -> bool {
        self.asks_how_to() || self.says(&["script", "version"])
    }

    fn says(&self, stems: &[&str]) -> bool {
        !self.is_report()
            && stems
                .iter()
                .any(|stem| self.stems.iter().any(|own| own == stem))
    }

    /// Its words of which no term is `known`.
    pub fn unknown_words(&self, is_known: impl Fn(&str) -> bool) -> Vec<&'a str> {
        let mut found = Vec::new();
        words::each_word(self.text, |word| {
            let stems: Vec<String> = words::parts(word).into_iter().map(words::stem).collect();
            let is_asked = word.is_ascii() && stems.iter().any(|it| self.stems.contains(it));
            let is_said = stems
                .into_iter()
                .chain(words::foreign_stems(word))
                .any(|it| is_known(&it));
            found.extend(Some(word).filter(|it| is_asked && !is_said && !found.contains(it)));
        });
        found
    }

    pub fn asks_for(&self, role: Role) -> bool {
        match role {
            // How tests are run is told by the docs, not by the tests.
            Role::Test => self.says(&["test", "spec", "fixtur"]) && !self.asks_how_to(),
            Role::Example => self.says(&["exampl", "benchmark", "sampl"]),
            Role::Docs => {
                self.wish == Some(Wish::Cause)
                    || self.asks_how_to()
                    || self.says(&["doc", "readm", "tutori", "guid", "instal"])
            }
            _ => false,
        }
    }
}

fn asks_how_to(text: &str) -> bool {
    let text = text.to_lowercase();
    ["how do i ", "how can i ", "how to ", "how do we "]
        .iter()
        .any(|it| text.starts_with(it))
}
