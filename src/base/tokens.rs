//! How many tokens a text costs, without a tokenizer's vocabulary.
//!
//! The estimate follows the way `o200k_base` splits text before merging, and leans high: a budget may be
//! underused, but not overrun.

/// The estimate of a text is at most the sum of the estimates of its lines, so answers can be built piece by piece.
pub fn estimate(text: &str) -> usize {
    let mut total = 0.0;
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let class = Class::of(first);
        let length = match class {
            Class::Letter => word_length(rest),
            _ => rest.find(|c| Class::of(c) != class).unwrap_or(rest.len()),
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
    let (mut fits, mut too_long) = (0, text.len().min(budget.saturating_mul(40)) + 1);
    while too_long - fits > 1 {
        let middle = (fits + too_long) / 2;
        if estimate(&text[..text.floor_char_boundary(middle)]) <= budget {
            fits = middle
        } else {
            too_long = middle
        }
    }
    &text[..text.floor_char_boundary(fits)]
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    Digit,
    Space,
    Break,
    Punctuation,
    Other,
}

impl Class {
    fn of(c: char) -> Self {
        match c {
            'a'..='z' | 'A'..='Z' => Self::Letter,
            '0'..='9' => Self::Digit,
            '\n' => Self::Break,
            ' ' | '\t' => Self::Space,
            _ if c.is_ascii() => Self::Punctuation,
            _ => Self::Other,
        }
    }

    fn cost(self, run: &str, before: Option<char>, after: Option<char>) -> f32 {
        let length = run.len() as f32;
        let (before, after) = (before.map(Self::of), after.map(Self::of));
        match self {
            Self::Letter => word_cost(run, before == Some(Self::Space)),
            Self::Digit => (length / 3.0).ceil(),
            // A line break joins the punctuation before it, and one space or mark joins the word after it.
            Self::Break if before == Some(Self::Punctuation) => 0.15 + length / 16.0,
            Self::Break => 1.0 + length / 16.0,
            Self::Space => {
                f32::from(run != " ")
                    + f32::from(after == Some(Self::Digit))
                    + (length / 24.0).floor()
            }
            Self::Punctuation
                if run.len() == 1 && after == Some(Self::Letter) && before != Some(Self::Space) =>
            {
                0.35
            }
            Self::Punctuation if run.len() > 3 && run.bytes().all(|b| b == run.as_bytes()[0]) => {
                1.0 + length / 6.0
            }
            Self::Punctuation => (length * 0.55).max(1.0),
            Self::Other => run.chars().map(script_cost).sum::<f32>().max(1.0),
        }
    }
}

/// A word ends where a small letter meets a capital.
fn word_length(text: &str) -> usize {
    let capitals = text.bytes().take_while(u8::is_ascii_uppercase).count();
    capitals
        + text
            .bytes()
            .skip(capitals)
            .take_while(u8::is_ascii_lowercase)
            .count()
}

fn word_cost(word: &str, follows_space: bool) -> f32 {
    let length = word.len() as f32;
    let capitals = word.bytes().take_while(u8::is_ascii_uppercase).count();
    // Long runs of consonants, and letters that English seldom uses, mark what the vocabulary lacks.
    let vowel = |c: char| "aeiouyAEIOUY".contains(c);
    let consonant_run = word.split(vowel).map(str::len).max().unwrap_or(0);
    let rare = word.bytes().filter(|b| b"jkqxz".contains(b)).count() as f32;
    if consonant_run > 4 || word.len() > 24 {
        return length * 0.6;
    }
    let whole_up_to = match (capitals > 1, follows_space) {
        (true, _) => 2.0,
        (false, true) => 6.0,
        (false, false) => 5.0,
    };
    let foreign_ending = follows_space && word.len() > 4 && word.ends_with(['a', 'i', 'o', 'u']);
    1.0 + (length - whole_up_to).max(0.0) * 0.2 + rare * 0.4 + f32::from(foreign_ending) * 0.7
}

fn script_cost(c: char) -> f32 {
    match u32::from(c) {
        0x80..=0x36F | 0x1E00..=0x1EFF => 1.0,
        0x370..=0x6FF | 0x900..=0xAFF | 0xB80..=0xD7F | 0xE00..=0xE7F | 0x10A0..=0x10FF => 0.55,
        0x2010..=0x2027 | 0x3000..=0x30FF | 0xAC00..=0xD7AF | 0xFF00..=0xFFEF => 1.0,
        0x4E00..=0x9FFF => 1.15,
        _ => c.len_utf8() as f32 * 0.9,
    }
}
