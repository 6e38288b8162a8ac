//! The index of one folder.

use anyhow::Result;

use super::entries::{Entry, EntryKind, described, entries};
use super::packed;
use super::pages::{page_folders, page_line, page_name, written};
use crate::analysis::Component;
use crate::analysis::components::folder_doc;
use crate::base::text::count;
use crate::base::{RelPath, tokens};
use crate::model::PageFile;
use crate::ops::Reply;
use crate::snapshot::Snapshot;

pub fn push(
    snapshot: &Snapshot,
    folder: &RelPath,
    cursor: Option<&str>,
    reply: &mut Reply,
) -> Result<()> {
    let project = &snapshot.project;
    let doc = folder_doc(project, folder).map(|doc| format!(": {doc}"));
    reply.push(&format!("# {folder}/{}", doc.unwrap_or_default()));
    let about_it = snapshot
        .components()
        .within(folder)
        .filter_map(|it| project.pages.get(&it.page));
    let about_it = written(
        snapshot,
        about_it
            .map(|it| &**it)
            .filter(|it| !it.path.is_within(folder)),
    );
    if !about_it.is_empty() {
        let names: Vec<String> = about_it.iter().map(|it| page_name(snapshot, it)).collect();
        reply.push(&packed("Written: ", &names, reply.room() / 6));
    }
    let pages = written(snapshot, project.pages_in(folder));
    if pages.len() > project.layout.settings.search.threshold {
        reply.push(&format!(
            "{}, the most linked first. To find one, use query.",
            count(pages.len(), "page")
        ));
    }
    let mut items = page_lines(snapshot, folder, &pages);
    let spent = items.iter().map(|it| tokens::estimate(it) + 1).sum();
    items.extend(source_lines(snapshot, folder, reply.room(), spent));
    reply.push_items(&items, cursor, "entries").map(drop)
}

fn page_lines(snapshot: &Snapshot, folder: &RelPath, pages: &[(&PageFile, usize)]) -> Vec<String> {
    let (project, layout) = (&snapshot.project, &snapshot.project.layout);
    let prefix = Some(layout.page_name(folder))
        .filter(|it| !it.is_empty())
        .map(|it| format!("{it}/"));
    let prefix = prefix.unwrap_or_default();
    let mut lines: Vec<String> = page_folders(folder, pages)
        .into_iter()
        .map(|it| format!("- {prefix}{it}"))
        .collect();
    if *folder == layout.components() {
        let line = |it: &Component| {
            let stale = project
                .pages
                .get(&it.page)
                .map_or(0, |file| snapshot.stale_count(file));
            format!(
                "- {}: {}/",
                page_name(
                    snapshot,
                    &(&PageFile::unsaved(&it.page, String::new()), stale)
                ),
                it.folder
            )
        };
        lines.extend(snapshot.components().ranked().into_iter().map(line));
    } else if *folder == layout.wiki && !snapshot.components().by_folder.is_empty() {
        lines.push("- Compiled: architecture, patterns, components/".to_owned());
    }
    let is_own = |file: &PageFile| {
        file.path.folder() == *folder && snapshot.components().of_page(&file.path).is_none()
    };
    lines.extend(
        pages
            .iter()
            .filter(|(file, _)| is_own(file))
            .map(|it| page_line(snapshot, it, 110)),
    );
    lines
}

/// Every name comes before any description, and the files of a small folder inside before descriptions too.
fn source_lines(snapshot: &Snapshot, folder: &RelPath, budget: usize, spent: usize) -> Vec<String> {
    let project = &snapshot.project;
    let own = entries(snapshot, folder);
    let nested = |it: &Entry| match &it.kind {
        EntryKind::Folder(path, files) if *files <= 60 => Some(
            project
                .sources_in(path)
                .filter(|it| it.outline().is_some())
                .filter_map(|it| it.path.below(path))
                .collect::<Vec<_>>()
                .join(" "),
        )
        .filter(|it| !it.is_empty()),
        _ => None,
    };
    let mut lines: Vec<String> = own.iter().map(|it| format!("- {}", it.name)).collect();
    let mut room = budget.saturating_sub(
        spent
            + lines
                .iter()
                .map(|it| tokens::estimate(it) + 1)
                .sum::<usize>(),
    );
    let mut grow = |line: &mut String, longer: String| {
        if let Some(left) =
            room.checked_sub((tokens::estimate(&longer) + 1).saturating_sub(tokens::estimate(line)))
        {
            (*line, room) = (longer, left);
        }
    };
    let inside: Vec<Option<String>> = own.iter().take(300).map(nested).collect();
    let is_shallow = inside
        .iter()
        .flatten()
        .map(|it| tokens::estimate(it))
        .sum::<usize>()
        < budget * 2 / 3;
    for (line, files) in lines.iter_mut().zip(&inside).filter(|_| is_shallow) {
        files
            .iter()
            .for_each(|files| grow(line, format!("{line} [{files}]")));
    }
    for (line, entry) in lines.iter_mut().zip(&own).take(300) {
        grow(
            line,
            format!(
                "{}{}",
                described(snapshot, entry, 90),
                &line[entry.name.len() + 2..]
            ),
        );
    }
    lines
}
