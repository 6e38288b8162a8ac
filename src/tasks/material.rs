//! Pieces of material that several kinds of task show. A source's text always stands inside a
//! fence that it cannot close.

use crate::analysis::{Wiki, overlap};
use crate::authoring::apart::Statements;
use crate::base::text::{clip, fenced, one_line};
use crate::base::{Lines, RelPath};
use crate::model::Commit;

const MAX_LINE_CHARS: usize = 2_000;
const MAX_RELATED_STATEMENTS: usize = 3;

/// Those lines of `text` in a fence, cut after `max_lines`.
pub fn excerpt(text: &str, lines: Lines, max_lines: u32) -> String {
    let mut shown = String::new();
    for (_, line) in lines.of(text).take(max_lines as usize) {
        shown += &clip(line, MAX_LINE_CHARS);
        shown.push('\n');
    }
    if lines.count() > max_lines {
        shown += &format!("… {} more lines", lines.count() - max_lines);
    }
    fenced("", &shown)
}

/// All of `text` in a fence, cut after `max_lines`.
pub fn start_of(text: &str, max_lines: u32) -> String {
    excerpt(text, Lines::new(1, text.lines().count() as u32), max_lines)
}

/// A piece for each page, other than `own_page`, that bears on `topic`, with its closest statements.
pub fn related_pages(wiki: &Wiki, topic: &str, own_page: &RelPath, limit: usize) -> Vec<String> {
    let project = &wiki.project;
    let mut pieces = Vec::new();
    for (file, statements) in overlap::related(project, topic, limit) {
        if file.path == *own_page {
            continue;
        }
        let shown = Statements::of(wiki, file);
        let mut piece = format!("Related page {}:", project.layout.page_name(&file.path));
        if statements.is_empty() {
            piece += " its title is named here, but none of its statements speaks of this.";
        }
        for &statement in statements.iter().take(MAX_RELATED_STATEMENTS) {
            let words = shown.line(statement);
            piece += &format!("\n- {words}");
        }
        pieces.push(piece);
    }
    pieces
}

/// A line that starts with the commit as it would be cited.
pub fn commit_line(commit: &Commit) -> String {
    format!(
        "git:{} {} {} {}\n",
        commit.short_id(),
        commit.date,
        commit.subject,
        clip(&one_line(&commit.body), 160)
    )
}
