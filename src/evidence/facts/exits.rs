//! The ways in which a function can end, or a loop go on, before the quoted code is reached.

use std::ops::Range;

use super::{Collector, FactKind, Keeping, Purpose};
use crate::code::{ends_function, ends_loop_round, starts_loop_or_switch};
use crate::evidence::extract::{Subject, hash, hash_tokens};
use crate::evidence::version::FileVersion;

pub const OTHER_EXITS: &str = "an early exit above the quoted code is new, gone or changed";
const NAME: &str = "exits";
/// Only so many of the nearest count with their conditions, which bounds the work on a huge function.
const MAX_EXITS_WITH_CONDITIONS: usize = 32;

impl Collector<'_, '_> {
    pub(super) fn read_exits(&mut self) {
        let Subject::Code { span, .. } = &self.evidence.subject else {
            return;
        };
        let is_citing = matches!(self.purpose, Purpose::Cite(_));
        if !is_citing && !self.is_recorded(FactKind::Exits, NAME) {
            return;
        }
        let mut enclosing = self.enclosing().into_iter();
        if let Some(function) = enclosing.rfind(|it| it.kind.is_callable())
            && function.body_start <= span.start
            && let Some(hashes) = self.version.hash_exits(span, function.body_start)
        {
            let reason = OTHER_EXITS.to_owned();
            self.add(FactKind::Exits, NAME, hashes, Keeping::Kept, reason);
        }
    }
}

impl FileVersion {
    /// Hashes the word of each exit between `start` and `quoted`, with the conditions that only the exit stands
    /// under: once as they are written, and once in their plain form.
    fn hash_exits(&self, quoted: &Range<usize>, start: usize) -> Option<Vec<String>> {
        let structure = self.structure()?;
        let above = start..quoted.start;
        // What ends another function does not end this one.
        let nested = self.definitions().iter().filter(|it| it.kind.is_callable());
        let mut others =
            Vec::from_iter(nested.map(|it| &it.span).chain(&structure.syntax.closures));
        others.retain(|it| above.start <= it.start && it.end <= above.end);

        let mut exits = self.tokens_in(above);
        exits.retain(|it| ends_function(&it.text) || ends_loop_round(&it.text));
        exits.retain(|exit| !others.iter().any(|other| other.contains(&exit.at)));

        let shared = structure.guards_of(quoted);
        let (mut written, mut plain) = (Vec::new(), Vec::new());
        for (index, exit) in exits.into_iter().rev().enumerate() {
            let mut guards = Vec::new();
            if index < MAX_EXITS_WITH_CONDITIONS {
                guards = structure.guards_of(&exit.whole);
                guards.retain(|it| !shared.contains(it));
            }
            let conditions = Vec::from_iter(guards.into_iter().map(|it| self.tokens_in(it)));
            let mut words = conditions.iter().flatten();
            if ends_loop_round(&exit.text) && words.any(|it| starts_loop_or_switch(&it.text)) {
                // It leaves a loop that the quoted code is not in.
                continue;
            }
            written.push(exit.text.to_string());
            plain.push(exit.text.to_string());
            for tokens in &conditions {
                written.push(hash_tokens(tokens.iter().copied()));
                plain.extend(self.plain_fragment(tokens));
            }
        }
        Some(vec![hash(written), hash(plain)])
    }
}
