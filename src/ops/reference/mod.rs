//! What the `page` of a request means. Whatever an answer prints as a reference can be passed back.

mod in_source;
mod paths;

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};

pub use paths::{miss, page_path, path, scope, split_section};

use crate::base::text::list;
use crate::base::{Lines, RelPath};
use crate::code::Definition;
use crate::compile::{self, Form, index};
use crate::evidence::{Part, Target};
use crate::model::{Commit, Layout, LeftOut, PageFile, Project, Source, Symbol};
use crate::retrieval::names;
use crate::snapshot::Snapshot;

const MAX_BYTES: usize = 2_000;
const MAX_CHOICES: usize = 8;

pub enum Reference<'a> {
    /// With the section that was named.
    Page(Arc<PageFile>, Option<String>),
    Folder(RelPath),
    File(&'a Source),
    /// With its overloads.
    Symbol(&'a Source, Vec<&'a Definition>),
    Lines(&'a Source, Lines),
    Commit(Commit),
}

impl<'a> Reference<'a> {
    pub fn parse(snapshot: &'a Snapshot, typed: &str) -> Result<Self> {
        let typed = typed.trim().trim_matches('`');
        ensure!(
            !typed.is_empty(),
            "`page` is empty: give a page, a folder, a file or file#Symbol; read_index lists them"
        );
        ensure!(
            typed.len() < MAX_BYTES,
            "`page` is over the limit of 2,000 bytes: give a page's name or a path"
        );
        let root = format!("{}{}", snapshot.root.display(), std::path::MAIN_SEPARATOR);
        let typed = without_line_numbers(typed.strip_prefix(&root).unwrap_or(typed));

        if let Some(source) = snapshot.project.source(typed) {
            return Ok(Self::File(source));
        }
        let target = Target::parse(typed).ok();
        if let Some(target) = &target
            && let Some(found) = Self::as_citation(snapshot, target)?
        {
            return Ok(found);
        }
        let (name, section) = split_section(snapshot, typed);
        if let Some(page) = page_named(snapshot, name) {
            return Ok(Self::Page(page, section.map(str::to_owned)));
        }
        let path = path(snapshot, name)?;
        if let Some(found) = Self::at_path(snapshot, &path, section)? {
            return Ok(found);
        }
        let in_file = match (section, target) {
            // A heading may hold what no symbol does: spaces and slashes.
            (Some(heading), _) if heading.contains([' ', '/']) && !heading.contains('"') => {
                Some((path, Part::Symbol(heading.to_owned())))
            }
            (_, Some(Target::Source { path, part, .. })) => Some((path, part)),
            _ => None,
        };
        if let Some((tail, part)) = in_file {
            match names::files_ending_with(snapshot, tail.as_str())[..] {
                [] => {}
                [source] => return in_source::part(snapshot, source, &part),
                ref files => {
                    return Err(ambiguous(
                        typed,
                        files.iter().map(|file| file.path.to_string()),
                    ));
                }
            }
        }
        Self::as_bare_symbol(snapshot, typed)?.ok_or_else(|| miss(snapshot, name))
    }

    /// A commit, or a part of a file whose whole path is given.
    fn as_citation(snapshot: &'a Snapshot, target: &Target) -> Result<Option<Self>> {
        let project = &snapshot.project;
        if let Target::Commit(id) = target {
            let commit = project
                .history
                .commit(id)
                .with_context(|| snapshot.project.history.why_not_found(id))?;
            return Ok(Some(Self::Commit(commit)));
        }
        let Target::Source { path, part, quote } = target else {
            return Ok(None);
        };
        if let Some(source) = project.source_spelled(path) {
            if quote.is_none() {
                return in_source::part(snapshot, source, part).map(Some);
            }
            let cited = snapshot.checker.cite(project, target, "", "")?;
            return Ok(Some(Self::Lines(
                source,
                cited.lines.unwrap_or(Lines::one(1)),
            )));
        }
        let (Part::Lines(lines), Some(file)) = (part, project.pages.get(path)) else {
            return Ok(None);
        };
        let page = &file.page;
        let section = page
            .sections
            .iter()
            .rfind(|section| page.line(section.span.start) <= lines.first);
        let current = compile::page(snapshot, path, Form::Read).unwrap_or_else(|| file.clone());
        Ok(Some(Self::Page(
            current,
            section.map(|section| section.title.clone()),
        )))
    }

    /// A source, the schema or a folder.
    fn at_path(
        snapshot: &'a Snapshot,
        path: &RelPath,
        section: Option<&str>,
    ) -> Result<Option<Self>> {
        let project = &snapshot.project;
        if let (Some(source), Some(section)) = (project.source(path.as_str()), section) {
            return in_source::part(snapshot, source, &Part::Symbol(section.to_owned())).map(Some);
        }
        if names_schema(&project.layout, path) {
            let schema = PageFile::unsaved(
                &project.layout.schema(),
                compile::scaffold::schema(snapshot),
            );
            return Ok(Some(Self::Page(schema, section.map(str::to_owned))));
        }
        ensure_not_left_out(project, path)?;
        let is_index = Layout::is_index(path) || path.as_str() == "index";
        let path = if is_index {
            path.folder()
        } else {
            path.clone()
        };
        let Ok(found) = scope(snapshot, Some(&path.to_string())) else {
            return Ok(None);
        };
        Ok(Some(match project.source(found.as_str()) {
            Some(source) => Self::File(source),
            None => Self::Folder(found),
        }))
    }

    /// A symbol with no file. One in the project's own code wins over those in its tests.
    fn as_bare_symbol(snapshot: &'a Snapshot, typed: &str) -> Result<Option<Self>> {
        let symbols = names::symbols(snapshot, typed);
        let [first, others @ ..] = &symbols[..] else {
            return Ok(None);
        };
        if others
            .first()
            .is_some_and(|next| next.source.role <= first.source.role)
        {
            return Err(ambiguous(
                typed,
                symbols.iter().copied().map(Symbol::address),
            ));
        }
        let overloads = first
            .source
            .outline()
            .map(|outline| outline.named(&first.definition.qualified));
        Ok(overloads.map(|overloads| Self::Symbol(first.source, overloads)))
    }
}

/// Hits are printed as `path#Symbol :12-30`.
fn without_line_numbers(typed: &str) -> &str {
    match typed.rsplit_once(" :") {
        Some((name, lines)) if lines.chars().all(|c| c.is_ascii_digit() || c == '-') => name,
        _ => typed,
    }
}

fn ambiguous(typed: &str, choices: impl Iterator<Item = String>) -> anyhow::Error {
    anyhow!(
        "`{typed}` could be {}: name one",
        list(choices, MAX_CHOICES)
    )
}

/// The page of this name, or of the component in this folder, as a reader should see it now.
fn page_named(snapshot: &Snapshot, name: &str) -> Option<Arc<PageFile>> {
    let component = path(snapshot, name)
        .ok()
        .and_then(|folder| snapshot.components().by_folder.get(&folder));
    let path = match component {
        Some(component) => component.page.clone(),
        None => page_path(snapshot, name)?,
    };
    if !Layout::is_index(&path) {
        return compile::page(snapshot, &path, Form::Read);
    }
    let pages = &snapshot.project.pages;
    let saved = pages.get(&path)?;
    if saved.page.block.is_none() {
        return compile::page(snapshot, &path, Form::Read);
    }
    let outdated = index::outdated(snapshot, pages, Some(std::slice::from_ref(&path)));
    match outdated.into_iter().find(|(outdated, _)| *outdated == path) {
        Some((_, Some(text))) => Some(PageFile::unsaved(&path, text)),
        _ => Some(saved.clone()),
    }
}

/// From the root or from the wiki's folder, with or without `.md`.
fn names_schema(layout: &Layout, path: &RelPath) -> bool {
    let schema = layout.schema();
    let spellings = [path.clone(), layout.wiki.child(path.as_str())];
    spellings
        .iter()
        .any(|path| *path == schema || format!("{path}.md") == schema.as_str())
}

fn ensure_not_left_out(project: &Project, path: &RelPath) -> Result<()> {
    for path in std::iter::once(path.clone()).chain(path.ancestors()) {
        match project.left_out.get(&path) {
            Some(why @ LeftOut::Bulk(_)) => {
                bail!(
                    "{path} is not read: {}. If you need it, open it with your own tools",
                    why.reason()
                )
            }
            Some(why) => bail!("{path} is not read: {}", why.reason()),
            None => {}
        }
    }
    Ok(())
}
