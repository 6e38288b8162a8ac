//! The many ways to define something in JavaScript.

use tree_sitter::Node;

use super::FUNCTION_EXPRESSIONS;
use crate::code::spec::{Found, Site, children, field_text, names, unquoted};
use crate::code::{Kind, Visibility};

pub fn refine<'t>(site: &Site<'_, 't>, found: &mut Found<'t>) -> Option<()> {
    let value = site.field("value").or(site.field("right"));
    let function = match value {
        Some(value) if is_function(value) => Some(value),
        _ => None,
    };
    match site.node.kind() {
        // In `const f = function () {}` the definition is the variable.
        "function_expression"
            if matches!(
                site.parent_kind(),
                "variable_declarator" | "assignment_expression" | "pair"
            ) =>
        {
            return None;
        }
        "assignment_expression" => refine_assignment(site, found, function?)?,
        "pair" | "method_definition" if let Some(property) = dynamic_property(site) => {
            found.owner = Some(property.owner.to_owned());
            found.name = Some(property.key);
            found.is_dynamic_property = true;
        }
        "pair" if function.is_none() => {
            found.name = Some(constant_key(site)?);
            found.kind = Kind::Constant;
        }
        "pair" => found.name = site.field("key"),
        "field_definition" => found.name = site.field("property"),
        // A member of an object type that is written in place, as in `f(a: { b: T })`.
        "property_signature" if site.parent_kind() != "interface_body" => return None,
        "variable_declarator" => refine_variable(site, found, value)?,
        _ => {}
    }
    if let Some(function) = function {
        found.body = function.child_by_field_name("body");
        found.kind = match found.kind {
            Kind::Field | Kind::Method => Kind::Method,
            _ => Kind::Function,
        };
    }
    if site.text_of(found.name?).starts_with(['#', '_']) {
        found.visibility = Visibility::Private;
    } else if site.within.is_none() && !is_exported(site) {
        found.visibility = Visibility::Internal;
    }
    Some(())
}

fn is_function(node: Node) -> bool {
    FUNCTION_EXPRESSIONS.contains(&node.kind())
}

/// An assignment counts too, since that is how CommonJS exports.
fn is_exported(site: &Site) -> bool {
    site.node.kind() == "assignment_expression"
        || (0..3).any(|level| site.kind_up(level) == "export_statement")
}

/// `Store.prototype.put = function () {}`, or `module.exports = function put() {}`.
fn refine_assignment<'t>(
    site: &Site<'_, 't>,
    found: &mut Found<'t>,
    function: Node<'t>,
) -> Option<()> {
    let left = site.field("left")?;
    let name = match left.kind() {
        "identifier" => left,
        _ => left.child_by_field_name("property")?,
    };
    found.name = match site.text_of(name) {
        "exports" => function.child_by_field_name("name"),
        _ => Some(name),
    };
    if let Some(owner) = field_text(left, "object", site.text).and_then(owner_name)
        && !matches!(owner, "exports" | "module" | "this")
    {
        found.owner = Some(owner.to_owned());
    }
    Some(())
}

/// `a.Store.prototype` gives `Store`.
fn owner_name(object: &str) -> Option<&str> {
    names(object).rfind(|name| *name != "prototype")
}

fn refine_variable<'t>(
    site: &Site<'_, 't>,
    found: &mut Found<'t>,
    value: Option<Node<'t>>,
) -> Option<()> {
    let is_pattern = found.name?.kind() != "identifier";
    let is_import = value.is_some_and(|value| site.text_of(value).starts_with("require("));
    if is_pattern || is_import {
        return None;
    }
    if let Some(value) = value
        && value.kind() == "class"
    {
        found.kind = Kind::Class;
        found.body = value.child_by_field_name("body");
    }
    Some(())
}

/// The key of an entry in a table of constants: `NOT_FOUND` in `const codes = { NOT_FOUND: 404 }`.
fn constant_key<'t>(pair: &Site<'_, 't>) -> Option<Node<'t>> {
    let key = pair.field("key")?;
    let name = unquoted(pair.text_of(key));
    let is_in_capitals = name.len() > 2
        && name.starts_with(char::is_uppercase)
        && !name.contains(char::is_lowercase);
    if !is_in_capitals || pair.kind_up(1) != "variable_declarator" {
        return None;
    }
    Some(key)
}

/// `Store` and `size` in `Object.defineProperties(Store.prototype, { size: { get() {} } })`.
struct DynamicProperty<'a, 't> {
    owner: &'a str,
    key: Node<'t>,
}

/// The property whose `get`, `set` or `value` function is at `site`.
fn dynamic_property<'a, 't>(site: &Site<'a, 't>) -> Option<DynamicProperty<'a, 't>> {
    if site.node.kind() != "method_definition" && !is_function(site.field("value")?) {
        return None;
    }
    // Levels 0 and 2 are the two object literals.
    let entry = site.up(1)?;
    let arguments = site.up(3)?;
    let call = site.up(4)?;
    if entry.kind() != "pair" {
        return None;
    }
    if !names(field_text(call, "function", site.text)?).eq(["Object", "defineProperties"]) {
        return None;
    }
    let first_argument = children(arguments)
        .into_iter()
        .find(|argument| argument.is_named() && argument.kind() != "comment")?;
    let owner = owner_name(site.text_of(first_argument))?;
    let key = entry.child_by_field_name("key")?;
    if owner == "this" || key.kind() == "computed_property_name" {
        return None;
    }
    Some(DynamicProperty { owner, key })
}
