//! What lies one step from the evidence: the functions that it calls, its overrides, and what changes its values
//! after they are made.

use std::collections::BTreeSet;

use super::mentions::Mention;
use super::{Collector, FactKind, Keeping};
use crate::code::{Definition, Kind, Setting, SettingKind, Usage};
use crate::evidence::extract::{Subject, hash};
use crate::evidence::version::FileVersion;
use crate::model::Source;

const MAX_CALLEES: usize = 20;
/// A method with more overrides, or more namesakes, is there to be overridden.
const MAX_OVERRIDES: usize = 20;
const MAX_NAMESAKES: usize = 200;

impl<'a> Collector<'_, 'a> {
    pub(super) fn read_callees(&mut self, mentions: &[Mention]) {
        let mut kept = 0;
        for mention in mentions {
            let name = mention.reference.name.as_str();
            let is_recorded = self.is_recorded(FactKind::Callee, name);
            if kept >= MAX_CALLEES && !is_recorded {
                continue;
            }
            let reason = format!("{name}, which it calls, changed");
            let mut callees = self.symbols(&mention.meaning.definitions);
            callees.retain(|(source, it)| it.kind.is_callable() && !self.is_own(source, &it.span));
            let bodies = self.with_bodies(callees);
            let hashes: BTreeSet<String> = bodies
                .iter()
                .filter_map(|&it| self.callee_hash(it))
                .collect();
            if !hashes.is_empty() && mention.reference.usage != Usage::Type {
                kept += 1;
                self.add(
                    FactKind::Callee,
                    name,
                    vec![hash(hashes)],
                    Keeping::Kept,
                    reason,
                );
            } else if is_recorded {
                let namesakes = self.namesakes(name).into_iter();
                let hashes = namesakes
                    .filter_map(|it| Some(hash([self.callee_hash(it)?])))
                    .collect();
                self.add(FactKind::Callee, name, hashes, Keeping::Spare, reason);
            }
        }
    }

    /// A prototype stands for the functions that it declares.
    fn with_bodies(
        &self,
        callees: Vec<(&'a Source, &'a Definition)>,
    ) -> Vec<(&'a Source, &'a Definition)> {
        let has_headers = self.version.language.is_some_and(|it| it.has_headers());
        let Some(&(_, first)) = callees.first().filter(|_| has_headers) else {
            return callees;
        };
        let mut bodies = callees.clone();
        bodies.retain(|(_, it)| !it.is_declaration);
        if bodies.is_empty() {
            bodies = self.namesakes(first.name());
            bodies.retain(|(_, it)| it.qualified == first.qualified && it.kind.is_callable());
        }
        bodies
    }

    fn callee_hash(&mut self, (source, callee): (&Source, &Definition)) -> Option<String> {
        self.context
            .version(source)?
            .plain_symbol(&callee.qualified)
    }

    pub(super) fn read_overrides(&mut self) {
        let cited = match self.evidence.subject {
            Subject::Symbol(_) => self.cited_definitions().pop(),
            Subject::Code { .. } | Subject::Lines => self.enclosing().pop(),
            _ => None,
        };
        let Some(method) = cited.filter(|it| it.kind == Kind::Method && !it.is_declaration) else {
            return;
        };
        let resolver = self.context.project.resolver();
        let namesakes = resolver.named(method.name());
        if !(2..=MAX_NAMESAKES).contains(&namesakes.len())
            || self.version.is_constructor(method.name())
        {
            return;
        }
        let id = resolver.id_of(&self.source.path, method);
        let Some(base) = id.and_then(|id| self.session.owner_type(id)) else {
            return;
        };
        let mut overrides = BTreeSet::new();
        for &id in namesakes {
            let Some((source, other)) = self.symbol(id) else {
                continue;
            };
            if other.kind == Kind::Method
                && source.role == self.source.role
                && other.is_test == method.is_test
                && let Some(owner) = self.session.owner_type(id)
                && owner != base
                && self.session.ancestors(owner).contains(&base)
            {
                // Read, so that a change to that file is known to bear on this check.
                self.context
                    .inputs
                    .insert(source.path.clone(), source.digest);
                overrides.insert(other.qualified.as_str());
            }
        }
        if overrides.len() > MAX_OVERRIDES {
            return;
        }
        for name in overrides {
            let reason = format!("{name} now overrides it");
            self.add(
                FactKind::Override,
                name,
                vec![hash([name])],
                Keeping::Watched,
                reason,
            );
        }
    }

    /// The statements, in its own file and in that of the evidence, that change a value after it is made.
    pub(super) fn read_assignments(&mut self, home: &'a Source, value: &Definition) {
        let mut sources = vec![home];
        if self.source.path != home.path {
            sources.push(self.source);
        }
        let mut hashes = BTreeSet::new();
        for source in sources {
            let Some(version) = self.context.version(source) else {
                continue;
            };
            for setting in version.settings_with(value.name()) {
                if version.changes(setting, value) && !self.is_own(source, &setting.span) {
                    hashes.insert(version.plain_spans([setting.span.clone()]));
                }
            }
        }
        let name = value.qualified.as_str();
        let reason = format!("what is later assigned to {name} changed");
        let keeping = if hashes.is_empty() {
            Keeping::Spare
        } else {
            Keeping::Watched
        };
        self.add(
            FactKind::Assignment,
            name,
            vec![hash(hashes)],
            keeping,
            reason,
        );
    }
}

impl FileVersion {
    /// The settings that have `name` on their left.
    pub(super) fn settings_with<'s>(&'s self, name: &'s str) -> impl Iterator<Item = &'s Setting> {
        let settings = self.structure().map_or(&[][..], |it| &it.syntax.settings);
        settings
            .iter()
            .filter(move |it| it.path.iter().any(|part| part == name))
    }

    /// The innermost definition around an offset.
    pub(super) fn definition_at(&self, offset: usize) -> Option<&Definition> {
        let definitions = self.definitions();
        let mut index = definitions
            .partition_point(|it| it.span.start <= offset)
            .checked_sub(1)?;
        while !definitions.get(index)?.span.contains(&offset) {
            index = definitions[index].parent? as usize;
        }
        definitions.get(index)
    }

    /// Whether a setting that names `value` changes it, and neither makes it nor concerns a local of its name.
    fn changes(&self, setting: &Setting, value: &Definition) -> bool {
        let left = setting.span.start
            ..setting
                .value
                .start
                .max(setting.span.start + value.name().len() + 1);
        let is_local = self.structure().is_some_and(|structure| {
            let mut locals = structure.syntax.variables.locals_in(&left);
            locals.any(|place| self.text.get(place) == Some(value.name()))
        });
        let around = self.definition_at(setting.span.end - 1);
        let makes_a_value =
            around.is_some_and(|it| matches!(it.kind, Kind::Constant | Kind::Field));
        setting.kind != SettingKind::Entry
            && setting.path.iter().take(2).any(|part| part == value.name())
            && !is_local
            && !makes_a_value
    }
}
