//! Answers a question from the wiki, with checked citations, or says that it does not know.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::prompt::CITING;
use super::run::{Run, message};
use super::vetting::{Vetted, vet};
use crate::base::RelPath;
use crate::base::text::{clip, count, fenced, one_line};
use crate::evidence::{Status, Target};
use crate::ops::{self, Action, Answer, Call, CitationDetails, Ingest, Query, ReadPage, ingest};
use crate::page::{frontmatter, markup};
use crate::snapshot::Workspace;
use crate::trace::Span;

pub const UNKNOWN: &str = "The wiki doesn't know.";

#[derive(Default, Serialize, JsonSchema)]
pub struct Asked {
    pub citations: Vec<CitationDetails>,
    /// The files that saving the answer changed.
    pub changed: Vec<RelPath>,
}

/// The answer's statements, and the material that it drew on.
pub(super) fn answer(run: &Run, parent: &Span, question: &str) -> Result<(Vetted, String)> {
    let material = run.workspace.with(run.call.progress, |now| {
        let found = ops::query::run(
            now,
            &Query {
                question: Some(question.to_owned()),
                budget: Some(1_200),
                ..Query::default()
            },
            run.call,
        )?;
        let read = found.details.hits.iter().take(3).filter_map(|hit| {
            let _span = parent.child(&format!("read {}", hit.path), "retriever");
            let page = if now.project.pages.contains_key(&hit.path) {
                hit.path.to_string()
            } else {
                format!("{}:{}", hit.path, hit.lines)
            };
            ops::read_page::run(
                now,
                &ReadPage {
                    page,
                    budget: Some(900),
                    cursor: None,
                },
            )
            .ok()
            .map(|it| it.text)
        });
        let texts: Vec<String> = read
            .chain([found.text.clone()])
            .filter(|_| !found.details.hits.is_empty())
            .collect();
        // A stale statement that the model repeated would come back with a fresh citation.
        let current = |text: &String| {
            text.split("\n\n")
                .flat_map(|paragraph| paragraph.split("{STALE: ").next())
                .collect::<Vec<_>>()
                .join("\n\n")
        };
        Ok(texts
            .iter()
            .map(|text| fenced("", &current(text)))
            .collect::<Vec<_>>()
            .join("\n\n"))
    })?;
    if material.is_empty() {
        return Ok((Vetted::default(), material));
    }
    let system = format!(
        "You answer a question about a project, briefly, from the material alone. If it does not hold the answer, reply UNKNOWN. A wiki page cannot be cited: cite what it cites. {CITING}"
    );
    let text = run.complete(
        parent,
        &[
            message("system", system),
            message("user", format!("{material}\n\nQuestion: {question}")),
        ],
    )?;
    Ok((
        run.workspace.with(run.call.progress, |now| {
            Ok(vet(
                now,
                if text.starts_with("UNKNOWN") {
                    ""
                } else {
                    &text
                },
            ))
        })?,
        material,
    ))
}

pub fn run(
    workspace: &Workspace,
    question: &str,
    saves: bool,
    call: &Call,
) -> Result<Answer<Asked>> {
    let run = Run::new(workspace, call, None, None)?;
    let span = run.tracer.span("ask", "chain");
    let (vetted, _) = answer(&run, &span, question)?;
    let notices: Vec<String> = (!vetted.problems.is_empty())
        .then(|| {
            format!(
                "dropped {} for want of a real citation",
                count(vetted.problems.len(), "statement")
            )
        })
        .into_iter()
        .collect();
    let noted = |text: String| {
        notices
            .iter()
            .fold(text, |text, notice| format!("{text}\nNote: {notice}"))
    };
    if vetted.statements.is_empty() {
        return Ok(Answer {
            text: noted(UNKNOWN.to_owned()),
            notices,
            ..Answer::default()
        });
    }
    let title = clip(&one_line(question), 120);
    let (mut text, mut details, request) = workspace.with(call.progress, |now| {
        let lines = |target: &Target| {
            now.checker
                .cite(&now.project, target, "", "")
                .ok()
                .and_then(|it| it.lines)
        };
        let targets = vetted.statements.iter().flat_map(|(.., targets)| targets);
        let citations = targets
            .map(|it| CitationDetails {
                target: it.to_string(),
                status: Status::Fresh,
                path: it.path().cloned(),
                lines: lines(it),
            })
            .collect();
        let text = vetted.markdown(|it| {
            format!(
                "{it}{}",
                lines(it)
                    .map(|lines| format!(" {{at: {lines}}}"))
                    .unwrap_or_default()
            )
        });
        let page = format!(
            "{}/{}",
            crate::model::Schema::of(&now.project)
                .folder_for("synthesis")
                .unwrap_or("syntheses"),
            markup::portable_name(&title)
        );
        // An earlier answer of a model's is replaced; anyone else's text is added to.
        let earlier = now
            .project
            .pages
            .get(&now.project.layout.wiki.child(&format!("{page}.md")));
        let base = earlier
            .filter(|it| {
                it.page.frontmatter.fields.contains_key("generated")
                    && it.page.statements.iter().all(|it| !it.marks.is_empty())
            })
            .map(|it| crate::authoring::shown::revision(now, it, 0..it.page.text.len()));
        let content = frontmatter::with_text(&vetted.markdown(Target::to_string), "title", &title);
        Ok((
            text,
            Asked {
                citations,
                changed: Vec::new(),
            },
            Ingest {
                page: Some(page),
                content: Some(content),
                base,
                force: true,
                ..Ingest::default()
            },
        ))
    })?;
    if saves {
        let (action, _span) = (
            if request.base.is_some() {
                Action::Write
            } else {
                Action::Append
            },
            span.child("write", "tool"),
        );
        details.changed = ingest::apply(workspace, &request, call, |now| {
            ingest::plan_writing(now, action, &request, Some(&run.client.model.name))
        })?
        .details
        .changed;
        text += &format!("\nSaved as {}.", request.page.unwrap_or_default());
    }
    Ok(Answer {
        text: noted(text.trim_end().to_owned()),
        notices,
        cursor: None,
        details,
    })
}
