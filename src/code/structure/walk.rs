//! Visits the nodes of a syntax tree in the order of the text.

use tree_sitter::{Node, Tree};

use crate::code::spec::Site;

pub(super) trait Visitor {
    /// Returns whether the node's children are to be visited. `field` is its name in its parent.
    fn enter(&mut self, site: &Site, field: Option<&str>) -> bool;

    /// After the children of a node for which `enter` returned true, even if it has none.
    fn leave(&mut self, _node: Node, _parent: Option<Node>) {}
}

pub(super) fn walk(tree: &Tree, text: &str, visitor: &mut impl Visitor) {
    let mut cursor = tree.walk();
    // A stack of our own, so that deeply nested code cannot overflow the thread's.
    let mut ancestors = Vec::new();
    loop {
        let node = cursor.node();
        let site = Site {
            node,
            ancestors: &ancestors,
            text,
            within: None,
        };
        if visitor.enter(&site, cursor.field_name()) {
            if cursor.goto_first_child() {
                ancestors.push(node);
                continue;
            }
            visitor.leave(node, ancestors.last().copied());
        }
        while !cursor.goto_next_sibling() {
            let Some(parent) = ancestors.pop() else {
                return;
            };
            cursor.goto_parent();
            visitor.leave(parent, ancestors.last().copied());
        }
    }
}
