//! Which files use which, and which matter most.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::base::RelPath;
use crate::code::{Uses, Visibility};
use crate::model::{Project, Source, Symbol};

#[derive(Clone, Default)]
pub struct Graph {
    dependencies: FxHashMap<RelPath, Uses>,
    /// The reverse of `dependencies`. Each list is sorted.
    users: FxHashMap<RelPath, Vec<RelPath>>,
}

impl Graph {
    /// The graph of what the `chosen` files use.
    pub fn of(project: &Project, chosen: impl Fn(&Source) -> bool) -> Self {
        let files: Vec<RelPath> = project
            .sources
            .values()
            .filter(|source| source.outline().is_some() && chosen(source))
            .map(|source| source.path.clone())
            .collect();
        let mut graph = Self::default();
        graph.dependencies.reserve(files.len());
        for (path, uses) in files.iter().zip(resolve(project, &files)) {
            for used in uses.keys() {
                let users = graph.users.entry(used.clone()).or_default();
                users.push(path.clone());
            }
            graph.dependencies.insert(path.clone(), uses);
        }
        project.save_uses();
        graph
    }

    /// Takes in what is now at `paths`. Returns the files whose weight may have changed.
    pub fn update(
        &mut self,
        project: &Project,
        paths: &[RelPath],
        chosen: impl Fn(&Source) -> bool,
    ) -> BTreeSet<RelPath> {
        let mut touched: BTreeSet<RelPath> = paths.iter().cloned().collect();
        let is_chosen = |path: &&RelPath| {
            let source = project.source(path.as_str());
            source.is_some_and(|source| source.outline().is_some() && chosen(source))
        };
        let files: Vec<RelPath> = touched.iter().filter(is_chosen).cloned().collect();
        let mut resolved = resolve(project, &files);
        for path in touched.clone() {
            let new = files.binary_search(&path).ok();
            let new = new.map(|position| std::mem::take(&mut resolved[position]));
            self.replace(path, new, &mut touched);
        }
        touched
    }

    fn replace(&mut self, path: RelPath, new: Option<Uses>, touched: &mut BTreeSet<RelPath>) {
        let old = self.dependencies.remove(&path);
        if old.is_some() != new.is_some() {
            touched.extend(self.users(&path).iter().cloned());
        }
        let old = old.unwrap_or_default();
        let is_kept = |used: &RelPath| new.as_ref().is_some_and(|new| new.contains_key(used));
        for used in old.keys().filter(|used| !is_kept(used)) {
            if let Some(users) = self.users.get_mut(used) {
                users.retain(|user| *user != path);
            }
            touched.insert(used.clone());
        }
        let Some(new) = new else { return };
        for used in new.keys().filter(|used| !old.contains_key(*used)) {
            let users = self.users.entry(used.clone()).or_default();
            users.insert(users.partition_point(|user| *user < path), path.clone());
            touched.insert(used.clone());
        }
        self.dependencies.insert(path, new);
    }

    /// The files that `path` uses, each with the names that it takes from there.
    pub fn uses(&self, path: &RelPath) -> impl Iterator<Item = (&RelPath, &BTreeSet<SmolStr>)> {
        self.dependencies.get(path).into_iter().flatten()
    }

    /// The files that use `path`, sorted.
    pub fn users(&self, path: &RelPath) -> &[RelPath] {
        self.users.get(path).map_or(&[], Vec::as_slice)
    }

    /// Whether `file` imports a public definition, or its type, and offers it to others.
    pub fn passes_on(&self, file: &Source, symbol: Symbol) -> bool {
        let definition = symbol.definition;
        let name = definition.qualified.split('.').next().unwrap_or_default();
        let taken = self.names_used(&file.path, &symbol.source.path);
        let (Some(taken), Some(outline)) = (taken, file.outline()) else {
            return false;
        };
        let mut exports = outline.imports.iter().filter(|import| import.is_reexport);
        definition.visibility == Visibility::Public
            && exports.any(|import| {
                let is_named = import.name.as_deref() == Some(name) && taken.contains(name);
                let module = import.module.rsplit(['/', '.', ':']).next();
                is_named || (import.is_wildcard() && module == Some(symbol.source.path.stem()))
            })
    }

    /// The names that `user` takes from `used`. `None` if it does not use that file.
    pub fn names_used(&self, user: &RelPath, used: &RelPath) -> Option<&BTreeSet<SmolStr>> {
        self.dependencies.get(user)?.get(used)
    }

    /// How many files take each name from `path`.
    pub fn name_users(&self, path: &RelPath) -> FxHashMap<&str, usize> {
        let mut counts = FxHashMap::default();
        for user in self.users(path) {
            for name in self.names_used(user, path).into_iter().flatten() {
                *counts.entry(name.as_str()).or_default() += 1;
            }
        }
        counts
    }

    /// A file matters if it offers much, many use it, and it draws on many. Editing a body leaves this alone.
    pub fn weight(&self, source: &Source) -> f64 {
        let offered = source.outline().map_or(0.0, |outline| outline.api_weight);
        let users = self.users(&source.path).len() as f64;
        // Generated and vendored files are not in the graph, and add no weight.
        let used = self.uses(&source.path);
        let used = used.filter(|(path, _)| self.dependencies.contains_key(*path));
        let used = used.count() as f64;
        ((1.0 + offered) * (1.0 + users) * (1.0 + used).sqrt()).sqrt()
    }
}

fn resolve(project: &Project, files: &[RelPath]) -> Vec<Uses> {
    let resolver = project.resolver();
    files.par_iter().map(|path| resolver.uses(path)).collect()
}
