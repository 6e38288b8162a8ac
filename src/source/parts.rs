//! Some files and folders of a tree, each with all that is below it.

use rustc_hash::FxHashSet;

use crate::base::RelPath;

#[derive(Default)]
pub struct Parts {
    tops: FxHashSet<RelPath>,
    /// The folders on the way to those.
    above: FxHashSet<RelPath>,
    is_whole: bool,
}

impl Parts {
    pub fn whole() -> Self {
        let mut parts = Self::default();
        parts.insert(RelPath::root());
        parts
    }

    pub fn insert(&mut self, path: RelPath) {
        self.is_whole |= path.is_root();
        self.above.extend(path.ancestors());
        self.tops.insert(path);
    }

    pub fn tops(&self) -> impl Iterator<Item = &RelPath> {
        self.tops.iter()
    }

    pub fn contains(&self, path: &RelPath) -> bool {
        if self.is_whole {
            return true;
        }
        let path = path.as_str();
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        self.tops.contains(path) || folders.any(|it| self.tops.contains(it))
    }

    /// Whether `path` is one of them, or lies below or above one.
    pub fn overlaps(&self, path: &RelPath) -> bool {
        self.contains(path) || self.above.contains(path)
    }
}
