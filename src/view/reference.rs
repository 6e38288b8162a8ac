//! Whatever `read_page` can name.

use anyhow::Result;

use super::html::{Screen, encoded, escape};
use super::{overview, page, source};
use crate::model::Commit;
use crate::ops::Reference;
use crate::snapshot::Snapshot;

pub fn show(snapshot: &Snapshot, name: &str) -> Result<Screen> {
    let (title, body) = match Reference::parse(snapshot, name)? {
        Reference::Page(file, _) => (file.title(), page::show(snapshot, &file)),
        Reference::Folder(folder) => (format!("{folder}/"), overview::folder(snapshot, &folder)),
        Reference::File(file) => (file.path.to_string(), source::show(snapshot, file, None)?),
        Reference::Symbol(file, overloads) => {
            let lines = overloads.first().map(|definition| definition.lines);
            (file.path.to_string(), source::show(snapshot, file, lines)?)
        }
        Reference::Lines(file, lines) => (
            file.path.to_string(),
            source::show(snapshot, file, Some(lines))?,
        ),
        Reference::Commit(commit) => (commit.subject.clone(), show_commit(&commit)),
    };
    let agent_link = format!(
        "<p class=\"quiet\"><a href=\"/agent?tool=read_page&amp;argument={}\">What the agent sees</a></p>",
        encoded(name)
    );
    Ok(Screen::headed(&title, &(agent_link + &body)))
}

fn show_commit(commit: &Commit) -> String {
    format!(
        "<p>{} {}</p><pre>{}</pre>",
        commit.short_id(),
        commit.date,
        escape(&commit.body)
    )
}
