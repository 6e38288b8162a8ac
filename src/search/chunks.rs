//! Cuts text into the chunks that an answer shows whole: paragraphs of comments or prose, messages, lines of code.
//!
//! It goes by the look of a line, so it costs no parsing and serves any language.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::Lines;
use crate::base::text::{one_line, pattern};
use crate::code::unmarked;
use crate::page::sentences;

/// A message takes in no more lines than this, before its words or after their start.
const MESSAGE_LINES: usize = 8;
const OPENING_LINES: usize = 3;
const LONG_QUOTES: [&str; 2] = ["\"\"\"", "'''"];

/// Three words in a row near the start of a string, which may open with `a`, `%s` or `{name}`.
static WORDS_IN_QUOTES: LazyLock<Regex> = LazyLock::new(|| {
    let words = r#"(?:[\w{%`][^"' ]* ){0,2}(?:[^"' ]*[a-z]{2}[^" ]* ){3}"#;
    pattern(&format!(r#"(?:^|[\s(\[{{=:,]|\b[frb])["']{words}"#))
});
static LINK_DEFINITION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\[[^\]]+\]: \S+$"));

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChunkKind {
    Code,
    /// A paragraph of a comment, a docstring or a text.
    Prose,
    /// Code around a string of words, such as an error.
    Message,
}

#[derive(Clone, Debug)]
pub struct Chunk {
    pub lines: Lines,
    pub kind: ChunkKind,
    /// One line for each of the file's, without indent or comment marks.
    pub text: String,
}

impl Chunk {
    fn new(number: u32, kind: ChunkKind, line: &str) -> Self {
        Self {
            lines: Lines::one(number),
            kind,
            text: line.to_owned(),
        }
    }

    fn join(&mut self, next: &Self) {
        self.text += &"\n".repeat(next.lines.first.saturating_sub(self.lines.last) as usize);
        self.text += &next.text;
        self.lines.last = next.lines.last;
    }

    fn is_heading(&self) -> bool {
        self.text.starts_with('#') && self.lines.count() == 1
    }

    /// Prose as runs of whole sentences, each of at most `bytes` unless it is one sentence. Code stays as it is.
    pub fn split(self, bytes: usize) -> Vec<Self> {
        if self.kind != ChunkKind::Prose {
            return vec![self];
        }
        let mut runs: Vec<std::ops::Range<usize>> = Vec::new();
        for sentence in sentences(&self.text) {
            match runs
                .last_mut()
                .filter(|run| sentence.end - run.start <= bytes)
            {
                Some(run) => run.end = sentence.end,
                None => runs.push(sentence),
            }
        }
        let index = crate::base::text::LineIndex::new(&self.text);
        let chunk = |run: std::ops::Range<usize>| {
            let (within, above) = (index.lines(&run), self.lines.first - 1);
            let lines = Lines::new(above + within.first, above + within.last);
            Self {
                lines,
                kind: self.kind,
                text: self.text[run].to_owned(),
            }
        };
        runs.into_iter().map(chunk).collect()
    }

    pub fn flat(&self) -> String {
        one_line(&self.text)
    }
}

/// Tells the lines of comments and docstrings from those of code, when given all lines in order.
struct Comments {
    has_preprocessor: bool,
    is_in_block: bool,
    /// The quotes of the string of several lines that it is in, and whether that is a docstring.
    long_string: Option<(&'static str, bool)>,
}

impl Comments {
    fn words<'a>(&mut self, line: &'a str) -> Option<&'a str> {
        let was_in = self.long_string;
        let has_hash = line == "#"
            || ["# ", "#:", "## "]
                .iter()
                .any(|mark| line.starts_with(mark));
        let is_line_comment = line.starts_with("//")
            || line.starts_with("-- ")
            || (has_hash && !self.has_preprocessor);
        // A shell's pattern, such as `/*)`, opens none.
        let opens_block = line
            .strip_prefix("/*")
            .is_some_and(|rest| !rest.starts_with([')', '|', '/', '.']));
        if was_in.is_none() && (self.is_in_block || opens_block || is_line_comment) {
            let after = line
                .split_once("*/")
                .filter(|_| !is_line_comment)
                .map(|(_, after)| after);
            self.is_in_block = (self.is_in_block || opens_block) && !line.contains("*/");
            return after
                .is_none_or(str::is_empty)
                .then(|| unmarked(line).trim_start_matches(": "));
        }
        let bare = line.strip_prefix('r').unwrap_or(line);
        let starts_docstring = LONG_QUOTES.iter().any(|it| bare.starts_with(it));
        let turns = |quotes: &&str| {
            was_in.is_none_or(|(own, _)| own == *quotes) && line.matches(*quotes).count() % 2 == 1
        };
        if let Some(quotes) = LONG_QUOTES.into_iter().find(turns) {
            self.long_string = was_in.xor(Some((quotes, starts_docstring)));
        }
        let own = if starts_docstring { bare } else { line };
        let words = || {
            LONG_QUOTES.iter().fold(own, |rest, it| {
                rest.trim_start_matches(it).trim_end_matches(it)
            })
        };
        was_in
            .map_or(starts_docstring, |(_, is_docstring)| is_docstring)
            .then(words)
    }
}

/// Gathers lines of prose into paragraphs, and leaves their examples out.
#[derive(Default)]
struct Paragraphs {
    is_open: bool,
    is_in_example: bool,
    /// The indent of the line that opened a literal block of reStructuredText.
    literal_under: Option<usize>,
}

impl Paragraphs {
    /// `line` has the words of the line that is `written`.
    fn add(&mut self, chunks: &mut Vec<Chunk>, number: u32, written: &str, line: &str) {
        let indent = written.len() - written.trim_start().len();
        if self
            .literal_under
            .is_some_and(|opening| line.is_empty() || indent > opening)
        {
            self.is_open = false;
            return;
        }
        let is_directive = line.starts_with(".. code") || line.starts_with(".. sourcecode");
        self.literal_under =
            (is_directive || (line.ends_with("::") && !line.starts_with(".. "))).then_some(indent);
        let is_fence = line.starts_with("```");
        self.is_in_example ^= is_fence;
        let has_words = line.contains(char::is_alphanumeric) && !LINK_DEFINITION.is_match(line);
        if is_fence || is_directive || self.is_in_example || !has_words || line.starts_with(">>>") {
            self.is_open = false;
            return;
        }
        let new = Chunk::new(number, ChunkKind::Prose, line);
        let starts_item = new.is_heading()
            || ["- ", "* ", "|", "@", ":param"]
                .iter()
                .any(|it| line.starts_with(it));
        let is_under =
            |it: &Chunk| it.is_heading() && !new.is_heading() && number - it.lines.last <= 2;
        match chunks
            .last_mut()
            .filter(|it| (self.is_open && !starts_item) || is_under(it))
        {
            Some(last) => last.join(&new),
            None => chunks.push(new),
        }
        self.is_open = true;
    }
}

pub fn of_prose(text: &str, span: Lines) -> Vec<Chunk> {
    let (mut chunks, mut paragraphs) = (Vec::new(), Paragraphs::default());
    span.of(text)
        .for_each(|(number, line)| paragraphs.add(&mut chunks, number, line, line.trim()));
    chunks
}

pub fn of_code(text: &str, span: Lines) -> Vec<Chunk> {
    let mut comments = Comments {
        has_preprocessor: text.contains("#include"),
        is_in_block: false,
        long_string: None,
    };
    let (mut chunks, mut paragraphs) = (Vec::new(), Paragraphs::default());
    for (number, line) in Lines::new(1, span.last).of(text) {
        // The lines before the span tell whether it starts inside a comment or an example.
        let kept = if number < span.first {
            &mut Vec::new()
        } else {
            &mut chunks
        };
        match comments.words(line.trim()) {
            Some(words) => {
                paragraphs.add(kept, number, line, words);
                paragraphs.is_open &= !LONG_QUOTES.iter().any(|it| line.trim_end().ends_with(it));
            }
            None => {
                paragraphs = Paragraphs::default();
                add_code(
                    kept,
                    number,
                    if number < span.first { "" } else { line.trim() },
                );
            }
        }
    }
    chunks
}

fn add_code(chunks: &mut Vec<Chunk>, number: u32, line: &str) {
    if line.is_empty() {
        return;
    }
    let mut new = Chunk::new(number, ChunkKind::Code, line);
    let goes_on = |it: &Chunk| {
        let is_more = line
            .trim_start_matches(['f', '+', ' '])
            .starts_with(['"', '\''])
            && !it.text.ends_with(',');
        it.kind == ChunkKind::Message
            && (it.lines.count() as usize) < MESSAGE_LINES
            && (is_more || it.text.ends_with('\\'))
    };
    if let Some(message) = chunks.last_mut().filter(|it| goes_on(it)) {
        return message.join(&new);
    }
    if WORDS_IN_QUOTES.is_match(line) {
        // The call that it is an argument of tells whether it is raised, logged or returned.
        let before = chunks
            .iter()
            .rev()
            .take(OPENING_LINES)
            .take_while(|it| it.kind == ChunkKind::Code);
        let opening = before
            .take_while(|it| it.text.ends_with(['(', ',']))
            .position(|it| it.text.ends_with('('));
        for mut earlier in chunks
            .split_off(chunks.len() - opening.map_or(0, |at| at + 1))
            .into_iter()
            .rev()
        {
            earlier.join(&new);
            new = earlier;
        }
        new.kind = ChunkKind::Message;
    }
    chunks.push(new);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> Vec<String> {
        let chunks = of_code(text, Lines::new(1, 99));
        chunks
            .iter()
            .map(|it| format!("{} {:?} {}", it.lines, it.kind, it.flat()))
            .collect()
    }

    #[test]
    fn a_comment_is_cut_into_paragraphs_without_its_examples() {
        let text = "/// One\n/// two.\n/// ```\n/// run();\n/// ```\n/// # Panics\n///\n/// If empty.\nfn f() {}";
        assert_eq!(
            shown(text),
            [
                "1-2 Prose One two.",
                "6-8 Prose # Panics If empty.",
                "9 Code fn f() {}"
            ]
        );
    }

    #[test]
    fn an_example_is_left_out_of_a_docstring_and_of_a_span_that_starts_in_it() {
        let text =
            "\"\"\"Use it::\n\n    run()\n\n.. code-block:: python\n\n    stop()\n\nDone.\"\"\"";
        assert_eq!(shown(text), ["1 Prose Use it::", "9 Prose Done."]);
        let rest = of_code("//! ```\n//! run();\n//! ```\n//! Done.", Lines::new(2, 4));
        assert_eq!(rest.iter().map(Chunk::flat).collect::<Vec<_>>(), ["Done."]);
    }

    #[test]
    fn a_long_string_is_prose_only_as_a_docstring() {
        let text =
            "a = \"\"\"\nselect\n\"\"\"\ndef f():\n    \"\"\"Says\n    hello.\"\"\"\n    pass";
        assert_eq!(
            shown(text)[1..5],
            [
                "2 Code select",
                "3 Code \"\"\"",
                "4 Code def f():",
                "5-6 Prose Says hello."
            ]
        );
    }

    #[test]
    fn code_that_looks_like_a_comment_or_follows_one_is_code() {
        assert_eq!(
            shown("/*) a=1 ;;\n/* Fast. */ go();\nb"),
            ["1 Code /*) a=1 ;;", "2 Code /* Fast. */ go();", "3 Code b"]
        );
    }

    #[test]
    fn a_comment_after_a_docstring_is_a_remark_of_its_own() {
        assert_eq!(
            shown("\"\"\"One.\"\"\"\n# Two."),
            ["1 Prose One.", "2 Prose Two."]
        );
    }

    #[test]
    fn a_message_has_its_call_and_all_its_lines() {
        let text = "raise Full(\n    \"the pool has no\"\n    f\" room for {it}\"\n)";
        assert_eq!(
            shown(text),
            [
                "1-3 Message raise Full( \"the pool has no\" f\" room for {it}\"",
                "4 Code )"
            ]
        );
    }
}
