//! The statements of a summary whose comparison is left to a statement on a subject's page.
//!
//! That one gets the verdict, and its copy is marked with it if it is superseded.

use super::{Found, RELATED, find_passages};
use crate::analysis::Wiki;
use crate::evidence::{Check, Target};
use crate::model::PageFile;

/// Whether a subject's page has the same statement, and it is superseded or paired with the same passage.
pub(super) fn is_judged_elsewhere(wiki: &Wiki, summary: &PageFile, pair: &Found) -> bool {
    let checks = wiki.checker.check(&wiki.project, summary);
    let Some(checked) = checks.iter().find(|it| it.statement == pair.statement) else {
        return false;
    };
    let mut citations = checked.citations.iter();
    citations.all(|check| has_judged_original(wiki, summary, pair, check))
}

fn has_judged_original(wiki: &Wiki, summary: &PageFile, pair: &Found, cited: &Check) -> bool {
    let project = &wiki.project;
    let (Some(path), Some(lines)) = (cited.path(), cited.lines) else {
        return false;
    };
    let Some(source) = project.sources.get(path) else {
        return false;
    };
    let copy = &summary.page.statements[pair.statement];
    for file in wiki.pages_that_may_cite(source) {
        if file.is_summary() || project.retirement(file).is_some() {
            continue;
        }
        for checked in wiki.checker.check(project, file).iter() {
            let original = &file.page.statements[checked.statement];
            // A line is a whole paragraph, which may say several things.
            let is_same = checked.citations.iter().any(|check| {
                check.path() == Some(path)
                    && check.lines.is_some_and(|it| it.overlaps(lines))
                    && (original.said() == copy.said() || have_same_quote(check, cited))
            });
            if !is_same {
                continue;
            }
            if original.supersession().is_some() || is_paired(wiki, file, checked.statement, pair) {
                return true;
            }
        }
    }
    false
}

fn have_same_quote(left: &Check, right: &Check) -> bool {
    let target = &left.citation.target;
    matches!(target, Target::Source { quote: Some(_), .. }) && *target == right.citation.target
}

/// Open or settled. A near miss gets no verdict, so it does not stand for a closer pair.
fn is_paired(wiki: &Wiki, file: &PageFile, statement: usize, like: &Found) -> bool {
    let by_page = &wiki.newer().found;
    let found = by_page.get_or_make(file, || find_passages(wiki, file));
    found.iter().any(|it| {
        it.statement == statement && it.newer == like.newer && it.score >= like.score.min(RELATED)
    })
}
