//! The structure of code: its tokens, without what a formatter may change.
//!
//! Stored records hash these tokens, so a token is always text of the program or a bracket, never a node's name.

use std::ops::Range;

use smol_str::SmolStr;
use tree_sitter::Node;

use super::Language;
use super::spec::{Layout, Site, text_of};
use crate::base::Lines;
use crate::base::text::LineIndex;
use crate::code::Quirk;

/// Expressions that get brackets of ours, so that the author's own can be dropped and precedence still counts.
const OPERATIONS: &[&str] = &[
    "binary_expression",
    "binary_operator",
    "boolean_operator",
    "comparison_operator",
    "not_operator",
    "unary_operator",
    "unary_expression",
    "conditional_expression",
    "ternary_expression",
    "lambda",
    "lambda_expression",
    "arrow_function",
    "closure_expression",
    "await",
    "await_expression",
    "cast_expression",
    "type_cast_expression",
    "as_expression",
    "satisfies_expression",
    "assignment_expression",
    "augmented_assignment_expression",
    "named_expression",
    "yield",
    "yield_expression",
    "range_expression",
    "reference_expression",
    "pointer_expression",
    "update_expression",
    "instanceof_expression",
    "sequence_expression",
    "comma_expression",
    "new_expression",
    "function_type",
    "conditional_type",
    "intersection_type",
    "binary",
    "unary",
    "conditional",
    "unary_op_expression",
    "prefix_unary_expression",
    "is_pattern_expression",
];
const STRINGS: &[&str] = &[
    "string",
    "string_literal",
    "interpreted_string_literal",
    "raw_string_literal",
    "encapsed_string",
    "char_literal",
    "line_string_literal",
];
const BLOCKS: &[&str] = &[
    "module",
    "program",
    "source_file",
    "translation_unit",
    "compilation_unit",
    "compound_statement",
    "statements",
    "body_statement",
    "statement_list",
    "declaration_list",
    "field_declaration_list",
    "enum_variant_list",
    "enumerator_list",
    "dictionary",
    "object",
    "object_type",
    "const_declaration",
];
/// Parts of the names of nodes whose `=` sets no variable of the function.
const NOT_ASSIGNMENTS: &[&str] = &[
    "argument",
    "parameter",
    "attribute",
    "element_value",
    "initializer_pair",
];
const KEPT_COMMENT_LINES: u32 = 3;
/// Starts the token of a string's value.
const QUOTE: char = '"';

#[derive(Clone, Debug)]
pub struct Token {
    pub text: SmolStr,
    /// Where it stands.
    pub at: usize,
    /// The code that it is part of: itself, or for a bracket of ours the whole that needs it.
    pub whole: Range<usize>,
    pub is_hint: bool,
}

/// Code that gives a value to a variable, with or without declaring it.
#[derive(Debug)]
pub struct Assignment {
    pub span: Range<usize>,
    /// Where its `=` stands.
    pub sign: usize,
}

#[derive(Debug, Default)]
pub struct Structure {
    pub tokens: Vec<Token>,
    /// Statements, and entries of tables, outer ones first.
    pub statements: Vec<Range<usize>>,
    /// In the order of their signs.
    pub assignments: Vec<Assignment>,
    /// Comments and docstrings.
    pub prose: Vec<Range<usize>>,
}

impl Structure {
    pub fn of(language: Language, text: &str) -> Option<Self> {
        let (tree, text) = language.parse(text)?;
        let mut reader = Reader {
            language,
            text: &text,
            structure: Self::default(),
            read_to: 0,
            hint_end: 0,
        };
        let mut cursor = tree.walk();
        let (mut ancestors, mut layouts) = (Vec::new(), Vec::new());
        loop {
            let site = Site {
                node: cursor.node(),
                ancestors: &ancestors,
                text: &text,
                within: None,
            };
            if let Some(layout) = reader.enter(&site, layouts.last().copied()) {
                if cursor.goto_first_child() {
                    let node = site.node;
                    ancestors.push(node);
                    layouts.push(layout);
                    continue;
                }
                reader.bracket(&site, layout, false);
            }
            while !cursor.goto_next_sibling() {
                let (true, Some(node), Some(layout)) =
                    (cursor.goto_parent(), ancestors.pop(), layouts.pop())
                else {
                    return Some(reader.structure);
                };
                reader.gap(node.end_byte());
                reader.bracket(
                    &Site {
                        node,
                        ancestors: &ancestors,
                        text: &text,
                        within: None,
                    },
                    layout,
                    false,
                );
            }
        }
    }

    /// The text on `lines`. Of a long comment or docstring that lies among code, only the start is kept.
    pub fn gist(&self, text: &str, index: &LineIndex, lines: Lines) -> String {
        let comments: Vec<Lines> = self
            .prose
            .iter()
            .map(|it| index.lines(it))
            .filter(|it| it.overlaps(lines))
            .collect();
        let is_inside = |it: &&Lines| lines.first < it.first && it.count() > KEPT_COMMENT_LINES + 1;
        let long: Vec<&Lines> = comments.iter().filter(is_inside).collect();
        let shown = |(number, line): (u32, &str)| match long.iter().find(|it| it.contains(number)) {
            Some(it) if number == it.first + KEPT_COMMENT_LINES => Some(format!(
                "{}…\n",
                &line[..line.len() - line.trim_start().len()]
            )),
            Some(it) if number > it.first + KEPT_COMMENT_LINES && number < it.last => None,
            _ => Some(format!("{line}\n")),
        };
        lines.of(text).filter_map(shown).collect()
    }

    /// The tokens of the code that lies wholly in `span`.
    pub fn within(&self, span: Range<usize>) -> impl Iterator<Item = &Token> {
        let from = self
            .tokens
            .iter()
            .skip(self.tokens.partition_point(|token| token.at < span.start));
        from.take_while(move |token| token.at <= span.end)
            .filter(move |it| span.start <= it.whole.start && it.whole.end <= span.end)
    }
}

struct Reader<'a> {
    language: Language,
    text: &'a str,
    structure: Structure,
    read_to: usize,
    hint_end: usize,
}

impl Reader<'_> {
    /// Reads a node's start. `None` if that has dealt with all of it.
    fn enter(&mut self, site: &Site, parent_layout: Option<Layout>) -> Option<Layout> {
        let (node, kind) = (site.node, site.node.kind());
        self.gap(node.start_byte());
        let layout = match (self.language.spec().layout)(site) {
            Layout::Usual if kind.ends_with("comment") || kind == "line_continuation" => {
                Layout::Ignored
            }
            Layout::Usual if kind == "parenthesized_expression" => Layout::Unbracketed,
            Layout::Usual if node.is_named() && OPERATIONS.contains(&kind) => Layout::Grouped,
            layout => layout,
        };
        let parent = site.kind_up(0);
        if node.is_named()
            && layout != Layout::Ignored
            && (BLOCKS.contains(&parent) || parent.ends_with("block") || parent.ends_with("_body"))
        {
            self.structure.statements.push(node.byte_range());
        } else if matches!(kind, "=" | ":=")
            && !NOT_ASSIGNMENTS.iter().any(|it| parent.contains(it))
        {
            let assignment = site.up(0).map(|it| Assignment {
                span: it.byte_range(),
                sign: node.start_byte(),
            });
            self.structure.assignments.extend(assignment);
        }
        let written = text_of(node, self.text);
        match layout {
            Layout::Ignored if node.is_named() => self.structure.prose.push(node.byte_range()),
            Layout::Ignored => {}
            Layout::Words => self.words(node),
            _ if node.is_named() && STRINGS.contains(&kind) && !has_code(node) => {
                self.string(site, written)
            }
            _ if node.child_count() == 0 => {
                let is_bracket = matches!(written, "(" | ")")
                    || (matches!(written, "{" | "}") && parent_layout == Some(Layout::Unbracketed));
                let is_optional = is_bracket
                    && matches!(parent_layout, Some(Layout::Unbracketed | Layout::Grouped));
                if layout == Layout::Hint {
                    self.hint_end = node.end_byte();
                }
                if layout == Layout::Kept || !(is_optional || self.is_trailing(node, written)) {
                    self.leaf(node, written);
                }
            }
            _ => {
                if layout == Layout::Hint {
                    self.hint_end = self.hint_end.max(node.end_byte());
                }
                self.bracket(site, layout, true);
                return Some(layout);
            }
        }
        self.read_to = self.read_to.max(node.end_byte());
        None
    }

    /// Text that the grammar gives no node of its own.
    fn gap(&mut self, end: usize) {
        let gap = self
            .text
            .get(self.read_to..end)
            .unwrap_or_default()
            .trim_matches(|c: char| c.is_whitespace() || c == '\\' || c == ';');
        if !gap.is_empty() {
            self.push(gap.into(), self.read_to, self.read_to..end);
        }
        self.read_to = self.read_to.max(end);
    }

    fn bracket(&mut self, site: &Site, layout: Layout, opens: bool) {
        let (whole, pair) = match layout {
            Layout::Grouped => (site.node, ["(", ")"]),
            Layout::Indented => (site.up(0).unwrap_or(site.node), ["{", "}"]),
            _ => return,
        };
        let at = if opens {
            site.node.start_byte()
        } else {
            site.node.end_byte()
        };
        // A comment at a block's end may lie inside it or not; the block ends with its last token.
        let at = if opens {
            at
        } else {
            self.structure.tokens.last().map_or(at, |last| last.at)
        };
        self.push(pair[usize::from(!opens)].into(), at, whole.byte_range());
    }

    /// Whether this is a comma with nothing but comments between it and a closing bracket.
    fn is_trailing(&self, node: Node, written: &str) -> bool {
        if written != "," {
            return false;
        }
        let mut rest = self.text[node.end_byte()..].trim_start();
        while rest.starts_with("//")
            || (rest.starts_with('#') && !rest.starts_with("#["))
            || rest.starts_with("/*")
        {
            rest = rest
                .split_once(if rest.starts_with("/*") { "*/" } else { "\n" })
                .unwrap_or_default()
                .1
                .trim_start();
        }
        rest.starts_with([')', ']', '}', '>', '{'])
            && (!rest.starts_with('{')
                || self.language.has(Quirk::TrailingBounds)
                    && node.parent().is_some_and(|it| it.kind() == "where_clause"))
    }

    fn leaf(&mut self, node: Node, written: &str) {
        let is_number = written
            .trim_start_matches('.')
            .starts_with(|c: char| c.is_ascii_digit())
            && !node.kind().contains("string");
        let text = match node.kind() {
            _ if is_number => number(written).into(),
            // The quotes of a string that holds code.
            "string_start" => written.to_ascii_lowercase().replace(['\'', '"'], "").into(),
            "string_end" => SmolStr::new("\""),
            "escape_sequence" if matches!(written, "\\'" | "\\\"") => written[1..].into(),
            _ => written.into(),
        };
        if !written.trim().is_empty()
            || node.kind().contains("string")
            || node.kind().contains("content")
        {
            self.push(text, node.start_byte(), node.byte_range());
        }
    }

    fn words(&mut self, node: Node) {
        let written = text_of(node, self.text).replace("\\\n", " ");
        let mut is_quoted = false;
        let meaningful = written.split("/*").enumerate().map(|(index, part)| {
            if index == 0 {
                part
            } else {
                part.split_once("*/").unwrap_or_default().1
            }
        });
        let squeezed: String = meaningful
            .flat_map(str::chars)
            .filter(|&c| {
                is_quoted ^= c == '"';
                is_quoted || !c.is_whitespace()
            })
            .collect();
        if !squeezed.is_empty() {
            self.push(squeezed.into(), node.start_byte(), node.byte_range());
        }
    }

    /// A string counts by its value, and adjacent ones as one.
    fn string(&mut self, site: &Site, written: &str) {
        let opening = written.find(['"', '\'', '`']).unwrap_or(0);
        let (prefix, quoted) = written.split_at(opening);
        let marks =
            if quoted.len() >= 6 && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''")) {
                3
            } else {
                1
            };
        let inside = quoted
            .get(marks..quoted.len().saturating_sub(marks))
            .unwrap_or(quoted);
        let value = inside
            .replace("\\\\", "\u{0}")
            .replace("\\'", "'")
            .replace("\\\"", "\"")
            .replace('\u{0}', "\\\\");
        let mut prefix: Vec<char> = prefix
            .to_ascii_lowercase()
            .chars()
            .filter(|c| !"uf".contains(*c) || !self.language.has(Quirk::IdlePrefixes))
            .collect();
        prefix.sort_unstable();
        let quotes_differ = !self.language.has(Quirk::QuotesAlike)
            && (value.contains(['\\', '$', '#']) || site.node.kind() == "char_literal");
        prefix.extend(quoted.chars().next().filter(|_| {
            quotes_differ && site.kind_up(0) != "concatenated_string" && !quoted.starts_with('"')
        }));
        let joins = site
            .up(0)
            .filter(|parent| parent.kind() == "concatenated_string");
        let previous = self.structure.tokens.last_mut().filter(|last| {
            joins.is_some_and(|all| last.at >= all.start_byte()) && last.text.starts_with(QUOTE)
        });
        match previous {
            Some(last) if last.text.len() < 10_000 => {
                (last.text, last.whole.end) =
                    (format!("{}{value}", last.text).into(), site.node.end_byte())
            }
            _ => {
                let is_key = site.kind_up(0) == "pair"
                    && !self.language.has(Quirk::KeysAreValues)
                    && self.text[site.node.end_byte()..].starts_with(':');
                let text = if is_key {
                    value
                } else {
                    format!("{QUOTE}{}{QUOTE}{value}", String::from_iter(prefix))
                };
                self.push(text.into(), site.node.start_byte(), site.node.byte_range());
            }
        }
    }

    fn push(&mut self, text: SmolStr, at: usize, whole: Range<usize>) {
        self.structure.tokens.push(Token {
            text,
            at,
            is_hint: at < self.hint_end,
            whole,
        });
    }
}

fn has_code(string: Node) -> bool {
    string
        .named_children(&mut string.walk())
        .any(|child| child.kind() == "interpolation")
}

/// `0XFF` as `0xff`, and `.50` as `0.5`.
fn number(written: &str) -> String {
    let lowered = written.to_ascii_lowercase().replace("e+", "e");
    match lowered.split_once('.') {
        Some((whole, fraction)) if fraction.bytes().all(|byte| byte.is_ascii_digit()) => {
            format!(
                "{}.{}",
                if whole.is_empty() { "0" } else { whole },
                fraction.trim_end_matches('0')
            )
        }
        _ => lowered,
    }
}
