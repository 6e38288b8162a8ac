//! Tables of values, whatever separates them.

use anyhow::Result;

use super::Draft;
use crate::base::text::one_line;

/// Of two that fit a file equally well, the later one wins.
const SEPARATORS: [u8; 4] = *b"|,;\t";

type Row = Vec<String>;

pub fn read(text: &str, extension: &str) -> Option<Result<Draft>> {
    if !matches!(extension, "csv" | "tsv") {
        return None;
    }
    // Excel may name the separator on a first line: `sep=;`.
    let text = match text.split_once('\n') {
        Some((first_line, rest)) if first_line.starts_with("sep=") => rest,
        _ => text,
    };
    let separator = SEPARATORS
        .into_iter()
        .max_by_key(|&separator| fit(text, separator))?;
    let rows: Vec<Row> = parse_rows(text, separator).collect();

    // Rows of a single cell above the header are captions.
    let header_index = rows
        .iter()
        .take(10)
        .position(|row| row.iter().filter(|cell| !cell.is_empty()).count() > 1)
        .unwrap_or(0);
    let (captions, table) = rows.split_at(header_index);
    let mut markdown = String::new();
    for caption in captions {
        markdown.push_str(&caption.concat());
        markdown.push_str("\n\n");
    }
    push_table(&mut markdown, table);
    Some(Ok(Draft {
        title: captions.first().map(|caption| caption.concat()),
        ..Draft::from_markdown(markdown)
    }))
}

/// The rows that are not blank, with their cells trimmed.
fn parse_rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    reader
        .into_records()
        .flatten()
        .map(|record| {
            record
                .iter()
                .map(|cell| cell.trim().to_owned())
                .collect::<Row>()
        })
        .filter(|row| row.iter().any(|cell| !cell.is_empty()))
}

/// How well a separator splits a file. The fields are compared in order, and more is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    rows_of_same_width: usize,
    width: usize,
}

/// `None` if the separator splits none of the first 50 rows.
fn fit(text: &str, separator: u8) -> Option<Fit> {
    let widths: Vec<usize> = parse_rows(text, separator)
        .take(50)
        .map(|row| row.len())
        .collect();
    widths
        .iter()
        .filter(|&&width| width > 1)
        .map(|&width| Fit {
            rows_of_same_width: widths.iter().filter(|&&other| other == width).count(),
            width,
        })
        .max()
}

/// Writes a markdown table whose header is the first row.
fn push_table(markdown: &mut String, rows: &[Row]) {
    let Some((header, body)) = rows.split_first() else {
        return;
    };
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let mut header = header.clone();
    header.resize(width, String::new());
    push_row(markdown, &header);
    push_row(markdown, &vec!["---".to_owned(); width]);
    for row in body {
        push_row(markdown, row);
    }
}

fn push_row(markdown: &mut String, cells: &[String]) {
    markdown.push('|');
    for cell in cells {
        markdown.push_str(&format!(" {} |", one_line(cell).replace('|', "\\|")));
    }
    markdown.push('\n');
}
