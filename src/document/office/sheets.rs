//! A workbook's markdown, sheet by sheet.

use super::binary::{self, Labelled};
use super::margins::Margins;
use super::package::Package;
use super::xml;
use crate::base::dates;
use crate::base::text::has_words;
use crate::document::Segment;
use crate::page::markup;

const WORKBOOK: &str = "xl/workbook.xml";
/// A header is looked for among this many rows.
const MAX_CAPTION_ROWS: usize = 10;

/// A sheet that is not hidden.
#[derive(Default)]
struct Sheet {
    name: String,
    /// Its part, in an XLSX file.
    path: Option<String>,
    /// What it has beside its cells, in an XLS file.
    beside: Vec<Labelled>,
}

pub fn segments(bytes: &[u8], markdown: &str) -> Vec<Segment> {
    let mut package = Package::open(bytes);
    let sheets = match &mut package {
        Some(package) => sheets_of(package),
        None => sheets_of_xls(bytes),
    };
    // The converter opens each sheet with its name as a heading, unless there is only one.
    let mut named: Vec<(String, String)> = Vec::new();
    for line in markdown.split_inclusive('\n') {
        match (line.strip_prefix("## "), named.last_mut()) {
            (Some(name), _) => named.push((markup::unescape(name.trim()), String::new())),
            (None, Some((_, text))) => text.push_str(line),
            (None, None) => {
                let name = sheets.first().map(|sheet| sheet.name.trim().to_owned());
                named.push((name.unwrap_or_default(), line.to_owned()));
            }
        }
    }
    let mut margins = Margins::default();
    let mut empty = Vec::new();
    for sheet in &sheets {
        margins.add_all(&sheet.beside);
        if let (Some(package), Some(path)) = (&mut package, &sheet.path) {
            margins.add_of_sheet(package, path);
        }
        let beside = margins.take();
        match named.iter_mut().find(|(name, _)| name == sheet.name.trim()) {
            Some((_, text)) => *text = format!("{}{beside}", text.trim_end()),
            // It may hold only a chart.
            None if !beside.is_empty() => named.push((sheet.name.clone(), beside)),
            None => empty.push(sheet.name.as_str()),
        }
    }
    margins.add("Sheets without text", &empty.join(", "));
    named.push((String::new(), margins.take()));
    named.retain(|(name, text)| !name.is_empty() || !text.is_empty());
    let segment = |(name, text): (String, String)| {
        let text = with_real_header(text.trim());
        if name.is_empty() {
            return Segment::new(None, text);
        }
        Segment::new(
            Some(format!("sheet {name}")),
            format!("## {name}\n\n{text}"),
        )
    };
    named.into_iter().map(segment).collect()
}

fn sheets_of(package: &mut Package) -> Vec<Sheet> {
    let workbook = package.read(WORKBOOK);
    if workbook.is_empty() {
        let content = package.read("content.xml");
        let names = xml::elements(&content, "table").filter_map(|it| it.attribute("name"));
        return names
            .map(|name| Sheet {
                name,
                ..Sheet::default()
            })
            .collect();
    }
    let links = package.links(WORKBOOK);
    let sheet = |element: xml::Element| {
        if element
            .attribute("state")
            .is_some_and(|state| state != "visible")
        {
            return None;
        }
        let id = element.attribute("id")?;
        let link = links.iter().find(|link| link.id == id);
        Some(Sheet {
            name: element.attribute("name")?,
            path: link.map(|link| link.path.clone()),
            beside: Vec::new(),
        })
    };
    xml::elements(&workbook, "sheet")
        .filter_map(sheet)
        .collect()
}

fn sheets_of_xls(bytes: &[u8]) -> Vec<Sheet> {
    let sheets = binary::sheets_of_xls(bytes).into_iter().flatten();
    let sheet = |(name, beside)| Sheet {
        name,
        path: None,
        beside,
    };
    sheets.map(sheet).collect()
}

/// The converter gives a table an empty header if a title stands above the real one. The title
/// becomes a line of its own.
fn with_real_header(sheet: &str) -> String {
    let lines: Vec<&str> = sheet.lines().collect();
    let [header, rule, rows @ ..] = &lines[..] else {
        return sheet.to_owned();
    };
    if has_words(header) || !rule.starts_with("| ---") {
        return sheet.to_owned();
    }
    let top = &rows[..rows.len().min(MAX_CAPTION_ROWS * 2)];
    let width = top.iter().map(|row| cells(row).len()).max().unwrap_or(0);
    let is_wide = |row: &&str| cells(row).len() > 1 && cells(row).len() * 2 > width;
    let position = top.iter().take(MAX_CAPTION_ROWS).position(is_wide);
    let Some(position) = position.filter(|&position| is_header(rows[position])) else {
        return sheet.to_owned();
    };
    let captions = rows[..position].iter().filter(|row| has_words(row));
    let mut text: String = captions.map(|row| cells(row).join(" ") + "\n\n").collect();
    text += &format!("{}\n{rule}\n", rows[position]);
    text + &rows[position + 1..].join("\n")
}

/// Those of a table's row that are not empty.
fn cells(row: &str) -> Vec<&str> {
    let inner = row.strip_prefix('|').and_then(|row| row.strip_suffix('|'));
    let cells = inner.unwrap_or_default().split(" | ").map(str::trim);
    cells.filter(|cell| !cell.is_empty()).collect()
}

/// A header has no figures but years.
fn is_header(row: &str) -> bool {
    cells(row)
        .iter()
        .all(|cell| cell.contains(char::is_alphabetic) || dates::is_year_in_table(cell))
}
