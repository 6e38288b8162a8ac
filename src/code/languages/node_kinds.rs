//! Kinds of nodes that are treated alike in every grammar.

use tree_sitter::Node;

use crate::code::Usage;
use crate::code::spec::{Site, child_of_kind};

/// The tokenizer drops the author's parentheses and puts its own around each of these. So
/// `a + (b * c)` equals `a + b * c`, and differs from `(a + b) * c`.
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
/// Nodes whose children are statements or entries, besides those named `*block` and `*_body`.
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
/// An `=` in a node whose kind has one of these words sets no variable, as in `f(size=1)`.
const NOT_ASSIGNMENTS: &[&str] = &[
    "argument",
    "parameter",
    "attribute",
    "element_value",
    "initializer_pair",
];

pub fn is_operation(kind: &str) -> bool {
    OPERATIONS.contains(&kind)
}

pub fn is_string(kind: &str) -> bool {
    STRINGS.contains(&kind)
}

/// Whether the node is a number, a truth value or the value for nothing.
pub fn is_plain_literal(kind: &str) -> bool {
    let word = kind.trim_end_matches("_literal").rsplit('_').next();
    matches!(
        word.unwrap_or_default(),
        "number"
            | "integer"
            | "int"
            | "float"
            | "real"
            | "boolean"
            | "true"
            | "false"
            | "none"
            | "null"
            | "nil"
    )
}

/// Whether the node is a type of the language's own, such as `int`.
pub fn is_builtin_type(kind: &str) -> bool {
    matches!(
        kind,
        "primitive_type" | "predefined_type" | "void_type" | "boolean_type"
    )
}

/// Whether the node makes a call generic: the `<T>` of `get<T>()`.
pub fn is_type_arguments(kind: &str) -> bool {
    matches!(
        kind,
        "type_arguments" | "type_argument_list" | "template_argument_list"
    )
}

/// Whether the node may stand between a definition and its list of parameters.
pub fn is_declarator(kind: &str) -> bool {
    kind.ends_with("_declarator") || kind == "primary_constructor"
}

pub fn is_block(kind: &str) -> bool {
    BLOCKS.contains(&kind) || kind.ends_with("block") || kind.ends_with("_body")
}

pub fn is_assignment_operator(kind: &str, parent_kind: &str) -> bool {
    matches!(kind, "=" | ":=")
        && !NOT_ASSIGNMENTS
            .iter()
            .any(|word| parent_kind.contains(word))
}

/// For a node that is a name, how it is used unless the code around it says more.
pub fn name_usage(kind: &str) -> Option<Usage> {
    match kind {
        "type_identifier" => Some(Usage::Type),
        "property_identifier" | "field_identifier" => Some(Usage::Key),
        "name" | "constant" | "word" | "self" | "this" | "super" | "crate" => Some(Usage::Read),
        _ if kind.ends_with("identifier") => Some(Usage::Read),
        _ => None,
    }
}

/// Nodes that decide whether or how the code in them runs.
const CONTROLS: &[&str] = &[
    "begin",
    "case",
    "case_clause",
    "case_item",
    "case_match",
    "case_statement",
    "catch_block",
    "catch_clause",
    "communication_case",
    "default_case",
    "default_statement",
    "defer_statement",
    "do_statement",
    "do_while_statement",
    "elif_clause",
    "else",
    "else_clause",
    "else_if_clause",
    "elsif",
    "ensure",
    "except_clause",
    "expression_case",
    "expression_switch_statement",
    "finally_block",
    "finally_clause",
    "go_statement",
    "guard_statement",
    "if",
    "if_expression",
    "if_modifier",
    "if_statement",
    "in_clause",
    "lock_statement",
    "match_arm",
    "match_expression",
    "match_statement",
    "repeat_while_statement",
    "rescue",
    "select_statement",
    "switch_block_statement_group",
    "switch_case",
    "switch_default",
    "switch_entry",
    "switch_expression",
    "switch_expression_arm",
    "switch_rule",
    "switch_section",
    "switch_statement",
    "synchronized_statement",
    "try_expression",
    "try_statement",
    "try_with_resources_statement",
    "type_case",
    "type_switch_statement",
    "unless",
    "unless_modifier",
    "unsafe_block",
    "until",
    "using_statement",
    "when",
    "when_entry",
    "when_expression",
    "while",
    "while_expression",
    "while_statement",
    "with_statement",
];
const ITERATIONS: &[&str] = &[
    "c_style_for_statement",
    "enhanced_for_statement",
    "for",
    "for_expression",
    "for_in_statement",
    "for_range_loop",
    "for_statement",
    "foreach_statement",
    "loop_expression",
];
/// In Swift's grammar this is a binding like any other.
pub const PARAMETER: &str = "parameter";

pub fn is_control(kind: &str) -> bool {
    CONTROLS.contains(&kind) || is_iteration(kind)
}

pub fn is_iteration(kind: &str) -> bool {
    ITERATIONS.contains(&kind)
}

/// Whether the child of a control node is code that it governs, and not part of its header.
pub fn is_body(child: Node, field: Option<&str>) -> bool {
    let kind = child.kind();
    matches!(field, Some("body" | "consequence" | "alternative"))
        || (field != Some("condition")
            && child.child_count() > 0
            && (is_block(kind)
                || is_control(kind)
                || kind.ends_with("_statement")
                || kind == "do_group"))
}

/// Whether such a child, after one of the kind `previous`, is a body that could have braces and has none.
pub fn is_bare_body(child: Node, field: Option<&str>, previous: &str) -> bool {
    let is_in_place = matches!(field, Some("body" | "consequence"))
        || matches!(previous, ")" | "else" | "=>" | "->");
    is_in_place && child.is_named() && !child.is_extra() && !is_block(child.kind())
}

/// Whether a token in the header of a control node is only punctuation.
pub fn is_filler(node: Node) -> bool {
    let kind = node.kind();
    !node.is_named()
        && (!kind.starts_with(char::is_alphabetic) || matches!(kind, "do" | "then" | "end"))
}

/// Whether the node is a key with its value.
pub fn is_keyed(kind: &str) -> bool {
    matches!(
        kind,
        "pair" | "keyed_element" | "keyword_argument" | "field_initializer"
    )
}

/// Whether the locals that are declared in the node end with it.
pub fn is_scope(kind: &str) -> bool {
    (is_block(kind) && kind != "const_declaration") || is_control(kind)
}

pub fn is_call(kind: &str) -> bool {
    matches!(kind, "call" | "method_invocation" | "invocation_expression")
        || kind.ends_with("call_expression")
}

/// Whether this is a block that is passed to a call, as in Ruby.
pub fn is_passed_block(site: &Site) -> bool {
    site.parent_kind() == "call" && site.node.kind().ends_with("block")
}

/// Of the nodes that may define a function, those that always do.
pub fn is_routine(kind: &str) -> bool {
    !matches!(kind, "assignment_expression" | "pair")
}

/// Whether a closure means the same with braces around its body. An arrow function then returns nothing.
pub fn has_optional_braces(closure_kind: &str) -> bool {
    closure_kind == "closure_expression"
}

pub fn closure_parameters(closure: Node) -> Option<Node> {
    let field = |name: &str| closure.child_by_field_name(name);
    field("parameters")
        .or_else(|| field("parameter"))
        .or_else(|| child_of_kind(closure, &["lambda_parameters"]))
}

pub fn is_enum_body(kind: &str) -> bool {
    kind.starts_with("enum") && (kind.ends_with("_list") || kind.ends_with("_body"))
}

/// Whether the node speaks to tools, though it is no attribute of a definition.
pub fn is_pragma(kind: &str) -> bool {
    matches!(
        kind,
        "inner_attribute_item"
            | "attribute_declaration"
            | "attribute_specifier"
            | "preproc_pragma"
            | "preproc_call"
            | "preproc_region"
            | "preproc_endregion"
    )
}

pub fn is_number(kind: &str) -> bool {
    matches!(kind, "integer" | "float" | "number")
        || [
            "int",
            "integer",
            "float",
            "floating_point",
            "number",
            "real",
            "hex",
            "oct",
            "bin",
        ]
        .iter()
        .any(|word| {
            kind.strip_suffix("_literal")
                .is_some_and(|start| start.ends_with(word))
        })
}

/// PHP's `TRUE` is `true`.
pub fn is_caseless(kind: &str) -> bool {
    matches!(kind, "boolean" | "null")
}

pub fn may_be_raw_string(kind: &str) -> bool {
    matches!(
        kind,
        "string" | "raw_string_literal" | "verbatim_string_literal" | "template_string"
    )
}

/// Whether a leaf of this kind may name a variable.
pub fn is_variable(kind: &str) -> bool {
    matches!(
        kind,
        "identifier" | "simple_identifier" | "variable_name" | "implicit_parameter" | "name"
    )
}

/// Whether such a leaf names something else here: a method, a field, an argument or a module.
pub fn is_label(site: &Site, field: Option<&str>) -> bool {
    let after = site.text_after().trim_start_matches(' ');
    let is_assigned = after.starts_with('=') && !after.starts_with("==");
    let is_named_by_parent = match site.parent_kind() {
        "anonymous_object_creation_expression"
        | "shorthand_field_initializer"
        | "value_argument_label" => true,
        "literal_element" | "token_tree" => after.starts_with(':'),
        "value_argument" => is_assigned,
        "assignment_expression" => is_assigned && site.kind_up(1) == "initializer_expression",
        _ => false,
    };
    let is_named_by_field = matches!(field, Some("name" | "method" | "macro" | "type" | "path"));
    is_named_by_parent || (is_named_by_field && site.node.kind() != "variable_name")
}

/// Whether a name is the label of an argument, or the key of a literal that the grammar reads as any other name.
pub fn labels_a_value(name: &Site) -> bool {
    let after = name.text_after().trim_start_matches(' ');
    if after.starts_with(':') && !after.starts_with("::") {
        match name.parent_kind() {
            "argument"
            | "attribute_argument"
            | "literal_element"
            | "tuple_expression"
            | "value_argument_label" => true,
            // In a macro, `Job: Send` is a bound.
            "token_tree" => name.text_of(name.node).starts_with(char::is_lowercase),
            _ => false,
        }
    } else if after.starts_with('=') && !after.starts_with("==") {
        match name.parent_kind() {
            "anonymous_object_creation_expression"
            | "field_designator"
            | "value_argument"
            | "with_initializer" => true,
            "assignment_expression" => name.kind_up(1) == "initializer_expression",
            _ => false,
        }
    } else {
        false
    }
}

/// Whether the node reaches into a value, so that assigning to it declares nothing: `a.b`, `a[0]`.
pub fn is_access(kind: &str) -> bool {
    const WORDS: &[&str] = &[
        "attribute",
        "call",
        "element_reference",
        "member",
        "scope",
        "subscript",
    ];
    WORDS.iter().any(|word| kind.contains(word))
}

/// Whether the part of a pattern in this field may hold names that the pattern binds.
pub fn may_bind(field: Option<&str>) -> bool {
    const READ: &[&str] = &[
        "condition",
        "default_value",
        "key",
        "parameters",
        "right",
        "size",
        "type",
        "value",
    ];
    field.is_none_or(|field| !READ.contains(&field))
}

/// Whether a token gives what is on its left a value, as `=` and `+=` do.
pub fn is_setting_sign(kind: &str, parent_kind: &str) -> bool {
    let is_comparison = matches!(kind, "==" | "===" | "!=" | "!==" | "<=" | ">=" | "..=");
    let is_argument = ["argument", "attribute", "element_value", "token_tree"]
        .iter()
        .any(|word| parent_kind.contains(word));
    kind.ends_with('=') && !is_comparison && !is_argument
}

/// Whether the node is a pattern whose names no outline defines: `{ a, b }`, `[a, b]`, Ruby's `A, B`.
pub fn is_unpacking(kind: &str) -> bool {
    matches!(
        kind,
        "object_pattern" | "array_pattern" | "left_assignment_list"
    )
}

/// Whether an `=` in the node gives a parameter its default, or a field its first value.
pub fn holds_defaults(kind: &str) -> bool {
    kind.contains(PARAMETER) || matches!(kind, "assignment_pattern" | "initializer_pair")
}
