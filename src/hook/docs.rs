//! The lines of docs that an agent's edits make false.
//!
//! Drift is measured from the last commit, so the user's own uncommitted changes have their share in it. Each
//! suspect in a file therefore counts only the first time that it is seen, and only if that is after an edit.

use std::collections::BTreeSet;

use anyhow::Result;

use super::conversation::Conversation;
use super::project::Project;
use crate::base::{Digest, RelPath};
use crate::drift::{self, Drift, Suspect};
use crate::model::{ObjectId, Past};
use crate::ops::hook_text;
use crate::source::{GitPast, fingerprint};

/// A search that shows more files is no preparation for an edit.
const MAX_READ_FILES: usize = 5;

/// What a file has lost by the time that the agent reads it is not the agent's doing.
pub fn note_read(paths: &[&RelPath], project: &Project, conversation: &mut Conversation) {
    if paths.len() <= MAX_READ_FILES
        && let Some(head) = Head::of(project)
    {
        for path in paths {
            head.new_suspects(path, project, conversation);
        }
    }
}

/// What this edit made false. The conversation keeps it for the stop.
pub fn made_stale(
    edited: &[RelPath],
    project: &Project,
    conversation: &mut Conversation,
) -> Result<Vec<Drift>> {
    let Some(head) = Head::of(project) else {
        return Ok(Vec::new());
    };
    let mut suspects = Vec::new();
    for path in edited {
        let found = head.new_suspects(path, project, conversation);
        suspects.extend(found.into_iter().map(|suspect| (path, suspect)));
    }
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    let subjects = project.subjects_of_docs()?;
    suspects.retain(|(_, suspect)| subjects.may_include(suspect));
    if suspects.is_empty() {
        return Ok(Vec::new());
    }

    let mut found = since(head.commit, project)?;
    found.retain(|drift| {
        let mut suspects = suspects.iter();
        suspects.any(|(path, suspect)| {
            let is_source = drift.source.is_within(path) || path.is_within(&drift.source);
            is_source && suspect.explains(drift)
        })
    });
    for drift in &found {
        conversation.add_stale_doc(head.commit, id(drift));
    }
    Ok(found)
}

/// Those of `ids` that are still false. They are measured from the commit of their edit, since the agent may have
/// committed since.
pub fn left_stale(base: ObjectId, ids: &BTreeSet<Digest>, project: &Project) -> Result<Vec<Drift>> {
    let mut found = since(base, project)?;
    found.retain(|drift| ids.contains(&id(drift)));
    Ok(found)
}

pub fn lines(found: &[Drift], project: &Project) -> Result<Vec<String>> {
    if found.is_empty() {
        return Ok(Vec::new());
    }
    Ok(hook_text::doc_lines(&project.snapshot()?.project, found))
}

/// It stays the same when the lines of the doc shift.
fn id(drift: &Drift) -> Digest {
    Digest::of_parts([drift.path.as_str(), &drift.name])
}

fn since(base: ObjectId, project: &Project) -> Result<Vec<Drift>> {
    let snapshot = project.snapshot()?;
    Ok(snapshot.drift.since(&snapshot.project, &base.to_string()))
}

struct Head {
    past: GitPast,
    commit: ObjectId,
}

impl Head {
    /// `None` where nothing is committed, or the project has turned the rule off.
    fn of(project: &Project) -> Option<Self> {
        if !drift::is_enabled(&project.layout) {
            return None;
        }
        let past = GitPast::new(&project.root, None, false);
        let commit = past.resolve("HEAD")?;
        Some(Self { past, commit })
    }

    fn new_suspects(
        &self,
        path: &RelPath,
        project: &Project,
        conversation: &mut Conversation,
    ) -> Vec<Suspect> {
        let mut suspects = self
            .suspects(path, project, conversation)
            .unwrap_or_default();
        suspects.retain(|suspect| conversation.notice(suspect.id(path)));
        suspects
    }

    /// `None` also for a version of the file that the conversation has had before.
    fn suspects(
        &self,
        path: &RelPath,
        project: &Project,
        conversation: &mut Conversation,
    ) -> Option<Vec<Suspect>> {
        let committed = self.past.object_at(self.commit, path)?;
        if path.under(&project.root).symlink_metadata().is_err() {
            return Some(vec![Suspect::Path]);
        }
        if !Suspect::can_be_in(path) {
            return None;
        }
        let old = self.past.read(committed)?;
        let new = fingerprint::with_text(&project.root, path)?;
        let version = Digest::of_parts([path.as_str().as_bytes(), new.digest.as_ref()]);
        (new.digest != old.digest && conversation.notice(version))
            .then(|| Suspect::all(path, &old.text, &new.text, &*project.memo))
    }
}
