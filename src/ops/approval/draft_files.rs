//! A draft on the disk: `draft.json`, and for its first file `1.before` and `1.after`, and so on.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::decide::left_dangling;
use super::{DRAFT_PREFIX, LIST, Proposal, ProposedFile, Waiting, is_same_in, with_footnotes_of};
use crate::authoring;
use crate::base::change::{Change, FileChange};
use crate::base::text::{clip, one_line};
use crate::base::{Digest, RelPath, encoding};
use crate::compile::authors;
use crate::model::{Layout, Project};
use crate::ops::Actor;
use crate::ops::ingest::{Plan, canvas, sign};
use crate::page::Page;
use crate::snapshot::Snapshot;

/// The scanner passes over names that start like this.
const FOLDER: &str = ".wikic-drafts";
const HEAD: &str = "draft.json";
/// Each is read at every query.
const MAX_WAITING: usize = 500;
const MAX_SEARCHED_STATEMENTS: usize = 100;

/// What is known of a draft without reading its texts.
#[derive(Serialize, Deserialize)]
pub(super) struct Head {
    #[serde(skip)]
    id: String,
    pub person: String,
    /// When it was written, in RFC 3339.
    time: String,
    summary: String,
    is_note: bool,
    log: Vec<String>,
    /// The words that it brings.
    pub statements: Vec<String>,
    files: Vec<RelPath>,
    /// Those whose links its writer chose to break.
    #[serde(default)]
    dangling: BTreeSet<RelPath>,
}

pub(super) fn ids(snapshot: &Snapshot) -> Vec<String> {
    snapshot.store.names_in(&folder(&snapshot.project.layout))
}

fn folder(layout: &Layout) -> RelPath {
    layout.wiki.child(FOLDER)
}

impl Head {
    /// Oldest first.
    pub fn all(snapshot: &Snapshot) -> Vec<Self> {
        let ids = ids(snapshot);
        let mut heads = Vec::from_iter(ids.iter().filter_map(|id| Self::read(snapshot, id).ok()));
        heads.sort_by(|a, b| a.time.cmp(&b.time));
        heads
    }

    fn read(snapshot: &Snapshot, id: &str) -> Result<Self> {
        let gone = || {
            format!(
                "there is no {DRAFT_PREFIX}{}, so it may have been decided: read_page(\"{LIST}\") lists those that wait",
                clip(id, 40)
            )
        };
        ensure!(id.chars().all(|c| c.is_ascii_hexdigit()), gone());
        let path = folder(&snapshot.project.layout).child(id).child(HEAD);
        let bytes = snapshot.store.read(&path)?.with_context(gone)?;
        let mut head: Self = serde_json::from_slice(&bytes)
            .with_context(|| format!("{path} is damaged: restore it, or remove its folder"))?;
        head.id = id.to_owned();
        Ok(head)
    }

    pub fn waiting(&self) -> Waiting {
        let day = self.time.get(..10).unwrap_or_default();
        Waiting {
            reference: format!("{DRAFT_PREFIX}{}", self.id),
            description: one_line(&format!(
                "a DRAFT by {}, {day}: {}",
                self.person, self.summary
            )),
            files: self.files.clone(),
        }
    }
}

pub(super) fn load(snapshot: &Snapshot, id: &str) -> Result<Proposal> {
    let head = Head::read(snapshot, id)?;
    let layout = &snapshot.project.layout;
    let own_folder = folder(layout).child(id);
    let mut files = Vec::new();
    for (number, path) in (1_usize..).zip(&head.files) {
        // A draft may have come through git, from anyone.
        ensure!(
            layout.is_page(path) || layout.is_document(path) || canvas::is_canvas(layout, path),
            "{own_folder} would change {path}, which is no page, document or canvas: remove that folder"
        );
        let read = |side: &str| {
            let name = format!("{number}.{side}");
            snapshot.store.read(&own_folder.child(&name))
        };
        files.push(ProposedFile {
            path: path.clone(),
            before: read("before")?,
            after: read("after")?,
        });
    }
    let names = snapshot.store.names_in(&own_folder);
    Ok(Proposal {
        waiting: head.waiting(),
        files,
        log: head.log.iter().map(|line| one_line(line)).collect(),
        is_note: head.is_note,
        dangling: head.dangling,
        own_files: names.iter().map(|name| own_folder.child(name)).collect(),
    })
}

/// A draft ends by a decision, which the log records.
pub fn ensure_no_draft_is_undone(layout: &Layout, undo: &Change) -> Result<()> {
    let drafts = folder(layout);
    for (path, file) in &undo.files {
        if file.after.is_none() && path.is_within(&drafts) {
            bail!(
                "the last change is {DRAFT_PREFIX}{}, which waits for approval, so nothing was undone: `reject` it, or revert an earlier change with `edit` or `write`",
                path.folder().name()
            );
        }
    }
    Ok(())
}

/// The plan that saves what `plan` would do as a draft, and changes nothing else.
pub fn hold(snapshot: &Snapshot, mut plan: Plan, actor: Actor) -> Result<Plan> {
    if plan.change.files.is_empty() {
        return Ok(plan);
    }
    ensure!(
        ids(snapshot).len() < MAX_WAITING,
        "{MAX_WAITING} drafts are waiting, which is the limit, so nothing was saved: ask an approver to decide some"
    );
    let project = &snapshot.project;
    let mut head = Head {
        id: String::new(),
        person: authors::plain_name(actor.person.unwrap_or_default()),
        time: jiff::Timestamp::now().to_string(),
        summary: plan.change.summary.clone(),
        is_note: plan.is_note,
        log: Vec::new(),
        statements: sign::new_statements(project, &plan.change),
        files: Vec::new(),
        dangling: left_dangling(snapshot, &plan.change),
    };
    head.statements.truncate(MAX_SEARCHED_STATEMENTS);
    sign::rewrite_new_entries(project, &mut plan.change, |line, entry| {
        if entry.is_signed() {
            head.log.push(line.to_owned());
        }
        line.to_owned()
    });

    let mut contents = Vec::new();
    for (path, file) in std::mem::take(&mut plan.change.files) {
        if is_writers_own(project, &path, &file) {
            let number = head.files.len() + 1;
            let before = snapshot.store.read(&path)?;
            contents.extend(before.map(|bytes| (format!("{number}.before"), bytes)));
            let after = file
                .after
                .map(|bytes| with_saved_block(project, &path, bytes))
                .map(|bytes| without_repairs(snapshot, &path, bytes));
            contents.extend(after.map(|bytes| (format!("{number}.after"), bytes)));
            head.files.push(path);
        }
    }
    let texts = contents.iter().map(|(_, bytes)| bytes.as_slice());
    let entries = head.log.iter().map(|line| line.as_bytes());
    head.id = Digest::of_parts(texts.chain(entries)).short(8);
    contents.push((HEAD.to_owned(), serde_json::to_vec_pretty(&head)?));

    let reference = head.waiting().reference;
    let mut change = Change {
        summary: format!("drafted {reference}"),
        ..Change::default()
    };
    // The same call again makes no second draft.
    if Head::read(snapshot, &head.id).is_err() {
        let own_folder = folder(&project.layout).child(&head.id);
        for (name, bytes) in contents {
            let file = FileChange {
                before: None,
                after: Some(bytes),
            };
            change.files.insert(own_folder.child(&name), file);
        }
    }
    Ok(Plan {
        change,
        headline: Some(format!(
            "Saved as a DRAFT, {reference}: {}. The wiki and its tasks stay as they are until an approver accepts it.",
            head.summary
        )),
        notices: plan.notices,
        skipped: plan.skipped,
        failed: plan.failed,
        is_note: true,
        ..Plan::default()
    })
}

/// A write also recompiles its page. That is not the writer's doing, and would only conflict with the next sync.
fn with_saved_block(project: &Project, path: &RelPath, bytes: Vec<u8>) -> Vec<u8> {
    let restored = || {
        let saved = &project.pages.get(path)?.page;
        let saved_block = &saved.text[saved.block.as_ref()?.span.clone()];
        let mut page = Page::parse(encoding::decode(&bytes)?);
        page.text.replace_range(page.block?.span, saved_block);
        Some(page.text.into_bytes())
    };
    restored().unwrap_or(bytes)
}

/// A write also follows the evidence that has moved. Two drafts that both did would conflict, and accepting one does it anew.
fn without_repairs(snapshot: &Snapshot, path: &RelPath, bytes: Vec<u8>) -> Vec<u8> {
    let restored = || {
        let saved = snapshot.project.pages.get(path)?;
        let repaired = Page::parse(authoring::repair_citations(snapshot, saved)?);
        let page = Page::parse(encoding::decode(&bytes)?);
        let text = with_footnotes_of(&page, &saved.page, |it| is_same_in(&repaired, it));
        Some(text.into_bytes())
    };
    restored().unwrap_or(bytes)
}

/// Whether a file's change is more than the upkeep that accepting the draft will do anew.
fn is_writers_own(project: &Project, path: &RelPath, file: &FileChange) -> bool {
    let layout = &project.layout;
    if !layout.is_page(path) {
        return layout.is_document(path) || canvas::is_canvas(layout, path);
    }
    let is_log = path.as_str().eq_ignore_ascii_case(layout.log().as_str());
    let old = project.pages.get(path).map(|old| &old.page);
    let new = file.after.as_deref().and_then(encoding::decode);
    let written = |page: &Page| page.written_in(0..page.text.len());
    match (old, new.map(Page::parse)) {
        _ if is_log => false,
        (Some(old), Some(new)) => written(old) != written(&new),
        (None, Some(new)) if layout.is_reserved(path) => {
            *path != layout.schema() && !new.statements.is_empty()
        }
        (None, Some(new)) => new.block.is_none() || new.has_written_text(),
        (Some(old), None) => old.block.is_none() || old.has_written_text(),
        (None, None) => false,
    }
}
