//! The entry point of every front end: a request in, an answer out.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};

use crate::base::secrets;
use crate::generate;
use crate::ops::{
    self, Action, Answer, Call, CitationDetails, Details, IngestDetails, LintDetails, PageDetails,
    QueryDetails, Request, Resource,
};
use crate::snapshot::Workspace;

/// Answers a request. A panic becomes an error, and no secret leaves in either.
pub fn call(workspace: &Workspace, request: &Request, call: &Call) -> Result<Answer> {
    let outcome = match catch_unwind(AssertUnwindSafe(|| route(workspace, request, call))) {
        Ok(outcome) => outcome,
        Err(panic) => Err(anyhow!(
            "wikic met a bug of its own ({}). Nothing was lost. Try other arguments or read the file directly, and please report it",
            panic_message(&*panic)
        )),
    };
    match outcome {
        Ok(mut answer) => {
            mask_answer(&mut answer);
            Ok(answer)
        }
        Err(error) => Err(anyhow!("{}", secrets::mask(&format!("{error:#}")))),
    }
}

fn route(workspace: &Workspace, request: &Request, call: &Call) -> Result<Answer> {
    match request {
        Request::Ingest(ingest) if ingest.action == Some(Action::Generate) => {
            call.actor.ensure_may_use(Resource::Model)?;
            Ok(generate::run(workspace, ingest, call)?.map(Details::Ingest))
        }
        _ => ops::run(workspace, request, call),
    }
}

fn panic_message(panic: &(dyn Any + Send)) -> &str {
    if let Some(message) = panic.downcast_ref::<String>() {
        return message;
    }
    panic.downcast_ref::<&str>().unwrap_or(&"no message")
}

/// Sources are masked as they are read, but pages are kept whole so that they can be written back.
fn mask_answer(answer: &mut Answer) {
    mask(&mut answer.text);
    for notice in &mut answer.notices {
        mask(notice);
    }
    // Every field is named, so that a new one does not compile until it is thought of here.
    match &mut answer.details {
        Details::Query(QueryDetails {
            hits,
            timeline,
            route: _,
            confidence: _,
            explanation: _,
        }) => {
            let dated = timeline.iter_mut().map(|dated| &mut dated.hit);
            for hit in hits.iter_mut().chain(dated) {
                mask(&mut hit.text);
            }
        }
        Details::Lint(LintDetails { findings }) => {
            for finding in findings {
                mask(&mut finding.message);
            }
        }
        Details::Page(PageDetails {
            citations,
            pages,
            page: _,
            revision: _,
        }) => {
            mask_citations(citations);
            for entry in pages {
                mask(&mut entry.page);
                if let Some(error) = &mut entry.error {
                    mask(error);
                }
                mask_citations(&mut entry.citations);
            }
        }
        Details::Ingest(IngestDetails {
            skipped,
            failed,
            changed: _,
            pending: _,
            task: _,
        }) => {
            for source in skipped.iter_mut().chain(failed) {
                mask(&mut source.path);
                mask(&mut source.reason);
            }
        }
        Details::None(_) => {}
    }
}

fn mask_citations(citations: &mut [CitationDetails]) {
    for citation in citations {
        mask(&mut citation.target);
        citation.notes.iter_mut().for_each(mask);
    }
}

fn mask(text: &mut String) {
    *text = secrets::mask(text).into_owned();
}
