//! One file that is read and never modified.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Role;
use crate::base::{Digest, Packed, RelPath};
use crate::code::{Language, Outline};
use crate::document::Document;

const CHANGELOG_NAMES: [&str; 6] = [
    "changes",
    "changeset",
    "history",
    "news",
    "releases",
    "releasenotes",
];

#[derive(Clone, Debug)]
pub struct Source {
    pub path: RelPath,
    /// The hash of the file's bytes.
    pub digest: Digest,
    pub role: Role,
    pub line_count: u32,
    /// [`Content::imports_test_name`], if its path makes it code. Every start needs it, and decodes no import for it.
    pub imports_test_name: bool,
    /// In nanoseconds since 1970. Nothing that is saved may depend on it.
    pub modified: i64,
    pub content: Content,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Content {
    Code(Language, Arc<Outline>),
    /// Exactly one. A query looks into few of thousands, so it is decoded on first use.
    Document(Arc<Packed<Document>>),
    Text,
}

impl From<Document> for Content {
    fn from(document: Document) -> Self {
        Self::Document(Arc::new(vec![document].into()))
    }
}

impl Content {
    /// Whether it may import what looks like a test. That spares resolving the imports of nearly every file.
    pub fn imports_test_name(&self) -> bool {
        let Self::Code(_, outline) = self else {
            return false;
        };
        outline
            .imports
            .iter()
            .flat_map(|import| [Some(&import.module), import.name.as_ref()])
            .flatten()
            .flat_map(|text| text.split(|c: char| !c.is_alphanumeric()))
            .any(super::role::is_test_word)
    }
}

/// Why a file is not among the sources.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum LeftOut {
    /// Never read, on purpose: binary, secret, installed.
    Skipped(String),
    /// Text that would only crowd the answers: lock files, minified, too large. A search for a literal still reads it.
    Bulk(String),
    /// It should have been read, and could not be.
    Failed(String),
    /// A long compile has yet to reach it.
    Unread,
}

impl Source {
    /// Whether it is a doc that tells what releases changed, or one entry that waits for such a doc.
    pub fn is_changelog(&self) -> bool {
        let is_named_so = |name: &str| {
            let name = name
                .trim_start_matches('.')
                .to_lowercase()
                .replace(['-', '_'], "");
            name.starts_with("changelog") || CHANGELOG_NAMES.contains(&name.as_str())
        };
        let folder = self.path.folder();
        self.role == Role::Docs && (is_named_so(self.path.stem()) || is_named_so(folder.name()))
    }

    pub fn language(&self) -> Option<Language> {
        match self.content {
            Content::Code(language, _) => Some(language),
            _ => None,
        }
    }

    pub fn outline(&self) -> Option<&Outline> {
        match &self.content {
            Content::Code(_, outline) => Some(outline),
            _ => None,
        }
    }

    pub fn document(&self) -> Option<&Document> {
        match &self.content {
            Content::Document(packed) => packed.first(),
            _ => None,
        }
    }
}

impl LeftOut {
    pub const CONFLICTED_COPY: &str = "a conflicted copy of a page";
    pub const INSTALLED: &str = "installed packages";
    pub const LINK: &str = "a symbolic link";
    pub const LFS_POINTER: &str = "a Git LFS pointer: `git lfs pull` gets its content";
    pub const SECRET: &str = "it may hold secrets";
    /// The start of the reason, which goes on with the size.
    pub const TOO_LARGE: &str = "too large";

    pub fn is_lfs_pointer(&self) -> bool {
        self.reason() == Self::LFS_POINTER
    }

    /// Not even its bytes may be shown: it may hold secrets, or lead to a file that does.
    pub fn is_withheld(&self) -> bool {
        [Self::SECRET, Self::LINK].contains(&self.reason())
    }

    pub fn reason(&self) -> &str {
        match self {
            Self::Skipped(reason) | Self::Bulk(reason) | Self::Failed(reason) => reason,
            Self::Unread => "the compile has yet to reach it",
        }
    }
}
