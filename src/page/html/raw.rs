//! HTML that stands in markdown. No tag is copied: a harmless one is written anew without its attributes, and any
//! other is shown as text.

use std::sync::LazyLock;

use regex::Regex;

use super::escape;
use super::text::Text;
use crate::base::text::pattern;
use crate::page::{Link, Span};

const HARMLESS: &str = "abbr b blockquote caption center cite code dd del details div dl dt em figcaption figure \
    h1 h2 h3 h4 h5 h6 i ins kbd li ol p picture pre q s samp small span strong sub summary sup table tbody td \
    tfoot th thead tr u ul";
const EMPTY: [&str; 3] = ["br", "hr", "wbr"];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"<!--(?s:.*?)-->|&#?[A-Za-z0-9]+;",
        r#"|<(?<slash>/?)(?<name>[A-Za-z][A-Za-z0-9]*)(?<attributes>\s(?:[^<>"']|"[^"]*"|'[^']*')*)?/?>"#
    ))
});
static ATTRIBUTE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"([\w-]+)\s*=\s*("[^"]*"|'[^']*'|[^\s"']+)"#));

#[derive(Default)]
pub(super) struct RawHtml {
    /// The elements that are open. No other may be closed.
    open: Vec<String>,
}

impl RawHtml {
    pub fn write(&mut self, text: &mut Text, html: &str, span: Span) {
        if text.edit_around(&span).is_some() {
            return;
        }
        // In a list or a quotation, the parser has taken the start off each line.
        let is_verbatim = text.page.text.get(span.clone()) == Some(html);
        let write_between = |text: &mut Text, between: Span| {
            if is_verbatim {
                text.write(span.start + between.start..span.start + between.end);
            } else {
                text.html += &escape(&html[between]);
            }
        };
        let mut copied_to = 0;
        for found in TOKEN.captures_iter(html) {
            let whole = found.get_match();
            write_between(text, copied_to..whole.start());
            copied_to = whole.end();
            let in_page = span.start + whole.start()..span.start + whole.end();
            if is_verbatim && text.edit_around(&in_page).is_some() {
                continue;
            }
            if let Some(name) = found.name("name") {
                let name = name.as_str().to_ascii_lowercase();
                let attributes = found.name("attributes").map_or("", |it| it.as_str());
                let is_known = if found["slash"].is_empty() {
                    self.start(text, name, attributes)
                } else {
                    self.end(text, &name)
                };
                if !is_known {
                    text.html += &escape(whole.as_str());
                }
            } else if whole.as_str().starts_with('&') {
                text.html += whole.as_str();
            }
        }
        write_between(text, copied_to..html.len());
        text.pass(span.end);
    }

    /// Returns whether the element is one that is drawn.
    fn start(&mut self, text: &mut Text, name: String, attributes: &str) -> bool {
        let value = |wanted: &str| attribute(attributes, wanted);
        if name == "img" {
            let label = format!("{}|{}", value("alt"), value("width"));
            let link = Link::to(value("src"));
            let html = if link.is_external() && !text.open_links.is_empty() {
                escape(
                    Some(value("alt"))
                        .filter(|alt| !alt.is_empty())
                        .unwrap_or("picture"),
                )
            } else {
                text.host.embed(&link, label.trim_end_matches('|'))
            };
            text.html += &html;
        } else if name == "a" && !value("href").is_empty() {
            text.open_link(&Link::to(value("href")));
            self.open.push(name);
        } else if EMPTY.contains(&name.as_str()) {
            text.html += &format!("<{name}>");
        } else if is_harmless(&name) {
            let mut kept = String::new();
            for key in ["colspan", "rowspan"] {
                if let Ok(number) = value(key).parse::<u16>() {
                    kept += &format!(" {key}=\"{number}\"");
                }
            }
            if name == "details" && attributes.contains("open") {
                kept += " open";
            }
            text.html += &format!("<{name}{kept}>");
            self.open.push(name);
        } else {
            return name == "a" || name == "source";
        }
        true
    }

    fn end(&mut self, text: &mut Text, name: &str) -> bool {
        // Only the innermost few are looked at, so that many stray tags cost no more than a few.
        let depth = self
            .open
            .iter()
            .rev()
            .take(32)
            .position(|open| open == name);
        if let Some(depth) = depth {
            self.close_down_to(text, self.open.len() - depth - 1);
        }
        name == "a" || is_harmless(name)
    }

    pub fn close_all(&mut self, text: &mut Text) {
        self.close_down_to(text, 0);
    }

    fn close_down_to(&mut self, text: &mut Text, depth: usize) {
        for name in self.open.drain(depth..).rev() {
            if name == "a" {
                text.close_link();
            } else {
                text.html += &format!("</{name}>");
            }
        }
    }
}

fn is_harmless(name: &str) -> bool {
    HARMLESS.split_whitespace().any(|harmless| harmless == name)
}

/// Empty if there is none.
fn attribute<'a>(attributes: &'a str, wanted: &str) -> &'a str {
    let mut all = ATTRIBUTE.captures_iter(attributes);
    let found = all.find(|found| found[1].eq_ignore_ascii_case(wanted));
    let value = found.and_then(|found| found.get(2));
    value.map_or("", |value| value.as_str().trim_matches(['"', '\'']))
}
