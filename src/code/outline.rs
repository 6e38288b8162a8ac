//! The facts of one file. They depend on its text alone, so they can be cached by its digest.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::base::{Lines, Packed};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// The author's description of the file or its package, without comment marks. Never a licence header.
    pub doc: Option<String>,
    /// The package or namespace that the file declares, with `.` between its parts.
    pub namespace: Option<SmolStr>,
    /// In the order of the text, so a parent precedes its children.
    pub definitions: Vec<Definition>,
    pub imports: Vec<Import>,
    /// In the order of the text.
    pub references: Packed<Reference>,
    /// The line where the file starts running as a program: `main`, or Python's `__main__` guard.
    pub entry_line: Option<u32>,
    /// The first line of each stretch that did not parse.
    pub syntax_errors: Vec<u32>,
    /// A hash of the names defined, imported and used. While it stays, so do the file's dependencies.
    pub dependency_key: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    /// The name with those around it, joined by `.` in every language: `Client.fetch`. A method's type is part
    /// of it even where the method is written outside the type (Go, Rust, C++).
    pub qualified: SmolStr,
    /// Where the bare name starts in `qualified`.
    pub name_start: u16,
    pub kind: Kind,
    pub visibility: Visibility,
    /// The index of the definition whose text holds this one.
    pub parent: Option<u32>,
    /// With decorators and attributes, without the doc comment above.
    pub lines: Lines,
    /// The same stretch as `lines`, in bytes.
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
    /// For a variable of a file, the dotted name of the type that it is declared or constructed with.
    pub instance_of: Option<SmolStr>,
    /// Decorators, annotations and attributes, by name: `app.route`, `Override`, `derive`.
    pub attributes: Vec<SmolStr>,
    /// A test, or part of test code that lives beside the real code.
    pub is_test: bool,
    /// A property that a call gives to its owner. It is no part of that type's shape.
    pub is_dynamic_property: bool,
    /// A declaration whose body is elsewhere: a prototype, an overload's signature, an interface's method.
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
    /// Adds to a type that may be defined elsewhere: Rust's `impl`, Swift's `extension`. Named after that type.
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
    /// Offered on to whoever imports this file.
    pub is_reexport: bool,
    pub line: u32,
}

/// A use of a name that is not local to its function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub name: SmolStr,
    /// What stands before the name: `self` (for every language's own word), `os.path`, `Pool`; `?` for any other
    /// expression; empty for a bare name. A variable whose type is declared or constructed gives that type.
    pub receiver: SmolStr,
    pub usage: Usage,
    pub line: u32,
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
    /// The name that the importing file uses for what it imports.
    pub fn local_name(&self) -> &str {
        let last_part = || {
            self.module
                .rsplit(['.', '/', ':', '\\'])
                .next()
                .unwrap_or_default()
        };
        self.alias
            .as_deref()
            .or(self.name.as_deref())
            .unwrap_or_else(last_part)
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
    /// Of the definitions of one name, the one that a reader means.
    pub fn main<'a>(all: &[&'a Self]) -> Option<&'a Self> {
        all.iter().copied().min_by_key(|it| {
            (
                it.kind == Kind::Extension,
                it.kind == Kind::Field,
                it.is_declaration,
            )
        })
    }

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

    /// Whether it holds a value that code can read.
    pub fn is_value(&self) -> bool {
        matches!(self.kind, Kind::Constant | Kind::Macro)
            || (self.kind == Kind::Field && self.signature.contains('='))
    }

    pub fn is_deprecated(&self) -> bool {
        let is_mark = |it: &SmolStr| {
            matches!(
                it.rsplit('.').next(),
                Some("deprecated" | "Deprecated" | "Obsolete")
            )
        };
        let mut doc = self.doc.iter().flat_map(|it| it.lines());
        self.attributes.iter().any(is_mark) || doc.any(|it| it.starts_with("Deprecated:"))
    }

    /// Whether `symbol` is the qualified name, or an end of it.
    pub fn answers_to(&self, symbol: &str) -> bool {
        self.qualified
            .strip_suffix(symbol)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    }
}

impl Outline {
    /// The definitions that `symbol` names: those of exactly that qualified name, or else all that end with it.
    pub fn named(&self, symbol: &str) -> Vec<&Definition> {
        let exact: Vec<_> = self
            .definitions
            .iter()
            .filter(|definition| definition.qualified == symbol)
            .collect();
        if exact.is_empty() {
            self.definitions
                .iter()
                .filter(|d| d.answers_to(symbol))
                .collect()
        } else {
            exact
        }
    }

    /// The references on `lines`.
    pub fn references_in(&self, lines: Lines) -> &[Reference] {
        let start = self.references.partition_point(|it| it.line < lines.first);
        let end = self.references.partition_point(|it| it.line <= lines.last);
        self.references.get(start..end).unwrap_or_default()
    }

    /// The innermost function, type or constant of the file that holds `line`; a field gives its type.
    pub fn enclosing_definition(&self, line: u32) -> Option<&Definition> {
        self.definitions
            .iter()
            .rev()
            .find(|it| it.lines.contains(line) && it.kind != Kind::Field)
    }

    /// The innermost definition that holds `line`.
    pub fn at(&self, line: u32) -> Option<&Definition> {
        self.definitions
            .iter()
            .rev()
            .find(|definition| definition.lines.contains(line))
    }
}
