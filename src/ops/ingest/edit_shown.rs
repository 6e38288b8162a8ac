//! `edit` for the writer of a refresh, who need name no page, and may give statements by their numbers.

use anyhow::{Context, Result, bail, ensure};
use similar::{Algorithm, DiffTag};

use super::task_token::TaskToken;
use super::{Operation, Plan, Write, batch, write};
use crate::authoring::{self, passage};
use crate::base::text::{clip, list, one_line};
use crate::base::{RelPath, diff};
use crate::evidence::Citation;
use crate::ops::Ingest;
use crate::page::{Page, Statement};
use crate::snapshot::Snapshot;
use crate::tasks::{self, Task};

pub struct EditShown {
    task: String,
    /// Given only with numbers.
    page: Option<String>,
    base: Option<String>,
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
            page: arguments.page.clone(),
            base: arguments.base.clone(),
            old: authoring::cleaned(arguments.old.as_deref().unwrap_or_default())?,
            new: new
                .context("`content` is missing: give the new words, or \"\" to remove the old")?,
        })
    }

    pub(super) fn plan(&self, snapshot: &Snapshot) -> Result<Plan> {
        let task = TaskToken::parse(snapshot, &self.task)?.into_task_as_shown();
        let named = self
            .page
            .as_deref()
            .map(|page| write::path_of(snapshot, page));
        let named = named.transpose()?;
        // On a page that is named and has it, "#3" is text, such as the number of an issue.
        let is_text = snapshot.project.content_pages().any(|file| {
            Some(&file.path) == named.as_ref()
                && !passage::find(&file.page, None, &self.old).is_empty()
        });
        let mut whole = Plan {
            headline: Some(format!("Edited {}.", clip(&one_line(&self.old), 60))),
            is_batch: true,
            ..Plan::default()
        };
        let numbers = match numbers(&self.old) {
            Some(numbers) if !is_text => numbers,
            _ => {
                let page = match &self.page {
                    Some(page) => page.clone(),
                    None => self.page_with_old(snapshot, &task)?.to_string(),
                };
                let edit = Operation::edit(&self.old, &self.new)?;
                self.add_step(&mut whole, &mut snapshot.clone(), page, edit)?;
                return Ok(whole);
            }
        };

        let as_shown = snapshot.before_staging().unwrap_or(snapshot);
        let statements = tasks::numbered_statements(as_shown, &task).context(
            "some statements of that `task` have been settled or have changed, so its numbers no longer hold: quote the words, or take the task again",
        )?;
        let mut staged = snapshot.clone();
        for number in numbers {
            ensure!(
                (1..=statements.len()).contains(&number),
                "that `task` has no statement {number}: its last is {}",
                statements.len()
            );
            let open = &statements[number - 1];
            let path = &open.file.path;
            ensure!(
                named.as_ref().is_none_or(|named| named == path),
                "statement {number} is on {}: give that `page`, or none",
                snapshot.project.layout.page_name(path)
            );
            let file = staged.project.content_pages().find(|it| it.path == *path);
            let index = file
                .and_then(|now| index_now(&open.file.page, open.checked.statement, &now.page))
                .with_context(|| {
                    format!("an earlier change has altered statement {number}: quote its new words")
                })?;
            let new = with_inner_references(open.statement(), authoring::cleaned(&self.new)?);
            if !new.trim_start().starts_with("[^")
                && let Some(next) = dependent_sentence(&open.file.page, open.checked.statement)
            {
                whole.notices.push(format!(
                    "statement {number} is followed by \"{}\": edit that if it has lost its subject",
                    clip(&next.words, 100)
                ));
            }
            let edit = Operation::Restate { index, new };
            self.add_step(&mut whole, &mut staged, path.to_string(), edit)?;
        }
        Ok(whole)
    }

    fn add_step(
        &self,
        whole: &mut Plan,
        staged: &mut Snapshot,
        page: String,
        edit: Operation,
    ) -> Result<()> {
        let mut arguments = Ingest {
            page: Some(page),
            task: Some(self.task.clone()),
            ..Ingest::default()
        };
        // A revision is of one page, as it was before the first step.
        if whole.change.files.is_empty() {
            arguments.base.clone_from(&self.base);
        }
        let mut plan = write::plan(staged, &Write::parse(&arguments, || Ok(edit))?)?;
        staged.stage(&plan.change);
        plan.headline = None;
        let summary = plan.change.summary.clone();
        batch::join(whole, plan);
        whole.change.summary = summary;
        Ok(())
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

/// The next sentence of a statement's paragraph, if it starts with a word that points back.
fn dependent_sentence(page: &Page, index: usize) -> Option<&Statement> {
    const PRONOUNS: [&str; 7] = ["It", "Its", "They", "This", "That", "These", "Such"];
    let next = page.statements.get(index + 1)?;
    let between = page
        .text
        .get(page.statements[index].span.end..next.span.start)?;
    let first_word = next.words.split(' ').next()?;
    (between.matches('\n').count() < 2 && PRONOUNS.contains(&first_word)).then_some(next)
}

/// For `#3`, `#3 #4` or `#3, #4`. Each is given once.
fn numbers(old: &str) -> Option<Vec<usize>> {
    let words = old.split([' ', ',']).filter(|word| !word.is_empty());
    let numbers = words.map(|word| word.strip_prefix('#')?.parse::<usize>().ok());
    let mut numbers: Vec<usize> = numbers.collect::<Option<_>>()?;
    numbers.sort_unstable();
    numbers.dedup();
    (!numbers.is_empty()).then_some(numbers)
}

/// Where the statement that had `index` on the page as `shown` stands after the edits so far.
fn index_now(shown: &Page, index: usize, now: &Page) -> Option<usize> {
    let words = &shown.statements[index].words;
    let twins = shown.statements.iter().filter(|it| it.words == *words);
    let has_twin = twins.count() > 1;
    let keys = |page: &Page| {
        let mut keys = Vec::new();
        for statement in &page.statements {
            let mut key = statement.words.clone();
            // Statements of the same words are told apart by what they cite.
            if has_twin {
                for footnote in statement
                    .marks
                    .iter()
                    .filter_map(|it| page.footnote(&it.label))
                {
                    key += &Citation::read(&footnote.content).target.to_string();
                }
            }
            keys.push(key);
        }
        keys
    };
    let (old, new) = (keys(shown), keys(now));
    let old = Vec::from_iter(old.iter().map(String::as_str));
    let new = Vec::from_iter(new.iter().map(String::as_str));
    let ops = diff::steps(Algorithm::Myers, &old, &new);
    let mut ranges = ops.iter().map(|op| op.as_tag_tuple());
    let (_, old, new) =
        ranges.find(|(tag, old, _)| *tag == DiffTag::Equal && old.contains(&index))?;
    Some(new.start + index - old.start)
}

/// The references inside a statement, as in a table's row, would go with its old words.
fn with_inner_references(statement: &Statement, mut new: String) -> String {
    if !new.trim().is_empty() && !new.contains("[^") {
        let span = passage::span_without_trailing_references(statement);
        let inner = statement
            .marks
            .iter()
            .filter(|it| span.contains(&it.span.start));
        let references: String = inner.map(|it| format!("[^{}]", it.label)).collect();
        new.insert_str(new.trim_end_matches([' ', '|']).len(), &references);
    }
    new
}
