//! Chooses the code that the writer of an explanation is shown.

use std::collections::BTreeSet;

use super::definitions;
use super::files::WeightedFile;
use crate::analysis::Wiki;
use crate::base::Lines;
use crate::base::text::{LineIndex, one_line};
use crate::code::{Definition, Kind, Language, Outline, Structure, Usage, Visibility};
use crate::model::Source;
use crate::tasks::material::{excerpt, start_of};

const PIECE_LINES: u32 = 60;
const MAX_PIECES: usize = 40;
/// Files with no more lines than this between them are shown whole.
const SHORT_CODE_LINES: u32 = 150;
/// The factor on the score of a function that some statement already cites.
const ALREADY_CITED: f64 = 0.1;
/// The factor on the score of a private definition.
const PRIVATE: f64 = 0.7;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The best of each file, however much more the functions of another file do.
    Overview,
    /// The best of all the files, and the main function of each at length.
    Detail,
    /// Just enough to see how the code is written.
    Sample,
}

struct Piece {
    text: String,
    score: f64,
}

struct ScoredDefinition<'a> {
    definition: &'a Definition,
    score: f64,
}

/// The start of a function, under the name by which it is cited.
pub fn function(wiki: &Wiki, source: &Source, definition: &Definition) -> Option<String> {
    let text = wiki.project.text(source)?;
    let structure = Structure::of(source.language()?, &text)?;
    let code = structure.gist(&text, &LineIndex::new(&text), definition.lines);
    let code = start_of(&code, PIECE_LINES);
    Some(format!("{}#{}\n{code}", source.path, definition.qualified))
}

/// The code of some files, best first: whole if they are short, else definition by definition.
pub fn best_pieces(wiki: &Wiki, files: &[WeightedFile], purpose: Purpose) -> Vec<String> {
    let line_count: u32 = files.iter().map(|file| file.source.line_count).sum();
    let mut pieces = Vec::new();
    for &file in files {
        let source = file.source;
        let Some(text) = wiki.project.text(source) else {
            continue;
        };
        if line_count > SHORT_CODE_LINES
            && !definitions(source).is_empty()
            && let Some(language) = source.language()
        {
            pieces.extend(definition_pieces(wiki, file, language, &text, purpose));
        } else {
            let code = excerpt(&text, Lines::new(1, source.line_count), SHORT_CODE_LINES);
            pieces.push(Piece {
                text: format!("{}\n{code}", source.path),
                score: file.weight,
            });
        }
    }
    pieces.sort_by(|left, right| right.score.total_cmp(&left.score));
    pieces.truncate(MAX_PIECES);
    pieces.into_iter().map(|piece| piece.text).collect()
}

fn definition_pieces(
    wiki: &Wiki,
    file: WeightedFile,
    language: Language,
    text: &str,
    purpose: Purpose,
) -> Vec<Piece> {
    let source = file.source;
    let structure = Structure::of(language, text).unwrap_or(Structure::empty(language));
    let line_index = LineIndex::new(text);
    let cited = cited_lines(wiki, source);
    let ranked = ranked_definitions(wiki, source);
    let scale = match ranked.first() {
        Some(best) if purpose == Purpose::Overview => best.score,
        _ => 1.0,
    };

    let mut pieces = Vec::new();
    for (rank, scored) in ranked.iter().take(MAX_PIECES).enumerate() {
        let definition = scored.definition;
        let mut heading = format!("{}#{}", source.path, definition.qualified);
        // A docstring is part of the code that follows, but a doc comment stands above it.
        if !language.has_docstrings()
            && let Some(doc) = &definition.doc
        {
            heading += &format!(" - \"{}\"", one_line(doc));
        }
        let code = structure.gist(text, &line_index, own_lines(source, definition));
        let code = start_of(&code, max_lines(definition, rank, purpose));

        // Each further piece of a file counts for less, so that other files get their turn.
        let mut score = file.weight.sqrt() * scored.score / scale / (1.0 + rank as f64).sqrt();
        let is_cited = cited.iter().any(|lines| lines.overlaps(definition.lines));
        if is_cited && definition.kind.is_callable() {
            score *= ALREADY_CITED;
        }
        pieces.push(Piece {
            text: format!("{heading}\n{code}"),
            score,
        });
    }
    pieces
}

fn max_lines(definition: &Definition, rank: usize, purpose: Purpose) -> u32 {
    if !definition.kind.is_callable() {
        return PIECE_LINES / 4;
    }
    match purpose {
        Purpose::Sample => PIECE_LINES / 3,
        Purpose::Detail if rank == 0 => PIECE_LINES * 2,
        Purpose::Detail | Purpose::Overview => PIECE_LINES,
    }
}

/// The lines of a file that the wiki's statements cite.
fn cited_lines(wiki: &Wiki, source: &Source) -> Vec<Lines> {
    wiki.citing(source, None)
        .into_iter()
        .flat_map(|(_, checked)| checked.citations)
        .filter(|check| check.path() == Some(&source.path))
        .filter_map(|check| check.lines)
        .collect()
}

/// All of a function, but a type only as far as its first method, which is a piece of its own.
fn own_lines(source: &Source, definition: &Definition) -> Lines {
    let is_method = |inner: &&Definition| {
        inner.kind.is_callable() && !inner.is_declaration && definition.lines.contains(inner.line)
    };
    let mut last = definition.lines.last;
    if definition.kind.is_type()
        && let Some(first_method) = definitions(source).iter().find(is_method)
    {
        last = first_method.lines.first - 1;
    }
    Lines::new(definition.lines.first, last.max(definition.line))
}

/// Best first. A definition scores for the project's functions that it calls, which show how work
/// flows, and for the files that use it.
fn ranked_definitions<'a>(wiki: &Wiki, source: &'a Source) -> Vec<ScoredDefinition<'a>> {
    let Some(outline) = source.outline() else {
        return Vec::new();
    };
    let user_counts = wiki.graph().name_users(&source.path);
    let mut ranked = Vec::new();
    for definition in &outline.definitions {
        if !is_piece(outline, definition) {
            continue;
        }
        let top_level_name = definition.qualified.split('.').next().unwrap_or_default();
        let users = user_counts.get(top_level_name).copied().unwrap_or(0);
        let callees = callee_count(wiki, outline, definition);
        let mut score = (1.0 + callees as f64) * (2.0 + users as f64).ln();
        if definition.visibility == Visibility::Private {
            score *= PRIVATE;
        }
        ranked.push(ScoredDefinition { definition, score });
    }
    ranked.sort_by(|left, right| right.score.total_cmp(&left.score));
    ranked
}

/// Whether a definition is shown by itself: a function that is not inside another, or a type or
/// value at the top level.
fn is_piece(outline: &Outline, definition: &Definition) -> bool {
    if definition.is_test
        || definition.is_declaration
        || matches!(
            definition.kind,
            Kind::Field | Kind::Extension | Kind::Module
        )
    {
        return false;
    }
    let Some(parent) = definition.parent else {
        return true;
    };
    let parent = outline.definitions.get(parent as usize);
    definition.kind.is_callable() && parent.is_none_or(|parent| !parent.kind.is_callable())
}

/// How many different names, of those that the project defines, a function calls.
fn callee_count(wiki: &Wiki, outline: &Outline, definition: &Definition) -> usize {
    if !definition.kind.is_callable() {
        return 0;
    }
    let resolver = wiki.project.resolver();
    let names: BTreeSet<&str> = outline
        .references_in(definition.lines)
        .iter()
        .filter(|reference| reference.usage == Usage::Call)
        .filter(|call| !resolver.named(&call.name).is_empty())
        .map(|call| call.name.as_str())
        .collect();
    names.len()
}
