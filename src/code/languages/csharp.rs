//! C#.

mod null_checks;
mod routes;

use tree_sitter::Node;

use super::preprocessor;
use crate::code::resolver::{File, Resolution, Resolver};
use crate::code::spec::{Found, Scope, Site, Spec, child_of_kind, text_of};
use crate::code::type_rules::{
    Binding, CONDITIONAL, Form, LEFT, Mode, NAME, Part, RIGHT, TYPE, TypeRules,
};
use crate::code::{EvidenceRules, Import, Kind, Quirk, Visibility};

pub const SPEC: Spec = Spec {
    name: "C#",
    extensions: &["cs"],
    grammar: || tree_sitter_c_sharp::LANGUAGE.into(),
    routes: Some(&routes::RULES),
    masked_ranges: preprocessor::unbalanced_conditionals,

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
    test_attributes: &["Test", "Fact", "Theory"],
    closures: &[
        "lambda_expression",
        "accessor_declaration",
        "operator_declaration",
        "conversion_operator_declaration",
    ],
    visibility: Visibility::Internal,
    context_methods: &["Dispose"],

    types: TYPES,
    implicit_self: true,

    imports: &["using_directive"],
    read_imports,
    namespaces: &["namespace_declaration", "file_scoped_namespace_declaration"],
    locate,
    separator: ".",
    scope: Scope::Namespace,
    module_extensions: &["cs"],
    evidence: EVIDENCE,

    quirks: &[Quirk::GlobalImports, Quirk::SeesOuterNamespaces],
    ..Spec::DEFAULT
};

const EVIDENCE: EvidenceRules = EvidenceRules {
    idle_attributes: &[
        "ExcludeFromCodeCoverage",
        "SuppressMessage",
        "UsedImplicitly",
        "endregion",
        "pragma warning",
        "region",
    ],
    has_ordered_fields: |header| header.contains("StructLayout"),
    directives: preprocessor::conditions,
    zero_means_octal: false,
    loose_texts: null_checks::loose_texts,
    ..EvidenceRules::DEFAULT
};

const TYPES: TypeRules = TypeRules {
    super_names: &["base"],
    constructing_names: &["this", "base"],
    has_overloads: true,
    bindings: &[
        (
            "variable_declarator",
            Binding::new(
                Mode::Declare,
                NAME,
                Part::Within(&Part::Parent, &TYPE),
                Part::After("="),
            ),
        ),
        ("property_declaration", Binding::FIELD),
        ("enum_member_declaration", Binding::VARIANT),
        (
            "foreach_statement",
            Binding::new(Mode::Loop, LEFT, TYPE, RIGHT),
        ),
        ("declaration_pattern", Binding::NAMED),
        ("declaration_expression", Binding::NAMED),
        ("catch_declaration", Binding::NAMED),
    ],
    scopes: &["for_statement", "using_statement", "catch_clause"],
    parameter_lists: &["parameter_list"],
    parameters: &[("parameter", Binding::NAMED)],
    forms: &[
        ("interpolated_string_expression", Form::Literal),
        ("object_creation_expression", Form::Typed(TYPE)),
        ("cast_expression", Form::Typed(TYPE)),
        ("as_expression", Form::Typed(RIGHT)),
        ("await_expression", Form::Same(Part::Last)),
        ("binary_expression", Form::Fallback),
        ("conditional_expression", CONDITIONAL),
    ],
    result: Part::Or(&Part::Field("returns"), &TYPE),
    type_parameters: Part::Kind(&["type_parameter_list"]),
    constraints: Part::Kind(&["type_parameter_constraints_clause"]),
    extension_receiver: Part::Where(extension_receiver),

    uneven_call_marks: &["params ", "=", "(this "],
    callback_types: &["Action", "Func", "Predicate"],
    any_types: &["dynamic", "object"],
    transparent_types: &["Nullable", "Task", "ValueTask"],
    function_types: &["Func"],
    map_types: &[
        "ConcurrentDictionary",
        "Dictionary",
        "IDictionary",
        "IReadOnlyDictionary",
    ],
    element_methods: &[
        "Dequeue",
        "ElementAt",
        "Find",
        "First",
        "FirstOrDefault",
        "Last",
        "LastOrDefault",
        "Peek",
        "Pop",
        "Single",
        "SingleOrDefault",
    ],
    view_methods: &[
        "AsEnumerable",
        "Distinct",
        "OrderBy",
        "Reverse",
        "Skip",
        "Take",
        "ToArray",
        "ToList",
        "Where",
    ],
    same_type_methods: &["ConfigureAwait"],
    has_relative_namespaces: true,
    ..TypeRules::DEFAULT
};

/// The `Tile` of `static void Paint(this Tile tile)`.
fn extension_receiver<'t>(method: &Site<'_, 't>) -> Option<Node<'t>> {
    let first = Part::First.of_node(method.field("parameters")?)?;
    if !method.text_of(first).starts_with("this ") {
        return None;
    }
    TYPE.of_node(first)
}

/// How many parts of a namespace tell the library: `Newtonsoft.Json`.
const LIBRARY_NAME_PARTS: usize = 2;

fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    if let Some(variables) = child_of_kind(site.node, &["variable_declaration"]) {
        let declarator = child_of_kind(variables, &["variable_declarator"])?;
        found.name = declarator.child_by_field_name("name");
        let modifiers = site.text_up_to(variables)?;
        if modifiers.contains("const ") || modifiers.contains("static ") {
            found.kind = Kind::Constant;
        }
    }
    if found.body.is_none() {
        found.body = site.field("accessors");
    }
    Some(())
}

/// `using A.B;` or `using Alias = A.B.C;`.
fn read_imports(node: Node, text: &str) -> Vec<Import> {
    let words: Vec<&str> = text_of(node, text)
        .split([' ', ';', '='])
        .filter(|word| !matches!(*word, "" | "global" | "using" | "static"))
        .collect();
    let import = match words[..] {
        [namespace] => Import::wildcard(node, namespace),
        [alias, path] if let Some((namespace, name)) = path.rsplit_once('.') => {
            Import::of_name(node, namespace, name).with_alias(Some(alias))
        }
        _ => return Vec::new(),
    };
    vec![Import {
        is_reexport: text_of(node, text).starts_with("global"),
        ..import
    }]
}

fn locate(resolver: &Resolver, _: &File, namespace: &str) -> Resolution {
    resolver.in_namespace(namespace, &["System"], LIBRARY_NAME_PARTS)
}
