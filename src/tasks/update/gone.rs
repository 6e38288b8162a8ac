//! What a statement names and the project has lost, where its citation does not show that: it may cite
//! a commit or other code, or have been confirmed too readily.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::deprecations::bare_name;
use super::mentions::is_compound;
use super::past::{Past, Since};
use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::base::text::{count_whole, pattern};
use crate::model::{PageFile, Project, Role};
use crate::page::Statement;

static TELLS_OF_LOSS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)\b(no longer|formerly|previously|(was|were|been) (removed|renamed|replaced|moved))\b",
    )
});

/// The files and definitions that were there when the wiki was begun, and are not now.
pub struct Losses<'p> {
    paths: Vec<&'p RelPath>,
    names: BTreeSet<&'p str>,
    since: &'p Since,
    /// Whether each path or name that was asked about is lost, since finding out reads many files.
    verdicts: FxHashMap<String, bool>,
}

pub struct Gone<'a> {
    pub name: &'a str,
    pub statement: &'a Statement,
}

impl<'p> Losses<'p> {
    pub fn of(project: &Project, since: &'p Since, past: &'p Past) -> Self {
        let qualified = past.definitions.values().flatten();
        let mut names = BTreeSet::from_iter(qualified.filter_map(|it| it.rsplit('.').next()));
        names.retain(|name| is_compound(name) && project.symbols_named(name).next().is_none());
        let paths = Vec::from_iter(since.paths.iter().filter(|path| !project.exists(path)));
        Self {
            paths,
            names,
            since,
            verdicts: FxHashMap::default(),
        }
    }

    /// A stale statement is left to its refresh.
    pub fn on_page<'a>(&mut self, wiki: &Wiki, file: &'a PageFile) -> Vec<Gone<'a>> {
        let mut found = Vec::new();
        for checked in wiki.check(file).iter().filter(|it| !it.status.is_stale()) {
            let statement = &file.page.statements[checked.statement];
            let mut code_spans = statement.words.split('`').skip(1).step_by(2);
            if let Some(name) = code_spans.find(|code| self.has(&wiki.project, code))
                && !statement.is_history()
                && !TELLS_OF_LOSS.is_match(&statement.words)
            {
                found.push(Gone { name, statement });
            }
        }
        found
    }

    fn has(&mut self, project: &Project, code: &str) -> bool {
        if let Some(&is_lost) = self.verdicts.get(code) {
            return is_lost;
        }
        let is_lost = self.is_lost(project, code);
        self.verdicts.insert(code.to_owned(), is_lost);
        is_lost
    }

    fn is_lost(&self, project: &Project, code: &str) -> bool {
        let is_named = |path: &RelPath| {
            let folder = path.as_str().strip_suffix(code);
            folder.is_some_and(|it| it.is_empty() || it.ends_with('/'))
        };
        if self.paths.iter().any(|path| is_named(path)) {
            return !project.sources.values().any(|it| is_named(&it.path));
        }
        let Some(name) = bare_name(code).filter(|name| self.names.contains(name)) else {
            return false;
        };
        // It may live on as a parameter or a key, or come from a library now.
        let sources = self
            .since
            .paths
            .iter()
            .filter_map(|it| project.source(it.as_str()));
        let mut texts = sources
            .filter(|it| it.role == Role::Code)
            .filter_map(|it| project.text(it));
        !texts.any(|text| count_whole(&text, name) > 0)
    }
}
