//! Source code: what a file defines, uses and imports, by each language's own rules.

mod outline;
pub mod structure;

pub use outline::*;

use serde::{Deserialize, Serialize};

use crate::base::RelPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Language {
    Rust,
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Go,
    Java,
    C,
    Cpp,
    CSharp,
    Ruby,
    Php,
    Kotlin,
    Swift,
    Bash,
}

impl Language {
    /// By the extension; by the text where that is not enough (a shebang, C++ in a `.h`).
    pub fn of(_path: &RelPath, _text: &str) -> Option<Self> {
        None
    }

    /// As people write it: `C++`. TSX is `TypeScript`.
    pub fn name(self) -> &'static str {
        ""
    }

    pub fn outline(self, _text: &str) -> Outline {
        Outline::default()
    }
}

/// Where an import leads.
#[derive(Clone, Debug, PartialEq)]
pub enum Resolution {
    /// The project's files. For a name that is re-exported, the file that defines it.
    Files(Vec<RelPath>),
    /// Another package, by its name.
    External(String),
    /// The language's own library, or nothing that could be found.
    Unknown,
}

pub struct Resolver<'a> {
    files: Vec<(&'a RelPath, Language, &'a Outline)>,
}

impl<'a> Resolver<'a> {
    /// Whether `new` wants this file's text: `Cargo.toml`, `tsconfig.json`, `go.mod` and the like.
    pub fn reads(_path: &RelPath) -> bool {
        false
    }

    pub fn new(files: Vec<(&'a RelPath, Language, &'a Outline)>, _manifests: &[(&RelPath, &str)]) -> Self {
        Self { files }
    }

    pub fn resolve(&self, _from: &RelPath, _import: &Import) -> Resolution {
        Resolution::Unknown
    }

    /// The other files whose definitions `from` really uses, by path: through its imports, or through the package
    /// or namespace that they share. Each comes with the top-level names used from it, sorted.
    pub fn uses(&self, _from: &RelPath) -> Vec<(RelPath, Vec<smol_str::SmolStr>)> {
        Vec::new()
    }
}
