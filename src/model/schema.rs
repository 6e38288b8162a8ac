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
const USUAL: [(&str, &str); 10] = [
    ("components", "component"),
    ("concepts", "concept"),
    ("decisions", "decision"),
    ("playbooks", "playbook"),
    ("syntheses", "synthesis"),
    ("sources", "source"),
    ("people", "person"),
    ("companies", "company"),
    ("collections", "collection"),
    ("tools", "tool"),
];

impl PageType {
    /// The required fields that a page lacks. A first heading will do for a title.
    pub fn missing<'a>(&'a self, page: &'a Page) -> impl Iterator<Item = &'a String> {
        let has = |field: &str| {
            page.frontmatter
                .fields
                .get(field)
                .is_some_and(|it| !it.is_null() && *it != "")
                || (field == "title" && page.title().is_some())
        };
        self.required.iter().filter(move |field| !has(field))
    }
}

impl Schema {
    /// The newest `wikic_format` that this version reads.
    pub const FORMAT: u64 = 1;

    pub fn of(project: &Project) -> Self {
        match project
            .schema_field("types")
            .filter(|types| !types.is_null())
            .map(|types| serde_json::from_value(types.clone()))
        {
            Some(Ok(types)) => Self {
                types,
                problem: None,
            },
            Some(Err(error)) => Self {
                problem: Some(error.to_string()),
                ..Self::default()
            },
            None => Self::default(),
        }
    }

    /// The type of a new page at this place in the wiki.
    pub fn type_for(&self, page: &RelPath, wiki: &RelPath) -> String {
        let name = page.below(wiki).unwrap_or_default();
        let is_in = |folder: &str| {
            name.strip_prefix(folder.trim_matches('/'))
                .is_some_and(|rest| rest.starts_with('/'))
        };
        let own = self
            .types
            .iter()
            .filter(|(_, it)| it.folder.as_deref().is_some_and(is_in))
            .max_by_key(|(_, it)| it.folder.as_ref().map(String::len));
        let usual = || {
            USUAL
                .iter()
                .find(|(folder, _)| is_in(folder))
                .map_or("concept", |(_, kind)| kind)
        };
        own.map_or_else(usual, |(kind, _)| kind.as_str()).to_owned()
    }

    /// Where pages of a type go.
    pub fn folder_for(&self, kind: &str) -> Option<&str> {
        let own = self
            .types
            .get(kind)
            .and_then(|it| it.folder.as_deref())
            .map(|folder| folder.trim_matches('/'));
        own.or_else(|| {
            USUAL
                .iter()
                .find(|(_, usual)| *usual == kind)
                .map(|(folder, _)| *folder)
        })
    }
}
