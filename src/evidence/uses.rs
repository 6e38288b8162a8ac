//! The evidence of `uses:path#Symbol`: which definitions use it.
//!
//! Unlike all other evidence it lies in many files, so it is known only for the working tree.

use std::collections::BTreeMap;

use super::cite::Cited;
use super::context::CheckContext;
use super::copy::is_copy;
use super::extract::{Evidence, hash};
use super::follow::{Found, Lookup, defines};
use super::target::SourceTarget;
use super::{Check, Checker, Citation, Part, Record, Target};
use crate::base::RelPath;
use crate::base::text::{clip, count, list};
use crate::base::words::bare_name;
use crate::code::Definition;
use crate::graph::{self, Certainty, Use};
use crate::model::{Project, Source, Symbol, split_mount};

/// With more users than this, a new one is no surprise, and the writer is warned.
const MAX_FEW_USERS: usize = 10;
/// Finding the one that is new takes a hash of all the others for each.
const MAX_USERS_TRIED: usize = 100;
const MAX_USERS_SHOWN: usize = 40;

/// A definition that uses the cited one, or the top of a file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct User<'a> {
    path: &'a RelPath,
    qualified: Option<&'a str>,
}

impl User<'_> {
    fn address(&self) -> String {
        match self.qualified {
            Some(name) => format!("{}#{name}", self.path),
            None => self.path.to_string(),
        }
    }

    fn name(&self) -> &str {
        self.qualified.unwrap_or(self.path.name())
    }

    /// Whether its name is enough to tell it from all others.
    fn is_unique(&self, project: &Project) -> bool {
        let Some(name) = self.qualified else {
            let mut paths = project.sources.keys();
            return !paths.any(|path| path.name() == self.path.name() && path != self.path);
        };
        let mut namesakes = project.symbols_named(bare_name(name));
        !namesakes.any(|it| it.definition.qualified == name && it.source.path != *self.path)
    }
}

/// By their names alone, so that a user may move to another file.
fn hash_names(users: &[User]) -> String {
    let mut names: Vec<&str> = users.iter().map(User::name).collect();
    names.sort_unstable();
    hash(names)
}

fn hash_addresses(users: &[User]) -> String {
    hash(users.iter().map(|user| format!("at {}", user.address())))
}

fn are_recorded(users: &[User], record: &Record) -> bool {
    record.evidence == hash_names(users) || record.evidence == hash_addresses(users)
}

/// The users of a symbol, each with its first use.
struct Users<'a> {
    symbol: Symbol<'a>,
    first_uses: BTreeMap<User<'a>, Use<'a>>,
}

impl<'a> Users<'a> {
    /// A use that is only possible counts too, since it may well make "only X calls this" false.
    fn of(
        project: &'a Project,
        source: &'a Source,
        qualified: &str,
        edition: Option<u8>,
    ) -> Option<Self> {
        let mut definitions = source.outline()?.named(qualified);
        definitions.retain(|definition| definition.qualified == qualified);
        let symbol = Symbol::new(source, Definition::main(&definitions)?);
        let mut first_uses = BTreeMap::new();
        for usage in graph::recorded_callers(project, symbol, edition.is_none()) {
            let user = user_of(&usage);
            let is_itself = *user.path == source.path && user.qualified == Some(qualified);
            if !is_itself && (symbol.is_test() || !usage.is_test()) {
                first_uses.entry(user).or_insert(usage);
            }
        }
        Some(Self { symbol, first_uses })
    }

    fn all(&self) -> Vec<User<'a>> {
        self.first_uses.keys().copied().collect()
    }

    fn evidence(&self, project: &Project) -> Evidence {
        let users = self.all();
        let hash = if users.iter().all(|user| user.is_unique(project)) {
            hash_names(&users)
        } else {
            hash_addresses(&users)
        };
        Evidence::new(hash, self.symbol.definition.lines)
    }

    /// How they differ from the recorded ones, which are known only by their hash.
    fn difference(&self, record: &Record) -> Option<String> {
        let users = self.all();
        if are_recorded(&users, record) {
            return None;
        }
        let name = &self.symbol.definition.qualified;
        if users.is_empty() {
            return Some(format!("nothing uses {name} any more"));
        }
        for (index, user) in users.iter().enumerate().take(MAX_USERS_TRIED) {
            let mut others = users.clone();
            others.remove(index);
            if are_recorded(&others, record) {
                return Some(format!("{} now uses {name}", user.name()));
            }
        }
        let names = list(users.iter().map(User::name), 4);
        Some(format!("the users of {name} changed: they are now {names}"))
    }
}

/// What a function nests in it is part of that function.
fn user_of<'a>(usage: &Use<'a>) -> User<'a> {
    let source: &'a Source = usage.source;
    let mut user = usage.enclosing;
    let mut parent = user.and_then(|definition| definition.parent);
    while let Some(outer) = parent.and_then(|index| source.symbol(index)) {
        if outer.definition.kind.is_callable() {
            user = Some(outer.definition);
        }
        parent = outer.definition.parent;
    }
    User {
        path: &source.path,
        qualified: user.map(|definition| definition.qualified.as_str()),
    }
}

/// Cites the users of a symbol for a statement of these `words`.
pub(super) fn cite_uses(
    project: &Project,
    source: &Source,
    qualified: &str,
    words: &str,
) -> Option<Cited> {
    let edition = Some(Record::LATEST_EDITION);
    let users = Users::of(project, source, qualified, edition)?;
    let evidence = users.evidence(project);
    let mut record = Record::of_evidence(&evidence, words);
    record.edition = edition;
    let mut namesakes = project.symbols_named(bare_name(qualified));
    if namesakes.any(|it| it.definition.qualified == qualified && it.source.path != source.path) {
        record.had_duplicate = true;
        record.file = Some(Record::hash_file(source.digest));
    }

    let all = users.all();
    let names = list(all.iter().map(User::name), MAX_FEW_USERS);
    let is_named =
        |user: &User| words.contains(bare_name(user.qualified.unwrap_or(user.path.stem())));
    let warning = if all.len() > MAX_FEW_USERS {
        Some(format!(
            "{qualified} has {}, so each new one will mark the statement stale: cite uses: only \
             for what few may use",
            count(all.len(), "user")
        ))
    } else if !all.iter().all(is_named) {
        Some(format!(
            "outside tests, {qualified} is used by {names}: check that the statement agrees"
        ))
    } else {
        None
    };
    let target = Target::Source {
        path: source.path.clone(),
        part: Part::Uses(qualified.to_owned()),
        quote: None,
    };
    Some(Cited {
        citation: Citation::new(target, Some(record)),
        lines: Some(evidence.lines),
        warning,
        narrower: None,
    })
}

impl<'a> CheckContext<'a> {
    /// Compares the users of the cited symbol with the recorded ones.
    pub fn find_uses(
        &mut self,
        target: SourceTarget,
        qualified: &str,
        record: &Record,
    ) -> Lookup<'a> {
        self.has_searched = true;
        let project = self.project;
        let source = self.source_of_used(target, qualified, record);
        let Some(users) =
            source.and_then(|source| Users::of(project, source, qualified, record.edition))
        else {
            return Lookup::Missing(format!("{qualified} is gone from {}", target.path));
        };
        let source = users.symbol.source;
        for read in users
            .first_uses
            .values()
            .map(|it| it.source)
            .chain([source])
        {
            self.inputs.insert(read.path.clone(), read.digest);
        }
        let found = Found {
            source,
            part: target.part.clone(),
            evidence: users.evidence(project),
        };
        match users.difference(record) {
            Some(reason) => Lookup::Changed(found, reason),
            None => Lookup::Same(found),
        }
    }

    /// The cited file, or else the one file to which the symbol has moved.
    fn source_of_used(
        &self,
        target: SourceTarget,
        qualified: &str,
        record: &Record,
    ) -> Option<&'a Source> {
        let project = self.project;
        let cited = project.source_spelled(target.path);
        if cited.is_some_and(|source| defines(source, qualified)) {
            return cited;
        }
        let mut homes: Vec<&'a Source> = project
            .symbols_named(bare_name(qualified))
            .filter(|symbol| symbol.definition.qualified == qualified)
            .map(|symbol| symbol.source)
            .filter(|source| source.role.is_own())
            .filter(|source| !record.had_duplicate || record.has_file(source.digest))
            .collect();
        homes.dedup_by(|later, earlier| later.path == earlier.path);
        homes.retain(|source| !is_copy(project, target, &source.path, record));
        match homes[..] {
            [only] => Some(only),
            _ => None,
        }
    }
}

impl Checker {
    /// For a citation of `uses:`, a line for each user as it is now. `None` for any other.
    pub fn users_text(&self, project: &Project, check: &Check) -> Option<String> {
        let target = check.now.as_ref()?.as_source()?;
        let Part::Uses(qualified) = target.part else {
            return None;
        };
        if check.citation.is_mounted {
            let (name, path) = split_mount(target.path.as_str())?;
            let mounted = project.mounts.project(name)?;
            let text = users_text(mounted.as_ref().as_ref(), path, qualified)?;
            return Some(format!("In @{name}:\n{text}"));
        }
        users_text(project, target.path.as_str(), qualified)
    }
}

fn users_text(project: &Project, path: &str, qualified: &str) -> Option<String> {
    let users = Users::of(
        project,
        project.source(path)?,
        qualified,
        Some(Record::LATEST_EDITION),
    )?;
    let mut text = String::new();
    for (user, usage) in users.first_uses.iter().take(MAX_USERS_SHOWN) {
        let file = project.text(usage.source).unwrap_or_default();
        let code = file.lines().nth(usage.line.saturating_sub(1) as usize);
        let code = clip(code.unwrap_or_default().trim(), 120);
        let doubt = match usage.certainty {
            Certainty::Sure => "",
            Certainty::Possible(_) => " (possibly)",
            Certainty::ByName => " (by name only)",
        };
        text += &format!("{} :{}{doubt}  {code}\n", user.address(), usage.line);
    }
    match users.first_uses.len() {
        0 => text += "Nothing outside tests uses it.\n",
        total if total > MAX_USERS_SHOWN => {
            text += &format!("… and {} more\n", total - MAX_USERS_SHOWN);
        }
        _ => {}
    }
    Some(text)
}
