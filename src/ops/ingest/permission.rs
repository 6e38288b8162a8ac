//! What a writer's `base` or `task` showed, and so what the writer may replace or confirm.

use anyhow::{Result, ensure};

use super::required;
use super::task::Grant;
use crate::authoring::{self, shown, splice};
use crate::base::text::{clip, one_line};
use crate::evidence::{Check, Status};
use crate::model::{PageFile, Source};
use crate::ops::Ingest;
use crate::page::{Page, Span, Statement};
use crate::snapshot::Snapshot;
use crate::tasks::{Kind, Task};

pub struct Permission<'a> {
    snapshot: &'a Snapshot,
    request: &'a Ingest,
    old: &'a PageFile,
    /// The section's name, and its span if it exists.
    section: Option<(&'a str, Option<Span>)>,
    grant: Option<Grant>,
    /// The stretch that `base` is the revision of.
    seen: Option<Span>,
}

/// Indexes of a page's statements.
#[derive(Default)]
pub struct Confirmed {
    pub statements: Vec<usize>,
    /// Those that were meant too, but whose evidence is gone.
    pub gone: Vec<usize>,
}

impl<'a> Permission<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        request: &'a Ingest,
        old: &'a PageFile,
        section: Option<&'a str>,
    ) -> Result<Self> {
        let page = &old.page;
        let section = section.map(|name| {
            (
                name,
                page.sections_named(name)
                    .first()
                    .filter(|it| !it.is_compiled)
                    .map(|it| it.span.clone()),
            )
        });
        let spans = std::iter::once(0..page.text.len()).chain(
            page.sections
                .iter()
                .filter(|it| !it.is_compiled)
                .map(|it| it.span.clone()),
        );
        let seen = request.base.as_ref().and_then(|base| {
            spans
                .into_iter()
                .find(|span| shown::revision(snapshot, old, span.clone()) == base.trim())
        });
        let grant = request
            .task
            .as_deref()
            .map(|id| Grant::of(snapshot, id))
            .transpose()?;
        Ok(Self {
            snapshot,
            request,
            old,
            section,
            grant,
            seen,
        })
    }

    /// The section that was named, or else the whole page.
    fn span(&self) -> Span {
        self.section
            .as_ref()
            .and_then(|(_, span)| span.clone())
            .unwrap_or(0..self.old.page.text.len())
    }

    pub fn was_shown(&self, statement: usize, check: &Check) -> bool {
        let by_task = self.grant.as_ref().is_some_and(|it| {
            it.task.kind == Kind::Refresh
                && it.task.page == self.old.path
                && Task::showed(&it.stamp, check)
        });
        by_task
            || self
                .seen
                .as_ref()
                .is_some_and(|span| span.contains(&self.old.page.statements[statement].span.start))
    }

    /// The document that the task is to digest, if this is its own page.
    pub fn digested_here(&self) -> Option<&Source> {
        let task = &self
            .grant
            .as_ref()
            .filter(|it| it.task.kind == Kind::Digest && it.task.page == self.old.path)?
            .task;
        self.snapshot.project.source(task.paths.first()?.as_str())
    }

    pub fn has_seen_all(&self) -> bool {
        self.seen == Some(0..self.old.page.text.len())
    }

    /// Whether replacing `span` by `content` loses no statement that the task did not show.
    fn task_covers(&self, grant: &Grant, span: Span, content: &str) -> bool {
        let (page, task) = (&self.old.page, &grant.task);
        let is_its_place = task.page == self.old.path
            && (task.section.is_none()
                || task.section.as_deref() == self.section.as_ref().map(|it| it.0));
        let (new, checks) = (
            Page::parse(content.to_owned()),
            self.snapshot.check(self.old),
        );
        let is_shown = |index: usize| {
            checks
                .iter()
                .filter(|it| it.statement == index)
                .flat_map(|it| &it.citations)
                .any(|it| self.was_shown(index, it))
        };
        let is_safe = |(index, old): (usize, &Statement)| {
            is_shown(index) || new.statements.iter().any(|it| it.words == old.words)
        };
        is_its_place
            && task.page_stamp(self.snapshot) == grant.page_stamp
            && (task.shows_its_text(self.snapshot) || page.statements_in(span).all(is_safe))
    }

    /// A refusal that shows the text as it is, so that the next try can succeed.
    fn outdated(&self, cause: &str) -> anyhow::Error {
        let text = shown::pieces(
            self.snapshot,
            self.old,
            self.span().start.max(self.old.page.body().start)..self.span().end,
        )
        .join("\n");
        let text = text
            .split(crate::page::BLOCK_OPEN)
            .next()
            .filter(|_| {
                self.old
                    .page
                    .block
                    .as_ref()
                    .is_none_or(|it| self.old.page.text[it.span.end..].trim().is_empty())
            })
            .unwrap_or(&text);
        let last = if text.len() > 6_000 {
            "It is longer: use read_page.".to_owned()
        } else {
            shown::note(
                "revision",
                &shown::revision(self.snapshot, self.old, self.span()),
            )
        };
        anyhow::anyhow!(
            "{cause}, so nothing was written. Pass the revision below as `base`, or use `append`. It now reads:\n\n{}\n{last}",
            clip(text.trim_end(), 6_000)
        )
    }

    fn ensure_base_is_current(&self) -> Result<()> {
        if self.request.base.is_some() && self.seen.is_none() {
            Err(self.outdated("the text or its evidence has changed since that `base` was read"))
        } else {
            Ok(())
        }
    }

    pub fn written(&self, content: &str) -> Result<String> {
        let page = &self.old.page;
        let span = match &self.section {
            Some((_, None)) => return Ok(self.appended(content)),
            Some((_, Some(span))) => span.clone(),
            None => page.body(),
        };
        if !page.written_in(span.clone()).trim().is_empty() {
            let base_covers_it = self
                .seen
                .as_ref()
                .is_some_and(|seen| seen.start <= span.start && span.end <= seen.end);
            if !base_covers_it
                && !self
                    .grant
                    .as_ref()
                    .is_some_and(|it| self.task_covers(it, span.clone(), content))
            {
                let is_blind = self.request.base.is_none() && self.grant.is_none();
                return Err(self.outdated(if is_blind {
                    "that text exists, and replacing it needs `base` or `task`"
                } else {
                    "the text or its evidence is not what that `base` or `task` showed"
                }));
            }
        }
        let as_read =
            authoring::cleaned(&shown::pieces(self.snapshot, self.old, span.clone()).join("\n"));
        let bare = |text: &str| splice::without_block(text).0.trim().to_owned();
        if as_read.is_ok_and(|it| bare(&it) == bare(content)) {
            return Ok(page.text.clone());
        }
        Ok(splice::replaced(
            page,
            self.section.is_some().then_some(span),
            content,
        ))
    }

    pub fn appended(&self, content: &str) -> String {
        splice::appended(
            &self.old.page,
            self.section.as_ref().map(|(name, _)| *name),
            content,
        )
    }

    pub fn edited(&self, content: &str) -> Result<String> {
        self.ensure_base_is_current()?;
        let old = authoring::cleaned(required(
            &self.request.old,
            "old",
            "the passage to replace",
        )?)?;
        ensure!(
            self.section.as_ref().is_none_or(|(_, span)| span.is_some()),
            "the page has no such written section: name the page alone"
        );
        authoring::edited(
            &self.old.page,
            &self.snapshot.check(self.old),
            self.section.as_ref().map(|(name, _)| *name),
            &old,
            content,
        )
    }

    pub fn confirmed(&self) -> Result<Confirmed> {
        ensure!(
            self.request.base.is_some() || self.grant.is_some(),
            "`confirm` needs the `base` or `task` that showed the change: read the page first"
        );
        self.ensure_base_is_current()?;
        let (page, checks) = (&self.old.page, self.snapshot.check(self.old));
        let quoted = self
            .request
            .old
            .as_deref()
            .map(authoring::cleaned)
            .transpose()?
            .map(|it| one_line(&it));
        let is_meant = |index: usize| {
            let it = &page.statements[index];
            self.span().contains(&it.span.start)
                && quoted.as_ref().is_none_or(|quoted| {
                    it.words.contains(quoted)
                        || one_line(&page.text[it.span.clone()]).contains(quoted)
                })
        };
        let mut open: Vec<_> = checks
            .iter()
            .filter(|it| is_meant(it.statement) && it.citations.iter().any(Check::needs_writer))
            .collect();
        ensure!(
            !open.is_empty(),
            "no statement there is changed or unchecked, so there is nothing to confirm{}",
            if quoted.is_some() {
                ": check `old`"
            } else {
                ""
            }
        );
        ensure!(
            quoted.is_none() || open.len() == 1,
            "`old` fits {} statements: quote more of one",
            open.len()
        );
        open.retain(|it| {
            it.citations
                .iter()
                .filter(|check| check.needs_writer())
                .all(|check| self.was_shown(it.statement, check))
        });
        ensure!(
            !open.is_empty(),
            "the evidence is not what that `base` or `task` showed, so nothing was confirmed: read the page or take the task again"
        );
        let gone = open
            .extract_if(.., |it| it.status == Status::Missing)
            .map(|it| it.statement)
            .collect();
        ensure!(
            !open.is_empty(),
            "the evidence is gone, so it cannot be confirmed: `edit` the statement with \"[^1]: target\" as the content to cite other evidence, or remove it"
        );
        Ok(Confirmed {
            statements: open.into_iter().map(|it| it.statement).collect(),
            gone,
        })
    }
}
