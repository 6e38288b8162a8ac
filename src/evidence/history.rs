//! How a citation's evidence changed: what it was, what it is, and the commits between.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::cite::is_relevant;
use super::locals::{self, LocalConstant};
use super::locate::{locate_first, locate_recorded};
use super::successor::is_new;
use super::target::SourceTarget;
use super::version::{FileVersion, VersionCache};
use super::{Check, Checker, Part, Record};
use crate::base::{Lines, RelPath};
use crate::code::{Definition, Kind};
use crate::model::{Commit, Project, start_of_writing};

/// How many versions of a file are searched for the one that was cited.
const MAX_VERSIONS: usize = 40;

/// What became of a citation's evidence. Code is given with its long comments cut short.
#[derive(Default)]
pub struct Fate {
    /// The evidence as it was cited, if a commit has it so.
    pub was: Option<String>,
    /// The whole file in that commit.
    pub(super) cited_file: Option<Arc<str>>,
    /// Where the evidence stood in that file.
    pub(super) cited_lines: Option<Lines>,
    /// The last commit that had the evidence as it was cited.
    pub(super) last_seen: Option<String>,
    /// The evidence as it is; or, if it is gone, what is most like it.
    pub now: Option<Excerpt>,
    /// The evidence is gone, and `now` has surely taken its place: the check's namesake, or its lines as edited.
    pub is_successor: bool,
    /// The commits that changed it since, oldest first, each with how many lines of it.
    pub commits: Vec<(Commit, usize)>,
}

pub struct Excerpt {
    /// The target that would cite it, without a quote.
    pub address: String,
    pub lines: Lines,
    pub text: String,
}

impl Checker {
    /// What became of the evidence of `check`, whose statement has these `words`.
    pub fn fate(&self, project: &Project, check: &Check, words: &str) -> Fate {
        if let Some(fate) = self.fate_mounted(project, check, words) {
            return fate;
        }
        let Some(target) = check.citation.target.as_source() else {
            return Fate::default();
        };
        let record = check.citation.record.as_ref();
        let tracked = CitedEvidence { target, words };
        let mut history = trace(&self.past_versions, project, target.path, record, &tracked);

        let mut context = self.context(project);
        let edited = self.edited_lines(project, check, &history);
        if let Some(lines) = edited
            && check.lines.is_none_or(|cited| !cited.overlaps(lines))
        {
            history.now = context.version_at(target.path).map(|version| Excerpt {
                address: Part::Lines(lines).address_in(target.path),
                lines,
                text: version.abridged_text(lines),
            });
            history.is_successor = history.now.is_some();
        } else if let Some(current) = &check.now
            && let Some(current) = current.as_source()
            && let Some(lines) = check.lines
        {
            history.now = context.version_at(current.path).map(|version| Excerpt {
                address: current.part.address_in(current.path),
                lines,
                text: evidence_text(&version, current, lines, words),
            });
        } else if let Some(namesake) = check.namesake.as_ref().and_then(|it| it.as_source())
            && context.is_successor(target, namesake, &history)
        {
            let version = context.version_at(namesake.path);
            let same = version.and_then(|version| {
                let lines = locate_first(&version, namesake.part, namesake.quote)?.lines;
                Some(Excerpt {
                    address: namesake.part.address_in(namesake.path),
                    lines,
                    text: evidence_text(&version, namesake, lines, words),
                })
            });
            // Code with other values may have stood beside the quoted code all along, which only the
            // cited version can rule out.
            let is_known_new = |it: &Excerpt| history.cited_file.is_some() && is_new(it, &history);
            let same = same.filter(|it| namesake.quote == target.quote || is_known_new(it));
            history.is_successor = same.is_some();
            // A quote that did not survive the move is looked for where its function went.
            history.now =
                same.or_else(|| context.find_successor(namesake, record, words, &history));
        } else {
            history.now = context.find_successor(target, record, words, &history);
        }
        history
    }

    /// What became of a constant that the evidence reads from its own function, if `name` is one.
    pub fn fate_of_local(&self, project: &Project, check: &Check, name: &str) -> Option<Fate> {
        let target = check.now.as_ref()?.as_source()?;
        let tracked = LocalVariable { target, name };
        let version = self.context(project).version_at(target.path)?;
        let local = tracked.find(&version)?;
        let lines = *local.lines.first()?;

        let record = check.citation.record.as_ref();
        let mut history = trace(&self.past_versions, project, target.path, record, &tracked);
        history.now = Some(Excerpt {
            address: format!("{}:{lines}", target.path),
            lines,
            text: text_on(&version, &local.lines),
        });
        Some(history)
    }

    /// What became of a constant or a method in `path` that the evidence depends on. For a method,
    /// only its present text is given.
    pub fn fate_of_part(
        &self,
        project: &Project,
        check: &Check,
        path: &RelPath,
        definition: &Definition,
    ) -> Fate {
        let tracked = Constant { definition };
        let version = self.context(project).version_at(path);
        let mut history = trace(
            &self.past_versions,
            project,
            path,
            check.citation.record.as_ref(),
            &tracked,
        );
        history.now = version.map(|version| Excerpt {
            address: Part::Symbol(definition.qualified.to_string()).address_in(path),
            lines: definition.lines,
            text: tracked.text(&version),
        });
        history
    }
}

/// Something that is followed back through the versions of its file.
trait Tracked {
    /// Its text in `version`, if it is there as it was recorded.
    fn recorded_text(&self, version: &FileVersion, record: &Record) -> Option<String>;

    /// Where it stands there, if that is one place.
    fn recorded_lines(&self, _version: &FileVersion, _record: &Record) -> Option<Lines> {
        None
    }

    /// What it is in `version`, whether or not as recorded.
    fn state(&self, version: &FileVersion, record: &Record) -> Option<State>;
}

#[derive(Default)]
struct State {
    /// Differs between two versions only if the difference counts, as a reformatting does not.
    hash: String,
    text: String,
}

/// A commit later than the cited version, and what it made of the evidence.
struct LaterVersion {
    commit: String,
    state: State,
}

/// Walks back through the commits of a file to the newest version that matches the record.
fn trace(
    versions: &VersionCache,
    project: &Project,
    path: &RelPath,
    record: Option<&Record>,
    tracked: &impl Tracked,
) -> Fate {
    let Some(record) = record else {
        return Fate::default();
    };
    let mut later_versions = Vec::new();
    let commits = project.history.versions(path, MAX_VERSIONS);
    let has_older_versions = commits.len() == MAX_VERSIONS;
    for commit in commits {
        // There is no version in the commit that deleted the file.
        let Some(version) = versions.at_commit(project, path, &commit) else {
            let state = State::default();
            later_versions.push(LaterVersion { commit, state });
            continue;
        };
        if let Some(cited_text) = tracked.recorded_text(&version, record) {
            later_versions.reverse();
            let last_seen = match later_versions.first() {
                Some(next) => format!("{}^", next.commit),
                None => "HEAD".to_owned(),
            };
            return Fate {
                last_seen: Some(last_seen),
                commits: changing_commits(project, &cited_text, later_versions),
                was: Some(cited_text),
                cited_file: Some(Arc::clone(&version.text)),
                cited_lines: tracked.recorded_lines(&version, record),
                ..Fate::default()
            };
        }
        let state = tracked.state(&version, record).unwrap_or_default();
        later_versions.push(LaterVersion { commit, state });
    }
    if !has_older_versions {
        return Fate::default();
    }
    at_start_of_writing(versions, project, path, record, tracked).unwrap_or_default()
}

/// In a file that changes often, the likeliest of the older versions. The commits since are not known.
fn at_start_of_writing(
    versions: &VersionCache,
    project: &Project,
    path: &RelPath,
    record: &Record,
    tracked: &impl Tracked,
) -> Option<Fate> {
    let start = start_of_writing(project)?;
    let version = versions.at_commit(project, path, &start.id)?;
    Some(Fate {
        was: Some(tracked.recorded_text(&version, record)?),
        cited_file: Some(Arc::clone(&version.text)),
        cited_lines: tracked.recorded_lines(&version, record),
        last_seen: Some(start.id),
        ..Fate::default()
    })
}

/// Of `versions`, which come oldest first, the commits that changed the evidence.
fn changing_commits(
    project: &Project,
    cited_text: &str,
    mut versions: Vec<LaterVersion>,
) -> Vec<(Commit, usize)> {
    versions.dedup_by(|later, earlier| later.state.hash == earlier.state.hash);
    let mut commits = Vec::new();
    let mut previous_text = cited_text;
    for version in &versions {
        if let Some(commit) = project.history.commit(&version.commit) {
            let size = count_differing_lines(previous_text, &version.state.text);
            commits.push((commit, size));
        }
        previous_text = &version.state.text;
    }
    commits
}

fn count_differing_lines(old: &str, new: &str) -> usize {
    let old: FxHashSet<&str> = old.lines().map(str::trim).collect();
    let new: FxHashSet<&str> = new.lines().map(str::trim).collect();
    old.symmetric_difference(&new).count()
}

/// The evidence that a statement of these `words` cites.
struct CitedEvidence<'a> {
    target: SourceTarget<'a>,
    words: &'a str,
}

impl Tracked for CitedEvidence<'_> {
    fn recorded_text(&self, version: &FileVersion, record: &Record) -> Option<String> {
        let places = locate_recorded(version, self.target.part, self.target.quote, record);
        let evidence = places.first()?;
        let has_changed_method = evidence.dependencies.iter().any(|method| {
            record.depends_on(&method.name) && !record.has_dependency(&method.name, &method.hash)
        });
        if has_changed_method || record.hints_differ(Some(version), evidence) {
            return None;
        }
        Some(evidence_text(
            version,
            self.target,
            evidence.lines,
            self.words,
        ))
    }

    fn recorded_lines(&self, version: &FileVersion, record: &Record) -> Option<Lines> {
        let places = locate_recorded(version, self.target.part, self.target.quote, record);
        Some(places.first()?.lines)
    }

    fn state(&self, version: &FileVersion, record: &Record) -> Option<State> {
        // What stands on given lines changes with every edit above them, which tells nothing.
        if record.length.is_some() {
            return None;
        }
        let evidence = locate_first(version, self.target.part, self.target.quote)?;
        let mut hash = evidence.hash.clone();
        for method in &evidence.dependencies {
            if is_relevant(version, self.words, &method.name) {
                hash += &method.hash;
            }
        }
        if record.hints.is_some() {
            hash += &evidence.hints_hash();
        }
        let text = evidence_text(version, self.target, evidence.lines, self.words);
        Some(State { hash, text })
    }
}

/// A constant of the function around a quote.
struct LocalVariable<'a> {
    target: SourceTarget<'a>,
    name: &'a str,
}

impl LocalVariable<'_> {
    fn find(&self, version: &FileVersion) -> Option<LocalConstant> {
        let evidence = locate_first(version, self.target.part, self.target.quote)?;
        let locals = evidence.local_constants(version);
        locals.into_iter().find(|local| local.name == self.name)
    }
}

impl Tracked for LocalVariable<'_> {
    fn recorded_text(&self, version: &FileVersion, record: &Record) -> Option<String> {
        let state = self.state(version, record)?;
        if !record.has_dependency(self.name, &state.hash) {
            return None;
        }
        Some(state.text)
    }

    fn state(&self, version: &FileVersion, _: &Record) -> Option<State> {
        let local = self.find(version)?;
        Some(State {
            text: text_on(version, &local.lines),
            hash: local.hash,
        })
    }
}

/// A constant of a file, or an attribute of a class.
struct Constant<'a> {
    definition: &'a Definition,
}

impl Constant<'_> {
    fn value_hash(&self, version: &FileVersion) -> String {
        version.value_hash(&version.definitions_named(&self.definition.qualified))
    }

    /// Each definition of it, as in the branches of an `if`, then each assignment in a constructor.
    fn text(&self, version: &FileVersion) -> String {
        let mut places = Vec::new();
        for definition in version.definitions_named(&self.definition.qualified) {
            places.push(version.lines_of(&version.span_with_context(definition)));
        }
        for statement in locals::constructor_overrides(version, self.definition) {
            places.push(version.lines_of(&statement));
        }
        text_on(version, &places)
    }
}

impl Tracked for Constant<'_> {
    fn recorded_text(&self, version: &FileVersion, record: &Record) -> Option<String> {
        let name = self.definition.name();
        // An attribute is recorded twice: with its value, and with how constructors assign it.
        let has_recorded_overrides = record.dependencies_named(name).count() > 1;
        if has_recorded_overrides
            && !record.has_dependency(name, &version.overrides_of(self.definition).hash)
        {
            return None;
        }
        if !record.has_dependency(name, &self.value_hash(version)) {
            return None;
        }
        Some(self.text(version))
    }

    fn state(&self, version: &FileVersion, _: &Record) -> Option<State> {
        Some(State {
            hash: self.value_hash(version) + &version.overrides_of(self.definition).hash,
            text: self.text(version),
        })
    }
}

fn text_on(version: &FileVersion, places: &[Lines]) -> String {
    let texts = places.iter().map(|&lines| version.abridged_text(lines));
    texts.collect()
}

/// The text of the evidence on `lines`, as a writer is shown it.
fn evidence_text(version: &FileVersion, target: SourceTarget, lines: Lines, words: &str) -> String {
    match target.part {
        Part::Key(key) if target.quote.is_none() => return version.key_text(key),
        Part::Example(symbol) | Part::Uses(symbol) => return version.example_text(symbol),
        _ => {}
    }
    if target.quote.is_none()
        && let Part::Symbol(symbol) = target.part
        && version.defines_type(symbol)
    {
        return type_text(version, symbol, lines, words);
    }
    version.abridged_text(lines)
}

/// The type on `lines`, with the signatures of its methods wherever in the file they stand. Only
/// the methods that are relevant to a statement of these `words` keep their bodies.
fn type_text(version: &FileVersion, type_name: &str, lines: Lines, words: &str) -> String {
    let mut text = String::new();
    let mut separate_members = String::new();
    let mut next_line = lines.first;
    for member in version.definitions() {
        let is_method = member.kind.is_callable() && member.owner() == type_name;
        let is_extension = member.kind == Kind::Extension && member.qualified == type_name;
        if !is_method && !is_extension {
            continue;
        }
        let keeps_body = is_method && is_relevant(version, words, member.name());
        let is_separate = !lines.contains(member.line);
        if is_separate && keeps_body {
            separate_members += &version.abridged_text(member.lines);
        } else if is_separate {
            separate_members += &format!("{} …\n", member.signature);
        } else if !keeps_body {
            let signature_end = last_line_of_signature(version, member);
            if (next_line..member.lines.last).contains(&signature_end) {
                text += &version.abridged_text(Lines::new(next_line, signature_end));
                next_line = member.lines.last + 1;
            }
        }
    }
    if next_line <= lines.last {
        text += &version.abridged_text(Lines::new(next_line, lines.last));
    }
    text + &separate_members
}

fn last_line_of_signature(version: &FileVersion, definition: &Definition) -> u32 {
    let before_body = version
        .text
        .get(..definition.body_start)
        .unwrap_or_default();
    version.lines_of(&(0..before_body.trim_end().len())).last
}
