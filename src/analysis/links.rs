//! Where links lead, by the rules of markdown and of Obsidian.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::Wiki;
use crate::base::RelPath;
use crate::model::{Layout, PageFile, Project};
use crate::page::markup::folded;
use crate::page::{Link, LinkStyle};

pub struct Links {
    /// Every file by its folded name, with its folded path.
    by_name: FxHashMap<String, Vec<(String, RelPath)>>,
    /// Pages by their folded titles and aliases.
    by_title: FxHashMap<String, Vec<RelPath>>,
}

impl Links {
    pub fn of(wiki: &Wiki) -> Self {
        let project = &wiki.project;
        let mut links = Self {
            by_name: FxHashMap::default(),
            by_title: FxHashMap::default(),
        };
        let components = wiki
            .components()
            .by_folder
            .values()
            .map(|it| it.page.clone());
        let overviews = [project.layout.architecture(), project.layout.patterns()]
            .into_iter()
            .filter(|_| !wiki.components().by_folder.is_empty());
        let unsaved = components
            .chain(overviews)
            .filter(|page| !project.pages.contains_key(page));
        for path in project
            .pages
            .keys()
            .chain(project.sources.keys())
            .chain(project.left_out.keys())
            .cloned()
            .chain(unsaved)
        {
            links
                .by_name
                .entry(folded(path.name()))
                .or_default()
                .push((folded(path.as_str()), path));
        }
        for file in project.content_pages() {
            let titles: BTreeSet<String> = file
                .page
                .title()
                .into_iter()
                .chain(file.page.aliases())
                .map(|it| folded(&it))
                .collect();
            titles.into_iter().for_each(|title| {
                links
                    .by_title
                    .entry(title)
                    .or_default()
                    .push(file.path.clone())
            });
        }
        links
    }

    /// The file at `path`, with or without `.md`, whatever its case or Unicode form.
    pub fn file(&self, path: &RelPath) -> Option<&RelPath> {
        [format!("{path}.md"), path.to_string()]
            .into_iter()
            .find_map(|exact| {
                let wanted = folded(&exact);
                let alike = self
                    .by_name
                    .get(wanted.rsplit('/').next()?)?
                    .iter()
                    .filter(|(known, _)| *known == wanted);
                alike
                    .map(|(_, path)| path)
                    .min_by_key(|path| path.as_str() != exact)
            })
    }

    /// The files whose paths end with `name`.
    pub fn ending_with(&self, name: &str) -> Vec<&RelPath> {
        let matching = |tail: String| {
            let all = self
                .by_name
                .get(tail.rsplit('/').next().unwrap_or_default())
                .into_iter()
                .flatten();
            all.filter(move |(known, _)| {
                known
                    .strip_suffix(&tail)
                    .is_some_and(|start| start.is_empty() || start.ends_with('/'))
            })
            .map(|(_, path)| path)
        };
        matching(folded(&format!("{name}.md")))
            .chain(matching(folded(name)))
            .collect()
    }

    pub fn titled(&self, title: &str) -> &[RelPath] {
        self.by_title.get(&folded(title)).map_or(&[], Vec::as_slice)
    }

    /// The file or folder that a link of the page `from` leads to.
    pub fn resolve(&self, project: &Project, from: &RelPath, link: &Link) -> Option<RelPath> {
        let (target, wiki) = (
            link.target
                .split('?')
                .next()
                .filter(|_| link.style == LinkStyle::Markdown)
                .unwrap_or(&link.target),
            &project.layout.wiki,
        );
        if link.is_external() {
            return None;
        } else if target.is_empty() {
            return Some(from.clone());
        }
        let is_relative = target.starts_with("./") || target.starts_with("../");
        let starts = match link.style {
            _ if is_relative => vec![from.folder()],
            _ if target.starts_with('/') => vec![wiki.clone(), RelPath::root()],
            LinkStyle::Markdown if project.wiki_is_ours() => vec![from.folder()],
            _ => vec![from.folder(), wiki.clone(), RelPath::root()],
        };
        let paths: Vec<RelPath> = starts
            .iter()
            .filter_map(|start| start.join(target))
            .collect();
        let by_name = || {
            let is_obsidians =
                link.style == LinkStyle::Wiki || (wiki.is_root() && !project.wiki_is_ours());
            let found = Some(self.ending_with(target)).filter(|_| is_obsidians && !is_relative)?;
            found
                .into_iter()
                .min_by_key(|path| {
                    (
                        !path.is_within(wiki),
                        !path.is_within(&from.folder()),
                        path.as_str().len(),
                    )
                })
                .cloned()
        };
        let on_disk = || {
            paths
                .iter()
                .find(|path| link.style == LinkStyle::Markdown && project.texts.is_present(path))
                .cloned()
        };
        paths
            .iter()
            .find_map(|path| self.file(path))
            .cloned()
            .or_else(by_name)
            .or_else(on_disk)
    }
}

/// What the written text of the wiki links to.
#[derive(Default)]
pub struct Backlinks {
    /// For each file, the pages that link to it. Hand-kept indexes count; the log does not.
    pub to: BTreeMap<RelPath, BTreeSet<RelPath>>,
    /// The names that are linked and have no page.
    pub wanted: BTreeMap<String, BTreeSet<RelPath>>,
}

impl Backlinks {
    pub fn of(project: &Project, links: &Links) -> Self {
        let mut backlinks = Self::default();
        for file in project
            .pages
            .values()
            .filter(|it| !project.layout.is_reserved(&it.path) || Layout::is_index(&it.path))
        {
            for link in file.page.written_links().filter(|link| !link.is_external()) {
                let start = if link.style == LinkStyle::Wiki {
                    project.layout.wiki.clone()
                } else {
                    file.path.folder()
                };
                let name = start.join(&link.target).filter(|it| {
                    it.is_within(&project.layout.wiki) && matches!(it.extension(), "" | "md")
                });
                match (links.resolve(project, &file.path, link), name) {
                    (Some(target), _) if target != file.path => {
                        backlinks
                            .to
                            .entry(target)
                            .or_default()
                            .insert(file.path.clone());
                    }
                    (None, Some(name)) => {
                        backlinks
                            .wanted
                            .entry(project.layout.page_name(&name).to_owned())
                            .or_default()
                            .insert(file.path.clone());
                    }
                    _ => {}
                }
            }
        }
        backlinks
    }

    /// Whether a written page is tied to no other, though the wiki has others.
    pub fn is_isolated(&self, project: &Project, file: &PageFile) -> bool {
        let has_company = || {
            project
                .content_pages()
                .filter(|it| it.page.block.is_none())
                .nth(2)
                .is_some()
        };
        file.page.block.is_none()
            && self.linking_to(&file.path).next().is_none()
            && file.page.written_links().all(Link::is_external)
            && has_company()
    }

    pub fn linking_to(&self, path: &RelPath) -> impl Iterator<Item = &RelPath> {
        self.to.get(path).into_iter().flatten()
    }
}
