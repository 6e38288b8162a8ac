//! Markdown as HTML that can run nothing and load nothing.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::Span;

/// A link to any other address leads nowhere.
const SAFE_ADDRESS_PREFIXES: [&str; 5] = ["/page?", "#", "http://", "https://", "mailto:"];
const SAFE_TAGS: [&str; 4] = ["<sup>", "</sup>", "<sub>", "</sub>"];

/// Renders markdown. Comments are dropped, other raw HTML but `sup` and `sub` becomes text, and an
/// image becomes a link.
///
/// The text within `cited` is highlighted, and its start gets the id `cited`. `render_code` turns a
/// code block's language and text into HTML.
pub fn render(
    markdown: &str,
    cited: Option<Span>,
    render_code: impl Fn(&str, &str) -> String,
) -> String {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut parser = Parser::new_ext(markdown, options).into_offset_iter();
    let mut events = Vec::new();
    let mut id_attribute = " id=\"cited\"";
    while let Some((event, span)) = parser.next() {
        let event = match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let language = match &kind {
                    CodeBlockKind::Fenced(language) => language,
                    CodeBlockKind::Indented => "",
                };
                let code = read_code_block(&mut parser);
                Event::Html(render_code(language, &code).into())
            }
            Event::Html(html) | Event::InlineHtml(html)
                if html.trim_start().starts_with("<!--") =>
            {
                let (_comment, after) = html.split_once("-->").unwrap_or_default();
                if after.trim().is_empty() {
                    continue;
                }
                Event::Text(after.to_owned().into())
            }
            other => sanitize(other),
        };

        let is_cited = cited
            .as_ref()
            .is_some_and(|cited| cited.start < span.end && span.start < cited.end);
        if is_cited && matches!(event, Event::Text(_) | Event::Code(_) | Event::Html(_)) {
            let opening_tag = format!("<mark class=\"cited\"{id_attribute}>");
            id_attribute = "";
            events.push(Event::InlineHtml(opening_tag.into()));
            events.push(event);
            events.push(Event::InlineHtml("</mark>".into()));
        } else {
            events.push(event);
        }
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    html
}

/// Takes the events up to the end of the code block that has just started, and returns its text.
fn read_code_block<'a>(parser: &mut impl Iterator<Item = (Event<'a>, Span)>) -> String {
    let mut code = String::new();
    for (event, _) in parser {
        match event {
            Event::Text(text) => code.push_str(&text),
            Event::End(TagEnd::CodeBlock) => break,
            _ => {}
        }
    }
    code
}

fn sanitize(event: Event) -> Event {
    match event {
        Event::InlineHtml(tag) if SAFE_TAGS.contains(&&*tag) => Event::InlineHtml(tag),
        Event::Html(html) | Event::InlineHtml(html) => Event::Text(html),
        Event::Start(
            Tag::Link {
                link_type,
                dest_url,
                title,
                id,
            }
            | Tag::Image {
                link_type,
                dest_url,
                title,
                id,
            },
        ) => {
            let is_safe = SAFE_ADDRESS_PREFIXES
                .iter()
                .any(|prefix| dest_url.starts_with(prefix));
            Event::Start(Tag::Link {
                link_type,
                dest_url: if is_safe { dest_url } else { "#".into() },
                title,
                id,
            })
        }
        Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
        other => other,
    }
}
