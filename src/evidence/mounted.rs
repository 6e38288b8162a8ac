//! Citations of another project's files, such as `@api/src/auth.py#login`. They are made and checked in that
//! project, as its own would be.

use anyhow::{Context, Result};

use super::cite::Cited;
use super::context::CheckContext;
use super::{Check, Checker, Citation, Fate, Target};
use crate::base::RelPath;
use crate::model::{Project, SharedProject, mounted_path, split_mount};

/// A target as the mounted project would name it.
struct InMount<'t> {
    name: &'t str,
    /// `None` if it is not mounted here.
    project: Option<SharedProject>,
    target: Target,
}

impl<'t> InMount<'t> {
    fn of(project: &Project, target: &'t Target) -> Option<Self> {
        let (name, rest) = split_mount(target.path()?.as_str())?;
        Some(Self {
            name,
            project: project.mounts.project(name),
            target: target.with_path(RelPath::parse(rest).ok()?),
        })
    }

    /// For a target that no record says to be a mount's. The project may have a folder of that name itself.
    fn of_typed(project: &Project, target: &'t Target) -> Option<Self> {
        if project.sources.contains_key(target.path()?) {
            return None;
        }
        Self::of(project, target).filter(|mount| mount.project.is_some())
    }

    fn of_citation(project: &Project, citation: &'t Citation) -> Option<Self> {
        if citation.is_mounted {
            Self::of(project, &citation.target)
        } else if citation.record.is_none() {
            Self::of_typed(project, &citation.target)
        } else {
            None
        }
    }

    fn project(&self) -> Option<&Project> {
        Some(self.project.as_deref()?.as_ref())
    }

    fn inside(&self, citation: &Citation) -> Citation {
        Citation {
            target: self.target.clone(),
            is_mounted: false,
            ..citation.clone()
        }
    }

    fn outside(&self, target: &Target) -> Target {
        match target.path() {
            Some(path) => target.with_path(mounted_path(self.name, path)),
            None => target.clone(),
        }
    }
}

impl Checker {
    /// `None` if the target is in no mount.
    pub(super) fn cite_mounted(
        &self,
        project: &Project,
        target: &Target,
        words: &str,
    ) -> Option<Result<Cited>> {
        let mount = InMount::of_typed(project, target)?;
        let cited = self.cite(mount.project()?, &mount.target, words, "");
        let cited = cited.with_context(|| format!("in @{}", mount.name));
        Some(cited.map(|mut cited| {
            cited.citation.target = mount.outside(&cited.citation.target);
            cited.citation.is_mounted = true;
            cited.narrower = cited.narrower.map(|it| mount.outside(&it));
            cited.warning = cited
                .warning
                .map(|warning| format!("in @{}, {warning}", mount.name));
            cited
        }))
    }

    pub(super) fn fate_mounted(
        &self,
        project: &Project,
        check: &Check,
        words: &str,
    ) -> Option<Fate> {
        let mount = InMount::of_citation(project, &check.citation)?;
        let project = mount.project()?;
        let citation = mount.inside(&check.citation);
        let inside = self.context(project).compare(&check.label, citation, words);
        let mut fate = self.fate(project, &inside, words);
        if let Some(now) = &mut fate.now
            && let Ok(target) = Target::parse(&now.address)
        {
            now.address = mount.outside(&target).address();
        }
        Some(fate)
    }
}

impl CheckContext<'_> {
    /// `None` if the citation is of no mount.
    pub(super) fn compare_mounted(
        &mut self,
        label: &str,
        citation: &Citation,
        words: &str,
    ) -> Option<Check> {
        let mount = InMount::of_citation(self.project, citation)?;
        // A mount changes while no source of this project does.
        self.is_cacheable = false;
        let citation = Citation {
            is_mounted: true,
            ..citation.clone()
        };
        let name = mount.name;
        let Some(project) = mount.project() else {
            let as_note = Citation::new(Target::Note(citation.shown()), None);
            return Some(Check {
                reason: Some(format!("@{name} is not mounted")),
                citation,
                ..self.compare(label, as_note, words)
            });
        };
        let check = self
            .for_project(project)
            .compare(label, mount.inside(&citation), words);
        Some(Check {
            reason: check.reason.map(|reason| format!("in @{name}, {reason}")),
            // The reason now names the mount too.
            blames_own_text: false,
            now: check.now.map(|now| mount.outside(&now)),
            namesake: check.namesake.map(|it| mount.outside(&it)),
            citation,
            ..check
        })
    }
}
