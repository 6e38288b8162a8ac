//! What the project is, by its manifests and its README.

use std::collections::BTreeMap;

use super::Components;
use crate::base::RelPath;
use crate::base::text::{clip, first_sentence, one_line};
use crate::manifest::{self, Manifest};
use crate::model::{Project, Role};

#[derive(Default)]
pub struct About {
    pub name: Option<String>,
    pub version: Option<String>,
    pub description: Option<String>,
    /// The README's opening, and its path.
    pub readme: Option<(RelPath, Vec<String>)>,
    pub languages: Vec<&'static str>,
    pub commands: Vec<(&'static str, String)>,
    /// What each is, and its file.
    pub entries: Vec<(String, RelPath)>,
    pub dependencies: Vec<String>,
    pub main_folder: RelPath,
}

impl About {
    pub fn of(project: &Project, components: &Components) -> Self {
        let main_folder = components.main_folder();
        let mut about = Self {
            languages: if components.by_folder.is_empty() {
                Vec::new()
            } else {
                languages(project)
            },
            main_folder: main_folder.clone(),
            ..Self::default()
        };
        for folder in std::iter::once(main_folder.clone()).chain(main_folder.ancestors()) {
            let mut files: Vec<_> = project
                .sources_in(&folder)
                .filter(|it| it.path.folder_str() == folder.as_str())
                .filter_map(|it| Some((Manifest::rank(it.path.name())?, it)))
                .collect();
            files.sort_by_key(|(rank, _)| *rank);
            // A workspace's own commands serve all its packages, unless a package needs more.
            let inner_commands = std::mem::take(&mut about.commands);
            for (_, source) in files {
                let beside =
                    |name: &str| folder.join(name).is_some_and(|path| project.exists(&path));
                project
                    .text(source)
                    .and_then(|text| Manifest::read(source.path.name(), &text, &beside))
                    .into_iter()
                    .for_each(|it| about.add(project, &folder, it));
            }
            for (purpose, inner) in inner_commands {
                match about
                    .commands
                    .iter_mut()
                    .find(|(known, _)| *known == purpose)
                {
                    Some((_, outer)) if inner.contains(&format!("&& {outer} ")) => *outer = inner,
                    Some(_) => {}
                    None => about.commands.push((purpose, inner)),
                }
            }
            let readme = [
                "README.md",
                "README.rst",
                "Readme.md",
                "readme.md",
                "README",
            ]
            .iter()
            .find_map(|name| project.source(folder.child(name).as_str()));
            let summary = readme
                .and_then(|it| Some((it.path.clone(), manifest::summary(&project.text(it)?))))
                .filter(|(_, text)| !text.is_empty());
            about.readme = summary.or(about.readme.take());
        }
        about
            .commands
            .sort_by_key(|(purpose, _)| *purpose != "Test");
        let mains = components
            .ranked()
            .into_iter()
            .flat_map(|it| &it.files)
            .filter_map(|(path, _)| project.source(path.as_str()));
        let mains = mains.filter(|it| {
            it.outline()
                .is_some_and(|outline| outline.entry_line.is_some())
                && it.path.is_within(&main_folder)
                && !it
                    .path
                    .parts()
                    .any(|part| part == "tools" || part == "scripts")
        });
        mains
            .take(3)
            .for_each(|it| about.add_entry("program".into(), it.path.clone()));
        let opening = about
            .readme
            .as_ref()
            .and_then(|(_, text)| text.first().cloned());
        about.description = about
            .description
            .or(opening)
            .map(|it| clip(&first_sentence(&it), 160));
        about
    }

    fn add(&mut self, project: &Project, folder: &RelPath, manifest: Manifest) {
        if self.name.is_none() {
            (self.name, self.version) = (
                manifest.name.map(|it| clip(&one_line(&it), 60)),
                manifest.version.map(|it| clip(&one_line(&it), 20)),
            );
            (self.description, self.dependencies) = (
                manifest.description.filter(|it| !it.trim().is_empty()),
                manifest.dependencies,
            );
        }
        for (purpose, command) in manifest.commands {
            if self.commands.iter().all(|(known, _)| *known != purpose) {
                self.commands.push((
                    purpose,
                    if folder.is_root() {
                        command
                    } else {
                        format!("cd {folder} && {command}")
                    },
                ));
            }
        }
        for (what, files) in manifest.entries {
            let found = files
                .iter()
                .filter_map(|file| folder.join(file))
                .find(|path| project.sources.contains_key(path));
            found
                .into_iter()
                .for_each(|path| self.add_entry(what.clone(), path));
        }
    }

    fn add_entry(&mut self, what: String, path: RelPath) {
        if self.entries.len() < 6 && self.entries.iter().all(|(_, known)| *known != path) {
            self.entries.push((what, path));
        }
    }
}

/// Those of at least a tenth of the files, commonest first.
fn languages(project: &Project) -> Vec<&'static str> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    project
        .sources
        .values()
        .filter(|it| it.role == Role::Code)
        .filter_map(|it| it.language())
        .for_each(|it| *counts.entry(it.name()).or_default() += 1);
    let total: usize = counts.values().sum();
    let mut common: Vec<_> = counts
        .into_iter()
        .filter(|(_, count)| count * 10 >= total)
        .collect();
    common.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    common.into_iter().map(|(name, _)| name).collect()
}
