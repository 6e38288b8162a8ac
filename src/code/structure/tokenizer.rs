//! Walks a syntax tree and emits its normalized tokens.

use std::ops::Range;

use smol_str::SmolStr;
use tree_sitter::{Node, Tree};

use super::literals::{self, STRING_MARK, StringLiteral};
use super::walk::{Visitor, walk};
use super::{Assignment, Structure, Token};
use crate::code::languages::node_kinds;
use crate::code::spec::{Layout, Site, text_of};
use crate::code::{Language, Quirk};

/// Adjacent strings stop being joined at this size, so that joining them stays linear.
const MAX_JOINED_STRING_BYTES: usize = 10_000;

pub(super) fn tokenize(language: Language, tree: &Tree, text: &str) -> Structure {
    let mut tokenizer = Tokenizer {
        language,
        text,
        structure: Structure::empty(language),
        position: 0,
        hint_end: 0,
        open_layouts: Vec::new(),
    };
    walk(tree, text, &mut tokenizer);
    tokenizer.structure
}

struct Tokenizer<'a> {
    language: Language,
    text: &'a str,
    structure: Structure,
    /// The text before this offset has been read.
    position: usize,
    /// Where the latest type hint ends.
    hint_end: usize,
    /// Those of the nodes that have been entered, innermost last.
    open_layouts: Vec<Layout>,
}

impl Visitor for Tokenizer<'_> {
    fn enter(&mut self, site: &Site, _field: Option<&str>) -> bool {
        let node = site.node;
        let layout = self.layout_of(site);
        self.read_gap(node.start_byte());
        self.record_statement_or_assignment(site, layout);
        if is_read_whole(node, layout) {
            self.read_whole(site, layout, self.open_layouts.last().copied());
            return false;
        }
        self.open(node, site.up(0), layout);
        self.open_layouts.push(layout);
        true
    }

    fn leave(&mut self, node: Node, parent: Option<Node>) {
        if let Some(layout) = self.open_layouts.pop() {
            self.read_gap(node.end_byte());
            self.close(node, parent, layout);
        }
    }
}

impl Tokenizer<'_> {
    /// What the language says of a node, or else what the shared rules do.
    fn layout_of(&self, site: &Site) -> Layout {
        let layout = (self.language.spec().layout)(site);
        if layout != Layout::Usual {
            return layout;
        }
        let kind = site.node.kind();
        if kind.ends_with("comment") || kind == "line_continuation" {
            Layout::Ignored
        } else if kind == "parenthesized_expression" {
            Layout::Unbracketed
        } else if site.node.is_named() && node_kinds::is_operation(kind) {
            Layout::Grouped
        } else {
            Layout::Usual
        }
    }

    fn record_statement_or_assignment(&mut self, site: &Site, layout: Layout) {
        let node = site.node;
        let Some(parent) = site.up(0) else {
            return;
        };
        let parent_kind = parent.kind();
        if node.is_named() && layout != Layout::Ignored && node_kinds::is_block(parent_kind) {
            self.structure.statements.push(node.byte_range());
        } else if node_kinds::is_assignment_operator(node.kind(), parent_kind) {
            self.structure.assignments.push(Assignment {
                span: parent.byte_range(),
                sign: node.start_byte(),
            });
        }
    }

    /// Reads the text up to `end` that the grammar gives no node of its own.
    fn read_gap(&mut self, end: usize) {
        let gap = self.text.get(self.position..end).unwrap_or_default();
        let gap = gap.trim_matches(|c: char| c.is_whitespace() || c == '\\' || c == ';');
        if !gap.is_empty() {
            self.push(gap.into(), self.position, self.position..end);
        }
        self.position = self.position.max(end);
    }

    /// Before a node's children.
    fn open(&mut self, node: Node, parent: Option<Node>, layout: Layout) {
        if layout == Layout::Hint {
            self.hint_end = self.hint_end.max(node.end_byte());
        }
        if let Some(brackets) = AddedBrackets::around(node, parent, layout) {
            self.push(brackets.opening.into(), node.start_byte(), brackets.owner);
        }
    }

    /// After a node's children.
    fn close(&mut self, node: Node, parent: Option<Node>, layout: Layout) {
        if let Some(brackets) = AddedBrackets::around(node, parent, layout) {
            // A comment at a block's end may lie inside its node or not, so the bracket is
            // placed at the last token.
            let last_token = self.structure.tokens.last();
            let offset = last_token.map_or(node.end_byte(), |token| token.at);
            self.push(brackets.closing.into(), offset, brackets.owner);
        }
    }

    /// Reads a node that gives at most one token.
    fn read_whole(&mut self, site: &Site, layout: Layout, parent_layout: Option<Layout>) {
        let node = site.node;
        match layout {
            Layout::Ignored if node.is_named() => self.structure.prose.push(node.byte_range()),
            Layout::Ignored => {}
            Layout::Words => {
                let text = literals::without_spacing(text_of(node, self.text));
                if !text.is_empty() {
                    self.push_node(text.into(), node);
                }
            }
            _ if is_plain_string(node) => self.read_string(site),
            _ => self.read_leaf(node, layout, parent_layout),
        }
        self.position = self.position.max(node.end_byte());
    }

    fn read_leaf(&mut self, node: Node, layout: Layout, parent_layout: Option<Layout>) {
        if layout == Layout::Hint {
            self.hint_end = node.end_byte();
        }
        let written = text_of(node, self.text);
        let is_optional = match written {
            "(" | ")" => matches!(parent_layout, Some(Layout::Unbracketed | Layout::Grouped)),
            "{" | "}" => parent_layout == Some(Layout::Unbracketed),
            "," => self.is_trailing_comma(node),
            _ => false,
        };
        if is_optional && layout != Layout::Kept {
            return;
        }
        let kind = node.kind();
        // Blank text counts only inside a string.
        if written.trim().is_empty() && !kind.contains("string") && !kind.contains("content") {
            return;
        }
        self.push_node(literals::normalize_leaf(kind, written), node);
    }

    /// Whether only comments stand between a comma and the end of its list.
    fn is_trailing_comma(&self, comma: Node) -> bool {
        let rest = skip_comments(&self.text[comma.end_byte()..]);
        if rest.starts_with('{') {
            return self.language.has(Quirk::TrailingBounds)
                && comma
                    .parent()
                    .is_some_and(|parent| parent.kind() == "where_clause");
        }
        rest.starts_with([')', ']', '}', '>'])
    }

    /// A string counts by its value, however it is quoted.
    fn read_string(&mut self, site: &Site) {
        let node = site.node;
        let literal = StringLiteral::parse(site.text_of(node));
        if self.join_to_previous_string(site, &literal.value) {
            return;
        }
        // Formatters add and remove the quotes in `{"a": 1}`.
        let is_key = site.kind_up(0) == "pair"
            && !self.language.has(Quirk::KeysAreValues)
            && self.text[node.end_byte()..].starts_with(':');
        let text = if is_key {
            literal.value
        } else {
            literal.token_text(self.language, site)
        };
        self.push_node(text.into(), node);
    }

    /// Makes `"a" "b"` the same token as `"ab"`. Returns whether there was a string to join.
    fn join_to_previous_string(&mut self, site: &Site, value: &str) -> bool {
        if let Some(parent) = site.up(0)
            && parent.kind() == "concatenated_string"
            && let Some(previous) = self.structure.tokens.last_mut()
            && previous.at >= parent.start_byte()
            && previous.text.starts_with(STRING_MARK)
            && previous.text.len() < MAX_JOINED_STRING_BYTES
        {
            previous.text = format!("{}{value}", previous.text).into();
            previous.whole.end = site.node.end_byte();
            return true;
        }
        false
    }

    fn push_node(&mut self, text: SmolStr, node: Node) {
        self.push(text, node.start_byte(), node.byte_range());
    }

    fn push(&mut self, text: SmolStr, offset: usize, extent: Range<usize>) {
        self.structure.tokens.push(Token {
            text,
            at: offset,
            whole: extent,
            is_hint: offset < self.hint_end,
        });
    }
}

/// Brackets that the tokenizer puts around a node, whether or not the author wrote any.
struct AddedBrackets {
    opening: &'static str,
    closing: &'static str,
    /// The code that they belong to: an expression, or the statement that has the block.
    owner: Range<usize>,
}

impl AddedBrackets {
    fn around(node: Node, parent: Option<Node>, layout: Layout) -> Option<Self> {
        match layout {
            Layout::Grouped => Some(Self {
                opening: "(",
                closing: ")",
                owner: node.byte_range(),
            }),
            Layout::Indented => Some(Self {
                opening: "{",
                closing: "}",
                owner: parent.unwrap_or(node).byte_range(),
            }),
            _ => None,
        }
    }
}

/// Whether a node is read as one piece, without visiting its children.
fn is_read_whole(node: Node, layout: Layout) -> bool {
    matches!(layout, Layout::Ignored | Layout::Words)
        || node.child_count() == 0
        || is_plain_string(node)
}

/// Whether this is a string with no code interpolated in it.
fn is_plain_string(node: Node) -> bool {
    node.is_named()
        && node_kinds::is_string(node.kind())
        && !node
            .named_children(&mut node.walk())
            .any(|child| child.kind() == "interpolation")
}

/// The code after any leading whitespace and comments.
fn skip_comments(mut code: &str) -> &str {
    loop {
        code = code.trim_start();
        let terminator = if code.starts_with("/*") {
            "*/"
        } else if code.starts_with("//") || (code.starts_with('#') && !code.starts_with("#[")) {
            "\n"
        } else {
            return code;
        };
        code = code.split_once(terminator).map_or("", |(_, rest)| rest);
    }
}
