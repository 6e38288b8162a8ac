//! Reads markdown links and `[[wikilinks]]`.

use percent_encoding::percent_decode_str;
use pulldown_cmark::LinkType;

use super::{Link, LinkStyle, Span, SpanSet};

const MAX_WIKILINK_BYTES: usize = 500;

impl Link {
    /// A markdown link that stands in no text. The address of another site stays as it is written.
    pub fn to(address: &str) -> Self {
        let (target, fragment) = split_fragment(address);
        let read: fn(&str) -> String = if has_scheme(target) {
            str::to_owned
        } else {
            percent_decode
        };
        Self {
            span: 0..0,
            style: LinkStyle::Markdown,
            target: read(target),
            target_span: 0..0,
            fragment: fragment.map(read),
        }
    }

    /// The words that a reader sees, given the page's text.
    pub fn label<'a>(&self, text: &'a str) -> &'a str {
        let written = text.get(self.span.clone()).unwrap_or_default();
        let written = written.trim_start_matches('!');
        match self.style {
            LinkStyle::Wiki => {
                let inside = written.trim_matches(['[', ']']);
                inside.rsplit_once('|').map_or(inside, |(_, label)| label)
            }
            LinkStyle::Markdown => written
                .strip_prefix('[')
                .and_then(|rest| rest.rsplit_once("]("))
                .map_or(written, |(label, _)| label),
        }
    }

    pub fn is_external(&self) -> bool {
        if self.target.starts_with("//") {
            return true;
        }
        // A wikilink may name a title with a colon, as `[[Note: retries]]` does.
        has_scheme(&self.target)
            && (self.style == LinkStyle::Markdown || self.target.contains("://"))
    }
}

/// Whether the address starts like `https:` or `mailto:`. One letter is a Windows drive.
fn has_scheme(address: &str) -> bool {
    let Some((scheme, _)) = address.split_once(':') else {
        return false;
    };
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte);
    scheme.len() > 1 && scheme.bytes().all(is_allowed)
}

/// The link that the markdown parser found at `span`. `None` for an email address or a wikilink.
pub fn markdown_link(text: &str, kind: LinkType, address: &str, span: Span) -> Option<Link> {
    let written = &text[span.clone()];
    let is_inline = kind == LinkType::Inline;
    if kind == LinkType::Email || (written.starts_with("[[") && !is_inline) {
        return None;
    }
    let (target, fragment) = split_fragment(address);
    // Only an inline link has its target written within it.
    let mut target_span = span.end..span.end;
    if is_inline
        && let Some(label_end) = written.rfind("](")
        && let Some(after_label) = written[label_end..].find(target)
    {
        let start = span.start + label_end + after_label;
        target_span = start..start + target.len();
    }
    Some(Link {
        span,
        style: LinkStyle::Markdown,
        target: percent_decode(target),
        target_span,
        fragment: fragment.map(percent_decode),
    })
}

/// The wikilinks of the body and of the frontmatter.
pub fn wikilinks(text: &str, literal: &SpanSet, body_start: usize) -> Vec<Link> {
    let mut links = Vec::new();
    for (start, _) in text.match_indices("[[") {
        let before = &text[..start];
        if literal.contains(start) || before.ends_with('\\') {
            continue;
        }
        let Some(link) = wikilink_at(text, start) else {
            continue;
        };
        // A title is plain text, even one such as the folder name `[[...slug]]`.
        let is_in_title = start < body_start && last_line(before).starts_with("title:");
        if !is_in_title {
            links.push(link);
        }
    }
    links
}

/// Reads the `[[target#fragment|label]]` at `start`.
fn wikilink_at(text: &str, start: usize) -> Option<Link> {
    let inside_start = start + "[[".len();
    let rest = &text[inside_start..];
    let length = rest
        .bytes()
        .take(MAX_WIKILINK_BYTES)
        .position(|byte| matches!(byte, b']' | b'[' | b'\n'))?;
    let (inside, closing) = rest.split_at(length);
    // `[[1]](address)` is a markdown link.
    if !closing.starts_with("]]") || closing.starts_with("]](") || inside.trim().is_empty() {
        return None;
    }
    // In a table, the bar before the label is escaped.
    let address = inside.split('|').next()?.trim_end_matches('\\');
    let (target, fragment) = split_fragment(address);
    Some(Link {
        span: start..inside_start + length + "]]".len(),
        style: LinkStyle::Wiki,
        target: target.trim().to_owned(),
        target_span: inside_start..inside_start + target.len(),
        fragment: fragment.map(|fragment| fragment.trim().to_owned()),
    })
}

fn split_fragment(address: &str) -> (&str, Option<&str>) {
    match address.split_once('#') {
        Some((target, fragment)) => (target, Some(fragment)),
        None => (address, None),
    }
}

fn percent_decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn last_line(text: &str) -> &str {
    text.rsplit_once('\n').map_or(text, |(_, line)| line)
}
