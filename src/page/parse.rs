//! Text to [`Page`].

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::conflicts::without_markers;
use super::statements::{self, TextBlock};
use super::{
    BLOCK_END, BLOCK_OPEN, Block, Footnote, Frontmatter, Link, Page, Section, Span, SpanSet, links,
    markup,
};
use crate::base::text::{LineIndex, one_line};

/// Starts the comments that wikic writes: the compiled block's markers, and records.
const WIKIC_COMMENT: &str = "<!-- wikic:";
const DEEPEST_HEADING: usize = 6;

impl Page {
    /// As if the lines that `is_inert` were blank. They must hold no heading, link or footnote.
    pub fn parse_without(text: String, is_inert: impl Fn(&str) -> bool) -> Self {
        let mut blanked = String::with_capacity(text.len());
        let mut blank_bytes = 0;
        for line in text.split_inclusive('\n') {
            if is_inert(line) {
                blank_bytes += line.len();
                continue;
            }
            // One long blank line is parsed faster than many, and every offset stays.
            if blank_bytes > 0 {
                blanked += &" ".repeat(std::mem::take(&mut blank_bytes) - 1);
                blanked.push('\n');
            }
            blanked += line;
        }
        blanked += &" ".repeat(blank_bytes);
        Self {
            line_index: LineIndex::new(&text),
            text,
            ..Self::parse(blanked)
        }
    }

    pub fn parse(text: String) -> Self {
        let frontmatter = Frontmatter::parse(&text);
        let body_start = frontmatter.span.end;
        let Elements {
            mut sections,
            mut links,
            footnotes,
            mut literal,
            mut text_blocks,
        } = Reader::read(&text, body_start);

        literal.extend(obsidian_comments(&text, &literal));
        let literal = SpanSet::new(literal);

        links.retain(|link| !literal.contains(link.span.start));
        links.extend(links::wikilinks(&text, &literal, body_start));
        links.sort_by_key(|link| link.span.start);

        let block = find_compiled_block(&text, &literal, body_start);
        close_sections(&mut sections, block.as_ref(), text.len());
        if let Some(block) = &block {
            text_blocks.retain(|text_block| !block.span.contains(&text_block.span.start));
        }
        let statements = text_blocks
            .iter()
            .flat_map(|text_block| statements::split(&text, text_block, &literal, &links))
            .collect();

        Self {
            line_index: LineIndex::new(&text),
            text,
            frontmatter,
            sections,
            block,
            links,
            statements,
            footnotes,
            literal,
        }
    }
}

/// What the markdown parser finds in a page's body.
#[derive(Default)]
struct Elements {
    /// Each spans only its heading, until `close_sections`.
    sections: Vec<Section>,
    links: Vec<Link>,
    footnotes: Vec<Footnote>,
    /// Code and comments.
    literal: Vec<Span>,
    text_blocks: Vec<TextBlock>,
}

/// Turns the markdown parser's events into [`Elements`].
#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    elements: Elements,
    /// The words so far of the heading that is being read.
    open_heading: Option<String>,
    open_text_block: Option<TextBlock>,
    list_depth: usize,
    in_table_row: bool,
    in_code_block: bool,
}

impl<'a> Reader<'a> {
    fn read(text: &'a str, body_start: usize) -> Elements {
        let mut reader = Self {
            text,
            ..Self::default()
        };
        let body = with_footnotes_as_headings(&without_markers(&text[body_start..]));
        for (event, span) in Parser::new_ext(&body, Options::ENABLE_TABLES).into_offset_iter() {
            let span = span.start + body_start..span.end + body_start;
            if is_inline(&event) {
                reader.extend_text_block(&span);
            } else if let Some(finished) = reader.open_text_block.take() {
                reader.elements.text_blocks.push(finished);
            }
            reader.handle(event, span);
        }
        reader.elements
    }

    fn extend_text_block(&mut self, span: &Span) {
        if self.open_heading.is_some() || self.in_table_row || self.in_code_block {
            return;
        }
        if let Some(text_block) = &mut self.open_text_block {
            text_block.span.end = text_block.span.end.max(span.end);
            return;
        }
        // The parser leaves a backslash out of the span of the text that it escapes.
        let before = &self.text[..span.start];
        let start = before.strip_suffix('\\').unwrap_or(before).len();
        self.open_text_block = Some(TextBlock {
            span: start..span.end,
            is_one_statement: self.list_depth > 0,
        });
    }

    fn handle(&mut self, event: Event, span: Span) {
        if let Some(title) = &mut self.open_heading
            && let Event::Text(words) | Event::Code(words) = &event
        {
            title.push_str(words);
        }
        match event {
            Event::Start(Tag::Item) => self.list_depth += 1,
            Event::End(TagEnd::Item) => self.list_depth = self.list_depth.saturating_sub(1),
            Event::Start(Tag::TableHead | Tag::TableRow) => {
                self.in_table_row = true;
                let row = self.text[span.clone()].trim_end();
                self.elements.text_blocks.push(TextBlock {
                    span: span.start..span.start + row.len(),
                    is_one_statement: true,
                });
            }
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => self.in_table_row = false,
            Event::Start(Tag::CodeBlock(_)) => {
                self.in_code_block = true;
                self.elements.literal.push(span);
            }
            Event::End(TagEnd::CodeBlock) => self.in_code_block = false,
            Event::Code(_) => self.elements.literal.push(span),
            Event::Start(Tag::Heading { .. }) => self.open_heading = Some(String::new()),
            Event::End(TagEnd::Heading(level)) => self.finish_heading(level as u8, span),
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
            ) => {
                if let Some(link) = links::markdown_link(self.text, link_type, &dest_url, span) {
                    self.elements.links.push(link);
                }
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                let html = &self.text[span.clone()];
                if html.starts_with("<!--") && !html.starts_with(WIKIC_COMMENT) {
                    self.elements.literal.push(span);
                }
            }
            _ => {}
        }
    }

    /// The heading may be a footnote: see `with_footnotes_as_headings`.
    fn finish_heading(&mut self, level: u8, span: Span) {
        let title = self.open_heading.take().unwrap_or_default();
        if let Some((label, content)) = split_footnote(&self.text[span.clone()]) {
            self.elements.footnotes.push(Footnote {
                label: label.to_owned(),
                content: content.trim().to_owned(),
                span,
            });
            return;
        }
        let title = one_line(&without_obsidian_comments(&title));
        self.elements.sections.push(Section {
            level,
            anchor: markup::anchor(&title),
            title,
            own_text: span.end..span.end,
            span,
            is_compiled: false,
        });
    }
}

/// Whether the event is part of running text, and not the start or the end of a block.
pub(super) fn is_inline(event: &Event) -> bool {
    let tag = match event {
        Event::Start(tag) => tag.to_end(),
        Event::End(tag) => *tag,
        Event::Html(_) | Event::Rule => return false,
        _ => return true,
    };
    matches!(
        tag,
        TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image
    )
}

/// Splits `[^label]: content`.
pub fn split_footnote(line: &str) -> Option<(&str, &str)> {
    let (label, rest) = line.strip_prefix("[^")?.split_once(']')?;
    if label.is_empty() || label.contains(char::is_whitespace) {
        return None;
    }
    Some((label, rest.strip_prefix(':')?))
}

/// Replaces the `[^` of each footnote by `# `, which keeps every offset.
///
/// Our footnotes are exactly one line, even with text right above or below. That is how the parser
/// reads a heading, while its own footnotes run on over the next lines.
pub(super) fn with_footnotes_as_headings(body: &str) -> String {
    let mut result = String::with_capacity(body.len());
    for line in body.split_inclusive('\n') {
        if split_footnote(line).is_some() {
            result.push_str("# ");
            result.push_str(&line["[^".len()..]);
        } else {
            result.push_str(line);
        }
    }
    result
}

fn without_obsidian_comments(text: &str) -> String {
    let comments = obsidian_comments(text, &[]).into_iter();
    markup::spliced(text, comments.map(|span| (span, String::new())).collect())
}

/// The spans from one `%%` to the next, outside `code`.
fn obsidian_comments(text: &str, code: &[Span]) -> Vec<Span> {
    const DELIMITER: &str = "%%";
    let code = SpanSet::new(code.to_vec());
    let delimiters: Vec<usize> = text
        .match_indices(DELIMITER)
        .map(|(offset, _)| offset)
        .filter(|&offset| !code.contains(offset))
        .collect();
    // A pair that would hide our own markers or records is more likely two stray delimiters.
    delimiters
        .chunks_exact(2)
        .map(|pair| pair[0]..pair[1] + DELIMITER.len())
        .filter(|span| !text[span.clone()].contains(WIKIC_COMMENT))
        .collect()
}

fn find_compiled_block(text: &str, literal: &SpanSet, body_start: usize) -> Option<Block> {
    let start = lines_starting_with(text, BLOCK_OPEN)
        .find(|&offset| offset >= body_start && !literal.contains(offset))?;
    let content_start = marker_end(text, start);

    let end_markers: Vec<usize> = lines_starting_with(text, BLOCK_END)
        .filter(|&offset| offset > start)
        .collect();
    // A fence left open inside the block makes its end marker look like code.
    let outside_code = end_markers
        .iter()
        .find(|&&offset| !literal.contains(offset));
    let Some(&content_end) = outside_code.or(end_markers.first()) else {
        return Some(Block {
            span: start..content_start,
            content: content_start..content_start,
        });
    };
    Some(Block {
        span: start..marker_end(text, content_end),
        content: content_start..content_end,
    })
}

pub(super) fn lines_starting_with(text: &str, prefix: &str) -> impl Iterator<Item = usize> {
    text.match_indices(prefix)
        .map(|(offset, _)| offset)
        .filter(|&offset| offset == 0 || text[..offset].ends_with('\n'))
}

/// Where the marker at `start` ends: after its line, unless someone typed more on that line.
fn marker_end(text: &str, start: usize) -> usize {
    let line = text[start..]
        .split_inclusive('\n')
        .next()
        .unwrap_or_default();
    let line_end = start + line.len();
    match line.split_once("-->") {
        Some((_, typed)) if !typed.trim().is_empty() => line_end - typed.len(),
        _ => line_end,
    }
}

/// Extends each section from its heading to its end. None crosses an edge of the compiled block.
fn close_sections(sections: &mut [Section], block: Option<&Block>, text_end: usize) {
    // For each level, where the next heading of that or a higher level starts.
    let mut next_heading = [text_end; DEEPEST_HEADING + 1];
    for section in sections.iter_mut().rev() {
        let start = section.span.start;
        let level = usize::from(section.level);
        section.is_compiled = block.is_some_and(|block| block.span.contains(&start));
        let limit = match block {
            Some(block) if section.is_compiled => block.content.end,
            Some(block) if start < block.span.start => block.span.start,
            _ => text_end,
        };
        let limit = limit.max(section.own_text.start);
        section.span.end = next_heading[level].min(limit);
        section.own_text.end = next_heading[DEEPEST_HEADING].min(limit);
        next_heading[level..].fill(start);
    }
}
