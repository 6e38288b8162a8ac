//! Looks for evidence away from its address: to follow it when it has moved, and to learn whether it has a twin.

use std::collections::BTreeSet;

use smol_str::SmolStr;

use super::checker::Look;
use super::extract::{Evidence, Version};
use super::locate::matching;
use super::{Part, Record};
use crate::base::RelPath;
use crate::code::Usage;
use crate::model::Source;

/// How many files are opened in a search for a twin or for evidence that moved.
pub const MOST_CANDIDATES: usize = 60;

/// Evidence, and where it stands.
pub struct Found<'a> {
    pub source: &'a Source,
    pub part: Part,
    pub evidence: Evidence,
}

impl<'a> Look<'a> {
    /// Whether the same evidence stands elsewhere too, so that finding it there later proves no move.
    pub fn has_twin(
        &mut self,
        source: &Source,
        version: &Version,
        part: &Part,
        record: &Record,
        quote: Option<&str>,
    ) -> bool {
        if record.length.is_some_and(|length| {
            version
                .runs(&record.evidence, length, record.neighbours.as_ref())
                .len()
                > 1
        }) {
            return true;
        }
        let mut others = self.candidates(&source.path, part, Some(&source.digest.short(6)));
        if let (Part::Symbol(symbol), None) = (part, quote) {
            let together =
                |each: Vec<BTreeSet<SmolStr>>| each.into_iter().flatten().collect::<BTreeSet<_>>();
            let own = together(calls(source, symbol));
            // One of several variants, as under `#if`, would be a twin once the others are deleted.
            let may_become_one =
                |each: Vec<BTreeSet<SmolStr>>| each.len() > 1 && each.contains(&own);
            if others
                .iter()
                .any(|(holder, other)| other == part && may_become_one(calls(holder, symbol)))
            {
                return true;
            }
            others
                .retain(|(holder, other)| matches!(other, Part::Symbol(name) if together(calls(holder, name)) == own));
        }
        let is_twin = |(holder, part): (&Source, Part)| {
            self.version(holder)
                .is_some_and(|it| !matching(&it, &part, quote, record).is_empty())
        };
        others.len() > MOST_CANDIDATES || others.into_iter().any(is_twin)
    }

    /// Other places that evidence may have gone to: definitions of its name, or files of its name or bytes.
    fn candidates(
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
                            == Ok(u32::from_be_bytes([
                                0,
                                it.digest.0[0],
                                it.digest.0[1],
                                it.digest.0[2],
                            ]))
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
            .filter_map(|(path, name)| {
                Some((
                    project.source(path.as_str())?,
                    Part::Symbol(name.to_owned()),
                ))
            })
            .collect()
    }

    /// Evidence that is not at its address, with what changed about it; or why it is missing.
    pub fn follow(
        &mut self,
        path: &RelPath,
        part: &Part,
        quote: Option<&str>,
        record: &Record,
    ) -> Result<(Found<'a>, Option<String>), String> {
        let source = self.project.source(path.as_str());
        let defines = |source: &Source, symbol: &str| {
            source
                .outline()
                .is_some_and(|it| it.definitions.iter().any(|it| it.qualified == symbol))
        };
        let gone = match (source, part) {
            (None, _) => self
                .project
                .left_out
                .get(path)
                .map_or(format!("{path} is gone"), |it| {
                    format!("{path} is no longer read ({})", it.reason())
                }),
            (Some(source), Part::Symbol(symbol)) if !defines(source, symbol) => {
                format!("{symbol} is gone from {path}")
            }
            (Some(_), Part::Lines(lines)) if quote.is_none() => {
                return Err(format!("what stood on lines {lines} of {path} is gone"));
            }
            _ => return Err(format!("the quoted words are gone from {path}")),
        };
        let mut candidates = self.candidates(path, part, record.file.as_deref());
        if record.had_twin {
            // Only the very file, under a new name, is known not to be the twin's.
            candidates.retain(|(other, own)| {
                source.is_none() && own == part && record.file == Some(other.digest.short(6))
            });
        }
        let mut same = self.holding(
            candidates.iter().take(MOST_CANDIDATES).cloned(),
            quote,
            record,
        );
        if let (true, Some(outline), Part::Symbol(_), None) = (
            same.is_empty() && !record.had_twin,
            source.and_then(Source::outline),
            part,
            quote,
        ) {
            let names: BTreeSet<&str> = outline
                .definitions
                .iter()
                .map(|it| it.qualified.as_str())
                .take(2_000)
                .collect();
            same = self.holding(
                source.into_iter().flat_map(|source| {
                    names
                        .iter()
                        .map(move |name| (source, Part::Symbol((*name).to_owned())))
                }),
                None,
                record,
            );
        }
        if same.len() > 1 {
            return Err(format!("{gone}, and could be any of several places"));
        }
        let found = same.pop().ok_or(gone)?;
        let renaming = match (part, &found.part) {
            (Part::Symbol(old), Part::Symbol(new)) if old != new => {
                Some(format!("{old} was renamed to {new}"))
            }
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
                .map(|it| matching(&it, &part, quote, record))
                .unwrap_or_default();
            found
                .into_iter()
                .take(if record.length.is_some() { 2 } else { 1 })
                .map(move |evidence| Found {
                    source,
                    part: part.clone(),
                    evidence,
                })
        };
        places.flat_map(held).collect()
    }
}

/// What each function of that name calls. Twins agree in this, which is known without reading them.
fn calls(holder: &Source, symbol: &str) -> Vec<BTreeSet<SmolStr>> {
    let Some(outline) = holder.outline() else {
        return Vec::new();
    };
    let own = outline
        .definitions
        .iter()
        .filter(|it| it.qualified == symbol && it.kind.is_callable());
    let called = |lines| {
        outline
            .references_in(lines)
            .iter()
            .filter(|it| it.usage == Usage::Call)
    };
    own.map(|it| called(it.lines).map(|it| it.name.clone()).collect())
        .collect()
}
