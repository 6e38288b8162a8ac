//! Records the evidence that a target names.

use anyhow::{Context, Result, anyhow, ensure};

use super::facts::Purpose;
use super::locate::{locate, not_found_error, resolve_part};
use super::record::mentions;
use super::target::SourceTarget;
use super::uses::cite_uses;
use super::version::FileVersion;
use super::{Checker, Citation, Part, Record, Target, narrower};
use crate::base::text::{clip, nearest};
use crate::base::{Lines, RelPath, secrets};
use crate::model::{Project, Source, split_mount};

/// Evidence with more lines than this goes stale so often that its writer is warned.
const MAX_NARROW_LINES: u32 = 150;
const COMMIT_ID_DIGITS: usize = 12;

/// A new citation.
pub struct Cited {
    pub citation: Citation,
    /// Where its evidence stands.
    pub lines: Option<Lines>,
    /// Why another target would be better.
    pub warning: Option<String>,
    /// The target that the warning offers, if it offers one.
    pub narrower: Option<Target>,
}

impl Checker {
    /// Cites `target` for a statement of these `words`. Fails, with the remedy, if the target does
    /// not exist.
    pub fn cite(
        &self,
        project: &Project,
        target: &Target,
        words: &str,
        today: &str,
    ) -> Result<Cited> {
        if let Some(cited) = self.cite_mounted(project, target, words) {
            return cited;
        }
        let mut warning = None;
        let citation = match target {
            Target::Source { path, part, quote } => {
                let quote = quote.as_deref();
                return self.cite_source(project, SourceTarget { path, part, quote }, words);
            }
            Target::Commit(revision) => cite_commit(project, revision, words)?,
            Target::User(_) => Citation {
                remark: Some(today.to_owned()),
                ..Citation::new(target.clone(), Some(Record::of_words(words)))
            },
            Target::Web(_) => Citation::new(target.clone(), None),
            Target::Note(text) => {
                warning = note_warning(project, text);
                Citation::new(target.clone(), None)
            }
        };
        Ok(Cited {
            citation,
            lines: None,
            warning,
            narrower: None,
        })
    }

    fn cite_source(&self, project: &Project, typed: SourceTarget, words: &str) -> Result<Cited> {
        let SourceTarget { path, quote, .. } = typed;
        ensure!(
            !quote.is_some_and(|quote| secrets::is_masked(&secrets::mask(quote))),
            "the quote holds a secret: quote other words"
        );
        let Some(source) = project.source_spelled(path) else {
            return Err(no_source_error(project, path));
        };
        let path = &source.path;
        let mut context = self.context(project);
        let version = context
            .version(source)
            .with_context(|| format!("{path} is being changed right now: try again"))?;
        let part = &resolve_part(&version, path, typed.part)?;
        let target = SourceTarget { path, part, quote };

        if let Part::Uses(symbol) = part {
            return cite_uses(project, source, symbol, words)
                .with_context(|| format!("{path} has no symbol `{symbol}`"));
        }

        let places = locate(&version, part, quote);
        let Some(mut evidence) = places.first().cloned() else {
            return Err(not_found_error(&version, target));
        };
        context.add_constants(source, &mut evidence, |name| {
            is_relevant(&version, words, name)
        });

        let mut record = Record::of_evidence(&evidence, words);
        // "Any error is raised again" does not name the type `Any`.
        let idle = version
            .language
            .map_or(&[][..], |it| it.evidence_rules().idle_hints);
        let mut named = evidence.hints.iter().filter(|hint| mentions(words, hint));
        if named.all(|hint| idle.contains(&hint.as_str())) {
            record.hints = None;
        }
        // With no statement, the caller only asks whether the target exists.
        if !words.is_empty() {
            record.plain = version.plain_hash(&evidence);
        }
        if record.plain.is_some() {
            if source.outline().is_some() {
                record.edition = Some(Record::LATEST_EDITION);
            }
            record.plain_dependencies = evidence.plain_dependencies();
            if record.hints.is_some() {
                record.plain_hints = version.plain_hints(&evidence);
            }
            record.facts = context
                .facts(source, &evidence, Purpose::Cite(words))
                .recorded();
        }
        let copies = places
            .iter()
            .filter(|place| place.hash == evidence.hash)
            .count();
        if copies > 1 {
            record.copies = Some(copies);
        }
        record.had_duplicate =
            copies > 1 || context.has_duplicate(source, &version, target, &record);
        if needs_file_hash(project, source, part, record.had_duplicate) {
            record.file = Some(Record::hash_file(source.digest));
        }

        let target = target.to_target();
        let (narrower, advice) = narrower::offer(&version, &target, words).unzip();
        let warning =
            advice.or_else(|| source_warning(&version, &target, evidence.lines, places.len()));
        Ok(Cited {
            warning,
            narrower,
            lines: Some(evidence.lines),
            citation: Citation::new(target, Some(record)),
        })
    }
}

/// Whether a method of a cited type, or a constant that only a type hint has, is evidence for a
/// statement of these `words`. A constructor always is, since it makes the type's fields.
pub fn is_relevant(version: &FileVersion, words: &str, name: &str) -> bool {
    mentions(words, name) || version.is_constructor_name(name)
}

/// Whether the file's bytes are what will identify the evidence after a move.
///
/// A symbol is followed by its name instead. Evidence with a duplicate can be followed only by the
/// bytes, and only if no other file has the same.
fn needs_file_hash(project: &Project, source: &Source, part: &Part, had_duplicate: bool) -> bool {
    if !had_duplicate {
        return part.symbol().is_none();
    }
    let sources = project.sources.values();
    let identical = sources.filter(|other| other.digest == source.digest);
    identical.count() == 1
}

fn cite_commit(project: &Project, revision: &str, words: &str) -> Result<Citation> {
    let commit = project
        .history
        .commit(revision)
        .with_context(|| project.history.why_not_found(revision))?;
    let target = Target::Commit(commit.id.chars().take(COMMIT_ID_DIGITS).collect());
    Ok(Citation {
        remark: Some(format!("{}, {}", commit.date, commit.subject)),
        ..Citation::new(target, Some(Record::of_words(words)))
    })
}

/// Warns of a note that starts with a source's path, since its writer probably meant to cite that.
fn note_warning(project: &Project, note: &str) -> Option<String> {
    let first_word = note.split(['#', ' ']).next()?;
    let path = &project.source(first_word)?.path;
    Some(format!(
        "`{}` is kept as a plain note, and never checked: cite it as {path} \"some of its words\"",
        clip(note, 80)
    ))
}

/// Warns of a target that covers less than it seems to, or too much, or several places.
fn source_warning(
    version: &FileVersion,
    target: &Target,
    lines: Lines,
    place_count: usize,
) -> Option<String> {
    if matches!(target.as_source()?.part, Part::Example(_)) {
        return None;
    }
    if target.quote().is_none()
        && let Some(symbol) = target.symbol()
        && version.defines_type(symbol)
    {
        if !has_method_bodies(version, symbol) {
            return None;
        }
        return Some(format!(
            "{target} covers its fields and signatures, not what its methods do: for that, cite \
             the method"
        ));
    }
    if lines.count() > MAX_NARROW_LINES
        && version.abridged_text(lines).lines().count() > MAX_NARROW_LINES as usize
    {
        return Some(format!(
            "{target} covers {} lines, so unrelated edits will mark it stale: if one line of it \
             is enough, quote that",
            lines.count()
        ));
    }
    if place_count > 1 {
        return Some(format!(
            "the quote in {target} occurs {place_count} times, and line {} was taken: a longer \
             quote is safer",
            lines.first
        ));
    }
    None
}

/// Whether a type implements any method but its constructor.
fn has_method_bodies(version: &FileVersion, type_name: &str) -> bool {
    version.definitions().iter().any(|method| {
        method.kind.is_callable()
            && !method.is_declaration
            && method.owner() == type_name
            && !version.is_constructor_name(method.name())
    })
}

/// Says what `path` is, given that it is no source.
fn no_source_error(project: &Project, path: &RelPath) -> anyhow::Error {
    let wiki = &project.layout.wiki;
    let page_paths = [
        path.clone(),
        wiki.child(path.as_str()),
        wiki.child(&format!("{path}.md")),
    ];
    if page_paths
        .iter()
        .any(|page| project.pages.contains_key(page))
    {
        return anyhow!(
            "{path} is a wiki page, which is never evidence: link to it, and cite the source that \
             it cites (ingest add makes a note a document)"
        );
    }
    if let Some(left_out) = project.left_out.get(path) {
        let reason = left_out.reason();
        return anyhow!("{path} is not read ({reason}), so it cannot be cited: cite another file");
    }
    if project.sources_in(path).next().is_some() {
        return anyhow!("{path} is a folder: cite a file or a symbol in it");
    }
    if let Some((name, _)) = split_mount(path.as_str())
        && !project.exists(&RelPath::root().child(&format!("@{name}")))
    {
        return anyhow!(
            "@{name} is not mounted, so {path} cannot be cited: add --mount {name}=DIR"
        );
    }
    let all_paths = project.sources.keys().map(RelPath::as_str);
    let near_paths = nearest(path.as_str(), all_paths, 3);
    let remedy = if near_paths.is_empty() {
        "give a path from the root, of a file that is not ignored".to_owned()
    } else {
        format!("did you mean {}?", near_paths.join(" or "))
    };
    anyhow!("{path} is no source of this project: {remedy}")
}
