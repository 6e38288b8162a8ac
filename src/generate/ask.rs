//! Answers a question from the wiki, with checked citations, or says that it does not know.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::prompt::CITATION_FORMAT;
use super::run::{Run, message};
use super::vetting::{Vetted, vet};
use crate::authoring::marks::without_stale;
use crate::authoring::shown;
use crate::base::text::{clip, count, fenced, one_line};
use crate::base::{Lines, RelPath};
use crate::evidence::{Status, Target};
use crate::llm::trace::Span;
use crate::model::{PageFile, Schema};
use crate::ops::{self, Action, Answer, Call, CitationDetails, Ingest, Query, ReadPage, ingest};
use crate::page::{frontmatter, markup};
use crate::snapshot::{Snapshot, Workspace};

pub const UNKNOWN: &str = "The wiki doesn't know.";
const HITS_TO_READ: usize = 3;

#[derive(Default, Serialize, JsonSchema)]
pub struct Asked {
    pub citations: Vec<CitationDetails>,
    /// The files that saving the answer changed.
    pub changed: Vec<RelPath>,
}

#[derive(Default)]
pub(super) struct ModelAnswer {
    pub vetted: Vetted,
    /// What the model was given to answer from.
    pub material: String,
}

pub fn run(
    workspace: &Workspace,
    question: &str,
    should_save: bool,
    call: &Call,
) -> Result<Answer<Asked>> {
    let run = Run::new(workspace, call, None, None)?;
    let span = run.tracer.span("ask", "chain");
    let vetted = answer(&run, &span, question)?.vetted;

    let mut text = UNKNOWN.to_owned();
    let mut details = Asked::default();
    if !vetted.statements.is_empty() {
        let request = run.with_snapshot(|snapshot| {
            text = vetted.markdown(|target| with_lines(snapshot, target));
            details.citations = citations(snapshot, &vetted);
            Ok(save_request(snapshot, question, &vetted))
        })?;
        if should_save {
            details.changed = save(&run, &span, &request)?;
            text += &format!("\nSaved as {}.", request.page.unwrap_or_default());
        }
        text.truncate(text.trim_end().len());
    }

    let mut notices = Vec::new();
    if !vetted.problems.is_empty() {
        let dropped = count(vetted.problems.len(), "statement");
        let notice = format!("dropped {dropped} for want of a real citation");
        text += &format!("\nNote: {notice}");
        notices.push(notice);
    }
    Ok(Answer {
        text,
        notices,
        cursor: None,
        details,
    })
}

pub(super) fn answer(run: &Run, parent: &Span, question: &str) -> Result<ModelAnswer> {
    let material = run.with_snapshot(|snapshot| retrieve(snapshot, run.call, parent, question))?;
    if material.is_empty() {
        return Ok(ModelAnswer::default());
    }

    let system = format!(
        "You answer a question about a project, briefly, from the material alone. If it does not \
         hold the answer, reply UNKNOWN. A wiki page cannot be cited: cite what it cites. \
         {CITATION_FORMAT}"
    );
    let user = format!("{material}\n\nQuestion: {question}");
    let reply = run.complete(parent, &[message("system", system), message("user", user)])?;
    let vetted = if reply.starts_with("UNKNOWN") {
        Vetted::default()
    } else {
        run.with_snapshot(|snapshot| Ok(vet(snapshot, &reply)))?
    };
    Ok(ModelAnswer { vetted, material })
}

/// The best hits for the question, read at length, and then the query's own answer. Empty if
/// nothing was found. What is stale is left out: if the model repeated it, it would come back with a
/// fresh citation.
fn retrieve(snapshot: &Snapshot, call: &Call, parent: &Span, question: &str) -> Result<String> {
    let query = Query {
        question: Some(question.to_owned()),
        budget: Some(1_200),
        ..Query::default()
    };
    let found = ops::query::run(snapshot, &query, call)?;
    if found.details.hits.is_empty() {
        return Ok(String::new());
    }

    let mut pieces = Vec::new();
    for hit in found.details.hits.iter().take(HITS_TO_READ) {
        let _span = parent.child(&format!("read {}", hit.path), "retriever");
        let page = match snapshot.project.pages.get(&hit.path) {
            // Such a page is marked once, and not at each statement.
            Some(file) if snapshot.project.retirement(file).is_some() => continue,
            Some(_) => hit.path.to_string(),
            None => format!("{}:{}", hit.path, hit.lines),
        };
        let request = ReadPage {
            page,
            budget: Some(900),
            ..ReadPage::default()
        };
        if let Ok(answer) = ops::read_page::run(snapshot, &request) {
            pieces.push(fenced("", &without_stale(&answer.text)));
        }
    }
    pieces.push(fenced("", &without_stale(&found.text)));
    Ok(pieces.join("\n\n"))
}

fn current_lines(snapshot: &Snapshot, target: &Target) -> Option<Lines> {
    let cited = snapshot.checker.cite(&snapshot.project, target, "", "");
    cited.ok()?.lines
}

fn with_lines(snapshot: &Snapshot, target: &Target) -> String {
    match current_lines(snapshot, target) {
        Some(lines) => format!("{target} {{at: {lines}}}"),
        None => target.to_string(),
    }
}

fn citations(snapshot: &Snapshot, vetted: &Vetted) -> Vec<CitationDetails> {
    vetted
        .statements
        .iter()
        .flat_map(|statement| &statement.targets)
        .map(|target| CitationDetails {
            notes: Vec::new(),
            target: target.to_string(),
            status: Status::Fresh,
            path: target.path().cloned(),
            lines: current_lines(snapshot, target),
        })
        .collect()
}

/// The request that files the answer as a synthesis. It has a `base` if it replaces a page.
fn save_request(snapshot: &Snapshot, question: &str, vetted: &Vetted) -> Ingest {
    let project = &snapshot.project;
    let title = clip(&one_line(question), 120);
    let schema = Schema::of(project);
    let folder = schema.folder_for("synthesis").unwrap_or("syntheses");
    let page = format!("{folder}/{}", markup::portable_name(&title));

    // A model's earlier answer is replaced; anyone else's text is added to.
    let path = project.layout.wiki.child(&format!("{page}.md"));
    let base = match project.pages.get(&path) {
        Some(file) if is_by_model(file) => {
            Some(shown::revision(snapshot, file, 0..file.page.text.len()))
        }
        _ => None,
    };
    let content = frontmatter::with_text(&vetted.markdown(Target::to_string), "title", &title);
    let action = match base {
        Some(_) => Action::Write,
        None => Action::Append,
    };
    Ingest {
        action: Some(action),
        page: Some(page),
        content: Some(content),
        base,
        force: true,
        ..Ingest::default()
    }
}

/// A model's statements are all cited, so one without a citation was added by someone else.
fn is_by_model(file: &PageFile) -> bool {
    let statements = &file.page.statements;
    file.page.frontmatter.fields.contains_key("generated")
        && statements
            .iter()
            .all(|statement| !statement.marks.is_empty())
}

/// Returns the files that changed.
fn save(run: &Run, parent: &Span, request: &Ingest) -> Result<Vec<RelPath>> {
    let _span = parent.child("write", "tool");
    let answer = ingest::run_as_model(run.workspace, request, &run.client.model.name, run.call)?;
    Ok(answer.details.changed)
}
