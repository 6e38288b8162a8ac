//! Rust.

use std::ops::Range;

use tree_sitter::Node;

use crate::base::RelPath;
use crate::code::resolver::{File, Resolution, Resolver};
use crate::code::spec::{
    Found, Layout, Site, Spec, bare_type, child_of_kind, children, code_children, field_text,
    names, text_of,
};
use crate::code::{Import, Kind, Quirk, Usage, Visibility};

pub const SPEC: Spec = Spec {
    name: "Rust",
    extensions: &["rs"],
    grammar: || tree_sitter_rust::LANGUAGE.into(),
    masked_ranges: item_macro_delimiters,

    definitions: &[
        ("function_item", Kind::Function),
        ("function_signature_item", Kind::Function),
        ("struct_item", Kind::Class),
        ("enum_item", Kind::Class),
        ("union_item", Kind::Class),
        ("trait_item", Kind::Interface),
        ("type_item", Kind::Alias),
        ("associated_type", Kind::Alias),
        ("impl_item", Kind::Extension),
        ("mod_item", Kind::Module),
        ("macro_definition", Kind::Macro),
        ("const_item", Kind::Constant),
        ("static_item", Kind::Constant),
        ("field_declaration", Kind::Field),
        ("enum_variant", Kind::Field),
    ],
    refine,
    bases: &["trait_bounds"],
    attributes: &["attribute_item"],
    attribute_alias,
    closures: &["closure_expression"],

    bindings: &["parameter", "let_declaration", "field_declaration"],
    dots: &[".", "::"],
    usage,

    imports: &["use_declaration"],
    read_imports,
    locate,
    separator: "::",
    folder_files: &["mod.rs", "lib.rs"],
    folder_namesake: Some("../*.rs"),
    module_extensions: &["rs"],

    layout,

    quirks: &[
        Quirk::InnerDocComments,
        Quirk::InlineTests,
        Quirk::TrailingBounds,
        Quirk::NamelessConstants,
        Quirk::FilesAreModules,
    ],
    ..Spec::DEFAULT
};

const ITEM_KEYWORDS: &[&str] = &[
    "pub",
    "fn",
    "impl",
    "struct",
    "enum",
    "mod",
    "use",
    "trait",
    "const",
    "unsafe",
    "async",
    "type",
    "macro_rules",
];
const CRATE_ROOTS: &[&str] = &["lib.rs", "main.rs"];
/// Files whose submodules lie beside them, rather than in a folder of their name.
const FOLDER_MODULES: &[&str] = &["mod.rs", "lib.rs", "main.rs"];
/// Bounds the work on a `use` that is nested absurdly deep.
const MAX_USE_PREFIX_BYTES: usize = 500;

/// The `cfg_rt! {` and `}` around items. To the grammar, what a macro wraps is only tokens.
fn item_macro_delimiters(root: Node, text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut containers = vec![root];
    while let Some(container) = containers.pop() {
        for item in children(container) {
            match item.kind() {
                "mod_item" | "impl_item" | "trait_item" => {
                    if let Some(body) = item.child_by_field_name("body") {
                        containers.push(body);
                    }
                }
                "expression_statement" => containers.push(item),
                "macro_invocation" => {
                    if let Some(body) = child_of_kind(item, &["token_tree"])
                        && holds_items(body, text)
                    {
                        ranges.push(item.start_byte()..body.start_byte() + 1);
                        ranges.push(body.end_byte() - 1..body.end_byte());
                    }
                }
                _ => {}
            }
        }
    }
    ranges
}

/// Whether a macro's body is in braces and, after any attributes, starts like an item.
fn holds_items(body: Node, text: &str) -> bool {
    if !text_of(body, text).starts_with('{') {
        return false;
    }
    for token in children(body).into_iter().skip(1) {
        let word = text_of(token, text);
        let is_attribute = word == "#" || word.starts_with('[');
        if !token.is_extra() && !is_attribute {
            return ITEM_KEYWORDS.contains(&word) || word.starts_with("cfg_");
        }
    }
    false
}

fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    found.visibility = visibility(site, found.kind);
    match found.kind {
        // `mod name;` only says that another file exists.
        Kind::Module if found.body.is_none() => return None,
        Kind::Macro => found.body = child_of_kind(site.node, &["{", "("]),
        Kind::Extension => {
            found.name = Some(type_name(site.field("type")?));
            if let Some(name) = field_text(site.node, "trait", site.text).and_then(bare_type) {
                found.bases.push(name.to_owned());
            }
        }
        _ => {}
    }
    Some(())
}

/// Code that is compiled only for tests counts as a test.
fn attribute_alias(attribute: &str) -> Option<&'static str> {
    if attribute.starts_with("cfg(test)") || attribute.starts_with("cfg(all(test") {
        return Some("test");
    }
    None
}

fn visibility(site: &Site, kind: Kind) -> Visibility {
    if let Some(modifier) = child_of_kind(site.node, &["visibility_modifier"]) {
        return match site.text_of(modifier) {
            "pub" => Visibility::Public,
            _ => Visibility::Internal,
        };
    }
    let is_in_trait = site.within == Some(Kind::Interface);
    let is_in_trait_impl = site
        .up(1)
        .is_some_and(|block| block.child_by_field_name("trait").is_some());
    if is_in_trait || is_in_trait_impl || kind == Kind::Macro || site.node.kind() == "enum_variant"
    {
        Visibility::Public
    } else {
        Visibility::Private
    }
}

/// The `Pool` in `&a::Pool<T>`.
fn type_name(mut node: Node) -> Node {
    while let Some(inner) = node
        .child_by_field_name("type")
        .or(node.child_by_field_name("name"))
    {
        node = inner;
    }
    node
}

fn usage(site: &Site, default: Usage) -> Option<Usage> {
    match site.parent_kind() {
        // `mod name;` and `'name` use nothing of that name.
        "mod_item" | "lifetime" | "label" => None,
        _ => Some(default),
    }
}

/// Flattens a `use` tree. Each import counts as a re-export, since `use super::*` can reach it.
fn read_imports(node: Node, text: &str) -> Vec<Import> {
    let Some(tree) = node.child_by_field_name("argument") else {
        return Vec::new();
    };
    let mut imports = Vec::new();
    let mut pending = vec![(String::new(), tree)];
    while let Some((prefix, item)) = pending.pop() {
        if prefix.len() >= MAX_USE_PREFIX_BYTES {
            break;
        }
        let own_path = || field_text(item, "path", text).unwrap_or_default();
        match item.kind() {
            "scoped_use_list" => {
                if let Some(list) = item.child_by_field_name("list") {
                    pending.push((join_path(&prefix, own_path()), list));
                }
            }
            "use_list" => {
                for entry in code_children(item).into_iter().rev() {
                    pending.push((prefix.clone(), entry));
                }
            }
            "use_wildcard" => {
                let module = join_path(&prefix, text_of(item, text));
                imports.push(Import::wildcard(node, &module));
            }
            _ => {
                let alias = field_text(item, "alias", text);
                let path = match alias {
                    Some(_) => join_path(&prefix, own_path()),
                    None => join_path(&prefix, text_of(item, text)),
                };
                imports.push(import_of_path(node, &path).with_alias(alias));
            }
        }
    }
    imports.into_iter().map(Import::reexported).collect()
}

fn join_path(prefix: &str, rest: &str) -> String {
    let parts: Vec<&str> = names(prefix).chain(names(rest)).collect();
    parts.join("::")
}

fn import_of_path(node: Node, path: &str) -> Import {
    let path = path.trim_end_matches("::self");
    match path.rsplit_once("::") {
        Some((module, name)) => Import::of_name(node, module, name),
        None => Import::of_module(node, path),
    }
}

/// Modules are followed as paths without an extension: `crate::a::b` is `src/a/b`.
fn locate(resolver: &Resolver, from: &File, module: &str) -> Resolution {
    let own_module = if FOLDER_MODULES.contains(&from.path.name()) {
        from.path.folder()
    } else {
        from.path.folder().child(from.path.stem())
    };
    let mut parts = module.split("::");
    let first = parts.next().unwrap_or_default();
    let mut target = match first {
        "crate" => crate_folder(resolver, from),
        "self" => own_module,
        "super" => own_module.folder(),
        "std" | "core" | "alloc" => return Resolution::Unknown,
        _ if module_file(resolver, &own_module.child(first)).is_some() => own_module.child(first),
        // A type in scope, as in `use Kind::*`.
        _ if first.starts_with(char::is_uppercase) => return Resolution::Unknown,
        _ => match resolver
            .packages
            .crates
            .iter()
            .find(|package| package.name == first)
        {
            Some(package) => package.folder.child("src"),
            None => return Resolution::External(first.to_owned()),
        },
    };
    for part in parts {
        target = match part {
            "super" => target.folder(),
            _ => target.child(part),
        };
    }
    if let Some(file) = module_file(resolver, &target) {
        return file;
    }
    // In `use a::Kind::*` the last part is a type in the file of `a`.
    let ends_with_type = module.contains("::") && target.name().starts_with(char::is_uppercase);
    if ends_with_type && let Some(file) = module_file(resolver, &target.folder()) {
        return file;
    }
    Resolution::Unknown
}

/// The nearest folder above a file that holds the root of a crate.
fn crate_folder(resolver: &Resolver, from: &File) -> RelPath {
    let holds_root = |folder: &RelPath| {
        CRATE_ROOTS
            .iter()
            .any(|name| resolver.has(&folder.child(name)))
    };
    let found = from.path.ancestors().find(holds_root);
    found.unwrap_or_else(|| from.path.folder())
}

/// For `src/a`, the file `src/a/mod.rs` or `src/a.rs`.
fn module_file(resolver: &Resolver, module: &RelPath) -> Option<Resolution> {
    resolver
        .first(module, "", FOLDER_MODULES)
        .or_else(|| resolver.first(&module.folder(), module.name(), &[".rs"]))
}

fn layout(site: &Site) -> Layout {
    let parent = site.parent_kind();
    match site.node.kind() {
        // rustfmt adds and removes the braces in `|x| { x }`.
        "block"
            if matches!(parent, "closure_expression" | "match_arm")
                && code_children(site.node).len() == 1 =>
        {
            Layout::Unbracketed
        }
        "," if matches!(parent, "match_arm" | "where_clause") => Layout::Ignored,
        // `(a,)` is not `(a)`.
        "," if site.parent().is_some_and(is_tuple_of_one) => Layout::Kept,
        // rustfmt adds the `;` after `return`.
        ";" if parent == "expression_statement" && site.parent().is_some_and(is_jump) => {
            Layout::Ignored
        }
        _ => Layout::Usual,
    }
}

fn is_tuple_of_one(node: Node) -> bool {
    // Counting first spares a long tuple one list of its children for each comma.
    node.kind().starts_with("tuple_")
        && node.kind() != "tuple_struct_pattern"
        && node.child_count() < 6
        && code_children(node).len() == 1
}

fn is_jump(statement: Node) -> bool {
    statement.named_child(0).is_some_and(|expression| {
        matches!(
            expression.kind(),
            "return_expression" | "break_expression" | "continue_expression"
        )
    })
}

/// The name that code uses for the crate of a `Cargo.toml`.
pub fn crate_name(manifest: &str) -> Option<String> {
    let manifest: toml::Table = toml::from_str(manifest).ok()?;
    let name = ["lib", "package"]
        .iter()
        .find_map(|table| manifest.get(*table)?.get("name")?.as_str())?;
    Some(name.replace('-', "_"))
}
