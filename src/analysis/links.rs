//! Where links lead, by the rules of markdown and of Obsidian.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::component_pages;
use crate::base::RelPath;
use crate::evidence::Citation;
use crate::model::{Layout, PageFile, Project};
use crate::page::markup::folded;
use crate::page::{Link, LinkStyle};

/// Each costs a pass over the backlinks, so after more edits they are made anew.
const MAX_EDITED_PAGES: usize = 8;

/// All that a link can lead to. Names are folded: they match whatever their case or Unicode form.
#[derive(Clone, Default)]
pub struct Links {
    /// Each list is sorted.
    by_name: FxHashMap<SmolStr, SmallVec<[(Kind, RelPath); 1]>>,
    /// Pages by their titles and aliases. Each list is sorted.
    by_title: FxHashMap<String, Vec<RelPath>>,
    /// The reverse of `by_title`.
    titles: FxHashMap<RelPath, BTreeSet<String>>,
    component_folders: FxHashSet<RelPath>,
    /// Saved or not.
    compiled_pages: Vec<RelPath>,
}

/// Of files with one name, the earlier kind is preferred.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Page,
    Source,
    LeftOut,
    /// A compiled page can be linked to before it is saved.
    Unsaved,
}

impl Links {
    pub fn of(project: &Project) -> Self {
        let mut links = Self::default();
        (links.by_name).reserve(project.pages.len() + project.sources.len());
        let pages = project.pages.keys().map(|path| (Kind::Page, path));
        let sources = project.sources.keys().map(|path| (Kind::Source, path));
        let left_out = project.left_out.keys().map(|path| (Kind::LeftOut, path));
        for (kind, path) in pages.chain(sources).chain(left_out) {
            links.add_file(kind, path);
        }
        let components = component_pages::all(project);
        let mut compiled: Vec<RelPath> = components.values().map(|it| it.0.clone()).collect();
        if !compiled.is_empty() {
            compiled.extend([project.layout.architecture(), project.layout.patterns()]);
        }
        for page in &compiled {
            if !project.pages.contains_key(page) {
                links.add_file(Kind::Unsaved, page);
            }
        }
        links.compiled_pages = compiled;
        links.component_folders = components.into_keys().collect();
        for file in project.content_pages() {
            links.add_titles(file);
        }
        links
    }

    /// Takes in what is now at `paths`. False, with nothing done, if other pages may be compiled than before.
    pub fn update(&mut self, project: &Project, paths: &[RelPath]) -> bool {
        if paths.iter().any(|it| self.bears_on_compiled(project, it)) {
            return false;
        }
        for path in paths {
            self.remove(path);
            if let Some(file) = project.pages.get(path) {
                self.add_file(Kind::Page, path);
                if project.is_content(file) {
                    self.add_titles(file);
                }
            } else if project.sources.contains_key(path) {
                self.add_file(Kind::Source, path);
            } else if project.left_out.contains_key(path) {
                self.add_file(Kind::LeftOut, path);
            }
        }
        true
    }

    fn bears_on_compiled(&self, project: &Project, path: &RelPath) -> bool {
        let (layout, folder) = (&project.layout, path.folder());
        layout.wiki.is_root()
            || path.is_within(&layout.components())
            || [layout.architecture(), layout.patterns()].contains(path)
            || (!layout.is_document(path)
                && self.component_folders.contains(&folder)
                    != component_pages::has_code(project, &folder))
    }

    fn add_file(&mut self, kind: Kind, path: &RelPath) {
        let files = self.by_name.entry(folded(path.name()).into()).or_default();
        let new = (kind, path.clone());
        if files.last().is_none_or(|last| *last < new) {
            files.push(new);
        } else {
            files.insert(files.partition_point(|other| *other < new), new);
        }
    }

    fn add_titles(&mut self, file: &PageFile) {
        let names = file.page.aliases().into_iter().chain(file.page.title());
        let titles: BTreeSet<String> = names.map(|name| folded(&name)).collect();
        for title in &titles {
            let pages = self.by_title.entry(title.clone()).or_default();
            let position = pages.partition_point(|other| *other < file.path);
            pages.insert(position, file.path.clone());
        }
        self.titles.insert(file.path.clone(), titles);
    }

    fn remove(&mut self, path: &RelPath) {
        if let Some(files) = self.by_name.get_mut(&*folded(path.name())) {
            files.retain(|(_, other)| other != path);
        }
        for title in self.titles.remove(path).into_iter().flatten() {
            if let Some(pages) = self.by_title.get_mut(&title) {
                pages.retain(|other| other != path);
            }
        }
    }

    /// The files whose name is the last part of `folded_path`.
    fn with_name_of(&self, folded_path: &str) -> impl Iterator<Item = &RelPath> + use<'_> {
        let name = folded_path.rsplit('/').next().unwrap_or_default();
        let files = self.by_name.get(name).into_iter().flatten();
        files.map(|(_, path)| path)
    }

    /// The file at `path`, with or without `.md`, whatever its case or Unicode form.
    pub fn file(&self, path: &RelPath) -> Option<&RelPath> {
        self.file_at(&format!("{path}.md"))
            .or_else(|| self.file_at(path.as_str()))
    }

    /// Among files that differ only in case, the exact spelling wins.
    fn file_at(&self, exact: &str) -> Option<&RelPath> {
        let wanted = folded(exact);
        self.with_name_of(&wanted)
            .filter(|path| length_before(path, &wanted) == Some(0))
            .min_by_key(|path| path.as_str() != exact)
    }

    /// The files whose paths end with `name`, with or without `.md`.
    pub fn ending_with(&self, name: &str) -> Vec<&RelPath> {
        let mut found = Vec::new();
        for suffix in [folded(&format!("{name}.md")), folded(name)] {
            let files = self.with_name_of(&suffix);
            found.extend(files.filter(|path| length_before(path, &suffix).is_some()));
        }
        found
    }

    pub fn titled(&self, title: &str) -> &[RelPath] {
        self.by_title.get(&folded(title)).map_or(&[], Vec::as_slice)
    }

    /// The file or folder that a link of the page `from` leads to.
    pub fn resolve(&self, project: &Project, from: &RelPath, link: &Link) -> Option<RelPath> {
        if link.is_external() {
            return None;
        }
        let target = without_query(link);
        if target.is_empty() {
            return Some(from.clone());
        }

        // Most wikilinks are a bare name that only one file has, and every rule below leads to that.
        if link.style == LinkStyle::Wiki
            && !target.contains('/')
            && let [only] = self.ending_with(target)[..]
        {
            return Some(only.clone());
        }

        let mut folders = base_folders(project, from, target, link.style);
        // In a vault, the wiki's folder is the root.
        folders.dedup();
        let candidates: Vec<RelPath> = folders
            .iter()
            .filter_map(|folder| folder.join(target))
            .collect();
        if let Some(found) = candidates.iter().find_map(|path| self.file(path)) {
            return Some(found.clone());
        }

        let wiki = &project.layout.wiki;
        let follows_obsidian =
            link.style == LinkStyle::Wiki || (wiki.is_root() && !project.wiki_is_ours());
        if follows_obsidian
            && !is_relative(target)
            && let Some(found) = self.nearest_ending_with(target, from, wiki)
        {
            return Some(found.clone());
        }

        // A markdown link may also lead to a folder, or to a file that is ignored.
        if link.style != LinkStyle::Markdown {
            return None;
        }
        candidates
            .into_iter()
            .find(|path| project.texts.is_present(path))
    }

    /// Prefers a file in the wiki, then one in the folder of `from`, then the shortest path.
    fn nearest_ending_with(&self, name: &str, from: &RelPath, wiki: &RelPath) -> Option<&RelPath> {
        let folder = from.folder();
        self.ending_with(name).into_iter().min_by_key(|path| {
            (
                !path.is_within(wiki),
                !path.is_within(&folder),
                path.as_str().len(),
            )
        })
    }
}

/// If the last parts of `path` are `folded_end`, the length of what stands before them.
fn length_before(path: &RelPath, folded_end: &str) -> Option<usize> {
    let path = match path.as_str() {
        ascii if ascii.is_ascii() => Cow::Borrowed(ascii),
        other => Cow::Owned(folded(other)),
    };
    let (start, end) = path.split_at_checked(path.len().checked_sub(folded_end.len())?)?;
    let is_whole_part = start.is_empty() || start.ends_with('/');
    (is_whole_part && end.eq_ignore_ascii_case(folded_end)).then_some(start.len())
}

/// In a wikilink, `?` is part of the name.
fn without_query(link: &Link) -> &str {
    match link.target.split_once('?') {
        Some((path, _)) if link.style == LinkStyle::Markdown => path,
        _ => &link.target,
    }
}

fn is_relative(target: &str) -> bool {
    target.starts_with("./") || target.starts_with("../")
}

/// The folders that a link's target may start from, in the order in which they are tried.
fn base_folders(project: &Project, from: &RelPath, target: &str, style: LinkStyle) -> Vec<RelPath> {
    let wiki = &project.layout.wiki;
    if target.starts_with('/') {
        vec![wiki.clone(), RelPath::root()]
    } else if is_relative(target) || (style == LinkStyle::Markdown && project.wiki_is_ours()) {
        vec![from.folder()]
    } else {
        vec![from.folder(), wiki.clone(), RelPath::root()]
    }
}

/// What the written text of the wiki links to.
#[derive(Clone, Default)]
pub struct Backlinks {
    /// For each file, the pages that link to it, sorted. Hand-kept indexes count; the log does not.
    pub to: FxHashMap<RelPath, Vec<RelPath>>,
    /// For each name that has no page, the pages that link to it.
    pub wanted: BTreeMap<String, BTreeSet<RelPath>>,
    /// The pages all of whose links are known to lead somewhere.
    pub sound: FxHashSet<RelPath>,
    /// For the summary of a document, the other pages that cite that document.
    citing_its_document: BTreeMap<RelPath, BTreeSet<RelPath>>,
    targets: Targets,
}

/// What an edit to the wiki may change about where the links of other pages lead.
#[derive(Clone, Default, PartialEq)]
struct Targets {
    page_count: usize,
    compiled_pages: Vec<RelPath>,
    wiki_is_ours: bool,
}

impl Targets {
    fn of(project: &Project, links: &Links) -> Self {
        Self {
            page_count: project.pages.len(),
            compiled_pages: links.compiled_pages.clone(),
            wiki_is_ours: project.wiki_is_ours(),
        }
    }
}

impl Backlinks {
    pub fn of(project: &Project, links: &Links) -> Self {
        let mut backlinks = Self {
            targets: Targets::of(project, links),
            ..Self::default()
        };
        for file in project.pages.values() {
            backlinks.add(project, links, file);
        }
        backlinks.tie_summaries(project);
        backlinks
    }

    /// The same after an edit to `paths`, where no source came or went. `None` if they must be made anew.
    pub fn updated(&self, project: &Project, links: &Links, paths: &[RelPath]) -> Option<Self> {
        let edited: BTreeSet<&RelPath> = paths.iter().collect();
        let is_gone = |path: &&RelPath| {
            !project.pages.contains_key(*path) && !project.sources.contains_key(*path)
        };
        if edited.len() > MAX_EDITED_PAGES
            || edited.iter().any(is_gone)
            || self.targets != Targets::of(project, links)
        {
            return None;
        }
        let mut backlinks = self.clone();
        for file in edited
            .into_iter()
            .filter_map(|path| project.pages.get(path))
        {
            let path = &file.path;
            backlinks.sound.remove(path);
            backlinks.to.retain(|_, linking| {
                if let Ok(position) = linking.binary_search(path) {
                    linking.remove(position);
                }
                !linking.is_empty()
            });
            backlinks.wanted.retain(|_, linking| {
                linking.remove(path);
                !linking.is_empty()
            });
            backlinks.add(project, links, file);
        }
        backlinks.citing_its_document.clear();
        backlinks.tie_summaries(project);
        Some(backlinks)
    }

    fn add(&mut self, project: &Project, links: &Links, file: &PageFile) {
        let path = &file.path;
        if project.layout.is_reserved(path) && !Layout::is_index(path) {
            return;
        }
        let mut is_sound = true;
        for link in file.page.written_links().filter(|link| !link.is_external()) {
            let Some(target) = links.resolve(project, path, link) else {
                is_sound = false;
                if let Some(name) = missing_page_name(&project.layout, path, link) {
                    self.wanted.entry(name).or_default().insert(path.clone());
                }
                continue;
            };
            if target == *path {
                continue;
            }
            let linking = self.to.entry(target).or_default();
            if linking.last().is_none_or(|last| last < path) {
                linking.push(path.clone());
            } else if let Err(position) = linking.binary_search(path) {
                linking.insert(position, path.clone());
            }
        }
        if is_sound {
            self.sound.insert(path.clone());
        }
    }

    /// A citation links to the document, and so would leave its summary an orphan.
    fn tie_summaries(&mut self, project: &Project) {
        let mut citing: BTreeMap<RelPath, BTreeSet<&RelPath>> = BTreeMap::new();
        let mut summaries = BTreeSet::new();
        for file in project.content_pages() {
            for footnote in &file.page.footnotes {
                let target = Citation::read(&footnote.content).target;
                let Some(path) = target.path().filter(|it| project.layout.is_document(it)) else {
                    continue;
                };
                if file.is_summary() {
                    summaries.insert((&file.path, path.clone()));
                } else {
                    citing.entry(path.clone()).or_default().insert(&file.path);
                }
            }
        }
        for (summary, document) in summaries {
            let pages = citing.get(&document).into_iter().flatten();
            let tied = self.citing_its_document.entry(summary.clone());
            tied.or_default().extend(pages.map(|&path| path.clone()));
        }
    }

    /// The pages that link to a page, or cite the document that it summarises.
    pub fn leading_to(&self, path: &RelPath) -> BTreeSet<&RelPath> {
        let citing = self.citing_its_document.get(path).into_iter().flatten();
        self.linking_to(path).chain(citing).collect()
    }

    pub fn is_led_to(&self, path: &RelPath) -> bool {
        let citing = self.citing_its_document.get(path);
        self.to.contains_key(path) || citing.is_some_and(|pages| !pages.is_empty())
    }

    /// Whether a written page has no link to or from any other, in a wiki with at least three written pages.
    pub fn is_isolated(&self, project: &Project, file: &PageFile) -> bool {
        let mut written_pages = project
            .content_pages()
            .filter(|other| other.page.block.is_none());
        file.page.block.is_none()
            && !file.is_note()
            && !self.is_led_to(&file.path)
            && file.page.written_links().all(Link::is_external)
            && !self
                .citing_its_document
                .values()
                .any(|it| it.contains(&file.path))
            && written_pages.nth(2).is_some()
    }

    pub fn linking_to(&self, path: &RelPath) -> impl Iterator<Item = &RelPath> {
        self.to.get(path).into_iter().flatten()
    }
}

/// The name of the page that would mend a broken link. `None` if it does not lead to a place for a page.
fn missing_page_name(layout: &Layout, from: &RelPath, link: &Link) -> Option<String> {
    let path = match link.style {
        LinkStyle::Wiki => layout.wiki.join(&link.target)?,
        LinkStyle::Markdown => from.folder().join(&link.target)?,
    };
    if !path.is_within(&layout.wiki) || !matches!(path.extension(), "" | "md") {
        return None;
    }
    Some(layout.page_name(&path).to_owned())
}
