//! Finds pages on which the converter has parted numbers from their rows, and lays them out again
//! from the positions of their text.

use std::ops::Range;

use pdf_inspector::TextItem;
use rustc_hash::FxHashSet;

/// A cell with this many numbers and no words holds the numbers of several rows.
const MIN_FUSED_NUMBERS: usize = 4;
/// A line with fewer columns may be prose that is set in columns.
const MIN_TABLE_COLUMNS: usize = 4;
/// A page with this many words for each number, or more, is prose.
const PROSE_WORDS_PER_NUMBER: usize = 6;

/// The page as it is printed, or `None` if `markdown` is good as it is.
pub fn rebuild_if_garbled<'a>(
    markdown: &str,
    items: impl FnOnce() -> Vec<&'a TextItem>,
) -> Option<String> {
    let is_fused = has_fused_rows(markdown);
    if !is_fused && !has_many_numbers(markdown) {
        return None;
    }
    let printed = as_printed(items());
    let is_garbled = is_fused || has_broken_rows(markdown, &printed);
    if is_garbled && !printed.is_empty() {
        Some(printed)
    } else {
        None
    }
}

/// Some of a page's text line by line, with a `|` at each wide gap.
pub fn as_printed(items: Vec<&TextItem>) -> String {
    layout(items.into_iter().filter_map(Run::new).collect())
}

/// Whether a page that is mostly a table, such as a form, has several rows merged into one:
/// `|Parts Labour Tax Total|60 30 9.50 99.50|`.
fn has_fused_rows(markdown: &str) -> bool {
    let (rows, other_lines): (Vec<&str>, Vec<&str>) = markdown
        .lines()
        .filter(|line| !line.is_empty())
        .partition(|line| line.starts_with('|'));
    rows.len() > other_lines.len()
        && rows
            .iter()
            .flat_map(|row| row.split('|'))
            .any(is_fused_cell)
}

fn is_fused_cell(cell: &str) -> bool {
    let number_count = cell.split(' ').filter(|word| has_digit(word)).count();
    // Without a point or a comma it may be one number in groups, such as a card's.
    !cell.contains(char::is_alphabetic)
        && number_count >= MIN_FUSED_NUMBERS
        && cell.contains(['.', ','])
}

fn has_digit(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit())
}

fn numbers(text: &str) -> Vec<&str> {
    text.split(|c: char| c.is_whitespace() || "|*#".contains(c))
        .filter(|word| has_digit(word) && !word.contains(char::is_alphabetic))
        .collect()
}

fn has_many_numbers(markdown: &str) -> bool {
    let word_count = markdown
        .split([' ', '|'])
        .filter(|word| !word.is_empty())
        .count();
    numbers(markdown).len() * PROSE_WORDS_PER_NUMBER > word_count
}

/// Whether the `printed` page is mostly a table, and several of its rows of numbers match no line
/// of `markdown`.
fn has_broken_rows(markdown: &str, printed: &str) -> bool {
    let converted: FxHashSet<Vec<&str>> = markdown.lines().map(numbers).collect();
    let rows: Vec<Vec<&str>> = printed
        .lines()
        .filter(|line| line.matches('|').count() > MIN_TABLE_COLUMNS)
        .map(numbers)
        .filter(|row| row.len() > 1)
        .collect();
    let broken = rows.iter().filter(|row| !converted.contains(*row)).count();
    rows.len() * 2 > printed.lines().count() && broken > 1
}

/// Some text and its position, in points from the lower left corner.
struct Run<'a> {
    text: &'a str,
    x: Range<f32>,
    y: f32,
    font_size: f32,
    is_superscript: bool,
}

impl<'a> Run<'a> {
    fn new(item: &'a TextItem) -> Option<Self> {
        if item.text.trim().is_empty() {
            return None;
        }
        Some(Self {
            text: &item.text,
            x: item.x..item.x + item.width,
            y: item.line_y(),
            font_size: item.font_size.max(1.0),
            is_superscript: item.baseline_shift > 0.0,
        })
    }
}

/// A page line by line as it is printed, with a `|` at each wide gap.
fn layout(mut runs: Vec<Run>) -> String {
    runs.sort_by(|a, b| b.y.total_cmp(&a.y));
    runs.chunk_by_mut(|a, b| a.y - b.y < a.font_size / 2.0)
        .map(layout_row)
        .collect()
}

fn layout_row(runs: &mut [Run]) -> String {
    runs.sort_by(|a, b| a.x.start.total_cmp(&b.x.start));
    let mut row = String::new();
    let mut previous_end = f32::NEG_INFINITY;
    for run in runs {
        let gap_in_ems = (run.x.start - previous_end) / run.font_size;
        previous_end = run.x.end;
        if run.is_superscript {
            row.push_str(&format!("<sup>{}</sup>", run.text.trim()));
            continue;
        }
        if gap_in_ems >= 1.0 {
            row.push('|');
        } else if gap_in_ems >= 0.1 {
            row.push(' ');
        }
        row.push_str(run.text);
    }
    format!("|{}|\n", row.trim_end().trim_start_matches('|'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_form_with_several_rows_numbers_in_a_cell_is_read_again() {
        let fused = "|Parts Labour Tax Total|60 30 9.50 99.50|";
        assert!(has_fused_rows(fused));
        assert!(!has_fused_rows(&format!(
            "Some prose.\n\nAnd more.\n{fused}"
        )));
        assert!(!has_fused_rows("|Card|4000 1234 5678 9010|1.50|"));
    }

    #[test]
    fn a_table_whose_numbers_left_their_rows_is_read_again() {
        let printed = "|July|a|71|8,574|\n|August|b|69|5,890|\n";
        assert!(has_broken_rows("July 8,574 August 5,890", printed));
        assert!(!has_broken_rows(
            "|July, wrapped|a|71|8,574|\n|August|b|69|5,890|",
            printed
        ));
        assert!(!has_broken_rows(
            "Prose.",
            &format!("|left|right|\n|left|right|\n{printed}")
        ));
    }

    #[test]
    fn a_label_stays_on_the_line_of_its_number() {
        let run = |text, x, y| Run {
            text,
            x,
            y,
            font_size: 10.0,
            is_superscript: text == "2",
        };
        let runs = vec![
            run("99.50", 300.0..330.0, 680.5),
            run("Tax", 72.0..90.0, 700.0),
            run("Grand", 72.0..100.0, 680.0),
            run("total", 103.0..125.0, 680.0),
            run("2", 90.0..93.0, 700.0),
            run("9.", 300.0..308.0, 700.0),
            run("50", 308.0..320.0, 700.0),
        ];
        assert_eq!(
            layout(runs),
            "|Tax<sup>2</sup>|9.50|\n|Grand total|99.50|\n"
        );
    }
}
