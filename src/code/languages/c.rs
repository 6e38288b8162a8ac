//! C. Its rules also read the nodes that only C++ has, so that `cpp.rs` can share them.

use std::ops::Range;

use tree_sitter::Node;

use super::{preprocessor, shared};
use crate::base::RelPath;
use crate::code::resolver::{File, Resolution, Resolver};
use crate::code::spec::{
    Found, Layout, Scope, Site, Spec, bare_type, children, field_text, names, repeats_of_field,
};
use crate::code::type_rules::{
    Binding, CONDITIONAL, Form, Mode, NAME, Part, Pattern, RIGHT, Returns, TYPE, TypeRules, VALUE,
};
use crate::code::{Directive, EvidenceRules, Import, Kind, Quirk, Visibility};

pub const SPEC: Spec = Spec {
    name: "C",
    extensions: &["c", "h"],
    header_extensions: &["h"],
    is_test_file,
    grammar: || tree_sitter_c::LANGUAGE.into(),
    masked_ranges: preprocessor_ranges,

    definitions: &[
        ("function_definition", Kind::Function),
        ("declaration", Kind::Constant),
        ("field_declaration", Kind::Field),
        ("struct_specifier", Kind::Class),
        ("union_specifier", Kind::Class),
        ("enum_specifier", Kind::Class),
        ("class_specifier", Kind::Class),
        ("type_definition", Kind::Alias),
        ("alias_declaration", Kind::Alias),
        ("enumerator", Kind::Constant),
        ("preproc_def", Kind::Constant),
        ("preproc_function_def", Kind::Macro),
    ],
    refine,
    wrappers: &["template_declaration"],
    bases: &["base_class_clause"],
    closures: &["lambda_expression"],

    types: TYPES,
    dots: &[".", "->", "::"],

    imports: &["preproc_include"],
    read_imports,
    locate,
    scope: Scope::Project,

    layout,
    evidence: EVIDENCE,

    quirks: &[Quirk::BareEnumerators],
    ..Spec::DEFAULT
};

const EVIDENCE: EvidenceRules = EvidenceRules {
    idle_attributes: &[
        "__attribute__((unused",
        "gnu::unused",
        "maybe_unused",
        "nodiscard",
        "pragma GCC diagnostic",
        "pragma clang diagnostic",
        "pragma warning",
    ],
    has_ordered_fields: |_| true,
    directives,
    modes: preprocessor::packings,
    entries: &[
        ("field_initializer", Part::First, Part::Last),
        ("using_declaration", Part::Last, Part::Last),
    ],
    unparsed_code: &["preproc_arg"],
    ..EvidenceRules::DEFAULT
};

/// `#if`, and the sections of a class that start with `private:` and the like.
fn directives(site: &Site) -> Vec<Directive> {
    if site.node.kind() != "field_declaration_list" {
        return preprocessor::conditions(site);
    }
    let mut labels = children(site.node);
    labels.retain(|child| child.kind() == "access_specifier");
    shared::sections(site, &labels)
}

const TYPES: TypeRules = TypeRules {
    super_names: &[],
    bindings: &[
        (
            "declaration",
            Binding::new(
                Mode::Declare,
                DECLARATOR,
                TYPE,
                Part::Within(&DECLARATOR, &VALUE),
            ),
        ),
        (
            "field_declaration",
            Binding::new(Mode::Field, DECLARATOR, TYPE, Part::None),
        ),
        (
            "for_range_loop",
            Binding::new(Mode::Loop, DECLARATOR, TYPE, RIGHT),
        ),
        ("type_definition", Binding::stands_for(TYPE)),
        ("alias_declaration", Binding::stands_for(TYPE)),
        (
            "preproc_def",
            Binding::new(Mode::Alias, NAME, Part::None, VALUE),
        ),
        ("return_statement", Binding::RETURN),
    ],
    scopes: &["for_statement", "if_statement"],
    parameter_lists: &["parameter_list"],
    parameters: &[
        ("parameter_declaration", PARAMETER),
        ("optional_parameter_declaration", PARAMETER),
    ],
    patterns: &[
        ("init_declarator", Pattern::Inner(DECLARATOR)),
        ("pointer_declarator", Pattern::Inner(DECLARATOR)),
        ("array_declarator", Pattern::Inner(DECLARATOR)),
        ("reference_declarator", Pattern::Inner(Part::First)),
        ("structured_binding_declarator", Pattern::Tuple),
    ],
    forms: &[
        ("new_expression", Form::Typed(TYPE)),
        ("cast_expression", Form::Typed(TYPE)),
        ("compound_literal_expression", Form::Typed(TYPE)),
        ("call_expression", Form::Typed(Part::Where(made_type))),
        ("pointer_expression", Form::Same(Part::Last)),
        ("conditional_expression", CONDITIONAL),
    ],
    result: TYPE,
    type_parameters: Part::Within(&Part::Parent, &Part::Kind(&["template_parameter_list"])),

    any_types: &["void"],
    transparent_types: &["optional", "shared_ptr", "unique_ptr"],
    builtin_objects: &["std"],
    map_types: &["map", "unordered_map"],
    element_methods: &["at", "back", "front", "top"],
    functions: &[("move", Returns::Argument)],
    same_type_methods: &["get"],
    has_relative_namespaces: true,
    ..TypeRules::DEFAULT
};

const DECLARATOR: Part = Part::Field("declarator");
const PARAMETER: Binding = Binding::new(Mode::Declare, DECLARATOR, TYPE, Part::None);

/// The `Pool` of `std::make_unique<Pool>()` or `static_cast<Pool*>(a)`.
fn made_type<'t>(call: &Site<'_, 't>) -> Option<Node<'t>> {
    let function = call.field("function")?;
    let template = match function.kind() {
        "qualified_identifier" => NAME.of_node(function)?,
        _ => function,
    };
    let name = field_text(template, "name", call.text)?;
    if !name.starts_with("make_") && !name.ends_with("_cast") {
        return None;
    }
    Part::Within(&Part::Field("arguments"), &Part::First).of_node(template)
}

/// Macros are masked first. Conditionals wait for the next parse, which may then have no errors.
fn preprocessor_ranges(root: Node, text: &str) -> Vec<Range<usize>> {
    let macros = preprocessor::attribute_macros(text);
    if macros.is_empty() {
        return preprocessor::unbalanced_conditionals(root, text);
    }
    macros
}

fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    match found.kind {
        // The `struct Pool` in `struct Pool *pool` only names the type.
        Kind::Class if found.body.is_none() => return None,
        Kind::Class => return Some(()),
        Kind::Macro => found.body = site.field("value"),
        _ => {}
    }
    // A name that is defined as nothing, such as an include guard, has no value to show or to cite.
    if site.node.kind() == "preproc_def" && site.field("value").is_none() {
        return None;
    }
    let Some(declarator) = site.field("declarator") else {
        return Some(());
    };
    let declared = Declarator::read(declarator, site.text);
    let prefix = site.text_up_to(declared.name)?;
    if is_statement(site, prefix, declared.name) {
        return None;
    }

    found.name = Some(declared.name);
    found.owner = declared.owner.map(str::to_owned);
    found.other_names = repeats_of_field(site.node, "declarator")
        .into_iter()
        .map(innermost_declarator)
        .filter(|name| name.child_count() == 0)
        .collect();
    if declared.is_function && found.kind != Kind::Alias {
        found.kind = Kind::Function;
    }
    // A `static inline` function in a header is there to be used by other files.
    let is_static = names(prefix).any(|word| word == "static") && !prefix.contains("inline");
    if is_static && site.within.is_none() {
        found.visibility = Visibility::Private;
    }
    Some(())
}

/// Whether this is a local declaration, or a statement that the grammar took for a function, such as
/// `FOR_EACH(item) { … }`. `prefix` is the text before the name.
fn is_statement(site: &Site, prefix: &str, name: Node) -> bool {
    if matches!(site.text_of(name), "if" | "while" | "for" | "switch") {
        return true;
    }
    let is_in_function = site.within.is_some_and(Kind::is_callable);
    let is_declaration = site.node.kind() != "function_definition";
    let is_loop_macro = site.parent_kind() == "compound_statement" && prefix.is_empty();
    is_in_function && (is_declaration || is_loop_macro)
}

/// What follows the type in a declaration: `*Store::get(int key)`.
struct Declarator<'a, 't> {
    /// `get`.
    name: Node<'t>,
    /// `Store`.
    owner: Option<&'a str>,
    is_function: bool,
}

impl<'a, 't> Declarator<'a, 't> {
    /// Declarators nest, with the name innermost.
    fn read(mut node: Node<'t>, text: &'a str) -> Self {
        let mut owner = None;
        let mut is_function = false;
        loop {
            match node.kind() {
                "function_declarator" => is_function = true,
                // `(*callback)(int)` is a pointer.
                "parenthesized_declarator" => is_function = false,
                _ => {}
            }
            let inner = match node.kind() {
                "qualified_identifier" | "template_function" => {
                    owner = field_text(node, "scope", text)
                        .and_then(bare_type)
                        .or(owner);
                    node.child_by_field_name("name")
                }
                "reference_declarator" | "parenthesized_declarator" => node.named_child(0),
                "operator_cast" => None,
                _ => node.child_by_field_name("declarator"),
            };
            match inner {
                Some(inner) => node = inner,
                None => {
                    return Self {
                        name: node,
                        owner,
                        is_function,
                    };
                }
            }
        }
    }
}

fn innermost_declarator(mut node: Node) -> Node {
    while let Some(inner) = node.child_by_field_name("declarator") {
        node = inner;
    }
    node
}

fn read_imports(node: Node, text: &str) -> Vec<Import> {
    let Some(path) = field_text(node, "path", text) else {
        return Vec::new();
    };
    let header = path.trim_matches(['"', '<', '>']);
    vec![Import::wildcard(node, header).reexported()]
}

/// The include path is not known, so a header is looked for beside the file, and then anywhere.
fn locate(resolver: &Resolver, from: &File, header: &str) -> Resolution {
    resolver
        .first(&from.path.folder(), header, &[""])
        .or_else(|| resolver.ending_with(from, header, |_| true))
        .unwrap_or(Resolution::Unknown)
}

/// The grammar leaves the parts of a directive as plain text, which a formatter may space anew.
fn layout(site: &Site) -> Layout {
    match site.node.kind() {
        "preproc_arg" | "preproc_directive" => Layout::Words,
        kind if kind.starts_with('#') && !site.node.is_named() => Layout::Words,
        _ => Layout::Usual,
    }
}

fn is_test_file(path: &RelPath) -> bool {
    shared::has_test_prefix(path) || (path.stem().starts_with("test-") && path.extension() == "c")
}
