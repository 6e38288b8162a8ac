//! What the changelog, the docs and the commits have said since the wiki was begun. That tells an
//! addition which users are meant to know from the many that they are not.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::past::{Past, Since};
use crate::base::text::{one_line, pattern};
use crate::base::{RelPath, words};
use crate::model::{Commit, Project, Role, Source};
use crate::page::markup;

const FEATURE_IN_CHANGELOG: u32 = 6;
const OTHER_IN_CHANGELOG: u32 = 2;
const FEATURE_IN_COMMIT: u32 = 3;
const OTHER_IN_COMMIT: u32 = 1;
const IN_DOCS: u32 = 3;
/// The docs add a point for each further mention, up to this.
const MAX_IN_DOCS: u32 = 6;
const MAX_CHANGELOG_LINES: usize = 600;

/// An identifier, with any hyphens of a flag or a key.
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:--)?[A-Za-z_][A-Za-z0-9_]*(?:-[A-Za-z0-9]+)*"));
static FEATURE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)\b(add(s|ed)?|new|feat(ures?)?|introduce[sd]?|implement(s|ed)?|allows?|supports?)\b",
    )
});
static UPKEEP: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = "bug(fix)?|fix(up)?|test|ci|chore|build|refactor|bump|perf(ormance)?|style|revert";
    pattern(&format!(r"(?i-u)^[-*+ \[]*({kinds})(s|e[sd]|ings?)?\b"))
});

/// A line of the changelog, or the subject of a commit.
pub struct Announcement {
    pub text: String,
    /// As it would be cited.
    pub origin: String,
    weight: u32,
    /// What a commit changed; empty for the changelog, which may speak of any file.
    paths: BTreeSet<RelPath>,
    code: BTreeSet<String>,
    phrase: String,
}

/// A word that the docs write as code, and did not before.
pub struct Documented<'a> {
    pub source: &'a Source,
    /// The first line that has it; a sentence rather than an example.
    pub line: String,
    count: u32,
}

pub struct Mentions<'a> {
    announcements: Vec<Announcement>,
    documented: BTreeMap<String, Documented<'a>>,
}

/// A name that is looked for.
pub struct Name {
    pub text: String,
    /// The stems of its parts, each between spaces: ` rate limit `.
    pub phrase: String,
    /// It can be known in a sentence without quotes: it has several parts, or the code had no such word.
    pub is_telling: bool,
    /// A plain word that several definitions have, so that the docs may mean any of them.
    is_shared: bool,
}

impl Name {
    pub fn new(project: &Project, text: &str, past: &Past) -> Self {
        let is_unseen = !past.in_code.contains(text) && !words::is_stop_word(text);
        let phrase = phrase(text);
        // An operator such as `==` has no word, so every sentence would have its phrase.
        let is_telling = !phrase.trim().is_empty() && (is_compound(text) || is_unseen);
        Self {
            text: text.to_owned(),
            phrase,
            is_telling,
            is_shared: !is_compound(text)
                && !is_unseen
                && project.symbols_named(text).nth(1).is_some(),
        }
    }
}

impl<'a> Mentions<'a> {
    pub fn of(project: &'a Project, since: &Since, past: &Past) -> Self {
        let mut mentions = Self {
            announcements: since.commits.iter().map(Announcement::of_commit).collect(),
            documented: BTreeMap::new(),
        };
        let sources = since.paths.iter();
        for source in sources.filter_map(|path| project.source(path.as_str())) {
            if source.role != Role::Docs || source.outline().is_some() {
                continue;
            }
            let text = project.text(source).unwrap_or_default();
            if source.is_changelog() {
                let was = project
                    .history
                    .text_at(&since.start.id, &source.path, false);
                mentions.add_changelog(source, &was.unwrap_or_default(), &text);
            } else {
                mentions.add_doc(source, &text, past);
            }
        }
        mentions
    }

    fn add_changelog(&mut self, source: &Source, was: &str, now: &str) {
        let old_lines: BTreeSet<&str> = was.lines().collect();
        let mut heading = "";
        let mut added = 0;
        for line in now.lines() {
            if line.starts_with('#') {
                heading = line.trim_start_matches('#');
            } else if !old_lines.contains(line) && added < MAX_CHANGELOG_LINES {
                added += 1;
                let weight = if UPKEEP.is_match(line) || UPKEEP.is_match(heading) {
                    0
                } else if FEATURE.is_match(line) || FEATURE.is_match(heading) {
                    FEATURE_IN_CHANGELOG
                } else {
                    OTHER_IN_CHANGELOG
                };
                let origin = source.path.to_string();
                self.announcements
                    .push(Announcement::new(line, origin, weight));
            }
        }
    }

    fn add_doc(&mut self, source: &'a Source, text: &str, past: &Past) {
        let next_lines = text.lines().skip(1).chain([""]);
        for ((line, words), next) in code_in_prose(text).zip(next_lines) {
            // A sentence may go on in the next line.
            let is_cut =
                line.contains('`') && line.ends_with(|c: char| c.is_alphanumeric() || c == ',');
            let sentence = || one_line(&format!("{line} {}", if is_cut { next } else { "" }));
            for word in words.into_iter().filter(|it| !past.in_docs.contains(*it)) {
                let first = || Documented {
                    source,
                    line: sentence(),
                    count: 0,
                };
                let known = self.documented.entry(word.to_owned()).or_insert_with(first);
                known.count += 1;
                if line.contains('`') && !known.line.contains('`') {
                    (known.source, known.line) = (source, sentence());
                }
            }
        }
    }

    /// Every word that they write as code.
    pub fn code_words(&self) -> BTreeSet<&str> {
        let announced = self.announcements.iter().flat_map(|it| &it.code);
        let words = announced.chain(self.documented.keys());
        words.map(String::as_str).collect()
    }

    pub fn documented(&self, name: &Name) -> Option<&Documented<'a>> {
        if name.is_shared {
            return None;
        }
        self.documented.get(&name.text)
    }

    /// The index of what best announces a name of the file `path`, and how much all that is said of it weighs.
    pub fn weigh(&self, name: &Name, path: &RelPath) -> (Option<usize>, u32) {
        let best = |is_commit: bool| {
            let all = self.announcements.iter().enumerate();
            all.filter(|(_, it)| it.paths.is_empty() != is_commit && it.tells_of(name, path))
                .map(|(index, it)| (it.weight, index))
                .max()
        };
        let (in_changelog, in_commit) = (best(false), best(true));
        let announced: u32 = [in_changelog, in_commit]
            .iter()
            .flatten()
            .map(|it| it.0)
            .sum();
        let documented = self.documented(name);
        let in_docs = documented.map_or(0, |it| (IN_DOCS + it.count - 1).min(MAX_IN_DOCS));
        let index = in_changelog.max(in_commit).map(|(_, index)| index);
        (index, announced + in_docs)
    }

    pub fn announcement(&self, index: usize) -> &Announcement {
        &self.announcements[index]
    }
}

impl Announcement {
    fn new(text: &str, origin: String, weight: u32) -> Self {
        let code = code_in_line(text).into_iter();
        Self {
            text: one_line(text.trim_start_matches(['-', '*', ' '])),
            origin,
            weight,
            paths: BTreeSet::new(),
            code: code.map(str::to_owned).collect(),
            phrase: phrase(text),
        }
    }

    fn of_commit(commit: &Commit) -> Self {
        let subject = &commit.subject;
        let weight = if UPKEEP.is_match(subject) {
            0
        } else if FEATURE.is_match(subject) {
            FEATURE_IN_COMMIT
        } else {
            OTHER_IN_COMMIT
        };
        Self {
            paths: commit.paths.iter().cloned().collect(),
            ..Self::new(subject, format!("git:{}", commit.short_id()), weight)
        }
    }

    fn tells_of(&self, name: &Name, path: &RelPath) -> bool {
        let is_commit = !self.paths.is_empty();
        if self.weight == 0 || (is_commit && !self.paths.contains(path)) {
            return false;
        }
        // A capital in mid-sentence marks a name as well as quotes do.
        let is_capitalised = is_commit
            && name.text.starts_with(char::is_uppercase)
            && tokens(&self.text).skip(1).any(|word| word == name.text);
        self.code.contains(&name.text)
            || is_capitalised
            || (name.is_telling && self.phrase.contains(&name.phrase))
    }
}

pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    TOKEN.find_iter(text).map(|found| found.as_str())
}

/// `max_tries`, `maxTries` or `--force`, but not `well-known`.
pub fn is_compound(word: &str) -> bool {
    word.starts_with("--") || words::parts(word).len() > 1
}

fn phrase(text: &str) -> String {
    let mut phrase = String::from(" ");
    words::each_word(text, |word| {
        for part in words::parts(word) {
            phrase += &words::stem(part);
            phrase.push(' ');
        }
    });
    phrase
}

/// Each line of a doc, with the words that it writes as code.
pub fn code_in_prose(text: &str) -> impl Iterator<Item = (&str, Vec<&str>)> {
    let mut is_in_fence = false;
    text.lines().map(move |line| {
        is_in_fence ^= line.trim_start().starts_with("```");
        if !is_in_fence {
            return (line, code_in_line(line));
        }
        // An example has words of English too, in its comments and strings.
        let is_used =
            |word: &str| line.contains(&format!("{word}(")) || line.contains(&format!("{word}="));
        let words = tokens(line).filter(|word| is_compound(word) || is_used(word));
        (line, words.collect())
    })
}

/// The words in inline code, and those that can only be code.
pub fn code_in_line(line: &str) -> Vec<&str> {
    let quoted = markup::code_spans(line).into_iter();
    let mut words: Vec<&str> = quoted.flat_map(|span| tokens(&line[span])).collect();
    words.extend(tokens(line).filter(|word| is_compound(word)));
    words.sort_unstable();
    words.dedup();
    words
}
