//! Resolves imports to files, and references to definitions, by each language's scoping rules.
//!
//! It never guesses from a name alone: a reference that the rules do not settle has no target.

mod file;
mod files;
mod globals;
mod imports;
mod inference;
mod members;
mod mentions;
mod names;
mod open_types;
mod other_names;
mod reexports;
mod references;
mod scopes;
mod update;

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::file::File;
pub use self::inference::{Meaning, Session};
use self::mentions::Mentions;
pub use self::names::Named;
pub use self::references::Uses;
use super::Definition;
use super::languages::Packages;
use super::lookups::{Key, Listing};
use crate::base::RelPath;

/// How many re-exports or base types are followed.
const MAX_DEPTH: u8 = 7;
/// A name with more definitions than this is too common to search the whole project for.
const MAX_NAME_MATCHES: usize = 300;

/// An index into `Resolver::files`.
type FileId = u32;

/// Where an import leads.
#[derive(Clone, Debug, PartialEq)]
pub enum Resolution {
    Files(Vec<FileId>),
    /// Another package, by its name.
    External(String),
    /// The language's standard library.
    Standard,
    /// Nothing that could be found.
    Unknown,
}

/// Identifies a definition in the project. Ids sort by path, then by position in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DefinitionId {
    file: FileId,
    /// An index into that file's `Outline::definitions`.
    index: u32,
}

/// What a name stands for.
enum Entity {
    Module(Module),
    Definitions(Vec<DefinitionId>),
    /// Both at once: after `mod spawn; pub use spawn::spawn;`, `spawn` is a function and a module.
    DefinitionsAndModule(Vec<DefinitionId>, Module),
}

#[derive(Clone)]
struct Module {
    files: Vec<FileId>,
    /// The file that names the module. Submodules are located from there too.
    importer: FileId,
    /// As `importer` writes it.
    name: String,
}

impl Entity {
    /// `None` if there are no definitions.
    fn from_definitions(ids: Vec<DefinitionId>) -> Option<Self> {
        if ids.is_empty() {
            return None;
        }
        Some(Self::Definitions(ids))
    }

    fn into_definitions(self) -> Option<Vec<DefinitionId>> {
        match self {
            Self::Definitions(ids) | Self::DefinitionsAndModule(ids, _) => Some(ids),
            Self::Module(_) => None,
        }
    }
}

/// Its tables are read only through methods that note the lookup. See [`super::lookups`].
#[derive(Clone)]
pub struct Resolver {
    /// Sorted by path.
    files: Vec<File>,
    /// The files of every [`Listing`]. Each list is sorted.
    listings: FxHashMap<Key, SmallVec<[FileId; 4]>>,
    /// Definitions by their bare name. Each list is sorted.
    by_name: FxHashMap<Key, SmallVec<[DefinitionId; 2]>>,
    /// Built once it has been wanted often enough.
    mentions: OnceLock<Mentions>,
    /// How many names have been looked for without `mentions`.
    scanned_names: Arc<AtomicUsize>,
    pub(super) packages: Packages,
    /// How many results of [`Resolver::uses`] no other process can have.
    unsaved_files: Arc<AtomicUsize>,
}

impl Resolver {
    /// Whether this is a manifest whose text `new` needs.
    pub fn reads(path: &RelPath) -> bool {
        Packages::reads(path)
    }

    /// `files` must be sorted by path.
    pub fn new(files: Vec<File>, manifests: &[(RelPath, Arc<str>)]) -> Self {
        let mut resolver = Self {
            files,
            listings: FxHashMap::default(),
            by_name: FxHashMap::default(),
            mentions: OnceLock::new(),
            scanned_names: Arc::default(),
            packages: Packages::new(manifests),
            unsaved_files: Arc::default(),
        };
        let count = |file: &File| file.outline.unnoted.interface.definitions().len();
        let definition_count: usize = resolver.files.iter().map(count).sum();
        resolver.by_name.reserve(definition_count / 2);
        resolver.listings.reserve(resolver.files.len() * 2);
        for id in 0..resolver.files.len() {
            resolver.list(id as FileId);
        }
        resolver
    }

    /// A definition, and the path of its file.
    pub fn at(&self, id: DefinitionId) -> (&RelPath, &Definition) {
        (&self.file(id.file).path, self.definition(id))
    }

    /// Every definition with this bare name, sorted by path.
    pub fn named(&self, name: &str) -> &[DefinitionId] {
        let key = Key::definitions(name);
        key.note();
        self.by_name.get(&key).map_or(&[], |ids| ids)
    }

    /// The bare name of every definition, each once.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name
            .values()
            .map(|ids| self.definition(ids[0]).name())
    }

    /// The id of a definition in the outline of `path`.
    pub fn id_of(&self, path: &RelPath, definition: &Definition) -> Option<DefinitionId> {
        let named = self.named_in_file(self.file_at(path)?, definition.name());
        let is_same = |id: &DefinitionId| self.definition(*id).span == definition.span;
        named.iter().copied().find(is_same)
    }

    fn file(&self, id: FileId) -> &File {
        &self.files[id as usize]
    }

    fn file_at(&self, path: &RelPath) -> Option<FileId> {
        self.files_by(Listing::Path, path.as_str()).first().copied()
    }

    fn files_by(&self, listing: Listing, text: &str) -> &[FileId] {
        self.listed(Key::files(listing, text))
    }

    fn has_files(&self, listing: Listing, text: &str) -> bool {
        !self.files_by(listing, text).is_empty()
    }

    fn listed(&self, key: Key) -> &[FileId] {
        key.note();
        self.listings.get(&key).map_or(&[], |ids| ids)
    }

    /// Notes nothing, since the lookup that gave `id` covers it.
    fn definition(&self, id: DefinitionId) -> &Definition {
        &self.file(id.file).outline.unnoted.definitions[id.index as usize]
    }

    fn parent(&self, id: DefinitionId) -> Option<&Definition> {
        let parent = self.definition(id).parent?;
        let definitions = &self.file(id.file).outline.unnoted.definitions;
        definitions.get(parent as usize)
    }

    /// The definitions directly inside this one.
    fn children(&self, id: DefinitionId) -> impl Iterator<Item = DefinitionId> {
        let definitions = &self.file(id.file).outline.definitions;
        let end = self.definition(id).span.end;
        (id.index + 1..)
            .zip(&definitions[id.index as usize + 1..])
            .take_while(move |(_, definition)| definition.span.start < end)
            .filter(move |(_, definition)| definition.parent == Some(id.index))
            .map(move |(index, _)| DefinitionId { index, ..id })
    }

    /// The innermost definition around a line.
    fn scope_at(&self, file: FileId, line: u32) -> Option<DefinitionId> {
        let definitions = &self.file(file).outline.definitions;
        let after = definitions.partition_point(|definition| definition.lines.first <= line);
        let mut index = after.checked_sub(1)? as u32;
        while !definitions.get(index as usize)?.lines.contains(line) {
            index = definitions.get(index as usize)?.parent?;
        }
        Some(DefinitionId { file, index })
    }

    fn is_defined(&self, name: &str) -> bool {
        let key = Key::definitions(name);
        key.any().note();
        self.by_name.contains_key(&key)
    }

    /// The definitions with this bare name in one file.
    fn named_in_file(&self, file: FileId, name: &str) -> &[DefinitionId] {
        let key = Key::definitions(name);
        key.within(self.file(file).folder_key).note();
        let all = self.by_name.get(&key).map_or(&[][..], |ids| ids);
        let start = all.partition_point(|id| id.file < file);
        let end = all.partition_point(|id| id.file <= file);
        &all[start..end]
    }
}

/// How many leading parts two paths share. The more, the nearer the files are.
pub fn common_prefix_len(left: &RelPath, right: &RelPath) -> usize {
    left.parts()
        .zip(right.parts())
        .take_while(|(left, right)| left == right)
        .count()
}
