//! Go.

mod imports;
mod routes;
mod types;

pub use imports::Modules;

use tree_sitter::Node;

use super::shared;
use crate::code::spec::{
    Found, Layout, Scope, Site, Spec, bare_type, child_of_kind, field_text, names, repeats_of_field,
};
use crate::code::type_rules::Part;
use crate::code::{Definition, Directive, EvidenceRules, Kind, Quirk, Visibility};

pub const SPEC: Spec = Spec {
    name: "Go",
    extensions: &["go"],
    // Only the ending `_test` makes a test, so `test_helpers.go` is code.
    is_test_file: |_| false,
    grammar: || tree_sitter_go::LANGUAGE.into(),
    routes: Some(&routes::RULES),

    definitions: &[
        ("function_declaration", Kind::Function),
        ("method_declaration", Kind::Method),
        ("method_elem", Kind::Method),
        ("type_spec", Kind::Alias),
        ("type_alias", Kind::Alias),
        ("const_spec", Kind::Constant),
        ("var_spec", Kind::Constant),
        ("field_declaration", Kind::Field),
    ],
    refine,
    wrappers: &["type_declaration", "const_declaration", "var_declaration"],
    closures: &["func_literal"],

    // `package main` is no use of the function `main`.
    usage: |site, usage| (site.parent_kind() != "package_clause").then_some(usage),
    types: types::RULES,

    imports: &["import_spec"],
    read_imports: imports::read_imports,
    namespaces: &["package_clause"],
    locate: imports::locate,
    scope: Scope::Folder,
    folder_doc_file: Some("doc.go"),
    folder_namesake: Some("*.go"),
    module_extensions: &["go"],

    layout,
    declared_name,
    context_start,
    evidence: EVIDENCE,

    quirks: &[
        Quirk::FoldersArePackages,
        Quirk::ImplicitInterfaces,
        Quirk::OptionalFields,
    ],
    ..Spec::DEFAULT
};

const EVIDENCE: EvidenceRules = EvidenceRules {
    directives,
    entries: &[("keyed_element", Part::First, Part::Last)],
    is_factory: |signature, type_name| {
        let result = signature
            .strip_prefix("func ")
            .filter(|rest| !rest.starts_with('('));
        let result = result.and_then(|rest| rest.split_once(')'));
        result.is_some_and(|(_, result)| names(result).any(|name| name == type_name))
    },
    locals: &[("parameter_declaration", Part::Where(receiver_name))],
    ..EvidenceRules::DEFAULT
};

/// No caller knows a receiver by its name, so it is a local.
fn receiver_name<'t>(parameter: &Site<'_, 't>) -> Option<Node<'t>> {
    let receiver = parameter.up(1)?.child_by_field_name("receiver")?;
    if parameter.parent() != Some(receiver) {
        return None;
    }
    parameter.field("name")
}

/// The comments that the compiler acts on.
fn directives(site: &Site) -> Vec<Directive> {
    if site.node.kind() != "comment" {
        return Vec::new();
    }
    let comment = site.text_of(site.node);
    let span = match comment.split_whitespace().next() {
        Some("//go:build") => 0..site.text.len(),
        Some("//go:embed" | "//go:linkname" | "//export") => {
            let mut later =
                std::iter::successors(Some(site.node), |node| node.next_named_sibling());
            let declaration = later.find(|node| node.kind() != "comment");
            declaration.map_or(0..0, |node| node.byte_range())
        }
        _ => return Vec::new(),
    };
    vec![Directive::new(span, comment)]
}

fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    let name = site.text_of(found.name?);
    if name == "_" {
        return None;
    }
    found.visibility = if name.starts_with(char::is_uppercase) {
        Visibility::Public
    } else {
        Visibility::Internal
    };
    found.other_names = repeats_of_field(site.node, "name");
    found.owner = field_text(site.node, "receiver", site.text)
        .and_then(bare_type)
        .map(str::to_owned);
    // Structs and interfaces are declared like any other type.
    if found.kind == Kind::Alias
        && let Some(underlying) = site.field("type")
    {
        found.body = child_of_kind(underlying, &["field_declaration_list", "{"]);
        found.kind = match underlying.kind() {
            "struct_type" => Kind::Class,
            "interface_type" => Kind::Interface,
            _ => Kind::Alias,
        };
    }
    Some(())
}

fn layout(site: &Site) -> Layout {
    match site.node.kind() {
        ";" if site.parent_kind() != "for_clause" => Layout::Ignored,
        _ => Layout::Usual,
    }
}

/// A variable's type follows its name, with no colon: `var size int`.
fn declared_name<'a>(declarator: &[&'a str]) -> Option<&'a str> {
    match *declarator {
        ["const" | "var", name, ..] | [name, _] => Some(name),
        _ => shared::declared_name(declarator),
    }
}

/// A constant that uses `iota`, or has no value of its own, takes one from its place in its group.
fn context_start(definition: &Definition, text: &str) -> Option<usize> {
    let signature = &definition.signature;
    let is_counted = !signature.contains('=') || signature.contains("iota");
    if definition.kind != Kind::Constant || !is_counted {
        return None;
    }
    let before = text.get(..definition.span.start)?;
    let group_start = before.rfind("const (")?;
    let is_group_closed = before[group_start..].contains("\n)");
    if is_group_closed {
        return None;
    }
    Some(group_start)
}
