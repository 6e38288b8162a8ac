//! `ingest fix`.

use anyhow::Result;

use super::Plan;
use crate::base::RelPath;
use crate::lint::RULES;
use crate::ops::Draft;
use crate::snapshot::Snapshot;

pub fn plan(snapshot: &Snapshot) -> Result<Plan> {
    let project = &snapshot.project;
    let disabled = &project.layout.settings.lint.disable;
    let mut draft = Draft::new(snapshot, "fix");
    draft.compile(&RelPath::root());
    let mut details = Vec::new();
    for rule in RULES.iter() {
        let Some(fix) = rule.fix else { continue };
        if disabled.iter().any(|name| name == rule.name) {
            continue;
        }
        for path in project.pages.keys() {
            // Each fix starts from the page as the earlier ones left it.
            let Some(file) = draft.page(path) else {
                continue;
            };
            if let Some(text) = fix(snapshot, file) {
                draft.put_page(path, text);
                draft.log("Fixed", path, rule.name);
                details.push(format!("{path}: {}", rule.name));
            }
        }
    }
    Ok(Plan {
        change: draft.with_upkeep()?.into_change()?,
        headline: Some("Applied the safe fixes.".to_owned()),
        details,
        ..Plan::default()
    })
}
