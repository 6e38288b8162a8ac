//! Web pages: the article, without menus.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use dom_smoothie::{Config, Readability, ReadabilityError};
use regex::{Captures, Regex};

use super::{Draft, date_in};
use crate::base::text::pattern;

const MOST_ELEMENTS: usize = 200_000;

static PREFORMATTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?is)<pre[ >].*?</pre>"));
static ARTICLE_TIME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?is)<article[ >].*?(?:<time [^>]*datetime="([^"]+)"|</article>)"#)
});
static BREAK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)<br ?/?>"));

pub fn is_one(text: &str, extension: &str) -> bool {
    let head =
        text.trim_start()[..text.trim_start().floor_char_boundary(2_000)].to_ascii_lowercase();
    let is_marked = head.starts_with('<')
        && ["<!doctype html", "<html", "<head>", "<body"]
            .iter()
            .any(|mark| head.contains(mark));
    is_marked || (matches!(extension, "html" | "htm" | "xhtml") && text.contains("</"))
}

pub fn read(text: &str, extension: &str) -> Option<Result<Draft>> {
    is_one(text, extension).then(|| article(text))
}

fn article(html: &str) -> Result<Draft> {
    // Readability makes a paragraph of two breaks, which in code would be escaped as prose.
    let html = &*PREFORMATTED.replace_all(html, |code: &Captures| {
        BREAK.replace_all(&code[0], "\n").into_owned()
    });
    let parsed = |mut page: Readability| {
        // And it drops a term for a class such as `subheader`, while keeping its definition.
        page.doc.select("dt").remove_attrs(&["class", "id"]);
        page.parse()
    };
    let config = Config {
        max_elements_to_parse: MOST_ELEMENTS,
        ..Config::default()
    };
    let (title, author, date, content) = match Readability::new(html, None, Some(config))
        .and_then(parsed)
    {
        Ok(it) => (
            Some(it.title),
            it.byline,
            it.published_time.as_deref().and_then(date_in),
            it.content.to_string(),
        ),
        Err(ReadabilityError::TooManyElements(..)) => {
            return Err(anyhow!(
                "it has over {MOST_ELEMENTS} elements, which is the limit: save the article alone"
            ));
        }
        Err(_) => (None, None, None, html.to_owned()),
    };
    let date = date.or_else(|| date_in(ARTICLE_TIME.captures(html)?.get(1)?.as_str()));
    let options = htmd::options::Options {
        bullet_list_marker: htmd::options::BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Default::default()
    };
    // An address in mid-sentence would break every quote across it, so a link keeps only its words.
    let words_only = |handlers: &dyn htmd::element_handler::Handlers, element: &htmd::Element| {
        Some(handlers.walk_children(element.node, element.context))
    };
    let converter = htmd::HtmlToMarkdown::builder()
        .options(options)
        .skip_tags(vec![
            "script", "style", "nav", "noscript", "svg", "img", "head", "button",
        ])
        .add_handler(vec!["a"], words_only)
        .build();
    let markdown = converter.convert(&content)?;
    let heading = title
        .as_ref()
        .filter(|it| !it.is_empty() && !markdown.starts_with("# "))
        .map(|title| format!("# {title}\n\n"))
        .unwrap_or_default();
    Ok(Draft {
        title,
        author,
        date,
        ..Draft::of(heading + &markdown)
    })
}
