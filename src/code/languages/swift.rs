//! Swift.

use tree_sitter::Node;

use crate::code::resolver::Resolution;
use crate::code::spec::{Found, Scope, Site, Spec, child_of_kind, names, text_of};
use crate::code::{Import, Kind, Visibility};

pub const SPEC: Spec = Spec {
    name: "Swift",
    extensions: &["swift"],
    grammar: || tree_sitter_swift::LANGUAGE.into(),

    definitions: &[
        ("class_declaration", Kind::Class),
        ("protocol_declaration", Kind::Interface),
        ("function_declaration", Kind::Function),
        ("protocol_function_declaration", Kind::Method),
        ("init_declaration", Kind::Method),
        ("deinit_declaration", Kind::Method),
        ("subscript_declaration", Kind::Method),
        ("typealias_declaration", Kind::Alias),
        ("associatedtype_declaration", Kind::Alias),
        ("property_declaration", Kind::Constant),
        ("enum_entry", Kind::Field),
    ],
    refine,
    bases: &["inheritance_specifier"],
    attributes: &["attribute"],
    closures: &["lambda_literal", "computed_property"],
    visibility: Visibility::Internal,
    constructors: &["init"],

    implicit_self: true,

    imports: &["import_declaration"],
    read_imports,
    // A module's own files need no import, so every import is of another module.
    locate: |_, _, module| Resolution::External(module.to_owned()),
    scope: Scope::Project,
    ..Spec::DEFAULT
};

fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    if let Some(keyword) = child_of_kind(site.node, &["init", "deinit", "subscript"]) {
        found.name = Some(keyword);
    }
    if found.body.is_none() {
        found.body = child_of_kind(site.node, &["computed_property"]);
    }
    if let Some(keyword) = site.field("declaration_kind")
        && keyword.kind() == "extension"
    {
        found.kind = Kind::Extension;
    }
    Some(())
}

fn read_imports(node: Node, text: &str) -> Vec<Import> {
    match names(text_of(node, text)).next_back() {
        Some(module) => vec![Import::unnamed(node, module)],
        None => Vec::new(),
    }
}
