//! A statement with its status. Every screen shows a status through this file.

use super::address::Address;
use super::context::View;
use super::html::{escape, with_code};
use crate::analysis::conflicts::CALLOUT;
use crate::authoring::apart::Statements;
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

    fn around(&self, html: &str) -> String {
        format!(
            "<mark class=\"{}\"><b>{}</b> {html}</mark>",
            self.class, self.word
        )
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

/// Its words with their marks, and a link to it in its page.
pub fn found(view: &View, statements: &Statements, index: usize) -> String {
    let file = statements.file;
    let page = view.link(&address(file, index), &file.title());
    format!(
        "{} <span class=\"from\">{page}</span>",
        marked(view, statements, index)
    )
}

/// For a line that is itself a link, and may be cut short: its mark comes first, with no reason.
pub fn brief(view: &View, file: &PageFile, index: usize) -> String {
    let statements = Statements::of(view, file);
    let words = words(file, index);
    if statements.falsity(index).is_some() {
        return format!("{STALE} {words}");
    }
    match statements.checked(index).and_then(Flag::of) {
        Some(flag) => flag.around(&words),
        None => words,
    }
}

/// Its words, with all that a reader must know who does not see its page.
pub fn marked(view: &View, statements: &Statements, index: usize) -> String {
    let file = statements.file;
    let mut html = words(file, index);
    if let Some(checked) = statements.checked(index)
        && let Some(flag) = Flag::of(checked)
    {
        html = flag.around(&html) + &flag.why(view, file, checked);
    }
    html.extend(statements.falsity(index).map(|reason| drift_note(&reason)));
    html
}

fn words(file: &PageFile, index: usize) -> String {
    let statement = &file.page.statements[index];
    let words = file.page.visible_words(statement).replace("**", "");
    let html = with_code(&words.replace(CALLOUT, "Contradiction:"));
    if statement.is_history() {
        return format!("<mark class=\"past\">{PAST}{html}</mark>");
    }
    html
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
