//! Decorators, annotations and attributes.
//!
//! Some grammars put them inside the definition's node. Others put them before it, and there
//! they are kept until the walk reaches the definition.

use std::ops::Range;

use smol_str::SmolStr;
use tree_sitter::Node;

use super::doc_comments::DocComment;
use super::{Walk, header, line_of};
use crate::base::text::clip;
use crate::code::spec::{Spec, text_of};

const MAX_NAME_CHARS: usize = 60;

/// Attributes whose definition the walk has not reached yet.
#[derive(Default)]
pub(super) struct PendingAttributes {
    pub spans: Vec<Range<usize>>,
    /// The line of the first.
    pub first_line: u32,
    /// The doc comment above the first.
    pub doc: Option<DocComment>,
}

impl PendingAttributes {
    /// Where the last one ends; 0 if there are none.
    pub fn end(&self) -> usize {
        self.spans.last().map_or(0, |span| span.end)
    }

    pub fn names(&self, spec: &Spec, text: &str) -> Vec<SmolStr> {
        let spans = self.spans.iter();
        spans
            .map(|span| attribute_name(spec, &text[span.clone()]))
            .collect()
    }
}

impl Walk<'_> {
    pub(super) fn read_attribute(&mut self, node: Node) {
        let text = self.text;
        // An attribute that stands before the name of the open definition belongs to it.
        if let Some(scope) = self.scopes.last()
            && node.start_byte() < scope.name_offset
            && let Some(index) = scope.definition
            && let Some(definition) = self.outline.definitions.get_mut(index)
        {
            let name = attribute_name(self.spec, text_of(node, text));
            definition.is_test |= marks_test(self.spec, &name);
            definition.attributes.push(name);
            let rest_of_header = text.get(node.end_byte()..definition.body_start);
            definition.signature = header::signature(rest_of_header.unwrap_or_default());
            return;
        }
        if self.pending_attributes.spans.is_empty() || !self.attributes_lead_to(node.start_byte()) {
            self.pending_attributes = PendingAttributes {
                spans: Vec::new(),
                first_line: line_of(node),
                doc: self.doc_above(node.start_byte()),
            };
        }
        self.pending_attributes.spans.push(node.byte_range());
    }

    /// The attributes of the definition that starts at `offset`. Any others are dropped.
    pub(super) fn take_attributes(&mut self, offset: usize) -> PendingAttributes {
        let are_inside_definition = self.pending_attributes.end() > offset;
        let belong = are_inside_definition || self.attributes_lead_to(offset);
        let pending = std::mem::take(&mut self.pending_attributes);
        if belong {
            pending
        } else {
            PendingAttributes::default()
        }
    }

    /// Whether `offset`, or else the last comment, directly follows the pending attributes.
    fn attributes_lead_to(&self, offset: usize) -> bool {
        let end = self.pending_attributes.end();
        self.is_adjacent(end, offset) || self.is_adjacent(end, self.last_comment.span.start)
    }
}

/// `app.route` for `@app.route("/")`, and `derive` for `#[derive(Debug)]`.
fn attribute_name(spec: &Spec, attribute: &str) -> SmolStr {
    let content = attribute.trim_start_matches(['@', '#', '[']);
    if let Some(alias) = (spec.attribute_alias)(content) {
        return alias.into();
    }
    let name = content.split(['(', ']', ' ', '\n']).next();
    clip(name.unwrap_or_default(), MAX_NAME_CHARS).into()
}

pub(super) fn marks_test(spec: &Spec, attribute: &str) -> bool {
    let without_path = attribute.rsplit("::").next().unwrap_or(attribute);
    spec.test_attributes.contains(&without_path)
}
