//! The files and folders of the sources, as lines of an index.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::analysis::components::{file_doc, folder_doc, main_definitions};
use crate::base::RelPath;
use crate::base::text::{clip, list};
use crate::code::{Definition, Visibility};
use crate::model::{Role, Source};
use crate::snapshot::Snapshot;

const NAMES_PER_LINE: usize = 3;
/// A line with no more room than this has none for a file's doc comment.
pub const SHORT_DOC_LENGTH: usize = 60;
/// A constant or a helper is worth naming if this many files use it.
const MIN_USERS_OF_HELPER: usize = 3;

/// A file or a folder in a listing.
pub struct Entry {
    /// A folder's ends in `/`.
    pub name: String,
    pub path: RelPath,
    pub is_folder: bool,
    pub file_count: usize,
    /// For a folder, the role that a reader wants most among those of its files.
    pub role: Role,
    /// Comparable only between entries of one role.
    importance: u64,
}

impl Entry {
    /// `sources` is the file itself, or all the files below the folder.
    fn new(snapshot: &Snapshot, path: RelPath, sources: &[&Source]) -> Self {
        let is_folder = sources.iter().any(|source| source.path != path);
        let role = if path.name().starts_with('.') {
            // Hidden entries are listed last, with the tests.
            Role::Test
        } else {
            let roles = sources.iter().map(|source| source.role);
            roles.min().unwrap_or(Role::Other)
        };
        let importance = match role {
            Role::Code => code_weight(snapshot, sources) as u64,
            _ => sources.len() as u64,
        };
        let slash = if is_folder { "/" } else { "" };
        Self {
            name: format!("{}{slash}", path.name()),
            path,
            is_folder,
            file_count: sources.len(),
            role,
            importance,
        }
    }

    /// The entry's name, with what it holds or what its author says of it.
    pub fn line(&self, snapshot: &Snapshot, max_doc_length: usize) -> String {
        let description = if self.is_folder {
            describe_folder(snapshot, &self.path, max_doc_length)
        } else {
            describe_file(snapshot, &self.path, max_doc_length)
        };
        // `Invoice.java: Invoice` would say nothing.
        let repeats_name = self.name.split('.').next() == Some(&description);
        if description.is_empty() || repeats_name {
            format!("- {}", self.name)
        } else {
            format!("- {}: {description}", self.name)
        }
    }
}

/// The files and folders of the sources in `folder`, most important first.
pub fn entries(snapshot: &Snapshot, folder: &RelPath) -> Vec<Entry> {
    let wiki = &snapshot.project.layout.wiki;
    let mut sources_by_name: BTreeMap<&str, Vec<&Source>> = BTreeMap::new();
    for source in snapshot.project.sources_in(folder) {
        let is_in_wiki = !wiki.is_root() && source.path.is_within(wiki);
        if is_in_wiki && source.role != Role::Document {
            continue;
        }
        let relative = source.path.below(folder).unwrap_or_default();
        let name = relative.split('/').next().unwrap_or_default();
        sources_by_name.entry(name).or_default().push(source);
    }
    let mut entries: Vec<Entry> = sources_by_name
        .into_iter()
        .map(|(name, sources)| Entry::new(snapshot, folder.child(name), &sources))
        .collect();
    entries.sort_by_key(|entry| (entry.role, Reverse(entry.importance)));
    entries
}

fn code_weight(snapshot: &Snapshot, sources: &[&Source]) -> f64 {
    sources
        .iter()
        .filter(|source| source.role == Role::Code)
        .map(|source| snapshot.graph().weight(source).powi(2))
        .sum()
}

fn describe_file(snapshot: &Snapshot, path: &RelPath, max_doc_length: usize) -> String {
    let Some(source) = snapshot.project.source(path.as_str()) else {
        return String::new();
    };
    let mut parts = vec![best_known_names(snapshot, source, NAMES_PER_LINE).join(", ")];
    if let Some(document) = source.document() {
        let facts = [document.title.as_deref(), document.date.as_deref()];
        let facts: Vec<&str> = facts.into_iter().flatten().collect();
        parts.push(clip(&facts.join(", "), max_doc_length));
    } else if max_doc_length > SHORT_DOC_LENGTH
        && let Some(doc) = file_doc(source, false)
    {
        parts.push(clip(&doc, max_doc_length));
    }
    parts.retain(|part| !part.is_empty());
    parts.join(" - ")
}

fn describe_folder(snapshot: &Snapshot, folder: &RelPath, max_doc_length: usize) -> String {
    if let Some(doc) = folder_doc(&snapshot.project, folder) {
        return clip(doc.trim_end_matches('.'), max_doc_length);
    }
    // Where nearly all is subfolders, their own names say more than three names from inside them.
    let children = entries(snapshot, folder);
    let subfolder_count = children.iter().filter(|child| child.is_folder).count();
    if subfolder_count * 4 > children.len().max(4) * 3 {
        return list(children.iter().map(|child| &child.name), 4);
    }
    best_known_names_in(snapshot, folder).join(", ")
}

/// A name or two from each of the most important files below `folder`.
fn best_known_names_in<'a>(snapshot: &'a Snapshot, folder: &RelPath) -> Vec<&'a str> {
    let components = snapshot.components().within(folder);
    let mut files: Vec<_> = components.flat_map(|component| &component.files).collect();
    files.sort_by(|(_, left), (_, right)| right.total_cmp(left));
    let names_per_file = if files.len() < NAMES_PER_LINE { 2 } else { 1 };

    let candidates = files
        .iter()
        .filter_map(|(path, _)| snapshot.project.source(path.as_str()))
        .flat_map(|source| best_known_names(snapshot, source, names_per_file));
    let mut names = Vec::new();
    for name in candidates {
        if !names.contains(&name) {
            names.push(name);
        }
        if names.len() == NAMES_PER_LINE {
            break;
        }
    }
    names
}

/// A file's most prominent name, and then those that other files use most.
fn best_known_names<'a>(snapshot: &'a Snapshot, source: &'a Source, limit: usize) -> Vec<&'a str> {
    let definitions = main_definitions(source);
    let Some((first, others)) = definitions.split_first() else {
        return Vec::new();
    };
    let users = snapshot.graph().name_users(&source.path);
    let user_count = |definition: &Definition| users.get(definition.name()).copied().unwrap_or(0);

    // A value, or what no other file uses, says less than a larger type that some do use.
    let mut first = *first;
    if first.is_value() || user_count(first) == 0 {
        let types = others
            .iter()
            .filter(|it| it.kind.is_type() && user_count(it) > 0);
        let larger = types.filter(|it| it.lines.count() > first.lines.count());
        first = larger
            .max_by_key(|it| it.lines.count())
            .copied()
            .unwrap_or(first);
    }
    let mut others = definitions.clone();
    others.retain(|it| it.qualified != first.qualified);
    others.retain(|definition| {
        let is_helper = definition.is_value() || definition.visibility != Visibility::Public;
        let is_own_value = definition.is_value() && definition.visibility != Visibility::Public;
        !is_helper || (!is_own_value && user_count(definition) >= MIN_USERS_OF_HELPER)
    });
    others.sort_by_key(|definition| {
        let is_private = definition.visibility == Visibility::Private;
        (is_private, Reverse(user_count(definition)))
    });
    let ranked = std::iter::once(first).chain(others);
    ranked.take(limit).map(Definition::name).collect()
}
