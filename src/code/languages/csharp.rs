//! C#.

use tree_sitter::Node;

use crate::code::spec::{Found, Scope, Site, Spec, child_of_kind, import, text_of};
use crate::code::{Import, Kind, Quirk, Visibility};

pub const SPEC: Spec = Spec {
    name: "C#",
    extensions: &["cs"],
    grammar: || tree_sitter_c_sharp::LANGUAGE.into(),
    veils: super::c::later_branches,
    definitions: &[
        ("class_declaration", Kind::Class),
        ("struct_declaration", Kind::Class),
        ("record_declaration", Kind::Class),
        ("enum_declaration", Kind::Class),
        ("interface_declaration", Kind::Interface),
        ("delegate_declaration", Kind::Alias),
        ("method_declaration", Kind::Method),
        ("constructor_declaration", Kind::Method),
        ("destructor_declaration", Kind::Method),
        ("local_function_statement", Kind::Function),
        ("property_declaration", Kind::Field),
        ("field_declaration", Kind::Field),
        ("event_field_declaration", Kind::Field),
        ("enum_member_declaration", Kind::Field),
    ],
    refine,
    bases: &["base_list"],
    attributes: &["attribute_list"],
    closures: &[
        "lambda_expression",
        "accessor_declaration",
        "operator_declaration",
        "conversion_operator_declaration",
    ],
    bindings: &["parameter"],
    visibility: Visibility::Internal,
    imports: &["using_directive"],
    read_imports,
    namespaces: &["namespace_declaration", "file_scoped_namespace_declaration"],
    locate: |resolver, _, module| resolver.in_namespace(module, &["System"], 2),
    separator: ".",
    scope: Scope::Namespace,
    implicit_self: true,
    quirks: &[Quirk::SeesOuterNamespaces],
    context_methods: &["Dispose"],
    module_extensions: &["cs"],
    ..Spec::DEFAULT
};

fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    if let Some(variables) = child_of_kind(site.node, &["variable_declaration"]) {
        found.name =
            child_of_kind(variables, &["variable_declarator"])?.child_by_field_name("name");
        let modifiers = site
            .text
            .get(site.node.start_byte()..variables.start_byte())?;
        if modifiers.contains("const ") || modifiers.contains("static ") {
            found.kind = Kind::Constant;
        }
    }
    found.body = found.body.or(site.field("accessors"));
    Some(())
}

fn read_imports(node: Node, text: &str) -> Vec<Import> {
    let words: Vec<&str> = text_of(node, text)
        .split([' ', ';', '='])
        .filter(|word| !matches!(*word, "" | "global" | "using" | "static"))
        .collect();
    match words[..] {
        [namespace] => vec![import(node, namespace, Some("*"), None)],
        [alias, path] => path
            .rsplit_once('.')
            .map(|(module, name)| import(node, module, Some(name), Some(alias)))
            .into_iter()
            .collect(),
        _ => Vec::new(),
    }
}
