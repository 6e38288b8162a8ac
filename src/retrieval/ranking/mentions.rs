//! The definitions, paths and messages that a question quotes, as places in the project.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::model::max;
use crate::base::{Lines, RelPath};
use crate::code::{Definition, Kind, Language};
use crate::model::{Role, Symbol};
use crate::retrieval::occurrences::{self, FileMatches};
use crate::retrieval::{Question, Search, names};

/// A name that more files define points to none of them.
const MAX_DEFINING_FILES: usize = 12;
/// The same for a path or a message.
const MAX_MATCHING_FILES: usize = 3;
const MAX_MODULES: usize = 100;
const MIN_MESSAGE_BYTES: usize = 12;

/// How a question points to one file. Each strength is from 0 to 1.
#[derive(Default)]
pub(super) struct Mention {
    /// Of the strongest mention.
    pub strength: f64,
    /// By its line, each definition that is named as code, with the chance that it is the one meant.
    definitions: BTreeMap<u32, f64>,
    /// The lines that it leads to, each with its strength.
    lines: Vec<(u32, f64)>,
}

impl Mention {
    /// About how many of the file's definitions are named as code.
    pub fn definition_count(&self) -> f64 {
        self.definitions.values().sum()
    }

    fn add(&mut self, line: Option<u32>, strength: f64) {
        self.strength = self.strength.max(strength);
        self.lines.extend(line.map(|line| (line, strength)));
    }

    /// Of the strongest mention that leads to one of these lines.
    pub fn strength_within(&self, lines: Lines) -> f64 {
        max(self
            .lines
            .iter()
            .filter(|(line, _)| lines.contains(*line))
            .map(|(_, strength)| *strength))
    }
}

pub(super) type Mentions = FxHashMap<RelPath, Mention>;

pub(super) fn find(search: &Search, question: &Question) -> Mentions {
    let mut mentions = Mentions::default();
    for (name, weight) in &question.names {
        let symbols = meanings(search, name);
        let chance = 1.0 / symbols.len() as f64;
        for Symbol { source, definition } in &symbols {
            let mention = mentions.entry(source.path.clone()).or_default();
            mention.add(Some(definition.line), weight * chance.sqrt());
            if question.is_written_as_code(name) {
                let known = mention.definitions.entry(definition.line).or_default();
                *known = known.max(chance);
            }
        }
    }
    let mut add = |path: &RelPath, line: Option<u32>, strength: f64| {
        let mention = mentions.entry(path.clone()).or_default();
        mention.add(line, strength);
    };
    let paths = question
        .paths
        .iter()
        .map(|quoted| (quoted.path.clone(), quoted.line));
    let modules = module_files(question).into_iter().map(|path| (path, None));
    for (path, line) in paths.chain(modules) {
        let files = files_at(search, &path);
        for file in &files {
            add(file, line, 1.0 / files.len() as f64);
        }
    }
    for message in &question.messages {
        let files = files_with_message(search, message);
        for file in &files {
            for line in &file.lines {
                add(
                    &file.source.path,
                    Some(line.number),
                    1.0 / files.len() as f64,
                );
            }
        }
    }
    mentions
}

/// Whether a question writes the name of a function or a constant as code, or as a word beside its type's name,
/// as in "the read method of `MapAdapter`".
pub(super) fn is_named(question: &Question, definition: &Definition) -> bool {
    let name = definition.name();
    let mut owners = definition.owner().split('.');
    // Where a constructor bears its type's name, it is the type that is meant.
    if definition.kind.holds_members()
        || definition.is_test
        || definition.is_declaration
        || owners.clone().any(|owner| owner == name)
    {
        return false;
    }
    let mut written_as_code = question.names.iter().filter(|(_, weight)| **weight >= 1.0);
    if written_as_code.any(|(typed, _)| {
        typed.contains(name) && definition.answers_to(&Symbol::dotted_name(typed))
    }) {
        return true;
    }
    question
        .wordings
        .iter()
        .flatten()
        .any(|word| word.text == name)
        && owners.any(|owner| question.names.contains_key(owner))
}

/// The one function that makes a message which a short question quotes. A report quotes too much for that.
pub(super) fn origin_of_message<'a>(
    search: &Search<'a>,
    question: &Question,
) -> Option<Symbol<'a>> {
    if question.is_report() {
        return None;
    }
    let mut files = files_with_message(search, question.messages.first()?);
    files.retain(|file| file.source.role == Role::Code && search.allows(&file.source.path));
    let [FileMatches { source, lines }] = &files[..] else {
        return None;
    };
    let definition = source
        .outline()?
        .enclosing_definition(lines.first()?.number)?;
    Some(Symbol::new(source, definition))
}

/// The likeliest definitions of a name, or else of its last part: `pool.get` may be on a variable.
pub(super) fn meanings<'a>(search: &Search<'a>, name: &str) -> Vec<Symbol<'a>> {
    let mut symbols = names::symbols(search.wiki, name);
    if symbols.is_empty()
        && let Some((_, last)) = name.rsplit_once(['.', ':'])
    {
        symbols = names::symbols(search.wiki, last);
    }
    let class = |symbol: &Symbol| (symbol.source.role, symbol.definition.kind == Kind::Field);
    let best = symbols.first().map(class);
    symbols.retain(|symbol| Some(class(symbol)) == best && !symbol.definition.is_test);
    if symbols.len() > MAX_DEFINING_FILES {
        symbols.clear();
    }
    symbols
}

/// The files that dotted names may stand for: `a.b.C` may be in the module `a.b`.
fn module_files(question: &Question) -> Vec<String> {
    let mut modules = Vec::new();
    for name in question.names.keys().filter(|name| name.contains('.')) {
        modules.extend(name.match_indices('.').skip(1).map(|(end, _)| &name[..end]));
        modules.push(*name);
    }
    modules
        .into_iter()
        .take(MAX_MODULES)
        .flat_map(Language::module_files)
        .collect()
}

/// The sources that share the longest end with a path, which in a trace starts on another machine.
fn files_at<'a>(search: &Search<'a>, path: &str) -> Vec<&'a RelPath> {
    let project = &search.wiki.project;
    let shorter = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
    // `lib/other/util.py` is not every `util.py`.
    let shorter = shorter.filter(|tail| tail.contains('/') || project.sources.contains_key(*tail));
    for tail in std::iter::once(path).chain(shorter) {
        let mut files = search.wiki.links().ending_with(tail);
        if files.len() > MAX_MATCHING_FILES {
            break;
        }
        files.retain(|file| project.sources.contains_key(*file));
        if !files.is_empty() {
            return files;
        }
    }
    Vec::new()
}

fn files_with_message<'a>(search: &Search<'a>, message: &str) -> Vec<FileMatches<'a>> {
    let find = |text| {
        occurrences::in_sources(
            &search.wiki.project,
            search.index,
            text,
            &RelPath::root(),
            10,
        )
    };
    let mut files = find(message);
    // What a message quotes was filled in when it was printed, so its longest other part is tried too.
    let outside_quotes = message.split(['"', '\'', '`']).step_by(2).map(str::trim);
    let fixed = outside_quotes
        .max_by_key(|part| part.len())
        .unwrap_or_default();
    if files.is_empty()
        && fixed != message
        && fixed.len() >= MIN_MESSAGE_BYTES
        && fixed.contains(' ')
    {
        files = find(fixed);
        files.retain(|file| file.source.role == Role::Code);
    }
    if files.len() > MAX_MATCHING_FILES {
        files.clear();
    }
    files
}
