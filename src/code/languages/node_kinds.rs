//! Kinds of nodes that are treated alike in every grammar.

use crate::code::Usage;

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
