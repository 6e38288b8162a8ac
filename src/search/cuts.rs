//! Where a text is cut into passages: code by definition, anything else by section or by length.

use crate::base::Lines;
use crate::code::{Definition, Kind, Outline};
use crate::page::markup::is_heading;

const MAX_CODE_LINES: u32 = 80;
const MAX_PROSE_LINES: u32 = 40;
/// Converted documents have a paragraph on each line, so lines alone do not bound them.
const MAX_SECTION_BYTES: usize = 4_000;

pub(super) struct Cut {
    pub lines: Lines,
    /// The index of the definition that it is, or is part of.
    pub definition: Option<u32>,
    /// The name of that definition, or its heading.
    pub name: String,
}

/// Each line goes to the innermost function or type that holds it, with the comment above.
pub(super) fn by_definition(outline: &Outline, line_count: usize) -> Vec<Cut> {
    let mut owners: Vec<Option<u32>> = vec![None; line_count];
    for (index, definition) in (0..).zip(&outline.definitions) {
        if stays_with_parent(outline, definition) {
            continue;
        }
        let first = definition
            .doc_line
            .unwrap_or(definition.lines.first)
            .min(definition.lines.first) as usize;
        let last = (definition.lines.last as usize).min(line_count);
        if let Some(lines) = owners.get_mut(first.saturating_sub(1)..last) {
            lines.fill(Some(index));
        }
    }
    let mut cuts = Vec::new();
    let mut first = 1;
    for run in owners.chunk_by(|a, b| a == b) {
        let definition = run[0].and_then(|index| outline.definitions.get(index as usize));
        let part_count = run.len().div_ceil(MAX_CODE_LINES as usize);
        for part in run.chunks(run.len().div_ceil(part_count)) {
            let lines = Lines::new(first, first + part.len() as u32 - 1);
            cuts.push(Cut {
                lines,
                definition: run[0],
                name: name_of(definition, lines).to_owned(),
            });
            first = lines.last + 1;
        }
    }
    cuts
}

/// Fields, inner constants and the inner functions of a short function say little by themselves.
fn stays_with_parent(outline: &Outline, definition: &Definition) -> bool {
    let Some(parent) = definition
        .parent
        .and_then(|index| outline.definitions.get(index as usize))
    else {
        return definition.kind == Kind::Field;
    };
    matches!(definition.kind, Kind::Field | Kind::Constant)
        || (parent.kind.is_callable() && parent.lines.count() < MAX_CODE_LINES)
}

/// Every part of a function bears its name, but of a type only the part that declares it.
fn name_of(definition: Option<&Definition>, lines: Lines) -> &str {
    match definition {
        Some(definition) if definition.kind == Kind::Extension => "",
        Some(definition) if definition.kind.is_callable() || lines.contains(definition.line) => {
            definition.name()
        }
        _ => "",
    }
}

/// Cuts at each heading of prose, and at the first empty line once a passage is long.
pub(super) fn by_section(lines: &[&str], is_prose: bool) -> Vec<Cut> {
    let max_lines = if is_prose {
        MAX_PROSE_LINES
    } else {
        MAX_CODE_LINES
    };
    let mut cuts: Vec<Cut> = Vec::new();
    let mut heading = "";
    let mut is_in_fence = false;
    let mut bytes = 0;
    for (number, line) in (1..).zip(lines) {
        is_in_fence ^= line.starts_with("```");
        let starts_section =
            is_prose && !is_in_fence && is_heading(line, lines.get(number as usize).copied());
        if starts_section {
            heading = line;
        }
        if let Some(current) = cuts.last_mut()
            && !starts_section
        {
            let length = current.lines.count();
            let is_long = length >= max_lines || bytes >= MAX_SECTION_BYTES;
            let ends_here = length >= max_lines * 2 || (is_long && line.trim().is_empty());
            if !ends_here {
                current.lines.last = number;
                bytes += line.len();
                continue;
            }
        }
        cuts.push(Cut {
            lines: Lines::one(number),
            definition: None,
            name: heading.to_owned(),
        });
        bytes = line.len();
    }
    cuts
}

/// For each cut that starts within a table, the table's first row.
pub(super) fn table_headers<'a>(lines: &[&'a str], cuts: &[Cut]) -> Vec<Option<&'a str>> {
    let mut header = None;
    let mut headers = Vec::new();
    for cut in cuts {
        let own = &lines[cut.lines.first as usize - 1..cut.lines.last as usize];
        headers.push(header);
        for &line in own {
            if line.trim().is_empty() {
                header = None;
            } else if line.starts_with('|') {
                header.get_or_insert(line);
            }
        }
    }
    headers
}
