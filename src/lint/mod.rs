//! Finds what is wrong with the wiki. Each rule is a file in `rules`.

mod caused;
mod report;
mod rules;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::Serialize;

pub use caused::caused;
pub use rules::{DOC_DRIFT, RULES};

use self::report::Report;
use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::base::text::count;
use crate::model::PageFile;

pub struct Rule {
    pub name: &'static str,
    pub severity: Severity,
    /// It is wikic's own convention. In a wiki that wikic did not start, its findings become one.
    pub is_convention: bool,
    pub explanation: &'static str,
    check: fn(&Wiki, &mut Report),
    /// Mends the cases that can be mended with no risk.
    pub fix: Option<Fix>,
}

/// Gives a page's new text, if there is something to mend.
pub type Fix = fn(&Wiki, &PageFile) -> Option<String>;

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

/// The findings below `scope`, worst first. `only` names the one rule to run, even if it is disabled.
pub fn findings(wiki: &Wiki, scope: &RelPath, only: Option<&str>) -> Result<Vec<Finding>> {
    gather(wiki, only, |rule| apply(rule, wiki, scope))
}

/// All findings of one rule, given the `former` ones and the pages that were `edited` since, with nothing else.
pub fn findings_after_edit(
    wiki: &Wiki,
    name: &str,
    former: &[Finding],
    edited: &BTreeSet<&RelPath>,
) -> Result<Vec<Finding>> {
    if !rules::OF_ONE_PAGE.contains(&name) {
        return findings(wiki, &RelPath::root(), Some(name));
    }
    gather(wiki, Some(name), |rule| {
        let kept = former.iter().filter(|it| !edited.contains(&it.path));
        let new = edited.iter().flat_map(|path| apply(rule, wiki, path));
        kept.cloned().chain(new).collect()
    })
}

fn apply(rule: &'static Rule, wiki: &Wiki, scope: &RelPath) -> Vec<Finding> {
    let mut report = Report::new(rule, scope);
    (rule.check)(wiki, &mut report);
    report.into_findings()
}

fn gather(
    wiki: &Wiki,
    only: Option<&str>,
    findings_of: impl Fn(&'static Rule) -> Vec<Finding>,
) -> Result<Vec<Finding>> {
    let mut all = Vec::new();
    for rule in selected_rules(wiki, only)? {
        let findings = findings_of(rule);
        if rule.is_convention && only.is_none() && !wiki.project.wiki_is_ours() {
            all.extend(collapse(findings));
        } else {
            all.extend(findings);
        }
    }
    all.sort_by(|a, b| (a.severity, &a.path, a.line).cmp(&(b.severity, &b.path, b.line)));
    Ok(all)
}

fn selected_rules(wiki: &Wiki, only: Option<&str>) -> Result<Vec<&'static Rule>> {
    let disabled = &wiki.project.layout.settings.lint.disable;
    for name in disabled {
        rule_named(name)?;
    }
    if let Some(name) = only {
        return Ok(vec![rule_named(name)?]);
    }
    let is_enabled = |rule: &&Rule| !disabled.iter().any(|name| name == rule.name);
    Ok(RULES.iter().filter(is_enabled).collect())
}

fn rule_named(name: &str) -> Result<&'static Rule> {
    if let Some(rule) = RULES.iter().find(|rule| rule.name == name) {
        return Ok(rule);
    }
    let names: Vec<&str> = RULES.iter().map(|rule| rule.name).collect();
    bail!("`{name}` is no lint rule: use one of {}", names.join(", "))
}

/// Replaces several findings with one note, at the place of the first.
fn collapse(findings: Vec<Finding>) -> Vec<Finding> {
    let [first, _, ..] = &findings[..] else {
        return findings;
    };
    let message = format!(
        "{} like this, of a rule that this wiki has not adopted; name the rule to list them",
        count(findings.len(), "finding")
    );
    vec![Finding {
        severity: Severity::Info,
        message,
        ..first.clone()
    }]
}
