//! JavaScript and TypeScript, with JSX.

use tree_sitter::Node;

use crate::code::resolver::{File, Resolution, Resolver};
use crate::code::spec::{
    Found, Layout, Site, Spec, child_of_kind, children, import, names, text_of, unquoted,
};
use crate::code::{Import, Kind, Language, Quirk, Visibility};

const FUNCTIONS: &[&str] = &[
    "arrow_function",
    "function_expression",
    "generator_function",
];

/// The module of `export { a as b }`.
const OWN_FILE: &str = "";

pub const SPEC: Spec = Spec {
    name: "JavaScript",
    extensions: &["js", "jsx", "mjs", "cjs"],
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    definitions: &[
        ("function_declaration", Kind::Function),
        ("generator_function_declaration", Kind::Function),
        ("function_signature", Kind::Function),
        ("function_expression", Kind::Function),
        ("class_declaration", Kind::Class),
        ("abstract_class_declaration", Kind::Class),
        ("enum_declaration", Kind::Class),
        ("interface_declaration", Kind::Interface),
        ("type_alias_declaration", Kind::Alias),
        ("internal_module", Kind::Module),
        ("method_definition", Kind::Method),
        ("method_signature", Kind::Method),
        ("abstract_method_signature", Kind::Method),
        ("variable_declarator", Kind::Constant),
        ("assignment_expression", Kind::Function),
        ("pair", Kind::Method),
        ("field_definition", Kind::Field),
        ("public_field_definition", Kind::Field),
        ("property_signature", Kind::Field),
        ("enum_assignment", Kind::Field),
    ],
    refine,
    wrappers: &[
        "export_statement",
        "lexical_declaration",
        "variable_declaration",
        "ambient_declaration",
    ],
    bases: &["class_heritage", "extends_type_clause"],
    attributes: &["decorator"],
    closures: FUNCTIONS,
    bindings: &[
        "required_parameter",
        "optional_parameter",
        "variable_declarator",
        "public_field_definition",
    ],
    imports: &[
        "import_statement",
        "export_statement",
        "variable_declarator",
        "call_expression",
    ],
    read_imports,
    locate,
    layout,
    interpreters: &["node"],
    constructors: &["constructor"],
    has_open_types: false,
    quirks: &[Quirk::QuotesAlike],
    is_property: |member| {
        member.signature.starts_with("get ")
            || member
                .attributes
                .iter()
                .any(|name| name.ends_with("property"))
    },
    folder_files: &["index.ts", "index.js"],
    module_extensions: &["ts", "js"],
    ..Spec::DEFAULT
};

pub const TYPESCRIPT: Spec = Spec {
    name: "TypeScript",
    extensions: &["ts", "mts", "cts"],
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    family: Some(Language::JavaScript),
    ..SPEC
};
pub const TSX: Spec = Spec {
    extensions: &["tsx"],
    grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
    ..TYPESCRIPT
};

fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    let value = site.field("value").or(site.field("right"));
    let function = value.filter(|it| FUNCTIONS.contains(&it.kind()));
    match site.node.kind() {
        // A function that is given to a name is defined by that name.
        "function_expression"
            if matches!(
                site.kind_up(0),
                "variable_declarator" | "assignment_expression" | "pair"
            ) =>
        {
            return None;
        }
        "assignment_expression" => {
            let left = site.field("left").filter(|_| function.is_some())?;
            found.name = left
                .child_by_field_name("property")
                .or(Some(left).filter(|it| it.kind() == "identifier"));
            let owner = left
                .child_by_field_name("object")
                .and_then(|it| names(site.text_of(it)).rfind(|name| *name != "prototype"));
            found.owner = owner
                .filter(|name| !matches!(*name, "exports" | "module" | "this"))
                .map(str::to_owned);
            if found
                .name
                .is_some_and(|name| site.text_of(name) == "exports")
            {
                found.name = function?.child_by_field_name("name");
            }
        }
        "pair" | "method_definition" if let Some((owner, property)) = described_property(site) => {
            (found.owner, found.name, found.is_dynamic_property) =
                (Some(owner.to_owned()), Some(property), true);
        }
        // An entry of a file's table of constants, such as an error's code.
        "pair" if function.is_none() => {
            let is_in_capitals = |key: &Node| {
                let key = unquoted(site.text_of(*key));
                key.len() > 2
                    && key.starts_with(char::is_uppercase)
                    && !key.contains(char::is_lowercase)
            };
            found.name = site
                .field("key")
                .filter(is_in_capitals)
                .filter(|_| site.kind_up(1) == "variable_declarator");
            found.kind = Kind::Constant;
        }
        "pair" => found.name = site.field("key"),
        "field_definition" => found.name = site.field("property"),
        "property_signature" if site.kind_up(0) != "interface_body" => return None,
        "variable_declarator" => {
            found.name = found.name.filter(|name| {
                name.kind() == "identifier"
                    && value.is_none_or(|it| !site.text_of(it).starts_with("require("))
            });
            if let Some(class) = value.filter(|it| it.kind() == "class") {
                (found.kind, found.body) = (Kind::Class, class.child_by_field_name("body"));
            }
        }
        _ => {}
    }
    if let Some(function) = function {
        found.body = function.child_by_field_name("body");
        found.kind = if matches!(found.kind, Kind::Field | Kind::Method) {
            Kind::Method
        } else {
            Kind::Function
        };
    }
    let is_exported = site
        .ancestors
        .iter()
        .rev()
        .take(3)
        .any(|it| it.kind() == "export_statement")
        || site.node.kind() == "assignment_expression";
    if site.text_of(found.name?).starts_with(['#', '_']) {
        found.visibility = Visibility::Private;
    } else if site.within.is_none() && !is_exported {
        found.visibility = Visibility::Internal;
    }
    Some(())
}

/// For the `get`, `set` or `value` of an entry in `Object.defineProperties(Owner.prototype, …)`: the owner, and the entry's key.
fn described_property<'a, 't>(site: &Site<'a, 't>) -> Option<(&'a str, Node<'t>)> {
    let is_function =
        site.node.kind() == "method_definition" || FUNCTIONS.contains(&site.field("value")?.kind());
    let (entry, call) = (
        site.up(1).filter(|it| is_function && it.kind() == "pair")?,
        site.up(4)?,
    );
    call.child_by_field_name("function")
        .filter(|it| names(site.text_of(*it)).eq(["Object", "defineProperties"]))?;
    let first = children(site.up(3)?)
        .into_iter()
        .find(|it| it.is_named() && it.kind() != "comment")?;
    let owner = names(site.text_of(first))
        .rfind(|name| *name != "prototype")
        .filter(|it| *it != "this")?;
    Some((
        owner,
        entry
            .child_by_field_name("key")
            .filter(|it| it.kind() != "computed_property_name")?,
    ))
}

fn read_imports(node: Node, text: &str) -> Vec<Import> {
    let field = |node: Node, name| node.child_by_field_name(name).map(|it| text_of(it, text));
    let required = |call: Node| {
        let code = text_of(call, text);
        let argument = code
            .strip_prefix("require(")
            .or(code.strip_prefix("import("))?;
        argument
            .starts_with(['"', '\''])
            .then(|| argument[1..].split(['"', '\'']).next())?
    };
    match node.kind() {
        "call_expression" => required(node)
            .filter(|_| text_of(node, text).len() < 200)
            .map(|module| import(node, module, None, Some("")))
            .into_iter()
            .collect(),
        "variable_declarator" => {
            let (Some(module), Some(bound)) = (
                node.child_by_field_name("value").and_then(required),
                field(node, "name"),
            ) else {
                return Vec::new();
            };
            let is_pattern = bound.starts_with('{')
                || field(node, "value").is_some_and(|it| it.ends_with(bound));
            names(bound)
                .map(|name| {
                    if is_pattern {
                        import(node, module, Some(name), None)
                    } else {
                        import(node, module, Some("default"), Some(name))
                    }
                })
                .collect()
        }
        _ => {
            let is_own = field(node, "source").is_none();
            let module = field(node, "source").map_or(OWN_FILE, unquoted);
            let clause = child_of_kind(node, &["import_clause"]).unwrap_or(node);
            let mut imports = Vec::new();
            for part in children(clause) {
                match part.kind() {
                    "identifier" => imports.push(import(
                        node,
                        module,
                        Some("default"),
                        Some(text_of(part, text)),
                    )),
                    "namespace_import" | "namespace_export" => imports.push(import(
                        node,
                        module,
                        None,
                        names(text_of(part, text)).next_back(),
                    )),
                    "*" => imports.push(import(node, module, Some("*"), None)),
                    "named_imports" | "export_clause" => {
                        imports.extend(children(part).into_iter().filter_map(|it| {
                            Some(import(
                                node,
                                module,
                                Some(field(it, "name")?),
                                field(it, "alias"),
                            ))
                        }));
                    }
                    _ => {}
                }
            }
            if is_own {
                imports.retain(|it| it.alias.is_some() && it.name.as_deref() != Some("default"));
            } else if imports.is_empty() {
                imports.push(import(node, module, None, Some("")));
            }
            imports
                .into_iter()
                .map(|it| Import {
                    is_reexport: node.kind() == "export_statement",
                    ..it
                })
                .collect()
        }
    }
}

fn locate(resolver: &Resolver, from: &File, module: &str) -> Resolution {
    const ENDINGS: &[&str] = &[
        "",
        ".ts",
        ".tsx",
        ".js",
        ".jsx",
        ".mjs",
        ".cjs",
        ".mts",
        ".cts",
        ".d.ts",
        "/index.ts",
        "/index.tsx",
        "/index.js",
        "/index.jsx",
    ];
    // TypeScript imports a file by the name that it will have once compiled.
    let find = |folder: &_, name: &str| {
        resolver.first(folder, name, ENDINGS).or_else(|| {
            resolver.first(
                folder,
                name.rsplit_once('.')
                    .filter(|(_, end)| end.contains("js"))?
                    .0,
                ENDINGS,
            )
        })
    };
    if module == OWN_FILE {
        return find(&from.path.folder(), from.path.name()).unwrap_or(Resolution::Unknown);
    } else if module.starts_with('.') {
        return find(&from.path.folder(), module).unwrap_or(Resolution::Unknown);
    }
    let mut aliases = resolver
        .packages
        .aliases
        .iter()
        .filter(|alias| from.path.is_within(&alias.scope));
    let aliased = aliases.find_map(|alias| match alias.pattern.split_once('*') {
        Some((start, end)) => find(
            &alias.base,
            &alias
                .target
                .replace('*', module.strip_prefix(start)?.strip_suffix(end)?),
        ),
        None => find(&alias.base, &alias.target).filter(|_| alias.pattern == module),
    });
    let package = module
        .split('/')
        .take(if module.starts_with('@') { 2 } else { 1 })
        .collect::<Vec<_>>()
        .join("/");
    let in_workspace = || {
        let (_, folder) = resolver
            .packages
            .npm
            .iter()
            .find(|(name, _)| *name == package)?;
        let rest = module.strip_prefix(&package)?;
        Some(
            ["src", "lib", "."]
                .iter()
                .find_map(|top| find(folder, &format!("{top}{rest}")))
                .unwrap_or(Resolution::Unknown),
        )
    };
    aliased
        .or_else(in_workspace)
        .unwrap_or(Resolution::External(package.clone()))
}

fn layout(site: &Site) -> Layout {
    let parent = site.kind_up(0);
    match site.node.kind() {
        ";" if parent != "for_statement" => Layout::Ignored,
        "," if matches!(parent, "object_type" | "interface_body") => Layout::Ignored,
        "formal_parameters" if parent == "arrow_function" => Layout::Unbracketed,
        "arguments" if parent == "new_expression" => Layout::Unbracketed,
        "parenthesized_type" => Layout::Unbracketed,
        "union_type" if parent != "union_type" && site.node.named_child_count() > 1 => {
            Layout::Grouped
        }
        "|" if parent == "union_type" => Layout::Ignored,
        "jsx_expression" if unquoted(site.text_of(site.node).trim_matches(['{', '}'])) == " " => {
            Layout::Ignored
        }
        "jsx_text" => Layout::Words,
        _ => Layout::Usual,
    }
}
