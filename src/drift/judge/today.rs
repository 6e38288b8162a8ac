//! The names that the working tree has.

use std::sync::{Arc, Mutex, OnceLock};

use jiff::civil::Date;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Judge;
use crate::base::{Digest, RelPath};
use crate::code::lexical;
use crate::drift::listing::Listing;
use crate::drift::vocabulary::{self, Key, Standing, is_foreign};
use crate::manifest::Manifest;
use crate::model::{Role, Source};

/// Each table is made when it is first needed.
#[derive(Default)]
pub struct Today {
    listing: Arc<Listing>,
    /// The names in the files that the change has not written.
    untouched: OnceLock<Arc<FxHashSet<Key>>>,
    tested: OnceLock<FxHashSet<Key>>,
    package_names: OnceLock<FxHashSet<String>>,
    /// The files of the types and modules of each name that was asked for.
    pub(super) homes: Mutex<FxHashMap<String, Arc<[RelPath]>>>,
    /// That of the latest commit.
    pub(super) day: OnceLock<Option<Date>>,
}

impl Today {
    pub fn new(listing: Arc<Listing>) -> Self {
        Self {
            listing,
            ..Self::default()
        }
    }
}

impl<'a> Judge<'a> {
    /// Whether any file whose names count has this one.
    pub(super) fn has(&self, key: Key) -> bool {
        self.change.names.contains(&key) || self.untouched_names().contains(&key)
    }

    fn untouched_names(&self) -> &FxHashSet<Key> {
        self.today.untouched.get_or_init(|| {
            let change = self.change;
            let counts = |source: &Source| {
                Standing::of_source(source) != Standing::None && !change.has_written(&source.path)
            };
            let files = match change.base {
                Some(base) => Digest::of_value(&(base, &change.written)),
                None => Digest::of_value(&self.project.generations.sources),
            };
            self.today
                .listing
                .untouched_names(files, || self.names_in(counts))
        })
    }

    pub(super) fn is_tested(&self, key: Key) -> bool {
        let names = self.today.tested.get_or_init(|| self.names_in(is_test));
        names.contains(&key)
    }

    /// Whether a test has the name outside its strings, where the title of a test may keep a dead one.
    pub(super) fn is_used_by_test(&self, name: &str) -> bool {
        let key = Key::word(name);
        if !self.is_tested(key) {
            return false;
        }
        let is_use = |line: &str| {
            vocabulary::tokens(line).any(|(at, token)| {
                token == name && line[..at].matches(['"', '\'']).count().is_multiple_of(2)
            })
        };
        let sources = self.project.sources.values();
        sources
            .filter(|source| is_test(source) && self.source_has(source, key))
            .filter_map(|source| Some((&source.path, self.project.text(source)?)))
            .any(|(path, text)| lexical::code_lines_in(path, &text).any(|line| is_use(line.text)))
    }

    /// Those of the project's own packages, with their text.
    pub(super) fn manifests(&self) -> impl Iterator<Item = (&'a RelPath, Arc<str>)> + use<'a> {
        let project = self.project;
        (project.sources.values())
            .filter(|source| source.role.is_own() && source.role != Role::Test)
            .filter(|source| Manifest::rank(source.path.name()).is_some())
            .filter_map(move |source| Some((&source.path, project.text(source)?)))
    }

    /// Whether it is on a line on which a manifest names its package.
    pub(super) fn is_package_name(&self, name: &str) -> bool {
        let plain = |name: &str| name.to_lowercase().replace('-', "_");
        let names = self.today.package_names.get_or_init(|| {
            let mut names = FxHashSet::default();
            for (_, text) in self.manifests() {
                let is_naming = |line: &&str| {
                    let mut start = vocabulary::words(line).take(2);
                    start.any(|word| matches!(word, "name" | "module"))
                };
                for line in text.lines().filter(is_naming) {
                    names.extend(vocabulary::words(line).map(plain));
                    names.extend(vocabulary::tokens(line).map(|(_, token)| plain(token)));
                }
            }
            names
        });
        names.contains(&plain(name))
    }

    fn names_in(&self, counts: impl Fn(&Source) -> bool) -> FxHashSet<Key> {
        let sources = self
            .project
            .sources
            .values()
            .filter(|source| counts(source));
        let mut names = FxHashSet::default();
        for file in sources.filter_map(|source| self.caches.vocabulary_of(self.project, source)) {
            names.extend(file.keys());
        }
        names
    }

    pub(super) fn source_has(&self, source: &Source, key: Key) -> bool {
        let names = self.caches.vocabulary_of(self.project, source);
        names.is_some_and(|names| names.has(key))
    }

    /// The files that have this name or stem, or lie below a folder of this name.
    pub(super) fn files_by_part(&self, part: &str) -> &'a [RelPath] {
        self.today.listing.files_by_part(self.project, part)
    }
}

fn is_test(source: &Source) -> bool {
    source.role == Role::Test && source.language().is_some() && !is_foreign(&source.path)
}
