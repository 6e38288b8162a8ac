//! Web pages: the article, without menus.

use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use dom_smoothie::{Config, Readability, ReadabilityError};
use htmd::element_handler::{HandlerResult, Handlers};
use htmd::options::{BulletListMarker, Options};
use htmd::{Element, HtmlToMarkdown};
use regex::{Captures, Regex};

use super::{Clues, Draft, html_tables, raised};
use crate::base::dates::{self, Written};
use crate::base::text::pattern;

const MAX_ELEMENTS: usize = 200_000;
/// Finding the article takes time by the square of the depth.
const MAX_DEPTH: usize = 512;

static PREFORMATTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?is)<pre[ >].*?</pre>"));
static ARTICLE_TIME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?is)<article[ >].*?(?:<time [^>]*datetime="([^"]+)"|</article>)"#)
});
/// The tags of the elements that hold others, and that no page leaves open.
static CONTAINER_TAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i-u)</?(?:div|section|article|aside|blockquote|table|ul|ol|dl|details)[\s>]")
});
static LINE_BREAK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)<br ?/?>"));

/// The main content of a page.
#[derive(Default)]
struct Article {
    title: Option<String>,
    author: Option<String>,
    date: Option<Written>,
    html: String,
}

pub fn is_html(text: &str, extension: &str) -> bool {
    let text = text.trim_start();
    let head = text[..text.floor_char_boundary(2_000)].to_ascii_lowercase();
    let opens_as_html = head.starts_with('<')
        && ["<!doctype html", "<html", "<head>", "<body"]
            .iter()
            .any(|tag| head.contains(tag));
    opens_as_html || (matches!(extension, "html" | "htm" | "xhtml") && text.contains("</"))
}

pub fn read(text: &str, extension: &str) -> Option<Result<Draft>> {
    if !is_html(text, extension) {
        return None;
    }
    Some(convert(text))
}

/// All of some HTML, such as a mail's, which has no menus to leave out.
pub fn fragment_to_markdown(html: &str) -> Result<String> {
    ensure_shallow(html)?;
    to_markdown(html)
}

fn ensure_shallow(html: &str) -> Result<()> {
    let mut depth = 0_usize;
    for tag in CONTAINER_TAG.find_iter(html) {
        depth = if tag.as_str().starts_with("</") {
            depth.saturating_sub(1)
        } else {
            depth + 1
        };
        ensure!(
            depth <= MAX_DEPTH,
            "its elements are nested over {MAX_DEPTH} deep, which is the limit: save the article alone"
        );
    }
    Ok(())
}

fn convert(html: &str) -> Result<Draft> {
    ensure_shallow(html)?;
    // Readability turns `<br><br>` into a paragraph even inside `<pre>`, and the code after it
    // would then be escaped as prose.
    let html = PREFORMATTED.replace_all(html, |code: &Captures| {
        LINE_BREAK.replace_all(&code[0], "\n").into_owned()
    });
    let article = extract_article(&html)?;
    let mut markdown = to_markdown(&article.html)?;
    if let Some(title) = &article.title
        && !title.is_empty()
        && !markdown.starts_with("# ")
    {
        markdown = format!("# {title}\n\n{markdown}");
    }
    Ok(Draft {
        title: article.title,
        author: article.author,
        dates: Clues {
            stated: article.date.or_else(|| date_in_time_element(&html)),
            saved: None,
        },
        ..Draft::from_markdown(markdown)
    })
}

/// Where Readability finds no article, the whole page is taken for one.
fn extract_article(html: &str) -> Result<Article> {
    let config = Config {
        max_elements_to_parse: MAX_ELEMENTS,
        ..Config::default()
    };
    let parsed = Readability::new(html, None, Some(config)).and_then(|mut page| {
        // Readability would drop `<dt class="subheader">` as clutter, yet keep its definition.
        page.doc.select("dt").remove_attrs(&["class", "id"]);
        page.parse()
    });
    match parsed {
        Ok(article) => Ok(Article {
            title: Some(article.title),
            author: article.byline,
            date: article.published_time.as_deref().and_then(dates::first),
            html: article.content.to_string(),
        }),
        Err(ReadabilityError::TooManyElements(..)) => {
            bail!("it has over {MAX_ELEMENTS} elements, which is the limit: save the article alone")
        }
        Err(_) => Ok(Article {
            html: html.to_owned(),
            ..Article::default()
        }),
    }
}

fn date_in_time_element(html: &str) -> Option<Written> {
    let datetime = ARTICLE_TIME.captures(html)?.get(1)?;
    dates::first(datetime.as_str())
}

fn to_markdown(html: &str) -> Result<String> {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    // A URL in mid-sentence would break every quote across it, so a link keeps only its text.
    let text_only = |handlers: &dyn Handlers, element: &Element| {
        Some(handlers.walk_children(element.node, element.context))
    };
    let struck_out = |handlers: &dyn Handlers, element: &Element| {
        let text = handlers.walk_children_content(element.node, element.context);
        let words = text.trim();
        Some(HandlerResult::from(match words {
            "" => text.clone(),
            _ => text.replacen(words, &format!("~~{words}~~"), 1),
        }))
    };
    let superscript = |handlers: &dyn Handlers, element: &Element| {
        let text = handlers.walk_children_content(element.node, element.context);
        // A footnote's `[1]` stands apart by itself.
        let needs_mark = raised::needs_mark(&text) && !text.contains('[');
        Some(HandlerResult::from(if needs_mark {
            format!("^{text}")
        } else {
            text
        }))
    };
    let converter = HtmlToMarkdown::builder()
        .options(options)
        .skip_tags(vec![
            "script", "style", "nav", "noscript", "svg", "img", "head", "button",
        ])
        .add_handler(vec!["a"], text_only)
        .add_handler(vec!["del", "s", "strike"], struck_out)
        .add_handler(vec!["sup"], superscript)
        .build();
    Ok(converter.convert(html_tables::without_merged_cells(html))?)
}
