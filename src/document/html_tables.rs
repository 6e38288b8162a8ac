//! Gives each merged cell of an HTML table a cell in every row and column that it covers, since
//! markdown has no merged cells, and later values would move under the wrong header.

use std::borrow::Cow;

use dom_query::{Document, NodeRef};

const MAX_SPAN: usize = 1_000;
/// For all of a page. Past it, merged cells stay as they are.
const MAX_ADDED_BYTES: usize = 4 << 20;

/// What a cell of an earlier row puts into a column.
#[derive(Clone, Default)]
struct Carried {
    rows_left: usize,
    text: String,
}

pub fn without_merged_cells(html: &str) -> Cow<'_, str> {
    let lowered = html.to_ascii_lowercase();
    if !lowered.contains("colspan") && !lowered.contains("rowspan") {
        return Cow::Borrowed(html);
    }
    let page = Document::from(html);
    let mut room = MAX_ADDED_BYTES;
    for group in page.select("thead, tbody, tfoot").nodes() {
        let mut columns = Vec::new();
        for row in group.element_children() {
            if spread_row(&page, &row, &mut columns, &mut room).is_none() {
                return Cow::Borrowed(html);
            }
        }
    }
    Cow::Owned(page.html().to_string())
}

/// `None` if the room ran out.
fn spread_row(
    page: &Document,
    row: &NodeRef,
    columns: &mut Vec<Carried>,
    room: &mut usize,
) -> Option<()> {
    let mut new_cell = |like: &NodeRef, text: &str| {
        *room = room.checked_sub(text.len() + "<td></td>".len())?;
        let cell = page
            .tree
            .new_element(if like.has_name("th") { "th" } else { "td" });
        cell.set_text(text);
        Some(cell.id)
    };
    let mut column = 0;
    for cell in row.element_children() {
        while let Some(carried) = columns.get_mut(column).filter(|it| it.rows_left > 0) {
            carried.rows_left -= 1;
            cell.insert_before(&new_cell(row, &carried.text)?);
            column += 1;
        }
        let span = |name: &str| {
            let count = cell.attr(name).and_then(|value| value.trim().parse().ok());
            count.unwrap_or(1_usize).clamp(1, MAX_SPAN)
        };
        let (width, rows_left) = (span("colspan"), span("rowspan") - 1);
        cell.remove_attrs(&["colspan", "rowspan"]);
        let text = if width > 1 || rows_left > 0 {
            cell.text().to_string()
        } else {
            String::new()
        };
        // A header is that of each column, and a value that of each row, but a value counts once in its row.
        let repeated = if cell.has_name("th") {
            text.as_str()
        } else {
            ""
        };
        columns.resize(columns.len().max(column + width), Carried::default());
        for offset in 0..width {
            let own = if offset == 0 { text.as_str() } else { repeated }.to_owned();
            if offset > 0 {
                cell.insert_after(&new_cell(&cell, &own)?);
            }
            columns[column + offset] = Carried {
                rows_left,
                text: own,
            };
        }
        column += width;
    }
    for carried in columns
        .iter_mut()
        .skip(column)
        .filter(|it| it.rows_left > 0)
    {
        carried.rows_left -= 1;
        row.append_child(&new_cell(row, &carried.text)?);
    }
    Some(())
}
