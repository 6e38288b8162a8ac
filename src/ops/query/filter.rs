//! Selects pages by their frontmatter.

use std::cmp::Ordering;

use anyhow::{Context, Result, ensure};

use crate::model::PageFile;
use crate::page::{frontmatter, markup};

pub struct Filter(Vec<Condition>);

struct Condition {
    key: String,
    /// How a value must compare with `value`, besides being equal.
    or_else: Option<Ordering>,
    value: String,
}

impl Filter {
    pub fn parse(text: &str) -> Result<Self> {
        ensure!(
            text.matches('"').count().is_multiple_of(2),
            "the filter has an unclosed quote: write key:\"two words\""
        );
        let mut is_quoted = false;
        let words = text.split(|c: char| {
            is_quoted ^= c == '"';
            c.is_whitespace() && !is_quoted
        });
        let condition = |word: &str| {
            let signs = [
                (":", None),
                (">=", Some(Ordering::Greater)),
                ("<=", Some(Ordering::Less)),
            ];
            let found = signs
                .into_iter()
                .filter_map(|(sign, or_else)| Some((word.split_once(sign)?, or_else)))
                .min_by_key(|((key, _), _)| key.len());
            let ((key, value), or_else) = found
                .filter(|((key, value), _)| !key.is_empty() && !value.is_empty())
                .with_context(|| {
                    format!("`{word}` is no filter: write key:value, key>=value or key<=value")
                })?;
            Ok(Condition {
                key: markup::folded(key.trim_matches('"')),
                or_else,
                value: plain(value.trim_matches('"')),
            })
        };
        words
            .filter(|word| !word.is_empty())
            .map(condition)
            .collect::<Result<_>>()
            .map(Self)
    }

    pub fn accepts(&self, file: &PageFile) -> bool {
        self.0.iter().all(|condition| {
            condition
                .values(file)
                .iter()
                .any(|value| condition.holds_for(&plain(value)))
        })
    }

    /// The page's values for the keys that were compared.
    pub fn shown(&self, file: &PageFile) -> String {
        self.0
            .iter()
            .filter(|it| it.or_else.is_some())
            .map(|it| format!(" ({} {})", it.key, it.values(file).join(", ")))
            .collect()
    }
}

/// As a tag or a link is meant: without its marks.
fn plain(value: &str) -> String {
    markup::folded(value.trim_start_matches(['#', '[']).trim_end_matches(']'))
}

impl Condition {
    fn is_tag(&self) -> bool {
        matches!(self.key.as_str(), "tag" | "tags")
    }

    fn values(&self, file: &PageFile) -> Vec<String> {
        let (key, inner) = self.key.split_once('.').unwrap_or((&self.key, ""));
        let is_meant = |name: &str| {
            [key, &format!("{key}s"), &format!("{key}es")].contains(&markup::folded(name).as_str())
        };
        let fields = file
            .page
            .frontmatter
            .fields
            .iter()
            .filter(|(name, _)| is_meant(name));
        let mut values: Vec<String> = fields
            .flat_map(|(_, value)| {
                frontmatter::values(if inner.is_empty() {
                    value
                } else {
                    &value[inner]
                })
            })
            .collect();
        if self.is_tag() {
            let inline = file
                .page
                .statements
                .iter()
                .flat_map(|it| it.words.split(' '))
                .filter(|word| word.starts_with('#'))
                .map(|word| word.trim_end_matches(['.', ',']));
            values = values
                .iter()
                .flat_map(|it| it.split([',', ' ']))
                .chain(inline)
                .map(str::to_owned)
                .collect();
        }
        values
    }

    fn holds_for(&self, value: &str) -> bool {
        let by_number = value
            .parse::<f64>()
            .ok()
            .zip(self.value.parse::<f64>().ok())
            .and_then(|(own, wanted)| own.partial_cmp(&wanted));
        // A day is in its month and its year, and a time in its day.
        let is_date = value.as_bytes().get(4) == Some(&b'-')
            && value.starts_with(|c: char| c.is_ascii_digit())
            && self.value.len() >= 4;
        let order = by_number.unwrap_or_else(|| {
            if is_date {
                value.get(..self.value.len()).unwrap_or(value)
            } else {
                value
            }
            .cmp(&self.value)
        });
        order == Ordering::Equal
            || Some(order) == self.or_else
            || (self.is_tag() && value.starts_with(&format!("{}/", self.value)))
    }
}
