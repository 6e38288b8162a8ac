//! The facts of `architecture.md`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::block::{comma_list, fact, section};
use super::{Context, Form, folder_label};
use crate::analysis::components::{file_doc, folder_doc, main_definitions, step};
use crate::analysis::{About, Command, Component, Wiki, reading};
use crate::base::text::clip;
use crate::base::{Digest, Lines, RelPath};
use crate::code::{Definition, Outline, Visibility};
use crate::manifest::Purpose;
use crate::model::Source;
use crate::page::markup::{code, quoted};

const MAX_TEST_COMMANDS: usize = 12;
const MAX_ROUTE_FILES: usize = 8;
const MAX_COMPONENTS: usize = 16;
const MAX_DIAGRAM_NODES: usize = 10;
const MAX_EDGES_PER_NODE: usize = 3;
const MAX_FILES_TO_READ: usize = 10;
const MAX_NAMES: usize = 3;

pub fn content(context: Context) -> String {
    let wiki = context.wiki;
    let about = wiki.about();
    let ranked = wiki.components().ranked();
    // Git merges changes to different entries only if a line lies between them.
    let gap = match context.form {
        Form::Saved => "\n",
        Form::Read => "",
    };

    // Without a heading, the facts would read as part of the last written section.
    let saved = wiki.project.pages.get(context.page);
    let mut text = String::new();
    if context.form == Form::Saved || saved.is_some_and(|it| it.page.has_written_text()) {
        text += "## At a glance\n";
    }
    text += &summary(about);
    text += &section("Commands", &commands(about));
    text += &section(
        "Entry points",
        &(entry_points(context) + &route_files(wiki)),
    );
    text += &section("Start reading", &files_to_read(wiki).join(gap));
    text += &section("Components", &component_lines(context, &ranked).join(gap));
    if context.form == Form::Saved {
        text += &diagram(wiki, &ranked);
    }
    text
}

/// The files that declare HTTP routes. Each one's component lists them.
fn route_files(wiki: &Wiki) -> String {
    let served = wiki.routes().served(&wiki.project);
    let mut files: Vec<&str> = served.map(|route| route.file.as_str()).collect();
    files.dedup();
    fact(
        "Routes",
        &comma_list(files.into_iter().map(code), MAX_ROUTE_FILES),
    )
}

fn summary(about: &About) -> String {
    let mut text = String::new();
    if let Some(name) = &about.name {
        text += &fact("Name", &code(name));
    }
    if let Some(description) = &about.description {
        text += &fact("Purpose", &quoted(description));
    }
    let opening = about.readme_summary.join(" ");
    if !opening.is_empty() && about.description.as_ref() != Some(&opening) {
        text += &fact("README", &quoted(&clip(&opening, 400)));
    }
    let languages = about.languages.iter().map(|name| code(name));
    text += &fact("Languages", &comma_list(languages, 5));
    let dependencies = about.dependencies.iter().map(|name| code(name));
    text += &fact("Depends on", &comma_list(dependencies, 12));
    text
}

fn commands(about: &About) -> String {
    let tests = about.test_commands().take(MAX_TEST_COMMANDS);
    let others = about
        .commands
        .iter()
        .filter(|command| command.purpose != Purpose::Test);
    tests.chain(others).map(command_line).collect()
}

/// The command, and the file that it comes from.
fn command_line(command: &Command) -> String {
    let line = code(&command.line_from_root());
    let source = code(command.source.as_str());
    fact(command.purpose.label(), &format!("{line} ({source})"))
}

fn entry_points(context: Context) -> String {
    let wiki = context.wiki;
    let mut text = String::new();
    for entry in &wiki.about().entry_points {
        let path = &entry.path;
        let mut place = path.to_string();
        if context.form == Form::Read
            && let Some(source) = wiki.project.source(path.as_str())
            && let Some(outline) = source.outline()
            && let Some(line) = outline.entry_line
        {
            place += &format!(":{line}");
        }
        text += &format!("- {}: {}\n", code(&place), quoted(&entry.kind.label()));
    }
    text
}

/// A line for each of the files that users enter by, and then for those that the work passes through.
/// Each says which of the later ones it uses, so that the lines can be followed.
fn files_to_read(wiki: &Wiki) -> Vec<String> {
    let tour = reading::tour(wiki, MAX_FILES_TO_READ);
    let mut lines = Vec::new();
    for (index, source) in tour.iter().enumerate() {
        let path = &source.path;
        let mut parts = Vec::new();
        let names = names_entered_by(wiki, source, &tour[..index]);
        if !names.is_empty() {
            parts.push(names.join(", "));
        }
        let later = tour[index + 1..].iter().map(|it| &it.path);
        let used = later.filter(|it| wiki.graph().names_used(path, it).is_some());
        let used = used.map(|it| {
            let namesakes = tour.iter().filter(|other| other.path.name() == it.name());
            code(if namesakes.count() == 1 {
                it.name()
            } else {
                it.as_str()
            })
        });
        let used = Vec::from_iter(used.take(MAX_NAMES));
        if !used.is_empty() {
            parts.push(format!("uses {}", used.join(", ")));
        }
        let mut line = format!("- {}", code(path.as_str()));
        if !parts.is_empty() {
            line += &format!(": {}", parts.join("; "));
        }
        if let Some(doc) = file_doc(source, true) {
            line += &format!(" - {}", quoted(&doc));
        }
        lines.push(line + "\n");
    }
    lines
}

/// Whether the program starts in this definition, or at a line outside any that leads to it.
fn starts_program(outline: &Outline, definition: &Definition) -> bool {
    let Some(line) = outline.entry_line else {
        return false;
    };
    if outline.at(line).is_some() {
        return definition.line == line;
    }
    let first_lines = outline.references_in(Lines::new(line, line + 2));
    first_lines.iter().any(|it| it.name == definition.name())
}

/// A file's main definitions: first a program's `main`, and those that the `earlier` files use.
fn names_entered_by(wiki: &Wiki, source: &Source, earlier: &[&Source]) -> Vec<String> {
    let graph = wiki.graph();
    let is_main = |it: &Definition| {
        source
            .outline()
            .is_some_and(|outline| starts_program(outline, it))
    };
    let is_used = |definition: &Definition| {
        let mut used = earlier
            .iter()
            .filter_map(|it| graph.names_used(&it.path, &source.path));
        used.any(|names| names.contains(definition.name()))
    };
    let mut definitions = main_definitions(source);
    let is_offered = |it: &&Definition| !it.is_value() && it.visibility == Visibility::Public;
    if definitions.iter().any(is_offered) {
        definitions.retain(|it| is_offered(it) || is_main(it));
    }
    definitions.sort_by_key(|it| (!is_main(it), !is_used(it)));
    let names = definitions.iter().take(MAX_NAMES);
    names.map(|it| code(&it.qualified)).collect()
}

fn main_names(wiki: &Wiki, path: &RelPath, limit: usize) -> Vec<String> {
    let Some(source) = wiki.project.source(path.as_str()) else {
        return Vec::new();
    };
    main_definitions(source)
        .iter()
        .take(limit)
        .map(|definition| code(&definition.qualified))
        .collect()
}

/// A line for each of the most important components, and one that names the others.
fn component_lines(context: Context, ranked: &[&Component]) -> Vec<String> {
    let (main, others) = ranked.split_at(ranked.len().min(MAX_COMPONENTS));
    let mut lines: Vec<String> = main
        .iter()
        .map(|component| component_line(context, component))
        .collect();
    if !others.is_empty() {
        let folders = others.iter().map(|other| folder_name(&other.folder));
        lines.push(fact("Others", &comma_list(folders, 12)));
    }
    lines
}

fn component_line(context: Context, component: &Component) -> String {
    let mut parts = Vec::new();
    let description = describe(context.wiki, component);
    if !description.is_empty() {
        parts.push(description);
    }
    let used = used_folders(context.wiki, component);
    if !used.is_empty() {
        let folders = used.into_iter().map(folder_name);
        parts.push(format!("uses {}", comma_list(folders, 3)));
    }

    let link = context.folder_link(&component.folder);
    if parts.is_empty() {
        format!("- {link}\n")
    } else {
        format!("- {link}: {}\n", parts.join("; "))
    }
}

/// What the folder's own documentation says, or else the main names that it defines.
fn describe(wiki: &Wiki, component: &Component) -> String {
    // The top folder's documentation is about the whole project.
    if !component.folder.is_root()
        && let Some(doc) = folder_doc(&wiki.project, &component.folder)
    {
        return quoted(&doc);
    }
    let mut files: Vec<_> = component.files.iter().collect();
    files.sort_by_key(|(_, weight)| Reverse(step(*weight)));
    let names_per_file = if files.len() < 3 { 2 } else { 1 };
    let names: Vec<String> = files
        .iter()
        .flat_map(|(path, _)| main_names(wiki, path, names_per_file))
        .take(4)
        .collect();
    names.join(", ")
}

fn folder_name(folder: &RelPath) -> String {
    code(&format!("{folder}/"))
}

/// The folders of the components that one uses, the most used first.
fn used_folders<'a>(wiki: &'a Wiki, component: &Component) -> Vec<&'a RelPath> {
    let mut counts: BTreeMap<&RelPath, usize> = BTreeMap::new();
    for (file, _) in &component.files {
        for (used, _) in wiki.graph().uses(file) {
            if let Some(other) = wiki.components().by_folder.get(used.folder_str())
                && other.folder != component.folder
            {
                *counts.entry(&other.folder).or_default() += 1;
            }
        }
    }
    let mut folders: Vec<_> = counts.into_iter().collect();
    // Only the order of magnitude counts, so that one more import seldom changes the page.
    folders.sort_by_key(|(_, count)| Reverse(count.ilog2()));
    folders.into_iter().map(|(folder, _)| folder).collect()
}

/// Which of the main components use which. One without an edge is left out, so there may be no diagram.
fn diagram(wiki: &Wiki, ranked: &[&Component]) -> String {
    let main = &ranked[..ranked.len().min(MAX_DIAGRAM_NODES)];
    let mut edges: BTreeMap<&RelPath, Vec<&RelPath>> = BTreeMap::new();
    for component in main {
        let targets = used_folders(wiki, component)
            .into_iter()
            .filter(|folder| main.iter().any(|other| other.folder == **folder))
            .take(MAX_EDGES_PER_NODE);
        for target in targets {
            edges.entry(&component.folder).or_default().push(target);
            edges.entry(target).or_default();
        }
    }
    if edges.is_empty() {
        return String::new();
    }

    let mut lines = String::new();
    for (folder, targets) in edges {
        lines += &format!("\n  {}[\"{}\"]", node_id(folder), node_label(folder));
        if !targets.is_empty() {
            let ids: Vec<String> = targets.into_iter().map(node_id).collect();
            lines += &format!(" --> {}", ids.join(" & "));
        }
        lines.push('\n');
    }
    format!("\n```mermaid\ngraph LR\n{lines}```\n")
}

fn node_id(folder: &RelPath) -> String {
    format!("c_{}", Digest::of(folder.as_str()).short(4))
}

/// The folder, without any character that could be Mermaid syntax.
fn node_label(folder: &RelPath) -> String {
    let is_unsafe = |c: char| !c.is_alphanumeric() && !"/._- ".contains(c);
    folder_label(folder).replace(is_unsafe, "_")
}
