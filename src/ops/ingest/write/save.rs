//! From a page's new text to a plan: links, citations, last checks, the draft and the report.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use super::permission::{Confirmed, Permission};
use super::target::Target;
use super::{new_page, overrule};
use crate::analysis::plan;
use crate::authoring::{Saving, diagrams, headings, history, links, shown};
use crate::base::text::{clip, count, list};
use crate::model::PageFile;
use crate::ops::ingest::{Operation, Plan, SavedPage, Write};
use crate::ops::{Draft, today};
use crate::page::{BLOCK_END, BLOCK_OPEN, Page, frontmatter};
use crate::snapshot::Snapshot;
use crate::tasks;

const MAX_NOTICES: usize = 6;
const STARTS_WIKI: &str =
    "The wiki is new, so its compiled pages are saved too. `wikic init` points agents to it.";

/// What an operation made of the page.
pub struct Rewrite {
    /// For the log and the report, such as "Edited".
    pub verb: &'static str,
    pub page: Page,
    pub confirmed: Confirmed,
}

impl Rewrite {
    pub fn new(verb: &'static str, page: Page) -> Self {
        Self {
            verb,
            page,
            confirmed: Confirmed::default(),
        }
    }
}

pub fn plan(
    snapshot: &Snapshot,
    request: &Write,
    target: &Target,
    permission: &Permission,
    rewrite: Rewrite,
) -> Result<Plan> {
    let Rewrite {
        verb,
        mut page,
        confirmed,
    } = rewrite;
    let old = target.file();
    let is_new = target.destination.is_new;

    if is_new {
        page = new_page::with_frontmatter(snapshot, request, target, permission, &page)?;
    }
    let page = diagrams::record(snapshot, page, &old.page, request.force)?;
    let linked = links::complete(snapshot, &old.path, page, &old.page);
    let saving = Saving {
        wiki: snapshot,
        old,
        was_shown: &|statement, check| permission.was_shown(statement, check),
        was_in_task: &|check| permission.was_in_task(check),
        confirmed: &confirmed.statements,
        today: &today(),
    };
    let saved = saving.save(linked.page)?;
    let mut page = with_author(saved.page, &old.page, request.author.as_deref());
    if old.is_note() {
        page = headings::follow_facts(&snapshot.project, &old.page, page);
    }
    let description = history::revised_description(&old.page, &page);
    if let Some(description) = &description {
        page = history::with_description(page, description);
    }
    let new = PageFile::from_page(&old.path, page);

    ensure_still_well_formed(&old.page, &new.page)?;
    if is_new && !request.force {
        new_page::ensure_not_covered(snapshot, permission, &new)?;
    }

    let name = target.display_name(&snapshot.project.layout);
    let mut draft = Draft::new(snapshot, format!("{} {name}", verb.to_lowercase()));
    let mut headline = format!("{name} already says that.");
    let is_note = matches!(request.operation, Operation::Note(_));
    let mut revision = None;
    if new.page.text != old.page.text {
        draft.put_parsed_page(new.clone());
        draft.log(verb, &old.path, target.section_name().unwrap_or_default());
        if saved.recorded > 0 && !matches!(request.operation, Operation::Note(_)) {
            draft.log_start_of_writing();
        }
        headline = format!(
            "{verb} {name}: {} recorded.",
            count(saved.recorded, "citation")
        );
        // A revision proves that its holder has seen the whole text, so no other writer gets one.
        if !is_note && (!old.page.has_written_text() || permission.has_seen_whole_page()) {
            revision = Some(shown::revision(snapshot, &new, 0..new.page.text.len()));
        }
    }
    if is_note {
        draft.start_with_notes_only();
    } else if is_new {
        new_page::connect_waiting_links(snapshot, &new, &mut draft);
    }
    let mut details = Vec::new();
    for &index in &confirmed.without_evidence {
        details.push(not_confirmed(&old.page.statements[index].words));
    }
    let successors: BTreeSet<&String> = saved.successors.iter().collect();
    if !successors.is_empty() {
        details.push(format!("Cited where it moved to: {}", list(successors, 10)));
    }
    if request.base.is_some() {
        let kept = overrule::keep_confirmed(snapshot, old, &confirmed.statements, &mut draft);
        match kept {
            Some(line) if new.page.text == old.page.text => headline = line,
            line => details.extend(line),
        }
    }
    if let Some(description) = description {
        details.push(format!(
            "The description of {name} is now \"{description}\""
        ));
    }
    // A task has shown its writer the related statements, and `remember` points out its own.
    if request.task.is_none() && !is_note {
        details.extend(overrule::rivals_of_new_statements(
            snapshot, &old.page, &new,
        ));
    }
    if new.is_plan() {
        details.extend(unknown_starts(snapshot, &new));
    }
    if draft.starts_wiki() {
        details.push(STARTS_WIKI.to_owned());
    }
    Ok(Plan {
        headline: Some(headline),
        details,
        saved: vec![SavedPage {
            path: old.path.clone(),
            revision,
            cleared: saved.cleared,
            removed: saved.removed,
            still_stale: snapshot.stale_count(&new),
            broken_links: without_planned(snapshot, &new, linked.broken),
        }],
        notices: notices(&saved.warnings),
        change: draft.with_upkeep()?.into_change()?,
        ..Plan::default()
    })
}

/// A link to a planned page is not broken while its task is open.
fn without_planned(snapshot: &Snapshot, file: &PageFile, mut broken: Vec<String>) -> Vec<String> {
    for link in file.page.written_links() {
        if broken.contains(&link.target)
            && let Some(topic) = snapshot
                .plan()
                .topic_linked(&snapshot.project, &file.path, link)
            && tasks::is_awaited(snapshot, &topic.page)
        {
            broken.retain(|target| *target != link.target);
        }
    }
    broken
}

/// Names the model that changed the page in its frontmatter.
fn with_author(page: Page, old: &Page, author: Option<&str>) -> Page {
    let Some(model) = author else {
        return page;
    };
    if page.text == old.text || old.frontmatter.error.is_some() {
        return page;
    }
    // The Open Knowledge Format names an agent as `producer/version`.
    let by = serde_json::Value::from(format!("wikic/{model}"));
    let at = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ");
    let entry = format!("generated: {{by: {by}, at: {at}}}\n");
    let text = frontmatter::with_entry(&page.text, "generated", &entry);
    page.with_text(text)
}

fn ensure_still_well_formed(old: &Page, new: &Page) -> Result<()> {
    ensure!(
        compiled_block(new) == compiled_block(old)
            && has_stray_marker(new) == has_stray_marker(old),
        "the content would add or break one of wikic's own `<!-- wikic:` markers: leave it out, or put it in a code fence"
    );
    ensure!(
        new.frontmatter.error.is_none() || old.frontmatter.error.is_some(),
        "the page's frontmatter would no longer be valid YAML: quote values that hold `: `"
    );
    Ok(())
}

fn compiled_block(page: &Page) -> Option<&str> {
    let block = page.block.as_ref()?;
    Some(page.text[block.span.clone()].trim_end())
}

/// Whether the written text has a block's opening or closing marker outside code. The parser
/// knows what is code, so it is asked whether either marker would open a block there.
fn has_stray_marker(page: &Page) -> bool {
    let written = page
        .written_in(0..page.text.len())
        .replace(BLOCK_END, BLOCK_OPEN);
    written.contains(BLOCK_OPEN) && Page::parse(written).block.is_some()
}

pub fn not_confirmed(words: &str) -> String {
    format!(
        "Not confirmed, since its evidence is gone: \"{}\". If it is still true, `edit` it with \"[^1]: target\" as the content",
        clip(words, 80)
    )
}

/// A line on what a plan names after "Start from" and the project lacks.
fn unknown_starts(snapshot: &Snapshot, file: &PageFile) -> Option<String> {
    let plan = plan::Plan::parse(&snapshot.project, snapshot.links(), &file.page);
    let mut unknown = Vec::from_iter(plan.topics.iter().flat_map(|topic| &topic.starts));
    unknown.retain(|typed| !tasks::is_start(snapshot, typed));
    if unknown.is_empty() {
        return None;
    }
    Some(format!(
        "The project does not have {}: correct that in the plan, or its page is written without it",
        list(unknown, MAX_NOTICES)
    ))
}

fn notices(warnings: &[String]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let mut notices = Vec::new();
    for warning in warnings {
        if seen.insert(warning) && notices.len() < MAX_NOTICES {
            notices.push(warning.clone());
        }
    }
    notices
}
