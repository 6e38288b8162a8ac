//! Swift.

use tree_sitter::Node;

use super::preprocessor;
use crate::code::resolver::Resolution;
use crate::code::spec::{Found, Scope, Site, Spec, child_of_kind, names, text_of};
use crate::code::type_rules::{Binding, Form, Mode, NAME, Part, TypeRules, VALUE};
use crate::code::{EvidenceRules, Import, Kind, Visibility};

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

    types: TYPES,
    implicit_self: true,

    imports: &["import_declaration"],
    read_imports,
    // A module's own files need no import, so every import is of another module.
    locate: |_, _, module| Resolution::External(module.to_owned()),
    scope: Scope::Project,
    evidence: EVIDENCE,
    ..Spec::DEFAULT
};

const EVIDENCE: EvidenceRules = EvidenceRules {
    idle_attributes: &[
        "discardableResult",
        "inlinable",
        "inline",
        "usableFromInline",
    ],
    directives: preprocessor::conditions,
    ordinal_words: Some(&["rawValue"]),
    zero_means_octal: false,
    respelling,
    ..EvidenceRules::DEFAULT
};

/// A local that is never assigned again is the same with `let` or `var`.
fn respelling(site: &Site) -> Option<String> {
    let is_local_let = site.node.kind() == "let" && site.kind_up(2) == "statements";
    is_local_let.then(|| "var".to_owned())
}

const TYPES: TypeRules = TypeRules {
    self_names: &["self", "Self"],
    bindings: &[
        (
            "property_declaration",
            Binding::new(Mode::Declare, NAME, ANNOTATION, VALUE),
        ),
        (
            "protocol_property_declaration",
            Binding::new(
                Mode::Declare,
                Part::Within(&NAME, &Part::Last),
                ANNOTATION,
                Part::None,
            ),
        ),
        ("parameter", PARAMETER),
        ("lambda_parameter", PARAMETER),
        (
            "if_statement",
            Binding::new(Mode::Local, BOUND, ANNOTATION, Part::After("=")),
        ),
        (
            "guard_statement",
            Binding::new(Mode::Declare, BOUND, ANNOTATION, Part::After("=")),
        ),
        (
            "for_statement",
            Binding::new(
                Mode::Loop,
                Part::Field("item"),
                ANNOTATION,
                Part::Field("collection"),
            ),
        ),
        ("enum_entry", Binding::VARIANT),
        (
            "typealias_declaration",
            Binding::stands_for(Part::After("=")),
        ),
    ],
    implicit_parameter: Some("$0"),
    forms: &[
        ("constructor_expression", Form::Typed(Part::First)),
        ("as_expression", Form::Typed(Part::Last)),
        ("array_literal", Form::List(Part::First)),
        ("try_expression", Form::Same(Part::Last)),
        ("await_expression", Form::Same(Part::Last)),
        ("postfix_expression", Form::Same(Part::First)),
        (
            "nil_coalescing_expression",
            Form::Either(Part::First, Part::Last),
        ),
    ],
    result: Part::After("->"),

    any_types: &["Any", "AnyObject"],
    transparent_types: &["Optional"],
    map_types: &["Dictionary"],
    element_methods: &["first", "last", "popLast", "removeFirst", "removeLast"],
    view_methods: &["filter", "reversed", "sorted"],
    ..TypeRules::DEFAULT
};

const ANNOTATION: Part = Part::Kind(&["type_annotation"]);
const BOUND: Part = Part::Field("bound_identifier");
const PARAMETER: Binding = Binding::new(Mode::Declare, NAME, Part::After(":"), Part::None);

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
