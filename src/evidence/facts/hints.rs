//! What the hashes of evidence leave out, where it counts after all: type hints that are behaviour, and the names
//! that a statement speaks of.

use std::collections::BTreeSet;

use smol_str::SmolStr;

use super::mentions::Mention;
use super::{Collector, FactKind, Keeping, Purpose};
use crate::base::words;
use crate::base::words::bare_name;
use crate::code::{Definition, Token, names};
use crate::evidence::extract::{hash, span_contains};
use crate::evidence::record::mentions;

/// A shorter part of a name is too often a word by chance.
const MIN_PART_BYTES: usize = 4;

/// A statement, as far as it shows which names it is about.
pub(super) struct Wording<'w> {
    /// What it has in backticks.
    code: Vec<&'w str>,
    stems: BTreeSet<String>,
}

impl<'w> Wording<'w> {
    pub fn of(statement: &'w str) -> Self {
        Self {
            code: statement.split('`').skip(1).step_by(2).collect(),
            stems: names(statement).map(words::stem).collect(),
        }
    }

    pub fn has_as_code(&self, name: &str) -> bool {
        self.code.iter().any(|code| mentions(code, name))
    }

    /// Whether it has the name, or a word of it.
    pub fn speaks_of(&self, name: &str) -> bool {
        let mut parts = words::parts(name).into_iter().chain([name]);
        parts.any(|part| part.len() >= MIN_PART_BYTES && self.stems.contains(&words::stem(part)))
    }
}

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
            let mut decorators = function.attributes.iter().map(|it| bare_name(it));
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
        let wording = Wording::of(statement);

        let mut found: BTreeSet<(&str, bool)> = BTreeSet::new();
        for span in &self.own {
            for place in structure.syntax.variables.locals_in(span) {
                let name = version.text.get(place).unwrap_or_default();
                found.insert((name, wording.has_as_code(name)));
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
                found.extend(types.map(|name| (name, wording.speaks_of(name))));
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
