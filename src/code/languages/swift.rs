//! Swift.

use crate::code::resolver::Resolution;
use crate::code::spec::{Found, Scope, Site, Spec, child_of_kind, import, names, text_of};
use crate::code::{Kind, Visibility};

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
    imports: &["import_declaration"],
    read_imports: |node, text| {
        names(text_of(node, text))
            .next_back()
            .map(|module| import(node, module, None, Some("")))
            .into_iter()
            .collect()
    },
    locate: |_, _, module| Resolution::External(module.to_owned()),
    scope: Scope::Project,
    implicit_self: true,
    constructors: &["init"],
    ..Spec::DEFAULT
};

fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    found.name = child_of_kind(site.node, &["init", "deinit", "subscript"]).or(found.name);
    found.body = found
        .body
        .or_else(|| child_of_kind(site.node, &["computed_property"]));
    if site
        .field("declaration_kind")
        .is_some_and(|keyword| keyword.kind() == "extension")
    {
        found.kind = Kind::Extension;
    }
    Some(())
}
