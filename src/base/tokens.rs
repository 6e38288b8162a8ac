//! How many tokens a text costs, without a tokenizer's vocabulary.
//!
//! The estimate follows the way `o200k_base` splits text before merging. It is within a few percent on code
//! and on English, and leans high for most other languages.

/// What a word costs, in tenths of a token, for each letter (row) that another follows (column). The last row
/// is for a word's start, and the last column for its end. `benches/estimate.py` fits it.
const LETTER_PAIRS: [&[u8; 27]; 27] = [
    b"300176041742220291200431245",
    b"202317971072703973121777272",
    b"170605613701690771301977180",
    b"355126172070231975296845050",
    b"040052304982122112223210131",
    b"299220691944672972502777072",
    b"468728002913301671302777951",
    b"177618771092321770324777471",
    b"100123556042310033238172726",
    b"177434070739730777463977776",
    b"509616475422795779523407673",
    b"354311721753803669232027121",
    b"328908871704422078276777442",
    b"180220052325043265004349342",
    b"421162225413101291210104044",
    b"076033702930051272213677271",
    b"777777776773776777751777777",
    b"200410152154211345034148011",
    b"392811833864224225021607371",
    b"372323110993162272012909091",
    b"320013681821037271114676627",
    b"199927773392793775970777792",
    b"177626710794700770077737771",
    b"471624742775573178707776271",
    b"359929772797241477239709770",
    b"390829765790748777792547208",
    b"121121332131122100121318247",
];
const EDGE_OF_WORD: usize = 26;
/// A longer run of letters is no word.
const MAX_WORD_LETTERS: usize = 24;

/// The estimated number of tokens in `text`. It is at most the sum of the estimates of its lines,
/// so an answer can be fitted to a budget line by line.
pub fn estimate(text: &str) -> usize {
    let hundredths: usize = runs(text).map(|run| run.cost()).sum();
    hundredths.div_ceil(100)
}

/// The tokens of these lines, with their line breaks.
pub fn of_lines(lines: &[String]) -> usize {
    lines.iter().map(|line| estimate(line) + 1).sum()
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
pub enum CharClass {
    Letter,
    Digit,
    Space,
    Newline,
    Punctuation,
    NonAscii,
}

/// A word, or as many characters of another class as stand together.
pub struct Run<'a> {
    pub text: &'a str,
    pub class: CharClass,
    pub before: Option<CharClass>,
    pub after: Option<CharClass>,
}

/// Documents are split into parts by these too, so they must stay as they are.
pub fn runs(text: &str) -> impl Iterator<Item = Run<'_>> {
    let mut rest = text;
    let mut before = None;
    std::iter::from_fn(move || {
        let class = CharClass::of(rest.bytes().next()?);
        let length = match class {
            CharClass::Letter => word_length(rest),
            _ => (rest.bytes().take_while(|&it| CharClass::of(it) == class)).count(),
        };
        let (text, after) = rest.split_at(length);
        rest = after;
        Some(Run {
            text,
            class,
            before: before.replace(class),
            after: rest.bytes().next().map(CharClass::of),
        })
    })
}

impl CharClass {
    fn of(byte: u8) -> Self {
        match byte {
            b'a'..=b'z' | b'A'..=b'Z' => Self::Letter,
            b'0'..=b'9' => Self::Digit,
            b'\n' => Self::Newline,
            b' ' | b'\t' => Self::Space,
            0x80.. => Self::NonAscii,
            _ => Self::Punctuation,
        }
    }
}

impl Run<'_> {
    /// Whether it is one mark between two words, as the dot of `self.name` is.
    pub fn joins_words(&self) -> bool {
        self.text.len() == 1
            && self.after == Some(CharClass::Letter)
            && self.before != Some(CharClass::Space)
    }

    /// Whether it is like `------`.
    pub fn is_rule(&self) -> bool {
        let bytes = self.text.as_bytes();
        bytes.len() > 3 && bytes.iter().all(|&byte| byte == bytes[0])
    }

    /// In hundredths of a token, like the costs below.
    fn cost(&self) -> usize {
        let length = self.text.len();
        match self.class {
            CharClass::Letter => word_cost(self.text),
            CharClass::Digit => 100 * length.div_ceil(3),
            // `;\n` is one token.
            CharClass::Newline => {
                100 * (usize::from(self.before != Some(CharClass::Punctuation)) + length / 16)
            }
            // A single space is part of the next token, unless that is a number.
            CharClass::Space => {
                let is_before_number = self.after == Some(CharClass::Digit);
                100 * (usize::from(self.text != " ") + usize::from(is_before_number) + length / 24)
            }
            CharClass::Punctuation if self.joins_words() => match self.text {
                "." | "_" | "(" => 15,
                _ => 55,
            },
            CharClass::Punctuation if self.is_rule() => 100 + 100 * length / 6,
            CharClass::Punctuation => (55 * length).max(160) - 60,
            CharClass::NonAscii => self.text.chars().map(script_cost).sum::<usize>().max(100),
        }
    }
}

/// The length of the first word, which ends where a small letter meets a capital.
fn word_length(text: &str) -> usize {
    let capitals = text.bytes().take_while(u8::is_ascii_uppercase).count();
    let rest = text.bytes().skip(capitals);
    capitals + rest.take_while(u8::is_ascii_lowercase).count()
}

/// A common English word is one token. Pairs of letters that such words seldom have cost more.
fn word_cost(word: &str) -> usize {
    if word.len() > MAX_WORD_LETTERS {
        return 60 * word.len();
    }
    let pair = |first: usize, second: usize| 10 * usize::from(LETTER_PAIRS[first][second] - b'0');
    let mut cost = 0;
    let mut previous = EDGE_OF_WORD;
    for byte in word.bytes() {
        let letter = usize::from(byte.to_ascii_lowercase() - b'a');
        cost += pair(previous, letter);
        previous = letter;
    }
    cost += pair(previous, EDGE_OF_WORD);

    let capitals = word.bytes().take_while(u8::is_ascii_uppercase).count();
    if capitals < 2 {
        return cost.max(100);
    }
    // Fewer words are known in capitals, and `HTTPHeader` is two.
    cost.max(70 + 15 * word.len()) + 50 * usize::from(capitals < word.len())
}

/// The cost of one character outside ASCII.
fn script_cost(c: char) -> usize {
    match u32::from(c) {
        // Accented Latin letters.
        0x80..=0x36F | 0x1E00..=0x1EFF => 100,
        // The Russian alphabet, and the letters that other languages add to it and to the Arabic one.
        0x410..=0x44F => 45,
        0x450..=0x4BF => 100,
        0x4C0..=0x52F => 200,
        0x671..=0x6FF => 90,
        // Greek, Armenian, Hebrew, Arabic, most Indic scripts, Thai and Georgian.
        0x370..=0x670 | 0x900..=0xAFF | 0xB80..=0xD7F | 0xE00..=0xE7F | 0x10A0..=0x10FF => 55,
        // Dashes and quotes, kana, Hangul and full-width forms.
        0x2010..=0x2027 | 0x3000..=0x30FF | 0xAC00..=0xD7AF | 0xFF00..=0xFFEF => 100,
        // Chinese characters.
        0x4E00..=0x9FFF => 115,
        _ => 90 * c.len_utf8(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share_of_real(text: &str) -> f64 {
        let real = tiktoken_rs::o200k_base_singleton().encode_ordinary(text);
        estimate(text) as f64 / real.len() as f64
    }

    #[test]
    fn code_and_english_are_estimated_closely() {
        let samples = [
            include_str!("path.rs"),
            include_str!("text.rs"),
            "The pool keeps eight connections open between requests, and closes the rest. A request that finds \
             none free waits for up to a minute, and then fails with an error that names the limit. Nothing is \
             retried, because the caller knows better whether it is safe to send the same thing twice. When the \
             server shuts down, those that are still in use may finish their work before they are closed.",
        ];
        for sample in samples {
            let share = share_of_real(sample);
            assert!((0.95..1.07).contains(&share), "{share}: {sample:.60}");
        }
    }

    #[test]
    fn other_languages_are_not_much_underestimated() {
        let samples = [
            "Mae'r gronfa yn cadw wyth cysylltiad ar agor rhwng ceisiadau, ac yn cau'r gweddill.",
            "Dimbwi huweka miunganisho minane wazi kati ya maombi, na hufunga mingine yote.",
            "Multzoak zortzi konexio irekita mantentzen ditu eskaeren artean.",
            "Пул сұраулар арасында сегіз қосылымды ашық ұстайды.",
            "گۆمەکە هەشت پەیوەندی لە نێوان داواکارییەکاندا بە کراوەیی دەهێڵێتەوە.",
        ];
        for sample in samples {
            let share = share_of_real(sample);
            assert!(share >= 0.85, "{share}: {sample}");
        }
    }
}
