//! What the project is, by its manifests and its README. Where they do not tell, nothing is guessed.

mod commands;
mod entry_points;
mod packages;
mod test_runs;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::BTreeMap;

pub use commands::Command;
pub use entry_points::{EntryPoint, is_tooling};
use packages::Package;

use super::Components;
use crate::base::RelPath;
use crate::base::text::{clip, first_sentence, has_words, one_line};
use crate::graph::Graph;
use crate::manifest::readme::{self, Title};
use crate::manifest::{Manifest, Purpose};
use crate::model::{Project, Role, Source};

const README_NAMES: [&str; 8] = [
    "README.md",
    "README.rst",
    "Readme.md",
    "readme.md",
    "README.markdown",
    "README.txt",
    "README",
    ".github/README.md",
];

const MAX_FILES_FROM_EXAMPLES: usize = 3;

#[derive(Default)]
pub struct About {
    pub name: Option<String>,
    pub version: Option<String>,
    pub description: Option<String>,
    pub readme: Option<RelPath>,
    /// The README's opening sentences.
    pub readme_summary: Vec<String>,
    pub languages: Vec<&'static str>,
    /// Every test command, the usual ones first, and then one command for each other purpose.
    pub commands: Vec<Command>,
    /// The first of each main package, and then the others.
    pub entry_points: Vec<EntryPoint>,
    /// The files that define what the README's examples use, most important first.
    pub files_in_examples: Vec<RelPath>,
    pub dependencies: Vec<String>,
    pub main_folder: RelPath,
}

impl About {
    pub fn of(project: &Project, graph: &Graph, components: &Components) -> Self {
        let packages = packages::find(project, components);
        let main_folder = components.main_folder();
        // The root's README is often a link to that of the main package, and links are not read.
        let outermost_readme = std::iter::once(main_folder.clone())
            .chain(main_folder.ancestors())
            .filter_map(|folder| readme_in(project, &folder))
            .last();
        let title = outermost_readme.and_then(|source| readme::title(&project.text(source)?));
        let main = main_package(&packages, title.as_ref());
        let readme_source = outermost_readme.or_else(|| readme_in(project, &main?.folder));
        let readme = readme_source
            .and_then(|source| project.text(source))
            .unwrap_or_default();

        let mut about = Self {
            readme: readme_source.map(|source| source.path.clone()),
            readme_summary: readme::summary(&readme),
            commands: commands::find(project, &packages, main),
            files_in_examples: entry_points::files_in_examples(project, graph, &readme),
            main_folder,
            ..Self::default()
        };
        if !components.by_folder.is_empty() {
            about.languages = main_languages(project);
        }
        about.describe(&packages, main, title);
        about.entry_points =
            entry_points::find(project, graph, &packages, main, &about.main_folder, &readme);
        about
    }

    pub fn test_commands(&self) -> impl Iterator<Item = &Command> {
        let commands = self.commands.iter();
        commands.filter(|command| command.purpose == Purpose::Test)
    }

    /// The main files that the README's examples use.
    pub fn main_files_in_examples(&self) -> &[RelPath] {
        let count = self.files_in_examples.len().min(MAX_FILES_FROM_EXAMPLES);
        &self.files_in_examples[..count]
    }

    /// Takes the name and the purpose from the main package, or else from the README or the workspace.
    fn describe(&mut self, packages: &[Package], main: Option<&Package>, title: Option<Title>) {
        let own = main.and_then(Package::named_manifest);
        let root = packages.iter().find(|package| package.folder.is_root());
        let workspace = root.and_then(Package::named_manifest);
        let name_of = |manifest: Option<&Manifest>| manifest?.name.clone();
        let description_of = |manifest: Option<&Manifest>| manifest?.description.clone();

        // A vault's README is one note among many, and its title is not the project's.
        let has_code = !self.languages.is_empty();
        let title_name = match &title {
            Some(title) if has_code => Some(title.name.clone()),
            _ => None,
        };
        let name = name_of(own).or(title_name).or(name_of(workspace));
        self.name = name.map(|name| clip(&one_line(&name), 60));

        let descriptions = [
            description_of(own),
            title.and_then(|title| title.tagline),
            self.readme_summary.first().cloned(),
            description_of(workspace),
        ];
        let mut descriptions = descriptions.into_iter().flatten();
        let description = descriptions.find(|text| has_words(text));
        self.description = description.map(|text| clip(&opening_sentence(&text), 160));

        if let Some(manifest) = own {
            let version = manifest.version.as_deref();
            self.version = version.map(|version| clip(&one_line(version), 20));
            self.dependencies = manifest.dependencies.clone();
        }
    }
}

/// The package that the project is: the one at the root, or the one that the README, the
/// workspace or the other packages are named after, or the one with most of the code. A monorepo may have none.
fn main_package<'a>(packages: &'a [Package], title: Option<&Title>) -> Option<&'a Package> {
    let root = packages.iter().find(|package| package.folder.is_root());
    let workspace = root.and_then(Package::named_manifest);
    if workspace.is_some_and(|manifest| !(manifest.is_workspace && manifest.is_private)) {
        return root;
    }

    let mut published = packages.iter().filter(|package| package.is_published());
    let project_names = [
        title.and_then(|title| title.name.split(' ').next()),
        workspace.and_then(|manifest| manifest.name.as_deref()),
    ];
    let is_namesake = |package: &&Package| {
        let mut names = project_names.iter().flatten();
        names.any(|name| package.is_named(name)) || package.heads_family(packages)
    };
    if let Some(namesake) = published.clone().find(is_namesake) {
        return Some(namesake);
    }

    let total: f64 = packages.iter().map(|package| package.weight).sum();
    let largest = published.next()?;
    // A package that does not describe itself, such as `app`, says less than the title does.
    let description = largest.named_manifest()?.description.as_deref();
    let says_enough = title.is_none() || description.is_some_and(has_words);
    if says_enough && largest.weight * 3.0 >= total * 2.0 {
        return Some(largest);
    }
    None
}

/// Unlike in prose, "etc." is nearly always the end of a package's description.
fn opening_sentence(description: &str) -> String {
    let sentence = first_sentence(description);
    match sentence.split_once(" etc. ") {
        Some((start, rest)) if rest.starts_with(char::is_uppercase) => format!("{start} etc."),
        _ => sentence,
    }
}

pub fn readme_in<'a>(project: &'a Project, folder: &RelPath) -> Option<&'a Source> {
    README_NAMES
        .iter()
        .find_map(|name| project.source(folder.join(name)?.as_str()))
}

/// The languages of at least a tenth of the files, commonest first.
fn main_languages(project: &Project) -> Vec<&'static str> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for source in project.sources.values() {
        if source.role == Role::Code
            && let Some(language) = source.language()
        {
            *counts.entry(language.name()).or_default() += 1;
        }
    }
    let total: usize = counts.values().sum();
    let mut common: Vec<_> = counts
        .into_iter()
        .filter(|(_, count)| count * 10 >= total)
        .collect();
    common.sort_by_key(|(_, count)| Reverse(*count));
    common.into_iter().map(|(name, _)| name).collect()
}
