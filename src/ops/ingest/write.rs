//! `write`, `edit`, `append` and `confirm`: each makes a page's new text, and all save it the same way.

use anyhow::{Result, bail, ensure};

use super::destination::Destination;
use super::permission::{Confirmed, Permission};
use super::{Plan, required};
use crate::analysis::overlap;
use crate::authoring::{self, Saving, links, shown};
use crate::base::RelPath;
use crate::base::text::{clip, count, list};
use crate::evidence::Check;
use crate::model::{Layout, PageFile, Schema};
use crate::ops::{Action, Draft, Ingest, reference, today};
use crate::page::{Frontmatter, Page, frontmatter, markup};
use crate::snapshot::Snapshot;
use crate::tasks;

/// With `author`, the page says which model wrote it.
pub fn plan(
    snapshot: &Snapshot,
    action: Action,
    request: &Ingest,
    author: Option<&str>,
) -> Result<Plan> {
    let (name, section) = reference::split_section(
        snapshot,
        required(
            &request.page,
            "page",
            "the page's name, such as concepts/retries",
        )?,
    );
    let content = match (action, &request.content) {
        (Action::Confirm, _) => String::new(),
        (Action::Edit, Some(content)) => authoring::cleaned(content)?,
        _ => authoring::cleaned(required(
            &request.content,
            "content",
            "the markdown to save",
        )?)?,
    };
    let given = Frontmatter::parse(if action == Action::Edit { "" } else { &content });
    let destination = Destination::of(snapshot, name, given.text("type").as_deref())?;
    let (old, layout) = (&*destination.file, &snapshot.project.layout);
    if destination.is_new && matches!(action, Action::Edit | Action::Confirm) {
        return Err(reference::miss(snapshot, name));
    }
    ensure!(
        !layout.is_reserved(&old.path) || (Layout::is_index(&old.path) && action != Action::Write),
        "{} is kept by wikic and the user: write to another page",
        old.path
    );
    let permission = Permission::new(snapshot, request, old, section)?;
    let (head, body) = content.split_at(given.span.end);
    let mut confirmed = Confirmed::default();
    let mut text = match action {
        Action::Write => permission.written(body)?,
        Action::Append => permission.appended(body),
        Action::Edit => permission.edited(body)?,
        _ => {
            confirmed = permission.confirmed()?;
            old.page.text.clone()
        }
    };
    if head != &old.page.text[old.page.frontmatter.span.clone()] {
        if let Some(problem) = &given.error {
            bail!(
                "the content's frontmatter is not valid YAML (line {}: {}): quote values that hold `: `",
                problem.line,
                problem.message
            );
        }
        text = frontmatter::entries(head)
            .iter()
            .fold(text, |text, (key, entry)| {
                frontmatter::with_entry(&text, key, entry)
            });
    }
    let summarised = permission.digested_here().or_else(|| {
        destination
            .is_new
            .then(|| tasks::summarised_by(snapshot, &old.path))?
    });
    if destination.is_new {
        let digested = summarised.and_then(|source| {
            // The name of such a summary starts with that of the subfolder, which makes a poor title.
            let is_in_subfolder = !snapshot
                .project
                .layout
                .document_folders
                .contains(&source.path.folder());
            source
                .document()?
                .title
                .clone()
                .or_else(|| is_in_subfolder.then(|| source.path.name().to_owned()))
        });
        // A task to write a wanted page has its name as the links spell it.
        let title = request.title.clone().or(digested).unwrap_or_else(|| {
            destination.title_in(&format!(
                "{} {text}",
                request.task.as_deref().unwrap_or_default()
            ))
        });
        text = with_frontmatter(snapshot, &old.path, text, &title)?;
    }
    let (text, broken) = links::completed(snapshot, &old.path, text, &old.page.text);
    let was_shown = |statement: usize, check: &Check| permission.was_shown(statement, check);
    let mut saved = Saving {
        wiki: snapshot,
        old,
        was_shown: &was_shown,
        confirmed: &confirmed.statements,
        today: &today(),
    }
    .save(text)?;
    if let Some(model) =
        author.filter(|_| saved.text != old.page.text && old.page.frontmatter.error.is_none())
    {
        saved.text = frontmatter::with_entry(
            &saved.text,
            "generated",
            &format!("generated: {{by: {}}}\n", serde_json::Value::from(model)),
        );
    }
    let new = PageFile::unsaved(&old.path, saved.text.clone());
    ensure!(
        markers(&new.page) == markers(&old.page),
        "the content would add or break one of wikic's own `<!-- wikic:` markers: leave it out, or put it in a code fence"
    );
    ensure!(
        new.page.frontmatter.error.is_none() || old.page.frontmatter.error.is_some(),
        "the page's frontmatter would no longer be valid YAML: quote values that hold `: `"
    );
    if let Some((other, share)) = (destination.is_new && !request.force && summarised.is_none())
        .then(|| overlap::most_covering(&snapshot.project, &new))
        .flatten()
    {
        let other = layout.page_name(&other.path);
        ensure!(
            share < layout.settings.write.max_overlap,
            "{other} already covers {:.0}% of this page, so nothing was written: enrich {other} with `append` or `edit`, or pass `force`",
            share * 100.0
        );
    }

    let target = format!(
        "{}{}",
        layout.page_name(&old.path),
        section.map(|it| format!("#{it}")).unwrap_or_default()
    );
    let verb = match action {
        Action::Confirm => "Confirmed",
        Action::Edit => "Edited",
        Action::Append if !destination.is_new => "Added to",
        _ => "Wrote",
    };
    let mut draft = Draft::new(snapshot, format!("{} {target}", verb.to_lowercase()));
    let mut report = vec![format!(
        "{verb} {target}: {} recorded.",
        count(saved.recorded, "citation")
    )];
    // A revision says that its holder has seen the whole text, so only such a writer gets one.
    if !old.page.has_written_text() || permission.has_seen_all() {
        report[0] += &format!(
            " Revision {}",
            shown::revision(snapshot, &new, 0..new.page.text.len())
        );
    }
    if saved.text == old.page.text {
        report[0] = format!("{target} already says that.");
    } else {
        draft.put_page(&old.path, saved.text);
        draft.log(verb, &old.path, section.unwrap_or_default());
    }
    if destination.is_new {
        link_up(snapshot, &new, &mut draft);
    }
    report.extend(
        saved
            .cleared
            .iter()
            .map(|words| format!("Cleared the mark of \"{}\"", clip(words, 80))),
    );
    report.extend(confirmed.gone.into_iter().map(|index| {
        let words = clip(&old.page.statements[index].words, 80);
        format!(
            "Not confirmed, since its evidence is gone: \"{words}\". `edit` it with \"[^1]: target\" as the content"
        )
    }));
    report.extend(
        Some(snapshot.stale_count(&new))
            .filter(|stale| *stale > 0)
            .map(|stale| format!("Still STALE on this page: {}", count(stale, "statement"))),
    );
    saved.warnings.extend((!broken.is_empty()).then(|| {
        format!(
            "no page yet for the link to {}; it is an enrich task, and a lint error until then",
            list(&broken, 5)
        )
    }));
    let mut said = std::collections::BTreeSet::new();
    saved.warnings.retain(|it| said.insert(it.clone()));
    saved.warnings.truncate(6);
    Ok(Plan {
        change: draft.into_change()?,
        report,
        notices: saved.warnings,
        ..Plan::default()
    })
}

/// The compiled block, and how many markers stand outside code.
fn markers(page: &Page) -> (Option<&str>, bool) {
    let rest = Page::parse(
        page.written_in(0..page.text.len())
            .replace(crate::page::BLOCK_END, crate::page::BLOCK_OPEN),
    );
    (
        page.block
            .as_ref()
            .map(|block| page.text[block.span.clone()].trim_end()),
        rest.block.is_some(),
    )
}

fn with_frontmatter(
    snapshot: &Snapshot,
    path: &RelPath,
    text: String,
    title: &str,
) -> Result<String> {
    let (page, schema) = (Page::parse(text), Schema::of(&snapshot.project));
    let kind = page
        .frontmatter
        .text("type")
        .unwrap_or_else(|| schema.type_for(path, &snapshot.project.layout.wiki));
    let ours = [
        ("type", kind.clone()),
        ("title", page.title().unwrap_or_else(|| title.to_owned())),
    ];
    let head = ours.iter().fold(String::new(), |head, (key, value)| {
        frontmatter::with_text(&head, key, value)
    });
    let head = frontmatter::entries(&page.text[page.frontmatter.span.clone()])
        .iter()
        .fold(head, |head, (key, entry)| {
            frontmatter::with_entry(&head, key, entry)
        });
    let page = Page::parse(format!(
        "{head}\n{}",
        page.text[page.body()].trim_start_matches('\n')
    ));
    let missing: Vec<&String> = schema
        .types
        .get(&kind)
        .into_iter()
        .flat_map(|it| it.missing(&page))
        .collect();
    ensure!(
        missing.is_empty(),
        "SCHEMA.md requires {} of a `{kind}`, so nothing was written: start the content with frontmatter that has it",
        list(missing, 10)
    );
    Ok(page.text)
}

/// Points the links that waited for a page to it.
fn link_up(snapshot: &Snapshot, new: &PageFile, draft: &mut Draft) {
    let names: Vec<String> = [new.title(), new.path.stem().to_owned()]
        .into_iter()
        .chain(new.page.aliases())
        .map(|it| markup::portable_name(&it))
        .collect();
    let means_it = |target: &str| {
        names.contains(&markup::portable_name(
            target
                .rsplit('/')
                .next()
                .unwrap_or(target)
                .trim_end_matches(".md"),
        ))
    };
    let waiting = snapshot
        .backlinks()
        .wanted
        .iter()
        .filter(|(name, _)| means_it(name))
        .flat_map(|(_, pages)| pages);
    for file in waiting
        .filter_map(|path| snapshot.project.pages.get(path))
        .filter(|_| snapshot.project.wiki_is_ours())
    {
        let own = file.page.written_links().filter(|it| {
            it.span.start >= file.page.body().start
                && means_it(&it.target)
                && !it.is_external()
                && snapshot
                    .links()
                    .resolve(&snapshot.project, &file.path, it)
                    .is_none()
        });
        draft.put_page(
            &file.path,
            markup::spliced(
                &file.page.text,
                own.map(|link| links::relinked(snapshot, &file.path, &file.page, link, &new.path))
                    .collect(),
            ),
        );
    }
}
