//! Kotlin.

mod routes;

use std::ops::Range;

use tree_sitter::Node;

use super::java;
use crate::code::spec::{Found, Layout, Scope, Site, Spec, child_of_kind};
use crate::code::type_rules::{Binding, Form, LEFT, Mode, Part, Pattern, RIGHT, TypeRules};
use crate::code::{EvidenceRules, Kind, Language};

pub const SPEC: Spec = Spec {
    name: "Kotlin",
    extensions: &["kt", "kts"],
    family: Some(Language::Java),
    grammar: || tree_sitter_kotlin_ng::LANGUAGE.into(),
    routes: Some(&routes::RULES),
    masked_ranges: detached_constructors,

    definitions: &[
        ("class_declaration", Kind::Class),
        ("object_declaration", Kind::Class),
        ("function_declaration", Kind::Function),
        ("type_alias", Kind::Alias),
        ("property_declaration", Kind::Constant),
        ("enum_entry", Kind::Field),
    ],
    refine,
    bases: &["delegation_specifiers"],
    attributes: &["annotation"],
    test_attributes: &["Test", "Theory"],
    closures: &[
        "lambda_literal",
        "anonymous_function",
        "anonymous_initializer",
        "secondary_constructor",
        "getter",
        "setter",
    ],

    dots: &[".", "?.", "::"],
    types: TYPES,
    implicit_self: true,
    has_open_types: false,

    imports: &["import"],
    read_imports: java::read_imports,
    namespaces: &["package_header"],
    locate: java::locate,
    separator: ".",
    scope: Scope::Namespace,
    module_extensions: &["kt"],

    layout,
    is_static: |method| method.attributes.iter().any(|name| name == "JvmStatic"),
    evidence: EVIDENCE,
    ..Spec::DEFAULT
};

const EVIDENCE: EvidenceRules = EvidenceRules {
    idle_attributes: &["OptIn", "Suppress", "SuppressLint", "SuppressWarnings"],
    string_opening: Some('$'),
    ordinal_words: Some(&["compareTo", "ordinal"]),
    respelling,
    ..EvidenceRules::DEFAULT
};

/// A local that is never assigned again is the same with `val` or `var`.
fn respelling(site: &Site) -> Option<String> {
    let is_local_val = site.node.kind() == "val" && site.kind_up(1) == "block";
    is_local_val.then(|| "var".to_owned())
}

const TYPES: TypeRules = TypeRules {
    bindings: &[
        (
            "property_declaration",
            Binding::new(Mode::Declare, VARIABLES, VARIABLE_TYPE, Part::After("=")),
        ),
        (
            "for_statement",
            Binding::new(Mode::Loop, VARIABLES, VARIABLE_TYPE, Part::After("in")),
        ),
        (
            "catch_block",
            Binding::new(Mode::Local, IDENTIFIER, AFTER_COLON, Part::None),
        ),
        (
            "is_expression",
            Binding::new(Mode::Narrow, LEFT, RIGHT, Part::None),
        ),
        ("enum_entry", Binding::VARIANT),
        (
            "function_body",
            Binding::new(Mode::Return, Part::None, Part::None, Part::After("=")),
        ),
        ("type_alias", Binding::stands_for(Part::After("="))),
    ],
    // A lambda after the brackets is an argument too, and is not counted.
    has_overloads: false,
    scopes: &[],
    parameter_lists: &[
        "function_value_parameters",
        "class_parameters",
        "lambda_parameters",
    ],
    parameters: &[
        ("parameter", PARAMETER),
        ("class_parameter", PARAMETER),
        ("variable_declaration", PARAMETER),
        // Modifiers and defaults stand beside their parameter.
        (
            "parameter_modifiers",
            Binding::new(Mode::Declare, Part::None, Part::None, Part::None),
        ),
    ],
    implicit_parameter: Some("it"),
    patterns: &[
        ("variable_declaration", Pattern::Inner(IDENTIFIER)),
        ("multi_variable_declaration", Pattern::Tuple),
    ],
    forms: &[
        ("as_expression", Form::Typed(RIGHT)),
        ("unary_expression", Form::Same(Part::Field("argument"))),
        ("binary_expression", Form::Fallback),
    ],
    result: AFTER_COLON,
    extension_receiver: Part::Where(extension_receiver),
    ..java::TYPES
};

const IDENTIFIER: Part = Part::Kind(&["identifier"]);
const AFTER_COLON: Part = Part::After(":");
const VARIABLES: Part = Part::Kind(&["variable_declaration", "multi_variable_declaration"]);
const VARIABLE_TYPE: Part = Part::Within(&VARIABLES, &AFTER_COLON);
const PARAMETER: Binding = Binding::new(Mode::Declare, IDENTIFIER, AFTER_COLON, Part::None);

/// The `Tile` of `fun Tile.paint()`.
fn extension_receiver<'t>(function: &Site<'_, 't>) -> Option<Node<'t>> {
    let written = child_of_kind(function.node, &["user_type", "nullable_type"])?;
    let is_before_name = written.end_byte() < function.field("name")?.start_byte();
    is_before_name.then_some(written)
}

const MAX_CLASS_HEADER_BYTES: usize = 400;
const MAX_PARAMETER_BYTES: usize = 5_000;

/// Primary constructors that start on a later line than their class. The grammar ends the class at
/// the line break, and loses its body.
fn detached_constructors(_: Node, text: &str) -> Vec<Range<usize>> {
    text.match_indices("constructor(")
        .filter_map(|(keyword_start, _)| detached_constructor(text, keyword_start))
        .collect()
}

/// From the first line break in the class's header to the end of the constructor's parameters.
fn detached_constructor(text: &str, keyword_start: usize) -> Option<Range<usize>> {
    let earliest = text.floor_char_boundary(keyword_start.saturating_sub(MAX_CLASS_HEADER_BYTES));
    let (_, header) = text[earliest..keyword_start].rsplit_once("class ")?;
    if header.contains(['{', '}', '=']) {
        return None;
    }
    let line_break = keyword_start - header.len() + header.find('\n')?;
    let close = keyword_start + closing_parenthesis(&text[keyword_start..])?;
    Some(line_break..close + 1)
}

/// The offset of the `)` that matches the first `(`.
fn closing_parenthesis(code: &str) -> Option<usize> {
    let mut depth = 0;
    for (offset, byte) in code.bytes().take(MAX_PARAMETER_BYTES).enumerate() {
        match byte {
            b'(' => depth += 1,
            b')' if depth == 1 => return Some(offset),
            b')' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// This grammar gives few of its nodes fields, so the parts are found by their kind.
fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    if found.name.is_none() {
        let declaration = child_of_kind(site.node, &["variable_declaration"]).unwrap_or(site.node);
        found.name = child_of_kind(declaration, &["identifier"]);
    }
    found.body = child_of_kind(
        site.node,
        &["class_body", "enum_class_body", "function_body"],
    );
    if child_of_kind(site.node, &["interface"]).is_some() {
        found.kind = Kind::Interface;
    }
    Some(())
}

fn layout(site: &Site) -> Layout {
    match site.node.kind() {
        ";" => Layout::Ignored,
        _ => Layout::Usual,
    }
}
