//! Applies a model's answers to a refresh task: confirm, remove or reword each statement.

use anyhow::{Context, Result, ensure};

use super::{Assignment, Writer, footnote_lines, opening};
use crate::evidence::Target;
use crate::generate::vetting::vet;
use crate::ops::{Action, Ingest};
use crate::snapshot::Snapshot;
use crate::tasks::{self, Kind, Task};

pub struct StaleStatement {
    page: String,
    /// As it is written in the page.
    text: String,
    /// Its footnote marks, as in `[^a][^b]`.
    marks: String,
    /// The definitions of those, naming where the evidence is now.
    footnotes: String,
}

/// The statements that a task asks about, in its order.
pub fn stale_statements(snapshot: &Snapshot, task: &Task) -> Vec<StaleStatement> {
    let mut statements = Vec::new();
    if task.kind != Kind::Refresh {
        return statements;
    }
    for open in tasks::shown_statements(snapshot, task) {
        let mut marks = String::new();
        let mut footnotes = String::new();
        for check in &open.checked.citations {
            let target = check.now.as_ref().unwrap_or(&check.citation.target);
            marks += &format!("[^{}]", check.label);
            footnotes += &format!("[^{}]: {target}\n", check.label);
        }
        statements.push(StaleStatement {
            page: open.file.path.to_string(),
            text: open.file.page.text[open.statement().span.clone()].to_owned(),
            marks,
            footnotes,
        });
    }
    statements
}

impl Writer<'_> {
    pub(super) fn refresh(&mut self, assignment: &Assignment, reply: &str) -> Result<()> {
        let mut changes = Vec::new();
        for (number, statement) in (1..).zip(&assignment.stale_statements) {
            changes.extend(self.change_for(statement, number, reply).ok());
        }
        let mut unanswered = assignment.stale_statements.len() - changes.len();
        // One answer that cannot be saved must not cost the others, which are paid for.
        if self.save_batch(assignment, &changes).is_err() {
            for change in changes.chunks(1) {
                unanswered += usize::from(self.save_batch(assignment, change).is_err());
            }
        }
        ensure!(
            unanswered == 0,
            "{unanswered} of its statements got no usable answer, and stay marked. \
             The reply began \"{}\"",
            opening(reply)
        );
        Ok(())
    }

    fn save_batch(&mut self, assignment: &Assignment, changes: &[Ingest]) -> Result<()> {
        let batch = Ingest {
            action: Some(Action::Batch),
            changes: changes.to_vec(),
            task: Some(assignment.id.clone()),
            ..Ingest::default()
        };
        self.ingest(&assignment.target, &batch)
    }

    fn change_for(
        &mut self,
        statement: &StaleStatement,
        number: usize,
        reply: &str,
    ) -> Result<Ingest> {
        let answer = numbered_answer(reply, number).context("no answer")?;
        let change = |action, content| Ingest {
            action: Some(action),
            page: Some(statement.page.clone()),
            old: Some(statement.text.clone()),
            content,
            ..Ingest::default()
        };
        if answer.starts_with("CONFIRM") {
            return Ok(change(Action::Confirm, None));
        }
        if answer.starts_with("REMOVE") {
            return Ok(change(Action::Edit, Some(String::new())));
        }

        // A new sentence that cites nothing keeps the citations of the old one.
        let mut text = answer.to_owned();
        if !answer.contains("[^") {
            text += &statement.marks;
        }
        text += "\n\n";
        for line in footnote_lines(reply) {
            text += &format!("{line}\n");
        }
        text += &statement.footnotes;

        let vetted = self
            .run
            .with_snapshot(|snapshot| Ok(vet(snapshot, &text)))?;
        self.note_dropped(&statement.page, &vetted.dropped);
        ensure!(!vetted.statements.is_empty(), "no real citation");
        let content = vetted.markdown(Target::to_string);
        Ok(change(Action::Edit, Some(content)))
    }
}

/// For number 2, what follows `2:`, `2.`, `- 2:` or `Statement 2:` on a line of the reply.
fn numbered_answer(reply: &str, number: usize) -> Option<&str> {
    let number = number.to_string();
    reply.lines().find_map(|line| {
        let line = line.trim_start_matches(['`', '*', '-', ' ']);
        let (label, answer) = line.split_once([':', '.'])?;
        let label = label.trim_start_matches("Statement ").trim_end_matches('*');
        let answer = answer.trim_start_matches(['*', ' ']).trim_end();
        (label == number).then_some(answer)
    })
}
