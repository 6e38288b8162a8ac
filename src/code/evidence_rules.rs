//! What a language says about evidence: which edits are harmless, and what governs code from outside it.
//!
//! Saved records hold hashes that follow from these rules, so a change can alter the status of citations.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Token;
use super::spec::{NodeKinds, Site, Words};
use super::type_rules::Part;

/// A language starts from [`EvidenceRules::DEFAULT`], and sets the fields in which it differs.
pub struct EvidenceRules {
    // Harmless edits.
    /// Attributes and pragmas that speak only to a linter or an optimiser, by their name: `allow`.
    pub(super) idle_attributes: Words,
    /// The kind of a node, a token in it, and what the token is the same as: `("do_block", "do", "{")`.
    pub(super) synonyms: &'static [(&'static str, &'static str, &'static str)],
    /// The one token that a node is the same as, where that takes more than its parent's kind to tell. Empty if
    /// the node may as well be left out.
    pub(super) respelling: fn(&Site) -> Option<String>,
    /// The one spelling of a token that has several, given with its locals numbered as `\0N\0`.
    pub(super) plain_token: fn(&str) -> Option<String>,
    /// Nodes that declare a local variable, besides the bindings of [`super::type_rules::TypeRules`], and where
    /// its name is.
    pub(super) locals: &'static [(&'static str, Part)],
    /// Whether `1.0` is the same number as `1`.
    pub(super) has_one_number_type: bool,
    /// Whether `0755` is an octal number.
    pub(super) zero_means_octal: bool,
    /// Given a type's text up to its body, whether the order of its fields is behaviour.
    pub has_ordered_fields: fn(&str) -> bool,
    /// Starts of modules' names, each with a start that means the same: `("node:", "")`.
    pub same_modules: &'static [(&'static str, &'static str)],
    /// The bases that every type has, whether or not it names them: `object`.
    pub idle_bases: Words,

    // Where code stands.
    /// What a node says about other code: `private`, `#if`, `//go:embed`.
    pub(super) directives: fn(&Site) -> Vec<Directive>,
    /// Given the root of a file, the switches at its top level: `"use server"`, `set -e`.
    pub(super) modes: fn(&Site) -> Vec<Mode>,

    // What its names mean.
    /// What stands before a name that a string reads, where the grammar sees only text: the `{` of `"{name}"`.
    pub(super) string_opening: Option<char>,
    /// Nodes that read a variable, and that an outline does not list: `variable_name`.
    pub(super) unlisted_names: NodeKinds,
    /// Leaves that hold code which the grammar does not parse: the body of a macro.
    pub(super) unparsed_code: NodeKinds,
    /// Nodes that give a name a value without an `=`, with where the name is and where the value.
    pub(super) entries: &'static [(&'static str, Part, Part)],
    /// The same for nodes that change a value in place, besides calls such as `append`.
    pub(super) mutations: &'static [(&'static str, Part)],
    /// Given a function's signature and the name of a type, whether the function serves as its constructor.
    pub is_factory: fn(&str, &str) -> bool,
    /// The words by which code takes the number of an enum's member. `None` if a member is its number.
    pub ordinal_words: Option<Words>,
    /// A value that only counts on from the member before: `auto`.
    pub counting_word: Option<&'static str>,
    /// Functions that stand for the content of the file that they name: `include_str`.
    pub embedding_words: Words,
    /// Whether a script that defines nothing is such a file too, as one is that returns an array.
    pub has_data_scripts: bool,
    /// Names that make a type hint behaviour: `Annotated`.
    pub acting_hints: Words,
    /// Decorators that act on all of a function's type hints, by their last name: `route`.
    pub hint_readers: Words,
    /// Names in type hints that are only one way to write a type: `Optional`.
    pub idle_hints: Words,
    /// The texts of some tokens, without what is said only for a checker of types.
    pub loose_texts: for<'t> fn(&[&'t Token]) -> Vec<&'t str>,
    /// Takes the tokens of type hints, and gives one spelling for all that mean the same.
    pub plain_hints: fn(&[String]) -> Vec<String>,
}

impl EvidenceRules {
    pub(super) const DEFAULT: Self = Self {
        idle_attributes: &[],
        synonyms: &[],
        respelling: |_| None,
        plain_token: |_| None,
        locals: &[],
        has_one_number_type: false,
        zero_means_octal: true,
        has_ordered_fields: |_| false,
        same_modules: &[],
        idle_bases: &[],

        directives: |_| Vec::new(),
        modes: |_| Vec::new(),

        string_opening: None,
        unlisted_names: &[],
        unparsed_code: &[],
        entries: &[],
        mutations: &[],
        is_factory: |_, _| false,
        ordinal_words: None,
        counting_word: None,
        embedding_words: &[],
        has_data_scripts: false,
        acting_hints: &[],
        hint_readers: &[],
        idle_hints: &[],
        loose_texts: code_texts,
        plain_hints: <[String]>::to_vec,
    };
}

fn code_texts<'t>(tokens: &[&'t Token]) -> Vec<&'t str> {
    let code = tokens.iter().copied().filter(|token| !token.is_hint);
    code.map(|token| token.text.as_str()).collect()
}

/// Something that holds for the code in `span`, though it is written outside it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Directive {
    pub span: Range<usize>,
    /// As it is written, on one line. Of a condition that goes on after a `\`, saved hashes need this to be
    /// only the first line.
    pub text: String,
    /// The same with all its lines.
    pub whole_text: String,
    /// It says who may use a definition, and nothing of the statements in it.
    pub is_visibility: bool,
}

impl Directive {
    pub(super) fn new(span: Range<usize>, text: &str) -> Self {
        let text = crate::base::text::one_line(text);
        Self {
            span,
            whole_text: text.clone(),
            text,
            is_visibility: false,
        }
    }

    pub(super) fn of_visibility(span: Range<usize>, text: &str) -> Self {
        Self {
            is_visibility: true,
            ..Self::new(span, text)
        }
    }
}

/// A switch at the top level of a file that says how the code in `span` is built, run or offered.
#[derive(Debug, Serialize, Deserialize)]
pub struct Mode {
    pub span: Range<usize>,
    /// In one spelling.
    pub text: String,
    /// It only forbids mistakes, or offers the code more widely, and is often added to all files at once.
    pub is_harmless_to_add: bool,
}

impl Mode {
    pub(super) fn new(span: Range<usize>, text: &str) -> Self {
        Self {
            span,
            text: text.to_owned(),
            is_harmless_to_add: false,
        }
    }

    pub(super) fn harmless_to_add(span: Range<usize>, text: &str) -> Self {
        Self {
            is_harmless_to_add: true,
            ..Self::new(span, text)
        }
    }
}
