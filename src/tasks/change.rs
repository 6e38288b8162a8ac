//! How the evidence of a citation changed, as a writer is shown it.

use super::material::{commit_line, excerpt};
use crate::analysis::Wiki;
use crate::base::Lines;
use crate::base::text::fenced;
use crate::evidence::{Check, Fate};
use crate::model::Project;

const DIFF_CONTEXT: usize = 5;
const MOST_DIFF_LINES: usize = 300;

const SHORT_LINES: usize = 25;
const MOST_LINES: u32 = 80;
const MOST_COMMITS: usize = 3;

pub fn change(wiki: &Wiki, check: &Check) -> String {
    let project = &wiki.project;
    let Fate { was, now, commits } = wiki.checker.fate(project, check);
    let whole = |text: &str| excerpt(text, Lines::new(1, text.lines().count() as u32), MOST_LINES);
    let mut parts = Vec::new();
    if let Some(now) = &now {
        let label = if check.now.is_some() { "Now" } else { "Most like it now" };
        parts.push(format!("{label}, {} :{}", now.address, now.lines));
        match was.as_deref() {
            Some(was) if was != now.text => parts.push(diff(was, &now.text)),
            // Where only a constant that it reads has changed, the value is what there is to see.
            Some(_) if !check.changed_parts.is_empty() && now.text.lines().count() > SHORT_LINES => {}
            _ => parts.push(whole(&now.text)),
        }
    } else {
        parts.extend(was.as_deref().map(|was| format!("It was:\n{}", whole(was))));
        let refusal = wiki.checker.cite(project, &check.citation.target, "", "").err();
        parts.extend(refusal.map(|hint| format!("{hint:#}")));
    }
    parts.extend(check.changed_parts.iter().take(3).flat_map(|name| part(project, check, name)));
    if !commits.is_empty() {
        let lines: String = commits.iter().rev().take(MOST_COMMITS).rev().map(commit_line).collect();
        parts.push(format!("Changed by these commits, which can be cited:\n{}", fenced("", &lines)));
    }
    parts.iter().map(|part| format!("\n{part}")).collect()
}

fn diff(was: &str, now: &str) -> String {
    let diff = similar::TextDiff::from_lines(was, now);
    let text = diff.unified_diff().context_radius(DIFF_CONTEXT).missing_newline_hint(false).to_string();
    let lines: Vec<&str> = text.lines().map(|line| if line.starts_with("@@") { "@@" } else { line }).skip(1).collect();
    let shown = fenced("diff", &lines[..lines.len().min(MOST_DIFF_LINES)].join("\n"));
    match lines.len().saturating_sub(MOST_DIFF_LINES) {
        0 => shown,
        rest => format!("{shown}\nThe diff has {rest} more lines: read the evidence before you confirm."),
    }
}

/// A constant or a method that counts as evidence, as it is now: the cited file's own, or else its namesakes.
fn part(project: &Project, check: &Check, name: &str) -> Vec<String> {
    let mut all: Vec<_> = project.resolver().named(name).iter().map(|&place| project.resolver().at(place)).collect();
    if all.iter().any(|(path, _)| Some(*path) == check.path()) {
        all.retain(|(path, _)| Some(*path) == check.path());
        all.sort_by_key(|(_, it)| Some(it.owner()) != check.citation.target.symbol());
    }
    let shown = all.into_iter().take(2).filter_map(|(path, it)| {
        let text = project.text_at(path.as_str())?;
        Some(format!("Now, {path}#{}:\n{}", it.qualified, excerpt(&text, it.lines, MOST_LINES)))
    });
    shown.collect()
}
