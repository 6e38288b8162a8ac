//! Who uses a definition.

use rustc_hash::FxHashSet;

use super::wanted::Wanted;
use super::{Certainty, Graph};
use crate::code::{Definition, Language};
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
    match Wanted::new(project, symbol) {
        Some(wanted) => all_uses(project, wanted),
        None => Vec::new(),
    }
}

/// The uses as the records of citations count them. Their first edition takes references plainly: with labels,
/// and without indirect calls.
pub fn recorded_callers<'a>(
    project: &'a Project,
    symbol: Symbol,
    takes_plainly: bool,
) -> Vec<Use<'a>> {
    let Some(mut wanted) = Wanted::new(project, symbol) else {
        return Vec::new();
    };
    wanted.takes_plainly = takes_plainly;
    wanted.counts_namesakes = true;
    all_uses(project, wanted)
}

fn all_uses<'a>(project: &'a Project, wanted: Wanted) -> Vec<Use<'a>> {
    let paths = project.resolver().paths_mentioning(wanted.names());
    uses_in(
        wanted,
        paths.filter_map(|path| project.source(path.as_str())),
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
    match Wanted::new(project, symbol) {
        Some(wanted) => uses_in(wanted, std::iter::once(symbol.source).chain(users)),
        None => Vec::new(),
    }
}

fn uses_in<'a>(mut wanted: Wanted, sources: impl Iterator<Item = &'a Source>) -> Vec<Use<'a>> {
    let mut uses = Vec::new();
    for source in sources {
        let Some(outline) = source.outline() else {
            continue;
        };
        if source.language().map(Language::family) != Some(wanted.language.family()) {
            continue;
        }
        for reference in outline.references.iter() {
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
