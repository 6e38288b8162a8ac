//! Statements that are shown apart from their page. Answers, hooks and the viewer all get the marks here.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::history;
use super::marks::DriftMarks;
use super::shown::{self, note};
use crate::analysis::{Wiki, dates, newer};
use crate::base::RelPath;
use crate::base::text::clip;
use crate::evidence::{Check, CheckedStatement};
use crate::model::PageFile;

const MAX_WORDS_CHARS: usize = 1_000;
const MAX_PLACES: usize = 3;

/// Those of one page.
pub struct Statements<'a> {
    wiki: &'a Wiki,
    pub file: &'a PageFile,
    checks: Arc<[CheckedStatement]>,
    overruled: Vec<(usize, String)>,
    /// It may read history, and so waits until an uncited statement is shown.
    drift: OnceCell<DriftMarks>,
}

/// For a list of statements from several pages, so that each page is checked once.
#[derive(Default)]
pub struct StatementsByPage<'a>(FxHashMap<&'a RelPath, Statements<'a>>);

impl<'a> StatementsByPage<'a> {
    pub fn of(&mut self, wiki: &'a Wiki, file: &'a PageFile) -> &Statements<'a> {
        self.0
            .entry(&file.path)
            .or_insert_with(|| Statements::of(wiki, file))
    }
}

impl<'a> Statements<'a> {
    pub fn of(wiki: &'a Wiki, file: &'a PageFile) -> Self {
        Self {
            wiki,
            file,
            checks: wiki.check(file),
            overruled: history::superseded_elsewhere(wiki, file),
            drift: OnceCell::new(),
        }
    }

    /// `None` if it cites nothing.
    pub fn checked(&self, index: usize) -> Option<&CheckedStatement> {
        self.checks.iter().find(|it| it.statement == index)
    }

    /// Why it does not hold, whatever its citations say.
    pub fn falsity(&self, index: usize) -> Option<String> {
        if let Some(reason) = self.wiki.project.retirement(self.file) {
            return Some(format!("its page is {reason}"));
        }
        // `doc-drift` leaves cited words to their citations.
        if self.checked(index).is_none() {
            let find = || DriftMarks::of_names(self.wiki, self.file);
            let drift = self.drift.get_or_init(find);
            if let Some(reason) = drift.of_statement(&self.file.page, index) {
                return Some(reason);
            }
        }
        let overruled = self.overruled.iter().find(|(own, _)| *own == index);
        overruled.map(|(_, reason)| reason.clone())
    }

    /// All that stands before its words.
    pub fn marks(&self, index: usize) -> String {
        let falsity = self.falsity(index);
        let mut marks = match &falsity {
            Some(reason) => note("STALE", reason) + " ",
            None => String::new(),
        };
        let Some(checked) = self.checked(index) else {
            return marks;
        };
        let of_citations = shown::mark(checked);
        if !of_citations.is_empty() || self.file.page.statements[index].is_history() {
            return marks + &of_citations;
        }
        // A document's summary tells what was said on one day, and not what holds today.
        if self.file.is_summary()
            && let Some(day) = dates::of_statement(&self.wiki.project, checked)
        {
            marks += &(note("said on", &day) + " ");
        }
        if falsity.is_none()
            && let Some(news) = newer::later_news(self.wiki, self.file, checked)
        {
            marks += &(note("dated", &news) + " ");
        }
        marks
    }

    /// What follows its words where its evidence is not shown: its day, unless it says that itself.
    pub fn day_in_brackets(&self, index: usize) -> String {
        let statement = &self.file.page.statements[index];
        if self.file.is_summary() || statement.is_passing() || statement.is_history() {
            return String::new();
        }
        let checked = self.checked(index);
        let day = checked.and_then(|it| dates::of_statement(&self.wiki.project, it));
        day.map(|day| format!(" ({day})")).unwrap_or_default()
    }

    /// One statement on one line, with its marks and its evidence.
    pub fn line(&self, index: usize) -> String {
        let statement = self.file.page.statements.get(index);
        let words = clip(statement.map_or("", |it| &it.words), MAX_WORDS_CHARS);
        let line = self.marks(index) + &words;
        let Some(checked) = self.checked(index) else {
            return line;
        };
        let place = |check: &Check| {
            shown::place(&self.wiki.project, check)
                .unwrap_or_else(|| clip(&check.citation.shown(), 80))
        };
        let places = Vec::from_iter(checked.citations.iter().take(MAX_PLACES).map(place));
        format!("{line} ({})", places.join("; "))
    }
}
