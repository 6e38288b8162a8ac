//! What a writer's `base` or `task` showed them, and so what they may replace or confirm.
//!
//! This file only answers questions and refuses. It changes no text.

use anyhow::{Result, anyhow, ensure};

use super::target::Target;
use crate::authoring::shown;
use crate::base::Digest;
use crate::base::text::one_line;
use crate::compile::{self, Form};
use crate::evidence::{Check, CheckedStatement};
use crate::model::{PageFile, Source};
use crate::ops::ingest::Write;
use crate::ops::ingest::task_token::TaskToken;
use crate::page::{BLOCK_OPEN, Page, Span, Statement};
use crate::snapshot::Snapshot;
use crate::tasks::{Kind, Task, has_lost_evidence};

/// How much of the page a refusal quotes.
const MAX_QUOTED: usize = 6_000;

pub struct Permission<'a> {
    snapshot: &'a Snapshot,
    target: &'a Target<'a>,
    base: Base,
    /// For a `base` from before the batch, the citations that it showed, by label and evidence. The
    /// batch may have brought others into its span since.
    earlier_citations: Option<Vec<(String, Digest)>>,
    token: Option<TaskToken>,
}

/// What the writer's `base` turned out to be.
#[derive(PartialEq)]
enum Base {
    NotGiven,
    /// It is the current revision of neither the page, nor a section, nor a stale statement.
    Outdated,
    /// It is the current revision of this span.
    Current(Span),
}

/// A `base` that was current when the batch began. All that has changed since is its writer's own work.
struct EarlierBase {
    span_now: Span,
    citations: Vec<(String, Digest)>,
}

/// Indexes into a page's statements.
#[derive(Default)]
pub struct Confirmed {
    pub statements: Vec<usize>,
    /// Those that the writer meant too, but that cannot be confirmed since their evidence is gone.
    pub without_evidence: Vec<usize>,
}

impl<'a> Permission<'a> {
    pub fn new(snapshot: &'a Snapshot, request: &Write, target: &'a Target<'a>) -> Result<Self> {
        let revision = request.base.as_deref().map(str::trim);
        let mut base = match revision {
            Some(revision) => Base::find(snapshot, target.file(), revision),
            None => Base::NotGiven,
        };
        let mut earlier_citations = None;
        if base == Base::Outdated
            && let Some(revision) = revision
            && let Some(earlier) = EarlierBase::find(snapshot, target.file(), revision)
        {
            base = Base::Current(earlier.span_now);
            earlier_citations = Some(earlier.citations);
        }
        let token = match &request.task {
            Some(id) => Some(TaskToken::parse(snapshot, id)?),
            None => None,
        };
        Ok(Self {
            snapshot,
            target,
            base,
            earlier_citations,
            token,
        })
    }

    /// Whether the writer was shown this citation, of the statement at that index, as it is now.
    pub fn was_shown(&self, statement: usize, check: &Check) -> bool {
        if self.was_in_task(check) {
            return true;
        }
        let Base::Current(seen) = &self.base else {
            return false;
        };
        let is_same =
            |(label, digest): &(String, Digest)| *label == check.label && *digest == check.digest;
        let earlier = self.earlier_citations.as_ref();
        seen.contains(&self.target.file().page.statements[statement].span.start)
            && earlier.is_none_or(|citations| citations.iter().any(is_same))
    }

    /// Whether the writer's task showed this citation as it is now.
    pub fn was_in_task(&self, check: &Check) -> bool {
        let page = &self.target.file().path;
        let token = self.token.as_ref();
        token.is_some_and(|it| it.task.showed(self.snapshot, &it.stamp, page, check))
    }

    pub fn has_seen_whole_page(&self) -> bool {
        self.base == Base::Current(0..self.target.file().page.text.len())
    }

    /// The document that the writer's task is to digest into this page.
    pub fn document_to_digest(&self) -> Option<&'a Source> {
        let path = self.token_for_this_page(Kind::Digest)?.task.paths.first()?;
        self.snapshot.project.source(path.as_str())
    }

    /// The writer's task, if that is a digest, with the stamp that it was handed out with.
    pub fn digest_as_shown(&self) -> Option<Task> {
        let token = self.token.as_ref()?;
        (token.task.kind == Kind::Digest).then(|| Task {
            stamp: token.stamp.clone(),
            ..token.task.clone()
        })
    }

    fn token_for_this_page(&self, kind: Kind) -> Option<&TaskToken> {
        match &self.token {
            Some(token)
                if token.task.kind == kind && token.task.page == self.target.file().path =>
            {
                Some(token)
            }
            _ => None,
        }
    }

    pub fn ensure_base_is_current(&self) -> Result<()> {
        if self.base == Base::Outdated {
            return Err(
                self.refusal("the text or its evidence has changed since that `base` was read")
            );
        }
        Ok(())
    }

    /// Written text may be replaced only by a writer who has seen it.
    pub fn ensure_may_replace(&self, span: Span, content: &Page) -> Result<()> {
        if self
            .target
            .file()
            .page
            .written_in(span.clone())
            .trim()
            .is_empty()
        {
            return Ok(());
        }
        if let Base::Current(seen) = &self.base
            && seen.start <= span.start
            && span.end <= seen.end
        {
            return Ok(());
        }
        if self.task_allows_replacing(span, content) {
            return Ok(());
        }
        let cause = if self.base == Base::NotGiven && self.token.is_none() {
            "that text exists, and replacing it needs `base` or `task`"
        } else {
            "the text or its evidence is not what that `base` or `task` showed"
        };
        Err(self.refusal(cause))
    }

    /// Whether replacing `span` by `content` loses no statement that the task did not show.
    fn task_allows_replacing(&self, span: Span, content: &Page) -> bool {
        let Some(token) = &self.token else {
            return false;
        };
        let task = &token.task;
        let file = self.target.file();
        let is_tasks_place = task.page == file.path
            && (task.section.is_none() || task.section.as_deref() == self.target.section_name());
        let states = [Some(self.snapshot), self.snapshot.before_staging()];
        let mut states = states.into_iter().flatten();
        let as_shown = states.find(|state| task.page_stamp(state) == token.page_stamp);
        let (true, Some(as_shown)) = (is_tasks_place, as_shown) else {
            return false;
        };
        if task.shows_its_text(as_shown) {
            return true;
        }
        let checks = self.snapshot.check(file);
        let was_shown = |index: usize| {
            checks
                .iter()
                .filter(|checked| checked.statement == index)
                .flat_map(|checked| &checked.citations)
                .any(|check| self.was_shown(index, check))
        };
        let is_kept = |old: &Statement| content.statements.iter().any(|new| new.words == old.words);
        file.page
            .statements_in(span)
            .all(|(index, statement)| was_shown(index) || is_kept(statement))
    }

    /// The statements that a `confirm` applies to. Fails if there is none.
    pub fn confirmable_statements(&self, quote: Option<&str>) -> Result<Confirmed> {
        ensure!(
            self.base != Base::NotGiven || self.token.is_some(),
            "`confirm` needs the `base` or `task` that showed the change: read the page first"
        );
        self.ensure_base_is_current()?;

        let checks = self.snapshot.check(self.target.file());
        let mut candidates = self.marked_statements(&checks, quote);
        ensure!(
            !candidates.is_empty(),
            "no statement there is changed or unchecked, so there is nothing to confirm{}",
            if quote.is_some() { ": check `old`" } else { "" }
        );
        ensure!(
            quote.is_none() || candidates.len() == 1,
            "`old` fits {} statements: quote more of one",
            candidates.len()
        );
        candidates.retain(|checked| self.was_shown_every_change(checked));
        ensure!(
            !candidates.is_empty(),
            "the evidence is not what that `base` or `task` showed, so nothing was confirmed: read the page or take the task again"
        );

        let mut confirmed = Confirmed::default();
        for checked in candidates {
            if has_lost_evidence(self.snapshot, self.target.file(), checked, |it| {
                self.was_in_task(it)
            }) {
                confirmed.without_evidence.push(checked.statement);
            } else {
                confirmed.statements.push(checked.statement);
            }
        }
        ensure!(
            !confirmed.statements.is_empty(),
            "the evidence is gone, so it cannot be confirmed: if the statement is still true, `edit` it with \"[^1]: target\" as the content to cite other evidence; else give new words above that line, or remove it"
        );
        Ok(confirmed)
    }

    /// Those within the target, and with `quote` in them if there is one.
    fn marked_statements<'c>(
        &self,
        checks: &'c [CheckedStatement],
        quote: Option<&str>,
    ) -> Vec<&'c CheckedStatement> {
        let page = &self.target.file().page;
        let span = self.target.span();
        let quote = quote.map(one_line);
        let has_quote = |statement: &Statement| match &quote {
            Some(quote) => {
                statement.words.contains(quote)
                    || one_line(&page.text[statement.span.clone()]).contains(quote)
            }
            None => true,
        };
        checks
            .iter()
            .filter(|checked| {
                let statement = &page.statements[checked.statement];
                span.contains(&statement.span.start)
                    && has_quote(statement)
                    && checked.citations.iter().any(Check::is_marked)
            })
            .collect()
    }

    fn was_shown_every_change(&self, checked: &CheckedStatement) -> bool {
        // A task shows only the citations that need a writer, so the notes of the others stay.
        let needs_writer = checked.citations.iter().any(Check::needs_writer);
        let counts = if needs_writer {
            Check::needs_writer
        } else {
            Check::is_marked
        };
        let mut changes = checked.citations.iter().filter(|check| counts(check));
        changes.all(|check| self.was_shown(checked.statement, check))
    }

    /// An error that shows the text as it is, with its revision, so that the next try can succeed.
    fn refusal(&self, cause: &str) -> anyhow::Error {
        let file = self.target.file();
        let page = &file.page;
        let span = self.target.span();
        let without_frontmatter = span.start.max(page.body().start)..span.end;
        let mut text = shown::pieces(self.snapshot, file, without_frontmatter).join("\n");

        let has_text_after_block = page
            .block
            .as_ref()
            .is_some_and(|block| !page.text[block.span.end..].trim().is_empty());
        if !has_text_after_block && let Some(block_start) = text.find(BLOCK_OPEN) {
            text.truncate(block_start);
        }
        // A revision vouches that all of the text was seen, so a part of it would be of no use.
        if text.len() > MAX_QUOTED {
            return anyhow!(
                "{cause}, so nothing was written. Read it with read_page and pass its revision as `base`, or use `edit` or `append`."
            );
        }
        anyhow!(
            "{cause}, so nothing was written. Pass the revision below as `base`, or use `append`. It now reads:\n\n{}\n{}",
            text.trim_end(),
            shown::note("revision", &shown::revision(self.snapshot, file, span))
        )
    }
}

impl Base {
    fn find(snapshot: &Snapshot, file: &PageFile, revision: &str) -> Self {
        let is_current = |span: &Span| shown::revision(snapshot, file, span.clone()) == revision;
        let whole_page = 0..file.page.text.len();
        if is_current(&whole_page) {
            return Self::Current(whole_page);
        }
        for section in &file.page.sections {
            if !section.is_compiled && is_current(&section.span) {
                return Self::Current(section.span.clone());
            }
        }
        // A hook shows a statement alone, with a revision that outlasts the repair of its neighbours.
        for checked in snapshot.check(file).iter() {
            let span = &file.page.statements[checked.statement].span;
            if checked.status.is_stale() && is_current(span) {
                return Self::Current(span.clone());
            }
        }
        Self::Outdated
    }
}

impl EarlierBase {
    fn find(snapshot: &Snapshot, file: &PageFile, revision: &str) -> Option<Self> {
        let before = snapshot.before_staging()?;
        if let Some(old) = compile::page(before, &file.path, Form::Saved) {
            return Self::in_page(before, &old, file, revision);
        }
        // The batch has moved the page here.
        let pages = before.project.pages.values();
        pages
            .filter(|old| !snapshot.project.pages.contains_key(&old.path))
            .find_map(|old| Self::in_page(before, old, file, revision))
    }

    fn in_page(before: &Snapshot, old: &PageFile, now: &PageFile, revision: &str) -> Option<Self> {
        let Base::Current(span) = Base::find(before, old, revision) else {
            return None;
        };
        let span_now = if span == (0..old.page.text.len()) {
            0..now.page.text.len()
        } else if let Some(statement) = old.page.statements.iter().find(|it| it.span == span) {
            let label = &statement.marks.first()?.label;
            let mut statements = now.page.statements.iter();
            let same = statements.find(|it| it.marks.iter().any(|mark| mark.label == *label))?;
            same.span.clone()
        } else {
            let section = old.page.sections.iter().find(|it| it.span == span)?;
            let sections = &now.page.sections;
            let same = sections.iter().find(|it| it.anchor == section.anchor)?;
            same.span.clone()
        };
        let checks = before.check(old);
        let citations = checks
            .iter()
            .filter(|checked| span.contains(&old.page.statements[checked.statement].span.start))
            .flat_map(|checked| &checked.citations)
            .map(|check| (check.label.clone(), check.digest))
            .collect();
        Some(Self {
            span_now,
            citations,
        })
    }
}
