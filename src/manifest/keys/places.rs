//! Where each entry of a file stands, in terms that adding or reordering other entries leaves alone.

use std::ops::Range;

use super::{Entry, Keys, ValueId};
use crate::base::Digest;
use crate::base::text::{clip, one_line};

/// The keys by which an item of a list, or a document, is known.
const NAMING_KEYS: [&str; 4] = ["name", "id", "key", "kind"];
/// Deeper keys are not added to a path of this length.
const MAX_PATH_BYTES: usize = 400;

pub struct PlacedEntry {
    pub span: Range<usize>,
    /// Its keys, with an item of a list by its name and not its number: `services[web].replicas`.
    pub path: String,
    pub digest: Digest,
    /// It holds no entries that are written inside it.
    pub is_leaf: bool,
    pub is_alias: bool,
}

impl Keys {
    /// In the order of `text`, from which they were parsed.
    pub fn placed_entries(&self, text: &str) -> Vec<PlacedEntry> {
        let mut placed = Vec::new();
        let documents = self.documents.iter();
        let mut pending: Vec<(ValueId, String)> = documents
            .map(|&id| (id, self.document_name(id, text)))
            .collect();
        while let Some((id, outer)) = pending.pop() {
            let value = &self.values[id];
            for entry in &value.entries {
                let path = if outer.len() > MAX_PATH_BYTES {
                    outer.clone()
                } else if value.is_list {
                    format!("{outer}[{}]", self.item_name(entry.value, text))
                } else if outer.is_empty() {
                    entry.key.clone()
                } else {
                    format!("{outer}.{}", entry.key)
                };
                let is_alias = self.is_alias(entry);
                let is_leaf = is_alias || self.values[entry.value].entries.is_empty();
                if !is_leaf {
                    pending.push((entry.value, path.clone()));
                }
                placed.push(PlacedEntry {
                    span: entry.span.clone(),
                    path,
                    digest: self.digest(entry),
                    is_leaf,
                    is_alias,
                });
            }
        }
        placed.sort_by_key(|entry| (entry.span.start, entry.path.len()));
        placed
    }

    /// A hash of all the file's values.
    pub fn whole_digest(&self) -> Digest {
        Digest::of_parts(self.documents.iter().map(|&id| self.values[id].digest))
    }

    /// A table is known by its name, or else by its first value, without a version after `@`.
    fn item_name(&self, item: ValueId, text: &str) -> String {
        let table = &self.values[item];
        if table.is_list {
            return String::new();
        }
        let named = NAMING_KEYS.iter().find_map(|key| self.entry(item, key));
        let entry = named.or(table.entries.first());
        entry.map_or_else(String::new, |entry| self.scalar_text(entry, text))
    }

    /// Kubernetes keeps several objects in one file, each with a `kind` and a `metadata.name`.
    fn document_name(&self, document: ValueId, text: &str) -> String {
        let metadata = self.entry(document, "metadata");
        let name = metadata.and_then(|metadata| self.entry(metadata.value, "name"));
        let (Some(kind), Some(name)) = (self.entry(document, "kind"), name) else {
            return String::new();
        };
        format!(
            "[{} {}]",
            self.scalar_text(kind, text),
            self.scalar_text(name, text)
        )
    }

    fn entry(&self, table: ValueId, key: &str) -> Option<&Entry> {
        self.values[table]
            .entries
            .iter()
            .find(|entry| entry.key == key)
    }

    fn scalar_text(&self, entry: &Entry, text: &str) -> String {
        let value = &self.values[entry.value];
        if !value.entries.is_empty() {
            return String::new();
        }
        let written = text.get(value.span.clone());
        let unquoted = written.unwrap_or_default().trim().trim_matches(['"', '\'']);
        let unversioned = unquoted
            .rsplit_once('@')
            .filter(|(name, _)| !name.is_empty());
        clip(
            &one_line(unversioned.map_or(unquoted, |(name, _)| name)),
            80,
        )
    }
}
