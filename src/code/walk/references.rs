//! Collects references from a file's stream of tokens, which looks much the same in every
//! language: names, the dots between them, and everything else.

use smol_str::SmolStr;

use crate::code::languages::shared::is_self;
use crate::code::{Reference, Usage};

const UNKNOWN: &str = Reference::UNKNOWN_RECEIVER;
/// The receiver in a longer chain than `a.b.c.d` is unknown.
const MAX_CHAIN_LEN: usize = 4;
/// A variable is looked up among this many of the latest, so that one huge function stays linear.
const MAX_VARIABLES_SEARCHED: usize = 200;

#[derive(Default)]
pub(super) struct ReferenceCollector<'a> {
    references: Vec<Reference>,
    /// The names just seen with dots between them: `["os", "path"]` in `os.path.join`.
    chain: Vec<&'a str>,
    is_after_dot: bool,
    /// The local variables and fields in scope, outermost first.
    variables: Vec<Variable<'a>>,
}

pub(super) struct Variable<'a> {
    pub name: &'a str,
    pub type_name: Option<&'a str>,
    /// False for a field that can only be named after `self.`.
    pub can_be_named_bare: bool,
}

impl<'a> ReferenceCollector<'a> {
    pub fn push_dot(&mut self) {
        if self.chain.is_empty() {
            self.chain.push(UNKNOWN);
        }
        self.is_after_dot = true;
    }

    pub fn is_after_dot(&self) -> bool {
        self.is_after_dot
    }

    /// For a token that is neither a name nor a dot.
    pub fn end_chain(&mut self) {
        self.chain.clear();
        self.is_after_dot = false;
    }

    /// Adds a name to the chain. It is a reference too, if it has a `usage` and is not local.
    pub fn push_name(&mut self, name: &'a str, usage: Option<Usage>, line: u32) {
        if !self.is_after_dot {
            self.chain.clear();
        }
        self.is_after_dot = false;
        let is_local = self.chain.is_empty() && self.bare_variable(name).is_some();
        if let Some(usage) = usage
            && !is_local
            && !is_self(name)
        {
            let reference = Reference {
                name: name.into(),
                receiver: self.receiver(),
                usage,
                line,
            };
            if self.references.last() != Some(&reference) {
                self.references.push(reference);
            }
        }
        if self.chain.len() == MAX_CHAIN_LEN {
            self.chain = vec![UNKNOWN];
        }
        self.chain.push(name);
    }

    /// The receiver of the name that follows the chain.
    fn receiver(&self) -> SmolStr {
        let Some((&first, rest)) = self.chain.split_first() else {
            return SmolStr::default();
        };
        if is_self(first) {
            return match rest {
                [] => Reference::SELF_RECEIVER.into(),
                [field] => type_or_unknown(self.variables_named(field).next()),
                _ => UNKNOWN.into(),
            };
        }
        if first == UNKNOWN {
            return UNKNOWN.into();
        }
        match (self.bare_variable(first), rest) {
            (Some(variable), []) => type_or_unknown(Some(variable)),
            (Some(_), _) => UNKNOWN.into(),
            (None, []) => first.into(),
            (None, _) => self.chain.join(".").into(),
        }
    }

    /// Innermost first.
    fn variables_named(&self, name: &str) -> impl Iterator<Item = &Variable<'a>> {
        let latest = self.variables.iter().rev().take(MAX_VARIABLES_SEARCHED);
        latest.filter(move |variable| variable.name == name)
    }

    /// The variable that a name without a receiver means.
    fn bare_variable(&self, name: &str) -> Option<&Variable<'a>> {
        self.variables_named(name)
            .find(|variable| variable.can_be_named_bare)
    }

    pub fn add_variable(&mut self, variable: Variable<'a>) {
        self.variables.push(variable);
    }

    pub fn variable_count(&self) -> usize {
        self.variables.len()
    }

    /// Forgets all but the first `count` variables, at the end of a scope.
    pub fn truncate_variables(&mut self, count: usize) {
        self.variables.truncate(count);
    }

    pub fn into_references(self) -> Vec<Reference> {
        self.references
    }
}

fn type_or_unknown(variable: Option<&Variable>) -> SmolStr {
    let type_name = variable.and_then(|variable| variable.type_name);
    type_name.unwrap_or(UNKNOWN).into()
}
