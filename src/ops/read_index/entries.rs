//! The files and folders of the sources, as lines of an index.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::components::{file_doc, folder_doc, main_definitions};
use crate::base::RelPath;
use crate::base::text::{clip, list};
use crate::code::{Definition, Visibility};
use crate::model::{Role, Source};
use crate::snapshot::Snapshot;

/// One line of a listing.
pub struct Entry {
    pub name: String,
    pub kind: EntryKind,
    /// Lower first.
    pub order: (Role, i64),
}

pub enum EntryKind {
    File(RelPath),
    Folder(RelPath, usize),
}

/// The files and folders of the sources in `folder`, most important first.
pub fn entries(snapshot: &Snapshot, folder: &RelPath) -> Vec<Entry> {
    let wiki = &snapshot.project.layout.wiki;
    let mut groups: BTreeMap<&str, Vec<&Source>> = BTreeMap::new();
    for source in snapshot
        .project
        .sources_in(folder)
        .filter(|it| wiki.is_root() || !it.path.is_within(wiki) || it.role == Role::Document)
    {
        groups
            .entry(
                source
                    .path
                    .below(folder)
                    .unwrap_or_default()
                    .split('/')
                    .next()
                    .unwrap_or_default(),
            )
            .or_default()
            .push(source);
    }
    let entry = |(name, sources): (&str, Vec<&Source>)| {
        let path = folder.child(name);
        let role = if name.starts_with('.') {
            Role::Test
        } else {
            sources
                .iter()
                .map(|it| it.role)
                .min()
                .unwrap_or(Role::Other)
        };
        let weight: f64 = sources
            .iter()
            .filter(|it| it.role == Role::Code)
            .map(|it| snapshot.graph().weight(it).powi(2))
            .sum();
        let is_file = sources[0].path == path;
        let order = (
            role,
            -(if role == Role::Code {
                weight
            } else {
                sources.len() as f64
            }) as i64,
        );
        if is_file {
            Entry {
                name: name.to_owned(),
                kind: EntryKind::File(path),
                order,
            }
        } else {
            Entry {
                name: format!("{name}/"),
                kind: EntryKind::Folder(path, sources.len()),
                order,
            }
        }
    };
    let mut entries: Vec<Entry> = groups.into_iter().map(entry).collect();
    entries.sort_by_key(|it| it.order);
    entries
}

/// What a file is known for: the names that others use most.
fn names<'a>(snapshot: &'a Snapshot, source: &'a Source, most: usize) -> Vec<&'a str> {
    let users = snapshot.graph().name_users(&source.path);
    let mut all: Vec<_> = main_definitions(source).into_iter().enumerate().collect();
    all.sort_by_key(|(place, it)| {
        (
            it.visibility == Visibility::Private,
            *place > 0,
            std::cmp::Reverse(users.get(it.name()).copied().unwrap_or(0)),
        )
    });
    // A constant or a helper is worth a name only if others use it, or there is nothing else.
    let is_minor = |it: &Definition| {
        (it.is_value() || it.visibility != Visibility::Public)
            && users.get(it.name()).is_none_or(|count| *count < 3)
    };
    all.into_iter()
        .filter(|(place, it)| *place == 0 || !is_minor(it))
        .take(most)
        .map(|(_, it)| it.name())
        .collect()
}

pub fn described(snapshot: &Snapshot, entry: &Entry, doc_chars: usize) -> String {
    let project = &snapshot.project;
    let what = match &entry.kind {
        EntryKind::File(path) => project
            .source(path.as_str())
            .map_or_else(String::new, |source| {
                let doc = file_doc(source, false)
                    .filter(|_| doc_chars > 60)
                    .or_else(|| {
                        source.document().map(|it| {
                            [it.title.as_deref(), it.date.as_deref()]
                                .into_iter()
                                .flatten()
                                .collect::<Vec<_>>()
                                .join(", ")
                        })
                    });
                let parts = [
                    Some(names(snapshot, source, 3).join(", ")),
                    doc.map(|it| clip(&it, doc_chars)),
                ];
                parts
                    .into_iter()
                    .flatten()
                    .filter(|it| !it.is_empty())
                    .collect::<Vec<_>>()
                    .join(" - ")
            }),
        EntryKind::Folder(path, _) => {
            folder_doc(project, path)
                .map(|it| clip(it.trim_end_matches('.'), doc_chars))
                .unwrap_or_else(|| {
                    let parts: Vec<String> = entries(snapshot, path)
                        .into_iter()
                        .map(|it| it.name)
                        .collect();
                    // Three names from as many parts would say less than the parts' own.
                    if parts.iter().filter(|it| it.ends_with('/')).count() * 4
                        > parts.len().max(4) * 3
                    {
                        return list(parts, 4);
                    }
                    let mut files: Vec<_> = snapshot
                        .components()
                        .within(path)
                        .flat_map(|it| &it.files)
                        .collect();
                    files.sort_by(|a, b| b.1.total_cmp(&a.1));
                    let each = if files.len() < 3 { 2 } else { 1 };
                    let mut seen = BTreeSet::new();
                    files
                        .iter()
                        .filter_map(|(path, _)| project.source(path.as_str()))
                        .flat_map(|it| names(snapshot, it, each))
                        .filter(|name| seen.insert(*name))
                        .take(3)
                        .collect::<Vec<_>>()
                        .join(", ")
                })
        }
    };
    let what = if entry.name.split('.').next() == Some(&what) {
        String::new()
    } else {
        what
    };
    format!(
        "- {}{}{what}",
        entry.name,
        if what.is_empty() { "" } else { ": " }
    )
}
