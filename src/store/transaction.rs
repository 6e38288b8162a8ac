//! Applying one change, and taking it back. The caller holds the lock.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::confine::{Resolved, Tree};
use super::record::{Entry, Record, Records};
use super::{Conflict, STATE_FOLDER, disk};
use crate::base::change::Change;
use crate::base::{Digest, RelPath};

/// `record` is what [`prepare`] made of the change.
pub fn apply(
    tree: &Tree,
    records: &Records,
    record: &Record,
    change: &Change,
    files: &Resolved,
) -> Result<()> {
    if let Err(error) = write_and_commit(tree, records, record, files, &change.rebuildable) {
        // If this fails too, the journal stays, and the next call rolls back.
        let _ = roll_back(tree, records, record, false);
        return Err(if error.is::<Conflict>() {
            error
        } else {
            error.context("nothing was saved")
        });
    }
    // The change is final. What follows is tidying, which may fail without harm.
    let _ = records.drop_journal().and_then(|()| records.prune());
    for entry in &record.entries {
        if entry.after.is_none() {
            remove_empty_ancestors(tree, &entry.path);
        }
    }
    Ok(())
}

fn write_and_commit(
    tree: &Tree,
    records: &Records,
    record: &Record,
    files: &Resolved,
    rebuildable: &BTreeSet<RelPath>,
) -> Result<()> {
    let explain = |error| disk::explain(error, STATE_FOLDER);
    records.begin(record).map_err(explain)?;
    publish(tree, record, files, rebuildable)?;
    records.commit(record).map_err(explain)
}

fn remove_empty_ancestors(tree: &Tree, path: &RelPath) {
    for folder in path.ancestors().filter(|folder| !folder.is_root()) {
        if !disk::remove_empty_folder(&folder.under(tree.root())) {
            break;
        }
    }
}

/// Rolls back the change that a crash interrupted, if there is one.
pub fn recover(tree: &Tree, records: &Records) -> Result<()> {
    let Some(journal) = records.journal() else {
        return Ok(());
    };
    let outcome = if records.is_committed(&journal) {
        Ok(records.drop_journal()?)
    } else {
        roll_back(tree, records, &journal, true)
    };
    outcome.with_context(|| {
        format!(
            "\"{}\" was interrupted, and cannot be taken back yet",
            journal.summary
        )
    })
}

/// The journal for a change. Fails if any file is not what the change starts from.
pub fn prepare(
    tree: &Tree,
    records: &Records,
    change: &Change,
    files: &Resolved,
) -> Result<Record> {
    let undone = record_to_undo(records, change);
    // Only the last change can be undone, and another may have come since the undo was planned.
    let is_outdated_undo = change.undoes.is_some() && undone.is_none();
    let mut entries = Vec::with_capacity(files.len());
    let mut folders = BTreeSet::new();
    for (path, file) in files {
        let before = tree.read(path)?;
        let is_current = before.as_ref().map(Digest::of) == file.before && !is_outdated_undo;
        ensure!(is_current, Conflict(path.clone()));
        let access = match path.under(tree.root()).metadata() {
            Ok(metadata) => disk::Access::of(&metadata),
            // Undoing a removal restores the access that the file had.
            Err(_) => undone
                .as_ref()
                .and_then(|record| entry_for(record, path)?.access),
        };
        folders.extend(path.ancestors());
        entries.push(Entry {
            path: path.clone(),
            before,
            after: file.after.as_ref().map(Digest::of),
            access,
        });
    }
    let new_folders = folders
        .into_iter()
        .filter(|folder| !folder.under(tree.root()).exists())
        .collect();
    Ok(Record {
        summary: change.summary.clone(),
        undoes: change.undoes,
        entries,
        new_folders,
    })
}

fn record_to_undo(records: &Records, change: &Change) -> Option<Record> {
    let wanted = change.undoes?;
    let (number, record) = records.last()?;
    if number == wanted { Some(record) } else { None }
}

fn entry_for<'a>(record: &'a Record, path: &RelPath) -> Option<&'a Entry> {
    let index = record
        .entries
        .binary_search_by(|entry| entry.path.cmp(path))
        .ok()?;
    record.entries.get(index)
}

/// Every new version is staged before the first file is replaced, since staging is what fails on a
/// full disk or in a read-only folder. Removals come last.
fn publish(
    tree: &Tree,
    record: &Record,
    files: &Resolved,
    rebuildable: &BTreeSet<RelPath>,
) -> Result<()> {
    let mut folders_to_sync = BTreeSet::new();
    for (entry, file) in record.entries.iter().zip(files.values()) {
        let needs_sync = !rebuildable.contains(&entry.path);
        if let Some(bytes) = &file.after {
            stage(tree, entry, bytes, needs_sync)
                .map_err(|error| conflict_or_error(error, entry))?;
        }
        if needs_sync {
            let is_new = |folder: &RelPath| record.new_folders.binary_search(folder).is_ok();
            folders_to_sync.insert(entry.path.folder());
            folders_to_sync.extend(
                entry
                    .path
                    .ancestors()
                    .take_while(is_new)
                    .map(|folder| folder.folder()),
            );
        }
    }
    let (written, removed): (Vec<&Entry>, Vec<&Entry>) = record
        .entries
        .iter()
        .partition(|entry| entry.after.is_some());
    for entry in written.into_iter().chain(removed) {
        // Editors and git take no lock, so look again at the last moment.
        ensure!(
            tree.read(&entry.path)? == entry.before,
            Conflict(entry.path.clone())
        );
        let path = entry.path.under(tree.root());
        let step = if entry.after.is_some() {
            disk::rename(&staging_path(tree, entry), &path)
        } else {
            disk::remove(&path)
        };
        step.map_err(|error| conflict_or_error(error, entry))?;
    }
    for folder in &folders_to_sync {
        disk::sync_folder(&folder.under(tree.root()));
    }
    Ok(())
}

fn stage(tree: &Tree, entry: &Entry, bytes: &[u8], needs_sync: bool) -> io::Result<()> {
    disk::create_folder(&entry.path.folder().under(tree.root()))?;
    let path = staging_path(tree, entry);
    let file = disk::create(&path, bytes, entry.access)?;
    if needs_sync {
        disk::sync(&file, &path)
    } else {
        Ok(())
    }
}

/// Where a new version waits: beside its file, since a rename cannot cross file systems.
fn staging_path(tree: &Tree, entry: &Entry) -> PathBuf {
    let name = format!(
        "{STATE_FOLDER}-{}.tmp",
        Digest::of(entry.path.as_str()).short(12)
    );
    entry.path.folder().under(tree.root()).join(name)
}

/// A folder or file that vanishes in mid-change is most likely git switching branches, so it
/// counts as a conflict, which the caller retries.
fn conflict_or_error(error: io::Error, entry: &Entry) -> anyhow::Error {
    match error.kind() {
        ErrorKind::NotFound => Conflict(entry.path.clone()).into(),
        _ => disk::explain(error, &entry.path),
    }
}

/// Restores the files that hold what the change put there. Any other was never reached, or has been edited since.
fn roll_back(tree: &Tree, records: &Records, record: &Record, after_crash: bool) -> Result<()> {
    let mut replaced = Vec::new();
    let mut keep_created_files = false;
    for entry in &record.entries {
        if !tree.is_real(&entry.path) {
            continue;
        }
        disk::remove(&staging_path(tree, entry))
            .map_err(|error| disk::explain(error, &entry.path))?;
        match tree.read(&entry.path) {
            Ok(now) if now == entry.before => {}
            Ok(now) if now.as_ref().map(Digest::of) == entry.after => replaced.push(entry),
            // The change moved a page from A to B, and since the crash someone has made a new A.
            // B may now hold the only copy of that text, so no created file is removed.
            _ => keep_created_files |= after_crash && entry.after.is_none(),
        }
    }
    // Removed files come back first, so that a moved page is never in neither place.
    replaced.sort_by_key(|entry| entry.after.is_some());
    for entry in replaced {
        let path = entry.path.under(tree.root());
        let step = match &entry.before {
            Some(bytes) => stage(tree, entry, bytes, true)
                .and_then(|()| disk::rename(&staging_path(tree, entry), &path)),
            None if keep_created_files => Ok(()),
            None => disk::remove(&path),
        };
        step.map_err(|error| disk::explain(error, &entry.path))?;
        disk::sync_folder(&entry.path.folder().under(tree.root()));
    }
    for folder in record.new_folders.iter().rev() {
        if tree.is_real(folder) {
            disk::remove_empty_folder(&folder.under(tree.root()));
        }
    }
    records
        .drop_journal()
        .map_err(|error| disk::explain(error, STATE_FOLDER))
}
