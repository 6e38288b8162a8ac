//! The reverse index: which files mention a name. It spares a question about one name a look at every file.

use std::sync::atomic::Ordering;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::{DefinitionId, FileId, Resolver, update};
use crate::base::RelPath;
use crate::code::lookups::Key;
use crate::code::outline::name_key;
use crate::code::{Outline, Quirk};

/// To make the index costs as much as to look for this many names in every file.
const MAX_SCANNED_NAMES: usize = 16;

/// For each `name_key`, the files that mention such a name. Each list is sorted.
#[derive(Clone, Default)]
pub(super) struct Mentions(FxHashMap<[u8; 4], SmallVec<[FileId; 4]>>);

impl Mentions {
    pub fn add(&mut self, file: FileId, outline: &Outline) {
        for key in outline.mentions.as_chunks().0 {
            update::insert(&mut self.0, *key, file);
        }
    }

    pub fn remove(&mut self, file: FileId, outline: &Outline) {
        for key in outline.mentions.as_chunks().0 {
            update::remove(&mut self.0, *key, file);
        }
    }

    pub fn ids(&mut self) -> impl Iterator<Item = &mut FileId> {
        self.0.values_mut().flatten()
    }
}

impl Resolver {
    /// The files that refer to or import one of these names, by path. A few others may be among them.
    pub fn paths_mentioning(&self, names: &[SmolStr]) -> impl Iterator<Item = &RelPath> + use<'_> {
        let files = self.files_mentioning_any(names).into_iter();
        files.map(|file| &self.file(file).path)
    }

    pub(super) fn files_mentioning_any(&self, names: &[SmolStr]) -> Vec<FileId> {
        if names.is_empty() {
            return Vec::new();
        }
        let keys: Vec<[u8; 4]> = names.iter().map(|name| name_key(name)).collect();
        for key in &keys {
            Key::mentions(*key).note();
        }
        let scanned = self.scanned_names.fetch_add(keys.len(), Ordering::Relaxed);
        if scanned + keys.len() <= MAX_SCANNED_NAMES {
            return self.scan_for(&keys);
        }
        let mentions = self.mentions.get_or_init(|| {
            let mut mentions = Mentions::default();
            for (id, file) in (0..).zip(&self.files) {
                mentions.add(id, &file.outline.unnoted);
            }
            mentions
        });
        let lists = keys.iter().filter_map(|key| mentions.0.get(key));
        let mut files: Vec<FileId> = lists.flatten().copied().collect();
        files.sort_unstable();
        files.dedup();
        files
    }

    fn scan_for(&self, keys: &[[u8; 4]]) -> Vec<FileId> {
        let mut found = Vec::new();
        for (id, file) in (0..).zip(&self.files) {
            let (mentioned, _) = file.outline.unnoted.mentions.as_chunks::<4>();
            if keys.iter().any(|key| mentioned.binary_search(key).is_ok()) {
                found.push(id);
            }
        }
        found
    }

    /// The files that may import a definition without naming it.
    pub(super) fn possible_importers(&self, id: DefinitionId) -> Vec<FileId> {
        if !self.can_be_imported(id) {
            return Vec::new();
        }
        let mut files = self.importers_of_file(id.file);
        files.push(id.file);
        files
    }

    /// The files that may import this one's main value, under a name of their own.
    pub(super) fn importers_of_file(&self, file: FileId) -> Vec<FileId> {
        self.files_mentioning_any(&self.main_value_names(&self.file(file).path))
    }

    /// What the path in an import of this file's main value may end with. A folder's main file is also
    /// imported as `..`, or by the name of its package. Empty where modules have no main value.
    fn main_value_names(&self, path: &RelPath) -> Vec<SmolStr> {
        let language = self.file_at(path).map(|file| self.file(file).language);
        let Some(language) = language.filter(|language| language.has(Quirk::DefaultExports)) else {
            return Vec::new();
        };
        let stem = path.name().split('.').next().unwrap_or_default();
        let mut names = vec![SmolStr::from(stem)];
        if language.is_folder_module(path) {
            names.push(SmolStr::default());
            names.extend(path.folder().parts().map(SmolStr::from));
        }
        names
    }

    pub(super) fn can_be_imported(&self, id: DefinitionId) -> bool {
        self.is_top_level(id) || self.definition(id).kind.is_type()
    }
}
