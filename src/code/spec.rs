//! What a language must say about itself. The walks over its syntax trees are shared.

use std::ops::Range;

use tree_sitter::Node;

use super::resolver::{File, Resolution, Resolver};
use super::{Definition, Import, Kind, Language, Quirk, Usage, Visibility};

type Kinds = &'static [&'static str];

pub struct Spec {
    pub name: &'static str,
    pub extensions: Kinds,
    /// What the `#!` line of a script with no extension holds.
    pub interpreters: Kinds,
    /// The language whose files this one's can use.
    pub family: Option<Language>,
    pub grammar: fn() -> tree_sitter::Language,
    /// Stretches to blank out before parsing again.
    pub veils: fn(Node, &str) -> Vec<Range<usize>>,

    pub definitions: &'static [(&'static str, Kind)],
    /// Corrects what the defaults made of a definition. `None` says that the node is none after all.
    pub refine: for<'t> fn(&Site<'_, 't>, &mut Found<'t>) -> Option<()>,
    /// Nodes around a definition that belong to it, such as `export`.
    pub wrappers: Kinds,
    /// Nodes that list what a type extends.
    pub bases: Kinds,
    pub attributes: Kinds,
    /// Unnamed functions: what is declared in them is local.
    pub closures: Kinds,
    /// Nodes that give a variable a type or a value.
    pub bindings: Kinds,
    /// The tokens between a receiver and its member.
    pub dots: Kinds,
    /// Of a definition with no modifier.
    pub visibility: Visibility,
    /// The methods that make an object's fields, unless they are named after its type.
    pub constructors: Kinds,
    /// Methods that a `with` or `using` statement calls without naming them: `__enter__`.
    pub context_methods: Kinds,
    /// Built-in functions whose result a `with` statement enters: `open`.
    pub builtin_contexts: Kinds,
    /// Whether a method runs when it is read like a field: `@property`, `get size()`.
    pub is_property: fn(&Definition) -> bool,
    /// The doc comment at the start of a file or a body, where the language has it there.
    pub docstring: Option<fn(&str) -> Option<String>>,
    /// Corrects what the shared rules made of a name. `None` says that it refers to nothing.
    pub usage: fn(&Site, Usage) -> Option<Usage>,

    pub imports: Kinds,
    pub read_imports: fn(Node, &str) -> Vec<Import>,
    /// Nodes that name the file's package or namespace.
    pub namespaces: Kinds,
    pub locate: fn(&Resolver, &File, &str) -> Resolution,
    /// What joins a module's name to that of a module in it; empty if modules do not nest.
    pub separator: &'static str,
    /// The file that makes its folder a module.
    pub folder_module: Option<&'static str>,
    /// Files that stand for their folder, and so have no name of their own: `mod.rs`, `index.ts`.
    pub folder_files: Kinds,
    /// A file that exists only to describe its folder: `doc.go`.
    pub folder_doc_file: Option<&'static str>,
    /// The path from a folder to the file that is named after it, with `*` for the name: `../*.rs`.
    pub folder_namesake: Option<&'static str>,
    /// The extensions that turn a dotted module name into a path: with `py`, `a.b` is `a/b.py`.
    pub module_extensions: Kinds,
    pub scope: Scope,
    /// Whether a type's methods may be written in other files.
    pub has_open_types: bool,
    /// Whether a method can name its type's members without a receiver.
    pub implicit_self: bool,

    /// How a formatter may treat a node, given its ancestors.
    pub layout: fn(&Site) -> Layout,
    pub quirks: &'static [Quirk],
}

/// Which other files' definitions are in sight without an import.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    File,
    Folder,
    Namespace,
    Project,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// The rules that all languages share.
    Usual,
    Ignored,
    /// Its own brackets may come and go, and mean nothing.
    Unbracketed,
    /// A group, whether or not it is written with brackets.
    Grouped,
    /// A block that is marked by indentation.
    Indented,
    /// A type hint.
    Hint,
    /// Counts, though the shared rules would drop it.
    Kept,
    /// Text whose spacing is free.
    Words,
}

/// A node, and where it stands.
pub struct Site<'a, 't> {
    pub node: Node<'t>,
    /// From the root down.
    pub ancestors: &'a [Node<'t>],
    pub text: &'a str,
    /// The kind of the definition around it.
    pub within: Option<Kind>,
}

/// A definition as its language sees it.
pub struct Found<'t> {
    pub kind: Kind,
    pub name: Option<Node<'t>>,
    /// What else the same declaration names, as in `a, b = 1, 2`.
    pub other_names: Vec<Node<'t>>,
    /// The type that it belongs to, if it is written outside it.
    pub owner: Option<String>,
    pub is_dynamic_property: bool,
    pub body: Option<Node<'t>>,
    pub visibility: Visibility,
    pub bases: Vec<String>,
    /// A doc comment inside the definition.
    pub doc: Option<String>,
}

impl Spec {
    pub const DEFAULT: Self = Self {
        name: "",
        extensions: &[],
        interpreters: &[],
        family: None,
        grammar: || tree_sitter_c::LANGUAGE.into(),
        veils: |_, _| Vec::new(),
        definitions: &[],
        refine: |_, _| Some(()),
        wrappers: &[],
        bases: &[],
        attributes: &[],
        closures: &[],
        bindings: &[],
        dots: &[".", "?."],
        visibility: Visibility::Public,
        constructors: &[],
        context_methods: &[],
        builtin_contexts: &[],
        is_property: |_| false,
        docstring: None,
        usage: |_, usage| Some(usage),
        imports: &[],
        read_imports: |_, _| Vec::new(),
        namespaces: &[],
        locate: |_, _, _| Resolution::Unknown,
        separator: "",
        folder_module: None,
        folder_files: &[],
        folder_doc_file: None,
        folder_namesake: None,
        module_extensions: &[],
        scope: Scope::File,
        has_open_types: true,
        implicit_self: false,
        layout: |_| Layout::Usual,
        quirks: &[],
    };
}

impl<'a, 't> Site<'a, 't> {
    /// The parent at 0, the grandparent at 1.
    pub fn up(&self, level: usize) -> Option<Node<'t>> {
        self.ancestors.iter().rev().nth(level).copied()
    }

    pub fn kind_up(&self, level: usize) -> &str {
        self.ancestors
            .iter()
            .rev()
            .nth(level)
            .map_or("", |node| node.kind())
    }

    pub fn field(&self, name: &str) -> Option<Node<'t>> {
        self.node.child_by_field_name(name)
    }

    /// The file's text on each side of the node.
    pub fn around(&self) -> (&'a str, &'a str) {
        (
            &self.text[..self.node.start_byte()],
            &self.text[self.node.end_byte()..],
        )
    }

    pub fn text_of(&self, node: Node) -> &'a str {
        text_of(node, self.text)
    }
}

pub fn text_of<'a>(node: Node, text: &'a str) -> &'a str {
    text.get(node.byte_range()).unwrap_or_default()
}

pub fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

/// The children in a field that may repeat, but for the first.
pub fn further<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(field, &mut node.walk())
        .filter(Node::is_named)
        .skip(1)
        .take(20)
        .collect()
}

pub fn child_of_kind<'t>(node: Node<'t>, kinds: &[&str]) -> Option<Node<'t>> {
    node.children(&mut node.walk())
        .find(|child| kinds.contains(&child.kind()))
}

/// The names in a piece of code, in order.
pub fn names(code: &str) -> impl DoubleEndedIterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$')
        .filter(|name| !name.is_empty())
}

/// The bare name of a type as written: `&mut a::Pool<T>` gives `Pool`.
pub fn bare_type(written: &str) -> Option<&str> {
    let plain = written
        .trim_start_matches(['(', '[', ']'])
        .split(['<', '[', '(', '|'])
        .next()?;
    names(plain).next_back()
}

pub fn unquoted(literal: &str) -> &str {
    literal.trim().trim_matches(['"', '\'', '`'])
}

pub fn import(node: Node, module: &str, name: Option<&str>, alias: Option<&str>) -> Import {
    let line = node.start_position().row as u32 + 1;
    Import {
        module: module.into(),
        name: name.map(Into::into),
        alias: alias.map(Into::into),
        is_reexport: false,
        line,
    }
}
