//! Judges the wiki's statements: against their evidence, and against each other.

use anyhow::Result;
use serde::Deserialize;

use crate::base::RelPath;
use crate::base::text::{clip, fenced, one_line};
use crate::evidence::{Check, Status};
use crate::generate::run::{Run, ends_run};
use crate::generate::writer::ContradictionVerdict;
use crate::lint::{Finding, Severity};
use crate::llm::reply;
use crate::llm::trace::Span;
use crate::ops::{self, Call};
use crate::snapshot::{Snapshot, Workspace};
use crate::tasks;

const MAX_EVIDENCE_LINES: u32 = 120;

/// One question for the judge, and the place where a finding would be reported.
struct Case {
    kind: CaseKind,
    material: String,
    path: RelPath,
    line: u32,
}

enum CaseKind {
    /// A statement and its evidence.
    Support,
    /// Two statements.
    Contradiction,
}

#[derive(Deserialize)]
struct SupportVerdict {
    supported: bool,
    #[serde(default)]
    reason: String,
}

/// Asks whether each fresh statement is supported by its evidence, and whether the pairs of
/// statements that wait for a review contradict each other.
pub fn findings(
    workspace: &Workspace,
    path: Option<&str>,
    token_limit: Option<usize>,
    call: &Call,
) -> Result<Vec<Finding>> {
    let run = Run::new(workspace, call, token_limit, None)?;
    let span = run.tracer.span("judge", "chain");
    let cases = run.with_snapshot(|snapshot| {
        let scope = ops::scope(snapshot, path)?;
        let mut cases = support_cases(snapshot, &scope);
        cases.extend(contradiction_cases(snapshot, &scope));
        Ok(cases)
    })?;

    let mut findings = Vec::new();
    for (done, case) in cases.iter().enumerate() {
        call.progress.report("judging", done, cases.len());
        match case.judge(&run, &span) {
            Ok(None) => {}
            Ok(Some(finding)) => findings.push(finding),
            Err(error) => {
                findings.push(case.finding("judge-failed", &format!("{error:#}")));
                if ends_run(&error) {
                    break;
                }
            }
        }
    }
    Ok(findings)
}

impl Case {
    fn judge(&self, run: &Run, span: &Span) -> Result<Option<Finding>> {
        let ask = |question: &str, reply_shape: &str| {
            run.complete(span, &super::prompt(question, reply_shape, &self.material))
        };
        match self.kind {
            CaseKind::Support => {
                let verdict: SupportVerdict = reply::json(&ask(
                    "Does the evidence support the statement?",
                    r#"{"reason": "one sentence", "supported": true or false}"#,
                )?)?;
                if !verdict.supported {
                    return Ok(Some(self.finding("unsupported-statement", &verdict.reason)));
                }
            }
            CaseKind::Contradiction => {
                let verdict: ContradictionVerdict = reply::json(&ask(
                    "Do these two statements contradict each other?",
                    r#"{"reason": "one sentence", "contradiction": true or false}"#,
                )?)?;
                if verdict.contradiction {
                    return Ok(Some(self.finding("judged-contradiction", &verdict.reason)));
                }
            }
        }
        Ok(None)
    }

    fn finding(&self, rule: &'static str, reason: &str) -> Finding {
        Finding {
            rule,
            severity: Severity::Error,
            path: self.path.clone(),
            line: self.line,
            message: clip(&one_line(reason), 300),
        }
    }
}

fn support_cases(snapshot: &Snapshot, scope: &RelPath) -> Vec<Case> {
    let mut cases = Vec::new();
    for file in snapshot.project.content_pages() {
        if !file.path.is_within(scope) {
            continue;
        }
        for checked in snapshot.check(file).iter() {
            if checked.status != Status::Fresh {
                continue;
            }
            let evidence: String = checked
                .citations
                .iter()
                .filter_map(|check| evidence_excerpt(snapshot, check))
                .collect();
            if evidence.is_empty() {
                continue;
            }
            let statement = &file.page.statements[checked.statement];
            let words = fenced("", &statement.words);
            cases.push(Case {
                kind: CaseKind::Support,
                material: format!("Statement:\n{words}\n\nEvidence:{evidence}"),
                path: file.path.clone(),
                line: file.page.line(statement.span.start),
            });
        }
    }
    cases
}

fn evidence_excerpt(snapshot: &Snapshot, check: &Check) -> Option<String> {
    if let Some(users) = snapshot.checker.users_text(&snapshot.project, check) {
        return Some(format!(
            "\n\n{}\n{}",
            check.citation.target,
            fenced("", &users)
        ));
    }
    let text = snapshot.project.text_at(check.path()?.as_str())?;
    let excerpt = tasks::excerpt(&text, check.lines?, MAX_EVIDENCE_LINES);
    Some(format!("\n\n{}\n{excerpt}", check.citation.target))
}

fn contradiction_cases(snapshot: &Snapshot, scope: &RelPath) -> Vec<Case> {
    let open_reviews = tasks::open_reviews(snapshot);
    let mut cases = Vec::new();
    for conflict in snapshot.conflicts() {
        let pages = conflict.pages();
        if !open_reviews.contains(&pages) || !pages.iter().any(|page| page.is_within(scope)) {
            continue;
        }
        let mut material = String::new();
        let mut first_place = None;
        for (path, index) in &conflict.sides {
            let Some(file) = snapshot.project.pages.get(path) else {
                continue;
            };
            let statement = &file.page.statements[*index];
            material += &format!("{}:\n{}\n\n", file.title(), fenced("", &statement.words));
            first_place.get_or_insert((path, file.page.line(statement.span.start)));
        }
        if let Some((path, line)) = first_place {
            cases.push(Case {
                kind: CaseKind::Contradiction,
                material,
                path: path.clone(),
                line,
            });
        }
    }
    cases
}
