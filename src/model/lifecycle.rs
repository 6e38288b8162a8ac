//! What a page's frontmatter says of its own end: `superseded_by`, `status` and `stale_after`.

use super::{PageFile, Project};
use crate::base::dates;
use crate::base::text::{clip, list};

/// The values of `status` by which the Open Knowledge Format and decision records end a page.
const ENDED_STATUSES: [&str; 3] = ["deprecated", "superseded", "obsolete"];

impl PageFile {
    /// The names that `superseded_by` gives, without the markup of links.
    pub fn successors(&self) -> Vec<String> {
        let fields = &self.page.frontmatter.fields;
        let mut names = Vec::new();
        for key in ["superseded_by", "superseded-by"] {
            // YAML reads a wikilink without quotes as a list in a list.
            let mut values = Vec::from_iter(fields.get(key));
            while let Some(value) = values.pop() {
                match value {
                    serde_json::Value::Array(items) => values.extend(items.iter().rev()),
                    serde_json::Value::String(text) => names.push(link_target(text)),
                    serde_json::Value::Number(number) => names.push(number.to_string()),
                    _ => {}
                }
            }
        }
        names.retain(|name| !name.is_empty());
        names
    }
}

impl Project {
    /// Why a whole page no longer holds, as in "it is deprecated".
    pub fn retirement(&self, file: &PageFile) -> Option<String> {
        let successors = file.successors();
        if !successors.is_empty() {
            return Some(format!("superseded by {}", clip(&list(successors, 3), 120)));
        }
        let frontmatter = &file.page.frontmatter;
        if let Some(status) = frontmatter.text("status") {
            let lowered = status.to_lowercase();
            if ENDED_STATUSES.iter().any(|it| lowered.starts_with(it)) {
                return Some(clip(&status, 120));
            }
        }
        let day = dates::first(&frontmatter.text("stale_after")?)?.day;
        (day <= (self.today)()).then(|| format!("out of date since {day}"))
    }
}

/// `[[name|label]]` and `[label](name)` become `name`.
fn link_target(text: &str) -> String {
    let target = match text.split_once("](") {
        Some((_, address)) => address.trim_end_matches(')'),
        None => text.trim_matches(['[', ']', ' ']),
    };
    let name = target.split(['|', '#']).next().unwrap_or_default();
    name.trim().to_owned()
}
