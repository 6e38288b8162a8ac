//! Compares a record with the working tree, and follows evidence that moved.

use std::collections::BTreeSet;

use super::checker::Look;
use super::cite::{MOST_CANDIDATES, hash_hints, hash_name, locate, matching};
use super::extract::Evidence;
use super::{Check, Citation, Part, Record, Status, Target};
use crate::base::text::list;
use crate::base::{Digest, RelPath};
use crate::model::Source;

/// Evidence, and where it stands.
struct Found<'a> {
    source: &'a Source,
    part: Part,
    evidence: Evidence,
}

impl<'a> Look<'a> {
    pub(super) fn compare(&mut self, label: &str, citation: Citation, words: &str) -> Check {
        let blank = Check {
            label: label.to_owned(),
            citation: citation.clone(),
            status: Status::Unchecked,
            reason: None,
            now: None,
            lines: None,
            digest: Digest::default(),
            is_confirmable: false,
        };
        let ending = |status, reason: String| Check { status, reason: Some(reason), ..blank.clone() };
        let is_reworded = citation.record.as_ref().is_some_and(|it| it.words != Record::hash_words(words));
        const REWORDED: &str = "the statement was edited after it was cited";
        const UNSEEN: &str = "it was rewritten without the change in view";
        let (path, part, quote) = match &citation.target {
            Target::Source { path, part, quote } => (path, part, quote.as_deref()),
            _ if citation.record.as_ref().is_some_and(|it| it.is_unseen) => {
                return Check { is_confirmable: true, ..ending(Status::Changed, UNSEEN.into()) };
            }
            Target::Commit(commit) => {
                self.is_fleeting = true;
                return match self.project.history.commit(commit) {
                    None => ending(Status::Unchecked, "this clone lacks the commit".into()),
                    Some(_) if is_reworded => {
                        Check { is_confirmable: true, ..ending(Status::Unchecked, REWORDED.into()) }
                    }
                    Some(_) if citation.record.is_none() => {
                        Check { is_confirmable: true, ..ending(Status::Unchecked, "it has no record".into()) }
                    }
                    Some(_) => Check { status: Status::Fresh, ..blank },
                };
            }
            _ => return blank,
        };
        let project = self.project;
        let source = project.source(path.as_str());
        if source.is_none() {
            self.is_fleeting = true;
            if project.history.is_not_checked_out(path) {
                return ending(Status::Unchecked, format!("{path} is not checked out"));
            }
        }
        let version = source.and_then(|it| self.version(it));
        if source.is_some() && version.is_none() {
            return ending(Status::Changed, format!("{path} is being edited"));
        }
        let here = source.zip(version.as_ref());
        let placed = |found: &Found, status, reason: Option<String>| {
            let Evidence { hash, parts, lines, .. } = &found.evidence;
            let part = match found.part {
                Part::Lines(cited) if quote.is_some() => {
                    Part::Lines(if cited.overlaps(*lines) { cited } else { *lines })
                }
                Part::Lines(_) => Part::Lines(*lines),
                _ => found.part.clone(),
            };
            let now = Some(Target::Source { path: found.source.path.clone(), part, quote: quote.map(str::to_owned) });
            let digest = Digest::of_parts(parts.iter().map(|(_, value)| value).chain([hash]));
            Check {
                status,
                reason,
                now,
                lines: Some(*lines),
                digest,
                is_confirmable: status != Status::Fresh,
                ..blank.clone()
            }
        };
        let at_address = |part: &Part| {
            here.and_then(|(source, version)| {
                Some(Found { source, part: part.clone(), evidence: locate(version, part, quote).into_iter().next()? })
            })
        };
        let Some(record) = citation.record.as_ref().filter(|it| it.has_evidence()) else {
            let exact = citation
                .target
                .symbol()
                .and_then(|name| Some(Part::Symbol(source?.outline()?.named(name).first()?.qualified.to_string())));
            let found = at_address(exact.as_ref().unwrap_or(part));
            return found.map_or_else(
                || ending(Status::Unchecked, "it has no record, and its target was not found".into()),
                |it| placed(&it, Status::Unchecked, Some("it has no record".into())),
            );
        };

        let same_here = here
            .map(|(_, version)| matching(version, part, quote, &record.evidence, record.length))
            .unwrap_or_default();
        let is_at_address =
            |it: &Evidence| !matches!(part, Part::Lines(lines) if quote.is_none() && it.lines != *lines);
        // Of several copies in its file, only one that still stands at the cited lines can be the cited one.
        let is_ambiguous =
            same_here.first().is_some_and(|it| !is_at_address(it) && (record.had_twin || same_here.len() > 1));
        let same_here = source.zip(same_here.into_iter().next()).map(|(source, evidence)| Found {
            source,
            part: part.clone(),
            evidence,
        });
        let name = citation.target.symbol().map_or_else(|| citation.target.address(), str::to_owned);
        let (mut found, mut reason) = match (same_here, at_address(part)) {
            (Some(_), _) if is_ambiguous => {
                return ending(Status::Missing, format!("{name} could be any of several places"));
            }
            (Some(same), _) => (same, None),
            (None, Some(other)) if quote.is_some() => {
                (other, Some(format!("the text around the quote in {} changed", citation.target.address())))
            }
            (None, Some(other)) => (other, Some(format!("{name} changed"))),
            (None, None) => match self.follow(path, part, quote, record) {
                Ok(followed) => followed,
                Err(reason) => return ending(Status::Missing, reason),
            },
        };
        let is_recorded = |name: &str| record.parts.iter().any(|(known, _)| *known == hash_name(name));
        self.add_constants(found.source, &mut found.evidence, is_recorded);
        reason = reason.or_else(|| changed_parts(record, &found.evidence));
        if record.hints.as_ref().is_some_and(|hints| *hints != hash_hints(&found.evidence)) {
            reason = reason.or(Some(format!("the type hints of {name} changed")));
        }
        match reason.or(record.is_unseen.then(|| UNSEEN.into())) {
            Some(reason) => placed(&found, Status::Changed, Some(reason)),
            None if is_reworded => placed(&found, Status::Unchecked, Some(REWORDED.into())),
            None => placed(&found, Status::Fresh, None),
        }
    }

    /// Other places that evidence may have gone to: definitions of its name, or files of its name or bytes.
    pub(super) fn candidates(
        &mut self,
        path: &RelPath,
        part: &Part,
        file_hash: Option<&str>,
    ) -> Vec<(&'a Source, Part)> {
        self.has_searched = true;
        let project = self.project;
        let Part::Symbol(symbol) = part else {
            let is_like = |it: &Source| {
                it.path.name() == path.name()
                    || file_hash.is_some_and(|hash| {
                        u32::from_str_radix(hash, 16)
                            == Ok(u32::from_be_bytes([0, it.digest.0[0], it.digest.0[1], it.digest.0[2]]))
                    })
            };
            return project
                .sources
                .values()
                .filter(|it| it.path != *path && is_like(it))
                .map(|it| (&**it, part.clone()))
                .collect();
        };
        let places = project
            .resolver()
            .named(symbol.rsplit('.').next().unwrap_or(symbol))
            .iter()
            .map(|&place| project.resolver().at(place));
        let mut names: Vec<(&RelPath, &str)> = places
            .map(|(path, it)| (path, it.qualified.as_str()))
            .filter(|it| *it != (path, symbol))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        names.sort_by_key(|(_, name)| name != symbol);
        names
            .into_iter()
            .filter_map(|(path, name)| Some((project.source(path.as_str())?, Part::Symbol(name.to_owned()))))
            .collect()
    }

    /// Evidence that is not at its address, with what changed about it; or why it is missing.
    fn follow(
        &mut self,
        path: &RelPath,
        part: &Part,
        quote: Option<&str>,
        record: &Record,
    ) -> Result<(Found<'a>, Option<String>), String> {
        let source = self.project.source(path.as_str());
        let defines = |source: &Source, symbol: &str| {
            source.outline().is_some_and(|it| it.definitions.iter().any(|it| it.qualified == symbol))
        };
        let gone = match (source, part) {
            (None, _) => self
                .project
                .left_out
                .get(path)
                .map_or(format!("{path} is gone"), |it| format!("{path} is no longer read ({})", it.reason())),
            (Some(source), Part::Symbol(symbol)) if !defines(source, symbol) => format!("{symbol} is gone from {path}"),
            (Some(_), Part::Lines(lines)) if quote.is_none() => {
                return Err(format!("what stood on lines {lines} of {path} is gone"));
            }
            _ => return Err(format!("the quoted words are gone from {path}")),
        };
        let mut candidates = self.candidates(path, part, record.file.as_deref());
        if record.had_twin {
            // Only the very file, under a new name, is known not to be the twin's.
            candidates
                .retain(|(other, own)| source.is_none() && own == part && record.file == Some(other.digest.short(6)));
        }
        let mut same = self.holding(candidates.iter().take(MOST_CANDIDATES).cloned(), quote, record);
        if let (true, Some(outline), Part::Symbol(_), None) =
            (same.is_empty() && !record.had_twin, source.and_then(Source::outline), part, quote)
        {
            let names: BTreeSet<&str> =
                outline.definitions.iter().map(|it| it.qualified.as_str()).take(2_000).collect();
            same = self.holding(
                source
                    .into_iter()
                    .flat_map(|source| names.iter().map(move |name| (source, Part::Symbol((*name).to_owned())))),
                None,
                record,
            );
        }
        if same.len() > 1 {
            return Err(format!("{gone}, and could be any of several places"));
        }
        let found = same.pop().ok_or(gone)?;
        let renaming = match (part, &found.part) {
            (Part::Symbol(old), Part::Symbol(new)) if old != new => Some(format!("{old} was renamed to {new}")),
            _ => None,
        };
        Ok((found, renaming))
    }

    fn holding(
        &mut self,
        places: impl Iterator<Item = (&'a Source, Part)>,
        quote: Option<&str>,
        record: &Record,
    ) -> Vec<Found<'a>> {
        let held = |(source, part): (&'a Source, Part)| {
            let found = self
                .version(source)
                .map(|it| matching(&it, &part, quote, &record.evidence, record.length))
                .unwrap_or_default();
            found.into_iter().take(if record.length.is_some() { 2 } else { 1 }).map(move |evidence| Found {
                source,
                part: part.clone(),
                evidence,
            })
        };
        places.flat_map(held).collect()
    }
}

fn changed_parts(record: &Record, evidence: &Evidence) -> Option<String> {
    let mut names = BTreeSet::new();
    for (name_hash, value) in &record.parts {
        let mut namesakes = evidence.parts.iter().filter(|(name, _)| hash_name(name) == *name_hash).peekable();
        let name = namesakes.peek().map_or("a constant that it read", |(name, _)| name.as_str());
        if !namesakes.any(|(_, now)| now.starts_with(value.as_str())) {
            names.insert(name);
        }
    }
    (!names.is_empty()).then(|| format!("{} changed", list(names, 3)))
}
