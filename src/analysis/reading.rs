//! The order in which a newcomer should read the code: from the ways in, along what they use.
//!
//! How many files use a file says little here, since helpers and copied-in widgets are used most.
//! It rests on imports alone, so that editing a body leaves it as it is.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Wiki;
use super::about::is_tooling;
use super::components::{main_definitions, step};
use crate::base::RelPath;
use crate::manifest::EntryKind;
use crate::model::Source;

/// What is left of a file's score for each import between it and a way in.
const DECAY: f64 = 0.6;
/// A file that is further off, or that nothing leads to, counts as this far.
const MAX_DISTANCE: i32 = 4;
const MAX_CHAIN_FILES: usize = 5;
/// How many chains of each length are followed further.
const MAX_OPEN_CHAINS: usize = 24;
const MAX_ENTRY_POINTS: usize = 2;
const SUPPORT_FACTOR: f64 = 0.3;
const TOOLING_FACTOR: f64 = 0.1;
/// The names of files and folders that support the work and do not do it.
const SUPPORT_NAMES: [&str; 12] = [
    "compat",
    "constants",
    "errors",
    "exceptions",
    "help",
    "helper",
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

/// The first `limit` files to read: the ways in, the files through which work passes from the first
/// of them, and then the weightiest of the others.
pub fn tour(wiki: &Wiki, limit: usize) -> Vec<&Source> {
    let mut files = Vec::from_iter(order(wiki).into_iter().map(|file| file.source));
    files.retain(|source| !only_passes_names_on(source));
    let readable = |path: &RelPath| files.iter().copied().find(|it| it.path == *path);
    let mut candidates = Vec::new();
    for path in ways_in(wiki) {
        // An `index.js` stands for the one file whose names it passes on.
        let used = Vec::from_iter(wiki.graph().uses(path).map(|(used, _)| used));
        candidates.extend(match used[..] {
            [only] => readable(path).or_else(|| readable(only)),
            _ => readable(path),
        });
    }
    if let Some(&first) = candidates.first().or(files.first()) {
        candidates.extend(main_chain(wiki, first, &files));
    }
    candidates.extend(
        files
            .iter()
            .copied()
            .filter(|it| has_logic(it) && !is_support(it)),
    );

    let mut tour: Vec<&Source> = Vec::new();
    for source in candidates {
        if tour.len() < limit && !tour.iter().any(|known| is_variant(source, known)) {
            tour.push(source);
        }
    }
    tour
}

/// False only for a parsed file that defines nothing but values.
pub fn has_logic(source: &Source) -> bool {
    source.outline().is_none() || source.symbols().any(|it| !it.definition.is_value())
}

/// Whether `source` is `known`, or the same for another platform or build, as `poll_linux.go` is of `poll.go`.
fn is_variant<'a>(source: &'a Source, known: &'a Source) -> bool {
    let main_name = |file: &'a Source| main_definitions(file).first().map(|it| &it.qualified);
    source.path == known.path
        || (source.path.folder_str() == known.path.folder_str()
            && main_name(source).is_some()
            && main_name(source) == main_name(known)
            && source.path.stem().starts_with(known.path.stem()))
}

/// The chain of files from `start`, each using the next, that does most. The shortest way to a file skips
/// the layers between, which are often small and yet hold the main loop; a long one passes through them.
fn main_chain<'a>(wiki: &'a Wiki, start: &'a Source, files: &[&'a Source]) -> Vec<&'a Source> {
    let graph = wiki.graph();
    let distances = distances(wiki, vec![&start.path], MAX_CHAIN_FILES as i32);
    let mut worth: FxHashMap<&RelPath, (&Source, i64)> = FxHashMap::default();
    for &source in files {
        if distances.contains_key(&source.path) && !is_support(source) {
            // A file does much if it has many functions and draws on many files. Its users say nothing of that.
            let used = graph.uses(&source.path).count() as f64;
            let functions = source
                .symbols()
                .filter(|it| it.definition.kind.is_callable() && !it.is_test());
            let points = 2 * step(1.0 + used) + step(1.0 + functions.count() as f64) / 2;
            worth.insert(&source.path, (source, points));
        }
    }

    let mut chains = vec![(0, vec![start])];
    let mut best = chains[0].clone();
    for _ in 1..MAX_CHAIN_FILES {
        let mut longer = Vec::new();
        for (points, chain) in &chains {
            let last = &chain[chain.len() - 1].path;
            for (used, _) in graph.uses(last) {
                // An import that leads back up is mostly of a type, and no step of the work.
                if let Some(&(source, own)) = worth.get(used)
                    && distances.get(used) >= distances.get(last)
                    && chain.iter().all(|known| known.path != *used)
                {
                    longer.push((points + own, [&chain[..], &[source]].concat()));
                }
            }
        }
        longer.sort_by_key(|(points, _)| Reverse(*points));
        longer.truncate(MAX_OPEN_CHAINS);
        if let Some(first) = longer.first()
            && first.0 > best.0
        {
            best = first.clone();
        }
        chains = longer;
    }
    best.1
}

/// The files of all components: the ways in first, and then the others by their weight.
pub fn order(wiki: &Wiki) -> Vec<WeightedFile<'_>> {
    let distances = distances(wiki, ways_in(wiki), MAX_DISTANCE);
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

/// The main entry point, the files that the README's examples use, and one more entry point.
fn ways_in(wiki: &Wiki) -> Vec<&RelPath> {
    let about = wiki.about();
    let mut entry_points = Vec::from_iter(&about.entry_points);
    // The libraries of a program's workspace are its parts, and no ways into it.
    if entry_points
        .first()
        .is_some_and(|it| it.kind != EntryKind::Library)
    {
        entry_points.retain(|it| it.kind != EntryKind::Library);
    }
    let paths = entry_points.into_iter().map(|entry| &entry.path);
    let mut paths = paths.take(MAX_ENTRY_POINTS);
    let mut ways_in = Vec::from_iter(paths.next());
    ways_in.extend(about.main_files_in_examples());
    ways_in.extend(paths);
    ways_in
}

/// How many imports lie between each file and the nearest of `starts`, if fewer than `limit`.
fn distances<'a>(
    wiki: &'a Wiki,
    starts: Vec<&'a RelPath>,
    limit: i32,
) -> FxHashMap<&'a RelPath, i32> {
    let mut queue = VecDeque::from_iter(starts.into_iter().map(|path| (path, 0)));
    let mut distances = FxHashMap::default();
    while let Some((path, distance)) = queue.pop_front() {
        if distance < limit && !distances.contains_key(path) {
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
    names.any(|name| SUPPORT_NAMES.contains(&name) || name.ends_with("helpers"))
}

/// An `index.ts` that mostly exports what other files define has nothing to read.
fn only_passes_names_on(source: &Source) -> bool {
    let (Some(language), Some(outline)) = (source.language(), source.outline()) else {
        return false;
    };
    let is_script =
        outline.entry_line.is_some() || outline.references.len() > outline.imports.len() * 2;
    if outline.definitions.is_empty() && !is_script {
        return true;
    }
    if !language.is_folder_module(&source.path) {
        return false;
    }
    let definitions = outline.definitions.iter();
    let functions = definitions.filter(|definition| definition.kind.is_callable());
    functions.count() * 4 <= outline.imports.len()
}
