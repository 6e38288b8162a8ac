//! What a rule works with: the pages to check, and a place for its findings.

use super::{Finding, Rule, Severity};
use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::base::text::one_line;
use crate::model::PageFile;

/// Collects one rule's findings, and drops those outside the scope.
pub(super) struct Report {
    rule: &'static Rule,
    scope: RelPath,
    findings: Vec<Finding>,
}

impl Report {
    pub fn new(rule: &'static Rule, scope: &RelPath) -> Self {
        Self {
            rule,
            scope: scope.clone(),
            findings: Vec::new(),
        }
    }

    pub fn scope(&self) -> &RelPath {
        &self.scope
    }

    /// The pages in scope.
    pub fn all_pages<'a>(&self, wiki: &'a Wiki) -> Vec<&'a PageFile> {
        if let Some(file) = wiki.project.pages.get(&self.scope) {
            return vec![&**file];
        }
        let files = wiki.project.pages.values().map(|file| &**file);
        files
            .filter(|file| file.path.is_within(&self.scope))
            .collect()
    }

    /// The pages in scope, without the indexes, the log, the schema and the plan.
    pub fn pages<'a>(&self, wiki: &'a Wiki) -> Vec<&'a PageFile> {
        let mut files = self.all_pages(wiki);
        files.retain(|file| wiki.project.is_content(file));
        files
    }

    /// A finding at a byte offset of a page.
    pub fn at(&mut self, file: &PageFile, offset: usize, message: &str) {
        self.on_line(&file.path, file.page.line(offset), message);
    }

    pub fn on_line(&mut self, path: &RelPath, line: u32, message: &str) {
        self.add(self.rule.severity, path, line, message);
    }

    /// A finding about a whole file.
    pub fn on_file(&mut self, path: &RelPath, message: &str) {
        self.on_line(path, 1, message);
    }

    /// For a lesser case of a rule whose findings are otherwise errors.
    pub fn warn_on_file(&mut self, path: &RelPath, message: &str) {
        self.add(Severity::Warning, path, 1, message);
    }

    fn add(&mut self, severity: Severity, path: &RelPath, line: u32, message: &str) {
        if !path.is_within(&self.scope) {
            return;
        }
        // A rule may say the same of every page.
        let message = match self.findings.last() {
            Some(last) if last.message == message => message.to_owned(),
            _ => one_line(message),
        };
        self.findings.push(Finding {
            rule: self.rule.name,
            severity,
            path: path.clone(),
            line,
            message,
        });
    }

    pub fn into_findings(self) -> Vec<Finding> {
        self.findings
    }
}
