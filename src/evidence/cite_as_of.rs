//! Records evidence as it was in an earlier commit, for a footnote that was typed by hand then.

use super::cite::is_relevant;
use super::context::CheckContext;
use super::extract::Evidence;
use super::follow::MAX_CANDIDATES;
use super::locate::{locate_first, resolve_part};
use super::record::RecordedDependency;
use super::target::SourceTarget;
use super::version::FileVersion;
use super::{Checker, Citation, Record, Target};
use crate::model::Project;

impl Checker {
    /// Cites `target` as it was in `commit`. `None` if any of the evidence cannot be found there.
    pub fn cite_as_of(
        &self,
        project: &Project,
        target: &Target,
        words: &str,
        commit: &str,
    ) -> Option<Citation> {
        if self.is_as_it_was(project, target, commit) {
            return Some(self.cite(project, target, words, "").ok()?.citation);
        }
        // Names are resolved only in the working tree, so the users of that day are not known.
        if target.is_uses() {
            return None;
        }
        let source_target = target.as_source()?;
        let version = FileVersion::at_commit(project, source_target.path, commit)?;
        let mut evidence = locate_typed(&version, source_target)?;
        evidence
            .dependencies
            .retain(|method| is_relevant(&version, words, &method.name));
        for local in evidence.local_constants(&version) {
            evidence.dependencies.push(local.to_dependency());
        }
        let mut record = Record::of_evidence(&evidence, words);

        // Names are resolved only in the working tree. So today's record says which constants are
        // read, and the commit says what their values were.
        if let Ok(cited) = self.cite(project, target, words, "")
            && let Some(current_record) = cited.citation.record
        {
            record.had_duplicate = current_record.had_duplicate;
            let mut context = self.context(project);
            for constant in &current_record.dependencies {
                let mut known = evidence.dependencies.iter();
                if !known.any(|dependency| constant.has_name(&dependency.name)) {
                    let former = context.constant_as_of(constant, source_target, commit)?;
                    record.dependencies.push(former);
                }
            }
        }
        Some(Citation::new(target.clone(), Some(record)))
    }

    /// Whether every file that the evidence rests on is as in `commit`. Only then are its facts known.
    fn is_as_it_was(&self, project: &Project, target: &Target, commit: &str) -> bool {
        if target.is_uses() {
            return false;
        }
        let Some(source) = target.path().and_then(|path| project.source(path.as_str())) else {
            return false;
        };
        self.inputs_of(project, target, source)
            .into_iter()
            .all(|input| {
                let former = FileVersion::at_commit(project, &input.path, commit);
                former.is_some_and(|former| Some(former.text) == project.text(input))
            })
    }
}

/// The evidence of a target as it was typed, perhaps with a symbol's bare name.
fn locate_typed(version: &FileVersion, target: SourceTarget) -> Option<Evidence> {
    let part = resolve_part(version, target.path, target.part).ok()?;
    locate_first(version, &part, target.quote)
}

impl CheckContext<'_> {
    /// Takes a constant that `target` reads, as recorded today, and records it as of `commit`.
    fn constant_as_of(
        &mut self,
        recorded: &RecordedDependency,
        target: SourceTarget,
        commit: &str,
    ) -> Option<RecordedDependency> {
        // A record has only hashes, so the constant's name comes from the evidence.
        let project = self.project;
        let source = project.source(target.path.as_str())?;
        let version = self.version(source)?;
        let mut evidence = locate_typed(&version, target)?;
        self.add_constants(source, &mut evidence, |_| false);
        let mut dependencies = evidence.dependencies.iter();
        let current = dependencies.find(|dependency| recorded.matches(dependency))?;

        let resolver = project.resolver();
        for &place in resolver.named(&current.name).iter().take(MAX_CANDIDATES) {
            let (path, constant) = resolver.at(place);
            let Some(version) = self.version_at(path) else {
                continue;
            };
            let value_in = |version: &FileVersion| {
                version.value_hash(&version.definitions_named(&constant.qualified))
            };
            let former_hash = if value_in(&version) == current.hash {
                FileVersion::at_commit(project, path, commit).map(|former| value_in(&former))
            } else if path == target.path && version.overrides_of(constant).hash == current.hash {
                FileVersion::at_commit(project, path, commit)
                    .map(|former| former.overrides_of(constant).hash)
            } else {
                None
            };
            if let Some(hash) = former_hash {
                return Some(RecordedDependency::new(&current.name, &hash));
            }
        }
        None
    }
}
