//! Keeps the resolver's tables, and what was worked out from them, right as files change.

use std::hash::Hash;
use std::sync::atomic::Ordering;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use smallvec::{Array, SmallVec};

use super::file::KeptUses;
use super::{DefinitionId, File, FileId, Resolver};
use crate::base::{Digest, Packed, RelPath};
use crate::code::interface::Interface;
use crate::code::lookups::{Answers, Key, ShortKey, hash};

/// Fewer files are quicker to resolve again in each process than everything is to save.
const MIN_FILES_TO_SAVE: usize = 20;
const MIN_FILES_PER_THREAD: usize = 4_000;

/// What files use, in a form that another process can start from even if some have changed since.
#[derive(Serialize, Deserialize)]
pub struct SavedUses(Vec<SavedFile>);

#[derive(Serialize, Deserialize)]
struct SavedFile {
    digest: Digest,
    footprint: Footprint,
    uses: Option<KeptUses>,
}

/// All that one version of a file puts in the tables.
#[derive(Serialize, Deserialize)]
struct Footprint {
    path: Key,
    folder: Key,
    listings: Packed<Key>,
    interface: Interface,
}

/// The lookups whose results differ between two states of a project.
#[derive(Default)]
struct Difference {
    keys: Vec<Key>,
    /// By the key of a name, how many more definitions have it.
    growth: FxHashMap<Key, isize>,
}

impl Resolver {
    /// Puts each file at its path, or removes what is there. No path may come twice. Returns those paths,
    /// and those of the files whose [`Resolver::uses`] may now give another result.
    pub fn update(&mut self, edits: Vec<(RelPath, Option<File>)>) -> Vec<RelPath> {
        let mut difference = Difference::default();
        let (mut added, mut removed, mut outdated) = (Vec::new(), Vec::new(), Vec::new());
        for (path, new) in edits {
            let id = self.file_at(&path);
            let old = id.map(|id| Footprint::of(self.file(id)));
            difference.add(old, new.as_ref().map(Footprint::of));
            match (id, new) {
                (Some(id), Some(new)) => self.replace(id, new),
                (Some(id), None) => removed.push(id),
                (None, new) => added.extend(new),
            }
            outdated.push(path);
        }
        if !added.is_empty() || !removed.is_empty() {
            self.add_and_remove(added, removed);
        }
        let changed = difference.into_keys(self);
        if !changed.is_empty() {
            let files = self.files.par_iter_mut().with_min_len(MIN_FILES_PER_THREAD);
            outdated.par_extend(files.filter_map(|file| file.forget(&changed).cloned()));
        }
        outdated
    }

    /// `None` unless enough has been worked out since the last call.
    pub fn uses_to_save(&self) -> Option<SavedUses> {
        let reset = |count| (count >= MIN_FILES_TO_SAVE).then_some(0);
        let order = Ordering::Relaxed;
        self.unsaved_files.fetch_update(order, order, reset).ok()?;
        let saved = self.files.iter().map(|file| SavedFile {
            digest: file.digest,
            footprint: Footprint::of(file),
            uses: file.uses.get().cloned(),
        });
        Some(SavedUses(saved.collect()))
    }

    /// Takes over whatever still holds. `saved` must come from a resolver with the same manifests.
    pub fn restore(&mut self, saved: SavedUses) {
        let mut difference = Difference::default();
        let mut is_known = vec![false; self.files.len()];
        for saved in saved.0 {
            let Some(&id) = self.listed(saved.footprint.path).first() else {
                difference.add(Some(saved.footprint), None);
                continue;
            };
            is_known[id as usize] = true;
            let file = &mut self.files[id as usize];
            if file.digest != saved.digest {
                difference.add(Some(saved.footprint), Some(Footprint::of(file)));
            } else if let Some(uses) = saved.uses {
                file.uses = uses.into();
            }
        }
        for (file, is_known) in self.files.iter().zip(is_known) {
            if !is_known {
                difference.add(None, Some(Footprint::of(file)));
            }
        }
        let changed = difference.into_keys(self);
        // On one thread: this runs inside a lazy value, which a job stolen meanwhile might wait for.
        for file in &mut self.files {
            file.forget(&changed);
        }
    }

    /// What every lookup would find. `manifests` is a hash of those that it was made with.
    pub fn answers(&self, manifests: Digest) -> Answers {
        let mut answers = Answers::new(manifests);
        let identity_of = |file: &File| hash((file.path_key, file.language as u8));
        for (key, ids) in &self.listings {
            for &id in ids {
                answers.add(*key, identity_of(self.file(id)));
            }
        }
        for file in &self.files {
            let outline = &file.outline.unnoted;
            let identity = identity_of(file);
            for name_key in outline.mentions.as_chunks().0 {
                answers.add(Key::mentions(*name_key), identity);
            }
            let content = (outline.dependency_key, outline.interface.imports_and_types);
            answers.add(file.path_key.outline(), hash(content));
            for (name, shape) in outline.interface.definitions() {
                let definition = hash((identity, shape));
                for key in [name, name.any(), name.within(file.folder_key)] {
                    answers.add(key, definition);
                }
            }
        }
        answers
    }

    fn replace(&mut self, id: FileId, new: File) {
        self.unlist(id);
        self.files[id as usize] = new;
        self.list(id);
    }

    /// Ids follow the order of paths, so this renumbers the files.
    fn add_and_remove(&mut self, mut added: Vec<File>, mut removed: Vec<FileId>) {
        removed.sort_unstable();
        for &id in &removed {
            self.unlist(id);
        }
        added.sort_by(|a, b| a.path.cmp(&b.path));
        let mut added = added.into_iter().peekable();
        let mut files = Vec::with_capacity(self.files.len() + added.len());
        let (mut new_ids, mut unlisted) = (Vec::new(), Vec::new());
        for (id, file) in (0..).zip(std::mem::take(&mut self.files)) {
            while let Some(new) = added.next_if(|new| new.path < file.path) {
                unlisted.push(files.len());
                files.push(new);
            }
            new_ids.push(files.len() as FileId);
            if removed.binary_search(&id).is_err() {
                files.push(file);
            }
        }
        unlisted.extend(files.len()..files.len() + added.len());
        files.extend(added);
        self.files = files;

        let listed = self.listings.values_mut().flatten();
        let defining = self.by_name.values_mut().flatten().map(|id| &mut id.file);
        let mentioning = self.mentions.get_mut().into_iter().flat_map(|it| it.ids());
        let ids = listed.chain(defining).chain(mentioning);
        ids.for_each(|id| *id = new_ids[*id as usize]);
        for id in unlisted {
            self.list(id as FileId);
        }
    }

    /// Enters a file in every table.
    pub(super) fn list(&mut self, id: FileId) {
        let file = &self.files[id as usize];
        let outline = &file.outline.unnoted;
        for key in file.listings() {
            insert(&mut self.listings, key, id);
        }
        for (index, (name, _)) in (0..).zip(outline.interface.definitions()) {
            insert(&mut self.by_name, name, DefinitionId { file: id, index });
        }
        if let Some(mentions) = self.mentions.get_mut() {
            mentions.add(id, outline);
        }
    }

    fn unlist(&mut self, id: FileId) {
        let file = &self.files[id as usize];
        let outline = &file.outline.unnoted;
        for key in file.listings() {
            remove(&mut self.listings, key, id);
        }
        for (index, (name, _)) in (0..).zip(outline.interface.definitions()) {
            remove(&mut self.by_name, name, DefinitionId { file: id, index });
        }
        if let Some(mentions) = self.mentions.get_mut() {
            mentions.remove(id, outline);
        }
    }
}

/// Keeps the list sorted.
pub(super) fn insert<K: Hash + Eq, A: Array<Item: Ord>>(
    table: &mut FxHashMap<K, SmallVec<A>>,
    key: K,
    item: A::Item,
) {
    let list = table.entry(key).or_default();
    if list.last().is_none_or(|last| *last < item) {
        list.push(item);
    } else {
        list.insert(list.partition_point(|other| *other < item), item);
    }
}

/// Leaves no empty list.
pub(super) fn remove<K: Hash + Eq, A: Array<Item: Ord>>(
    table: &mut FxHashMap<K, SmallVec<A>>,
    key: K,
    item: A::Item,
) {
    if let Some(list) = table.get_mut(&key)
        && let Ok(position) = list.binary_search(&item)
    {
        list.remove(position);
        if list.is_empty() {
            table.remove(&key);
        }
    }
}

impl Footprint {
    fn of(file: &File) -> Self {
        Self {
            path: file.path_key,
            folder: file.folder_key,
            listings: Packed::of(&file.listings()),
            interface: file.outline.unnoted.interface.clone(),
        }
    }

    /// By the key of a name, the shapes of its definitions, in order.
    fn shapes(&self) -> FxHashMap<Key, Vec<u64>> {
        let mut shapes: FxHashMap<Key, Vec<u64>> = FxHashMap::default();
        for (name, shape) in self.interface.definitions() {
            shapes.entry(name).or_default().push(shape);
        }
        shapes
    }
}

impl Difference {
    /// Compares two versions of one file.
    fn add(&mut self, old: Option<Footprint>, new: Option<Footprint>) {
        let (old, new) = (old.as_ref(), new.as_ref());
        let Some(either) = old.or(new) else { return };
        let imports_and_types = |file: &Footprint| file.interface.imports_and_types;
        if old.map(imports_and_types) != new.map(imports_and_types) {
            self.keys.push(either.path.outline());
        }

        let listings = |file: &Footprint| FxHashSet::from_iter(file.listings.iter().copied());
        let [old_keys, new_keys] = [old, new].map(|file| file.map(listings).unwrap_or_default());
        self.keys.extend(old_keys.symmetric_difference(&new_keys));

        let [old, new] = [old, new].map(|file| file.map(Footprint::shapes).unwrap_or_default());
        let added_names = new.keys().filter(|name| !old.contains_key(name));
        for name in old.keys().chain(added_names) {
            let [before, after] = [&old, &new].map(|all| all.get(name).map_or(&[][..], |it| it));
            if before != after {
                self.keys.extend([*name, name.within(either.folder)]);
                *self.growth.entry(*name).or_default() +=
                    after.len() as isize - before.len() as isize;
            }
        }
    }

    /// Sorted. `resolver` is in the later state.
    fn into_keys(mut self, resolver: &Resolver) -> Vec<ShortKey> {
        for (name, growth) in self.growth {
            let count = resolver.by_name.get(&name).map_or(0, |ids| ids.len());
            if count == 0 || count as isize == growth {
                self.keys.push(name.any());
            }
        }
        let mut keys: Vec<ShortKey> = self.keys.into_iter().map(Key::short).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }
}
