//! Collects the files that an operation wants written, and turns them into one change.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use crate::authoring;
use crate::base::change::{Change, FileChange};
use crate::base::{Digest, RelPath, encoding, limits};
use crate::compile::{self, index, log, scaffold};
use crate::model::{Layout, PageFile};
use crate::snapshot::Snapshot;
use crate::store::Conflict;

/// A page that is on the disk and not in the snapshot: another writer has just made it, or else it is ignored.
#[derive(Debug, thiserror::Error)]
#[error("{0} exists but is ignored, so nothing was written: stop ignoring it, or use another name")]
pub struct Unlisted(pub RelPath);

pub struct Draft<'a> {
    snapshot: &'a Snapshot,
    change: Change,
    pages: BTreeMap<RelPath, Option<String>>,
    entries: Vec<log::Entry>,
    /// Every index is looked at, and the files that are made once.
    is_thorough: bool,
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
            entries: Vec::new(),
            is_thorough: false,
        }
    }

    /// Creates or replaces a page. The file keeps its encoding and line ends.
    pub fn put_page(&mut self, path: &RelPath, text: String) {
        self.pages.insert(path.clone(), Some(text));
    }

    pub fn remove_page(&mut self, path: &RelPath) {
        self.pages.insert(path.clone(), None);
    }

    /// A page's text as this draft has it so far.
    pub fn text(&self, path: &RelPath) -> Option<&str> {
        self.pages.get(path).map_or_else(
            || {
                self.snapshot
                    .project
                    .pages
                    .get(path)
                    .map(|it| it.page.text.as_str())
            },
            Option::as_deref,
        )
    }

    /// Creates or replaces any other file, byte for byte.
    pub fn put_file(&mut self, path: &RelPath, bytes: Vec<u8>) -> Result<()> {
        let before = self.snapshot.store.read(path)?;
        if before.as_ref() != Some(&bytes) {
            self.change.files.insert(
                path.clone(),
                FileChange {
                    before: before.map(Digest::of),
                    after: Some(bytes),
                },
            );
        }
        Ok(())
    }

    pub fn log(&mut self, verb: &'static str, subject: &RelPath, remark: &str) {
        let subject = self.snapshot.project.layout.page_name(subject);
        self.entries.push(log::Entry {
            verb,
            subject: subject.to_owned(),
            remark: remark.to_owned(),
            finishes: Vec::new(),
        });
    }

    pub fn log_entry(&mut self, entry: log::Entry) {
        self.entries.push(entry);
    }

    /// Brings the compiled pages about what lies in `scope` up to date, and mends citations.
    pub fn compile(&mut self, scope: &RelPath) {
        let (wiki, project) = (&self.snapshot.wiki, &self.snapshot.project);
        let is_about_scope = |page: &RelPath| {
            page.is_within(scope)
                || wiki.components().of_page(page).is_some_and(|it| {
                    it.folder.is_within(scope)
                        || it.folder == scope.folder() && project.sources.contains_key(scope)
                })
        };
        for (path, text) in compile::outdated(wiki)
            .into_iter()
            .filter(|(path, _)| is_about_scope(path))
        {
            self.pages.entry(path).or_insert(text);
        }
        for file in project
            .content_pages()
            .filter(|it| !it.page.footnotes.is_empty() && is_about_scope(&it.path))
        {
            self.pages
                .entry(file.path.clone())
                .or_insert_with(|| Some(file.page.text.clone()));
        }
        self.is_thorough |= scope.is_root();
    }

    pub fn point_agents_to_the_wiki(&mut self) -> Result<()> {
        let files = ["AGENTS.md", "CLAUDE.md"].map(|name| RelPath::root().child(name));
        // One that cannot be read, or leads out of the root, is left alone.
        let found = files.each_ref().map(|path| self.snapshot.store.read(path));
        let is_first = found.iter().all(|it| matches!(it, Ok(None)));
        for (path, before) in files.iter().zip(found).filter_map(|(path, found)| {
            Some((
                path,
                found
                    .ok()
                    .filter(|it| is_first || it.is_some())?
                    .unwrap_or_default(),
            ))
        }) {
            if let Some(text) = encoding::decode(&before) {
                self.put_file(
                    path,
                    encoding::encode_like(
                        &before,
                        &scaffold::with_pointer(&text, &self.snapshot.project.layout.wiki),
                    ),
                )?;
            }
        }
        Ok(())
    }

    fn start_wiki(&mut self) -> Result<()> {
        let (project, layout) = (&self.snapshot.project, &self.snapshot.project.layout);
        if self.snapshot.links().file(&layout.schema()).is_none() {
            self.put_page(&layout.schema(), scaffold::schema(self.snapshot));
        }
        if project.wiki_is_ours() && !project.pages.contains_key(&layout.log()) {
            self.entries.insert(
                0,
                log::Entry {
                    verb: "Started",
                    subject: "index".into(),
                    remark: String::new(),
                    finishes: Vec::new(),
                },
            );
        }
        let attributes = layout.wiki.child(".gitattributes");
        if self.snapshot.store.read(&attributes)?.is_none() {
            self.put_file(&attributes, scaffold::GIT_ATTRIBUTES.into())?;
        }
        self.compile(&RelPath::root());
        self.point_agents_to_the_wiki()
    }

    /// Adds what follows from the rest: the indexes, the log, and all that a wiki needs when it is first saved.
    /// Files that would stay the same are dropped.
    pub fn into_change(mut self) -> Result<Change> {
        let (snapshot, project) = (self.snapshot, &self.snapshot.project);
        ensure!(
            snapshot.unread == 0,
            "the first compile is still running, so nothing was written: try again shortly"
        );
        if !project.is_saved() {
            self.start_wiki()?;
        }
        let mut pages = project.pages.clone();
        for (path, text) in &mut self.pages {
            let Some(text) = text else {
                pages.remove(path);
                continue;
            };
            ensure!(
                text.len() as u64 <= limits::PAGE_BYTES,
                "{path} would be over the limit of {} MiB for a page: write to another page",
                limits::PAGE_BYTES >> 20
            );
            let saved = project.pages.get(path);
            let file = saved
                .filter(|it| it.page.text == *text)
                .cloned()
                .unwrap_or_else(|| {
                    PageFile::new(
                        path,
                        Digest::of(&text),
                        saved.map_or(0, |it| it.modified),
                        text.clone(),
                    )
                });
            let mended = (!project.layout.is_reserved(path))
                .then(|| authoring::mended(snapshot, &file))
                .flatten();
            pages.insert(
                path.clone(),
                mended
                    .as_ref()
                    .map_or(file, |mended| PageFile::unsaved(path, mended.clone())),
            );
            mended.into_iter().for_each(|mended| *text = mended);
        }
        let touched: Vec<RelPath> = self.pages.keys().cloned().collect();
        self.pages.extend(index::outdated(
            snapshot,
            &pages,
            (!self.is_thorough).then_some(&touched),
        ));
        self.pages
            .retain(|path, text| text.as_ref() != project.pages.get(path).map(|it| &it.page.text));
        let has_effect = !self.pages.is_empty()
            || !self.change.files.is_empty()
            || self.entries.iter().any(|it| !it.finishes.is_empty());
        let log = snapshot
            .links()
            .file(&project.layout.log())
            .cloned()
            .unwrap_or_else(|| project.layout.log());
        if has_effect && !self.entries.is_empty() && !project.left_out.contains_key(&log) {
            self.put_page(
                &log,
                log::with_entries(
                    pages.get(&log).map(|it| &it.page),
                    &self.entries,
                    &super::today(),
                ),
            );
        }
        for (path, text) in self.pages {
            let (before, known) = (
                snapshot.store.read(&path)?,
                project.pages.get(&path).map(|it| it.digest),
            );
            if known.is_none() && before.is_some() && project.left_out.contains_key(&path) {
                ensure!(
                    Layout::is_index(&path),
                    "{path} exists but cannot be read, so it was not replaced: use another name"
                );
                continue;
            }
            ensure!(known.is_some() || before.is_none(), Unlisted(path));
            ensure!(before.as_ref().map(Digest::of) == known, Conflict(path));
            if known.is_none()
                && path != log
                && pages
                    .get(&path)
                    .is_none_or(|it| !it.page.has_written_text())
            {
                self.change.rebuildable.insert(path.clone());
            }
            let after = text.map(|text| {
                before.map_or_else(
                    || text.clone().into_bytes(),
                    |before| encoding::encode_like(&before, &text),
                )
            });
            self.change.files.insert(
                path,
                FileChange {
                    before: known,
                    after,
                },
            );
        }
        Ok(self.change)
    }
}
