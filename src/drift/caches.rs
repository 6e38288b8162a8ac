//! All that is kept between runs.

use std::sync::Arc;

use rayon::prelude::*;

use super::change::Committed;
use super::judge::{Removal, Shape};
use super::ledger::Losses;
use super::memo::Memo;
use super::mentions::Mentions;
use super::vocabulary::Vocabulary;
use super::{Doc, Subjects, Verdict};
use crate::base::{Digest, RelPath};
use crate::model::{ObjectId, Past, Project, Source};

/// To read this many files again costs less than to save the names of all.
const FEW_FILES: usize = 20;

pub struct Caches {
    pub past: Arc<dyn Past>,
    pub mainline: Memo<Vec<ObjectId>>,
    pub losses: Memo<Losses>,
    pub commits: Memo<Vec<Committed>>,
    pub digests: Memo<Option<Digest>>,
    pub shapes: Memo<Vec<Shape>>,
    pub removals: Memo<Option<Removal>>,
    /// How often a version of a file, or a commit, has a name or a line.
    pub counts: Memo<usize>,
    pub verdicts: Memo<Verdict>,
    vocabularies: Memo<Vocabulary>,
    mentions: Memo<Mentions>,
    /// They are far quicker to load than the mentions, and tell that most docs need no check.
    subjects: Memo<Subjects>,
}

impl Caches {
    pub fn new(past: Arc<dyn Past>) -> Self {
        Self {
            mainline: Memo::new("mainline", &past),
            losses: Memo::new("losses", &past),
            commits: Memo::new("commits", &past),
            digests: Memo::new("digests", &past),
            shapes: Memo::new("shapes", &past),
            removals: Memo::new("removals", &past),
            counts: Memo::new("counts", &past),
            verdicts: Memo::new("verdicts", &past),
            vocabularies: Memo::new("vocabularies", &past),
            mentions: Memo::new("mentions", &past),
            subjects: Memo::new("subjects", &past),
            past,
        }
    }

    /// The limits leave room for a second branch.
    pub fn save(&self, project: &Project) {
        let files = project.sources.len() + project.pages.len() + project.left_out.len() + 100;
        self.mainline.save(1);
        self.losses.save(300);
        self.commits.save(2);
        self.digests.save(2 * files);
        self.shapes.save(20_000);
        self.removals.save(20_000);
        self.counts.save(20_000);
        self.verdicts.save(files);
        self.mentions.save(files);
        self.subjects.save(files);
        if self.vocabularies.unsaved() > FEW_FILES {
            self.vocabularies.save(2 * files);
        }
    }

    /// Reads those that are not yet known, which for many is slow enough to be worth the threads.
    pub fn read_docs(&self, project: &Project, docs: &[Doc]) {
        let mut unread = docs.to_vec();
        unread.retain(|doc| !self.subjects.has(key_of(*doc)));
        unread
            .into_par_iter()
            .for_each(|doc| drop(self.subjects_of(project, doc)));
    }

    pub fn mentions_of(&self, project: &Project, doc: Doc) -> Arc<Mentions> {
        self.try_mentions_of(project, doc).unwrap_or_default()
    }

    pub fn subjects_of(&self, project: &Project, doc: Doc) -> Arc<Subjects> {
        let key = key_of(doc);
        let read = || {
            let mentions = self.try_mentions_of(project, doc)?;
            let subjects = Subjects::new(mentions.named_keys(), mentions.declared_keys());
            Some(self.subjects.put(key, subjects))
        };
        self.subjects.get(key).or_else(read).unwrap_or_default()
    }

    /// `None` if the doc was edited after the project was read.
    fn try_mentions_of(&self, project: &Project, doc: Doc) -> Option<Arc<Mentions>> {
        let key = key_of(doc);
        let read = || {
            let mentions = Mentions::of(&doc.text(project)?, doc.is_markdown());
            Some(self.mentions.put(key, mentions))
        };
        self.mentions.get(key).or_else(read)
    }

    pub fn vocabulary_of(&self, project: &Project, source: &Source) -> Option<Arc<Vocabulary>> {
        self.vocabulary(&source.path, source.digest, || project.text(source))
    }

    pub fn vocabulary(
        &self,
        path: &RelPath,
        digest: Digest,
        read: impl FnOnce() -> Option<Arc<str>>,
    ) -> Option<Arc<Vocabulary>> {
        // The name of a file decides whether it defines tasks.
        let key = Digest::of_parts([digest.as_ref(), path.name().as_bytes()]);
        let known = self.vocabularies.get(key);
        known.or_else(|| Some(self.vocabularies.put(key, Vocabulary::of(path, &read()?))))
    }
}

fn key_of(doc: Doc) -> Digest {
    Digest::of_value(&(doc.digest(), doc.is_markdown(), matches!(doc, Doc::Page(_))))
}
