//! The reading tools over a project and its mounts. Each project answers as it would alone, and what a mount
//! says gets `@NAME/` before its paths.

mod names;
mod query;
mod ties;

use anyhow::{Result, bail};

pub use query::{projects_asked, query};
pub use ties::between_projects;

use super::{
    Answer, Call, Ingest, Lint, LintDetails, NoDetails, PageDetails, ReadIndex, Reference, lint,
    read_index,
};
use crate::base::text::list;
use crate::base::{RelPath, limits, tokens};
use crate::model::{mounted_path, split_mount};
use crate::snapshot::{Snapshot, Workspace};
use ties::Place;

const MAX_NAMES: usize = 30;
/// No tool answers within less.
const LEAST_BUDGET: usize = 50;

/// The project itself, or a mount.
#[derive(Clone, Copy)]
struct Root<'a> {
    /// `None` for the project itself.
    name: Option<&'a str>,
    snapshot: &'a Snapshot,
}

impl<'a> Root<'a> {
    fn home(snapshot: &'a Snapshot) -> Self {
        Self {
            name: None,
            snapshot,
        }
    }

    /// The project itself first.
    fn all(snapshot: &'a Snapshot) -> Vec<Self> {
        let mounts = snapshot.other_projects().into_iter().map(|mount| Self {
            name: Some(&mount.name),
            snapshot: &mount.snapshot,
        });
        std::iter::once(Self::home(snapshot))
            .chain(mounts)
            .collect()
    }

    /// Where a reference leads, and what it is called there.
    fn of<'r>(snapshot: &'a Snapshot, reference: &'r str) -> (Self, &'r str) {
        let Some((mount, rest)) = snapshot.mount_of(reference) else {
            return (Self::home(snapshot), reference);
        };
        let mut roots = Self::all(snapshot).into_iter();
        let root = roots.find(|root| root.snapshot.root == mount.snapshot.root);
        let rest = if rest.is_empty() { "." } else { rest };
        (root.unwrap_or(Self::home(snapshot)), rest)
    }

    /// The same for an argument that may be left out.
    fn of_scope(snapshot: &'a Snapshot, path: Option<&str>) -> (Self, Option<String>) {
        match path.map(|path| Self::of(snapshot, path)) {
            Some((root, rest)) => (root, Some(rest.to_owned())),
            None => (Self::home(snapshot), None),
        }
    }

    fn path(self, path: &RelPath) -> RelPath {
        match self.name {
            Some(name) => mounted_path(name, path),
            None => path.clone(),
        }
    }

    fn text(self, text: &str) -> String {
        match self.name {
            Some(name) => names::qualify(text, name, &self.snapshot.project),
            None => text.to_owned(),
        }
    }

    /// Asks with `budget`, and again with less while the longer paths take the answer over `limit`.
    fn answer<D>(
        self,
        mut budget: Option<usize>,
        limit: usize,
        ask: impl Fn(Option<usize>) -> Result<Answer<D>>,
    ) -> Result<Answer<D>> {
        loop {
            let mut answer = match (ask(budget), self.name) {
                (Err(error), Some(name)) => {
                    bail!("in @{name}: {}", self.text(&format!("{error:#}")))
                }
                (outcome, _) => outcome?,
            };
            let own_cost = tokens::estimate(&answer.text).min(budget.unwrap_or(usize::MAX));
            answer.text = self.text(&answer.text);
            let excess_chars = answer.text.len().saturating_sub(limits::ANSWER_CHARS);
            let excess = tokens::estimate(&answer.text).saturating_sub(limit) + excess_chars;
            if excess == 0 {
                return Ok(answer);
            }
            if own_cost <= LEAST_BUDGET {
                answer.text = tokens::prefix(&answer.text, limit).to_owned();
                return Ok(answer);
            }
            budget = Some(own_cost.saturating_sub(excess).max(LEAST_BUDGET));
        }
    }
}

/// Has `ask` answer within what `ending` leaves of the budget. An ending that would take half of it is left out.
fn ending_with<D>(
    ending: &str,
    budget: Option<usize>,
    default: usize,
    ask: impl FnOnce(Option<usize>, usize) -> Result<Answer<D>>,
) -> Result<Answer<D>> {
    let limit = budget.unwrap_or(default);
    let room = limit.saturating_sub(tokens::estimate(ending) + 1);
    if ending.is_empty() || room < (limit / 2).max(LEAST_BUDGET) {
        return ask(budget, limit);
    }
    let mut answer = ask(Some(room), room)?;
    if answer.text.len() + ending.len() < limits::ANSWER_CHARS {
        answer.text += &format!("\n{ending}");
    }
    Ok(answer)
}

pub fn read_index(snapshot: &Snapshot, request: &ReadIndex) -> Result<Answer<NoDetails>> {
    let (root, path) = Root::of_scope(snapshot, request.path.as_deref());
    let request = ReadIndex {
        path,
        ..request.clone()
    };
    let is_overview = read_index::is_overview(root.snapshot, &request)?;
    let others = snapshot.other_projects();
    let ending = match root.name {
        Some(name) => format!("This is a read-only mount: put @{name}/ before each of its paths."),
        None if is_overview && !others.is_empty() => {
            let names = others.iter().map(|mount| format!("@{}", mount.name));
            format!("Mounted, and searched by query: {}", list(names, MAX_NAMES))
        }
        None => String::new(),
    };
    let default = read_index::default_budget(is_overview);
    ending_with(&ending, request.budget, default, |budget, _| {
        read_index::run(root.snapshot, &ReadIndex { budget, ..request })
    })
}

/// Has `read` show a reference in the project that it leads to.
pub fn read_page(
    snapshot: &Snapshot,
    reference: &str,
    budget: Option<usize>,
    default_budget: usize,
    read: impl Fn(&Snapshot, &str, Option<usize>) -> Result<Answer<PageDetails>>,
) -> Result<Answer<PageDetails>> {
    if snapshot.mounts.is_empty() {
        return read(snapshot, reference, budget);
    }
    let (root, reference) = find(snapshot, reference)?;
    let place = Place::of(root, reference);
    let ending = ties::lines(snapshot, place.as_slice());
    let mut answer = ending_with(&ending, budget, default_budget, |budget, limit| {
        root.answer(budget, limit, |budget| {
            read(root.snapshot, reference, budget)
        })
    })?;

    let details = &mut answer.details;
    if let Some(name) = root.name {
        details.page = format!("@{name}/{}", details.page);
        details.revision = None;
        for citation in &mut details.citations {
            if citation.path.is_some() && split_mount(&citation.target).is_none() {
                citation.target = format!("@{name}/{}", citation.target);
                citation.path = citation.path.as_ref().map(|path| root.path(path));
            }
        }
    }
    Ok(answer)
}

/// What the project itself lacks, such as a bare name or a commit, may be a mount's.
fn find<'a, 'r>(snapshot: &'a Snapshot, reference: &'r str) -> Result<(Root<'a>, &'r str)> {
    let has_it = |root: &Root| Reference::parse(root.snapshot, reference).is_ok();
    if snapshot.mount_of(reference).is_some() || has_it(&Root::home(snapshot)) {
        return Ok(Root::of(snapshot, reference));
    }
    let having: Vec<Root> = Root::all(snapshot).into_iter().filter(has_it).collect();
    match having[..] {
        [] => Ok((Root::home(snapshot), reference)),
        [only] => Ok((only, reference)),
        _ => {
            let names = having.iter().filter_map(|root| root.name);
            let choices = names.map(|name| format!("@{name}/{reference}"));
            bail!(
                "`{reference}` could be {}: name one",
                list(choices, MAX_NAMES)
            )
        }
    }
}

/// A mount is linted only when `path` names it, since its faults cannot be mended from here.
pub fn lint(snapshot: &Snapshot, request: &Lint, call: &Call) -> Result<Answer<LintDetails>> {
    let (root, path) = Root::of_scope(snapshot, request.path.as_deref());
    let ask = |budget| {
        let request = Lint {
            path: path.clone(),
            budget,
            ..request.clone()
        };
        lint::run(root.snapshot, &request, call)
    };
    let mut answer = match lint::budget(request, call) {
        Some(limit) => root.answer(request.budget, limit, ask)?,
        None => {
            let mut whole = ask(None)?;
            whole.text = root.text(&whole.text);
            whole
        }
    };
    for finding in &mut answer.details.findings {
        finding.path = root.path(&finding.path);
    }
    Ok(answer)
}

pub fn ensure_none_is_written(workspace: &Workspace, request: &Ingest) -> Result<()> {
    for page in [&request.page, &request.to].into_iter().flatten() {
        if let Some((name, _)) = split_mount(page.trim())
            && workspace.has_mount(name)
        {
            bail!(
                "@{name} is a mount, which is read-only: write a page of this wiki, and cite @{name}/PATH#Symbol in it"
            );
        }
    }
    Ok(())
}
