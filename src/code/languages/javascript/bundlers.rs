//! The `alias` of a bundler's configuration, as far as it can be read without running it.

use tree_sitter::Node;

use super::aliases::PathMap;
use crate::base::RelPath;
use crate::code::Language;
use crate::code::spec::{code_children, field_text, text_of, unquoted};

/// The tools whose `NAME.config.*` may have an `alias`.
const TOOLS: &[&str] = &[
    "astro", "babel", "nuxt", "rspack", "svelte", "vite", "vitest", "vue", "webpack",
];

pub fn is_config(path: &RelPath) -> bool {
    let name = path.name();
    let mut endings = TOOLS.iter().filter_map(|tool| name.strip_prefix(tool));
    endings.any(|ending| ending.starts_with(".config."))
}

/// Reads `alias: { a: "./b" }` and `alias: [{ find: "a", replacement: "./b" }]`.
pub fn aliases(text: &str) -> PathMap {
    let Some((tree, _)) = Language::TypeScript.parse(text) else {
        return PathMap::default();
    };
    let mut entries = Vec::new();
    for setting in descendants(tree.root_node(), |node| key(node, text) == Some("alias")) {
        let Some(table) = setting.child_by_field_name("value") else {
            continue;
        };
        for entry in code_children(table) {
            let Some((name, path)) = read_entry(entry, text) else {
                continue;
            };
            // For webpack, a final `$` keeps an alias from applying to longer paths.
            if !name.ends_with('$') {
                let pattern = format!("{}/*", name.trim_end_matches('/'));
                entries.push((pattern, vec![format!("{path}/*")]));
            }
            entries.push((name.trim_end_matches('$').to_owned(), vec![path]));
        }
    }
    PathMap::new(entries)
}

fn key<'a>(pair: Node, text: &'a str) -> Option<&'a str> {
    field_text(pair, "key", text).map(unquoted)
}

fn read_entry<'a>(entry: Node, text: &'a str) -> Option<(&'a str, String)> {
    if let Some(name) = key(entry, text) {
        return Some((name, path_in(entry.child_by_field_name("value")?, text)?));
    }
    let value_of = |wanted| {
        let mut pairs = code_children(entry).into_iter();
        let pair = pairs.find(|pair| key(*pair, text) == Some(wanted))?;
        pair.child_by_field_name("value")
    };
    let name = unquoted(text_of(value_of("find")?, text));
    Some((name, path_in(value_of("replacement")?, text)?))
}

/// `src/a` for `path.resolve(__dirname, "src", "a")`, and for any other code with those strings.
fn path_in(value: Node, text: &str) -> Option<String> {
    let strings = descendants(value, |node| node.kind() == "string_fragment");
    let parts: Vec<&str> = strings.iter().map(|part| text_of(*part, text)).collect();
    if parts.is_empty() {
        return None;
    }
    Some(parts.join("/"))
}

/// The outermost nodes that are wanted, in the order of the text.
fn descendants<'t>(root: Node<'t>, is_wanted: impl Fn(Node) -> bool) -> Vec<Node<'t>> {
    let mut found = Vec::new();
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        if is_wanted(node) {
            found.push(node);
        } else {
            pending.extend(code_children(node).into_iter().rev());
        }
    }
    found
}
