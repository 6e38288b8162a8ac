//! `read_page`: shows whatever a reference names.

mod doc_comment;
mod footer;
mod outline;
mod source;
mod wiki_page;

use anyhow::Result;

use super::{
    Answer, CitationDetails, PageDetails, ReadIndex, ReadPage, Reference, Reply, read_index,
};
use crate::base::RelPath;
use crate::base::text::list;
use crate::evidence::Check;
use crate::model::Commit;
use crate::snapshot::Snapshot;
use source::SourceReader;

const BUDGET: usize = 1_500;
const MAX_COMMIT_PATHS: usize = 30;

pub fn run(snapshot: &Snapshot, request: &ReadPage) -> Result<Answer<PageDetails>> {
    let cursor = request.cursor.as_deref();
    let reply = Reply::new(request.budget.unwrap_or(BUDGET), snapshot.notices())?;
    let reader = |source| SourceReader {
        snapshot,
        source,
        cursor,
    };
    match Reference::parse(snapshot, &request.page)? {
        Reference::Page(file, section) => {
            wiki_page::show(snapshot, &file, section.as_deref(), cursor, reply)
        }
        Reference::File(source) => reader(source).file(reply),
        Reference::Symbol(source, overloads) => reader(source).symbol(&overloads, reply),
        Reference::Lines(source, lines) => reader(source).lines(lines, reply),
        Reference::Folder(folder) => show_folder(snapshot, &folder, request),
        Reference::Commit(commit) => Ok(show_commit(snapshot, &commit, reply)),
    }
}

fn show_folder(
    snapshot: &Snapshot,
    folder: &RelPath,
    request: &ReadPage,
) -> Result<Answer<PageDetails>> {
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

fn show_commit(snapshot: &Snapshot, commit: &Commit, mut reply: Reply) -> Answer<PageDetails> {
    let existing_paths = commit
        .paths
        .iter()
        .filter(|path| snapshot.project.exists(path));
    reply.push(&format!(
        "# git:{} {}: {}\n{}\nChanged {}",
        commit.short_id(),
        commit.date,
        commit.subject,
        commit.body,
        list(existing_paths, MAX_COMMIT_PATHS)
    ));
    reply.finish(PageDetails {
        page: format!("git:{}", commit.id),
        ..PageDetails::default()
    })
}

fn citation_details(check: &Check) -> CitationDetails {
    CitationDetails {
        target: check.citation.target.to_string(),
        status: check.status,
        path: check.path().or(check.citation.target.path()).cloned(),
        lines: check.lines,
    }
}
