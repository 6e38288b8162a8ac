//! Answers a prompt as `query` would, if that is confident, without what the conversation has heard.

use anyhow::Result;

use super::conversation::Conversation;
use super::project::Project;
use super::table::{Place, Statement};
use super::{prompt, respond};
use crate::base::Digest;
use crate::model::Role;
use crate::ops::{Hit, Query, hook_text};
use crate::snapshot::Snapshot;

/// Chosen on the tuning half of `benches/hook-prompts.jsonl`. It is under an even chance, since a task names things
/// that are not there yet, and a small project lacks most words.
const MIN_CONFIDENCE: f64 = 0.35;
const MAX_FILES: usize = 6;
/// Kept for the statements that cite the files which the answer shows.
const STATEMENT_TOKENS: usize = 400;
/// A file's part of an answer is left out if less than this share of its lines is news.
const MIN_NEW_SHARE: f64 = 0.3;

/// Within `room` tokens.
pub fn to(
    prompt: &str,
    room: usize,
    project: &Project,
    conversation: &mut Conversation,
) -> Result<Option<String>> {
    let Some(question) = prompt::question(prompt) else {
        return Ok(None);
    };
    let query = Query {
        question: Some(question),
        limit: Some(MAX_FILES),
        ..Query::default()
    };
    let answer = project.query(&query, room.saturating_sub(STATEMENT_TOKENS))?;
    let hits = answer.details.hits;
    tracing::debug!("confidence: {}", answer.details.confidence);
    if answer.details.confidence < MIN_CONFIDENCE || !conversation.say(Digest::of(&answer.text)) {
        return Ok(None);
    }

    // Lesser files are worth their tokens only beside the best one.
    if !hits.first().is_some_and(|best| is_news(best, conversation)) {
        return only_statements(&answer.text, project, conversation);
    }
    let (new, old): (Vec<&Hit>, Vec<&Hit>) =
        hits.iter().partition(|hit| is_news(hit, conversation));
    let mut text = answer.text;
    for hit in old {
        text = text.replacen(&hit.text, "", 1);
    }
    for key in new.iter().flat_map(|hit| line_keys(hit)) {
        conversation.say(key);
    }
    with_statements(text, &hits, project, conversation)
}

fn only_statements(
    text: &str,
    project: &Project,
    conversation: &mut Conversation,
) -> Result<Option<String>> {
    let quoted = project.statements(|statement| text.contains(&statement.opening))?;
    let (statements, _) = respond::unsaid(quoted, STATEMENT_TOKENS, conversation);
    let lines: Vec<&str> = statements.iter().map(String::as_str).collect();
    Ok((!lines.is_empty()).then(|| hook_text::answer(&lines, &[])))
}

/// An agent that was shown a file's code may never read that file, so what is written about it comes now.
fn with_statements(
    text: String,
    hits: &[Hit],
    project: &Project,
    conversation: &mut Conversation,
) -> Result<Option<String>> {
    let shown = hits.iter().filter(|hit| is_shown(hit));
    let snapshot = project.snapshot()?;
    let files: Vec<Place> = shown.map(|hit| place_of(hit, snapshot)).collect();
    let is_in_answer = |statement: &Statement| text.contains(&statement.opening);
    let cites_a_file = |statement: &Statement| files.iter().any(|file| statement.cites(file));
    let (quoted, mut citing): (Vec<&Statement>, Vec<&Statement>) = project
        .statements(|statement| is_in_answer(statement) || cites_a_file(statement))?
        .into_iter()
        .partition(|statement| is_in_answer(statement));

    let mut lines: Vec<&str> = text.lines().collect();
    for statement in quoted {
        if !conversation.say(statement.key()) {
            lines.retain(|line| !line.contains(&statement.opening));
        }
    }
    citing.sort_by_key(|statement| files.iter().position(|file| statement.cites(file)));
    let (statements, _) = respond::unsaid(citing, STATEMENT_TOKENS, conversation);
    if statements.is_empty() && lines.iter().all(|line| line.trim().is_empty()) {
        return Ok(None);
    }
    Ok(Some(hook_text::answer(&lines, &statements)))
}

/// A file of code has one subject. Settings have many, so of them only the lines that are shown count.
fn place_of(hit: &Hit, snapshot: &Snapshot) -> Place {
    let mut place = Place::file(hit.path.clone());
    let source = snapshot.project.source(hit.path.as_str());
    if source.is_some_and(|source| source.role == Role::Other) {
        place.lines = Some(hit.lines);
    }
    place
}

/// Whether it has passages, and not only a line that names it.
fn is_shown(hit: &Hit) -> bool {
    hit.text.contains('\n')
}

fn is_news(hit: &Hit, conversation: &Conversation) -> bool {
    let new_lines = line_keys(hit).filter(|key| !conversation.has_said(*key));
    new_lines.count() as f64 >= line_keys(hit).count() as f64 * MIN_NEW_SHARE
}

fn line_keys(hit: &Hit) -> impl Iterator<Item = Digest> {
    let lines = hit.text.lines().filter(|line| !line.is_empty());
    lines.map(|line| Digest::of_parts([hit.path.as_str(), line]))
}
