//! A statement with its status. Every screen shows a status through this file.

use super::address::Address;
use super::context::View;
use super::html::{escape, with_code};
use crate::analysis::conflicts::CALLOUT;
use crate::evidence::{Check, CheckedStatement, Target};
use crate::model::PageFile;

pub const STALE: &str = "<b class=\"badge stale\">STALE</b>";
/// What stands before a statement that tells what held once.
pub const PAST: &str = "<b>PAST</b> ";

/// Why a statement must not be taken for current.
pub struct Flag {
    /// As the tools print it.
    pub word: &'static str,
    /// That of the mark on its text.
    pub class: &'static str,
    pub reason: String,
}

impl Flag {
    pub fn of(checked: &CheckedStatement) -> Option<Self> {
        let (word, class, reason) = if let Some(reason) = checked.staleness() {
            ("STALE", "stale", reason)
        } else if let Some(reason) = checked.caution() {
            ("CHECK", "check", reason)
        } else {
            ("unchecked", "unchecked", checked.doubt()?.to_owned())
        };
        Some(Self {
            word,
            class,
            reason,
        })
    }

    /// The reason, as a link to the evidence that caused it.
    pub fn why(&self, view: &View, file: &PageFile, checked: &CheckedStatement) -> String {
        let cited = checked.citations.iter().filter(|check| has_evidence(check));
        let worst = cited
            .rev()
            .max_by_key(|check| (check.status, !check.notes.is_empty()));
        let reason = escape(&self.reason);
        match worst.and_then(|check| view.href(&evidence(file, check))) {
            Some(href) => format!(
                " <a class=\"why {}\" href=\"{}\">{reason}</a>",
                self.class,
                escape(&href)
            ),
            None => format!(" <span class=\"why {}\">{reason}</span>", self.class),
        }
    }
}

/// Whether it cites something that can be shown, and is not a remark or someone's word.
pub fn has_evidence(check: &Check) -> bool {
    !matches!(
        check.citation.target,
        Target::Note(_) | Target::Web(_) | Target::User(_)
    )
}

pub fn evidence(file: &PageFile, check: &Check) -> Address {
    Address::Evidence {
        page: file.path.clone(),
        label: check.label.clone(),
    }
}

/// Where a statement stands in its page.
pub fn address(file: &PageFile, index: usize) -> Address {
    let span = &file.page.statements[index].span;
    Address::Lines(file.path.clone(), file.page.line_index.lines(span))
}

/// Its words with their mark, and a link to it in its page.
pub fn item(view: &View, file: &PageFile, checked: &CheckedStatement) -> String {
    let mut page = view.link(&address(file, checked.statement), &file.title());
    if let Some(reason) = view.project.retirement(file) {
        page += &format!(" {STALE} {}", escape(&reason));
    }
    format!(
        "{} <span class=\"from\">{page}</span>",
        marked(view, file, checked)
    )
}

/// Its words with their mark.
pub fn marked(view: &View, file: &PageFile, checked: &CheckedStatement) -> String {
    let statement = &file.page.statements[checked.statement];
    let words = with_code(
        &file
            .page
            .visible_words(statement)
            .replace("**", "")
            .replace(CALLOUT, "Contradiction:"),
    );
    match Flag::of(checked) {
        Some(flag) => format!(
            "<mark class=\"{}\"><b>{}</b> {words}</mark>{}",
            flag.class,
            flag.word,
            flag.why(view, file, checked)
        ),
        None if statement.is_history() => format!("<mark class=\"past\">{PAST}{words}</mark>"),
        None => words,
    }
}

/// What follows text that names something which is gone.
pub fn drift_note(reason: &str) -> String {
    format!(
        " <mark class=\"stale\"><b>STALE</b> {}</mark>",
        escape(reason)
    )
}

/// The banner of a page that no longer holds as a whole. Empty for any other.
pub fn retirement(view: &View, file: &PageFile) -> String {
    let Some(reason) = view.project.retirement(file) else {
        return String::new();
    };
    format!(
        "<p class=\"notice\">{STALE} This page is {}.</p>",
        escape(&reason)
    )
}

/// What follows a page's name if it, or some of its statements, are stale.
pub fn stale_badge(view: &View, file: &PageFile) -> String {
    match view.stale_count(file) {
        _ if view.project.retirement(file).is_some() => format!(" {STALE}"),
        0 => String::new(),
        count => format!(" <b class=\"badge stale\">{count} STALE</b>"),
    }
}
