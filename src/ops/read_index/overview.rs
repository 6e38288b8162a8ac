//! The index at the root: what the project is, and where to start.

use super::entries::{Entry, SHORT_DOC_LENGTH, entries};
use super::names_line;
use super::pages::{WrittenPage, folder_labels, written_pages};
use crate::analysis::{About, Command};
use crate::base::text::{clip, count, list};
use crate::base::{RelPath, tokens};
use crate::model::Role;
use crate::ops::Reply;
use crate::snapshot::Snapshot;

const NEXT_IN_CODE: &str = r#"Next: query("a question"), read_page("architecture" or "path#Symbol"), read_index("folder")"#;
const NEXT_IN_NOTES: &str =
    r#"Next: query("a question"), read_page("page"), read_index("folder"); ingest adds documents"#;

const MAX_PURPOSE_LENGTH: usize = 130;
const MAX_PAGE_DESCRIPTION_LENGTH: usize = 70;
const MAX_DESCRIBED_PAGES: usize = 200;
/// A wiki with more pages than this also gets a line of its folders.
const FEW_PAGES: usize = 12;
/// A main folder with fewer entries than this leaves room for those of its first subfolder.
const FEW_ENTRIES: usize = 8;
const ALSO_BUDGET: usize = 45;
const TESTS_BUDGET: usize = 24;
const MAX_USUAL_TEST_COMMANDS: usize = 4;
const MAX_ENTRY_POINTS: usize = 3;

pub fn push(snapshot: &Snapshot, reply: &mut Reply) {
    let has_code = !snapshot.components().by_folder.is_empty();
    reply.push(&heading(snapshot));
    let next = if has_code {
        NEXT_IN_CODE
    } else {
        NEXT_IN_NOTES
    };
    reply.ending_with(next, |reply| {
        if let Some(line) = how_to_run(snapshot.about()) {
            reply.try_push(&line);
        }
        let pages = written_pages(snapshot, snapshot.project.content_pages());
        let also = names_line("Also: ", &other_names(snapshot, has_code), ALSO_BUDGET);
        if has_code {
            let written = names_line("Written: ", &labels(snapshot, &pages), reply.room() / 4);
            let ending = format!("{also}\n{written}");
            reply.ending_with(ending.trim(), |reply| push_main_code(snapshot, reply));
        } else {
            push_pages(snapshot, &pages, &also, reply);
        }
    });
}

/// `# shop 1.2: Sells things (Python)`.
fn heading(snapshot: &Snapshot) -> String {
    let about = snapshot.about();
    let folder_name = snapshot.root.file_name().unwrap_or_default();
    let mut heading = match &about.name {
        Some(name) => format!("# {name}"),
        None => format!("# {}", folder_name.to_string_lossy()),
    };
    if let Some(version) = &about.version {
        heading += &format!(" {version}");
    }
    if let Some(description) = &about.description {
        let purpose = clip(description.trim_end_matches('.'), MAX_PURPOSE_LENGTH);
        heading += &format!(": {purpose}");
    }
    if !about.languages.is_empty() {
        heading += &format!(" ({})", about.languages.join(", "));
    }
    heading
}

/// ``Test: `pytest`, `cd web && npm run test`. Entry: shop/main.py``.
fn how_to_run(about: &About) -> Option<String> {
    let quoted = |command: &Command| format!("`{}`", command.line_from_root());
    let mut facts = Vec::new();

    let tests: Vec<String> = about.test_commands().map(quoted).collect();
    // Alternatives get only what room the usual commands leave of a small budget.
    let usual = about.test_commands().filter(|test| !test.is_alternative);
    let usual_count = usual.count().min(MAX_USUAL_TEST_COMMANDS);
    let usual_cost = tokens::estimate(&format!("Test: {}", list(&tests, usual_count)));
    if !tests.is_empty() {
        facts.push(names_line("Test: ", &tests, usual_cost.max(TESTS_BUDGET)));
    }
    if tests.len() <= 1
        && let Some(other) = about.commands.get(tests.len())
    {
        facts.push(format!("{}: {}", other.purpose.label(), quoted(other)));
    }
    if !about.entry_points.is_empty() {
        let paths = about.entry_points.iter().map(|entry| &entry.path);
        facts.push(format!("Entry: {}", list(paths, MAX_ENTRY_POINTS)));
    }
    if facts.is_empty() {
        return None;
    }
    Some(facts.join(". "))
}

fn labels(snapshot: &Snapshot, pages: &[WrittenPage]) -> Vec<String> {
    pages.iter().map(|page| page.label(snapshot)).collect()
}

/// The body of the overview where there is no code.
fn push_pages(snapshot: &Snapshot, pages: &[WrittenPage], also: &str, reply: &mut Reply) {
    if pages.is_empty() {
        reply.push("The wiki has no pages yet.");
        reply.try_push(also);
        return;
    }
    let folders = folder_labels(&snapshot.project.layout.wiki, pages);
    if !folders.is_empty() && pages.len() > FEW_PAGES {
        let prefix = format!("{} in ", count(pages.len(), "page"));
        reply.push(&names_line(&prefix, &folders, reply.room() / 3));
    }
    let lines = pages
        .iter()
        .take(MAX_DESCRIBED_PAGES)
        .map(|page| page.line(snapshot, MAX_PAGE_DESCRIPTION_LENGTH));
    let names = labels(snapshot, pages);
    reply.ending_with(also, |reply| push_lines_then_names(lines, &names, reply));
}

fn push_main_code(snapshot: &Snapshot, reply: &mut Reply) {
    let main_folder = &snapshot.about().main_folder;
    let mut listed = code_entries(snapshot, main_folder);
    let in_examples = snapshot.about().main_files_in_examples();
    listed.sort_by_key(|entry| !in_examples.contains(&entry.path));
    if listed.len() < FEW_ENTRIES
        && let Some(subfolder) = listed.iter().find(|entry| entry.is_folder)
    {
        let mut inner = code_entries(snapshot, &subfolder.path);
        for entry in &mut inner {
            entry.name.insert_str(0, &subfolder.name);
        }
        listed.extend(inner);
    }
    if main_folder.is_root() {
        reply.push("");
    } else {
        reply.push(&format!("\n{main_folder}/"));
    }
    let names: Vec<String> = listed.iter().map(|entry| entry.name.clone()).collect();
    let lines = listed
        .iter()
        .map(|entry| entry.line(snapshot, SHORT_DOC_LENGTH));
    push_lines_then_names(lines, &names, reply);
}

fn code_entries(snapshot: &Snapshot, folder: &RelPath) -> Vec<Entry> {
    let mut entries = entries(snapshot, folder);
    entries.retain(|entry| entry.role == Role::Code);
    entries
}

/// Whole lines while there is room, then only the names of the rest. Each line goes with one of `names`.
fn push_lines_then_names(lines: impl Iterator<Item = String>, names: &[String], reply: &mut Reply) {
    let max_reserve = reply.room() / 4;
    let mut remaining = names;
    for line in lines {
        let later = remaining.get(1..).unwrap_or_default();
        let reserve = tokens::estimate(&list(later, 40)).min(max_reserve);
        if tokens::estimate(&line) + reserve + 4 > reply.room() {
            break;
        }
        if !reply.try_push(&line) {
            break;
        }
        remaining = later;
    }
    if !remaining.is_empty() {
        reply.push(&names_line("- ", remaining, reply.room().saturating_sub(2)));
    }
}

/// The names at the top of the project that the listing of the main folder leaves out.
fn other_names(snapshot: &Snapshot, has_code: bool) -> Vec<String> {
    let mut names = Vec::new();
    for entry in entries(snapshot, &RelPath::root()) {
        if !is_notable(&entry, has_code) || is_in_main_listing(snapshot, &entry, has_code) {
            continue;
        }
        if entry.is_folder && entry.role == Role::Document {
            let documents = count(entry.file_count, "document");
            names.push(format!("{} ({documents})", entry.name));
        } else {
            names.push(entry.name);
        }
    }
    names
}

fn is_notable(entry: &Entry, has_code: bool) -> bool {
    if entry.name.starts_with('.') || (!has_code && entry.role > Role::Docs) {
        return false;
    }
    entry.is_folder || entry.role == Role::Code || entry.name.to_lowercase().starts_with("readme")
}

fn is_in_main_listing(snapshot: &Snapshot, entry: &Entry, has_code: bool) -> bool {
    let main_folder = &snapshot.about().main_folder;
    if main_folder.is_root() {
        return has_code && entry.role == Role::Code;
    }
    // `src/` is listed if it holds nothing but `src/shop/`.
    main_folder.is_within(&entry.path)
        && entry.file_count <= snapshot.project.sources_in(main_folder).count()
}
