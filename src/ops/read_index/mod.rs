//! `read_index`.

mod entries;
mod listing;
mod overview;
mod pages;

use anyhow::Result;

use super::{Answer, NoDetails, ReadIndex, Reply, reference};
use crate::base::text::list;
use crate::base::tokens;
use crate::snapshot::Snapshot;

const ROOT_BUDGET: usize = 400;
const BUDGET: usize = 800;

pub fn run(snapshot: &Snapshot, request: &ReadIndex) -> Result<Answer<NoDetails>> {
    let (project, path) = (
        &snapshot.project,
        reference::scope(snapshot, request.path.as_deref())?,
    );
    let is_file = project.sources.contains_key(&path) || project.pages.contains_key(&path);
    let folder = if is_file { path.folder() } else { path };
    let is_overview = folder.is_root() && request.cursor.is_none() && !is_file;
    let mut reply = Reply::new(
        request
            .budget
            .unwrap_or(if is_overview { ROOT_BUDGET } else { BUDGET }),
        snapshot.notices(),
    )?;
    if is_overview {
        overview::push(snapshot, &mut reply);
    } else {
        listing::push(snapshot, &folder, request.cursor.as_deref(), &mut reply)?;
    }
    Ok(reply.finish(NoDetails {}))
}

/// `start` and as many names as `budget` allows.
fn packed(start: &str, names: &[String], budget: usize) -> String {
    let line = |most: usize| format!("{start}{}", list(names, most));
    line(
        (1..=names.len().min(200))
            .take_while(|&most| tokens::estimate(&line(most)) <= budget)
            .last()
            .unwrap_or(1),
    )
}
