//! Kotlin.

use std::ops::Range;

use tree_sitter::Node;

use super::java;
use crate::code::spec::{Found, Layout, Scope, Site, Spec, child_of_kind};
use crate::code::{Kind, Language};

pub const SPEC: Spec = Spec {
    name: "Kotlin",
    extensions: &["kt", "kts"],
    grammar: || tree_sitter_kotlin_ng::LANGUAGE.into(),
    veils,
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
    closures: &[
        "lambda_literal",
        "anonymous_function",
        "anonymous_initializer",
        "secondary_constructor",
        "getter",
        "setter",
    ],
    dots: &[".", "?.", "::"],
    imports: &["import"],
    read_imports: java::read_imports,
    namespaces: &["package_header"],
    locate: java::locate,
    separator: ".",
    scope: Scope::Namespace,
    implicit_self: true,
    layout: |site| {
        if site.node.kind() == ";" {
            Layout::Ignored
        } else {
            Layout::Usual
        }
    },
    family: Some(Language::Java),
    has_open_types: false,
    module_extensions: &["kt"],
    ..Spec::DEFAULT
};

/// The grammar ends a class at a line break before its constructor, and loses its body.
fn veils(_: Node, text: &str) -> Vec<Range<usize>> {
    let constructor = |(at, _): (usize, &str)| {
        let before = &text[text.floor_char_boundary(at.saturating_sub(400))..at];
        let (_, header) = before
            .rsplit_once("class ")
            .filter(|(_, header)| !header.contains(['{', '}', '=']))?;
        let mut depth = 0;
        let length = text[at..].bytes().take(5_000).position(|byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            byte == b')' && depth == 0
        })?;
        Some(at - header.len() + header.find('\n')?..at + length + 1)
    };
    text.match_indices("constructor(")
        .filter_map(constructor)
        .collect()
}

fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    let holder = child_of_kind(site.node, &["variable_declaration"]).unwrap_or(site.node);
    found.name = found
        .name
        .or_else(|| child_of_kind(holder, &["identifier"]));
    found.body = child_of_kind(
        site.node,
        &["class_body", "enum_class_body", "function_body"],
    );
    if child_of_kind(site.node, &["interface"]).is_some() {
        found.kind = Kind::Interface;
    }
    Some(())
}
