//! The order in which a newcomer should read the code: from the ways in, along what they use.
//!
//! How many files use a file says little here, since helpers and copied-in widgets are used most.
//! It rests on imports alone, so that editing a body leaves it as it is.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Wiki;
use super::about::is_tooling;
use super::components::step;
use crate::base::RelPath;
use crate::model::Source;

/// What is left of a file's score for each import between it and a way in.
const DECAY: f64 = 0.6;
/// A file that is further off, or that nothing leads to, counts as this far.
const MAX_DISTANCE: i32 = 4;
const MAX_ENTRY_POINTS: usize = 2;
const SUPPORT_FACTOR: f64 = 0.3;
const TOOLING_FACTOR: f64 = 0.1;
/// The names of files and folders that support the work and do not do it.
const SUPPORT_NAMES: [&str; 13] = [
    "compat",
    "constants",
    "errors",
    "exceptions",
    "help",
    "helper",
    "helpers",
    "migrations",
    "types",
    "typing",
    "util",
    "utils",
    "version",
];

#[derive(Clone, Copy)]
pub struct WeightedFile<'a> {
    pub source: &'a Source,
    pub weight: f64,
}

/// The files of all components: the ways in first, and then the others by their weight.
pub fn order(wiki: &Wiki) -> Vec<WeightedFile<'_>> {
    let distances = distances(wiki);
    let main_folder = &wiki.about().main_folder;
    let mut files = Vec::new();
    for component in wiki.components().by_folder.values() {
        for (path, graph_weight) in &component.files {
            let Some(source) = wiki.project.source(path.as_str()) else {
                continue;
            };
            let distance = distances.get(path).copied().unwrap_or(MAX_DISTANCE);
            let used = wiki.graph().uses(path).count() as f64;
            let mut weight = (graph_weight * (1.0 + used).sqrt()).sqrt() * DECAY.powi(distance);
            // Below the main folder, `tools` is as likely a part of the product.
            let is_product = !main_folder.is_root() && path.is_within(main_folder);
            if is_tooling(source) && !is_product {
                weight *= TOOLING_FACTOR;
            } else if is_support(source) || only_passes_names_on(source) {
                weight *= SUPPORT_FACTOR;
            }
            // The scale of `step` starts at 1.
            let weight = weight * 1_000.0;
            files.push(WeightedFile { source, weight });
        }
    }
    files.sort_by_cached_key(|file| {
        let path = &file.source.path;
        let is_way_in = distances.get(path) == Some(&0) && !only_passes_names_on(file.source);
        (!is_way_in, Reverse(step(file.weight)), path.clone())
    });
    files
}

/// How many imports lie between each file and the nearest way in.
fn distances(wiki: &Wiki) -> FxHashMap<&RelPath, i32> {
    let about = wiki.about();
    let entry_points = about.entry_points.iter().take(MAX_ENTRY_POINTS);
    let ways_in = entry_points.map(|entry| &entry.path);
    let mut queue: VecDeque<(&RelPath, i32)> = ways_in
        .chain(about.main_files_in_examples())
        .map(|path| (path, 0))
        .collect();
    let mut distances = FxHashMap::default();
    while let Some((path, distance)) = queue.pop_front() {
        if distance < MAX_DISTANCE && !distances.contains_key(path) {
            distances.insert(path, distance);
            let used = wiki.graph().uses(path);
            queue.extend(used.map(|(used, _)| (used, distance + 1)));
        }
    }
    distances
}

fn is_support(source: &Source) -> bool {
    let path = &source.path;
    let last_word = path
        .stem()
        .rsplit(['_', '-', '.'])
        .find(|it| !it.is_empty());
    let mut names = path.folder_str().split('/').chain(last_word);
    names.any(|name| SUPPORT_NAMES.contains(&name))
}

/// An `index.ts` that mostly exports what other files define has nothing to read.
fn only_passes_names_on(source: &Source) -> bool {
    let (Some(language), Some(outline)) = (source.language(), source.outline()) else {
        return false;
    };
    if !language.is_folder_module(&source.path) {
        return false;
    }
    let definitions = outline.definitions.iter();
    let functions = definitions.filter(|definition| definition.kind.is_callable());
    functions.count() * 4 <= outline.imports.len()
}
