//! How many tokens a text costs, without a tokenizer's vocabulary.
//!
//! The estimate follows the way `o200k_base` splits text before merging, and leans high: a budget may be
//! underused, but not overrun.

/// The estimated number of tokens in `text`. It is at most the sum of the estimates of its lines,
/// so an answer can be fitted to a budget line by line.
pub fn estimate(text: &str) -> usize {
    let mut total = 0.0;
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let class = CharClass::of(first);
        let length = match class {
            CharClass::Letter => word_length(rest),
            _ => rest
                .find(|c| CharClass::of(c) != class)
                .unwrap_or(rest.len()),
        };
        let before = text[..text.len() - rest.len()].chars().next_back();
        let (run, after) = rest.split_at(length);
        total += class.cost(run, before, after.chars().next());
        rest = after;
    }
    total.ceil() as usize
}

/// The longest start of `text` that costs at most `budget` tokens.
pub fn prefix(text: &str, budget: usize) -> &str {
    // A binary search over byte lengths.
    let mut fits = 0;
    let mut too_long = text.len().min(budget.saturating_mul(40)) + 1;
    while too_long - fits > 1 {
        let middle = (fits + too_long) / 2;
        if estimate(&text[..text.floor_char_boundary(middle)]) <= budget {
            fits = middle;
        } else {
            too_long = middle;
        }
    }
    &text[..text.floor_char_boundary(fits)]
}

#[derive(Clone, Copy, PartialEq)]
enum CharClass {
    Letter,
    Digit,
    Space,
    Newline,
    Punctuation,
    NonAscii,
}

impl CharClass {
    fn of(c: char) -> Self {
        match c {
            'a'..='z' | 'A'..='Z' => Self::Letter,
            '0'..='9' => Self::Digit,
            '\n' => Self::Newline,
            ' ' | '\t' => Self::Space,
            _ if c.is_ascii() => Self::Punctuation,
            _ => Self::NonAscii,
        }
    }

    /// The cost of a run of characters of this class, given the characters on either side.
    fn cost(self, run: &str, before: Option<char>, after: Option<char>) -> f32 {
        let length = run.len() as f32;
        let before = before.map(Self::of);
        let after = after.map(Self::of);
        match self {
            Self::Letter => word_cost(run, before == Some(Self::Space)),
            Self::Digit => (length / 3.0).ceil(),
            // `;\n` is usually one token.
            Self::Newline if before == Some(Self::Punctuation) => 0.15 + length / 16.0,
            Self::Newline => 1.0 + length / 16.0,
            // A single space is part of the next token, unless that is a number.
            Self::Space => {
                f32::from(run != " ")
                    + f32::from(after == Some(Self::Digit))
                    + (length / 24.0).floor()
            }
            // The dot of `self.name` usually joins the word after it.
            Self::Punctuation
                if run.len() == 1 && after == Some(Self::Letter) && before != Some(Self::Space) =>
            {
                0.35
            }
            // A rule such as `------`.
            Self::Punctuation if run.len() > 3 && run.bytes().all(|b| b == run.as_bytes()[0]) => {
                1.0 + length / 6.0
            }
            Self::Punctuation => (length * 0.55).max(1.0),
            Self::NonAscii => run.chars().map(script_cost).sum::<f32>().max(1.0),
        }
    }
}

/// The length of the first word, which ends where a small letter meets a capital.
fn word_length(text: &str) -> usize {
    let capitals = text.bytes().take_while(u8::is_ascii_uppercase).count();
    let rest = text.bytes().skip(capitals);
    capitals + rest.take_while(u8::is_ascii_lowercase).count()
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
