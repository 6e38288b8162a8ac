//! Which files use which, and which matter most.

mod reach;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

pub use reach::Reach;

use crate::base::RelPath;
use crate::code::{Kind, Visibility};
use crate::model::{Project, Source};

/// The files that one file uses, each with the top-level names that it takes from there.
pub type Uses = BTreeMap<RelPath, BTreeSet<SmolStr>>;

#[derive(Default)]
pub struct Graph {
    uses: FxHashMap<RelPath, Uses>,
    /// By path.
    users: FxHashMap<RelPath, Vec<RelPath>>,
}

impl Graph {
    /// Of what the `chosen` files use.
    pub fn of(project: &Project, chosen: impl Fn(&Source) -> bool) -> Self {
        let files: Vec<&RelPath> = project
            .sources
            .values()
            .filter(|it| it.outline().is_some() && chosen(it))
            .map(|it| &it.path)
            .collect();
        let mut graph = Self::default();
        graph.resolve(project, files);
        graph
    }

    /// Follows edits in place, and returns the files whose weight may have changed.
    pub fn update(&mut self, project: &Project, reach: &Reach) -> Vec<RelPath> {
        let reached: Vec<RelPath> = reach
            .files
            .iter()
            .filter(|it| self.uses.contains_key(*it))
            .cloned()
            .collect();
        let used = |graph: &Self| {
            reached
                .iter()
                .flat_map(|it| graph.uses(it))
                .map(|(it, _)| it.clone())
                .collect()
        };
        let before: BTreeSet<RelPath> = used(self);
        self.resolve(project, reached.iter().collect());
        before.union(&used(self)).chain(&reached).cloned().collect()
    }

    fn resolve(&mut self, project: &Project, files: Vec<&RelPath>) {
        let resolver = project.resolver();
        for (path, uses) in files
            .into_par_iter()
            .map(|path| (path, resolver.uses(path)))
            .collect::<Vec<_>>()
        {
            for used in self.uses.remove(path).unwrap_or_default().into_keys() {
                self.users
                    .entry(used)
                    .or_default()
                    .retain(|user| user != path);
            }
            for used in uses.keys() {
                let users = self.users.entry(used.clone()).or_default();
                users.insert(users.partition_point(|user| user < path), path.clone());
            }
            self.uses.insert(path.clone(), uses);
        }
    }

    pub fn uses(&self, path: &RelPath) -> impl Iterator<Item = (&RelPath, &BTreeSet<SmolStr>)> {
        self.uses.get(path).into_iter().flatten()
    }

    pub fn users(&self, path: &RelPath) -> &[RelPath] {
        self.users.get(path).map_or(&[], Vec::as_slice)
    }

    /// How many files take each name from `path`.
    pub fn name_users(&self, path: &RelPath) -> FxHashMap<&str, usize> {
        let mut counts = FxHashMap::default();
        let names = self
            .users(path)
            .iter()
            .filter_map(|user| self.uses.get(user)?.get(path))
            .flatten();
        names.for_each(|name| *counts.entry(name.as_str()).or_default() += 1);
        counts
    }

    /// A file matters if it offers much, many use it, and it draws on many. Editing a body leaves this alone.
    pub fn weight(&self, source: &Source) -> f64 {
        let definitions = source
            .outline()
            .into_iter()
            .flat_map(|it| &it.definitions)
            .filter(|it| !it.is_test && it.kind != Kind::Extension);
        let offered: f64 = definitions
            .map(|it| {
                if it.visibility == Visibility::Public && !it.is_value() && it.kind != Kind::Field {
                    1.0
                } else {
                    0.25
                }
            })
            .sum();
        let (users, used) = (
            self.users(&source.path).len() as f64,
            self.uses(&source.path).count() as f64,
        );
        ((1.0 + offered) * (1.0 + users) * (1.0 + used).sqrt()).sqrt()
    }
}
