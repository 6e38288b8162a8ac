//! What each kind of node means to the walk. It is worked out once for each language, so that
//! the walk looks a node up by its kind's id and compares no strings.

use std::sync::OnceLock;

use crate::code::languages::node_kinds;
use crate::code::spec::Spec;
use crate::code::{Kind, Language, Usage};

#[derive(Clone, Copy, Default)]
pub(super) struct NodeClass {
    /// What the node defines, unless the language's `refine` says otherwise.
    pub definition: Option<Kind>,
    pub is_import: bool,
    pub is_namespace: bool,
    pub is_attribute: bool,
    pub is_closure: bool,
    pub is_binding: bool,
    pub is_comment: bool,
    pub may_be_docstring: bool,
    /// Stands between a receiver and its member, as `.` and `->` do.
    pub is_dot: bool,
    /// For a name, how it is used unless the code around it says more.
    pub name_usage: Option<Usage>,
}

impl NodeClass {
    /// Indexed by `Node::kind_id`.
    pub fn table(language: Language) -> &'static [Self] {
        static TABLES: [OnceLock<Vec<NodeClass>>; Language::ALL.len()] =
            [const { OnceLock::new() }; Language::ALL.len()];
        TABLES[language as usize].get_or_init(|| Self::build_table(language.spec()))
    }

    fn build_table(spec: &Spec) -> Vec<Self> {
        let grammar = (spec.grammar)();
        let mut table = Vec::new();
        for id in 0..grammar.node_kind_count() as u16 {
            let kind = grammar.node_kind_for_id(id).unwrap_or("");
            if grammar.node_kind_is_named(id) {
                table.push(Self::of_named_kind(spec, kind));
            } else {
                table.push(Self {
                    is_dot: spec.dots.contains(&kind),
                    ..Self::default()
                });
            }
        }
        table
    }

    fn of_named_kind(spec: &Spec, kind: &str) -> Self {
        let definition = spec
            .definitions
            .iter()
            .find(|(node_kind, _)| *node_kind == kind)
            .map(|&(_, defined_kind)| defined_kind);
        Self {
            definition,
            is_import: spec.imports.contains(&kind),
            is_namespace: spec.namespaces.contains(&kind),
            is_attribute: spec.attributes.contains(&kind),
            is_closure: spec.closures.contains(&kind),
            is_binding: spec.bindings.contains(&kind),
            is_comment: kind.ends_with("comment"),
            may_be_docstring: spec.docstring_nodes.contains(&kind),
            is_dot: kind == "optional_chain",
            name_usage: node_kinds::name_usage(kind),
        }
    }
}
