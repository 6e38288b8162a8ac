//! What is wrong with the wiki.

mod rules;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::Serialize;

pub use rules::RULES;

use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::base::text::{count, one_line};
use crate::model::PageFile;

pub struct Rule {
    pub name: &'static str,
    pub severity: Severity,
    /// A habit of ours. In a wiki that never adopted it, all its findings are one line.
    pub is_convention: bool,
    pub explanation: &'static str,
    check: fn(&Wiki, &mut Report),
    /// What can be mended with no risk.
    pub fix: Option<Fix>,
}

/// A page's new text, if there is something to mend.
pub type Fix = fn(&Wiki, &PageFile) -> Option<String>;

/// Collects one rule's findings.
pub struct Report {
    rule: &'static Rule,
    scope: RelPath,
    findings: Vec<Finding>,
}

impl Report {
    fn all_pages<'a>(&self, wiki: &'a Wiki) -> impl Iterator<Item = &'a PageFile> + use<'a> {
        let scope = self.scope.clone();
        wiki.project
            .pages
            .values()
            .map(|it| &**it)
            .filter(move |it| it.path.is_within(&scope))
    }

    /// Without indexes, the log and the schema.
    fn pages<'a>(&self, wiki: &'a Wiki) -> impl Iterator<Item = &'a PageFile> + use<'a> {
        self.all_pages(wiki)
            .filter(|it| !wiki.project.layout.is_reserved(&it.path))
    }

    fn at(&mut self, file: &PageFile, offset: usize, message: String) {
        self.on_line(&file.path, file.page.line(offset), message);
    }

    fn on_line(&mut self, path: &RelPath, line: u32, message: String) {
        self.add(self.rule.severity, path, line, &message);
    }

    /// A lesser case of the rule, which is only a warning.
    fn lenient(&mut self, path: &RelPath, message: String) {
        self.add(Severity::Warning, path, 1, &message);
    }

    fn add(&mut self, severity: Severity, path: &RelPath, line: u32, message: &str) {
        if path.is_within(&self.scope) {
            self.findings.push(Finding {
                rule: self.rule.name,
                severity,
                path: path.clone(),
                line,
                message: one_line(message),
            });
        }
    }
}

/// The findings below `scope`, worst first; with `only`, those of that rule.
pub fn findings(wiki: &Wiki, scope: &RelPath, only: Option<&str>) -> Result<Vec<Finding>> {
    let disabled = &wiki.project.layout.settings.lint.disable;
    if let Some(unknown) = disabled
        .iter()
        .map(String::as_str)
        .chain(only)
        .find(|name| RULES.iter().all(|rule| rule.name != *name))
    {
        bail!(
            "`{unknown}` is no lint rule: use one of {}",
            RULES
                .iter()
                .map(|rule| rule.name)
                .collect::<Vec<_>>()
                .join(", ")
        );
    }
    let mut all = Vec::new();
    for rule in RULES.iter().filter(|rule| {
        only.map_or(!disabled.iter().any(|name| name == rule.name), |name| {
            name == rule.name
        })
    }) {
        let mut report = Report {
            rule,
            scope: scope.clone(),
            findings: Vec::new(),
        };
        (rule.check)(wiki, &mut report);
        if let [first, _, ..] = &report.findings[..]
            && rule.is_convention
            && only.is_none()
            && !wiki.project.wiki_is_ours()
        {
            let message = format!(
                "{} like this, of a rule that this wiki has not adopted; name the rule to list them",
                count(report.findings.len(), "finding")
            );
            report.findings = vec![Finding {
                severity: Severity::Info,
                message,
                ..first.clone()
            }];
        }
        all.extend(report.findings);
    }
    all.sort_by(|a, b| (a.severity, &a.path, a.line).cmp(&(b.severity, &b.path, b.line)));
    Ok(all)
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    pub path: RelPath,
    pub line: u32,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Info,
}
