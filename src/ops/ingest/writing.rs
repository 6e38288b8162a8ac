//! A page's new text, from its old one and what a writer sent. Its citations are recorded later.

use anyhow::{Context, Result, bail, ensure};

use super::required;
use super::task::Grant;
use crate::authoring::{self, shown};
use crate::base::text::{clip, one_line};
use crate::compile::block::with_gap;
use crate::evidence::{Check, Status};
use crate::model::PageFile;
use crate::ops::Ingest;
use crate::page::{Page, Span, Statement, markup};
use crate::snapshot::Snapshot;
use crate::tasks::{Kind, Task};

pub struct Writing<'a> {
    snapshot: &'a Snapshot,
    request: &'a Ingest,
    old: &'a PageFile,
    /// The section's name, and its span if it exists.
    section: Option<(&'a str, Option<Span>)>,
    pub grant: Option<Grant>,
    /// The stretch that `base` is the revision of.
    seen: Option<Span>,
}

impl<'a> Writing<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        request: &'a Ingest,
        old: &'a PageFile,
        section: Option<&'a str>,
    ) -> Result<Self> {
        let page = &old.page;
        let section = section.map(|name| {
            (name, page.sections_named(name).first().filter(|it| !it.is_compiled).map(|it| it.span.clone()))
        });
        let spans = std::iter::once(0..page.text.len())
            .chain(page.sections.iter().filter(|it| !it.is_compiled).map(|it| it.span.clone()));
        let seen = request.base.as_ref().and_then(|base| {
            spans.into_iter().find(|span| shown::revision(snapshot, old, span.clone()) == base.trim())
        });
        let grant = request.task.as_deref().map(|id| Grant::of(snapshot, id)).transpose()?;
        Ok(Self { snapshot, request, old, section, grant, seen })
    }

    /// The section that was named, or else the whole page.
    fn span(&self) -> Span {
        self.section.as_ref().and_then(|(_, span)| span.clone()).unwrap_or(0..self.old.page.text.len())
    }

    pub fn was_shown(&self, statement: usize, check: &Check) -> bool {
        let by_task = self.grant.as_ref().is_some_and(|it| {
            it.task.kind == Kind::Refresh && it.task.page == self.old.path && Task::showed(&it.stamp, check)
        });
        by_task || self.seen.as_ref().is_some_and(|span| span.contains(&self.old.page.statements[statement].span.start))
    }

    pub fn has_seen_all(&self) -> bool {
        self.seen == Some(0..self.old.page.text.len())
    }

    /// Whether replacing `span` by `content` loses no statement that the task did not show.
    fn task_covers(&self, grant: &Grant, span: Span, content: &str) -> bool {
        let (page, task) = (&self.old.page, &grant.task);
        let is_its_place = task.page == self.old.path
            && (task.section.is_none() || task.section.as_deref() == self.section.as_ref().map(|it| it.0));
        let (new, checks) = (Page::parse(content.to_owned()), self.snapshot.check(self.old));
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
        let text =
            shown::pieces(self.snapshot, self.old, self.span().start.max(self.old.page.body().start)..self.span().end)
                .join("\n");
        let text = text
            .split(crate::page::BLOCK_OPEN)
            .next()
            .filter(|_| {
                self.old.page.block.as_ref().is_none_or(|it| self.old.page.text[it.span.end..].trim().is_empty())
            })
            .unwrap_or(&text);
        let last = if text.len() > 6_000 {
            "It is longer: use read_page.".to_owned()
        } else {
            shown::note("revision", &shown::revision(self.snapshot, self.old, self.span()))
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

    /// Content without a compiled block that a read had shown in it, and where that stood.
    fn without_block(content: &str) -> (String, Option<usize>) {
        let page = Page::parse(content.to_owned());
        (page.written_in(0..content.len()), page.block.map(|block| block.span.start))
    }

    pub fn written(&self, content: &str) -> Result<String> {
        let page = &self.old.page;
        let span = match &self.section {
            Some((_, None)) => return Ok(self.appended(content)),
            Some((_, Some(span))) => span.clone(),
            None => page.body(),
        };
        if !page.written_in(span.clone()).trim().is_empty() {
            let base_covers_it =
                self.seen.as_ref().is_some_and(|seen| seen.start <= span.start && span.end <= seen.end);
            if !base_covers_it && !self.grant.as_ref().is_some_and(|it| self.task_covers(it, span.clone(), content)) {
                let is_blind = self.request.base.is_none() && self.grant.is_none();
                return Err(self.outdated(if is_blind {
                    "that text exists, and replacing it needs `base` or `task`"
                } else {
                    "the text or its evidence is not what that `base` or `task` showed"
                }));
            }
        }
        let (content, block_at) = Self::without_block(content);
        let as_read = authoring::cleaned(&shown::pieces(self.snapshot, self.old, span.clone()).join("\n"))
            .map(|it| Self::without_block(&it).0);
        if as_read.is_ok_and(|it| it.trim() == content.trim()) {
            return Ok(page.text.clone());
        }
        let new = match (page.section_at(span.start).filter(|_| self.section.is_some()), &page.block) {
            (Some(section), _) => self.headed(&content, page.text[span.start..section.own_text.start].trim_end()),
            (None, Some(block)) => {
                let (above, below) = content.split_at(block_at.unwrap_or(content.len()));
                format!("\n{}{}{}", with_gap(above.trim_start_matches('\n')), &page.text[block.span.clone()], below)
            }
            (None, None) => format!("{}{}", if span.start > 0 { "\n" } else { "" }, content.trim_start_matches('\n')),
        };
        let ending = if span.end < page.text.len() { "\n\n" } else { "\n" };
        Ok(authoring::inserted(page, span, &format!("{}{ending}", new.trim_end())))
    }

    /// The content under its own heading if it starts with the section's, else under `heading`.
    fn headed(&self, content: &str, heading: &str) -> String {
        let content = content.trim_matches('\n');
        let (own, wanted) = (Page::parse(content.to_owned()), Page::parse(heading.to_owned()));
        let has_heading = own.sections.first().zip(wanted.sections.first()).is_some_and(|(own, wanted)| {
            own.span.start == 0 && (own.level <= wanted.level || own.anchor == wanted.anchor)
        });
        if has_heading { content.to_owned() } else { format!("{heading}\n\n{content}") }
    }

    pub fn appended(&self, content: &str) -> String {
        let (page, content) = (&self.old.page, Self::without_block(content).0);
        // Written text comes before compiled facts.
        let page_end = page
            .block
            .as_ref()
            .filter(|it| page.text[it.span.end..].trim().is_empty())
            .map_or(page.text.len(), |it| it.span.start);
        let (end, content) = match &self.section {
            Some((_, Some(span))) => (page.section_at(span.start).map_or(span.end, |it| it.own_text.end), content),
            Some((name, None)) => (page_end, self.headed(&content, &format!("## {}", one_line(name)))),
            None => (page_end, content),
        };
        let (content, mut at) = (content.trim_matches('\n'), page.text[..end].trim_end().len());
        // Text goes above the section's footnotes, and a new section below them.
        while let Some(footnote) =
            page.footnote_at(at.saturating_sub(1)).filter(|_| !content.starts_with('#') && at > 0)
        {
            at = page.text[..footnote.span.start].trim_end().len();
        }
        let last_line = page.text[..at].rsplit('\n').next().unwrap_or_default();
        let continues = ["- ", "* ", "|"].iter().any(|mark| last_line.starts_with(mark) && content.starts_with(mark));
        let (before, rest) = (
            if at == 0 {
                ""
            } else if continues {
                "\n"
            } else {
                "\n\n"
            },
            &page.text[at..],
        );
        let after = if rest.trim().is_empty() || rest.starts_with("\n\n") {
            ""
        } else if rest.starts_with('\n') {
            "\n"
        } else {
            "\n\n"
        };
        authoring::inserted(
            page,
            at..at,
            &format!("{before}{content}{after}{}", if rest.is_empty() { "\n" } else { "" }),
        )
    }

    pub fn edited(&self, content: &str) -> Result<String> {
        self.ensure_base_is_current()?;
        let wanted = authoring::cleaned(required(&self.request.old, "old", "the passage to replace")?)?;
        ensure!(
            self.section.as_ref().is_none_or(|(_, span)| span.is_some()),
            "the page has no such written section: name the page alone"
        );
        // A passage with footnotes is quoted as a read showed it.
        let typed = Page::parse(shown::typed(&self.old.page));
        let within = |page: &Page| {
            self.section
                .as_ref()
                .and_then(|(name, _)| page.sections_named(name).first().map(|it| it.span.clone()))
                .unwrap_or(0..page.text.len())
        };
        let found = [&typed, &self.old.page]
            .into_iter()
            .map(|page| (page, places(page, within(page), &wanted)))
            .find(|(_, places)| !places.is_empty());
        let (page, places) = found.with_context(|| {
            format!(
                "the page's written text does not hold \"{}\": read the page, and quote the passage exactly",
                clip(&one_line(&wanted), 80)
            )
        })?;
        let [place] = &places[..] else { bail!("`old` occurs {} times: quote more of the passage", places.len()) };
        let (mut span, fragment) = (place.clone(), Page::parse(content.to_owned()));
        let marks_after = page
            .statements
            .iter()
            .flat_map(|it| &it.marks)
            .fold(span.end, |end, mark| if mark.span.start == end { mark.span.end } else { end });
        if content.trim().is_empty() || fragment.statements.last().is_some_and(|it| !it.marks.is_empty()) {
            span.end = marks_after;
        }
        if content.trim().is_empty() {
            let line_start = page.text[..span.start].rfind('\n').map_or(0, |at| at + 1);
            let is_whole_line = page.text[line_start..span.start].trim_matches(['-', '*', ' ']).is_empty()
                && page.text[span.end..].starts_with('\n');
            span = if is_whole_line {
                line_start..span.end + 1
            } else {
                span.start..span.end + usize::from(page.text[span.end..].starts_with(' '))
            };
        }
        // Footnotes cannot stand in the middle of a paragraph, so they wait at the page's end until they are placed.
        let Some(first) = fragment.footnotes.first().filter(|_| page.footnote_at(span.start).is_none()) else {
            return Ok(authoring::inserted(page, span, content));
        };
        const SEAM: &str = "\u{1}";
        let spans = fragment.footnotes.iter().map(|it| (it.span.clone(), String::new())).collect();
        let (words, notes) = (
            markup::spliced(content, spans),
            fragment.footnotes.iter().map(|it| format!("[^{}]: {}\n", it.label, it.content)).collect::<String>(),
        );
        let line_end = if page.text[span.clone()].ends_with('\n') && first.span.start > 0 { "\n" } else { "" };
        let text = authoring::inserted(page, span, &format!("{}{line_end}{SEAM}\n\n{notes}{SEAM}", words.trim_end()));
        Ok(match text.split(SEAM).collect::<Vec<_>>()[..] {
            [above, notes, below] => format!("{}{}", with_gap(&format!("{above}{below}")), notes.trim_start()),
            _ => bail!("the content holds a control character: send plain markdown"),
        })
    }

    /// The statements to record anew.
    pub fn confirmed(&self) -> Result<Vec<usize>> {
        ensure!(
            self.request.base.is_some() || self.grant.is_some(),
            "`confirm` needs the `base` or `task` that showed the change: read the page first"
        );
        self.ensure_base_is_current()?;
        let (page, checks) = (&self.old.page, self.snapshot.check(self.old));
        let quoted = self.request.old.as_deref().map(authoring::cleaned).transpose()?.map(|it| one_line(&it));
        let is_meant = |index: usize| {
            let it = &page.statements[index];
            self.span().contains(&it.span.start)
                && quoted.as_ref().is_none_or(|quoted| {
                    it.words.contains(quoted) || one_line(&page.text[it.span.clone()]).contains(quoted)
                })
        };
        let mut open: Vec<_> =
            checks.iter().filter(|it| is_meant(it.statement) && it.citations.iter().any(Check::needs_writer)).collect();
        ensure!(
            !open.is_empty(),
            "no statement there is changed or unchecked, so there is nothing to confirm{}",
            if quoted.is_some() { ": check `old`" } else { "" }
        );
        ensure!(quoted.is_none() || open.len() == 1, "`old` fits {} statements: quote more of one", open.len());
        open.retain(|it| {
            it.citations.iter().filter(|check| check.needs_writer()).all(|check| self.was_shown(it.statement, check))
        });
        ensure!(
            !open.is_empty(),
            "the evidence is not what that `base` or `task` showed, so nothing was confirmed: read the page or take the task again"
        );
        open.retain(|it| it.status != Status::Missing);
        ensure!(
            !open.is_empty(),
            "the evidence is gone, so it cannot be confirmed: `edit` the statement to cite other evidence, or remove it"
        );
        Ok(open.into_iter().map(|it| it.statement).collect())
    }
}

/// Where the written text holds `wanted`: exactly, or else with other line breaks, or else as a statement's words.
fn places(page: &Page, within: Span, wanted: &str) -> Vec<Span> {
    let is_written = |span: &Span| {
        within.contains(&span.start)
            && page.block.as_ref().is_none_or(|block| span.end <= block.span.start || block.span.end <= span.start)
    };
    let exact = page.text.match_indices(wanted).map(|(at, found)| at..at + found.len());
    let pattern =
        regex::Regex::new(&wanted.split_whitespace().map(regex::escape).collect::<Vec<_>>().join(r"\s+")).ok();
    let rewrapped = pattern.iter().flat_map(|it| it.find_iter(&page.text)).map(|it| it.range());
    let words = one_line(wanted);
    let by_words = page.statements.iter().filter(|it| it.words == words).map(|it| {
        it.span.start
            ..it.marks
                .iter()
                .rev()
                .fold(it.span.end, |end, mark| if mark.span.end == end { mark.span.start } else { end })
    });
    let attempts: [Box<dyn Iterator<Item = Span>>; 3] = [Box::new(exact), Box::new(rewrapped), Box::new(by_words)];
    let mut found = attempts
        .into_iter()
        .map(|all| all.filter(is_written).take(1_000).collect::<Vec<_>>())
        .find(|found| !found.is_empty())
        .unwrap_or_default();
    // A statement often repeats the words that its footnote quotes.
    if found.iter().any(|it| page.footnote_at(it.start).is_none()) {
        found.retain(|it| page.footnote_at(it.start).is_none());
    }
    found
}
