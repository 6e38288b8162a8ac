//! Who calls what. A sure call, an implicit one and a match by name are never mixed.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::base::RelPath;
use crate::code::{Definition, Kind, Outline, Quirk, Reference, Usage};
use crate::model::{Role, Source};
use crate::snapshot::Snapshot;

const MOST_READS: usize = 500;

pub type Symbol<'a> = (&'a Source, &'a Definition);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Sure,
    /// The language may make the call unseen: through `with`, a property, a decorator or a base type.
    Possible(&'static str),
    ByName,
}

pub struct Use<'a> {
    pub source: &'a Source,
    pub line: u32,
    pub holder: Option<&'a Definition>,
    pub certainty: Certainty,
}

impl Use<'_> {
    pub fn is_test(&self) -> bool {
        self.source.role == Role::Test || self.holder.is_some_and(|it| it.is_test)
    }

    pub fn shown(&self) -> String {
        format!(
            "{}:{}{}",
            self.source.path,
            self.line,
            self.holder
                .map(|it| format!(" {}", it.qualified))
                .unwrap_or_default()
        )
    }
}

fn targets<'a>(
    snapshot: &'a Snapshot,
    source: &Source,
    reference: &Reference,
) -> Vec<(&'a RelPath, &'a Definition)> {
    let resolver = snapshot.project.resolver();
    resolver
        .targets(&source.path, reference)
        .into_iter()
        .map(|place| resolver.at(place))
        .collect()
}

/// The uses of a symbol: sure ones first, and the project's own code before its tests.
pub fn uses<'a>(snapshot: &'a Snapshot, (home, definition): Symbol) -> Vec<Use<'a>> {
    let (name, owner) = (
        definition.name(),
        definition.owner().rsplit('.').next().unwrap_or_default(),
    );
    let is_context = home.language().is_some_and(|it| it.is_context_method(name));
    let is_constructor = home.language().is_some_and(|it| it.is_constructor(name)) || name == owner;
    let is_member = matches!(definition.kind, Kind::Method | Kind::Field);
    let is_property = home.language().is_some_and(|it| it.is_property(definition));
    let bases: Vec<&str> = home
        .outline()
        .into_iter()
        .flat_map(|it| it.named(definition.owner()))
        .flat_map(|it| &it.bases)
        .map(|it| it.as_str())
        .collect();
    let mut found = Vec::new();
    for source in
        snapshot.project.sources.values().filter(|it| {
            it.language().map(|it| it.family()) == home.language().map(|it| it.family())
        })
    {
        let Some(outline) = source.outline() else {
            continue;
        };
        let aliases: Vec<&str> = outline
            .imports
            .iter()
            .filter(|it| it.name.as_deref() == Some(name))
            .filter_map(|it| it.alias.as_deref())
            .collect();
        let is_candidate = |it: &&Reference| {
            it.name == name
                || aliases.contains(&it.name.as_str())
                || (is_constructor
                    && it.name == owner
                    && it.usage != Usage::Read
                    && it.usage != Usage::Type)
                || (is_context && it.usage == Usage::Context)
        };
        for reference in outline.references.iter().filter(is_candidate) {
            let meant = targets(snapshot, source, reference);
            let means = |qualified: &str| {
                meant.iter().any(|(path, it)| {
                    it.qualified == qualified && (**path == home.path || it.is_declaration)
                })
            };
            let certainty = match reference.usage {
                Usage::Key if is_member => Certainty::ByName,
                Usage::Key => continue,
                Usage::Context if is_context && reference.name != name => match meant.first() {
                    Some((_, it))
                        if it.kind.is_type()
                            && !means(definition.owner())
                            && !it.bases.iter().any(|base| base == owner) =>
                    {
                        continue;
                    }
                    None if home
                        .language()
                        .is_some_and(|it| it.is_builtin_context(&reference.name)) =>
                    {
                        continue;
                    }
                    _ => Certainty::Possible("through `with`"),
                },
                _ if means(&definition.qualified)
                    || (is_constructor && means(definition.owner())) =>
                {
                    Certainty::Sure
                }
                _ if is_member
                    && meant.iter().any(|(_, it)| {
                        bases.contains(&it.owner().rsplit('.').next().unwrap_or_default())
                    }) =>
                {
                    Certainty::Possible("through its base type")
                }
                _ if !meant.is_empty()
                    || is_of_another_package(snapshot, source, reference, &home.path) =>
                {
                    continue;
                }
                // Every type has a constructor of this name; only a subtype calls this one by it.
                _ if is_constructor
                    && reference.name != owner
                    && !extends(outline, reference.line, owner) =>
                {
                    continue;
                }
                Usage::Decorator => Certainty::Possible("as a decorator"),
                Usage::Read if is_property && !reference.receiver.is_empty() => {
                    Certainty::Possible("as a property")
                }
                _ => Certainty::ByName,
            };
            found.push(Use {
                source,
                line: reference.line,
                holder: outline.enclosing_definition(reference.line),
                certainty,
            });
        }
    }
    found.sort_by_key(|it| (it.certainty, it.is_test(), it.source.role));
    let mut seen = FxHashSet::default();
    found.retain(|it| seen.insert((&it.source.path, it.line)));
    found
}

/// As in `subprocess.run`. An import that was only not understood tends to share a word with the path of `home`.
fn is_of_another_package(
    snapshot: &Snapshot,
    source: &Source,
    reference: &Reference,
    home: &RelPath,
) -> bool {
    let modules = source
        .outline()
        .into_iter()
        .flat_map(|it| &it.imports)
        .filter(|it| it.name.is_none() && it.alias.is_none());
    let is_on_the_way = |word: &str| {
        home.as_str()
            .split(|c: char| !c.is_alphanumeric())
            .any(|own| own == word)
    };
    modules
        .filter(|it| !reference.receiver.is_empty() && it.local_name() == reference.receiver)
        .any(|it| {
            snapshot
                .project
                .resolver()
                .external(&source.path, &it.module)
                .is_some()
                && !it
                    .module
                    .split(|c: char| !c.is_alphanumeric())
                    .any(is_on_the_way)
        })
}

fn extends(outline: &Outline, line: u32, base: &str) -> bool {
    outline
        .definitions
        .iter()
        .any(|it| it.lines.contains(line) && it.bases.iter().any(|own| own == base))
}

/// The project's methods that a call on a receiver of unknown type may mean.
pub fn namesakes<'a>(
    snapshot: &'a Snapshot,
    source: &Source,
    reference: &Reference,
) -> Vec<Symbol<'a>> {
    let start = reference.receiver.split('.').next().unwrap_or_default();
    let is_imported = source
        .outline()
        .is_some_and(|it| it.imports.iter().any(|it| it.local_name() == start));
    let all = all_named(snapshot, &reference.name).take(if start.is_empty() || is_imported {
        0
    } else {
        50
    });
    all.filter_map(|(path, it)| Some((snapshot.project.source(path.as_str())?, it)))
        .filter(|(source, it)| {
            source.role == Role::Code
                && it.kind == Kind::Method
                && !it.is_test
                && !it.is_declaration
        })
        .collect()
}

/// The calls that a definition makes, in order, each with its sure target, or else its only namesake as a guess.
pub fn made_by<'a>(
    snapshot: &'a Snapshot,
    (source, definition): Symbol<'a>,
) -> Vec<(&'a Reference, Option<(Symbol<'a>, Certainty)>)> {
    let project = &snapshot.project;
    let is_in_sight = |path: &RelPath| {
        *path == source.path || snapshot.graph().users(path).contains(&source.path)
    };
    let own = source
        .outline()
        .map_or(&[][..], |it| it.references_in(definition.lines))
        .iter()
        .filter(|it| matches!(it.usage, Usage::Call | Usage::Context));
    let target = |reference: &Reference| {
        let symbol =
            |(path, it): (&RelPath, &'a Definition)| Some((project.source(path.as_str())?, it));
        let sure = targets(snapshot, source, reference)
            .into_iter()
            .min_by_key(|(_, it)| it.is_declaration)
            .and_then(symbol);
        let guess = || match namesakes(snapshot, source, reference)[..] {
            [(home, it)] if !std::ptr::eq(it, definition) && is_in_sight(&home.path) => {
                Some((home, it))
            }
            _ => None,
        };
        sure.map(|it| (it, Certainty::Sure))
            .or_else(|| Some((guess()?, Certainty::ByName)))
    };
    own.map(|reference| (reference, target(reference)))
        .collect()
}

/// The constants that a definition reads, and the functions that it names without calling them.
pub fn named_by<'a>(snapshot: &'a Snapshot, (source, definition): Symbol<'a>) -> Vec<Symbol<'a>> {
    let references = source
        .outline()
        .map_or(&[][..], |it| it.references_in(definition.lines));
    let mut found: Vec<Symbol> = Vec::new();
    for reference in references
        .iter()
        .filter(|it| it.usage == Usage::Read)
        .take(MOST_READS)
    {
        let meant = targets(snapshot, source, reference)
            .into_iter()
            .find(|(path, it)| {
                let is_own = **path == source.path && definition.lines.contains(it.line);
                (it.kind == Kind::Constant || it.kind.is_callable()) && !is_own
            });
        let symbol =
            meant.and_then(|(path, it)| Some((snapshot.project.source(path.as_str())?, it)));
        found
            .extend(symbol.filter(|(_, it)| found.iter().all(|known| !std::ptr::eq(known.1, *it))));
    }
    found
}

/// The types that extend or implement one, nearest first; for a method, their own versions of it.
pub fn implementers<'a>(snapshot: &'a Snapshot, (_, definition): Symbol) -> Vec<Symbol<'a>> {
    let is_method = definition.kind == Kind::Method;
    let base = if is_method {
        definition.owner().rsplit('.').next().unwrap_or_default()
    } else {
        definition.name()
    };
    let all = || {
        snapshot.project.sources.values().flat_map(|source| {
            source
                .outline()
                .into_iter()
                .flat_map(|it| &it.definitions)
                .map(move |it| (&**source, it))
        })
    };
    let extending: Vec<Symbol> = all()
        .filter(|(_, it)| !it.bases.is_empty() && (is_method || definition.kind.is_type()))
        .collect();
    let (mut found, mut names): (Vec<Symbol>, VecDeque<&str>) = (Vec::new(), VecDeque::new());
    let mut next = Some(base);
    while let Some(name) = next.filter(|_| found.len() < 500) {
        for symbol in extending.iter().filter(|(_, it)| {
            it.bases.iter().any(|base| base == name) && !std::ptr::eq(*it, definition)
        }) {
            if !found.iter().any(|known| std::ptr::eq(known.1, symbol.1)) {
                found.push(*symbol);
                names.push_back(symbol.1.name());
            }
        }
        next = names.pop_front();
    }
    if let Some((source, _)) = all().find(|(source, it)| {
        std::ptr::eq(*it, definition)
            && it.kind == Kind::Interface
            && source
                .language()
                .is_some_and(|it| it.has(Quirk::ImplicitInterfaces))
    }) {
        let wanted: Vec<&str> = source
            .outline()
            .into_iter()
            .flat_map(|it| &it.definitions)
            .filter(|it| it.owner() == definition.qualified)
            .map(Definition::name)
            .collect();
        let has = |source: &Source, owner: &str, name: &str| {
            all_named(snapshot, name).any(|(path, it)| {
                it.owner() == owner && path.folder_str() == source.path.folder_str()
            })
        };
        found.extend(all().filter(|(source, it)| {
            !wanted.is_empty()
                && matches!(it.kind, Kind::Class | Kind::Alias)
                && wanted.iter().all(|name| has(source, &it.qualified, name))
        }));
    }
    if is_method {
        found = found
            .into_iter()
            .filter_map(|(source, it)| {
                Some((
                    source,
                    *source
                        .outline()?
                        .named(&format!("{}.{}", it.qualified, definition.name()))
                        .first()?,
                ))
            })
            .collect();
    }
    found.sort_by_key(|(source, it)| (source.role, it.is_test));
    found
}

fn all_named<'a>(
    snapshot: &'a Snapshot,
    name: &str,
) -> impl Iterator<Item = (&'a RelPath, &'a Definition)> + use<'a> {
    snapshot
        .project
        .resolver()
        .named(name)
        .iter()
        .map(|&place| snapshot.project.resolver().at(place))
}
