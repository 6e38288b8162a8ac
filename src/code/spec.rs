//! What a language says about itself. The code that walks syntax trees is shared, and reads this.

use std::ops::Range;

use tree_sitter::Node;

use super::languages::shared;
use super::resolver::{File, Resolution, Resolver};
use super::type_rules::TypeRules;
use super::{Definition, EvidenceRules, Import, Kind, Language, Quirk, Usage, Visibility, routes};
use crate::base::RelPath;

/// Names of nodes in the language's tree-sitter grammar.
pub(super) type NodeKinds = &'static [&'static str];
pub(super) type Words = &'static [&'static str];

/// A language starts from [`Spec::DEFAULT`], and sets the fields in which it differs.
pub struct Spec {
    // Recognising and parsing a file.
    /// As people write it: `C++`.
    pub name: &'static str,
    /// Of its files, without the dot: `py`, `pyi`.
    pub extensions: Words,
    /// What the `#!` line of a script with no extension contains: `python`.
    pub interpreters: Words,
    /// Whether a file with another language's extension is in this one: a `.h` file with classes.
    pub claims_file: fn(&RelPath, &str) -> bool,
    /// The extensions of files that share all their definitions: `h`. If there are any, other files
    /// share only their functions.
    pub header_extensions: Words,
    /// Whether the file's name marks it as a test, besides by an ending such as `_test`.
    pub is_test_file: fn(&RelPath) -> bool,
    /// What a file starts with that is not yet code, so a comment after it can describe the file.
    pub opening_tag: Option<&'static str>,
    /// The language whose files this one's can use: Java, for Kotlin.
    pub family: Option<Language>,
    /// Its tree-sitter grammar: `tree_sitter_go::LANGUAGE`.
    pub grammar: fn() -> tree_sitter::Language,
    /// Given a file's tree and text, the byte ranges that confuse the grammar. They are replaced by
    /// spaces and the file is parsed again: the `DB_EXPORT` in `struct DB_EXPORT Options`.
    pub masked_ranges: fn(Node, &str) -> Vec<Range<usize>>,
    /// The same for a file that has errors, and for its outline alone: the ranges still count as evidence.
    pub unparsable_ranges: fn(&str) -> Vec<Range<usize>>,
    /// Finds the code in a file of markup, such as a Vue component.
    pub markup: Option<fn(&str) -> Markup>,

    // Definitions.
    /// The nodes that define something, and what: `("function_item", Kind::Function)`.
    pub definitions: &'static [(&'static str, Kind)],
    /// Corrects what the shared rules read from such a node: a Go name in lower case is not public.
    /// Returns `None` if the node defines nothing after all, as Rust's `mod name;` does not.
    pub refine: for<'t> fn(&Site<'_, 't>, &mut Found<'t>) -> Option<()>,
    /// Nodes around a definition that belong to it: `export_statement`.
    pub wrappers: NodeKinds,
    /// Nodes that list what a type extends or implements: `superclass`.
    pub bases: NodeKinds,
    /// Decorators, annotations and attributes: `decorator`.
    pub attributes: NodeKinds,
    /// Attributes that mark a test, without their path: `test` for `#[tokio::test]`.
    pub test_attributes: Words,
    /// The name of an attribute that says more than its first word, given its text without `@` or
    /// `#[`: `test` for `cfg(test)]`.
    pub attribute_alias: fn(&str) -> Option<&'static str>,
    /// The function that starts a program, in any case: `main`.
    pub entry_function: Option<&'static str>,
    /// Whether a name at the top of a file starts the code that runs as a program: `__name__ == `.
    pub is_entry_guard: fn(&Site) -> bool,
    /// Whether a definition says nothing of what its file is for: `T = TypeVar("T")`.
    pub is_boilerplate: fn(&Definition) -> bool,
    /// Unnamed functions, in which every declaration is local: `lambda`.
    pub closures: NodeKinds,
    /// The visibility of a definition that has no modifier: `Internal` in Java.
    pub visibility: Visibility,
    /// Methods that set up an object's fields, besides those named after its type: `__init__`.
    pub constructors: Words,
    /// Methods that a `with` or `using` statement calls without naming them: `__enter__`.
    pub context_methods: Words,
    /// Whether a method runs when it is read like a field: `@property`, `get size()`.
    pub is_property: fn(&Definition) -> bool,
    /// Reads the doc comment at the start of a file or a body, if the language puts it there:
    /// `"""Keeps a value."""`.
    pub docstring: Option<fn(&str) -> Option<String>>,
    /// Nodes that may be a docstring: `expression_statement`.
    pub docstring_nodes: NodeKinds,
    /// Whether such a node is one.
    pub is_docstring: fn(Node) -> bool,

    // References.
    /// How variables get their types, and what a call or a loop gives.
    pub types: TypeRules,
    /// The tokens between a receiver and its member: `.`, `->`, `::`.
    pub dots: Words,
    /// Corrects how the shared rules think that a name is used: a Ruby call needs no brackets.
    /// Returns `None` if the name refers to nothing, like the `size` in Python's `f(size=1)`.
    pub usage: fn(&Site, Usage) -> Option<Usage>,
    /// Reads a leaf that has other code call a function: the `:check` of `before_action :check`.
    pub indirect_call: Option<for<'t> fn(&Site<'_, 't>) -> Option<IndirectCall<'t>>>,
    /// The name that a written one stands for: `cart` for Svelte's `$cart`.
    pub referenced_name: fn(&str) -> &str,
    /// Built-in functions whose result a `with` statement enters: `open`.
    pub builtin_contexts: Words,
    /// Whether a method can name its type's members without a receiver: `size()` for `this.size()`.
    pub implicit_self: bool,
    /// Whether a type's methods may be written in other files, as in Rust's `impl` blocks.
    pub has_open_types: bool,

    // Imports and modules.
    /// Nodes that may import something: `use_declaration`, or any `call` in Ruby.
    pub imports: NodeKinds,
    /// Reads such a node, given the file's text: `use a::{b, c}` gives two imports.
    pub read_imports: fn(Node, &str) -> Vec<Import>,
    /// Nodes that name the file's package or namespace: `package_clause`.
    pub namespaces: NodeKinds,
    /// Finds the files of a module that a file imports: `..util` in `a/b/c.py` is `a/util.py`.
    pub locate: fn(&Resolver, &File, &str) -> Resolution,
    /// What joins the names of nested modules: `::`. Empty if modules do not nest.
    pub separator: &'static str,
    /// Which other files' definitions need no import: those of the same `Folder` in Go.
    pub scope: Scope,
    /// The folders whose exports a framework imports into a file: Nuxt's `composables`.
    pub auto_imported_folders: fn(&Resolver, &File) -> Vec<RelPath>,
    /// The file without which a folder is no package: `__init__.py`.
    pub folder_module: Option<&'static str>,
    /// Files that stand for their folder, and so have no name of their own: `mod.rs`, `index.ts`.
    pub folder_files: Words,
    /// A file that exists only to describe its folder: `doc.go`.
    pub folder_doc_file: Option<&'static str>,
    /// The path from a folder to the file that is named after it, with `*` for the name: `../*.rs`.
    pub folder_namesake: Option<&'static str>,
    /// The extensions that turn a dotted module name into a path: with `py`, `a.b` is `a/b.py`.
    pub module_extensions: Words,

    /// Whether a method needs no object, as a `main` that starts a program must not.
    pub is_static: fn(&Definition) -> bool,
    /// Usual names of a file that starts a program, besides those of every language: `manage`.
    pub program_stems: Words,
    /// The names of files that are programs whatever they hold: `__main__.py`.
    pub program_files: Words,
    /// The calls that make a web application: `Flask` in `app = Flask(__name__)`.
    pub web_app_factories: Words,
    /// Its web frameworks and HTTP clients.
    pub routes: Option<&'static routes::Rules>,

    // The tokens that citations hash. A change here can change the status of saved citations.
    /// What a formatter may do to a node: JavaScript's `;` may come and go, so it is `Ignored`.
    pub layout: fn(&Site) -> Layout,
    /// The variable that the tokens of one declarator name: `size` in `var size int`.
    pub declared_name: for<'a> fn(&[&'a str]) -> Option<&'a str>,
    /// Given the file's text, where the code starts that decides a definition's value, if that is
    /// above the definition: the `const (` of a constant that counts with `iota`.
    pub context_start: fn(&Definition, &str) -> Option<usize>,
    /// Which edits are harmless, and what else a piece of code rests on.
    pub evidence: EvidenceRules,

    /// Yes-or-no departures from the shared rules: [`Quirk::QuotesAlike`].
    pub quirks: &'static [Quirk],
}

impl Spec {
    pub const DEFAULT: Self = Self {
        name: "",
        extensions: &[],
        interpreters: &[],
        claims_file: |_, _| false,
        header_extensions: &[],
        is_test_file: shared::has_test_prefix,
        opening_tag: None,
        family: None,
        grammar: || tree_sitter_c::LANGUAGE.into(),
        masked_ranges: |_, _| Vec::new(),
        unparsable_ranges: |_| Vec::new(),
        markup: None,

        definitions: &[],
        refine: |_, _| Some(()),
        wrappers: &[],
        bases: &[],
        attributes: &[],
        test_attributes: &["test", "Test"],
        attribute_alias: |_| None,
        entry_function: Some(shared::ENTRY_FUNCTION),
        is_entry_guard: |_| false,
        is_boilerplate: shared::has_reserved_name,
        closures: &[],
        visibility: Visibility::Public,
        constructors: &[],
        context_methods: &[],
        is_property: |_| false,
        docstring: None,
        docstring_nodes: &[],
        is_docstring: |_| false,

        types: TypeRules::DEFAULT,
        dots: &[".", "?."],
        usage: |_, usage| Some(usage),
        indirect_call: None,
        referenced_name: |name| name,
        builtin_contexts: &[],
        implicit_self: false,
        has_open_types: true,

        imports: &[],
        read_imports: |_, _| Vec::new(),
        namespaces: &[],
        locate: |_, _, _| Resolution::Unknown,
        separator: "",
        scope: Scope::File,
        auto_imported_folders: |_, _| Vec::new(),
        folder_module: None,
        folder_files: &[],
        folder_doc_file: None,
        folder_namesake: None,
        module_extensions: &[],

        is_static: shared::is_static,
        program_stems: &[],
        program_files: &[],
        web_app_factories: &[],
        routes: None,

        layout: |_| Layout::Usual,
        declared_name: shared::declared_name,
        context_start: |_, _| None,
        evidence: EvidenceRules::DEFAULT,

        quirks: &[],
    };
}

/// The code in a file of markup.
pub struct Markup {
    /// In order. The grammar sees nothing else of the file.
    pub scripts: Vec<Range<usize>>,
    /// Code that uses the names which the rest of the file does, each on the same line.
    pub template: String,
}

pub enum IndirectCall<'t> {
    /// Of the function whose name stands here.
    Named(Range<usize>),
    /// Of the method of an object whose name stands here: `job.send(:run)`.
    NamedMember(Node<'t>, Range<usize>),
    /// Of this method of an object: `perform`, for `Job.perform_later`.
    Member(Node<'t>, &'static str),
}

/// How far away a definition can be named without an import.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    File,
    Folder,
    Namespace,
    Project,
}

/// How a node turns into tokens, so that reformatting the code leaves the tokens as they are.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// By the rules that all languages share.
    Usual,
    /// It gives no tokens: an optional `;`.
    Ignored,
    /// Its own brackets are optional, and are dropped: `(x) => x` is `x => x`.
    Unbracketed,
    /// It gets brackets, whether or not they are written: Python's `a, b` is `(a, b)`.
    Grouped,
    /// A block that is marked by indentation. It gets braces.
    Indented,
    /// A type hint. Its tokens are marked, because they count only for some citations.
    Hint,
    /// It counts, though the shared rules would drop it: the comma in Rust's `(a,)`.
    Kept,
    /// Text whose spacing does not matter: the text between JSX tags.
    Words,
}

/// A node of a syntax tree, with its surroundings.
pub struct Site<'a, 't> {
    pub node: Node<'t>,
    /// From the root down to the parent.
    pub ancestors: &'a [Node<'t>],
    /// Of the whole file.
    pub text: &'a str,
    /// The kind of the enclosing definition.
    pub within: Option<Kind>,
}

/// What has been read of a definition so far. Its language's `refine` may correct any of it.
pub struct Found<'t> {
    pub kind: Kind,
    pub name: Option<Node<'t>>,
    /// What else the same declaration names, as in `a, b = 1, 2`.
    pub other_names: Vec<Node<'t>>,
    /// The type that it belongs to, if it is written outside it: `Store` in `void Store::put()`.
    pub owner: Option<String>,
    /// It is added to its owner at run time, as by `Object.defineProperties`.
    pub is_dynamic_property: bool,
    pub body: Option<Node<'t>>,
    pub visibility: Visibility,
    pub bases: Vec<String>,
    /// A doc comment inside the definition.
    pub doc: Option<String>,
}

impl<'a, 't> Site<'a, 't> {
    /// The parent at level 0, the grandparent at 1, and so on.
    pub fn up(&self, level: usize) -> Option<Node<'t>> {
        self.ancestors.iter().rev().nth(level).copied()
    }

    /// The kind of that ancestor; empty above the root.
    pub fn kind_up(&self, level: usize) -> &str {
        self.up(level).map_or("", |node| node.kind())
    }

    pub fn parent(&self) -> Option<Node<'t>> {
        self.up(0)
    }

    pub fn parent_kind(&self) -> &str {
        self.kind_up(0)
    }

    pub fn field(&self, name: &str) -> Option<Node<'t>> {
        self.node.child_by_field_name(name)
    }

    /// The file's text before the node.
    pub fn text_before(&self) -> &'a str {
        &self.text[..self.node.start_byte()]
    }

    /// The file's text after the node.
    pub fn text_after(&self) -> &'a str {
        &self.text[self.node.end_byte()..]
    }

    /// The text from the start of this node to the start of a part of it, such as its name.
    pub fn text_up_to(&self, part: Node) -> Option<&'a str> {
        self.text.get(self.node.start_byte()..part.start_byte())
    }

    pub fn text_of(&self, node: Node) -> &'a str {
        text_of(node, self.text)
    }
}

pub fn text_of<'a>(node: Node, text: &'a str) -> &'a str {
    text.get(node.byte_range()).unwrap_or_default()
}

/// The text of the child in a field.
pub fn field_text<'a>(node: Node, field: &str, text: &'a str) -> Option<&'a str> {
    Some(text_of(node.child_by_field_name(field)?, text))
}

/// The line on which it starts, counted from 1.
pub fn line_of(node: Node) -> u32 {
    node.start_position().row as u32 + 1
}

pub fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

/// The children, without punctuation, keywords and comments.
pub fn code_children(node: Node) -> Vec<Node> {
    let mut children = children(node);
    children.retain(|child| child.is_named() && !child.is_extra());
    children
}

/// The children in a field that may repeat, after the first: `b` and `c` in `int a, b, c`.
pub fn repeats_of_field<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    const MAX_REPEATS: usize = 20;
    node.children_by_field_name(field, &mut node.walk())
        .filter(Node::is_named)
        .skip(1)
        .take(MAX_REPEATS)
        .collect()
}

pub fn child_of_kind<'t>(node: Node<'t>, kinds: &[&str]) -> Option<Node<'t>> {
    node.children(&mut node.walk())
        .find(|child| kinds.contains(&child.kind()))
}

/// The identifiers in a piece of code, in order.
pub fn names(code: &str) -> impl DoubleEndedIterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$')
        .filter(|name| !name.is_empty())
}

/// The bare name of a type as written: `&mut a::Pool<T>` gives `Pool`.
pub fn bare_type(written: &str) -> Option<&str> {
    let without_arguments = written
        .trim_start_matches(['(', '[', ']'])
        .split(['<', '[', '(', '|'])
        .next()?;
    names(without_arguments).next_back()
}

pub fn unquoted(literal: &str) -> &str {
    literal.trim().trim_matches(['"', '\'', '`'])
}

/// The forms of an import. `node` is the statement, which gives the line.
impl Import {
    /// The module itself: `import a`.
    pub(super) fn of_module(node: Node, module: &str) -> Self {
        Self {
            module: module.into(),
            name: None,
            alias: None,
            is_reexport: false,
            line: node.start_position().row as u32 + 1,
        }
    }

    /// One name from a module: `from a import b`.
    pub(super) fn of_name(node: Node, module: &str, name: &str) -> Self {
        Self {
            name: Some(name.into()),
            ..Self::of_module(node, module)
        }
    }

    /// All names from a module: `from a import *`.
    pub(super) fn wildcard(node: Node, module: &str) -> Self {
        Self::of_name(node, module, "*")
    }

    /// A module that is loaded but given no name: `import "./polyfill"`.
    pub(super) fn unnamed(node: Node, module: &str) -> Self {
        Self::of_module(node, module).with_alias(Some(""))
    }

    pub(super) fn with_alias(self, alias: Option<&str>) -> Self {
        Self {
            alias: alias.map(Into::into),
            ..self
        }
    }

    /// With `name` as its alias, unless that is its name anyway.
    pub(super) fn known_as(self, name: &str) -> Self {
        if self.local_name() == name {
            return self;
        }
        self.with_alias(Some(name))
    }

    pub(super) fn reexported(self) -> Self {
        Self {
            is_reexport: true,
            ..self
        }
    }
}
