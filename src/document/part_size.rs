//! How much of a document's part a line fills, in tokens more or less.
//!
//! Saved wikis record the digest of each part, so a change to these numbers would have every long document
//! digested again. That is why they are not those of `tokens::estimate`.

use crate::base::tokens::{self, CharClass, Run};

/// With its line break.
pub(super) fn of_line(line: &str) -> usize {
    tokens::runs(line).map(|run| cost(&run)).sum::<f32>().ceil() as usize + 1
}

fn cost(run: &Run) -> f32 {
    let length = run.text.len() as f32;
    match run.class {
        CharClass::Letter => word_cost(run.text, run.before == Some(CharClass::Space)),
        CharClass::Digit => (length / 3.0).ceil(),
        CharClass::Newline if run.before == Some(CharClass::Punctuation) => 0.15 + length / 16.0,
        CharClass::Newline => 1.0 + length / 16.0,
        CharClass::Space => {
            f32::from(run.text != " ")
                + f32::from(run.after == Some(CharClass::Digit))
                + (length / 24.0).floor()
        }
        CharClass::Punctuation if run.joins_words() => 0.35,
        CharClass::Punctuation if run.is_rule() => 1.0 + length / 6.0,
        CharClass::Punctuation => (length * 0.55).max(1.0),
        CharClass::NonAscii => run.text.chars().map(script_cost).sum::<f32>().max(1.0),
    }
}

/// A common English word is one token. Each sign that a word is not one adds to its cost.
fn word_cost(word: &str, follows_space: bool) -> f32 {
    let length = word.len() as f32;
    let is_vowel = |c: char| "aeiouyAEIOUY".contains(c);
    let longest_consonant_run = word.split(is_vowel).map(str::len).max().unwrap_or(0);
    if longest_consonant_run > 4 || word.len() > 24 {
        return length * 0.6;
    }

    let capitals = word.bytes().take_while(u8::is_ascii_uppercase).count();
    let letters_in_first_token = if capitals > 1 {
        2.0
    } else if follows_space {
        6.0
    } else {
        // It is part of an identifier, and those are mostly made of common words.
        7.0
    };
    let extra_letters = (length - letters_in_first_token).max(0.0);
    let rare_letters = word.bytes().filter(|b| b"jkqxz".contains(b)).count() as f32;
    let has_foreign_ending =
        follows_space && word.len() > 4 && word.ends_with(['a', 'i', 'o', 'u']);
    1.0 + extra_letters * 0.2 + rare_letters * 0.4 + f32::from(has_foreign_ending) * 0.7
}

/// The cost of one character outside ASCII.
fn script_cost(c: char) -> f32 {
    match u32::from(c) {
        // Accented Latin letters.
        0x80..=0x36F | 0x1E00..=0x1EFF => 1.0,
        // Greek, Cyrillic, Armenian, Hebrew, Arabic, most Indic scripts, Thai and Georgian.
        0x370..=0x6FF | 0x900..=0xAFF | 0xB80..=0xD7F | 0xE00..=0xE7F | 0x10A0..=0x10FF => 0.55,
        // Dashes and quotes, kana, Hangul and full-width forms.
        0x2010..=0x2027 | 0x3000..=0x30FF | 0xAC00..=0xD7AF | 0xFF00..=0xFFEF => 1.0,
        // Chinese characters.
        0x4E00..=0x9FFF => 1.15,
        _ => c.len_utf8() as f32 * 0.9,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_have_the_sizes_that_saved_wikis_rest_on() {
        let lines = [
            "The quarterly HTTP report, of 2024-05-01: see `self.name`  ------",
            "Пул держит résumé 连接池 🦀 strengths x=>{[(a||b)]};",
        ];
        assert_eq!(lines.map(of_line), [25, 32]);
    }
}
