//! What is known of a subject, by day, newest first.

use std::collections::BTreeMap;

use super::address::Address;
use super::context::View;
use super::html::{escape, list, quiet, section};
use super::results::Passage;
use super::uses::Room;
use super::{parts, statement};
use crate::analysis::dates;
use crate::authoring::apart::{Statements, StatementsByPage};
use crate::base::text::count;
use crate::evidence::CheckedStatement;
use crate::model::PageFile;
use crate::retrieval::excerpt::TermWeights;
use crate::retrieval::timeline::{Timeline, Written};

const MAX_EVENTS: usize = 100;
/// In tokens, for each passage.
const ALLOWANCE: usize = 130;

/// The HTML of each day.
type Days = BTreeMap<String, String>;

fn draw(days: Days) -> String {
    let day =
        |(day, html): (String, String)| format!("<time>{}</time><div>{html}</div>", escape(&day));
    list("timeline", days.into_iter().rev().map(day))
}

/// A page's statements, by the days of their evidence. Empty unless there are several such days.
pub fn of_page(view: &View, file: &PageFile, checks: &[CheckedStatement]) -> String {
    let statements = Statements::of(view, file);
    let mut days = Days::new();
    for checked in checks {
        if let Some(day) = dates::of_statement(&view.project, checked) {
            *days.entry(day).or_default() += &format!(
                "<p>{}</p>",
                statement::marked(view, &statements, checked.statement)
            );
        }
    }
    if days.len() < 2 {
        return String::new();
    }
    let mut html = draw(days);
    if view.site.is_none() {
        let whole = Address::Search(format!("timeline of {}", file.title()));
        html += &format!(
            "<p class=\"actions\">{}</p>",
            view.link(&whole, "With other pages and the documents")
        );
    }
    section("Timeline", &html)
}

/// The answer to a question about time.
pub fn of_answer(view: &View, timeline: &Timeline) -> String {
    if timeline.events.is_empty() {
        return "<p>Nothing found of those days.</p>".to_owned();
    }
    let no_subject = TermWeights::new([]);
    let weights = timeline.term_weights.as_ref().unwrap_or(&no_subject);
    let (shown, older) = timeline
        .events
        .split_at(timeline.events.len().min(MAX_EVENTS));
    let mut days = Days::new();
    let mut pages = StatementsByPage::default();
    for event in shown {
        *days.entry(event.day.clone()).or_default() += &match event.written {
            Written::Statement(file, index) => {
                format!(
                    "<p>{}</p>",
                    statement::found(view, pages.of(view, file), index)
                )
            }
            Written::Page(file) => format!("<p>{}</p>", parts::item(view, &file.path)),
            Written::Passage(source, lines) => {
                let passage = Passage::of_source(view, source, lines, None, weights, ALLOWANCE);
                passage.map(|it| it.draw(view)).unwrap_or_default()
            }
        };
    }
    let mut html = draw(days);
    if let Some(next) = older.first() {
        let rest = count(older.len(), "older item");
        html += &quiet(&format!(
            "For {rest}, add \"as of {}\" to the question.",
            next.day
        ));
    }
    let undated = timeline.undated.iter().map(|path| view.file_link(path));
    html + &section("Undated, on the same subject", &Room::Page.list(undated))
}
