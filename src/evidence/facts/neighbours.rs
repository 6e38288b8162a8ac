//! What lies one step from the evidence: the functions that it calls, its overrides, and what changes its values
//! after they are made.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::hints::Wording;
use super::mentions::Mention;
use super::{Collector, FactKind, Keeping, Purpose};
use crate::code::{Definition, Kind, Reference, Setting, SettingKind, Usage, is_static};
use crate::evidence::extract::{Subject, hash};
use crate::evidence::version::FileVersion;
use crate::model::Source;

const MAX_CALLEES: usize = 20;
/// About 20 lines of code.
const MAX_SHORT_TOKENS: usize = 150;
/// A method with more overrides, or more namesakes, is there to be overridden.
const MAX_OVERRIDES: usize = 20;
const MAX_NAMESAKES: usize = 200;
/// Each file that names a value has to be parsed to see whether it changes it.
const MAX_NAMING_FILES: usize = 12;

impl<'a> Collector<'_, 'a> {
    /// `hinted` are the names in hints that are behaviour, which a framework calls.
    pub(super) fn read_callees(&mut self, mentions: &[Mention], hinted: &BTreeSet<SmolStr>) {
        let mut kept = 0;
        for Mention { reference, meaning } in mentions {
            let name = reference.name.as_str();
            let mut callees = self.symbols(&meaning.definitions);
            callees.retain(|(source, it)| it.kind.is_callable() && !self.is_own(source, &it.span));
            let callees = self.with_bodies(callees);
            let counts = match self.purpose {
                Purpose::Compare(_) => self.is_recorded(FactKind::Callee, name),
                Purpose::Cite(words) => {
                    kept < MAX_CALLEES
                        && callees.iter().any(|&(source, callee)| {
                            (hinted.contains(name) || self.is_run(reference, callee))
                                && self.bears_on(words, source, callee)
                        })
                }
            };
            if !counts {
                continue;
            }
            kept += 1;
            let hashes = if callees.is_empty() {
                let namesakes = self.namesakes(name).into_iter();
                namesakes
                    .filter_map(|it| Some(hash([self.callee_hash(it)?])))
                    .collect()
            } else {
                let each: BTreeSet<String> = callees
                    .iter()
                    .filter_map(|&it| self.callee_hash(it))
                    .collect();
                vec![hash(each)]
            };
            let reason = format!("{name}, which it calls, changed");
            self.add(FactKind::Callee, name, hashes, Keeping::Kept, reason);
        }
    }

    /// Whether the evidence runs the function that it names, and does not only pass it on.
    fn is_run(&self, reference: &Reference, callee: &Definition) -> bool {
        let language = self.version.language;
        if reference.usage != Usage::Read
            || language.is_some_and(|it| it.calls_without_brackets() || it.is_property(callee))
        {
            return reference.usage != Usage::Type;
        }
        self.own.iter().any(|span| {
            let tokens = self.version.tokens_in(span.clone());
            let mut pairs = tokens.windows(2);
            pairs.any(|pair| {
                pair[0].text == reference.name && !matches!(&*pair[1].text, "," | ")" | ":")
            })
        })
    }

    /// A short function is part of what its caller does. Most changes to a long one are far from any statement
    /// about its caller, so that counts only if the statement has a word of its name, or a name from its code.
    fn bears_on(&mut self, words: &str, source: &Source, callee: &Definition) -> bool {
        let Some(version) = self.context.version(source) else {
            return false;
        };
        let mut tokens = version.tokens_in(callee.span.clone());
        tokens.retain(|token| !token.is_hint);
        let statement = Wording::of(words);
        tokens.len() <= MAX_SHORT_TOKENS
            || statement.speaks_of(callee.name())
            || tokens
                .iter()
                .any(|it| it.is_identifier() && statement.has_as_code(&it.text))
    }

    /// A prototype stands for the functions that it declares.
    fn with_bodies(
        &self,
        callees: Vec<(&'a Source, &'a Definition)>,
    ) -> Vec<(&'a Source, &'a Definition)> {
        let has_headers = self.version.language.is_some_and(|it| it.has_headers());
        if !has_headers || callees.is_empty() {
            return callees;
        }
        let (_, first) = callees[0];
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
        // A field stands for a property, which a subtype may define anew.
        let can_be_overridden = |it: &&Definition| match it.kind {
            Kind::Method => !it.is_declaration,
            Kind::Field => !self.is_first_edition(),
            _ => false,
        };
        let Some(method) = cited.filter(can_be_overridden) else {
            return;
        };
        let resolver = self.context.project.resolver();
        let namesakes = resolver.named(method.name());
        if !(2..=MAX_NAMESAKES).contains(&namesakes.len())
            || self.version.is_constructor_name(method.name())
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
            if other.kind == method.kind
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
            let mut changes = Vec::from_iter(version.settings_with(value.name()));
            changes.retain(|it| version.changes(it, value));
            if !self.is_first_edition() {
                changes.extend(version.entries_and_steps(value));
            }
            for setting in changes {
                if !self.is_own(source, &setting.span) {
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
        self.read_distant_assignments(home, value);
    }

    /// Those in other files, if all of the project shares the value. Each is a fact of its own, known by its code,
    /// so that its file may move.
    fn read_distant_assignments(&mut self, home: &Source, value: &Definition) {
        if value.kind != Kind::Constant && !is_static(value) {
            return;
        }
        let project = self.context.project;
        let resolver = project.resolver();
        let Some(id) = resolver.id_of(&home.path, value) else {
            return;
        };
        let value_names = [SmolStr::from(value.name())];
        let mut others: Vec<&Source> = resolver
            .paths_mentioning(&value_names)
            .filter(|path| **path != home.path && **path != self.source.path)
            .filter_map(|path| project.source(path.as_str()))
            .filter(|other| other.role == self.source.role)
            .take(MAX_NAMING_FILES + 1)
            .collect();
        if others.len() > MAX_NAMING_FILES {
            others.clear();
        }
        for other in others {
            let (Some(outline), Some(version)) = (other.outline(), self.context.version(other))
            else {
                continue;
            };
            for setting in version.settings_with(value.name()) {
                let lines = version.lines_of(&setting.span);
                let means_value = |it: &Reference| {
                    it.name == value.name() && resolver.named_targets(&other.path, it).contains(&id)
                };
                let is_in_test = version
                    .definition_at(setting.span.start)
                    .is_some_and(|it| it.is_test);
                if is_in_test
                    || !version.changes(setting, value)
                    || !outline.references_in(lines).iter().any(means_value)
                {
                    continue;
                }
                let code = version.plain_spans([setting.span.clone()]);
                let name = format!("{} {code}", value.qualified);
                let reason = format!("what {} assigns to {} changed", other.path, value.qualified);
                self.add(
                    FactKind::Assignment,
                    &name,
                    vec![code],
                    Keeping::Watched,
                    reason,
                );
            }
        }
    }
}

impl FileVersion {
    /// The settings that have `name` on their left.
    pub(super) fn settings_with<'s>(&'s self, name: &'s str) -> impl Iterator<Item = &'s Setting> {
        let settings = self.structure().map_or(&[][..], |it| &it.syntax.settings);
        let by_name = self.settings_by_name.get_or_init(|| {
            let mut by_name: FxHashMap<String, Vec<usize>> = FxHashMap::default();
            for (index, setting) in settings.iter().enumerate() {
                for part in &setting.path {
                    let indexes = by_name.entry(part.to_string()).or_default();
                    if indexes.last() != Some(&index) {
                        indexes.push(index);
                    }
                }
            }
            by_name
        });
        let indexes = by_name.get(name).into_iter().flatten();
        indexes.map(move |&index| &settings[index])
    }

    /// The innermost definition around an offset.
    pub fn definition_at(&self, offset: usize) -> Option<&Definition> {
        let definitions = self.definitions();
        let mut index = definitions
            .partition_point(|it| it.span.start <= offset)
            .checked_sub(1)?;
        while !definitions.get(index)?.span.contains(&offset) {
            index = definitions[index].parent? as usize;
        }
        definitions.get(index)
    }

    /// The changes to `value` that are `count++`, or that an outline takes for a definition: `LIMITS[n]=9`.
    fn entries_and_steps<'s>(&'s self, value: &'s Definition) -> Vec<&'s Setting> {
        let sets_entry = |setting: &&Setting| {
            let around = self.definition_at(setting.span.end - 1);
            let index = around.and_then(|it| it.name().strip_prefix(value.name()));
            index.is_some_and(|it| it.starts_with('['))
        };
        let steps = self.structure().map_or(&[][..], |it| &it.syntax.steps);
        let steps = steps
            .iter()
            .filter(|it| it.name() == value.name() && self.changes(it, value));
        self.settings_with(value.name())
            .filter(sets_entry)
            .chain(steps)
            .collect()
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
        matches!(
            setting.kind,
            SettingKind::Assignment | SettingKind::Mutation
        ) && setting.path.iter().take(2).any(|part| part == value.name())
            && !is_local
            && !makes_a_value
    }
}
