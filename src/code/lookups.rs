//! What was looked up on the way to a result, so that an edit outdates only the results that rest on it.
//!
//! Each table of the resolver notes the [`Key`] that it is asked for, whether or not it has an entry. So a
//! language's rules need not know of this, and cannot forget it.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::base::Blob;

/// With fewer, a new file would share a place with the lookups of over one check in twenty.
const ANSWER_PLACES: usize = 1 << 19;

thread_local! {
    /// Present during [`Lookups::of`].
    static NOTED: RefCell<Option<FxHashSet<ShortKey>>> = const { RefCell::new(None) };
}

/// The lists of files that the resolver keeps.
#[derive(Clone, Copy, Hash)]
pub(super) enum Listing {
    Path,
    FileName,
    /// The files directly in a folder.
    Folder,
    /// The files that make their folder a module, such as `__init__.py`, by the folder's name.
    FolderModule,
    Namespace,
    /// The `b` of `export { a as b }`.
    Alias,
    /// The `A` and `A.B` of `class A::B::C`, which need no definition.
    OuterNamespace,
    /// The files that make the one at a path their submodule.
    Includer,
    /// The files whose imports hold throughout a folder. See `Quirk::GlobalImports`.
    GlobalImporter,
}

/// The hash of one question to the resolver's tables. It is long enough to stand for the question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Key(pub u64);

/// Two keys with the same short form only cause needless work.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ShortKey(u32);

/// Short keys, sorted, four bytes each.
#[derive(Clone, Serialize, Deserialize)]
pub struct Lookups(Blob);

/// A hash of the answer to each question, in one state of a project. It means the same in every process.
pub struct Answers {
    /// Covers what any result may rest on.
    seed: u64,
    /// By a part of the key. Two questions that share a place only cause needless work.
    sums: Vec<u32>,
}

impl Key {
    /// Which files are listed under `text`?
    pub fn files(listing: Listing, text: &str) -> Self {
        Self(hash((listing, text)))
    }

    /// Which definitions have this bare name?
    pub fn definitions(name: &str) -> Self {
        Self(hash(name))
    }

    /// Is there any of these definitions?
    pub fn any(self) -> Self {
        Self(hash((self, "any")))
    }

    /// Which of these definitions are in the files of a folder?
    pub fn within(self, folder: Self) -> Self {
        Self(hash((self, folder)))
    }

    /// What imports and types does the file at this path have?
    pub fn outline(self) -> Self {
        Self(hash((self, "outline")))
    }

    /// Where do the imports of the file at this path lead?
    pub fn imports(self) -> Self {
        Self(hash((self, "imports")))
    }

    /// Which files mention a name with this `name_key`?
    pub fn mentions(name_key: [u8; 4]) -> Self {
        Self(hash((u32::from_le_bytes(name_key), "mentions")))
    }

    /// What kind of source is at this path, be it code or not?
    fn source(path: &str) -> Self {
        Self(hash((path, "source")))
    }

    pub fn short(self) -> ShortKey {
        // The high half of a product with a large odd number depends on every bit.
        ShortKey((self.0.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32)
    }

    pub fn note(self) {
        self.note_with(None);
    }

    /// For a kept result: whoever uses it rests on all that was looked up to get it.
    pub fn note_with(self, behind: Option<&Lookups>) {
        NOTED.with_borrow_mut(|noted| {
            if let Some(noted) = noted
                && noted.insert(self.short())
                && let Some(behind) = behind
            {
                noted.extend(behind.keys().iter().map(ShortKey::from_bytes));
            }
        });
    }
}

impl ShortKey {
    fn place(self) -> usize {
        self.0 as usize % ANSWER_PLACES
    }

    fn from_bytes(bytes: &[u8; 4]) -> Self {
        Self(u32::from_le_bytes(*bytes))
    }
}

impl Lookups {
    /// The result of `work`, and what it looked up. `work` must stay on this thread.
    pub fn of<T>(work: impl FnOnce() -> T) -> (T, Self) {
        let outer = NOTED.replace(Some(FxHashSet::default()));
        let result = work();
        let mut keys: Vec<ShortKey> = NOTED.replace(outer).into_iter().flatten().collect();
        keys.sort_unstable();
        let bytes: Vec<u8> = keys.iter().flat_map(|key| key.0.to_le_bytes()).collect();
        (result, Self(bytes.into()))
    }

    /// Notes that the project was asked for the source at `path`.
    pub fn note_source(path: &str) {
        if NOTED.with_borrow(Option::is_some) {
            Key::source(path).note();
        }
    }

    /// `wanted` is sorted.
    pub(super) fn has_any(&self, wanted: &[ShortKey]) -> bool {
        if wanted.len() <= self.keys().len() {
            return wanted.iter().any(|&key| self.has(key));
        }
        let mut own = self.keys().iter().map(ShortKey::from_bytes);
        own.any(|key| wanted.binary_search(&key).is_ok())
    }

    /// Hashes are spread evenly, so a key is within a few places of where its value puts it. That
    /// touches far less memory than a binary search.
    fn has(&self, wanted: ShortKey) -> bool {
        let keys = self.keys();
        let guess = (u64::from(wanted.0) * keys.len() as u64) >> 32;
        let (before, after) = keys.split_at(guess as usize);
        let mut upwards = after.iter().map(ShortKey::from_bytes);
        let mut downwards = before.iter().rev().map(ShortKey::from_bytes);
        upwards.find(|key| *key >= wanted) == Some(wanted)
            || downwards.find(|key| *key <= wanted) == Some(wanted)
    }

    fn keys(&self) -> &[[u8; 4]] {
        self.0.as_chunks().0
    }
}

impl Answers {
    pub(super) fn new(seed: impl Hash) -> Self {
        Self {
            seed: hash(seed),
            sums: vec![0; ANSWER_PLACES],
        }
    }

    /// Makes `part` a part of the answer to `key`. Their order does not count.
    pub(super) fn add(&mut self, key: Key, part: u64) {
        let sum = &mut self.sums[key.short().place()];
        *sum = sum.wrapping_add(Key(part ^ key.0).short().0);
    }

    /// Answers [`Lookups::note_source`].
    pub fn add_source(&mut self, path: &str, kind: impl Hash) {
        self.add(Key::source(path), hash(kind));
    }

    /// It is the same in two states of a project only if each of the lookups finds the same in both.
    pub fn to(&self, lookups: &Lookups) -> u64 {
        let keys = lookups.keys().iter().map(ShortKey::from_bytes);
        keys.fold(self.seed, |sum, key| hash((sum, self.sums[key.place()])))
    }
}

pub(super) fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exactly_the_keys_of_the_work_and_of_the_kept_results_that_it_uses_are_found() {
        let key = |number: u32| Key::definitions(&number.to_string());
        let ((), kept) = Lookups::of(|| key(0).note());
        let ((), lookups) = Lookups::of(|| {
            key(1).note_with(Some(&kept));
            Lookups::of(|| key(500).note());
            (2..500).for_each(|number| key(number).note());
        });
        for number in 0..1_000 {
            assert_eq!(lookups.has_any(&[key(number).short()]), number < 500);
        }
    }
}
