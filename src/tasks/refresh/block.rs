//! The code block that a statement introduces. It has no citation of its own, yet may be what is false.

use rustc_hash::FxHashSet;

use super::Open;
use crate::analysis::Wiki;
use crate::base::text::{has_words, list, one_line};
use crate::evidence::Check;
use crate::tasks::material::start_of;

const MAX_LINES: u32 = 30;

/// Whether the cited code still has the block; and if not, the block and which of its lines are missing. `None` if there is no block.
pub fn with_verdict(wiki: &Wiki, open: &Open) -> Option<String> {
    let block = open.file.page.code_after(open.statement())?;
    let citations = open.checked.citations.iter();
    let code: String = citations
        .filter_map(|it| cited_code(wiki, it, &open.statement().words))
        .collect();
    let code: FxHashSet<String> = code.lines().map(plain).collect();
    let lost: Vec<usize> = (1..)
        .zip(block.lines())
        .filter(|(_, line)| has_words(line) && !code.contains(&plain(line)))
        .map(|(number, _)| number)
        .collect();
    if lost.is_empty() {
        return Some("Each line of its block is still in the cited code.".to_owned());
    }
    Some(format!(
        "{}\nLines of its block that are not in the cited code now: {}. Edit them if they are false.",
        start_of(block, MAX_LINES),
        list(lost, 10)
    ))
}

/// Docs may show a command with a prompt or without.
fn plain(line: &str) -> String {
    one_line(line.trim_start().trim_start_matches("$ "))
}

/// The cited definition as it is now, even if only a line of it is quoted; or else the file.
fn cited_code(wiki: &Wiki, check: &Check, words: &str) -> Option<String> {
    let mut successor = None;
    if check.may_have_moved(&wiki.project) {
        successor = wiki.checker.successor(&wiki.project, check, words, true);
    }
    let moved = successor.as_ref().or(check.now.as_ref());
    let moved = moved.or(check.namesake.as_ref());
    let target = moved.unwrap_or(&check.citation.target);
    let source = wiki.project.source(target.path()?.as_str())?;
    let text = wiki.project.text(source)?;
    let Some(symbol) = target.symbol() else {
        return Some(format!("{text}\n"));
    };
    let definitions = source.outline()?.named(symbol).into_iter();
    let lines = definitions.flat_map(|definition| definition.lines.of(&text));
    let code: String = lines.map(|(_, line)| format!("{line}\n")).collect();
    Some(code)
}
