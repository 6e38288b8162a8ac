//! How the project is tested, built, linted and run.

use super::packages::Package;
use crate::base::RelPath;
use crate::manifest::{self, Manifest, Purpose, Tool, shell_word};
use crate::model::{Project, Role};

#[derive(Clone, Debug)]
pub struct Command {
    pub purpose: Purpose,
    /// What to type in `folder`.
    pub line: String,
    pub folder: RelPath,
    /// The file that it comes from.
    pub source: RelPath,
    /// It runs a part of what another command of its folder runs, or the same in another way: `tox`
    /// beside `pytest`.
    pub is_alternative: bool,
}

impl Command {
    /// What to type at the root of the project.
    pub fn line_from_root(&self) -> String {
        if self.folder.is_root() {
            return self.line.clone();
        }
        format!("cd {} && {}", shell_word(self.folder.as_str()), self.line)
    }
}

pub fn find(project: &Project, packages: &[Package], main: Option<&Package>) -> Vec<Command> {
    let is_main = |package: &Package| main.is_some_and(|main| main.folder == package.folder);
    let mut ordered: Vec<&Package> = packages.iter().collect();
    ordered.sort_by_key(|package| (!package.folder.is_root(), !is_main(package)));

    let mut commands: Vec<Command> = Vec::new();
    for package in ordered {
        for command in package_commands(package, packages, is_main(package)) {
            let is_wanted = if command.purpose == Purpose::Test {
                package.folder.is_root() || has_tests(project, &package.folder)
            } else {
                let is_first = commands
                    .iter()
                    .all(|known| known.purpose != command.purpose);
                is_first && (package.folder.is_root() || is_main(package))
            };
            if is_wanted {
                commands.push(command);
            }
        }
    }
    commands.sort_by_key(|command| (command.purpose, command.is_alternative));
    commands
}

/// The commands of one folder, without those that a workspace above it makes needless.
fn package_commands(package: &Package, all: &[Package], is_main: bool) -> Vec<Command> {
    let mut commands: Vec<Command> = Vec::new();
    let mut tested_tools: Vec<Tool> = Vec::new();
    for (path, manifest) in &package.manifests {
        for declared in &manifest.commands {
            let is_repeated = commands.iter().any(|known| known.line == declared.line);
            // The main package's tests may need options that the workspace's command lacks.
            let has_own_options = is_main && declared.line.contains(" --");
            let is_covered = is_run_by_workspace(package, manifest, declared, all);
            if is_repeated || (is_covered && !has_own_options) {
                continue;
            }
            let mut is_alternative = false;
            if declared.purpose == Purpose::Test {
                is_alternative = match manifest.tool {
                    Tool::TaskRunner => !tested_tools.is_empty(),
                    tool => tested_tools.contains(&tool),
                };
                tested_tools.push(manifest.tool);
            }
            let other_source = declared
                .source
                .as_ref()
                .and_then(|file| package.folder.join(file));
            commands.push(Command {
                purpose: declared.purpose,
                line: declared.line.clone(),
                folder: package.folder.clone(),
                source: other_source.unwrap_or_else(|| path.clone()),
                is_alternative,
            });
        }
    }
    commands
}

fn is_run_by_workspace(
    package: &Package,
    manifest: &Manifest,
    command: &manifest::Command,
    all: &[Package],
) -> bool {
    all.iter()
        .filter(|outer| outer.folder != package.folder && package.folder.is_within(&outer.folder))
        .flat_map(|outer| &outer.manifests)
        .filter(|(_, outer)| outer.is_workspace && outer.tool == manifest.tool)
        .flat_map(|(_, outer)| &outer.commands)
        .any(|outer| outer.purpose == command.purpose)
}

fn has_tests(project: &Project, folder: &RelPath) -> bool {
    project.sources_in(folder).any(|source| {
        source.role == Role::Test || source.symbols().any(|symbol| symbol.definition.is_test)
    })
}
