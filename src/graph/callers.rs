//! Who uses a definition.

use rustc_hash::FxHashSet;

use super::{Certainty, Graph, Implicit, last_part, resolve};
use crate::code::{Definition, Kind, Language, Outline, Reference, Usage};
use crate::model::{Project, Role, Source, Symbol};

/// One line that uses a definition.
pub struct Use<'a> {
    pub source: &'a Source,
    pub line: u32,
    /// `None` at the top of a file.
    pub enclosing: Option<&'a Definition>,
    pub certainty: Certainty,
}

impl<'a> Use<'a> {
    pub fn is_test(&self) -> bool {
        self.source.role == Role::Test
            || self.enclosing.is_some_and(|definition| definition.is_test)
    }

    pub fn caller(&self) -> Option<Symbol<'a>> {
        Some(Symbol::new(self.source, self.enclosing?))
    }
}

/// The uses of a symbol: sure ones first, and the project's own code before its tests.
pub fn callers<'a>(project: &'a Project, symbol: Symbol) -> Vec<Use<'a>> {
    callers_in(
        project,
        symbol,
        project.sources.values().map(|source| &**source),
    )
}

/// The uses in the symbol's own file and in the files that take its name, or its type's, from there. Quicker
/// than [`callers`], it misses a use on a value whose type the file never names.
pub fn callers_in_users<'a>(
    project: &'a Project,
    files: &Graph,
    symbol: Symbol<'a>,
) -> Vec<Use<'a>> {
    let path = &symbol.source.path;
    let top_name = symbol
        .definition
        .qualified
        .split('.')
        .next()
        .unwrap_or_default();
    let users = files
        .users(path)
        .iter()
        .filter(|user| {
            files
                .names_used(user, path)
                .is_some_and(|names| names.contains(top_name))
        })
        .filter_map(|user| project.source(user.as_str()));
    callers_in(project, symbol, std::iter::once(symbol.source).chain(users))
}

fn callers_in<'a>(
    project: &'a Project,
    symbol: Symbol,
    sources: impl Iterator<Item = &'a Source>,
) -> Vec<Use<'a>> {
    let Some(wanted) = Wanted::new(project, symbol) else {
        return Vec::new();
    };
    let mut uses = Vec::new();
    for source in sources {
        let Some(outline) = source.outline() else {
            continue;
        };
        if source.language().map(Language::family) != Some(wanted.language.family()) {
            continue;
        }
        let aliases = aliases_of(wanted.name, outline);
        for reference in outline.references.iter() {
            if !wanted.may_be_meant_by(reference, &aliases) {
                continue;
            }
            if let Some(certainty) = wanted.certainty(source, outline, reference) {
                uses.push(Use {
                    source,
                    line: reference.line,
                    enclosing: outline.enclosing_definition(reference.line),
                    certainty,
                });
            }
        }
    }
    uses.sort_by_key(|usage| (usage.certainty, usage.is_test(), usage.source.role));
    let mut seen = FxHashSet::default();
    uses.retain(|usage| seen.insert((&usage.source.path, usage.line)));
    uses
}

/// The other names under which a file imports `name`.
fn aliases_of<'a>(name: &str, outline: &'a Outline) -> Vec<&'a str> {
    let imports = outline
        .imports
        .iter()
        .filter(|import| import.name.as_deref() == Some(name));
    imports
        .filter_map(|import| import.alias.as_deref())
        .collect()
}

/// The symbol whose uses are sought, with the ways in which code can use it without naming it.
struct Wanted<'a> {
    project: &'a Project,
    symbol: Symbol<'a>,
    language: Language,
    name: &'a str,
    /// The bare name of its type; empty if it has none.
    owner: &'a str,
    owner_bases: Vec<&'a str>,
    is_constructor: bool,
    is_context_method: bool,
}

impl<'a> Wanted<'a> {
    fn new(project: &'a Project, symbol: Symbol<'a>) -> Option<Self> {
        let language = symbol.source.language()?;
        let name = symbol.definition.name();
        let owner = last_part(symbol.definition.owner());
        let owners = symbol.source.outline()?.named(symbol.definition.owner());
        let owner_bases = owners
            .iter()
            .flat_map(|owner| &owner.bases)
            .map(|base| base.as_str());
        Some(Self {
            project,
            symbol,
            language,
            name,
            owner,
            owner_bases: owner_bases.collect(),
            is_constructor: language.is_constructor(name) || name == owner,
            is_context_method: language.is_context_method(name),
        })
    }

    /// A quick test that spares resolving most references.
    fn may_be_meant_by(&self, reference: &Reference, aliases: &[&str]) -> bool {
        let constructs_owner =
            reference.name == self.owner && !matches!(reference.usage, Usage::Read | Usage::Type);
        reference.name == self.name
            || aliases.contains(&reference.name.as_str())
            || (self.is_constructor && constructs_owner)
            || (self.is_context_method && reference.usage == Usage::Context)
    }

    /// `None` if the reference means something else.
    fn certainty(
        &self,
        source: &Source,
        outline: &Outline,
        reference: &Reference,
    ) -> Option<Certainty> {
        let definition = self.symbol.definition;
        let is_member = matches!(definition.kind, Kind::Method | Kind::Field);
        if reference.usage == Usage::Key {
            return if is_member {
                Some(Certainty::ByName)
            } else {
                None
            };
        }
        let targets = resolve(self.project, source, reference);
        if reference.usage == Usage::Context
            && self.is_context_method
            && reference.name != self.name
        {
            if self.enters_another_type(reference, &targets) {
                return None;
            }
            return Some(Certainty::Possible(Implicit::Context));
        }
        if self.is_among(&targets, &definition.qualified)
            || (self.is_constructor && self.is_among(&targets, definition.owner()))
        {
            return Some(Certainty::Sure);
        }
        let is_of_base = |target: &Symbol| {
            self.owner_bases
                .contains(&last_part(target.definition.owner()))
        };
        if is_member && targets.iter().any(is_of_base) {
            return Some(Certainty::Possible(Implicit::BaseType));
        }
        if !targets.is_empty() || self.is_in_another_package(source, outline, reference) {
            return None;
        }
        // Every type has a constructor of this name; only a subtype calls this one by it.
        if self.is_constructor
            && reference.name != self.owner
            && !self.is_in_subtype(outline, reference.line)
        {
            return None;
        }
        let reads_member = reference.usage == Usage::Read && !reference.receiver.is_empty();
        if reference.usage == Usage::Decorator {
            Some(Certainty::Possible(Implicit::Decorator))
        } else if reads_member && self.language.is_property(definition) {
            Some(Certainty::Possible(Implicit::Property))
        } else {
            Some(Certainty::ByName)
        }
    }

    /// Whether one of `targets` is the definition of this name in the symbol's file, or declares it.
    fn is_among(&self, targets: &[Symbol], qualified: &str) -> bool {
        targets.iter().any(|target| {
            target.definition.qualified == qualified
                && (target.source.path == self.symbol.source.path
                    || target.definition.is_declaration)
        })
    }

    /// Whether the resource that a block manages is known not to be of the symbol's type.
    fn enters_another_type(&self, reference: &Reference, targets: &[Symbol]) -> bool {
        let Some(Symbol { definition, .. }) = targets.first() else {
            return self.language.is_builtin_context(&reference.name);
        };
        definition.kind.is_type()
            && !self.is_among(targets, self.symbol.definition.owner())
            && !definition.bases.iter().any(|base| base == self.owner)
    }

    /// As `run` is in `subprocess.run`. An import that the resolver merely failed to follow tends to
    /// share a word with the symbol's path, and does not count.
    fn is_in_another_package(
        &self,
        source: &Source,
        outline: &Outline,
        reference: &Reference,
    ) -> bool {
        if reference.receiver.is_empty() {
            return false;
        }
        let is_separator = |c: char| !c.is_alphanumeric();
        let path_words: Vec<&str> = self
            .symbol
            .source
            .path
            .as_str()
            .split(is_separator)
            .collect();
        outline.imports.iter().any(|import| {
            import.name.is_none()
                && import.alias.is_none()
                && import.local_name() == reference.receiver
                && self
                    .project
                    .resolver()
                    .external(&source.path, &import.module)
                    .is_some()
                && !import
                    .module
                    .split(is_separator)
                    .any(|word| path_words.contains(&word))
        })
    }

    fn is_in_subtype(&self, outline: &Outline, line: u32) -> bool {
        outline.definitions.iter().any(|definition| {
            definition.lines.contains(line)
                && definition.bases.iter().any(|base| base == self.owner)
        })
    }
}
