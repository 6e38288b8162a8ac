//! What only a new page needs: frontmatter, a check for duplicates, and the links that await it.

use anyhow::{Result, ensure};

use super::permission::Permission;
use super::target::Target;
use crate::analysis::overlap;
use crate::authoring::links;
use crate::base::RelPath;
use crate::base::text::list;
use crate::model::{PageFile, Schema, Source};
use crate::ops::Draft;
use crate::ops::ingest::Write;
use crate::page::{Link, Page, frontmatter, markup};
use crate::snapshot::Snapshot;
use crate::tasks;

/// `page` with a `type`, a `title` and its document's `date` first in its frontmatter.
/// Fails if the schema wants more.
pub fn with_frontmatter(
    snapshot: &Snapshot,
    request: &Write,
    target: &Target,
    permission: &Permission,
    page: &Page,
) -> Result<Page> {
    let schema = Schema::of(&snapshot.project);
    let (path, layout) = (&target.file().path, &snapshot.project.layout);
    let plan = snapshot.plan();
    let topic = plan.topic_at(path);
    let is_for_task = request.task.is_some();
    let page_type = match page.frontmatter.text("type") {
        _ if is_for_task && *path == layout.plan() => PageFile::PLAN.to_owned(),
        Some(given) => given,
        // The overview and its like lie in no type's folder.
        None if topic.is_some() && path.folder() == layout.wiki => "guide".to_owned(),
        None => schema.type_for(path, &layout.wiki),
    };
    let title = page
        .title()
        .unwrap_or_else(|| default_title(snapshot, request, target, permission, page));

    let mut head = frontmatter::with_text("", "type", &page_type);
    head = frontmatter::with_text(&head, "title", &title);
    if let Some(source) = summarised_source(snapshot, permission, &target.file().path)
        && let Some(date) = source.document().and_then(|it| it.date.as_deref())
    {
        head = frontmatter::with_entry(&head, "date", &format!("date: {date}\n"));
    }
    if let Some(topic) = topic
        && !topic.question.is_empty()
    {
        head = frontmatter::with_text(&head, "description", &topic.question);
    }
    for (key, entry) in frontmatter::entries(&page.text[page.frontmatter.span.clone()]) {
        head = frontmatter::with_entry(&head, &key, &entry);
    }
    let body = page.text[page.body()].trim_start_matches('\n');
    let page = Page::parse(format!("{head}\n{body}"));

    if let Some(rules) = schema.types.get(&page_type) {
        let missing: Vec<&String> = rules.missing(&page).collect();
        ensure!(
            missing.is_empty(),
            "SCHEMA.md requires {} of a `{page_type}`, so nothing was written: start the content with frontmatter that has it",
            list(missing, 10)
        );
    }
    Ok(page)
}

/// The title of a page whose content gives none.
fn default_title(
    snapshot: &Snapshot,
    request: &Write,
    target: &Target,
    permission: &Permission,
    page: &Page,
) -> String {
    if let Some(title) = &request.title {
        return title.clone();
    }
    if let Some(source) = summarised_source(snapshot, permission, &target.file().path)
        && let Some(document) = source.document()
    {
        if let Some(title) = &document.title {
            return title.clone();
        }
        // The page for `raw/calls/acme.md` is named `calls-acme`, which makes a poor title.
        let is_in_subfolder = !snapshot
            .project
            .layout
            .document_folders
            .contains(&source.path.folder());
        if is_in_subfolder {
            return source.path.name().to_owned();
        }
    }
    // The id of a task to write a wanted page spells its name as the links to it do.
    let task = request.task.as_deref().unwrap_or_default();
    target
        .destination
        .title_as_spelled_in(&format!("{task} {}", page.text))
}

/// The document that the page at `path` is the summary of.
fn summarised_source<'a>(
    snapshot: &'a Snapshot,
    permission: &Permission<'a>,
    path: &RelPath,
) -> Option<&'a Source> {
    permission
        .document_to_digest()
        .or_else(|| tasks::summarised_by(snapshot, path))
}

/// Refuses a page that mostly repeats another. Every document may have its summary, though.
pub fn ensure_not_covered(
    snapshot: &Snapshot,
    permission: &Permission,
    new: &PageFile,
) -> Result<()> {
    if new.is_plan() || summarised_source(snapshot, permission, &new.path).is_some() {
        return Ok(());
    }
    let Some((other, coverage)) = overlap::most_covering(&snapshot.project, new) else {
        return Ok(());
    };
    let layout = &snapshot.project.layout;
    let other = layout.page_name(&other.path);
    ensure!(
        coverage < layout.settings.write.max_overlap,
        "{other} already covers {:.0}% of this page, so nothing was written: enrich {other} with `append` or `edit`, or pass `force`",
        coverage * 100.0
    );
    Ok(())
}

/// Points broken links that name the new page, by title, file name or alias, to it.
pub fn connect_waiting_links(snapshot: &Snapshot, new: &PageFile, draft: &mut Draft) {
    let project = &snapshot.project;
    if !project.wiki_is_ours() {
        return;
    }
    let mut names = vec![new.title(), new.path.stem().to_owned()];
    names.extend(new.page.aliases());
    let names: Vec<String> = names
        .iter()
        .map(|name| markup::portable_name(name))
        .collect();
    let names_new_page = |link_target: &str| {
        let file_name = link_target.rsplit('/').next().unwrap_or(link_target);
        names.contains(&markup::portable_name(file_name.trim_end_matches(".md")))
    };

    for (wanted, linking_paths) in &snapshot.backlinks().wanted {
        if !names_new_page(wanted) {
            continue;
        }
        for file in linking_paths
            .iter()
            .filter_map(|path| project.pages.get(path))
        {
            let edits = file
                .page
                .written_links()
                .filter(|link| {
                    names_new_page(&link.target) && is_broken_in_body(snapshot, file, link)
                })
                .map(|link| links::relinked(snapshot, &file.path, &file.page, link, &new.path))
                .collect();
            draft.put_page(&file.path, markup::spliced(&file.page.text, edits));
        }
    }
}

fn is_broken_in_body(snapshot: &Snapshot, file: &PageFile, link: &Link) -> bool {
    // A link to a page of the plan is right as it is, though a new page may have the same file name.
    let plan = snapshot.plan();
    let planned = plan.topic_linked(&snapshot.project, &file.path, link);
    let beside = file.path.folder().join(&link.target);
    link.span.start >= file.page.body().start
        && planned.is_none_or(|topic| Some(&topic.page) != beside.as_ref())
        && !link.is_external()
        && snapshot
            .links()
            .resolve(&snapshot.project, &file.path, link)
            .is_none()
}
