//! Some projects keep a folder of docs for each version, as in `docs/v2` and `docs/v3`. The newest describes the present.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::docs::is_markup;
use crate::base::RelPath;
use crate::model::{Project, Role};

pub struct Editions<'a> {
    project: &'a Project,
    /// The folders of the present, each with its last slash.
    current: OnceCell<Vec<&'a str>>,
}

/// A folder that is named after a version.
struct Edition<'a> {
    /// With its last slash, as is `folder`.
    parent: &'a str,
    folder: &'a str,
    version: Vec<u32>,
}

impl<'a> Editions<'a> {
    pub fn of(project: &'a Project) -> Self {
        Self {
            project,
            current: OnceCell::new(),
        }
    }

    /// The path without the name of its edition, if that is the current one.
    pub fn without_current<'p>(&self, path: &'p RelPath) -> Cow<'p, str> {
        let path = path.as_str();
        match Edition::around(path) {
            Some(Edition { parent, folder, .. }) if self.is_current(folder) => {
                Cow::Owned(format!("{parent}{}", &path[folder.len()..]))
            }
            _ => Cow::Borrowed(path),
        }
    }

    fn is_current(&self, folder: &str) -> bool {
        let current = self.current.get_or_init(|| current_folders(self.project));
        current.contains(&folder)
    }
}

impl<'a> Edition<'a> {
    /// The outermost one that holds the file at `path`.
    fn around(path: &'a str) -> Option<Self> {
        let mut start = 0;
        for (slash, _) in path.match_indices('/') {
            if let Some(version) = version(&path[start..slash]) {
                return Some(Self {
                    parent: &path[..start],
                    folder: &path[..=slash],
                    version,
                });
            }
            start = slash + 1;
        }
        None
    }
}

/// The newest edition in each folder. One that has fewer docs than lie outside all editions is only their archive.
fn current_folders(project: &Project) -> Vec<&str> {
    let mut newest: BTreeMap<&str, Edition> = BTreeMap::new();
    let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
    let mut outside = 0;
    let docs = project.sources.values();
    for source in docs.filter(|source| is_markup(&source.path)) {
        let path = &source.path;
        let Some(edition) = Edition::around(path.as_str()) else {
            // A project's README and its like stand beside any manual.
            let is_nested = !path.folder_str().is_empty() && !path.as_str().starts_with('.');
            outside += usize::from(is_nested && source.role == Role::Docs);
            continue;
        };
        *sizes.entry(edition.folder).or_default() += 1;
        if newest
            .get(edition.parent)
            .is_none_or(|other| other.version < edition.version)
        {
            newest.insert(edition.parent, edition);
        }
    }
    let folders = newest.into_values().map(|edition| edition.folder);
    folders.filter(|folder| sizes[folder] > outside).collect()
}

/// The numbers of `v3`, `2.4` or `2.x`, where an `x` is above any number.
fn version(name: &str) -> Option<Vec<u32>> {
    let numbers = name.strip_prefix('v').unwrap_or(name);
    let is_marked = name.starts_with('v') || name.contains('.');
    if !is_marked || !numbers.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let number = |part: &str| match part {
        "x" => Some(u32::MAX),
        _ => part.parse().ok(),
    };
    numbers.split('.').map(number).collect()
}
