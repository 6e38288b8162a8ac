//! Which types extend or implement another.

use std::collections::VecDeque;

use super::last_part;
use crate::code::{Kind, Quirk};
use crate::model::{Project, Symbol};

const MAX_SUBTYPES: usize = 500;

/// The types that extend or implement a type, nearest first; for a method, their own versions of it.
/// Bases are matched by their bare name.
pub fn implementers<'a>(project: &'a Project, symbol: Symbol) -> Vec<Symbol<'a>> {
    let definition = symbol.definition;
    let mut found = Vec::new();
    if definition.kind == Kind::Method {
        for subtype in subtypes(project, last_part(definition.owner()), symbol) {
            found.extend(member(subtype, definition.name()));
        }
    } else if definition.kind.is_type() {
        found = subtypes(project, definition.name(), symbol);
        found.extend(implicit_implementers(project, symbol));
    }
    found.sort_by_key(|symbol| (symbol.source.role, symbol.definition.is_test));
    found
}

/// Breadth first. `except` keeps a type that extends a library's type of its own name out of its subtypes.
fn subtypes<'a>(project: &'a Project, base: &str, except: Symbol) -> Vec<Symbol<'a>> {
    let candidates: Vec<Symbol> = project
        .symbols()
        .filter(|symbol| !symbol.definition.bases.is_empty() && *symbol != except)
        .collect();
    let mut found = Vec::new();
    let mut queue = VecDeque::from([base]);
    while let Some(base) = queue.pop_front()
        && found.len() < MAX_SUBTYPES
    {
        for candidate in &candidates {
            let extends_base = candidate.definition.bases.iter().any(|name| name == base);
            if extends_base && !found.contains(candidate) {
                found.push(*candidate);
                queue.push_back(candidate.definition.name());
            }
        }
    }
    found
}

fn member<'a>(owner: Symbol<'a>, name: &str) -> Option<Symbol<'a>> {
    let qualified = format!("{}.{name}", owner.definition.qualified);
    let definition = *owner.source.outline()?.named(&qualified).first()?;
    Some(Symbol::new(owner.source, definition))
}

/// Where a type implements an interface just by having its methods, the types that have them all.
fn implicit_implementers<'a>(project: &'a Project, interface: Symbol) -> Vec<Symbol<'a>> {
    let language = interface.source.language();
    let is_implicit = language.is_some_and(|language| language.has(Quirk::ImplicitInterfaces));
    if interface.definition.kind != Kind::Interface || !is_implicit {
        return Vec::new();
    }
    let required: Vec<&str> = interface
        .source
        .symbols()
        .filter(|symbol| symbol.definition.owner() == interface.definition.qualified)
        .map(|symbol| symbol.definition.name())
        .collect();
    if required.is_empty() {
        return Vec::new();
    }
    let has_method = |owner: &Symbol, name: &str| {
        project.symbols_named(name).any(|method| {
            method.definition.owner() == owner.definition.qualified
                && method.source.path.folder_str() == owner.source.path.folder_str()
        })
    };
    project
        .symbols()
        .filter(|symbol| matches!(symbol.definition.kind, Kind::Class | Kind::Alias))
        .filter(|symbol| required.iter().all(|name| has_method(symbol, name)))
        .collect()
}
