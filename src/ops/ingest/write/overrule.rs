//! What a writer does about a statement that a newer document speaks of: supersede it, or keep it.

use std::cmp::Reverse;

use anyhow::{Context, Result, bail, ensure};

use super::permission::Permission;
use super::save::{self, Rewrite};
use super::target::Target;
use crate::analysis::likeness::{self, Likeness};
use crate::analysis::{dates, kinship, newer};
use crate::authoring::apart::StatementsByPage;
use crate::authoring::history::{self, Supersession};
use crate::base::RelPath;
use crate::base::text::{clip, count, one_line};
use crate::compile::log;
use crate::evidence::Citation;
use crate::model::{PageFile, Source};
use crate::ops::ingest::command::Supersede;
use crate::ops::ingest::{Plan, Write};
use crate::ops::{Draft, reference, today};
use crate::page::Page;
use crate::snapshot::Snapshot;
use crate::tasks::{self, Task};

/// Looking for rivals reads every statement of the wiki, so it is done for this many new ones.
const MAX_LOOKED_UP: usize = 12;
const MAX_RIVALS: usize = 3;

pub fn supersede(snapshot: &Snapshot, request: &Write, arguments: &Supersede) -> Result<Plan> {
    let target = Target::existing(snapshot, &request.page)?;
    target.ensure_not_reserved(snapshot)?;
    let permission = Permission::new(snapshot, request, &target)?;
    let file = target.file();
    let index = quoted_statement(&target, &arguments.old)?;
    let replacement = Page::parse(arguments.new.clone());

    let by = match &arguments.by {
        Some(name) => Some(named_successor(snapshot, name)?),
        None => implied_successor(snapshot, file, index, &replacement, &permission),
    };
    let day = by.as_ref().and_then(|by| day_of(snapshot, by, file, index));
    if let (Some(by), Some(day)) = (&by, &day)
        && let Some(own) = dates::of_statement_or_page(snapshot, file, index)
    {
        ensure!(
            *day >= own,
            "{by} is of {day}, and so cannot overrule a statement of {own}: if its point is worth keeping, `append` it as \"Previously, ...\""
        );
    }
    let supersession = Supersession {
        day: arguments.date.clone().or(day).unwrap_or_else(today),
        by,
    };
    let page = history::supersede(&snapshot.project, file, index, &supersession, &replacement)?;
    let rewrite = Rewrite::new("Superseded in", page);
    save::plan(snapshot, request, &target, &permission, rewrite)
}

/// The index of the one current statement that has `quote`.
fn quoted_statement(target: &Target, quote: &str) -> Result<usize> {
    let page = &target.file().page;
    let quote = one_line(quote.trim_end_matches('…'));
    let mut found: Vec<_> = page.statements_in(target.span()).collect();
    found.retain(|(_, statement)| {
        statement.words.contains(&quote)
            || one_line(&page.text[statement.span.clone()]).contains(&quote)
    });
    let is_known = !found.is_empty();
    found.retain(|(_, statement)| !statement.is_history());
    if let Some((index, _)) = found.iter().find(|(_, it)| it.words == quote) {
        return Ok(*index);
    }
    let quote = clip(&quote, 80);
    match found[..] {
        [(index, _)] => Ok(index),
        [] if is_known => bail!("\"{quote}\" is history already"),
        [] => bail!("no statement there has \"{quote}\": give words of one as `old`"),
        _ => bail!("`old` fits {} statements: quote more of one", found.len()),
    }
}

fn named_successor(snapshot: &Snapshot, name: &str) -> Result<RelPath> {
    // It may be as a task printed it, with lines.
    let bare = name.split(':').next().unwrap_or(name);
    let paths = [name, bare].map(|name| reference::path(snapshot, name).ok());
    let mut paths = paths.into_iter().flatten();
    paths
        .find(|path| snapshot.project.sources.contains_key(path))
        .or_else(|| reference::page_path(snapshot, name))
        .with_context(|| {
            let name = clip(name, 80);
            format!("`{name}` is no document or page: give the one that overrules it as `source`")
        })
}

/// The newest document that the replacement cites; or else the task's; or else the closest newer one.
///
/// A replacement may also cite what the statement did, for a part that still holds. That overrules it only
/// if nothing else does, as a later entry of running notes may.
fn implied_successor(
    snapshot: &Snapshot,
    file: &PageFile,
    index: usize,
    replacement: &Page,
    permission: &Permission,
) -> Option<RelPath> {
    let project = &snapshot.project;
    let footnotes = replacement.footnotes.iter();
    let paths = footnotes.filter_map(|it| Citation::read(&it.content).target.path().cloned());
    let cited = paths.filter_map(|path| project.source(path.as_str()));
    let newest = cited.min_by_key(|&it| Reverse(it.document().and_then(|it| it.date.as_deref())));
    let newest = newest.map(|source| source.path.clone());
    let own = kinship::cited_paths(&file.page, &file.page.statements[index]);
    if newest.as_ref().is_some_and(|path| !own.contains(path)) {
        return newest;
    }
    let mut related = newer::pairs(snapshot, file);
    related.retain(|pair| pair.statement == index && pair.is_related());
    if let Some(task) = permission.digest_as_shown() {
        let path = &task.paths[0];
        // A digest also shows statements that were left over from the digests before it.
        let is_left_over = related.iter().any(|it| it.later.is_some())
            && related.iter().all(|it| it.passage.path != *path);
        if !is_left_over && !own.contains(path) {
            return Some(path.clone());
        }
    }
    let closest = related
        .iter()
        .max_by(|left, right| left.score.total_cmp(&right.score));
    closest.map(|pair| pair.passage.path.clone()).or(newest)
}

/// Running notes have a day for each entry, so the passage that speaks of the statement decides.
fn day_of(snapshot: &Snapshot, by: &RelPath, file: &PageFile, index: usize) -> Option<String> {
    let project = &snapshot.project;
    if let Some(page) = project.pages.get(by) {
        return dates::of_page(project, page);
    }
    let mut pairs = newer::pairs(snapshot, file).into_iter();
    match pairs.find(|pair| pair.statement == index && pair.passage.path == *by) {
        Some(pair) => Some(pair.passage.date.clone()),
        None => project
            .source(by.as_str())
            .and_then(Source::document)?
            .date
            .clone(),
    }
}

/// `confirm` with a digest's id: the statements of the page that it showed still hold. `None` if it
/// showed none there.
pub fn keep(
    snapshot: &Snapshot,
    target: &Target,
    task: &Task,
    quote: Option<&str>,
) -> Result<Option<Plan>> {
    let path = &target.file().path;
    let only = quote.map(|it| quoted_statement(target, it)).transpose()?;
    let mut kept = tasks::shown_comparisons(snapshot, task);
    kept.retain(|it| it.file.path == *path && only.is_none_or(|index| index == it.statement));
    if kept.is_empty() {
        return Ok(None);
    }
    let name = snapshot.project.layout.page_name(path);
    let mut draft = Draft::new(snapshot, format!("confirm {name}"));
    let keys = kept.iter().flat_map(|it| it.keys()).collect();
    draft.log_entry(kept_entry(name, keys));
    Ok(Some(Plan {
        headline: Some(kept_line(name, kept.len())),
        change: draft.with_upkeep()?.into_change()?,
        ..Plan::default()
    }))
}

/// Has the log settle the pairs of statements that were confirmed after a read. Returns a line that
/// says so, if they had any.
pub fn keep_confirmed(
    snapshot: &Snapshot,
    file: &PageFile,
    confirmed: &[usize],
    draft: &mut Draft,
) -> Option<String> {
    if confirmed.is_empty() {
        return None;
    }
    let mut pairs = newer::pairs(snapshot, file);
    pairs.retain(|pair| confirmed.contains(&pair.statement));
    if pairs.is_empty() {
        return None;
    }
    let name = snapshot.project.layout.page_name(&file.path);
    draft.log_entry(kept_entry(
        name,
        pairs.iter().flat_map(|it| it.keys()).collect(),
    ));
    Some(kept_line(name, confirmed.len()))
}

fn kept_entry(page: &str, keys: Vec<String>) -> log::Entry {
    log::Entry {
        verb: "Kept statements of",
        subject: page.to_owned(),
        remark: String::new(),
        finishes: keys,
    }
}

fn kept_line(page: &str, statements: usize) -> String {
    format!("Kept {} of {page}.", count(statements, "statement"))
}

/// Words alone cannot tell a reversal from a rewording, but whoever has just written one can.
pub fn rivals_of_new_statements(snapshot: &Snapshot, old: &Page, new: &PageFile) -> Vec<String> {
    let project = &snapshot.project;
    let has = |page: &Page, words: &str| page.statements.iter().any(|it| it.words == words);
    let statements = new.page.statements.iter();
    let added = statements.filter(|it| !it.is_history() && !has(old, &it.words));
    let mut lines = Vec::new();
    let mut pages = StatementsByPage::default();
    for statement in added.take(MAX_LOOKED_UP) {
        let cited = kinship::cited_paths(&new.page, statement);
        for alike in likeness::find(project, &statement.words) {
            let rival = &alike.file.page.statements[alike.statement];
            let is_replaced = alike.file.path == new.path && !has(&new.page, &rival.words);
            let has_same_evidence =
                !cited.is_empty() && cited == kinship::cited_paths(&alike.file.page, rival);
            if alike.likeness < Likeness::Contradicts || is_replaced || has_same_evidence {
                continue;
            }
            let words = pages.of(snapshot, alike.file).line(alike.statement);
            let line = format!("- {}: {words}", project.layout.page_name(&alike.file.path));
            if lines.len() < MAX_RIVALS && !lines.contains(&line) {
                lines.push(line);
            }
        }
    }
    if !lines.is_empty() {
        let heading =
            "If this overrules one of these, `supersede` that, with its page and words as `old`:";
        lines.insert(0, heading.to_owned());
    }
    lines
}
