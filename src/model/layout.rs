//! Where things are below the root.

use super::settings::Settings;
use crate::base::RelPath;

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// The wiki's folder. It is the root itself in a vault.
    pub wiki: RelPath,
    /// The folders of documents; never empty.
    pub document_folders: Vec<RelPath>,
    pub settings: Settings,
}

impl Layout {
    pub fn index(&self) -> RelPath {
        self.wiki.child("index.md")
    }

    pub fn log(&self) -> RelPath {
        self.wiki.child("log.md")
    }

    pub fn schema(&self) -> RelPath {
        self.wiki.child("SCHEMA.md")
    }

    pub fn architecture(&self) -> RelPath {
        self.wiki.child("architecture.md")
    }

    pub fn patterns(&self) -> RelPath {
        self.wiki.child("patterns.md")
    }

    pub fn plan(&self) -> RelPath {
        self.wiki.child("plan.md")
    }

    pub fn components(&self) -> RelPath {
        self.wiki.child("components")
    }

    pub fn is_document(&self, path: &RelPath) -> bool {
        self.document_folders
            .iter()
            .any(|folder| path.is_within(folder))
    }

    /// Whether a file at `path` would be a page. Indexes, the log and the schema are pages too.
    pub fn is_page(&self, path: &RelPath) -> bool {
        let Some(inside) = path.below(&self.wiki) else {
            return false;
        };
        path.extension().eq_ignore_ascii_case("md")
            && !self.is_document(path)
            && !Self::is_agent_file(path)
            && !inside.split('/').any(|part| part.starts_with('.'))
    }

    /// Whether `path` is an index, the log or the schema, which hold no knowledge of their own.
    pub fn is_reserved(&self, path: &RelPath) -> bool {
        let name = path.name();
        name.eq_ignore_ascii_case("index.md")
            || name.eq_ignore_ascii_case("log.md")
            || (name == "SCHEMA.md" && *path == self.schema())
    }

    pub fn is_index(path: &RelPath) -> bool {
        path.name().eq_ignore_ascii_case("index.md")
    }

    pub fn is_agent_file(path: &RelPath) -> bool {
        matches!(path.name(), "AGENTS.md" | "CLAUDE.md")
    }

    /// What answers call a page: its path in the wiki without `.md`, which `read_page` takes back.
    pub fn page_name<'a>(&self, path: &'a RelPath) -> &'a str {
        let inside = path.below(&self.wiki).unwrap_or(path.as_str());
        inside.strip_suffix(".md").unwrap_or(inside)
    }
}
