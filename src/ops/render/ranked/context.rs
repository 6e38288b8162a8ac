//! The lines that spare a reader the next question: who calls the best code, and what it reads.

use super::passage::{Renderer, Shown};
use crate::analysis::{Command, Wiki};
use crate::base::text::clip;
use crate::base::{Lines, RelPath};
use crate::code::Definition;
use crate::graph::{self, Certainty};
use crate::model::Symbol;
use crate::ops::render::{labelled, use_site};
use crate::retrieval::excerpt::heaviest_first;

const MAX_COMMANDS: usize = 8;
const MAX_CALLERS: usize = 4;
const MAX_VALUES: usize = 4;
/// The values are given that this many of the best definitions read.
const MAX_READERS: usize = 4;
const MAX_OTHER_DEFINITIONS: usize = 4;

/// What a reader would ask next, to stand under the passages that it is about. Those are known by their positions
/// among all that are shown.
pub(super) struct Context<'r> {
    /// Of the best definition, or else the best passage of a source.
    position: usize,
    /// Each after the position of the first definition that reads it.
    values: Vec<(usize, Symbol<'r>)>,
    users: Option<String>,
}

impl<'r> Context<'r> {
    pub fn of<'a: 'r>(renderer: &Renderer<'r, 'a>, all: &[Shown<'r, 'a>]) -> Self {
        let wiki = renderer.wiki;
        let of_definition = all.iter().position(|it| it.passage.definition.is_some());
        let of_source = all
            .iter()
            .position(|it| !wiki.project.pages.contains_key(it.passage.path));
        let symbols = all.iter().enumerate().filter_map(|(position, shown)| {
            let source = wiki.project.source(shown.passage.path.as_str())?;
            Some((position, Symbol::new(source, shown.passage.definition?)))
        });
        let readers: Vec<(usize, Symbol<'r>)> = symbols.take(MAX_READERS).collect();
        Self {
            position: of_definition.or(of_source).unwrap_or(usize::MAX),
            values: values(renderer, &readers),
            users: readers.first().and_then(|&(_, best)| users(wiki, best)),
        }
    }

    /// Each after the position of its passage. Without what is among `all` that is shown.
    pub fn lines(&self, renderer: &Renderer, all: &[Shown]) -> Vec<(usize, String)> {
        let Some(best) = all.get(self.position) else {
            return Vec::new();
        };
        let is_shown = |value: &Symbol| {
            all.iter().any(|shown| {
                *shown.passage.path == value.source.path
                    && shown.lines.contains(value.definition.line)
            })
        };
        let mut lines = Vec::new();
        let values = self
            .values
            .iter()
            .filter(|(reader, value)| *reader < all.len() && !is_shown(value));
        for (reader, Symbol { source, definition }) in values.take(MAX_VALUES) {
            let (path, signature) = (&source.path, clip(&definition.signature, 120));
            lines.push((
                *reader,
                format!("Reads {path}:{} {signature}", definition.line),
            ));
        }
        let others = other_definitions(renderer, best.passage.path, all);
        for line in self.users.clone().into_iter().chain(others) {
            lines.push((self.position, line));
        }
        lines
    }
}

/// The values that some definitions read, those with the question's words first. A value that is made elsewhere,
/// such as a logger, tells nothing.
fn values<'r>(
    renderer: &Renderer<'r, '_>,
    readers: &[(usize, Symbol<'r>)],
) -> Vec<(usize, Symbol<'r>)> {
    let wiki = renderer.wiki;
    let mut values: Vec<(usize, Symbol)> = Vec::new();
    for &(position, reader) in readers
        .iter()
        .filter(|(_, it)| !it.definition.kind.is_type())
    {
        for value in graph::settings_read(&wiki.project, reader) {
            if has_literal(value.definition) && values.iter().all(|(_, known)| *known != value) {
                values.push((position, value));
            }
        }
    }
    let names = values.iter().map(|(_, value)| value.definition.name());
    let weights = renderer.ranking.term_weights.weigh(names, false);
    let positions = heaviest_first(&weights).into_iter();
    positions.map(|position| values[position]).collect()
}

/// Whether a number, a string or a truth value follows its name, and says more than the name does.
fn has_literal(value: &Definition) -> bool {
    let (_, rest) = value.signature.split_once(value.name()).unwrap_or_default();
    let is_literal = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit())
            || ["true", "false"].contains(&word.to_lowercase().as_str())
    };
    let mut words = rest.split(|c: char| !c.is_alphanumeric());
    let name = value.name().to_lowercase();
    let bare = rest.trim_matches(|c: char| !c.is_alphanumeric());
    let repeats_name = !bare.is_empty() && name.ends_with(&bare.to_lowercase());
    !repeats_name
        && !name.contains("logger")
        && (rest.contains(['"', '\'', '`', '[', '{']) || words.any(is_literal))
}

/// Its sure users outside tests.
fn users(wiki: &Wiki, symbol: Symbol) -> Option<String> {
    if symbol.definition.kind.is_type() {
        return None;
    }
    let mut uses = graph::callers_in_users(&wiki.project, wiki.graph(), symbol);
    uses.retain(|usage| usage.certainty == Certainty::Sure && !usage.is_test());
    uses.dedup_by_key(|usage| {
        (
            &usage.source.path,
            usage.enclosing.map(|caller| caller.line),
        )
    });
    labelled("Used by", uses.iter().map(use_site), MAX_CALLERS)
}

/// The best definitions of a file that found no room.
fn other_definitions(renderer: &Renderer, path: &RelPath, all: &[Shown]) -> Option<String> {
    let is_shown = |lines: Lines| {
        all.iter()
            .any(|shown| shown.passage.path == path && shown.passage.lines.overlaps(lines))
    };
    let names = renderer
        .ranking
        .passages
        .iter()
        .filter(|passage| {
            passage.path == path && passage.coverage > 0.0 && !is_shown(passage.lines)
        })
        .filter_map(|passage| {
            passage
                .definition
                .filter(|definition| passage.lines.contains(definition.line))
        })
        .map(|definition| format!("#{} :{}", definition.qualified, definition.line));
    labelled(
        "Not shown, in this file",
        names.take(MAX_OTHER_DEFINITIONS),
        MAX_OTHER_DEFINITIONS,
    )
}

/// A line for each, with the file that it comes from.
pub(super) fn commands(commands: &[&Command]) -> String {
    let mut text = String::new();
    for command in commands.iter().take(MAX_COMMANDS) {
        text += &format!(
            "{}: {} (by {})\n",
            command.purpose.label(),
            command.line_from_root(),
            command.source
        );
    }
    text
}
