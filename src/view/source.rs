//! A source file or a document, with the cited lines marked.

use anyhow::{Context, Result};

use super::html::{code_block, escape, highlighted, list};
use super::overview;
use crate::base::Lines;
use crate::model::Source;
use crate::page::{Frontmatter, html};
use crate::snapshot::Snapshot;

/// Documents whose layout would be lost if they were read as markdown.
const PLAIN_TEXT: [&str; 4] = ["txt", "text", "rst", "org"];

pub fn show(snapshot: &Snapshot, source: &Source, cited: Option<Lines>) -> Result<String> {
    let text = snapshot.project.text(source).context("The file is being changed right now: try again.")?;
    let is_plain = PLAIN_TEXT.iter().any(|it| it.eq_ignore_ascii_case(source.path.extension()));
    let body = match (source.document(), source.outline()) {
        (Some(_), _) if !is_plain => rendered(&text, cited),
        (_, Some(_)) => numbered(&highlighted(&text), cited),
        _ => numbered(&escape(&text), cited),
    };
    let citing = snapshot.citing(source, None).into_iter().map(|(file, it)| overview::statement(snapshot, file, &it));
    Ok(list("Statements that cite it", citing) + &body)
}

fn rendered(markdown: &str, cited: Option<Lines>) -> String {
    let (head, body) = markdown.split_at(Frontmatter::parse(markdown).span.end);
    let end_of = |line: u32| {
        markdown.split_inclusive('\n').take(line as usize).map(str::len).sum::<usize>().saturating_sub(head.len())
    };
    let span = cited.map(|it| end_of(it.first.saturating_sub(1))..end_of(it.last));
    let head = if head.is_empty() { String::new() } else { numbered(&escape(head), cited) };
    format!("<article class=\"document\">{head}{}</article>", html::render(body, span, code_block))
}

fn numbered(html: &str, cited: Option<Lines>) -> String {
    let line = |(number, line): (u32, &str)| {
        let id = if cited.is_some_and(|it| it.first == number) { " id=\"cited\"" } else { "" };
        format!(
            "<span class=\"line{}\"{id}><i>{number}</i>{line}</span>",
            if cited.is_some_and(|it| it.contains(number)) { " cited" } else { "" }
        )
    };
    format!("<pre class=\"source\"><code>{}</code></pre>", (1..).zip(html.lines()).map(line).collect::<String>())
}
