//! The rules of `SCHEMA.md`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Project;
use crate::base::RelPath;
use crate::page::Page;

#[derive(Default)]
pub struct Schema {
    pub types: BTreeMap<String, PageType>,
    /// Why `types` could not be read.
    pub problem: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct PageType {
    pub folder: Option<String>,
    pub required: Vec<String>,
}

/// The usual folders, each with the type of its pages.
const DEFAULT_FOLDERS: [(&str, &str); 12] = [
    ("flows", "flow"),
    ("components", "component"),
    ("concepts", "concept"),
    ("decisions", "decision"),
    ("playbooks", "playbook"),
    ("syntheses", "synthesis"),
    ("notes", "note"),
    ("sources", "source"),
    ("people", "person"),
    ("companies", "company"),
    ("collections", "collection"),
    ("tools", "tool"),
];

impl PageType {
    /// The required fields that a page lacks.
    pub fn missing<'a>(&'a self, page: &'a Page) -> impl Iterator<Item = &'a String> {
        self.required.iter().filter(|field| !has_field(page, field))
    }
}

/// A first heading counts as a `title`.
fn has_field(page: &Page, field: &str) -> bool {
    let value = page.frontmatter.fields.get(field);
    value.is_some_and(|value| !value.is_null() && *value != "")
        || (field == "title" && page.title().is_some())
}

impl Schema {
    /// The newest `wikic_format` that this version reads.
    pub const FORMAT: u64 = 1;

    pub fn of(project: &Project) -> Self {
        let types = match project.schema_field("types") {
            Some(types) if !types.is_null() => types,
            _ => return Self::default(),
        };
        match serde_json::from_value(types.clone()) {
            Ok(types) => Self {
                types,
                problem: None,
            },
            Err(error) => Self {
                types: BTreeMap::new(),
                problem: Some(error.to_string()),
            },
        }
    }

    /// The type of a new page at this place in the wiki.
    pub fn type_for(&self, page: &RelPath, wiki: &RelPath) -> String {
        let name = page.below(wiki).unwrap_or_default();
        let is_in = |folder: &str| {
            name.strip_prefix(folder.trim_matches('/'))
                .is_some_and(|rest| rest.starts_with('/'))
        };
        let most_specific = self
            .types
            .iter()
            .filter_map(|(kind, page_type)| Some((kind, page_type.folder.as_deref()?)))
            .filter(|(_, folder)| is_in(folder))
            .max_by_key(|(_, folder)| folder.len());
        if let Some((kind, _)) = most_specific {
            return kind.clone();
        }
        let default = DEFAULT_FOLDERS.iter().find(|(folder, _)| is_in(folder));
        default.map_or("concept", |(_, kind)| kind).to_owned()
    }

    /// Where pages of a type go.
    pub fn folder_for(&self, kind: &str) -> Option<&str> {
        if let Some(page_type) = self.types.get(kind)
            && let Some(folder) = &page_type.folder
        {
            return Some(folder.trim_matches('/'));
        }
        DEFAULT_FOLDERS
            .iter()
            .find(|(_, default_kind)| *default_kind == kind)
            .map(|(folder, _)| *folder)
    }
}
