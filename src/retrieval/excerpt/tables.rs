//! The tables of a text, and for each row the rows that say what its cells mean.

use crate::base::Lines;
use crate::base::text::has_words;

/// A caption, and the header under it.
const MOST_LABELS: usize = 2;

pub struct Table {
    pub lines: Lines,
    /// Those with any words.
    pub rows: Vec<u32>,
    header: Option<u32>,
    /// A sheet may hold several blocks, each after an empty row: the line of its first figures, and its labels.
    blocks: Vec<(u32, Vec<u32>)>,
}

/// `extension` is that of the file that the text was made from.
pub fn all(lines: &[&str], extension: &str) -> Vec<Table> {
    let numbered: Vec<(u32, &str)> = (1..).zip(lines.iter().copied()).collect();
    let runs = numbered.chunk_by(|a, b| a.1.starts_with('|') == b.1.starts_with('|'));
    let mut tables: Vec<Table> = runs
        .filter(|run| run[0].1.starts_with('|'))
        .map(|run| Table::of(run, matches!(extension, "md" | "markdown" | "mdx")))
        .collect();
    let columns = |at: u32| lines[at as usize - 1].matches('|').count();
    // A table that goes on after a page's end has no header there.
    for at in (1..tables.len()).filter(|_| extension == "pdf") {
        let (before, own) = (&tables[at - 1], tables[at].lines);
        let inherited = before
            .header
            .filter(|&it| own.first - before.lines.last <= 2 && columns(it) == columns(own.first));
        tables[at].header = tables[at].header.or(inherited);
    }
    tables
}

fn has_figures(row: &str) -> bool {
    row.split('|')
        .any(|cell| has_words(cell) && !cell.contains(char::is_alphabetic))
}

impl Table {
    fn of(run: &[(u32, &str)], is_written: bool) -> Self {
        let is_rule = |row: &str| row.contains("--") && !has_words(row);
        // A converter makes a header of any first row. A true one has no figures but years.
        let is_year = |cell: &str| {
            cell.trim()
                .parse()
                .is_ok_and(|it: u16| (1_800..2_200).contains(&it))
        };
        let is_header = has_words(run[0].1)
            && run[0]
                .1
                .split('|')
                .all(|cell| is_year(cell) || !has_figures(cell));
        let header = run
            .get(1)
            .filter(|it| is_rule(it.1) && (is_written || is_header))
            .map(|_| run[0].0);
        let (mut blocks, mut labels) = (Vec::new(), None::<Vec<u32>>);
        for &(at, row) in run.iter().filter(|it| !is_rule(it.1)) {
            if !has_words(row) {
                labels.get_or_insert_default();
            } else if !has_figures(row) {
                labels.iter_mut().for_each(|all| all.push(at));
            } else if let Some(all) = labels.take().filter(|all| !all.is_empty()) {
                blocks.push((at, all[all.len().saturating_sub(MOST_LABELS)..].to_vec()));
            }
        }
        let rows = run
            .iter()
            .filter(|it| has_words(it.1))
            .map(|it| it.0)
            .collect();
        Self {
            lines: Lines::new(run[0].0, run[run.len() - 1].0),
            rows,
            header,
            blocks,
        }
    }

    /// The labels of the block whose figures `row` is among.
    pub fn block_labels(&self, row: u32) -> &[u32] {
        let next = self.blocks.partition_point(|(first, _)| *first <= row);
        let is_next_label = self
            .blocks
            .get(next)
            .is_some_and(|(_, labels)| labels.contains(&row));
        self.blocks[..next]
            .last()
            .filter(|_| !is_next_label)
            .map_or(&[], |(_, labels)| labels)
    }

    pub fn labels(&self, row: u32) -> impl Iterator<Item = u32> {
        self.header
            .into_iter()
            .chain(self.block_labels(row).iter().copied())
    }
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
        let labels = |extension| {
            super::all(&lines, extension)[1]
                .labels(7)
                .collect::<Vec<_>>()
        };
        assert_eq!(
            ["pdf", "md", "docx"].map(labels),
            [vec![1], vec![5], vec![]]
        );
    }
}
