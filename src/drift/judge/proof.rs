//! Whether a name in an old file was the project's own, and not a library's that the file merely used.

use serde::{Deserialize, Serialize};

use super::names::Thing;
use crate::base::RelPath;
use crate::code::lexical::CodeLine;
use crate::code::{Definition, Kind, Language, Visibility, lexical};
use crate::drift::mentions::{is_compound, is_distinctive};
use crate::drift::vocabulary::{self, Key, each_name};
use crate::manifest::tasks::Runner;
use crate::model::{Memo, recent_outlines};

/// What declares a flag may start this many lines above its name.
const FLAG_CONTEXT_LINES: usize = 2;
/// A variable as short as `app` or `r` may hold a value of any type.
const MAX_SHORTHAND_BYTES: usize = 3;
/// Read by systems and libraries, so they work whether or not the project's code reads them.
const COMMON_VARIABLES: &[&str] = &[
    "ALL_PROXY",
    "FORCE_COLOR",
    "GITHUB_ACTIONS",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "JAVA_HOME",
    "LC_ALL",
    "LD_LIBRARY_PATH",
    "NODE_ENV",
    "NODE_OPTIONS",
    "NODE_PATH",
    "NO_COLOR",
    "NO_PROXY",
    "RUST_BACKTRACE",
    "RUST_LOG",
    "SSL_CERT_FILE",
    "VIRTUAL_ENV",
];

/// The strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Proof {
    /// A public definition that is no member of a type.
    Export,
    Definition,
    /// A definition in a type that the doc does not name.
    Member,
    /// A definition that only its own file or type can use.
    Private,
    Flag,
    Task,
    /// An environment variable that the file reads.
    Variable,
    Parameter,
    /// A setting that is read, a string that is just this name, or an attribute that is only assigned.
    Literal,
}

impl Proof {
    pub fn find(
        thing: Thing,
        name: &str,
        path: &RelPath,
        text: &str,
        memo: &dyn Memo,
    ) -> Option<Self> {
        let lines: Vec<&str> = text.lines().collect();
        let at = lines_with(path, text, thing.key(name));
        match thing {
            Thing::Task(_) => Some(Self::Task),
            Thing::Flag if Runner::of_file(path.name()).is_some() => None,
            Thing::Flag => lexical::code_lines(text)
                .any(|line| at.contains(&line.index) && declares_flag(&lines, &line, name))
                .then_some(Self::Flag),
            Thing::Identifier { qualifier } => {
                let uses: Vec<&str> = at.iter().map(|&index| lines[index].trim()).collect();
                Self::of_identifier(qualifier, name, path, text, &uses, memo)
            }
        }
    }

    /// `uses` are the lines of `text` that have the name.
    fn of_identifier(
        qualifier: &str,
        name: &str,
        path: &RelPath,
        text: &str,
        uses: &[&str],
        memo: &dyn Memo,
    ) -> Option<Self> {
        if COMMON_VARIABLES.contains(&name) {
            return None;
        }
        if uses.iter().any(|line| reads_variable(line, name)) {
            return Some(Self::Variable);
        }
        let language = Language::of(path, text)?;
        let is_imported = uses.iter().any(|line| lexical::is_import(line));
        if !is_imported && uses.iter().any(|line| may_define(line, name)) {
            let outline = recent_outlines::of(memo, path, language, text);
            let definitions = || outline.definitions.iter();
            let mut named = definitions()
                .filter(|definition| definition.name() == name)
                .peekable();
            if named.peek().is_some() {
                let proof = |definition: &Definition| {
                    let proof = Self::of_definition(definition, qualifier, path)?;
                    Some(if is_export(definition) {
                        Self::Export
                    } else {
                        proof
                    })
                };
                return named.filter_map(proof).min();
            }
            if is_compound(name) && definitions().any(|definition| has_parameter(definition, name))
            {
                return Some(Self::Parameter);
            }
        }
        // A script takes from its environment what it expands and does not define.
        if !is_imported
            && is_variable_name(name)
            && uses.iter().any(|line| lexical::expands(line, name))
        {
            return Some(Self::Variable);
        }
        let is_set = |line: &&str| {
            is_key(line, name)
                || is_setting(line, name)
                || lexical::assigned_member(line) == Some(name)
        };
        (is_compound(name) && !is_imported && uses.iter().any(is_set)).then_some(Self::Literal)
    }

    /// If `qualifier.name` can be this definition. `np.mean` is not the project's `mean`, but in `client.send`
    /// the qualifier may be any variable.
    fn of_definition(definition: &Definition, qualifier: &str, path: &RelPath) -> Option<Self> {
        let last = qualifier.rsplit('.').next().unwrap_or_default();
        let first = qualifier.split('.').next().unwrap_or_default();
        let is_plain = !is_compound(definition.name());
        let owner = definition.owner();
        // A wrapper named after what it wraps leaves that name behind when it goes.
        let wraps_namesake = definition
            .bases
            .iter()
            .any(|base| base.rsplit('.').next() == Some(definition.name()));
        if definition.is_test || wraps_namesake {
            return None;
        }
        if qualifier.is_empty() {
            let is_private = definition.visibility == Visibility::Private;
            let is_minor = is_private || definition.kind == Kind::Field || definition.is_value();
            let proof = if is_private {
                Self::Private
            } else {
                Self::Definition
            };
            return (!is_plain || !is_minor).then_some(proof);
        }
        if owner.is_empty() {
            let is_in =
                |module: &str| path.stem() == module || path.parts().any(|part| part == module);
            let is_at_root = !is_plain && path.folder_str().is_empty();
            return (is_in(last) || is_in(first) || is_at_root).then_some(Self::Definition);
        }
        if owner.rsplit('.').next() == Some(last) {
            return Some(Self::Definition);
        }
        // A private type is no doc's subject, and may be a stand-in for a library's.
        if owner.starts_with('_') {
            return None;
        }
        let (owner, variable) = (owner.to_lowercase(), last.to_lowercase());
        let is_named_after = owner.ends_with(&variable);
        // A longer word that has nothing to do with the type more likely names a library, as in `redis.from_url`.
        let may_hold_it = last.len() <= MAX_SHORTHAND_BYTES
            || owner.contains(&variable)
            || path.stem() == last
            || lexical::is_receiver(last)
            || is_distinctive(definition.name());
        let is_variable = last.starts_with(char::is_lowercase) && may_hold_it;
        (is_named_after || (is_variable && !is_plain)).then_some(Self::Member)
    }

    pub fn is_doubtful(self) -> bool {
        matches!(self, Self::Parameter | Self::Literal)
    }

    /// Whether it is a name that any example may also give to something of its own.
    pub fn is_minor(self) -> bool {
        matches!(self, Self::Private | Self::Parameter | Self::Literal)
    }

    /// Whether a program can have it without spelling it out.
    pub fn may_be_implied(self) -> bool {
        matches!(self, Self::Flag | Self::Variable | Self::Literal)
    }
}

/// The indexes of the lines that have a name.
pub fn lines_with(path: &RelPath, text: &str, wanted: Key) -> Vec<usize> {
    let mut indexes = Vec::new();
    each_name(path, text, |key, index| {
        if key == wanted && indexes.last() != Some(&index) {
            indexes.push(index);
        }
    });
    indexes
}

fn is_export(definition: &Definition) -> bool {
    let is_variable = definition.is_value() && !is_variable_name(definition.name());
    let is_member = !definition.owner().is_empty() && !definition.kind.is_type();
    definition.visibility == Visibility::Public && !is_variable && !is_member
}

fn has_parameter(definition: &Definition, name: &str) -> bool {
    let (_, parameters) = definition.signature.split_once('(').unwrap_or_default();
    // Some languages write a parameter's type before its name.
    name.starts_with(char::is_lowercase)
        && definition.kind.is_callable()
        && definition.visibility == Visibility::Public
        && parameters
            .split(',')
            .any(|parameter| vocabulary::words(parameter).next() == Some(name))
}

/// Saves parsing the many files that only call it.
fn may_define(line: &str, name: &str) -> bool {
    line.match_indices(name).any(|(at, _)| {
        let is_assigned = line[at + name.len()..].trim_start().starts_with(['=', ':']);
        is_assigned || !line[..at].ends_with(['.', '"', '\''])
    })
}

/// Whether the name is a string that is looked up or given a value, and no mere item of data.
fn is_key(line: &str, name: &str) -> bool {
    line.match_indices(name).any(|(at, _)| {
        let before = line[..at].strip_suffix(['"', '\'']);
        let after = line[at + name.len()..].strip_prefix(['"', '\'']);
        before.zip(after).is_some_and(|(before, after)| {
            is_variable_name(name)
                || before.ends_with('(')
                || before.ends_with("== ")
                || (before.ends_with('[') && after.starts_with(']'))
                || [":", " =>", " in "]
                    .iter()
                    .any(|sign| after.starts_with(sign))
        })
    })
}

fn is_setting(line: &str, name: &str) -> bool {
    line.match_indices(name)
        .any(|(at, _)| lexical::takes_setting(&line[..at], &line[at + name.len()..]))
}

pub fn is_variable_name(name: &str) -> bool {
    !name.contains(|c: char| c.is_ascii_lowercase()) && name.contains('_')
}

fn reads_variable(line: &str, name: &str) -> bool {
    if !is_variable_name(name) {
        return false;
    }
    let Some((before, after)) = line.split_once(name) else {
        return false;
    };
    let has_default = before.ends_with("${") && after.starts_with(":-");
    let is_set = after
        .trim_start_matches(['"', '\'', ']'])
        .starts_with(" = ");
    has_default || (before.to_ascii_lowercase().contains("env") && !is_set)
}

fn declares_flag(lines: &[&str], at: &CodeLine, name: &str) -> bool {
    let index = at.index;
    let line = lines[index].trim();
    let context = &lines[index.saturating_sub(FLAG_CONTEXT_LINES)..=index];
    if context.iter().any(|line| lexical::passes_flag(line)) {
        return false;
    }
    let flag = format!("--{name}");
    // A list of bare names is more often passed on than declared.
    if !line.contains(&flag) && (line.contains("['") || line.contains("[\"")) {
        return false;
    }
    let (before, after) = line.split_once(&flag).unwrap_or_default();
    let is_case = after.starts_with(')') || after.starts_with("=*)") || before.starts_with("case ");
    let is_compared =
        before.trim_end_matches(['"', '\'']).ends_with("== ") || after.starts_with("\" =>");
    let is_help = before.len() <= "-x, ".len() && after.contains("  ");
    let is_declared = context.iter().any(|line| lexical::tells_of_flag(line));
    // Any other flag in a docstring is an example.
    is_help || (!at.is_docstring && (is_case || is_compared || is_declared))
}
