//! `move` and `delete`, where they name a document.

use anyhow::{Context, Result, bail, ensure};

use super::Plan;
use crate::authoring;
use crate::base::RelPath;
use crate::base::text::{count, list};
use crate::evidence::Citation;
use crate::model::{PageFile, Source};
use crate::ops::{Draft, reference};
use crate::snapshot::Snapshot;

/// The file among the documents that `name` is the path of, even one that cannot be read.
pub fn named(snapshot: &Snapshot, name: &str) -> Option<RelPath> {
    let project = &snapshot.project;
    let path = reference::path(snapshot, name).ok()?;
    let is_file = project.sources.contains_key(&path) || project.left_out.contains_key(&path);
    (is_file && project.layout.is_document(&path)).then_some(path)
}

/// For a file that exists. Under a new name it would be served, and a draft's diff would show what it held.
pub fn ensure_not_withheld(snapshot: &Snapshot, path: &RelPath) -> Result<()> {
    let project = &snapshot.project;
    let why = match project.left_out.get(path) {
        Some(why) if why.is_withheld() => why.reason(),
        None if !project.sources.contains_key(path) => "it is ignored",
        _ => return Ok(()),
    };
    bail!("wikic does not read {path} ({why}), so it does not change it: do that yourself")
}

pub fn plan_move(snapshot: &Snapshot, from: &RelPath, typed: &str) -> Result<Plan> {
    ensure_not_withheld(snapshot, from)?;
    let to = destination(snapshot, from, typed)?;
    let bytes = snapshot.store.read(from)?;
    let bytes = bytes.with_context(|| format!("{from} is no file: name one document"))?;
    let summary = format!("move {from} to {to}");
    let mut files = Draft::new(snapshot, summary.clone());
    files.put_file(&to, bytes)?;
    files.remove_file(from)?;
    files.log("Moved", from, &format!("to {to}"));
    let mut change = files.with_upkeep()?.into_change()?;

    // The pages are saved against the project as it will be, or their citations would be led back.
    let mut moved = snapshot.clone();
    moved.stage(&change);
    let mut draft = Draft::new(&moved, summary);
    let pages = pages_resting_on(snapshot, from);
    for file in &pages {
        draft.put_page(
            &file.path,
            authoring::follow_document(snapshot, file, from, &to),
        );
    }
    change.follow_with(draft.with_upkeep()?.into_change()?);

    let date = |snapshot: &Snapshot, path: &RelPath| {
        let source = snapshot.project.source(path.as_str());
        source.and_then(Source::document)?.date.clone()
    };
    let mut notices = Vec::new();
    if let Some(old) = date(snapshot, from)
        && date(&moved, &to).as_ref() != Some(&old)
    {
        notices.push(format!(
            "its date is no longer {old}: to keep that, put it in the new name"
        ));
    }
    let followers = count(pages.len(), "page");
    Ok(Plan {
        change,
        headline: Some(format!("Moved {from} to {to}; {followers} followed.")),
        notices,
        ..Plan::default()
    })
}

/// A folder alone keeps the document's name, and a name alone keeps its folder and its extension.
fn destination(snapshot: &Snapshot, from: &RelPath, typed: &str) -> Result<RelPath> {
    let typed = typed.trim().replace('\\', "/");
    let mut name = if typed.ends_with('/') {
        format!("{typed}{}", from.name())
    } else if typed.contains('/') {
        typed
    } else {
        format!("{}/{typed}", from.folder())
    };
    let ending = format!(".{}", from.extension());
    if ending != "." && !name.ends_with(&ending) {
        name += &ending;
    }
    let to = reference::path(snapshot, &name)?;
    ensure!(
        snapshot.project.layout.is_document(&to) && !to.parts().any(|it| it.starts_with('.')),
        "{to} would not be among the documents: give a path in {}/",
        from.folder()
    );
    ensure!(
        snapshot.store.read(&to)?.is_none(),
        "{to} exists: choose another name"
    );
    Ok(to)
}

pub fn plan_delete(snapshot: &Snapshot, path: &RelPath, force: bool) -> Result<Plan> {
    ensure_not_withheld(snapshot, path)?;
    let layout = &snapshot.project.layout;
    let pages = pages_resting_on(snapshot, path);
    let names = list(pages.iter().map(|file| layout.page_name(&file.path)), 8);
    ensure!(
        pages.is_empty() || force,
        "{path} is cited or linked by {names}: pass `force` to remove it all the same, and their statements become STALE"
    );
    let mut draft = Draft::new(snapshot, format!("delete {path}"));
    draft.remove_file(path)?;
    draft.log("Deleted", path, "");
    let mut details = Vec::new();
    if !pages.is_empty() {
        details.push(format!(
            "What cites it is STALE now, and a refresh task: {names}. `undo` brings it back."
        ));
    }
    Ok(Plan {
        change: draft.with_upkeep()?.into_change()?,
        headline: Some(format!("Deleted {path}")),
        details,
        ..Plan::default()
    })
}

/// The pages that cite a document or link to it.
fn pages_resting_on<'a>(snapshot: &'a Snapshot, path: &RelPath) -> Vec<&'a PageFile> {
    let linking: Vec<&RelPath> = snapshot.backlinks().linking_to(path).collect();
    let rests_on_it = |file: &&PageFile| {
        let mut footnotes = file.page.footnotes.iter();
        linking.contains(&&file.path)
            || footnotes.any(|it| Citation::read(&it.content).target.path() == Some(path))
    };
    let pages = snapshot.project.pages.values().map(|file| &**file);
    pages.filter(rests_on_it).collect()
}
