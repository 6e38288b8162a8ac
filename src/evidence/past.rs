//! Evidence as it was in earlier commits.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::checker::{Look, is_prose};
use super::cite::{counts_for, hash_hints, hash_name, record};
use super::extract::Version;
use super::follow::MOST_CANDIDATES;
use super::likeness::{AKIN, EDITED};
use super::locals::{self, Local};
use super::locate::{definitions, exact_part, locate, matching};
use super::successor::unquoted;
use super::{Check, Checker, Citation, Part, Record, Target};
use crate::base::{Lines, RelPath};
use crate::code::{Definition, Kind, Language};
use crate::model::{Commit, Project, Role};

/// How many versions of a file are searched for the one that was cited.
const MOST_VERSIONS: usize = 40;

/// What became of a citation's evidence. Code is given without its long comments.
#[derive(Default)]
pub struct Fate {
    /// As it was cited, if a commit has it so.
    pub was: Option<String>,
    /// Its whole file at that time.
    file_was: Option<Arc<str>>,
    /// As it is; or, if it is gone, what is most like it.
    pub now: Option<Excerpt>,
    /// The commits that changed it since, oldest first, each with how many of its lines.
    pub commits: Vec<(Commit, usize)>,
}

pub struct Excerpt {
    /// As a writer would cite it, but for a quote.
    pub address: String,
    pub lines: Lines,
    pub text: String,
}

impl Checker {
    /// Records a target as it was in a commit. Constants count as that file had them.
    pub fn cite_as_of(
        &self,
        project: &Project,
        target: &Target,
        words: &str,
        commit: &str,
    ) -> Option<Citation> {
        let Target::Source { path, part, quote } = target else {
            return None;
        };
        let version = former(project, path, commit)?;
        let mut evidence = locate(
            &version,
            &exact_part(&version, path, part).ok()?,
            quote.as_deref(),
        )
        .into_iter()
        .next()?;
        evidence
            .parts
            .retain(|(name, _)| counts_for(words, version.language)(name));
        evidence.parts.extend(
            evidence
                .locals(&version)
                .into_iter()
                .map(|it| (it.name, it.value)),
        );
        let today = self
            .cite(project, target, words, "")
            .ok()
            .and_then(|it| it.citation.record)
            .unwrap_or_default();
        let mut record = Record {
            had_twin: today.had_twin,
            ..record(&evidence, words)
        };
        let mut look = self.look(project);
        for (name, value) in today.parts.iter().filter(|(name, _)| {
            !evidence
                .parts
                .iter()
                .any(|(own, _)| hash_name(own) == *name)
        }) {
            record.parts.push((
                name.clone(),
                look.former_value(name, value, target, commit)?,
            ));
        }
        Some(Citation {
            target: target.clone(),
            remark: None,
            record: Some(record),
            aside: None,
        })
    }

    /// `words` are those of its statement.
    pub fn fate(&self, project: &Project, check: &Check, words: &str) -> Fate {
        let Target::Source { path, part, quote } = &check.citation.target else {
            return Fate::default();
        };
        let quote = quote.as_deref();
        let mut fate = check
            .citation
            .record
            .as_ref()
            .map_or_else(Fate::default, |record| {
                let cited = |version: &Version| {
                    let same = matching(version, part, quote, record).into_iter().next()?;
                    let has_same_hints = record
                        .hints
                        .as_ref()
                        .is_none_or(|it| *it == hash_hints(&same));
                    let has_same_methods = same.parts.iter().all(|(name, body)| {
                        recorded(check, name).next().is_none() || is_recorded(check, name, body)
                    });
                    (has_same_hints && has_same_methods)
                        .then(|| shown(version, part, quote, same.lines, words))
                };
                // What stands on given lines changes with every edit above them.
                let state = |version: &Version| {
                    let evidence = locate(version, part, quote)
                        .into_iter()
                        .next()
                        .filter(|_| record.length.is_none())?;
                    let counts = counts_for(words, version.language);
                    let bodies = evidence
                        .parts
                        .iter()
                        .filter(|(name, _)| counts(name))
                        .map(|(_, body)| body.clone());
                    let hints = record.hints.as_ref().map(|_| hash_hints(&evidence));
                    Some(State {
                        hash: bodies
                            .chain(hints)
                            .fold(evidence.hash.clone(), |all, it| all + &it),
                        text: shown(version, part, quote, evidence.lines, words),
                    })
                };
                traced(project, path, cited, state)
            });
        let mut look = self.look(project);
        // What stood beside the evidence when it was cited has not taken its place.
        let is_new = |it: &Excerpt| {
            fate.file_was
                .as_ref()
                .is_none_or(|file| !has_lines(file, &it.text))
        };
        fate.now = match check.now.as_ref().zip(check.lines) {
            Some((target @ Target::Source { path, part, .. }, lines)) => {
                let version = project
                    .source(path.as_str())
                    .and_then(|it| look.version(it));
                version.map(|it| Excerpt {
                    address: target.address(),
                    lines,
                    text: shown(&it, part, quote, lines, words),
                })
            }
            _ => match (part, quote, fate.was.as_deref()) {
                (_, Some(quote), was) => {
                    let (cited, stated) = (was.unwrap_or(quote), format!("{quote} {words}"));
                    // A copy elsewhere must not hide an edit in place.
                    look.passage_like(path, part, cited, EDITED)
                        .filter(is_new)
                        .or_else(|| {
                            look.quote_nearby(
                                path,
                                quote,
                                check.citation.record.as_ref()?,
                                &fate.commits,
                            )
                        })
                        .or_else(|| look.passage_like(path, part, cited, AKIN).filter(is_new))
                        .or_else(|| look.passage_like(path, part, &stated, AKIN).filter(is_new))
                }
                (Part::Symbol(symbol), None, Some(was)) => {
                    look.definition_like(path, symbol, was).filter(is_new)
                }
                _ => None,
            },
        };
        fate
    }

    /// What became of a constant that the evidence reads from its own function, if `name` is one.
    pub fn fate_of_local(&self, project: &Project, check: &Check, name: &str) -> Option<Fate> {
        let Target::Source { path, part, quote } = check.now.as_ref()? else {
            return None;
        };
        let local = |version: &Version| {
            locate(version, part, quote.as_deref())
                .first()?
                .locals(version)
                .into_iter()
                .find(|it| it.name == name)
        };
        let version = self.look(project).version(project.source(path.as_str())?)?;
        let text = |version: &Version, it: &Local| {
            it.lines.iter().map(|&lines| version.gist(lines)).collect()
        };
        let now = local(&version)?;
        let lines = *now.lines.first()?;
        let cited = |version: &Version| {
            local(version)
                .filter(|it| is_recorded(check, name, &it.value))
                .map(|it| text(version, &it))
        };
        let state = |version: &Version| {
            local(version).map(|it| State {
                text: text(version, &it),
                hash: it.value,
            })
        };
        let now = Some(Excerpt {
            address: format!("{path}:{lines}"),
            lines,
            text: text(&version, &now),
        });
        Some(Fate {
            now,
            ..traced(project, path, cited, state)
        })
    }

    /// What became of a constant or a method that counts as a citation's evidence. Only a constant has a past.
    pub fn fate_of_part(
        &self,
        project: &Project,
        check: &Check,
        path: &RelPath,
        constant: &Definition,
    ) -> Fate {
        let value = |version: &Version| version.value(&definitions(version, &constant.qualified));
        // It may be set in several branches, which all count.
        let text = |version: &Version| -> String {
            let overrides = locals::overrides(version, constant)
                .into_iter()
                .map(|it| version.lines(&it));
            let own = definitions(version, &constant.qualified)
                .into_iter()
                .map(|it| version.lines(&version.with_context(it)));
            own.chain(overrides)
                .map(|lines| version.gist(lines))
                .collect()
        };
        let has_overriding = recorded(check, constant.name()).count() > 1;
        let cited = |version: &Version| {
            let is_set_alike = !has_overriding
                || is_recorded(check, constant.name(), &version.overriding(constant));
            (is_set_alike && is_recorded(check, constant.name(), &value(version)))
                .then(|| text(version))
        };
        let address = unquoted(path, Part::Symbol(constant.qualified.to_string())).address();
        let version = project
            .source(path.as_str())
            .and_then(|it| self.look(project).version(it));
        let now = version.map(|it| Excerpt {
            address,
            lines: constant.lines,
            text: text(&it),
        });
        Fate {
            now,
            ..traced(project, path, cited, |it| {
                Some(State {
                    hash: value(it) + &it.overriding(constant),
                    text: text(it),
                })
            })
        }
    }
}

fn has_lines(file: &str, text: &str) -> bool {
    let framed = |text: &str| {
        text.lines()
            .fold("\n".to_owned(), |all, line| all + line.trim() + "\n")
    };
    framed(file).contains(&framed(text.trim()))
}

/// The values that a citation has on record under a name.
fn recorded<'a>(check: &'a Check, name: &str) -> impl Iterator<Item = &'a String> {
    let (parts, name) = (
        check.citation.record.iter().flat_map(|it| &it.parts),
        hash_name(name),
    );
    parts
        .filter(move |(own, _)| *own == name)
        .map(|(_, value)| value)
}

fn is_recorded(check: &Check, name: &str, value: &str) -> bool {
    recorded(check, name).any(|it| value.starts_with(it))
}

/// The evidence on `lines`. A type has its methods' signatures, wherever in the file they stand, and only the bodies
/// that count for a statement of these `words`.
fn shown(version: &Version, part: &Part, quote: Option<&str>, lines: Lines, words: &str) -> String {
    let is_type = |symbol: &str| {
        definitions(version, symbol)
            .iter()
            .any(|it| it.kind.is_type())
    };
    let symbol = match part {
        Part::Symbol(symbol) if quote.is_none() && is_type(symbol) => symbol,
        _ => return version.gist(lines),
    };
    let is_own = |it: &&Definition| {
        (it.kind.is_callable() && it.owner() == symbol)
            || (it.kind == Kind::Extension && it.qualified == *symbol)
    };
    let (mut text, mut apart, mut next) = (String::new(), String::new(), lines.first);
    for it in version
        .outline
        .iter()
        .flat_map(|it| &it.definitions)
        .filter(is_own)
    {
        let counts = it.kind.is_callable() && counts_for(words, version.language)(it.name());
        let head_end = version
            .lines(
                &(0..version
                    .text
                    .get(..it.body_start)
                    .unwrap_or_default()
                    .trim_end()
                    .len()),
            )
            .last;
        if !lines.contains(it.line) {
            apart += &if counts {
                version.gist(it.lines)
            } else {
                format!("{} …\n", it.signature)
            };
        } else if !counts && (next..it.lines.last).contains(&head_end) {
            text += &version.gist(Lines::new(next, head_end));
            next = it.lines.last + 1;
        }
    }
    text.extend((next <= lines.last).then(|| version.gist(Lines::new(next, lines.last))));
    text + &apart
}

/// Some evidence in one version of its file.
#[derive(Default)]
struct State {
    hash: String,
    text: String,
}

/// The newest version of a file that holds what was `cited`, and the later commits that changed its `state`.
fn traced(
    project: &Project,
    path: &RelPath,
    cited: impl Fn(&Version) -> Option<String>,
    state: impl Fn(&Version) -> Option<State>,
) -> Fate {
    let mut later: Vec<(String, State)> = Vec::new();
    for commit in project.history.versions(path, MOST_VERSIONS) {
        // There is no version in the commit that deleted the file.
        let version = former(project, path, &commit);
        let Some(was) = version.as_ref().and_then(&cited) else {
            later.insert(
                0,
                (
                    commit,
                    version.as_ref().and_then(&state).unwrap_or_default(),
                ),
            );
            continue;
        };
        later.dedup_by(|a, b| a.1.hash == b.1.hash);
        let earlier = std::iter::once(&was).chain(later.iter().map(|(_, it)| &it.text));
        let steps = later
            .iter()
            .zip(earlier)
            .map(|((commit, it), before)| (commit, differing_lines(before, &it.text)));
        let commits = steps
            .filter_map(|(commit, size)| Some((project.history.commit(commit)?, size)))
            .collect();
        return Fate {
            was: Some(was),
            file_was: version.map(|it| it.text),
            now: None,
            commits,
        };
    }
    Fate::default()
}

fn differing_lines(a: &str, b: &str) -> usize {
    let [a, b] = [a, b].map(|it| it.lines().map(str::trim).collect::<FxHashSet<_>>());
    a.symmetric_difference(&b).count()
}

impl Look<'_> {
    /// What a part of a record made today was in `commit`.
    fn former_value(
        &mut self,
        name_hash: &str,
        today: &str,
        target: &Target,
        commit: &str,
    ) -> Option<String> {
        let Target::Source { path, part, quote } = target else {
            return None;
        };
        let (project, source) = (self.project, self.project.source(path.as_str())?);
        let version = self.version(source)?;
        let mut evidence = locate(
            &version,
            &exact_part(&version, path, part).ok()?,
            quote.as_deref(),
        )
        .into_iter()
        .next()?;
        self.add_constants(source, &mut evidence, |_| false);
        let (name, value) = evidence
            .parts
            .iter()
            .find(|(name, value)| hash_name(name) == name_hash && value.starts_with(today))?;
        project
            .resolver()
            .named(name)
            .iter()
            .map(|&place| project.resolver().at(place))
            .take(MOST_CANDIDATES)
            .find_map(|(path, constant)| {
                let now = self.version(project.source(path.as_str())?)?;
                let value_in =
                    |version: &Version| version.value(&definitions(version, &constant.qualified));
                let then = if value_in(&now) == *value {
                    value_in(&former(project, path, commit)?)
                } else if *path == source.path && now.overriding(constant) == *value {
                    former(project, path, commit)?.overriding(constant)
                } else {
                    return None;
                };
                Some(then.chars().take(8).collect())
            })
    }
}

fn former(project: &Project, path: &RelPath, commit: &str) -> Option<Version> {
    // What is ignored or secret today is not served from history either.
    if project.source(path.as_str()).is_none()
        && (project.texts.is_present(path) || path.name().starts_with('.'))
    {
        return None;
    }
    let is_document = project.layout.is_document(path);
    let text = project.history.text_at(commit, path, is_document)?;
    let code = Language::of(path, &text)
        .filter(|_| !is_document)
        .map(|language| (language, Arc::new(language.outline(&text))));
    let role = if is_document {
        Role::Document
    } else {
        Role::of(path, code.is_some())
    };
    Some(Version::new(text.into(), code, is_prose(path, role)))
}
