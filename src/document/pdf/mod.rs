//! PDF, page by page.

mod exponents;

use std::cell::LazyCell;
use std::ops::Range;

use anyhow::{Result, bail};
use pdf_inspector::types::ItemType;
use pdf_inspector::{PdfError, TextItem};
use rustc_hash::FxHashSet;

use super::Draft;
use crate::base::text::list;

/// A cell with this many figures, and nothing else, holds those of several rows.
const FUSED_FIGURES: usize = 4;
/// Prose in columns has fewer, and more words for a figure.
const LEAST_COLUMNS: usize = 4;
const WORDS_FOR_A_FIGURE: usize = 6;

pub fn is_one(bytes: &[u8]) -> bool {
    bytes.trim_ascii_start().starts_with(b"%PDF-") || bytes.starts_with(b"\xef\xbb\xbf%PDF-")
}

pub fn read(bytes: &[u8], _: &str) -> Result<Draft> {
    let pages = match pdf_inspector::extract_pages_markdown_mem(bytes, None) {
        Ok(extracted) if !extracted.pages.is_empty() => extracted.pages,
        Err(PdfError::Encrypted) => {
            bail!("it is locked with a password (encrypted): save a copy without one")
        }
        _ if memchr::memmem::find(bytes, b"/Encrypt").is_some() => {
            bail!("it is locked with a password (encrypted): save a copy without one")
        }
        Ok(_) => bail!("it is a broken PDF with no pages: export it again"),
        Err(error) => bail!("it is a broken PDF ({error}): export it again"),
    };
    let (empty, read): (Vec<_>, Vec<_>) = (1..)
        .zip(pages)
        .partition(|(_, page)| page.markdown.trim().is_empty());
    if read.is_empty() {
        bail!("it is a scan with no text: run OCR on it first");
    }
    let scanned = list(
        empty
            .iter()
            .filter(|(_, page)| page.needs_ocr)
            .map(|(number, _): &(u32, _)| number),
        10,
    );
    let placed =
        LazyCell::new(|| pdf_inspector::extract_text_with_positions_mem(bytes).unwrap_or_default());
    let of_page = |number: u32| {
        placed
            .iter()
            .filter(move |it| it.page == number && matches!(it.item_type, ItemType::Text))
    };
    let text = |number: u32, markdown: String| {
        let printed = || printed_rows(of_page(number).filter_map(Run::of).collect());
        let rows = has_fused_rows(&markdown).then(printed).or_else(|| {
            is_rich_in_figures(&markdown)
                .then(printed)
                .filter(|it| breaks_rows(&markdown, it))
        });
        rows.filter(|it| !it.is_empty()).unwrap_or_else(|| {
            exponents::restored(markdown, || exponents::rows(of_page(number).collect()))
        })
    };
    // The stamp in the margin is the largest text on the page.
    let first = read
        .first()
        .map(|(_, page)| page.markdown.trim_start())
        .filter(|it| it.contains("# arXiv:"));
    let title = first.and_then(|it| {
        Some(
            it.lines()
                .next()?
                .strip_prefix('#')?
                .trim_start_matches(['#', ' '])
                .to_owned(),
        )
    });
    let pieces = read
        .into_iter()
        .map(|(number, page)| (Some(format!("p. {number}")), text(number, page.markdown)))
        .collect();
    Ok(Draft {
        title,
        pieces,
        gap: (!scanned.is_empty()).then(|| format!("no text on page {scanned}: run OCR on it")),
        ..Draft::default()
    })
}

/// Whether a page that is mostly a table, such as a form, came out with its labels apart from their figures.
fn has_fused_rows(markdown: &str) -> bool {
    let (rows, others): (Vec<&str>, Vec<&str>) = markdown
        .lines()
        .filter(|it| !it.is_empty())
        .partition(|it| it.starts_with('|'));
    let is_fused = |cell: &str| {
        let figures = cell
            .split(' ')
            .filter(|it| it.contains(|c: char| c.is_ascii_digit()));
        !cell.contains(char::is_alphabetic)
            && figures.count() >= FUSED_FIGURES
            && cell.contains(['.', ','])
    };
    rows.len() > others.len() && rows.iter().flat_map(|it| it.split('|')).any(is_fused)
}

fn figures(line: &str) -> Vec<&str> {
    let words = line.split(|c: char| c.is_whitespace() || "|*#".contains(c));
    words
        .filter(|it| it.contains(|c: char| c.is_ascii_digit()) && !it.contains(char::is_alphabetic))
        .collect()
}

fn is_rich_in_figures(markdown: &str) -> bool {
    figures(markdown).len() * WORDS_FOR_A_FIGURE
        > markdown
            .split([' ', '|'])
            .filter(|it| !it.is_empty())
            .count()
}

/// Whether the page is `printed` mostly as a table, some of whose rows of figures are not lines of the `markdown`.
fn breaks_rows(markdown: &str, printed: &str) -> bool {
    let converted: FxHashSet<Vec<&str>> = markdown.lines().map(figures).collect();
    let wide = printed
        .lines()
        .filter(|it| it.matches('|').count() > LEAST_COLUMNS);
    let rows: Vec<Vec<&str>> = wide.map(figures).filter(|it| it.len() > 1).collect();
    let broken = rows.iter().filter(|it| !converted.contains(*it)).count();
    rows.len() * 2 > printed.lines().count() && broken > 1
}

/// Some text, and where it is printed, in points from the lower left.
struct Run<'a> {
    text: &'a str,
    x: Range<f32>,
    y: f32,
    size: f32,
    is_raised: bool,
}

impl<'a> Run<'a> {
    fn of(item: &'a TextItem) -> Option<Self> {
        let run = Self {
            text: &item.text,
            x: item.x..item.x + item.width,
            y: item.line_y(),
            size: item.font_size.max(1.0),
            is_raised: item.baseline_shift > 0.0,
        };
        (!run.text.trim().is_empty()).then_some(run)
    }
}

/// A page line by line as it is printed, with a bar at each wide gap.
fn printed_rows(mut runs: Vec<Run>) -> String {
    let row = |runs: &mut [Run]| {
        runs.sort_by(|a, b| a.x.start.total_cmp(&b.x.start));
        let mut end = f32::NEG_INFINITY;
        let piece =
            |run: &Run| match (run.x.start - std::mem::replace(&mut end, run.x.end)) / run.size {
                _ if run.is_raised => format!("<sup>{}</sup>", run.text.trim()),
                1.0.. => format!("|{}", run.text),
                0.1.. => format!(" {}", run.text),
                _ => run.text.to_owned(),
            };
        format!(
            "|{}|\n",
            runs.iter()
                .map(piece)
                .collect::<String>()
                .trim_end()
                .trim_start_matches('|')
        )
    };
    runs.sort_by(|a, b| b.y.total_cmp(&a.y));
    runs.chunk_by_mut(|a, b| a.y - b.y < a.size / 2.0)
        .map(row)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_form_with_several_rows_figures_in_a_cell_is_read_again() {
        let fused = "|Parts Labour Tax Total|60 30 9.50 99.50|";
        assert!(has_fused_rows(fused));
        assert!(!has_fused_rows(&format!(
            "Some prose.\n\nAnd more.\n{fused}"
        )));
        assert!(!has_fused_rows("|Card|4000 1234 5678 9010|1.50|"));
    }

    #[test]
    fn a_table_whose_figures_left_their_rows_is_read_again() {
        let printed = "|July|a|71|8,574|\n|August|b|69|5,890|\n";
        assert!(breaks_rows("July 8,574 August 5,890", printed));
        assert!(!breaks_rows(
            "|July, wrapped|a|71|8,574|\n|August|b|69|5,890|",
            printed
        ));
        assert!(!breaks_rows(
            "Prose.",
            &format!("|left|right|\n|left|right|\n{printed}")
        ));
    }

    #[test]
    fn a_label_stays_on_the_line_of_its_figure() {
        let run = |text, x, y| Run {
            text,
            x,
            y,
            size: 10.0,
            is_raised: text == "2",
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
            printed_rows(runs),
            "|Tax<sup>2</sup>|9.50|\n|Grand total|99.50|\n"
        );
    }
}
