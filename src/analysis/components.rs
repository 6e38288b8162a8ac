//! The source folders that hold the project's own code, and the page of each.

use std::collections::BTreeMap;

use crate::base::text::{clip, first_sentence};
use crate::base::{Digest, RelPath};
use crate::code::{Definition, Kind, Language, Visibility};
use crate::graph::Graph;
use crate::manifest;
use crate::model::{Project, Role, Source, below};
use crate::page::markup;

pub struct Component {
    pub folder: RelPath,
    pub page: RelPath,
    /// By name, each with its weight.
    pub files: Vec<(RelPath, f64)>,
    pub weight: f64,
}

#[derive(Default)]
pub struct Components {
    pub by_folder: BTreeMap<RelPath, Component>,
    folder_by_page: BTreeMap<RelPath, RelPath>,
}

impl Components {
    pub fn of(project: &Project, graph: &Graph) -> Self {
        let mut folders: BTreeMap<RelPath, Vec<(RelPath, f64)>> = BTreeMap::new();
        let is_own = |it: &&std::sync::Arc<Source>| {
            it.role == Role::Code && it.line_count > 0 && !it.path.as_str().starts_with('.')
        };
        for source in project.sources.values().filter(is_own) {
            folders
                .entry(source.path.folder())
                .or_default()
                .push((source.path.clone(), graph.weight(source)));
        }
        // A script or two does not make a vault a code project.
        let notes = project.content_pages().filter(|it| it.page.block.is_none());
        if project.layout.wiki.is_root()
            && notes.count() > folders.values().map(Vec::len).sum::<usize>() * 5
        {
            folders.clear();
        }
        let plain = |folder: &RelPath| {
            markup::portable_name(if folder.is_root() {
                "root"
            } else {
                folder.as_str()
            })
        };
        let page = |name: &str| project.layout.components().child(&format!("{name}.md"));
        let titled = |page: &RelPath| {
            project
                .pages
                .get(page)
                .filter(|it| it.page.block.is_some())
                .and_then(|it| it.page.frontmatter.text("title"))
        };
        let mut components = Self::default();
        for (folder, files) in &folders {
            let (usual, own) = (
                page(&plain(folder)),
                page(&format!(
                    "{}-{}",
                    plain(folder),
                    Digest::of(folder.as_str()).short(4)
                )),
            );
            // Where two folders would share a name, the one whose page has it keeps it.
            let is_anothers = titled(&usual).is_some_and(|title| {
                title != folder.as_str()
                    && folders
                        .get_key_value(title.as_str())
                        .is_some_and(|(other, _)| plain(other) == plain(folder))
            });
            let page = if components.folder_by_page.contains_key(&usual)
                || is_anothers
                || project.pages.contains_key(&own)
            {
                own
            } else {
                usual
            };
            components
                .folder_by_page
                .insert(page.clone(), folder.clone());
            let weight = total_weight(files);
            components.by_folder.insert(
                folder.clone(),
                Component {
                    folder: folder.clone(),
                    page,
                    files: files.clone(),
                    weight,
                },
            );
        }
        components
    }

    /// Takes the new weights of some files.
    pub fn reweigh(&mut self, project: &Project, graph: &Graph, paths: &[RelPath]) {
        for source in paths
            .iter()
            .filter_map(|path| project.source(path.as_str()))
        {
            let Some(component) = self.by_folder.get_mut(&source.path.folder()) else {
                continue;
            };
            if let Some((_, weight)) = component
                .files
                .iter_mut()
                .find(|(path, _)| *path == source.path)
            {
                *weight = graph.weight(source);
            }
            component.weight = total_weight(&component.files);
        }
    }

    pub fn of_page(&self, page: &RelPath) -> Option<&Component> {
        self.by_folder.get(self.folder_by_page.get(page)?)
    }

    /// Those of `folder` and below it.
    pub fn within(&self, folder: &RelPath) -> impl Iterator<Item = &Component> {
        self.by_folder
            .get(folder)
            .filter(|_| !folder.is_root())
            .into_iter()
            .chain(below(&self.by_folder, folder))
    }

    /// Most important first. Small changes of weight leave the order alone, so that saved pages seldom change.
    pub fn ranked(&self) -> Vec<&Component> {
        let mut all: Vec<&Component> = self.by_folder.values().collect();
        all.sort_by_key(|it| -step(it.weight));
        all
    }

    /// The deepest folder that holds most of what matters.
    pub fn main_folder(&self) -> RelPath {
        let weight = |folder: &RelPath| {
            self.within(folder)
                .flat_map(|it| &it.files)
                .map(|(_, weight)| weight)
                .sum::<f64>()
        };
        let mut folder = RelPath::root();
        loop {
            let mut children: Vec<RelPath> = self
                .within(&folder)
                .filter_map(|it| Some(folder.child(it.folder.below(&folder)?.split('/').next()?)))
                .filter(|it| *it != folder)
                .collect();
            children.dedup();
            let own_files = self.by_folder.get(&folder).map_or(0, |it| it.files.len());
            let is_last_stop = !folder.is_root()
                && (own_files > 1 || children.len() > if folder.name() == "src" { 2 } else { 12 });
            match children
                .into_iter()
                .find(|child| weight(child) * 3.0 >= weight(&folder) * 2.0)
            {
                Some(child) if !is_last_stop => folder = child,
                _ => return folder,
            }
        }
    }
}

fn total_weight(files: &[(RelPath, f64)]) -> f64 {
    files
        .iter()
        .map(|(_, weight)| weight * weight)
        .sum::<f64>()
        .sqrt()
}

pub fn step(weight: f64) -> i64 {
    (weight.log2() * 2.0) as i64
}

/// The author's own words on a folder: its README's, or those of the file that stands for it.
pub fn folder_doc(project: &Project, folder: &RelPath) -> Option<String> {
    let in_code = Language::folder_doc_files(folder)
        .iter()
        .find_map(|path| file_doc(project.source(path.as_str())?, false));
    in_code.or_else(|| {
        manifest::summary(&project.text_at(folder.child("README.md").as_str())?)
            .first()
            .map(|it| clip(it, 140))
    })
}

/// The first sentence of a file's doc comment; with `or_type`, else that of the type that it is named after.
pub fn file_doc(source: &Source, or_type: bool) -> Option<String> {
    let outline = source.outline()?;
    let stem = source.path.stem().replace(['_', '-'], "");
    let of_type = || {
        outline
            .definitions
            .iter()
            .find(|it| or_type && it.kind.is_type() && it.name().eq_ignore_ascii_case(&stem))?
            .doc
            .as_ref()
    };
    Some(clip(
        &first_sentence(outline.doc.as_ref().or_else(of_type)?),
        140,
    ))
    .filter(|it| it.contains(' '))
}

/// What a file offers at its top, most prominent first, judged by the file alone.
pub fn main_definitions(source: &Source) -> Vec<&Definition> {
    let Some(outline) = source.outline() else {
        return Vec::new();
    };
    let parent = |it: &Definition| {
        it.parent
            .and_then(|index| outline.definitions.get(index as usize))
    };
    let is_top = |it: &&Definition| {
        !it.is_test
            && !matches!(it.kind, Kind::Extension | Kind::Field | Kind::Module)
            && parent(it).is_none_or(|it| it.kind == Kind::Module)
    };
    let mut all: Vec<&Definition> = outline.definitions.iter().filter(is_top).collect();
    let types: rustc_hash::FxHashSet<&str> = all
        .iter()
        .filter(|it| it.kind.is_type())
        .map(|it| it.name())
        .collect();
    all.retain(|it| {
        (it.kind != Kind::Method || !types.contains(it.owner()))
            && !it.name().starts_with("__")
            && !it.signature.contains("TypeVar(")
    });
    if all.is_empty() {
        all = outline
            .definitions
            .iter()
            .filter(|it| it.kind == Kind::Method && !it.is_test)
            .collect();
    }
    let mut members: rustc_hash::FxHashMap<&str, usize> = Default::default();
    outline
        .definitions
        .iter()
        .for_each(|it| *members.entry(it.owner()).or_default() += 1);
    let prominence = |it: &Definition| match it.kind {
        Kind::Class | Kind::Interface => {
            3 + members
                .get(it.qualified.as_str())
                .map_or(0, |count| count.ilog2())
        }
        Kind::Constant => 0,
        Kind::Alias => 1,
        _ => 2,
    };
    all.sort_by_key(|it| {
        (
            it.visibility == Visibility::Private,
            it.visibility == Visibility::Internal,
            std::cmp::Reverse(prominence(it)),
        )
    });
    let mut seen = rustc_hash::FxHashSet::default();
    all.retain(|it| seen.insert(&it.qualified));
    all
}
