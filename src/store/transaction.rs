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

pub fn apply(tree: &Tree, records: &Records, change: &Change, files: &Resolved) -> Result<()> {
    let record = prepare(tree, records, change, files)?;
    let in_state = |error| disk::explain(error, STATE_FOLDER);
    let outcome = (records.begin(&record).map_err(in_state))
        .and_then(|()| publish(tree, &record, files, &change.rebuildable))
        .and_then(|()| records.commit(&record).map_err(in_state));
    if let Err(error) = outcome {
        // If this fails too, the journal stays, and the next call rolls back.
        let _ = roll_back(tree, records, &record, false);
        return Err(if error.is::<Conflict>() {
            error
        } else {
            error.context("nothing was saved")
        });
    }
    // The change stands; what follows is tidying, which the next one repeats or can do without.
    let _ = records.drop_journal().and_then(|()| records.prune());
    for entry in record.entries.iter().filter(|entry| entry.after.is_none()) {
        let mut folders = entry.path.ancestors().filter(|folder| !folder.is_root());
        folders.find(|folder| !disk::remove_empty_folder(&folder.under(tree.root())));
    }
    Ok(())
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

fn prepare(tree: &Tree, records: &Records, change: &Change, files: &Resolved) -> Result<Record> {
    let undone = change
        .undoes
        .and_then(|number| records.last().filter(|(last, _)| *last == number));
    let mut entries = Vec::with_capacity(files.len());
    let mut folders = BTreeSet::new();
    for (path, file) in files {
        let before = tree.read(path)?;
        let is_current = before.as_ref().map(Digest::of) == file.before
            && undone.is_some() == change.undoes.is_some();
        ensure!(is_current, Conflict(path.clone()));
        let access = match path.under(tree.root()).metadata() {
            Ok(metadata) => disk::Access::of(&metadata),
            Err(_) => undone
                .as_ref()
                .and_then(|(_, record)| entry_for(record, path)?.access),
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

fn entry_for<'a>(record: &'a Record, path: &RelPath) -> Option<&'a Entry> {
    record.entries.get(
        record
            .entries
            .binary_search_by(|entry| entry.path.cmp(path))
            .ok()?,
    )
}

/// All that needs space or permission comes before the first file is replaced, and removals come last.
fn publish(
    tree: &Tree,
    record: &Record,
    files: &Resolved,
    rebuildable: &BTreeSet<RelPath>,
) -> Result<()> {
    let mut synced_folders = BTreeSet::new();
    for (entry, file) in record.entries.iter().zip(files.values()) {
        let is_precious = !rebuildable.contains(&entry.path);
        if let Some(bytes) = &file.after {
            stage(tree, entry, bytes, is_precious).map_err(|error| failure(error, entry))?;
        }
        if is_precious {
            let is_new = |folder: &RelPath| record.new_folders.binary_search(folder).is_ok();
            synced_folders.insert(entry.path.folder());
            synced_folders.extend(
                entry
                    .path
                    .ancestors()
                    .take_while(is_new)
                    .map(|folder| folder.folder()),
            );
        }
    }
    let (written, removed): (Vec<&Entry>, Vec<&Entry>) =
        record.entries.iter().partition(|it| it.after.is_some());
    for entry in written.into_iter().chain(removed) {
        // Editors and git take no lock, so look again at the last moment.
        ensure!(
            tree.read(&entry.path)? == entry.before,
            Conflict(entry.path.clone())
        );
        let path = entry.path.under(tree.root());
        let step = if entry.after.is_some() {
            disk::rename(&staged(tree, entry), &path)
        } else {
            disk::remove(&path)
        };
        step.map_err(|error| failure(error, entry))?;
    }
    synced_folders
        .iter()
        .for_each(|folder| disk::sync_folder(&folder.under(tree.root())));
    Ok(())
}

fn stage(tree: &Tree, entry: &Entry, bytes: &[u8], is_precious: bool) -> io::Result<()> {
    disk::create_folder(&entry.path.folder().under(tree.root()))?;
    let path = staged(tree, entry);
    let file = disk::create(&path, bytes, entry.access)?;
    if is_precious {
        disk::sync(&file, &path)
    } else {
        Ok(())
    }
}

/// Beside its file, since a rename cannot leave its file system.
fn staged(tree: &Tree, entry: &Entry) -> PathBuf {
    let name = format!(
        "{STATE_FOLDER}-{}.tmp",
        Digest::of(entry.path.as_str()).short(12)
    );
    entry.path.folder().under(tree.root()).join(name)
}

/// A folder or file that vanishes in mid-change is git switching branches.
fn failure(error: io::Error, entry: &Entry) -> anyhow::Error {
    match error.kind() {
        ErrorKind::NotFound => Conflict(entry.path.clone()).into(),
        _ => disk::explain(error, &entry.path),
    }
}

/// Restores the files that hold what the change put there. Any other was never reached, or has been edited since.
fn roll_back(tree: &Tree, records: &Records, record: &Record, after_crash: bool) -> Result<()> {
    let mut replaced = Vec::new();
    let mut may_be_only_copies = false;
    for entry in record.entries.iter().filter(|entry| {
        tree.resolve(&entry.path)
            .is_ok_and(|real| real == entry.path)
    }) {
        disk::remove(&staged(tree, entry)).map_err(|error| disk::explain(error, &entry.path))?;
        match tree.read(&entry.path) {
            Ok(now) if now == entry.before => {}
            Ok(now) if now.as_ref().map(Digest::of) == entry.after => replaced.push(entry),
            // A new file may have taken the place of a page that was moved, whose text then lives only in its copy.
            _ => may_be_only_copies |= after_crash && entry.after.is_none(),
        }
    }
    replaced.sort_by_key(|entry| entry.after.is_some());
    for entry in replaced {
        let path = entry.path.under(tree.root());
        let step = match &entry.before {
            Some(bytes) => stage(tree, entry, bytes, true)
                .and_then(|()| disk::rename(&staged(tree, entry), &path)),
            None if may_be_only_copies => Ok(()),
            None => disk::remove(&path),
        };
        step.map_err(|error| disk::explain(error, &entry.path))?;
        disk::sync_folder(&entry.path.folder().under(tree.root()));
    }
    for folder in record
        .new_folders
        .iter()
        .rev()
        .filter(|it| tree.resolve(it).is_ok_and(|real| real == **it))
    {
        disk::remove_empty_folder(&folder.under(tree.root()));
    }
    records
        .drop_journal()
        .map_err(|error| disk::explain(error, STATE_FOLDER))
}
