//! `write`, `edit`, `append` and `confirm`: each makes a page's new text, and all save it the same way.

use anyhow::{Context, Result, bail, ensure};

use super::destination::Destination;
use super::task::Grant;
use super::{Plan, required};
use crate::analysis::overlap;
use crate::authoring::{self, Saving, links, shown};
use crate::base::RelPath;
use crate::base::text::{clip, count, list, one_line};
use crate::compile::block::with_gap;
use crate::evidence::{Check, Status};
use crate::model::{Layout, PageFile, Schema};
use crate::ops::{Action, Draft, Ingest, reference, today};
use crate::page::{Frontmatter, Page, Span, frontmatter, markup};
use crate::snapshot::Snapshot;
use crate::tasks::{Kind, Task};

struct Writing<'a> {
    snapshot: &'a Snapshot,
    request: &'a Ingest,
    old: &'a PageFile,
    /// The section's name, and its span if it exists.
    section: Option<(&'a str, Option<Span>)>,
    grant: Option<Grant>,
    /// The stretch that `base` is the revision of.
    seen: Option<Span>,
}

/// With `author`, the page says which model wrote it.
pub fn plan(snapshot: &Snapshot, action: Action, request: &Ingest, author: Option<&str>) -> Result<Plan> {
    let (name, section) = reference::split_section(
        snapshot,
        required(&request.page, "page", "the page's name, such as concepts/retries")?,
    );
    let content = match (action, &request.content) {
        (Action::Confirm, _) => String::new(),
        (Action::Edit, Some(content)) => authoring::cleaned(content)?,
        _ => authoring::cleaned(required(&request.content, "content", "the markdown to save")?)?,
    };
    let given = Frontmatter::parse(if action == Action::Edit { "" } else { &content });
    let destination = Destination::of(snapshot, name, given.text("type").as_deref())?;
    let (old, layout) = (&*destination.file, &snapshot.project.layout);
    if destination.is_new && matches!(action, Action::Edit | Action::Confirm) {
        return Err(reference::miss(snapshot, name));
    }
    ensure!(
        !layout.is_reserved(&old.path) || (Layout::is_index(&old.path) && action != Action::Write),
        "{} is kept by wikic and the user: write to another page",
        old.path
    );
    let writing = Writing::new(snapshot, request, old, section)?;
    let (head, body) = content.split_at(given.span.end);
    let mut confirmed = Vec::new();
    let mut text = match action {
        Action::Write => writing.written(body)?,
        Action::Append => writing.appended(body),
        Action::Edit => writing.edited(body)?,
        _ => {
            confirmed = writing.confirmed()?;
            old.page.text.clone()
        }
    };
    if head != &old.page.text[old.page.frontmatter.span.clone()] {
        if let Some(problem) = &given.error {
            bail!(
                "the content's frontmatter is not valid YAML (line {}: {}): quote values that hold `: `",
                problem.line,
                problem.message
            );
        }
        text = frontmatter::entries(head)
            .iter()
            .fold(text, |text, (key, entry)| frontmatter::with_entry(&text, key, entry));
    }
    if destination.is_new {
        text = with_frontmatter(snapshot, &old.path, text, request.title.as_deref().unwrap_or(&destination.title))?;
    }
    let (text, broken) = links::completed(snapshot, &old.path, text, &old.page.text);
    let was_shown = |statement: usize, check: &Check| writing.was_shown(statement, check);
    let mut saved =
        Saving { wiki: snapshot, old, was_shown: &was_shown, confirmed: &confirmed, today: &today() }.save(text)?;
    if let Some(model) = author.filter(|_| saved.text != old.page.text && old.page.frontmatter.error.is_none()) {
        saved.text = frontmatter::with_entry(
            &saved.text,
            "generated",
            &format!("generated: {{by: {}}}\n", serde_json::Value::from(model)),
        );
    }
    let new = PageFile::unsaved(&old.path, saved.text.clone());
    ensure!(
        markers(&new.page) == markers(&old.page),
        "the content would add or break one of wikic's own `<!-- wikic:` markers: leave it out, or put it in a code fence"
    );
    ensure!(
        new.page.frontmatter.error.is_none() || old.page.frontmatter.error.is_some(),
        "the page's frontmatter would no longer be valid YAML: quote values that hold `: `"
    );
    let is_digest = writing.grant.as_ref().is_some_and(|it| it.task.kind == Kind::Digest && it.task.page == old.path);
    if let Some((other, share)) = (destination.is_new && !request.force && !is_digest)
        .then(|| overlap::most_covering(&snapshot.project, &new))
        .flatten()
    {
        let other = layout.page_name(&other.path);
        ensure!(
            share < layout.settings.write.max_overlap,
            "{other} already covers {:.0}% of this page, so nothing was written: enrich {other} with `append` or `edit`, or pass `force`",
            share * 100.0
        );
    }

    let target = format!("{}{}", layout.page_name(&old.path), section.map(|it| format!("#{it}")).unwrap_or_default());
    let verb = match action {
        Action::Confirm => "Confirmed",
        Action::Edit => "Edited",
        Action::Append if !destination.is_new => "Added to",
        _ => "Wrote",
    };
    let mut draft = Draft::new(snapshot, format!("{} {target}", verb.to_lowercase()));
    let mut report = vec![format!(
        "{verb} {target}: {} recorded. Revision {}",
        count(saved.recorded, "citation"),
        shown::revision(snapshot, &new, 0..new.page.text.len())
    )];
    if saved.text == old.page.text {
        report[0] = format!("{target} already says that.");
    } else {
        draft.put_page(&old.path, saved.text);
        draft.log(verb, &old.path, section.unwrap_or_default());
    }
    if destination.is_new {
        link_up(snapshot, &new, &mut draft);
    }
    report.extend(saved.cleared.iter().map(|words| format!("Cleared the mark of \"{}\"", clip(words, 80))));
    report.extend(
        Some(snapshot.stale_count(&new))
            .filter(|stale| *stale > 0)
            .map(|stale| format!("Still STALE on this page: {}", count(stale, "statement"))),
    );
    saved.warnings.extend(
        (!broken.is_empty())
            .then(|| format!("no page yet for the link to {}; it becomes an enrich task", list(&broken, 5))),
    );
    saved.warnings.truncate(6);
    Ok(Plan { change: draft.into_change()?, report, notices: saved.warnings, ..Plan::default() })
}

/// The compiled block, and how many markers stand outside code.
fn markers(page: &Page) -> (Option<&str>, bool) {
    let rest =
        Page::parse(page.written_in(0..page.text.len()).replace(crate::page::BLOCK_END, crate::page::BLOCK_OPEN));
    (page.block.as_ref().map(|block| page.text[block.span.clone()].trim_end()), rest.block.is_some())
}

fn with_frontmatter(snapshot: &Snapshot, path: &RelPath, text: String, title: &str) -> Result<String> {
    let (page, schema) = (Page::parse(text), Schema::of(&snapshot.project));
    let kind = page.frontmatter.text("type").unwrap_or_else(|| schema.type_for(path, &snapshot.project.layout.wiki));
    let ours = [("type", kind.clone()), ("title", page.title().unwrap_or_else(|| title.to_owned()))];
    let head = ours.iter().fold(String::new(), |head, (key, value)| frontmatter::with_text(&head, key, value));
    let head = frontmatter::entries(&page.text[page.frontmatter.span.clone()])
        .iter()
        .fold(head, |head, (key, entry)| frontmatter::with_entry(&head, key, entry));
    let page = Page::parse(format!("{head}\n{}", page.text[page.body()].trim_start_matches('\n')));
    let missing: Vec<&String> = schema.types.get(&kind).into_iter().flat_map(|it| it.missing(&page)).collect();
    ensure!(
        missing.is_empty(),
        "SCHEMA.md requires {} of a `{kind}`, so nothing was written: start the content with frontmatter that has it",
        list(missing, 10)
    );
    Ok(page.text)
}

/// Points the links that waited for a page to it.
fn link_up(snapshot: &Snapshot, new: &PageFile, draft: &mut Draft) {
    let names: Vec<String> = [new.title(), new.path.stem().to_owned()]
        .into_iter()
        .chain(new.page.aliases())
        .map(|it| markup::portable_name(&it))
        .collect();
    let means_it = |target: &str| {
        names.contains(&markup::portable_name(target.rsplit('/').next().unwrap_or(target).trim_end_matches(".md")))
    };
    let waiting = snapshot.backlinks().wanted.iter().filter(|(name, _)| means_it(name)).flat_map(|(_, pages)| pages);
    for file in waiting.filter_map(|path| snapshot.project.pages.get(path)).filter(|_| snapshot.project.wiki_is_ours())
    {
        let own = file.page.written_links().filter(|it| {
            it.span.start >= file.page.body().start
                && means_it(&it.target)
                && !it.is_external()
                && snapshot.links().resolve(&snapshot.project, &file.path, it).is_none()
        });
        draft.put_page(
            &file.path,
            markup::spliced(
                &file.page.text,
                own.map(|link| links::relinked(snapshot, &file.path, &file.page, link, &new.path)).collect(),
            ),
        );
    }
}

impl<'a> Writing<'a> {
    fn new(snapshot: &'a Snapshot, request: &'a Ingest, old: &'a PageFile, section: Option<&'a str>) -> Result<Self> {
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

    fn was_shown(&self, statement: usize, check: &Check) -> bool {
        let by_task = self.grant.as_ref().is_some_and(|it| {
            it.task.kind == Kind::Refresh && it.task.page == self.old.path && Task::showed(&it.stamp, check)
        });
        by_task || self.seen.as_ref().is_some_and(|span| span.contains(&self.old.page.statements[statement].span.start))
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

    fn written(&self, content: &str) -> Result<String> {
        let page = &self.old.page;
        let span = match &self.section {
            Some((_, None)) => return Ok(self.appended(content)),
            Some((_, Some(span))) => span.clone(),
            None => page.body(),
        };
        if !page.written_in(span.clone()).trim().is_empty() {
            let task_showed_it = |it: &Grant| {
                it.task.page == self.old.path
                    && it.task.page_stamp(self.snapshot) == it.page_stamp
                    && (it.task.section.is_none() || it.task.section.as_deref() == self.section.as_ref().map(|it| it.0))
            };
            let base_covers_it =
                self.seen.as_ref().is_some_and(|seen| seen.start <= span.start && span.end <= seen.end);
            if !base_covers_it && !self.grant.as_ref().is_some_and(task_showed_it) {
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

    fn appended(&self, content: &str) -> String {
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

    fn edited(&self, content: &str) -> Result<String> {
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
    fn confirmed(&self) -> Result<Vec<usize>> {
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
