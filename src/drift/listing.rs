//! What follows from the names of a project's files alone, and so survives an edit.

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Doc;
use super::change::all_files;
use super::vocabulary::Key;
use crate::base::{Digest, RelPath, lock};
use crate::model::Project;

/// Each table is made when it is first needed.
#[derive(Default)]
pub struct Listing {
    /// The generations of the files and of the pages.
    generations: (u64, u64),
    docs: OnceLock<Vec<RelPath>>,
    unread: OnceLock<Vec<RelPath>>,
    by_part: OnceLock<FxHashMap<Key, Vec<RelPath>>>,
    /// The names in the files that a change has not touched, with a hash of which files those are.
    untouched: Mutex<Option<(Digest, Arc<FxHashSet<Key>>)>>,
}

impl Listing {
    /// This one, if the project still has the same files.
    pub fn renewed(self: &Arc<Self>, project: &Project) -> Arc<Self> {
        let generations = (project.generations.files, project.generations.pages);
        if generations == self.generations {
            return Arc::clone(self);
        }
        Arc::new(Self {
            generations,
            ..Self::default()
        })
    }

    pub fn docs<'a>(&self, project: &'a Project) -> Vec<Doc<'a>> {
        let paths = self.docs.get_or_init(|| {
            let docs = Doc::all(project);
            docs.iter().map(|doc| doc.path().clone()).collect()
        });
        let doc_at = |path: &RelPath| match project.pages.get(path) {
            Some(file) => Some(Doc::Page(file)),
            None => project.source(path.as_str()).map(Doc::Source),
        };
        paths.iter().filter_map(doc_at).collect()
    }

    pub fn unread(&self, project: &Project) -> &[RelPath] {
        self.unread.get_or_init(|| Doc::unread(project))
    }

    /// The files that have this name or stem, or lie below a folder of this name.
    pub fn files_by_part(&self, project: &Project, part: &str) -> &[RelPath] {
        let all = self.by_part.get_or_init(|| {
            let mut index: FxHashMap<Key, Vec<RelPath>> = FxHashMap::default();
            for path in all_files(project) {
                for key in Key::of_path(path) {
                    let paths = index.entry(key).or_default();
                    if paths.last() != Some(path) {
                        paths.push(path.clone());
                    }
                }
            }
            index
        });
        all.get(&Key::path_part(part)).map_or(&[], Vec::as_slice)
    }

    /// Collects them anew only if `files`, a hash, is not the one that was last asked for.
    pub fn untouched_names(
        &self,
        files: Digest,
        collect: impl FnOnce() -> FxHashSet<Key>,
    ) -> Arc<FxHashSet<Key>> {
        if let Some((known, names)) = &*lock(&self.untouched)
            && *known == files
        {
            return Arc::clone(names);
        }
        let names = Arc::new(collect());
        *lock(&self.untouched) = Some((files, Arc::clone(&names)));
        names
    }
}
