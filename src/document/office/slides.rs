//! A presentation's markdown, slide by slide.

use std::ops::Range;

use super::margins::Margins;
use super::package::Package;
use super::xml;
use crate::document::Segment;

const PRESENTATION: &str = "ppt/presentation.xml";
const MAX_RUNS: usize = 200;

/// One slide, with those after it whose start could not be found.
struct Group {
    offset: usize,
    first: usize,
    /// The last that has any content.
    last: usize,
    paths: Vec<String>,
}

/// The converter does not mark slides, so each is found in its output by the slide's own words.
pub fn segments(package: &mut Package, markdown: &str) -> Vec<Segment> {
    let mut groups: Vec<Group> = Vec::new();
    let mut previous_end = 0;
    for (number, path) in (1..).zip(slide_paths(package)) {
        let slide = package.read(&path);
        let span = find_text(&slide, markdown, previous_end);
        let has_content = slide.contains("<a:t>") || slide.contains("<p:graphicFrame");
        if let (None, Some(previous)) = (&span, groups.last_mut()) {
            previous.last = if has_content { number } else { previous.last };
            previous.paths.push(path);
        } else if span.is_some() || has_content {
            let span = span.unwrap_or(0..0);
            let line_start = markdown[..span.start].rfind('\n').map_or(0, |at| at + 1);
            groups.push(Group {
                // The first also takes any text before its start.
                offset: if groups.is_empty() { 0 } else { line_start },
                first: number,
                last: number,
                paths: vec![path],
            });
            previous_end = span.end;
        }
    }

    let mut margins = Margins::default();
    let mut segments = Vec::new();
    for (index, group) in groups.iter().enumerate() {
        let end = groups
            .get(index + 1)
            .map_or(markdown.len(), |next| next.offset);
        let text = markdown.get(group.offset..end).unwrap_or_default();
        for path in &group.paths {
            margins.add_of_slide(package, path, text);
        }
        let mut place = format!("slide {}", group.first);
        if group.last > group.first {
            place += &format!("-{}", group.last);
        }
        let text = format!("{}{}", text.trim_end(), margins.take());
        segments.push(Segment::new(Some(place), text));
    }
    segments
}

fn slide_paths(package: &mut Package) -> Vec<String> {
    let links = package.links(PRESENTATION);
    let presentation = package.read(PRESENTATION);
    let path = |slide: xml::Element| {
        let id = slide.attribute("id")?;
        Some(links.iter().find(|link| link.id == id)?.path.clone())
    };
    xml::elements(&presentation, "sldId")
        .filter_map(path)
        .collect()
}

/// The span of `markdown`, at or after `from`, that covers the slide's runs of text.
fn find_text(slide: &str, markdown: &str, from: usize) -> Option<Range<usize>> {
    let mut spans = Vec::new();
    for run in xml::elements(slide, "t").take(MAX_RUNS) {
        // The converter may escape what follows an entity.
        let words = run.content.split('&').next()?.replace('\u{a0}', " ");
        let words = words.trim();
        // A shorter run could match anywhere.
        if words.len() > 3
            && let Some(offset) = markdown[from..].find(words)
        {
            spans.push(from + offset..from + offset + words.len());
        }
    }
    let start = spans.iter().map(|span| span.start).min()?;
    let end = spans.iter().map(|span| span.end).max()?;
    Some(start..end)
}
