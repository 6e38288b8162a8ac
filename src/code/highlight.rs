//! The pieces of code that are coloured, by the kinds of their nodes.

use std::ops::Range;

use tree_sitter::Node;

use super::languages::node_kinds;
use super::{Language, Usage};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Comment,
    Text,
    Literal,
    Keyword,
    Type,
    /// Any other name.
    Name,
}

impl Language {
    /// In the order of the text. None if the parser gave up.
    pub fn styles(self, text: &str) -> Vec<(Range<usize>, Style)> {
        let mut styles = Vec::new();
        let Some((tree, _)) = self.parse(text) else {
            return styles;
        };
        let mut cursor = tree.walk();
        loop {
            let node = cursor.node();
            match style_of(node) {
                Some(style) => styles.push((node.byte_range(), style)),
                None if cursor.goto_first_child() => continue,
                None => {}
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return styles;
                }
            }
        }
    }
}

/// `None` for punctuation, and for a node whose children have styles of their own.
fn style_of(node: Node) -> Option<Style> {
    let kind = node.kind();
    if !node.is_named() {
        let is_word = kind.len() > 1 && kind.ends_with(|c: char| c.is_ascii_alphabetic());
        return is_word.then_some(Style::Keyword);
    }
    if kind.ends_with("comment") {
        Some(Style::Comment)
    } else if node_kinds::is_string(kind) {
        Some(Style::Text)
    } else if node_kinds::is_plain_literal(kind) {
        Some(Style::Literal)
    } else if node_kinds::is_builtin_type(kind) {
        Some(Style::Type)
    } else if node.named_child_count() > 0 {
        None
    } else {
        match node_kinds::name_usage(kind)? {
            Usage::Type => Some(Style::Type),
            _ => Some(Style::Name),
        }
    }
}
