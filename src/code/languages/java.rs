//! Java.

pub(super) mod routes;

use tree_sitter::Node;

use crate::code::resolver::{File, Resolution, Resolver};
use crate::code::spec::{Found, Scope, Site, Spec, names, repeats_of_field, text_of};
use crate::code::type_rules::{
    Binding, CONDITIONAL, Form, Mode, NAME, Part, RIGHT, Returns, TYPE, TypeRules, VALUE,
};
use crate::code::{EvidenceRules, Import, Kind, Quirk, Visibility};

pub const SPEC: Spec = Spec {
    name: "Java",
    extensions: &["java"],
    grammar: || tree_sitter_java::LANGUAGE.into(),
    routes: Some(&routes::RULES),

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
    test_attributes: &["Test", "Theory"],
    closures: &["lambda_expression", "static_initializer"],
    visibility: Visibility::Internal,

    types: TYPES,
    dots: &[".", "::"],
    implicit_self: true,
    has_open_types: false,

    imports: &["import_declaration"],
    read_imports,
    namespaces: &["package_declaration"],
    locate,
    separator: ".",
    scope: Scope::Namespace,
    folder_doc_file: Some("package-info.java"),
    module_extensions: &["java"],
    evidence: EVIDENCE,
    quirks: &[Quirk::FieldsApartFromMethods],
    ..Spec::DEFAULT
};

const EVIDENCE: EvidenceRules = EvidenceRules {
    idle_attributes: &[
        "Override",
        "SafeVarargs",
        "SuppressFBWarnings",
        "SuppressLint",
        "SuppressWarnings",
    ],
    ordinal_words: Some(&["compareTo", "ordinal"]),
    respelling,
    ..EvidenceRules::DEFAULT
};

/// `final` on a local or a parameter speaks only to the compiler.
fn respelling(site: &Site) -> Option<String> {
    let is_idle = site.node.kind() == "final"
        && matches!(
            site.kind_up(1),
            "local_variable_declaration"
                | "formal_parameter"
                | "catch_formal_parameter"
                | "enhanced_for_statement"
        );
    is_idle.then(String::new)
}

/// Kotlin shares what these say of the standard library.
pub const TYPES: TypeRules = TypeRules {
    constructing_names: &["this", "super"],
    has_overloads: true,
    bindings: &[
        (
            "variable_declarator",
            Binding::new(
                Mode::Declare,
                NAME,
                Part::Within(&Part::Parent, &TYPE),
                VALUE,
            ),
        ),
        ("resource", Binding::NAMED),
        (
            "enhanced_for_statement",
            Binding::new(Mode::Loop, NAME, TYPE, VALUE),
        ),
        (
            "catch_formal_parameter",
            Binding::new(Mode::Declare, NAME, Part::Kind(&["catch_type"]), Part::None),
        ),
        (
            "instanceof_expression",
            Binding::new(Mode::Declare, NAME, RIGHT, Part::None),
        ),
        (
            "type_pattern",
            Binding::new(Mode::Declare, Part::Last, Part::First, Part::None),
        ),
        ("enum_constant", Binding::VARIANT),
        (
            "object_creation_expression",
            Binding::extends(Part::Where(base_of_unnamed_class)),
        ),
    ],
    scopes: &[
        "for_statement",
        "try_with_resources_statement",
        "catch_clause",
    ],
    parameter_lists: &["formal_parameters", "inferred_parameters"],
    parameters: &[
        ("formal_parameter", Binding::NAMED),
        (
            "spread_parameter",
            Binding::new(Mode::Declare, Part::Last, Part::Whole, Part::None),
        ),
    ],
    forms: &[
        ("object_creation_expression", Form::Typed(TYPE)),
        ("cast_expression", Form::Typed(TYPE)),
        ("class_literal", Form::Class(Part::First)),
        ("assignment_expression", Form::Same(RIGHT)),
        ("ternary_expression", CONDITIONAL),
    ],
    result: TYPE,

    uneven_call_marks: &["..."],
    callback_types: &[
        "BiConsumer",
        "BiFunction",
        "BiPredicate",
        "Consumer",
        "Function",
        "Predicate",
    ],
    has_functional_interfaces: true,
    map_types: &[
        "ConcurrentHashMap",
        "ConcurrentMap",
        "Entry",
        "HashMap",
        "LinkedHashMap",
        "Map",
        "MutableMap",
        "TreeMap",
    ],
    element_methods: &[
        "computeIfAbsent",
        "first",
        "get",
        "getFirst",
        "getLast",
        "getOrDefault",
        "getValue",
        "join",
        "last",
        "next",
        "orElse",
        "orElseGet",
        "orElseThrow",
        "peek",
        "poll",
        "pop",
        "remove",
        "take",
    ],
    view_methods: &[
        "distinct",
        "filter",
        "findAny",
        "findFirst",
        "iterator",
        "limit",
        "listIterator",
        "reversed",
        "entrySet",
        "sorted",
        "stream",
        "subList",
        "toList",
    ],
    functions: &[
        ("mock", Returns::Element),
        ("requireNonNull", Returns::Argument),
        ("listOf", Returns::Wrapped),
        ("asList", Returns::Wrapped),
    ],
    same_type_methods: &["copy", "valueOf"],
    iterator_methods: &["iterator"],
    ..TypeRules::DEFAULT
};

/// The `Job` of `new Job() { … }`.
fn base_of_unnamed_class<'t>(creation: &Site<'_, 't>) -> Option<Node<'t>> {
    Part::Kind(&["class_body"]).of(creation)?;
    TYPE.of(creation)
}

const STANDARD_PACKAGES: &[&str] = &["java", "javax", "kotlin"];
/// How many parts of a package's name tell the library: `com.google.gson`.
const LIBRARY_NAME_PARTS: usize = 3;

/// A field's name is in its declarator, and there may be several: `int a = 1, b = 2;`.
fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    let Some(declarator) = site.field("declarator") else {
        return Some(());
    };
    found.name = declarator.child_by_field_name("name");
    found.other_names = repeats_of_field(site.node, "declarator")
        .iter()
        .filter_map(|declarator| declarator.child_by_field_name("name"))
        .collect();
    let modifiers = site.text_up_to(declarator)?;
    if names(modifiers).any(|word| word == "static") {
        found.kind = Kind::Constant;
    }
    Some(())
}

/// `import a.b.C;`, or Kotlin's `import a.b.C as D`.
pub fn read_imports(node: Node, text: &str) -> Vec<Import> {
    let mut words = text_of(node, text)
        .split([' ', ';', '\n'])
        .filter(|word| !matches!(*word, "" | "import" | "static" | "as"));
    let path = words.next().unwrap_or_default();
    let alias = words.next();
    match path.rsplit_once('.') {
        Some((package, name)) if !name.is_empty() => {
            vec![Import::of_name(node, package, name).with_alias(alias)]
        }
        _ => Vec::new(),
    }
}

pub fn locate(resolver: &Resolver, _: &File, package: &str) -> Resolution {
    resolver.in_namespace(package, STANDARD_PACKAGES, LIBRARY_NAME_PARTS)
}
