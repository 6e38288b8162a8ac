//! PHP.

mod imports;
mod routes;
mod types;

use tree_sitter::Node;

use crate::code::spec::{
    Found, IndirectCall, Scope, Site, Spec, child_of_kind, code_children, names,
};
use crate::code::type_rules::Part;
use crate::code::{EvidenceRules, Kind, Mode, Quirk, Usage};

pub const SPEC: Spec = Spec {
    name: "PHP",
    extensions: &["php"],
    interpreters: &["php"],
    opening_tag: Some("<?"),
    grammar: || tree_sitter_php::LANGUAGE_PHP.into(),
    routes: Some(&routes::RULES),

    definitions: &[
        ("function_definition", Kind::Function),
        ("method_declaration", Kind::Method),
        ("class_declaration", Kind::Class),
        ("enum_declaration", Kind::Class),
        ("interface_declaration", Kind::Interface),
        ("trait_declaration", Kind::Interface),
        ("const_element", Kind::Constant),
        ("property_element", Kind::Field),
        ("enum_case", Kind::Field),
    ],
    refine,
    wrappers: &["const_declaration", "property_declaration"],
    bases: &["base_clause", "class_interface_clause"],
    attributes: &["attribute_group"],
    closures: &["anonymous_function", "arrow_function"],
    constructors: &["__construct"],

    types: types::RULES,
    dots: &["->", "?->", "::", "\\"],
    usage,
    indirect_call: Some(callable_array),
    has_open_types: false,

    imports: &[
        "namespace_use_declaration",
        "require_expression",
        "require_once_expression",
        "include_expression",
        "include_once_expression",
    ],
    read_imports: imports::read_imports,
    namespaces: &["namespace_definition"],
    locate: imports::locate,
    separator: ".",
    scope: Scope::Namespace,
    module_extensions: &["php"],
    evidence: EVIDENCE,

    quirks: &[
        Quirk::DollarNames,
        Quirk::GlobalFunctions,
        Quirk::RootedNames,
    ],
    ..Spec::DEFAULT
};

const EVIDENCE: EvidenceRules = EvidenceRules {
    idle_attributes: &["Override", "Pure", "ReturnTypeWillChange"],
    synonyms: &[
        ("array_creation_expression", "array", ""),
        ("array_creation_expression", "(", "["),
        ("array_creation_expression", ")", "]"),
    ],
    entries: &[(
        "function_call_expression",
        Part::Where(defined_name),
        Part::Within(&ARGUMENTS, &Part::Last),
    )],
    modes,
    has_data_scripts: true,
    embedding_words: &["include", "require"],
    ..EvidenceRules::DEFAULT
};

const ARGUMENTS: Part = Part::Field("arguments");

fn modes(file: &Site) -> Vec<Mode> {
    let is_strict = |statement: Node| {
        statement.kind() == "declare_statement"
            && names(file.text_of(statement)).eq(["declare", "strict_types", "1"])
    };
    if !code_children(file.node).into_iter().any(is_strict) {
        return Vec::new();
    }
    vec![Mode::harmless_to_add(
        file.node.byte_range(),
        "strict_types=1",
    )]
}

/// The first argument of `define('LIMIT', 3)`.
fn defined_name<'t>(call: &Site<'_, 't>) -> Option<Node<'t>> {
    if call.text_of(call.field("function")?) != "define" {
        return None;
    }
    Part::Within(&ARGUMENTS, &Part::First).of(call)
}

fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    if found.name.is_none() {
        found.name = child_of_kind(site.node, &["name"]);
    }
    Some(())
}

/// `$name` is a local variable, while `Store::$name` belongs to a class.
fn usage(site: &Site, default: Usage) -> Option<Usage> {
    let before = site.text_before();
    if before.ends_with('$') && !before.ends_with("::$") {
        return None;
    }
    Some(default)
}

/// The method that `[$this, 'run']` names.
fn callable_array<'t>(leaf: &Site<'_, 't>) -> Option<IndirectCall<'t>> {
    if !leaf.text_after().get(1..)?.starts_with(']') || leaf.node.kind() != "string_content" {
        return None;
    }
    let array = leaf.up(2).filter(|it| it.named_child_count() == 2)?;
    let object = array.named_child(0)?;
    let is_own = leaf.text_of(object) == "$this";
    is_own.then(|| IndirectCall::NamedMember(object, leaf.node.byte_range()))
}
