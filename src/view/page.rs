//! A wiki page: its text, what changed under its stale statements, and what it is tied to.

use super::html::{escape, highlighted, link, list};
use super::{article, map};
use crate::evidence::CheckedStatement;
use crate::model::PageFile;
use crate::page::html;
use crate::snapshot::Snapshot;
use crate::tasks;

const MAX_CHANGES: usize = 20;

pub fn show(snapshot: &Snapshot, file: &PageFile) -> String {
    let checks = snapshot.check(file);
    let mut body = format!(
        "<article>{}</article>",
        article::render(snapshot, file, &checks)
    );
    let stale = checks.iter().filter(|checked| checked.status.is_stale());
    for checked in stale.take(MAX_CHANGES) {
        body += &change(snapshot, file, checked);
    }
    if let Some(component) = snapshot.components().of_page(&file.path) {
        let files = component.files.iter();
        body += &list(
            "Files",
            files.map(|(path, _)| link(path.as_str(), path.name(), "")),
        );
    }
    let layout = &snapshot.project.layout;
    let backlinks = snapshot.backlinks().linking_to(&file.path);
    body += &list(
        "Linked from",
        backlinks.map(|path| link(path.as_str(), layout.page_name(path), "")),
    );
    body + &map::neighbours(snapshot, file)
}

/// How the evidence of a stale statement changed.
fn change(snapshot: &Snapshot, file: &PageFile, checked: &CheckedStatement) -> String {
    let words = &file.page.statements[checked.statement].words;
    let markdown: String = checked
        .citations
        .iter()
        .filter(|check| check.status.is_stale())
        .map(|check| tasks::change(snapshot, check, words))
        .collect();
    format!(
        "<details open id=\"change-{}\"><summary>What changed under “{}”</summary>{}</details>",
        checked.statement,
        escape(words),
        html::render(&markdown, None, diff_or_code)
    )
}

fn diff_or_code(language: &str, text: &str) -> String {
    let code = if language == "diff" {
        text.lines().map(diff_line).collect()
    } else {
        highlighted(text)
    };
    format!("<pre><code>{code}</code></pre>")
}

fn diff_line(line: &str) -> String {
    let class = match line.chars().next() {
        Some('+') => "string",
        Some('-') => "removed",
        _ => "",
    };
    format!("<span class=\"{class}\">{}</span>\n", escape(line))
}
