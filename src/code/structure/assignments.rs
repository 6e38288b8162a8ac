//! Reads from an assignment's tokens what it assigns.

use std::ops::Range;

use super::{Assignment, Structure, Token};
use crate::code::languages::shared;

/// How many tokens before an `=` are read for the names that it assigns.
const MAX_LEFT_SIDE_TOKENS: usize = 100;

impl Structure {
    /// The field of its own object that a statement assigns: `limit` in `self.limit = 3`.
    pub fn assigned_field(&self, statement: &Range<usize>) -> Option<&str> {
        let tokens = self
            .within(statement.clone())
            .filter(|token| !token.is_hint);
        shared::assigned_field(tokens.map(|token| token.text.as_str()))
    }

    /// The variables on the left of an assignment.
    pub fn assigned_names(&self, assignment: &Assignment) -> Vec<&str> {
        let left_side: Vec<&Token> = self
            .within(assignment.span.start..assignment.sign)
            .take(MAX_LEFT_SIDE_TOKENS)
            .filter(|token| !token.is_hint)
            .collect();
        let words: Vec<&str> = left_side
            .iter()
            .filter(|token| !token.is_added_bracket())
            .map(|token| token.text.as_str())
            .collect();
        // The tokens of a tuple without brackets, `a, b`, are `( a b )`.
        let is_tuple = left_side
            .first()
            .is_some_and(|token| token.is_added_bracket())
            && words.iter().all(|word| is_identifier(word));
        if is_tuple {
            return words;
        }
        self.declared_names(&words)
    }

    /// The variables in the words of a declaration, such as `int a , b` or `let a : u32`.
    fn declared_names<'a>(&self, words: &[&'a str]) -> Vec<&'a str> {
        let words = words.split(|word| *word == ":").next().unwrap_or_default();
        let is_pattern = words.contains(&"(") || words.contains(&"{");
        if is_pattern {
            return Vec::new();
        }
        // The comma in `Map<K, V> name` does not separate variables.
        let has_generics = words.contains(&"<");
        words
            .split(|word| *word == "," && !has_generics)
            .filter_map(self.language.spec().declared_name)
            .filter(|name| is_identifier(name))
            .collect()
    }
}

impl Token {
    /// Whether the tokenizer added this bracket to show precedence, and the program has none there.
    pub fn is_added_bracket(&self) -> bool {
        matches!(&*self.text, "(" | ")") && self.whole.len() > 1
    }

    /// The value of a string that has no prefix.
    pub fn string(&self) -> Option<&str> {
        self.text.strip_prefix("\"\"")
    }

    pub fn is_identifier(&self) -> bool {
        is_identifier(&self.text)
    }
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
}
