//! The code that decides whether the named clauses of a function run, and with what values.
//!
//! Any statement above them may: a call can throw, or change what they are given. So can the rest of a loop or a
//! `try` around them. Only what follows all that, and the lines that merely log, are "elsewhere".
//!
//! Saved records hold a hash of this code, so what belongs to it must never change.

use std::ops::Range;

use super::Code;
use crate::code::{Token, may_run_code_again};
use crate::evidence::extract::span_contains;

const LEAD_UP_DIGITS: usize = 8;
/// The starts of the names of a logger's methods that only write. `Fatal` ends the program.
const LOG_LEVELS: [&str; 7] = ["debug", "error", "info", "log", "print", "trace", "warn"];

impl Code<'_> {
    /// A hash of the lead-up to the clauses of `focus`. `None` for a type, in which nothing runs.
    pub(super) fn lead_up_hash(&self, focus: &[usize]) -> Option<String> {
        let end = self.lead_up_end(focus)?;
        let logs = self.idle_logs();
        let mut tokens = self.tokens.clone();
        tokens.retain(|token| {
            let next_log = logs.partition_point(|log| log.end < token.whole.end);
            let is_in_log = logs
                .get(next_log)
                .is_some_and(|log| span_contains(log, &token.whole));
            // The brackets of the function itself move with its end.
            let holds_body =
                token.whole.start < self.header.end && self.header.end < token.whole.end;
            token.whole.end <= end && !is_in_log && !holds_body
        });
        Some(self.version.loose_hash(&tokens)[..LEAD_UP_DIGITS].to_owned())
    }

    /// The end of the function's outermost statement that holds the last clause of `focus`.
    pub(super) fn lead_up_end(&self, focus: &[usize]) -> Option<usize> {
        if !self.definition.kind.is_callable() {
            return None;
        }
        let mut outermost = &self.clauses[*focus.last()?];
        while let Some(parent) = outermost.parent
            && !self.header.contains(&self.clauses[parent].start())
        {
            outermost = &self.clauses[parent];
        }
        let end = self
            .statement_at(outermost.start())
            .map_or(usize::MAX, |it| it.end);
        if self.may_run_later(focus, end) {
            return Some(usize::MAX);
        }
        Some(end)
    }

    /// Whether the code after `end` can have a say in the clauses of `focus`: by calling the closure that they
    /// stand in, by defining a function that they call, or by a jump.
    fn may_run_later(&self, focus: &[usize], end: usize) -> bool {
        let body = self.definition.body_start..self.definition.span.end;
        let holds_focus = |closure: &Range<usize>| {
            let mut tokens = focus.iter().flat_map(|&it| &self.clauses[it].tokens);
            body.contains(&closure.start) && tokens.any(|it| closure.contains(&it.at))
        };
        let definitions = self.version.definitions();
        let first = definitions.partition_point(|it| it.span.start < body.start);
        let mut nested = definitions[first..]
            .iter()
            .take_while(|it| it.span.start < body.end);
        let mut later = self.tokens.iter().filter(|it| it.at >= end);

        self.structure.syntax.closures.iter().any(holds_focus)
            || nested.any(|it| it.kind.is_callable())
            || later.any(|it| may_run_code_again(&it.text))
    }

    /// The innermost one.
    fn statement_at(&self, offset: usize) -> Option<&Range<usize>> {
        let statements = &self.structure.statements;
        let started = statements.partition_point(|it| it.start <= offset);
        statements[..started]
            .iter()
            .rfind(|it| it.contains(&offset))
    }

    /// The statements that do nothing but log, in order. None if the statement speaks of logging.
    fn idle_logs(&self) -> Vec<Range<usize>> {
        let mut logs = Vec::new();
        for clause in &self.clauses {
            if !clause.is_item
                && !self.said.concerns(clause)
                && let Some(statement) = self.statement_at(clause.start())
                && statement.start == clause.start()
                && only_logs(&self.version.tokens_in(statement.clone()))
            {
                logs.push(statement.clone());
            }
        }
        logs
    }
}

/// Whether a statement that starts with a logger is one call that writes, with no other in its arguments.
fn only_logs(tokens: &[&Token]) -> bool {
    let written = tokens.iter().filter(|it| !it.is_added_bracket());
    let mut texts: Vec<&str> = written.map(|it| it.text.as_str()).collect();
    texts.retain(|text| !matches!(*text, ";" | "!"));
    let [callee, arguments] = Vec::from_iter(texts.split(|text| *text == "("))[..] else {
        return false;
    };
    let method = callee.last().copied().unwrap_or_default().to_lowercase();
    LOG_LEVELS.iter().any(|level| method.starts_with(level))
        && arguments.last() == Some(&")")
        && !arguments
            .iter()
            .any(|text| matches!(*text, "++" | "--" | ":="))
}
