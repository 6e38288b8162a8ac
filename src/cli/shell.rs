//! What every verb is given.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::output::Output;
use super::progress::Bar;
use crate::ops::{Actor, Answer, Call, Caller, Request};
use crate::session;
use crate::snapshot::{Location, Workspace};

pub struct Shell {
    pub location: Location,
    pub workspace: Arc<Workspace>,
    model: Option<String>,
    bar: Bar,
}

impl Shell {
    pub fn new(location: Location, model: Option<String>) -> Self {
        Self {
            workspace: Arc::new(Workspace::new(location.clone())),
            location,
            model,
            bar: Bar::new(),
        }
    }

    pub fn call(&self) -> Call<'_> {
        Call {
            caller: Caller::Shell,
            progress: &self.bar,
            model: self.model.as_deref(),
            actor: Actor::LOCAL,
        }
    }

    pub fn answer(&self, request: &Request) -> Result<Answer> {
        session::call(&self.workspace, request, &self.call())
    }

    pub fn output(&self, request: &Request) -> Result<Output> {
        Output::of(&self.answer(request)?)
    }

    pub fn root(&self) -> Result<PathBuf> {
        let (root, _layout) = self.workspace.locate()?;
        Ok(root)
    }

    pub fn clear_progress(&self) {
        self.bar.clear();
    }
}
