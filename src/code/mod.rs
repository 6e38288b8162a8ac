//! Source code: what a file defines, uses and imports, by each language's own rules.

mod outline;
mod parser;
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
    pub fn of(path: &RelPath, _text: &str) -> Option<Self> {
        Some(match path.extension() {
            "rs" => Self::Rust,
            "py" | "pyi" => Self::Python,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "go" => Self::Go,
            "java" => Self::Java,
            "c" | "h" => Self::C,
            "cc" | "cpp" | "hpp" => Self::Cpp,
            "cs" => Self::CSharp,
            "rb" => Self::Ruby,
            "php" => Self::Php,
            "kt" | "kts" => Self::Kotlin,
            "swift" => Self::Swift,
            "sh" | "bash" => Self::Bash,
            _ => return None,
        })
    }

    /// As people write it: `C++`. TSX is `TypeScript`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rust => "Rust",
            Self::Python => "Python",
            Self::JavaScript => "JavaScript",
            Self::TypeScript => "TypeScript",
            Self::Tsx => "TypeScript",
            Self::Go => "Go",
            Self::Java => "Java",
            Self::C => "C",
            Self::Cpp => "C++",
            Self::CSharp => "C#",
            Self::Ruby => "Ruby",
            Self::Php => "PHP",
            Self::Kotlin => "Kotlin",
            Self::Swift => "Swift",
            Self::Bash => "Bash",
        }
    }

    fn grammar(self) -> tree_sitter::Language {
        match self {
            Self::Rust => tree_sitter_rust::LANGUAGE.into(),
            Self::Python => tree_sitter_python::LANGUAGE.into(),
            Self::JavaScript => tree_sitter_javascript::LANGUAGE.into(),
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX.into(),
            Self::Go => tree_sitter_go::LANGUAGE.into(),
            Self::Java => tree_sitter_java::LANGUAGE.into(),
            Self::C => tree_sitter_c::LANGUAGE.into(),
            Self::Cpp => tree_sitter_cpp::LANGUAGE.into(),
            Self::CSharp => tree_sitter_c_sharp::LANGUAGE.into(),
            Self::Ruby => tree_sitter_ruby::LANGUAGE.into(),
            Self::Php => tree_sitter_php::LANGUAGE_PHP.into(),
            Self::Kotlin => tree_sitter_kotlin_ng::LANGUAGE.into(),
            Self::Swift => tree_sitter_swift::LANGUAGE.into(),
            Self::Bash => tree_sitter_bash::LANGUAGE.into(),
        }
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
