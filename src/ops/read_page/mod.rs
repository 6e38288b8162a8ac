//! `read_page`.

mod outline;
mod source;
mod wiki_page;

use anyhow::Result;

use super::{Answer, PageDetails, ReadIndex, ReadPage, Reference, Reply, read_index};
use crate::base::text::list;
use crate::snapshot::Snapshot;

const BUDGET: usize = 1_500;

pub fn run(snapshot: &Snapshot, request: &ReadPage) -> Result<Answer<PageDetails>> {
    let (budget, cursor) = (request.budget.unwrap_or(BUDGET), request.cursor.as_deref());
    let mut reply = Reply::new(budget, snapshot.notices())?;
    match Reference::parse(snapshot, &request.page)? {
        Reference::Page(file, section) => {
            wiki_page::show(snapshot, &file, section.as_deref(), cursor, reply)
        }
        Reference::File(file) => source::file(snapshot, file, cursor, reply),
        Reference::Symbol(file, definitions) => {
            source::symbol(snapshot, file, &definitions, cursor, reply)
        }
        Reference::Lines(file, lines) => source::lines(snapshot, file, lines, cursor, reply),
        Reference::Folder(folder) => {
            let index = ReadIndex {
                path: Some(folder.to_string()),
                budget: request.budget,
                cursor: request.cursor.clone(),
            };
            Ok(read_index::run(snapshot, &index)?.map(|_| PageDetails {
                page: folder.to_string(),
                ..PageDetails::default()
            }))
        }
        Reference::Commit(commit) => {
            let known = commit
                .paths
                .iter()
                .filter(|path| snapshot.project.exists(path));
            reply.push(&format!(
                "# git:{} {}: {}\n{}\nChanged {}",
                commit.short_id(),
                commit.date,
                commit.subject,
                commit.body,
                list(known, 30)
            ));
            Ok(reply.finish(PageDetails {
                page: format!("git:{}", commit.id),
                ..PageDetails::default()
            }))
        }
    }
}
