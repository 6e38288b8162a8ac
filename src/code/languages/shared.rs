//! Words and forms that mean the same in every language that has them, and the defaults of `Spec`.
//!
//! They decide which constants a piece of code reads, and so what a saved record holds. Narrowing
//! one to some languages can change the status of saved citations.

use tree_sitter::Node;

use crate::base::RelPath;
use crate::base::words::bare_name;
use crate::code::spec::{Site, names};
use crate::code::{Definition, Directive, Visibility};

/// The function that starts a program, in any case.
pub const ENTRY_FUNCTION: &str = "main";
/// A module of this name holds tests, and stands beside the code that they test.
pub const TEST_MODULE: &str = "tests";
/// The name under which a module exports its main value.
pub const DEFAULT_EXPORT: &str = "default";
/// The name of what stands before the first sign in `\App\Tax` or `::Tax`. No code can write it.
pub const ROOT_NAMESPACE: &str = "<root>";
/// What most languages call a method's object, and that object as one of its base type.
pub const THIS: &str = "this";
pub const SUPER: &str = "super";
/// It starts the test of a conditional type: `A extends B ? C : D`.
pub const EXTENDS: &str = "extends";
/// The tags of a doc comment that declare the type of a variable, of a parameter and of a result.
pub const VARIABLE_TAGS: &[&str] = &["@var", "@type"];
pub const PARAMETER_TAGS: &[&str] = &["@param"];
pub const RESULT_TAGS: &[&str] = &["@returns", "@return"];
/// These stand in place of a type that the compiler infers.
pub const INFERRED_TYPES: &[&str] = &["var", "auto", "_"];
/// Words before a type that do not change which members it has.
pub const TYPE_PREFIXES: &[&str] = &[
    "any",
    "class",
    "const",
    "dyn",
    "enum",
    "final",
    "impl",
    "in",
    "inout",
    "mut",
    "new",
    "out",
    "private",
    "protected",
    "public",
    "readonly",
    "ref",
    "reified",
    "some",
    "struct",
    "super",
    "typename",
    "union",
    "use",
    "virtual",
    "volatile",
];
/// Words that start a list of bases, or a bound.
pub const BASE_KEYWORDS: &[&str] = &["extends", "implements"];
/// Words that start the type of a function, before its parameters.
pub const FUNCTION_TYPES: &[&str] = &["func", "fn", "Fn", "FnMut", "FnOnce"];
/// Like a comma, it starts another list of base types.
pub const IMPLEMENTS: &str = "implements ";
/// How the lines of a comment start that are meant for tools, or describe nothing.
pub const DIRECTIVE_PREFIXES: &[&str] = &[
    "!/",
    "-*-",
    "coding:",
    "coding=",
    "encoding:",
    "encoding=",
    "vim:",
    "go:",
    "+build",
    "eslint",
    "frozen_string_literal",
    "type:",
    "noqa",
    "pylint",
    "ruff:",
    "shellcheck",
    "biome-",
    "prettier-",
    "<reference",
    "TODO",
    "FIXME",
    "MARK:",
    "mypy:",
];

/// Notes to a linter that stay part of a doc comment, but are never shown as its summary.
pub const LINTER_PREFIXES: &[&str] = &[
    "noinspection",
    "nolint",
    "NOLINT",
    "NOSONAR",
    "nosec",
    "rubocop:",
    "pyright:",
    "pyre-",
    "flake8:",
    "isort:",
    "fmt:",
    "pragma",
    "tslint:",
    "jshint",
    "istanbul ",
    "swiftlint:",
    "phpcs:",
    "ReSharper ",
    "clang-format ",
    "CHECKSTYLE",
    "lint:",
];

/// What the first visibility keyword among `modifiers` says.
pub fn visibility(modifiers: &str) -> Option<Visibility> {
    names(modifiers).find_map(|word| match word {
        "public" | "open" => Some(Visibility::Public),
        "protected" | "internal" => Some(Visibility::Internal),
        "private" | "fileprivate" => Some(Visibility::Private),
        _ => None,
    })
}

/// The sections of a type's body, each from one of its `labels`, such as `private`, to the next.
pub fn sections(body: &Site, labels: &[Node]) -> Vec<Directive> {
    let ends = labels.iter().skip(1).map(Node::start_byte);
    let sections = labels.iter().zip(ends.chain([body.node.end_byte()]));
    sections
        .map(|(label, end)| Directive::of_visibility(label.end_byte()..end, body.text_of(*label)))
        .collect()
}

/// Whether it is only names with dots between them: `Card`, `ui.Card`.
pub fn is_dotted_name(code: &str) -> bool {
    code.split('.').all(|part| names(part).eq([part]))
}

/// `Pool` for `Pool.new`.
pub fn without_new_method(callee: &str) -> &str {
    callee.trim_end_matches(".new")
}

pub fn is_deprecated(definition: &Definition) -> bool {
    let has_attribute = definition.attributes.iter().any(|attribute| {
        matches!(
            bare_name(attribute),
            "deprecated" | "Deprecated" | "Obsolete"
        )
    });
    let doc = definition.doc.as_deref().unwrap_or_default();
    has_attribute || doc.lines().any(|line| line.starts_with("Deprecated:"))
}

/// Whether a statement of a constructor that has this word may hand a value to the new object.
pub fn is_building_word(word: &str) -> bool {
    ["Self", "self", "this", "cls", "super", "new", "return"].contains(&word)
}

/// Whether a function of this name makes a value of a file's text: `json.load`, `YAML.load_file`, `JSON.parse`.
pub fn is_loading_word(name: &str) -> bool {
    const VERBS: &[&str] = &["decode", "load", "loads", "parse"];
    name.split('_').any(|word| VERBS.contains(&word))
}

/// Whether this keyword, or a call of this name, can end the function that it stands in.
pub fn ends_function(word: &str) -> bool {
    const WORDS: &[&str] = &[
        "abort", "assert", "bail", "die", "exit", "goto", "panic", "raise", "return", "throw",
    ];
    WORDS.contains(&word)
}

pub fn ends_loop_round(word: &str) -> bool {
    matches!(word, "break" | "continue")
}

pub fn starts_loop_or_switch(word: &str) -> bool {
    matches!(
        word,
        "do" | "for" | "foreach" | "loop" | "switch" | "until" | "while"
    )
}

/// Whether a method of this name changes the list, map or object that it is called on.
pub fn is_mutating_method(name: &str) -> bool {
    const VERBS: &[&str] = &[
        "add",
        "append",
        "clear",
        "delete",
        "discard",
        "extend",
        "insert",
        "merge!",
        "pop",
        "push",
        "put",
        "remove",
        "set",
        "setdefault",
        "store",
        "unshift",
        "update",
    ];
    let is_word_end = |rest: &str| !rest.starts_with(char::is_lowercase);
    VERBS.iter().any(|verb| {
        let split = name.split_at_checked(verb.len());
        split.is_some_and(|(start, rest)| start.eq_ignore_ascii_case(verb) && is_word_end(rest))
    })
}

/// Names that start with two underscores belong to the language.
pub fn has_reserved_name(definition: &Definition) -> bool {
    definition.name().starts_with("__")
}

pub fn has_test_prefix(path: &RelPath) -> bool {
    path.stem().starts_with("test_")
}

/// The field that a statement assigns, if its tokens start like `self.name =` or `$this->name =`.
pub fn assigned_field<'a>(tokens: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let start: Vec<&str> = tokens
        .skip_while(|text| matches!(*text, "(" | "$"))
        .take(4)
        .collect();
    match start[..] {
        ["self" | "this", _, field, "="] => Some(field),
        _ => None,
    }
}

/// The variable that the tokens of one declarator name: `a` in `int a` or `int a [ ]`.
pub fn declared_name<'a>(declarator: &[&'a str]) -> Option<&'a str> {
    match *declarator {
        [.., name, "[", "]"] => Some(name),
        [.., "." | "->", _] | [] => None,
        [.., name] => Some(name),
    }
}

/// The usual names of a file that starts a program, in lower case and without the extension.
pub const PROGRAM_STEMS: [&str; 6] = ["app", "cli", "main", "program", "run", "server"];

/// Given the code after a `<`, the code after the `>` that closes it within `max_bytes`.
pub fn after_angle_brackets(code: &str, max_bytes: usize) -> Option<&str> {
    let mut open = vec![b'<'];
    let mut previous = b'<';
    for (at, byte) in code.bytes().enumerate().take(max_bytes) {
        match (byte, open.last()) {
            (b'<' | b'(' | b'[' | b'{', _) => open.push(byte),
            (b'>', _) if matches!(previous, b'=' | b'-') => {}
            (b'>', Some(b'<')) | (b')', Some(b'(')) | (b']', Some(b'[')) | (b'}', Some(b'{')) => {
                open.pop();
            }
            (b'>' | b')' | b']' | b'}', _) | (b';', Some(b'<')) => return None,
            _ => {}
        }
        if open.is_empty() {
            return Some(&code[at + 1..]);
        }
        previous = byte;
    }
    None
}

pub fn is_static(member: &Definition) -> bool {
    member.signature.split(' ').any(|word| word == "static")
}
