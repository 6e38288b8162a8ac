//! The operations: a typed request in, a typed answer out.

mod actor;
mod answer;
pub mod approval;
pub mod change;
mod draft;
pub mod ingest;
pub mod lint;
mod meaning;
pub mod mounts;
pub mod query;
pub mod read_index;
pub mod read_page;
mod reference;
mod renamed_folders;
pub mod render;
mod request;

use anyhow::Result;

pub use actor::{Actor, Resource};
pub use answer::*;
pub use draft::Draft;
pub use reference::{Reference, scope};
pub use render::{Reply, hook_text};
pub use request::*;

pub use crate::snapshot::today;

use crate::base::Progress;
use crate::snapshot::Workspace;

/// The circumstances of one call.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub caller: Caller,
    pub progress: &'a dyn Progress,
    /// The model that the command line names.
    pub model: Option<&'a str>,
    pub actor: Actor<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    /// A model, which may be misled, through a client that gives up after a minute.
    Chat,
    /// The user, or their script.
    Shell,
}

pub fn run(workspace: &Workspace, request: &Request, call: &Call) -> Result<Answer> {
    let progress = call.progress;
    Ok(match request {
        Request::ReadIndex(arguments) => workspace
            .with(progress, |snapshot| mounts::read_index(snapshot, arguments))?
            .map(Details::None),
        Request::ReadPage(arguments) => workspace
            .with(progress, |snapshot| read_page::run(snapshot, arguments))?
            .map(Details::Page),
        Request::Query(arguments) => workspace
            .with(progress, |snapshot| {
                mounts::query(snapshot, arguments, call)
            })?
            .map(Details::Query),
        Request::Lint(arguments) => workspace
            .with(progress, |snapshot| mounts::lint(snapshot, arguments, call))?
            .map(Details::Lint),
        Request::Ingest(arguments) => ingest::run(workspace, arguments, call)?.map(Details::Ingest),
    })
}
