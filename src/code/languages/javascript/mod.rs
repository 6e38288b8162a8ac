//! JavaScript, with JSX. Its rules also read the nodes that only TypeScript has, so that
//! `typescript.rs` can share them.

mod aliases;
mod bundlers;
mod definitions;
mod exports;
mod implicit;
mod imports;
mod modules;
mod next;
mod npm;
mod routes;
mod types;

pub use aliases::Aliases;
pub use implicit::COMPONENTS_MODULE;
pub use npm::Npm;

use tree_sitter::Node;

use crate::code::spec::{Layout, Site, Spec, code_children, unquoted};
use crate::code::type_rules::{Part, VALUE};
use crate::code::{Definition, EvidenceRules, Kind, Mode, Quirk};

pub const SPEC: Spec = Spec {
    name: "JavaScript",
    extensions: &["js", "jsx", "mjs", "cjs"],
    interpreters: &["node"],
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    routes: Some(&routes::RULES),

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
    refine: definitions::refine,
    wrappers: &[
        "export_statement",
        "lexical_declaration",
        "variable_declaration",
        "ambient_declaration",
    ],
    bases: &["class_heritage", "extends_type_clause"],
    attributes: &["decorator"],
    closures: FUNCTION_EXPRESSIONS,
    constructors: &["constructor"],
    is_property,

    types: types::RULES,
    has_open_types: false,

    imports: &[
        "import_statement",
        "export_statement",
        "variable_declarator",
        "call_expression",
        "assignment_expression",
    ],
    read_imports: imports::read_imports,
    locate: modules::locate,
    auto_imported_folders: implicit::auto_imported_folders,
    folder_files: &["index.ts", "index.js"],
    module_extensions: &["ts", "js"],

    web_app_factories: &["express", "Fastify", "fastify", "Hono", "Koa"],

    layout,
    evidence: EVIDENCE,

    quirks: &[Quirk::DefaultExports, Quirk::QuotesAlike],
    ..Spec::DEFAULT
};

const EVIDENCE: EvidenceRules = EvidenceRules {
    has_one_number_type: true,
    same_modules: &[("node:", "")],
    entries: &[("pair", Part::Field("key"), VALUE)],
    mutations: &[("call_expression", Part::Where(assigned_object))],
    embedding_words: &["require"],
    respelling,
    modes,
    ..EvidenceRules::DEFAULT
};

/// `"use server"` and the like. A module is strict with or without `"use strict"`.
fn modes(file: &Site) -> Vec<Mode> {
    let mut modes = Vec::new();
    for statement in code_children(file.node) {
        let text = unquoted(file.text_of(statement).trim_end_matches(';'));
        if !text.starts_with("use ") {
            break;
        }
        if text != "use strict" {
            modes.push(Mode::new(file.node.byte_range(), text));
        }
    }
    modes
}

/// A local that is never assigned again is the same with `const` or `let`.
fn respelling(site: &Site) -> Option<String> {
    let is_local_const = site.node.kind() == "const"
        && matches!(
            site.parent_kind(),
            "lexical_declaration" | "for_in_statement"
        )
        && !matches!(site.kind_up(1), "program" | "export_statement");
    is_local_const.then(|| "let".to_owned())
}

/// The `a` of `Object.assign(a, b)`.
fn assigned_object<'t>(call: &Site<'_, 't>) -> Option<Node<'t>> {
    if call.text_of(call.field("function")?) != "Object.assign" {
        return None;
    }
    Part::First.of_node(call.field("arguments")?)
}

const FUNCTION_EXPRESSIONS: &[&str] = &[
    "arrow_function",
    "function_expression",
    "generator_function",
];

/// A getter, or a member with a decorator such as Lit's `@property()`.
fn is_property(member: &Definition) -> bool {
    let decorators = &member.attributes;
    member.signature.starts_with("get ") || decorators.iter().any(|name| name.ends_with("property"))
}

fn layout(site: &Site) -> Layout {
    let parent = site.parent_kind();
    match site.node.kind() {
        ";" if parent != "for_statement" => Layout::Ignored,
        "," if matches!(parent, "object_type" | "interface_body") => Layout::Ignored,
        "formal_parameters" if parent == "arrow_function" => Layout::Unbracketed,
        "arguments" if parent == "new_expression" => Layout::Unbracketed,
        "parenthesized_type" => Layout::Unbracketed,
        // Prettier adds a leading `|` to a long union, so only the members count.
        "union_type" if parent != "union_type" && site.node.named_child_count() > 1 => {
            Layout::Grouped
        }
        "|" if parent == "union_type" => Layout::Ignored,
        // Prettier writes a space at the end of a line as `{" "}`.
        "jsx_expression" if unquoted(site.text_of(site.node).trim_matches(['{', '}'])) == " " => {
            Layout::Ignored
        }
        "jsx_text" => Layout::Words,
        _ => Layout::Usual,
    }
}
