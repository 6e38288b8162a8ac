//! Rust.

mod crates;
mod imports;
mod modules;
mod routes;
mod types;

pub use crates::Crates;

use std::ops::Range;

use tree_sitter::Node;

use crate::code::spec::{
    Found, Layout, Site, Spec, bare_type, child_of_kind, children, code_children, field_text,
    names, text_of,
};
use crate::code::type_rules::{Part, VALUE};
use crate::code::{Directive, EvidenceRules, Kind, Quirk, Usage, Visibility};

pub const SPEC: Spec = Spec {
    name: "Rust",
    extensions: &["rs"],
    grammar: || tree_sitter_rust::LANGUAGE.into(),
    routes: Some(&routes::RULES),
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

    types: types::RULES,
    dots: &[".", "::"],
    usage,

    imports: &["use_declaration", "extern_crate_declaration", "mod_item"],
    read_imports: imports::read_imports,
    locate: modules::locate,
    separator: "::",
    folder_files: &["mod.rs", "lib.rs"],
    folder_namesake: Some("../*.rs"),
    module_extensions: &["rs"],

    layout,
    evidence: EVIDENCE,

    quirks: &[
        Quirk::InnerDocComments,
        Quirk::InlineTests,
        Quirk::Lifetimes,
        Quirk::TrailingBounds,
        Quirk::NamelessConstants,
        Quirk::FilesAreModules,
        Quirk::FieldsApartFromMethods,
    ],
    ..Spec::DEFAULT
};

const EVIDENCE: EvidenceRules = EvidenceRules {
    idle_attributes: &[
        "allow",
        "cfg_attr(docsrs",
        "cold",
        "deny",
        "doc",
        "expect",
        "forbid",
        "inline",
        "must_use",
        "rustfmt",
        "warn",
    ],
    synonyms: &[("match_arm", ",", "")],
    has_ordered_fields: |header| header.contains("repr(") || header.contains("Ord"),
    same_modules: &[("core::", "std::"), ("alloc::", "std::")],
    directives,
    string_opening: Some('{'),
    entries: &[("field_initializer", Part::Field("field"), VALUE)],
    is_factory: |signature, type_name| {
        signature
            .rsplit_once("->")
            .is_some_and(|(parameters, result)| {
                names(result).any(|name| name == "Self" || name == type_name)
                    && !names(parameters).any(|name| name == "self")
            })
    },
    ordinal_words: Some(&["as"]),
    embedding_words: &["include_bytes", "include_str"],
    zero_means_octal: false,
    respelling,
    ..EvidenceRules::DEFAULT
};

/// The `mut` of a local speaks only to the compiler, and derives have no order.
fn respelling(site: &Site) -> Option<String> {
    match site.node.kind() {
        "mutable_specifier" if site.parent_kind() == "let_declaration" => Some(String::new()),
        "attribute_item" => {
            let list = site
                .text_of(site.node)
                .strip_prefix("#[derive(")?
                .strip_suffix(")]")?;
            let mut traits: Vec<&str> = list.split(',').map(str::trim).collect();
            traits.retain(|name| !name.is_empty());
            traits.sort_unstable();
            Some(format!("#[derive({})]", traits.join(",")))
        }
        _ => None,
    }
}

/// `#![cfg(test)]` and `#![deprecated]` hold for all of their file or module.
fn directives(site: &Site) -> Vec<Directive> {
    let attribute = site.text_of(site.node);
    let governs = site.node.kind() == "inner_attribute_item"
        && (attribute.starts_with("#![cfg(") || attribute.starts_with("#![deprecated"));
    if !governs {
        return Vec::new();
    }
    let module = site.parent();
    Vec::from_iter(module.map(|module| Directive::new(module.byte_range(), attribute)))
}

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
