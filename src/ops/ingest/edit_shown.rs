//! `edit` for the writer of a refresh, who need name no page, and may give statements by their numbers.

use anyhow::{Context, Result, bail, ensure};

use super::task_token::TaskToken;
use super::{Operation, Plan, Write, batch, write};
use crate::authoring::{self, passage};
use crate::base::RelPath;
use crate::base::text::{clip, list, one_line};
use crate::ops::Ingest;
use crate::snapshot::Snapshot;
use crate::tasks::{self, Task};

pub struct EditShown {
    task: String,
    old: String,
    new: String,
}

/// One passage to replace.
struct Replacement {
    page: RelPath,
    old: String,
    new: String,
}

impl EditShown {
    pub fn is_meant(arguments: &Ingest) -> bool {
        let task = arguments.task.as_deref().unwrap_or_default();
        let old = arguments.old.as_deref().unwrap_or_default();
        let has_no_page = arguments.page.is_none() && !old.trim().is_empty();
        task.trim_start().starts_with("refresh:") && (has_no_page || numbers(old).is_some())
    }

    pub fn parse(arguments: &Ingest) -> Result<Self> {
        let new = arguments.content.clone();
        Ok(Self {
            task: arguments.task.clone().unwrap_or_default(),
            old: authoring::cleaned(arguments.old.as_deref().unwrap_or_default())?,
            new: new
                .context("`content` is missing: give the new words, or \"\" to remove the old")?,
        })
    }

    pub(super) fn plan(&self, snapshot: &Snapshot) -> Result<Plan> {
        let task = TaskToken::parse(snapshot, &self.task)?.into_task_as_shown();
        let replacements = match numbers(&self.old) {
            Some(numbers) => numbered(snapshot, &task, &numbers, &self.new)?,
            None => vec![Replacement {
                page: self.page_with_old(snapshot, &task)?,
                old: self.old.clone(),
                new: self.new.clone(),
            }],
        };
        let mut whole = Plan {
            headline: Some(format!("Edited {}.", clip(&one_line(&self.old), 60))),
            is_batch: true,
            ..Plan::default()
        };
        let mut staged = snapshot.clone();
        for Replacement { page, old, new } in replacements {
            let arguments = Ingest {
                page: Some(page.to_string()),
                task: Some(self.task.clone()),
                ..Ingest::default()
            };
            let request = Write::parse(&arguments, || Operation::edit(&old, &new))?;
            let mut plan = write::plan(&staged, &request)?;
            staged.stage(&plan.change);
            plan.headline = None;
            let summary = plan.change.summary.clone();
            batch::join(&mut whole, plan);
            whole.change.summary = summary;
        }
        Ok(whole)
    }

    /// Words that several pages have mean the one where the task showed them.
    fn page_with_old(&self, snapshot: &Snapshot, task: &Task) -> Result<RelPath> {
        let project = &snapshot.project;
        let mut pages = Vec::from_iter(project.content_pages());
        pages.retain(|file| !passage::find(&file.page, None, &self.old).is_empty());
        let old = one_line(&self.old);
        if pages.len() > 1 {
            let as_shown = snapshot.before_staging().unwrap_or(snapshot);
            let mut shown = tasks::shown_statements(as_shown, task);
            shown.retain(|it| it.statement().words.contains(&old));
            if !shown.is_empty() {
                pages.retain(|file| shown.iter().any(|it| it.file.path == file.path));
            }
        }
        let old = clip(&old, 80);
        match pages[..] {
            [file] => Ok(file.path.clone()),
            [] => bail!(
                "no page holds \"{old}\": quote the words exactly, or give the statement's number, as \"#3\""
            ),
            _ => {
                let names = pages.iter().map(|it| project.layout.page_name(&it.path));
                bail!(
                    "\"{old}\" stands in {}: give the `page`, or quote more",
                    list(names, 5)
                )
            }
        }
    }
}

/// For `#3`, `#3 #4` or `#3, #4`.
fn numbers(old: &str) -> Option<Vec<usize>> {
    let words = old.split([' ', ',']).filter(|word| !word.is_empty());
    let numbers = words.map(|word| word.strip_prefix('#')?.parse::<usize>().ok());
    let numbers: Vec<usize> = numbers.collect::<Option<_>>()?;
    (!numbers.is_empty()).then_some(numbers)
}

/// Each of those statements, to be replaced by `new`.
fn numbered(
    snapshot: &Snapshot,
    task: &Task,
    numbers: &[usize],
    new: &str,
) -> Result<Vec<Replacement>> {
    let as_shown = snapshot.before_staging().unwrap_or(snapshot);
    let statements = tasks::numbered_statements(as_shown, task).context(
        "some statements of that `task` have been settled or have changed, so its numbers no longer hold: quote the words, or take the task again",
    )?;
    let mut replacements = Vec::new();
    for &number in numbers {
        ensure!(
            (1..=statements.len()).contains(&number),
            "that `task` has no statement {number}: its last is {}",
            statements.len()
        );
        let open = &statements[number - 1];
        let span = passage::span_without_trailing_references(open.statement());
        // The references inside it, as in a table's row, would go with the old words.
        let mut new = new.to_owned();
        if !new.trim().is_empty() && !new.contains("[^") {
            let inner = open
                .statement()
                .marks
                .iter()
                .filter(|it| span.contains(&it.span.start));
            let references: String = inner.map(|it| format!("[^{}]", it.label)).collect();
            new.insert_str(new.trim_end_matches([' ', '|']).len(), &references);
        }
        replacements.push(Replacement {
            page: open.file.path.clone(),
            old: open.file.page.text[span].to_owned(),
            new,
        });
    }
    Ok(replacements)
}
