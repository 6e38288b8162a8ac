//! Finds the uses of names from the stream of a file's tokens, which looks much the same in every language.

use smol_str::SmolStr;

use super::{Reference, Usage};

const SELF_WORDS: [&str; 6] = ["self", "this", "Self", "cls", "super", "base"];
const LONGEST_CHAIN: usize = 4;
/// A variable is looked up among this many of the latest, so that one huge function stays linear.
const REMEMBERED_VARIABLES: usize = 200;

#[derive(Default)]
pub struct Uses<'a> {
    pub found: Vec<Reference>,
    /// The dotted names just seen.
    chain: Vec<&'a str>,
    after_dot: bool,
    variables: Vec<Variable<'a>>,
}

pub struct Variable<'a> {
    pub name: &'a str,
    pub type_name: Option<&'a str>,
    /// Its name alone means it, which in many languages is not so for a field.
    pub is_bare: bool,
}

impl<'a> Uses<'a> {
    pub fn is_self(word: &str) -> bool {
        SELF_WORDS.contains(&word)
    }

    pub fn dot(&mut self) {
        if self.chain.is_empty() {
            self.chain.push("?");
        }
        self.after_dot = true;
    }

    pub fn is_after_dot(&self) -> bool {
        self.after_dot
    }

    pub fn other_token(&mut self) {
        self.chain.clear();
        self.after_dot = false;
    }

    /// Takes a name, and records it if it has a `usage`.
    pub fn name(&mut self, name: &'a str, usage: Option<Usage>, line: u32) {
        if !std::mem::take(&mut self.after_dot) {
            self.chain.clear();
        }
        let is_local = self.chain.is_empty() && self.variable(name).is_some();
        if let Some(usage) = usage.filter(|_| !is_local && !Self::is_self(name)) {
            let reference = Reference {
                name: name.into(),
                receiver: self.receiver(),
                usage,
                line,
            };
            if self.found.last() != Some(&reference) {
                self.found.push(reference);
            }
        }
        if self.chain.len() == LONGEST_CHAIN {
            self.chain = vec!["?"];
        }
        self.chain.push(name);
    }

    fn receiver(&self) -> SmolStr {
        match self.chain[..] {
            [] => SmolStr::default(),
            [only] if Self::is_self(only) => "self".into(),
            [first, member] if Self::is_self(first) => self
                .named(member)
                .next()
                .and_then(|it| it.type_name)
                .unwrap_or("?")
                .into(),
            [first, ..] if first == "?" || Self::is_self(first) => "?".into(),
            [only] => self
                .variable(only)
                .map_or(only, |known| known.unwrap_or("?"))
                .into(),
            [first, ..] if self.variable(first).is_some() => "?".into(),
            _ => self.chain.join(".").into(),
        }
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Variable<'a>> {
        self.variables
            .iter()
            .rev()
            .take(REMEMBERED_VARIABLES)
            .filter(move |it| it.name == name)
    }

    /// If a bare name means a variable, its type where that is known.
    fn variable(&self, name: &str) -> Option<Option<&'a str>> {
        self.named(name)
            .find(|it| it.is_bare)
            .map(|it| it.type_name)
    }

    pub fn bind(&mut self, variable: Variable<'a>) {
        self.variables.push(variable);
    }

    /// A mark to `leave` a scope by.
    pub fn enter(&self) -> usize {
        self.variables.len()
    }

    pub fn leave(&mut self, mark: usize) {
        self.variables.truncate(mark);
    }
}

/// Whether the code after a name calls it.
pub fn is_called(after: &str) -> bool {
    let after = after
        .strip_prefix("::")
        .filter(|rest| rest.starts_with('<'))
        .unwrap_or(after);
    let after = match after.strip_prefix('<') {
        Some(arguments) => {
            let end = arguments
                .bytes()
                .take(80)
                .position(|byte| matches!(byte, b'(' | b'\n' | b';'));
            end.filter(|&end| arguments[..end].ends_with('>'))
                .map_or("", |end| &arguments[end..])
        }
        None => after,
    };
    ["(", "!(", "![", "! {", "?.("]
        .iter()
        .any(|start| after.starts_with(start))
}
