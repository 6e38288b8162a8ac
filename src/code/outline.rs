//! What one file defines, imports and refers to. An outline depends on the file's text alone, so
//! it is cached by the text's digest.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::interface::Interface;
use super::languages::shared;
use super::lookups::hash;
use super::{ExpressionId, Language, Quirk, Types};
use crate::base::{Blob, Lines, Packed};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// The comment that describes the file or its package, without comment marks. Never a licence.
    pub doc: Option<String>,
    /// The package or namespace that the file declares, with `.` between its parts.
    pub namespace: Option<SmolStr>,
    /// In the order of the text, so a parent precedes its children.
    pub definitions: Packed<Definition>,
    pub imports: Packed<Import>,
    /// In the order of the text.
    pub references: Packed<Reference>,
    /// How the receivers of the references are made, and what the definitions hold or return.
    pub types: Types,
    /// The `name_key` of each name that the file refers to or imports, four bytes each, sorted.
    pub(super) mentions: Blob,
    pub(super) interface: Interface,
    /// The runs of lines that hold only comment or docstring, in order. No two runs touch. A blank
    /// line counts only inside a block comment or a docstring.
    pub comments: Packed<Lines>,
    /// The line where the file starts running as a program: `main`, or Python's `__main__` guard.
    pub entry_line: Option<u32>,
    /// Its routers, endpoints and HTTP requests. One item, or for most files none.
    pub routes: Packed<super::routes::Facts>,
    /// The first line of each part that did not parse.
    pub syntax_errors: Vec<u32>,
    /// A hash of the names defined, imported and used. An edit that keeps it changes no dependency.
    pub dependency_key: u64,
    /// How much the file offers to others. Every start needs it of every file, and decodes no definition for it.
    pub api_weight: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    /// The full name within the file, joined by `.` in every language: `Client.fetch`. It includes
    /// a method's type even where the method is written outside the type (Go, Rust, C++).
    pub qualified: SmolStr,
    /// Where the bare name starts in `qualified`.
    pub name_start: u16,
    pub kind: Kind,
    pub visibility: Visibility,
    /// The index of the definition whose text holds this one.
    pub parent: Option<u32>,
    /// With decorators and attributes, without the doc comment above.
    pub lines: Lines,
    /// The same range as `lines`, in bytes.
    pub span: Range<usize>,
    /// Where the body starts; the end of `span` if there is none.
    pub body_start: usize,
    /// The line of the name.
    pub line: u32,
    /// The declaration up to its body, on one line. A constant's has its value, clipped.
    pub signature: String,
    /// The first paragraphs of the doc comment, without comment marks.
    pub doc: Option<String>,
    /// Where its doc comment starts, if that stands above it.
    pub doc_line: Option<u32>,
    /// The bare names of what it extends or implements.
    pub bases: Vec<SmolStr>,
    /// Decorators, annotations and attributes, by name: `app.route`, `Override`, `derive`.
    pub attributes: Vec<SmolStr>,
    /// A test, or part of test code that lives beside the real code.
    pub is_test: bool,
    /// A property added at run time, as by `Object.defineProperty(app, "name", ...)`. It does not
    /// count among the members that its type declares.
    pub is_dynamic_property: bool,
    /// Has no body: a prototype, an overload's signature, an interface's method.
    pub is_declaration: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Kind {
    Function,
    Method,
    /// A class, struct, enum, union or record.
    Class,
    /// An interface, trait or protocol.
    Interface,
    Alias,
    /// Rust's `impl`, Swift's `extension`. Named after the type that it adds to.
    Extension,
    Module,
    Macro,
    /// A constant, or a variable of a file or a class.
    Constant,
    /// A field, a property or an enum's variant.
    Field,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Visibility {
    Public,
    /// Visible to its package, crate or subclasses.
    Internal,
    Private,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Import {
    /// The module, package or file, as the language writes it.
    pub module: SmolStr,
    /// The name taken from the module; `*` for all of them; `None` for the module itself.
    pub name: Option<SmolStr>,
    /// What the importing file calls it, if that differs.
    pub alias: Option<SmolStr>,
    /// Other files can import it from this one.
    pub is_reexport: bool,
    pub line: u32,
}

/// A use of a name that is not local to its function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub name: SmolStr,
    /// What stands before the dot, such as `os.path` or `Pool`; empty for a bare name. A variable
    /// whose type this file states is replaced by that type. See also `SELF_RECEIVER` and `UNKNOWN_RECEIVER`.
    pub receiver: SmolStr,
    /// How that value is made, from which its type is inferred. `None` for a bare name.
    pub object: Option<ExpressionId>,
    pub usage: Usage,
    pub naming: Naming,
    /// Of a call, in a language where it tells which overload is meant.
    pub argument_count: Option<u8>,
    pub line: u32,
}

/// How the code names what a reference means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Naming {
    Plain,
    /// As the label of an argument, or the key of a literal: `Server{Handler: h}`. That is no function and no
    /// type, but may be a constant, as the key of a map is.
    Label,
    /// For other code to call: `before_action :check`.
    Indirect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Usage {
    Call,
    Decorator,
    /// Entered by `with`, `using` or `try (...)`.
    Context,
    Type,
    Read,
    /// Names a member with no receiver: the key of a literal, or a property of a type.
    Key,
}

impl Import {
    /// The module of `export { a as b }`, which names none.
    pub(super) const OWN_FILE: &str = "";
    /// Starts a module that is the path of a file, in a language whose other modules are names.
    pub(super) const FILE_PREFIX: &str = "./";

    /// Whether it only offers something of the file's own to others, and so names nothing in the file.
    pub fn is_own_export(&self) -> bool {
        self.is_reexport && self.module == Self::OWN_FILE
    }

    /// Whether it makes a file a submodule by naming its path, which changes what that file's imports mean.
    pub fn places_module(&self, language: Language) -> bool {
        language.has(Quirk::FilesAreModules) && self.module.starts_with(Self::FILE_PREFIX)
    }

    /// The name that the importing file uses for what it imports.
    pub fn local_name(&self) -> &str {
        match self.alias.as_ref().or(self.name.as_ref()) {
            Some(name) => name,
            None => self.module_base_name(),
        }
    }

    /// The last part of the module's path: `path` for `os.path`.
    pub(super) fn module_base_name(&self) -> &str {
        let mut parts = self.module.rsplit(['.', '/', ':', '\\']);
        parts.next().unwrap_or_default()
    }

    /// The stem of the file or folder that the module's path ends with: `tax` for `../tax.js`.
    pub(super) fn module_stem(&self) -> &str {
        let last = self.module.rsplit('/').next().unwrap_or_default();
        last.split('.').next().unwrap_or_default()
    }

    /// Whether it takes the module's main value.
    pub fn is_default(&self) -> bool {
        self.name.as_deref() == Some(shared::DEFAULT_EXPORT)
    }

    /// Whether it loads a module without saying which of its names are used: `#include`, `import *`.
    pub fn lists_no_names(&self) -> bool {
        self.is_wildcard() || self.local_name().is_empty()
    }

    pub fn is_wildcard(&self) -> bool {
        self.name.as_deref() == Some("*")
    }
}

impl Reference {
    /// The receiver for `self`, `this`, `super` and the like, in every language.
    pub const SELF_RECEIVER: &str = "self";
    /// The receiver for an expression of unknown type, as in `connect().send()`.
    pub const UNKNOWN_RECEIVER: &str = "?";

    /// A bare name that is read on a line.
    pub fn read(name: &str, line: u32) -> Self {
        Self {
            name: name.into(),
            receiver: SmolStr::default(),
            object: None,
            usage: Usage::Read,
            naming: Naming::Plain,
            argument_count: None,
            line,
        }
    }

    /// Whether the way in which it is written allows it to mean `definition`.
    pub fn may_mean(&self, definition: &Definition) -> bool {
        let is_code = definition.kind.is_callable() || definition.kind.is_type();
        self.naming != Naming::Label || !is_code || definition.is_value()
    }

    /// As saved citations count it: a label is a name like any other, and an indirect call is none.
    pub fn taken_plainly(&self) -> Option<Self> {
        (self.naming != Naming::Indirect).then(|| Self {
            naming: Naming::Plain,
            ..self.clone()
        })
    }

    /// Whether it counts towards the dependencies of its file.
    pub(super) fn is_dependency(&self) -> bool {
        self.receiver != Self::SELF_RECEIVER && self.receiver != Self::UNKNOWN_RECEIVER
    }
}

impl Kind {
    pub fn is_type(self) -> bool {
        matches!(self, Self::Class | Self::Interface | Self::Alias)
    }

    pub fn holds_members(self) -> bool {
        self.is_type() || matches!(self, Self::Extension | Self::Module)
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Method | Self::Macro)
    }
}

impl Definition {
    /// Of the definitions of one name, the one that a reader means: a type before its extensions,
    /// a method before a field, an implementation before a declaration.
    pub fn main<'a>(all: &[&'a Self]) -> Option<&'a Self> {
        all.iter().copied().min_by_key(|definition| {
            (
                definition.kind == Kind::Extension,
                definition.kind == Kind::Field,
                definition.is_declaration,
            )
        })
    }

    /// The one to show of them. Python's overloads have a body that says nothing, so of functions it is the longest.
    /// Saved citations rest on `main`.
    pub fn fullest<'a>(all: &[&'a Self]) -> Option<&'a Self> {
        let mut fullest = Self::main(all)?;
        for &other in all {
            let is_overload = fullest.kind.is_callable() && other.kind.is_callable();
            if is_overload && !other.is_declaration && other.lines.count() > fullest.lines.count() {
                fullest = other;
            }
        }
        Some(fullest)
    }

    /// The bare name: `fetch` for `Client.fetch`.
    pub fn name(&self) -> &str {
        self.qualified
            .get(usize::from(self.name_start)..)
            .unwrap_or(&self.qualified)
    }

    /// The qualified name of what this belongs to; empty at the top of a file.
    pub fn owner(&self) -> &str {
        self.qualified
            .get(..usize::from(self.name_start).saturating_sub(1))
            .unwrap_or_default()
    }

    /// Public functions and types count in full, and other definitions a little.
    pub(super) fn api_weight(&self) -> f64 {
        if self.is_test || self.kind == Kind::Extension {
            return 0.0;
        }
        let is_data = self.is_value() || self.kind == Kind::Field;
        if self.visibility == Visibility::Public && !is_data {
            1.0
        } else {
            0.25
        }
    }

    /// Whether it holds a value that code can read.
    pub fn is_value(&self) -> bool {
        matches!(self.kind, Kind::Constant | Kind::Macro)
            || (self.kind == Kind::Field && self.signature.contains('='))
    }

    pub fn is_deprecated(&self) -> bool {
        shared::is_deprecated(self)
    }

    /// Whether `symbol` is the qualified name or its last parts: `fetch` for `Client.fetch`.
    pub fn answers_to(&self, symbol: &str) -> bool {
        self.qualified
            .strip_suffix(symbol)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    }
}

/// A short hash of a name, by which the files that mention it are found.
pub(super) fn name_key(name: &str) -> [u8; 4] {
    (hash(name) as u32).to_le_bytes()
}

impl Outline {
    /// The definitions with exactly this qualified name, or else all whose name ends with it.
    pub fn named(&self, symbol: &str) -> Vec<&Definition> {
        let exact: Vec<&Definition> = self
            .definitions
            .iter()
            .filter(|definition| definition.qualified == symbol)
            .collect();
        if !exact.is_empty() {
            return exact;
        }
        self.definitions
            .iter()
            .filter(|definition| definition.answers_to(symbol))
            .collect()
    }

    /// The references on `lines`.
    pub fn references_in(&self, lines: Lines) -> &[Reference] {
        let references = &self.references;
        let start = references.partition_point(|reference| reference.line < lines.first);
        let end = references.partition_point(|reference| reference.line <= lines.last);
        references.get(start..end).unwrap_or_default()
    }

    /// Whether `line` holds only comment or docstring.
    pub fn is_comment_line(&self, line: u32) -> bool {
        let index = self.comments.partition_point(|run| run.last < line);
        self.comments
            .get(index)
            .is_some_and(|run| run.contains(line))
    }

    /// The innermost definition around `line`, fields aside: a field's line gives its type.
    pub fn enclosing_definition(&self, line: u32) -> Option<&Definition> {
        self.definitions
            .iter()
            .rev()
            .find(|definition| definition.lines.contains(line) && definition.kind != Kind::Field)
    }

    /// The innermost definition around `line`.
    pub fn at(&self, line: u32) -> Option<&Definition> {
        self.definitions
            .iter()
            .rev()
            .find(|definition| definition.lines.contains(line))
    }
}
