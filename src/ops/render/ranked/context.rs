//! The lines that spare a reader the next question: who calls the best code, and what it reads.

use super::passage::{Renderer, Shown};
use crate::analysis::{Command, Wiki};
use crate::base::text::clip;
use crate::code::Definition;
use crate::graph::{self, Certainty};
use crate::model::Symbol;
use crate::ops::render::{labelled, use_site};
use crate::retrieval::excerpt::heaviest_first;

const MAX_COMMANDS: usize = 8;
const MAX_CALLERS: usize = 4;
const MAX_VALUES: usize = 4;

/// The values that some definitions read, those with the question's words first, unless they are among `all`
/// that is shown. A value that is made elsewhere, such as a logger, tells nothing.
pub(super) fn values(renderer: &Renderer, readers: &[Symbol], all: &[Shown]) -> Vec<String> {
    let is_shown = |Symbol { source, definition }: Symbol| {
        all.iter().any(|shown| {
            *shown.passage.path == source.path && shown.lines.contains(definition.line)
        })
    };
    let mut values: Vec<Symbol> = Vec::new();
    for &reader in readers.iter().filter(|it| !it.definition.kind.is_type()) {
        for value in graph::settings_read(&renderer.wiki.project, reader) {
            if has_literal(value.definition) && !is_shown(value) && !values.contains(&value) {
                values.push(value);
            }
        }
    }
    let names = values.iter().map(|value| value.definition.name());
    let weights = renderer.ranking.term_weights.weigh(names, false);
    let line = |position: usize| {
        let Symbol { source, definition } = values[position];
        let signature = clip(&definition.signature, 120);
        format!("Reads {}:{} {signature}", source.path, definition.line)
    };
    let best = heaviest_first(&weights).into_iter().take(MAX_VALUES);
    best.map(line).collect()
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
pub(super) fn users(wiki: &Wiki, symbol: Symbol) -> Option<String> {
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
