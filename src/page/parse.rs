//! Text to [`Page`].

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::statements::{self, Unit};
use super::*;
use crate::base::text::{LineIndex, one_line};

impl Page {
    pub fn parse(text: String) -> Self {
        let frontmatter = Frontmatter::parse(&text);
        let mut reader = Reader {
            text: &text,
            page: Self::default(),
            literal: Vec::new(),
            units: Vec::new(),
        };
        reader.read(frontmatter.span.end);
        let Reader {
            mut page,
            mut literal,
            units,
            ..
        } = reader;
        literal.extend(obsidian_comments(&text, &literal));
        let literal = Spans::new(literal);
        page.block = block(&text, &literal, frontmatter.span.end);
        page.links.retain(|link| !literal.contains(link.span.start));
        // A title is text, also one such as the folder name `[[...slug]]`.
        let is_in_title = |at: usize| {
            at < frontmatter.span.end
                && text[..at]
                    .rsplit('\n')
                    .next()
                    .is_some_and(|line| line.starts_with("title:"))
        };
        page.links
            .extend(wikilinks(&text, &literal).filter(|link| !is_in_title(link.span.start)));
        page.links.sort_by_key(|link| link.span.start);
        close_sections(&mut page, text.len());
        let written = units
            .into_iter()
            .filter(|unit| !page.is_compiled(unit.span.start));
        page.statements = written
            .flat_map(|unit| statements::of(&text, &unit, &literal, &page.links))
            .collect();
        Self {
            line_index: LineIndex::new(&text),
            text,
            frontmatter,
            literal,
            ..page
        }
    }
}

/// Sorted stretches that do not overlap.
#[derive(Clone, Debug, Default)]
pub struct Spans(Vec<Span>);

impl Spans {
    fn new(mut spans: Vec<Span>) -> Self {
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|later, earlier| {
            let overlaps = later.start < earlier.end;
            earlier.end = if overlaps {
                earlier.end.max(later.end)
            } else {
                earlier.end
            };
            overlaps
        });
        Self(spans)
    }

    pub fn contains(&self, offset: usize) -> bool {
        self.0
            .get(self.0.partition_point(|span| span.end <= offset))
            .is_some_and(|span| span.start <= offset)
    }
}

struct Reader<'a> {
    text: &'a str,
    page: Page,
    /// Code and comments, where nothing is a link or a mark.
    literal: Vec<Span>,
    units: Vec<Unit>,
}

impl Reader<'_> {
    fn read(&mut self, body_start: usize) {
        let body = with_footnotes_as_headings(&self.text[body_start..]);
        let (mut heading, mut unit): (Option<String>, Option<Unit>) = (None, None);
        let (mut items, mut in_row, mut in_code) = (0_usize, false, false);
        for (event, span) in Parser::new_ext(&body, Options::ENABLE_TABLES).into_offset_iter() {
            let span = span.start + body_start..span.end + body_start;
            let is_inline = match &event {
                Event::Start(tag) => matches!(
                    tag,
                    Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. }
                ),
                Event::End(tag) => matches!(
                    tag,
                    TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image
                ),
                Event::Html(_) | Event::Rule => false,
                _ => true,
            };
            if !is_inline {
                self.units.extend(unit.take());
            } else if heading.is_none() && !in_row && !in_code {
                // The parser leaves a backslash out of the text that it escapes.
                let start = span.start - usize::from(self.text[..span.start].ends_with('\\'));
                let open = unit.get_or_insert(Unit {
                    span: start..span.end,
                    is_one_statement: items > 0,
                });
                open.span.end = open.span.end.max(span.end);
            }
            match event {
                Event::Start(Tag::Item) => items += 1,
                Event::End(TagEnd::Item) => items = items.saturating_sub(1),
                Event::Start(Tag::TableHead | Tag::TableRow) => {
                    in_row = true;
                    self.units.push(Unit {
                        span: span.start..span.start + self.text[span].trim_end().len(),
                        is_one_statement: true,
                    });
                }
                Event::End(TagEnd::TableHead | TagEnd::TableRow) => in_row = false,
                Event::Start(Tag::CodeBlock(_)) => {
                    in_code = true;
                    self.literal.push(span);
                }
                Event::End(TagEnd::CodeBlock) => in_code = false,
                Event::Start(Tag::Heading { .. }) => heading = Some(String::new()),
                Event::End(TagEnd::Heading(level)) => {
                    self.heading(level as u8, &heading.take().unwrap_or_default(), span)
                }
                Event::Start(
                    Tag::Link {
                        link_type,
                        dest_url,
                        ..
                    }
                    | Tag::Image {
                        link_type,
                        dest_url,
                        ..
                    },
                ) => self.link(link_type, &dest_url, span),
                Event::Text(words) => heading.iter_mut().for_each(|title| title.push_str(&words)),
                Event::Code(words) => {
                    heading.iter_mut().for_each(|title| title.push_str(&words));
                    self.literal.push(span);
                }
                Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_)
                    if self.text[span.clone()].starts_with("<!--")
                        && !self.text[span.clone()].starts_with("<!-- wikic:") =>
                {
                    self.literal.push(span)
                }
                _ => {}
            }
        }
    }

    fn heading(&mut self, level: u8, title: &str, span: Span) {
        let line = &self.text[span.clone()];
        if let Some((label, content)) = footnote_line(line) {
            return self.page.footnotes.push(Footnote {
                label: label.to_owned(),
                content: content.trim().to_owned(),
                span,
            });
        }
        let title = one_line(title);
        self.page.sections.push(Section {
            level,
            anchor: markup::anchor(&title),
            title,
            own_text: span.end..span.end,
            span,
            is_compiled: false,
        });
    }

    fn link(&mut self, kind: LinkType, address: &str, span: Span) {
        let written = &self.text[span.clone()];
        if kind == LinkType::Email || written.starts_with("[[") && kind != LinkType::Inline {
            return;
        }
        let (target, fragment) = address
            .split_once('#')
            .map_or((address, None), |(target, fragment)| {
                (target, Some(fragment))
            });
        let start = written
            .rfind("](")
            .and_then(|open| Some(span.start + open + written[open..].find(target)?))
            .filter(|_| kind == LinkType::Inline);
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let target_span = start.map_or(span.end..span.end, |start| start..start + target.len());
        self.page.links.push(Link {
            span,
            style: LinkStyle::Markdown,
            target: decoded(target),
            target_span,
            fragment: fragment.map(decoded),
        });
    }
}

fn footnote_line(line: &str) -> Option<(&str, &str)> {
    let (label, content) = line.strip_prefix("[^")?.split_once(']')?;
    Some((label, content.strip_prefix(':')?))
        .filter(|_| !label.is_empty() && !label.contains(char::is_whitespace))
}

/// A footnote is one line, wherever it stands. So is a heading, which the parser therefore takes it for.
fn with_footnotes_as_headings(body: &str) -> String {
    body.split_inclusive('\n')
        .flat_map(|line| {
            if footnote_line(line).is_some() {
                ["# ", &line[2..]]
            } else {
                ["", line]
            }
        })
        .collect()
}

fn obsidian_comments(text: &str, code: &[Span]) -> Vec<Span> {
    let code = Spans::new(code.to_vec());
    let marks: Vec<usize> = text
        .match_indices("%%")
        .map(|(at, _)| at)
        .filter(|&at| !code.contains(at))
        .collect();
    // A pair that would hide our own markers or records is more likely two stray marks.
    marks
        .chunks_exact(2)
        .map(|pair| pair[0]..pair[1] + 2)
        .filter(|span| !text[span.clone()].contains("<!-- wikic:"))
        .collect()
}

fn block(text: &str, literal: &Spans, body_start: usize) -> Option<Block> {
    let at_line_start =
        |&(at, _): &(usize, &str)| at >= body_start && (at == 0 || text[..at].ends_with('\n'));
    let line_end = |at: usize| text[at..].find('\n').map_or(text.len(), |end| at + end + 1);
    let start = text
        .match_indices(BLOCK_OPEN)
        .filter(at_line_start)
        .find(|(at, _)| !literal.contains(*at))?
        .0;
    // Words typed after a marker, on its line, are not the marker's.
    let after = |at: usize| {
        let end = text[at..line_end(at)]
            .find("-->")
            .map_or(line_end(at), |close| at + close + 3);
        if text[end..line_end(at)].trim().is_empty() {
            line_end(at)
        } else {
            end
        }
    };
    let ends = || {
        text.match_indices(BLOCK_END)
            .filter(at_line_start)
            .map(|(at, _)| at)
            .filter(|&at| at > start)
    };
    Some(
        match ends()
            .find(|&at| !literal.contains(at))
            .or_else(|| ends().next())
        {
            Some(end) => Block {
                span: start..after(end),
                content: after(start)..end,
            },
            None => Block {
                span: start..after(start),
                content: after(start)..after(start),
            },
        },
    )
}

fn wikilinks<'a>(text: &'a str, literal: &'a Spans) -> impl Iterator<Item = Link> + 'a {
    text.match_indices("[[")
        .filter(|(at, _)| !literal.contains(*at) && !text[..*at].ends_with('\\'))
        .filter_map(|(at, _)| {
            let rest = &text[at + 2..];
            let length = rest
                .bytes()
                .take(500)
                .position(|byte| matches!(byte, b']' | b'[' | b'\n'))?;
            let inside = Some(&rest[..length]).filter(|inside| {
                rest[length..].starts_with("]]")
                    && !rest[length..].starts_with("]](")
                    && !inside.trim().is_empty()
            })?;
            let address = inside.split('|').next()?.trim_end_matches('\\');
            let (target, fragment) = address
                .split_once('#')
                .map_or((address, None), |(target, fragment)| {
                    (target, Some(fragment.trim().to_owned()))
                });
            let (span, target_span) = (at..at + length + 4, at + 2..at + 2 + target.len());
            Some(Link {
                span,
                style: LinkStyle::Wiki,
                target: target.trim().to_owned(),
                target_span,
                fragment,
            })
        })
}

fn close_sections(page: &mut Page, length: usize) {
    let block = page.block.clone().unwrap_or(Block {
        span: length..length,
        content: length..length,
    });
    let mut next_starts = [length; 7];
    for section in page.sections.iter_mut().rev() {
        let start = section.span.start;
        section.is_compiled = block.span.contains(&start);
        let limit = if section.is_compiled {
            block.content.end
        } else if start < block.span.start {
            block.span.start
        } else {
            length
        };
        let limit = limit.max(section.own_text.start);
        section.span.end = next_starts[usize::from(section.level)].min(limit);
        section.own_text.end = next_starts[6].min(limit);
        next_starts[usize::from(section.level)..].fill(start);
    }
}
