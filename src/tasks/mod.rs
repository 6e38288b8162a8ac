//! Writing tasks. They are derived from the wiki as it is and never stored, so any writer can stop
//! and any other can go on.
//!
//! Each kind of task has a module with the same three functions: `pending` lists the tasks that
//! are due, `for_subject` makes the task that a name refers to, and `brief` makes what its writer
//! is shown.

mod change;
mod diff;
mod digest;
mod enrich;
mod explain;
mod material;
mod moved;
mod nesting;
mod refresh;
mod review;
mod rules;
mod subject;
#[cfg(test)]
mod tests;
mod update;
mod versions;

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use crate::analysis::Wiki;
use crate::analysis::conflicts::Conflict;
use crate::authoring::shown;
use crate::base::text::{clip, fenced};
use crate::base::{Digest, RelPath, tokens};
use crate::compile::{self, Form, log};
use crate::evidence::Check;
use crate::page::{Page, Span};

pub use change::{change, has_lost_evidence};
pub use digest::{
    keys_to_finish, leaves_more, only_compares, shown_comparisons, summarised_by, uncompared,
    widened, with_comparisons,
};
pub use enrich::is_thin;
pub use explain::{
    PAGE_MATERIAL_TOKENS, PLAN, Shape, draft_plan, is_start, main_flows, read, shape,
};
pub use material::excerpt;
pub use refresh::{narrowed, numbered_statements, open_count, pending_refresh, shown_statements};
pub use rules::rules;

/// Existing text that is shorter than this appears in a task's material uncut.
const UNCUT_TEXT_TOKENS: usize = 900;
/// The stamp of a task that shows no sources.
const NO_SOURCES_STAMP: &str = "0";

/// In the order in which they are handed out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Refresh,
    Update,
    Digest,
    Explain,
    Review,
    Enrich,
}

#[derive(Clone, Debug)]
pub struct Task {
    pub kind: Kind,
    /// A page, a folder or a file. With the kind, it names the task.
    pub subject: String,
    /// The page to write.
    pub page: RelPath,
    pub section: Option<String>,
    /// The files or folders that it is about, for choosing tasks by folder.
    pub paths: Vec<RelPath>,
    /// A hash of the sources that it shows. A save is refused if they have changed since.
    pub stamp: String,
    /// A finished task comes back when this hash changes.
    pub inputs: Digest,
}

/// A task as its writer gets it.
#[derive(Default)]
pub struct Brief {
    /// What to write.
    pub request: String,
    /// The calls that save it, with `{id}` for the task's id.
    pub calls: String,
    /// Most useful first.
    pub material: Vec<String>,
}

/// The tasks that the log records as ended by `finish`.
struct Finished<'a> {
    keys: BTreeSet<&'a str>,
}

impl<'a> Finished<'a> {
    fn of(wiki: &'a Wiki) -> Self {
        let keys = log::finished(&wiki.project);
        Self { keys }
    }

    fn contains(&self, task: &Task) -> bool {
        self.has_key(&task.finish_key())
    }

    fn has_key(&self, key: &str) -> bool {
        self.keys.contains(key)
    }
}

/// All tasks that are due, in the order in which they are handed out.
pub fn pending(wiki: &Wiki) -> Vec<Task> {
    let finished = Finished::of(wiki);
    let mut tasks = refresh::pending(wiki, &finished);
    let to_explain = explain::pending(wiki);
    tasks.extend(update::pending(wiki, &finished, &to_explain));
    tasks.extend(digest::pending(wiki));
    tasks.extend(to_explain);
    tasks.extend(review::pending(wiki));
    tasks.extend(enrich::pending(wiki));
    // A page of the plan has its own task, however many links await it.
    let plan = wiki.plan();
    let is_planned = |task: &Task| {
        task.kind == Kind::Enrich
            && !wiki.project.pages.contains_key(&task.page)
            && plan.topic_named(&wiki.project, &task.subject).is_some()
    };
    // A digest that was finished comes back for a statement that its writer was not shown.
    tasks
        .retain(|task| task.kind == Kind::Digest || !(finished.contains(task) || is_planned(task)));
    tasks
}

/// Whether a page of the plan is unwritten, and its task has not been ended.
pub fn is_awaited(wiki: &Wiki, page: &RelPath) -> bool {
    let task = explain::for_subject(wiki, wiki.project.layout.page_name(page));
    !wiki.project.pages.contains_key(page)
        && task.is_some_and(|task| !Finished::of(wiki).contains(&task))
}

/// The pairs of pages that still wait for a review.
pub fn open_reviews(wiki: &Wiki) -> BTreeSet<Vec<RelPath>> {
    let finished = Finished::of(wiki);
    review::of_pairs(wiki)
        .into_iter()
        .filter(|task| !finished.contains(task))
        .map(|task| task.paths)
        .collect()
}

/// The task that an id, a name or a source path refers to, as it stands now. It need not be pending.
pub fn named(wiki: &Wiki, name: &str) -> Result<Task> {
    let bare_name = without_stamps(name);
    let task = if let Some((kind, subject)) = bare_name.split_once(':')
        && let Some(kind) = Kind::named(kind)
    {
        for_subject(wiki, kind, subject)
    } else {
        for_path(wiki, bare_name)?
    };
    task.with_context(|| {
        format!(
            "`{}` is no task, and no source that one could be about: call ingest with action \
             `task` for the next one",
            clip(name, 80)
        )
    })
}

/// `explain:src@1a2b3c.4d5e` becomes `explain:src`. A path such as `packages/@app` keeps its `@`.
fn without_stamps(name: &str) -> &str {
    match name.rsplit_once('@') {
        Some((bare_name, _)) if name.contains(':') => bare_name.trim(),
        _ => name.trim(),
    }
}

fn for_subject(wiki: &Wiki, kind: Kind, subject: &str) -> Option<Task> {
    match kind {
        Kind::Refresh => refresh::for_subject(wiki, subject, &Finished::of(wiki)),
        Kind::Update => update::for_subject(wiki, subject),
        Kind::Digest => digest::for_subject(wiki, subject),
        Kind::Explain => explain::for_subject(wiki, subject),
        Kind::Review => review::for_subject(wiki, subject),
        Kind::Enrich => enrich::for_subject(wiki, subject),
    }
}

/// The first pending task that concerns a path, a page or a kind; or else a new one for that path.
fn for_path(wiki: &Wiki, name: &str) -> Result<Option<Task>> {
    let path = RelPath::parse(name)?;
    let component = wiki.components().by_folder.get(&path);
    let is_concerned = |task: &Task| {
        task.paths.contains(&path)
            || wiki.project.layout.page_name(&task.page) == name
            || component.is_some_and(|component| component.page == task.page)
            || task.kind.name() == name
    };
    Ok(pending(wiki)
        .into_iter()
        .find(is_concerned)
        .or_else(|| digest::for_subject(wiki, path.as_str()))
        .or_else(|| explain::for_subject(wiki, &path.to_string())))
}

impl Kind {
    const ALL: [Self; 6] = [
        Self::Refresh,
        Self::Update,
        Self::Digest,
        Self::Explain,
        Self::Review,
        Self::Enrich,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Refresh => "refresh",
            Self::Update => "update",
            Self::Digest => "digest",
            Self::Explain => "explain",
            Self::Review => "review",
            Self::Enrich => "enrich",
        }
    }
}

impl Task {
    /// As in `explain:src/http`.
    pub fn name(&self) -> String {
        format!("{}:{}", self.kind.name(), self.subject)
    }

    /// Its name, a hash of the sources that it shows, and a hash of the text that it would replace.
    pub fn id(&self, wiki: &Wiki) -> String {
        let stamp = match self.kind {
            Kind::Refresh => refresh::shortened(&wiki.project, &self.stamp),
            Kind::Digest => digest::shortened(&wiki.project, &self.stamp),
            _ => self.stamp.clone(),
        };
        format!("{}@{stamp}.{}", self.name(), self.page_stamp(wiki))
    }

    /// The stamp for which one of its ids has `in_id`. `None` if that is not known.
    pub fn whole_stamp(&self, wiki: &Wiki, in_id: &str) -> Option<String> {
        match self.kind {
            Kind::Refresh => refresh::expanded(&wiki.project, in_id),
            Kind::Digest => Some(digest::expanded(&wiki.project, in_id)),
            // Such an id lists no statements, and so is as good as the task's name.
            Kind::Review if in_id == NO_SOURCES_STAMP => Some(self.stamp.clone()),
            _ => Some(in_id.to_owned()),
        }
    }

    /// The name of the page to write, with `#section` if it has one.
    pub fn target(&self, wiki: &Wiki) -> String {
        let page = wiki.project.layout.page_name(&self.page);
        match &self.section {
            Some(section) => format!("{page}#{section}"),
            None => page.to_owned(),
        }
    }

    /// A hash of what is written at its target now.
    pub fn page_stamp(&self, wiki: &Wiki) -> String {
        let written = if let Some(file) = wiki.project.pages.get(&self.page)
            && let Some(span) = self.target_span(&file.page)
        {
            file.page.written_in(span)
        } else {
            String::new()
        };
        Digest::of(written.trim()).short(4)
    }

    /// What the log records when the task is finished.
    pub fn finish_key(&self) -> String {
        Digest::of_parts([self.name().as_bytes(), self.inputs.as_ref()]).short(10)
    }

    /// Whether its sources are those that it showed when it was handed out with `stamp`.
    pub fn has_sources_of(&self, stamp: &str) -> bool {
        // A digest's stamp goes on with the statements that it showed.
        match self.kind {
            Kind::Digest => stamp.starts_with(&self.stamp),
            // It shows statements, and no source.
            Kind::Review => true,
            _ => stamp == self.stamp,
        }
    }

    /// The keys that end it. Each thing that a refresh or an update shows is finished by itself.
    pub fn finish_keys(&self, wiki: &Wiki) -> Vec<String> {
        match self.kind {
            Kind::Refresh => refresh::finish_keys(wiki, self),
            Kind::Update => update::finish_keys(wiki, self),
            Kind::Review => review::finish_keys(wiki, self),
            _ => vec![self.finish_key()],
        }
    }

    /// Whether this is a refresh that, handed out with `stamp`, showed this citation of `page` as it stands now.
    pub fn showed(&self, wiki: &Wiki, stamp: &str, page: &RelPath, check: &Check) -> bool {
        let keys = refresh::keys_for_page(stamp, &self.page, page);
        self.kind == Kind::Refresh && refresh::covers(&wiki.project, keys, check)
    }

    /// What its writer is shown, and the task to save with. A refresh or a digest is narrowed
    /// to the statements that fit `budget`; any other task stays as it is.
    pub fn brief(&self, wiki: &Wiki, budget: usize) -> (Self, Brief) {
        let brief = match self.kind {
            Kind::Refresh => return refresh::brief(wiki, self, budget),
            Kind::Update => update::brief(wiki, self),
            Kind::Digest => return digest::brief(wiki, self, budget),
            Kind::Explain => explain::brief(wiki, self),
            Kind::Review => review::brief(wiki, self),
            Kind::Enrich => enrich::brief(wiki, self),
        };
        (self.clone(), brief)
    }

    /// Whether its material holds all the text that it may replace.
    pub fn shows_its_text(&self, wiki: &Wiki) -> bool {
        matches!(self.kind, Kind::Explain | Kind::Enrich)
            && self
                .existing_text(wiki)
                .is_none_or(|text| tokens::estimate(&text) < UNCUT_TEXT_TOKENS)
    }

    /// The conflicts between the pages that it is about.
    pub fn conflicts<'a>(&self, wiki: &'a Wiki) -> impl Iterator<Item = &'a Conflict> {
        let conflicts = wiki.conflicts().iter();
        conflicts.filter(|conflict| conflict.pages() == self.paths)
    }

    /// `None` if the page lacks the task's section, or has it only in its compiled block.
    fn target_span(&self, page: &Page) -> Option<Span> {
        let Some(name) = &self.section else {
            return Some(page.body());
        };
        let section = *page.sections_named(name).first()?;
        if section.is_compiled {
            return None;
        }
        Some(section.span.clone())
    }

    /// What is already written at its target, as a piece of material.
    fn existing_text(&self, wiki: &Wiki) -> Option<String> {
        let file = compile::page(wiki, &self.page, Form::Saved)?;
        if !file.page.has_written_text() {
            return None;
        }
        let span = self.target_span(&file.page)?;
        let compiled = match &file.page.block {
            Some(block) if span.contains(&block.span.start) => block.span.clone(),
            _ => span.end..span.end,
        };
        let before = shown::pieces(wiki, &file, span.start..compiled.start).join("\n");
        let after = shown::pieces(wiki, &file, compiled.end..span.end).join("\n");
        let text = clip(format!("{before}\n{after}").trim(), 5_000);
        let target = self.target(wiki);
        Some(format!(
            "Already in {target}:\n{}",
            fenced("markdown", &text)
        ))
    }
}

/// The path of the page with a name such as `concepts/retry`, whether or not it exists.
fn page_path(wiki: &Wiki, name: &str) -> Option<RelPath> {
    wiki.project.layout.wiki.join(&format!("{name}.md"))
}
