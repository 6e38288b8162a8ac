//! What a definition's author says of it.

use crate::base::text::{LineIndex, has_words, one_line};
use crate::base::{Fences, Lines, tokens};
use crate::code::comment_words;
use crate::model::{Project, Symbol};

struct Paragraph {
    lines: Lines,
    text: String,
}

/// Quotes as many paragraphs as fit in `room` tokens, and says where the rest is.
pub fn quote(project: &Project, symbol: Symbol, mut room: usize) -> Option<String> {
    let Symbol { source, definition } = symbol;
    let summary = definition.doc.as_ref()?;
    let text = project.text(source)?;
    let paragraphs = comment_lines(symbol, &text)
        .map(|lines| paragraphs(&text, lines))
        .unwrap_or_default();

    let mut shown = Vec::new();
    for paragraph in &paragraphs {
        let cost = tokens::estimate(&paragraph.text);
        if cost > room {
            break;
        }
        room -= cost;
        shown.push(paragraph.text.as_str());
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

/// The comment above the definition, or else the docstring that opens its body.
fn comment_lines(Symbol { source, definition }: Symbol, text: &str) -> Option<Lines> {
    let first = definition
        .doc_line
        .unwrap_or_else(|| LineIndex::new(text).line(definition.body_start));
    let run = source
        .outline()?
        .comments
        .iter()
        .find(|run| run.contains(first))?;
    Some(Lines::new(first, run.last))
}

/// Without the examples.
fn paragraphs(text: &str, lines: Lines) -> Vec<Paragraph> {
    let mut paragraphs: Vec<Paragraph> = Vec::new();
    let mut fences = Fences::of_backticks();
    for (number, line) in lines.of(text) {
        let line = comment_words(line);
        if fences.is_code(line) || !has_words(line) {
            continue;
        }
        // A heading stays with the paragraph under it.
        let is_heading =
            |paragraph: &Paragraph| paragraph.text.starts_with('#') && paragraph.lines.count() == 1;
        match paragraphs.last_mut() {
            Some(last) if last.lines.last + 1 == number || is_heading(last) => {
                last.lines.last = number;
                last.text += &format!(" {line}");
            }
            _ => paragraphs.push(Paragraph {
                lines: Lines::one(number),
                text: line.to_owned(),
            }),
        }
    }
    paragraphs.retain(|paragraph| !paragraph.text.starts_with("# Example"));
    paragraphs
}
