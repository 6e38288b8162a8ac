//! Bash.

use tree_sitter::Node;

use crate::code::resolver::{File, Resolution, Resolver};
use crate::code::spec::{Found, Layout, Site, Spec, field_text, unquoted};
use crate::code::{Import, Kind, Usage};

pub const SPEC: Spec = Spec {
    name: "Bash",
    extensions: &["sh", "bash"],
    interpreters: &["bash", "/sh"],
    grammar: || tree_sitter_bash::LANGUAGE.into(),

    definitions: &[
        ("function_definition", Kind::Function),
        ("variable_assignment", Kind::Constant),
    ],
    refine,
    wrappers: &["declaration_command"],

    dots: &[],
    usage,

    imports: &["command"],
    read_imports,
    locate,

    layout,
    ..Spec::DEFAULT
};

fn refine<'t>(site: &Site<'_, 't>, _: &mut Found<'t>) -> Option<()> {
    // `LANG=C sort` sets the variable for that command only.
    if site.parent_kind() == "command" {
        return None;
    }
    Some(())
}

/// A bare word is a string, unless it is the name of a command.
fn usage(site: &Site, _: Usage) -> Option<Usage> {
    match site.parent_kind() {
        "command_name" => Some(Usage::Call),
        _ => None,
    }
}

fn read_imports(node: Node, text: &str) -> Vec<Import> {
    if !matches!(field_text(node, "name", text), Some("source" | ".")) {
        return Vec::new();
    }
    match field_text(node, "argument", text) {
        Some(script) => vec![Import::wildcard(node, unquoted(script))],
        None => Vec::new(),
    }
}

fn locate(resolver: &Resolver, from: &File, script: &str) -> Resolution {
    let path = after_variables(script).unwrap_or(script);
    if let Some(sibling) = resolver.first(&from.path.folder(), path, &[""]) {
        return sibling;
    }
    resolver
        .ending_with(from, path.trim_start_matches("./"), |_| true)
        .unwrap_or(Resolution::Unknown)
}

/// The part of a path that is known without running the script: `$HERE/lib/a.sh` gives `lib/a.sh`.
fn after_variables(path: &str) -> Option<&str> {
    let (_, rest) = path.rsplit_once(['$', ')', '}'])?;
    let (_, known) = rest.split_once('/')?;
    Some(known)
}

fn layout(site: &Site) -> Layout {
    match site.node.kind() {
        ";" => Layout::Ignored,
        _ => Layout::Usual,
    }
}
