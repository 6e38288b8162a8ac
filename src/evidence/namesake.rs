//! Follows a definition that has both moved and changed, and so can be known only by its name.
//!
//! A check finds the namesake without reading history, since it runs for every answer. Whether the
//! namesake really took the definition's place is asked only for a writer.

use super::context::CheckContext;
use super::copy::is_named_as_copy;
use super::follow::defines;
use super::history::Fate;
use super::similarity::code_similarity;
use super::target::SourceTarget;
use super::version::FileVersion;
use super::{Check, Checker, Part, Target};
use crate::base::RelPath;
use crate::base::words::bare_name;
use crate::code::Definition;
use crate::model::{Project, Role};

type Place<'a> = (&'a RelPath, &'a Definition);

/// The one definition that carries on the name of a cited one that is gone, with the same quote.
pub(super) fn find(project: &Project, cited: SourceTarget) -> Option<Target> {
    let Part::Symbol(symbol) = cited.part else {
        return None;
    };
    let cited_file = project.source_spelled(cited.path);
    let is_still_there = match cited_file {
        Some(source) => defines(source, symbol),
        None => project.texts.is_present(cited.path),
    };
    if is_still_there {
        return None;
    }
    let role = cited_file.map_or_else(|| Role::of(cited.path, true), |source| source.role);
    let mut places = places_named(project, bare_name(symbol));
    places.retain(|(path, _)| {
        path.extension() == cited.path.extension()
            && project
                .source(path.as_str())
                .is_some_and(|it| it.role == role)
            && !(cited_file.is_some() && is_named_as_copy(cited.path, path))
    });
    let (path, definition) = closest(project, cited.path, symbol, &places)?;
    Some(Target::Source {
        path: path.clone(),
        part: Part::Symbol(definition.qualified.to_string()),
        quote: cited.quote.map(str::to_owned),
    })
}

fn bases_of<'a>(project: &'a Project, type_name: &str) -> Vec<&'a str> {
    let types = places_named(project, bare_name(type_name)).into_iter();
    let bases = types.flat_map(|(_, it)| &it.bases);
    bases.map(|base| base.as_str()).collect()
}

fn places_named<'a>(project: &'a Project, name: &str) -> Vec<Place<'a>> {
    let resolver = project.resolver();
    let named = resolver.named(name).iter();
    let mut places: Vec<Place> = named.map(|&place| resolver.at(place)).collect();
    places.dedup_by(|a, b| a.0 == b.0 && a.1.qualified == b.1.qualified);
    places
}

/// The same qualified name; or else the member of a base of its type; or else that of a type nearby.
fn closest<'a>(
    project: &Project,
    cited: &RelPath,
    symbol: &str,
    places: &[Place<'a>],
) -> Option<Place<'a>> {
    let folder = cited.folder();
    let is_near =
        |path: &RelPath| folder.is_root() || path.as_str().starts_with(&format!("{folder}/"));

    let mut found = places.to_vec();
    found.retain(|(_, it)| it.qualified == symbol);
    if found.is_empty() {
        let (owner, _) = symbol.rsplit_once('.')?;
        let bases = bases_of(project, owner);
        let is_base = |name: &str| bases.contains(&name);
        found = places.to_vec();
        if places.iter().any(|(_, it)| is_base(it.owner())) {
            found.retain(|(_, it)| is_base(it.owner()));
        } else {
            found.retain(|(path, it)| !it.owner().is_empty() && is_near(path));
        }
    }
    // A whole tree may have moved into a folder such as `src/`.
    let nested = format!("/{cited}");
    let is_nested = |path: &RelPath| path.as_str().ends_with(&nested);
    if found.iter().any(|(path, _)| is_nested(path)) {
        found.retain(|(path, _)| is_nested(path));
    }
    if found.len() > 1 {
        found.retain(|(path, _)| is_near(path));
    }
    (found.len() == 1).then(|| found[0])
}

impl CheckContext<'_> {
    /// Whether `namesake` has taken the place of `cited`: it did not stand beside it, and if it is
    /// another type's member, its code is related.
    pub(super) fn is_successor(
        &mut self,
        cited: SourceTarget,
        namesake: SourceTarget,
        history: &Fate,
    ) -> bool {
        if cited.quote != namesake.quote {
            return true;
        }
        let (Some(old_name), Some(new_name)) = (cited.part.symbol(), namesake.part.symbol()) else {
            return false;
        };
        let Some(commit) = &history.last_seen else {
            return old_name == new_name;
        };
        let project = self.project;
        let then = |path: &RelPath, name: &str| {
            code_of(&FileVersion::at_commit(project, path, commit)?, name)
        };
        if then(namesake.path, new_name).is_some() {
            return false;
        }
        if old_name == new_name {
            return true;
        }
        let version = self.version_at(namesake.path);
        let now = version.and_then(|version| code_of(&version, new_name));
        let both = then(cited.path, old_name).zip(now);
        both.is_some_and(|(was, now)| code_similarity(&was, &now).is_some())
    }
}

fn code_of(version: &FileVersion, symbol: &str) -> Option<String> {
    let definition = Definition::main(&version.definitions_named(symbol))?;
    Some(version.abridged_text(definition.lines))
}

impl Checker {
    /// What has surely taken the place of the evidence of `check`, for a writer who was shown that.
    /// Only a task shows where a passage of the docs went, since its mark does not say.
    pub fn successor(
        &self,
        project: &Project,
        check: &Check,
        words: &str,
        was_in_task: bool,
    ) -> Option<Target> {
        let may_have_moved = was_in_task && check.may_have_moved(project);
        if !may_have_moved && check.namesake.is_none() && !check.has_changed_lines() {
            return None;
        }
        let fate = self.fate(project, check, words);
        if may_have_moved && let Some(moved) = self.moved_passage(project, check, &fate) {
            return Some(moved.target);
        }
        if !fate.is_successor {
            return None;
        }
        if check.namesake.is_some() {
            return check.namesake.clone();
        }
        Some(Target::Source {
            path: check.citation.target.path()?.clone(),
            part: Part::Lines(fate.now?.lines),
            quote: None,
        })
    }
}
