//! What a definition calls and reads.

use super::{Certainty, Graph, resolve, symbol_of};
use crate::base::Lines;
use crate::code::{Definition, DefinitionId, Kind, Meaning, Reference, Usage};
use crate::model::{Project, Role, Source, Symbol};

/// Bounds the work on a huge function.
const MAX_READS: usize = 500;
/// Bounds the work on a very common name.
const MAX_NAME_MATCHES: usize = 50;

pub struct Call<'a> {
    pub reference: &'a Reference,
    /// `None` if it leaves the project, or is not resolved.
    pub target: Option<Target<'a>>,
    /// Whether it certainly leaves the project.
    pub is_foreign: bool,
    /// The declared types of the object that it is made on.
    pub(super) receivers: Vec<DefinitionId>,
}

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub symbol: Symbol<'a>,
    pub certainty: Certainty,
}

impl<'a> Call<'a> {
    pub(super) fn sure_target(&self) -> Option<Symbol<'a>> {
        let target = self.target?;
        (target.certainty == Certainty::Sure).then_some(target.symbol)
    }

    /// The versions of its target that subtypes of the receiver have, any of which may be the one that runs.
    /// Those in tests are left out.
    pub fn implementations(&self, project: &'a Project) -> Vec<Symbol<'a>> {
        if self.receivers.is_empty() {
            return Vec::new();
        }
        let Some(target) = self.sure_target() else {
            return Vec::new();
        };
        let resolver = project.resolver();
        let mut session = resolver.session();
        let mut found: Vec<Symbol> = Vec::new();
        for &id in resolver.named(target.definition.name()) {
            let Some(version) = symbol_of(project, id) else {
                continue;
            };
            let is_candidate = version.definition.kind == Kind::Method
                && !version.definition.is_declaration
                && !version.is_test()
                && version.id() != target.id();
            if is_candidate
                && let Some(owner) = session.owner_type(id)
                && (self.receivers.iter()).any(|&declared| session.is_subtype(owner, declared))
            {
                found.push(version);
            }
        }
        // Overloads count as one.
        found.dedup_by_key(|version| (&version.source.path, &version.definition.qualified));
        found
    }
}

/// The calls that a definition makes, in order.
pub fn callees<'a>(project: &'a Project, files: &Graph, caller: Symbol<'a>) -> Vec<Call<'a>> {
    let mut calls = calls_in(project, files, caller.source, caller.definition.lines);
    for call in &mut calls {
        // `self.inner.get()` in a method `get` is far more often delegation than recursion.
        call.target
            .take_if(|target| target.certainty == Certainty::ByName && target.symbol == caller);
    }
    calls
}

/// The calls on some lines of a file, in order.
pub fn calls_in<'a>(
    project: &'a Project,
    files: &Graph,
    source: &'a Source,
    lines: Lines,
) -> Vec<Call<'a>> {
    let Some(outline) = source.outline() else {
        return Vec::new();
    };
    let mut session = project.resolver().session();
    outline
        .references_in(lines)
        .iter()
        .filter(|reference| matches!(reference.usage, Usage::Call | Usage::Context))
        .map(|reference| {
            let meaning = session.meaning(&source.path, reference);
            Call {
                reference,
                target: target(project, files, source, reference, &meaning),
                is_foreign: meaning.is_foreign,
                receivers: meaning.receivers,
            }
        })
        .collect()
}

/// What one reference means, surely or as the best guess.
pub fn target_of<'a>(
    project: &'a Project,
    files: &Graph,
    source: &Source,
    reference: &Reference,
) -> Option<Symbol<'a>> {
    let mut session = project.resolver().session();
    let meaning = session.meaning(&source.path, reference);
    Some(target(project, files, source, reference, &meaning)?.symbol)
}

/// What a call surely means; or else, as a guess, the only method of that name, if this file uses its file.
fn target<'a>(
    project: &'a Project,
    files: &Graph,
    source: &Source,
    reference: &Reference,
    meaning: &Meaning,
) -> Option<Target<'a>> {
    let resolved = meaning.definitions.iter();
    if let Some(symbol) = resolved
        .filter_map(|&id| symbol_of(project, id))
        .min_by_key(|symbol| symbol.definition.is_declaration)
    {
        return Some(Target {
            symbol,
            certainty: Certainty::Sure,
        });
    }
    if meaning.is_foreign {
        return None;
    }
    let [symbol] = name_matches(project, source, reference)[..] else {
        return None;
    };
    let path = &symbol.source.path;
    if *path != source.path && files.names_used(&source.path, path).is_none() {
        return None;
    }
    Some(Target {
        symbol,
        certainty: Certainty::ByName,
    })
}

/// The project's methods that a call on a receiver of unknown type may mean.
fn name_matches<'a>(
    project: &'a Project,
    source: &Source,
    reference: &Reference,
) -> Vec<Symbol<'a>> {
    let receiver = reference.receiver.split('.').next().unwrap_or_default();
    let imports = source.outline().map_or(&[][..], |outline| &outline.imports);
    if receiver.is_empty() || imports.iter().any(|import| import.local_name() == receiver) {
        return Vec::new();
    }
    project
        .symbols_named(&reference.name)
        .take(MAX_NAME_MATCHES)
        .filter(|Symbol { source, definition }| {
            source.role == Role::Code
                && definition.kind == Kind::Method
                && !definition.is_test
                && !definition.is_declaration
        })
        .collect()
}

/// The constants that a definition reads, and the functions that it names without calling them.
pub fn values_read<'a>(project: &'a Project, reader: Symbol<'a>) -> Vec<Symbol<'a>> {
    read_by(project, reader, |definition| {
        definition.kind == Kind::Constant || definition.kind.is_callable()
    })
}

/// The constants that a definition reads, and the fields that start with a value.
pub fn settings_read<'a>(project: &'a Project, reader: Symbol<'a>) -> Vec<Symbol<'a>> {
    read_by(project, reader, Definition::is_value)
}

fn read_by<'a>(
    project: &'a Project,
    reader: Symbol<'a>,
    is_wanted: impl Fn(&Definition) -> bool,
) -> Vec<Symbol<'a>> {
    let is_outside_value = |Symbol { source, definition }: &Symbol| {
        let is_local =
            source.path == reader.source.path && reader.definition.lines.contains(definition.line);
        is_wanted(definition) && !is_local
    };
    let reads = reader
        .references()
        .iter()
        .filter(|reference| reference.usage == Usage::Read);
    let mut found = Vec::new();
    for reference in reads.take(MAX_READS) {
        let targets = resolve(project, reader.source, reference);
        if let Some(symbol) = targets.into_iter().find(is_outside_value)
            && !found.contains(&symbol)
        {
            found.push(symbol);
        }
    }
    found
}
