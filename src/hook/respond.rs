//! What each hook has to say.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use anyhow::Result;

use super::conversation::Conversation;
use super::project::{Project, side_by_side};
use super::protocol::{Event, Kind};
use super::table::{Place, Statement};
use super::tool::Activity;
use super::{answer, docs, is_disabled};
use crate::base::{Digest, RelPath};
use crate::model::settings::Hook;
use crate::ops::hook_text;
use crate::source::fingerprint;

/// What the statements about one read may cost.
const READ_TOKENS: usize = 700;

pub fn to(
    event: &Event,
    project: &Project,
    conversation: &mut Conversation,
) -> Result<Option<String>> {
    let mut parts = Vec::new();
    let takes_context = matches!(event.kind, Kind::Prompt(_) | Kind::Tool(_));
    if takes_context && conversation.take_awaited_index() {
        // An index that takes too long must not hold up every later event.
        conversation.save()?;
        parts.extend(start(project, conversation)?);
    }
    match &event.kind {
        Kind::Start | Kind::Restart => {
            begin(event, conversation)?;
            parts.extend(start(project, conversation)?);
            conversation.take_awaited_index();
        }
        Kind::BeforeCompaction => conversation.expect_compaction(),
        Kind::Prompt(_) if is_disabled(&project.layout, Hook::Prompt) => {}
        Kind::Prompt(prompt) => {
            let room = hook_text::room_after(&parts);
            parts.extend(answer::to(prompt, room, project, conversation)?);
        }
        Kind::Tool(call) => {
            let since = conversation.tool_start();
            let mut activity = Activity::of(call, &project.root, &event.folder, since);
            if activity.has_unnamed_edits {
                activity
                    .edited
                    .extend(project.survey()?.modified_since(since));
            }
            parts.extend(edit(&activity.edited, project, conversation)?);
            if activity.has_moved_tree && follows_edits(project) {
                // What is stale by now must not be blamed on the next edit.
                project.statements(|_| true)?;
            }
            note_read(&activity.seen, project, conversation);
            parts.extend(read(&activity, project, conversation)?);
        }
        Kind::OwnCall(_) => {}
        Kind::Stop => parts.extend(stop(project, conversation)?),
    }
    Ok((!parts.is_empty()).then(|| hook_text::joined(&parts)))
}

/// Saves that the index is due, so that it comes with the next event if this one has no cache, or runs out of time.
pub fn begin(event: &Event, conversation: &mut Conversation) -> Result<()> {
    if matches!(event.kind, Kind::Restart) {
        conversation.restart();
    }
    conversation.await_index();
    conversation.save()
}

fn start(project: &Project, conversation: &mut Conversation) -> Result<Option<String>> {
    if is_disabled(&project.layout, Hook::Start) {
        return Ok(None);
    }
    // A conversation may be resumed in another project.
    let root = project.root.to_string_lossy();
    if !conversation.say(Digest::of_parts(["the index", &root])) {
        tracing::debug!("this conversation has had the index");
        return Ok(None);
    }
    Ok(Some(hook_text::index(&project.index()?)))
}

fn note_read(seen: &[Place], project: &Project, conversation: &mut Conversation) {
    let mut paths: Vec<&RelPath> = seen.iter().map(|place| &place.path).collect();
    paths.dedup();
    if !paths.is_empty() && follows_edits(project) {
        docs::note_read(&paths, project, conversation);
    }
}

/// The stop needs to know what an edit made stale, even if the agent is not told at once.
fn follows_edits(project: &Project) -> bool {
    !is_disabled(&project.layout, Hook::Edit) || !is_disabled(&project.layout, Hook::Stop)
}

fn read(
    activity: &Activity,
    project: &Project,
    conversation: &mut Conversation,
) -> Result<Option<String>> {
    let Activity { seen, shown, .. } = activity;
    if seen.is_empty() || is_disabled(&project.layout, Hook::Read) {
        return Ok(None);
    }
    // Lines may have shifted since the table was made, so whole files decide what is checked.
    let mut files: Vec<Place> = seen.iter().map(|it| Place::file(it.path.clone())).collect();
    files.dedup();
    let bears_on = |statement: &Statement, places: &[Place]| {
        places.iter().any(|place| statement.cites(place))
            || statement.is_about_helper_in(shown, places)
    };
    let mut statements = project.statements(|statement| bears_on(statement, &files))?;
    statements.retain(|statement| bears_on(statement, seen));
    let (lines, left_out) = unsaid(statements, READ_TOKENS, conversation);
    Ok((!lines.is_empty()).then(|| hook_text::citing(&lines, left_out)))
}

/// The lines of those that are news and fit, stale ones first, and how many more there are.
pub(super) fn unsaid(
    mut statements: Vec<&Statement>,
    room: usize,
    conversation: &mut Conversation,
) -> (Vec<String>, usize) {
    statements.retain(|statement| !conversation.has_said(statement.key()));
    // One that could never fit must not hold back the others.
    let is_too_long =
        |it: &Statement| hook_text::how_many_fit(std::slice::from_ref(&it.line), room) == 0;
    statements.sort_by_key(|statement| (is_too_long(statement), statement.stale.is_none()));
    let mut lines: Vec<String> = statements.iter().map(|it| it.line.clone()).collect();
    lines.truncate(hook_text::how_many_fit(&lines, room));
    for statement in &statements[..lines.len()] {
        conversation.say(statement.key());
    }
    let left_out = statements.len() - lines.len();
    (lines, left_out)
}

fn edit(
    edited: &[RelPath],
    project: &Project,
    conversation: &mut Conversation,
) -> Result<Vec<String>> {
    if edited.is_empty() || !follows_edits(project) {
        return Ok(Vec::new());
    }
    let (drift, stale) = side_by_side(
        || docs::made_stale(edited, project, conversation),
        || statements_made_stale(edited, project),
    )?;
    let mut doc_lines = docs::lines(&drift, project)?;
    let is_silent = is_disabled(&project.layout, Hook::Edit);
    doc_lines.retain(|line| !is_silent && conversation.say(Digest::of(line)));

    let mut statements = Vec::new();
    for statement in stale {
        conversation.add_stale_statement(statement.version);
        if !is_silent && conversation.say(statement.key()) {
            statements.extend(statement.stale.as_ref().map(|it| it.line.clone()));
        }
    }
    Ok(Vec::from_iter(hook_text::made_stale(
        &statements,
        &doc_lines,
    )))
}

fn statements_made_stale<'a>(
    edited: &[RelPath],
    project: &'a Project,
) -> Result<Vec<&'a Statement>> {
    // Read only if some statement cites the users of a symbol.
    let edited_text: LazyCell<String, _> = LazyCell::new(|| {
        let files = edited
            .iter()
            .filter_map(|path| fingerprint::with_text(&project.root, path));
        files.map(|file| file.text + "\n").collect::<String>()
    });
    let was_made_stale = |it: &Statement| edited.iter().any(|path| it.was_made_stale_by(path));
    let is_affected = |statement: &Statement| {
        let mut names = statement.used_names.iter();
        edited.iter().any(|path| statement.depends_on(path))
            || was_made_stale(statement)
            || names.any(|name| edited_text.contains(name.as_str()))
    };
    let mut statements = project.statements(is_affected)?;
    statements.retain(|statement| was_made_stale(statement));
    Ok(statements)
}

fn stop(project: &Project, conversation: &mut Conversation) -> Result<Vec<String>> {
    let versions = conversation.take_stale_statements();
    let stale_docs = conversation.take_stale_docs();
    if is_disabled(&project.layout, Hook::Stop) {
        return Ok(Vec::new());
    }
    let doc_lines = || {
        let mut drift = Vec::new();
        for (base, ids) in &stale_docs {
            drift.extend(docs::left_stale(*base, ids, project)?);
        }
        docs::lines(&drift, project)
    };
    let (doc_lines, statements) = side_by_side(doc_lines, || {
        statements_left_stale(&versions, project, conversation)
    })?;
    Ok(Vec::from_iter(hook_text::left_stale(
        &statements,
        &doc_lines,
    )))
}

fn statements_left_stale(
    versions: &BTreeSet<Digest>,
    project: &Project,
    conversation: &mut Conversation,
) -> Result<Vec<String>> {
    if versions.is_empty() {
        return Ok(Vec::new());
    }
    let statements = project.table()?.statements();
    let mut left = Vec::new();
    for statement in statements.filter(|statement| versions.contains(&statement.version)) {
        let Some(stale) = &statement.stale else {
            continue;
        };
        if conversation.say(Digest::of_parts([
            "left stale".as_bytes(),
            statement.key().as_ref(),
        ])) {
            left.push(stale.line.clone());
        }
    }
    Ok(left)
}
