//! Applies a model's answers to a refresh task: confirm, remove or reword each statement.

use anyhow::{Context, Result, ensure};

use super::{Assignment, Writer, footnote_lines, opening};
use crate::evidence::Target;
use crate::generate::vetting::vet;
use crate::snapshot::Snapshot;
use crate::tasks::{self, Kind, Task};

pub struct StaleStatement {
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
    let Some(file) = snapshot.project.pages.get(&task.page) else {
        return statements;
    };
    for checked in tasks::shown_statements(snapshot, task) {
        let mut marks = String::new();
        let mut footnotes = String::new();
        for check in &checked.citations {
            let target = check.now.as_ref().unwrap_or(&check.citation.target);
            marks += &format!("[^{}]", check.label);
            footnotes += &format!("[^{}]: {target}\n", check.label);
        }
        let span = file.page.statements[checked.statement].span.clone();
        statements.push(StaleStatement {
            text: file.page.text[span].to_owned(),
            marks,
            footnotes,
        });
    }
    statements
}

impl Writer<'_> {
    pub(super) fn refresh(&mut self, assignment: &Assignment, reply: &str) -> Result<()> {
        let mut unanswered = 0;
        for (number, statement) in (1..).zip(&assignment.stale_statements) {
            let result = self.apply_answer(assignment, statement, number, reply);
            if result.is_err() {
                unanswered += 1;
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

    fn apply_answer(
        &mut self,
        assignment: &Assignment,
        statement: &StaleStatement,
        number: usize,
        reply: &str,
    ) -> Result<()> {
        let answer = numbered_answer(reply, number).context("no answer")?;
        if answer.starts_with("CONFIRM") {
            return self.confirm(assignment, &statement.text);
        }
        if answer.starts_with("REMOVE") {
            return self.edit(assignment, &statement.text, String::new());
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
        self.dropped_statements += vetted.problems.len();
        ensure!(!vetted.statements.is_empty(), "no real citation");
        let content = vetted.markdown(Target::to_string);
        self.edit(assignment, &statement.text, content)
    }
}

/// For number 2, what follows `2:`, `- 2:` or `Statement 2 of 5:` on a line of the reply.
fn numbered_answer(reply: &str, number: usize) -> Option<&str> {
    let number = number.to_string();
    for line in reply.lines() {
        let Some((label, answer)) = line.trim_matches(['`', '*', '-', ' ']).split_once(':') else {
            continue;
        };
        let label = label.trim_start_matches("Statement ");
        if label.split(" of ").next() == Some(&number) {
            return Some(answer.trim());
        }
    }
    None
}
