//! What a footnote remembers of its statement and its evidence.
//!
//! `docs/citations.md` defines the format, which is promised for good: fields may be added, and a
//! field that is not known is skipped.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::extract::{Dependency, Evidence};
use super::facts::RecordedFact;
use super::version::FileVersion;
use crate::base::Digest;

const OPENING: &str = "<!-- wikic:1 ";
const OPENING_OF_ANY_VERSION: &str = "<!-- wikic:";
const CLOSING: &str = " -->";
/// Stands in place of the evidence's hash when there is none.
const NO_EVIDENCE: &str = "0";
pub(super) const NAME_DIGITS: usize = 4;
const VALUE_DIGITS: usize = 8;
const NEIGHBOUR_DIGITS: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// A hash of the statement's words.
    pub words: String,
    /// A hash of the evidence.
    pub evidence: String,
    /// The constants that the evidence reads, and the methods that the statement names.
    pub dependencies: Vec<RecordedDependency>,
    /// A hash of the evidence's plain form. A record without one has no facts, and none are looked for.
    pub plain: Option<String>,
    /// One hash for the plain form of all the dependencies.
    pub plain_dependencies: Option<String>,
    pub facts: Vec<RecordedFact>,
    /// The field `k`, which has no effect. It is kept so that a sync leaves such a record as it is.
    pub reserved: Option<String>,
    /// Which rules found the facts and the users of code. `None` for the first, under which it is still checked.
    pub edition: Option<u8>,
    /// A hash of the type hints, if the statement names a type in them.
    pub hints: Option<String>,
    /// A hash of the same in their plain form.
    pub plain_hints: Option<String>,
    /// A hash of the file's bytes, by which it is recognised under another name.
    pub file: Option<String>,
    /// How many tokens or words a range of lines held.
    pub length: Option<usize>,
    /// The hashes of the token or word before that range, and of the one after.
    pub neighbours: Option<[String; 2]>,
    /// In how many identical statements or sentences the quote stood, if in several.
    pub copies: Option<usize>,
    /// The same evidence stood elsewhere too, so finding it there does not show that it moved.
    pub had_duplicate: bool,
    /// Its writer replaced a stale statement without having been shown the change.
    pub is_unseen: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedDependency {
    pub name_hash: String,
    /// The first digits of the hash of the constant's value, or of the method.
    pub value_hash: String,
}

impl RecordedDependency {
    pub fn new(name: &str, hash: &str) -> Self {
        Self {
            name_hash: hash_name(name),
            value_hash: hash.chars().take(VALUE_DIGITS).collect(),
        }
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.name_hash == hash_name(name)
    }

    pub fn has_value(&self, hash: &str) -> bool {
        hash.starts_with(&self.value_hash)
    }

    pub(super) fn matches(&self, dependency: &Dependency) -> bool {
        self.has_value(&dependency.hash) && self.has_name(&dependency.name)
    }
}

pub(super) fn hash_name(name: &str) -> String {
    Digest::of(name).short(NAME_DIGITS)
}

/// Whether a statement of these `words` has the identifier `name`.
pub(super) fn mentions(words: &str, name: &str) -> bool {
    words
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .any(|word| word == name)
}

impl Record {
    pub(super) const LATEST_EDITION: u8 = 2;

    pub fn hash_words(words: &str) -> String {
        Digest::of(words.replace(" .", ".")).short(8)
    }

    pub fn hash_file(digest: Digest) -> String {
        digest.short(6)
    }

    /// For a statement whose evidence cannot be recorded, or was not seen.
    pub fn of_words(words: &str) -> Self {
        Self {
            words: Self::hash_words(words),
            evidence: NO_EVIDENCE.into(),
            ..Self::default()
        }
    }

    /// For a statement of these `words` that cites `evidence`.
    pub(super) fn of_evidence(evidence: &Evidence, words: &str) -> Self {
        let dependencies = evidence
            .dependencies
            .iter()
            .map(|dependency| RecordedDependency::new(&dependency.name, &dependency.hash))
            .collect();
        let mut record = Self {
            words: Self::hash_words(words),
            evidence: evidence.hash.clone(),
            dependencies,
            length: evidence.length,
            neighbours: evidence.neighbours.clone(),
            ..Self::default()
        };
        let mentions_a_type = evidence
            .hints
            .iter()
            .any(|hint| hint.starts_with(char::is_alphabetic) && mentions(words, hint));
        if mentions_a_type {
            record.hints = Some(evidence.hints_hash());
        }
        record
    }

    pub fn has_evidence(&self) -> bool {
        self.evidence != NO_EVIDENCE
    }

    /// Those of `places` in `version` that have the recorded tokens, or if none has, the recorded plain form.
    pub(super) fn matching(
        &self,
        version: &FileVersion,
        mut places: Vec<Evidence>,
    ) -> Vec<Evidence> {
        if self.plain.is_none() || places.iter().any(|it| it.hash == self.evidence) {
            places.retain(|it| it.hash == self.evidence);
        } else {
            places.retain(|it| version.plain_hash(it) == self.plain);
        }
        places
    }

    /// Whether the recorded file had the bytes with this digest.
    pub(super) fn has_file(&self, digest: Digest) -> bool {
        self.file == Some(Self::hash_file(digest))
    }

    /// Whether type hints were recorded, and `evidence` has others.
    pub(super) fn hints_differ(&self, version: Option<&FileVersion>, evidence: &Evidence) -> bool {
        let Some(hints) = &self.hints else {
            return false;
        };
        let is_respelled = self.plain_hints.is_some()
            && self.plain_hints == version.and_then(|it| it.plain_hints(evidence));
        *hints != evidence.hints_hash() && !is_respelled
    }

    pub(super) fn dependencies_named(
        &self,
        name: &str,
    ) -> impl Iterator<Item = &RecordedDependency> {
        let name_hash = hash_name(name);
        self.dependencies
            .iter()
            .filter(move |recorded| recorded.name_hash == name_hash)
    }

    pub(super) fn depends_on(&self, name: &str) -> bool {
        self.dependencies_named(name).next().is_some()
    }

    /// Whether `evidence` still has every recorded dependency, as it was or in the same plain form.
    pub(super) fn has_dependencies_of(&self, evidence: &Evidence) -> bool {
        let is_kept = |recorded: &RecordedDependency| {
            evidence.dependencies.iter().any(|it| recorded.matches(it))
        };
        self.dependencies.iter().all(is_kept)
            || (self.plain_dependencies.is_some()
                && self.plain_dependencies == evidence.plain_dependencies())
    }

    /// Whether a dependency of this name was recorded with this hash.
    pub(super) fn has_dependency(&self, name: &str, hash: &str) -> bool {
        self.dependencies_named(name)
            .any(|recorded| recorded.has_value(hash))
    }

    /// Splits a footnote's content into its visible text and its record. A record of a later version
    /// is cut off, but not read.
    pub fn split(content: &str) -> (&str, Option<Self>) {
        match content.rfind(OPENING_OF_ANY_VERSION) {
            Some(start) if !content[..start].ends_with('\\') => {
                (content[..start].trim(), Self::parse(&content[start..]))
            }
            _ => (content.trim(), None),
        }
    }

    fn parse(comment: &str) -> Option<Self> {
        let (fields, _) = comment.strip_prefix(OPENING)?.split_once(CLOSING)?;
        let mut fields = fields.split('.');
        let mut record = Self {
            words: fields.next()?.to_owned(),
            evidence: fields.next()?.to_owned(),
            ..Self::default()
        };
        for field in fields {
            let (key, value) = field.split_at_checked(1)?;
            match key {
                "p" => {
                    let (name_hash, value_hash) = value.split_at_checked(NAME_DIGITS)?;
                    record.dependencies.push(RecordedDependency {
                        name_hash: name_hash.to_owned(),
                        value_hash: value_hash.to_owned(),
                    });
                }
                "h" => record.hints = Some(value.to_owned()),
                "s" => record.file = Some(value.to_owned()),
                "n" => record.length = Some(value.parse().ok()?),
                "b" => {
                    record.neighbours = value
                        .split_at_checked(NEIGHBOUR_DIGITS)
                        .map(|(before, after)| [before.to_owned(), after.to_owned()]);
                }
                "c" => record.copies = Some(value.parse().ok()?),
                "t" => record.had_duplicate = true,
                "u" => record.is_unseen = true,
                "e" => record.plain = Some(value.to_owned()),
                "m" => record.plain_dependencies = Some(value.to_owned()),
                "j" => record.plain_hints = Some(value.to_owned()),
                "o" => record.edition = Some(value.parse().ok()?),
                "k" => record.reserved = Some(value.to_owned()),
                _ => record.facts.extend(RecordedFact::parse(key, value)),
            }
        }
        Some(record)
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{OPENING}{}.{}", self.words, self.evidence)?;
        for dependency in &self.dependencies {
            write!(f, ".p{}{}", dependency.name_hash, dependency.value_hash)?;
        }
        if let Some(hints) = &self.hints {
            write!(f, ".h{hints}")?;
        }
        if let Some(file) = &self.file {
            write!(f, ".s{file}")?;
        }
        if let Some(length) = self.length {
            write!(f, ".n{length}")?;
        }
        if let Some([before, after]) = &self.neighbours {
            write!(f, ".b{before}{after}")?;
        }
        if let Some(copies) = self.copies {
            write!(f, ".c{copies}")?;
        }
        if self.had_duplicate {
            f.write_str(".t")?;
        }
        if self.is_unseen {
            f.write_str(".u")?;
        }
        if let Some(plain) = &self.plain {
            write!(f, ".e{plain}")?;
        }
        if let Some(plain) = &self.plain_dependencies {
            write!(f, ".m{plain}")?;
        }
        for fact in &self.facts {
            write!(f, ".{}", fact.field())?;
        }
        if let Some(plain) = &self.plain_hints {
            write!(f, ".j{plain}")?;
        }
        if let Some(edition) = self.edition {
            write!(f, ".o{edition}")?;
        }
        if let Some(reserved) = &self.reserved {
            write!(f, ".k{reserved}")?;
        }
        f.write_str(CLOSING)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_with_every_field_survives_the_round_trip() {
        let saved = "<!-- wikic:1 ffa486ec.18c4866cded6.pa39ec372a1b0.h111111.s222222.n7.b333444.c2.t.u.e555555555555.m66666666.w7777888888.jbbbbbb.o2.k999aaa -->";
        let record = Record {
            words: "ffa486ec".into(),
            evidence: "18c4866cded6".into(),
            dependencies: vec![RecordedDependency {
                name_hash: "a39e".into(),
                value_hash: "c372a1b0".into(),
            }],
            hints: Some("111111".into()),
            edition: Some(2),
            file: Some("222222".into()),
            length: Some(7),
            neighbours: Some(["333".into(), "444".into()]),
            copies: Some(2),
            had_duplicate: true,
            is_unseen: true,
            plain: Some("555555555555".into()),
            plain_dependencies: Some("66666666".into()),
            facts: Vec::from_iter(RecordedFact::parse("w", "7777888888")),
            plain_hints: Some("bbbbbb".into()),
            reserved: Some("999aaa".into()),
        };
        assert_eq!(record.to_string(), saved);
        assert_eq!(
            Record::split(&format!("a.py {saved}")),
            ("a.py", Some(record.clone()))
        );

        let with_unknown_field = saved.replace(".t", ".z9.t");
        assert_eq!(Record::split(&with_unknown_field), ("", Some(record)));
        for unreadable in [
            saved.replace("wikic:1", "wikic:2"),
            saved.replace(".n7", ".nx"),
        ] {
            assert_eq!(Record::split(&unreadable), ("", None));
        }
    }
}
