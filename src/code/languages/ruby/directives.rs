//! The calls in a class's body that say who may use its methods, and what runs around them.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use crate::code::Directive;
use crate::code::languages::shared;
use crate::code::spec::{Site, code_children, field_text};

const VISIBILITIES: &[&str] = &[
    "module_function",
    "private",
    "private_class_method",
    "protected",
    "public",
];
/// Like a decorator of the class, each holds for all its methods.
const FILTERS: &[&str] = &[
    "around_action",
    "before_action",
    "prepend_before_action",
    "skip_before_action",
];

pub fn read(site: &Site) -> Vec<Directive> {
    let is_in_class = matches!(site.parent_kind(), "class" | "module" | "singleton_class");
    if !is_in_class || site.node.kind() != "body_statement" {
        return Vec::new();
    }
    let statements = code_children(site.node);
    let mut labels = statements.clone();
    labels.retain(|statement| VISIBILITIES.contains(&site.text_of(*statement)));
    let mut directives = shared::sections(site, &labels);

    let methods: FxHashMap<&str, Node> = statements
        .iter()
        .filter_map(|&method| Some((field_text(method, "name", site.text)?, method)))
        .collect();
    for &call in &statements {
        let word = field_text(call, "method", site.text).unwrap_or_default();
        if FILTERS.contains(&word) {
            directives.push(Directive::new(site.node.byte_range(), site.text_of(call)));
        }
        if !VISIBILITIES.contains(&word) && word != "deprecate" {
            continue;
        }
        // `private :name`, or `private def name`.
        for argument in call
            .child_by_field_name("arguments")
            .into_iter()
            .flat_map(code_children)
        {
            let name = site.text_of(argument).trim_start_matches(':');
            let method = methods.get(name).unwrap_or(&argument);
            directives.push(Directive::of_visibility(method.byte_range(), word));
        }
    }
    directives.retain(|directive| directive.text != "public");
    directives
}
