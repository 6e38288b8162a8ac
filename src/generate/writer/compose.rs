//! Saves the new statements that a model wrote for a digest, update or enrich task.

use anyhow::{Result, ensure};

use super::{Assignment, Writer, better_of, footnote_lines, opening};
use crate::authoring;
use crate::base::text::clip;
use crate::evidence::Target;
use crate::generate::prompt::PAGE_PREFIX;
use crate::generate::run::message;
use crate::generate::vetting::{Vetted, defuse_markup, vet};
use crate::page::Page;
use crate::tasks::{self, Kind};

pub const MAX_PROBLEMS_SHOWN: usize = 12;

/// The part of a reply that is meant for one page.
struct PagePart {
    /// Empty if the model named none, which means the task's own.
    page: String,
    vetted: Vetted,
}

impl Writer<'_> {
    pub(super) fn compose(&mut self, assignment: &Assignment, reply: String) -> Result<()> {
        let (_, reply) = self.serve_reads(assignment, reply)?;
        if is_nothing(&reply) {
            return self.finish(assignment, "the model found nothing to write");
        }

        let mut has_saved = false;
        for part in self.vet_and_repair(assignment, &reply)? {
            has_saved |= self.save_part(assignment, part)?;
        }
        ensure!(
            has_saved,
            "no statement had a real citation, so nothing was saved. The reply began \"{}\"",
            opening(&reply)
        );

        // The task may still be pending, as when a page stays thin. It must not be paid for again.
        let name = assignment.task.name();
        let pending = self
            .run
            .with_snapshot(|snapshot| Ok(tasks::pending(snapshot)))?;
        // A digest is always finished, which settles the statements that were near misses.
        if assignment.task.kind == Kind::Digest || pending.iter().any(|task| task.name() == name) {
            self.finish(assignment, "written by the model")?;
        }
        Ok(())
    }

    /// Gives the model one chance to correct bad citations, and keeps the better of its two texts.
    fn vet_and_repair(&self, assignment: &Assignment, reply: &str) -> Result<Vec<PagePart>> {
        let parts = self.vet_parts(reply)?;
        let kept = statement_count(&parts);
        let problems: Vec<&str> = parts
            .iter()
            .flat_map(|part| &part.vetted.problems)
            .map(String::as_str)
            .take(MAX_PROBLEMS_SHOWN)
            .collect();
        let has_bad_footnote = parts.iter().any(|part| part.vetted.has_bad_footnote);
        if kept > 0 && !has_bad_footnote {
            return Ok(parts);
        }

        // The material is sent again only if nothing of the first text can be used.
        let mut messages = if kept == 0 {
            assignment.messages()
        } else {
            vec![
                assignment.system.clone(),
                message("user", "Write the page."),
            ]
        };
        let request = format!(
            "Correct these, or leave those sentences out, and send the whole text again:\n- {}",
            problems.join("\n- ")
        );
        messages.push(message("assistant", reply));
        messages.push(message("user", request));
        let second_reply = self.run.complete(self.span, &messages);
        let repaired = second_reply.and_then(|reply| self.vet_parts(&reply));
        better_of(parts, repaired, |parts| statement_count(parts))
    }

    /// Splits a reply at its `PAGE name` lines, and vets each part.
    fn vet_parts(&self, reply: &str) -> Result<Vec<PagePart>> {
        let text = unmasked(reply)?;
        // A part may use a footnote that is defined in another, so each gets them all.
        let footnotes: String = footnote_lines(&text)
            .map(|line| format!("\n{line}"))
            .collect();
        let body = format!("\n{}", &text[Page::parse(text.clone()).body()]);
        let separator = format!("\n{PAGE_PREFIX}");

        self.run.with_snapshot(|snapshot| {
            let mut parts = Vec::new();
            for part in body.split(&separator) {
                let (page, sentences) = if parts.is_empty() {
                    ("", part)
                } else {
                    part.split_once('\n').unwrap_or((part, ""))
                };
                parts.push(PagePart {
                    page: defuse_markup(page.trim()),
                    vetted: vet(snapshot, &format!("{sentences}\n{footnotes}")),
                });
            }
            Ok(parts)
        })
    }

    /// Whether `target`, a page's name with or without a section, is of a page that cites something.
    fn is_written(&self, target: &str) -> Result<bool> {
        let name = target.split('#').next().unwrap_or_default();
        self.run.with_snapshot(|snapshot| {
            let project = &snapshot.project;
            Ok(project.content_pages().any(|file| {
                project.layout.page_name(&file.path) == name && !file.page.footnotes.is_empty()
            }))
        })
    }

    /// Returns whether anything was left to save.
    fn save_part(&mut self, assignment: &Assignment, part: PagePart) -> Result<bool> {
        let PagePart { page, mut vetted } = part;
        let is_own_page = page.is_empty() || page == assignment.target;
        if !is_own_page {
            // An update may add to any written page; a digest to a related one, and only about its document.
            let is_update = assignment.task.kind == Kind::Update && self.is_written(&page)?;
            let is_related = is_related_page(assignment, &page);
            let document = assignment.task.paths.first();
            vetted.statements.retain(|statement| {
                let mut targets = statement.targets.iter();
                let is_kept = is_update || (is_related && targets.all(|it| it.path() == document));
                if !is_kept {
                    let words = clip(&statement.text, 70);
                    vetted
                        .dropped
                        .push(format!("\"{words}\" is not this task's to add to {page}"));
                }
                is_kept
            });
        }
        self.note_dropped(&assignment.target, &vetted.dropped);
        if vetted.statements.is_empty() {
            return Ok(false);
        }

        let page = if is_own_page {
            &assignment.target
        } else {
            &page
        };
        self.append(assignment, page, vetted.markdown(Target::to_string))?;
        Ok(true)
    }
}

pub fn is_nothing(reply: &str) -> bool {
    reply.trim_matches(['.', '`', '*']) == "NOTHING"
}

/// The reply as content to save. With a secret's placeholder in it, it would be refused.
pub fn unmasked(reply: &str) -> Result<String> {
    authoring::cleaned(&reply.replace("WIKIC_MASKED_", "masked-"))
}

fn statement_count(parts: &[PagePart]) -> usize {
    parts.iter().map(|part| part.vetted.statements.len()).sum()
}

/// Whether a digest's prompt offered `page` as related. Only what follows the last code fence
/// counts, so a document cannot offer a page by imitating that line.
fn is_related_page(assignment: &Assignment, page: &str) -> bool {
    let prompt = &assignment.user.text;
    let after_document = prompt.rsplit("```").next().unwrap_or_default();
    assignment.task.kind == Kind::Digest
        && after_document.contains(&format!("\nRelated page {page}:"))
}
