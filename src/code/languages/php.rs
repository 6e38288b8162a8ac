//! PHP.

use tree_sitter::Node;

use crate::code::resolver::{File, Resolution, Resolver};
use crate::code::spec::{Found, Scope, Site, Spec, child_of_kind, names, text_of};
use crate::code::{Import, Kind, Quirk, Usage};

pub const SPEC: Spec = Spec {
    name: "PHP",
    extensions: &["php"],
    interpreters: &["php"],
    opening_tag: Some("<?"),
    grammar: || tree_sitter_php::LANGUAGE_PHP.into(),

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

    bindings: &["simple_parameter", "assignment_expression"],
    dots: &["->", "?->", "::", "\\"],
    usage,
    has_open_types: false,

    imports: &[
        "namespace_use_declaration",
        "require_expression",
        "require_once_expression",
        "include_expression",
        "include_once_expression",
    ],
    read_imports,
    namespaces: &["namespace_definition"],
    locate,
    separator: ".",
    scope: Scope::Namespace,
    module_extensions: &["php"],

    quirks: &[Quirk::DollarNames],
    ..Spec::DEFAULT
};

/// How many parts of a namespace tell the library: `Psr\Log`.
const LIBRARY_NAME_PARTS: usize = 2;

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

fn read_imports(node: Node, text: &str) -> Vec<Import> {
    let code = text_of(node, text);
    if node.kind() == "namespace_use_declaration" {
        // `use A\B, A\C;` or `use A\{B, C};`.
        let (prefix, items) = code.split_once('{').unwrap_or(("", code));
        return items
            .split(',')
            .filter_map(|item| read_use_item(node, prefix, item))
            .collect();
    }
    // The `./` tells `locate` that this is a file and not a namespace.
    match code.split(['"', '\'']).nth(1) {
        Some(path) => vec![Import::wildcard(node, &format!("./{path}"))],
        None => Vec::new(),
    }
}

fn read_use_item(node: Node, prefix: &str, item: &str) -> Option<Import> {
    let (path, alias) = match item.split_once(" as ") {
        Some((path, alias)) => (path, names(alias).next()),
        None => (item, None),
    };
    let mut parts: Vec<&str> = names(prefix)
        .chain(names(path))
        .filter(|word| !matches!(*word, "use" | "function" | "const"))
        .collect();
    let name = parts.pop()?;
    Some(Import::of_name(node, &parts.join("."), name).with_alias(alias))
}

fn locate(resolver: &Resolver, from: &File, module: &str) -> Resolution {
    if !module.starts_with("./") {
        return resolver.in_namespace(module, &[], LIBRARY_NAME_PARTS);
    }
    resolver
        .first(&from.path.folder(), module, &[""])
        .unwrap_or(Resolution::Unknown)
}
