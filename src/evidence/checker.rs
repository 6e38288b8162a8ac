//! Checks pages, and remembers what it parsed and found for as long as that holds.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::extract::{Evidence, Version};
use super::locals::Local;
use super::locate::locate;
use super::{CheckedStatement, Citation, Status, Target};
use crate::base::{Digest, Lines, RelPath};
use crate::code::{Definition, Kind, Usage};
use crate::model::{Content, Generations, PageFile, Project, Role, Source};

/// Files whose tokens are kept at hand.
const KEPT_VERSIONS: usize = 48;
/// A constant may be computed from others, to this depth.
pub(super) const CONSTANT_DEPTH: usize = 4;
pub(super) const MOST_CONSTANTS: usize = 40;

#[derive(Default)]
pub struct Checker {
    versions: Mutex<VecDeque<(RelPath, Digest, Arc<Version>)>>,
    pages: Mutex<FxHashMap<RelPath, Checked>>,
}

struct Checked {
    page: Digest,
    generations: Generations,
    /// The files on which the result depends; `None` if it may depend on any.
    inputs: Option<Vec<(RelPath, Digest)>>,
    statements: Arc<[CheckedStatement]>,
}

/// One look at the project, which notes the files that it reads.
pub(super) struct Look<'a> {
    pub project: &'a Project,
    checker: &'a Checker,
    inputs: BTreeMap<RelPath, Digest>,
    /// It searched for evidence that was not at its address.
    pub has_searched: bool,
    /// It met something that can change while no source does.
    pub is_fleeting: bool,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Checker {
    pub(super) fn look<'a>(&'a self, project: &'a Project) -> Look<'a> {
        Look {
            project,
            checker: self,
            inputs: BTreeMap::new(),
            has_searched: false,
            is_fleeting: false,
        }
    }

    /// The page's cited statements, in order.
    pub fn check(&self, project: &Project, file: &PageFile) -> Arc<[CheckedStatement]> {
        if file.page.footnotes.is_empty() {
            return Arc::new([]);
        }
        let generations = project.generations;
        let is_unchanged = |(path, digest): &(RelPath, Digest)| {
            project
                .sources
                .get(path)
                .is_some_and(|it| it.digest == *digest)
        };
        if let Some(known) = locked(&self.pages)
            .get(&file.path)
            .filter(|it| it.page == file.digest)
            && known.generations.shape == generations.shape
            && (known.generations.sources == generations.sources
                || known
                    .inputs
                    .as_ref()
                    .is_some_and(|all| all.iter().all(is_unchanged)))
        {
            return known.statements.clone();
        }
        let mut look = self.look(project);
        let footnotes: FxHashMap<&str, &str> = file
            .page
            .footnotes
            .iter()
            .rev()
            .map(|it| (it.label.as_str(), it.content.as_str()))
            .collect();
        let statements =
            file.page
                .statements
                .iter()
                .enumerate()
                .filter_map(|(index, statement)| {
                    let cited = statement.marks.iter().filter_map(|mark| {
                        Some((
                            &mark.label,
                            Citation::read(footnotes.get(mark.label.as_str())?),
                        ))
                    });
                    let citations: Vec<_> = cited
                        .map(|(label, citation)| look.compare(label, citation, &statement.words))
                        .collect();
                    let status: Status = citations.iter().map(|it| it.status).max()?;
                    Some(CheckedStatement {
                        statement: index,
                        status,
                        citations,
                    })
                });
        let statements: Arc<[CheckedStatement]> = statements.collect();
        if !look.is_fleeting {
            let inputs = (!look.has_searched).then(|| look.inputs.into_iter().collect());
            locked(&self.pages).insert(
                file.path.clone(),
                Checked {
                    page: file.digest,
                    generations,
                    inputs,
                    statements: statements.clone(),
                },
            );
        }
        statements
    }

    /// When the evidence of a target in `source`, or a constant that it reads, was last modified.
    pub fn newest_input(&self, project: &Project, target: &Target, source: &Source) -> i64 {
        let mut look = self.look(project);
        if let (Target::Source { part, quote, .. }, Some(version)) = (target, look.version(source))
        {
            locate(&version, part, quote.as_deref())
                .iter_mut()
                .take(1)
                .for_each(|evidence| look.add_constants(source, evidence, |_| true));
        }
        look.inputs
            .keys()
            .filter_map(|path| project.sources.get(path))
            .map(|it| it.modified)
            .max()
            .unwrap_or(i64::MAX)
    }

    /// Forgets the pages that are gone.
    pub fn prune(&self, project: &Project) {
        locked(&self.pages).retain(|path, _| project.pages.contains_key(path));
    }
}

impl Look<'_> {
    pub fn version(&mut self, source: &Source) -> Option<Arc<Version>> {
        self.inputs.insert(source.path.clone(), source.digest);
        let mut versions = locked(&self.checker.versions);
        let known = versions
            .iter()
            .position(|(path, digest, _)| *digest == source.digest && *path == source.path);
        let entry = known.and_then(|at| versions.remove(at)).or_else(|| {
            let code = if let Content::Code(language, outline) = &source.content {
                Some((*language, outline.clone()))
            } else {
                None
            };
            Some((
                source.path.clone(),
                source.digest,
                Arc::new(Version::new(
                    self.project.text(source)?,
                    code,
                    is_prose(&source.path, source.role),
                )),
            ))
        });
        self.is_fleeting |= entry.is_none();
        let version = entry.as_ref()?.2.clone();
        versions.extend(entry);
        if versions.len() > KEPT_VERSIONS {
            versions.pop_front();
        }
        Some(version)
    }

    /// Keeps the methods among the evidence's parts that count, and adds the values of the constants that it and
    /// they read. One that only a type hint has must count too.
    pub fn add_constants(
        &mut self,
        source: &Source,
        evidence: &mut Evidence,
        counts: impl Fn(&str) -> bool,
    ) {
        let (project, Some(outline)) = (self.project, source.outline()) else {
            return;
        };
        let named = outline.definitions.iter().filter(|it| {
            it.kind == Kind::Method
                && counts(it.name())
                && evidence.parts.iter().any(|(name, _)| name == it.name())
        });
        let own_lines = evidence
            .reading
            .iter()
            .copied()
            .chain(named.map(|it| it.lines));
        let mut pending: VecDeque<(&Source, Lines, usize, Option<&Local>)> =
            own_lines.map(|lines| (source, lines, 0, None)).collect();
        let locals = self
            .version(source)
            .map(|version| evidence.locals(&version))
            .unwrap_or_default();
        // They come last, since the order in which constants of one name are met is part of a record.
        let mut local_lines = locals.iter().flat_map(|it| {
            it.lines
                .iter()
                .map(move |&lines| (source, lines, 1, Some(it)))
        });
        let (mut seen, mut overridings) = (BTreeSet::new(), BTreeMap::new());
        let mut values: BTreeMap<String, Vec<String>> = BTreeMap::new();
        while let Some((reader, lines, depth, local)) = pending
            .pop_front()
            .or_else(|| local_lines.next())
            .filter(|_| values.len() < MOST_CONSTANTS)
        {
            for reference in reader
                .outline()
                .map_or(&[][..], |it| it.references_in(lines))
                .iter()
                .filter(|it| it.usage != Usage::Decorator)
                .filter(|it| {
                    local.is_none_or(|local| local.reads.iter().any(|name| *name == it.name))
                })
                .filter(|it| {
                    depth > 0 || !evidence.only_hinted.contains(&it.name) || counts(&it.name)
                })
            {
                let targets = project.resolver().targets(&reader.path, reference);
                let found: Vec<(&RelPath, &Definition)> = targets
                    .iter()
                    .map(|&place| project.resolver().at(place))
                    .filter(|(_, it)| it.is_value())
                    .collect();
                for group in found.chunk_by(|a, b| a.0 == b.0) {
                    let Some((holder, version)) = project
                        .sources
                        .get(group[0].0)
                        .and_then(|it| Some((it, self.version(it)?)))
                    else {
                        continue;
                    };
                    let definitions: Vec<&Definition> = group.iter().map(|(_, it)| *it).collect();
                    let (value, known) = (
                        version.value(&definitions),
                        values.entry(definitions[0].name().to_owned()).or_default(),
                    );
                    let place = (group[0].0, &definitions[0].qualified);
                    if reference.receiver == "self" {
                        overridings.entry(place).or_insert_with(|| {
                            (
                                definitions[0].name().to_owned(),
                                version.overriding(definitions[0]),
                            )
                        });
                    }
                    if seen.insert(place) {
                        // Constants of one name are told apart, or swapping their values would go unseen.
                        let value = if known.is_empty() {
                            value
                        } else {
                            Digest::of_parts([place.1.as_str(), &value]).short(12)
                        };
                        known.push(value);
                        pending.extend(
                            definitions
                                .iter()
                                .filter(|_| depth < CONSTANT_DEPTH)
                                .map(|it| (&**holder, it.lines, depth + 1, None)),
                        );
                    }
                }
            }
        }
        evidence.parts.retain(|(name, _)| counts(name));
        evidence.parts.extend(
            values
                .into_iter()
                .flat_map(|(name, all)| all.into_iter().map(move |value| (name.clone(), value))),
        );
        evidence.parts.extend(
            locals
                .iter()
                .map(|it| (it.name.clone(), it.value.clone()))
                .chain(overridings.into_values()),
        );
        evidence.parts.dedup();
    }
}

pub(super) fn is_prose(path: &RelPath, role: Role) -> bool {
    matches!(role, Role::Document | Role::Docs) || matches!(path.extension(), "md" | "rst" | "txt")
}
