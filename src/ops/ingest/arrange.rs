//! `move`, `merge` and `delete`.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::destination::Destination;
use super::{Plan, required};
use crate::authoring::{links, splice};
use crate::base::RelPath;
use crate::base::text::list;
use crate::compile::block::with_gap;
use crate::model::PageFile;
use crate::ops::{Action, Draft, Ingest};
use crate::page::{Page, frontmatter, markup};
use crate::snapshot::Snapshot;

pub fn plan(snapshot: &Snapshot, action: Action, request: &Ingest) -> Result<Plan> {
    let layout = &snapshot.project.layout;
    let file = Destination::existing(
        snapshot,
        required(&request.page, "page", "the page's name")?,
    )?;
    let name = layout.page_name(&file.path);
    ensure!(
        !layout.is_reserved(&file.path) && !crate::compile::paths(snapshot).contains(&file.path),
        "{name} is compiled, and the next sync would bring it back: change its written text with `edit` or `write`"
    );
    let (verb, to) = match action {
        Action::Delete => {
            let linking: Vec<&str> = snapshot
                .backlinks()
                .linking_to(&file.path)
                .map(|it| layout.page_name(it))
                .collect();
            ensure!(
                linking.is_empty() || request.force,
                "{name} is linked from {}: edit those links away, `merge` it into another page, or pass `force`",
                list(linking, 8)
            );
            ("Deleted", None)
        }
        Action::Move => {
            let typed = required(&request.to, "to", "the page's new name")?;
            let typed = if typed.ends_with('/') {
                format!("{typed}{}", file.path.name())
            } else {
                typed.to_owned()
            };
            let is_bare = !typed.contains('/') && file.path.folder() != layout.wiki;
            let to = Destination::of(
                snapshot,
                &if is_bare {
                    format!("{}/{typed}", file.path.folder())
                } else {
                    typed
                },
                None,
            )?;
            ensure!(
                to.is_new,
                "{} exists: choose another name, or use `merge`",
                layout.page_name(&to.file.path)
            );
            ("Moved", Some(to.file))
        }
        _ => {
            let to = Destination::existing(
                snapshot,
                required(&request.to, "to", "the page to merge it into")?,
            )?;
            ensure!(
                to.path != file.path && !layout.is_reserved(&to.path),
                "{name} cannot be merged into {}: name another page",
                to.path
            );
            ("Merged", Some(to))
        }
    };
    let remark = to
        .as_ref()
        .map(|to| format!("to {}", layout.page_name(&to.path)))
        .unwrap_or_default();
    let mut draft = Draft::new(
        snapshot,
        format!("{} {name} {remark}", verb.to_lowercase()).trim_end(),
    );
    if let Some(to) = &to {
        let is_linking = |other: &&Arc<PageFile>| {
            other.page.links.iter().any(|link| {
                link.target
                    .to_lowercase()
                    .contains(&file.path.stem().to_lowercase())
                    || !link.target.is_ascii()
            })
        };
        let section = (action != Action::Move).then(|| file.title());
        let relinked = |own: &PageFile, place| {
            links::after_move(
                snapshot,
                own,
                place,
                &file.path,
                &to.path,
                section.as_deref(),
            )
        };
        for other in snapshot.project.pages.values().filter(is_linking) {
            draft.put_page(&other.path, relinked(other, &other.path));
        }
        let text = relinked(&file, &to.path);
        let into = draft.text(&to.path).unwrap_or(&to.page.text).to_owned();
        draft.put_page(
            &to.path,
            if action == Action::Move {
                retyped(snapshot, &file, &to.path, text)
            } else {
                merged(&file, Page::parse(text), Page::parse(into))
            },
        );
    }
    draft.remove_page(&file.path);
    draft.log(verb, &file.path, &remark);
    Ok(Plan {
        change: draft.into_change()?,
        report: vec![format!("{verb} {name} {remark}").trim_end().to_owned()],
        ..Plan::default()
    })
}

/// A page that had the type of its folder takes that of its new one.
fn retyped(snapshot: &Snapshot, file: &PageFile, to: &RelPath, text: String) -> String {
    let (schema, wiki) = (
        crate::model::Schema::of(&snapshot.project),
        &snapshot.project.layout.wiki,
    );
    let follows_folder = snapshot.project.wiki_is_ours()
        && file.page.block.is_none()
        && file.page.frontmatter.text("type") == Some(schema.type_for(&file.path, wiki));
    if follows_folder {
        frontmatter::with_text(&text, "type", &schema.type_for(to, wiki))
    } else {
        text
    }
}

/// `page` becomes a section of `into`, which takes its title as an alias and the fields that it lacks.
fn merged(file: &PageFile, page: Page, into: Page) -> String {
    let title = file.title();
    let own_title = page
        .sections
        .first()
        .filter(|it| it.level == 1 && it.title == title)
        .map(|it| it.span.start..it.own_text.start);
    let demoted = page
        .sections
        .iter()
        .filter(|it| !it.is_compiled && it.level < 6 && page.text[it.span.start..].starts_with('#'))
        .map(|it| (it.span.start..it.span.start, "#".to_owned()));
    let hidden = own_title
        .clone()
        .into_iter()
        .chain([page.frontmatter.span.clone()])
        .chain(page.block.iter().map(|it| it.span.clone()))
        .map(|span| (span, String::new()));
    let body = markup::spliced(
        &page.text,
        hidden
            .chain(
                demoted.filter(|(at, _)| own_title.as_ref().is_none_or(|it| it.start != at.start)),
            )
            .collect(),
    );
    // Fields that both pages have, and comments, cannot move into the other's frontmatter.
    let is_displaced = |(key, entry): &(String, String)| {
        let is_merged = matches!(
            key.as_str(),
            "type" | "title" | "description" | "aliases" | "tags" | "generated"
        ) || entry.trim().is_empty();
        let differs = into
            .frontmatter
            .fields
            .get(key)
            .is_some_and(|own| Some(own) != page.frontmatter.fields.get(key));
        !is_merged
            && (differs
                || !page.frontmatter.fields.contains_key(key)
                || into.frontmatter.error.is_some())
    };
    let displaced: String = frontmatter::entries(&page.text[page.frontmatter.span.clone()])
        .into_iter()
        .filter(is_displaced)
        .map(|(_, entry)| entry)
        .collect();
    let description = page.frontmatter.text("description").filter(|it| {
        into.frontmatter.error.is_some()
            || into
                .frontmatter
                .text("description")
                .is_some_and(|own| own != *it)
    });
    let body = description.map_or(body.clone(), |it| {
        format!("{}\n\n{}", markup::escape(&it), body.trim())
    });
    let body = if displaced.is_empty() {
        body
    } else {
        format!(
            "{}\n\n{}",
            crate::base::text::fenced("yaml", &displaced),
            body.trim()
        )
    };
    let end = splice::end_of_writing(&into);
    let gap = &with_gap(&into.text[..end])[end..];
    let section = format!(
        "{gap}## {}\n\n{}\n{}",
        markup::escape(&title),
        body.trim(),
        if end < into.text.len() { "\n" } else { "" }
    );
    let mut text = splice::inserted(&into, end..end, &section);
    if into.frontmatter.error.is_none() {
        let lacking = frontmatter::entries(&page.text[page.frontmatter.span.clone()])
            .into_iter()
            .filter(|(key, _)| {
                page.frontmatter.fields.contains_key(key)
                    && !into.frontmatter.fields.contains_key(key)
                    && key != "title"
            });
        text = lacking.fold(text, |text, (key, entry)| {
            frontmatter::with_entry(&text, &key, &entry)
        });
        for (key, added) in [
            ("aliases", [vec![title], page.aliases()].concat()),
            ("tags", page.frontmatter.list("tags")),
        ] {
            let mut values = into.frontmatter.list(key);
            let added: Vec<String> = added
                .into_iter()
                .filter(|it| !values.contains(it))
                .collect();
            if !added.is_empty() {
                values.extend(added);
                text = frontmatter::with_entry(
                    &text,
                    key,
                    &format!("{key}: {}\n", serde_json::Value::from(values)),
                );
            }
        }
    }
    text
}
