//! Where in the history the wiki was begun.

use crate::base::RelPath;
use crate::compile::log;
use crate::model::{Commit, Project};

/// The commit that the wiki was begun at. If the log does not say, or a squash has lost it, this is
/// the oldest recent commit to a page.
pub fn start_of_writing(project: &Project) -> Option<Commit> {
    let history = &project.history;
    if let Some(commit) = log::start_of_writing(project).and_then(|it| history.commit(it)) {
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
