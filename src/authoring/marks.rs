//! The marks on text that `doc-drift` finds false, and on the stale statements of a wiki below the root.

use std::sync::Arc;

use super::shown::note;
use super::{history, nested};
use crate::analysis::Wiki;
use crate::base::text::one_line;
use crate::base::{Fences, Lines, RelPath, tokens};
use crate::drift::{self, Doc, Drift, Effort};
use crate::model::{PageFile, Symbol};
use crate::page::Page;

const MAX_SENTENCE_LINES: u32 = 5;

/// Those of one file. A file that is no doc has none.
#[derive(Default)]
pub struct DriftMarks {
    found: Vec<Drift>,
    stale_statements: Vec<(Lines, String)>,
    /// Of a document's summary, by the index of the statement.
    overruled: Vec<(usize, String)>,
    /// Of a source in which something was found.
    text: Arc<str>,
}

impl DriftMarks {
    pub fn of(wiki: &Wiki, path: &RelPath) -> Self {
        let mut marks = Self::of_doc(wiki, Doc::at(&wiki.project, path).ok());
        marks.stale_statements = nested::stale_statements(wiki, path);
        marks
            .stale_statements
            .extend(history::superseded_lines(wiki, path));
        if !marks.found.is_empty() {
            marks.text = wiki.project.text_at(path.as_str()).unwrap_or_default();
        }
        marks
    }

    /// `file` need not be saved.
    pub fn of_page(wiki: &Wiki, file: &PageFile) -> Self {
        let mut marks = Self::of_names(wiki, file);
        marks.overruled = history::superseded_elsewhere(wiki, file);
        marks
    }

    /// Only what `doc-drift` finds in a page.
    pub(super) fn of_names(wiki: &Wiki, file: &PageFile) -> Self {
        Self::of_doc(wiki, Doc::of_page(&wiki.project, file).ok())
    }

    fn of_doc(wiki: &Wiki, doc: Option<Doc>) -> Self {
        let is_enabled = drift::is_enabled(&wiki.project.layout);
        let doc = if is_enabled { doc } else { None };
        let checked = wiki
            .drift
            .check(&wiki.project, doc.as_slice(), Effort::Quick);
        Self {
            found: checked.found,
            ..Self::default()
        }
    }

    /// Why a line of a source is false.
    pub fn of_line(&self, number: u32) -> Option<String> {
        let drift = || reasons(self.found.iter().filter(|drift| drift.line == number));
        self.of_statements_on(number).or_else(drift)
    }

    fn of_statements_on(&self, number: u32) -> Option<String> {
        let statements = self.stale_statements.iter();
        let on_line = statements.filter(|(lines, _)| lines.contains(number));
        let reasons: Vec<&str> = on_line.map(|(_, reason)| reason.as_str()).collect();
        (!reasons.is_empty()).then(|| reasons.join("; "))
    }

    /// Why a statement of a page is false.
    pub fn of_statement(&self, page: &Page, index: usize) -> Option<String> {
        let found = self.found.iter();
        let overruled = self.overruled.iter().find(|(own, _)| *own == index);
        reasons(found.filter(|drift| statement_of(page, drift) == Some(index)))
            .or_else(|| overruled.map(|(_, reason)| reason.clone()))
    }

    /// What follows a line of a source, so that the line itself stays as it is in the file.
    pub fn after_line(&self, number: u32) -> String {
        trailing_mark(self.of_line(number))
    }

    /// The same for a row of an excerpt: a line, or a sentence that starts on it and may run on.
    pub fn after_row(&self, number: u32, row: &str) -> String {
        trailing_mark(self.of_row(number, row))
    }

    /// Why such a row is false.
    pub fn of_row(&self, number: u32, row: &str) -> Option<String> {
        if let Some(reasons) = self.of_statements_on(number) {
            return Some(reasons);
        }
        let near = Lines::new(number, number + MAX_SENTENCE_LINES);
        let mut found: Vec<&Drift> = self
            .found
            .iter()
            .filter(|drift| near.contains(drift.line))
            .collect();
        if found.is_empty() {
            return None;
        }
        let is_whole_line = Lines::one(number)
            .of(&self.text)
            .any(|(_, line)| one_line(line) == one_line(row));
        if is_whole_line {
            return self.of_line(number);
        }
        let dotted = Symbol::dotted_name(&row.replace("\\_", "_"));
        found.retain(|drift| row.contains(&drift.name) || dotted.contains(&drift.name));
        reasons(found.into_iter())
    }

    /// What stands before a statement of a page.
    pub(super) fn before_statement(&self, page: &Page, index: usize) -> String {
        let reasons = self.of_statement(page, index);
        reasons.map_or_else(String::new, |reasons| note("STALE", &reasons) + " ")
    }

    /// The tokens that the marks of these lines take.
    pub fn cost(&self, lines: Lines) -> usize {
        let inside = self.found.iter().filter(|drift| lines.contains(drift.line));
        let statements = self.stale_statements.iter();
        let stale = statements.filter(|(stale, _)| stale.overlaps(lines));
        let reasons = inside
            .map(Drift::reason)
            .chain(stale.map(|(_, reason)| reason.clone()));
        reasons.map(|reason| tokens::estimate(&reason) + 4).sum()
    }
}

fn reasons<'a>(found: impl Iterator<Item = &'a Drift>) -> Option<String> {
    let mut reasons: Vec<String> = found.map(Drift::reason).collect();
    reasons.dedup();
    (!reasons.is_empty()).then(|| reasons.join("; "))
}

fn trailing_mark(reasons: Option<String>) -> String {
    reasons.map_or_else(String::new, |reasons| {
        format!(" {}", note("STALE", &reasons))
    })
}

/// An answer without what it marks as stale. A mark that ends a line is about that line of a source. Any other
/// is about what follows it, which may run on to the end of its paragraph, list item or diagram.
pub fn without_stale(answer: &str) -> String {
    let mut kept = Vec::new();
    let mut lines = answer.lines().peekable();
    while let Some(line) = lines.next() {
        let Some((before, marked)) = line.split_once("{STALE: ") else {
            kept.push(line);
            continue;
        };
        let ends_line = marked
            .split_once('}')
            .is_some_and(|(_, rest)| rest.is_empty());
        if ends_line && !before.trim().is_empty() {
            continue;
        }
        kept.push(before);
        let mut fences = Fences::of_markdown();
        let mut runs_on =
            |next: &&str| fences.is_code(next) || !(next.is_empty() || next.starts_with("- "));
        while lines.next_if(&mut runs_on).is_some() {}
    }
    kept.join("\n")
}

/// The statement that has the name. A mark in code could not be told from the code, so for a name in a block or a
/// heading it is the statement before, or else the first.
fn statement_of(page: &Page, drift: &Drift) -> Option<usize> {
    let statements = &page.statements;
    let end = statements.partition_point(|statement| page.line(statement.span.start) <= drift.line);
    let mut on_line = (0..end).rev().take_while(|&index| {
        page.line_index
            .lines(&statements[index].span)
            .contains(drift.line)
    });
    let naming =
        on_line.find(|&index| page.text[statements[index].span.clone()].contains(&drift.name));
    naming.or((!statements.is_empty()).then(|| end.saturating_sub(1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_marked_goes_on_whichever_side_its_mark_stands() {
        let mark = note("STALE", "it is gone");
        let trailing = trailing_mark(Some("it is gone".to_owned()));
        for (answer, kept) in [
            (format!("1 a\n2 false{trailing}\n3 b"), "1 a\n3 b"),
            (
                format!("- x.md:2 false{trailing}\n- x.md:3 b"),
                "- x.md:3 b",
            ),
            (format!("A. {mark} False\nstill.\n\nB."), "A. \n\nB."),
            (format!("- {mark} False.\n- B."), "- \n- B."),
            (format!("{mark}\n```mermaid\na\n\nb\n```\n\nB."), "\n\nB."),
        ] {
            assert_eq!(without_stale(&answer), kept);
        }
    }
}
