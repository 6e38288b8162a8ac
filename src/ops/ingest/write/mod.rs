//! `write`, `append`, `edit` and `confirm`, and the saving of what `remember` has placed.
//!
//! Each finds its [`Target`], asks [`Permission`] whether the writer may do it, and makes the
//! page's new text. From there on all take the same path, in `save`.

mod new_page;
mod overrule;
mod permission;
mod save;
mod target;

use anyhow::{Result, bail, ensure};

use super::command::Note;
use super::{Content, Operation, Plan, Write};
use crate::authoring::{self, shown, splice};
use crate::base::RelPath;
use crate::evidence::CheckedStatement;
use crate::page::{Page, Span, frontmatter, markup};
use crate::snapshot::Snapshot;
use permission::Permission;
use save::Rewrite;
pub use save::not_confirmed;
use target::{Section, Target};

pub fn plan(snapshot: &Snapshot, request: &Write) -> Result<Plan> {
    match &request.operation {
        Operation::Replace(content) => replace(snapshot, request, content),
        Operation::Append(content) => append(snapshot, request, content),
        Operation::Edit { old, new } => edit(snapshot, request, |page, checks, section| {
            authoring::replace_passage(page, checks, section, old, new)
        }),
        Operation::Restate { index, new } => edit(snapshot, request, |page, checks, _| {
            authoring::replace_statement(page, checks, *index, new)
        }),
        Operation::Confirm { quote } => confirm(snapshot, request, quote.as_deref()),
        Operation::Supersede(arguments) => overrule::supersede(snapshot, request, arguments),
        Operation::Note(note) => add_note(snapshot, request, note),
    }
}

/// The path of the existing page that a writer names.
pub fn path_of(snapshot: &Snapshot, page: &str) -> Result<RelPath> {
    Ok(Target::existing(snapshot, page)?.file().path.clone())
}

fn replace(snapshot: &Snapshot, request: &Write, content: &Content) -> Result<Plan> {
    let target = Target::new_or_existing(snapshot, &request.page, content)?;
    target.ensure_not_reserved(snapshot)?;
    let permission = Permission::new(snapshot, request, &target)?;
    let old = &target.file().page;
    let text = match &target.section {
        Some(Section { name, span: None }) => splice::append(old, Some(name), &content.body),
        _ => {
            let section_span = target.section_span();
            let span = section_span.clone().unwrap_or_else(|| old.body());
            permission.ensure_may_replace(span.clone(), &content.body)?;
            if is_same_as_read(snapshot, &target, span, &content.body) {
                old.text.clone()
            } else {
                splice::replace(old, section_span, &content.body)
            }
        }
    };
    let page = with_given_frontmatter(text, content, old)?;
    save::plan(
        snapshot,
        request,
        &target,
        &permission,
        Rewrite::new("Wrote", page),
    )
}

fn append(snapshot: &Snapshot, request: &Write, content: &Content) -> Result<Plan> {
    let target = Target::new_or_existing(snapshot, &request.page, content)?;
    target.ensure_index_or_not_reserved(snapshot)?;
    let permission = Permission::new(snapshot, request, &target)?;
    let old = &target.file().page;
    let text = splice::append(old, target.section_name(), &content.body);
    let page = with_given_frontmatter(text, content, old)?;
    let verb = if target.destination.is_new {
        "Wrote"
    } else {
        "Added to"
    };
    save::plan(
        snapshot,
        request,
        &target,
        &permission,
        Rewrite::new(verb, page),
    )
}

fn add_note(snapshot: &Snapshot, request: &Write, note: &Note) -> Result<Plan> {
    let target = Target::new_or_existing(snapshot, &request.page, &note.addition)?;
    target.ensure_not_reserved(snapshot)?;
    let permission = Permission::new(snapshot, request, &target)?;
    let old = &target.file().page;
    let edited = Page::parse(markup::spliced(&old.text, note.edits.clone()));
    let text = splice::append(&edited, target.section_name(), &note.addition.body);
    let page = with_given_frontmatter(text, &note.addition, old)?;
    let rewrite = Rewrite::new("Noted", page);
    save::plan(snapshot, request, &target, &permission, rewrite)
}

/// `edited` makes the new page from the old one, its checks, and the section that was named.
fn edit(
    snapshot: &Snapshot,
    request: &Write,
    edited: impl Fn(&Page, &[CheckedStatement], Option<&str>) -> Result<Page>,
) -> Result<Plan> {
    let target = Target::existing(snapshot, &request.page)?;
    target.ensure_index_or_not_reserved(snapshot)?;
    let permission = Permission::new(snapshot, request, &target)?;
    permission.ensure_base_is_current()?;
    ensure!(
        target.section.is_none() || target.section_span().is_some(),
        "the page has no such written section: name the page alone"
    );
    let file = target.file();
    let checks = snapshot.check(file);
    let page = edited(&file.page, &checks, target.section_name())?;
    save::plan(
        snapshot,
        request,
        &target,
        &permission,
        Rewrite::new("Edited", page),
    )
}

fn confirm(snapshot: &Snapshot, request: &Write, quote: Option<&str>) -> Result<Plan> {
    let target = Target::existing(snapshot, &request.page)?;
    target.ensure_index_or_not_reserved(snapshot)?;
    let permission = Permission::new(snapshot, request, &target)?;
    if let Some(task) = permission.digest_as_shown()
        && let Some(plan) = overrule::keep(snapshot, &target, &task, quote)?
    {
        return Ok(plan);
    }
    let rewrite = Rewrite {
        verb: "Confirmed",
        confirmed: permission.confirmable_statements(quote)?,
        page: target.file().page.clone(),
    };
    save::plan(snapshot, request, &target, &permission, rewrite)
}

/// Whether `content` is only what a read of `span` shows. Writing that back must change no byte.
fn is_same_as_read(snapshot: &Snapshot, target: &Target, span: Span, content: &Page) -> bool {
    let as_read = shown::pieces(snapshot, target.file(), span).join("\n");
    let Ok(as_read) = authoring::cleaned(&as_read) else {
        return false;
    };
    splice::without_block(&Page::parse(as_read)).trim() == splice::without_block(content).trim()
}

/// Parses the page's new `text`, once the fields of the content's frontmatter are set in it.
fn with_given_frontmatter(mut text: String, content: &Content, old: &Page) -> Result<Page> {
    // Frontmatter that is passed back as it was read is accepted even if it is invalid.
    if content.frontmatter_text != old.text[old.frontmatter.span.clone()] {
        if let Some(problem) = &content.frontmatter.error {
            bail!(
                "the content's frontmatter is not valid YAML (line {}: {}): quote values that hold `: `",
                problem.line,
                problem.message
            );
        }
        for (key, entry) in frontmatter::entries(&content.frontmatter_text) {
            text = frontmatter::with_entry(&text, &key, &entry);
        }
    }
    Ok(Page::parse(text))
}
