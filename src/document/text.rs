//! Markdown and plain text, with the frontmatter that Web Clipper and `add` write. Lines keep their numbers.

use anyhow::Result;

use super::{Draft, date_in};
use crate::page::Frontmatter;

pub fn read(text: &str, _: &str) -> Option<Result<Draft>> {
    let frontmatter = Frontmatter::parse(text);
    let stated = || {
        text.lines()
            .take(10)
            .find(|line| {
                line.trim_start_matches(['*', '-', ' '])
                    .to_lowercase()
                    .starts_with("date")
            })
            .and_then(date_in)
    };
    let date = ["date", "published", "created", "fetched"]
        .iter()
        .find_map(|key| date_in(&frontmatter.text(key)?))
        .or_else(stated);
    Some(Ok(Draft {
        title: frontmatter.text("title"),
        date,
        ..Draft::of(text.to_owned())
    }))
}
