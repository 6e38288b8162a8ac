//! What the project is, by its manifests and its README.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Components;
use crate::base::RelPath;
use crate::base::text::{clip, first_sentence, one_line};
use crate::manifest::{self, Command, EntryPoint, Manifest};
use crate::model::{Project, Role, Source};

const README_NAMES: [&str; 5] = [
    "README.md",
    "README.rst",
    "Readme.md",
    "readme.md",
    "README",
];
const MAX_ENTRY_POINTS: usize = 6;
/// How many of the entry points may be files with a `main`, which no manifest names.
const MAX_PROGRAMS: usize = 3;

#[derive(Default)]
pub struct About {
    pub name: Option<String>,
    pub version: Option<String>,
    pub description: Option<String>,
    /// The README's path, and its opening paragraphs.
    pub readme: Option<(RelPath, Vec<String>)>,
    pub languages: Vec<&'static str>,
    /// Each command after its purpose: `("Test", "cargo test")`.
    pub commands: Vec<(&'static str, String)>,
    /// The entry points: what each is, and its file.
    pub entries: Vec<(String, RelPath)>,
    pub dependencies: Vec<String>,
    pub main_folder: RelPath,
}

impl About {
    pub fn of(project: &Project, components: &Components) -> Self {
        let main_folder = components.main_folder();
        let mut about = Self {
            main_folder: main_folder.clone(),
            ..Self::default()
        };
        if !components.by_folder.is_empty() {
            about.languages = main_languages(project);
        }

        about.add_folder(project, &main_folder);
        for folder in main_folder.ancestors() {
            about.add_folder(project, &folder);
        }
        about
            .commands
            .sort_by_key(|(purpose, _)| *purpose != "Test");

        let programs = components
            .ranked()
            .into_iter()
            .flat_map(|component| &component.files)
            .filter_map(|(path, _)| project.source(path.as_str()))
            .filter(|source| is_program(source) && source.path.is_within(&main_folder));
        for program in programs.take(MAX_PROGRAMS) {
            about.add_entry_point("program".into(), program.path.clone());
        }

        if about.description.is_none()
            && let Some((_, paragraphs)) = &about.readme
        {
            about.description = paragraphs.first().cloned();
        }
        about.description = about
            .description
            .map(|text| clip(&first_sentence(&text), 160));
        about
    }

    /// Folders are added from the main one outwards. The innermost name wins, and the outermost README.
    fn add_folder(&mut self, project: &Project, folder: &RelPath) {
        let inner_commands = std::mem::take(&mut self.commands);
        for manifest in manifests_in(project, folder) {
            self.add_manifest(project, folder, manifest);
        }
        // A workspace's command serves all its packages, unless a package runs it with more arguments.
        for (purpose, inner) in inner_commands {
            match self
                .commands
                .iter_mut()
                .find(|(known, _)| *known == purpose)
            {
                Some((_, outer)) if inner.contains(&format!("&& {outer} ")) => *outer = inner,
                Some(_) => {}
                None => self.commands.push((purpose, inner)),
            }
        }
        if let Some(readme) = readme_in(project, folder) {
            self.readme = Some(readme);
        }
    }

    fn add_manifest(&mut self, project: &Project, folder: &RelPath, manifest: Manifest) {
        if self.name.is_none() {
            self.name = manifest.name.map(|name| clip(&one_line(&name), 60));
            self.version = manifest
                .version
                .map(|version| clip(&one_line(&version), 20));
            self.description = manifest.description.filter(|text| !text.trim().is_empty());
            self.dependencies = manifest.dependencies;
        }
        for Command { purpose, line } in manifest.commands {
            if self.commands.iter().any(|(known, _)| *known == purpose) {
                continue;
            }
            let command = if folder.is_root() {
                line
            } else {
                format!("cd {folder} && {line}")
            };
            self.commands.push((purpose, command));
        }
        for EntryPoint { label, candidates } in manifest.entry_points {
            let existing = candidates
                .iter()
                .filter_map(|file| folder.join(file))
                .find(|path| project.sources.contains_key(path));
            if let Some(path) = existing {
                self.add_entry_point(label, path);
            }
        }
    }

    fn add_entry_point(&mut self, label: String, path: RelPath) {
        let is_new = self.entries.iter().all(|(_, known)| *known != path);
        if is_new && self.entries.len() < MAX_ENTRY_POINTS {
            self.entries.push((label, path));
        }
    }
}

/// The manifests directly in `folder`, in order of precedence.
fn manifests_in(project: &Project, folder: &RelPath) -> Vec<Manifest> {
    let mut ranked: Vec<_> = project
        .sources_in(folder)
        .filter(|source| source.path.folder_str() == folder.as_str())
        .filter_map(|source| Some((Manifest::rank(source.path.name())?, source)))
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    let has_sibling = |name: &str| folder.join(name).is_some_and(|path| project.exists(&path));
    ranked
        .into_iter()
        .filter_map(|(_, source)| {
            Manifest::read(source.path.name(), &project.text(source)?, &has_sibling)
        })
        .collect()
}

fn readme_in(project: &Project, folder: &RelPath) -> Option<(RelPath, Vec<String>)> {
    let readme = README_NAMES
        .iter()
        .find_map(|name| project.source(folder.child(name).as_str()))?;
    let paragraphs = manifest::summary(&project.text(readme)?);
    if paragraphs.is_empty() {
        return None;
    }
    Some((readme.path.clone(), paragraphs))
}

fn is_program(source: &Source) -> bool {
    let has_main = source
        .outline()
        .is_some_and(|outline| outline.entry_line.is_some());
    has_main
        && !source
            .path
            .parts()
            .any(|part| part == "tools" || part == "scripts")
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
