//! Selects pages by their frontmatter, and documents and statements by their dates.

use std::cmp::Ordering;

use anyhow::{Result, bail, ensure};

use super::Period;
use crate::analysis::{Wiki, dates};
use crate::base::RelPath;
use crate::model::PageFile;
use crate::page::{frontmatter, markup};

/// Conditions that must all hold, such as `type:decision date>=2026-01`.
#[derive(Default)]
pub struct Filter(Vec<Condition>);

struct Condition {
    key: String,
    operator: Operator,
    value: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Equal,
    AtLeast,
    AtMost,
}

const DATE: &str = "date";
const OPERATORS: [(&str, Operator); 3] = [
    (":", Operator::Equal),
    (">=", Operator::AtLeast),
    ("<=", Operator::AtMost),
];

impl Filter {
    pub fn parse(text: &str) -> Result<Self> {
        ensure!(
            text.matches('"').count().is_multiple_of(2),
            "the filter has an unclosed quote: write key:\"two words\""
        );
        let conditions: Result<Vec<Condition>> = split_outside_quotes(text)
            .into_iter()
            .map(Condition::parse)
            .collect();
        conditions.map(Self)
    }

    /// With the further condition of being dated within `period`.
    pub fn within(mut self, period: Period) -> Self {
        let ends = [
            (Operator::AtLeast, period.first),
            (Operator::AtMost, period.last),
        ];
        for (operator, day) in ends {
            self.0.extend(day.map(|day| Condition {
                key: DATE.to_owned(),
                operator,
                value: day.to_string(),
            }));
        }
        self
    }

    /// Only then can it accept a document, which has no other property.
    pub fn is_on_dates_only(&self) -> bool {
        self.0.iter().all(Condition::is_date)
    }

    pub fn accepts_day(&self, day: &str) -> bool {
        let mut on_dates = self.0.iter().filter(|condition| condition.is_date());
        on_dates.all(|condition| condition.holds_for(day))
    }

    /// Whether it accepts the page as a whole.
    pub fn accepts(&self, wiki: &Wiki, file: &PageFile) -> bool {
        self.0
            .iter()
            .all(|condition| condition.holds_for_page(wiki, file))
    }

    /// Whether it accepts the statement at `index` of a page that it accepts some of.
    pub fn accepts_statement(&self, wiki: &Wiki, file: &PageFile, index: usize) -> bool {
        if !self.0.iter().any(Condition::is_date) {
            return true;
        }
        match dates::of_statement_or_page(wiki, file, index) {
            Some(day) => self.accepts_day(&day),
            None => self.accepts(wiki, file),
        }
    }

    /// Whether it accepts a page or one of its statements, or a document or one of its entries.
    pub fn accepts_any_of(&self, wiki: &Wiki, path: &RelPath) -> bool {
        let project = &wiki.project;
        if let Some(document) = project
            .sources
            .get(path)
            .and_then(|source| source.document())
        {
            let entries = document.dated_sections.iter().map(|(_, day)| day);
            let mut days = document.date.iter().chain(entries);
            return self.is_on_dates_only() && days.any(|day| self.accepts_day(day));
        }
        let Some(file) = project.pages.get(path) else {
            return false;
        };
        if self.accepts(wiki, file) {
            return true;
        }
        let mut others = self.0.iter().filter(|condition| !condition.is_date());
        others.all(|condition| condition.holds_for_page(wiki, file))
            && wiki.check(file).iter().any(|checked| {
                dates::of_statement(project, checked).is_some_and(|day| self.accepts_day(&day))
            })
    }

    /// Each key that is compared by size, with the page's values for it.
    pub fn compared_values(&self, wiki: &Wiki, file: &PageFile) -> Vec<(&str, Vec<String>)> {
        let compared = self
            .0
            .iter()
            .filter(|condition| condition.operator != Operator::Equal);
        compared
            .map(|condition| (condition.key.as_str(), condition.values(wiki, file)))
            .collect()
    }
}

fn split_outside_quotes(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut start = 0;
    let mut is_quoted = false;
    for (offset, c) in text.char_indices() {
        if c == '"' {
            is_quoted = !is_quoted;
        } else if c.is_whitespace() && !is_quoted {
            words.push(&text[start..offset]);
            start = offset + c.len_utf8();
        }
    }
    words.push(&text[start..]);
    words.retain(|word| !word.is_empty());
    words
}

/// `#Tag` and `[[Tag]]` both give `tag`.
fn normalized(value: &str) -> String {
    markup::folded(value.trim_start_matches(['#', '[']).trim_end_matches(']'))
}

impl Condition {
    fn parse(word: &str) -> Result<Self> {
        // The first operator counts, since a value may hold another: `date>=2026-01-01T10:00`.
        let first = OPERATORS
            .iter()
            .filter_map(|&(sign, operator)| Some((word.split_once(sign)?, operator)))
            .min_by_key(|((key, _), _)| key.len());
        match first {
            Some(((key, value), operator)) if !key.is_empty() && !value.is_empty() => Ok(Self {
                key: markup::folded(key.trim_matches('"')),
                operator,
                value: normalized(value.trim_matches('"')),
            }),
            _ => bail!("`{word}` is no filter: write key:value, key>=value or key<=value"),
        }
    }

    fn is_date(&self) -> bool {
        self.key == DATE
    }

    fn holds_for_page(&self, wiki: &Wiki, file: &PageFile) -> bool {
        let values = self.values(wiki, file);
        values
            .iter()
            .any(|value| self.holds_for(&normalized(value)))
    }

    fn is_tag(&self) -> bool {
        matches!(self.key.as_str(), "tag" | "tags")
    }

    /// The page's values for the key or its plural.
    fn values(&self, wiki: &Wiki, file: &PageFile) -> Vec<String> {
        let (key, inner_key) = self.key.split_once('.').unwrap_or((&self.key, ""));
        let mut values = Vec::new();
        for (name, value) in &file.page.frontmatter.fields {
            if matches!(
                markup::folded(name).strip_prefix(key),
                Some("" | "s" | "es")
            ) {
                let value = if inner_key.is_empty() {
                    value
                } else {
                    &value[inner_key]
                };
                values.extend(frontmatter::values(value));
            }
        }
        if self.is_date() && values.is_empty() {
            values.extend(dates::of_page(&wiki.project, file));
        }
        if !self.is_tag() {
            return values;
        }
        let listed = values.iter().flat_map(|value| value.split([',', ' ']));
        listed.chain(inline_tags(file)).map(str::to_owned).collect()
    }

    fn holds_for(&self, value: &str) -> bool {
        if self.is_tag() && value.starts_with(&format!("{}/", self.value)) {
            return true;
        }
        match self.compare(value) {
            Ordering::Equal => true,
            Ordering::Greater => self.operator == Operator::AtLeast,
            Ordering::Less => self.operator == Operator::AtMost,
        }
    }

    /// How a page's value compares with the condition's.
    fn compare(&self, value: &str) -> Ordering {
        if let (Ok(number), Ok(wanted)) = (value.parse::<f64>(), self.value.parse::<f64>())
            && let Some(order) = number.partial_cmp(&wanted)
        {
            return order;
        }
        let is_date = value.starts_with(|c: char| c.is_ascii_digit())
            && value.as_bytes().get(4) == Some(&b'-');
        if is_date && self.value.len() >= 4 {
            // A day is in its month and its year, so only as much of it counts as the condition gives.
            return value
                .get(..self.value.len())
                .unwrap_or(value)
                .cmp(&self.value);
        }
        value.cmp(&self.value)
    }
}

fn inline_tags(file: &PageFile) -> impl Iterator<Item = &str> {
    file.page
        .statements
        .iter()
        .flat_map(|statement| statement.words.split(' '))
        .filter(|word| word.starts_with('#'))
        .map(|word| word.trim_end_matches(['.', ',']))
}
