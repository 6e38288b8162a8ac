//! A heading as a target: `README.md#First use` means the lines of that section.

use crate::base::Lines;
use crate::manifest::keys::Format;
use crate::model::{Project, Role, Source};
use crate::page::markup;

/// In the usual order of their levels.
const UNDERLINES: &str = "=-~^";

/// A typed target with its heading replaced by the section's lines. `None` if it names no heading of a doc.
pub fn as_lines(project: &Project, typed: &str) -> Option<String> {
    let (address, quote) = typed.split_at(typed.find(['"', '“']).unwrap_or(typed.len()));
    let (path, heading) = address.trim_matches(['`', ' ']).split_once('#')?;
    let Lines { first, last } = section(project, project.source(path)?, heading)?;
    Some(format!("{path}#L{first}-L{last} {quote}"))
}

/// The lines under a heading of a doc, with it and with those of deeper headings; or a page or slide.
pub fn section(project: &Project, source: &Source, heading: &str) -> Option<Lines> {
    let wanted = markup::anchor(heading);
    let is_doc = source.outline().is_none() && matches!(source.role, Role::Docs | Role::Document);
    let has_keys = Format::of_extension(source.path.extension()).is_some();
    if wanted.is_empty() || !is_doc || has_keys {
        return None;
    }
    if let Some(division) = source.document().and_then(|it| it.division(heading)) {
        return Some(division);
    }
    let text = project.text(source)?;
    let lines: Vec<&str> = text.lines().collect();
    let title = |section: &Lines| lines[section.first as usize - 1];
    let depth = |section: &Lines| level(&lines, section.first);
    let mut all = sections(&lines).into_iter();
    let own = all.find(|it| markup::anchor(title(it).trim_matches(['#', ' '])) == wanted)?;
    let deepest = all.take_while(|it| depth(it) > depth(&own)).last();
    let before_end = &lines[..deepest.unwrap_or(own).last as usize];
    let last = before_end.iter().rposition(|it| !it.trim().is_empty())?;
    Some(Lines::new(own.first, (last as u32 + 1).max(own.first)))
}

/// From each heading to the next, be it marked by `#` or by a line below it.
pub fn sections(lines: &[&str]) -> Vec<Lines> {
    let code = markup::code_blocks(&lines.join("\n"));
    let is_code = |number: u32| {
        let block = code.get(code.partition_point(|it| it.last < number));
        block.is_some_and(|it| it.contains(number))
    };
    let mut starts = Vec::new();
    for (number, line) in (1..).zip(lines) {
        // A fence of tildes looks like an underline.
        let is_prose = !is_code(number) && (line.starts_with('#') || !is_code(number + 1));
        if number == 1 || (is_prose && level(lines, number).is_some()) {
            starts.push(number);
        }
    }
    starts.push(lines.len() as u32 + 1);
    let pairs = starts.windows(2);
    pairs.map(|pair| Lines::new(pair[0], pair[1] - 1)).collect()
}

/// `None` unless the line of this number is written as a heading.
fn level(lines: &[&str], number: u32) -> Option<usize> {
    let line = lines[number as usize - 1];
    let words = line.trim_start_matches('#');
    if words.len() < line.len() {
        // `#.` starts an item of a list in reStructuredText.
        return (!words.starts_with('.')).then_some(line.len() - words.len());
    }
    let below = lines.get(number as usize)?;
    if line.is_empty() || below.len() < 3 || !below.chars().all(|c| UNDERLINES.contains(c)) {
        return None;
    }
    Some(UNDERLINES.find(below.chars().next()?)? + 1)
}
