//! YAML frontmatter. It is read whole, but edited by splicing single keys, so that a user's order
//! and comments stay.

use serde_json::Value;

use super::{Frontmatter, Problem};
use crate::base::text::{clip, one_line};

const MAX_YAML_BYTES: usize = 256 * 1024;
/// The words that some YAML reader takes for something other than a string.
const YAML_KEYWORDS: [&str; 12] = [
    "true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf", "infinity",
];

impl Frontmatter {
    pub fn parse(text: &str) -> Self {
        let Some((yaml, end)) = fenced_yaml(text) else {
            return Self::default();
        };
        let mut frontmatter = Self {
            span: 0..end,
            ..Self::default()
        };
        match parse_yaml(yaml) {
            Ok(Value::Object(fields)) => frontmatter.fields = fields,
            Ok(Value::Null) => {}
            // It is prose between two horizontal rules.
            Ok(_) => return Self::default(),
            Err(problem) => frontmatter.error = Some(problem),
        }
        frontmatter
    }

    /// A field's value, on one line.
    pub fn text(&self, key: &str) -> Option<String> {
        scalar_text(self.field(key)?).filter(|text| !text.is_empty())
    }

    /// A field's values: those of a list, or its only one.
    pub fn list(&self, key: &str) -> Vec<String> {
        self.field(key).map(values).unwrap_or_default()
    }

    /// As in Obsidian, `Aliases` is `aliases`.
    fn field(&self, key: &str) -> Option<&Value> {
        self.fields.get(key).or_else(|| {
            let mut fields = self.fields.iter();
            Some(fields.find(|(name, _)| name.eq_ignore_ascii_case(key))?.1)
        })
    }
}

/// The text between the fences that `text` starts with, and where the closing fence's line ends.
fn fenced_yaml(text: &str) -> Option<(&str, usize)> {
    let mut lines = text.split_inclusive('\n');
    let opening = lines.next()?;
    if opening.trim_end() != "---" {
        return None;
    }
    let mut yaml_end = opening.len();
    for line in lines {
        if matches!(line.trim_end(), "---" | "...") {
            return Some((&text[opening.len()..yaml_end], yaml_end + line.len()));
        }
        yaml_end += line.len();
    }
    None
}

fn parse_yaml(yaml: &str) -> Result<Value, Problem> {
    if yaml.len() > MAX_YAML_BYTES {
        return Err(Problem {
            line: 1,
            message: "it is over the limit of 256 KiB".into(),
        });
    }
    serde_saphyr::from_str(yaml).map_err(|error| {
        let line_in_yaml = error
            .location()
            .map_or(0, |location| location.line() as u32);
        let report = error.to_string();
        let summary = report.lines().next().unwrap_or_default();
        Problem {
            // The opening fence is the page's first line.
            line: line_in_yaml + 1,
            message: clip(summary.trim_start_matches("error: "), 160),
        }
    })
}

/// The items of a list, or a single value, each on one line.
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
    let is_keyword = YAML_KEYWORDS.contains(&text.to_lowercase().as_str());
    let is_plain = text.starts_with(char::is_alphabetic)
        && !text.ends_with(' ')
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || " -_./()+".contains(c));
    if is_plain && !is_keyword {
        return text.to_owned();
    }
    // A JSON string is valid YAML.
    Value::from(one_line(text)).to_string()
}

/// The top-level entries of frontmatter that has its fences, each as its key and its lines. A comment
/// is an entry with an empty key.
pub fn entries(frontmatter: &str) -> Vec<(String, String)> {
    let lines: Vec<&str> = frontmatter.split_inclusive('\n').collect();
    let [_opening, yaml_lines @ .., _closing] = &lines[..] else {
        return Vec::new();
    };
    let mut entries: Vec<(String, String)> = Vec::new();
    for &line in yaml_lines {
        if let Some(key) = top_level_key(line) {
            entries.push((key.to_owned(), line.to_owned()));
        } else if !line.starts_with('#')
            && let Some((_, entry)) = entries.last_mut()
        {
            entry.push_str(line);
        } else {
            entries.push((String::new(), line.to_owned()));
        }
    }
    entries
}

fn top_level_key(line: &str) -> Option<&str> {
    if line.starts_with([' ', '\t', '-', '#']) {
        return None;
    }
    let (key, _) = line.split_once(':')?;
    Some(key.trim_matches(['"', '\'', ' ']))
}

/// The page `text` with the entry of `key` replaced by `entry`, or with `entry` added.
pub fn with_entry(text: &str, key: &str, entry: &str) -> String {
    let (frontmatter, body) = text.split_at(Frontmatter::parse(text).span.end);
    let mut entries = entries(frontmatter);
    match entries.iter_mut().find(|(old_key, _)| old_key == key) {
        Some((_, old_entry)) if old_entry == entry => return text.to_owned(),
        Some((_, old_entry)) => entry.clone_into(old_entry),
        None => entries.push((key.to_owned(), entry.to_owned())),
    }
    let yaml: String = entries.into_iter().map(|(_, lines)| lines).collect();
    let needs_blank_line = frontmatter.is_empty() && !body.is_empty() && !body.starts_with('\n');
    let gap = if needs_blank_line { "\n" } else { "" };
    format!("---\n{yaml}---\n{gap}{body}")
}

/// The page `text` with `key` set to the string `value`.
pub fn with_text(text: &str, key: &str, value: &str) -> String {
    with_entry(text, key, &format!("{key}: {}\n", scalar(value)))
}
