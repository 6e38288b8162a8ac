//! `wikic export`: the viewer's screens as a static site.
//!
//! It starts from the home page, the pages and the files that were asked for, and saves all that they link to. So no
//! link is dead, and what [`View::href`] refuses is not in the site.

mod folder;
mod search_index;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::address::{Address, encoded, site_path};
use super::context::{Contents, Kept, Pace, Site, View};
use super::frame::{self, ASSETS};
use super::media;
use crate::authoring::shown;
use crate::base::text::{count, one_line};
use crate::base::{RelPath, secrets};
use crate::compile::{self, Form};
use crate::model::PageFile;
use crate::ops;
use crate::page::{Page, markup};
use crate::snapshot::Snapshot;
use folder::Folder;
use search_index::SearchIndex;

#[derive(Serialize)]
pub struct Exported {
    /// How many of the wiki's pages the site has.
    pub pages: usize,
    pub files: usize,
    /// Says at which commit the marks were checked.
    pub checked: String,
}

pub fn export(snapshot: &Snapshot, destination: &Path, contents: Contents) -> Result<Exported> {
    let mut folder = Folder::claim(destination, &snapshot.root)?;
    let project = &snapshot.project;
    let checked = when_checked(snapshot);
    let kept = Kept::default();
    let view_from = |file: &str| View {
        snapshot,
        kept: &kept,
        pace: Cell::new(Pace::Whole),
        mount: None,
        sharing: None,
        site: Some(Site {
            contents,
            to_top: "../".repeat(file.matches('/').count()),
            checked: &checked,
            linked: RefCell::default(),
        }),
    };

    let mut pages: BTreeSet<RelPath> = project.pages.keys().cloned().collect();
    pages.extend(compile::paths(snapshot));
    let top = view_from("");
    let sources = project.sources.keys().filter(|path| top.shows(path));
    let mut waiting: Vec<Address> = pages
        .iter()
        .chain(sources)
        .cloned()
        .map(Address::File)
        .collect();
    waiting.push(Address::Home);

    let mut saved = FxHashSet::default();
    let mut index = SearchIndex::default();
    while let Some(address) = waiting.pop() {
        let Some(file) = address
            .site_file(&project.layout)
            .filter(|it| saved.insert(it.clone()))
        else {
            continue;
        };
        let view = view_from(&file);
        if let Address::Attachment(path) = &address {
            folder.write(&file, media::read(&view, path)?.1)?;
            continue;
        }
        let screen = super::screen(&view, &address)?;
        if let Address::File(path) = &address {
            index.add(&view, path, &file, &screen);
        }
        folder.write(&file, frame::document(&view, &address, &screen, ""))?;
        waiting.extend(
            view.site
                .into_iter()
                .flat_map(|site| site.linked.into_inner()),
        );
    }

    let mut listed = String::new();
    for path in &pages {
        if let Some(file) = compile::page(snapshot, path, Form::Saved) {
            folder.write(
                &site_path("page", path),
                markdown(snapshot, &file, &checked),
            )?;
            if !project.layout.is_reserved(path) {
                listed += &llms_line(snapshot, &file);
            }
        }
    }
    let description = one_line(snapshot.about().description.as_deref().unwrap_or("A wiki."));
    let llms = format!(
        "# {}\n\n> {description}\n\n{checked} A statement that is marked STALE was no longer supported by its evidence.\n\n## Pages\n\n{listed}",
        one_line(&top.project_name())
    );
    folder.write("llms.txt", secrets::mask(&llms).as_bytes())?;
    folder.write("search.json", index.into_json()?)?;
    for asset in &ASSETS {
        folder.write(asset.name, asset.text)?;
    }
    // Without it, GitHub Pages runs a branch through Jekyll, which drops names that start with `_`.
    folder.write(".nojekyll", "")?;
    Ok(Exported {
        pages: pages.len(),
        files: folder.finish()?,
        checked: checked.clone(),
    })
}

fn when_checked(snapshot: &Snapshot) -> String {
    let Some(commit) = snapshot.project.history.commit("HEAD") else {
        return format!("Marks were checked on {}.", ops::today());
    };
    let changed = snapshot
        .compare(None)
        .map_or(0, |compared| compared.diff.files.len());
    let rest = match changed {
        0 => String::new(),
        _ => format!(", with uncommitted changes to {}", count(changed, "file")),
    };
    format!(
        "Marks were checked at commit {} of {}{rest}.",
        commit.short_id(),
        commit.date
    )
}

/// As `read_page` shows it, marks included, and without its writer's comments.
fn markdown(snapshot: &Snapshot, file: &PageFile, checked: &str) -> String {
    let page = &file.page;
    let mut body = shown::pieces(snapshot, file, page.body()).join("\n");
    let retirement = shown::page_mark(&snapshot.project, file);
    if !retirement.is_empty() {
        body = format!("{retirement}\n\n{body}");
    }
    let text = format!(
        "{}{body}\n\n{checked}\n",
        &page.text[page.frontmatter.span.clone()]
    );
    secrets::mask(&Page::parse(text).without_comments()).into_owned()
}

fn llms_line(snapshot: &Snapshot, file: &PageFile) -> String {
    let mark = shown::page_mark(&snapshot.project, file);
    let about = one_line(&(mark + &compile::index::description(file).unwrap_or_default()));
    let separator = if about.is_empty() { "" } else { ": " };
    let title = markup::escape(&file.title());
    format!(
        "- [{title}]({}){separator}{about}\n",
        encoded(&site_path("page", &file.path))
    )
}
