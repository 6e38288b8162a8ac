//! What is known of a subject, by day, newest first.

use std::collections::BTreeMap;

use super::address::Address;
use super::context::View;
use super::html::{escape, list, section};
use super::words::Words;
use super::{answer, statement};
use crate::analysis::dates;
use crate::evidence::CheckedStatement;
use crate::model::PageFile;
use crate::ops::{Answer, QueryDetails};

/// The HTML of each day.
type Days = BTreeMap<String, String>;

fn draw(days: Days) -> String {
    let day =
        |(day, html): (String, String)| format!("<time>{}</time><div>{html}</div>", escape(&day));
    list("timeline", days.into_iter().rev().map(day))
}

/// A page's statements, by the days of their evidence. Empty unless there are several such days.
pub fn of_page(view: &View, file: &PageFile, checks: &[CheckedStatement]) -> String {
    let mut days = Days::new();
    for checked in checks {
        if let Some(day) = dates::of_statement(&view.project, checked) {
            *days.entry(day).or_default() +=
                &format!("<p>{}</p>", statement::marked(view, file, checked));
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

/// The answer to a question about time. Whatever it says besides its dated hits follows them.
pub fn of_answer(view: &View, found: &Answer<QueryDetails>, words: &Words) -> String {
    let mut days = Days::new();
    let mut rest = found.text.clone();
    for dated in &found.details.timeline {
        let text = &dated.hit.text;
        *days.entry(dated.date.clone()).or_default() +=
            &answer::draw(view, text.trim_start_matches("- "), words);
        rest = rest.replacen(text, "", 1);
    }
    draw(days) + &answer::draw(view, &rest.replace(":\n", ".\n"), words)
}
