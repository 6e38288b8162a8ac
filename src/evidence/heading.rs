//! A heading as a target: `README.md#First use` means the lines of that section.

use crate::base::Lines;
use crate::manifest::keys::Format;
use crate::model::{Project, Role, Source};
use crate::page::markup;

/// A typed target with its heading replaced by the section's lines. `None` if it names no heading of a doc.
pub fn as_lines(project: &Project, typed: &str) -> Option<String> {
    let (address, quote) = typed.split_at(typed.find(['"', '“']).unwrap_or(typed.len()));
    let (path, heading) = address.trim_matches(['`', ' ']).split_once('#')?;
    let Lines { first, last } = section(project, project.source(path)?, heading)?;
    Some(format!("{path}#L{first}-L{last} {quote}"))
}

/// The lines under a heading of a doc, with it and with those of deeper `#` headings; or a page or slide.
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
    let level = |section: &Lines| title(section).bytes().take_while(|&it| it == b'#').count();
    let mut all = sections(&lines).into_iter();
    let own = all.find(|it| markup::anchor(title(it).trim_matches(['#', ' '])) == wanted)?;
    let deepest = all.take_while(|it| level(it) > level(&own)).last();
    let before_end = &lines[..deepest.unwrap_or(own).last as usize];
    let last = before_end.iter().rposition(|it| !it.trim().is_empty())?;
    Some(Lines::new(own.first, (last as u32 + 1).max(own.first)))
}

/// From each heading to the next, be it marked by `#` or by a line below it.
pub fn sections(lines: &[&str]) -> Vec<Lines> {
    let is_underline = |line: &&str| line.len() >= 3 && line.chars().all(|c| "=-~^".contains(c));
    let mut starts = Vec::new();
    let mut is_in_fence = false;
    for (index, line) in lines.iter().enumerate() {
        is_in_fence ^= line.starts_with("```");
        let is_underlined = !line.is_empty() && lines.get(index + 1).is_some_and(is_underline);
        if index == 0 || (!is_in_fence && (line.starts_with('#') || is_underlined)) {
            starts.push(index as u32);
        }
    }
    starts.push(lines.len() as u32);
    let pairs = starts.windows(2);
    pairs.map(|pair| Lines::new(pair[0] + 1, pair[1])).collect()
}
