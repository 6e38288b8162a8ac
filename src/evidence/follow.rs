//! Looks for evidence away from its address: to follow it when it has moved, and to learn whether
//! it has a duplicate.

use std::collections::BTreeSet;

use smol_str::SmolStr;

use super::context::CheckContext;
use super::copy::is_copy;
use super::extract::Evidence;
use super::locate::{locate_first, locate_recorded};
use super::target::SourceTarget;
use super::version::FileVersion;
use super::{Part, Record, Target, edited, namesake};
use crate::base::text::clip;
use crate::base::words::bare_name;
use crate::base::{Digest, RelPath};
use crate::code::Usage;
use crate::model::{Project, Source};

/// How many files are opened in a search for a duplicate, or for evidence that moved.
pub const MAX_CANDIDATES: usize = 60;
/// How many definitions of a file are hashed in a search for one that was renamed.
const MAX_RENAME_CANDIDATES: usize = 2_000;
const MAX_QUOTE_CHARS: usize = 200;

/// Evidence, and where it stands.
pub struct Found<'a> {
    pub source: &'a Source,
    pub part: Part,
    pub evidence: Evidence,
}

/// The result of looking for recorded evidence. The strings are reasons, for the reader.
pub enum Lookup<'a> {
    Same(Found<'a>),
    /// Its own text differs.
    Edited(Found<'a>, String),
    /// It differs in another way, as by its name or its users.
    Changed(Found<'a>, String),
    Missing(String),
    /// Lines that have changed, and whose numbers may now be those of others.
    Displaced(String),
    /// It is gone, and another definition has its name, or a quote has other values.
    Namesake(Target, String),
}

/// A place that may hold the evidence.
struct Candidate<'a> {
    source: &'a Source,
    part: Part,
}

impl<'a> CheckContext<'a> {
    /// Looks for evidence that is no longer at its address.
    pub fn follow(&mut self, target: SourceTarget, record: &Record) -> Lookup<'a> {
        let SourceTarget { path, part, quote } = target;
        if let Part::Uses(symbol) = part {
            return self.find_uses(target, symbol, record);
        }
        let source = self.project.source_spelled(path);
        let gone = match (source, part) {
            (None, _) => match self.project.left_out.get(path) {
                Some(left_out) => format!("{path} is no longer read ({})", left_out.reason()),
                None if self.project.texts.is_present(path) => {
                    format!("{path} is no longer read (`wikic doctor` says why)")
                }
                None => format!("{path} is gone"),
            },
            (Some(source), Part::Symbol(symbol) | Part::Example(symbol))
                if !defines(source, symbol) =>
            {
                format!("{symbol} is gone from {path}")
            }
            (Some(source), Part::Key(key)) if quote.is_none() => {
                let version = self.version(source);
                return Lookup::Missing(match version.as_ref().and_then(|it| it.keys()) {
                    Some(Err(_)) => format!("{path} no longer parses"),
                    _ => format!("{key} is gone from {path}"),
                });
            }
            // Lines and quotes are followed to another file only with their file or their symbol.
            (Some(_), Part::Lines(lines)) if quote.is_none() => {
                return Lookup::Missing(format!("what stood on lines {lines} of {path} is gone"));
            }
            (Some(source), _) => {
                let Some(new) = self.revalued_quote(source, target, record) else {
                    return Lookup::Missing(format!("the quoted words are gone from {path}"));
                };
                let reason = format!(
                    "the quoted words are gone from {path}, which has `{}`",
                    clip(&new, MAX_QUOTE_CHARS)
                );
                let quote = Some(new.as_str());
                return Lookup::Namesake(SourceTarget { path, part, quote }.to_target(), reason);
            }
        };

        let project = self.project;
        let (copies, mut matches): (Vec<Found>, Vec<Found>) = self
            .find_moved(source, target, record)
            .into_iter()
            .partition(|found| is_copy(project, target, &found.source.path, record));
        if matches.len() > 1 {
            return Lookup::Missing(format!("{gone}, and could be any of several places"));
        }
        let Some(found) = matches.pop() else {
            if let Some(copy) = copies.first() {
                return Lookup::Missing(format!(
                    "{gone}, and {} has only a copy",
                    copy.source.path
                ));
            }
            if !record.had_duplicate
                && let Some(other) = namesake::find(project, target)
            {
                let reason = format!("{gone}, and its namesake is {}", other.address());
                return Lookup::Namesake(other, reason);
            }
            return Lookup::Missing(gone);
        };
        if let (Some(old), Some(new)) = (part.symbol(), found.part.symbol())
            && old != new
        {
            let reason = format!("{old} was renamed to {new}");
            return Lookup::Changed(found, reason);
        }
        Lookup::Same(found)
    }

    /// The quote with other values, if that stands in the surroundings that were recorded.
    fn revalued_quote(
        &mut self,
        source: &'a Source,
        target: SourceTarget,
        record: &Record,
    ) -> Option<String> {
        let version = self.version(source)?;
        let quote = edited::with_new_values(&version, target)?;
        let evidence = locate_first(&version, target.part, Some(&quote))?;
        let (_, differences) = self.compare_facts(source, &evidence, record);
        differences.reasons.is_empty().then_some(quote)
    }

    /// The other places that hold the recorded evidence. `source` is the cited file, if it remains.
    fn find_moved(
        &mut self,
        source: Option<&'a Source>,
        target: SourceTarget,
        record: &Record,
    ) -> Vec<Found<'a>> {
        let mut candidates = self.candidates(target, record.file.as_deref());
        if record.had_duplicate {
            // Only the same file under a new name is known not to be the duplicate.
            candidates.retain(|candidate| {
                source.is_none()
                    && candidate.part == *target.part
                    && record.has_file(candidate.source.digest)
            });
        }
        candidates.truncate(MAX_CANDIDATES);
        let matches = self.search(&candidates, target.quote, record);

        let may_be_renamed = matches!(target.part, Part::Symbol(_))
            && target.quote.is_none()
            && !record.had_duplicate;
        if matches.is_empty()
            && may_be_renamed
            && let Some(source) = source
        {
            return self.search(&symbols_of(source), None, record);
        }
        matches
    }

    /// Whether the same evidence also stands elsewhere.
    pub fn has_duplicate(
        &mut self,
        source: &Source,
        version: &FileVersion,
        target: SourceTarget,
        record: &Record,
    ) -> bool {
        if version.find_recorded_range(record).len() > 1 {
            return true;
        }
        let mut candidates = self.candidates(target, Some(&Record::hash_file(source.digest)));
        if let Part::Symbol(symbol) = target.part
            && target.quote.is_none()
        {
            // Duplicates make the same calls, and outlines tell those without reading any file.
            let own_calls = all_calls(source, symbol);
            // One of several variants, as under `#if`, becomes a duplicate when the others go.
            for candidate in &candidates {
                if candidate.part == *target.part {
                    let variants = calls_of_each_variant(candidate.source, symbol);
                    if variants.len() > 1 && variants.contains(&own_calls) {
                        return true;
                    }
                }
            }
            candidates.retain(|candidate| match &candidate.part {
                Part::Symbol(name) => all_calls(candidate.source, name) == own_calls,
                _ => false,
            });
        }
        if candidates.len() > MAX_CANDIDATES {
            return true;
        }
        for candidate in &candidates {
            if !self.search_in(candidate, target.quote, record).is_empty() {
                return true;
            }
        }
        false
    }

    /// Where else the evidence may stand: in a definition of its name, or in a file with the name or
    /// the bytes of its own.
    fn candidates(&mut self, target: SourceTarget, file_hash: Option<&str>) -> Vec<Candidate<'a>> {
        self.has_searched = true;
        let mut candidates = match target.part.symbol() {
            Some(symbol) => symbols_named_like(self.project, target, symbol),
            None => files_like(self.project, target, file_hash),
        };
        // What stands in a build's output or in another project is a copy, not where the evidence went.
        if self.project.is_own(target.path) {
            candidates.retain(|candidate| candidate.source.role.is_own());
        }
        candidates
    }

    fn search(
        &mut self,
        candidates: &[Candidate<'a>],
        quote: Option<&str>,
        record: &Record,
    ) -> Vec<Found<'a>> {
        // A range of lines that a file holds twice is ambiguous. A repeated quote is not.
        let max_per_candidate = if record.length.is_some() { 2 } else { 1 };
        let mut matches = Vec::new();
        for candidate in candidates {
            let places = self.search_in(candidate, quote, record);
            for evidence in places.into_iter().take(max_per_candidate) {
                matches.push(Found {
                    source: candidate.source,
                    part: candidate.part.clone(),
                    evidence,
                });
            }
        }
        // What is the same token for token goes before what differs harmlessly.
        let is_exact = |found: &Found| found.evidence.hash == record.evidence;
        if matches.iter().any(is_exact) {
            matches.retain(is_exact);
        }
        matches
    }

    fn search_in(
        &mut self,
        candidate: &Candidate,
        quote: Option<&str>,
        record: &Record,
    ) -> Vec<Evidence> {
        match self.version(candidate.source) {
            Some(version) => locate_recorded(&version, &candidate.part, quote, record),
            None => Vec::new(),
        }
    }
}

/// The other definitions with the bare name of `symbol`. Those with its qualified name come first,
/// and of these, those in a file of the same name.
fn symbols_named_like<'a>(
    project: &'a Project,
    target: SourceTarget,
    symbol: &str,
) -> Vec<Candidate<'a>> {
    let cited_path = target.path;
    let resolver = project.resolver();
    let mut symbols: Vec<(&RelPath, &str)> = Vec::new();
    for &place in resolver.named(bare_name(symbol)) {
        let (path, definition) = resolver.at(place);
        if path != cited_path || definition.qualified != symbol {
            symbols.push((path, &definition.qualified));
        }
    }
    symbols.sort_by_key(|&(path, qualified)| {
        let is_in_other_file = path.name() != cited_path.name();
        (qualified != symbol, is_in_other_file, path, qualified)
    });
    symbols.dedup();

    let mut candidates = Vec::new();
    for (path, qualified) in symbols {
        if let Some(source) = project.source(path.as_str()) {
            let part = target.part.with_symbol(qualified.to_owned());
            candidates.push(Candidate { source, part });
        }
    }
    candidates
}

/// The other files with the name of the target's file, or with the bytes of `file_hash`.
fn files_like<'a>(
    project: &'a Project,
    target: SourceTarget,
    file_hash: Option<&str>,
) -> Vec<Candidate<'a>> {
    // Hashes are compared as numbers, to spare formatting the digest of every source.
    let wanted_prefix = file_hash.and_then(|hash| u32::from_str_radix(hash, 16).ok());
    let mut candidates = Vec::new();
    for source in project.sources.values() {
        let is_like = source.path.name() == target.path.name()
            || wanted_prefix == Some(first_three_bytes(source.digest));
        if is_like && source.path != *target.path {
            let part = target.part.clone();
            candidates.push(Candidate { source, part });
        }
    }
    candidates
}

fn first_three_bytes(Digest([first, second, third, ..]): Digest) -> u32 {
    u32::from_be_bytes([0, first, second, third])
}

fn symbols_of(source: &Source) -> Vec<Candidate<'_>> {
    let Some(outline) = source.outline() else {
        return Vec::new();
    };
    let definitions = outline.definitions.iter().take(MAX_RENAME_CANDIDATES);
    let names: BTreeSet<&str> = definitions
        .map(|definition| definition.qualified.as_str())
        .collect();
    names
        .into_iter()
        .map(|name| Candidate {
            source,
            part: Part::Symbol(name.to_owned()),
        })
        .collect()
}

pub(super) fn defines(source: &Source, symbol: &str) -> bool {
    let Some(outline) = source.outline() else {
        return false;
    };
    let mut definitions = outline.definitions.iter();
    definitions.any(|definition| definition.qualified == symbol)
}

/// For each function named `symbol` in the file, the names that it calls.
fn calls_of_each_variant(source: &Source, symbol: &str) -> Vec<BTreeSet<SmolStr>> {
    let Some(outline) = source.outline() else {
        return Vec::new();
    };
    let mut variants = Vec::new();
    for function in &outline.definitions {
        if function.qualified == symbol && function.kind.is_callable() {
            let references = outline.references_in(function.lines).iter();
            let calls = references.filter(|reference| reference.usage == Usage::Call);
            variants.push(calls.map(|call| call.name.clone()).collect());
        }
    }
    variants
}

fn all_calls(source: &Source, symbol: &str) -> BTreeSet<SmolStr> {
    let variants = calls_of_each_variant(source, symbol);
    variants.into_iter().flatten().collect()
}
