//! `read_page`: shows whatever a reference names.

mod doc_comment;
mod footer;
mod outline;
mod several;
mod source;
mod wiki_page;

use anyhow::Result;

use super::{
    Answer, CitationDetails, PageDetails, ReadIndex, ReadPage, Reference, Reply, approval, mounts,
    read_index,
};
use crate::base::RelPath;
use crate::base::text::list;
use crate::evidence::Check;
use crate::model::Commit;
use crate::snapshot::Snapshot;
use source::SourceReader;

const BUDGET: usize = 3_000;
const MAX_COMMIT_PATHS: usize = 30;

pub fn run(snapshot: &Snapshot, request: &ReadPage) -> Result<Answer<PageDetails>> {
    let budget = request.budget;
    let cursor = request.cursor.as_deref();
    let cursor = cursor.filter(|cursor| !matches!(*cursor, "" | "0"));
    match &references(request)[..] {
        [] => read(snapshot, "", budget, cursor, snapshot.notices()),
        [only] => read(snapshot, only, budget, cursor, snapshot.notices()),
        references => several::show(snapshot, references, budget, cursor),
    }
}

/// `page`, then `pages`, without blanks.
fn references(request: &ReadPage) -> Vec<&str> {
    std::iter::once(&request.page)
        .chain(&request.pages)
        .map(String::as_str)
        .filter(|reference| !reference.trim().is_empty())
        .collect()
}

/// Shows one reference, which may be a mount's.
fn read(
    snapshot: &Snapshot,
    reference: &str,
    budget: Option<usize>,
    cursor: Option<&str>,
    notices: Vec<String>,
) -> Result<Answer<PageDetails>> {
    mounts::read_page(
        snapshot,
        reference,
        budget,
        BUDGET,
        |snapshot, reference, budget| {
            read_own(snapshot, reference, budget, cursor, notices.clone())
        },
    )
}

fn read_own(
    snapshot: &Snapshot,
    reference: &str,
    budget: Option<usize>,
    cursor: Option<&str>,
    notices: Vec<String>,
) -> Result<Answer<PageDetails>> {
    let reply = Reply::new(budget.unwrap_or(BUDGET), notices)?;
    if let Some(answer) = approval::read(snapshot, reference, cursor, &reply)? {
        return Ok(answer);
    }
    let reader = |source| SourceReader {
        snapshot,
        source,
        cursor,
    };
    let parsed = Reference::parse(snapshot, reference);
    match parsed.map_err(|miss| approval::explain_miss(snapshot, reference, miss))? {
        Reference::Page(file, section) => {
            wiki_page::show(snapshot, &file, section.as_deref(), cursor, reply)
        }
        Reference::File(source) => reader(source).file(reply),
        Reference::Symbol(source, overloads) => reader(source).symbol(&overloads, reply),
        Reference::Lines(source, lines) => reader(source).lines(lines, reply),
        Reference::Folder(folder) => show_folder(snapshot, &folder, budget, cursor),
        Reference::Commit(commit) => Ok(show_commit(snapshot, &commit, reply)),
    }
}

fn show_folder(
    snapshot: &Snapshot,
    folder: &RelPath,
    budget: Option<usize>,
    cursor: Option<&str>,
) -> Result<Answer<PageDetails>> {
    let index = ReadIndex {
        path: Some(folder.to_string()),
        budget,
        cursor: cursor.map(str::to_owned),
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
        notes: check.notes.clone(),
    }
}
