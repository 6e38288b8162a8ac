//! Saves what a model wrote for an explain task: the plan, a page, or a diagram.

use anyhow::{Context, Result, ensure};

use super::compose::{MAX_PROBLEMS_SHOWN, is_nothing, unmasked};
use super::{Assignment, Writer, better_of, footnote_lines, opening};
use crate::analysis::plan::Plan;
use crate::authoring::diagrams;
use crate::generate::page::{VettedPage, diagram_span, vet_page};
use crate::generate::run::message;
use crate::generate::vetting::defuse_markup;
use crate::llm::Message;
use crate::ops::Action;
use crate::page::{Page, markup};
use crate::snapshot::Snapshot;
use crate::tasks::{self, Shape};

/// A reply with fewer pages is no plan.
const MIN_PLANNED_PAGES: usize = 3;
const MAX_REREADS: usize = 3;
const REREAD_TOKENS: usize = 900;
const MAX_PLANNED_PAGES: usize = 80;

impl Writer<'_> {
    pub(super) fn explain(&mut self, assignment: &Assignment, reply: String) -> Result<()> {
        match assignment.shape {
            Some(Shape::Plan) => self.save_plan(assignment, &reply),
            Some(Shape::Diagram) => self.redraw(assignment, &reply),
            _ => self.write_page(assignment, reply),
        }
    }

    fn save_plan(&mut self, assignment: &Assignment, reply: &str) -> Result<()> {
        let text = self.run.with_snapshot(|snapshot| {
            let mut plan = vet_plan(snapshot, &unmasked(reply)?);
            if plan.topics.len() < MIN_PLANNED_PAGES {
                plan = tasks::draft_plan(snapshot);
            }
            Ok(plan.markdown(&snapshot.project))
        })?;
        let page = assignment.task.page.as_str();
        self.save(assignment, Action::Write, page, text, None)
    }

    /// A diagram that the model cannot mend is removed, since it is known to be wrong.
    fn redraw(&mut self, assignment: &Assignment, reply: &str) -> Result<()> {
        let (old, new) = self.run.with_snapshot(|snapshot| {
            let file = snapshot.project.pages.get(&assignment.task.page);
            let page = &file.context("the page is gone")?.page;
            let stale = diagrams::stale(&snapshot.project, page);
            let old = stale.first().context("the diagram is stale no longer")?;
            let drawn = diagram_span(reply).map_or("", |span| &reply[span]);
            let new = vet_page(snapshot, drawn, "").markdown();
            Ok((
                page.text[old.span.clone()].to_owned(),
                new.trim().to_owned(),
            ))
        })?;
        self.save(
            assignment,
            Action::Edit,
            &assignment.target,
            new,
            Some(&old),
        )
    }

    fn write_page(&mut self, assignment: &Assignment, reply: String) -> Result<()> {
        let (messages, reply) = self.serve_reads(assignment, reply)?;
        if is_nothing(&reply) {
            return self.finish(assignment, "the model found nothing to write");
        }
        let page = self.vet_and_mend(messages, &reply)?;
        ensure!(
            page.kept > 0,
            "no statement had a real citation, so nothing was saved. The reply began \"{}\"",
            opening(&reply)
        );
        self.note_dropped(&assignment.target, &page.dropped);
        self.append(assignment, &assignment.target, page.markdown())
    }

    /// Gives the model one chance to correct its citations and its diagram, and keeps the better text.
    fn vet_and_mend(&self, mut messages: Vec<Message>, reply: &str) -> Result<VettedPage> {
        let asked = messages.iter().filter(|message| message.role == "user");
        let shown: String = asked.map(|message| message.text.as_str()).collect();
        let vet = |text: &str| {
            self.run
                .with_snapshot(|snapshot| Ok(vet_page(snapshot, text, &shown)))
        };
        // A sentence that cites nothing gets a mark, for the model to define.
        let text = unmasked(reply)?;
        let uncited = vet(&text)?.uncited.into_iter().enumerate();
        let marks = uncited.map(|(index, end)| (end..end, format!("[^new{index}]")));
        let text = markup::spliced(&text, marks.collect());
        let first = vet(&text)?;

        let mut problems = Vec::from_iter(first.problems.iter().map(String::as_str));
        problems.sort_unstable();
        problems.dedup();
        problems.truncate(MAX_PROBLEMS_SHOWN * 2);
        let problems = problems.join("\n- ");
        // The material is sent again only if nothing of the first text can be used.
        let request = if first.kept == 0 {
            format!("Correct these, and send the whole text again:\n- {problems}")
        } else if problems.is_empty() {
            return Ok(first);
        } else {
            messages.truncate(1);
            messages.push(message("user", "Write the page."));
            format!(
                "Correct these. Send only the corrected footnote lines, and the whole diagram if it \
                 is named. Leave out a footnote unless you know what its sentence rests on:\n- \
                 {problems}\n{}",
                self.miscited(&text, &problems)?
            )
        };
        messages.push(message("assistant", &text));
        messages.push(message("user", request));

        let second = self.run.complete(self.span, &messages);
        let second = second.and_then(|reply| vet(&corrected(&text, &unmasked(&reply)?)));
        better_of(first, second, |page| page.kept)
    }

    /// What stands at the addresses of the first footnotes that `problems` name, to quote from.
    fn miscited(&self, text: &str, problems: &str) -> Result<String> {
        let mut addresses = Vec::new();
        for (label, target) in footnote_lines(text).filter_map(|line| line.split_once("]:")) {
            let address = target
                .split('"')
                .next()
                .unwrap_or_default()
                .trim_matches(['`', ' ']);
            if problems.contains(&format!("{label}]"))
                && address.contains('#')
                && !addresses.contains(&address)
            {
                addresses.push(address);
            }
        }
        let texts = addresses
            .into_iter()
            .take(MAX_REREADS)
            .map(|it| self.read(it, REREAD_TOKENS));
        Ok(texts.collect::<Result<Vec<_>>>()?.join("\n"))
    }
}

/// `text` with the footnotes and the diagram of `corrections`; or those alone, if they are a whole text.
fn corrected(text: &str, corrections: &str) -> String {
    let statements = Page::parse(corrections.to_owned()).statements;
    if statements.iter().any(|it| !it.marks.is_empty()) {
        return corrections.to_owned();
    }
    let mut text = text.to_owned();
    if let (Some(old), Some(new)) = (diagram_span(&text), diagram_span(corrections)) {
        text.replace_range(old, &corrections[new]);
    }
    let mut lines: Vec<&str> = text.lines().collect();
    for new in footnote_lines(corrections) {
        let label = new.split_inclusive("]:").next().unwrap_or(new);
        lines.retain(|line| !line.starts_with(label));
        lines.push(new);
    }
    lines.join("\n")
}

/// The plan with no markup of the model's own making, and only with starts that exist.
fn vet_plan(snapshot: &Snapshot, reply: &str) -> Plan {
    let page = Page::parse(reply.to_owned());
    let mut plan = Plan::parse(&snapshot.project, snapshot.links(), &page);
    plan.topics.truncate(MAX_PLANNED_PAGES);
    for topic in &mut plan.topics {
        topic.question = defuse_markup(&topic.question);
        topic
            .starts
            .retain(|typed| tasks::is_start(snapshot, typed));
    }
    plan
}
