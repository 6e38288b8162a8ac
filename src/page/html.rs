//! Markdown as HTML that can run nothing and load nothing.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::Span;

/// Raw HTML but for exponents and indices becomes text, comments go, and an image becomes a link. `code` gives the HTML of a code block.
/// The text within `cited` is marked, and the first of it has the id `cited`.
pub fn render(markdown: &str, cited: Option<Span>, code: impl Fn(&str, &str) -> String) -> String {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let (mut events, mut block) = (Vec::new(), None::<(String, String)>);
    let mut id = " id=\"cited\"";
    for (event, span) in Parser::new_ext(markdown, options).into_offset_iter() {
        let event = match (event, &mut block) {
            (Event::Start(Tag::CodeBlock(kind)), _) => {
                let language = if let CodeBlockKind::Fenced(name) = kind {
                    name.to_string()
                } else {
                    String::new()
                };
                block = Some((language, String::new()));
                continue;
            }
            (Event::Text(text), Some((_, all))) => {
                all.push_str(&text);
                continue;
            }
            (Event::End(TagEnd::CodeBlock), block) => {
                let (language, text) = block.take().unwrap_or_default();
                Event::Html(code(&language, &text).into())
            }
            (Event::Html(html) | Event::InlineHtml(html), _)
                if html.trim_start().starts_with("<!--") =>
            {
                let Some((_, rest)) = html.split_once("-->").filter(|it| !it.1.trim().is_empty())
                else {
                    continue;
                };
                Event::Text(rest.to_owned().into())
            }
            (other, _) => inert(other),
        };
        let is_cited = cited
            .as_ref()
            .is_some_and(|it| it.start < span.end && span.start < it.end);
        if is_cited && matches!(event, Event::Text(_) | Event::Code(_) | Event::Html(_)) {
            let open = format!("<mark class=\"cited\"{}>", std::mem::take(&mut id));
            events.extend([
                Event::InlineHtml(open.into()),
                event,
                Event::InlineHtml("</mark>".into()),
            ]);
        } else {
            events.push(event);
        }
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    html
}

fn inert(event: Event) -> Event {
    match event {
        Event::InlineHtml(tag) if matches!(&*tag, "<sup>" | "</sup>" | "<sub>" | "</sub>") => {
            Event::InlineHtml(tag)
        }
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
            let is_safe = ["/page?", "#", "http://", "https://", "mailto:"]
                .iter()
                .any(|it| dest_url.starts_with(it));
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
