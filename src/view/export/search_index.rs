//! What an exported site's script searches. Prose is taken from the drawn pages, so it holds nothing that they hide.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde::Serialize;

use crate::base::text::{one_line, pattern};
use crate::base::{RelPath, secrets};
use crate::view::address::encoded;
use crate::view::context::View;
use crate::view::frame::Screen;
use crate::view::page::COMPILED_LABEL;

static BLOCK_START: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"<[^<>]* data-line="(\d+)"[^<>]*>"#));
static INLINE_TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<sup>.*?</sup>|</?(?:a|b|em|strong|code|mark|span)\b[^>]*>"));
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"<[^>]*>"));

#[derive(Default)]
pub struct SearchIndex(Vec<Entry>);

#[derive(Serialize)]
struct Entry {
    title: String,
    folder: String,
    href: String,
    /// Each paragraph or definition, with its line.
    blocks: Vec<(u32, String)>,
}

impl SearchIndex {
    pub fn add(&mut self, view: &View, path: &RelPath, file: &str, screen: &Screen) {
        if view.project.layout.is_page(path) && view.project.layout.is_reserved(path) {
            return;
        }
        let text = screen
            .body
            .rsplit_once("</article>")
            .map_or("", |(text, _)| text);
        let lines = BLOCK_START
            .captures_iter(text)
            .map(|found| found[1].parse().unwrap_or(1));
        let texts = BLOCK_START.split(text).skip(1).map(plain_text);
        let mut blocks: Vec<(u32, String)> = lines
            .zip(texts)
            .filter(|(_, text)| !text.is_empty())
            .collect();
        let page = view.project.pages.get(path);
        if page.is_some_and(|file| view.project.retirement(file).is_some()) {
            blocks
                .iter_mut()
                .for_each(|(_, text)| text.insert_str(0, "STALE "));
        }
        for symbol in view
            .project
            .source(path.as_str())
            .iter()
            .flat_map(|source| source.symbols())
        {
            let definition = symbol.definition;
            blocks.push((
                definition.line,
                format!("{}: {}", definition.qualified, definition.signature),
            ));
        }
        self.0.push(Entry {
            title: secrets::mask(&screen.title).into_owned(),
            folder: path.folder_str().to_owned(),
            href: encoded(file),
            blocks,
        });
    }

    pub fn into_json(mut self) -> Result<String> {
        self.0.sort_by(|a, b| a.href.cmp(&b.href));
        Ok(serde_json::to_string(&self.0)?)
    }
}

fn plain_text(html: &str) -> String {
    let html = html.replace(COMPILED_LABEL, "");
    let text = one_line(&TAG.replace_all(&INLINE_TAG.replace_all(&html, ""), " "));
    let entities = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&amp;", "&"),
    ];
    entities.iter().fold(text, |text, (entity, character)| {
        text.replace(entity, character)
    })
}
