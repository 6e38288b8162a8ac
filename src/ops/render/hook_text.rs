//! What hooks say. Their own words state facts, and all of a repository's text stands in a fence.

use crate::analysis::Wiki;
use crate::authoring::apart::Statements;
use crate::authoring::shown;
use crate::base::text::{clip, count, fenced, one_line};
use crate::base::{secrets, tokens};
use crate::drift::Drift;
use crate::model::Project;

/// Starts all that a hook says.
pub const SIGNATURE: &str = "wikic: ";
/// Claude Code takes 10,000 characters, and Codex 2,500 tokens, which it counts as four bytes each.
const MAX_BYTES: usize = 9_800;
const MAX_TOKENS: usize = 2_400;
/// What the sentences and the fence around a quotation may take.
const FRAME_BYTES: usize = 700;
const FRAME_TOKENS: usize = 100;
const STALE_LIST_TOKENS: usize = 1_000;
const MAX_DOC_LINE_CHARS: usize = 200;
/// The starts of the tags in which clients wrap a hook's text, or their own.
const CLIENT_TAGS: [&str; 4] = [
    "system-reminder",
    "system_reminder",
    "hook_context",
    "hook_prompt",
];

const HOW_TO_MEND: &str = "One call of wikic's `ingest` mends a statement, given its `page`, its `base` and its words as `old`: \
    action `edit` with new words as `content`, which keep the citations, or action `confirm` if it still holds. \
    To cite other evidence, end `content` with a line `[^new]: path#Symbol`.";

pub fn index(index: &str) -> String {
    quoted("the root index of this project's wiki", index)
}

/// An answer of `query`, and the statements that cite its files.
pub fn answer(lines: &[&str], statements: &[String]) -> String {
    let mut lines = lines.to_vec();
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    let mut text = lines.join("\n").trim().to_owned();
    if !statements.is_empty() {
        text = format!(
            "Written about these files:\n{}\n\n{text}",
            statements.join("\n")
        );
    }
    quoted(
        "what `query` finds for this prompt in the working tree as it is now",
        &text,
    )
}

pub fn citing(statements: &[String], left_out: usize) -> String {
    let text = quoted(
        "written statements that cite what was just read",
        &statements.join("\n"),
    );
    if left_out == 0 {
        return text;
    }
    format!("{text}\n`read_page` of the file has {left_out} more.")
}

pub fn made_stale(statements: &[String], doc_lines: &[String]) -> Option<String> {
    stale_list("this edit made stale", statements, doc_lines)
}

pub fn left_stale(statements: &[String], doc_lines: &[String]) -> Option<String> {
    stale_list(
        "this conversation's edits have left stale",
        statements,
        doc_lines,
    )
}

/// Each line once, with its own words, so that it can be edited without being read first.
pub fn doc_lines(project: &Project, found: &[Drift]) -> Vec<String> {
    let mut lines = Vec::new();
    for in_doc in found.chunk_by(|a, b| a.path == b.path) {
        let path = &in_doc[0].path;
        let source_text = project.text_at(path.as_str());
        let page_text = project.pages.get(path).map(|file| file.page.text.as_str());
        let text = source_text.as_deref().or(page_text).unwrap_or_default();
        let text: Vec<&str> = text.lines().collect();
        for in_line in in_doc.chunk_by(|a, b| a.line == b.line) {
            let number = in_line[0].line;
            let words = text.get((number as usize).saturating_sub(1)).unwrap_or(&"");
            let reasons: Vec<String> = in_line.iter().map(Drift::reason).collect();
            lines.push(format!(
                "- {path}:{number}: {{STALE: {}}} {}",
                reasons.join("; "),
                clip(&secrets::mask(words.trim()), MAX_DOC_LINE_CHARS)
            ));
        }
    }
    lines
}

pub fn statement(project: &Project, statements: &Statements, index: usize) -> String {
    let page = project.layout.page_name(&statements.file.path);
    format!("- {page}: {}", one_line(&statements.line(index)))
}

/// With a revision of its own, which holds whatever becomes of the rest of its page.
pub fn statement_to_mend(wiki: &Wiki, statements: &Statements, index: usize) -> String {
    let file = statements.file;
    let span = file.page.statements[index].span.clone();
    format!(
        "- page {}, base {}: {}",
        wiki.project.layout.page_name(&file.path),
        shown::revision(wiki, file, span),
        one_line(&statements.line(index))
    )
}

/// The tokens that are left for a quotation after these parts.
pub fn room_after(parts: &[String]) -> usize {
    let spent: usize = parts.iter().map(|part| tokens::estimate(part)).sum();
    MAX_TOKENS.saturating_sub(spent + FRAME_TOKENS)
}

pub fn how_many_fit(lines: &[String], room: usize) -> usize {
    let mut spent = 0;
    let fits = |line: &&String| {
        spent += tokens::estimate(line) + 1;
        spent <= room
    };
    lines.iter().take_while(fits).count()
}

/// The parts as one text that every client takes whole. The first always fits.
pub fn joined(parts: &[String]) -> String {
    let mut text = String::new();
    for part in parts {
        if text.len() + part.len() < MAX_BYTES {
            text = format!("{text}{part}\n");
        }
    }
    text.trim_end().to_owned()
}

/// `None` if both lists are empty.
fn stale_list(cause: &str, statements: &[String], doc_lines: &[String]) -> Option<String> {
    let kinds = [(statements, "written statement"), (doc_lines, "doc line")];
    let kinds: Vec<_> = kinds
        .iter()
        .filter(|(lines, _)| !lines.is_empty())
        .collect();
    if kinds.is_empty() {
        return None;
    }
    let mut counts = Vec::new();
    let mut shown = Vec::new();
    for (lines, noun) in &kinds {
        counts.push(count(lines.len(), noun));
        shown.extend_from_slice(&lines[..how_many_fit(lines, STALE_LIST_TOKENS / kinds.len())]);
    }
    let subject = format!("{} that {cause}", counts.join(" and "));
    let mut text = quoted(&subject, &shown.join("\n"));
    let left_out = statements.len() + doc_lines.len() - shown.len();
    if left_out > 0 {
        text += &format!("\n`lint` lists the other {left_out}.");
    }
    if !statements.is_empty() {
        text += &format!("\n{HOW_TO_MEND}");
    }
    Some(text)
}

fn quoted(subject: &str, text: &str) -> String {
    let mut text = secrets::mask(text).into_owned();
    for tag in CLIENT_TAGS {
        text = text.replace(&format!("<{tag}"), &format!("&lt;{tag}"));
        text = text.replace(&format!("</{tag}"), &format!("&lt;/{tag}"));
    }
    // A long run of backticks makes both fences as long.
    let mut quotation = fenced("", &text);
    while quotation.len() > MAX_BYTES - FRAME_BYTES {
        let end = text.floor_char_boundary(text.len() * 9 / 10);
        text.truncate(text[..end].rfind('\n').unwrap_or(end));
        quotation = fenced("", &format!("{text}\n[cut]"));
    }
    format!("{SIGNATURE}{subject}, quoted from the repository:\n{quotation}")
}
