//! The written statements and the lines of docs that a change has made stale. What was so before is lint's to report.

use super::Change;
use crate::base::RelPath;
use crate::drift::{Doc, Drift};
use crate::evidence::CheckedStatement;
use crate::model::PageFile;

pub struct Stale<'a> {
    /// The page, or the file of docs.
    pub path: &'a RelPath,
    pub line: u32,
    /// Those of a statement. For a line of a doc, the reason names all that matters.
    pub words: Option<String>,
    /// What happened to its evidence, in a few words.
    pub reason: String,
}

impl<'a> Change<'a> {
    /// What held at the base, and does not now.
    pub fn stale(self) -> Vec<Stale<'a>> {
        let pages = self.now.project.content_pages();
        let statements = pages.flat_map(|file| self.stale_statements(file));
        statements.chain(self.stale_lines()).collect()
    }

    fn stale_lines(self) -> Vec<Stale<'a>> {
        let project = &self.now.project;
        let Some(base) = &self.diff.base else {
            return Vec::new();
        };
        let stale = |drift: Drift| {
            Some(Stale {
                path: Doc::at(project, &drift.path).ok()?.path(),
                line: drift.line,
                words: None,
                reason: drift.reason(),
            })
        };
        let mut drifts = self.now.drift.since(project, base);
        // A folder that is gone may be the scope's own.
        drifts.retain(|it| it.source.is_within(self.scope) || self.scope.is_within(&it.source));
        drifts.into_iter().filter_map(stale).collect()
    }

    fn stale_statements(self, file: &'a PageFile) -> Vec<Stale<'a>> {
        let mut stale = Vec::new();
        for checked in self.now.check(file).iter() {
            let statement = &file.page.statements[checked.statement];
            if let Some(reason) = checked.staleness()
                && self.is_in_scope(checked)
                && !self.was_stale(&file.path, &statement.words)
            {
                stale.push(Stale {
                    path: &file.path,
                    line: file.page.line(statement.span.start),
                    words: Some(statement.words.clone()),
                    reason,
                });
            }
        }
        stale
    }

    /// A statement may also depend on a constant of a file that it does not cite.
    fn is_in_scope(self, checked: &CheckedStatement) -> bool {
        let mut stale = checked
            .citations
            .iter()
            .filter(|check| check.status.is_stale());
        stale.any(|check| {
            let cited = check.citation.target.path();
            let defines_part = |name: &String| {
                let mut files = self
                    .files()
                    .filter_map(|it| self.before.project.source(it.path.as_str()));
                files.any(|source| source.symbols().any(|it| it.definition.answers_to(name)))
            };
            cited.is_none_or(|path| path.is_within(self.scope))
                || check.changed_parts.iter().any(defines_part)
        })
    }

    fn was_stale(self, page: &RelPath, words: &str) -> bool {
        let Some(file) = self.before.project.pages.get(page) else {
            return false;
        };
        self.before.check(file).iter().any(|checked| {
            checked.status.is_stale() && file.page.statements[checked.statement].words == words
        })
    }
}
