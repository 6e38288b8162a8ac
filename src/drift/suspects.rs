//! Tells from two versions of one file what may have made a doc false, with no need of the project.
//!
//! Most edits have no suspect that any doc names, and for those `Detector::since` need not be asked.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::judge::Shape;
use super::mentions::field_names;
use super::vocabulary::{self, Key, Standing, Vocabulary};
use super::{Detector, Drift};
use crate::base::{Digest, RelPath, secrets};
use crate::code::Language;
use crate::manifest::tasks::Runner;
use crate::model::recent_outlines::{self, Age};
use crate::model::{Memo, Project};

#[derive(Serialize)]
pub enum Suspect {
    /// The file or folder itself is gone.
    Path,
    /// The file has lost a name.
    Name(Key),
    /// What is declared under a name has other members or parameters, of this hash.
    Declaration(Key, Digest),
}

/// What some docs speak of. Both lists are sorted.
#[derive(Default, Serialize, Deserialize)]
pub struct Subjects {
    pub(super) named: Vec<Key>,
    pub(super) copied: Vec<Key>,
}

impl Suspect {
    /// Whether any change to the text of this file can be one.
    pub fn can_be_in(path: &RelPath) -> bool {
        Standing::of(path).is_traced()
    }

    /// `memo` keeps the outlines, for the next edit and for whoever reads the project next.
    pub fn all(path: &RelPath, old: &str, new: &str, memo: &dyn Memo) -> Vec<Self> {
        let read = |text: &str, age: Age| {
            (
                Vocabulary::of(path, text),
                declarations(path, text, age, memo),
            )
        };
        let ((old_names, old_declarations), (new_names, new_declarations)) =
            rayon::join(|| read(old, Age::Committed), || read(new, Age::Edited));
        let lost = old_names.without(&new_names).map(Self::Name);
        let changed = new_declarations
            .difference(&old_declarations)
            .filter(|(name, _)| old_names.has(*name))
            .map(|&(name, digest)| Self::Declaration(name, digest));
        lost.chain(changed).collect()
    }

    /// Whether it can be why a line is false, given that its file is the line's source.
    pub fn explains(&self, drift: &Drift) -> bool {
        let (Self::Name(key) | Self::Declaration(key, _)) = *self else {
            return true;
        };
        let name = &drift.name;
        let runner = Runner::of_file(drift.source.name());
        let flag = name.starts_with('-').then(|| name.trim_start_matches('-'));
        let is_of_flag = |flag: &str| {
            let fields = field_names(flag);
            Key::flag(flag) == key || fields.iter().any(|field| Key::word(field) == key)
        };
        vocabulary::words(name).any(|word| Key::word(word) == key)
            || flag.is_some_and(is_of_flag)
            || runner.map(|runner| Key::task(runner, name)) == Some(key)
    }

    pub fn id(&self, path: &RelPath) -> Digest {
        Digest::of_value(&(path, self))
    }
}

impl Subjects {
    pub(super) fn new(named: impl Iterator<Item = Key>, copied: impl Iterator<Item = Key>) -> Self {
        Self {
            named: sorted(named),
            copied: sorted(copied),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.named.is_empty() && self.copied.is_empty()
    }

    pub fn may_include(&self, suspect: &Suspect) -> bool {
        let is_copied = |key| self.copied.binary_search(key).is_ok();
        match suspect {
            Suspect::Path => true,
            Suspect::Name(key) => self.named.binary_search(key).is_ok() || is_copied(key),
            Suspect::Declaration(key, _) => is_copied(key),
        }
    }
}

impl Detector {
    pub fn subjects(&self, project: &Project) -> Subjects {
        let docs = self.listing(project).docs(project);
        self.caches.read_docs(project, &docs);
        let all = Vec::from_iter(
            docs.iter()
                .map(|doc| self.caches.subjects_of(project, *doc)),
        );
        self.caches.save(project);
        Subjects::new(
            all.iter().flat_map(|of_doc| &of_doc.named).copied(),
            all.iter().flat_map(|of_doc| &of_doc.copied).copied(),
        )
    }
}

fn sorted(keys: impl Iterator<Item = Key>) -> Vec<Key> {
    let mut keys: Vec<Key> = keys.collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// The name of each outermost declaration, with a hash of its shape.
fn declarations(path: &RelPath, text: &str, age: Age, memo: &dyn Memo) -> FxHashSet<(Key, Digest)> {
    let Some(language) = Language::of(path, text) else {
        return FxHashSet::default();
    };
    let outline = recent_outlines::keep(memo, path, language, &secrets::mask(text), age);
    let shapes = Shape::all(&outline, |_| true);
    shapes
        .iter()
        .map(|shape| (Key::word(shape.name()), shape.digest()))
        .collect()
}
