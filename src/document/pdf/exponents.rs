//! The converter gathers a table's exponents on a line below it, so that `2.3 · 10¹⁹` reads `2.3 · 10`.

use pdf_inspector::TextItem;

/// Fewer letters and digits could match a row by chance.
const LEAST_ROW_CHARS: usize = 4;

/// A printed line: its letters and digits, and each raised text with how many bytes of those precede it.
#[derive(Default)]
pub struct Row<'a> {
    plain: String,
    raised: Vec<(usize, &'a str)>,
}

fn plain(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric())
}

pub fn rows(mut items: Vec<&TextItem>) -> Vec<Row<'_>> {
    items.sort_by(|a, b| b.line_y().total_cmp(&a.line_y()));
    let rows = items
        .chunk_by_mut(|a, b| a.line_y() - b.line_y() < a.font_size / 3.0)
        .map(|items| {
            items.sort_by(|a, b| a.x.total_cmp(&b.x));
            items.iter().fold(Row::default(), |mut row, &item| {
                if item.baseline_shift > 0.0 {
                    row.raised.push((row.plain.len(), item.text.trim()));
                } else {
                    row.plain.extend(plain(&item.text));
                }
                row
            })
        });
    rows.collect()
}

/// The exponents of a line that has nothing else.
fn strays(line: &str) -> Option<Vec<&str>> {
    let inside = line.trim().strip_prefix("<sup>")?.strip_suffix("</sup>")?;
    Some(inside.split("</sup> <sup>").collect())
        .filter(|all: &Vec<&str>| all.iter().all(|it| !it.contains('<')))
}

/// A page with each stray exponent back in its cell. One whose cell is in doubt stays where it is.
pub fn restored<'a>(markdown: String, rows: impl FnOnce() -> Vec<Row<'a>>) -> String {
    let mut left: Vec<&str> = markdown.lines().filter_map(strays).flatten().collect();
    if left.is_empty() || !markdown.lines().any(|it| it.starts_with('|')) {
        return markdown;
    }
    let (rows, mut placed) = (rows(), Vec::new());
    let mut mended = |line: &str| {
        let own: String = plain(line).collect();
        let mut matching = rows
            .iter()
            .filter_map(|row| Some((row, row.plain.find(&own)?)));
        let only = matching
            .next()
            .filter(|_| own.len() >= LEAST_ROW_CHARS && matching.next().is_none());
        let Some((row, mut seen)) = only else {
            return line.to_owned();
        };
        let mut text = String::new();
        for c in line.chars() {
            text.push(c);
            seen += if c.is_alphanumeric() {
                c.len_utf8()
            } else {
                continue;
            };
            for &(_, exponent) in row.raised.iter().filter(|(after, _)| *after == seen) {
                let Some(at) = left.iter().position(|it| *it == exponent) else {
                    continue;
                };
                placed.push(left.remove(at));
                text += &format!("<sup>{exponent}</sup>");
            }
        }
        text
    };
    let lines: Vec<String> = markdown
        .lines()
        .map(|line| {
            if line.starts_with('|') {
                mended(line)
            } else {
                line.to_owned()
            }
        })
        .collect();
    let without_placed = |line: String| {
        let Some(mut own) = strays(&line) else {
            return line + "\n";
        };
        own.retain(|it| {
            placed
                .iter()
                .position(|known| known == it)
                .map(|at| placed.remove(at))
                .is_none()
        });
        own.iter()
            .map(|it| format!("<sup>{it}</sup>"))
            .collect::<Vec<_>>()
            .join(" ")
            + "\n"
    };
    lines.into_iter().map(without_placed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exponent_goes_to_no_row_that_is_only_a_part_of_its_own() {
        let rows = vec![
            Row {
                plain: "Base1210".into(),
                raised: Vec::new(),
            },
            Row {
                plain: "XBase1210".into(),
                raised: vec![(9, "19")],
            },
        ];
        let page = restored(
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
            raised: vec![(12, "19"), (16, "20")],
        };
        assert_eq!(
            restored(page.into(), || vec![row]),
            "|Big|2.3 · 10<sup>19</sup>|1.4 · 10<sup>20</sup>|\n|Small|9 · 10||\n\n<sup>18</sup>\n"
        );
    }
}
