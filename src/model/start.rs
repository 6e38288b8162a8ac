//! Where in the history the wiki was begun.

use super::{Commit, Project};
use crate::base::RelPath;

/// Starts the log's entry that names the commit.
pub const START_OF_WRITING: &str = "Began writing at";

/// The commit that the wiki was begun at. If the log does not say, or a squash has lost it, this is
/// the oldest recent commit to a page.
pub fn start_of_writing(project: &Project) -> Option<Commit> {
    let history = &project.history;
    if let Some(commit) = as_logged(project).and_then(|it| history.commit(it)) {
        return Some(commit);
    }
    let recent = history.recent();
    let is_page = |path: &RelPath| project.pages.contains_key(path);
    let first = recent.iter().rfind(|it| it.paths.iter().any(is_page));
    // The wiki may be older than all of them.
    let oldest = recent.last().filter(|oldest| {
        let index = project.layout.index();
        first.is_none() && history.text_at(&oldest.id, &index, false).is_some()
    });
    first.or(oldest).cloned()
}

/// The commit at which the first page was written, as the log spells it.
fn as_logged(project: &Project) -> Option<&str> {
    let log = project.pages.get(&project.layout.log())?;
    let mut lines = log.page.text.lines().rev();
    lines.find_map(|line| {
        let (_, commit) = line.strip_prefix("- ")?.split_once(START_OF_WRITING)?;
        let commit = commit.split_once("commit ")?.1;
        // A signature may follow.
        commit.split(|c: char| !c.is_ascii_hexdigit()).next()
    })
}
