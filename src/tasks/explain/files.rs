//! Ranks the files that an explanation should look at.

use rustc_hash::FxHashMap;

use crate::analysis::{Component, Wiki};
use crate::base::RelPath;
use crate::model::Source;

const MAX_CENTRAL_FILES: usize = 12;
/// How many imports deep the traffic from tests is followed.
const TRAFFIC_HOPS: usize = 3;
/// The share of a file's traffic that passes to the files that it uses.
const TRAFFIC_DECAY: f64 = 0.7;
/// The factor for a file that defines something which the README's examples call.
const README_BOOST: f64 = 30.0;

#[derive(Clone, Copy)]
pub struct WeightedFile<'a> {
    pub source: &'a Source,
    pub weight: f64,
}

/// The files of all components, the most important first.
pub fn of_project(wiki: &Wiki) -> Vec<&Source> {
    let components = wiki.components().by_folder.values();
    by_weight(wiki, components.flat_map(|component| &component.files))
}

/// The most important first.
pub fn of_component<'a>(wiki: &'a Wiki, component: &'a Component) -> Vec<&'a Source> {
    by_weight(wiki, component.files.iter())
}

fn by_weight<'a>(
    wiki: &'a Wiki,
    files: impl Iterator<Item = &'a (RelPath, f64)>,
) -> Vec<&'a Source> {
    let mut files: Vec<_> = files.collect();
    files.sort_by(|(_, left), (_, right)| right.total_cmp(left));
    files
        .into_iter()
        .filter_map(|(path, _)| wiki.project.source(path.as_str()))
        .collect()
}

pub fn with_graph_weights<'a>(wiki: &Wiki, sources: &[&'a Source]) -> Vec<WeightedFile<'a>> {
    sources
        .iter()
        .map(|&source| WeightedFile {
            source,
            weight: wiki.graph().weight(source),
        })
        .collect()
}

/// The files that work flows through: those that tests and the README call, and those that they
/// use in turn. They need not be the ones that most files import.
pub fn central(wiki: &Wiki) -> Vec<WeightedFile<'_>> {
    let sources = of_project(wiki);
    let traffic = test_traffic(wiki, &sources);
    let in_readme = &wiki.about().files_in_examples;

    let mut files = Vec::new();
    for source in sources {
        let traffic = traffic.get(&source.path).unwrap_or(&0.0);
        let mut weight = wiki.graph().weight(source).sqrt() * (1.0 + traffic);
        if in_readme.contains(&source.path) {
            weight *= README_BOOST;
        }
        files.push(WeightedFile { source, weight });
    }
    files.sort_by(|left, right| right.weight.total_cmp(&left.weight));
    files.truncate(MAX_CENTRAL_FILES);
    files
}

/// For each file, how many tests use it; or a share of its busiest user's traffic, if that is more.
fn test_traffic<'a>(wiki: &Wiki, sources: &[&'a Source]) -> FxHashMap<&'a RelPath, f64> {
    let mut traffic = FxHashMap::default();
    for source in sources {
        let tests = wiki.test_graph().users(&source.path);
        traffic.insert(&source.path, tests.len() as f64);
    }
    for _ in 0..TRAFFIC_HOPS {
        let previous = traffic.clone();
        for (path, own) in &mut traffic {
            for user in wiki.graph().users(path) {
                if let Some(theirs) = previous.get(user) {
                    *own = own.max(theirs * TRAFFIC_DECAY);
                }
            }
        }
    }
    traffic
}
