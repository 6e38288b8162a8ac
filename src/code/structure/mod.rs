//! The structure of code: its tokens, without anything that a formatter may change.
//!
//! Saved citations hold hashes of these tokens, so a change to how they are made turns citations
//! stale in every wiki. For the same reason a token is always text of the program or a bracket,
//! never a node's name, which a new version of a grammar could change.

mod assignments;
mod guards;
mod literals;
mod plain;
mod settings;
mod syntax;
mod tokenizer;
mod variables;
mod walk;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

pub use self::plain::PlainToken;
pub use self::settings::{Setting, SettingKind};
use self::syntax::Syntax;
use super::Language;
use crate::base::Lines;
use crate::base::text::LineIndex;

/// How many opening lines of a long comment are shown.
const KEPT_COMMENT_LINES: u32 = 3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Token {
    pub text: SmolStr,
    /// Its offset in the file.
    pub at: usize,
    /// The token's own range. For a bracket that the tokenizer added, that of the expression or
    /// statement which the bracket belongs to.
    pub whole: Range<usize>,
    /// Part of a type hint, which does not affect what the code does.
    pub is_hint: bool,
}

/// Code that gives a value to a variable, with or without declaring it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Assignment {
    pub span: Range<usize>,
    /// The offset of its `=`.
    pub sign: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Structure {
    language: Language,
    pub tokens: Vec<Token>,
    /// Statements, and entries of tables, outer ones first.
    pub statements: Vec<Range<usize>>,
    /// In the order of their `=`.
    pub assignments: Vec<Assignment>,
    /// Comments and docstrings.
    pub prose: Vec<Range<usize>>,
    pub syntax: Syntax,
}

impl Structure {
    pub fn empty(language: Language) -> Self {
        Self {
            language,
            tokens: Vec::new(),
            statements: Vec::new(),
            assignments: Vec::new(),
            prose: Vec::new(),
            syntax: Syntax::default(),
        }
    }

    /// `None` if the parser gave up.
    pub fn of(language: Language, text: &str) -> Option<Self> {
        let (tree, text) = language.parse(text)?;
        Some(Self {
            syntax: syntax::read(language, &tree, &text),
            ..tokenizer::tokenize(language, &tree, &text)
        })
    }

    /// The text on `lines`, with the middle of each long comment or docstring replaced by `…`.
    /// A comment that the lines start with is kept whole.
    pub fn gist(&self, text: &str, index: &LineIndex, lines: Lines) -> String {
        let long_comments: Vec<Lines> = self
            .prose
            .iter()
            .map(|span| index.lines(span))
            .filter(|comment| comment.overlaps(lines) && lines.first < comment.first)
            .filter(|comment| comment.count() > KEPT_COMMENT_LINES + 1)
            .collect();
        let mut shown = String::new();
        for (number, line) in lines.of(text) {
            if let Some(comment) = long_comments
                .iter()
                .find(|comment| comment.contains(number))
            {
                let first_hidden = comment.first + KEPT_COMMENT_LINES;
                if number == first_hidden {
                    let indent = &line[..line.len() - line.trim_start().len()];
                    shown.push_str(indent);
                    shown.push_str("…\n");
                }
                if (first_hidden..comment.last).contains(&number) {
                    continue;
                }
            }
            shown.push_str(line);
            shown.push('\n');
        }
        shown
    }

    /// The tokens of the code that lies wholly in `span`.
    pub fn within(&self, span: Range<usize>) -> impl Iterator<Item = &Token> {
        let first = self.tokens.partition_point(|token| token.at < span.start);
        self.tokens[first..]
            .iter()
            .take_while(move |token| token.at <= span.end)
            .filter(move |token| span.start <= token.whole.start && token.whole.end <= span.end)
    }
}
