//! What can be said with no history: only that a thing is not there, where it can hardly be an example.

use super::paths::readings;
use super::{Judge, Removal};
use crate::base::RelPath;
use crate::drift::mentions::{Kind, Name};
use crate::drift::vocabulary;
use crate::drift::{Doc, Fate};
use crate::manifest::tasks::Runner;

const PLACEHOLDERS: &[&str] = &[
    "bar", "baz", "custom", "example", "file", "foo", "my", "name", "new", "path", "sample",
    "some", "xxx", "your",
];

impl Judge<'_> {
    pub(super) fn guess(&self, doc: Doc, name: &Name) -> Option<Removal> {
        let (source, twin) = match name.kind {
            Kind::Path | Kind::Link => self.missing_file(doc, name)?,
            Kind::Task {
                runner,
                is_explicit: true,
            } => (self.missing_task(doc, runner, &name.text)?, None),
            _ => return None,
        };
        // A whole history, however short, shows that the thing never was. A twin shows a slip all the same.
        let has_history = self.change.base.is_some() && !self.caches.past.is_shallow();
        if is_placeholder(&name.text) || (has_history && twin.is_none()) {
            return None;
        }
        Some(Removal::guessed(source, Fate::Missing(twin)))
    }

    /// A file that its folder lacks, with the one other file of its name.
    fn missing_file(&self, doc: Doc, name: &Name) -> Option<(RelPath, Option<RelPath>)> {
        let is_link = name.kind == Kind::Link && !name.text.starts_with('/');
        let is_about_repository = doc.is_for_contributors() && !name.is_in_block;
        let is_in_readme = doc.is_readme();
        if !is_link && !(name.text.contains('/') && (is_about_repository || is_in_readme)) {
            return None;
        }
        let readings = readings(doc, name);
        if readings.iter().any(|path| self.may_be_there(path)) {
            return None;
        }
        let path = readings
            .into_iter()
            .find(|path| self.project.exists(&path.folder()))?;
        let folder = path.folder();
        let mut beside = self.project.sources_in(&folder);
        let is_usual = beside.any(|source| source.path.extension() == path.extension());
        if path.extension().is_empty() || !is_usual || (!is_link && self.has_ending(&name.text)) {
            return None;
        }
        let top = path.parts().next();
        let same_name = self.files_by_part(path.name());
        let twin = match same_name {
            [twin] if twin.parts().next() == top => Some(twin.clone()),
            _ => None,
        };
        (is_link || is_about_repository || twin.is_some()).then_some((path, twin))
    }

    fn may_be_there(&self, path: &RelPath) -> bool {
        self.is_there(path)
            || self.caches.past.is_ignored(path)
            || self.project.history.is_not_checked_out(path)
    }

    /// The file that would define a task, if none does.
    fn missing_task(&self, doc: Doc, runner: Runner, task: &str) -> Option<RelPath> {
        if !doc.is_for_contributors() {
            return None;
        }
        let sources = self.project.sources.values();
        let files = Vec::from_iter(
            sources.filter(|source| Runner::of_file(source.path.name()) == Some(runner)),
        );
        for file in &files {
            let text = self.project.text(file)?;
            let includes_more = text
                .lines()
                .any(|line| line.trim_start_matches('-').starts_with("include "));
            let is_defined = runner.tasks(&text)?.iter().any(|name| name == task);
            if is_defined || includes_more || runner.may_run(&text, task) {
                return None;
            }
        }
        Some(files.first()?.path.clone())
    }
}

fn is_placeholder(text: &str) -> bool {
    let mut parts = vocabulary::words(text).flat_map(crate::base::words::parts);
    parts.any(|part| PLACEHOLDERS.contains(&part.to_ascii_lowercase().as_str()))
}
