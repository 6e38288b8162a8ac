//! The project as it would be after changes that are not saved yet. A batch plans each of its changes on one.

use std::sync::Arc;

use super::Snapshot;
use crate::base::RelPath;
use crate::base::change::Change;
use crate::model::{Entry, Project};
use crate::source;

impl Snapshot {
    /// Makes this snapshot, and no other, answer as if `change` had been applied.
    pub fn stage(&mut self, change: &Change) {
        if self.saved.is_none() {
            self.saved = Some(Arc::new(self.clone()));
            self.version = Arc::new(self.version.fork());
        }
        let version = Arc::make_mut(&mut self.version);
        let project = &version.wiki.project;
        let mut updates = Vec::new();
        let mut changes_documents = false;
        for (path, file) in &change.files {
            let is_page = project.layout.is_page(path);
            if is_page || project.layout.is_document(path) {
                let entry = file.after.as_ref().map(|bytes| entry(project, path, bytes));
                updates.push((path.clone(), entry));
                changes_documents |= !is_page;
            }
        }
        // The checker tells pages apart by their contents, but sources by their generation.
        if changes_documents {
            version.wiki.checker = Arc::default();
        }
        version.store.stage(change);
        let unread = version.unread;
        version.advance(updates, unread);
    }

    /// This snapshot without its staged changes; `None` if it has none.
    pub fn before_staging(&self) -> Option<&Self> {
        self.saved.as_deref()
    }
}

/// A footnote that was typed by hand is trusted only if its evidence is older than its page. So a
/// page keeps its age, and a document is new.
fn entry(project: &Project, path: &RelPath, bytes: &[u8]) -> Entry {
    let mut entry = source::entry_of(&project.layout, path, bytes);
    match &mut entry {
        Entry::Page(file) => {
            if let Some(old) = project.pages.get(path) {
                Arc::make_mut(file).modified = old.modified;
            }
        }
        Entry::Source(document) => Arc::make_mut(document).modified = i64::MAX,
        Entry::LeftOut(_) => {}
    }
    entry
}
