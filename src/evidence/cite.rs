//! Records the evidence that a target names.

use anyhow::{Context, Result, bail, ensure};

use super::extract::{Evidence, Version};
use super::locate::{absent, definitions, exact_part, locate};
use super::{Checker, Citation, Part, Record, Target};
use crate::base::text::{clip, nearest};
use crate::base::{Digest, Lines, RelPath, secrets};
use crate::code::Language;
use crate::model::{Project, Source};

/// Evidence longer than this changes too often to be worth a warning each time.
const WIDE_LINES: u32 = 150;

pub struct Cited {
    pub citation: Citation,
    pub lines: Option<Lines>,
    pub warning: Option<String>,
}

pub(super) fn hash_name(name: &str) -> String {
    Digest::of(name).short(4)
}

/// Whether a method of a cited type, or a constant that only a type hint has, is part of a statement's evidence.
/// Where fields are made by a constructor, that counts as they do.
pub(super) fn counts_for(words: &str, language: Option<Language>) -> impl Fn(&str) -> bool {
    move |name| names_in(words)(name) || language.is_some_and(|it| it.is_constructor(name))
}

fn names_in(words: &str) -> impl Fn(&str) -> bool {
    move |name| {
        words
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(|word| word == name)
    }
}

pub(super) fn hash_hints(evidence: &Evidence) -> String {
    Digest::of_parts(&evidence.hints).short(6)
}

impl Checker {
    /// Fails, with the remedy, if the target does not exist.
    pub fn cite(
        &self,
        project: &Project,
        target: &Target,
        words: &str,
        today: &str,
    ) -> Result<Cited> {
        let bare = |target: Target, remark, record| -> Result<Cited> {
            Ok(Cited {
                citation: Citation {
                    target,
                    remark,
                    record,
                    aside: None,
                },
                lines: None,
                warning: None,
            })
        };
        let words_only = Some(Record::of_words(words));
        let (path, part, quote) = match target {
            Target::Source { path, part, quote } => (path, part, quote.as_deref()),
            Target::User => return bare(Target::User, Some(today.to_owned()), words_only),
            Target::Commit(revision) => {
                let commit = project.history.commit(revision).with_context(|| {
                    format!("this clone has no commit `{revision}`: take the id from `git log`")
                })?;
                return bare(
                    Target::Commit(commit.id.chars().take(12).collect()),
                    Some(format!("{}, {}", commit.date, commit.subject)),
                    words_only,
                );
            }
            Target::Web(_) => return bare(target.clone(), None, None),
            Target::Note(text) => {
                let meant = text
                    .split(['#', ' '])
                    .next()
                    .and_then(|it| project.source(it))
                    .map(|it| &it.path);
                let warning = meant.map(|path| {
                    format!(
                        "`{}` is kept as a plain note, and never checked: cite it as {path} \"some of its words\"",
                        clip(text, 80)
                    )
                });
                return Ok(Cited {
                    warning,
                    ..bare(target.clone(), None, None)?
                });
            }
        };
        ensure!(
            !quote.is_some_and(|it| secrets::is_masked(&secrets::mask(it))),
            "the quote holds a secret: quote other words"
        );
        let source = citable(project, path)?;
        let mut look = self.look(project);
        let version = look
            .version(source)
            .with_context(|| format!("{path} is being changed right now: try again"))?;
        let part = exact_part(&version, path, part)?;
        let found = locate(&version, &part, quote);
        let mut evidence = found
            .first()
            .cloned()
            .ok_or_else(|| absent(&version, path, &part, quote))?;
        look.add_constants(source, &mut evidence, counts_for(words, version.language));
        let copies = found.iter().filter(|it| it.hash == evidence.hash).count();
        let record = Record {
            copies: (copies > 1).then_some(copies),
            ..record(&evidence, words)
        };
        let had_twin = copies > 1 || look.has_twin(source, &version, &part, &record, quote);
        let target = Target::Source {
            path: source.path.clone(),
            part: part.clone(),
            quote: quote.map(str::to_owned),
        };
        let warning = warning(&version, &target, evidence.lines, found.len());
        // A symbol is followed by its name, unless it has a twin. The bytes of a file that has none still tell.
        let is_only_copy = || {
            project
                .sources
                .values()
                .filter(|it| it.digest == source.digest)
                .count()
                == 1
        };
        let file = if had_twin {
            is_only_copy()
        } else {
            !matches!(part, Part::Symbol(_))
        }
        .then(|| source.digest.short(6));
        Ok(Cited {
            citation: Citation {
                target,
                remark: None,
                aside: None,
                record: Some(Record {
                    had_twin,
                    file,
                    ..record
                }),
            },
            lines: Some(evidence.lines),
            warning,
        })
    }
}

/// What a writer should know of a target whose evidence is on `lines`, and which names so many `places`.
fn warning(version: &Version, target: &Target, lines: Lines, places: usize) -> Option<String> {
    let is_quote = matches!(target, Target::Source { quote: Some(_), .. });
    let symbol = target.symbol().filter(|_| !is_quote);
    if let Some(name) = symbol.filter(|name| {
        definitions(version, name)
            .iter()
            .any(|it| it.kind.is_type())
    }) {
        let mut all = version.outline.iter().flat_map(|it| &it.definitions);
        let is_constructor = |name| version.language.is_some_and(|it| it.is_constructor(name));
        all.any(|it| it.kind.is_callable() && !it.is_declaration && it.owner() == name && !is_constructor(it.name()))
            .then(|| {
                format!("{target} covers its fields and signatures, not what its methods do: for that, cite the method")
            })
    } else if lines.count() > WIDE_LINES
        && version.gist(lines).lines().count() > WIDE_LINES as usize
    {
        Some(format!(
            "{target} covers {} lines, so unrelated edits will mark it stale: if one line of it is enough, quote that",
            lines.count()
        ))
    } else {
        (places > 1).then(|| {
            format!(
                "the quote in {target} occurs {places} times, and line {} was taken: a longer quote is safer",
                lines.first
            )
        })
    }
}

pub(super) fn record(evidence: &Evidence, words: &str) -> Record {
    let names_a_type = evidence
        .hints
        .iter()
        .any(|hint| hint.starts_with(char::is_alphabetic) && names_in(words)(hint));
    Record {
        words: Record::hash_words(words),
        evidence: evidence.hash.clone(),
        parts: evidence
            .parts
            .iter()
            .map(|(name, value)| (hash_name(name), value.chars().take(8).collect()))
            .collect(),
        hints: names_a_type.then(|| hash_hints(evidence)),
        length: evidence.length,
        neighbours: evidence.neighbours.clone(),
        ..Record::default()
    }
}

fn citable<'a>(project: &'a Project, path: &RelPath) -> Result<&'a Source> {
    if let Some(source) = project.source(path.as_str()) {
        return Ok(source);
    }
    let as_page = [
        path.clone(),
        project.layout.wiki.child(path.as_str()),
        project.layout.wiki.child(&format!("{path}.md")),
    ];
    if as_page.iter().any(|it| project.pages.contains_key(it)) {
        bail!(
            "{path} is a wiki page, which is never evidence: link to it, and cite the source that it cites (ingest add makes a note a document)"
        );
    }
    if let Some(reason) = project.left_out.get(path) {
        bail!(
            "{path} is not read ({}), so it cannot be cited: cite another file",
            reason.reason()
        );
    }
    ensure!(
        project.sources_in(path).next().is_none(),
        "{path} is a folder: cite a file or a symbol in it"
    );
    let near = nearest(
        path.as_str(),
        project.sources.keys().map(RelPath::as_str),
        3,
    );
    bail!(
        "{path} is no source of this project: {}",
        if near.is_empty() {
            "give a path from the root, of a file that is not ignored".to_owned()
        } else {
            format!("did you mean {}?", near.join(" or "))
        }
    )
}
