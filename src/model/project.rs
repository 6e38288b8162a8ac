//! All sources and pages.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use super::{History, Layout, LeftOut, Source};
use crate::base::{Digest, RelPath};
use crate::page::Page;

pub type Pages = BTreeMap<RelPath, Arc<PageFile>>;

pub struct Project {
    pub layout: Layout,
    pub sources: BTreeMap<RelPath, Arc<Source>>,
    /// As they are on disk: their compiled blocks may be out of date.
    pub pages: Pages,
    /// Files and folders that exist and are not ignored, but are neither source nor page.
    pub left_out: BTreeMap<RelPath, LeftOut>,
    /// Changes whenever a source does, so that what was derived from sources can be kept until then.
    pub source_generation: u64,
    /// The same for pages.
    pub page_generation: u64,
    pub texts: Arc<dyn Texts>,
    pub history: Arc<dyn History>,
}

#[derive(Clone, Debug)]
pub struct PageFile {
    pub path: RelPath,
    /// Of the file's bytes.
    pub digest: Digest,
    /// In seconds since 1970.
    pub modified: i64,
    /// Decoded, with `\n` line ends. It is not masked: answers are, as they leave.
    pub page: Page,
}

pub trait Texts: Send + Sync {
    /// A source's text: decoded, with `\n` line ends, and with secrets masked. A document's is its markdown.
    /// `None` if the file is no longer the one that `source` describes.
    fn text(&self, source: &Source) -> Option<Arc<str>>;
}

impl Project {
    pub fn text(&self, source: &Source) -> Option<Arc<str>> {
        self.texts.text(source)
    }

    pub fn source(&self, path: &str) -> Option<&Source> {
        self.sources.get(path).map(Arc::as_ref)
    }

    /// The sources in `folder` and below it, by path.
    pub fn sources_in(&self, folder: &RelPath) -> impl Iterator<Item = &Source> {
        below(&self.sources, folder).map(Arc::as_ref)
    }

    /// The pages in `folder` and below it, by path.
    pub fn pages_in(&self, folder: &RelPath) -> impl Iterator<Item = &PageFile> {
        below(&self.pages, folder).map(Arc::as_ref)
    }

    /// Every page but indexes, the log and the schema.
    pub fn content_pages(&self) -> impl Iterator<Item = &PageFile> {
        self.pages.values().map(Arc::as_ref).filter(|file| !self.layout.is_reserved(&file.path))
    }

    /// Whether a file or folder is there, be it a source, a page or left out.
    pub fn exists(&self, path: &RelPath) -> bool {
        self.sources.contains_key(path)
            || self.pages.contains_key(path)
            || std::iter::once(path.clone()).chain(path.ancestors()).any(|it| self.left_out.contains_key(&it))
            || self.sources_in(path).next().is_some()
            || self.pages_in(path).next().is_some()
            || below(&self.left_out, path).next().is_some()
    }

    /// Whether the wiki's `SCHEMA.md` names our format. Any other wiki keeps its own conventions.
    pub fn wiki_is_ours(&self) -> bool {
        let schema = self.pages.get(&self.layout.schema());
        self.pages.is_empty() || schema.is_some_and(|file| file.page.frontmatter.fields.contains_key("wikic_format"))
    }
}

fn below<'a, T>(map: &'a BTreeMap<RelPath, T>, folder: &RelPath) -> impl Iterator<Item = &'a T> + use<'a, T> {
    let prefix = if folder.is_root() { String::new() } else { format!("{folder}/") };
    let from = map.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
    from.take_while(move |(path, _)| path.as_str().starts_with(&prefix)).map(|(_, value)| value)
}
