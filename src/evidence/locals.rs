//! Constants that are declared inside a function. Outlines leave them out, but a quote may rest on one.

use std::collections::BTreeMap;
use std::ops::Range;

use super::extract::{Version, value_of};
use crate::base::Lines;
use crate::code::Token;

const LONGEST_DECLARATION: usize = 2_000;
/// Modifiers, the name and a type.
const MOST_TOKENS_BEFORE_SIGN: usize = 12;

pub struct Local {
    pub name: String,
    pub value: String,
    pub lines: Lines,
}

/// The local constants that `lines` read, from above them in their function.
/// A variable counts as one if it is set once there, and either to a literal or under a name in capitals.
pub fn read_on(version: &Version, lines: Lines) -> Vec<Local> {
    let mut definitions = version.outline.iter().flat_map(|it| &it.definitions);
    let holder = definitions.find(|it| it.kind.is_callable() && it.lines.contains(lines.first));
    let Some((holder, structure)) = holder.filter(|it| it.lines.first < lines.first).zip(version.structure()) else {
        return Vec::new();
    };
    let read = structure.within(holder.span.clone()).filter(|it| lines.contains(version.lines(&it.whole).first));
    let mut settings: BTreeMap<&str, Vec<Option<Local>>> = read.map(|it| (it.text.as_str(), Vec::new())).collect();
    let is_above = |it: &&Range<usize>| {
        it.start >= holder.body_start && it.len() < LONGEST_DECLARATION && version.lines(it).last < lines.first
    };
    let mut signs = std::collections::BTreeSet::new();
    // Inner ones first, since a declaration may be listed both with its group and alone.
    for statement in structure.statements.iter().rev().filter(|it| it.start < holder.span.end).filter(is_above) {
        let tokens: Vec<&Token> = structure.within(statement.clone()).collect();
        let Some((name, sign)) = assigned(&tokens).filter(|(_, sign)| signs.insert(tokens[*sign].at)) else { continue };
        let is_constant = !name.contains(char::is_lowercase) || is_literal(&tokens[sign + 1..]);
        let local =
            || Local { name: name.to_owned(), value: value_of(&tokens[sign..]), lines: version.lines(statement) };
        settings.get_mut(name).into_iter().for_each(|all| all.push(is_constant.then(local)));
    }
    settings.into_values().filter(|all| all.len() == 1).flatten().flatten().collect()
}

/// The name that a statement sets, and the index of its sign.
fn assigned<'a>(tokens: &[&'a Token]) -> Option<(&'a str, usize)> {
    let sign = tokens.iter().take(MOST_TOKENS_BEFORE_SIGN).position(|it| matches!(it.text.as_str(), "=" | ":="))?;
    let head = tokens[..sign].iter().map(|it| it.text.as_str()).take_while(|it| *it != ":");
    // Our own brackets may stand around an assignment.
    let words: Vec<&str> = head.skip_while(|it| *it == "(").collect();
    let is_word = |it: &&str| it.chars().all(|c| c.is_alphanumeric() || "_$*&".contains(c));
    words.last().filter(|_| words.iter().all(is_word)).map(|name| (*name, sign))
}

fn is_literal(value: &[&Token]) -> bool {
    let is_name = |it: &&Token| it.text.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$');
    let is_truth = |it: &&Token| it.text.eq_ignore_ascii_case("true") || it.text.eq_ignore_ascii_case("false");
    value.iter().all(|it| !is_name(it) || is_truth(it))
}
