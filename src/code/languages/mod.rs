//! The languages. A new one is a file here, and a line in the table below.

mod bash;
mod c;
mod csharp;
mod go;
mod java;
mod javascript;
mod kotlin;
mod packages;
mod php;
mod python;
mod ruby;
mod rust;
mod swift;

use serde::{Deserialize, Serialize};

pub use packages::Packages;

use super::Quirk;
use super::spec::Spec;
use crate::base::RelPath;

macro_rules! languages {
    ($($language:ident => $spec:path,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Language { $($language,)* }

        impl Language {
            pub const ALL: &[Self] = &[$(Self::$language,)*];

            pub(super) fn spec(self) -> &'static Spec {
                match self { $(Self::$language => &$spec,)* }
            }
        }
    };
}

languages! {
    Rust => rust::SPEC,
    Python => python::SPEC,
    JavaScript => javascript::SPEC,
    TypeScript => javascript::TYPESCRIPT,
    Tsx => javascript::TSX,
    Go => go::SPEC,
    Java => java::SPEC,
    C => c::SPEC,
    Cpp => c::CPP,
    CSharp => csharp::SPEC,
    Ruby => ruby::SPEC,
    Php => php::SPEC,
    Kotlin => kotlin::SPEC,
    Swift => swift::SPEC,
    Bash => bash::SPEC,
}

impl Language {
    /// By the extension; by the text where that is not enough (a shebang, C++ in a `.h`).
    pub fn of(path: &RelPath, text: &str) -> Option<Self> {
        let named = Self::ALL
            .iter()
            .copied()
            .find(|language| language.spec().extensions.contains(&path.extension()));
        let is_cpp = || {
            [
                "\nnamespace ",
                "\nclass ",
                "\ntemplate",
                "\npublic:",
                "\n public:",
            ]
            .iter()
            .any(|mark| text.contains(mark))
        };
        match named {
            Some(Self::C) if path.extension() == "h" && is_cpp() => Some(Self::Cpp),
            None if path.extension().is_empty() => {
                let program = text.strip_prefix("#!")?.lines().next()?;
                Self::ALL.iter().copied().find(|it| {
                    it.spec()
                        .interpreters
                        .iter()
                        .any(|name| program.contains(name))
                })
            }
            _ => named,
        }
    }

    /// As people write it: `C++`. TSX is `TypeScript`.
    pub fn name(self) -> &'static str {
        self.spec().name
    }

    /// The same for languages whose files can use each other.
    pub fn family(self) -> Self {
        self.spec().family.unwrap_or(self)
    }

    pub fn has(self, quirk: Quirk) -> bool {
        self.spec().quirks.contains(&quirk)
    }

    pub fn is_constructor(self, method: &str) -> bool {
        self.spec().constructors.contains(&method)
    }

    /// Whether a definition's doc comment stands inside it.
    pub fn has_docstrings(self) -> bool {
        self.spec().docstring.is_some()
    }
}
