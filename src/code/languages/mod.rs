//! The languages. A new one is a file here, and a line in the table below.

mod arguments;
mod bash;
mod c;
mod components;
mod cpp;
mod csharp;
mod go;
mod java;
mod javascript;
mod kotlin;
pub mod lexical;
pub(super) mod node_kinds;
mod packages;
mod php;
mod preprocessor;
mod python;
mod ruby;
mod rust;
pub(super) mod shared;
mod swift;
mod test_cases;
mod typescript;

use serde::{Deserialize, Serialize};

pub use arguments::Parameters;
pub use packages::Packages;

use super::spec::Spec;
use super::{Definition, EvidenceRules, Quirk};
use crate::base::RelPath;
use crate::base::words::bare_name;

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
    TypeScript => typescript::SPEC,
    Tsx => typescript::TSX,
    Go => go::SPEC,
    Java => java::SPEC,
    C => c::SPEC,
    Cpp => cpp::SPEC,
    CSharp => csharp::SPEC,
    Ruby => ruby::SPEC,
    Php => php::SPEC,
    Kotlin => kotlin::SPEC,
    Swift => swift::SPEC,
    Bash => bash::SPEC,
    Vue => components::VUE,
    VueTypeScript => components::VUE_TYPESCRIPT,
    Svelte => components::SVELTE,
    Astro => components::ASTRO,
}

impl Language {
    /// The language of a file. Its extension decides, unless the text says more: a `#!` line, or
    /// C++ in a `.h` file.
    pub fn of(path: &RelPath, text: &str) -> Option<Self> {
        if path.extension().is_empty() {
            return Self::of_script(text);
        }
        Self::find(|spec| (spec.claims_file)(path, text))
            .or_else(|| Self::of_extension(path.extension()))
    }

    pub fn of_extension(extension: &str) -> Option<Self> {
        Self::find(|spec| spec.extensions.contains(&extension))
    }

    fn of_script(text: &str) -> Option<Self> {
        let command = text.strip_prefix("#!")?.lines().next()?;
        Self::find(|spec| spec.interpreters.iter().any(|name| command.contains(name)))
    }

    fn find(matches: impl Fn(&Spec) -> bool) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|language| matches(language.spec()))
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

    /// Whether a definition sets up an object: `__init__`, or a method that is named after its type.
    pub fn is_constructor(self, definition: &Definition) -> bool {
        let name = definition.name();
        let has_name_of_type = bare_name(definition.owner()) == name;
        definition.kind.is_callable() && (has_name_of_type || self.is_constructor_name(name))
    }

    /// Whether every type's constructor has this name: `__init__`.
    pub fn is_constructor_name(self, method: &str) -> bool {
        self.spec().constructors.contains(&method)
    }

    /// Whether a function is declared in one file and defined in another.
    pub fn has_headers(self) -> bool {
        !self.spec().header_extensions.is_empty()
    }

    /// The method of a class that calls its constructor: `new`.
    pub fn new_method(self) -> Option<&'static str> {
        self.spec().types.new_method
    }

    /// Whether a `with` or `using` statement calls this method without naming it: `__enter__`.
    pub fn is_context_method(self, name: &str) -> bool {
        self.spec().context_methods.contains(&name)
    }

    /// Whether this is a built-in function whose result a `with` statement enters: `open`.
    pub fn is_builtin_context(self, name: &str) -> bool {
        self.spec().builtin_contexts.contains(&name)
    }

    /// Whether a method runs when it is read like a field: `@property`, `get size()`.
    pub fn is_property(self, definition: &Definition) -> bool {
        (self.spec().is_property)(definition)
    }

    /// Whether a definition says nothing of what its file is for: `__all__`, `T = TypeVar("T")`.
    pub fn is_boilerplate(self, definition: &Definition) -> bool {
        (self.spec().is_boilerplate)(definition)
    }

    /// Where the code starts that decides a definition's value, if that is above the definition.
    pub fn context_start(self, definition: &Definition, text: &str) -> Option<usize> {
        (self.spec().context_start)(definition, text)
    }

    pub fn evidence_rules(self) -> &'static EvidenceRules {
        &self.spec().evidence
    }

    /// Whether naming a method calls it.
    pub fn calls_without_brackets(self) -> bool {
        self.spec().types.calls_without_brackets
    }

    /// Whether a method can name its type's members without a receiver.
    pub fn has_implicit_self(self) -> bool {
        self.spec().implicit_self
    }

    /// Whether the file's name marks it as a test in the manner of its language: `conftest.py`.
    pub fn is_test_file(path: &RelPath) -> bool {
        let spec = Self::of_extension(path.extension()).map_or(&Spec::DEFAULT, Self::spec);
        (spec.is_test_file)(path)
    }

    /// Whether the file stands for its folder, as `mod.rs` and `index.ts` do. The extension is not
    /// compared, so that `index.tsx` and `__init__.pyi` count too.
    pub fn is_folder_module(self, path: &RelPath) -> bool {
        let files = self.spec().folder_files;
        files
            .iter()
            .any(|file| file.split('.').next() == Some(path.stem()))
    }

    /// Whether a file has a name that is usual for the start of a program: `main.go`, `ShopApplication.java`.
    pub fn has_program_name(self, path: &RelPath) -> bool {
        let stem = path.stem().to_lowercase();
        shared::PROGRAM_STEMS.contains(&stem.as_str())
            || stem.ends_with("application")
            || self.spec().program_stems.contains(&stem.as_str())
    }

    /// Whether a file of this name is a program, with or without a `main`.
    pub fn is_program_file(self, path: &RelPath) -> bool {
        self.spec().program_files.contains(&path.name())
    }

    /// Whether this is a file's variable that holds a web application: `app = FastAPI()`.
    pub fn is_web_app(self, definition: &Definition) -> bool {
        if !definition.is_value() || definition.parent.is_some() {
            return false;
        }
        let Some((_, value)) = definition.signature.split_once('=') else {
            return false;
        };
        let callee = value.split('(').next().unwrap_or_default();
        let name = callee.rsplit([' ', '.']).next().unwrap_or_default();
        self.spec().web_app_factories.contains(&name)
    }

    /// The files whose doc comment may describe `folder`, in any language, best first.
    pub fn folder_doc_files(folder: &RelPath) -> Vec<RelPath> {
        let specs = || Self::ALL.iter().map(|language| language.spec());
        let mut names: Vec<String> = Vec::new();
        names.extend(
            specs()
                .filter_map(|spec| spec.folder_doc_file)
                .map(String::from),
        );
        names.extend(
            specs()
                .flat_map(|spec| spec.folder_files)
                .map(|name| name.to_string()),
        );
        // In reverse, so that Go's file inside the folder comes before Rust's beside it.
        for pattern in specs().rev().filter_map(|spec| spec.folder_namesake) {
            names.push(pattern.replace('*', folder.name()));
        }
        names.iter().filter_map(|name| folder.join(name)).collect()
    }

    /// The paths that a dotted module name may stand for: `a.b` gives `a/b.py`, `a/b.rs` and so on.
    /// Python's comes first, because that is where people write modules so.
    pub fn module_files(dotted: &str) -> Vec<String> {
        let stem = dotted.replace('.', "/");
        let mut paths = Vec::new();
        for language in [Self::Python].iter().chain(Self::ALL) {
            for extension in language.spec().module_extensions {
                let path = format!("{stem}.{extension}");
                if !paths.contains(&path) {
                    paths.push(path);
                }
            }
        }
        paths
    }

    /// Whether a definition's doc comment is written inside it, as in Python.
    pub fn has_docstrings(self) -> bool {
        self.spec().docstring.is_some()
    }
}
