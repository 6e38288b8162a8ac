//! Compares a record with the working tree.

use std::collections::BTreeSet;

use super::context::CheckContext;
use super::extract::Evidence;
use super::facts::{Differences, Facts, Purpose};
use super::follow::{Found, Lookup};
use super::locate::{locate_first, locate_recorded, resolve_part, sort_cited_lines_first};
use super::target::SourceTarget;
use super::version::FileVersion;
use super::{Check, Citation, Part, Record, Status, Target, reconverted};
use crate::base::text::list;
use crate::base::{Digest, RelPath};
use crate::code::{Quirk, names};
use crate::model::{LeftOut, Source};

const REWORDED: &str = "the statement was edited after it was cited";
const UNSEEN: &str = "it was rewritten without the change in view";
const MAX_REASONS: usize = 3;
/// Stands for the name of a constant that the evidence no longer has.
const LOST_CONSTANT: &str = "a constant that it read";
const UNRECORDED: &str = "it has no record";

/// The outcome of comparing one citation.
struct Verdict<'a> {
    status: Status,
    reason: Option<String>,
    is_edited: bool,
    found: Option<Found<'a>>,
    namesake: Option<Target>,
    is_confirmable: bool,
    changed_dependencies: Vec<String>,
    changed_surroundings: Vec<String>,
    facts: Facts,
    notes: Vec<String>,
    changed_functions: Vec<String>,
}

impl<'a> Verdict<'a> {
    fn new(status: Status) -> Self {
        Self {
            status,
            reason: None,
            is_edited: false,
            found: None,
            namesake: None,
            is_confirmable: false,
            changed_dependencies: Vec::new(),
            changed_surroundings: Vec::new(),
            facts: Facts::default(),
            notes: Vec::new(),
            changed_functions: Vec::new(),
        }
    }

    fn because(status: Status, reason: impl Into<String>) -> Self {
        Self {
            reason: Some(reason.into()),
            ..Self::new(status)
        }
    }

    fn confirmable(mut self) -> Self {
        self.is_confirmable = true;
        self
    }

    fn at(mut self, found: Found<'a>) -> Self {
        self.found = Some(found);
        self
    }
}

impl<'a> CheckContext<'a> {
    /// Checks the citation in the footnote `label`, for a statement of these `words`.
    pub fn compare(&mut self, label: &str, citation: Citation, words: &str) -> Check {
        if let Some(check) = self.compare_mounted(label, &citation, words) {
            return check;
        }
        let record = citation.record.as_ref();
        let mut verdict = if let Some(target) = citation.target.as_source() {
            self.compare_source(target, record)
        } else if record.is_some_and(|record| record.is_unseen) {
            Verdict::because(Status::Changed, UNSEEN).confirmable()
        } else if let Target::Commit(commit) = &citation.target {
            self.compare_commit(commit, record)
        } else {
            Verdict::new(Status::Unchecked)
        };

        let is_reworded = record.is_some_and(|record| record.words != Record::hash_words(words));
        if verdict.status == Status::Fresh && is_reworded {
            verdict.status = Status::Unchecked;
            verdict.reason = Some(REWORDED.into());
            verdict.is_confirmable = true;
        }

        let found = verdict.found.as_ref();
        let digest = match (found, &verdict.namesake) {
            (Some(found), _) => digest(&found.evidence, &verdict.facts),
            (None, Some(namesake)) => self.digest_of(namesake).unwrap_or_default(),
            // A writer may be led to any lines of the file, and so must have been shown this version of it.
            (None, None) if verdict.is_edited => {
                let path = citation.target.path();
                let source = path.and_then(|path| self.project.source_spelled(path));
                source.map(|it| it.digest).unwrap_or_default()
            }
            (None, None) => Digest::default(),
        };
        Check {
            label: label.to_owned(),
            status: verdict.status,
            reason: verdict.reason,
            blames_own_text: verdict.is_edited,
            now: found.map(|found| current_target(found, citation.target.quote())),
            lines: found.map(|found| found.evidence.lines),
            namesake: verdict.namesake,
            digest,
            is_confirmable: verdict.is_confirmable,
            changed_parts: verdict.changed_dependencies,
            changed_surroundings: verdict.changed_surroundings,
            notes: verdict.notes,
            changed_functions: verdict.changed_functions,
            citation,
        }
    }

    /// A hash of where `target` is and of what it says, so that no writer confirms a version unseen.
    fn digest_of(&mut self, target: &Target) -> Option<Digest> {
        let SourceTarget { path, part, quote } = target.as_source()?;
        let version = self.version_at(path)?;
        let evidence = locate_first(&version, part, quote)?;
        Some(Digest::of_parts([target.address(), evidence.hash]))
    }

    fn compare_commit(&mut self, commit: &str, record: Option<&Record>) -> Verdict<'a> {
        self.is_cacheable = false;
        if self.project.history.commit(commit).is_none() {
            Verdict::because(Status::Unchecked, "this clone lacks the commit")
        } else if record.is_none() {
            Verdict::because(Status::Unchecked, UNRECORDED).confirmable()
        } else {
            Verdict::new(Status::Fresh)
        }
    }

    fn compare_source(&mut self, target: SourceTarget, record: Option<&Record>) -> Verdict<'a> {
        let path = target.path;
        let record = record.filter(|record| record.has_evidence());
        let Some(source) = self.project.source_spelled(path) else {
            self.is_cacheable = false;
            if let Some(reason) = self.why_unavailable(path) {
                return Verdict::because(Status::Unchecked, reason);
            }
            let Some(record) = record else {
                return unrecorded(None);
            };
            let lookup = self.follow(target, record);
            return self.judge(lookup, target, record);
        };
        let Some(version) = self.version(source) else {
            return Verdict::because(Status::Changed, format!("{path} is being edited"));
        };
        let Some(record) = record else {
            return unrecorded(find_unrecorded(source, &version, target));
        };
        if let Part::Uses(symbol) = target.part {
            let lookup = self.find_uses(target, symbol, record);
            return self.judge(lookup, target, record);
        }
        let lookup = match self.find_in_cited_file(source, &version, target, record) {
            Some(same @ Lookup::Same(_)) => same,
            _ if reconverted::applies(source, record) => {
                let Some(found) = reconverted::find(source, &version, target) else {
                    return Verdict::because(Status::Unchecked, reconverted::NOT_FOUND);
                };
                Lookup::Same(found)
            }
            Some(lookup) => lookup,
            None => self.follow(target, record),
        };
        self.judge(lookup, target, record)
    }

    /// Why a file that is not among the sources may exist all the same.
    fn why_unavailable(&self, path: &RelPath) -> Option<String> {
        if self.project.left_out.get(path) == Some(&LeftOut::Unread) {
            Some(format!("{path} is not read yet"))
        } else if self
            .project
            .left_out
            .get(path)
            .is_some_and(LeftOut::is_lfs_pointer)
        {
            Some(format!("{path} is a Git LFS pointer in this clone"))
        } else if self.project.history.is_not_checked_out(path) {
            Some(format!("{path} is not checked out"))
        } else {
            None
        }
    }

    /// Compares what the evidence's own hash leaves out: its dependencies, its type hints and its facts.
    fn judge(&mut self, lookup: Lookup<'a>, target: SourceTarget, record: &Record) -> Verdict<'a> {
        let is_edited = matches!(lookup, Lookup::Edited(..));
        let (mut found, own_change) = match lookup {
            Lookup::Same(found) => (found, None),
            Lookup::Edited(found, reason) | Lookup::Changed(found, reason) => (found, Some(reason)),
            Lookup::Missing(reason) => return Verdict::because(Status::Missing, reason),
            Lookup::Displaced(reason) => {
                return Verdict {
                    is_edited: true,
                    ..Verdict::because(Status::Changed, reason)
                };
            }
            Lookup::Namesake(namesake, reason) => {
                return Verdict {
                    namesake: Some(namesake),
                    ..Verdict::because(Status::Missing, reason)
                };
            }
        };
        self.add_recorded_constants(found.source, &mut found.evidence, record);
        let version = self.version(found.source);
        let mut changed_dependencies =
            changed_dependencies(record, found.source, &found.evidence, version.as_deref());
        let (facts, differences) = self.compare_facts(found.source, &found.evidence, record);

        let reason = if let Some(reason) = own_change {
            reason
        } else if !changed_dependencies.is_empty() {
            format!("{} changed", list(&changed_dependencies, 3))
        } else if !differences.reasons.is_empty() {
            differences.reasons[..differences.reasons.len().min(MAX_REASONS)].join("; ")
        } else if record.hints_differ(version.as_deref(), &found.evidence) {
            format!("the type hints of {} changed", target.name())
        } else if record.is_unseen {
            UNSEEN.into()
        } else {
            let mut verdict = Verdict::new(Status::Fresh).at(found);
            verdict.notes = differences.notes.into_iter().take(MAX_REASONS).collect();
            verdict.changed_functions = differences.functions;
            verdict.facts = facts;
            return verdict;
        };
        for name in differences.values {
            if !changed_dependencies.contains(&name) {
                changed_dependencies.push(name);
            }
        }
        let mut verdict = Verdict::because(Status::Changed, reason);
        verdict.is_edited = is_edited;
        verdict.changed_dependencies = changed_dependencies;
        verdict.changed_surroundings = differences.surroundings;
        verdict.facts = facts;
        verdict.confirmable().at(found)
    }

    pub(super) fn compare_facts(
        &mut self,
        source: &'a Source,
        evidence: &Evidence,
        record: &Record,
    ) -> (Facts, Differences) {
        // Whatever a better converter makes of a document's headings, it has not changed.
        let is_same_document = source.document().is_some() && record.has_file(source.digest);
        if record.plain.is_none() || is_same_document {
            return Default::default();
        }
        let facts = self.facts(source, evidence, Purpose::Compare(record));
        let differences = facts.differences(record);
        (facts, differences)
    }

    /// Looks for the evidence in the cited file. `None` if the target names nothing there any more.
    fn find_in_cited_file(
        &mut self,
        source: &'a Source,
        version: &FileVersion,
        target: SourceTarget,
        record: &Record,
    ) -> Option<Lookup<'a>> {
        let SourceTarget { path, part, quote } = target;
        let found = |evidence: Evidence| Found {
            source,
            part: part.clone(),
            evidence,
        };
        // The same bytes are the same document, even if a better converter makes other text of them.
        if *part == Part::Whole && quote.is_none() && record.has_file(source.digest) {
            return Some(Lookup::Same(found(version.file_evidence())));
        }

        let mut copies = locate_recorded(version, part, quote, record);
        if copies.len() > 1 && quote.is_some() {
            // A copy that was added elsewhere must not be taken for the one that still stands where it did.
            copies.sort_by_cached_key(|copy| {
                let (_, differences) = self.compare_facts(source, copy, record);
                differences.reasons.len()
            });
        }
        sort_cited_lines_first(&mut copies, part);
        let copy_count = copies.len();
        let Some(same) = copies.into_iter().next() else {
            let different = locate_first(version, part, quote)?;
            // Only what stands around them can tell that these are still the cited lines.
            if record.length.is_some() && different.neighbours != record.neighbours {
                let reason = format!("{} changed, and may have moved", target.name());
                return Some(Lookup::Displaced(reason));
            }
            let reason = match quote {
                Some(_) => format!(
                    "the text around the quote in {} changed",
                    part.address_in(path)
                ),
                None => format!("{} changed", target.name()),
            };
            return Some(Lookup::Edited(found(different), reason));
        };

        // Of several copies, only one that still stands on the cited lines is known to be the cited one.
        if let Part::Lines(cited) = part {
            if quote.is_some() && cited.overlaps(same.lines) {
                return Some(Lookup::Same(found(same)));
            }
            if quote.is_none() && same.lines != *cited && (record.had_duplicate || copy_count > 1) {
                let reason = format!("{} could be any of several places", target.name());
                return Some(Lookup::Missing(reason));
            }
        }
        if let Some(recorded_count) = record.copies
            && recorded_count != copy_count
        {
            let reason = format!(
                "the quote stood in {recorded_count} places of {}, and now stands in {copy_count}",
                target.name()
            );
            return Some(Lookup::Changed(found(same), reason));
        }
        Some(Lookup::Same(found(same)))
    }
}

/// The verdict on a footnote that was typed by hand: it can be located, but not compared.
fn unrecorded(found: Option<Found>) -> Verdict {
    let Some(found) = found else {
        let reason = format!("{UNRECORDED}, and its target was not found");
        return Verdict::because(Status::Unchecked, reason);
    };
    let verdict = Verdict::because(Status::Unchecked, UNRECORDED);
    verdict.confirmable().at(found)
}

/// Locates a target that was typed by hand, perhaps with a symbol's bare name.
fn find_unrecorded<'a>(
    source: &'a Source,
    version: &FileVersion,
    target: SourceTarget,
) -> Option<Found<'a>> {
    let mut part = target.part.clone();
    if let Part::Symbol(name) = target.part
        && let Some(outline) = source.outline()
        && let Some(definition) = outline.named(name).first()
    {
        part = Part::Symbol(definition.qualified.to_string());
    } else if let Ok(resolved) = resolve_part(version, target.path, target.part) {
        part = resolved;
    }
    let evidence = locate_first(version, &part, target.quote)?;
    Some(Found {
        source,
        part,
        evidence,
    })
}

/// The target that names the evidence where it stands now.
fn current_target(found: &Found, quote: Option<&str>) -> Target {
    let mut part = found.part.clone();
    if let Part::Lines(cited) = &mut part {
        // The lines of a quote only pick one of its places, so they stay while they still do.
        let still_holds_quote = quote.is_some() && cited.overlaps(found.evidence.lines);
        if !still_holds_quote {
            *cited = found.evidence.lines;
        }
    }
    Target::Source {
        path: found.source.path.clone(),
        part,
        quote: quote.map(str::to_owned),
    }
}

fn digest(evidence: &Evidence, facts: &Facts) -> Digest {
    let dependencies = evidence.dependencies.iter();
    let mut hashes: Vec<&String> = dependencies.map(|dependency| &dependency.hash).collect();
    hashes.push(&evidence.hash);
    hashes.extend(facts.hashes());
    Digest::of_parts(hashes)
}

/// The names of the recorded constants and methods that differ, or are gone.
fn changed_dependencies(
    record: &Record,
    source: &Source,
    evidence: &Evidence,
    version: Option<&FileVersion>,
) -> Vec<String> {
    if record.has_dependencies_of(evidence) {
        return Vec::new();
    }
    // Older records may list Rust's `const _`, because the lifetime `'_` was taken for a use of it.
    let ignores_underscore = source
        .language()
        .is_some_and(|language| language.has(Quirk::NamelessConstants));
    let current = &evidence.dependencies;
    // A record has only hashes of names. One that is no longer a constant may still stand in the code.
    let code = version.and_then(|it| it.text.get(it.span_of_lines(evidence.lines)));
    let mut changed = BTreeSet::new();
    for recorded in &record.dependencies {
        let is_unchanged = current
            .iter()
            .any(|dependency| recorded.matches(dependency));
        if is_unchanged || (ignores_underscore && recorded.has_name("_")) {
            continue;
        }
        let name = current
            .iter()
            .map(|dependency| dependency.name.as_str())
            .chain(names(code.unwrap_or_default()))
            .find(|name| recorded.has_name(name));
        changed.insert(name.unwrap_or(LOST_CONSTANT));
    }
    changed.into_iter().map(str::to_owned).collect()
}
