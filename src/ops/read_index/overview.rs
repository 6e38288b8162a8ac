//! The index at the root: what the project is, and where to start.

use super::entries::{Entry, EntryKind, described, entries};
use super::packed;
use super::pages::{page_folders, page_line, page_name, written};
use crate::analysis::About;
use crate::base::text::{clip, count, list};
use crate::base::{RelPath, tokens};
use crate::model::Role;
use crate::ops::Reply;
use crate::snapshot::Snapshot;

pub fn push(snapshot: &Snapshot, reply: &mut Reply) {
    let (project, about) = (&snapshot.project, snapshot.about());
    let has_code = !snapshot.components().by_folder.is_empty();
    let folder_name = snapshot
        .root
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let name = [
        Some(about.name.as_deref().unwrap_or(&folder_name)),
        about.version.as_deref(),
    ]
    .into_iter()
    .flatten()
    .collect::<Vec<_>>()
    .join(" ");
    let purpose = about
        .description
        .as_ref()
        .map(|it| format!(": {}", clip(it.trim_end_matches('.'), 130)))
        .unwrap_or_default();
    reply.push(&format!(
        "# {name}{purpose}{}",
        if about.languages.is_empty() {
            String::new()
        } else {
            format!(" ({})", about.languages.join(", "))
        }
    ));
    let last = if has_code {
        "Next: query(\"a question\"), read_page(\"architecture\" or \"path#Symbol\"), read_index(\"folder\")"
    } else {
        "Next: query(\"a question\"), read_page(\"page\"), read_index(\"folder\"); ingest adds documents"
    };
    reply.ending_with(last, |reply| {
        if let Some(line) = how_to_run(about) {
            reply.try_push(&line);
        }
        let (pages, main) = (
            written(snapshot, project.content_pages()),
            &about.main_folder,
        );
        let others = beside_main_code(snapshot, has_code);
        let others = if others.is_empty() {
            String::new()
        } else {
            packed("Also: ", &others, 45)
        };
        let names: Vec<String> = pages.iter().map(|it| page_name(snapshot, it)).collect();
        if has_code {
            let written = if names.is_empty() {
                String::new()
            } else {
                packed("Written: ", &names, reply.room() / 4)
            };
            reply.ending_with([others, written].join("\n").trim(), |reply| {
                main_code(snapshot, main, reply)
            });
        } else if pages.is_empty() {
            reply.push("The wiki has no pages yet.");
            reply.try_push(&others);
        } else {
            let folders = page_folders(&project.layout.wiki, &pages);
            if !folders.is_empty() && pages.len() > 12 {
                reply.push(&packed(
                    &format!("{} in ", count(pages.len(), "page")),
                    &folders,
                    reply.room() / 3,
                ));
            }
            let lines = pages.iter().take(200).map(|it| page_line(snapshot, it, 70));
            reply.ending_with(&others, |reply| fill(reply, lines, &names));
        }
    });
}

fn how_to_run(about: &About) -> Option<String> {
    let most = if about.commands.iter().any(|(_, it)| it.starts_with("cd ")) {
        1
    } else {
        2
    };
    let commands = about
        .commands
        .iter()
        .take(most)
        .map(|(purpose, command)| format!("{purpose}: `{command}`"));
    let entries = list(about.entries.iter().map(|(_, path)| path).take(2), 2);
    let facts: Vec<String> = commands
        .chain((!entries.is_empty()).then(|| format!("Entry: {entries}")))
        .collect();
    (!facts.is_empty()).then(|| facts.join(". "))
}

/// The names at the top of the project that the listing of the main folder leaves out.
fn beside_main_code(snapshot: &Snapshot, has_code: bool) -> Vec<String> {
    let main = &snapshot.about().main_folder;
    let is_listed = |entry: &Entry| match &entry.kind {
        _ if main.is_root() => has_code && entry.order.0 == Role::Code,
        EntryKind::Folder(path, files) => {
            path == main
                || (has_code
                    && main.is_within(path)
                    && *files == snapshot.project.sources_in(main).count())
        }
        EntryKind::File(_) => false,
    };
    let is_notable = |entry: &Entry| {
        let is_folder = matches!(entry.kind, EntryKind::Folder(..));
        (is_folder
            || entry.order.0 == Role::Code
            || entry.name.to_lowercase().starts_with("readme"))
            && !entry.name.starts_with('.')
            && (has_code || entry.order.0 <= Role::Docs)
    };
    let name = |entry: Entry| match entry.kind {
        EntryKind::Folder(_, files) if entry.order.0 == Role::Document => {
            format!("{} ({})", entry.name, count(files, "document"))
        }
        _ => entry.name,
    };
    entries(snapshot, &RelPath::root())
        .into_iter()
        .filter(|it| is_notable(it) && !is_listed(it))
        .map(name)
        .collect()
}

/// Described lines while there is room, then the names of the rest.
fn fill(reply: &mut Reply, lines: impl Iterator<Item = String>, names: &[String]) {
    let (mut shown, kept) = (0, reply.room() / 4);
    for line in lines {
        let rest = tokens::estimate(&list(&names[shown + 1..], 40)).min(kept);
        if tokens::estimate(&line) + rest + 4 > reply.room() || !reply.try_push(&line) {
            break;
        }
        shown += 1;
    }
    if shown < names.len() {
        reply.push(&packed(
            "- ",
            &names[shown..],
            reply.room().saturating_sub(2),
        ));
    }
}

fn main_code(snapshot: &Snapshot, main: &RelPath, reply: &mut Reply) {
    let mut own = entries(snapshot, main);
    own.retain(|it| it.order.0 == Role::Code);
    // With few entries, there is room for what the first folder holds.
    if let Some(EntryKind::Folder(path, _)) = own
        .iter()
        .map(|it| &it.kind)
        .find(|it| matches!(it, EntryKind::Folder(..)))
        .filter(|_| own.len() < 8)
    {
        let inner = entries(snapshot, path)
            .into_iter()
            .filter(|it| it.order.0 == Role::Code)
            .map(|it| Entry {
                name: format!("{}/{}", path.name(), it.name),
                ..it
            });
        own.extend(inner.collect::<Vec<_>>());
    }
    reply.push(&if main.is_root() {
        String::new()
    } else {
        format!("\n{main}/")
    });
    let names: Vec<String> = own.iter().map(|it| it.name.clone()).collect();
    fill(
        reply,
        own.iter().map(|it| described(snapshot, it, 60)),
        &names,
    );
}
