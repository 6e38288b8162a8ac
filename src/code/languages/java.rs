//! Java.

use tree_sitter::Node;

use crate::code::resolver::{File, Resolution, Resolver};
use crate::code::spec::{Found, Scope, Site, Spec, further, import, names, text_of};
use crate::code::{Import, Kind, Visibility};

pub const SPEC: Spec = Spec {
    name: "Java",
    extensions: &["java"],
    grammar: || tree_sitter_java::LANGUAGE.into(),
    definitions: &[
        ("class_declaration", Kind::Class),
        ("enum_declaration", Kind::Class),
        ("record_declaration", Kind::Class),
        ("interface_declaration", Kind::Interface),
        ("annotation_type_declaration", Kind::Interface),
        ("method_declaration", Kind::Method),
        ("constructor_declaration", Kind::Method),
        ("compact_constructor_declaration", Kind::Method),
        ("annotation_type_element_declaration", Kind::Method),
        ("field_declaration", Kind::Field),
        ("constant_declaration", Kind::Constant),
        ("enum_constant", Kind::Field),
    ],
    refine,
    bases: &["superclass", "super_interfaces", "extends_interfaces"],
    attributes: &["annotation", "marker_annotation"],
    closures: &["lambda_expression", "static_initializer"],
    bindings: &[
        "formal_parameter",
        "local_variable_declaration",
        "field_declaration",
        "enhanced_for_statement",
        "resource",
    ],
    dots: &[".", "::"],
    visibility: Visibility::Internal,
    imports: &["import_declaration"],
    read_imports,
    namespaces: &["package_declaration"],
    locate,
    separator: ".",
    scope: Scope::Namespace,
    implicit_self: true,
    has_open_types: false,
    folder_doc_file: Some("package-info.java"),
    module_extensions: &["java"],
    ..Spec::DEFAULT
};

fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    if let Some(declarator) = site.field("declarator") {
        found.name = declarator.child_by_field_name("name");
        found.other_names = further(site.node, "declarator")
            .iter()
            .filter_map(|it| it.child_by_field_name("name"))
            .collect();
        if names(
            site.text
                .get(site.node.start_byte()..declarator.start_byte())?,
        )
        .any(|word| word == "static")
        {
            found.kind = Kind::Constant;
        }
    }
    Some(())
}

/// Kotlin's imports are the same, with an alias.
pub fn read_imports(node: Node, text: &str) -> Vec<Import> {
    let mut words = text_of(node, text)
        .split([' ', ';', '\n'])
        .filter(|word| !matches!(*word, "" | "import" | "static" | "as"));
    let (module, name) = words
        .next()
        .and_then(|path| path.rsplit_once('.'))
        .unwrap_or_default();
    if name.is_empty() {
        Vec::new()
    } else {
        vec![import(node, module, Some(name), words.next())]
    }
}

pub fn locate(resolver: &Resolver, _: &File, module: &str) -> Resolution {
    resolver.in_namespace(module, &["java", "javax", "kotlin"], 3)
}
