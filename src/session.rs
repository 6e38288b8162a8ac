//! The one door of the front ends: a request in, an answer out.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};

use crate::base::secrets;
use crate::generate;
use crate::ops::{self, Action, Answer, Call, Details, Request};
use crate::snapshot::Workspace;

/// Answers a request. A panic becomes an error, and no secret leaves in either.
pub fn call(workspace: &Workspace, request: &Request, call: &Call) -> Result<Answer> {
    let outcome = catch_unwind(AssertUnwindSafe(|| route(workspace, request, call))).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(anyhow!(
            "wikic met a bug of its own ({}). Nothing was lost. Try other arguments or read the file directly, and please report it",
            message.unwrap_or("no message")
        ))
    });
    outcome
        .map(masked)
        .map_err(|error| anyhow!("{}", secrets::mask(&format!("{error:#}"))))
}

fn route(workspace: &Workspace, request: &Request, call: &Call) -> Result<Answer> {
    match request {
        Request::Ingest(ingest) if ingest.action == Some(Action::Generate) => {
            Ok(generate::run(workspace, ingest, call)?.map(Details::Ingest))
        }
        _ => ops::run(workspace, request, call),
    }
}

/// Sources are masked as they are read, but pages are kept whole so that they can be written back.
fn masked(mut answer: Answer) -> Answer {
    let mask = |text: &mut String| *text = secrets::mask(text).into_owned();
    mask(&mut answer.text);
    answer.notices.iter_mut().for_each(mask);
    match &mut answer.details {
        Details::Query(query) => query.hits.iter_mut().for_each(|hit| mask(&mut hit.text)),
        Details::Lint(lint) => lint
            .findings
            .iter_mut()
            .for_each(|finding| mask(&mut finding.message)),
        Details::Page(page) => page
            .citations
            .iter_mut()
            .for_each(|citation| mask(&mut citation.target)),
        Details::Ingest(_) | Details::None(_) => {}
    }
    answer
}
