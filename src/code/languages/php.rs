//! PHP.

use tree_sitter::Node;

use crate::code::resolver::{File, Resolution, Resolver};
use crate::code::spec::{Found, Scope, Site, Spec, child_of_kind, import, names, text_of};
use crate::code::{Import, Kind, Quirk};

pub const SPEC: Spec = Spec {
    name: "PHP",
    extensions: &["php"],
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
    bindings: &["simple_parameter", "assignment_expression"],
    dots: &["->", "?->", "::", "\\"],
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
    interpreters: &["php"],
    constructors: &["__construct"],
    // A variable is local, unless it is a class's.
    usage: |site, usual| {
        (!site.around().0.ends_with('$') || site.around().0.ends_with("::$")).then_some(usual)
    },
    has_open_types: false,
    quirks: &[Quirk::DollarNames],
    module_extensions: &["php"],
    ..Spec::DEFAULT
};

fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    found.name = found.name.or_else(|| child_of_kind(site.node, &["name"]));
    Some(())
}

fn read_imports(node: Node, text: &str) -> Vec<Import> {
    let code = text_of(node, text);
    if node.kind() != "namespace_use_declaration" {
        return code
            .split(['"', '\''])
            .nth(1)
            .map(|path| import(node, &format!("./{path}"), Some("*"), None))
            .into_iter()
            .collect();
    }
    let (prefix, items) = code.split_once('{').unwrap_or(("", code));
    let read = |item: &str| {
        let (path, alias) = item
            .split_once(" as ")
            .map_or((item, None), |(path, alias)| (path, names(alias).next()));
        let mut parts: Vec<&str> = names(prefix)
            .chain(names(path))
            .filter(|word| !matches!(*word, "use" | "function" | "const"))
            .collect();
        let name = parts.pop()?;
        Some(import(node, &parts.join("."), Some(name), alias))
    };
    items.split(',').filter_map(read).collect()
}

fn locate(resolver: &Resolver, from: &File, module: &str) -> Resolution {
    if module.starts_with("./") {
        resolver
            .first(&from.path.folder(), module, &[""])
            .unwrap_or(Resolution::Unknown)
    } else {
        resolver.in_namespace(module, &[], 2)
    }
}
