//! The people, projects and terms that several documents name. A name is told by its capitals.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::newer::newest_documents;
use crate::base::{Fences, RelPath, words};
use crate::model::Project;

/// Of a larger collection, only the newest documents are read.
const MAX_TEXT_BYTES: usize = 2 << 20;
const MIN_DOCUMENTS: usize = 3;
const MAX_NAME_WORDS: usize = 4;
/// Where more of the words within sentences have a capital, as in German, one alone is no name.
const MAX_CAPITALISED_SHARE: f64 = 0.25;

pub struct Subject {
    /// Its most usual spelling.
    pub name: String,
    pub other_spellings: Vec<String>,
    /// The lines that name it, newest document first. Of lines that read the same, only one.
    pub lines: Vec<(RelPath, u32)>,
    pub document_count: usize,
}

struct Mention<'a> {
    spelling: &'a str,
    /// Such as `@ada`, right after the name.
    handle: Option<&'a str>,
    /// Where any word has a capital.
    starts_sentence: bool,
    /// The position of its document among those that were read.
    document: usize,
    number: u32,
    line: &'a str,
}

/// Those of which the documents say most come first.
pub fn find(project: &Project) -> Vec<Subject> {
    let documents = newest_documents(project, MAX_TEXT_BYTES);
    if documents.len() < MIN_DOCUMENTS {
        return Vec::new();
    }
    let mut reader = Reader::default();
    for (position, (_, document)) in documents.iter().enumerate() {
        let mut fences = Fences::of_backticks();
        for (number, line) in (1..).zip(document.markdown.lines()) {
            if !fences.is_code(line) && !line.starts_with('#') {
                reader.read_line(position, number, line);
            }
        }
    }

    let mut subjects = Vec::new();
    for mentions in reader.by_subject().into_values() {
        let naming: BTreeSet<usize> = mentions.iter().map(|it| it.document).collect();
        if naming.len() < MIN_DOCUMENTS {
            continue;
        }
        let mut seen = FxHashSet::default();
        let mut lines: Vec<&&Mention> = mentions.iter().collect();
        lines.sort_by_key(|it| (it.document, it.number));
        lines.retain(|it| seen.insert(it.line.trim()));
        let place = |it: &&&Mention| (documents[it.document].0.path.clone(), it.number);
        let mut spellings = spellings(&mentions);
        subjects.push(Subject {
            name: spellings.remove(0),
            other_spellings: spellings,
            lines: lines.iter().map(place).collect(),
            document_count: naming.len(),
        });
    }
    subjects.sort_by_key(|subject| Reverse(subject.lines.len()));
    subjects
}

/// Full names first, and of those the most usual. Handles come last.
fn spellings(mentions: &[&Mention]) -> Vec<String> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for mention in mentions {
        *counts.entry(mention.spelling).or_default() += 1;
    }
    let mut spellings: Vec<&str> = counts.keys().copied().collect();
    spellings.sort_by_key(|it| (!it.contains(' '), Reverse(counts[it])));
    let handles: BTreeSet<&str> = mentions.iter().filter_map(|it| it.handle).collect();
    let all = spellings.into_iter().chain(handles);
    all.map(str::to_owned).collect()
}

#[derive(Default)]
struct Reader<'a> {
    mentions: Vec<Mention<'a>>,
    /// How often each word stands in lower case.
    plain_words: FxHashMap<&'a str, usize>,
    inner_capitals: usize,
}

impl<'a> Reader<'a> {
    fn read_line(&mut self, document: usize, number: u32, line: &'a str) {
        let chunks: Vec<&str> = line.split_whitespace().collect();
        let offset = |word: &str| word.as_ptr() as usize - line.as_ptr() as usize;
        let mut next = 0;
        while let Some(&chunk) = chunks.get(next) {
            let length = name_length(&chunks[next..]);
            if length == 0 {
                *self.plain_words.entry(bare(chunk)).or_default() += 1;
                next += 1;
                continue;
            }
            let starts_sentence = chunks[..next]
                .last()
                .is_none_or(|it| !it.ends_with(|c: char| c.is_alphanumeric() || c == ','));
            let last = bare(chunks[next + length - 1]);
            next += length;
            self.inner_capitals += usize::from(!starts_sentence);
            let handle = chunks.get(next).map(|it| it.trim_matches(['(', ')', ',']));
            self.mentions.push(Mention {
                spelling: &line[offset(bare(chunk))..offset(last) + last.len()],
                handle: handle.filter(|it| it.starts_with('@')),
                starts_sentence,
                document,
                number,
                line,
            });
        }
    }

    /// Whether the documents also use a word in lower case, which a name seldom is.
    fn is_plain(&self, word: &str) -> bool {
        let lowered = word.to_lowercase();
        words::is_stop_word(word) || self.plain_words.contains_key(lowered.as_str())
    }

    /// The mentions by the [`key`] of their subject.
    fn by_subject(&self) -> BTreeMap<String, Vec<&Mention<'a>>> {
        let mut groups: BTreeMap<String, Vec<&Mention>> = BTreeMap::new();
        for mention in &self.mentions {
            let group = groups.entry(key(mention.spelling)).or_default();
            group.push(mention);
        }
        let plain_count: usize = self.plain_words.values().sum();
        let has_capitalised_nouns =
            self.inner_capitals as f64 > plain_count as f64 * MAX_CAPITALISED_SHARE;
        let (mut full, single): (BTreeMap<_, _>, BTreeMap<_, _>) =
            groups.into_iter().partition(|(key, _)| key.contains(' '));
        full.retain(|_, mentions| {
            let is_phrase = mentions[0].spelling.split(' ').all(|it| self.is_plain(it));
            !is_phrase || self.is_used_as_name(mentions)
        });

        // One word of a full name means that name, if no other has it.
        let mut owners: FxHashMap<String, Vec<String>> = FxHashMap::default();
        for (key, _) in full.iter().filter(|(_, mentions)| mentions.len() > 1) {
            for word in key.split(' ') {
                owners.entry(word.to_owned()).or_default().push(key.clone());
            }
        }
        for (word, mentions) in single {
            let spelling = mentions[0].spelling;
            if self.is_plain(spelling) || spelling.chars().count() < 3 {
                continue;
            }
            match owners.get(&word).map(Vec::as_slice) {
                Some([only]) => full.entry(only.clone()).or_default().extend(mentions),
                None if !has_capitalised_nouns && self.is_used_as_name(&mentions) => {
                    full.insert(word, mentions);
                }
                _ => {}
            }
        }
        full
    }

    /// Within sentences, and not only in a line that a template repeats.
    fn is_used_as_name(&self, mentions: &[&Mention]) -> bool {
        let inner = mentions.iter().filter(|it| !it.starts_sentence);
        let lines: FxHashSet<&str> = inner.map(|it| it.line).collect();
        lines.len() >= MIN_DOCUMENTS - 1
    }
}

/// The same for "Michaël Zasso" and "ZASSO Michael".
pub fn key(spelling: &str) -> String {
    let mut stems: Vec<String> = spelling.split_whitespace().map(words::stem).collect();
    stems.sort();
    stems.join(" ")
}

/// A word without the punctuation around it, and without an English possessive.
fn bare(chunk: &str) -> &str {
    let word = chunk.trim_matches(|c: char| !c.is_alphanumeric());
    word.trim_end_matches("'s").trim_end_matches("’s")
}

fn is_capitalised(chunk: &str) -> bool {
    let word = bare(chunk);
    word.starts_with(char::is_uppercase)
        && word
            .chars()
            .all(|c| c.is_alphanumeric() || ".-'’".contains(c))
        && !chunk.starts_with('@')
        && !words::is_stop_word(word)
}

/// How many of `chunks` make a name, as "Antoine du Hamel" does. Punctuation ends one.
fn name_length(chunks: &[&str]) -> usize {
    let is_particle = |chunk: &str| {
        (2..=3).contains(&chunk.len())
            && chunk.starts_with(['d', 'v'])
            && chunk.bytes().all(|c| c.is_ascii_lowercase())
            && !words::is_stop_word(chunk)
            && chunk != "via"
    };
    let mut length = 0;
    for (position, &chunk) in chunks.iter().enumerate().take(MAX_NAME_WORDS) {
        let is_joined = position == 0 || chunk.starts_with(char::is_alphabetic);
        if is_joined && is_capitalised(chunk) {
            length = position + 1;
        } else if position == 0 || !is_particle(chunk) {
            break;
        }
        if !chunk.ends_with(bare(chunk)) {
            break;
        }
    }
    length
}
