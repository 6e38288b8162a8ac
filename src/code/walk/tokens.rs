//! Reads the leaves of the tree, and decides how each name is used.

use tree_sitter::Node;

use super::node_class::NodeClass;
use super::{Walk, line_of};
use crate::code::languages::shared;
use crate::code::spec::{Site, text_of};
use crate::code::{Reference, Usage};

/// How far back from a name the `@` of a decorator is looked for.
const MAX_DECORATOR_BYTES: usize = 100;
/// How far after a name the end of its type arguments is looked for.
const MAX_TYPE_ARGUMENT_BYTES: usize = 80;

impl Walk<'_> {
    pub(super) fn read_token(&mut self, node: Node, class: NodeClass, ancestors: &[Node]) {
        let is_opening_tag = node.start_byte() == 0
            && self
                .spec
                .opening_tag
                .is_some_and(|tag| self.text.starts_with(tag));
        if !is_opening_tag {
            self.has_seen_code = true;
        }
        if class.is_dot {
            self.references.push_dot();
        } else if let Some(usage) = class.name_usage {
            self.read_name(node, usage, ancestors);
        } else {
            self.read_keyword_or_punctuation(node);
        }
    }

    fn read_keyword_or_punctuation(&mut self, node: Node) {
        let word = text_of(node, self.text);
        // The sign of a variable is part of the name that follows.
        if word == "$" {
            return;
        }
        if self.spec.dots.contains(&word) && !node.is_named() {
            self.references.push_dot();
        } else if shared::is_self_keyword(word)
            && self.text[node.end_byte()..].starts_with(['.', ':'])
        {
            self.references.push_name(Reference::SELF_RECEIVER, None, 0);
        } else {
            self.references.end_chain();
        }
    }

    fn read_name(&mut self, node: Node, default_usage: Usage, ancestors: &[Node]) {
        let name = text_of(node, self.text);
        let site = Site {
            node,
            ancestors,
            text: self.text,
            within: None,
        };
        if self.scopes.is_empty() && (self.spec.is_entry_guard)(&site) {
            self.outline.entry_line = Some(line_of(node));
        }
        let usage = self.usage_of(&site, default_usage);
        self.references.push_name(name, usage, line_of(node));
    }

    /// `None` if the name refers to nothing, as where it is being defined.
    fn usage_of(&self, site: &Site, default_usage: Usage) -> Option<Usage> {
        if let Some(scope) = self.scopes.last()
            && scope.definition.is_some()
            && scope.name_offset == site.node.start_byte()
        {
            return None;
        }
        let before = site.text_before();
        let after = site.text_after();
        let has_decorators = !self.spec.attributes.is_empty();
        let usage = if has_decorators && !after.starts_with('.') && follows_at_sign(before) {
            Usage::Decorator
        } else if starts_with_arguments(after) {
            Usage::Call
        } else if default_usage == Usage::Key && self.references.is_after_dot() {
            Usage::Read
        } else {
            default_usage
        };
        (self.spec.usage)(site, usage)
    }
}

/// Whether the text before a name ends with `@`, or with `@app.` and the like.
fn follows_at_sign(before: &str) -> bool {
    let prefix_len = before
        .bytes()
        .rev()
        .take(MAX_DECORATOR_BYTES)
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"._".contains(byte))
        .count();
    before[..before.len() - prefix_len].ends_with('@')
}

/// Whether the code after a name calls it, as in `f(`, `f::<T>(`, `f!(` or `f?.(`.
fn starts_with_arguments(after: &str) -> bool {
    let Some(rest) = skip_type_arguments(after) else {
        return false;
    };
    ["(", "!(", "![", "! {", "?.("]
        .iter()
        .any(|opening| rest.starts_with(opening))
}

/// The code after any leading `<T>` or `::<T>`. `None` if the `<` is not closed, as in `a < b`.
fn skip_type_arguments(code: &str) -> Option<&str> {
    let Some(arguments) = code.strip_prefix("::<").or(code.strip_prefix('<')) else {
        return Some(code);
    };
    let end = arguments
        .bytes()
        .take(MAX_TYPE_ARGUMENT_BYTES)
        .position(|byte| matches!(byte, b'(' | b'\n' | b';'))?;
    if !arguments[..end].ends_with('>') {
        return None;
    }
    Some(&arguments[end..])
}
