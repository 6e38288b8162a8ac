//! `ingest accept` and `reject`.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};

use super::{Proposal, ProposedFile, is_same_in, text_of, with_footnotes_of};
use crate::base::change::{Change, FileChange};
use crate::base::text::{list, one_line};
use crate::base::{Digest, RelPath};
use crate::compile::log;
use crate::ops::Draft;
use crate::ops::ingest::{Plan, canvas, sign};
use crate::page::Page;
use crate::page::merge::{self, OnConflict};
use crate::snapshot::Snapshot;

pub fn plan_accept(snapshot: &Snapshot, reference: &str, base: Option<&str>) -> Result<Plan> {
    let proposal = Proposal::require(snapshot, reference)?;
    let reference = &proposal.waiting.reference;
    let remedy = format!("read_page(\"{reference}\"), and pass its revision as `base`");
    let base = base
        .with_context(|| format!("accepting needs the diff and the evidence in sight: {remedy}"))?;
    let (documents, staged) = proposal.stage_documents(snapshot)?;
    ensure!(
        base.trim() == proposal.revision(&staged),
        "`base` is not the revision of {reference}, whose evidence may have changed since it was read: {remedy}"
    );

    let mut change = proposal.acceptance(snapshot, &staged, documents)?;
    sign::rewrite_new_entries(&snapshot.project, &mut change, |line, entry| {
        let mut lines = vec![line.to_owned()];
        if entry.verb == "Accepted" {
            lines.extend_from_slice(&proposal.log);
        }
        lines.join("\n")
    });
    Ok(Plan {
        accepted: sign::new_statements(&snapshot.project, &change),
        change,
        headline: Some(proposal.headline("Accepted")),
        is_note: true,
        ..Plan::default()
    })
}

pub fn plan_reject(snapshot: &Snapshot, reference: &str, reason: &str) -> Result<Plan> {
    let proposal = Proposal::require(snapshot, reference)?;
    let mut draft = proposal.closing(snapshot, "Rejected", reason)?;
    draft.start_with_notes_only();
    Ok(Plan {
        change: draft.with_upkeep()?.into_change()?,
        headline: Some(proposal.headline("Rejected")),
        is_note: true,
        ..Plan::default()
    })
}

impl Proposal {
    /// What it does to documents, and the project after that. Its pages cite the documents as it leaves them, so
    /// that is where they are checked and saved. Fails if one has changed meanwhile.
    pub(super) fn stage_documents(&self, snapshot: &Snapshot) -> Result<(Change, Snapshot)> {
        let mut change = Change::default();
        for file in &self.files {
            if snapshot.project.layout.is_page(&file.path) {
                continue;
            }
            let now = snapshot.store.read(&file.path)?;
            if now == file.after {
                continue;
            }
            ensure!(now == file.before, outdated(&file.path));
            let document = FileChange {
                before: now.map(Digest::of),
                after: file.after.clone(),
            };
            change.files.insert(file.path.clone(), document);
        }
        let mut staged = snapshot.clone();
        if !change.files.is_empty() {
            staged.stage(&change);
        }
        Ok((change, staged))
    }

    /// The whole change, from what `stage_documents` gave. Fails if it breaks a link that its writer did not see.
    pub(super) fn acceptance(
        &self,
        snapshot: &Snapshot,
        staged: &Snapshot,
        documents: Change,
    ) -> Result<Change> {
        let mut draft = self.closing(staged, "Accepted", "")?;
        for file in &self.files {
            if snapshot.project.layout.is_page(&file.path) {
                file.put_page(staged, &mut draft)?;
            }
        }
        let mut change = draft.with_upkeep()?.into_change()?;
        change.follow_with(documents);
        let dangling = left_dangling(snapshot, &change);
        let unseen: Vec<&RelPath> = dangling.difference(&self.dangling).collect();
        ensure!(
            unseen.is_empty(),
            "what it moves or removes has since been linked from {}: edit those links away, or reject it and have it written again",
            list(unseen, 8)
        );
        Ok(change)
    }

    /// Removes its files, and logs the decision.
    fn closing<'a>(
        &self,
        snapshot: &'a Snapshot,
        verb: &'static str,
        reason: &str,
    ) -> Result<Draft<'a>> {
        let reference = &self.waiting.reference;
        let mut draft = Draft::new(snapshot, format!("{} {reference}", verb.to_lowercase()));
        if self.is_note {
            draft.start_with_notes_only();
        }
        for path in &self.own_files {
            draft.remove_file(path)?;
        }
        let mut remark = self.waiting.description.clone();
        if !reason.trim().is_empty() {
            remark += &format!(". {}", one_line(reason));
        }
        draft.log_entry(log::Entry {
            verb,
            subject: reference.clone(),
            remark,
            finishes: Vec::new(),
        });
        Ok(draft)
    }

    fn headline(&self, verb: &str) -> String {
        let waiting = &self.waiting;
        format!("{verb} {}, {}.", waiting.reference, waiting.description)
    }
}

impl ProposedFile {
    /// What others have changed meanwhile stays. Fails if they changed the same passage.
    fn put_page(&self, snapshot: &Snapshot, draft: &mut Draft) -> Result<()> {
        let path = &self.path;
        let text = |bytes: &Option<Vec<u8>>| bytes.as_ref().map(|it| text_of(path, it)).transpose();
        let (before, after) = (text(&self.before)?, text(&self.after)?);
        let now = snapshot.project.pages.get(path).map(|file| &file.page.text);
        match (now, after) {
            (None, None) => {}
            (None, Some(after)) if before.is_none() => draft.put_page(path, after),
            (Some(now), None) if Some(now) == before.as_ref() => draft.remove_page(path),
            (Some(now), Some(after)) => {
                let (before, after) = with_present_footnotes(before, after, now);
                let merged = merge::three_way(before.as_deref(), now, &after, OnConflict::Mark);
                let merged = merged.filter(|merged| merged.conflicts == 0);
                draft.put_page(path, merged.with_context(|| outdated(path))?.text);
            }
            _ => bail!(outdated(path)),
        }
        Ok(())
    }
}

/// The pages and canvases that would still link to a page or a document that `change` takes away.
pub(super) fn left_dangling(snapshot: &Snapshot, change: &Change) -> BTreeSet<RelPath> {
    let layout = &snapshot.project.layout;
    let mut removed = Vec::new();
    for (path, file) in &change.files {
        if file.after.is_none() && (layout.is_page(path) || layout.is_document(path)) {
            removed.push(path);
        }
    }
    let mut dangling = BTreeSet::new();
    if removed.is_empty() {
        return dangling;
    }
    let mut after = snapshot.clone();
    after.stage(change);
    for path in removed {
        dangling.extend(canvas::showing(&after, path).into_iter().cloned());
        for from in snapshot.backlinks().linking_to(path) {
            let Some(file) = after.project.pages.get(from) else {
                continue;
            };
            for link in file.page.written_links() {
                let target = |at: &Snapshot| at.links().resolve(&at.project, from, link);
                // The file is still on the disk, so a link by its path still finds it.
                let is_lost = || target(&after).is_none_or(|found| found == *path);
                if target(snapshot).as_ref() == Some(path) && is_lost() {
                    dangling.insert(from.clone());
                }
            }
        }
    }
    dangling
}

/// Both sides of a draft, with the footnotes that it leaves alone as they are now. One that was repaired or
/// confirmed meanwhile would otherwise conflict with what the draft adds beside it.
fn with_present_footnotes(
    before: Option<String>,
    after: String,
    now: &str,
) -> (Option<String>, String) {
    let Some(before) = before else {
        return (None, after);
    };
    let [before, after, now] = [before, after, now.to_owned()].map(Page::parse);
    (
        Some(with_footnotes_of(&before, &now, |it| {
            is_same_in(&after, it)
        })),
        with_footnotes_of(&after, &now, |it| is_same_in(&before, it)),
    )
}

fn outdated(path: &RelPath) -> String {
    format!(
        "{path} has changed in the same place since this was written: reject it, and have it written again"
    )
}
