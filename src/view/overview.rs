//! Lists: the home page, a folder, and a statement as an item.

use std::collections::BTreeSet;

use super::html::{Screen, escape, link, list, unchecked_note};
use super::map;
use crate::base::RelPath;
use crate::compile;
use crate::evidence::CheckedStatement;
use crate::model::{PageFile, Source};
use crate::snapshot::Snapshot;

pub const MAX_LISTED: usize = 300;
const MAX_PAGES_LISTED: usize = 3_000;
const MAX_COMPONENTS: usize = 24;
/// Up to this many, a folder lists the pages of its subfolders with its own.
const FEW_PAGES: usize = 60;

pub fn home(snapshot: &Snapshot) -> Screen {
    let about = snapshot.about();
    let project = &snapshot.project;
    let description = about.description.as_deref().unwrap_or_default();
    let mut body = format!("<p class=\"lead\">{}</p>", escape(description));

    let components = snapshot.components().ranked();
    if !components.is_empty() {
        let overviews = [
            link("architecture", "Architecture", ""),
            link("patterns", "Patterns", ""),
        ];
        body += &list("Start here", overviews);
        body += &map::chips(
            "Components",
            snapshot,
            components.into_iter().take(MAX_COMPONENTS),
        );
        body += map::LEGEND;
    }
    body += &folder(snapshot, &project.layout.wiki);
    let document_folders = project.layout.document_folders.iter();
    let documents = document_folders.flat_map(|folder| project.sources_in(folder));
    body += &list("Documents", documents.take(MAX_LISTED).map(document_item));

    let folder_name = snapshot
        .root
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    Screen::headed(about.name.as_deref().unwrap_or(&folder_name), &body)
}

pub fn folder(snapshot: &Snapshot, folder: &RelPath) -> String {
    let project = &snapshot.project;
    let mut pages: Vec<&PageFile> = project
        .pages_in(folder)
        .filter(|file| !project.layout.is_reserved(&file.path) && file.page.has_written_text())
        .collect();

    // What is reached through the list of folders and files.
    let mut paths: Vec<&RelPath> = Vec::new();
    if pages.len() > FEW_PAGES {
        paths.extend(pages.iter().map(|file| &file.path));
        pages.retain(|file| file.path.folder() == *folder);
    }
    if *folder != project.layout.wiki {
        paths.extend(project.sources_in(folder).map(|source| &source.path));
    }
    let children: BTreeSet<RelPath> = paths
        .into_iter()
        .filter_map(|path| child_towards(folder, path))
        .filter(|child| !project.pages.contains_key(child))
        .collect();

    let page_items = pages.iter().map(|file| page_item(snapshot, file));
    let child_items = children
        .iter()
        .map(|child| link(child.as_str(), child.name(), ""));
    list("Written pages", page_items.take(MAX_PAGES_LISTED))
        + &list("Folders and files", child_items)
}

/// For `a` and `a/b/c.py`, `a/b`.
fn child_towards(folder: &RelPath, path: &RelPath) -> Option<RelPath> {
    let name = path.below(folder)?.split('/').next()?;
    Some(folder.child(name))
}

fn page_item(snapshot: &Snapshot, file: &PageFile) -> String {
    let stale = match snapshot.stale_count(file) {
        0 => String::new(),
        count => format!(" <b class=\"why\">{count} STALE</b>"),
    };
    format!(
        "{}{stale} <span class=\"quiet\">{}</span>",
        link(file.path.as_str(), &file.title(), ""),
        escape(&compile::index::description(file).unwrap_or_default())
    )
}

fn document_item(source: &Source) -> String {
    let title = source
        .document()
        .and_then(|document| document.title.as_deref());
    format!(
        "{} <span class=\"quiet\">{}</span>",
        link(source.path.as_str(), source.path.name(), ""),
        escape(title.unwrap_or_default())
    )
}

/// A link to its page, then its words with their mark.
pub fn statement(snapshot: &Snapshot, file: &PageFile, checked: &CheckedStatement) -> String {
    let name = snapshot.project.layout.page_name(&file.path);
    let page = link(file.path.as_str(), name, "");
    let words = escape(&file.page.statements[checked.statement].words);
    if let Some(reason) = checked.staleness() {
        return format!(
            "{page} <mark class=\"stale\"><b>STALE</b> {words}</mark> <span class=\"why\">{}</span>",
            escape(&reason)
        );
    }
    let note = checked.doubt().map(unchecked_note).unwrap_or_default();
    format!("{page} {words}{note}")
}
