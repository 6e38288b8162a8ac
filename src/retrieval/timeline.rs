//! What was written when: all of a period, or all on one subject. Newest first.

use rustc_hash::FxHashSet;

use super::excerpt::TermWeights;
use super::{Filter, Question, Search, ranking};
use crate::analysis::{Wiki, dates};
use crate::base::{Lines, RelPath};
use crate::model::{PageFile, Source};

pub struct Timeline<'a> {
    pub events: Vec<Event<'a>>,
    /// The subject's terms. `None` for all of a period.
    pub term_weights: Option<TermWeights>,
    /// The files that speak of the subject and have no date, best first.
    pub undated: Vec<&'a RelPath>,
}

pub struct Event<'a> {
    /// `YYYY-MM-DD`.
    pub day: String,
    pub written: Written<'a>,
}

#[derive(Clone, Copy)]
pub enum Written<'a> {
    /// With its index in the page.
    Statement(&'a PageFile, usize),
    Page(&'a PageFile),
    /// Some or all lines of a document.
    Passage(&'a Source, Lines),
}

impl<'a> Timeline<'a> {
    pub fn of_subject(search: &Search<'a>, subject: &Question<'a>) -> Self {
        ranking::on_subject(search, subject).sorted()
    }

    /// The documents, pages and statements within `scope` whose days the filter accepts.
    pub fn of_period(wiki: &'a Wiki, filter: &Filter, scope: &RelPath) -> Self {
        let project = &wiki.project;
        let mut events = Vec::new();
        let mut add = |day: Option<String>, written| {
            if let Some(day) = day.filter(|day| filter.accepts_day(day)) {
                events.push(Event { day, written });
            }
        };
        for source in project.sources.values() {
            if !source.path.is_within(scope) {
                continue;
            }
            let Some(document) = source.document() else {
                continue;
            };
            if document.dated_sections.is_empty() {
                let all = Lines::new(1, source.line_count);
                add(document.date.clone(), Written::Passage(source, all));
            }
            for (lines, day) in &document.dated_sections {
                add(Some(day.clone()), Written::Passage(source, *lines));
            }
        }
        for file in project.content_pages() {
            if !file.path.is_within(scope) {
                continue;
            }
            add(dates::of_page(project, file), Written::Page(file));
            for checked in wiki.check(file).iter() {
                let day = dates::of_statement(project, checked);
                add(day, Written::Statement(file, checked.statement));
            }
        }
        let timeline = Self {
            events,
            term_weights: None,
            undated: Vec::new(),
        };
        timeline.sorted()
    }

    /// A digest often says the same on a document's summary and on its subject's page. The page's is enough.
    fn drop_copies(&mut self) {
        let statement = |event: &Event<'a>| match event.written {
            Written::Statement(file, index) => {
                let words = file.page.statements[index].said();
                Some((file.is_summary(), event.day.clone(), words))
            }
            _ => None,
        };
        let all: FxHashSet<_> = self.events.iter().filter_map(statement).collect();
        self.events.retain(|event| match statement(event) {
            Some((true, day, words)) => !all.contains(&(false, day, words)),
            _ => true,
        });
    }

    /// On one day, a statement stands before the passages that it was written from, and history last.
    fn sorted(mut self) -> Self {
        let kind = |event: &Event| match event.written {
            Written::Statement(file, index) if file.page.statements[index].is_history() => 2,
            Written::Passage(..) => 1,
            _ => 0,
        };
        self.drop_copies();
        self.events.sort_by(|a, b| {
            let by_kind = || kind(a).cmp(&kind(b));
            b.day.cmp(&a.day).then_with(by_kind)
        });
        self
    }
}
