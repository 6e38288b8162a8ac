//! The types of variables, where a declaration or a constructor's call states them. They let
//! `pool.drain()` resolve to `Pool.drain`.

use rustc_hash::FxHashSet;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::Walk;
use super::references::Variable;
use crate::code::Definition;
use crate::code::languages::shared;
use crate::code::spec::{Scope, Site, bare_type, children, names, text_of};

const MAX_TYPE_NAME_BYTES: usize = 100;

impl<'a> Walk<'a> {
    /// Remembers parameters and local variables, which hide outer names.
    pub(super) fn bind_local(&mut self, node: Node) {
        if node.kind() == "parameters" {
            self.bind_untyped_parameters(node);
        } else if let Some(name) = self.bound_name(node) {
            self.references.add_variable(Variable {
                name,
                type_name: self.bound_type(node),
                can_be_named_bare: true,
            });
        }
    }

    /// A parameter with a type or a default is a binding of its own, which the walk comes to later.
    fn bind_untyped_parameters(&mut self, list: Node) {
        for child in children(list) {
            if child.kind() == "identifier" {
                self.references.add_variable(Variable {
                    name: text_of(child, self.text),
                    type_name: None,
                    can_be_named_bare: true,
                });
            }
        }
    }

    /// Remembers the type of the field that was just defined.
    pub(super) fn bind_field(&mut self, node: Node) {
        if let Some(name) = self.bound_name(node)
            && let Some(type_name) = self.bound_type(node)
        {
            self.references.add_variable(Variable {
                name,
                type_name: Some(type_name),
                can_be_named_bare: self.spec.implicit_self,
            });
        }
        // The field must stay known after its own scope ends, for the methods below it.
        if let Some(scope) = self.scopes.last_mut() {
            scope.outer_variable_count = self.references.variable_count();
        }
    }

    /// The one plain name that a binding binds. `None` for a pattern such as `(a, b)`.
    fn bound_name(&self, binding: Node) -> Option<&'a str> {
        let target = first_field(binding, &["name", "pattern", "left", "declarator"])
            .or_else(|| binding.named_child(0))?;
        // A result or a parameter may have a type and no name.
        if Some(target) == binding.child_by_field_name("type") {
            return None;
        }
        let name_node = first_field(target, &["name", "declarator"]).unwrap_or(target);
        let name = text_of(name_node, self.text).trim_start_matches(['*', '&', '$']);
        if names(name).next() != Some(name) {
            return None;
        }
        Some(name)
    }

    fn bound_type(&self, binding: Node) -> Option<&'a str> {
        let annotation = binding.child_by_field_name("type");
        let annotation = annotation.map(|node| text_of(node, self.text));
        let declared = annotation
            .and_then(bare_type)
            .filter(|name| *name != shared::INFERRED_TYPE);
        if let Some(annotation) = annotation
            && self.spec.scope == Scope::Folder
        {
            // A bare name would mean a type of this folder, so `cli.Command` keeps its package.
            let full_name = annotation.trim_start_matches('*');
            if is_dotted_name(full_name) {
                return Some(full_name);
            }
            return declared;
        }
        let type_name = declared.or_else(|| self.constructed_type(binding))?;
        // Only the capital tells `Pool()` from `connect()`.
        if !type_name
            .trim_start_matches('_')
            .starts_with(char::is_uppercase)
        {
            return None;
        }
        Some(type_name)
    }

    /// `Pool` for a value such as `Pool()`, `new Pool<T>()`, `&Pool{}` or `Pool::new()`.
    fn constructed_type(&self, binding: Node) -> Option<&'a str> {
        let value = text_of(first_field(binding, &["value", "right"])?, self.text);
        let value = shared::without_new_keyword(value).trim_start_matches('&');
        let bracket = find_bracket(value, b"({<")?;
        let callee = shared::without_new_method(&value[..bracket]);
        names(callee).next_back()
    }
}

/// The type of a top-level variable: the one declared, or else the one constructed.
pub(super) fn instance_type(site: &Site) -> Option<SmolStr> {
    if let Some(declared) = site.field("type") {
        return dotted_type_name(site.text_of(declared));
    }
    let value = first_field(site.node, &["value", "right"])?;
    let value_text = site.text_of(value);
    let bracket = find_bracket(value_text, b"({")?;
    // `Pool().parent()` is not a `Pool`.
    if !is_closed_at_end_of(value, value.start_byte() + bracket) {
        return None;
    }
    let callee = shared::without_new_keyword(&value_text[..bracket]);
    dotted_type_name(callee.split('<').next()?)
}

/// Whether the bracket at `offset` opens a list that runs to the end of `value`.
fn is_closed_at_end_of(value: Node, offset: usize) -> bool {
    let Some(bracket) = value.descendant_for_byte_range(offset, offset + 1) else {
        return false;
    };
    let mut list = value;
    while let Some(child) = list.child_with_descendant(bracket)
        && child != bracket
    {
        list = child;
    }
    list != bracket && list.end_byte() == value.end_byte()
}

/// `db.Pool` for `&db::Pool`. `None` for anything but a name, such as `Pool[]`.
fn dotted_type_name(written: &str) -> Option<SmolStr> {
    let name = written
        .trim_start_matches([':', ' ', '*', '&'])
        .trim_end()
        .replace("::", ".");
    if name.len() >= MAX_TYPE_NAME_BYTES || !is_dotted_name(&name) {
        return None;
    }
    Some(shared::without_new_method(&name).into())
}

/// Forgets the type of each variable that is assigned again, since it may then hold anything.
pub(super) fn forget_reassigned_types(definitions: &mut [Definition], text: &str) {
    if definitions
        .iter()
        .all(|definition| definition.instance_of.is_none())
    {
        return;
    }
    let reassigned: FxHashSet<&str> = text.lines().filter_map(reassigned_name).collect();
    for definition in definitions {
        if reassigned.contains(definition.name()) {
            definition.instance_of = None;
        }
    }
}

/// `pool` for an indented `pool = x`, or for `if (a) pool = x`, but not for `let pool = x`.
fn reassigned_name(line: &str) -> Option<&str> {
    let (left_side, _) = line.split_once(" = ")?;
    let is_in_comment = left_side.contains("# ") || left_side.contains("//");
    if is_in_comment {
        return None;
    }
    let (before, name) = left_side.rsplit_once([' ', '\t'])?;
    let starts_statement = before.trim().is_empty() || before.ends_with(['{', ';', ')', ':', '>']);
    if !starts_statement {
        return None;
    }
    Some(name)
}

fn first_field<'t>(node: Node<'t>, fields: &[&str]) -> Option<Node<'t>> {
    fields
        .iter()
        .find_map(|field| node.child_by_field_name(field))
}

/// The offset of the first of `brackets`, if what stands before it is short enough to be a type.
fn find_bracket(code: &str, brackets: &[u8]) -> Option<usize> {
    code.bytes()
        .take(MAX_TYPE_NAME_BYTES)
        .position(|byte| brackets.contains(&byte))
}

/// Whether `code` is only names with dots between them.
fn is_dotted_name(code: &str) -> bool {
    code.split('.').eq(names(code))
}
