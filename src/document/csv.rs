//! Tables of values, whatever separates them.

use anyhow::Result;

use super::{Draft, table};

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Vec<String>> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    reader
        .into_records()
        .flatten()
        .map(|row| {
            row.iter()
                .map(|cell| cell.trim().to_owned())
                .collect::<Vec<_>>()
        })
        .filter(|row| row.iter().any(|cell| !cell.is_empty()))
}

pub fn read(text: &str, extension: &str) -> Option<Result<Draft>> {
    matches!(extension, "csv" | "tsv").then_some(())?;
    // Spreadsheets may name their separator on a first line.
    let text = text
        .strip_prefix("sep=")
        .and_then(|rest| rest.split_once('\n'))
        .map_or(text, |(_, rest)| rest);
    let regularity = |separator: &u8| {
        let widths: Vec<usize> = rows(text, *separator)
            .take(50)
            .map(|row| row.len())
            .collect();
        widths
            .iter()
            .filter(|width| **width > 1)
            .map(|width| (widths.iter().filter(|it| *it == width).count(), *width))
            .max()
    };
    let rows: Vec<Vec<String>> = rows(
        text,
        [b'|', b',', b';', b'\t']
            .into_iter()
            .max_by_key(regularity)?,
    )
    .collect();
    let header = rows
        .iter()
        .take(10)
        .position(|row| row.iter().filter(|cell| !cell.is_empty()).count() > 1)
        .unwrap_or(0);
    let titles: Vec<String> = rows[..header].iter().map(|row| row.concat()).collect();
    let above: String = titles.iter().map(|title| format!("{title}\n\n")).collect();
    Some(Ok(Draft {
        title: titles.into_iter().next(),
        ..Draft::of(above + &table(&rows[header..]))
    }))
}
