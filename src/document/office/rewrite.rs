//! Rewrites a file's XML before it is converted, where the converter would lose its meaning.

use std::ops::Range;

use super::package::Package;
use super::xml::{self, Element};
use crate::document::raised;
use crate::page::markup;

/// A chart's series may have this many points.
const MAX_POINTS: usize = 10_000;

type Edit = (Range<usize>, String);

/// `None` if the file needs no change.
pub fn rewritten(package: &mut Package) -> Option<Vec<u8>> {
    let mut replaced = Vec::new();
    for path in package.paths() {
        if !path.ends_with(".xml") {
            continue;
        }
        let text = package.read(&path);
        let edits = if path.contains("/charts/") {
            missing_points(&text)
        } else if path.contains("/worksheets/") {
            formulas_without_values(&text)
        } else if text.contains("superscript") || text.contains("baseline=") {
            superscripts(&text)
        } else {
            continue;
        };
        if !edits.is_empty() {
            let text = markup::spliced(&text, edits);
            replaced.push((path, text));
        }
    }
    if replaced.is_empty() {
        return None;
    }
    package.with_parts(&replaced)
}

/// Puts `^` before raised text, or 10⁶ would read 106.
fn superscripts(part: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut end_of_raised = None;
    for run in xml::elements(part, "r") {
        if !is_raised(&run) {
            continue;
        }
        let Some(text) = xml::first(run.content, "t") else {
            continue;
        };
        // One exponent may be several runs: `-` and `6`.
        if end_of_raised != Some(run.span.start) && raised::needs_mark(&text.text()) {
            let start = run.content_start + text.content_start;
            edits.push((start..start, "^".to_owned()));
        }
        end_of_raised = Some(run.span.end);
    }
    edits
}

fn is_raised(run: &Element) -> bool {
    let Some(style) = xml::first(run.content, "rPr") else {
        return false;
    };
    let alignment = xml::first(style.content, "vertAlign").and_then(|it| it.attribute("val"));
    let baseline = style.attribute("baseline");
    alignment.as_deref() == Some("superscript")
        || baseline.is_some_and(|shift| !shift.starts_with(['0', '-']))
}

/// A series lists only the points that have a value, and the converter takes them by position.
fn missing_points(chart: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    for name in ["numCache", "strCache", "numLit", "strLit"] {
        for series in xml::elements(chart, name) {
            let mut expected = 0;
            for point in xml::elements(series.content, "pt") {
                let index = point.attribute("idx").and_then(|index| index.parse().ok());
                let index: usize = index.unwrap_or(expected).min(MAX_POINTS);
                if index > expected {
                    let prefix = point.prefix();
                    let empty = format!("<{prefix}pt><{prefix}v/></{prefix}pt>");
                    let start = series.content_start + point.span.start;
                    edits.push((start..start, empty.repeat(index - expected)));
                }
                expected = expected.max(index + 1);
            }
        }
    }
    edits
}

/// A program that writes a sheet may leave its formulas for Excel to compute. They are shown as text.
fn formulas_without_values(sheet: &str) -> Vec<Edit> {
    if !sheet.contains("f>") {
        return Vec::new();
    }
    let as_text = |cell: Element| {
        let formula = xml::first(cell.content, "f")?;
        // A formula that was computed may give an empty text.
        let has_value = xml::first(cell.content, "v").is_some_and(|value| {
            !value.content.is_empty() || cell.attribute("t").as_deref() == Some("str")
        });
        if has_value {
            return None;
        }
        let prefix = cell.prefix();
        let address = cell.attribute("r")?;
        let formula = match formula.content {
            "" => "(a copied formula)",
            written => written,
        };
        let value = format!("<{prefix}v>={formula}</{prefix}v>");
        let text = format!(r#"<{prefix}c r="{address}" t="str">{value}</{prefix}c>"#);
        Some((cell.span, text))
    };
    xml::elements(sheet, "c").filter_map(as_text).collect()
}
