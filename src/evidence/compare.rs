//! Compares a record with the working tree.

use std::collections::BTreeSet;

use super::checker::Look;
use super::cite::{hash_hints, hash_name};
use super::extract::{Evidence, Version};
use super::follow::Found;
use super::locate::{locate, matching};
use super::{Check, Citation, Part, Record, Status, Target};
use crate::base::text::list;
use crate::base::{Digest, RelPath};
use crate::code::Quirk;
use crate::model::{LeftOut, Source};

const REWORDED: &str = "the statement was edited after it was cited";
const UNSEEN: &str = "it was rewritten without the change in view";
const UNRECORDED: &str = "it has no record";

/// A place in a source, as a target names it.
#[derive(Clone, Copy)]
struct Address<'t> {
    path: &'t RelPath,
    part: &'t Part,
    quote: Option<&'t str>,
}

/// What became of one citation.
struct Verdict<'a> {
    status: Status,
    reason: Option<String>,
    found: Option<Found<'a>>,
    is_confirmable: bool,
    changed_parts: Vec<String>,
}

impl<'a> Verdict<'a> {
    fn new(status: Status, reason: Option<String>) -> Self {
        Self {
            status,
            reason,
            found: None,
            is_confirmable: false,
            changed_parts: Vec::new(),
        }
    }

    fn because(status: Status, reason: impl Into<String>) -> Self {
        Self::new(status, Some(reason.into()))
    }

    fn confirmable(self) -> Self {
        Self {
            is_confirmable: self.status != Status::Fresh,
            ..self
        }
    }

    fn at(self, found: Found<'a>) -> Self {
        Self {
            found: Some(found),
            ..self.confirmable()
        }
    }
}

impl<'a> Look<'a> {
    pub fn compare(&mut self, label: &str, citation: Citation, words: &str) -> Check {
        let record = citation.record.as_ref();
        let is_reworded = record.is_some_and(|it| it.words != Record::hash_words(words));
        let mut quoted = None;
        let mut verdict = match &citation.target {
            Target::Source { path, part, quote } => {
                quoted = quote.as_deref();
                self.compare_source(
                    Address {
                        path,
                        part,
                        quote: quoted,
                    },
                    &citation,
                )
            }
            _ if record.is_some_and(|it| it.is_unseen) => {
                Verdict::because(Status::Changed, UNSEEN).confirmable()
            }
            Target::Commit(commit) => self.compare_commit(commit, record),
            _ => Verdict::new(Status::Unchecked, None),
        };
        if verdict.status == Status::Fresh && is_reworded {
            verdict = Verdict {
                status: Status::Unchecked,
                reason: Some(REWORDED.into()),
                ..verdict
            }
            .confirmable();
        }
        let Verdict {
            status,
            reason,
            found,
            is_confirmable,
            changed_parts,
        } = verdict;
        let digest = |it: &Found| {
            Digest::of_parts(
                it.evidence
                    .parts
                    .iter()
                    .map(|(_, value)| value)
                    .chain([&it.evidence.hash]),
            )
        };
        Check {
            label: label.to_owned(),
            status,
            reason,
            now: found.as_ref().map(|it| target_now(it, quoted)),
            lines: found.as_ref().map(|it| it.evidence.lines),
            digest: found.as_ref().map(digest).unwrap_or_default(),
            is_confirmable,
            changed_parts,
            citation,
        }
    }

    fn compare_commit(&mut self, commit: &str, record: Option<&Record>) -> Verdict<'a> {
        self.is_fleeting = true;
        match (self.project.history.commit(commit), record) {
            (None, _) => Verdict::because(Status::Unchecked, "this clone lacks the commit"),
            (_, None) => Verdict::because(Status::Unchecked, UNRECORDED).confirmable(),
            _ => Verdict::new(Status::Fresh, None),
        }
    }

    fn compare_source(&mut self, address: Address, citation: &Citation) -> Verdict<'a> {
        let (project, path) = (self.project, address.path);
        let source = project.source(path.as_str());
        if source.is_none() {
            self.is_fleeting = true;
            if project.left_out.get(path) == Some(&LeftOut::Unread) {
                return Verdict::because(Status::Unchecked, format!("{path} is not read yet"));
            } else if project.history.is_not_checked_out(path) {
                return Verdict::because(Status::Unchecked, format!("{path} is not checked out"));
            }
        }
        let version = source.and_then(|it| self.version(it));
        if source.is_some() && version.is_none() {
            return Verdict::because(Status::Changed, format!("{path} is being edited"));
        }
        let here = source.zip(version.as_deref());
        let Some(record) = citation.record.as_ref().filter(|it| it.has_evidence()) else {
            return unrecorded(here, address);
        };
        let name = citation
            .target
            .symbol()
            .map_or_else(|| citation.target.address(), str::to_owned);
        let (mut found, reason) = match self.find(here, address, record, &citation.target, &name) {
            Ok(found) => found,
            Err(reason) => return Verdict::because(Status::Missing, reason),
        };
        let is_recorded = |name: &str| {
            record
                .parts
                .iter()
                .any(|(known, _)| *known == hash_name(name))
        };
        self.add_constants(found.source, &mut found.evidence, is_recorded);
        let changed_parts = changed_parts(record, &found);
        let has_new_hints = record
            .hints
            .as_ref()
            .is_some_and(|hints| *hints != hash_hints(&found.evidence));
        let reason = reason
            .or_else(|| {
                (!changed_parts.is_empty()).then(|| format!("{} changed", list(&changed_parts, 3)))
            })
            .or_else(|| has_new_hints.then(|| format!("the type hints of {name} changed")))
            .or_else(|| record.is_unseen.then(|| UNSEEN.into()));
        let status = if reason.is_some() {
            Status::Changed
        } else {
            Status::Fresh
        };
        Verdict {
            changed_parts,
            ..Verdict::new(status, reason).at(found)
        }
    }

    /// The evidence as it is now, with how it differs from the record; or why it is missing.
    fn find(
        &mut self,
        here: Option<(&'a Source, &Version)>,
        Address { path, part, quote }: Address,
        record: &Record,
        target: &Target,
        name: &str,
    ) -> Result<(Found<'a>, Option<String>), String> {
        let Some((source, version)) = here else {
            return self.follow(path, part, quote, record);
        };
        let found = |evidence: Evidence| Found {
            source,
            part: part.clone(),
            evidence,
        };
        // The same bytes are the same document, even where a better converter makes other text of them.
        if *part == Part::Whole && quote.is_none() && record.file == Some(source.digest.short(6)) {
            return Ok((found(version.whole()), None));
        }
        let mut copies = matching(version, part, quote, record);
        let count = copies.len();
        copies.sort_by_key(|it| matches!(part, Part::Lines(lines) if !lines.overlaps(it.lines)));
        let Some(same) = copies.into_iter().next() else {
            let reason = match quote {
                Some(_) => format!("the text around the quote in {} changed", target.address()),
                None => format!("{name} changed"),
            };
            return match locate(version, part, quote).into_iter().next() {
                Some(other) => Ok((found(other), Some(reason))),
                None => self.follow(path, part, quote, record),
            };
        };
        // Of several copies in its file, only one that still stands at the cited lines can be the cited one.
        match (part, quote) {
            (Part::Lines(lines), None)
                if same.lines != *lines && (record.had_twin || count > 1) =>
            {
                Err(format!("{name} could be any of several places"))
            }
            (Part::Lines(lines), Some(_)) if lines.overlaps(same.lines) => Ok((found(same), None)),
            _ => {
                let recounted = record.copies.filter(|copies| *copies != count);
                let reason = |copies| {
                    format!(
                        "the quote stood in {copies} places of {name}, and now stands in {count}"
                    )
                };
                Ok((found(same), recounted.map(reason)))
            }
        }
    }
}

/// A footnote that was typed by hand can be located, but not compared.
fn unrecorded<'a>(
    here: Option<(&'a Source, &Version)>,
    Address { part, quote, .. }: Address,
) -> Verdict<'a> {
    let found = here.and_then(|(source, version)| {
        let named = if let Part::Symbol(name) = part {
            source.outline().map(|it| it.named(name))
        } else {
            None
        };
        let part = named
            .and_then(|all| Some(Part::Symbol(all.first()?.qualified.to_string())))
            .unwrap_or(part.clone());
        Some(Found {
            source,
            evidence: locate(version, &part, quote).into_iter().next()?,
            part,
        })
    });
    match found {
        Some(found) => Verdict::because(Status::Unchecked, UNRECORDED).at(found),
        None => Verdict::because(
            Status::Unchecked,
            format!("{UNRECORDED}, and its target was not found"),
        ),
    }
}

fn target_now(found: &Found, quote: Option<&str>) -> Target {
    let part = match found.part {
        Part::Lines(cited) if quote.is_some() && cited.overlaps(found.evidence.lines) => {
            Part::Lines(cited)
        }
        Part::Lines(_) => Part::Lines(found.evidence.lines),
        _ => found.part.clone(),
    };
    Target::Source {
        path: found.source.path.clone(),
        part,
        quote: quote.map(str::to_owned),
    }
}

/// The names of the recorded constants and methods that differ.
fn changed_parts(
    record: &Record,
    Found {
        source, evidence, ..
    }: &Found,
) -> Vec<String> {
    // A saved record may hold one that nothing can read, taken for the lifetime `'_`.
    let nameless = source
        .language()
        .filter(|it| it.has(Quirk::NamelessConstants))
        .map(|_| hash_name("_"));
    let mut names = BTreeSet::new();
    for (name_hash, value) in record
        .parts
        .iter()
        .filter(|(name, _)| Some(name) != nameless.as_ref())
    {
        let mut namesakes = evidence
            .parts
            .iter()
            .filter(|(name, _)| hash_name(name) == *name_hash)
            .peekable();
        let name = namesakes
            .peek()
            .map_or("a constant that it read", |(name, _)| name.as_str());
        if !namesakes.any(|(_, now)| now.starts_with(value.as_str())) {
            names.insert(name);
        }
    }
    names.into_iter().map(str::to_owned).collect()
}
