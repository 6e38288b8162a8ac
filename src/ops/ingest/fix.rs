//! `ingest fix`.

use anyhow::Result;

use super::Plan;
use crate::base::RelPath;
use crate::lint::RULES;
use crate::model::PageFile;
use crate::ops::Draft;
use crate::snapshot::Snapshot;

pub fn plan(snapshot: &Snapshot) -> Result<Plan> {
    let project = &snapshot.project;
    let mut draft = Draft::new(snapshot, "fix");
    let mut report = vec!["Applied the safe fixes.".to_owned()];
    draft.compile(&RelPath::root());
    let enabled = RULES.iter().filter(|rule| {
        !project
            .layout
            .settings
            .lint
            .disable
            .iter()
            .any(|it| it == rule.name)
    });
    for (rule, fix) in enabled.filter_map(|rule| Some((rule.name, rule.fix?))) {
        for path in project.pages.keys() {
            let Some(text) = draft
                .text(path)
                .and_then(|text| fix(snapshot, &PageFile::unsaved(path, text.to_owned())))
            else {
                continue;
            };
            draft.put_page(path, text);
            draft.log("Fixed", path, rule);
            report.push(format!("{path}: {rule}"));
        }
    }
    Ok(Plan {
        change: draft.into_change()?,
        report,
        ..Plan::default()
    })
}
