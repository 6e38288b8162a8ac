//! Markdown and plain text, with the frontmatter that Web Clipper and `add` write. Lines keep
//! their numbers.

use anyhow::Result;

use super::{Clues, Draft};
use crate::base::dates;
use crate::page::Frontmatter;

pub fn read(text: &str, _extension: &str) -> Option<Result<Draft>> {
    let frontmatter = Frontmatter::parse(text);
    let date_under = |keys: [&str; 2]| {
        keys.iter()
            .find_map(|key| dates::first(&frontmatter.text(key)?))
    };
    Some(Ok(Draft {
        title: frontmatter.text("title"),
        is_verbatim: true,
        dates: Clues {
            stated: date_under(["date", "published"]),
            saved: date_under(["created", "fetched"]),
        },
        ..Draft::from_markdown(text.to_owned())
    }))
}
