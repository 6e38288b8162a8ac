//! A model does one task, and saves through the same checks as any writer. We choose the pages; it only gives words.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::prompt::{self, MATERIAL_TOKENS, PAGE_LINE};
use super::run::{Run, message};
use super::vetting::{Vetted, vet};
use crate::analysis::conflicts::CALLOUT;
use crate::authoring;
use crate::base::RelPath;
use crate::base::text::{clip, fenced, one_line};
use crate::evidence::Target;
use crate::llm::{Failure, Message, reply};
use crate::ops::{self, Action, Ingest, ReadPage, ingest};
use crate::page::Page;
use crate::snapshot::Snapshot;
use crate::tasks::{self, Kind, Task};
use crate::trace::Span;

#[derive(Default)]
pub struct Done {
    pub changed: Vec<RelPath>,
    pub dropped: usize,
}

#[derive(Deserialize)]
pub struct Verdict {
    pub contradiction: bool,
    #[serde(default)]
    pub reason: String,
}

pub struct Writer<'a> {
    pub run: &'a Run<'a>,
    pub span: &'a Span<'a>,
    pub done: Done,
}

/// A task as it was shown.
struct Shown {
    task: Task,
    id: String,
    target: String,
    messages: Vec<Message>,
    /// For a refresh: each statement as written, and its footnotes.
    statements: Vec<(String, String)>,
}

impl Writer<'_> {
    fn look<T>(&self, work: impl FnOnce(&Snapshot) -> Result<T>) -> Result<T> {
        self.run.workspace.with(self.run.call.progress, work)
    }

    fn shown(&self, name: &str, room: usize) -> Result<Shown> {
        self.look(|now| {
            let (task, brief) = tasks::named(now, name)?.brief(now, room);
            task.paths
                .iter()
                .for_each(|path| drop(self.span.child(&format!("read {path}"), "retriever")));
            let file = now
                .project
                .pages
                .get(&task.page)
                .filter(|_| task.kind == Kind::Refresh);
            let statements = file.into_iter().flat_map(|file| {
                tasks::shown_statements(now, &task).into_iter().map(|it| {
                    (
                        file.page.text[file.page.statements[it.statement].span.clone()].to_owned(),
                        it.citations
                            .iter()
                            .map(|it| {
                                format!(
                                    "[^{}]: {}\n",
                                    it.label,
                                    it.now.as_ref().unwrap_or(&it.citation.target)
                                )
                            })
                            .collect(),
                    )
                })
            });
            Ok(Shown {
                id: task.id(now),
                target: task.target(now),
                messages: prompt::messages(now, &task, brief, room, self.run.call),
                statements: statements.collect(),
                task,
            })
        })
    }

    pub fn perform(&mut self, name: &str) -> Result<()> {
        let mut room = MATERIAL_TOKENS;
        let (shown, text) = loop {
            let shown = self.shown(name, room)?;
            match self.run.complete(self.span, &shown.messages) {
                Err(error)
                    if matches!(error.downcast_ref(), Some(Failure::TooLong))
                        && room > MATERIAL_TOKENS / 8 =>
                {
                    room /= 2
                }
                outcome => break (shown, outcome?),
            }
        };
        match shown.task.kind {
            Kind::Refresh => self.refresh(&shown, &text),
            Kind::Review => self.review(&shown, &text),
            _ => self.write(&shown, text),
        }
    }

    fn save(
        &mut self,
        shown: &Shown,
        action: Action,
        page: &str,
        content: String,
        old: Option<&str>,
    ) -> Result<()> {
        let mut span = self.span.child(&format!("write {page}"), "tool");
        let request = Ingest {
            action: Some(action),
            page: Some(page.to_owned()),
            content: Some(content),
            old: old.map(str::to_owned),
            task: Some(shown.id.clone()),
            ..Ingest::default()
        };
        let (workspace, call, model) = (
            self.run.workspace,
            self.run.call,
            &self.run.client.model.name,
        );
        let saved = match action {
            Action::Finish => ingest::run(workspace, &request, call),
            _ => ingest::apply(workspace, &request, call, |now| {
                ingest::plan_writing(now, action, &request, Some(model))
            }),
        };
        self.done.changed.extend(
            saved
                .inspect_err(|error| span.fail(&error.to_string()))?
                .details
                .changed,
        );
        Ok(())
    }

    /// The reply, once the model has been shown what it asked to read.
    fn after_reading(&self, shown: &Shown, text: String) -> Result<String> {
        let names: Vec<&str> = text
            .lines()
            .filter_map(|line| line.trim_matches(['`', ' ']).strip_prefix("READ "))
            .take(3)
            .collect();
        if names.is_empty() || text.contains("[^") {
            return Ok(text);
        }
        let read = |name: &&str| {
            let _span = self.span.child(&format!("read {name}"), "retriever");
            let answer = self.look(|now| {
                ops::read_page::run(
                    now,
                    &ReadPage {
                        page: (*name).to_owned(),
                        budget: Some(600),
                        cursor: None,
                    },
                )
            });
            fenced(
                "",
                &answer.map_or_else(|error| error.to_string(), |it| it.text),
            )
        };
        let more = format!(
            "{}\n\nNow write; nothing more can be read.",
            names.iter().map(read).collect::<Vec<_>>().join("\n")
        );
        self.run.complete(
            self.span,
            &[
                &shown.messages[..],
                &[message("assistant", &text), message("user", more)],
            ]
            .concat(),
        )
    }

    /// Each page's part of a reply; the first is for the task's own.
    fn vetted(&self, text: &str) -> Result<Vec<(String, Vetted)>> {
        let text = authoring::cleaned(&text.replace("WIKIC_MASKED_", "masked-"))?;
        let footnotes: String = text
            .lines()
            .filter(|line| line.starts_with("[^"))
            .map(|line| format!("\n{line}"))
            .collect();
        let whole = format!("\n{}", &text[Page::parse(text.clone()).body()]);
        let separator = format!("\n{PAGE_LINE}");
        let parts = whole.split(&separator).enumerate().map(|(at, part)| {
            if at == 0 {
                ("", part)
            } else {
                part.split_once('\n').unwrap_or((part, ""))
            }
        });
        self.look(|now| {
            Ok(parts
                .map(|(page, part)| {
                    (
                        page.trim().to_owned(),
                        vet(now, &format!("{part}\n{footnotes}")),
                    )
                })
                .collect())
        })
    }

    fn write(&mut self, shown: &Shown, text: String) -> Result<()> {
        let text = self.after_reading(shown, text)?;
        if text.trim_matches(['.', '`', '*']) == "NOTHING" {
            return self.save(
                shown,
                Action::Finish,
                &shown.target,
                "the model found nothing to write".into(),
                None,
            );
        }
        let mut parts = self.vetted(&text)?;
        let kept = |parts: &[(String, Vetted)]| {
            parts
                .iter()
                .map(|(_, it)| it.statements.len())
                .sum::<usize>()
        };
        let problems: Vec<&str> = parts
            .iter()
            .flat_map(|(_, it)| &it.problems)
            .map(String::as_str)
            .take(12)
            .collect();
        if problems.iter().any(|it| it.starts_with("[^")) || kept(&parts) == 0 {
            let repair = format!(
                "Correct these, or leave those sentences out, and send the whole text again:\n- {}",
                problems.join("\n- ")
            );
            let context = if kept(&parts) == 0 {
                &shown.messages[..]
            } else {
                &[
                    shown.messages[0].clone(),
                    message("user", "Write the page."),
                ]
            };
            let second = self
                .run
                .complete(
                    self.span,
                    &[
                        context,
                        &[message("assistant", &text), message("user", repair)],
                    ]
                    .concat(),
                )
                .and_then(|text| self.vetted(&text));
            match second {
                Ok(second) if kept(&second) >= kept(&parts) => parts = second,
                Err(error) if kept(&parts) == 0 => return Err(error),
                _ => {}
            }
        }
        let mut has_saved = false;
        for (page, mut vetted) in parts {
            let is_own = page.is_empty() || page == shown.target;
            let is_related = shown.task.kind == Kind::Digest
                && shown.messages[1]
                    .text
                    .rsplit("```")
                    .next()
                    .is_some_and(|after| after.contains(&format!("\nRelated page {page}:")));
            let count = vetted.statements.len();
            vetted.statements.retain(|(.., targets)| {
                is_own
                    || (is_related
                        && targets
                            .iter()
                            .all(|it| it.path() == shown.task.paths.first()))
            });
            self.done.dropped += vetted.problems.len() + count - vetted.statements.len();
            if !vetted.statements.is_empty() {
                self.save(
                    shown,
                    Action::Append,
                    if is_own { &shown.target } else { &page },
                    vetted.markdown(Target::to_string),
                    None,
                )?;
                has_saved = true;
            }
        }
        ensure!(
            has_saved,
            "no statement had a real citation, so nothing was saved. The reply began \"{}\"",
            clip(&one_line(&text), 100)
        );
        // What is written may leave a page thin, and must not be paid for again.
        if self.look(|now| {
            Ok(tasks::pending(now)
                .iter()
                .any(|it| it.name() == shown.task.name()))
        })? {
            self.save(
                shown,
                Action::Finish,
                &shown.target,
                "written by the model".into(),
                None,
            )?;
        }
        Ok(())
    }

    fn refresh(&mut self, shown: &Shown, text: &str) -> Result<()> {
        let footnotes: String = text
            .lines()
            .filter(|line| line.starts_with("[^"))
            .map(|line| format!("{line}\n"))
            .collect();
        let mut unanswered = 0;
        for (number, (written, own_footnotes)) in (1..).zip(&shown.statements) {
            let answer = text
                .lines()
                .find_map(|line| {
                    let (label, answer) =
                        line.trim_matches(['`', '*', '-', ' ']).split_once(':')?;
                    let label = label
                        .trim_start_matches("Statement ")
                        .split(" of ")
                        .next()?;
                    (label == number.to_string()).then_some(answer)
                })
                .map(str::trim);
            let outcome = match answer {
                Some(word) if word.starts_with("CONFIRM") => self.save(
                    shown,
                    Action::Confirm,
                    &shown.target,
                    String::new(),
                    Some(written),
                ),
                Some(word) if word.starts_with("REMOVE") => self.save(
                    shown,
                    Action::Edit,
                    &shown.target,
                    String::new(),
                    Some(written),
                ),
                Some(sentence) => {
                    let marks: String = own_footnotes
                        .lines()
                        .filter_map(|line| line.split(':').next())
                        .filter(|_| !sentence.contains("[^"))
                        .collect();
                    let vetted = self.look(|now| {
                        Ok(vet(
                            now,
                            &format!("{sentence}{marks}\n\n{footnotes}{own_footnotes}"),
                        ))
                    })?;
                    self.done.dropped += vetted.problems.len();
                    if vetted.statements.is_empty() {
                        Err(anyhow::anyhow!("no real citation"))
                    } else {
                        self.save(
                            shown,
                            Action::Edit,
                            &shown.target,
                            vetted.markdown(Target::to_string),
                            Some(written),
                        )
                    }
                }
                None => Err(anyhow::anyhow!("no answer")),
            };
            unanswered += usize::from(outcome.is_err());
        }
        ensure!(
            unanswered == 0,
            "{unanswered} of its statements got no usable answer, and stay marked. The reply began \"{}\"",
            clip(&one_line(text), 100)
        );
        Ok(())
    }

    fn review(&mut self, shown: &Shown, text: &str) -> Result<()> {
        let verdict: Verdict = reply::json(text)?;
        if !verdict.contradiction {
            return self.save(shown, Action::Finish, &shown.target, verdict.reason, None);
        }
        let sides = self.look(|now| {
            let conflict = now
                .conflicts()
                .iter()
                .find(|it| {
                    it.sides
                        .iter()
                        .all(|(path, _)| shown.task.paths.contains(path))
                })
                .context("the pages have changed")?;
            let side = |(path, index): &(RelPath, usize)| {
                let file = now.project.pages.get(path)?;
                let target = now
                    .check(file)
                    .iter()
                    .filter(|it| it.statement == *index && !it.status.is_stale())
                    .flat_map(|it| &it.citations)
                    .find_map(|it| it.now.clone());
                Some((
                    now.project.layout.page_name(path).to_owned(),
                    file.page.statements[*index]
                        .words
                        .trim_end_matches('.')
                        .to_owned(),
                    target,
                ))
            };
            Ok(conflict.sides.iter().filter_map(side).collect::<Vec<_>>())
        })?;
        let [a, b] = &sides[..] else {
            bail!("the pages have changed")
        };
        for (ours, theirs) in [(a, b), (b, a)] {
            let [(our_mark, our_note), (their_mark, their_note)] = [(1, &ours.2), (2, &theirs.2)]
                .map(|(number, target)| {
                    target
                        .as_ref()
                        .map(|it| (format!("[^{number}]"), format!("[^{number}]: {it}\n")))
                        .unwrap_or_default()
                });
            let callout = format!(
                "> {CALLOUT} This page says \"{}\",{our_mark} but [[{}]] says \"{}\".{their_mark}\n\n{our_note}{their_note}",
                ours.1, theirs.0, theirs.1
            );
            self.save(shown, Action::Append, &ours.0, callout, None)?;
        }
        Ok(())
    }
}
