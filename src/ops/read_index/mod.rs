//! `read_index`: an overview of the project at the root, and a listing of any other folder.

mod entries;
mod listing;
mod overview;
mod pages;

use anyhow::Result;

pub use entries::entries;

use super::{Answer, NoDetails, ReadIndex, Reply, reference};
use crate::base::text::list;
use crate::base::tokens;
use crate::snapshot::Snapshot;

const OVERVIEW_BUDGET: usize = 400;
const LISTING_BUDGET: usize = 800;
const MAX_NAMES_IN_LINE: usize = 200;

pub fn run(snapshot: &Snapshot, request: &ReadIndex) -> Result<Answer<NoDetails>> {
    let project = &snapshot.project;
    let path = reference::scope(snapshot, request.path.as_deref())?;
    let is_file = project.sources.contains_key(&path) || project.pages.contains_key(&path);
    let is_overview = is_overview(snapshot, request)?;
    let budget = request.budget.unwrap_or(default_budget(is_overview));
    let mut reply = Reply::new(budget, snapshot.notices())?;
    if is_overview {
        if let Some(notice) = super::approval::notice_of_wiki(snapshot) {
            reply.notice(notice);
        }
        overview::push(snapshot, &mut reply);
    } else {
        let folder = if is_file { path.folder() } else { path };
        listing::push(snapshot, &folder, request.cursor.as_deref(), &mut reply)?;
    }
    Ok(reply.finish(NoDetails {}))
}

pub(super) fn is_overview(snapshot: &Snapshot, request: &ReadIndex) -> Result<bool> {
    let path = reference::scope(snapshot, request.path.as_deref())?;
    Ok(path.is_root() && request.cursor.is_none())
}

pub(super) fn default_budget(is_overview: bool) -> usize {
    if is_overview {
        OVERVIEW_BUDGET
    } else {
        LISTING_BUDGET
    }
}

/// A line of `prefix` and as many names as `budget` allows, but at least one. No names make no line.
fn names_line(prefix: &str, names: &[String], budget: usize) -> String {
    if names.is_empty() {
        return String::new();
    }
    let line = |limit: usize| format!("{prefix}{}", list(names, limit));
    let limit = (1..=names.len().min(MAX_NAMES_IN_LINE))
        .take_while(|&limit| tokens::estimate(&line(limit)) <= budget)
        .last();
    line(limit.unwrap_or(1))
}
