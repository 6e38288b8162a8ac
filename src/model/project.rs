//! All sources and pages.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use super::{
    ChangeLog, Content, History, Layout, Lazy, LeftOut, Mark, Memo, Mounts, NoMemo, NoMounts,
    PageFile, Role, Source,
};
use crate::base::{Digest, RelPath, secrets};
use crate::code::{Language, Lookups, Resolver, ResolverFile};
use crate::page::{LinkStyle, NOTES_ONLY, OUR_NOTES_ONLY};

/// Past this many edits at once, as after a checkout, a new resolver is quicker than an update.
const MAX_INCREMENTAL_EDITS: usize = 1_000;
const USES_MEMO: &str = "uses";
/// The style of a wiki's links is judged by this many of its pages.
const LINK_STYLE_SAMPLE: usize = 200;

pub type Pages = BTreeMap<RelPath, Arc<PageFile>>;

/// A clone shares the contents of every file, and the resolver.
#[derive(Clone)]
pub struct Project {
    pub layout: Layout,
    pub sources: BTreeMap<RelPath, Arc<Source>>,
    /// As they are on disk: their compiled blocks may be out of date.
    pub pages: Pages,
    /// Files and folders that exist and are not ignored, but are neither source nor page.
    pub left_out: BTreeMap<RelPath, LeftOut>,
    pub generations: Generations,
    /// Has each path whose change advanced a generation.
    pub changes: ChangeLog,
    /// Has each source that came or went, has another role, or may use other files than before.
    pub reach: ChangeLog,
    pub texts: Arc<dyn Texts>,
    pub history: Arc<dyn History>,
    pub memo: Arc<dyn Memo>,
    pub mounts: Arc<dyn Mounts>,
    /// The day as YYYY-MM-DD. A server outlives a day, so it is asked anew each time.
    pub today: fn() -> String,
    resolver: Lazy<KeptResolver>,
}

#[derive(Clone)]
struct KeptResolver {
    resolver: Resolver,
    /// A hash of the manifests, on which any of its results may rest.
    memo_key: Digest,
}

/// Counters that only go up. What is derived from the project is valid while those that it depends on stay the same.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Generations {
    pub sources: u64,
    pub pages: u64,
    /// Goes up whenever a file is added or removed, or may depend on other files than before.
    pub shape: u64,
    /// Goes up whenever a file other than a page comes or goes, or becomes another kind of file.
    pub files: u64,
}

/// Reads the text of sources, which is too large to keep in memory.
pub trait Texts: Send + Sync {
    /// A source's text: decoded, with `\n` line ends, and with secrets masked. A document's is its markdown.
    /// `None` if the file has changed since `source` was read, so an old outline never meets a new text.
    fn text(&self, source: &Source) -> Option<Arc<str>>;

    /// The masked text of a file that is left out as [`LeftOut::Bulk`], if it may contain `wanted`.
    fn bulk_with(&self, path: &RelPath, wanted: &str) -> Option<String>;

    /// A source's bytes, as exactly as they are known. They are not masked, so they may be hashed but never shown.
    fn bytes(&self, source: &Source) -> Option<Vec<u8>> {
        let text = self.text(source)?;
        (!secrets::is_masked(&text)).then(|| text.as_bytes().to_vec())
    }

    /// Whether anything is at `path`, even if it is ignored.
    fn is_present(&self, path: &RelPath) -> bool;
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
        Self {
            layout,
            sources: BTreeMap::new(),
            pages: BTreeMap::new(),
            left_out: BTreeMap::new(),
            generations: Generations::default(),
            changes: ChangeLog::default(),
            reach: ChangeLog::default(),
            texts,
            history,
            memo: Arc::new(NoMemo),
            mounts: Arc::new(NoMounts),
            today: String::new,
            resolver: Lazy::default(),
        }
    }

    /// Whether setting this entry would change nothing.
    pub fn already_has(&self, path: &RelPath, entry: Option<&Entry>) -> bool {
        match entry {
            Some(Entry::Source(new)) => self
                .sources
                .get(path)
                .is_some_and(|old| old.digest == new.digest && old.modified == new.modified),
            Some(Entry::Page(new)) => self
                .pages
                .get(path)
                .is_some_and(|old| old.digest == new.digest && old.modified == new.modified),
            Some(Entry::LeftOut(reason)) => self.left_out.get(path) == Some(reason),
            None => {
                !self.sources.contains_key(path)
                    && !self.pages.contains_key(path)
                    && !self.left_out.contains_key(path)
            }
        }
    }

    /// Records what is at each path, and advances the generations that this affects. No path may come twice.
    pub fn set_all(&mut self, entries: impl IntoIterator<Item = (RelPath, Option<Entry>)>) {
        if self.changes.now() == Mark::default() {
            return self.fill(entries);
        }
        let mut changed_sources = Vec::new();
        for (path, entry) in entries {
            if self.set_entry(&path, entry) {
                changed_sources.push(path);
            }
        }
        if !changed_sources.is_empty() {
            self.update_resolver(changed_sources);
        }
    }

    #[cfg(test)]
    pub fn set(&mut self, path: &RelPath, entry: Option<Entry>) {
        self.set_all([(path.clone(), entry)]);
    }

    fn fill(&mut self, entries: impl IntoIterator<Item = (RelPath, Option<Entry>)>) {
        // A map is far quicker to build whole than entry by entry.
        let (mut sources, mut pages, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
        for (path, entry) in entries {
            match entry {
                Some(Entry::Source(source)) => sources.push((path, source)),
                Some(Entry::Page(file)) => pages.push((path, file)),
                Some(Entry::LeftOut(reason)) => left_out.push((path, reason)),
                None => {}
            }
        }
        self.sources = sources.into_iter().collect();
        self.pages = pages.into_iter().collect();
        self.left_out = left_out.into_iter().collect();
        self.generations = Generations {
            sources: 1,
            pages: 1,
            shape: 1,
            files: 1,
        };
        self.changes.push_all();
        self.reset_resolver();
    }

    /// Returns whether a source came, went or changed.
    fn set_entry(&mut self, path: &RelPath, entry: Option<Entry>) -> bool {
        let old_source = self.sources.remove(path);
        let old_page = self.pages.remove(path);
        let old_reason = self.left_out.remove(path);
        match entry {
            Some(Entry::Source(new)) => drop(self.sources.insert(path.clone(), new)),
            Some(Entry::Page(new)) => drop(self.pages.insert(path.clone(), new)),
            Some(Entry::LeftOut(reason)) => drop(self.left_out.insert(path.clone(), reason)),
            None => {}
        }

        let (old, new) = (old_source.as_deref(), self.source(path.as_str()));
        let is_other_kind = old.map(kind_of) != new.map(kind_of);
        let source_changed = is_other_kind || old.map(|it| it.digest) != new.map(|it| it.digest);
        let files_changed = is_other_kind || old_reason.as_ref() != self.left_out.get(path);
        let dependency_key = |source: Option<&Source>| Some(source?.outline()?.dependency_key);
        let shape_changed = files_changed
            || dependency_key(old) != dependency_key(new)
            || (source_changed && Resolver::reads(path));
        let page_changed =
            old_page.map(|old| old.digest) != self.pages.get(path).map(|new| new.digest);

        let generations = &mut self.generations;
        generations.sources += u64::from(source_changed || files_changed);
        generations.pages += u64::from(page_changed);
        generations.shape += u64::from(shape_changed);
        generations.files += u64::from(files_changed);
        if source_changed || files_changed || page_changed {
            self.changes.push(path);
        }
        source_changed
    }

    /// Gives a source another role. That changes the graphs, but not what any name means.
    pub(super) fn set_role(&mut self, path: &RelPath, role: Role) {
        if let Some(source) = self.sources.get_mut(path)
            && source.role != role
        {
            Arc::make_mut(source).role = role;
            self.changes.push(path);
            self.reach.push(path);
            self.generations.sources += 1;
            self.generations.shape += 1;
            self.generations.files += 1;
        }
    }

    fn update_resolver(&mut self, paths: Vec<RelPath>) {
        if paths.len() > MAX_INCREMENTAL_EDITS || paths.iter().any(Resolver::reads) {
            return self.reset_resolver();
        }
        let Some(KeptResolver { resolver, .. }) = self.resolver.make_mut() else {
            return self.reach.push_all();
        };
        let edits = paths.into_iter().map(|path| {
            let file = self.sources.get(&path).and_then(|it| resolver_file(it));
            (path, file)
        });
        for path in resolver.update(edits.collect()) {
            self.reach.push(&path);
        }
    }

    fn reset_resolver(&mut self) {
        self.resolver.reset();
        self.reach.push_all();
    }

    pub fn resolver(&self) -> &Resolver {
        &self.kept_resolver().resolver
    }

    fn kept_resolver(&self) -> &KeptResolver {
        self.resolver.get_or_init(|| {
            let mut manifests = Vec::new();
            let mut files = Vec::new();
            for source in self.sources.values() {
                if source.role != Role::Document
                    && Resolver::reads(&source.path)
                    && let Some(text) = self.text(source)
                {
                    manifests.push((source.path.clone(), text));
                }
                files.extend(resolver_file(source));
            }
            let mut resolver = Resolver::new(files, &manifests);
            let texts = manifests.iter().map(|(path, text)| [path.as_str(), text]);
            let memo_key = Digest::of_parts(texts.flatten());
            if let Some(saved) = self.memo.load(USES_MEMO, memo_key) {
                resolver.restore(saved);
            }
            KeptResolver { resolver, memo_key }
        })
    }

    /// A hash of the manifests that the resolver was made with.
    pub(super) fn manifests_digest(&self) -> Digest {
        self.kept_resolver().memo_key
    }

    /// Resolving every file would be the dearest part of a start, so the results are kept for the next process.
    pub fn save_uses(&self) {
        let kept = self.kept_resolver();
        if let Some(uses) = kept.resolver.uses_to_save() {
            self.memo.save(USES_MEMO, kept.memo_key, &uses);
        }
    }

    pub fn source(&self, path: &str) -> Option<&Source> {
        Lookups::note_source(path);
        self.sources.get(path).map(Arc::as_ref)
    }

    /// Like `source`, for a path that someone typed. macOS stores `é` as two characters, and a keyboard sends one.
    pub fn source_spelled(&self, path: &RelPath) -> Option<&Source> {
        let typed = path.as_str();
        let exact = self.source(typed);
        if exact.is_some() || typed.is_ascii() {
            return exact;
        }
        let mut sources = self.sources.values().map(Arc::as_ref);
        sources.find(|source| {
            let stored = source.path.as_str();
            !stored.is_ascii() && stored.nfc().eq(typed.nfc())
        })
    }

    /// The file or folder whose name differs from `typed` only in how its accents are stored.
    pub fn path_spelled(&self, typed: &RelPath) -> Option<RelPath> {
        if typed.as_str().is_ascii() {
            return None;
        }
        let files = self.sources.keys().chain(self.pages.keys());
        files
            .filter(|file| !file.as_str().is_ascii())
            .flat_map(|file| file.ancestors().chain([file.clone()]))
            .find(|stored| stored.as_str().nfc().eq(typed.as_str().nfc()))
    }

    /// False for a generated or vendored source.
    pub fn is_own(&self, path: &RelPath) -> bool {
        self.sources
            .get(path)
            .is_none_or(|source| source.role.is_own())
    }

    /// See [`Texts::text`].
    pub fn text(&self, source: &Source) -> Option<Arc<str>> {
        self.texts.text(source)
    }

    pub fn text_at(&self, path: &str) -> Option<Arc<str>> {
        self.text(self.source(path)?)
    }

    /// The sources in `folder` and below it, by path.
    pub fn sources_in(&self, folder: &RelPath) -> impl Iterator<Item = &Source> {
        below(&self.sources, folder).map(Arc::as_ref)
    }

    /// The sources in the folders of documents.
    pub fn documents(&self) -> impl Iterator<Item = &Source> {
        let folders = self.layout.document_folders.iter();
        folders.flat_map(|folder| self.sources_in(folder))
    }

    /// The pages in `folder` and below it, by path.
    pub fn pages_in(&self, folder: &RelPath) -> impl Iterator<Item = &PageFile> {
        below(&self.pages, folder).map(Arc::as_ref)
    }

    /// The paths of the sources, the pages and all that is left out below `folder`.
    pub fn paths_in(&self, folder: &RelPath) -> impl Iterator<Item = &RelPath> {
        let sources = entries_below(&self.sources, folder).map(|(path, _)| path);
        let pages = entries_below(&self.pages, folder).map(|(path, _)| path);
        let left_out = entries_below(&self.left_out, folder).map(|(path, _)| path);
        sources.chain(pages).chain(left_out)
    }

    /// Every page but indexes, the log, the schema and the plan.
    pub fn content_pages(&self) -> impl Iterator<Item = &PageFile> {
        self.pages
            .values()
            .map(Arc::as_ref)
            .filter(|file| self.is_content(file))
    }

    pub fn is_content(&self, file: &PageFile) -> bool {
        file.has_plain_name || !(self.layout.is_reserved(&file.path) || file.is_bare_plan())
    }

    /// Whether a file or folder is there, be it a source, a page or left out.
    pub fn exists(&self, path: &RelPath) -> bool {
        self.sources.contains_key(path)
            || self.pages.contains_key(path)
            || self.left_out.contains_key(path)
            || path
                .ancestors()
                .any(|folder| self.left_out.contains_key(&folder))
            || self.paths_in(path).next().is_some()
    }

    /// A field of the frontmatter of `SCHEMA.md`.
    pub fn schema_field(&self, key: &str) -> Option<&serde_json::Value> {
        let schema = self.pages.get(&self.layout.schema())?;
        schema.page.frontmatter.fields.get(key)
    }

    /// Whether wikic has saved this wiki before.
    pub fn is_saved(&self) -> bool {
        self.schema_field("wikic_format").is_some()
            || self
                .pages
                .get(&self.layout.index())
                .is_some_and(|index| index.page.block.is_some())
    }

    /// Whether the wiki was first saved by `remember`, and never synced: it has no schema, no pointer and no compiled pages.
    pub fn is_notes_only(&self) -> bool {
        self.root_index_opens_with(NOTES_ONLY)
    }

    /// A wiki that has no schema of ours says what it is in the opening marker of its root index.
    fn root_index_opens_with(&self, marker: &str) -> bool {
        if self.schema_field("wikic_format").is_some() {
            return false;
        }
        let Some(index) = self.pages.get(&self.layout.index()) else {
            return false;
        };
        let page = &index.page;
        let block = page.block.as_ref();
        block.is_some_and(|block| page.text[block.span.start..].starts_with(marker))
    }

    /// Whether wikic started this wiki, or would. Any other keeps its own conventions.
    pub fn wiki_is_ours(&self) -> bool {
        self.pages.is_empty()
            || self.root_index_opens_with(OUR_NOTES_ONLY)
            || (self.schema_field("wikic_format").is_some()
                && self.schema_field("adopted").is_none())
    }

    /// How new links are written: as the setting says, or else as most existing ones are.
    pub fn link_style(&self) -> LinkStyle {
        if let Some(style) = self.layout.settings.links {
            return style;
        }
        if self.wiki_is_ours() {
            return LinkStyle::Markdown;
        }
        let styles: Vec<LinkStyle> = self
            .content_pages()
            .take(LINK_STYLE_SAMPLE)
            .flat_map(|file| file.page.written_links())
            .filter(|link| !link.is_external())
            .map(|link| link.style)
            .collect();
        let wikilinks = styles.iter().filter(|style| **style == LinkStyle::Wiki);
        if wikilinks.count() * 2 > styles.len() {
            LinkStyle::Wiki
        } else {
            LinkStyle::Markdown
        }
    }
}

/// What decides where a source belongs in the graphs and among the components.
fn kind_of(source: &Source) -> (Role, Option<Language>, bool) {
    (source.role, source.language(), source.line_count == 0)
}

fn resolver_file(source: &Source) -> Option<ResolverFile> {
    let Content::Code(language, outline) = &source.content else {
        return None;
    };
    let path = source.path.clone();
    Some(ResolverFile::new(
        path,
        source.digest,
        *language,
        outline.clone(),
    ))
}

/// The values of the paths below `folder`.
pub fn below<'a, T>(
    map: &'a BTreeMap<RelPath, T>,
    folder: &RelPath,
) -> impl Iterator<Item = &'a T> + use<'a, T> {
    entries_below(map, folder).map(|(_, value)| value)
}

fn entries_below<'a, T>(
    map: &'a BTreeMap<RelPath, T>,
    folder: &RelPath,
) -> impl Iterator<Item = (&'a RelPath, &'a T)> + use<'a, T> {
    let prefix = if folder.is_root() {
        String::new()
    } else {
        format!("{folder}/")
    };
    map.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded))
        .take_while(move |(path, _)| path.as_str().starts_with(&prefix))
}
