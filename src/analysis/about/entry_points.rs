//! The ways into the project: what its users import, run or serve.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::packages::Package;
use crate::analysis::components::step;
use crate::base::RelPath;
use crate::code::{Kind, Visibility, names};
use crate::graph::Graph;
use crate::manifest::{EntryKind, readme};
use crate::model::{Project, Role, Source, Symbol};

const MAX_ENTRY_POINTS: usize = 6;
/// How many of a package's entry points may be programs that no manifest names.
const MAX_UNDECLARED_PROGRAMS: usize = 3;
/// A package with less than this share of the largest one's weight is a helper.
const MIN_SHARE_OF_LARGEST: f64 = 0.25;
/// One use of a name in the README may be chance.
const MIN_USES_IN_EXAMPLES: usize = 2;

const PROGRAM_FOLDERS: [&str; 2] = ["bin", "cmd"];
/// The programs in these serve the project's developers.
const TOOLING_FOLDERS: [&str; 8] = [
    "evals", "tools", "scripts", "script", "hack", "ci", "contrib", "xtask",
];

#[derive(Clone, Debug)]
pub struct EntryPoint {
    pub kind: EntryKind,
    pub path: RelPath,
}

impl EntryPoint {
    fn new(kind: EntryKind, source: &Source) -> Self {
        let path = source.path.clone();
        Self { kind, path }
    }
}

pub fn find(
    project: &Project,
    graph: &Graph,
    packages: &[Package],
    main: Option<&Package>,
    main_folder: &RelPath,
    readme: &str,
) -> Vec<EntryPoint> {
    let is_main = |package: &Package| main.is_some_and(|main| main.folder == package.folder);
    let weights = packages.iter().map(|package| package.weight);
    let min_weight = weights.fold(0.0, f64::max) * MIN_SHARE_OF_LARGEST;
    let others = packages.iter().filter(|package| !is_main(package));

    let mut firsts = Vec::new();
    let mut rest = Vec::new();
    for package in main.into_iter().chain(others) {
        let mut found = of_package(project, graph, package);
        if is_main(package) && found.is_empty() {
            found.extend(undeclared_library(project, package, main_folder, readme));
        } else if !is_main(package) && package.weight < min_weight {
            // A small server may still be half of the product.
            found.retain(|entry| entry.kind == EntryKind::WebApp && main.is_none());
        }
        let mut found = found.into_iter();
        firsts.extend(found.next());
        rest.extend(found);
    }
    firsts.extend(rest);
    if firsts.is_empty()
        && let Some(module) = folder_module(project, main_folder)
    {
        firsts.push(EntryPoint::new(EntryKind::Library, module));
    }
    if firsts.is_empty() {
        firsts = unimported_programs(project, graph, main_folder);
    }
    firsts.truncate(MAX_ENTRY_POINTS);
    firsts
}

/// Those that its manifests name, and then the programs with the usual names.
fn of_package(project: &Project, graph: &Graph, package: &Package) -> Vec<EntryPoint> {
    let mut found = Vec::new();
    for (_, manifest) in &package.manifests {
        for declared in &manifest.entry_points {
            let existing = declared
                .candidates
                .iter()
                .find_map(|file| project.source(package.folder.join(file)?.as_str()));
            if let Some(source) = existing
                && !is_empty(source)
            {
                found.push(EntryPoint::new(declared.kind.clone(), source));
            }
        }
    }

    let mut programs: Vec<(&Source, EntryKind)> = package
        .files
        .iter()
        .filter_map(|path| project.source(path.as_str()))
        .filter(|source| has_program_name(source) && !is_tooling(source))
        .filter_map(|source| Some((source, program_kind(source)?)))
        .collect();
    programs.sort_by_key(|(source, _)| {
        let depth = source.path.parts().count();
        (depth, Reverse(step(graph.weight(source))))
    });
    for (source, kind) in programs.into_iter().take(MAX_UNDECLARED_PROGRAMS) {
        found.push(EntryPoint::new(kind, source));
    }

    let mut distinct: Vec<EntryPoint> = Vec::new();
    for entry in found {
        if distinct.iter().all(|known| known.path != entry.path) {
            distinct.push(entry);
        }
    }
    distinct.sort_by_key(|entry| {
        let source = project.source(entry.path.as_str());
        entry.kind == EntryKind::Library && source.is_some_and(has_only_values)
    });
    distinct
}

/// An `__init__.py` with a version or a constant is a poorer way in than a command.
fn has_only_values(source: &Source) -> bool {
    source.outline().is_some_and(|outline| {
        let definitions = &outline.definitions;
        outline.imports.is_empty()
            && !definitions.is_empty()
            && definitions.iter().all(|it| it.is_value())
    })
}

/// An `__init__.py` with nothing in it is no way in.
fn is_empty(source: &Source) -> bool {
    source.line_count == 0
}

fn program_kind(source: &Source) -> Option<EntryKind> {
    let language = source.language()?;
    let outline = source.outline()?;
    let mut definitions = outline.definitions.iter();
    if definitions.any(|definition| language.is_web_app(definition)) {
        return Some(EntryKind::WebApp);
    }
    if outline.entry_line.is_some() || language.is_program_file(&source.path) {
        return Some(EntryKind::Program);
    }
    None
}

fn has_program_name(source: &Source) -> bool {
    let language = source.language();
    let mut folders = source.path.folder_str().split('/');
    language.is_some_and(|language| language.has_program_name(&source.path))
        || folders.any(|folder| PROGRAM_FOLDERS.contains(&folder))
}

/// Whether it stands beside the product: among the tools, or in a module such as `example-github`.
pub fn is_tooling(source: &Source) -> bool {
    let mut folders = source.path.folder_str().split('/');
    let top = folders.clone().next().unwrap_or_default();
    let is_sample =
        |word: &str| ["example", "sample", "demo"].contains(&word.trim_end_matches('s'));
    (top.contains('-') && top.split('-').any(is_sample))
        || folders.any(|folder| folder.starts_with('.') || TOOLING_FOLDERS.contains(&folder))
}

/// Go, Java, C# and PHP have no file that a manifest names as the library, and a Python package
/// may be imported by another name than its own.
fn undeclared_library(
    project: &Project,
    package: &Package,
    main_folder: &RelPath,
    readme: &str,
) -> Option<EntryPoint> {
    let own_files: Vec<&Source> = package
        .files
        .iter()
        .filter_map(|path| project.source(path.as_str()))
        .filter(|source| program_kind(source).is_none())
        .collect();
    let module =
        folder_module(project, main_folder).filter(|module| package.files.contains(&module.path));
    let namesake = own_files
        .iter()
        .filter(|source| package.is_named(source.path.stem()))
        .min_by_key(|source| source.path.parts().count());
    let library = module
        .or(namesake.copied())
        .or_else(|| most_used_in_examples(&own_files, readme))?;
    Some(EntryPoint::new(EntryKind::Library, library))
}

/// The `__init__.py` or `index.ts` of a folder.
fn folder_module<'a>(project: &'a Project, folder: &RelPath) -> Option<&'a Source> {
    project.sources_in(folder).find(|source| {
        let language = source.language();
        source.path.folder_str() == folder.as_str()
            && language.is_some_and(|language| language.is_folder_module(&source.path))
            && !is_empty(source)
    })
}

/// The file whose public names, of methods too, the README's examples use most often.
fn most_used_in_examples<'a>(files: &[&'a Source], readme: &str) -> Option<&'a Source> {
    let used_names = readme::names_in_examples(readme);
    let use_count = |source: &Source| {
        let offered: BTreeSet<&str> = source
            .symbols()
            .filter(|symbol| symbol.definition.visibility == Visibility::Public)
            .map(|symbol| symbol.definition.name())
            .collect();
        used_names
            .iter()
            .filter(|name| offered.contains(**name))
            .count()
    };
    let (count, source) = files
        .iter()
        .map(|&source| (use_count(source), source))
        .max_by_key(|(count, _)| *count)?;
    if count < MIN_USES_IN_EXAMPLES {
        return None;
    }
    Some(source)
}

/// The last resort. A module that others import may have a `main` only to try it out.
fn unimported_programs(project: &Project, graph: &Graph, folder: &RelPath) -> Vec<EntryPoint> {
    let mut programs: Vec<&Source> = project
        .sources_in(folder)
        .filter(|source| source.role == Role::Code && !is_tooling(source))
        .filter(|source| graph.users(&source.path).is_empty() && program_kind(source).is_some())
        .collect();
    programs.sort_by_key(|source| Reverse(step(graph.weight(source))));
    programs
        .into_iter()
        .take(MAX_UNDECLARED_PROGRAMS)
        .filter_map(|source| Some(EntryPoint::new(program_kind(source)?, source)))
        .collect()
}

/// The files that define what the README's examples use, most important first.
pub fn files_in_examples(project: &Project, graph: &Graph, readme: &str) -> Vec<RelPath> {
    let mut names = readme::names_in_examples(readme);
    names.sort_unstable();
    names.dedup();

    let mut ranks: BTreeMap<&RelPath, i64> = BTreeMap::new();
    for name in names {
        let mut meant = Vec::from_iter(project.symbols_named(name).filter(|it| is_public_api(*it)));
        // In `c.JSON(…)` a method is meant, and not the type or function that happens to have its name.
        if !meant.is_empty() && is_called_on_value(readme, name, &meant) {
            let methods = project.symbols_named(name).filter(|it| {
                it.source.role == Role::Code && it.definition.kind == Kind::Method && !it.is_test()
            });
            meant.extend(methods);
        }
        let defining_files = meant
            .into_iter()
            .map(|symbol| (step(graph.weight(symbol.source)), &symbol.source.path));
        if let Some((rank, path)) = defining_files.max() {
            ranks.insert(path, rank);
        }
    }
    let mut files: Vec<_> = ranks.into_iter().collect();
    files.sort_by_key(|(_, rank)| Reverse(*rank));
    files.into_iter().map(|(path, _)| path.clone()).collect()
}

/// Whether the README calls `name` after a dot, and never on a module that has one of `definitions`.
fn is_called_on_value(readme: &str, name: &str, definitions: &[Symbol]) -> bool {
    let call = format!(".{name}(");
    let calls = readme.match_indices(&call);
    let receivers = Vec::from_iter(calls.filter_map(|(at, _)| names(&readme[..at]).next_back()));
    let is_module = |receiver: &&str| {
        definitions.iter().any(|it| {
            let namespace = it.source.outline().and_then(|it| it.namespace.as_deref());
            namespace == Some(*receiver) || names(it.source.path.as_str()).any(|it| it == *receiver)
        })
    };
    !receivers.is_empty() && !receivers.iter().any(is_module)
}

fn is_public_api(symbol: Symbol) -> bool {
    let definition = symbol.definition;
    symbol.source.role == Role::Code
        && definition.visibility == Visibility::Public
        && definition.owner().is_empty()
        && (definition.kind.is_type() || definition.kind.is_callable())
        && !definition.is_test
}
