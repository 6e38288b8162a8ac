//! Shows a model what it asks to `READ` before it writes.

use anyhow::Result;

use super::{Assignment, Writer};
use crate::base::text::fenced;
use crate::base::tokens;
use crate::generate::run::message;
use crate::llm::Message;
use crate::ops::{self, ReadPage};
use crate::snapshot::Snapshot;
use crate::tasks;

const MAX_READS: usize = 8;
/// For all of them together.
const READ_TOKENS: usize = 4_000;
const MIN_READ_TOKENS: usize = 300;

impl Writer<'_> {
    /// If the reply only asks to `READ` more, shows the model that. Returns its last reply, after
    /// the messages that it answers.
    pub(super) fn serve_reads(
        &self,
        assignment: &Assignment,
        reply: String,
    ) -> Result<(Vec<Message>, String)> {
        let mut messages = assignment.messages();
        let names: Vec<&str> = reply
            .lines()
            .filter_map(|line| line.trim_matches(['`', ' ', '-']).strip_prefix("READ "))
            .map(|name| name.trim_matches(['`', ' ']))
            .take(MAX_READS)
            .collect();
        if names.is_empty() || reply.contains("[^") {
            return Ok((messages, reply));
        }

        let follow_up = self.read_all(&names)? + "\n\nNow write; nothing more can be read.";
        messages.push(message("assistant", &reply));
        messages.push(message("user", follow_up));
        let reply = self.run.complete(self.span, &messages)?;
        Ok((messages, reply))
    }

    /// The short ones come whole, and the long ones share what is left.
    fn read_all(&self, names: &[&str]) -> Result<String> {
        let texts = names.iter().map(|name| self.read(name, READ_TOKENS));
        let mut texts = texts.collect::<Result<Vec<String>>>()?;
        let mut order = Vec::from_iter(0..names.len());
        order.sort_by_key(|&index| texts[index].len());
        let mut left = READ_TOKENS;
        for (served, index) in order.into_iter().enumerate() {
            let share = (left / (names.len() - served)).max(MIN_READ_TOKENS);
            if tokens::estimate(&texts[index]) > share {
                texts[index] = self.read(names[index], share)?;
            }
            left = left.saturating_sub(tokens::estimate(&texts[index]));
        }
        Ok(texts.join("\n"))
    }

    pub(super) fn read(&self, name: &str, budget: usize) -> Result<String> {
        let _span = self.span.child(&format!("read {name}"), "retriever");
        self.run.with_snapshot(|snapshot| {
            let text = tasks::read(snapshot, name, budget);
            Ok(text.unwrap_or_else(|| fenced("", &read_page(snapshot, name, budget))))
        })
    }
}

/// What `read_page` answers, or its error, without the advice for one who can call tools.
fn read_page(snapshot: &Snapshot, name: &str, budget: usize) -> String {
    let request = ReadPage {
        page: name.to_owned(),
        budget: Some(budget),
        ..ReadPage::default()
    };
    let answer = match ops::read_page::run(snapshot, &request) {
        Ok(answer) => answer,
        Err(error) => return error.to_string(),
    };
    let is_advice = |line: &str| {
        let is_cut = line.starts_with('[')
            && (line.contains(": cursor=\"") || line.contains(": raise budget"));
        let notice = line.strip_prefix("Note: ");
        is_cut || answer.notices.iter().any(|it| Some(it.as_str()) == notice)
    };
    let lines: Vec<&str> = answer.text.lines().filter(|it| !is_advice(it)).collect();
    lines.join("\n")
}
