//! Puts a table's exponents back in their cells. The converter gathers them on a line below the
//! table, so that `2.3 · 10¹⁹` reads `2.3 · 10`.

use pdf_inspector::TextItem;

/// A line with fewer letters and digits could match a printed row by chance.
const MIN_MATCH_BYTES: usize = 4;

/// A line as it is printed.
#[derive(Default)]
pub struct Row<'a> {
    /// Its letters and digits, without the exponents.
    plain: String,
    exponents: Vec<Exponent<'a>>,
}

struct Exponent<'a> {
    /// Its position in the row's `plain` text.
    offset: usize,
    text: &'a str,
}

fn alphanumerics(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric())
}

/// Groups a page's text into rows, from the top down.
pub fn rows(mut items: Vec<&TextItem>) -> Vec<Row<'_>> {
    items.sort_by(|a, b| b.line_y().total_cmp(&a.line_y()));
    let mut rows = Vec::new();
    for line in items.chunk_by_mut(|a, b| a.line_y() - b.line_y() < a.font_size / 3.0) {
        line.sort_by(|a, b| a.x.total_cmp(&b.x));
        let mut row = Row::default();
        for &item in line.iter() {
            if item.baseline_shift > 0.0 {
                row.exponents.push(Exponent {
                    offset: row.plain.len(),
                    text: item.text.trim(),
                });
            } else {
                row.plain.extend(alphanumerics(&item.text));
            }
        }
        rows.push(row);
    }
    rows
}

/// Moves each stray exponent back to its cell. One whose cell is uncertain stays where it is.
pub fn restore<'a>(markdown: String, rows: impl FnOnce() -> Vec<Row<'a>>) -> String {
    let unplaced: Vec<&str> = markdown
        .lines()
        .filter_map(stray_exponents)
        .flatten()
        .collect();
    if unplaced.is_empty() || !markdown.lines().any(is_table_row) {
        return markdown;
    }
    let rows = rows();
    let mut strays = Strays {
        unplaced,
        placed: Vec::new(),
    };
    let mut lines = Vec::new();
    for line in markdown.lines() {
        if is_table_row(line) {
            lines.push(strays.insert_into(line, &rows));
        } else {
            lines.push(line.to_owned());
        }
    }

    let mut restored = String::new();
    for line in lines {
        restored.push_str(&strays.remove_placed_from(&line));
        restored.push('\n');
    }
    restored
}

fn is_table_row(line: &str) -> bool {
    line.starts_with('|')
}

/// The exponents of a line that has nothing else: `<sup>19</sup> <sup>20</sup>`.
fn stray_exponents(line: &str) -> Option<Vec<&str>> {
    let inside = line.trim().strip_prefix("<sup>")?.strip_suffix("</sup>")?;
    let exponents: Vec<&str> = inside.split("</sup> <sup>").collect();
    if exponents.iter().any(|exponent| exponent.contains('<')) {
        return None;
    }
    Some(exponents)
}

/// A page's stray exponents, by whether their cells have been found.
struct Strays<'a> {
    unplaced: Vec<&'a str>,
    placed: Vec<&'a str>,
}

impl Strays<'_> {
    /// A table's `line` with the exponents that its printed row has.
    fn insert_into(&mut self, line: &str, rows: &[Row]) -> String {
        let Some((row, mut offset)) = find_printed_row(line, rows) else {
            return line.to_owned();
        };
        let mut text = String::new();
        for c in line.chars() {
            text.push(c);
            if !c.is_alphanumeric() {
                continue;
            }
            offset += c.len_utf8();
            for exponent in row
                .exponents
                .iter()
                .filter(|exponent| exponent.offset == offset)
            {
                if let Some(index) = self
                    .unplaced
                    .iter()
                    .position(|stray| *stray == exponent.text)
                {
                    self.placed.push(self.unplaced.remove(index));
                    text.push_str(&format!("<sup>{}</sup>", exponent.text));
                }
            }
        }
        text
    }

    fn remove_placed_from(&mut self, line: &str) -> String {
        let Some(exponents) = stray_exponents(line) else {
            return line.to_owned();
        };
        let mut kept = Vec::new();
        for exponent in exponents {
            if let Some(index) = self.placed.iter().position(|placed| *placed == exponent) {
                self.placed.remove(index);
            } else {
                kept.push(format!("<sup>{exponent}</sup>"));
            }
        }
        kept.join(" ")
    }
}

/// The row that holds the letters and digits of `line`, and where they start in it. `None` unless
/// exactly one row does.
fn find_printed_row<'a>(line: &str, rows: &'a [Row<'a>]) -> Option<(&'a Row<'a>, usize)> {
    let plain: String = alphanumerics(line).collect();
    if plain.len() < MIN_MATCH_BYTES {
        return None;
    }
    let mut matches = rows
        .iter()
        .filter_map(|row| Some((row, row.plain.find(&plain)?)));
    let first = matches.next()?;
    if matches.next().is_some() {
        return None;
    }
    Some(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exponent(offset: usize, text: &str) -> Exponent<'_> {
        Exponent { offset, text }
    }

    #[test]
    fn an_exponent_goes_to_no_row_that_is_only_a_part_of_its_own() {
        let rows = vec![
            Row {
                plain: "Base1210".into(),
                exponents: Vec::new(),
            },
            Row {
                plain: "XBase1210".into(),
                exponents: vec![exponent(9, "19")],
            },
        ];
        let page = restore(
            "|Base|12|10|\n|XBase|12|10|\n<sup>19</sup>\n".into(),
            || rows,
        );
        assert_eq!(page, "|Base|12|10|\n|XBase|12|10<sup>19</sup>|\n\n");
    }

    #[test]
    fn an_exponent_goes_back_to_its_cell_unless_the_row_is_unknown() {
        let page = "|Big|2.3 · 10|1.4 · 10|\n|Small|9 · 10||\n\n<sup>19</sup> <sup>20</sup> <sup>18</sup>\n";
        let row = Row {
            plain: "otherBig23101410".into(),
            exponents: vec![exponent(12, "19"), exponent(16, "20")],
        };
        assert_eq!(
            restore(page.into(), || vec![row]),
            "|Big|2.3 · 10<sup>19</sup>|1.4 · 10<sup>20</sup>|\n|Small|9 · 10||\n\n<sup>18</sup>\n"
        );
    }
}
