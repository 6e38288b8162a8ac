//! `ingest sync`.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Plan;
use crate::base::text::{count, list};
use crate::model::{LeftOut, Role};
use crate::ops::{Draft, Ingest, PathReason, reference};
use crate::snapshot::Snapshot;

pub fn plan(snapshot: &Snapshot, request: &Ingest, is_init: bool) -> Result<Plan> {
    let (project, scope) = (
        &snapshot.project,
        reference::scope(snapshot, request.source.as_deref())?,
    );
    let mut draft = Draft::new(snapshot, "sync");
    draft.compile(&scope);
    if is_init {
        draft.point_agents_to_the_wiki()?;
    }
    let mut plan = Plan {
        change: draft.into_change()?,
        lists_tasks: true,
        ..Plan::default()
    };
    let mut skipped: BTreeMap<&str, usize> = BTreeMap::new();
    for (path, why) in project
        .left_out
        .iter()
        .filter(|(path, _)| path.is_within(&scope))
    {
        let entry = PathReason {
            path: path.to_string(),
            reason: why.reason().to_owned(),
        };
        match why {
            LeftOut::Failed(_) | LeftOut::Unread => plan.failed.push(entry),
            LeftOut::Skipped(reason) | LeftOut::Bulk(reason) => {
                *skipped
                    .entry(reason.split(':').next().unwrap_or_default())
                    .or_default() += 1;
                plan.skipped.push(entry);
            }
        }
    }
    let sources = || {
        project
            .sources
            .values()
            .filter(|it| it.path.is_within(&scope))
    };
    let (code, documents) = (
        sources().filter(|it| it.outline().is_some()).count(),
        sources().filter(|it| it.role == Role::Document).count(),
    );
    plan.report.push(format!(
        "{}/ is up to date with {} and {}.",
        project.layout.wiki,
        count(code, "code file"),
        count(documents, "document")
    ));
    if request.dry_run {
        plan.report[0] = format!(
            "Compiled {} and {}.",
            count(code, "code file"),
            count(documents, "document")
        );
    }
    if !skipped.is_empty() {
        plan.report.push(format!(
            "Skipped: {}",
            list(
                skipped
                    .iter()
                    .map(|(reason, number)| format!("{number} ({reason})")),
                8
            )
        ));
    }
    let broken = sources()
        .filter(|it| it.role == Role::Code)
        .filter_map(|it| {
            Some(format!(
                "{}:{}",
                it.path,
                it.outline()?.syntax_errors.first()?
            ))
        });
    plan.notices.extend(Some(list(broken, 3)).filter(|it| !it.is_empty()).map(|places| {
        format!("syntax error, or syntax that wikic does not know, at {places}: a definition on those lines may be missed, and nothing else is lost")
    }));
    let stale: usize = project
        .content_pages()
        .map(|it| snapshot.stale_count(it))
        .sum();
    plan.report
        .extend((stale > 0).then(|| format!("STALE: {}.", count(stale, "statement"))));
    Ok(plan)
}
