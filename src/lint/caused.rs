//! Tells the findings that a change caused from those that were there before it.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{DOC_DRIFT, Finding, Report, Rule, apply, gather};
use crate::analysis::Wiki;
use crate::base::RelPath;
use crate::base::text::count_whole;
use crate::drift::{Doc, Drift, Effort};
use crate::model::Diff;

/// Those of [`super::findings`] that `now` has because of `diff`, which leads there from `before`.
pub fn caused(
    now: &Wiki,
    before: &Wiki,
    diff: &Diff,
    scope: &RelPath,
    only: Option<&str>,
) -> Result<Vec<Finding>> {
    gather(now, only, |rule| {
        if rule.name == DOC_DRIFT {
            return new_drift(rule, now, before, diff, scope);
        }
        let findings = apply(rule, now, scope);
        if findings.is_empty() {
            return findings;
        }
        not_among(findings, &apply(rule, before, scope))
    })
}

/// The lines that name what the change took away, and those that it wrote about what was gone already.
fn new_drift(
    rule: &'static Rule,
    now: &Wiki,
    before: &Wiki,
    diff: &Diff,
    scope: &RelPath,
) -> Vec<Finding> {
    let base = diff.base.as_deref();
    let mut drifts = base.map_or_else(Vec::new, |base| now.drift.since(&now.project, base));
    // Only a doc that was edited needs the whole history.
    let mut edited = now.drift.docs(&now.project, scope);
    edited.retain(|doc| diff.has(doc.path()));
    let mut written = now
        .drift
        .check(&now.project, &edited, Effort::Thorough)
        .found;
    written.retain(|drift| !was_written(before, drift));
    drifts.extend(written);
    let mut report = Report::new(rule, scope);
    let mut seen = FxHashSet::default();
    for drift in &drifts {
        if seen.insert((&drift.path, drift.line, &drift.name)) {
            report.on_line(&drift.path, drift.line, &drift.message());
        }
    }
    report.into_findings()
}

fn was_written(before: &Wiki, drift: &Drift) -> bool {
    let doc = Doc::at(&before.project, &drift.path).ok();
    let text = doc.and_then(|doc| doc.text(&before.project));
    text.is_some_and(|text| count_whole(&text, &drift.name) > 0)
}

/// What stays the same of a finding while the text around it moves.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    path: RelPath,
    /// Without its numbers, which count lines and words.
    message: String,
}

impl Identity {
    fn of(finding: &Finding) -> Self {
        let words = finding.message.split([' ', ':']);
        let is_number = |word: &str| !word.contains(char::is_alphabetic);
        Self {
            path: finding.path.clone(),
            message: words.filter(|word| !is_number(word)).collect(),
        }
    }
}

fn not_among(mut now: Vec<Finding>, before: &[Finding]) -> Vec<Finding> {
    let mut known: FxHashMap<Identity, usize> = FxHashMap::default();
    for finding in before {
        *known.entry(Identity::of(finding)).or_default() += 1;
    }
    now.retain(|finding| match known.get_mut(&Identity::of(finding)) {
        Some(left @ 1..) => {
            *left -= 1;
            false
        }
        _ => true,
    });
    now
}
