//! Text to terms: the parts of identifiers, without case or accents, reduced to their stems.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smol_str::SmolStr;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Longer words, such as hashes and base64, get no terms.
const MAX_WORD_BYTES: usize = 64;
const MAX_CACHED_WORDS: usize = 50_000;

const MAX_STOP_WORD_BYTES: usize = 8;

/// The function words of English.
const STOP_WORDS: &[&str] = &[
    "a", "about", "after", "also", "an", "and", "any", "are", "as", "at", "be", "been", "being",
    "between", "but", "by", "can", "could", "did", "do", "does", "for", "from", "had", "has",
    "have", "he", "her", "his", "how", "i", "if", "in", "into", "is", "it", "its", "me", "my",
    "of", "on", "or", "our", "s", "she", "should", "so", "such", "t", "than", "that", "the",
    "their", "them", "then", "there", "these", "they", "this", "those", "to", "us", "was", "we",
    "were", "what", "when", "where", "which", "while", "who", "why", "will", "with", "would",
    "you", "your",
];

/// A language in the Latin script that has a stemmer of its own.
struct ForeignLanguage {
    /// Starts each of its terms, to keep them apart from English stems.
    prefix: &'static str,
    algorithm: Algorithm,
    /// Words by which a text in this language is recognised.
    common_words: [&'static str; 6],
}

static FOREIGN_LANGUAGES: [ForeignLanguage; 3] = [
    ForeignLanguage {
        prefix: "fr:",
        algorithm: Algorithm::French,
        common_words: [" les ", " est ", " une ", " dans ", " des ", " sont "],
    },
    ForeignLanguage {
        prefix: "de:",
        algorithm: Algorithm::German,
        common_words: [" und ", " ist ", " nicht ", " das ", " eine ", " werden "],
    },
    ForeignLanguage {
        prefix: "es:",
        algorithm: Algorithm::Spanish,
        common_words: [" los ", " una ", " para ", " las ", " por ", " que "],
    },
];

impl ForeignLanguage {
    /// The language with the most signs in `prose`, if it has at least two. Each of its common
    /// words is a sign, and so is non-ASCII text without "the". The first language wins a tie.
    fn detect(prose: &str) -> Option<&'static Self> {
        let lowered = format!(" {}", prose.to_lowercase());
        let looks_foreign = !lowered.is_ascii() && !lowered.contains(" the ");
        let mut best = None;
        let mut signs_to_beat = 1;
        for language in &FOREIGN_LANGUAGES {
            let words = language.common_words.iter();
            let signs =
                words.filter(|word| lowered.contains(*word)).count() + usize::from(looks_foreign);
            if signs > signs_to_beat {
                best = Some(language);
                signs_to_beat = signs;
            }
        }
        best
    }

    fn term(&self, word: &str) -> String {
        let lowered: String = word.to_lowercase().nfc().collect();
        let stem = Stemmer::create(self.algorithm).stem(&lowered);
        format!("{}{}", self.prefix, without_accents(&stem))
    }
}

thread_local! {
    /// Each word's terms. Stemming is slow, and code repeats its words.
    static TERM_CACHE: RefCell<FxHashMap<SmolStr, SmolStr>> = RefCell::default();
}

pub fn is_stop_word(word: &str) -> bool {
    static SET: LazyLock<FxHashSet<&[u8]>> =
        LazyLock::new(|| STOP_WORDS.iter().map(|word| word.as_bytes()).collect());
    // It is asked of every word of every page, so nothing is allocated.
    let mut buffer = [0; MAX_STOP_WORD_BYTES];
    let Some(lowered) = buffer.get_mut(..word.len()) else {
        return false;
    };
    lowered.copy_from_slice(word.as_bytes());
    lowered.make_ascii_lowercase();
    SET.contains(&*lowered)
}

/// Thai, Japanese, Chinese and Korean, where spaces do not mark the ends of words.
fn is_unspaced(c: char) -> bool {
    matches!(u32::from(c), 0xE00..=0xE7F | 0x3040..=0x30FF | 0x3400..=0x9FFF | 0xAC00..=0xD7AF | 0xFF66..=0xFF9F)
        && c.is_alphanumeric()
}

fn is_separator(c: char) -> bool {
    if c.is_ascii() {
        !c.is_ascii_alphanumeric() && c != '_'
    } else {
        !c.is_alphanumeric() && !is_combining_mark(c)
    }
}

/// Visits each identifier and word. In a script without spaces, each character counts as a word,
/// and so does each pair of neighbours.
pub fn each_word<'a>(text: &'a str, mut visit: impl FnMut(&'a str)) {
    for run in text.split(is_separator).filter(|run| !run.is_empty()) {
        if run.is_ascii() || !run.contains(is_unspaced) {
            visit(run);
            continue;
        }
        for word in run.split(is_unspaced).filter(|word| !word.is_empty()) {
            visit(word);
        }
        for (start, _) in run.match_indices(is_unspaced) {
            let Some(end) = end_of_unspaced(run, start) else {
                continue;
            };
            visit(&run[start..end]);
            if let Some(end_of_next) = end_of_unspaced(run, end) {
                visit(&run[start..end_of_next]);
            }
        }
    }
}

/// Where the character at `start` ends, if it is of such a script. Half-width katakana writes
/// `バ` as `ﾊ` and a mark.
fn end_of_unspaced(run: &str, start: usize) -> Option<usize> {
    const VOICING_MARKS: [char; 2] = ['\u{ff9e}', '\u{ff9f}'];
    let rest = run[start..].strip_prefix(|c| is_unspaced(c) && !VOICING_MARKS.contains(&c))?;
    Some(run.len() - rest.trim_start_matches(VOICING_MARKS).len())
}

/// `fetch` for `http.Client.fetch`.
pub fn bare_name(dotted: &str) -> &str {
    dotted.rsplit('.').next().unwrap_or(dotted)
}

/// `parseHTTPHeader_v2` gives `parse`, `HTTP`, `Header`, `v2`.
pub fn parts(word: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for piece in word.split('_').filter(|piece| !piece.is_empty()) {
        let mut start = 0;
        for offset in 1..piece.len() {
            if starts_part(piece.as_bytes(), offset) {
                parts.push(&piece[start..offset]);
                start = offset;
            }
        }
        parts.push(&piece[start..]);
    }
    parts
}

/// Whether the byte at `offset`, which is not the first, starts a part of a camel-case name.
fn starts_part(name: &[u8], offset: usize) -> bool {
    if !name[offset].is_ascii_uppercase() {
        return false;
    }
    if name[offset - 1].is_ascii_lowercase() {
        return true;
    }
    // `HTTPHeader` splits before `Header`, but the plural `URLs` stays whole.
    let rest = &name[offset + 1..];
    rest.first().is_some_and(u8::is_ascii_lowercase) && rest != b"s"
}

/// A word in lower case, as it is typed on a plain keyboard: `wrocław` gives `wroclaw`.
pub fn without_accents(word: &str) -> String {
    if word.is_ascii() {
        return word.to_owned();
    }
    if word.contains(is_unspaced) {
        return word.nfkc().collect();
    }
    let mut plain = String::with_capacity(word.len());
    for c in word.nfkd().filter(|c| !is_combining_mark(*c)) {
        // Unicode does not take these for a letter and a mark.
        match c {
            'ł' => plain.push('l'),
            'ø' => plain.push('o'),
            'ı' => plain.push('i'),
            'đ' | 'ð' => plain.push('d'),
            'ħ' => plain.push('h'),
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'þ' => plain.push_str("th"),
            _ => plain.push(c),
        }
    }
    plain
}

/// The Russian stem of a word in Cyrillic, and the English stem of any other.
pub fn stem(part: &str) -> String {
    let lowered = part.to_lowercase();
    if lowered.contains(|c| ('а'..='я').contains(&c)) {
        let normalized = lowered.nfc().collect::<String>().replace('ё', "е");
        return Stemmer::create(Algorithm::Russian)
            .stem(&normalized)
            .into_owned();
    }
    Stemmer::create(Algorithm::English)
        .stem(&without_accents(&lowered))
        .into_owned()
}

/// The term of a whole identifier, which is the same for `max_retries` and `maxRetries`.
pub fn whole(word: &str) -> String {
    stem(&word.replace('_', ""))
}

/// Adds a word's terms, each followed by a space: its parts, and the whole if it has several.
pub fn push_terms(word: &str, terms: &mut String) {
    if word.len() > MAX_WORD_BYTES {
        return;
    }
    TERM_CACHE.with_borrow_mut(|cache| {
        if let Some(cached) = cache.get(word) {
            terms.push_str(cached);
            return;
        }
        let computed = terms_of_word(word);
        terms.push_str(&computed);
        if cache.len() > MAX_CACHED_WORDS {
            cache.clear();
        }
        cache.insert(word.into(), computed.into());
    });
}

fn terms_of_word(word: &str) -> String {
    let parts = parts(word);
    let mut terms = String::new();
    for part in &parts {
        terms.push_str(&stem(part));
        terms.push(' ');
    }
    if parts.len() > 1 {
        terms.push_str(&whole(word));
        terms.push(' ');
    }
    terms
}

/// The terms of `text`, each followed by a space. Prose in French, German or Spanish gets that
/// language's stems as well.
pub fn terms(text: &str, is_prose: bool) -> String {
    let mut terms = String::with_capacity(text.len());
    each_word(text, |word| push_terms(word, &mut terms));
    if is_prose && let Some(language) = ForeignLanguage::detect(text) {
        each_word(text, |word| {
            terms.push_str(&language.term(word));
            terms.push(' ');
        });
    }
    terms
}

/// A word's term in each foreign language. A question is too short to tell which it is in.
pub fn foreign_stems(word: &str) -> impl Iterator<Item = String> {
    FOREIGN_LANGUAGES
        .iter()
        .map(move |language| language.term(word))
}

/// The distinct terms of all words but stop words, hashed and sorted.
pub fn hashed_stems(text: &str) -> Vec<u32> {
    let mut terms = String::new();
    each_word(text, |word| {
        if !is_stop_word(word) {
            push_terms(word, &mut terms);
        }
    });
    let mut hashes: Vec<u32> = terms
        .split_whitespace()
        .map(|term| FxBuildHasher.hash_one(term) as u32)
        .collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

/// Appends each word that was hyphenated at a line break: `subop- timal` adds `suboptimal`.
pub fn with_joined(text: String) -> String {
    static HYPHENATED: LazyLock<regex::Regex> =
        LazyLock::new(|| super::text::pattern(r"(\pL+)-\*? \*?(\p{Ll}+)"));
    let joined: String = HYPHENATED
        .captures_iter(&text)
        .map(|halves| format!(" {}{}", &halves[1], &halves[2]))
        .collect();
    text + &joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_share_their_terms() {
        assert_eq!(terms("max_retries", false), terms("maxRetries", false));
        assert_eq!(
            parts("parseHTTPHeader_v2"),
            ["parse", "HTTP", "Header", "v2"]
        );
        assert_eq!(stem("résumé"), stem("resume"));
        assert!(STOP_WORDS.iter().all(|word| is_stop_word(word)));
    }
}
