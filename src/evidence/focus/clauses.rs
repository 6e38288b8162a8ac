//! Cuts code into clauses: the small pieces that an edit beside them leaves as they are.
//!
//! `if ready: send(job, retry=True)` has three: `if ready:`, `send job` and `retry = True`. A further
//! statement, argument or entry is a further clause, and changes none of those.
//!
//! Saved records hold hashes of clauses, so where they are cut must never change.

use crate::code::{Structure, Token};

const LOGGERS: [&str; 5] = ["console", "log", "logger", "logging", "tracing"];
/// As in `let total: u64`.
const MAX_ASSIGNED_TOKENS: usize = 4;

/// A statement without the statements in it, or a later item of a list in one.
pub struct Clause<'v> {
    /// Never empty, and without brackets or separators.
    pub tokens: Vec<&'v Token>,
    /// The index of the clause that governs it, or that has its list. That comes earlier.
    pub parent: Option<usize>,
    pub is_item: bool,
    /// It is a call such as `self.log.info(…)`, or an argument of one.
    pub is_log: bool,
}

impl<'v> Clause<'v> {
    pub fn start(&self) -> usize {
        self.tokens[0].at
    }

    /// The left side of `x = …` or `let x = …`. Empty for any other clause.
    pub fn assigned(&self) -> &[&'v Token] {
        let mut opening = self.tokens.iter().take(MAX_ASSIGNED_TOKENS + 1);
        let sign = opening.position(|it| is_sign(it));
        &self.tokens[..sign.unwrap_or(0)]
    }
}

/// `tokens` are in the order of the text.
pub fn split<'v>(tokens: &[&'v Token], structure: &Structure) -> Vec<Clause<'v>> {
    let Structure {
        statements,
        assignments,
        ..
    } = structure;
    let start = tokens.first().map_or(0, |token| token.at);
    let first = statements.partition_point(|it| it.start < start);
    let mut upcoming = statements[first..].iter().peekable();
    let mut splitter = Splitter::default();
    splitter.enter(usize::MAX);
    for (index, &token) in tokens.iter().enumerate() {
        splitter.leave_before(token.at);
        while let Some(statement) = upcoming.next_if(|it| it.start <= token.at) {
            if token.at < statement.end {
                splitter.enter(statement.end);
            }
        }
        match token.text.as_str() {
            "(" | "[" | "{" => splitter.brackets.push(None),
            ")" | "]" | "}" => splitter.close_bracket(),
            // A bare literal has no name that a statement could say, so it stays with what precedes it.
            "," if tokens.get(index + 1).is_some_and(|next| is_literal(next)) => {}
            "," => splitter.end_item(),
            ";" => {}
            _ if assignments
                .binary_search_by_key(&token.at, |it| it.sign)
                .is_ok() =>
            {
                splitter.add_sign(token)
            }
            _ => splitter.add(token),
        }
    }

    let mut clauses = splitter.clauses;
    for index in 0..clauses.len() {
        let is_in_log = clauses[index].parent.is_some_and(|it| clauses[it].is_log);
        clauses[index].is_log = is_in_log || calls_a_logger(&clauses[index].tokens);
    }
    clauses
}

#[derive(Default)]
struct Splitter<'v> {
    clauses: Vec<Clause<'v>>,
    /// The statements around the next token, innermost last.
    open: Vec<OpenStatement>,
    /// The clause that the next token joins.
    current: Option<usize>,
    /// For each open bracket of the statement, the clause that its first comma broke off.
    brackets: Vec<Option<usize>>,
}

struct OpenStatement {
    end: usize,
    /// The clause that governs it.
    parent: Option<usize>,
    /// Its latest clause that is no item, which governs the statements that come next in it.
    latest: Option<usize>,
}

impl<'v> Splitter<'v> {
    fn enter(&mut self, end: usize) {
        let parent = self.open.last().and_then(|it| it.latest.or(it.parent));
        self.open.push(OpenStatement {
            end,
            parent,
            latest: None,
        });
        self.end_clause();
    }

    fn leave_before(&mut self, offset: usize) {
        while self.open.pop_if(|it| it.end <= offset).is_some() {
            self.end_clause();
        }
    }

    fn end_clause(&mut self) {
        self.current = None;
        self.brackets.clear();
    }

    fn end_item(&mut self) {
        let ended = self.current.take();
        match self.brackets.last_mut() {
            Some(owner) => *owner = owner.or(ended),
            None => self.brackets.push(ended),
        }
    }

    fn close_bracket(&mut self) {
        if let Some(Some(owner)) = self.brackets.pop() {
            self.current = Some(owner);
        }
    }

    /// In `a, b = f()` the value belongs to the statement, and not to `b`.
    fn add_sign(&mut self, sign: &'v Token) {
        if let Some(owner) = self.brackets.iter().find_map(|owner| *owner)
            && !self.clauses[owner].tokens.iter().any(|it| is_sign(it))
        {
            self.current = Some(owner);
            self.brackets.fill(None);
        }
        self.add(sign);
    }

    fn add(&mut self, token: &'v Token) {
        if let Some(index) = self.current {
            self.clauses[index].tokens.push(token);
            return;
        }
        let index = self.clauses.len();
        let owner = self.brackets.iter().rev().find_map(|owner| *owner);
        let mut parent = owner;
        if owner.is_none()
            && let Some(statement) = self.open.last_mut()
        {
            parent = statement.parent;
            statement.latest = Some(index);
        }
        self.clauses.push(Clause {
            tokens: vec![token],
            parent,
            is_item: owner.is_some(),
            is_log: false,
        });
        self.current = Some(index);
    }
}

pub fn is_number(token: &Token) -> bool {
    token.text.starts_with(|c: char| c.is_ascii_digit())
}

fn is_sign(token: &Token) -> bool {
    token.text == "=" || token.text == ":="
}

fn is_literal(token: &Token) -> bool {
    is_number(token) || token.text.starts_with(['"', '\''])
}

/// Whether the tokens start with a path that leads through a logger.
fn calls_a_logger(tokens: &[&Token]) -> bool {
    for step in tokens.chunks_exact(2) {
        if !matches!(step[1].text.as_str(), "." | "::" | "->") {
            return false;
        }
        let name = step[0].text.trim_start_matches('_').to_lowercase();
        if LOGGERS.contains(&name.as_str()) {
            return true;
        }
    }
    false
}
