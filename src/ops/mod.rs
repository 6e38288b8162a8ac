//! The operations: a typed request in, a typed answer out.

mod answer;
mod draft;
pub mod ingest;
pub mod lint;
pub mod query;
mod read_index;
pub mod read_page;
mod reference;
mod render;
mod request;

use anyhow::Result;

pub use answer::*;
pub use draft::Draft;
pub use reference::{Reference, scope};
pub use render::Reply;
pub use request::*;

use crate::base::Progress;
use crate::snapshot::Workspace;

/// The circumstances of one call.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub caller: Caller,
    pub progress: &'a dyn Progress,
    /// The model that the command line names.
    pub model: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    /// A model, which may be misled, through a client that gives up after a minute.
    Chat,
    /// The user, or their script.
    Shell,
}

pub fn today() -> String {
    jiff::ZonedDateTime::now().date().to_string()
}

pub fn run(workspace: &Workspace, request: &Request, call: &Call) -> Result<Answer> {
    let progress = call.progress;
    Ok(match request {
        Request::ReadIndex(it) => workspace
            .with(progress, |now| read_index::run(now, it))?
            .map(Details::None),
        Request::ReadPage(it) => workspace
            .with(progress, |now| read_page::run(now, it))?
            .map(Details::Page),
        Request::Query(it) => workspace
            .with(progress, |now| query::run(now, it, call))?
            .map(Details::Query),
        Request::Lint(it) => workspace
            .with(progress, |now| lint::run(now, it, call))?
            .map(Details::Lint),
        Request::Ingest(it) => ingest::run(workspace, it, call)?.map(Details::Ingest),
    })
}
