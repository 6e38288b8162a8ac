//! Lists of files: a folder, and the pages that have a tag.

use anyhow::{Result, ensure};

use super::address::Address;
use super::context::View;
use super::frame::Screen;
use super::html::{escape, folded_list, list, paged, section};
use super::{media, parts};
use crate::base::RelPath;
use crate::model::Role;
use crate::ops::read_index;
use crate::page::markup::{self, folded};

pub fn show(view: &View, folder: &RelPath, from: usize) -> Result<Screen> {
    ensure!(
        folder.is_root() || view.project.paths_in(folder).next().is_some(),
        "There is no folder `{folder}`."
    );
    let mut body = contents(view, folder, from);
    if folder.is_root() {
        return Ok(Screen::new("Files", body));
    }
    if let Some(file) = parts::written_page(view, folder) {
        body.insert_str(
            0,
            &format!("<p>Its page: {}</p>", view.file_link(&file.path)),
        );
    }
    Ok(Screen::new(&format!("{}/", folder.name()), body).within(view, &folder.folder()))
}

/// What stands directly in a folder: its code by importance, then its folders of pages, then its pages.
pub fn children(view: &View, folder: &RelPath) -> Vec<RelPath> {
    let project = &view.project;
    let mut entries = read_index::entries(view, folder);
    // The compiled pages name every file of code, so a site gives nothing away by listing them.
    entries.retain(|entry| {
        let is_named_by_wiki =
            entry.role == Role::Code && view.components().by_folder.contains_key(folder);
        if entry.is_folder {
            view.shows_folder(&entry.path)
        } else {
            is_named_by_wiki || view.shows(&entry.path)
        }
    });
    let (code, others): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|it| it.role == Role::Code);

    let mut folders: Vec<RelPath> = Vec::new();
    let mut pages = Vec::new();
    for file in project.pages_in(folder) {
        match file
            .path
            .below(folder)
            .and_then(|rest| rest.split_once('/'))
        {
            Some((name, _)) if folders.last().is_some_and(|last| last.name() == name) => {}
            Some((name, _)) => folders.push(folder.child(name)),
            None if project.layout.is_reserved(&file.path) && !file.page.has_written_text() => {}
            None => pages.push(file.path.clone()),
        }
    }
    pages.sort_by_key(|path| project.layout.is_reserved(path));
    let canvases = project.sources_in(folder).filter(|source| {
        source.path.extension() == "canvas"
            && source.path.folder_str() == folder.as_str()
            && view.shows(&source.path)
    });
    let mut children: Vec<RelPath> = code.into_iter().map(|entry| entry.path).collect();
    children.extend(folders.into_iter().chain(pages));
    children.extend(canvases.map(|source| source.path.clone()));
    children.extend(others.into_iter().map(|entry| entry.path));
    let mut seen = rustc_hash::FxHashSet::default();
    children.retain(|path| seen.insert(path.clone()));
    children
}

pub fn contents(view: &View, folder: &RelPath, from: usize) -> String {
    let children = children(view, folder);
    let address = |from| Address::Folder {
        path: folder.clone(),
        from,
    };
    let (shown, pager) = paged(view, &children, from, address);
    // A link to a file's heading in the compiled block finds its row.
    let item = |path: &RelPath| {
        let id = escape(&markup::anchor(path.name()));
        format!(
            "<span id=\"{id}\"></span>{}{}",
            parts::item(view, path),
            routes(view, path)
        )
    };
    let mut html = list("rows parts", shown.iter().map(item)) + &pager;
    if view.site.is_none() && from == 0 {
        let left_out = view
            .project
            .left_out
            .keys()
            .filter(|path| path.folder_str() == folder.as_str());
        let files = left_out.filter(|path| media::kind(view, path).is_some());
        let links = files.map(|path| media::destination(view, path).around(&escape(path.name())));
        html += &section("Attachments", &folded_list("chips", links.collect(), 20));
    }
    html
}

/// Those that a file serves.
fn routes(view: &View, path: &RelPath) -> String {
    let Some(source) = view
        .project
        .source(path.as_str())
        .filter(|it| it.role == Role::Code)
    else {
        return String::new();
    };
    let declared = view.routes().declared_in(&view.project, source).iter();
    let links: Vec<String> = declared
        .filter(|route| route.is_served())
        .map(|route| view.code_link(&Address::line(path, route.line), &route.to_string()))
        .collect();
    if links.is_empty() {
        return String::new();
    }
    format!("<span class=\"about\">Serves {}</span>", links.join(" "))
}

pub fn tagged(view: &View, name: &str, from: usize) -> Screen {
    let pages = view
        .tags()
        .get(&folded(name))
        .map_or(&[][..], Vec::as_slice);
    let address = |from| Address::Tag {
        name: name.to_owned(),
        from,
    };
    let (shown, pager) = paged(view, pages, from, address);
    let mut body = list(
        "rows parts",
        shown.iter().map(|path| parts::item(view, path)),
    ) + &pager;
    if pages.is_empty() {
        body += "<p>No page has this tag.</p>";
    }
    Screen::new(&format!("#{name}"), body)
}
