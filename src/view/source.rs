//! A source file or a document, with the cited lines marked.

use anyhow::{Context, Result};

use super::html::{code_block, escape, highlighted, list};
use super::overview;
use crate::base::Lines;
use crate::document::Document;
use crate::model::Source;
use crate::page::{Frontmatter, html};
use crate::snapshot::Snapshot;

/// Documents whose layout would be lost if they were read as markdown.
const PLAIN_TEXT: [&str; 4] = ["txt", "text", "rst", "org"];

pub fn show(snapshot: &Snapshot, source: &Source, cited: Option<Lines>) -> Result<String> {
    let text = snapshot
        .project
        .text(source)
        .context("The file is being changed right now: try again.")?;
    let is_plain = PLAIN_TEXT
        .iter()
        .any(|it| it.eq_ignore_ascii_case(source.path.extension()));
    let body = match (source.document(), source.outline()) {
        (Some(document), _) if !is_plain => rendered(document, cited),
        (_, Some(_)) => Some(numbered(&highlighted(&text), cited)),
        _ => None,
    };
    let body = body.unwrap_or_else(|| numbered(&escape(&text), cited));
    let citing = snapshot
        .citing(source, None)
        .into_iter()
        .map(|(file, it)| overview::statement(snapshot, file, &it));
    Ok(list("Statements that cite it", citing) + &body)
}

/// `None` if the cited lines would not be seen, as in a comment.
fn rendered(document: &Document, cited: Option<Lines>) -> Option<String> {
    let markdown = &document.markdown;
    let starts: Vec<usize> = std::iter::once(0)
        .chain(markdown.match_indices('\n').map(|(at, _)| at + 1))
        .collect();
    let start = |line: u32| {
        starts
            .get((line as usize).saturating_sub(1))
            .copied()
            .unwrap_or(markdown.len())
    };
    let head = Frontmatter::parse(markdown).span.end;
    let divisions = document
        .divisions()
        .map(|(line, name)| (start(line).max(head), name));
    let cuts: Vec<(usize, &str)> = [(head, "")]
        .into_iter()
        .chain(divisions)
        .chain([(markdown.len(), "")])
        .collect();
    let mut html = if head == 0 {
        String::new()
    } else {
        numbered(&escape(&markdown[..head]), cited)
    };
    for (&(from, name), &(to, _)) in cuts.iter().zip(&cuts[1..]) {
        let span = cited.map(|it| {
            start(it.first).saturating_sub(from)..start(it.last + 1).saturating_sub(from)
        });
        html.extend(
            (!name.is_empty()).then(|| format!("<span class=\"label\">{}</span>", escape(name))),
        );
        html += &html::render(markdown.get(from..to)?, span, code_block);
    }
    (cited.is_none() || html.contains(" id=\"cited\">"))
        .then(|| format!("<article class=\"document\">{html}</article>"))
}

fn numbered(html: &str, cited: Option<Lines>) -> String {
    let line = |(number, line): (u32, &str)| {
        let id = if cited.is_some_and(|it| it.first == number) {
            " id=\"cited\""
        } else {
            ""
        };
        format!(
            "<span class=\"line{}\"{id}><i>{number}</i>{line}</span>",
            if cited.is_some_and(|it| it.contains(number)) {
                " cited"
            } else {
                ""
            }
        )
    };
    format!(
        "<pre class=\"source\"><code>{}</code></pre>",
        (1..).zip(html.lines()).map(line).collect::<String>()
    )
}
