//! `lint`.

use anyhow::Result;

use super::{Answer, Call, Caller, Lint, LintDetails, Reply, reference};
use crate::base::text::count;
use crate::evidence::Check;
use crate::lint::{self, Finding, Severity};
use crate::snapshot::Snapshot;

const BUDGET: usize = 1_500;

pub fn run(snapshot: &Snapshot, request: &Lint, call: &Call) -> Result<Answer<LintDetails>> {
    let scope = reference::scope(snapshot, request.path.as_deref())?;
    let mut findings = lint::findings(snapshot, &scope, request.rule.as_deref())?;
    // A source's findings include those of the pages that cite it.
    let project = &snapshot.project;
    if !scope.is_root() && !scope.is_within(&project.layout.wiki) {
        let cites_scope = |check: &Check| {
            check
                .path()
                .or(check.citation.target.path())
                .is_some_and(|it| it.is_within(&scope))
        };
        let mut citing = lint::findings(snapshot, &project.layout.wiki, request.rule.as_deref())?;
        citing.retain(|finding| {
            !finding.path.is_within(&scope)
                && project.pages.get(&finding.path).is_some_and(|file| {
                    snapshot.check(file).iter().any(|it| {
                        file.page
                            .line(file.page.statements[it.statement].span.start)
                            == finding.line
                            && it.citations.iter().any(cites_scope)
                    })
                })
        });
        findings.extend(citing);
        findings.sort_by_key(|it| it.severity);
    }
    let budget = request
        .budget
        .or((call.caller == Caller::Chat).then_some(BUDGET));
    report(
        findings,
        budget.map_or(Ok(Reply::unlimited(snapshot.notices())), |budget| {
            Reply::new(budget, snapshot.notices())
        })?,
        request.cursor.as_deref(),
    )
}

pub fn report(
    findings: Vec<Finding>,
    mut reply: Reply,
    cursor: Option<&str>,
) -> Result<Answer<LintDetails>> {
    let word = |severity| match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    };
    let counts = [Severity::Error, Severity::Warning, Severity::Info].map(|severity| {
        count(
            findings.iter().filter(|it| it.severity == severity).count(),
            word(severity),
        )
    });
    reply.push(&counts.join(", "));
    let lines: Vec<String> = findings
        .iter()
        .map(|it| {
            format!(
                "{}:{}: {} {}: {}",
                it.path,
                it.line,
                word(it.severity),
                it.rule,
                it.message
            )
        })
        .collect();
    reply.push_items(&lines, cursor, "findings")?;
    Ok(reply.finish(LintDetails { findings }))
}
