//! What a writer gets who asks for more: a definition, a file, or a section of a doc.

use super::bundle::{Bundle, marked};
use super::code;
use crate::analysis::Wiki;
use crate::analysis::reading::WeightedFile;
use crate::base::{Lines, tokens};
use crate::evidence::heading;
use crate::model::{Source, Symbol};
use crate::tasks::material::start_of;

/// Kept for the names of what does not fit.
const NAMES_TOKENS: usize = 120;
/// For a piece's heading and fence.
const FRAME_TOKENS: usize = 40;
const MAX_MEMBER_LINES: u32 = 500;

/// As much of `path`, `path#Symbol` or `path#Heading` as fits in `budget`. `None` if `name` is none
/// of these.
pub fn read(wiki: &Wiki, name: &str, budget: usize) -> Option<String> {
    let (path, part) = name.split_once('#').unwrap_or((name, ""));
    let source = wiki.project.source(path)?;
    let text = marked(wiki, source, &wiki.project.text(source)?);
    if let Some(section) = heading::section(&wiki.project, source, part) {
        let lines = Vec::from_iter(section.of(&text).map(|(_, line)| line));
        return Some(piece(name, &lines.join("\n"), budget));
    }
    let symbols = definitions(wiki, source, part);
    if part.is_empty() && (symbols.is_empty() || tokens::estimate(&text) + FRAME_TOKENS <= budget) {
        return Some(piece(name, &text, budget));
    }

    let first = *symbols.first()?;
    let mut bundle = Bundle::new(wiki, budget);
    if part.is_empty() {
        let heading = format!("{path}, outside its functions and types");
        bundle.push(piece(&heading, &top_level(source, &text), budget / 2));
    }
    bundle.keeping(NAMES_TOKENS, |bundle| {
        bundle.push_abridged(first);
        bundle.push_code(symbols.iter().copied(), MAX_MEMBER_LINES);
        bundle.push_values();
    });
    bundle.push_names_left(&symbols);
    Some(bundle.pieces.join("\n"))
}

/// The definition of that name and its members, or with no name the file's. What does most comes first.
fn definitions<'a>(wiki: &Wiki, source: &'a Source, name: &str) -> Vec<Symbol<'a>> {
    let mut symbols = Vec::from_iter(source.symbols().filter(|symbol| {
        let definition = symbol.definition;
        let is_part = name.is_empty() || definition.owner() == name;
        (definition.answers_to(name) && !definition.is_declaration)
            || (is_part && code::is_piece(*symbol))
    }));
    let weight = 1.0;
    let ranked = code::ranked(wiki, &[WeightedFile { source, weight }]);
    symbols.sort_by_cached_key(|symbol| {
        let rank = ranked.iter().position(|other| other == symbol);
        (
            !symbol.definition.answers_to(name),
            rank.unwrap_or(usize::MAX),
        )
    });
    symbols
}

/// The lines that are in no function or type.
fn top_level(source: &Source, text: &str) -> String {
    let inner: Vec<Lines> = source
        .symbols()
        .map(|symbol| symbol.definition)
        .filter(|it| it.kind.is_callable() || it.kind.is_type())
        .map(|it| {
            Lines::new(
                it.doc_line.unwrap_or(it.lines.first).min(it.lines.first),
                it.lines.last,
            )
        })
        .collect();
    (1..)
        .zip(text.lines())
        .filter(|(number, line)| !line.is_empty() && !inner.iter().any(|it| it.contains(*number)))
        .map(|(_, line)| format!("{line}\n"))
        .collect()
}

/// As many lines of `text` as fit.
fn piece(heading: &str, text: &str, budget: usize) -> String {
    let start = tokens::prefix(text, budget.saturating_sub(FRAME_TOKENS));
    format!(
        "{heading}\n{}",
        start_of(text, start.lines().count() as u32)
    )
}
