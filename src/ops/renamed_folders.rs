//! When a source folder is renamed, what was written about it moves to its new page.

use std::collections::{BTreeMap, BTreeSet};

use super::Draft;
use crate::analysis::{Component, Wiki};
use crate::authoring;
use crate::authoring::links::PageMove;
use crate::base::RelPath;
use crate::compile::{self, Form, block};
use crate::model::PageFile;
use crate::page::{Page, frontmatter};

pub struct RenamedFolder<'a> {
    /// The saved page of the folder that is gone.
    pub old: &'a PageFile,
    old_folder: RelPath,
    new: &'a Component,
}

/// The renamed folders whose pages are worth keeping: they have written text, or pages link to them.
pub fn find(wiki: &Wiki) -> Vec<RenamedFolder<'_>> {
    let project = &wiki.project;
    let mut found = Vec::new();
    for old in project.pages_in(&project.layout.components()) {
        if let Some(old_folder) = compile::removed_folder(wiki, old)
            && !compile::is_spent(wiki, old)
            && let Some(new) =
                by_citations(wiki, old, &old_folder).or_else(|| by_contents(wiki, old))
        {
            found.push(RenamedFolder {
                old,
                old_folder,
                new,
            });
        }
    }
    found
}

/// The folder to which most of the evidence has moved that the page cites in its own.
fn by_citations<'a>(wiki: &'a Wiki, old: &PageFile, folder: &RelPath) -> Option<&'a Component> {
    let checks = wiki.check(old);
    let mut total = 0;
    let mut moved: BTreeMap<RelPath, usize> = BTreeMap::new();
    for check in checks.iter().flat_map(|checked| &checked.citations) {
        if check
            .citation
            .target
            .path()
            .is_some_and(|path| path.folder() == *folder)
        {
            total += 1;
            if let Some(now) = check.path() {
                *moved.entry(now.folder()).or_default() += 1;
            }
        }
    }
    let (new_folder, _) = moved.into_iter().find(|&(_, count)| count * 2 > total)?;
    wiki.components().by_folder.get(&new_folder)
}

/// Of the folders with no saved page yet, the one that has most of the files and definitions that the
/// old block lists. A folder with a page stood beside the old one, so it is at most a copy.
fn by_contents<'a>(wiki: &'a Wiki, old: &PageFile) -> Option<&'a Component> {
    let project = &wiki.project;
    let listed = block::listed_names(&old.page);
    let mut best = Vec::new();
    let mut most = listed.len() / 2 + 1;
    for component in wiki.components().by_folder.values() {
        if project.pages.contains_key(&component.page) {
            continue;
        }
        let mut names = BTreeSet::new();
        for source in component
            .files
            .iter()
            .filter_map(|(path, _)| project.source(path.as_str()))
        {
            names.insert(source.path.name());
            names.extend(source.symbols().map(|it| it.definition.qualified.as_str()));
        }
        let shared = listed.iter().filter(|name| names.contains(*name)).count();
        if shared > most {
            best.clear();
            most = shared;
        }
        if shared == most {
            best.push(component);
        }
    }
    match best[..] {
        [only] => Some(only),
        _ => None,
    }
}

impl RenamedFolder<'_> {
    pub fn new_page(&self) -> &RelPath {
        &self.new.page
    }

    /// Starts from the pages as `draft` has them, since other folders may have moved with this one.
    pub fn move_page(&self, wiki: &Wiki, draft: &mut Draft) {
        let (from, to) = (&self.old.path, &self.new.page);
        let Some(compiled) = compile::page(wiki, to, Form::Saved) else {
            return;
        };
        let Some(mut old) = draft.page(from).cloned() else {
            return;
        };
        // A footnote that was typed by hand is judged by the history of its page, so before that moves.
        if let Some(text) = authoring::repair_citations(wiki, &old) {
            old = PageFile::unsaved(from, text);
        }
        let receiver = draft
            .page(to)
            .filter(|it| it.page.has_written_text())
            .cloned();
        let title = old.title();
        let page_move = PageMove {
            from,
            to,
            section: receiver.is_some().then_some(title.as_str()),
        };

        let moved = Page::parse(page_move.update_links(wiki, &old, to));
        let text = match receiver {
            Some(receiver) => authoring::merge_pages(&title, &moved, &receiver.page),
            None => {
                let facts = block::content(&compiled.page).unwrap_or_default();
                let text = block::replaced(&moved, facts, block::is_fact);
                if title == self.old_folder.to_string() {
                    frontmatter::with_text(&text, "title", &compiled.title())
                } else {
                    text
                }
            }
        };
        draft.put_page(to, text);
        draft.remove_page(from);
        draft.update_links_to(&page_move);
        let note = format!("to {}", wiki.project.layout.page_name(to));
        draft.log("Moved", from, &note);
    }
}
