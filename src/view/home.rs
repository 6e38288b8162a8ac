//! The home page: what the project is, where to begin, and what each part does.

use std::cmp::Reverse;

use super::address::Address;
use super::context::View;
use super::frame::Screen;
use super::html::{escape, folded_list, list, quiet, section, with_code};
use super::{flow, folder, parts};
use crate::analysis::reading;
use crate::base::RelPath;
use crate::base::text::count;
use crate::model::Role;

const MAX_PARTS: usize = 24;
const MAX_FILES_TO_READ: usize = 5;
const MAX_TAGS: usize = 30;
const MAX_HUBS: usize = 6;
/// Up to this many, the wiki's pages are listed one by one, and not by folder.
const FEW_PAGES: usize = 24;
const FRONT_PAGES: [&str; 4] = ["readme", "home", "start here", "index"];

pub fn show(view: &View) -> Screen {
    let about = view.about();
    let mut body = String::new();
    if let Some(description) = &about.description {
        body += &format!("<p class=\"lead\">{}</p>", with_code(description));
    }
    // The README often opens with the description, in nearly the same words.
    let opening = about
        .description
        .as_deref()
        .map(|text| &text[..text.floor_char_boundary(40)]);
    let is_news = |sentence: &&String| opening.is_none_or(|opening| !sentence.starts_with(opening));
    let more: Vec<&str> = about
        .readme_summary
        .iter()
        .filter(is_news)
        .take(3)
        .map(String::as_str)
        .collect();
    body += &format!("<p>{}</p>", with_code(&more.join(" ")));
    body += &format!("<p>{}</p>", quiet(&size(view)));
    body += &list("cards", cards(view));

    if !view.components().by_folder.is_empty() {
        body += &flow::main(view);
        body += &section("Where to begin", &list("rows parts", ways_in(view)));
        body += &section("What each part does", &code_parts(view));
    }
    body += &section("Pages", &pages(view));
    body += &section("Most linked to", &list("rows parts", hubs(view)));
    for documents in &view.project.layout.document_folders {
        body += &section(
            "Documents",
            &first_of(view, documents, folder::children(view, documents)),
        );
    }
    body += &section("Tags", &tags(view));
    if view.site.is_none() {
        let names = view.mounts.iter().map(|mount| format!("@{}/", mount.name));
        let links = names.map(|name| view.link(&Address::Named(name.clone()), &name));
        body += &section("Mounted", &list("chips", links));
    }
    Screen::new(&view.project_name(), body)
}

fn size(view: &View) -> String {
    let about = view.about();
    let mut facts: Vec<String> = about.version.iter().cloned().collect();
    facts.extend(about.languages.iter().map(|name| name.to_string()));
    let files = view
        .components()
        .by_folder
        .values()
        .map(|it| it.files.len())
        .sum();
    if files > 0 {
        facts.push(count(files, "file") + " of code");
    }
    let pages = view.project.content_pages().count();
    if pages > 0 {
        facts.push(count(pages, "page"));
    }
    facts.join(" · ")
}

fn cards(view: &View) -> Vec<String> {
    let project = &view.project;
    let layout = &project.layout;
    let mut places = Vec::new();
    if !view.components().by_folder.is_empty() {
        places.push((
            Address::File(layout.architecture()),
            "Architecture",
            "How it is built, and what to read first",
        ));
        places.push((
            Address::File(layout.patterns()),
            "Patterns",
            "The conventions that its code follows",
        ));
    }
    let top: Vec<RelPath> = folder::children(view, &RelPath::root());
    for name in FRONT_PAGES {
        let is_front =
            |path: &&RelPath| path.stem().eq_ignore_ascii_case(name) && view.is_file(path);
        if let Some(path) = top.iter().find(is_front) {
            places.push((
                Address::File(path.clone()),
                path.stem(),
                "In its authors' words",
            ));
        }
    }
    let is_docs = |path: &&RelPath| {
        path.name().starts_with("doc") && project.sources_in(path).any(|it| it.role == Role::Docs)
    };
    if let Some(docs) = top.iter().find(is_docs) {
        places.push((Address::folder(docs), "Docs", "Its manual"));
    }
    places.push((
        Address::Map(RelPath::root()),
        "Map",
        "How its parts are tied",
    ));
    let card = |(address, title, about): (Address, &str, &str)| {
        let href = escape(&view.href(&address)?);
        Some(format!(
            "<a href=\"{href}\"><b>{}</b>{about}</a>",
            escape(title)
        ))
    };
    places.into_iter().filter_map(card).collect()
}

/// The entry points, what the README's examples use, and the commands.
fn ways_in(view: &View) -> Vec<String> {
    let about = view.about();
    let row = |name: String, about: String| {
        format!("<span class=\"name\">{name}</span><span class=\"about\">{about}</span>")
    };
    let mut rows = Vec::new();
    for path in about.main_files_in_examples() {
        let description = format!(
            "What the README's examples use. {}",
            parts::describe(view, path)
        );
        rows.push(row(view.file_link(path), description));
    }
    for entry in &about.entry_points {
        let outline = view
            .project
            .source(entry.path.as_str())
            .and_then(|it| it.outline());
        let link = match outline.and_then(|outline| outline.entry_line) {
            Some(line) => view.link(&Address::line(&entry.path, line), entry.path.as_str()),
            None => view.file_link(&entry.path),
        };
        let kind = escape(&entry.kind.label());
        rows.push(row(
            link,
            format!(
                "Entry point: {kind}. {}",
                parts::describe(view, &entry.path)
            ),
        ));
    }
    // What users call is often a thin layer over the file that does the work.
    let mut listed = Vec::from_iter(about.main_files_in_examples());
    listed.extend(about.entry_points.iter().map(|entry| &entry.path));
    for source in reading::tour(view, MAX_FILES_TO_READ) {
        let path = &source.path;
        if !listed.contains(&path) {
            rows.push(row(view.file_link(path), parts::describe(view, path)));
        }
    }
    for command in about
        .commands
        .iter()
        .filter(|command| !command.is_alternative)
    {
        let line = format!("<code>{}</code>", escape(&command.line_from_root()));
        rows.push(row(command.purpose.label().to_owned(), line));
    }
    rows
}

/// What is in the main folder, and then the code beside that folder.
fn code_parts(view: &View) -> String {
    let main = &view.about().main_folder;
    let has_code = |path: &RelPath| {
        view.components().within(path).next().is_some()
            || view
                .project
                .source(path.as_str())
                .is_some_and(|it| it.role == Role::Code)
    };
    let mut paths = folder::children(view, main);
    for outer in main.ancestors() {
        let beside = folder::children(view, &outer).into_iter();
        paths.extend(beside.filter(|path| !main.is_within(path)));
    }
    paths.retain(has_code);
    let place = view.code_link(&view.folder_address(main), &(main.to_string() + "/"));
    let heading = if main.is_root() {
        String::new()
    } else {
        format!(
            "<p class=\"quiet\">Most of the code is in {place}. The most important comes first.</p>"
        )
    };
    heading + &first_of(view, main, paths)
}

fn first_of(view: &View, folder: &RelPath, paths: Vec<RelPath>) -> String {
    let items = paths
        .iter()
        .take(MAX_PARTS)
        .map(|path| parts::item(view, path));
    let mut html = list("rows parts", items);
    if paths.len() > MAX_PARTS {
        let label = format!("{} more", paths.len() - MAX_PARTS);
        html += &format!(
            "<p class=\"actions\">{}</p>",
            view.link(&Address::folder(folder), &label)
        );
    }
    html
}

fn pages(view: &View) -> String {
    let project = &view.project;
    let wiki = &project.layout.wiki;
    let written = project
        .content_pages()
        .filter(|file| file.page.has_written_text());
    let mut paths: Vec<RelPath> = written
        .take(FEW_PAGES + 1)
        .map(|file| file.path.clone())
        .collect();
    if paths.len() > FEW_PAGES {
        paths = folder::children(view, wiki);
        paths.retain(|path| {
            project.pages.contains_key(path) || project.pages_in(path).next().is_some()
        });
    }
    first_of(view, wiki, paths)
}

/// Empty for a wiki so small that all its pages are listed.
fn hubs(view: &View) -> Vec<String> {
    if view.project.pages.len() <= FEW_PAGES {
        return Vec::new();
    }
    let mut linked: Vec<_> = view.backlinks().to.iter().collect();
    linked.sort_unstable_by_key(|&(path, from)| (Reverse(from.len()), path));
    let pages = linked
        .into_iter()
        .filter(|(path, _)| view.project.pages.contains_key(*path));
    pages
        .take(MAX_HUBS)
        .map(|(path, _)| parts::item(view, path))
        .collect()
}

fn tags(view: &View) -> String {
    let mut tags: Vec<_> = view.tags().iter().collect();
    tags.sort_by_key(|(_, pages)| Reverse(pages.len()));
    let links = tags.into_iter().map(|(name, pages)| {
        let address = Address::Tag {
            name: name.clone(),
            from: 0,
        };
        view.link(&address, &format!("#{name} {}", pages.len()))
    });
    folded_list("chips", links.collect(), MAX_TAGS)
}
