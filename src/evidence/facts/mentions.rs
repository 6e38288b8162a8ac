//! The names that code uses, each with what it means.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Collector;
use crate::code::{Definition, DefinitionId, Meaning, Reference, SettingKind, Usage, names};
use crate::evidence::extract::{Evidence, Subject, span_contains};
use crate::evidence::version::FileVersion;
use crate::model::Source;

/// Bounds the work on a huge function or type.
const MAX_MENTIONS: usize = 300;
const MAX_SPANS: usize = 100;
/// A name with more definitions is too common to try them all.
const MAX_NAMESAKES: usize = 60;

pub(super) struct Mention {
    pub reference: Reference,
    pub meaning: Meaning,
}

impl FileVersion {
    /// The code of the evidence. For a type that is its header, its values and the methods that count.
    pub(super) fn code_spans(&self, evidence: &Evidence) -> Vec<Range<usize>> {
        match &evidence.subject {
            Subject::Code { span, .. } => vec![span.clone()],
            Subject::Lines if self.is_all_code() => vec![self.span_of_lines(evidence.lines)],
            Subject::Symbol(qualified) => {
                let counts = |it: &Definition| {
                    it.is_value() || (it.kind.is_callable() && evidence.depends_on(it.name()))
                };
                let mut spans = Vec::new();
                let mut is_type = false;
                for definition in self.definitions_named(qualified) {
                    is_type |= definition.kind.holds_members();
                    spans.push(match definition.kind.holds_members() {
                        true => definition.span.start..definition.body_start,
                        false => definition.span.clone(),
                    });
                }
                let members = self
                    .definitions()
                    .iter()
                    .filter(|it| is_type && it.owner() == qualified);
                let (methods, values): (Vec<&Definition>, Vec<&Definition>) = members
                    .filter(|it| counts(it))
                    .partition(|it| it.kind.is_callable());
                spans.extend(
                    methods
                        .iter()
                        .chain(&values)
                        .take(MAX_SPANS)
                        .map(|it| it.span.clone()),
                );
                spans
            }
            _ => Vec::new(),
        }
    }

    /// An outline knows references only by their lines, so those are picked whose names stand in `span`.
    fn references_of(&self, span: &Range<usize>) -> Vec<Reference> {
        let (Some(outline), Some(structure)) = (&self.outline, self.structure()) else {
            return Vec::new();
        };
        let mut written = FxHashSet::default();
        for token in self.acting_tokens(span) {
            written.insert(token.text.as_str());
            written.extend(names(&token.text));
        }
        let listed = outline.references_in(self.lines_of(span)).iter();
        let mut references: Vec<Reference> = listed
            .filter(|it| it.usage != Usage::Key && written.contains(it.name.as_str()))
            .filter_map(Reference::taken_plainly)
            .collect();
        for place in structure.syntax.variables.unlisted_in(span) {
            let written = self.text.get(place.clone()).unwrap_or_default();
            let name = written.trim_start_matches('@');
            let mut reference = Reference::read(name, self.lines_of(place).first);
            if name != written {
                reference.receiver = Reference::SELF_RECEIVER.into();
            }
            references.push(reference);
        }
        references.extend(self.unpacked_reads(span));
        references
    }

    /// An outline takes the names that are unpacked at the top of a file for locals, and lists no use of them.
    fn unpacked_reads(&self, span: &Range<usize>) -> Vec<Reference> {
        let Some(structure) = self.structure() else {
            return Vec::new();
        };
        let mut unpacked = FxHashSet::default();
        for setting in &structure.syntax.settings {
            if setting.kind == SettingKind::Unpacking {
                unpacked.insert(setting.name());
            }
        }
        if let Some(function) = self
            .definition_at(span.start)
            .filter(|it| it.kind.is_callable())
        {
            for parameter in names(&function.signature) {
                unpacked.remove(parameter);
            }
        }
        let mut reads = Vec::new();
        for token in structure.within(span.clone()) {
            if token.is_identifier()
                && unpacked.contains(token.text.as_str())
                && !self
                    .text
                    .get(..token.at)
                    .is_some_and(|before| before.ends_with('.'))
                && structure
                    .syntax
                    .variables
                    .locals_in(&token.whole)
                    .next()
                    .is_none()
            {
                reads.push(Reference::read(
                    token.text.as_str(),
                    self.lines_of(&token.whole).first,
                ));
            }
        }
        reads
    }
}

impl<'a> Collector<'_, 'a> {
    /// Each name once, in the order of the text.
    pub(super) fn mentions(
        &mut self,
        source: &Source,
        version: &FileVersion,
        spans: &[Range<usize>],
    ) -> Vec<Mention> {
        let mut seen = FxHashSet::default();
        let mut mentions = Vec::new();
        for reference in spans.iter().flat_map(|span| version.references_of(span)) {
            let unnamed_object = if reference.receiver == Reference::UNKNOWN_RECEIVER {
                reference.object
            } else {
                None
            };
            let key = (
                reference.name.clone(),
                reference.receiver.clone(),
                unnamed_object,
                reference.usage == Usage::Call,
            );
            if mentions.len() < MAX_MENTIONS && seen.insert(key) {
                let is_unlisted_field =
                    reference.object.is_none() && !reference.receiver.is_empty();
                let mut meaning = match is_unlisted_field {
                    true => Meaning::default(),
                    false => self.session.meaning(&source.path, &reference),
                };
                if reference.receiver.is_empty() {
                    self.prefer_included(source, &reference.name, &mut meaning.definitions);
                }
                mentions.push(Mention { reference, meaning });
            }
        }
        mentions
    }

    /// Where all files share their names, the one that `source` includes or requires tells which is meant.
    fn prefer_included(&self, source: &Source, name: &str, meant: &mut Vec<DefinitionId>) {
        let resolver = self.context.project.resolver();
        let namesakes = resolver.named(name);
        let is_own = meant.iter().any(|&id| *resolver.at(id).0 == source.path);
        if meant.len() == 1 || is_own || !(2..=MAX_NAMESAKES).contains(&namesakes.len()) {
            return;
        }
        let imports = source
            .outline()
            .into_iter()
            .flat_map(|it| it.imports.iter());
        let files: Vec<_> = imports
            .filter(|it| it.lists_no_names())
            .filter_map(|it| resolver.module_file(&source.path, &it.module))
            .collect();
        let mut included = namesakes.to_vec();
        included.retain(|&id| {
            let (path, it) = resolver.at(id);
            files.contains(&path) && it.parent.is_none() && !it.is_declaration
        });
        if !included.is_empty() {
            *meant = included;
        }
    }

    pub(super) fn symbol(&self, id: DefinitionId) -> Option<(&'a Source, &'a Definition)> {
        let project = self.context.project;
        let (path, definition) = project.resolver().at(id);
        Some((project.source(path.as_str())?, definition))
    }

    /// The definitions, once for each name in each file.
    pub(super) fn symbols(&self, ids: &[DefinitionId]) -> Vec<(&'a Source, &'a Definition)> {
        let mut symbols: Vec<_> = ids.iter().filter_map(|&id| self.symbol(id)).collect();
        symbols.dedup_by(|(left_file, left), (right_file, right)| {
            left_file.path == right_file.path && left.qualified == right.qualified
        });
        symbols
    }

    /// What a name may mean once its meaning can no longer be worked out, as after a type hint was removed.
    pub(super) fn namesakes(&self, name: &str) -> Vec<(&'a Source, &'a Definition)> {
        let named = self.context.project.resolver().named(name);
        self.symbols(&named[..named.len().min(MAX_NAMESAKES)])
    }

    /// Whether the code at `span` of `source` is part of the evidence.
    pub(super) fn is_own(&self, source: &Source, span: &Range<usize>) -> bool {
        source.path == self.source.path && self.own.iter().any(|own| span_contains(own, span))
    }
}
