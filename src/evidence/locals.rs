//! The values that a function assigns. Outlines leave them out, but evidence may rest on them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::constants::{MAX_CONSTANT_DEPTH, MAX_CONSTANTS};
use super::extract::{Dependency, hash, hash_tokens, span_contains};
use super::version::FileVersion;
use crate::base::Lines;
use crate::code::{Assignment, Definition, Structure, Token};

/// A variable of a function that serves as a constant, such as `timeout = 30`.
pub struct LocalConstant {
    pub name: String,
    /// A hash of every value that it is assigned above the evidence.
    pub hash: String,
    plain: String,
    /// The lines of each statement that assigns it.
    pub lines: Vec<Lines>,
    /// The tokens of its values.
    value_tokens: Vec<String>,
}

/// One assignment to a variable.
struct Binding<'a> {
    assignment: &'a Assignment,
    /// Its position among the variables that are assigned together: 1 for `b` in `a, b = 1, 2`.
    position: usize,
}

impl LocalConstant {
    fn new(version: &FileVersion, name: &str, bindings: &[Binding], values: &[&Token]) -> Self {
        let mut hashed = Vec::new();
        let mut lines = Vec::new();
        for binding in bindings {
            hashed.push(binding.position.to_string());
            lines.push(version.lines_of(&binding.assignment.span));
        }
        let mut plain = hashed.clone();
        for binding in bindings {
            let value = version.tokens_in(binding.assignment.sign..binding.assignment.span.end);
            plain.extend(version.plain_fragment(&value));
        }
        hashed.push(hash_tokens(values.iter().copied()));
        lines.dedup();
        Self {
            name: name.to_owned(),
            hash: hash(hashed),
            plain: hash(plain),
            lines,
            value_tokens: values.iter().map(|token| token.text.to_string()).collect(),
        }
    }

    /// Whether one of its values mentions `name`.
    pub fn reads(&self, name: &str) -> bool {
        self.value_tokens.iter().any(|token| token == name)
    }

    pub fn to_dependency(&self) -> Dependency {
        Dependency::new(&self.name, self.hash.clone(), self.plain.clone())
    }
}

impl Binding<'_> {
    /// The tokens from the `=` on, without type hints.
    fn value<'s>(&self, structure: &'s Structure) -> Vec<&'s Token> {
        let span = self.assignment.sign..self.assignment.span.end;
        let tokens = structure.within(span);
        tokens.filter(|token| !token.is_hint).collect()
    }
}

/// The local constants that the code in `span` reads, and those that they are computed from.
///
/// A variable is a constant if its name is in capitals, or if a statement above gives it a value
/// that has a literal and no call.
pub fn constants_read_in(version: &FileVersion, span: &Range<usize>) -> Vec<LocalConstant> {
    let Some(structure) = version.structure() else {
        return Vec::new();
    };
    let mut unvisited = bindings_above(version, structure, span.start);
    let mut names = variables_read(&version.tokens_in(span.clone()));
    let mut constants = Vec::new();
    for _ in 0..MAX_CONSTANT_DEPTH {
        let mut next_names = Vec::new();
        for name in names {
            if constants.len() == MAX_CONSTANTS {
                return constants;
            }
            let Some(bindings) = unvisited.remove(name) else {
                continue;
            };
            let values: Vec<Vec<&Token>> = bindings
                .iter()
                .map(|binding| binding.value(structure))
                .collect();
            let is_in_capitals = !name.contains(char::is_lowercase);
            if is_in_capitals || values.iter().any(|value| is_literal_value(value)) {
                let values = values.concat();
                next_names.extend(variables_read(&values));
                constants.push(LocalConstant::new(version, name, &bindings, &values));
            }
        }
        names = next_names;
    }
    constants
}

/// The assignments above `offset` in the function around it, by variable. Those of nested functions
/// are left out.
fn bindings_above<'a>(
    version: &FileVersion,
    structure: &'a Structure,
    offset: usize,
) -> BTreeMap<&'a str, Vec<Binding<'a>>> {
    let mut by_name: BTreeMap<&str, Vec<Binding>> = BTreeMap::new();
    let definitions = version.definitions().iter();
    let functions = definitions.filter(|definition| definition.kind.is_callable());
    let Some(enclosing) = functions
        .clone()
        .find(|function| (function.body_start..function.span.end).contains(&offset))
    else {
        return by_name;
    };
    let above = enclosing.body_start..offset;

    let mut nested: Vec<&Range<usize>> = functions
        .map(|function| &function.span)
        .filter(|span| span_contains(&above, span))
        .collect();
    nested.dedup_by(|later, earlier| earlier.contains(&later.start));
    let is_in_nested_function = |offset: usize| {
        let index = nested.partition_point(|span| span.end <= offset);
        nested.get(index).is_some_and(|span| span.start <= offset)
    };

    for assignment in &structure.assignments {
        if !span_contains(&above, &assignment.span) || is_in_nested_function(assignment.sign) {
            continue;
        }
        let names = structure.assigned_names(assignment);
        for (position, name) in names.into_iter().enumerate() {
            let bindings = by_name.entry(name).or_default();
            let is_inside_previous = bindings
                .last()
                .is_some_and(|previous| assignment.sign < previous.assignment.span.end);
            if !is_inside_previous {
                bindings.push(Binding {
                    assignment,
                    position,
                });
            }
        }
    }
    by_name
}

/// The statements, such as `self.limit = limit`, by which the constructors of a class and of its
/// subclasses in this file assign one of its attributes.
pub fn constructor_overrides(version: &FileVersion, attribute: &Definition) -> Vec<Range<usize>> {
    let Some(structure) = version.structure() else {
        return Vec::new();
    };
    let mut classes = vec![attribute.owner()];
    for class in version.definitions() {
        let is_subclass = class.bases.iter().any(|base| base == attribute.owner());
        if is_subclass {
            classes.push(&class.qualified);
        }
    }

    let mut overrides = Vec::new();
    for method in version.definitions() {
        let is_constructor = classes.contains(&method.owner())
            && (version.is_constructor_name(method.name()) || method.name() == method.owner());
        if !is_constructor {
            continue;
        }
        for statement in &structure.statements {
            if method.span.contains(&statement.start)
                && structure.assigned_field(statement) == Some(attribute.name())
            {
                overrides.push(statement.clone());
            }
        }
    }
    overrides
}

/// Whether a value has a literal and no call: `60 * minutes`, but not `read(1)`.
pub fn is_literal_value(value: &[&Token]) -> bool {
    let has_call = value
        .windows(2)
        .any(|pair| pair[0].is_identifier() && pair[1].text == "(" && !pair[1].is_added_bracket());
    !has_call && value.iter().any(|token| is_literal(&token.text))
}

/// Whether a token is a number, a string, a regular expression or a boolean.
pub fn is_literal(text: &str) -> bool {
    let unsigned = text.trim_start_matches('-');
    unsigned.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '"' | '`' | '/'))
        || text.eq_ignore_ascii_case("true")
        || text.eq_ignore_ascii_case("false")
}

/// The tokens that may read a variable: all but members (`a.name`) and what is assigned (`name =`).
fn variables_read<'a>(tokens: &[&'a Token]) -> Vec<&'a str> {
    let mut names = Vec::new();
    let mut previous = "";
    for (index, token) in tokens.iter().enumerate() {
        let precedes_equals_sign = tokens.get(index + 1).is_some_and(|next| next.text == "=");
        let is_assigned = precedes_equals_sign && previous != "=";
        let is_member = matches!(previous, "." | "?." | "->");
        if !is_member && !is_assigned {
            names.push(token.text.as_str());
        }
        previous = &token.text;
    }
    names
}
