//! Applies a model's verdict on two statements: a contradiction is marked on both pages.

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::{Assignment, Writer};
use crate::analysis::conflicts::CALLOUT;
use crate::base::RelPath;
use crate::evidence::Target;
use crate::llm::reply;
use crate::snapshot::Snapshot;
use crate::tasks::Task;

#[derive(Deserialize)]
pub struct ContradictionVerdict {
    pub contradiction: bool,
    #[serde(default)]
    pub reason: String,
}

/// One of the two statements.
struct Side {
    page: String,
    words: String,
    /// `None` if the statement is stale or cites nothing.
    evidence: Option<Target>,
}

impl Writer<'_> {
    pub(super) fn review(&mut self, assignment: &Assignment, text: &str) -> Result<()> {
        let verdict: ContradictionVerdict = reply::json(text)?;
        if !verdict.contradiction {
            return self.finish(assignment, &verdict.reason);
        }
        let sides = self
            .run
            .with_snapshot(|snapshot| sides(snapshot, &assignment.task))?;
        let [first, second] = &sides[..] else {
            bail!("the pages have changed")
        };
        self.append(assignment, &first.page, callout(first, second))?;
        self.append(assignment, &second.page, callout(second, first))
    }
}

fn sides(snapshot: &Snapshot, task: &Task) -> Result<Vec<Side>> {
    let conflict = task.conflicts(snapshot).next();
    let conflict = conflict.context("the pages have changed")?;
    Ok(conflict
        .sides
        .iter()
        .filter_map(|(path, statement)| side(snapshot, path, *statement))
        .collect())
}

fn side(snapshot: &Snapshot, path: &RelPath, statement: usize) -> Option<Side> {
    let file = snapshot.project.pages.get(path)?;
    let evidence = snapshot
        .check(file)
        .iter()
        .filter(|checked| checked.statement == statement && !checked.status.is_stale())
        .flat_map(|checked| &checked.citations)
        .find_map(|check| check.now.clone());
    let words = &file.page.statements[statement].words;
    Some(Side {
        page: snapshot.project.layout.page_name(path).to_owned(),
        words: words.trim_end_matches('.').to_owned(),
        evidence,
    })
}

fn callout(ours: &Side, theirs: &Side) -> String {
    let mut text = format!("> {CALLOUT} This page says \"{}\",", ours.words);
    let mut footnotes = String::new();
    if let Some(target) = &ours.evidence {
        text += "[^1]";
        footnotes += &format!("[^1]: {target}\n");
    }
    text += &format!(" but [[{}]] says \"{}\".", theirs.page, theirs.words);
    if let Some(target) = &theirs.evidence {
        text += "[^2]";
        footnotes += &format!("[^2]: {target}\n");
    }
    format!("{text}\n\n{footnotes}")
}
