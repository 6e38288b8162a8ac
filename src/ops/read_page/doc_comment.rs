//! What a definition's author says of it.

use crate::base::text::{LineIndex, one_line};
use crate::base::{Lines, tokens};
use crate::code::Definition;
use crate::model::{Project, Symbol};
use crate::search::chunks::{self, Chunk, ChunkKind};

/// Quotes as many paragraphs as fit in `room` tokens, and says where the rest is.
pub fn quote(project: &Project, symbol: Symbol, mut room: usize) -> Option<String> {
    let Symbol { source, definition } = symbol;
    let summary = definition.doc.as_ref()?;
    let paragraphs = paragraphs(&project.text(source)?, definition);

    let mut shown = Vec::new();
    for paragraph in &paragraphs {
        let cost = tokens::estimate(&paragraph.text);
        if cost > room {
            break;
        }
        room -= cost;
        shown.push(paragraph.flat());
    }
    let words = if shown.is_empty() {
        one_line(summary)
    } else {
        shown.join(" ")
    };

    let mut quote = format!("Its author says: \"{words}\"");
    if let (Some(next), Some(last)) = (paragraphs.get(shown.len()), paragraphs.last()) {
        let rest = Lines::new(next.lines.first, last.lines.last);
        quote += &format!(" [more: {}:{rest}]", source.path);
    }
    Some(quote)
}

/// The comment above the definition, or else its docstring, without the examples.
fn paragraphs(text: &str, definition: &Definition) -> Vec<Chunk> {
    let lines = match definition.doc_line {
        Some(first) => Lines::new(first, definition.lines.first.saturating_sub(1).max(first)),
        None => definition.lines,
    };
    let mut paragraphs: Vec<Chunk> = chunks::of_code(text, lines)
        .into_iter()
        .skip_while(|chunk| chunk.kind != ChunkKind::Prose)
        .take_while(|chunk| chunk.kind == ChunkKind::Prose)
        .collect();
    // A docstring opens the body. Prose further down is an ordinary comment.
    if definition.doc_line.is_none()
        && let Some(first) = paragraphs.first()
        && first.lines.first > LineIndex::new(text).line(definition.body_start) + 1
    {
        return Vec::new();
    }
    paragraphs.retain(|paragraph| !paragraph.text.starts_with("# Example"));
    paragraphs
}
