//! Finds the constants that evidence reads, so that a new value for one makes the citation stale.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem;

use super::context::CheckContext;
use super::extract::{Dependency, Evidence, hash};
use super::locals::LocalConstant;
use super::record::Record;
use crate::base::{Lines, RelPath};
use crate::code::{Definition, Kind, Reference, Usage, names};
use crate::model::Source;

/// A constant may be computed from others, to this depth.
pub const MAX_CONSTANT_DEPTH: usize = 4;
pub const MAX_CONSTANTS: usize = 40;

/// Lines of code whose references are still to be followed.
struct PendingLines<'a> {
    source: &'a Source,
    lines: Lines,
    /// 0 for the evidence itself, 1 for a constant that it reads, and so on.
    depth: usize,
    /// The local constant that these lines set, if they set one.
    local: Option<&'a LocalConstant>,
}

/// A constant's file and qualified name.
type ConstantId<'a> = (&'a RelPath, &'a str);

/// A breadth-first search from the evidence through the constants that it reads.
#[derive(Default)]
struct ConstantSearch<'a> {
    queue: VecDeque<PendingLines<'a>>,
    seen: BTreeSet<ConstantId<'a>>,
    /// For each bare name, a dependency for each constant of that name.
    values: BTreeMap<&'a str, Vec<Dependency>>,
    /// For each attribute that is read through `self`, how constructors assign it.
    overrides: BTreeMap<ConstantId<'a>, Dependency>,
}

impl CheckContext<'_> {
    /// Completes the dependencies of `evidence`: keeps the methods that are relevant, and adds the
    /// constants that it and those methods read.
    ///
    /// A constant that appears only in a type hint is also added only if it is relevant.
    pub fn add_constants(
        &mut self,
        source: &Source,
        evidence: &mut Evidence,
        is_relevant: impl Fn(&str) -> bool,
    ) {
        evidence
            .dependencies
            .retain(|method| is_relevant(&method.name));
        self.search_constants(source, evidence, is_relevant, None);
    }

    /// The same for evidence that is compared with a record, which says what is relevant.
    pub fn add_recorded_constants(
        &mut self,
        source: &Source,
        evidence: &mut Evidence,
        record: &Record,
    ) {
        evidence
            .dependencies
            .retain(|method| record.depends_on(&method.name));
        let methods = evidence.dependencies.clone();
        let is_recorded = |name: &str| record.depends_on(name);
        self.search_constants(source, evidence, is_recorded, Some(record));
        if record.has_dependencies_of(evidence) {
            return;
        }
        // A name in a hint may be on record only because another constant reads it. Following the hint then
        // meets constants of one name in another order than the writer did, and so gives them other hashes.
        let with_hints = mem::replace(&mut evidence.dependencies, methods);
        self.search_constants(source, evidence, |_| false, None);
        if !record.has_dependencies_of(evidence) {
            evidence.dependencies = with_hints;
        }
    }

    fn search_constants(
        &mut self,
        source: &Source,
        evidence: &mut Evidence,
        follows_hint: impl Fn(&str) -> bool,
        record: Option<&Record>,
    ) {
        let Some(outline) = source.outline() else {
            return;
        };
        let locals = match self.version(source) {
            Some(version) => evidence.local_constants(&version),
            None => Vec::new(),
        };

        let mut own_lines = evidence.code_lines.clone();
        for definition in &outline.definitions {
            if definition.kind == Kind::Method && evidence.depends_on(definition.name()) {
                own_lines.push(definition.lines);
            }
        }
        let mut search = ConstantSearch::default();
        for lines in own_lines {
            search.queue.push_back(PendingLines {
                source,
                lines,
                depth: 0,
                local: None,
            });
        }
        // These wait until the queue is empty: a record depends on the order in which constants of
        // one name are found.
        let mut local_queue = lines_that_set(&locals, source);

        let project = self.project;
        while search.values.len() < MAX_CONSTANTS
            && let Some(pending) = search.queue.pop_front().or_else(|| local_queue.pop_front())
        {
            let hidden = record.map_or(Vec::new(), |record| self.hidden_names(&pending, record));
            let mut references: Vec<&Reference> = Vec::from_iter(pending.references());
            references.extend(&hidden);
            for reference in references {
                let is_only_a_hint =
                    pending.depth == 0 && evidence.hint_only_names.contains(&reference.name);
                if is_only_a_hint && !follows_hint(&reference.name) {
                    continue;
                }
                let resolver = project.resolver();
                let mut targets = resolver.named_targets(&pending.source.path, reference);
                // An older record may have taken the receiver for another of the types that it can have.
                if targets.is_empty() && record.is_some_and(|it| it.depends_on(&reference.name)) {
                    targets = resolver.targets(&pending.source.path, reference);
                }
                let constants: Vec<(&RelPath, &Definition)> = targets
                    .into_iter()
                    .map(|place| resolver.at(place))
                    .filter(|(_, definition)| definition.is_value())
                    .collect();
                for same_file in constants.chunk_by(|(left, _), (right, _)| left == right) {
                    let (path, _) = same_file[0];
                    let Some(file) = project.source(path.as_str()) else {
                        continue;
                    };
                    let definitions: Vec<&Definition> =
                        same_file.iter().map(|&(_, constant)| constant).collect();
                    search.visit(self, file, &definitions, reference, pending.depth);
                }
            }
        }

        evidence
            .dependencies
            .extend(search.values.into_values().flatten());
        let locals = locals.iter().map(LocalConstant::to_dependency);
        evidence.dependencies.extend(locals);
        evidence.dependencies.extend(search.overrides.into_values());
        evidence.dependencies.dedup();
    }

    /// Older records took a loop's variable or a type parameter for the constant of its name. Such a name is
    /// still looked up for them, so that they stay fresh.
    fn hidden_names(&mut self, pending: &PendingLines, record: &Record) -> Vec<Reference> {
        let mut hidden = Vec::new();
        if record.dependencies.is_empty() {
            return hidden;
        }
        let Some(version) = self.version(pending.source) else {
            return hidden;
        };
        let mut seen = BTreeSet::new();
        for reference in pending.references() {
            seen.insert(reference.name.as_str());
        }
        for (line, text) in pending.lines.of(&version.text) {
            for name in names(text) {
                if seen.insert(name) && record.depends_on(name) {
                    hidden.push(Reference::read(name, line));
                }
            }
        }
        hidden
    }
}

fn lines_that_set<'a>(
    locals: &'a [LocalConstant],
    source: &'a Source,
) -> VecDeque<PendingLines<'a>> {
    let mut queue = VecDeque::new();
    for local in locals {
        for &lines in &local.lines {
            queue.push_back(PendingLines {
                source,
                lines,
                depth: 1,
                local: Some(local),
            });
        }
    }
    queue
}

impl<'a> PendingLines<'a> {
    /// The references on these lines that may read a constant.
    fn references(&self) -> impl Iterator<Item = &'a Reference> {
        let references = match self.source.outline() {
            Some(outline) => outline.references_in(self.lines),
            None => &[],
        };
        references.iter().filter(|reference| {
            reference.usage != Usage::Decorator
                && self.local.is_none_or(|local| local.reads(&reference.name))
        })
    }
}

impl<'a> ConstantSearch<'a> {
    /// Notes the constant that `reference` reads. A file may define it several times, as in the
    /// branches of an `if`.
    fn visit(
        &mut self,
        context: &mut CheckContext,
        source: &'a Source,
        definitions: &[&'a Definition],
        reference: &Reference,
        depth: usize,
    ) {
        let (Some(version), Some(&constant)) = (context.version(source), definitions.first())
        else {
            return;
        };
        let id = (&source.path, constant.qualified.as_str());
        let values = self.values.entry(constant.name()).or_default();
        if reference.receiver == Reference::SELF_RECEIVER {
            self.overrides
                .entry(id)
                .or_insert_with(|| version.overrides_of(constant));
        }
        if !self.seen.insert(id) {
            return;
        }

        let mut value = version.value_hash(definitions);
        let mut plain = version.plain_value(definitions);
        if !values.is_empty() {
            // Without the qualified name, swapping `A.LIMIT` and `B.LIMIT` would go unseen.
            value = hash([constant.qualified.as_str(), &value]);
            plain = hash([constant.qualified.as_str(), &plain]);
        }
        values.push(Dependency::new(constant.name(), value, plain));
        if depth < MAX_CONSTANT_DEPTH {
            for definition in definitions {
                self.queue.push_back(PendingLines {
                    source,
                    lines: definition.lines,
                    depth: depth + 1,
                    local: None,
                });
            }
        }
    }
}
