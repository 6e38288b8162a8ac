//! Markdown and plain text, with the frontmatter that Web Clipper and `add` write. Lines keep
//! their numbers.

use anyhow::Result;

use super::{Draft, date_in};
use crate::page::Frontmatter;

const DATE_KEYS: [&str; 4] = ["date", "published", "created", "fetched"];

pub fn read(text: &str, _extension: &str) -> Option<Result<Draft>> {
    let frontmatter = Frontmatter::parse(text);
    let date = DATE_KEYS
        .iter()
        .find_map(|key| date_in(&frontmatter.text(key)?))
        .or_else(|| date_near_top(text));
    Some(Ok(Draft {
        title: frontmatter.text("title"),
        date,
        ..Draft::from_markdown(text.to_owned())
    }))
}

/// The date in a line such as `**Date:** 2026-03-01`.
fn date_near_top(text: &str) -> Option<String> {
    let line = text.lines().take(10).find(|line| {
        let words = line.trim_start_matches(['*', '-', ' ']);
        words.to_lowercase().starts_with("date")
    })?;
    date_in(line)
}
