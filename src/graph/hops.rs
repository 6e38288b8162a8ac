//! The resolved ways in which control can leave a piece of code.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::routes::Route;
use super::{Certainty, Paths, callers, id_of, resolve};
use crate::base::{Lines, RelPath};
use crate::code::{Definition, DefinitionId, Kind, Reference, Usage};
use crate::model::{Project, Source, Symbol, SymbolId};

/// Each costs a search for its uses.
const MAX_FIELDS: usize = 50;
/// Bounds the work on a huge function.
const MAX_REFERENCES: usize = 2_000;

/// A definition, or a handler with no name.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub source: &'a Source,
    pub definition: Option<&'a Definition>,
    pub lines: Lines,
}

/// Overloads count as one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum CodeId<'a> {
    Named(&'a RelPath, &'a str),
    Unnamed(&'a RelPath, u32),
}

#[derive(Clone, Copy)]
pub struct Hop<'a> {
    pub from: Code<'a>,
    pub line: u32,
    pub to: Code<'a>,
    pub link: Link<'a>,
}

#[derive(Clone, Copy)]
pub enum Link<'a> {
    Call,
    /// A call of this method of an interface or a base type, which `to` implements.
    Implementation(Symbol<'a>, Others<'a>),
    /// `to` is passed or stored, so that other code may call it.
    Value,
    /// A call through a field, in which this line stores `to`.
    Field(Symbol<'a>, Stored<'a>),
    Http(&'a Route, Certainty),
}

/// The other implementations that a call may run.
#[derive(Clone, Copy)]
pub struct Others<'a> {
    /// Those in the most used files.
    pub first: [Option<&'a Definition>; 3],
    pub count: usize,
}

impl<'a> Others<'a> {
    fn beside(version: Symbol<'a>, all: &[Symbol<'a>]) -> Self {
        let mut others = all.iter().filter(|&&other| other != version);
        Self {
            first: std::array::from_fn(|_| others.next().map(|other| other.definition)),
            count: all.len() - 1,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Stored<'a> {
    pub source: &'a Source,
    pub line: u32,
    function: Symbol<'a>,
}

impl<'a> Code<'a> {
    pub fn of(symbol: Symbol<'a>) -> Self {
        Self {
            source: symbol.source,
            definition: Some(symbol.definition),
            lines: symbol.definition.lines,
        }
    }

    pub fn unnamed(source: &'a Source, lines: Lines) -> Self {
        Self {
            source,
            definition: None,
            lines,
        }
    }

    pub fn symbol(self) -> Option<Symbol<'a>> {
        Some(Symbol::new(self.source, self.definition?))
    }

    pub(super) fn id(self) -> CodeId<'a> {
        match self.definition {
            Some(definition) => CodeId::Named(&self.source.path, &definition.qualified),
            None => CodeId::Unnamed(&self.source.path, self.lines.first),
        }
    }

    /// A chain has reached a type once it reaches any of its members.
    pub(super) fn ids_with_members(self) -> Vec<CodeId<'a>> {
        let mut ids = vec![self.id()];
        if self.is_type()
            && let Some(class) = self.symbol()
        {
            ids.extend(class.members().map(|member| Self::of(member).id()));
        }
        ids
    }

    pub(super) fn is_type(self) -> bool {
        self.definition
            .is_some_and(|definition| definition.kind.holds_members())
    }

    /// Itself and its overloads. A type has its methods too, wherever in the file they are written.
    fn bodies(self) -> Vec<Self> {
        let Some(own) = self.definition else {
            return vec![self];
        };
        let mut bodies: Vec<Self> = Vec::new();
        for symbol in self.source.symbols() {
            let other = symbol.definition;
            let is_part = other.qualified == own.qualified
                || (self.is_type() && other.owner() == own.qualified);
            let is_in_last = |last: &Self| last.lines.contains(other.lines.last);
            if is_part && !bodies.last().is_some_and(is_in_last) {
                bodies.push(Self::of(symbol));
            }
        }
        bodies
    }

    fn references(self) -> &'a [Reference] {
        let all = self
            .source
            .outline()
            .map_or(&[][..], |o| o.references_in(self.lines));
        &all[..all.len().min(MAX_REFERENCES)]
    }
}

/// The weakest kind of link that a chain may have.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Allowance {
    CallsAndRequests,
    /// Only those of the types that the chain itself names.
    NamedImplementations,
    Implementations,
    Values,
}

/// Finds hops, and remembers what is dear to find.
pub(super) struct Hops<'a, 'p> {
    paths: &'p Paths<'a>,
    stored: FxHashMap<SymbolId<'a>, Vec<Stored<'a>>>,
    /// By the method that is called and the types of its receiver.
    implementations: FxHashMap<(SymbolId<'a>, Vec<DefinitionId>), Vec<Symbol<'a>>>,
    named_types: FxHashMap<CodeId<'a>, Vec<DefinitionId>>,
}

impl<'a, 'p> Hops<'a, 'p> {
    pub fn new(paths: &'p Paths<'a>) -> Self {
        Self {
            paths,
            stored: FxHashMap::default(),
            implementations: FxHashMap::default(),
            named_types: FxHashMap::default(),
        }
    }

    /// The types that the code of a chain constructs, imports or otherwise names.
    pub fn types_named(&mut self, chain: impl Iterator<Item = Code<'a>>) -> Vec<DefinitionId> {
        let project = self.paths.project;
        let mut types = Vec::new();
        for code in chain {
            let known = self.named_types.entry(code.id());
            for &id in known.or_insert_with(|| types_in(project, code)).iter() {
                if !types.contains(&id) {
                    types.push(id);
                }
            }
        }
        types
    }

    /// Whether one of `types` defines or inherits `method`.
    pub fn belongs_to(&self, method: Symbol, types: &[DefinitionId]) -> bool {
        let project = self.paths.project;
        let mut session = project.resolver().session();
        let Some(owner) = id_of(project, method).and_then(|id| session.owner_type(id)) else {
            return false;
        };
        (types.iter()).any(|&named| named == owner || session.is_subtype(named, owner))
    }

    pub fn leaving(&mut self, code: Code<'a>, allowance: Allowance) -> Vec<Hop<'a>> {
        let mut hops = Vec::new();
        for from in code.bodies() {
            let mut add = |line, to, link| {
                hops.push(Hop {
                    from,
                    line,
                    to,
                    link,
                })
            };
            self.through_calls(from, allowance, &mut add);
            self.through_requests(from, &mut add);
            if allowance >= Allowance::Values {
                self.through_values(from, &mut add);
            }
        }
        hops
    }

    fn through_calls(
        &mut self,
        from: Code<'a>,
        allowance: Allowance,
        add: &mut impl FnMut(u32, Code<'a>, Link<'a>),
    ) {
        for call in self.paths.calls(from) {
            let Some(callee) = call.sure_target() else {
                continue;
            };
            let line = call.reference.line;
            add(line, Code::of(callee), Link::Call);
            for constructor in constructors(callee) {
                add(line, Code::of(constructor), Link::Call);
            }
            if allowance >= Allowance::NamedImplementations {
                let key = (callee.id(), call.receivers.clone());
                let Paths { project, files, .. } = *self.paths;
                let versions = self.implementations.entry(key).or_insert_with(|| {
                    let mut versions = call.implementations(project);
                    versions.sort_by_key(|it| Reverse(files.users(&it.source.path).len()));
                    versions
                });
                for &version in versions.iter() {
                    let others = Others::beside(version, versions);
                    add(
                        line,
                        Code::of(version),
                        Link::Implementation(callee, others),
                    );
                }
            }
        }
    }

    fn through_requests(&self, from: Code<'a>, add: &mut impl FnMut(u32, Code<'a>, Link<'a>)) {
        let Paths {
            project, routes, ..
        } = *self.paths;
        for request in routes.requests_in(project, from) {
            if let Some(route) = routes.route_of(request)
                && let Some(handler) = route.code(project)
            {
                add(
                    request.line,
                    handler,
                    Link::Http(route, request.certainty()),
                );
            }
        }
    }

    fn through_values(&mut self, from: Code<'a>, add: &mut impl FnMut(u32, Code<'a>, Link<'a>)) {
        let references = from.references();
        for (index, reference) in references.iter().enumerate() {
            if !matches!(
                reference.usage,
                Usage::Read | Usage::Call | Usage::Decorator
            ) {
                continue;
            }
            let targets = resolve(self.paths.project, from.source, reference);
            let Some(&target) = targets.first() else {
                continue;
            };
            let kind = target.definition.kind;
            if kind == Kind::Field && is_called_through(reference, references.get(index + 1)) {
                for stored in self.stored_in(target) {
                    add(
                        reference.line,
                        Code::of(stored.function),
                        Link::Field(target, stored),
                    );
                }
            } else if kind.is_callable() || kind == Kind::Constant {
                add(reference.line, Code::of(target), Link::Value);
            }
        }
    }

    /// The functions that the project's own code names where it assigns a field.
    fn stored_in(&mut self, field: Symbol<'a>) -> Vec<Stored<'a>> {
        if self.stored.len() >= MAX_FIELDS && !self.stored.contains_key(&field.id()) {
            return Vec::new();
        }
        let project = self.paths.project;
        let find = || {
            let mut stored = Vec::new();
            for usage in callers(project, field) {
                if usage.certainty != Certainty::Sure || usage.is_test() {
                    continue;
                }
                let (source, line) = (usage.source, usage.line);
                let on_line = Code::unnamed(source, Lines::one(line)).references();
                let read = on_line.iter().filter(|other| other.usage == Usage::Read);
                for function in read.flat_map(|other| resolve(project, source, other)) {
                    if function.definition.kind.is_callable()
                        && let Some(text) = project.text(source)
                        && Lines::one(line)
                            .of(&text)
                            .any(|(_, code)| assigns(code, field))
                    {
                        stored.push(Stored {
                            source,
                            line,
                            function,
                        });
                    }
                }
            }
            stored
        };
        self.stored.entry(field.id()).or_insert_with(find).clone()
    }
}

fn types_in(project: &Project, code: Code) -> Vec<DefinitionId> {
    let resolver = project.resolver();
    let mut named = Vec::new();
    for reference in code.references() {
        named.extend(resolver.targets(&code.source.path, reference));
    }
    // Branches may import several types under one alias, which resolves to only one of them.
    let imports = code.source.outline().map_or(&[][..], |it| &it.imports);
    for import in imports.iter().filter(|it| code.lines.contains(it.line)) {
        if let Some(name) = &import.name {
            named.extend(resolver.named(name.as_str()).iter().copied());
        }
    }
    named.retain(|&id| resolver.at(id).1.kind.is_type());
    named
}

fn constructors(class: Symbol) -> Vec<Symbol> {
    if !class.definition.kind.is_type() {
        return Vec::new();
    }
    class.members().filter(|it| it.is_constructor()).collect()
}

/// `handler()` or `handler.serve()`.
fn is_called_through(field: &Reference, next: Option<&Reference>) -> bool {
    field.usage == Usage::Call
        || next.is_some_and(|next| {
            next.usage == Usage::Call && next.line == field.line && !next.receiver.is_empty()
        })
}

/// `handler = …`, or `handler: …` in a literal.
fn assigns(code: &str, field: Symbol) -> bool {
    let mut after = code
        .split(field.definition.name())
        .skip(1)
        .map(str::trim_start);
    after.any(|rest| {
        rest.starts_with(['=', ':']) && !rest.starts_with("==") && !rest.starts_with("::")
    })
}
