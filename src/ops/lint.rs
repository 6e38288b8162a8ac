//! The `lint` tool: lists the findings under a path.

use anyhow::Result;

use super::render::unchecked;
use super::{Answer, Call, Caller, Lint, LintDetails, Reply, reference};
use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::base::text::count;
use crate::drift::SILENCER;
use crate::evidence::Check;
use crate::lint::{self, Finding, Severity};
use crate::snapshot::{Compared, Snapshot};

/// In tokens. Other callers get every finding unless they set a budget.
const CHAT_BUDGET: usize = 1_500;

pub fn run(snapshot: &Snapshot, request: &Lint, call: &Call) -> Result<Answer<LintDetails>> {
    let scope = reference::scope(snapshot, request.path.as_deref())?;
    let rule = request.rule.as_deref();
    let since = request.since.as_deref().map(str::trim);
    let compared = match since.filter(|since| !since.is_empty()) {
        Some(since) => Some(snapshot.compare(Some(since))?),
        None => None,
    };
    let findings = findings_for(snapshot, &scope, |scope| match &compared {
        Some(Compared { before, diff }) => lint::caused(snapshot, before, diff, scope, rule),
        None => lint::findings(snapshot, scope, rule),
    })?;
    let mut reply = match budget(request, call) {
        Some(budget) => Reply::new(budget, snapshot.notices())?,
        None => Reply::unlimited(snapshot.notices()),
    };
    let diff = compared.as_ref().map(|compared| &compared.diff);
    if let Some(notice) = unchecked::after_lint(snapshot, &scope, rule, diff) {
        reply.notice(notice);
    }
    report(findings, reply, request.cursor.as_deref())
}

pub(super) fn budget(request: &Lint, call: &Call) -> Option<usize> {
    let default = (call.caller == Caller::Chat).then_some(CHAT_BUDGET);
    request.budget.or(default)
}

/// The findings in `scope`. For sources, also those on the statements that cite them.
fn findings_for(
    wiki: &Wiki,
    scope: &RelPath,
    findings_below: impl Fn(&RelPath) -> Result<Vec<Finding>>,
) -> Result<Vec<Finding>> {
    let mut findings = findings_below(scope)?;
    let wiki_folder = &wiki.project.layout.wiki;
    if scope.is_root() || scope.is_within(wiki_folder) {
        return Ok(findings);
    }
    for finding in findings_below(wiki_folder)? {
        if !finding.path.is_within(scope) && is_on_statement_citing(wiki, &finding, scope) {
            findings.push(finding);
        }
    }
    findings.sort_by_key(|finding| finding.severity);
    Ok(findings)
}

fn is_on_statement_citing(wiki: &Wiki, finding: &Finding, scope: &RelPath) -> bool {
    let Some(file) = wiki.project.pages.get(&finding.path) else {
        return false;
    };
    wiki.check(file).iter().any(|checked| {
        let statement = &file.page.statements[checked.statement];
        file.page.line(statement.span.start) == finding.line
            && checked.citations.iter().any(|check| cites(check, scope))
    })
}

/// Evidence that has moved counts where it is, and evidence that is gone where it was.
fn cites(check: &Check, scope: &RelPath) -> bool {
    let path = check.path().or(check.citation.target.path());
    path.is_some_and(|path| path.is_within(scope))
}

/// The count of each severity, then a line for each finding.
pub fn report(
    findings: Vec<Finding>,
    mut reply: Reply,
    cursor: Option<&str>,
) -> Result<Answer<LintDetails>> {
    let counts = [Severity::Error, Severity::Warning, Severity::Info].map(|severity| {
        let matching = findings
            .iter()
            .filter(|finding| finding.severity == severity);
        count(matching.count(), label(severity))
    });
    reply.push(&counts.join(", "));
    if findings
        .iter()
        .any(|finding| finding.rule == lint::DOC_DRIFT)
    {
        reply.push(&format!("Correct each line of doc-drift; if it is right as it is, add <!-- {SILENCER} --> to it."));
    }
    let lines: Vec<String> = findings.iter().map(finding_line).collect();
    reply.push_items(&lines, cursor, "findings")?;
    Ok(reply.finish(LintDetails { findings }))
}

fn finding_line(finding: &Finding) -> String {
    let Finding {
        rule,
        severity,
        path,
        line,
        message,
    } = finding;
    format!("{path}:{line}: {} {rule}: {message}", label(*severity))
}

fn label(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}
