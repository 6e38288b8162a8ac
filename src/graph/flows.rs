//! The functions to which control passes from a function, for following work through a project.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Paths;
use super::hops::{Allowance, Code, Hop, Hops, Link};
use crate::base::Lines;
use crate::code::Usage;
use crate::model::{Role, Source, Symbol, SymbolId};

#[derive(Clone)]
pub struct Next<'a> {
    pub symbol: Symbol<'a>,
    /// All that the same call may run, with `symbol` among them.
    pub targets: Rc<[Symbol<'a>]>,
}

/// What a line names, and the functions that may run for it.
#[derive(Clone)]
struct Choice<'a> {
    named: Symbol<'a>,
    targets: Rc<[Symbol<'a>]>,
}

/// It remembers each answer, so that many walks over one project cost little more than one.
pub struct Flows<'a, 'p> {
    hops: Hops<'a, 'p>,
    known: FxHashMap<SymbolId<'a>, Vec<Choice<'a>>>,
}

impl<'a, 'p> Flows<'a, 'p> {
    pub fn new(paths: &'p Paths<'a>) -> Self {
        Self {
            hops: Hops::new(paths),
            known: FxHashMap::default(),
        }
    }

    /// What `function` calls, requests or hands on, in the order of its lines. Nothing is guessed by name.
    /// If it or its `callers` name types that override a method, only those overrides are followed.
    pub fn after(&mut self, function: Symbol<'a>, callers: &[Symbol<'a>]) -> Vec<Next<'a>> {
        let hops = &mut self.hops;
        let find = || {
            choices(
                function,
                hops.leaving(Code::of(function), Allowance::Values),
            )
        };
        let choices = self.known.entry(function.id()).or_insert_with(find);
        let mut types = Vec::new();
        if choices.iter().any(|choice| choice.targets.len() > 1) {
            types = hops.types_named(callers.iter().copied().chain([function]).map(Code::of));
        }
        let mut found = Vec::new();
        for Choice { named, targets } in choices.iter() {
            let mut likely = targets.to_vec();
            likely.retain(|it| it != named && !types.is_empty() && hops.belongs_to(*it, &types));
            if likely.is_empty() {
                likely = targets.to_vec();
            }
            found.extend(likely.into_iter().map(|symbol| Next {
                symbol,
                targets: Rc::clone(targets),
            }));
        }
        found
    }

    /// What the code outside any function of a file leads to.
    pub fn after_script(&mut self, source: &'a Source) -> Vec<Symbol<'a>> {
        let whole = Code::unnamed(source, Lines::new(1, source.line_count));
        let mut hops = self.hops.leaving(whole, Allowance::Values);
        hops.retain(|hop| {
            let mut definitions = source.symbols().map(|symbol| symbol.definition);
            !definitions.any(|it| it.kind.is_callable() && it.lines.contains(hop.line))
        });
        functions(hops)
    }
}

fn choices<'a>(function: Symbol<'a>, mut hops: Vec<Hop<'a>>) -> Vec<Choice<'a>> {
    hops.sort_by_key(|hop| hop.line);
    let mut groups: Vec<(Symbol, Vec<Symbol>)> = Vec::new();
    for hop in hops {
        let Some(target) = hop.to.symbol() else {
            continue;
        };
        let is_nested = target.source.path == function.source.path
            && function.definition.lines.contains(target.definition.line);
        if is_nested || !is_own_function(target) || is_decoration(hop, target) {
            continue;
        }
        let named = match hop.link {
            Link::Implementation(base, _) => base,
            _ => target,
        };
        match groups.iter_mut().find(|(other, _)| *other == named) {
            Some((_, targets)) if targets.contains(&target) => {}
            Some((_, targets)) => targets.push(target),
            None => groups.push((named, vec![target])),
        }
    }
    let choice = |(named, targets): (Symbol<'a>, Vec<Symbol<'a>>)| Choice {
        named,
        targets: targets.into(),
    };
    groups.into_iter().map(choice).collect()
}

/// A decorator and its arguments say how a function is set up, and are no step of its work.
fn is_decoration(hop: Hop, target: Symbol) -> bool {
    let Code {
        source, definition, ..
    } = hop.from;
    let on_line = source
        .outline()
        .map_or(&[][..], |it| it.references_in(Lines::one(hop.line)));
    let mut decorators = on_line.iter().filter(|it| it.usage == Usage::Decorator);
    definition.is_some_and(|function| hop.line < function.line)
        || decorators.any(|it| it.name == target.definition.name())
}

fn is_own_function(symbol: Symbol) -> bool {
    symbol.definition.kind.is_callable()
        && !symbol.definition.is_declaration
        && !symbol.is_test()
        && symbol.source.role != Role::Vendored
}

fn functions(mut hops: Vec<Hop<'_>>) -> Vec<Symbol<'_>> {
    hops.sort_by_key(|hop| hop.line);
    let mut found = Vec::new();
    for symbol in hops.into_iter().filter_map(|hop| hop.to.symbol()) {
        if is_own_function(symbol) && !found.contains(&symbol) {
            found.push(symbol);
        }
    }
    found
}
