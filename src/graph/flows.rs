//! The functions to which control passes from a function, for following work through a project.

use rustc_hash::FxHashMap;

use super::Paths;
use super::hops::{Allowance, Code, Hop, Hops};
use crate::base::Lines;
use crate::model::{Role, Source, Symbol, SymbolId};

/// It remembers each answer, so that many walks over one project cost little more than one.
pub struct Flows<'a, 'p> {
    hops: Hops<'a, 'p>,
    known: FxHashMap<SymbolId<'a>, Vec<Symbol<'a>>>,
}

impl<'a, 'p> Flows<'a, 'p> {
    pub fn new(paths: &'p Paths<'a>) -> Self {
        Self {
            hops: Hops::new(paths),
            known: FxHashMap::default(),
        }
    }

    /// What `function` calls, requests or hands on, in the order of its lines. Nothing is guessed by name.
    pub fn after(&mut self, function: Symbol<'a>) -> Vec<Symbol<'a>> {
        let hops = &mut self.hops;
        let find = || {
            let mut found = functions(hops.leaving(Code::of(function), Allowance::Values));
            found.retain(|other| {
                other.source.path != function.source.path
                    || !function.definition.lines.contains(other.definition.line)
            });
            found
        };
        self.known.entry(function.id()).or_insert_with(find).clone()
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

fn functions(mut hops: Vec<Hop<'_>>) -> Vec<Symbol<'_>> {
    hops.sort_by_key(|hop| hop.line);
    let mut found = Vec::new();
    for symbol in hops.into_iter().filter_map(|hop| hop.to.symbol()) {
        let definition = symbol.definition;
        if definition.kind.is_callable()
            && !definition.is_declaration
            && !symbol.is_test()
            && symbol.source.role != Role::Vendored
            && !found.contains(&symbol)
        {
            found.push(symbol);
        }
    }
    found
}
