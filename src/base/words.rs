//! Text to terms: the parts of identifiers, without case or accents, reduced to their stems.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smol_str::SmolStr;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const LONGEST_WORD: usize = 64;
const REMEMBERED_WORDS: usize = 50_000;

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

/// Languages in the Latin script with stemmers of their own: a tag for their terms, and words that give them away.
const TONGUES: [(&str, Algorithm, [&str; 6]); 3] = [
    (
        "fr:",
        Algorithm::French,
        [" les ", " est ", " une ", " dans ", " des ", " sont "],
    ),
    (
        "de:",
        Algorithm::German,
        [" und ", " ist ", " nicht ", " das ", " eine ", " werden "],
    ),
    (
        "es:",
        Algorithm::Spanish,
        [" los ", " una ", " para ", " las ", " por ", " que "],
    ),
];

thread_local! {
    static TERMS: RefCell<FxHashMap<SmolStr, SmolStr>> = RefCell::default();
}

pub fn is_stop_word(word: &str) -> bool {
    STOP_WORDS
        .binary_search(&word.to_ascii_lowercase().as_str())
        .is_ok()
}

/// Scripts that are written without spaces.
fn is_unspaced(c: char) -> bool {
    matches!(u32::from(c), 0xE00..=0xE7F | 0x3040..=0x30FF | 0x3400..=0x9FFF | 0xAC00..=0xD7AF)
        && c.is_alphanumeric()
}

/// Identifiers and words. Text without spaces gives each character, and each pair of them.
pub fn each_word<'a>(text: &'a str, mut take: impl FnMut(&'a str)) {
    let is_gap = |c: char| {
        if c.is_ascii() {
            !c.is_ascii_alphanumeric() && c != '_'
        } else {
            !c.is_alphanumeric() && !is_combining_mark(c)
        }
    };
    for run in text.split(is_gap).filter(|run| !run.is_empty()) {
        if run.is_ascii() || !run.contains(is_unspaced) {
            take(run);
            continue;
        }
        run.split(is_unspaced)
            .filter(|word| !word.is_empty())
            .for_each(&mut take);
        for (at, c) in run.char_indices().filter(|(_, c)| is_unspaced(*c)) {
            let end = at + c.len_utf8();
            take(&run[at..end]);
            run[end..]
                .chars()
                .next()
                .filter(|next| is_unspaced(*next))
                .into_iter()
                .for_each(|next| take(&run[at..end + next.len_utf8()]));
        }
    }
}

/// `parseHTTPHeader_v2` gives `parse`, `HTTP`, `Header`, `v2`.
pub fn parts(word: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for piece in word.split('_').filter(|piece| !piece.is_empty()) {
        let (bytes, mut start) = (piece.as_bytes(), 0);
        for at in (1..bytes.len()).filter(|&at| bytes[at].is_ascii_uppercase()) {
            let ends_capitals = bytes.get(at + 1).is_some_and(|next| {
                next.is_ascii_lowercase() && (*next != b's' || at + 2 < bytes.len())
            });
            if bytes[at - 1].is_ascii_lowercase() || ends_capitals {
                parts.push(&piece[start..at]);
                start = at;
            }
        }
        parts.push(&piece[start..]);
    }
    parts
}

fn without_accents(word: &str) -> String {
    if word.is_ascii() || word.contains(is_unspaced) {
        word.nfc().collect()
    } else {
        word.nfkd().filter(|c| !is_combining_mark(*c)).collect()
    }
}

pub fn stem(part: &str) -> String {
    let lowered = part.to_lowercase();
    if lowered.contains(|c| ('а'..='я').contains(&c)) {
        return Stemmer::create(Algorithm::Russian)
            .stem(&lowered.nfc().collect::<String>().replace('ё', "е"))
            .into_owned();
    }
    Stemmer::create(Algorithm::English)
        .stem(&without_accents(&lowered))
        .into_owned()
}

/// The term of a whole identifier, which is the same however its parts are joined.
pub fn whole(word: &str) -> String {
    stem(&word.replace('_', ""))
}

/// Adds a word's terms, each followed by a space: its parts, and the whole if it has several.
pub fn push_terms(word: &str, terms: &mut String) {
    if word.len() > LONGEST_WORD {
        return;
    }
    TERMS.with_borrow_mut(|known| {
        if let Some(own) = known.get(word) {
            return terms.push_str(own);
        }
        let parts = parts(word);
        let joined = (parts.len() > 1).then(|| whole(word));
        let own: String = parts
            .into_iter()
            .map(stem)
            .chain(joined)
            .map(|term| term + " ")
            .collect();
        terms.push_str(&own);
        if known.len() > REMEMBERED_WORDS {
            known.clear();
        }
        known.insert(word.into(), own.into());
    });
}

/// The terms of `text`, with spaces between. Prose in another tongue gets that tongue's stems as well.
pub fn terms(text: &str, is_prose: bool) -> String {
    let mut terms = String::with_capacity(text.len());
    each_word(text, |word| push_terms(word, &mut terms));
    let lowered = if is_prose {
        format!(" {}", text.to_lowercase())
    } else {
        String::new()
    };
    let signs = |words: &[&str]| {
        words.iter().filter(|word| lowered.contains(*word)).count()
            + usize::from(!lowered.is_ascii() && !lowered.contains(" the "))
    };
    if let Some((tag, algorithm, _)) = TONGUES
        .iter()
        .rev()
        .max_by_key(|(.., words)| signs(words))
        .filter(|(.., words)| signs(words) >= 2)
    {
        each_word(text, |word| {
            terms.extend([&foreign_stem(tag, *algorithm, word), " "])
        });
    }
    terms
}

fn foreign_stem(tag: &str, algorithm: Algorithm, word: &str) -> String {
    format!(
        "{tag}{}",
        without_accents(
            &Stemmer::create(algorithm).stem(&word.to_lowercase().nfc().collect::<String>())
        )
    )
}

/// What a word of a question would be in each other tongue.
pub fn foreign_stems(word: &str) -> impl Iterator<Item = String> {
    TONGUES
        .iter()
        .map(move |(tag, algorithm, _)| foreign_stem(tag, *algorithm, word))
}

/// The distinct stems of the words that carry meaning, hashed and sorted.
pub fn hashed_stems(text: &str) -> Vec<u32> {
    let mut terms = String::new();
    each_word(text, |word| {
        if !is_stop_word(word) {
            push_terms(word, &mut terms)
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

/// `text`, and then each word that a line's end had cut, as in `subop- timal`.
pub fn with_joined(text: String) -> String {
    static CUT: LazyLock<regex::Regex> =
        LazyLock::new(|| super::text::pattern(r"(\pL+)-\*? \*?(\p{Ll}+)"));
    let joined: String = CUT
        .captures_iter(&text)
        .map(|it| format!(" {}{}", &it[1], &it[2]))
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
        assert!(STOP_WORDS.is_sorted());
    }
}
