//! What the hashes of evidence leave out, where it counts after all: type hints that are behaviour, and the names
//! that a statement speaks of.

use std::collections::BTreeSet;

use smol_str::SmolStr;

use super::mentions::Mention;
use super::{Collector, FactKind, Keeping, Purpose};
use crate::base::words;
use crate::code::{Definition, Token, names};
use crate::evidence::extract::{hash, span_contains};
use crate::evidence::record::mentions;

/// A shorter part of a name is too often a word by chance.
const MIN_PART_BYTES: usize = 4;

impl Collector<'_, '_> {
    /// Returns the names in the hints that are behaviour.
    pub(super) fn read_hints(&mut self, mentions: &[Mention]) -> BTreeSet<SmolStr> {
        let version = self.version.clone();
        let Some(rules) = version.language.map(|language| language.evidence_rules()) else {
            return BTreeSet::new();
        };
        if rules.acting_hints.is_empty() {
            return BTreeSet::new();
        }
        let is_marker = |name: &str| rules.acting_hints.contains(&name);
        let is_acting_alias = |mention: &&Mention| {
            let mut aliases = self.symbols(&mention.meaning.definitions).into_iter();
            aliases.any(|(_, it)| !it.kind.is_callable() && names(&it.signature).any(is_marker))
        };
        let aliases: Vec<&str> = mentions
            .iter()
            .filter(is_acting_alias)
            .map(|it| it.reference.name.as_str())
            .collect();

        // A framework reads all the hints of a function that it is given, or that asks it for a parameter.
        let is_read = |function: &Definition| {
            let mut decorators = function
                .attributes
                .iter()
                .filter_map(|it| it.rsplit('.').next());
            let header = version.tokens_in(function.span.start..function.body_start);
            decorators.any(|name| rules.hint_readers.contains(&name))
                || header
                    .iter()
                    .any(|token| !token.is_hint && is_marker(&token.text))
        };
        let read_functions = self.definitions_where(|it| {
            it.kind.is_callable()
                && self.own.iter().any(|own| own.contains(&(it.span.end - 1)))
                && is_read(it)
        });

        let mut acting: Vec<&Token> = Vec::new();
        for span in &self.own {
            let tokens = version.tokens_in(span.clone());
            // Each hint, after the token that it belongs to.
            for hint in tokens
                .chunk_by(|_, next| next.is_hint)
                .filter(|run| run.len() > 1)
            {
                let is_in_header = |it: &&Definition| {
                    span_contains(&(it.span.start..it.body_start), &hint[1].whole)
                };
                let acts = |token: &&Token| {
                    is_marker(&token.text) || aliases.contains(&token.text.as_str())
                };
                if hint[1..].iter().any(acts) || read_functions.iter().any(is_in_header) {
                    acting.extend(hint);
                }
            }
        }
        let texts: Vec<&str> = acting.iter().map(|token| token.text.as_str()).collect();
        self.add_place(
            "hints",
            &texts,
            "a type hint that decides what it does changed".into(),
        );
        acting.iter().map(|token| token.text.clone()).collect()
    }

    /// A local counts if the statement has it as code, an attribute for a linter if it has its name, and a type
    /// in a hint if it has a word of its name: "admins" for `CurrentAdmin`.
    pub(super) fn read_spoken_names(&mut self) {
        let version = self.version.clone();
        let (Some(structure), Some(language)) = (version.structure(), version.language) else {
            return;
        };
        let statement = match self.purpose {
            Purpose::Cite(words) => words,
            Purpose::Compare(_) => "",
        };
        let as_code: Vec<&str> = statement.split('`').skip(1).step_by(2).collect();
        let stems: BTreeSet<String> = names(statement).map(words::stem).collect();
        let is_word =
            |part: &&str| part.len() >= MIN_PART_BYTES && stems.contains(&words::stem(part));

        let mut found: BTreeSet<(&str, bool)> = BTreeSet::new();
        for span in &self.own {
            for place in structure.syntax.variables.locals_in(span) {
                let name = version.text.get(place).unwrap_or_default();
                found.insert((name, as_code.iter().any(|code| mentions(code, name))));
            }
            let attributes = structure.syntax.idle_attributes.iter();
            for attribute in attributes.filter(|it| span_contains(span, it)) {
                let written = version.text.get(attribute.clone()).unwrap_or_default();
                found.extend(names(written).map(|name| {
                    (
                        name,
                        name.len() >= MIN_PART_BYTES && mentions(statement, name),
                    )
                }));
            }
            for token in structure.within(span.clone()).filter(|it| it.is_hint) {
                let types = names(&token.text).filter(|name| {
                    name.starts_with(char::is_uppercase)
                        && !language.evidence_rules().idle_hints.contains(name)
                });
                found.extend(types.map(|name| (name, words::parts(name).iter().any(is_word))));
            }
        }
        for (name, is_spoken) in found {
            if is_spoken || self.is_recorded(FactKind::Name, name) {
                self.add(
                    FactKind::Name,
                    name,
                    vec![hash([name])],
                    Keeping::Kept,
                    String::new(),
                );
            }
        }
    }
}
