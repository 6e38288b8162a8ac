//! The task to plan the wiki, and the plan that the graph and the history suggest by themselves.

use super::brief::{PAGE_MATERIAL_TOKENS, readme};
use super::bundle::Bundle;
use super::flow;
use super::history::{self, Recurring};
use super::pages::other_pages;
use super::subject::{ARCHITECTURE, DEVELOPMENT, OVERVIEW, PATTERNS, Starts};
use super::{code, components_in_order, covered_files, examples};
use crate::analysis::Wiki;
use crate::analysis::components::file_doc;
use crate::analysis::plan::{CONCEPTS, FLOWS, PLAYBOOKS, Plan, Topic};
use crate::analysis::reading::{self, WeightedFile};
use crate::base::text::{clip, fenced, list};
use crate::base::tokens;
use crate::page::markup;
use crate::tasks::{Brief, Task};

const MAX_PAGES: usize = 50;
const MAX_FLOWS: usize = 4;
const FLOW_STEPS: usize = 18;
const MAX_CHANGES: usize = 4;
const README_TOKENS: usize = 2_200;
const FILE_MAP_TOKENS: usize = 6_000;
const MAX_FOLDERS: usize = 30;
/// A smaller file or folder is not worth a page.
const MIN_CONCEPT_LINES: u32 = 100;

pub fn brief(wiki: &Wiki, task: &Task) -> Brief {
    let files = reading::order(wiki);
    let flows = flow::main_flows(wiki, MAX_FLOWS);
    let changes = history::recurring(wiki, MAX_CHANGES + 1);

    let mut bundle = Bundle::new(wiki, PAGE_MATERIAL_TOKENS + FILE_MAP_TOKENS / 2);
    bundle.extend(task.existing_text(wiki));
    bundle.extend(other_pages(wiki, &task.page));
    if let Some(readme) = readme(wiki) {
        bundle.push_file(readme, README_TOKENS);
        let headings = examples::headings(wiki, readme).unwrap_or_default();
        bundle.push(format!("Its headings:\n{}", fenced("", &headings)));
    }
    for flow in &flows {
        bundle.push(format!("Calls from a way in:\n{}", flow.tree(FLOW_STEPS)));
    }
    bundle.extend(changes.iter().map(describe_change));
    bundle.extend(file_map(wiki, &files));
    let docs = examples::docs(wiki);
    if !docs.is_empty() {
        let names = list(docs.iter().map(|source| &source.path), 30);
        bundle.push(format!("Docs:\n{}", fenced("", &names)));
    }

    let request = format!(
        "Plan a wiki of about {} pages that explains this project to a new colleague. Choose pages \
         by topic and not by folder, in the order in which a newcomer needs them, so that all that \
         matters has one page and no two overlap. Leave out vendored, generated and boilerplate \
         code. List a page that exists as it is, and plan none that repeats it. Use this form:\n\n\
         ## Start here\n\
         - [Overview]({OVERVIEW}.md): What the project is, and where to start.\n\
         - [Architecture]({ARCHITECTURE}.md): The main parts, and how they fit. Start from `path#Symbol`.\n\
         ## Flows\n\
         - [Title]({FLOWS}/name.md): One sentence on what the page answers. Start from `path#Symbol`, `path#Symbol`.\n\
         ## Concepts\n\
         - [Title]({CONCEPTS}/name.md): Likewise. Start from `path#Symbol`, `path`, `folder/`.\n\
         ## Working on it\n\
         - [Development]({DEVELOPMENT}.md): How to run, test and debug it.\n\
         - [Patterns]({PATTERNS}.md): The conventions that a change must follow.\n\
         ## Common changes\n\
         - [Adding a thing]({PLAYBOOKS}/name.md): Likewise. Start from `git:COMMIT`, `path#Symbol`.\n\n\
         A page's writer sees about 800 lines of code, from what you name after \"Start from\": \
         three to eight definitions or files, the most important first; of a long file, name the \
         definitions. A flow leads from an entry point to an effect, so name its functions in \
         order. Give a subject that is larger than that several pages. Plan up to four changes that the \
         history makes often, each with a commit that is a good example.",
        page_count(&files)
    );
    Brief {
        request,
        calls: format!(
            "ingest(action=\"write\", page=\"{}\", task=\"{{id}}\", content=\"## Start here\\n- ...\")",
            task.page
        ),
        material: bundle.pieces,
    }
}

/// About 14 for 6,000 lines of code, and 28 for 50,000.
fn page_count(files: &[WeightedFile]) -> usize {
    let lines: u32 = files.iter().map(|file| file.source.line_count).sum();
    (7 + lines.isqrt() as usize / 11).min(MAX_PAGES)
}

/// Whether a plan's `typed` start names something.
pub fn is_start(wiki: &Wiki, typed: &str) -> bool {
    Starts::default().add(wiki, typed)
}

fn describe_change(change: &Recurring) -> String {
    let commits = change.commits.iter().take(6);
    let lines = Vec::from_iter(commits.map(history::line)).join("\n");
    format!(
        "A change that {} commits made, mostly in {}:\n{}",
        change.commits.len(),
        list(&change.files, 6),
        fenced("", &lines)
    )
}

/// As many of the first files as fit, by folder, each with its length and its main definitions.
fn file_map(wiki: &Wiki, files: &[WeightedFile]) -> Vec<String> {
    let names_per_file = (500 / files.len().max(1)).clamp(3, 12);
    let mut lines = Vec::new();
    let mut tokens_left = FILE_MAP_TOKENS;
    for &file in files {
        let source = file.source;
        let ranked = code::ranked(wiki, &[file]);
        // A long file holds more subjects.
        let limit = names_per_file + (source.line_count / 300).min(8) as usize;
        let names = ranked.iter().take(limit);
        let names = Vec::from_iter(names.map(|it| it.definition.qualified.as_str())).join(" ");
        let line = format!(" {} ({}) {names}\n", source.path.name(), source.line_count);
        let Some(left) = tokens_left.checked_sub(tokens::estimate(&line)) else {
            break;
        };
        tokens_left = left;
        lines.push((source.path.folder_str(), line));
    }

    let mut folders = Vec::new();
    for component in components_in_order(wiki, &files[..lines.len()]) {
        let own = lines.iter().filter(|it| it.0 == component.folder.as_str());
        let own: String = own.map(|it| it.1.as_str()).collect();
        folders.push(format!("{}/\n{own}", component.folder));
    }
    let pieces = folders.chunks(8).map(|some| {
        let map = fenced("", &some.concat());
        format!("Files, with their lines and main definitions:\n{map}")
    });
    pieces.collect()
}

/// The main folders, each with what its first file says of itself. `None` if there is only one.
pub fn folder_map(wiki: &Wiki) -> Option<String> {
    let files = reading::order(wiki);
    let components = components_in_order(wiki, &files);
    let mut lines = String::new();
    for component in components.iter().take(MAX_FOLDERS) {
        let own = files.iter().map(|file| file.source);
        let own = Vec::from_iter(own.filter(|it| it.path.folder() == component.folder));
        let doc = own.first().and_then(|source| file_doc(source, true));
        let names = list(own.iter().map(|source| source.path.name()), 4);
        let doc = clip(&doc.unwrap_or_default(), 80);
        lines += &format!("{}/: {names} {doc}\n", component.folder);
    }
    (components.len() > 1).then(|| format!("Folders:\n{}", fenced("", &lines)))
}

/// The plan that needs no writer. Its titles are those of the code.
pub fn draft_plan(wiki: &Wiki) -> Plan {
    let files = reading::order(wiki);
    let topic = |group: &str, name: &str, title: &str, starts: Vec<String>| Topic {
        group: group.to_owned(),
        page: wiki.project.layout.wiki.child(&format!("{name}.md")),
        title: title.to_owned(),
        question: String::new(),
        starts,
    };
    let in_folder =
        |folder: &str, title: &str| format!("{folder}/{}", markup::portable_name(title));

    let mut topics = vec![
        topic("Start here", OVERVIEW, "Overview", Vec::new()),
        topic("Start here", ARCHITECTURE, "Architecture", Vec::new()),
    ];
    let flows = flow::main_flows(wiki, MAX_FLOWS);
    for start in flows.iter().flat_map(|it| it.main_steps(1)) {
        let title = start.definition.qualified.as_str();
        let starts = vec![start.address()];
        topics.push(topic("Flows", &in_folder(FLOWS, title), title, starts));
    }
    let mut last = vec![
        topic("Working on it", DEVELOPMENT, "Development", Vec::new()),
        topic("Working on it", PATTERNS, "Patterns", Vec::new()),
    ];
    for change in history::recurring(wiki, MAX_CHANGES - 1) {
        let title = format!(
            "Changing {}",
            list(change.files.iter().take(2).map(|it| it.name()), 2)
        );
        let starts = change.files.iter().map(ToString::to_string).collect();
        last.push(topic(
            "Common changes",
            &in_folder(PLAYBOOKS, &title),
            &title,
            starts,
        ));
    }

    let room = page_count(&files).saturating_sub(topics.len() + last.len());
    for path in concepts(wiki, &files).into_iter().take(room.max(MAX_FLOWS)) {
        topics.push(topic(
            "Concepts",
            &in_folder(CONCEPTS, &path),
            &path,
            vec![path.clone()],
        ));
    }
    topics.extend(last);
    Plan::new(topics)
}

/// The folders, or of a large one the files, that no page covers yet.
fn concepts(wiki: &Wiki, files: &[WeightedFile]) -> Vec<String> {
    let covered = covered_files(wiki);
    let total: u32 = files.iter().map(|file| file.source.line_count).sum();
    let mut found: Vec<String> = Vec::new();
    for source in files.iter().map(|file| file.source) {
        if found.len() == MAX_PAGES {
            break;
        }
        let folder = source.path.folder();
        let beside = wiki.components().by_folder.get(&folder).into_iter();
        let beside = beside.flat_map(|component| &component.files);
        let beside = beside.filter_map(|(path, _)| wiki.project.source(path.as_str()));
        let folder_lines: u32 = beside.map(|source| source.line_count).sum();
        let (path, lines) = if folder_lines > total / 4 || folder.is_root() {
            (source.path.to_string(), source.line_count)
        } else {
            (folder.to_string(), folder_lines)
        };
        if lines >= MIN_CONCEPT_LINES && !covered.contains(&source.path) && !found.contains(&path) {
            found.push(path);
        }
    }
    found
}
