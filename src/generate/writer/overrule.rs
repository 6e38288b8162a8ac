//! Applies a model's verdicts on the statements that a digest showed it: each is kept or superseded.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;

use super::{Assignment, Writer, opening};
use crate::base::text::{has_words, pattern};
use crate::ops::Action;
use crate::snapshot::Snapshot;
use crate::tasks::{self, Kind, Task};

static VERDICT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?mi)^[-*` ]*([0-9]{1,3})[.:)][*` ]*(KEEP|SUPERSEDED?)[*`. ]*$"));

/// A statement as it was numbered for the model.
pub struct Compared {
    page: String,
    words: String,
}

pub fn compared_statements(snapshot: &Snapshot, task: &Task) -> Vec<Compared> {
    if task.kind != Kind::Digest {
        return Vec::new();
    }
    let comparisons = tasks::shown_comparisons(snapshot, task).into_iter();
    let compared = comparisons.map(|it| Compared {
        page: snapshot.project.layout.page_name(&it.file.path).to_owned(),
        words: it.words().to_owned(),
    });
    compared.collect()
}

impl Writer<'_> {
    pub(super) fn digest(&mut self, mut assignment: Assignment, reply: String) -> Result<()> {
        let mut is_kept: BTreeMap<usize, bool> = BTreeMap::new();
        for verdict in VERDICT.captures_iter(&reply) {
            is_kept.insert(verdict[1].parse()?, verdict[2].eq_ignore_ascii_case("KEEP"));
        }
        let mut unanswered = 0;
        for (number, Compared { page, words }) in (1..).zip(&assignment.compared) {
            let action = match is_kept.get(&number) {
                Some(true) => Action::Confirm,
                Some(false) => Action::Supersede,
                None => {
                    unanswered += 1;
                    continue;
                }
            };
            // Another task, or the verdict on the same words elsewhere, may have settled it since.
            if self.is_open(&assignment, page, words)? {
                self.save(
                    &assignment,
                    action,
                    page,
                    String::new(),
                    Some(words.as_str()),
                )?;
            }
        }

        // From here on the id shows no statement, so that finishing keeps none without a verdict.
        let task = tasks::with_comparisons(&assignment.task, 0).unwrap_or(assignment.task.clone());
        assignment.id = self.run.with_snapshot(|snapshot| Ok(task.id(snapshot)))?;
        let rest = VERDICT.replace_all(&reply, "").trim().to_owned();
        if assignment.only_compares {
            self.finish(&assignment, "compared by the model")?;
        } else if has_words(&rest) || is_kept.is_empty() {
            self.compose(&assignment, rest)?;
        } else {
            self.compose(&assignment, "NOTHING".to_owned())?;
        }
        ensure!(
            unanswered == 0,
            "{unanswered} of the statements got neither KEEP nor SUPERSEDED, and keep their CHECK. The reply began \"{}\"",
            opening(&reply)
        );
        Ok(())
    }

    fn is_open(&self, assignment: &Assignment, page: &str, words: &str) -> Result<bool> {
        self.run.with_snapshot(|snapshot| {
            let open = compared_statements(snapshot, &assignment.task);
            Ok(open.iter().any(|it| it.page == page && it.words == words))
        })
    }
}
