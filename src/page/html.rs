//! Markdown as HTML that can run nothing and load nothing.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// Raw HTML becomes text, comments go, and an image becomes a link. `code` gives the HTML of a code block.
pub fn render(markdown: &str, code: impl Fn(&str, &str) -> String) -> String {
    let mut block: Option<(String, String)> = None;
    let events =
        Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS)
            .filter_map(|event| match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    block = Some((
                        if let CodeBlockKind::Fenced(language) = kind { language.to_string() } else { String::new() },
                        String::new(),
                    ));
                    None
                }
                Event::Text(text) if block.is_some() => block.as_mut().and_then(|(_, all)| {
                    all.push_str(&text);
                    None
                }),
                Event::End(TagEnd::CodeBlock) => {
                    block.take().map(|(language, text)| Event::Html(code(&language, &text).into()))
                }
                Event::Html(html) | Event::InlineHtml(html) => {
                    (!html.trim_start().starts_with("<!--")).then_some(Event::Text(html))
                }
                Event::Start(
                    Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id },
                ) => {
                    let is_safe = ["/page?", "#", "http://", "https://", "mailto:"]
                        .iter()
                        .any(|start| dest_url.starts_with(start));
                    Some(Event::Start(Tag::Link {
                        link_type,
                        dest_url: if is_safe { dest_url } else { "#".into() },
                        title,
                        id,
                    }))
                }
                Event::End(TagEnd::Image) => Some(Event::End(TagEnd::Link)),
                other => Some(other),
            });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}
