//! What code stands under: conditions, handlers, locks, keys, and the call that a closure is passed to.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::Structure;
use crate::code::languages::node_kinds;
use crate::code::spec::Site;

/// How far above a closure the call is looked for that takes it.
const MAX_LEVELS_TO_CALL: usize = 4;

/// A piece of code with parts that decide when, or as what, the rest of it runs.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Guard {
    span: Range<usize>,
    parts: Vec<Range<usize>>,
    /// Its parts follow what they govern: `stop if done`.
    is_postfix: bool,
}

impl Guard {
    pub fn new(span: Range<usize>, parts: Vec<Range<usize>>) -> Self {
        Self {
            span,
            parts,
            is_postfix: false,
        }
    }
}

impl Structure {
    /// The keywords, conditions and keys that govern the code in `span`, outermost first.
    pub fn guards_of(&self, span: &Range<usize>) -> Vec<Range<usize>> {
        let mut parts = Vec::new();
        for guard in &self.syntax.guards {
            if guard.span.start <= span.start && span.end <= guard.span.end {
                let governs = |part: &&Range<usize>| {
                    part.end <= span.start || (guard.is_postfix && span.end <= part.start)
                };
                parts.extend(guard.parts.iter().filter(governs).cloned());
            }
        }
        parts
    }
}

/// An `if`, a `case`, a `try` or a loop, with all of it that is neither a body nor punctuation.
pub(super) fn of_control(node: Node) -> Guard {
    let mut guard = Guard::new(node.byte_range(), Vec::new());
    let mut previous = "";
    for (index, (child, field)) in children_with_fields(node).into_iter().enumerate() {
        let after = std::mem::replace(&mut previous, child.kind());
        if node_kinds::is_body(child, field) || node_kinds::is_bare_body(child, field, after) {
            guard.is_postfix |= index == 0;
        } else if !child.is_extra() && !node_kinds::is_filler(child) {
            guard.parts.push(child.byte_range());
        }
    }
    // What a loop runs over is no condition: its body does the same to each item.
    if node_kinds::is_iteration(node.kind()) {
        guard.parts.truncate(1);
    }
    guard
}

/// The children that are a whole body without braces: the `stop();` of `if (done) stop();`.
pub(super) fn bare_bodies(node: Node) -> Vec<Range<usize>> {
    let mut bodies = Vec::new();
    let mut previous = "";
    for (child, field) in children_with_fields(node) {
        if node_kinds::is_bare_body(child, field, previous) {
            bodies.push(child.byte_range());
        }
        if !child.is_extra() {
            previous = child.kind();
        }
    }
    bodies
}

/// The entry of a table, if its value may hold further entries or statements.
pub(super) fn of_key(entry: Node) -> Option<Guard> {
    let key = entry.named_child(0)?;
    let value = entry.child_by_field_name("value")?;
    (value.named_child_count() > 0).then(|| Guard::new(entry.byte_range(), vec![key.byte_range()]))
}

/// A closure stands under the call that takes it: `app.get("/admin", auth, …)`. Of a chain of calls, that is
/// only what follows the closure before, which ended at `last_end`.
pub(super) fn of_closure(site: &Site, last_end: usize) -> Option<Guard> {
    let above = (0..MAX_LEVELS_TO_CALL).map_while(|level| site.up(level));
    let call = above
        .take_while(|node| !node_kinds::is_block(node.kind()))
        .find(|node| node_kinds::is_call(node.kind()))?;
    let start = call.start_byte().max(last_end);
    let header = start..site.node.start_byte().max(start);
    Some(Guard::new(site.node.byte_range(), vec![header]))
}

pub(super) fn children_with_fields<'t>(node: Node<'t>) -> Vec<(Node<'t>, Option<&'t str>)> {
    let mut children = Vec::new();
    let mut cursor = node.walk();
    let mut has_next = cursor.goto_first_child();
    while has_next {
        children.push((cursor.node(), cursor.field_name()));
        has_next = cursor.goto_next_sibling();
    }
    children
}
