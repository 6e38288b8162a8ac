//! The health page: how much is explained, and what is stale, faulty or left to write.

use anyhow::Result;

use super::html::{Screen, escape, link, list};
use super::map::Coverage;
use super::overview::{MAX_LISTED, statement};
use crate::base::RelPath;
use crate::lint::{self, Finding};
use crate::snapshot::Snapshot;
use crate::tasks;

pub fn show(snapshot: &Snapshot) -> Result<Screen> {
    let mut findings = lint::findings(snapshot, &RelPath::root(), None)?;
    // Stale statements have a list of their own.
    findings.retain(|finding| finding.rule != "stale-citation");
    let pending = tasks::pending(snapshot);

    let mut cited_count = 0;
    let mut stale = Vec::new();
    for file in snapshot.project.content_pages() {
        for checked in snapshot.check(file).iter() {
            cited_count += 1;
            if checked.status.is_stale() {
                stale.push(statement(snapshot, file, checked));
            }
        }
    }

    let figures = [
        explained_figure(snapshot),
        figure(cited_count, "cited statements"),
        figure(stale.len(), "stale"),
        figure(pending.len(), "tasks pending"),
    ];
    let mut body = format!("<div class=\"figures\">{}</div>", figures.concat());
    body += &list("Stale statements", stale.into_iter().take(MAX_LISTED));
    body += &list(
        "Lint findings",
        findings.iter().take(MAX_LISTED).map(finding),
    );
    let task_names = pending.iter().map(|task| escape(&task.name()));
    body += &list("Pending tasks", task_names.take(MAX_LISTED));
    Ok(Screen::headed("Health", &body))
}

fn figure(value: impl std::fmt::Display, label: &str) -> String {
    format!("<p><b>{value}</b>{label}</p>")
}

/// Empty for a wiki without code.
fn explained_figure(snapshot: &Snapshot) -> String {
    let components = &snapshot.components().by_folder;
    if components.is_empty() {
        return String::new();
    }
    let explained = components
        .values()
        .filter(|component| Coverage::of(snapshot, &component.page) != Coverage::CompiledOnly)
        .count();
    figure(
        format!("{explained} of {}", components.len()),
        "components explained",
    )
}

fn finding(finding: &Finding) -> String {
    let place = format!("{}:{}", finding.path, finding.line);
    format!(
        "<b>{}</b> {} {}",
        finding.rule,
        link(finding.path.as_str(), &place, ""),
        escape(&finding.message)
    )
}
