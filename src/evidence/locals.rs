//! What a function sets for itself. Outlines leave that out, but evidence may rest on it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::extract::{Version, value_of};
use crate::base::Lines;
use crate::code::{Definition, Quirk, Structure, Token};

/// A local constant may be computed from others, to this depth.
const DEPTH: usize = 4;

pub struct Local {
    pub name: String,
    pub value: String,
    pub lines: Lines,
    span: Range<usize>,
}

/// The local constants that the code in `span` reads. A variable counts as one if the last statement above that
/// sets it gives it a name in capitals, or a value with a literal and no call.
pub fn read_in(version: &Version, span: &Range<usize>) -> Vec<Local> {
    let mut definitions = version.outline.iter().flat_map(|it| &it.definitions);
    let holder = definitions.find(|it| it.kind.is_callable() && (it.body_start..it.span.end).contains(&span.start));
    let Some((holder, structure)) = holder.zip(version.structure()) else { return Vec::new() };
    let has_name_first = version.language.is_some_and(|it| it.has(Quirk::NamesBeforeTypes));
    let mut known: BTreeMap<&str, Local> = BTreeMap::new();
    for statement in outermost(structure, holder.body_start..span.start) {
        let tokens: Vec<&Token> = structure.within(statement.clone()).filter(|it| !it.is_hint).collect();
        for (name, value) in settings(&tokens, has_name_first) {
            known.remove(name);
            if !name.contains(char::is_lowercase) || is_literal(value) {
                let span = value.first().zip(value.last()).map_or(0..0, |(a, b)| a.whole.start..b.whole.end);
                let lines = version.lines(statement);
                known.insert(name, Local { name: name.to_owned(), value: value_of(value), lines, span });
            }
        }
    }
    let (mut found, mut readers) = (Vec::new(), vec![span.clone()]);
    for _ in 0..DEPTH {
        let names = readers.iter().flat_map(|it| bare_names(structure, it.clone()));
        let read: Vec<Local> = names.filter_map(|name| known.remove(name)).collect();
        readers = read.iter().map(|it| it.span.clone()).collect();
        found.extend(read);
    }
    found
}

/// The statements by which a constructor sets an attribute of its class anew, such as `self.limit = limit`.
pub fn overrides(version: &Version, attribute: &Definition) -> Vec<Range<usize>> {
    let Some((structure, language)) = version.structure().zip(version.language) else { return Vec::new() };
    let all = version.outline.iter().flat_map(|it| &it.definitions);
    let constructors = all.filter(|it| it.owner() == attribute.owner() && language.is_constructor(it.name()));
    let sets_it = |statement: &&Range<usize>| {
        let words = structure.within((*statement).clone()).filter(|it| !it.is_hint).map(|it| it.text.as_str());
        let start: Vec<&str> = words.skip_while(|it| matches!(*it, "(" | "$")).take(4).collect();
        matches!(start[..], ["self" | "this", _, name, "="] if name == attribute.name())
    };
    let own = constructors.flat_map(|it| structure.statements.iter().filter(|own| it.span.contains(&own.start)));
    own.filter(sets_it).cloned().collect()
}

/// The statements in `span` that no other there holds, so that what a closed block sets is left out.
/// A group of constants gives its entries.
fn outermost(structure: &Structure, span: Range<usize>) -> impl Iterator<Item = &Range<usize>> {
    let mut end = span.start;
    structure.statements.iter().filter(move |it| {
        let is_group = || structure.within((*it).clone()).take(2).map(|it| it.text.as_str()).eq(["const", "("]);
        let is_next = end <= it.start && it.end <= span.end && !is_group();
        end = if is_next { it.end } else { end };
        is_next
    })
}

/// Each name that a statement sets, with the tokens from its sign on.
fn settings<'a, 't>(tokens: &'t [&'a Token], has_name_first: bool) -> Vec<(&'a str, &'t [&'a Token])> {
    // Our own brackets may stand around an assignment.
    let tokens = match tokens {
        [first, inside @ .., _] if first.text == "(" && first.whole.len() > 1 => inside,
        _ => tokens,
    };
    let mut depth = 0_i32;
    let pieces = tokens.split(|it| {
        depth += i32::from(matches!(&*it.text, "(" | "[" | "{")) - i32::from(matches!(&*it.text, ")" | "]" | "}"));
        depth == 0 && it.text == ","
    });
    let setting = |piece: &'t [&'a Token]| {
        let sign = piece.iter().position(|it| matches!(&*it.text, "=" | ":="))?;
        let head: Vec<&str> = piece[..sign].iter().map(|it| it.text.as_str()).collect();
        let head = head.split(|it| *it == ":").next()?;
        let name = match *head {
            ["const" | "var", name, ..] | [name, _] if has_name_first => name,
            [_, .., name, "[", "]"] => name,
            [.., "." | "->", _] => return None,
            [.., name] => name,
            [] => return None,
        };
        let is_plain = !head.iter().any(|it| matches!(*it, "(" | "{"));
        (is_plain && is_name(name)).then(|| (name, &piece[sign..]))
    };
    pieces.filter_map(setting).collect()
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
}

fn is_literal(value: &[&Token]) -> bool {
    let is_one = |it: &&Token| {
        it.text.starts_with(|c: char| c.is_ascii_digit() || c == '"')
            || ["true", "false"].iter().any(|word| it.text.eq_ignore_ascii_case(word))
    };
    let is_call = |pair: &[&Token]| is_name(&pair[0].text) && pair[1].text == "(" && pair[1].whole.len() == 1;
    value.iter().any(is_one) && !value.windows(2).any(is_call)
}

/// Not a member's, and not one that is being set.
fn bare_names(structure: &Structure, span: Range<usize>) -> Vec<&str> {
    let texts: Vec<&str> =
        [""].into_iter().chain(structure.within(span).map(|it| it.text.as_str())).chain([""]).collect();
    texts.windows(3).filter(|it| !matches!(it[0], "." | "?." | "->") && it[2] != "=").map(|it| it[1]).collect()
}
