//! `move`, `merge` and `delete`.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::destination::Destination;
use super::{Plan, canvas, documents};
use crate::authoring;
use crate::authoring::links::PageMove;
use crate::base::RelPath;
use crate::base::text::list;
use crate::compile;
use crate::model::{PageFile, Schema};
use crate::ops::Draft;
use crate::page::{Page, frontmatter};
use crate::snapshot::Snapshot;

pub fn plan_delete(snapshot: &Snapshot, name: &str, force: bool) -> Result<Plan> {
    if let Some(document) = documents::named(snapshot, name) {
        return documents::plan_delete(snapshot, &document, force);
    }
    let layout = &snapshot.project.layout;
    let file = removable_page(snapshot, name)?;
    let linking: Vec<&str> = snapshot
        .backlinks()
        .linking_to(&file.path)
        .chain(canvas::showing(snapshot, &file.path))
        .map(|path| layout.page_name(path))
        .collect();
    ensure!(
        linking.is_empty() || force,
        "{} is linked from {}: edit those links away, `merge` it into another page, or pass `force`",
        layout.page_name(&file.path),
        list(linking, 8)
    );
    Removal::new(snapshot, "Deleted", &file.path, None).into_plan()
}

pub fn plan_move(snapshot: &Snapshot, name: &str, new_name: &str) -> Result<Plan> {
    if let Some(document) = documents::named(snapshot, name) {
        return documents::plan_move(snapshot, &document, new_name);
    }
    let file = removable_page(snapshot, name)?;
    let to = move_destination(snapshot, &file.path, new_name)?;
    let page_move = PageMove {
        from: &file.path,
        to: &to,
        section: None,
    };
    let mut removal = Removal::new(snapshot, "Moved", &file.path, Some(&to));
    removal.draft.update_links_to(&page_move);
    canvas::follow(snapshot, &page_move, &mut removal.draft)?;
    let text = page_move.update_links(snapshot, &file, &to);
    removal
        .draft
        .put_page(&to, with_type_of_new_folder(snapshot, &file, &to, text));
    removal.into_plan()
}

pub fn plan_merge(snapshot: &Snapshot, name: &str, into_name: &str) -> Result<Plan> {
    let layout = &snapshot.project.layout;
    let file = removable_page(snapshot, name)?;
    let into = Destination::existing(snapshot, into_name)?;
    ensure!(
        into.path != file.path && !layout.is_reserved(&into.path),
        "{} cannot be merged into {}: name another page",
        layout.page_name(&file.path),
        into.path
    );
    let title = file.title();
    let page_move = PageMove {
        from: &file.path,
        to: &into.path,
        section: Some(&title),
    };
    let mut removal = Removal::new(snapshot, "Merged", &file.path, Some(&into.path));
    removal.draft.update_links_to(&page_move);
    canvas::follow(snapshot, &page_move, &mut removal.draft)?;
    let page = Page::parse(page_move.update_links(snapshot, &file, &into.path));
    // The draft's version has its links to the merged page updated.
    let receiver = removal.draft.page(&into.path).unwrap_or(&into);
    let text = authoring::merge_pages(&title, &page, &receiver.page);
    removal.draft.put_page(&into.path, text);
    removal.into_plan()
}

/// What the three actions share: a page leaves its path, and the log says where it went.
struct Removal<'a> {
    draft: Draft<'a>,
    verb: &'static str,
    path: &'a RelPath,
    /// Such as "to concepts/retries"; empty for a deletion.
    log_note: String,
    headline: String,
}

impl<'a> Removal<'a> {
    fn new(
        snapshot: &'a Snapshot,
        verb: &'static str,
        path: &'a RelPath,
        to: Option<&RelPath>,
    ) -> Self {
        let layout = &snapshot.project.layout;
        let log_note = to
            .map(|to| format!("to {}", layout.page_name(to)))
            .unwrap_or_default();
        let subject = format!("{} {log_note}", layout.page_name(path));
        let sentence = |verb: &str| format!("{verb} {subject}").trim_end().to_owned();
        Self {
            draft: Draft::new(snapshot, sentence(&verb.to_lowercase())),
            verb,
            path,
            log_note,
            headline: sentence(verb),
        }
    }

    fn into_plan(mut self) -> Result<Plan> {
        self.draft.remove_page(self.path);
        self.draft.log(self.verb, self.path, &self.log_note);
        Ok(Plan {
            change: self.draft.with_upkeep()?.into_change()?,
            headline: Some(self.headline),
            ..Plan::default()
        })
    }
}

fn removable_page(snapshot: &Snapshot, name: &str) -> Result<Arc<PageFile>> {
    let layout = &snapshot.project.layout;
    let file = Destination::existing(snapshot, name)?;
    ensure!(
        !layout.is_reserved(&file.path) && !compile::paths(snapshot).contains(&file.path),
        "{} is compiled, and the next sync would bring it back: change its written text with `edit` or `write`",
        layout.page_name(&file.path)
    );
    Ok(file)
}

/// A folder alone (`people/`) keeps the page's name, and a name alone keeps its folder.
fn move_destination(snapshot: &Snapshot, from: &RelPath, typed: &str) -> Result<RelPath> {
    let layout = &snapshot.project.layout;
    let name = if typed.ends_with('/') {
        format!("{typed}{}", from.name())
    } else if !typed.contains('/') && from.folder() != layout.wiki {
        format!("{}/{typed}", from.folder())
    } else {
        typed.to_owned()
    };
    let destination = Destination::resolve(snapshot, &name, None)?;
    ensure!(
        destination.is_new,
        "{} exists: choose another name, or use `merge`",
        layout.page_name(&destination.file.path)
    );
    Ok(destination.file.path.clone())
}

/// A page that had the type of its old folder takes that of its new one.
fn with_type_of_new_folder(
    snapshot: &Snapshot,
    file: &PageFile,
    to: &RelPath,
    text: String,
) -> String {
    let project = &snapshot.project;
    let schema = Schema::of(project);
    let type_at = |path| schema.type_for(path, &project.layout.wiki);
    let follows_folder = project.wiki_is_ours()
        && file.page.block.is_none()
        && file.page.frontmatter.text("type") == Some(type_at(&file.path));
    if follows_folder {
        frontmatter::with_text(&text, "type", &type_at(to))
    } else {
        text
    }
}
