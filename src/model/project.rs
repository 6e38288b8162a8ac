//! All sources and pages.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::{Arc, OnceLock};

use super::{Content, History, Layout, LeftOut, Source};
use crate::base::{Digest, RelPath, words};
use crate::code::{Outline, Resolver};
use crate::page::{LinkStyle, Page};

/// Past this many edits at once, as after a checkout, starting afresh is quicker than following each.
const MOST_EDITS: usize = 50;

pub type Pages = BTreeMap<RelPath, Arc<PageFile>>;

pub struct Project {
    pub layout: Layout,
    pub sources: BTreeMap<RelPath, Arc<Source>>,
    /// As they are on disk: their compiled blocks may be out of date.
    pub pages: Pages,
    /// Files and folders that exist and are not ignored, but are neither source nor page.
    pub left_out: BTreeMap<RelPath, LeftOut>,
    pub generations: Generations,
    /// The files that changed the shape by an edit in place, each with its former outline, since this was last
    /// taken. `None` if anything else changed it.
    pub edits: Option<Vec<(RelPath, Arc<Outline>)>>,
    resolver: OnceLock<Resolver>,
    pub texts: Arc<dyn Texts>,
    pub history: Arc<dyn History>,
}

/// Counts of changes, so that what is derived from the project can be kept until the next.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Generations {
    pub sources: u64,
    pub pages: u64,
    /// Changes whenever a file comes or goes, or may depend on other files than before.
    pub shape: u64,
}

#[derive(Clone, Debug)]
pub struct PageFile {
    pub path: RelPath,
    /// Of the file's bytes.
    pub digest: Digest,
    /// In nanoseconds since 1970.
    pub modified: i64,
    /// Decoded, with `\n` line ends. It is not masked: answers are, as they leave.
    pub page: Page,
    terms: OnceLock<Vec<Vec<u32>>>,
}

pub trait Texts: Send + Sync {
    /// A source's text: decoded, with `\n` line ends, and with secrets masked. A document's is its markdown.
    /// `None` if the file is no longer the one that `source` describes.
    fn text(&self, source: &Source) -> Option<Arc<str>>;

    /// The text of a file that is left out as bulk, masked likewise, if it has `wanted` in it.
    fn bulk_with(&self, path: &RelPath, wanted: &str) -> Option<String>;

    /// Whether anything is at `path`, even if it is ignored.
    fn is_present(&self, path: &RelPath) -> bool;
}

impl PageFile {
    /// A page as it would be once saved.
    pub fn unsaved(path: &RelPath, text: String) -> Arc<Self> {
        Self::new(path, Digest::of(&text), 0, text)
    }

    pub fn new(path: &RelPath, digest: Digest, modified: i64, text: String) -> Arc<Self> {
        Arc::new(Self {
            path: path.clone(),
            digest,
            modified,
            page: Page::parse(text),
            terms: OnceLock::new(),
        })
    }

    /// For each statement, the sorted hashes of its words' stems.
    pub fn terms(&self) -> &[Vec<u32>] {
        self.terms.get_or_init(|| {
            self.page
                .statements
                .iter()
                .map(|it| words::hashed_stems(&it.words))
                .collect()
        })
    }

    pub fn title(&self) -> String {
        self.page
            .title()
            .unwrap_or_else(|| self.path.stem().to_owned())
    }
}

/// What a path turned out to be.
#[derive(Clone)]
pub enum Entry {
    Source(Arc<Source>),
    Page(Arc<PageFile>),
    LeftOut(LeftOut),
}

impl Project {
    pub fn new(layout: Layout, texts: Arc<dyn Texts>, history: Arc<dyn History>) -> Self {
        let (sources, pages, left_out, resolver) = Default::default();
        Self {
            layout,
            sources,
            pages,
            left_out,
            generations: Generations::default(),
            edits: None,
            resolver,
            texts,
            history,
        }
    }

    /// Records what is now at `path`, and drops what was derived from its past.
    pub fn set(&mut self, path: &RelPath, entry: Option<Entry>) {
        let (source, page, left_out) = (
            self.sources.remove(path),
            self.pages.remove(path),
            self.left_out.remove(path),
        );
        let (mut source_changed, mut page_changed) = (source.is_some(), page.is_some());
        let mut keeps_shape = source.is_none() && left_out.is_none();
        match entry {
            Some(Entry::Source(new)) => {
                source_changed = source.as_ref().is_none_or(|old| old.digest != new.digest);
                let kind = |it: &Source| {
                    (
                        it.language(),
                        it.role,
                        it.line_count == 0,
                        it.outline().map(|it| it.namespace.clone()),
                    )
                };
                let is_manifest_edit = source_changed && Resolver::reads(path);
                let old = source.filter(|old| kind(old) == kind(&new) && !is_manifest_edit);
                keeps_shape = old.is_some();
                if let (Some(Content::Code(_, old)), Content::Code(_, outline)) =
                    (old.as_ref().map(|it| &it.content), &new.content)
                {
                    self.edit_in_place(path, old, outline);
                }
                self.sources.insert(path.clone(), new);
            }
            Some(Entry::Page(new)) => {
                page_changed = page.is_none_or(|old| old.digest != new.digest);
                self.pages.insert(path.clone(), new);
            }
            Some(Entry::LeftOut(reason)) => {
                keeps_shape = left_out.as_ref() == Some(&reason);
                self.left_out.insert(path.clone(), reason);
            }
            None => {}
        }
        self.generations.sources += u64::from(source_changed || !keeps_shape);
        self.generations.pages += u64::from(page_changed);
        if !keeps_shape {
            self.generations.shape += 1;
            (self.resolver, self.edits) = Default::default();
        }
    }

    fn edit_in_place(&mut self, path: &RelPath, old: &Arc<Outline>, new: &Arc<Outline>) {
        if let Some(resolver) = self.resolver.get_mut() {
            resolver.update(path, new.clone());
        }
        if old.dependency_key != new.dependency_key {
            self.generations.shape += 1;
            match self.edits.as_mut().filter(|edits| edits.len() < MOST_EDITS) {
                Some(edits) => edits.push((path.clone(), old.clone())),
                None => (self.resolver, self.edits) = Default::default(),
            }
        }
    }

    pub fn resolver(&self) -> &Resolver {
        self.resolver.get_or_init(|| {
            let manifests = self.sources.values().filter(|it| Resolver::reads(&it.path));
            let manifests: Vec<_> = manifests
                .filter_map(|it| Some((it.path.clone(), self.text(it)?)))
                .collect();
            let files = self.sources.values().filter_map(|it| match &it.content {
                Content::Code(language, outline) => {
                    Some((it.path.clone(), *language, outline.clone()))
                }
                _ => None,
            });
            Resolver::new(files, &manifests)
        })
    }

    pub fn text_at(&self, path: &str) -> Option<Arc<str>> {
        self.text(self.source(path)?)
    }

    /// Whether wikic has saved this wiki before.
    pub fn is_saved(&self) -> bool {
        self.schema_field("wikic_format").is_some()
            || self
                .pages
                .get(&self.layout.index())
                .is_some_and(|it| it.page.block.is_some())
    }

    pub fn schema_field(&self, key: &str) -> Option<&serde_json::Value> {
        self.pages
            .get(&self.layout.schema())?
            .page
            .frontmatter
            .fields
            .get(key)
    }

    /// How new links are written: as the setting says, or else as most written ones are.
    pub fn link_style(&self) -> LinkStyle {
        let links = || {
            self.content_pages()
                .take(200)
                .flat_map(|file| file.page.written_links())
                .filter(|link| !link.is_external())
        };
        let uses_wikilinks = || {
            !self.wiki_is_ours()
                && links().filter(|link| link.style == LinkStyle::Wiki).count() * 2
                    > links().count()
        };
        self.layout.settings.links.unwrap_or_else(|| {
            if uses_wikilinks() {
                LinkStyle::Wiki
            } else {
                LinkStyle::Markdown
            }
        })
    }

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
        self.pages
            .values()
            .map(Arc::as_ref)
            .filter(|file| !self.layout.is_reserved(&file.path))
    }

    /// Whether a file or folder is there, be it a source, a page or left out.
    pub fn exists(&self, path: &RelPath) -> bool {
        self.sources.contains_key(path)
            || self.pages.contains_key(path)
            || std::iter::once(path.clone())
                .chain(path.ancestors())
                .any(|it| self.left_out.contains_key(&it))
            || self.sources_in(path).next().is_some()
            || self.pages_in(path).next().is_some()
            || below(&self.left_out, path).next().is_some()
    }

    /// Whether wikic started this wiki, or would. Any other keeps its own conventions.
    pub fn wiki_is_ours(&self) -> bool {
        self.pages.is_empty()
            || (self.schema_field("wikic_format").is_some()
                && self.schema_field("adopted").is_none())
    }
}

/// The values of the paths below `folder`.
pub fn below<'a, T>(
    map: &'a BTreeMap<RelPath, T>,
    folder: &RelPath,
) -> impl Iterator<Item = &'a T> + use<'a, T> {
    let prefix = if folder.is_root() {
        String::new()
    } else {
        format!("{folder}/")
    };
    let from = map.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
    from.take_while(move |(path, _)| path.as_str().starts_with(&prefix))
        .map(|(_, value)| value)
}
