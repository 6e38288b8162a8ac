//! What a function sets for itself. Outlines leave that out, but evidence may rest on it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::extract::{Version, value_of};
use crate::base::Lines;
use crate::code::{Definition, Quirk, Token};

/// A local constant may be computed from others, to this depth.
const DEPTH: usize = 4;
const MOST_TOKENS_TO_SIGN: usize = 100;

pub struct Local {
    pub name: String,
    /// Of all that it is set to.
    pub value: String,
    /// Of each statement that sets it.
    pub lines: Vec<Lines>,
    /// The names in its values.
    pub reads: Vec<String>,
}

/// A name, the tokens from its sign on, and the statement that sets it so.
struct Setting<'a> {
    name: &'a str,
    value: Vec<&'a Token>,
    statement: &'a Range<usize>,
}

/// The local constants that the code in `span` reads. A variable counts as one if its name is in capitals, or if a
/// statement above gives it a value with a literal and no call.
pub fn read_in(version: &Version, span: &Range<usize>) -> Vec<Local> {
    let mut known: BTreeMap<&str, Vec<Setting>> = BTreeMap::new();
    settings_above(version, span.start).into_iter().for_each(|it| known.entry(it.name).or_default().push(it));
    known.retain(|name, all| !name.contains(char::is_lowercase) || all.iter().any(|it| is_literal(&it.value)));
    let quoted: Vec<&Token> = version.structure().into_iter().flat_map(|it| it.within(span.clone())).collect();
    let (mut found, mut names) = (Vec::new(), bare_names(&quoted));
    for _ in 0..DEPTH {
        let read: Vec<_> = std::mem::take(&mut names).into_iter().filter_map(|name| known.remove_entry(name)).collect();
        for (name, all) in read {
            let values: Vec<&Token> = all.iter().flat_map(|it| it.value.iter().copied()).collect();
            names.extend(bare_names(&values));
            found.push(Local {
                name: name.to_owned(),
                value: value_of(&values),
                lines: all.iter().map(|it| version.lines(it.statement)).collect(),
                reads: values.iter().map(|it| it.text.to_string()).collect(),
            });
        }
    }
    found
}

/// In the function around an offset, but not in the functions inside that.
fn settings_above(version: &Version, offset: usize) -> Vec<Setting<'_>> {
    let functions = || version.outline.iter().flat_map(|it| &it.definitions).filter(|it| it.kind.is_callable());
    let holder = functions().find(|it| (it.body_start..it.span.end).contains(&offset));
    let Some((holder, structure)) = holder.zip(version.structure()) else { return Vec::new() };
    let is_above = |it: &&Range<usize>| holder.body_start <= it.start && it.end <= offset;
    let inner: Vec<&Range<usize>> = functions().map(|it| &it.span).filter(is_above).collect();
    let has_name_first = version.language.is_some_and(|it| it.has(Quirk::NamesBeforeTypes));
    let (mut found, mut next_start) = (Vec::new(), offset);
    let mut statements: Vec<_> =
        structure.statements.iter().chain(&structure.grouped_variables).filter(is_above).collect();
    statements.sort_by_key(|it| it.start);
    // Backwards, a statement comes after those that it holds, and what they set is not its own.
    for statement in statements.into_iter().rev() {
        let is_innermost = statement.end <= next_start;
        let own_end = std::mem::replace(&mut next_start, statement.start).min(statement.end);
        let head = structure.within(statement.start..own_end).take(MOST_TOKENS_TO_SIGN);
        let has_sign = is_innermost || head.into_iter().any(is_sign);
        if has_sign && !inner.iter().any(|it| it.contains(&statement.start)) {
            let tokens: Vec<&Token> = structure.within(statement.clone()).filter(|it| !it.is_hint).collect();
            let own = settings(&tokens, has_name_first).into_iter().rev();
            found.extend(own.map(|(name, value)| Setting { name, value: value.to_vec(), statement }));
        }
    }
    found.reverse();
    found
}

/// The statements by which a constructor sets an attribute of its class anew, such as `self.limit = limit`.
pub fn overrides(version: &Version, attribute: &Definition) -> Vec<Range<usize>> {
    let Some((structure, language)) = version.structure().zip(version.language) else { return Vec::new() };
    let all = version.outline.iter().flat_map(|it| &it.definitions);
    let is_heir = |it: &&Definition| it.bases.iter().any(|base| base == attribute.owner());
    let owners: Vec<&str> =
        all.clone().filter(is_heir).map(|it| it.qualified.as_str()).chain([attribute.owner()]).collect();
    let constructors = all
        .filter(|it| owners.contains(&it.owner()) && (language.is_constructor(it.name()) || it.name() == it.owner()));
    let sets_it = |statement: &&Range<usize>| {
        let words = structure.within((*statement).clone()).filter(|it| !it.is_hint).map(|it| it.text.as_str());
        let start: Vec<&str> = words.skip_while(|it| matches!(*it, "(" | "$")).take(4).collect();
        matches!(start[..], ["self" | "this", _, name, "="] if name == attribute.name())
    };
    let own = constructors.flat_map(|it| structure.statements.iter().filter(|own| it.span.contains(&own.start)));
    own.filter(sets_it).cloned().collect()
}

/// A bracket that the structure has for precedence, and the program lacks.
fn is_ours(token: &Token) -> bool {
    matches!(&*token.text, "(" | ")") && token.whole.len() > 1
}

fn within_ours<'a, 't>(tokens: &'t [&'a Token]) -> Option<&'t [&'a Token]> {
    match tokens {
        [first, inside @ .., last] if is_ours(first) && first.whole == last.whole => Some(inside),
        _ => None,
    }
}

fn is_sign(token: &Token) -> bool {
    matches!(&*token.text, "=" | ":=")
}

/// Each name that a statement sets, with the tokens from its sign on.
fn settings<'a, 't>(tokens: &'t [&'a Token], has_name_first: bool) -> Vec<(&'a str, &'t [&'a Token])> {
    let tokens = within_ours(tokens).unwrap_or(tokens);
    // Each declaration's start and sign. A comma starts one only if another sign follows it.
    let (mut declarations, mut start, mut depth) = (Vec::new(), Some(0), 0_i32);
    for (at, it) in tokens.iter().enumerate() {
        depth += i32::from(matches!(&*it.text, "(" | "[" | "{")) - i32::from(matches!(&*it.text, ")" | "]" | "}"));
        if depth == 0 && is_sign(it) {
            declarations.extend(start.take().map(|start| (start, at)));
        } else if depth == 0 && it.text == "," && !declarations.is_empty() {
            start = Some(at + 1);
        }
    }
    let ends = declarations.iter().skip(1).map(|(start, _)| start - 1).chain([tokens.len()]);
    let of_one = |(&(start, sign), end): (&(usize, usize), usize)| {
        let head: Vec<&str> = tokens[start..sign].iter().filter(|it| !is_ours(it)).map(|it| it.text.as_str()).collect();
        // Python's `a, b` has our brackets around it, and no comma.
        let is_tuple = within_ours(&tokens[start..sign]).is_some() && head.iter().all(|it| is_name(it));
        let names = if is_tuple { head } else { names_in(&head, has_name_first) };
        names.into_iter().map(move |name| (name, &tokens[sign..end]))
    };
    declarations.iter().zip(ends).flat_map(of_one).collect()
}

/// The variables among the words before a sign.
fn names_in<'a>(head: &[&'a str], has_name_first: bool) -> Vec<&'a str> {
    let head = head.split(|it| *it == ":").next().filter(|it| !it.contains(&"(") && !it.contains(&"{"));
    let (head, has_generics) = (head.unwrap_or_default(), head.is_some_and(|it| it.contains(&"<")));
    let name = |words: &[&'a str]| match *words {
        ["const" | "var", name, ..] | [name, _] if has_name_first => Some(name),
        [_, .., name, "[", "]"] => Some(name),
        [.., "." | "->", _] | [] => None,
        [.., name] => Some(name),
    };
    head.split(|it| *it == "," && !has_generics).filter_map(name).filter(|it| is_name(it)).collect()
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
}

fn is_literal(value: &[&Token]) -> bool {
    let is_one = |it: &&Token| {
        it.text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit() || "\"`/".contains(c))
            || ["true", "false"].iter().any(|word| it.text.eq_ignore_ascii_case(word))
    };
    let is_call = |pair: &[&Token]| is_name(&pair[0].text) && pair[1].text == "(" && !is_ours(pair[1]);
    value.iter().any(is_one) && !value.windows(2).any(is_call)
}

/// Not a member's, and not one that is being set.
fn bare_names<'a>(tokens: &[&'a Token]) -> Vec<&'a str> {
    let texts: Vec<&str> = [""].into_iter().chain(tokens.iter().map(|it| it.text.as_str())).chain([""]).collect();
    let is_set = |it: &[&str]| it[2] == "=" && it[0] != "=";
    texts.windows(3).filter(|it| !matches!(it[0], "." | "?." | "->") && !is_set(it)).map(|it| it[1]).collect()
}
