//! Closes the gaps between a workbook's rows. The converter lays out the whole grid around a sheet's
//! cells, so a few that lie far apart would be past its limit.

use std::collections::BTreeSet;
use std::io::{Cursor, Write};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::binary::{stream, u16_at};
use super::package::Package;
use crate::base::text::pattern;

/// A row's or a cell's tag up to the number of its row, and that number.
static ROW_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(<(?:\w+:)?(?:row|c)\s(?:[^<>]*\s)?r=["'][A-Z]*)([0-9]{1,7})"#));
static MERGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"<(?:\w+:)?mergeCell\s[^<>]*/>"));

/// The same XLSX or XLS file with no empty rows, and no merged cells.
pub fn without_empty_rows(bytes: &[u8]) -> Option<Vec<u8>> {
    match Package::open(bytes) {
        Some(mut package) => of_xlsx(&mut package),
        None => of_xls(bytes),
    }
}

fn of_xlsx(package: &mut Package) -> Option<Vec<u8>> {
    let mut replaced = Vec::new();
    for path in package.paths() {
        if path.contains("/worksheets/") && path.ends_with(".xml") {
            let sheet = renumbered(&package.read(&path));
            replaced.push((path, sheet));
        }
    }
    package.with_parts(&replaced)
}

fn renumbered(sheet: &str) -> String {
    let number = |found: &Captures| found[2].parse::<u32>().unwrap_or(0);
    let rows = BTreeSet::from_iter(ROW_NUMBER.captures_iter(sheet).map(|it| number(&it)));
    let rows = Vec::from_iter(rows);
    let closed = ROW_NUMBER.replace_all(sheet, |found: &Captures| {
        let above = rows.partition_point(|&row| row < number(found));
        format!("{}{}", &found[1], above + 1)
    });
    MERGE.replace_all(&closed, "").into_owned()
}

fn of_xls(bytes: &[u8]) -> Option<Vec<u8>> {
    const WORKBOOK: &str = "/Workbook";
    let mut records = stream(bytes, WORKBOOK)?;
    renumber_records(&mut records);
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes.to_vec())).ok()?;
    file.create_stream(WORKBOOK)
        .ok()?
        .write_all(&records)
        .ok()?;
    file.flush().ok()?;
    Some(file.into_inner().into_inner())
}

/// Each record keeps its length, since sheets are found by their offsets.
fn renumber_records(records: &mut [u8]) {
    const START: usize = 0x0809;
    const END: usize = 0x000a;
    const MERGES: usize = 0x00e5;
    const ROW: usize = 0x0208;
    const IS_HIDDEN: u8 = 0x20;
    /// Each kind of cell with a value. Like a row's own record, it starts with the row's number.
    const CELLS: [usize; 8] = [
        0x0006, 0x00bd, 0x00d6, 0x00fd, 0x0203, 0x0204, 0x0205, 0x027e,
    ];
    // The number of each row of the sheet so far, and where that stands.
    let mut numbers: Vec<(usize, usize)> = Vec::new();
    let (mut offset, mut depth) = (0, 0_usize);
    while let Some(kind) = u16_at(records, offset)
        && let Some(length) = u16_at(records, offset + 2)
        && let Some(record) = records.get_mut(offset + 4..offset + 4 + length)
    {
        let is_hidden_row = kind == ROW && record.get(12).is_some_and(|it| it & IS_HIDDEN != 0);
        if CELLS.contains(&kind) || is_hidden_row {
            numbers.extend(u16_at(record, 0).map(|row| (row, offset + 4)));
        } else if kind == MERGES {
            record.fill(0);
        } else if kind == START {
            // A chart starts within its sheet.
            depth += 1;
        } else if kind == END {
            depth = depth.saturating_sub(1);
        }
        offset += 4 + length;
        if depth == 0 {
            close_gaps(records, std::mem::take(&mut numbers));
        }
    }
}

fn close_gaps(records: &mut [u8], mut numbers: Vec<(usize, usize)>) {
    numbers.sort_unstable();
    let rows = numbers.chunk_by(|left, right| left.0 == right.0);
    for (new_number, row) in (0..=u16::MAX).zip(rows) {
        for &(_, offset) in row {
            records[offset..offset + 2].copy_from_slice(&new_number.to_le_bytes());
        }
    }
}

#[cfg(test)]
mod tests {
    use anydoc::Format;

    use super::*;

    fn record(kind: u16, content: &[u8]) -> Vec<u8> {
        let length = (content.len() as u16).to_le_bytes();
        [&kind.to_le_bytes()[..], &length, content].concat()
    }

    fn label(row: u16, column: u8, text: &str) -> Vec<u8> {
        let place = [column, 0, 0, 0, text.len() as u8, 0, 0];
        record(
            0x0204,
            &[&row.to_le_bytes()[..], &place, text.as_bytes()].concat(),
        )
    }

    #[test]
    fn an_xls_with_few_cells_far_apart_is_read_without_its_hidden_rows() {
        let start = |kind: u8| record(0x0809, &[0, 6, kind, 0, 0, 0, 0, 0]);
        let records = [
            start(0x05),
            record(0x0085, b"\x20\0\0\0\0\0\x04\0Plan"),
            record(0x000a, &[]),
            start(0x10),
            record(0x0208, &[9, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x20, 0, 0, 0]),
            label(0, 0, "Tea"),
            label(9, 0, "Draft"),
            label(60_000, 200, "Cake"),
            record(0x000a, &[]),
        ];
        let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
        let mut workbook = file.create_stream("/Workbook").unwrap();
        workbook.write_all(&records.concat()).unwrap();
        drop(workbook);
        let xls = file.into_inner().into_inner();

        assert!(anydoc::to_markdown_bytes(&xls, Format::Excel).is_err());
        let text = super::super::convert(&xls, Format::Excel).unwrap();
        assert!(text.contains("Tea") && text.contains("Cake"), "{text}");
        assert!(!text.contains("Draft"), "{text}");
    }

    #[test]
    fn the_rows_of_an_xlsx_sheet_keep_their_order() {
        let sheet = r#"<row r="7"><c r="A7"/></row><x:row hidden="1" r="900000"><x:c t="s" r="XFD900000"/></x:row><mergeCell ref="A7:B99"/>"#;
        let closed =
            r#"<row r="1"><c r="A1"/></row><x:row hidden="1" r="2"><x:c t="s" r="XFD2"/></x:row>"#;
        assert_eq!(renumbered(sheet), closed);
    }
}
