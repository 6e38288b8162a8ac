//! `read_index`.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Answer, NoDetails, ReadIndex, Reply, reference};
use crate::analysis::About;
use crate::analysis::components::{file_doc, folder_doc, main_definitions};
use crate::base::text::{clip, count, list};
use crate::base::{RelPath, tokens};
use crate::code::Visibility;
use crate::compile::index;
use crate::model::{PageFile, Role, Source};
use crate::snapshot::Snapshot;

const ROOT_BUDGET: usize = 400;
const BUDGET: usize = 800;

/// One line of a listing.
struct Entry {
    name: String,
    kind: EntryKind,
    /// Lower first.
    order: (Role, i64),
}

enum EntryKind {
    File(RelPath),
    Folder(RelPath, usize),
}

pub fn run(snapshot: &Snapshot, request: &ReadIndex) -> Result<Answer<NoDetails>> {
    let (project, path) = (&snapshot.project, reference::scope(snapshot, request.path.as_deref())?);
    let is_file = project.sources.contains_key(&path) || project.pages.contains_key(&path);
    let folder = if is_file { path.folder() } else { path };
    let is_overview = folder.is_root() && request.cursor.is_none() && !is_file;
    let mut reply =
        Reply::new(request.budget.unwrap_or(if is_overview { ROOT_BUDGET } else { BUDGET }), snapshot.notices())?;
    if is_overview {
        overview(snapshot, &mut reply);
    } else {
        listing(snapshot, &folder, request.cursor.as_deref(), &mut reply)?;
    }
    Ok(reply.finish(NoDetails {}))
}

/// The files and folders of the sources in `folder`, most important first.
fn entries(snapshot: &Snapshot, folder: &RelPath) -> Vec<Entry> {
    let wiki = &snapshot.project.layout.wiki;
    let mut groups: BTreeMap<&str, Vec<&Source>> = BTreeMap::new();
    for source in snapshot
        .project
        .sources_in(folder)
        .filter(|it| wiki.is_root() || !it.path.is_within(wiki) || it.role == Role::Document)
    {
        groups
            .entry(source.path.below(folder).unwrap_or_default().split('/').next().unwrap_or_default())
            .or_default()
            .push(source);
    }
    let entry = |(name, sources): (&str, Vec<&Source>)| {
        let path = folder.child(name);
        let role = if name.starts_with('.') {
            Role::Test
        } else {
            sources.iter().map(|it| it.role).min().unwrap_or(Role::Other)
        };
        let weight: f64 =
            sources.iter().filter(|it| it.role == Role::Code).map(|it| snapshot.graph().weight(it).powi(2)).sum();
        let is_file = sources[0].path == path;
        let order = (role, -(if role == Role::Code { weight } else { sources.len() as f64 }) as i64);
        if is_file {
            Entry { name: name.to_owned(), kind: EntryKind::File(path), order }
        } else {
            Entry { name: format!("{name}/"), kind: EntryKind::Folder(path, sources.len()), order }
        }
    };
    let mut entries: Vec<Entry> = groups.into_iter().map(entry).collect();
    entries.sort_by_key(|it| it.order);
    entries
}

/// What a file is known for: the names that others use most.
fn names<'a>(snapshot: &'a Snapshot, source: &'a Source, most: usize) -> Vec<&'a str> {
    let users = snapshot.graph().name_users(&source.path);
    let mut all: Vec<_> = main_definitions(source).into_iter().enumerate().collect();
    all.sort_by_key(|(place, it)| {
        (
            it.visibility == Visibility::Private,
            *place > 0,
            std::cmp::Reverse(users.get(it.name()).copied().unwrap_or(0)),
        )
    });
    // A constant or a helper is worth a name only if others use it, or there is nothing else.
    let is_minor = |it: &crate::code::Definition| {
        (it.is_value() || it.visibility != Visibility::Public) && users.get(it.name()).is_none_or(|count| *count < 3)
    };
    all.into_iter().filter(|(place, it)| *place == 0 || !is_minor(it)).take(most).map(|(_, it)| it.name()).collect()
}

fn described(snapshot: &Snapshot, entry: &Entry, doc_chars: usize) -> String {
    let project = &snapshot.project;
    let what = match &entry.kind {
        EntryKind::File(path) => project.source(path.as_str()).map_or_else(String::new, |source| {
            let doc = file_doc(source, false).filter(|_| doc_chars > 60).or_else(|| {
                source.document().map(|it| {
                    [it.title.as_deref(), it.date.as_deref()].into_iter().flatten().collect::<Vec<_>>().join(", ")
                })
            });
            let parts = [Some(names(snapshot, source, 3).join(", ")), doc.map(|it| clip(&it, doc_chars))];
            parts.into_iter().flatten().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" - ")
        }),
        EntryKind::Folder(path, _) => {
            folder_doc(project, path).map(|it| clip(it.trim_end_matches('.'), doc_chars)).unwrap_or_else(|| {
                let mut files: Vec<_> = snapshot.components().within(path).flat_map(|it| &it.files).collect();
                files.sort_by(|a, b| b.1.total_cmp(&a.1));
                let each = if files.len() < 3 { 2 } else { 1 };
                let mut seen = std::collections::BTreeSet::new();
                files
                    .iter()
                    .filter_map(|(path, _)| project.source(path.as_str()))
                    .flat_map(|it| names(snapshot, it, each))
                    .filter(|name| seen.insert(*name))
                    .take(3)
                    .collect::<Vec<_>>()
                    .join(", ")
            })
        }
    };
    let what = if entry.name.split('.').next() == Some(&what) { String::new() } else { what };
    format!("- {}{}{what}", entry.name, if what.is_empty() { "" } else { ": " })
}

/// The written pages, stale ones first, then those most linked.
fn written<'a>(snapshot: &'a Snapshot, pages: impl Iterator<Item = &'a PageFile>) -> Vec<(&'a PageFile, usize)> {
    let own = pages.filter(|it| {
        !snapshot.project.layout.is_reserved(&it.path) && (it.page.block.is_none() || it.page.has_written_text())
    });
    let mut pages: Vec<_> = own.map(|it| (it, snapshot.stale_count(it))).collect();
    pages.sort_by_cached_key(|(file, stale)| {
        (*stale == 0, std::cmp::Reverse(snapshot.backlinks().linking_to(&file.path).count()))
    });
    pages
}

fn page_name(snapshot: &Snapshot, (file, stale): &(&PageFile, usize)) -> String {
    format!(
        "{}{}",
        snapshot.project.layout.page_name(&file.path),
        if *stale > 0 { format!(" ({stale} STALE)") } else { String::new() }
    )
}

fn page_line(snapshot: &Snapshot, page: &(&PageFile, usize), most_chars: usize) -> String {
    let title = Some(page.0.title())
        .filter(|it| crate::page::markup::portable_name(it) != crate::page::markup::portable_name(page.0.path.stem()));
    let about = index::description(page.0).or(title).map(|it| format!(": {}", clip(&it, most_chars)));
    format!("- {}{}", page_name(snapshot, page), about.unwrap_or_default())
}

/// The folders of the wiki directly in `folder`, each with its numbers of pages and of stale statements.
fn page_folders(folder: &RelPath, pages: &[(&PageFile, usize)]) -> Vec<String> {
    let mut folders: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for (name, stale) in
        pages.iter().filter_map(|(file, stale)| Some((file.path.below(folder)?.split_once('/')?.0, stale)))
    {
        let counts = folders.entry(name).or_default();
        *counts = (counts.0 + 1, counts.1 + stale);
    }
    let mut folders: Vec<_> = folders.into_iter().collect();
    folders.sort_by_key(|(_, (pages, stale))| (*stale == 0, std::cmp::Reverse(*pages)));
    folders
        .into_iter()
        .map(|(name, (pages, stale))| {
            format!("{name}/ ({pages}{})", if stale > 0 { format!(", {stale} STALE") } else { String::new() })
        })
        .collect()
}

/// `start` and as many names as `budget` allows.
fn packed(start: &str, names: &[String], budget: usize) -> String {
    let line = |most: usize| format!("{start}{}", list(names, most));
    line((1..=names.len().min(200)).take_while(|&most| tokens::estimate(&line(most)) <= budget).last().unwrap_or(1))
}

fn overview(snapshot: &Snapshot, reply: &mut Reply) {
    let (project, about) = (&snapshot.project, snapshot.about());
    let has_code = !snapshot.components().by_folder.is_empty();
    let folder_name = snapshot.root.file_name().unwrap_or_default().to_string_lossy();
    let name = [Some(about.name.as_deref().unwrap_or(&folder_name)), about.version.as_deref()]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ");
    let purpose =
        about.description.as_ref().map(|it| format!(": {}", clip(it.trim_end_matches('.'), 130))).unwrap_or_default();
    reply.push(&format!(
        "# {name}{purpose}{}",
        if about.languages.is_empty() { String::new() } else { format!(" ({})", about.languages.join(", ")) }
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
        let (pages, main) = (written(snapshot, project.content_pages()), &about.main_folder);
        let others = beside_main_code(snapshot, has_code);
        let others = if others.is_empty() { String::new() } else { packed("Also: ", &others, 45) };
        let names: Vec<String> = pages.iter().map(|it| page_name(snapshot, it)).collect();
        if has_code {
            let written = if names.is_empty() { String::new() } else { packed("Written: ", &names, reply.room() / 4) };
            reply.ending_with([others, written].join("\n").trim(), |reply| main_code(snapshot, main, reply));
        } else if pages.is_empty() {
            reply.push("The wiki has no pages yet.");
            reply.try_push(&others);
        } else {
            let folders = page_folders(&project.layout.wiki, &pages);
            if !folders.is_empty() && pages.len() > 12 {
                reply.push(&packed(&format!("{} in ", count(pages.len(), "page")), &folders, reply.room() / 3));
            }
            let lines = pages.iter().take(200).map(|it| page_line(snapshot, it, 70));
            reply.ending_with(&others, |reply| fill(reply, lines, &names));
        }
    });
}

fn how_to_run(about: &About) -> Option<String> {
    let most = if about.commands.iter().any(|(_, it)| it.starts_with("cd ")) { 1 } else { 2 };
    let commands = about.commands.iter().take(most).map(|(purpose, command)| format!("{purpose}: `{command}`"));
    let entries = list(about.entries.iter().map(|(_, path)| path).take(2), 2);
    let facts: Vec<String> = commands.chain((!entries.is_empty()).then(|| format!("Entry: {entries}"))).collect();
    (!facts.is_empty()).then(|| facts.join(". "))
}

/// The names at the top of the project that the listing of the main folder leaves out.
fn beside_main_code(snapshot: &Snapshot, has_code: bool) -> Vec<String> {
    let main = &snapshot.about().main_folder;
    let is_listed = |entry: &Entry| match &entry.kind {
        _ if main.is_root() => has_code && entry.order.0 == Role::Code,
        EntryKind::Folder(path, files) => {
            path == main || (has_code && main.is_within(path) && *files == snapshot.project.sources_in(main).count())
        }
        EntryKind::File(_) => false,
    };
    let is_notable = |entry: &Entry| {
        let is_folder = matches!(entry.kind, EntryKind::Folder(..));
        (is_folder || entry.order.0 == Role::Code || entry.name.to_lowercase().starts_with("readme"))
            && !entry.name.starts_with('.')
            && (has_code || entry.order.0 <= Role::Docs)
    };
    let name = |entry: Entry| match entry.kind {
        EntryKind::Folder(_, files) if entry.order.0 == Role::Document => {
            format!("{} ({})", entry.name, count(files, "document"))
        }
        _ => entry.name,
    };
    entries(snapshot, &RelPath::root()).into_iter().filter(|it| is_notable(it) && !is_listed(it)).map(name).collect()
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
        reply.push(&packed("- ", &names[shown..], reply.room().saturating_sub(2)));
    }
}

fn main_code(snapshot: &Snapshot, main: &RelPath, reply: &mut Reply) {
    let mut own = entries(snapshot, main);
    own.retain(|it| it.order.0 == Role::Code);
    // With few entries, there is room for what the first folder holds.
    if let Some(EntryKind::Folder(path, _)) =
        own.iter().map(|it| &it.kind).find(|it| matches!(it, EntryKind::Folder(..))).filter(|_| own.len() < 8)
    {
        let inner = entries(snapshot, path)
            .into_iter()
            .filter(|it| it.order.0 == Role::Code)
            .map(|it| Entry { name: format!("{}/{}", path.name(), it.name), ..it });
        own.extend(inner.collect::<Vec<_>>());
    }
    reply.push(&if main.is_root() { String::new() } else { format!("\n{main}/") });
    let names: Vec<String> = own.iter().map(|it| it.name.clone()).collect();
    fill(reply, own.iter().map(|it| described(snapshot, it, 60)), &names);
}

fn listing(snapshot: &Snapshot, folder: &RelPath, cursor: Option<&str>, reply: &mut Reply) -> Result<()> {
    let (project, layout) = (&snapshot.project, &snapshot.project.layout);
    reply
        .push(&format!("# {folder}/{}", folder_doc(project, folder).map(|doc| format!(": {doc}")).unwrap_or_default()));
    let component_pages = snapshot
        .components()
        .within(folder)
        .filter_map(|it| project.pages.get(&it.page))
        .map(|it| &**it)
        .filter(|it| !it.path.is_within(folder));
    let about_it = written(snapshot, component_pages);
    if !about_it.is_empty() {
        reply.push(&packed(
            "Written: ",
            &about_it.iter().map(|it| page_name(snapshot, it)).collect::<Vec<_>>(),
            reply.room() / 6,
        ));
    }
    let pages = written(snapshot, project.pages_in(folder));
    let mut items: Vec<String> = page_folders(folder, &pages)
        .into_iter()
        .map(|it| {
            format!(
                "- {}{it}",
                Some(layout.page_name(folder))
                    .filter(|it| !it.is_empty())
                    .map(|it| format!("{it}/"))
                    .unwrap_or_default()
            )
        })
        .collect();
    if *folder == layout.components() {
        let line = |it: &crate::analysis::Component| {
            format!(
                "- {}: {}/",
                page_name(
                    snapshot,
                    &(
                        &PageFile::unsaved(&it.page, String::new()),
                        project.pages.get(&it.page).map_or(0, |file| snapshot.stale_count(file))
                    )
                ),
                it.folder
            )
        };
        items.extend(snapshot.components().ranked().into_iter().map(line));
    } else if *folder == layout.wiki && !snapshot.components().by_folder.is_empty() {
        items.push("- Compiled: architecture, patterns, components/".to_owned());
    }
    let own_pages = pages
        .iter()
        .filter(|(file, _)| file.path.folder() == *folder && snapshot.components().of_page(&file.path).is_none());
    items.extend(own_pages.map(|it| page_line(snapshot, it, 110)));
    if pages.len() > layout.settings.search.threshold {
        reply.push(&format!("{}, the most linked first. To find one, use query.", count(pages.len(), "page")));
    }
    // Every name comes before any description, and the files of a small folder inside before descriptions too.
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
    let mut room = reply.room().saturating_sub(items.iter().chain(&lines).map(|it| tokens::estimate(it) + 1).sum());
    let mut grow = |line: &mut String, longer: String| {
        if let Some(left) = room.checked_sub((tokens::estimate(&longer) + 1).saturating_sub(tokens::estimate(line))) {
            (*line, room) = (longer, left);
        }
    };
    let inside: Vec<Option<String>> = own.iter().take(300).map(nested).collect();
    let is_shallow = inside.iter().flatten().map(|it| tokens::estimate(it)).sum::<usize>() < reply.room() * 2 / 3;
    for (line, files) in lines.iter_mut().zip(&inside).filter(|_| is_shallow) {
        files.iter().for_each(|files| grow(line, format!("{line} [{files}]")));
    }
    for (line, entry) in lines.iter_mut().zip(&own).take(300) {
        grow(line, format!("{}{}", described(snapshot, entry, 90), &line[entry.name.len() + 2..]));
    }
    items.extend(lines);
    reply.push_items(&items, cursor, "entries").map(drop)
}
