//! The tables of a text, and for each row the rows that say what its cells mean.

use crate::base::text::has_words;
use crate::base::{Lines, dates};

/// A caption, and the header under it.
const MAX_LABELS: usize = 2;

pub(super) struct Table {
    pub lines: Lines,
    /// Those with any words.
    pub rows: Vec<u32>,
    header: Option<u32>,
    groups: Vec<Group>,
}

/// A sheet may hold several groups of rows, each after an empty row and under labels of its own.
struct Group {
    /// The line of its first figures.
    first: u32,
    labels: Vec<u32>,
}

/// `extension` is that of the file that the text was made from.
pub(super) fn all(lines: &[&str], extension: &str) -> Vec<Table> {
    let is_row = |line: &str| line.starts_with('|');
    let is_converted = !matches!(extension, "md" | "markdown" | "mdx");
    let columns = |line: u32| lines[line as usize - 1].matches('|').count();
    let mut tables: Vec<Table> = Vec::new();
    let mut first = 1;
    for run in lines.chunk_by(|a, b| is_row(a) == is_row(b)) {
        if is_row(run[0]) {
            let mut table = Table::new(first, run, is_converted);
            // In a PDF, a table that goes on after the end of a page has no header there.
            if extension == "pdf"
                && table.header.is_none()
                && let Some(previous) = tables.last()
                && first - previous.lines.last <= 2
            {
                table.header = previous
                    .header
                    .filter(|&header| columns(header) == columns(first));
            }
            tables.push(table);
        }
        first += run.len() as u32;
    }
    tables
}

fn is_rule(row: &str) -> bool {
    row.contains("--") && !has_words(row)
}

fn is_figure(cell: &str) -> bool {
    has_words(cell) && !cell.contains(char::is_alphabetic)
}

/// A converter makes a header of any first row. A true one has no figures but years.
fn looks_like_header(row: &str) -> bool {
    has_words(row)
        && row
            .split('|')
            .all(|cell| dates::is_year_in_table(cell) || !is_figure(cell))
}

impl Table {
    fn new(first: u32, rows: &[&str], is_converted: bool) -> Self {
        let has_header = rows.get(1).is_some_and(|row| is_rule(row))
            && (!is_converted || looks_like_header(rows[0]));
        let numbered = (first..).zip(rows);
        Self {
            lines: Lines::new(first, first + rows.len() as u32 - 1),
            rows: numbered
                .filter(|(_, row)| has_words(row))
                .map(|(number, _)| number)
                .collect(),
            header: if has_header { Some(first) } else { None },
            groups: groups(first, rows),
        }
    }

    /// The labels of the group whose figures `row` is among.
    pub fn group_labels(&self, row: u32) -> &[u32] {
        let (earlier, later) = self
            .groups
            .split_at(self.groups.partition_point(|group| group.first <= row));
        if later.first().is_some_and(|next| next.labels.contains(&row)) {
            return &[];
        }
        earlier.last().map_or(&[], |group| &group.labels)
    }

    /// The header, and the labels of the row's group.
    pub fn labels(&self, row: u32) -> Vec<u32> {
        let header = self
            .header
            .filter(|header| self.rows.first() == Some(header) || *header < self.lines.first);
        header
            .iter()
            .chain(self.group_labels(row))
            .copied()
            .collect()
    }
}

fn groups(first: u32, rows: &[&str]) -> Vec<Group> {
    let mut groups = Vec::new();
    // The rows of words since the last empty row; `None` once figures have followed.
    let mut labels: Option<Vec<u32>> = None;
    for (number, row) in (first..).zip(rows) {
        if is_rule(row) {
            continue;
        }
        if !has_words(row) {
            labels.get_or_insert_default();
        } else if !row.split('|').any(is_figure) {
            if let Some(labels) = &mut labels {
                labels.push(number);
            }
        } else if let Some(labels) = labels.take()
            && !labels.is_empty()
        {
            let nearest = &labels[labels.len().saturating_sub(MAX_LABELS)..];
            groups.push(Group {
                first: number,
                labels: nearest.to_vec(),
            });
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_in_a_pdf_does_a_row_of_figures_go_on_with_the_table_above() {
        let lines = [
            "|Firm|Jobs|",
            "|---|---|",
            "|Acme|5|",
            "",
            "|Bolt|7|",
            "|---|---|",
            "|Cask|8|",
        ];
        let labels = |extension| super::all(&lines, extension)[1].labels(7);
        assert_eq!(
            ["pdf", "md", "docx"].map(labels),
            [vec![1], vec![5], vec![]]
        );
    }
}
