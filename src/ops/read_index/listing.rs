//! The index of one folder.

use anyhow::Result;

use super::entries::{Entry, entries};
use super::names_line;
use super::pages::{WrittenPage, folder_labels, page_label, written_pages};
use crate::analysis::Component;
use crate::analysis::components::folder_doc;
use crate::base::text::count;
use crate::base::{RelPath, tokens};
use crate::ops::Reply;
use crate::snapshot::Snapshot;

const MAX_PAGE_DESCRIPTION_LENGTH: usize = 110;
const MAX_DOC_LENGTH: usize = 90;
/// The entries after these get only their names.
const MAX_DESCRIBED_ENTRIES: usize = 300;
/// A subfolder of up to this many files may have them named on its line.
const MAX_NESTED_FILES: usize = 60;

pub fn push(
    snapshot: &Snapshot,
    folder: &RelPath,
    cursor: Option<&str>,
    reply: &mut Reply,
) -> Result<()> {
    let project = &snapshot.project;
    match folder_doc(project, folder) {
        Some(doc) => reply.push(&format!("# {folder}/: {doc}")),
        None => reply.push(&format!("# {folder}/")),
    }
    let component_pages = written_component_pages(snapshot, folder);
    if !component_pages.is_empty() {
        reply.push(&names_line("Written: ", &component_pages, reply.room() / 6));
    }
    let pages = written_pages(snapshot, project.pages_in(folder));
    if pages.len() > project.layout.settings.search.threshold {
        reply.push(&format!(
            "{}, the most linked first. To find one, use query.",
            count(pages.len(), "page")
        ));
    }
    let mut lines = page_lines(snapshot, folder, &pages);
    lines.extend(source_lines(
        snapshot,
        folder,
        reply.room(),
        tokens::of_lines(&lines),
    ));
    reply.push_items(&lines, cursor, "entries")?;
    Ok(())
}

/// The labels of the written pages, kept elsewhere, of the components in `folder`.
fn written_component_pages(snapshot: &Snapshot, folder: &RelPath) -> Vec<String> {
    let files = snapshot
        .components()
        .within(folder)
        .filter_map(|component| snapshot.project.pages.get(&component.page))
        .map(|file| file.as_ref())
        .filter(|file| !file.path.is_within(folder));
    let pages = written_pages(snapshot, files);
    pages.iter().map(|page| page.label(snapshot)).collect()
}

fn page_lines(snapshot: &Snapshot, folder: &RelPath, pages: &[WrittenPage]) -> Vec<String> {
    let layout = &snapshot.project.layout;
    let components = snapshot.components();

    let folder_name = layout.page_name(folder);
    let slash = if folder_name.is_empty() { "" } else { "/" };
    let mut lines: Vec<String> = folder_labels(folder, pages)
        .into_iter()
        .map(|label| format!("- {folder_name}{slash}{label}"))
        .collect();

    if *folder == layout.components() {
        for component in components.ranked() {
            lines.push(component_line(snapshot, component));
        }
    } else if *folder == layout.wiki && !components.by_folder.is_empty() {
        lines.push("- Compiled: architecture, patterns, components/".to_owned());
    }
    for page in pages {
        let path = &page.file.path;
        if path.folder() == *folder && components.of_page(path).is_none() {
            lines.push(page.line(snapshot, MAX_PAGE_DESCRIPTION_LENGTH));
        }
    }
    lines
}

fn component_line(snapshot: &Snapshot, component: &Component) -> String {
    let saved = snapshot.project.pages.get(&component.page);
    let stale_count = saved.map_or(0, |file| snapshot.stale_count(file));
    let label = page_label(snapshot, &component.page, stale_count);
    format!("- {label}: {}/", component.folder)
}

/// The budget goes first to every entry's name, then to the files of small subfolders, then to descriptions.
fn source_lines(snapshot: &Snapshot, folder: &RelPath, budget: usize, spent: usize) -> Vec<String> {
    let entries = entries(snapshot, folder);
    let bare_line = |entry: &Entry| format!("- {}", entry.name);
    let mut lines: Vec<String> = entries.iter().map(bare_line).collect();
    let mut room = budget.saturating_sub(spent + tokens::of_lines(&lines));
    let described = &entries[..entries.len().min(MAX_DESCRIBED_ENTRIES)];

    let nested: Vec<String> = described
        .iter()
        .map(|entry| nested_files(snapshot, entry))
        .collect();
    let nested_cost: usize = nested.iter().map(|files| tokens::estimate(files)).sum();
    if nested_cost < budget * 2 / 3 {
        for (line, files) in lines.iter_mut().zip(&nested) {
            if !files.is_empty() {
                let longer = format!("{line} [{files}]");
                replace_if_room(line, longer, &mut room);
            }
        }
    }

    for (line, entry) in lines.iter_mut().zip(described) {
        let files = line.strip_prefix(&bare_line(entry)).unwrap_or_default();
        let longer = entry.line(snapshot, MAX_DOC_LENGTH) + files;
        replace_if_room(line, longer, &mut room);
    }
    lines
}

/// The code files below a small folder, with spaces between them. Any other entry has none.
fn nested_files(snapshot: &Snapshot, entry: &Entry) -> String {
    if !entry.is_folder || entry.file_count > MAX_NESTED_FILES {
        return String::new();
    }
    let names: Vec<&str> = snapshot
        .project
        .sources_in(&entry.path)
        .filter(|source| source.outline().is_some())
        .filter_map(|source| source.path.below(&entry.path))
        .collect();
    names.join(" ")
}

fn replace_if_room(line: &mut String, longer: String, room: &mut usize) {
    let extra = (tokens::estimate(&longer) + 1).saturating_sub(tokens::estimate(line));
    if extra <= *room {
        *room -= extra;
        *line = longer;
    }
}
