//! The texts that are embedded: a page or document in pieces that any model takes whole.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::text::{clip, has_words, one_line, pattern};
use crate::base::{Lines, secrets};
use crate::model::Project;
use crate::search::cuts;
use crate::search::passages::{Content, Subject};

/// About 300 tokens. Small models read no further, and a longer text blurs.
pub const MAX_BYTES: usize = 1_200;
/// Short lines are joined up to this length only, since in notes each has its own subject.
const JOINED_BYTES: usize = 400;
const MAX_HEADING_CHARS: usize = 120;

static ADDRESS: LazyLock<Regex> = LazyLock::new(|| pattern(r"[(<]?https?://[!-~]+"));

pub struct Chunk {
    pub lines: Lines,
    /// After its title and heading, and with secrets masked.
    pub text: String,
}

/// `None` if the file has just changed.
pub fn of(project: &Project, subject: Subject) -> Option<Vec<Chunk>> {
    let (content, title) = match subject {
        Subject::Page(file) => (Content::of_page(file), file.title()),
        Subject::Source(source) => {
            let title = source.document()?.title.clone();
            (
                Content::of_source(project, source)?,
                title.unwrap_or_default(),
            )
        }
    };
    let lines: Vec<&str> = content.text.split_inclusive('\n').collect();
    let mut chunks = Vec::new();
    for cut in cuts::by_section(&lines, true) {
        let heading = cut.name.trim_start_matches('#').trim();
        let heading = if heading == title { "" } else { heading };
        let section = lines.get(cut.lines.first as usize - 1..cut.lines.last as usize)?;
        let numbered = (cut.lines.first..).zip(section.iter().copied());
        for mut chunk in joined(numbered.filter(|(_, line)| *line != cut.name)) {
            let label = secrets::mask(&one_line(&format!("{title} {heading}"))).into_owned();
            let text = format!("{}\n{}", clip(&label, MAX_HEADING_CHARS), chunk.text);
            chunk.text = text.trim().to_owned();
            chunks.push(chunk);
        }
    }
    Some(chunks)
}

/// Joins short lines and splits long ones.
fn joined<'a>(lines: impl Iterator<Item = (u32, &'a str)>) -> Vec<Chunk> {
    let mut chunks: Vec<Chunk> = Vec::new();
    for (number, line) in lines {
        // An address takes many tokens, and means nothing to a model.
        let line = one_line(&ADDRESS.replace_all(line, ""));
        for piece in pieces(&line).into_iter().filter(|it| has_words(it)) {
            match chunks.last_mut() {
                Some(last) if last.text.len() + piece.len() < room_in(last, number, piece) => {
                    last.text += &format!("\n{piece}");
                    last.lines.last = number;
                }
                _ => chunks.push(Chunk {
                    lines: Lines::one(number),
                    text: piece.to_owned(),
                }),
            }
        }
    }
    chunks
}

/// A sentence that was wrapped stays in one chunk, within reason.
fn room_in(chunk: &Chunk, number: u32, line: &str) -> usize {
    let goes_on = number == chunk.lines.last + 1
        && !chunk.text.ends_with(['.', '!', '?', '|'])
        && !line.starts_with(['*', '-', '|']);
    if goes_on {
        2 * JOINED_BYTES
    } else {
        JOINED_BYTES
    }
}

/// Of about equal length, and cut between words where there are any.
fn pieces(mut line: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while line.len() > MAX_BYTES {
        let even = line.floor_char_boundary(line.len() / line.len().div_ceil(MAX_BYTES));
        let space = line[..even].rfind(' ').filter(|&space| space > even / 2);
        let (piece, rest) = line.split_at(space.unwrap_or(even));
        pieces.push(piece);
        line = rest.trim_start();
    }
    pieces.push(line);
    pieces
}
