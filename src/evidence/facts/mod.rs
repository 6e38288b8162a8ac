//! What a statement rests on besides the evidence's own text: where that stands, what its names mean, and what
//! lies one step away.
//!
//! Each is a [`Fact`]: a name with a hash. Citing records the facts, and a check finds them again and compares.

mod data_files;
mod deprecation;
mod exits;
mod hints;
mod imports;
mod local_flow;
mod mentions;
mod neighbours;
mod place;
mod prose;
mod settings;
mod values;

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::exits::OTHER_EXITS;
pub use self::prose::Step;
use super::Record;
use super::context::CheckContext;
use super::extract::{Evidence, hash, hint_only_names};
use super::record::{NAME_DIGITS, hash_name};
use super::version::FileVersion;
use crate::base::words::bare_name;
use crate::code::Session;
use crate::model::Source;

const HASH_DIGITS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum FactKind {
    /// One aspect of where it stands, such as its conditions.
    Place,
    /// Where a name that it uses comes from.
    Import,
    /// The one library from which its unknown names can come.
    Library,
    /// A value that it reads.
    Value,
    /// A name in it that the statement speaks of, and that its plain hash leaves out.
    Name,
    Callee,
    Override,
    /// How a value that it reads is changed after it is made.
    Assignment,
    /// A base of the type that it is a member of.
    Base,
    /// The ways in which its function can end before it.
    Exits,
}

impl FactKind {
    /// Each with the letter of its field in a record.
    const LETTERS: [(Self, &str); 10] = [
        (Self::Place, "w"),
        (Self::Import, "i"),
        (Self::Library, "y"),
        (Self::Value, "v"),
        (Self::Name, "g"),
        (Self::Callee, "f"),
        (Self::Override, "r"),
        (Self::Assignment, "l"),
        (Self::Base, "a"),
        (Self::Exits, "x"),
    ];

    /// Whether a change gives only a `CHECK` mark.
    fn is_weak(self) -> bool {
        matches!(
            self,
            Self::Callee | Self::Override | Self::Assignment | Self::Base | Self::Exits
        )
    }

    /// For a recorded fact of which nothing is found. A record has only a hash of its name.
    fn reason_if_gone(self) -> Option<&'static str> {
        match self {
            Self::Place => Some("where it stands changed"),
            Self::Import => Some("a name that it uses has another origin"),
            Self::Value => Some("a value that it read is gone"),
            Self::Name => Some("it no longer has a name that the statement speaks of"),
            Self::Callee => Some("a function that it calls is gone"),
            Self::Library | Self::Override | Self::Exits => None,
            Self::Assignment => Some("an assignment to a value that it reads is gone"),
            Self::Base => Some("its type has lost a base"),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Keeping {
    /// It is recorded, and has to stay.
    Kept,
    /// So is this, and it is also news if it was not recorded.
    Watched,
    /// It is not recorded, but a recorded one of its name may match it.
    Spare,
}

pub struct Fact {
    kind: FactKind,
    name: String,
    /// It holds as long as one of them is the same.
    hashes: Vec<String>,
    keeping: Keeping,
    /// What the reader is told if it differs from the record.
    reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedFact {
    kind: FactKind,
    name_hash: String,
    /// The first digits of each hash, one after the other.
    hashes: String,
}

impl RecordedFact {
    /// `None` for a field of another letter, or one that is too short.
    pub fn parse(letter: &str, value: &str) -> Option<Self> {
        let (kind, _) = FactKind::LETTERS
            .into_iter()
            .find(|(_, it)| *it == letter)?;
        let (name_hash, hashes) = value.split_at_checked(NAME_DIGITS)?;
        Some(Self {
            kind,
            name_hash: name_hash.to_owned(),
            hashes: hashes.to_owned(),
        })
    }

    pub fn field(&self) -> String {
        let letter = FactKind::LETTERS
            .iter()
            .find(|(kind, _)| *kind == self.kind);
        let letter = letter.map_or("", |(_, letter)| letter);
        format!("{letter}{}{}", self.name_hash, self.hashes)
    }

    fn matches(&self, fact: &Fact) -> bool {
        let mut recorded = self.hashes.as_bytes().chunks(HASH_DIGITS);
        recorded.any(|start| {
            fact.hashes
                .iter()
                .any(|it| it.as_bytes().starts_with(start))
        })
    }
}

/// The facts of some evidence, as they are now.
#[derive(Default)]
pub struct Facts(Vec<Fact>);

/// How facts differ from a record.
#[derive(Default)]
pub struct Differences {
    /// Why the statement is stale.
    pub reasons: Vec<String>,
    /// Those of the reasons that no diff of the evidence shows.
    pub surroundings: Vec<String>,
    /// Why it should be checked.
    pub notes: Vec<String>,
    /// The callees and overrides that the notes blame.
    pub functions: Vec<String>,
    /// The bare names of the values that changed.
    pub values: Vec<String>,
}

impl Facts {
    fn kept(&self) -> impl Iterator<Item = &Fact> {
        self.0.iter().filter(|fact| fact.keeping != Keeping::Spare)
    }

    pub fn hashes(&self) -> impl Iterator<Item = &String> {
        self.kept().flat_map(|fact| &fact.hashes)
    }

    pub fn recorded(&self) -> Vec<RecordedFact> {
        let mut recorded = Vec::new();
        for fact in self.kept() {
            let mut hashes: Vec<&str> = fact.hashes.iter().map(|it| &it[..HASH_DIGITS]).collect();
            hashes.dedup();
            let fact = RecordedFact {
                kind: fact.kind,
                name_hash: hash_name(&fact.name),
                hashes: hashes.concat(),
            };
            if !recorded.contains(&fact) {
                recorded.push(fact);
            }
        }
        recorded
    }

    pub fn differences(&self, record: &Record) -> Differences {
        let mut differences = Differences::default();
        let named: Vec<(String, &Fact)> =
            self.0.iter().map(|it| (hash_name(&it.name), it)).collect();
        for recorded in &record.facts {
            let namesakes: Vec<&Fact> = named
                .iter()
                .filter(|(name_hash, fact)| {
                    fact.kind == recorded.kind && *name_hash == recorded.name_hash
                })
                .map(|(_, fact)| *fact)
                .collect();
            if namesakes.iter().any(|fact| recorded.matches(fact)) {
                continue;
            }
            match namesakes.first() {
                Some(fact) => differences.add_fact(fact),
                None => differences.add(recorded.kind, recorded.kind.reason_if_gone()),
            }
        }
        for fact in &self.0 {
            if fact.keeping == Keeping::Watched && !has_fact(record, fact.kind, &fact.name) {
                differences.add_fact(fact);
            }
        }
        differences
    }
}

impl Differences {
    fn add_fact(&mut self, fact: &Fact) {
        self.add(fact.kind, Some(&fact.reason));
        if matches!(fact.kind, FactKind::Place | FactKind::Import) {
            self.surroundings.push(fact.reason.clone());
        }
        if fact.kind == FactKind::Value {
            self.values.push(bare_name(&fact.name).to_owned());
        }
        if matches!(fact.kind, FactKind::Callee | FactKind::Override) {
            self.functions.push(fact.name.to_string());
        }
    }

    fn add(&mut self, kind: FactKind, reason: Option<&str>) {
        let reasons = if kind.is_weak() {
            &mut self.notes
        } else {
            &mut self.reasons
        };
        if let Some(reason) = reason
            && !reasons.iter().any(|known| known == reason)
        {
            reasons.push(reason.to_owned());
        }
    }
}

fn has_fact(record: &Record, kind: FactKind, name: &str) -> bool {
    let name_hash = hash_name(name);
    let mut facts = record.facts.iter();
    facts.any(|fact| fact.kind == kind && fact.name_hash == name_hash)
}

/// Finds the facts of one piece of evidence.
struct Collector<'c, 'a> {
    context: &'c mut CheckContext<'a>,
    session: Session<'a>,
    source: &'a Source,
    version: Arc<FileVersion>,
    evidence: &'c Evidence,
    purpose: Purpose<'c>,
    /// The code of the evidence, in which names are read.
    own: Vec<Range<usize>>,
    facts: Vec<Fact>,
}

#[derive(Clone, Copy)]
pub enum Purpose<'c> {
    /// To record them for a statement of these words.
    Cite(&'c str),
    Compare(&'c Record),
}

impl<'a> CheckContext<'a> {
    /// The facts of `evidence`, whose constants have been added.
    pub fn facts(&mut self, source: &'a Source, evidence: &Evidence, purpose: Purpose) -> Facts {
        let Some(version) = self.version(source) else {
            return Facts::default();
        };
        let project = self.project;
        let mut collector = Collector {
            session: project.resolver().session(),
            context: self,
            source,
            own: version.code_spans(evidence),
            version,
            evidence,
            purpose,
            facts: Vec::new(),
        };
        if source.outline().is_some() {
            collector.read_code();
        } else if collector.version.is_prose {
            collector.read_prose();
        } else {
            collector.read_settings();
        }
        Facts(collector.facts)
    }
}

impl Collector<'_, '_> {
    fn read_code(&mut self) {
        self.read_place();
        self.read_exits();
        self.read_deprecation();
        let (source, version) = (self.source, self.version.clone());
        let mut mentions = self.mentions(source, &version, &self.own.clone());
        let acting_names = self.read_hints(&mentions);
        let tokens = self
            .own
            .iter()
            .flat_map(|span| version.tokens_in(span.clone()));
        let only_in_hints = hint_only_names(&Vec::from_iter(tokens));
        mentions.retain(|mention| {
            let name = &mention.reference.name;
            !only_in_hints.contains(name) || acting_names.contains(name)
        });
        self.read_spoken_names();
        self.read_callees(&mentions, &acting_names);
        self.read_overrides();

        let decorators = self.outer_decorators();
        mentions.extend(self.mentions(source, &version, &decorators));
        self.read_imports(&mentions);
        self.read_values(mentions);
    }

    fn add(
        &mut self,
        kind: FactKind,
        name: &str,
        hashes: Vec<String>,
        keeping: Keeping,
        reason: String,
    ) {
        self.facts.push(Fact {
            kind,
            name: name.to_owned(),
            hashes,
            keeping,
            reason,
        });
    }

    /// One aspect of where the evidence stands, made of `parts`. With none, nothing is recorded.
    fn add_place<T: AsRef<[u8]>>(&mut self, aspect: &str, parts: &[T], reason: String) {
        let (hashes, keeping) = match parts {
            [] => (Vec::new(), Keeping::Spare),
            _ => (vec![hash(parts)], Keeping::Watched),
        };
        self.add(FactKind::Place, aspect, hashes, keeping, reason);
    }

    /// Such a record lacks the facts that later rules find, so those are no news for it.
    fn is_first_edition(&self) -> bool {
        matches!(self.purpose, Purpose::Compare(record) if record.edition.is_none())
    }

    fn is_recorded(&self, kind: FactKind, name: &str) -> bool {
        matches!(self.purpose, Purpose::Compare(record) if has_fact(record, kind, name))
    }
}
