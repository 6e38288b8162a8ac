//! A definition together with its file, and the lookup of definitions by a typed name.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::{Project, Role, Source};
use crate::base::RelPath;
use crate::base::words::bare_name;
use crate::code::{Definition, Kind, Reference};

#[derive(Clone, Copy)]
pub struct Symbol<'a> {
    pub source: &'a Source,
    pub definition: &'a Definition,
}

/// Tells the definitions of one snapshot apart, overloads too. Sorts by path, then by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId<'a> {
    path: &'a RelPath,
    start: usize,
    /// One declaration may define several names, as in `a, b = 1, 2`.
    qualified: &'a str,
}

impl<'a> Symbol<'a> {
    pub fn new(source: &'a Source, definition: &'a Definition) -> Self {
        Self { source, definition }
    }

    /// `path#Type.name`, as it is cited and read.
    pub fn address(self) -> String {
        format!("{}#{}", self.source.path, self.definition.qualified)
    }

    /// Each language's way to write a member, as the one way that outlines use: `Pool.get`.
    pub fn dotted_name(typed: &str) -> String {
        let dotted = typed
            .trim_end_matches("()")
            .replace("::", ".")
            .replace("->", ".")
            .replace(".prototype.", ".");
        // `Type#method` is how some write `Type.method`, while `Type.#name` is a private member.
        if dotted.starts_with('#') || dotted.contains(".#") {
            return dotted;
        }
        dotted.replace('#', ".")
    }

    pub fn id(self) -> SymbolId<'a> {
        SymbolId {
            path: &self.source.path,
            start: self.definition.span.start,
            qualified: &self.definition.qualified,
        }
    }

    pub fn is_test(self) -> bool {
        self.definition.is_test || self.source.role == Role::Test
    }

    pub fn is_constructor(self) -> bool {
        let language = self.source.language();
        language.is_some_and(|language| language.is_constructor(self.definition))
    }

    /// The definitions that its own file has directly below its name.
    pub fn members(self) -> impl Iterator<Item = Symbol<'a>> {
        let symbols = self.source.symbols();
        symbols.filter(move |member| member.definition.owner() == self.definition.qualified)
    }

    /// The uses of names inside the definition, in the order of the text.
    pub fn references(self) -> &'a [Reference] {
        match self.source.outline() {
            Some(outline) => outline.references_in(self.definition.lines),
            None => &[],
        }
    }
}

impl PartialEq for Symbol<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Source {
    /// Its definitions, in the order of the text.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol<'_>> {
        let definitions = self
            .outline()
            .map_or(&[][..], |outline| &outline.definitions);
        definitions
            .iter()
            .map(|definition| Symbol::new(self, definition))
    }

    /// The definition with this index in the outline.
    pub fn symbol(&self, index: u32) -> Option<Symbol<'_>> {
        let definition = self.outline()?.definitions.get(index as usize)?;
        Some(Symbol::new(self, definition))
    }
}

impl Project {
    /// Every definition of the project, by path.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol<'_>> {
        self.sources.values().flat_map(|source| source.symbols())
    }

    /// The definitions with this bare name, by path.
    pub fn symbols_named<'a>(&'a self, name: &str) -> impl Iterator<Item = Symbol<'a>> + use<'a> {
        let resolver = self.resolver();
        resolver.named(name).iter().filter_map(move |&place| {
            let (path, definition) = resolver.at(place);
            Some(Symbol::new(self.source(path.as_str())?, definition))
        })
    }

    /// The definitions that a name may mean as a person types it (`Pool::get()`, `pool.Pool.get`), one
    /// for each file and name, the likeliest first. Between equals, the file with more `users` wins.
    pub fn lookup(&self, typed: &str, users: impl Fn(&Source) -> usize) -> Vec<Symbol<'_>> {
        let dotted = Symbol::dotted_name(typed);
        let name = bare_name(&dotted);
        let mut found: Vec<Symbol> = self.symbols_named(name).collect();
        if found.is_empty() {
            // People leave out the mark of a private member.
            found = self.symbols_named(&format!("#{name}")).collect();
        }
        found.retain(|symbol| symbol.definition.kind != Kind::Extension);
        if found
            .iter()
            .any(|symbol| symbol.definition.answers_to(&dotted))
        {
            found.retain(|symbol| symbol.definition.answers_to(&dotted));
        } else if let Some(qualifier) = dotted.rsplit('.').nth(1) {
            found.retain(|symbol| is_qualified_by(*symbol, qualifier));
        }
        // `requests.get` is the package's own function, rather than a method of some type in it.
        let skips_owner = |definition: &Definition| {
            let mut owners = definition
                .owner()
                .split('.')
                .filter(|part| !part.is_empty());
            dotted != name
                && owners
                    .next_back()
                    .is_some_and(|owner| !dotted.split('.').any(|part| part == owner))
        };
        if found.len() > 1 {
            found.sort_by_cached_key(|Symbol { source, definition }| {
                (
                    source.role,
                    definition.is_test,
                    skips_owner(definition),
                    definition.is_declaration,
                    definition.kind == Kind::Field,
                    definition.qualified != dotted,
                    !definition.kind.is_type(),
                    Reverse(users(source)),
                )
            });
        }
        let mut seen = FxHashSet::default();
        found.retain(|symbol| seen.insert((&symbol.source.path, &symbol.definition.qualified)));
        found
    }
}

/// What stands before a name may be its type, its file or a folder on its path.
fn is_qualified_by(symbol: Symbol, qualifier: &str) -> bool {
    let path = &symbol.source.path;
    path.stem() == qualifier
        || symbol
            .definition
            .owner()
            .split('.')
            .any(|part| part == qualifier)
        || path
            .folder_str()
            .split('/')
            .any(|folder| folder == qualifier)
}
