//! What the changelog, the docs and the commits have said since the wiki was begun. That tells an
//! addition which users are meant to know from the many that they are not.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::announcement::{Announcement, Tidings};
use super::past::{Past, Since};
use crate::base::text::{has_words, one_line, pattern};
use crate::base::{Fences, RelPath, words};
use crate::model::{Commit, Project, Role, Source};
use crate::page::markup;

const IN_DOCS: u32 = 3;
/// The docs add a point for each further mention, up to this.
const MAX_IN_DOCS: u32 = 6;
const MAX_CHANGELOG_ENTRIES: usize = 600;
const OPENING_WORDS: usize = 8;
const MAX_PARAGRAPH_LINES: usize = 4;
const MAX_SECTION_LINES: usize = 8;
/// A longer heading is not about one name.
const MAX_HEADING_WORDS: usize = 4;

/// An identifier, with any hyphens of a flag or a key.
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:--)?[A-Za-z_][A-Za-z0-9_]*(?:-[A-Za-z0-9]+)*"));
/// A list item, a row, a heading or a fence.
static OWN_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*([-*+] |[0-9]+\. |[|#]|```)"));

/// A word that the docs write as code, and did not before.
pub struct Documented<'a> {
    pub source: &'a Source,
    /// What they first say of it: under a heading that names it, or else in prose rather than an example.
    pub passage: String,
    place: Place,
    count: u32,
}

/// Where a doc has a word, from the least telling place to the most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Place {
    Example,
    Prose,
    Heading,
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
        let has_phrase = !phrase.trim().is_empty();
        // Without its hyphens, `--lock` is any lock.
        let is_plain_flag = text
            .strip_prefix("--")
            .is_some_and(|it| words::parts(it).len() < 2 && !it.contains('-'));
        let is_telling = has_phrase && !is_plain_flag && (is_compound(text) || is_unseen);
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
                // It may have been written in another markup.
                let names = since
                    .paths
                    .iter()
                    .filter(|it| it.stem().eq_ignore_ascii_case(source.path.stem()));
                let was =
                    names.filter_map(|it| project.history.text_at(&since.start.id, it, false));
                mentions.add_changelog(source, &Vec::from_iter(was).join("\n"), &text);
            } else {
                mentions.add_doc(source, &text, past);
            }
        }
        mentions
    }

    fn add_changelog(&mut self, source: &Source, was: &str, now: &str) {
        let old_lines: BTreeSet<Vec<&str>> = was.lines().map(opening).collect();
        let lines = Vec::from_iter(now.lines());
        let mut heading = "";
        let (mut next, mut added) = (0, 0);
        while next < lines.len() && added < MAX_CHANGELOG_ENTRIES {
            let line = lines[next];
            let entry = paragraph(&lines[next..]);
            if is_heading(&lines[next..]) {
                heading = line.trim_start_matches('#').trim();
            } else if !old_lines.contains(&opening(line)) && has_words(line) {
                added += 1;
                let announcement = Announcement::in_changelog(&source.path, heading, entry);
                self.announcements.push(announcement);
            }
            next += entry.len();
        }
    }

    fn add_doc(&mut self, source: &'a Source, text: &str, past: &Past) {
        let lines = Vec::from_iter(text.lines());
        let mut start = 0;
        for (index, (line, words)) in code_in_prose(text).enumerate() {
            if index >= start + paragraph(&lines[start..]).len() {
                start = index;
            }
            for word in words.into_iter().filter(|it| !past.in_docs.contains(*it)) {
                let place =
                    if is_heading(&lines[index..]) && tokens(line).count() <= MAX_HEADING_WORDS {
                        Place::Heading
                    } else if line.contains('`') {
                        Place::Prose
                    } else {
                        Place::Example
                    };
                let here = |count| {
                    let passage = match place {
                        Place::Example => line.to_owned(),
                        Place::Prose => paragraph(&lines[start..]).join(" "),
                        Place::Heading => start_of_section(&lines[index..]),
                    };
                    Documented {
                        source,
                        passage: one_line(&passage),
                        place,
                        count,
                    }
                };
                let known = self
                    .documented
                    .entry(word.to_owned())
                    .or_insert_with(|| here(0));
                known.count += 1;
                if place > known.place {
                    *known = here(known.count);
                }
            }
        }
    }

    /// The indexes of what is announced as a feature or a break: by the changelog, or else by commits to the code.
    pub fn main_announcements(&self, project: &Project) -> Vec<usize> {
        let all = &self.announcements;
        let is_main = |it: &Announcement| matches!(it.tidings, Tidings::Feature | Tidings::Break);
        let has_changelog = all.iter().any(|it| it.commit.is_none() && is_main(it));
        let counts = |it: &Announcement| {
            let Some(commit) = &it.commit else {
                return true;
            };
            let touches = |role: Role| {
                let mut sources = commit
                    .paths
                    .iter()
                    .filter_map(|it| project.source(it.as_str()));
                sources.any(|source| source.role == role)
            };
            // Most removals are of internals. One that users notice is in the docs too.
            let is_noticed = it.tidings == Tidings::Feature || touches(Role::Docs);
            touches(Role::Code) && (it.declares_break() || (is_noticed && !has_changelog))
        };
        let mut seen = BTreeSet::new();
        let mut main = Vec::from_iter(0..all.len());
        // A commit that changes the docs of what it names has changed it for users, whatever its verb.
        let names_code = |it: &Announcement| {
            it.tidings == Tidings::Other && it.commit.is_some() && !it.code.is_empty()
        };
        main.retain(|&index| {
            let it = &all[index];
            (is_main(it) || names_code(it)) && counts(it) && seen.insert(&it.phrase)
        });
        // One that names code is more likely of use than one that does not.
        main.sort_by_key(|&it| (!all[it].introduces, all[it].code.is_empty()));
        main
    }

    /// The commit behind an announcement, if one is known.
    pub fn commit_of(&self, index: usize) -> Option<&Commit> {
        let commits = self
            .announcements
            .iter()
            .filter_map(|it| it.commit.as_ref());
        self.announcements[index].commit_among(commits)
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
            all.filter(|(_, it)| it.commit.is_some() == is_commit && it.tells_of(name, path))
                .map(|(index, it)| {
                    (
                        it.weight,
                        it.introduces,
                        it.code.contains(&name.text),
                        index,
                    )
                })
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
        let index = in_changelog.max(in_commit).map(|(.., index)| index);
        (index, announced + in_docs)
    }

    pub fn announcement(&self, index: usize) -> &Announcement {
        &self.announcements[index]
    }
}

/// The first words of a line, by which an entry is known after it was wrapped or marked up anew.
pub fn opening(line: &str) -> Vec<&str> {
    let words = line.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|it| !it.is_empty())
        .take(OPENING_WORDS)
        .collect()
}

/// The first of `lines`, and those that only go on with it.
fn paragraph<'l, 't>(lines: &'l [&'t str]) -> &'l [&'t str] {
    let starts_own = |line: &str| !has_words(line) || OWN_LINE.is_match(line);
    match lines {
        [] => lines,
        [first, ..] if !has_words(first) || markup::is_heading(first, None) => &lines[..1],
        [_, rest @ ..] => {
            let more = rest
                .iter()
                .take(MAX_PARAGRAPH_LINES - 1)
                .take_while(|line| !starts_own(line));
            &lines[..=more.count()]
        }
    }
}

/// Whether the first of `lines` is a heading.
fn is_heading(lines: &[&str]) -> bool {
    markup::is_heading(lines[0], lines.get(1).copied())
}

/// A heading with its first lines, up to an example or the next heading.
fn start_of_section(lines: &[&str]) -> String {
    let mut text = lines[0].trim_start_matches('#').to_owned();
    for index in 1..lines.len().min(MAX_SECTION_LINES) {
        if is_heading(&lines[index..]) || lines[index].starts_with("```") {
            break;
        }
        if has_words(lines[index]) {
            text += &format!(" {}", lines[index]);
        }
    }
    text
}

pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    TOKEN.find_iter(text).map(|found| found.as_str())
}

/// `max_tries`, `maxTries` or `--force`, but not `well-known`.
pub fn is_compound(word: &str) -> bool {
    word.starts_with("--") || words::parts(word).len() > 1
}

pub fn phrase(text: &str) -> String {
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
    let mut fences = Fences::of_backticks();
    text.lines().map(move |line| {
        if !fences.is_code(line) {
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
