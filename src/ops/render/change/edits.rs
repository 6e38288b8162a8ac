//! The changed files and their definitions.

use std::collections::BTreeMap;

use crate::base::text::{clip, count, list};
use crate::model::{FileStatus, Layout, Symbol};
use crate::ops::render::{Line, labelled};
use crate::retrieval::change::{Edit, FileEdit, Part};

/// Of more files than this, the rest are counted by folder.
const MAX_FILES: usize = 40;
/// The files share these, but each may name a few.
const MAX_EDITS: usize = 40;
const MIN_EDITS_PER_FILE: usize = 3;
const MAX_FOLDERS: usize = 10;
/// Of more pages of the wiki than this, only the count is given: a `sync` may write them all.
const MAX_PAGES: usize = 3;

pub(super) fn lines(layout: &Layout, files: &[FileEdit]) -> Vec<Line> {
    let (pages, others): (Vec<&FileEdit>, Vec<&FileEdit>) = files
        .iter()
        .partition(|file| layout.is_page(&file.file.path));
    if pages.len() <= MAX_PAGES || others.is_empty() {
        return file_lines(&Vec::from_iter(files));
    }
    let mut lines = file_lines(&others);
    lines.push(Line::plain(format!(
        "- {} of the wiki",
        count(pages.len(), "page")
    )));
    lines
}

fn file_lines(files: &[&FileEdit]) -> Vec<Line> {
    let (shown, rest) = files.split_at(files.len().min(MAX_FILES));
    let limit = (MAX_EDITS / shown.len().max(1)).max(MIN_EDITS_PER_FILE);
    let mut lines: Vec<Line> = shown.iter().map(|file| file_line(file, limit)).collect();
    // A cut falls at the end, and the reader should learn the whole extent first.
    if !rest.is_empty() {
        lines.insert(0, Line::plain(by_folder(files)));
        lines.push(Line::plain(format!(
            "[{} more: narrow with path]",
            count(rest.len(), "file")
        )));
    }
    lines
}

fn by_folder(files: &[&FileEdit]) -> String {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for file in files {
        let folder = file.file.path.folder();
        let top: Vec<&str> = folder.parts().take(2).collect();
        let name = if folder.is_root() {
            ".".to_owned()
        } else {
            top.join("/")
        };
        *counts.entry(name).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, files)| std::cmp::Reverse(*files));
    let folders = counts
        .iter()
        .map(|(folder, files)| format!("{folder}/ {files}"));
    labelled("Files by folder", folders, MAX_FOLDERS).unwrap_or_default()
}

fn file_line(file: &FileEdit, limit: usize) -> Line {
    let path = &file.file.path;
    let mut text = format!("- {path}");
    match (file.file.status, file.old) {
        (_, Some(old)) if file.is_moved => text += &format!(" (moved from {})", old.path),
        (FileStatus::Added, _) => text += " (new file)",
        (FileStatus::Deleted, _) => text += " (deleted)",
        (FileStatus::Modified, _) => {}
    }
    let mut items: Vec<String> = file.edits.iter().map(|edit| describe(file, edit)).collect();
    if file.has_loose_edit {
        items.push("code outside any definition".to_owned());
    }
    if !items.is_empty() {
        text += &format!(": {}", list(items, limit));
    }
    if file.file.status == FileStatus::Deleted {
        return Line::plain(text);
    }
    let first = file.edits.iter().find_map(Edit::current);
    Line::at(path, first.map_or(1, |symbol| symbol.definition.line), text)
}

fn describe(file: &FileEdit, edit: &Edit) -> String {
    let definition = edit.symbol().definition;
    let mut text = format!("#{}", definition.qualified);
    if edit.current().is_some() {
        text += &format!(" :{}", definition.lines);
    }
    let is_whole_file = file.old.is_none() || file.new.is_none();
    let what = match *edit {
        Edit::Added(_) | Edit::Removed(_) if is_whole_file => return text,
        Edit::Added(_) => "added".to_owned(),
        Edit::Removed(_) => "removed".to_owned(),
        Edit::Changed { old, new, part } => changed(old, new, part),
        Edit::Renamed {
            old,
            new,
            is_edited,
        } => {
            let edited = if is_edited { ", and edited" } else { "" };
            if old.definition.qualified == new.definition.qualified {
                format!("moved from {}{edited}", old.source.path)
            } else {
                format!("renamed from {}{edited}", old.definition.qualified)
            }
        }
    };
    format!("{text} ({what})")
}

fn changed(old: Symbol, new: Symbol, part: Part) -> String {
    match part {
        Part::Form => "comments or layout".to_owned(),
        Part::Body => "body".to_owned(),
        Part::Signature if old.definition.signature == new.definition.signature => {
            "attributes".to_owned()
        }
        Part::Signature => format!("was `{}`", clip(&old.definition.signature, 100)),
    }
}
