//! The commands that run some test files.

use std::cmp::Reverse;

use super::packages::ProjectFolder;
use super::{About, Command};
use crate::base::RelPath;
use crate::manifest::Runner;
use crate::model::{Project, Symbol};

pub struct TestRun {
    /// What to type at the root of the project.
    pub line: String,
    /// False if it runs the other tests too.
    pub is_narrowed: bool,
    /// The same for only the likeliest tests, where `line` runs whole packages.
    pub first: Option<String>,
}

/// The files that one command runs.
struct Group<'a> {
    command: &'a Command,
    runner: Option<Runner>,
    files: Vec<&'a str>,
}

impl About {
    /// One for each suite that the files belong to. A file that no known command runs is in none.
    pub fn test_runs(
        &self,
        project: &Project,
        files: &[&RelPath],
        likeliest: &[Symbol],
    ) -> Vec<TestRun> {
        let mut groups: Vec<Group> = Vec::new();
        for file in files {
            let Some(command) = self.command_for(file) else {
                continue;
            };
            let inside = file.below(&command.folder).unwrap_or(file.as_str());
            match groups
                .iter_mut()
                .find(|group| std::ptr::eq(group.command, command))
            {
                Some(group) => group.files.push(inside),
                None => groups.push(Group {
                    command,
                    runner: Runner::of(&command.line, file.extension()),
                    files: vec![inside],
                }),
            }
        }
        groups
            .iter()
            .map(|group| group.run(project, likeliest))
            .collect()
    }

    /// The nearest command that knows the file's language, or else one that may run anything.
    fn command_for(&self, file: &RelPath) -> Option<&Command> {
        let around = self
            .test_commands()
            .filter(|command| file.is_within(&command.folder));
        let can_run = |command: &Command| Runner::of(&command.line, file.extension()).is_some();
        around
            .filter(|command| can_run(command) || !Runner::is_known(&command.line))
            .min_by_key(|command| (!can_run(command), Reverse(command.folder.parts().count())))
    }
}

impl Group<'_> {
    fn run(&self, project: &Project, likeliest: &[Symbol]) -> TestRun {
        let folder = ProjectFolder {
            project,
            path: &self.command.folder,
        };
        let narrowed = self
            .runner
            .and_then(|runner| runner.narrow(&self.command.line, &self.files, &folder));
        let is_narrowed = narrowed.is_some();
        let command = Command {
            line: narrowed.unwrap_or_else(|| self.command.line.clone()),
            ..self.command.clone()
        };
        let line = command.line_from_root();
        let is_own = |test: &&Symbol| {
            let path = &test.source.path;
            let inside = path.below(&command.folder).unwrap_or(path.as_str());
            self.files.contains(&inside)
        };
        let own = likeliest.iter().filter(is_own);
        let names: Vec<&str> = own.map(|test| test.definition.name()).collect();
        let choice = self.runner.and_then(|runner| runner.choose_tests(&names));
        TestRun {
            first: choice.map(|options| format!("{line} {options}")),
            line,
            is_narrowed,
        }
    }
}
