//! YAML frontmatter. It is read whole, and edited by splicing single keys, so a user's order and comments stay.

use serde_json::Value;

use super::{Frontmatter, Problem};
use crate::base::text::{clip, one_line};

const MOST_BYTES: usize = 256 * 1024;

impl Frontmatter {
    pub fn parse(text: &str) -> Self {
        let mut lines = text.split_inclusive('\n');
        let Some(opening) = lines.next().filter(|line| line.trim_end() == "---") else {
            return Self::default();
        };
        let mut end = opening.len();
        let Some(closing) = lines.find(|line| {
            end += line.len();
            matches!(line.trim_end(), "---" | "...")
        }) else {
            return Self::default();
        };
        let yaml = &text[opening.len()..end - closing.len()];
        let problem = |line: u32, message: String| Self {
            span: 0..end,
            error: Some(Problem { line, message }),
            ..Self::default()
        };
        if yaml.len() > MOST_BYTES {
            return problem(1, "it is over the limit of 256 KiB".into());
        }
        match serde_saphyr::from_str::<Value>(yaml) {
            Ok(Value::Object(fields)) => Self {
                span: 0..end,
                fields,
                error: None,
            },
            Ok(Value::Null) => Self {
                span: 0..end,
                ..Self::default()
            },
            // Prose between two rules.
            Ok(_) => Self::default(),
            Err(error) => {
                let line = error.location().map_or(0, |at| at.line() as u32) + 1;
                problem(
                    line,
                    clip(
                        error
                            .to_string()
                            .lines()
                            .next()
                            .unwrap_or_default()
                            .trim_start_matches("error: "),
                        160,
                    ),
                )
            }
        }
    }

    /// A field's value, on one line.
    pub fn text(&self, key: &str) -> Option<String> {
        self.fields
            .get(key)
            .and_then(scalar_text)
            .filter(|text| !text.is_empty())
    }

    /// A field's values: those of a list, or its only one.
    pub fn list(&self, key: &str) -> Vec<String> {
        self.fields.get(key).map(values).unwrap_or_default()
    }
}

pub fn values(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().filter_map(scalar_text).collect(),
        single => scalar_text(single).into_iter().collect(),
    }
}

fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(one_line(text)),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// `text` as a YAML value that every reader takes for that string.
pub fn scalar(text: &str) -> String {
    let is_word = [
        "true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf", "infinity",
    ]
    .contains(&text.to_lowercase().as_str());
    let is_plain = text.starts_with(char::is_alphabetic)
        && !text.ends_with(' ')
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || " -_./()+".contains(c));
    if is_plain && !is_word {
        text.to_owned()
    } else {
        Value::from(one_line(text)).to_string()
    }
}

/// The top-level entries of frontmatter with its fences, each as its key and its lines.
pub fn entries(frontmatter: &str) -> Vec<(String, String)> {
    let mut entries: Vec<(String, String)> = Vec::new();
    let lines: Vec<&str> = frontmatter.split_inclusive('\n').collect();
    for line in lines
        .get(1..lines.len().saturating_sub(1))
        .unwrap_or_default()
    {
        let key = line
            .split_once(':')
            .filter(|_| !line.starts_with([' ', '\t', '-', '#']))
            .map(|(key, _)| key.trim_matches(['"', '\'', ' ']));
        match (key, entries.last_mut()) {
            (None, Some((_, text))) if !line.starts_with('#') => text.push_str(line),
            _ => entries.push((key.unwrap_or_default().to_owned(), (*line).to_owned())),
        }
    }
    entries
}

/// `text` with the entry of `key` replaced by `entry`, or added.
pub fn with_entry(text: &str, key: &str, entry: &str) -> String {
    let (head, body) = text.split_at(Frontmatter::parse(text).span.end);
    let mut all = entries(head);
    match all.iter_mut().find(|(known, _)| known == key) {
        Some((_, known)) if known == entry => return text.to_owned(),
        Some((_, known)) => entry.clone_into(known),
        None => all.push((key.to_owned(), entry.to_owned())),
    }
    let gap = if head.is_empty() && !body.is_empty() && !body.starts_with('\n') {
        "\n"
    } else {
        ""
    };
    format!(
        "---\n{}---\n{gap}{body}",
        all.into_iter().map(|(_, lines)| lines).collect::<String>()
    )
}

pub fn with_text(text: &str, key: &str, value: &str) -> String {
    with_entry(text, key, &format!("{key}: {}\n", scalar(value)))
}
