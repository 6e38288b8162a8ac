//! The source folders that hold the project's own code, and the page of each.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::component_pages;
use crate::base::RelPath;
use crate::base::text::clip;
use crate::code::{Definition, Kind, Language, Outline, Visibility, doc_summary};
use crate::graph::Graph;
use crate::manifest;
use crate::model::{Project, Role, Source, below};

const MAX_DOC_LENGTH: usize = 140;

/// A file, with its weight in the graph.
type WeightedFile = (RelPath, f64);

#[derive(Clone)]
pub struct Component {
    pub folder: RelPath,
    pub page: RelPath,
    /// Sorted by name.
    pub files: Vec<WeightedFile>,
    pub weight: f64,
}

#[derive(Clone, Default)]
pub struct Components {
    pub by_folder: BTreeMap<RelPath, Component>,
    folder_by_page: BTreeMap<RelPath, RelPath>,
}

impl Components {
    pub fn of(project: &Project, graph: &Graph) -> Self {
        let mut components = Self::default();
        for (folder, (page, sources)) in component_pages::all(project) {
            let weighed = |source: &&Source| (source.path.clone(), graph.weight(source));
            let files: Vec<WeightedFile> = sources.iter().map(weighed).collect();
            components
                .folder_by_page
                .insert(page.clone(), folder.clone());
            let component = Component {
                folder: folder.clone(),
                page,
                weight: total_weight(&files),
                files,
            };
            components.by_folder.insert(folder, component);
        }
        components
    }

    /// Takes the weights of `paths` from the graph again.
    pub fn update_weights(&mut self, project: &Project, graph: &Graph, paths: &BTreeSet<RelPath>) {
        for path in paths {
            let Some(source) = project.source(path.as_str()) else {
                continue;
            };
            let Some(component) = self.by_folder.get_mut(&path.folder()) else {
                continue;
            };
            if let Some((_, weight)) = component.files.iter_mut().find(|(file, _)| file == path) {
                *weight = graph.weight(source);
            }
            component.weight = total_weight(&component.files);
        }
    }

    pub fn of_page(&self, page: &RelPath) -> Option<&Component> {
        self.by_folder.get(self.folder_by_page.get(page)?)
    }

    /// The components of `folder` and below it.
    pub fn within(&self, folder: &RelPath) -> impl Iterator<Item = &Component> {
        // Everything is below the root, its own component too.
        let own = if folder.is_root() {
            None
        } else {
            self.by_folder.get(folder)
        };
        own.into_iter().chain(below(&self.by_folder, folder))
    }

    /// Most important first.
    pub fn ranked(&self) -> Vec<&Component> {
        let mut all: Vec<&Component> = self.by_folder.values().collect();
        all.sort_by_key(|component| -step(component.weight));
        all
    }

    /// The deepest folder that holds most of what matters.
    pub fn main_folder(&self) -> RelPath {
        let mut folder = RelPath::root();
        while let Some(child) = self.dominant_child(&folder) {
            folder = child;
        }
        folder
    }

    /// The subfolder with two thirds of the weight, unless `folder` looks like the top of a package itself.
    fn dominant_child(&self, folder: &RelPath) -> Option<RelPath> {
        let children = self.children(folder);
        let own_files = self
            .by_folder
            .get(folder)
            .map_or(0, |component| component.files.len());
        let max_children = if folder.name() == "src" { 2 } else { 12 };
        if !folder.is_root() && (own_files > 1 || children.len() > max_children) {
            return None;
        }
        let total = self.weight_within(folder);
        children
            .into_iter()
            .find(|child| self.weight_within(child) * 3.0 >= total * 2.0)
    }

    /// The direct subfolders that hold code, at any depth.
    fn children(&self, folder: &RelPath) -> Vec<RelPath> {
        let mut children: Vec<RelPath> = self
            .within(folder)
            .filter_map(|component| component.folder.below(folder)?.split('/').next())
            .map(|name| folder.child(name))
            .filter(|child| child != folder)
            .collect();
        children.dedup();
        children
    }

    fn weight_within(&self, folder: &RelPath) -> f64 {
        self.within(folder)
            .flat_map(|component| &component.files)
            .map(|(_, weight)| weight)
            .sum()
    }
}

/// The Euclidean norm, so that one important file counts for more than many minor ones.
fn total_weight(files: &[WeightedFile]) -> f64 {
    let squares: f64 = files.iter().map(|(_, weight)| weight * weight).sum();
    squares.sqrt()
}

/// A weight on a coarse scale. Sorting by it keeps small edits from reordering the saved pages.
pub fn step(weight: f64) -> i64 {
    (weight.log2() * 2.0) as i64
}

/// The author's own words on a folder: those of the file that stands for it, or else its README's.
pub fn folder_doc(project: &Project, folder: &RelPath) -> Option<String> {
    let module_doc = Language::folder_doc_files(folder)
        .iter()
        .find_map(|path| file_doc(project.source(path.as_str())?, false));
    if module_doc.is_some() {
        return module_doc;
    }
    let readme = project.text_at(folder.child("README.md").as_str())?;
    Some(clip(
        manifest::readme::summary(&readme).first()?,
        MAX_DOC_LENGTH,
    ))
}

/// The first sentence of a file's doc comment. With `or_type`, that of the type that it is named after will do.
pub fn file_doc(source: &Source, or_type: bool) -> Option<String> {
    let outline = source.outline()?;
    let doc = match &outline.doc {
        Some(doc) => doc,
        None if or_type => type_named_after(&source.path, outline)?.doc.as_ref()?,
        None => return None,
    };
    let sentence = clip(&doc_summary(doc)?, MAX_DOC_LENGTH);
    // A single word describes nothing.
    if sentence.contains(' ') {
        Some(sentence)
    } else {
        None
    }
}

/// `HttpClient` in `http_client.py`.
fn type_named_after<'a>(path: &RelPath, outline: &'a Outline) -> Option<&'a Definition> {
    let stem = path.stem().replace(['_', '-'], "");
    outline.definitions.iter().find(|definition| {
        definition.kind.is_type() && definition.name().eq_ignore_ascii_case(&stem)
    })
}

/// What a file offers at its top level, most prominent first, judged by the file alone.
pub fn main_definitions(source: &Source) -> Vec<&Definition> {
    let Some(outline) = source.outline() else {
        return Vec::new();
    };
    let mut definitions = top_level_definitions(outline);
    if let Some(language) = source.language() {
        definitions.retain(|definition| !language.is_boilerplate(definition));
    }
    // Those of a test are stubs, and say nothing of it.
    if definitions.is_empty() && source.role != Role::Test {
        definitions = outline
            .definitions
            .iter()
            .filter(|definition| definition.kind == Kind::Method && !definition.is_test)
            .collect();
    }

    let mut member_counts: FxHashMap<&str, usize> = FxHashMap::default();
    for definition in &outline.definitions {
        *member_counts.entry(definition.owner()).or_default() += 1;
    }
    definitions.sort_by_key(|definition| {
        (
            definition.visibility == Visibility::Private,
            definition.visibility == Visibility::Internal,
            Reverse(prominence(definition, &member_counts)),
        )
    });

    // Overloads are listed once.
    let mut seen = FxHashSet::default();
    let mut distinct = Vec::new();
    for definition in definitions {
        if seen.insert(&definition.qualified) {
            distinct.push(definition);
        }
    }
    distinct
}

fn top_level_definitions(outline: &Outline) -> Vec<&Definition> {
    let is_top_level = |definition: &Definition| {
        let parent = definition
            .parent
            .and_then(|index| outline.definitions.get(index as usize));
        parent.is_none_or(|parent| parent.kind == Kind::Module)
    };
    let mut definitions: Vec<&Definition> = outline
        .definitions
        .iter()
        .filter(|definition| !definition.is_test && is_top_level(definition))
        .filter(|definition| {
            !matches!(
                definition.kind,
                Kind::Extension | Kind::Field | Kind::Module
            )
        })
        .collect();
    let types: FxHashSet<&str> = definitions
        .iter()
        .filter(|definition| definition.kind.is_type())
        .map(|definition| definition.name())
        .collect();
    definitions.retain(|definition| {
        let is_method_of_listed_type =
            definition.kind == Kind::Method && types.contains(definition.owner());
        !is_method_of_listed_type
    });
    definitions
}

/// Types come first, and the more members the earlier; then functions, aliases and constants.
fn prominence(definition: &Definition, member_counts: &FxHashMap<&str, usize>) -> u32 {
    match definition.kind {
        Kind::Class | Kind::Interface => {
            let members = member_counts.get(definition.qualified.as_str());
            3 + members.map_or(0, |count| count.ilog2())
        }
        Kind::Constant => 0,
        Kind::Alias => 1,
        _ => 2,
    }
}
