//! What a function sets for itself. Outlines leave that out, but evidence may rest on it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::checker::{CONSTANT_DEPTH, MOST_CONSTANTS};
use super::extract::{Version, value_of};
use crate::base::{Digest, Lines};
use crate::code::{Assignment, Definition, Quirk, Structure, Token};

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

/// Where a variable is set, and its place among those that are set together.
struct Setting<'a> {
    assignment: &'a Assignment,
    place: usize,
}

/// The local constants that the code in `span` reads. A variable counts as one if its name is in capitals, or if a
/// statement above gives it a value with a literal and no call.
pub fn read_in(version: &Version, span: &Range<usize>) -> Vec<Local> {
    let Some(structure) = version.structure() else {
        return Vec::new();
    };
    let mut known = settings_above(version, structure, span.start);
    let value = |it: &Setting| code(structure, it.assignment.sign..it.assignment.span.end);
    let (mut found, mut names) = (
        Vec::new(),
        bare_names(&structure.within(span.clone()).collect::<Vec<_>>()),
    );
    for _ in 0..CONSTANT_DEPTH {
        let read: Vec<_> = std::mem::take(&mut names)
            .into_iter()
            .filter_map(|name| known.remove_entry(name))
            .collect();
        let is_constant = |(name, all): &(&str, Vec<Setting>)| {
            !name.contains(char::is_lowercase) || all.iter().any(|it| is_literal(&value(it)))
        };
        for (name, all) in read
            .into_iter()
            .filter(is_constant)
            .take(MOST_CONSTANTS.saturating_sub(found.len()))
        {
            let values: Vec<&Token> = all.iter().flat_map(value).collect();
            let places = all.iter().map(|it| it.place.to_string());
            let mut lines: Vec<Lines> = all
                .iter()
                .map(|it| version.lines(&it.assignment.span))
                .collect();
            lines.dedup();
            names.extend(bare_names(&values));
            found.push(Local {
                name: name.to_owned(),
                value: Digest::of_parts(places.chain([value_of(&values)])).short(12),
                lines,
                reads: values.iter().map(|it| it.text.to_string()).collect(),
            });
        }
    }
    found
}

fn code(structure: &Structure, span: Range<usize>) -> Vec<&Token> {
    structure.within(span).filter(|it| !it.is_hint).collect()
}

/// By name, in the function around an offset, but not in the functions inside that.
fn settings_above<'a>(
    version: &Version,
    structure: &'a Structure,
    offset: usize,
) -> BTreeMap<&'a str, Vec<Setting<'a>>> {
    let mut found: BTreeMap<&str, Vec<Setting>> = BTreeMap::new();
    let functions = || {
        version
            .outline
            .iter()
            .flat_map(|it| &it.definitions)
            .filter(|it| it.kind.is_callable())
    };
    let Some(holder) = functions().find(|it| (it.body_start..it.span.end).contains(&offset)) else {
        return found;
    };
    let is_above = |it: &Range<usize>| holder.body_start <= it.start && it.end <= offset;
    let mut inner: Vec<&Range<usize>> = functions()
        .map(|it| &it.span)
        .filter(|it| is_above(it))
        .collect();
    inner.dedup_by(|later, earlier| earlier.contains(&later.start));
    let is_own = |at: usize| {
        inner
            .get(inner.partition_point(|it| it.end <= at))
            .is_none_or(|it| at < it.start)
    };
    let has_name_first = version
        .language
        .is_some_and(|it| it.has(Quirk::NamesBeforeTypes));
    for assignment in structure
        .assignments
        .iter()
        .filter(|it| is_above(&it.span) && is_own(it.sign))
    {
        let head = structure
            .within(assignment.span.start..assignment.sign)
            .take(MOST_TOKENS_TO_SIGN);
        let head: Vec<&Token> = head.filter(|it| !it.is_hint).collect();
        for (place, name) in names_set(&head, has_name_first).into_iter().enumerate() {
            let own = found.entry(name).or_default();
            if own
                .last()
                .is_none_or(|it| it.assignment.span.end <= assignment.sign)
            {
                own.push(Setting { assignment, place });
            }
        }
    }
    found
}

/// The statements by which a constructor sets an attribute of its class anew, such as `self.limit = limit`.
pub fn overrides(version: &Version, attribute: &Definition) -> Vec<Range<usize>> {
    let Some((structure, language)) = version.structure().zip(version.language) else {
        return Vec::new();
    };
    let all = version.outline.iter().flat_map(|it| &it.definitions);
    let is_heir = |it: &&Definition| it.bases.iter().any(|base| base == attribute.owner());
    let owners: Vec<&str> = all
        .clone()
        .filter(is_heir)
        .map(|it| it.qualified.as_str())
        .chain([attribute.owner()])
        .collect();
    let constructors = all.filter(|it| {
        owners.contains(&it.owner())
            && (language.is_constructor(it.name()) || it.name() == it.owner())
    });
    let sets_it = |statement: &&Range<usize>| {
        let words = structure
            .within((*statement).clone())
            .filter(|it| !it.is_hint)
            .map(|it| it.text.as_str());
        let start: Vec<&str> = words
            .skip_while(|it| matches!(*it, "(" | "$"))
            .take(4)
            .collect();
        matches!(start[..], ["self" | "this", _, name, "="] if name == attribute.name())
    };
    let own = constructors.flat_map(|it| {
        structure
            .statements
            .iter()
            .filter(|own| it.span.contains(&own.start))
    });
    own.filter(sets_it).cloned().collect()
}

/// A bracket that the structure has for precedence, and the program lacks.
fn is_ours(token: &Token) -> bool {
    matches!(&*token.text, "(" | ")") && token.whole.len() > 1
}

/// The variables among the tokens before a sign.
fn names_set<'a>(head: &[&'a Token], has_name_first: bool) -> Vec<&'a str> {
    let words: Vec<&str> = head
        .iter()
        .filter(|it| !is_ours(it))
        .map(|it| it.text.as_str())
        .collect();
    // Python's `a, b` has our brackets around it, and no comma.
    let is_tuple = head.first().is_some_and(|it| is_ours(it)) && words.iter().all(|it| is_name(it));
    if is_tuple {
        words
    } else {
        names_in(&words, has_name_first)
    }
}

fn names_in<'a>(head: &[&'a str], has_name_first: bool) -> Vec<&'a str> {
    let head = head
        .split(|it| *it == ":")
        .next()
        .filter(|it| !it.contains(&"(") && !it.contains(&"{"));
    let (head, has_generics) = (
        head.unwrap_or_default(),
        head.is_some_and(|it| it.contains(&"<")),
    );
    let name = |words: &[&'a str]| match *words {
        ["const" | "var", name, ..] | [name, _] if has_name_first => Some(name),
        [.., name, "[", "]"] => Some(name),
        [.., "." | "->", _] | [] => None,
        [.., name] => Some(name),
    };
    head.split(|it| *it == "," && !has_generics)
        .filter_map(name)
        .filter(|it| is_name(it))
        .collect()
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
}

fn is_literal(value: &[&Token]) -> bool {
    let is_one = |it: &&Token| {
        it.text
            .trim_start_matches('-')
            .starts_with(|c: char| c.is_ascii_digit() || "\"`/".contains(c))
            || ["true", "false"]
                .iter()
                .any(|word| it.text.eq_ignore_ascii_case(word))
    };
    let is_call =
        |pair: &[&Token]| is_name(&pair[0].text) && pair[1].text == "(" && !is_ours(pair[1]);
    value.iter().any(is_one) && !value.windows(2).any(is_call)
}

/// Not a member's, and not one that is being set.
fn bare_names<'a>(tokens: &[&'a Token]) -> Vec<&'a str> {
    let texts: Vec<&str> = [""]
        .into_iter()
        .chain(tokens.iter().map(|it| it.text.as_str()))
        .chain([""])
        .collect();
    let is_set = |it: &[&str]| it[2] == "=" && it[0] != "=";
    texts
        .windows(3)
        .filter(|it| !matches!(it[0], "." | "?." | "->") && !is_set(it))
        .map(|it| it[1])
        .collect()
}
