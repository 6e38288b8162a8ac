//! Records the evidence that a target names.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use smol_str::SmolStr;

use super::checker::{Look, is_prose};
use super::extract::{Evidence, Version};
use super::{Checker, Citation, Part, Record, Target};
use crate::base::text::{clip, list, nearest, one_line};
use crate::base::{Digest, Lines, RelPath, secrets};
use crate::code::Usage;
use crate::code::{Definition, Kind, Language};
use crate::model::{Project, Role, Source};

/// Evidence longer than this changes too often to be worth a warning each time.
const WIDE_LINES: u32 = 150;
/// How many files are opened in a search for a twin or for evidence that moved.
pub(super) const MOST_CANDIDATES: usize = 60;

pub struct Cited {
    pub citation: Citation,
    pub lines: Option<Lines>,
    pub warning: Option<String>,
}

pub(super) fn hash_name(name: &str) -> String {
    Digest::of(name).short(4)
}

pub(super) fn names_in(words: &str) -> impl Fn(&str) -> bool {
    move |name| words.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
}

pub(super) fn hash_hints(evidence: &Evidence) -> String {
    Digest::of_parts(&evidence.hints).short(6)
}

impl Checker {
    /// Fails, with the remedy, if the target does not exist.
    pub fn cite(&self, project: &Project, target: &Target, words: &str, today: &str) -> Result<Cited> {
        let bare = |target: Target, remark, record| {
            Ok(Cited { citation: Citation { target, remark, record, aside: None }, lines: None, warning: None })
        };
        let words_only = Some(Record::of_words(words));
        let (path, part, quote) = match target {
            Target::Source { path, part, quote } => (path, part, quote.as_deref()),
            Target::User => return bare(Target::User, Some(today.to_owned()), words_only),
            Target::Commit(revision) => {
                let commit = project
                    .history
                    .commit(revision)
                    .with_context(|| format!("this clone has no commit `{revision}`: take the id from `git log`"))?;
                return bare(
                    Target::Commit(commit.id.chars().take(12).collect()),
                    Some(format!("{}, {}", commit.date, commit.subject)),
                    words_only,
                );
            }
            Target::Web(_) | Target::Note(_) => return bare(target.clone(), None, None),
        };
        ensure!(
            !quote.is_some_and(|it| secrets::is_masked(&secrets::mask(it))),
            "the quote holds a secret: quote other words"
        );
        let source = citable(project, path)?;
        let mut look = self.look(project);
        let version = look.version(source).with_context(|| format!("{path} is being changed right now: try again"))?;
        let part = exact_part(&version, path, part)?;
        let found = locate(&version, &part, quote);
        let mut evidence = found.first().cloned().ok_or_else(|| absent(&version, path, &part, quote))?;
        let had_twin = found.iter().skip(1).any(|it| it.hash == evidence.hash)
            || look.has_twin(source, &version, &part, &evidence, quote);
        look.add_constants(source, &mut evidence, names_in(words));
        let is_type = quote.is_none()
            && matches!(&part, Part::Symbol(name) if version.outline.iter().flat_map(|it| it.named(name)).any(|it| it.kind.is_type()));
        let target = Target::Source { path: source.path.clone(), part: part.clone(), quote: quote.map(str::to_owned) };
        let warning = if evidence.lines.count() > WIDE_LINES && !is_type {
            Some(format!(
                "{target} covers {} lines, so unrelated edits will mark it stale: cite a symbol or add a \"quote\"",
                evidence.lines.count()
            ))
        } else if is_type && has_methods(&version, &part) {
            Some(format!(
                "{target} covers its fields and signatures, not what its methods do: for that, cite the method"
            ))
        } else {
            (found.len() > 1).then(|| {
                format!(
                    "the quote of {} occurs {} times, and line {} was taken: a longer quote is safer",
                    target.address(),
                    found.len(),
                    evidence.lines.first
                )
            })
        };
        // A symbol is followed by its name, unless it has a twin. The bytes of a file that has none still tell.
        let is_only_copy = || project.sources.values().filter(|it| it.digest == source.digest).count() == 1;
        let file =
            if had_twin { is_only_copy() } else { !matches!(part, Part::Symbol(_)) }.then(|| source.digest.short(6));
        Ok(Cited {
            citation: Citation {
                target,
                remark: None,
                aside: None,
                record: Some(Record { had_twin, file, ..record(&evidence, words) }),
            },
            lines: Some(evidence.lines),
            warning,
        })
    }

    /// Records a target as it was in a commit. Constants count as that file had them.
    pub fn cite_as_of(&self, project: &Project, target: &Target, words: &str, commit: &str) -> Option<Citation> {
        let Target::Source { path, part, quote } = target else { return None };
        let version = former(project, path, commit)?;
        let mut evidence =
            locate(&version, &exact_part(&version, path, part).ok()?, quote.as_deref()).into_iter().next()?;
        evidence.parts.retain(|(name, _)| names_in(words)(name));
        let today = self.cite(project, target, words, "").ok().and_then(|it| it.citation.record).unwrap_or_default();
        let mut record = Record { had_twin: today.had_twin, ..record(&evidence, words) };
        let mut look = self.look(project);
        for (name, _) in
            today.parts.iter().filter(|(name, _)| !evidence.parts.iter().any(|(own, _)| hash_name(own) == *name))
        {
            record.parts.push((name.clone(), look.former_value(name, target, commit)?));
        }
        Some(Citation { target: target.clone(), remark: None, record: Some(record), aside: None })
    }

    /// The evidence as it was recorded, from the latest commit that has it so, with that commit.
    pub fn former_evidence(&self, project: &Project, citation: &Citation) -> Option<(String, String)> {
        let (Target::Source { path, part, quote }, Some(record)) = (&citation.target, &citation.record) else {
            return None;
        };
        project.history.versions(path, 30).into_iter().find_map(|commit| {
            let version = former(project, path, &commit)?;
            let found = match record.length {
                Some(length) => version.runs(&record.evidence, length),
                None => locate(&version, part, quote.as_deref()),
            };
            let lines = found.into_iter().find(|it| it.hash == record.evidence)?.lines;
            Some((commit, lines.of(&version.text).map(|(_, line)| format!("{line}\n")).collect()))
        })
    }
}

fn record(evidence: &Evidence, words: &str) -> Record {
    let names_a_type = evidence.hints.iter().any(|hint| hint.starts_with(char::is_alphabetic) && names_in(words)(hint));
    Record {
        words: Record::hash_words(words),
        evidence: evidence.hash.clone(),
        parts: evidence.parts.iter().map(|(name, value)| (hash_name(name), value.chars().take(8).collect())).collect(),
        hints: names_a_type.then(|| hash_hints(evidence)),
        length: evidence.length,
        ..Record::default()
    }
}

fn former(project: &Project, path: &RelPath, commit: &str) -> Option<Version> {
    // What is ignored or secret today is not served from history either.
    if project.source(path.as_str()).is_none() && (project.texts.is_present(path) || path.name().starts_with('.')) {
        return None;
    }
    let is_document = project.layout.is_document(path);
    let text = project.history.text_at(commit, path, is_document)?;
    let code = Language::of(path, &text)
        .filter(|_| !is_document)
        .map(|language| (language, Arc::new(language.outline(&text))));
    let role = if is_document { Role::Document } else { Role::of(path, code.is_some()) };
    Some(Version::new(text.into(), code, is_prose(path, role)))
}

fn citable<'a>(project: &'a Project, path: &RelPath) -> Result<&'a Source> {
    if let Some(source) = project.source(path.as_str()) {
        return Ok(source);
    }
    let as_page =
        [path.clone(), project.layout.wiki.child(path.as_str()), project.layout.wiki.child(&format!("{path}.md"))];
    if as_page.iter().any(|it| project.pages.contains_key(it)) {
        bail!(
            "{path} is a wiki page, which is never evidence: link to it, and cite the source that it cites (ingest add makes a note a document)"
        );
    }
    if let Some(reason) = project.left_out.get(path) {
        bail!("{path} is not read ({}), so it cannot be cited: cite another file", reason.reason());
    }
    ensure!(project.sources_in(path).next().is_none(), "{path} is a folder: cite a file or a symbol in it");
    let near = nearest(path.as_str(), project.sources.keys().map(RelPath::as_str), 3);
    bail!(
        "{path} is no source of this project: {}",
        if near.is_empty() {
            "give a path from the root, of a file that is not ignored".to_owned()
        } else {
            format!("did you mean {}?", near.join(" or "))
        }
    )
}

/// The part, with a symbol's whole name.
fn exact_part(version: &Version, path: &RelPath, part: &Part) -> Result<Part> {
    match part {
        Part::Symbol(symbol) => {
            let outline = version.outline.as_ref().with_context(|| {
                format!("{path} has no symbols that wikic knows: cite it as {path} \"some of its words\"")
            })?;
            let mut names: Vec<&str> = outline.named(symbol).into_iter().map(|it| it.qualified.as_str()).collect();
            names.sort_unstable();
            names.dedup();
            match names[..] {
                [name] => Ok(Part::Symbol(name.to_owned())),
                [] => {
                    let all = || outline.definitions.iter();
                    let near = nearest(symbol.rsplit('.').next().unwrap_or(symbol), all().map(Definition::name), 3);
                    let offered =
                        all().filter(|it| near.contains(&it.name()) || (near.is_empty() && it.kind != Kind::Field));
                    bail!(
                        "{path} has no symbol `{symbol}`. It has {}",
                        list(offered.map(|it| format!("{path}#{}", it.qualified)), 5)
                    )
                }
                _ => bail!("`{symbol}` could be several things in {path}: name one of {}", list(names, 6)),
            }
        }
        Part::Lines(lines) => {
            let count = version.text.lines().count() as u32;
            ensure!(
                lines.first >= 1 && lines.first <= lines.last && lines.last <= count,
                "{path} has {count} lines, so it has no lines {lines}: cite within {path}#L1-L{count}, or a symbol"
            );
            Ok(part.clone())
        }
        Part::Whole => Ok(Part::Whole),
    }
}

pub(super) fn definitions<'a>(version: &'a Version, symbol: &str) -> Vec<&'a Definition> {
    version.outline.iter().flat_map(|outline| &outline.definitions).filter(|it| it.qualified == symbol).collect()
}

/// Where a quote is looked for.
pub(super) fn spans(version: &Version, part: &Part) -> Vec<Range<usize>> {
    match part {
        Part::Symbol(symbol) => {
            // With the comment above it.
            let start = |it: &Definition| {
                let above = version.text.get(..it.span.start).unwrap_or_default().split_inclusive('\n').rev();
                it.span.start
                    - above
                        .enumerate()
                        .take_while(|(index, line)| {
                            (*index == 0 && !line.ends_with('\n')) || line.trim_start().starts_with(['/', '*', '#'])
                        })
                        .map(|(_, line)| line.len())
                        .sum::<usize>()
            };
            definitions(version, symbol).into_iter().map(|it| start(it)..it.span.end).collect()
        }
        _ => std::iter::once(0..version.text.len()).collect(),
    }
}

/// What the target names at its address. A quote may name several places.
pub(super) fn locate(version: &Version, part: &Part, quote: Option<&str>) -> Vec<Evidence> {
    match (part, quote) {
        (_, Some(quote)) => {
            let mut found = version.quoted(quote, &spans(version, part));
            found.sort_by_key(|it| matches!(part, Part::Lines(lines) if !lines.overlaps(it.lines)));
            found
        }
        (Part::Whole, None) => vec![version.whole()],
        (Part::Symbol(symbol), None) => version.definitions(&definitions(version, symbol)).into_iter().collect(),
        (Part::Lines(lines), None) => version.range(*lines).into_iter().collect(),
    }
}

fn absent(version: &Version, path: &RelPath, part: &Part, quote: Option<&str>) -> anyhow::Error {
    let Some(quote) = quote else { return anyhow!("those lines of {path} are empty: cite lines that hold something") };
    let wanted: Vec<String> = quote.split_whitespace().map(str::to_lowercase).collect();
    let shared = |line: &str| {
        wanted.iter().take(30).filter(|word| line.to_lowercase().contains(*word)).map(String::len).sum::<usize>()
    };
    let best = Lines::new(1, u32::MAX - 1)
        .of(&version.text)
        .max_by_key(|(number, line)| (shared(line), std::cmp::Reverse(*number)))
        .filter(|(_, line)| shared(line) > 0);
    let hint = best
        .map(|(number, line)| format!(" The nearest is line {number}: \"{}\"", clip(&one_line(line), 200)))
        .unwrap_or_default();
    let place = if let Part::Symbol(symbol) = part { format!("{path}#{symbol}") } else { path.to_string() };
    anyhow!("{place} does not hold the words \"{}\": quote it exactly.{hint}", clip(quote, 80))
}

impl Look<'_> {
    /// Whether the same evidence stands elsewhere too, so that finding it there later proves no move.
    fn has_twin(
        &mut self,
        source: &Source,
        version: &Version,
        part: &Part,
        evidence: &Evidence,
        quote: Option<&str>,
    ) -> bool {
        if evidence.length.is_some_and(|length| version.runs(&evidence.hash, length).len() > 1) {
            return true;
        }
        let mut others = self.candidates(&source.path, part, Some(&source.digest.short(6)));
        if let (Part::Symbol(symbol), None) = (part, quote) {
            let together = |each: Vec<BTreeSet<SmolStr>>| each.into_iter().flatten().collect::<BTreeSet<_>>();
            let own = together(calls(source, symbol));
            // One of several variants, as under `#if`, would be a twin once the others are deleted.
            let may_become_one = |each: Vec<BTreeSet<SmolStr>>| each.len() > 1 && each.contains(&own);
            if others.iter().any(|(holder, other)| other == part && may_become_one(calls(holder, symbol))) {
                return true;
            }
            others
                .retain(|(holder, other)| matches!(other, Part::Symbol(name) if together(calls(holder, name)) == own));
        }
        let is_twin = |(holder, part): (&Source, Part)| {
            self.version(holder)
                .is_some_and(|it| !matching(&it, &part, quote, &evidence.hash, evidence.length).is_empty())
        };
        others.len() > MOST_CANDIDATES || others.into_iter().any(is_twin)
    }

    fn former_value(&mut self, name_hash: &str, target: &Target, commit: &str) -> Option<String> {
        let Target::Source { path, part, quote } = target else { return None };
        let (project, source) = (self.project, self.project.source(path.as_str())?);
        let version = self.version(source)?;
        let mut evidence =
            locate(&version, &exact_part(&version, path, part).ok()?, quote.as_deref()).into_iter().next()?;
        self.add_constants(source, &mut evidence, |_| false);
        let (name, value) = evidence.parts.iter().find(|(name, _)| hash_name(name) == name_hash)?;
        project.resolver().named(name).iter().map(|&place| project.resolver().at(place)).take(MOST_CANDIDATES).find_map(
            |(path, constant)| {
                let now = self.version(project.source(path.as_str())?)?;
                let then = (now.value(&definitions(&now, &constant.qualified)) == *value)
                    .then(|| former(project, path, commit))??;
                Some(then.value(&definitions(&then, &constant.qualified)).chars().take(8).collect())
            },
        )
    }
}

/// The places of a file that hold evidence with this hash.
pub(super) fn matching(
    version: &Version,
    part: &Part,
    quote: Option<&str>,
    hash: &str,
    length: Option<usize>,
) -> Vec<Evidence> {
    let mut found = locate(version, part, quote);
    found.retain(|it| it.hash == hash);
    match length {
        _ if !found.is_empty() => found,
        Some(length) => version.runs(hash, length),
        None if quote.is_some() => version.statements(hash, &spans(version, part)),
        None => found,
    }
}

fn has_methods(version: &Version, part: &Part) -> bool {
    let mut all = version.outline.iter().flat_map(|it| &it.definitions);
    all.any(|it| {
        it.kind.is_callable() && !it.is_declaration && matches!(part, Part::Symbol(name) if it.owner() == name)
    })
}

/// What each function of that name calls. Twins agree in this, which is known without reading them.
fn calls(holder: &Source, symbol: &str) -> Vec<BTreeSet<SmolStr>> {
    let Some(outline) = holder.outline() else { return Vec::new() };
    let own = outline.definitions.iter().filter(|it| it.qualified == symbol && it.kind.is_callable());
    let called = |lines| outline.references_in(lines).iter().filter(|it| it.usage == Usage::Call);
    own.map(|it| called(it.lines).map(|it| it.name.clone()).collect()).collect()
}
