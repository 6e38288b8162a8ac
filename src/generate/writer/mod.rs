//! Has a model do one task. We choose the pages and the actions; the model only supplies words.

mod compose;
mod explain;
mod overrule;
mod reading;
mod refresh;
mod review;

use anyhow::Result;

use super::prompt::{self, MATERIAL_TOKENS};
use super::run::Run;
use crate::base::RelPath;
use crate::base::text::{clip, one_line};
use crate::llm::trace::Span;
use crate::llm::{Failure, Message};
use crate::ops::{Action, Ingest, ingest};
use crate::snapshot::Snapshot;
use crate::tasks::{self, Kind, Shape, Task};
use overrule::Compared;
use refresh::StaleStatement;

pub use review::ContradictionVerdict;

/// A prompt that is too long for the model has its material halved, down to this.
const MIN_MATERIAL_TOKENS: usize = MATERIAL_TOKENS / 8;

pub struct Writer<'a> {
    run: &'a Run<'a>,
    span: &'a Span<'a>,
    /// The files saved so far. A task that fails may have saved some.
    pub changed: Vec<RelPath>,
    /// A line for each statement that was not saved.
    pub dropped: Vec<String>,
}

/// A task as the model was shown it.
struct Assignment {
    task: Task,
    id: String,
    /// `None` unless the task is an explanation.
    shape: Option<Shape>,
    /// The name of the page, or section, to write.
    target: String,
    system: Message,
    user: Message,
    /// Empty unless the task is a refresh.
    stale_statements: Vec<StaleStatement>,
    /// Empty unless it is a digest.
    compared: Vec<Compared>,
    /// A digest that has its summary already.
    only_compares: bool,
}

impl Assignment {
    fn messages(&self) -> Vec<Message> {
        vec![self.system.clone(), self.user.clone()]
    }
}

impl<'a> Writer<'a> {
    pub fn new(run: &'a Run<'a>, span: &'a Span<'a>) -> Self {
        Self {
            run,
            span,
            changed: Vec::new(),
            dropped: Vec::new(),
        }
    }

    pub fn perform(&mut self, name: &str) -> Result<()> {
        let (assignment, reply) = self.first_reply(name)?;
        match assignment.task.kind {
            Kind::Refresh => self.refresh(&assignment, &reply),
            Kind::Review => self.review(&assignment, &reply),
            Kind::Explain => self.explain(&assignment, reply),
            Kind::Update | Kind::Enrich => self.compose(&assignment, reply),
            Kind::Digest => self.digest(assignment, reply),
        }
    }

    fn first_reply(&self, name: &str) -> Result<(Assignment, String)> {
        let kind = name.split_once(':').and_then(|(kind, _)| Kind::named(kind));
        let mut budget = kind.map_or(MATERIAL_TOKENS, prompt::material_tokens);
        loop {
            let assignment = self
                .run
                .with_snapshot(|snapshot| self.assignment(snapshot, name, budget))?;
            let error = match self.run.complete(self.span, &assignment.messages()) {
                Ok(reply) => return Ok((assignment, reply)),
                Err(error) => error,
            };
            let is_too_long = matches!(error.downcast_ref(), Some(Failure::TooLong));
            if !is_too_long || budget <= MIN_MATERIAL_TOKENS {
                return Err(error);
            }
            budget /= 2;
        }
    }

    fn assignment(&self, snapshot: &Snapshot, name: &str, budget: usize) -> Result<Assignment> {
        // Pending refreshes share no statement, so no two workers are paid for the same.
        let task = match tasks::pending_refresh(snapshot, name) {
            Some(task) => task,
            None => tasks::named(snapshot, name)?,
        };
        let (task, brief) = task.brief(snapshot, budget);
        for path in &task.paths {
            let _span = self.span.child(&format!("read {path}"), "retriever");
        }
        let [system, user] = prompt::messages(snapshot, &task, brief, budget, self.run.call);
        Ok(Assignment {
            id: task.id(snapshot),
            shape: tasks::shape(snapshot, &task),
            target: task.target(snapshot),
            system,
            user,
            stale_statements: refresh::stale_statements(snapshot, &task),
            compared: overrule::compared_statements(snapshot, &task),
            only_compares: tasks::only_compares(snapshot, &task),
            task,
        })
    }

    fn note_dropped(&mut self, page: &str, reasons: &[String]) {
        let lines = reasons.iter().map(|reason| format!("{page}: {reason}"));
        self.dropped.extend(lines);
    }

    fn append(&mut self, assignment: &Assignment, page: &str, content: String) -> Result<()> {
        self.save(assignment, Action::Append, page, content, None)
    }

    fn finish(&mut self, assignment: &Assignment, reason: &str) -> Result<()> {
        let page = &assignment.target;
        self.save(assignment, Action::Finish, page, reason.to_owned(), None)
    }

    fn save(
        &mut self,
        assignment: &Assignment,
        action: Action,
        page: &str,
        content: String,
        old: Option<&str>,
    ) -> Result<()> {
        let request = Ingest {
            action: Some(action),
            page: Some(page.to_owned()),
            content: Some(content),
            old: old.map(str::to_owned),
            task: Some(assignment.id.clone()),
            ..Ingest::default()
        };
        self.ingest(page, &request)
    }

    fn ingest(&mut self, page: &str, request: &Ingest) -> Result<()> {
        let run = self.run;
        let mut span = self.span.child(&format!("write {page}"), "tool");
        let result = ingest::run_as_model(run.workspace, request, &run.client.model.name, run.call);
        let answer = result.inspect_err(|error| span.fail(&error.to_string()))?;
        self.changed.extend(answer.details.changed);
        Ok(())
    }
}

/// The lines of a reply that define footnotes.
fn footnote_lines(reply: &str) -> impl Iterator<Item = &str> {
    reply.lines().filter(|line| line.starts_with("[^"))
}

/// Enough of a reply for an error message.
fn opening(reply: &str) -> String {
    clip(&one_line(reply), 100)
}

/// The text that keeps more statements. A second try that fails is an error only if the first kept none.
fn better_of<T>(first: T, second: Result<T>, kept: impl Fn(&T) -> usize) -> Result<T> {
    match second {
        Ok(second) if kept(&second) >= kept(&first) => Ok(second),
        Err(error) if kept(&first) == 0 => Err(error),
        _ => Ok(first),
    }
}
