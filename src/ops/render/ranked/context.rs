//! The lines that spare a reader the next question: who calls the best code, what it reads, what is written of it.

use super::passage::Shown;
use crate::analysis::{Command, Wiki};
use crate::authoring::shown;
use crate::base::text::clip;

use crate::graph::{self, Certainty};

use crate::model::Symbol;
use crate::ops::render::{labelled, use_site};

const MAX_COMMANDS: usize = 8;
const MAX_CALLERS: usize = 4;
const MAX_CONSTANTS: usize = 3;
const MAX_STATEMENTS: usize = 2;

/// Its sure users outside tests, and the constants that it reads unless they are among `all` that is shown.
pub(super) fn of_definition(wiki: &Wiki, symbol: Symbol, all: &[Shown]) -> Vec<String> {
    let mut lines = Vec::new();
    if symbol.definition.kind.is_type() {
        return lines;
    }
    for Symbol { source, definition } in graph::values_read(&wiki.project, symbol) {
        let is_shown = all.iter().any(|shown| {
            *shown.passage.path == source.path && shown.lines.contains(definition.line)
        });
        if definition.is_value() && !is_shown && lines.len() < MAX_CONSTANTS {
            lines.push(format!(
                "Reads {}:{} {}",
                source.path,
                definition.line,
                clip(&definition.signature, 120)
            ));
        }
    }
    let mut uses = graph::callers_in_users(&wiki.project, wiki.graph(), symbol);
    uses.retain(|usage| usage.certainty == Certainty::Sure && !usage.is_test());
    uses.dedup_by_key(|usage| {
        (
            &usage.source.path,
            usage.enclosing.map(|caller| caller.line),
        )
    });
    lines.extend(labelled("Used by", uses.iter().map(use_site), MAX_CALLERS));
    lines
}

/// The statements that cite the lines of a passage, but for those of pages that are among `all` that is shown.
pub(super) fn written_about(wiki: &Wiki, best: &Shown, all: &[Shown]) -> Vec<String> {
    let Some(source) = wiki.project.source(best.passage.path.as_str()) else {
        return Vec::new();
    };
    let mut citing = wiki.citing(source, Some(best.passage.lines));
    citing.retain(|(file, _)| all.iter().all(|shown| *shown.passage.path != file.path));
    let mut lines = Vec::new();
    for (file, checked) in citing.iter().take(MAX_STATEMENTS) {
        let statement = shown::statement(
            &wiki.project,
            file,
            checked.statement,
            std::slice::from_ref(checked),
        );
        lines.push(format!(
            "Written, {}: {statement}",
            wiki.project.layout.page_name(&file.path)
        ));
    }
    lines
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
