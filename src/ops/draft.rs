//! Collects the files that an operation wants written.
//!
//! An operation fills a [`Draft`]. [`Draft::with_upkeep`] adds all that follows from it, and
//! [`CompleteDraft::into_change`] turns the result into the bytes that the store writes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::renamed_folders;
use crate::authoring;
use crate::authoring::links::PageMove;
use crate::base::change::{Change, FileChange};
use crate::base::{Digest, RelPath, encoding, limits};
use crate::compile::{self, block, index, log, scaffold};
use crate::model::{Layout, PageFile, Pages};
use crate::page::{BLOCK_OPEN, NOTES_ONLY, OUR_NOTES_ONLY, Page};
use crate::snapshot::Snapshot;
use crate::store::Conflict;

/// A page that is on the disk and not in the snapshot: another writer has just made it, or else it
/// is ignored.
#[derive(Debug, thiserror::Error)]
#[error("{0} exists but is ignored, so nothing was written: stop ignoring it, or use another name")]
pub struct Unlisted(pub RelPath);

pub struct Draft<'a> {
    snapshot: &'a Snapshot,
    /// Holds the files that are not pages.
    change: Change,
    /// `None` removes the page.
    pages: BTreeMap<RelPath, Option<Arc<PageFile>>>,
    log_entries: Vec<log::Entry>,
    /// Otherwise only the indexes above the drafted pages are brought up to date.
    updates_all_indexes: bool,
    /// Whether the wiki is left without a schema, and without the compiled pages that it lacks.
    is_notes_only: bool,
}

/// A draft with its upkeep, to which nothing more can be added.
pub struct CompleteDraft<'a> {
    snapshot: &'a Snapshot,
    change: Change,
    /// The pages that differ from the saved ones, indexes and log included. `None` removes one.
    texts: BTreeMap<RelPath, Option<String>>,
    /// The wiki's pages with the drafted ones in place.
    wiki_pages: Pages,
    log_path: RelPath,
}

impl<'a> Draft<'a> {
    pub fn new(snapshot: &'a Snapshot, summary: impl Into<String>) -> Self {
        Self {
            snapshot,
            change: Change {
                summary: summary.into(),
                ..Change::default()
            },
            pages: BTreeMap::new(),
            log_entries: Vec::new(),
            updates_all_indexes: false,
            is_notes_only: snapshot.project.is_notes_only(),
        }
    }

    /// If no wiki is saved yet, this draft starts one that holds only notes.
    pub fn start_with_notes_only(&mut self) {
        self.is_notes_only |= !self.snapshot.project.is_saved();
    }

    /// A wiki that holds only notes gets all that it lacks.
    pub fn complete_the_wiki(&mut self) {
        self.is_notes_only = false;
    }

    /// Whether it is the first to save the schema and the compiled pages.
    pub fn starts_wiki(&self) -> bool {
        let project = &self.snapshot.project;
        !self.is_notes_only && (!project.is_saved() || project.is_notes_only())
    }

    /// A page as this draft has it so far.
    pub fn page(&self, path: &RelPath) -> Option<&Arc<PageFile>> {
        match self.pages.get(path) {
            Some(drafted) => drafted.as_ref(),
            None => self.snapshot.project.pages.get(path),
        }
    }

    /// Creates or replaces a page. The file keeps its encoding and line ends.
    pub fn put_page(&mut self, path: &RelPath, text: String) {
        let file = match self.snapshot.project.pages.get(path) {
            Some(saved) if saved.page.text == text => saved.clone(),
            _ => PageFile::unsaved(path, text),
        };
        self.put_parsed_page(file);
    }

    pub fn put_parsed_page(&mut self, mut file: Arc<PageFile>) {
        // A footnote that was typed by hand is judged by the age of its page, which this change
        // must not renew.
        if let Some(saved) = self.snapshot.project.pages.get(&file.path)
            && file.modified != saved.modified
        {
            Arc::make_mut(&mut file).modified = saved.modified;
        }
        self.pages.insert(file.path.clone(), Some(file));
    }

    pub fn remove_page(&mut self, path: &RelPath) {
        self.pages.insert(path.clone(), None);
    }

    /// Points the links of all pages, as this draft has them, to where a page moves.
    pub fn update_links_to(&mut self, page_move: &PageMove) {
        let snapshot = self.snapshot;
        let stem = page_move.from.stem().to_lowercase();
        let paths = snapshot.project.pages.keys().chain(self.pages.keys());
        let paths: BTreeSet<RelPath> = paths.cloned().collect();
        for path in paths {
            let Some(file) = self.page(&path) else {
                continue;
            };
            // A cheap test before links are resolved. Outside ASCII, one name has several spellings.
            let mut targets = file.page.links.iter().map(|link| &link.target);
            if targets.any(|target| target.to_lowercase().contains(&stem) || !target.is_ascii()) {
                let text = page_move.update_links(snapshot, file, &path);
                self.put_page(&path, text);
            }
        }
    }

    /// Creates or replaces a file that is not a page, byte for byte.
    pub fn put_file(&mut self, path: &RelPath, bytes: Vec<u8>) -> Result<()> {
        let before = self.snapshot.store.read(path)?;
        if before.as_ref() != Some(&bytes) {
            let file = FileChange {
                before: before.map(Digest::of),
                after: Some(bytes),
            };
            self.change.files.insert(path.clone(), file);
        }
        Ok(())
    }

    /// Removes a file that is not among the pages.
    pub fn remove_file(&mut self, path: &RelPath) -> Result<()> {
        if let Some(before) = self.snapshot.store.read(path)? {
            let file = FileChange {
                before: Some(Digest::of(before)),
                after: None,
            };
            self.change.files.insert(path.clone(), file);
        }
        Ok(())
    }

    pub fn log(&mut self, verb: &'static str, subject: &RelPath, note: &str) {
        self.log_entry(log::Entry {
            verb,
            subject: self.snapshot.project.layout.page_name(subject).to_owned(),
            remark: note.to_owned(),
            finishes: Vec::new(),
        });
    }

    /// The first page on the code notes the commit that it describes. What is added later is news.
    pub fn log_start_of_writing(&mut self) {
        let project = &self.snapshot.project;
        let mut pages = project.content_pages();
        let is_first = pages.all(|file| file.is_note() || file.page.footnotes.is_empty());
        if is_first && let Some(head) = project.history.commit("HEAD") {
            self.log_entry(log::Entry::start_of_writing(&head));
        }
    }

    pub fn log_entry(&mut self, entry: log::Entry) {
        self.log_entries.push(entry);
    }

    /// Brings the compiled pages about `scope` up to date, and has the upkeep repair the citations
    /// of the pages there. Pages that are drafted already stay as they are.
    pub fn compile(&mut self, scope: &RelPath) {
        let snapshot = self.snapshot;
        for (path, text) in compile::outdated(snapshot) {
            let is_unwanted = self.is_notes_only && !snapshot.project.pages.contains_key(&path);
            if is_unwanted || self.pages.contains_key(&path) || !is_about(snapshot, &path, scope) {
                continue;
            }
            match text {
                Some(text) => self.put_page(&path, text),
                None => self.remove_page(&path),
            }
        }
        for (path, file) in &snapshot.project.pages {
            let has_citations =
                !file.page.footnotes.is_empty() && !snapshot.project.layout.is_reserved(path);
            if has_citations && !self.pages.contains_key(path) && is_about(snapshot, path, scope) {
                self.put_parsed_page(file.clone());
            }
        }
        for renamed in renamed_folders::find(snapshot) {
            if is_about(snapshot, &renamed.old.path, scope)
                || is_about(snapshot, renamed.new_page(), scope)
            {
                renamed.move_page(snapshot, self);
            }
        }
        self.updates_all_indexes |= scope.is_root();
    }

    /// Puts the pointer to the wiki into AGENTS.md and CLAUDE.md: into those that exist, or into
    /// both if neither does. A CLAUDE.md that imports AGENTS.md has it from there.
    pub fn point_agents_to_the_wiki(&mut self) -> Result<()> {
        let paths = ["AGENTS.md", "CLAUDE.md"].map(|name| RelPath::root().child(name));
        let contents = paths.each_ref().map(|path| self.snapshot.store.read(path));
        let neither_exists = contents.iter().all(|content| matches!(content, Ok(None)));
        let has_agents_file = matches!(contents[0], Ok(Some(_)));
        for (path, content) in paths.iter().zip(contents) {
            let before = match content {
                Ok(Some(bytes)) => bytes,
                Ok(None) if neither_exists => Vec::new(),
                // One that cannot be read, or leads out of the root, is left alone.
                Ok(None) | Err(_) => continue,
            };
            if let Some(text) = encoding::decode(&before) {
                let is_imported =
                    has_agents_file && *path != paths[0] && scaffold::imports_agents_file(&text);
                let text = if is_imported {
                    scaffold::without_pointer(&text)
                } else {
                    scaffold::with_pointer(&text, &self.snapshot.project.layout.wiki)
                };
                self.put_file(path, encoding::encode_like(&before, &text))?;
            }
        }
        Ok(())
    }

    /// Adds what follows from the drafted files: all that a wiki needs when it is first saved,
    /// repairs to the drafted pages' citations, the indexes and the log.
    pub fn with_upkeep(mut self) -> Result<CompleteDraft<'a>> {
        let snapshot = self.snapshot;
        let project = &snapshot.project;
        ensure!(
            snapshot.unread == 0,
            "the first compile is still running, so nothing was written: try again shortly"
        );
        if !project.is_saved() {
            self.log_start();
        }
        if self.starts_wiki() {
            self.start_wiki()?;
        }
        self.ensure_pages_fit()?;
        self.repair_citations();

        let wiki_pages = self.wiki_pages();
        let mut texts = self.changed_texts_with_indexes(&wiki_pages);

        // A batch that edits a page ten times says so once.
        if let Some(before) = snapshot.before_staging() {
            self.log_entries
                .retain(|entry| entry.times_logged(project) == entry.times_logged(&before.project));
        }
        // The log on the disk may be spelled in another case.
        let usual_log_path = project.layout.log();
        let log_path = snapshot
            .links()
            .file(&usual_log_path)
            .unwrap_or(&usual_log_path)
            .clone();
        let has_effect = !texts.is_empty()
            || !self.change.files.is_empty()
            || self
                .log_entries
                .iter()
                .any(|entry| !entry.finishes.is_empty());
        if has_effect && !self.log_entries.is_empty() && !project.left_out.contains_key(&log_path) {
            let old_log = wiki_pages.get(&log_path).map(|file| &file.page);
            let new_log = log::with_entries(old_log, &self.log_entries, &super::today());
            texts.insert(log_path.clone(), Some(new_log));
        }
        Ok(CompleteDraft {
            snapshot,
            change: self.change,
            texts,
            wiki_pages,
            log_path,
        })
    }

    fn log_start(&mut self) {
        let project = &self.snapshot.project;
        if project.wiki_is_ours() && !project.pages.contains_key(&project.layout.log()) {
            let started = log::Entry {
                verb: "Started",
                subject: "index".into(),
                remark: String::new(),
                finishes: Vec::new(),
            };
            self.log_entries.insert(0, started);
        }
    }

    fn start_wiki(&mut self) -> Result<()> {
        let layout = &self.snapshot.project.layout;
        if self.snapshot.links().file(&layout.schema()).is_none() {
            self.put_page(&layout.schema(), scaffold::schema(self.snapshot));
        }
        let attributes = layout.wiki.child(".gitattributes");
        if self.snapshot.store.read(&attributes)?.is_none() {
            self.put_file(&attributes, scaffold::GIT_ATTRIBUTES.into())?;
        }
        self.compile(&RelPath::root());
        Ok(())
    }

    fn ensure_pages_fit(&self) -> Result<()> {
        for file in self.pages.values().flatten() {
            ensure!(
                file.page.text.len() as u64 <= limits::PAGE_BYTES,
                "{} would be over the limit of {} MiB for a page: write to another page",
                file.path,
                limits::PAGE_BYTES >> 20
            );
        }
        Ok(())
    }

    fn repair_citations(&mut self) {
        for file in self.pages.values_mut().flatten() {
            if !self.snapshot.project.layout.is_reserved(&file.path)
                && let Some(text) = authoring::repair_citations(self.snapshot, file)
            {
                *file = PageFile::unsaved(&file.path, text);
            }
        }
    }

    fn wiki_pages(&self) -> Pages {
        let mut pages = self.snapshot.project.pages.clone();
        for (path, file) in &self.pages {
            match file {
                Some(file) => pages.insert(path.clone(), file.clone()),
                None => pages.remove(path),
            };
        }
        pages
    }

    fn changed_texts_with_indexes(&self, wiki_pages: &Pages) -> BTreeMap<RelPath, Option<String>> {
        let mut texts = BTreeMap::new();
        for (path, file) in &self.pages {
            texts.insert(
                path.clone(),
                file.as_ref().map(|file| file.page.text.clone()),
            );
        }
        let drafted: Vec<RelPath> = self.pages.keys().cloned().collect();
        let only_above = if self.updates_all_indexes {
            None
        } else {
            Some(drafted.as_slice())
        };
        texts.extend(index::outdated(self.snapshot, wiki_pages, only_above));
        self.mark_root_index(&mut texts);

        let saved = &self.snapshot.project.pages;
        texts.retain(|path, text| text.as_ref() != saved.get(path).map(|file| &file.page.text));
        texts
    }

    /// The root index says whether the wiki holds only notes, since no schema is there to say it.
    fn mark_root_index(&self, texts: &mut BTreeMap<RelPath, Option<String>>) {
        let project = &self.snapshot.project;
        let opening = match (self.is_notes_only, project.wiki_is_ours()) {
            (true, true) => OUR_NOTES_ONLY,
            (true, false) => NOTES_ONLY,
            (false, _) if project.is_notes_only() => BLOCK_OPEN,
            (false, _) => return,
        };
        let path = project.layout.index();
        let saved = project.pages.get(&path).map(|file| file.page.text.clone());
        if let Some(text) = texts.get(&path).cloned().unwrap_or(saved) {
            texts.insert(path, Some(block::with_opening(&Page::parse(text), opening)));
        }
    }
}

impl CompleteDraft<'_> {
    /// Encodes each page like the file that it replaces. Fails if that file is no longer the one
    /// in the snapshot.
    pub fn into_change(self) -> Result<Change> {
        let project = &self.snapshot.project;
        let mut change = self.change;
        for (path, text) in self.texts {
            let on_disk = self.snapshot.store.read(&path)?;
            let expected = project.pages.get(&path).map(|file| file.digest);
            if expected.is_none() && on_disk.is_some() {
                ensure!(project.left_out.contains_key(&path), Unlisted(path));
                // An index that cannot be read is no reason to refuse the page below it.
                ensure!(
                    Layout::is_index(&path),
                    "{path} exists but cannot be read, so it was not replaced: use another name"
                );
                continue;
            }
            ensure!(on_disk.as_ref().map(Digest::of) == expected, Conflict(path));

            let has_written_text = || {
                self.wiki_pages
                    .get(&path)
                    .is_some_and(|file| file.page.has_written_text())
            };
            if expected.is_none() && path != self.log_path && !has_written_text() {
                change.rebuildable.insert(path.clone());
            }
            let after = text.map(|text| match &on_disk {
                Some(old_bytes) => encoding::encode_like(old_bytes, &text),
                None => text.into_bytes(),
            });
            change.files.insert(
                path,
                FileChange {
                    before: expected,
                    after,
                },
            );
        }
        Ok(change)
    }
}

/// Whether `page` lies in `scope`, or is the component page of a folder or file there.
fn is_about(snapshot: &Snapshot, page: &RelPath, scope: &RelPath) -> bool {
    if page.is_within(scope) {
        return true;
    }
    let Some(component) = snapshot.components().of_page(page) else {
        return false;
    };
    let scope_is_its_file =
        component.folder == scope.folder() && snapshot.project.sources.contains_key(scope);
    component.folder.is_within(scope) || scope_is_its_file
}
