//! The text of a page that the converter left out, such as that of figures, and words in Arabic or
//! Hebrew that it spelled backwards.

use std::sync::LazyLock;

use pdf_inspector::TextItem;
use regex::{Captures, Regex};
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::tables;
use crate::base::text::pattern;

static RIGHT_TO_LEFT_WORD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"[\u{5d0}-\u{5f2}\u{621}-\u{65f}\u{671}-\u{6d3}\u{fb1d}-\u{fdff}\u{fe70}-\u{fefc}]+")
});
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[Image: [^\]]*\]"));
/// Letters that stand only at the end of a word.
const FINAL_LETTERS: [char; 7] = ['ة', 'ى', 'ך', 'ם', 'ן', 'ף', 'ץ'];

/// The `items` of a page that `markdown` lacks, line by line as they are printed.
pub fn missing_lines(markdown: &str, mut items: Vec<&TextItem>) -> String {
    let known = letters(markdown);
    items.retain(|item| {
        let words: Vec<String> = item.text.split_whitespace().map(letters).collect();
        let length: usize = words.iter().map(String::len).sum();
        let missing = words.iter().filter(|word| !known.contains(word.as_str()));
        let is_missing = missing.map(String::len).sum::<usize>() * 2 > length;
        (is_missing || known.is_empty()) && is_legible(&item.text)
    });
    let lines = tables::as_printed(items);
    let lines = lines
        .lines()
        .map(|line| line.trim_matches('|').replace('|', " | "));
    // A page's number is no loss.
    let lines: Vec<String> = lines.filter(|line| line.parse::<u16>().is_err()).collect();
    lines.join("\n")
}

/// The invisible text that OCR lays over a scan, for each of `pages` that has it. They count from 0.
pub fn recognised_text(bytes: &[u8], pages: impl Iterator<Item = u32>) -> FxHashMap<u32, String> {
    const WHOLE_PAGE: [f32; 4] = [0.0, 0.0, 14_400.0, 14_400.0];
    let regions: Vec<_> = pages.map(|page| (page, vec![WHOLE_PAGE])).collect();
    let mut texts = FxHashMap::default();
    if regions.is_empty() {
        return texts;
    }
    for page in pdf_inspector::extract_text_in_regions_mem(bytes, &regions).unwrap_or_default() {
        for region in page.regions.iter().filter(|region| !region.needs_ocr) {
            texts.insert(
                page.page,
                PLACEHOLDER.replace_all(&region.text, "").into_owned(),
            );
        }
    }
    texts
}

fn letters(text: &str) -> String {
    text.nfkc().filter(|c| c.is_alphanumeric()).collect()
}

/// A font that does not say what its glyphs mean gives control characters, or those of private use.
fn is_legible(text: &str) -> bool {
    let is_unknown = |c: &char| c.is_control() || matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{fffd}');
    text.chars().filter(is_unknown).count() * 5 < text.chars().count()
}

/// `None` unless the page's words in Arabic or Hebrew are spelled backwards.
pub fn with_words_turned(markdown: &str) -> Option<String> {
    let (mut forwards, mut backwards) = (0, 0);
    for found in RIGHT_TO_LEFT_WORD.find_iter(markdown) {
        let word: String = found.as_str().nfkc().collect();
        if word.chars().count() > 3 {
            // The Arabic article starts a word.
            forwards += usize::from(word.ends_with(FINAL_LETTERS) || word.starts_with("ال"));
            backwards += usize::from(word.starts_with(FINAL_LETTERS) || word.ends_with("لا"));
        }
    }
    if backwards < 2 || backwards <= forwards * 2 {
        return None;
    }
    let turned = |word: &Captures| word[0].chars().rev().nfkc().collect::<String>();
    Some(
        RIGHT_TO_LEFT_WORD
            .replace_all(markdown, turned)
            .into_owned(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_words_that_are_spelled_backwards_are_turned() {
        for text in ["اللجنة وافقت على الميزانية الجديدة", "שלום לכל החברים היום"]
        {
            assert_eq!(with_words_turned(text), None);
            let words = text
                .split(' ')
                .map(|word| word.chars().rev().collect::<String>());
            let backwards = words.collect::<Vec<_>>().join(" ");
            assert_eq!(with_words_turned(&backwards).as_deref(), Some(text));
        }
    }
}
