//! A declaration as a reader of docs cares about it: its members and parameters, whatever their layout.

use serde::{Deserialize, Serialize};

use crate::base::Digest;
use crate::code::{Definition, Kind, Outline, Visibility, lexical};
use crate::drift::vocabulary;

#[derive(Clone, Serialize, Deserialize)]
pub struct Shape {
    pub qualified: String,
    pub line: u32,
    /// `None` for what is not called, and for a signature that is cut short.
    parameters: Option<Vec<String>>,
    members: Vec<Shape>,
    is_private: bool,
    pub is_interface: bool,
}

/// What only the code has, and what only a copy of it has.
#[derive(Default)]
pub struct Difference {
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

impl Shape {
    /// Those of the outermost types and functions, and of methods that stand outside their type.
    pub fn all(outline: &Outline, is_wanted: impl Fn(&Definition) -> bool) -> Vec<Self> {
        let numbered = outline.definitions.iter().zip(0..);
        numbered
            .filter(|(definition, _)| definition.kind.is_type() || definition.kind.is_callable())
            .filter(|(definition, _)| definition.parent.is_none() && is_wanted(definition))
            .map(|(definition, index)| {
                let later = &outline.definitions[index as usize..];
                let inside = later
                    .iter()
                    .take_while(|member| member.span.start < definition.span.end);
                let members = inside
                    .filter(|member| member.parent == Some(index) && definition.kind.is_type());
                Self {
                    members: members.map(Self::alone).collect(),
                    ..Self::alone(definition)
                }
            })
            .collect()
    }

    fn alone(definition: &Definition) -> Self {
        Self {
            qualified: definition.qualified.to_string(),
            line: definition.line,
            parameters: parameters(definition),
            members: Vec::new(),
            is_private: definition.visibility != Visibility::Public,
            is_interface: definition.kind == Kind::Interface,
        }
    }

    pub fn name(&self) -> &str {
        self.qualified.rsplit('.').next().unwrap_or_default()
    }

    /// A hash of all but where it stands.
    pub fn digest(&self) -> Digest {
        let members: Vec<Digest> = self.members.iter().map(Self::digest).collect();
        Digest::of_value(&(&self.qualified, &self.parameters, members))
    }

    /// How many members and parameters it has.
    pub fn size(&self) -> usize {
        self.members.len() + self.parameters.as_ref().map_or(0, Vec::len)
    }

    /// How `code` differs from this copy of it.
    pub fn compare(&self, code: &Self) -> Difference {
        let mut difference = Difference::default();
        if let (Some(copied), Some(actual)) = (&self.parameters, &code.parameters)
            && !have_same_types(copied, actual)
        {
            let added = Vec::from_iter(unmatched(actual, copied));
            let removed = Vec::from_iter(unmatched(copied, actual));
            // A new `...rest` may take all that the copy names.
            if removed.is_empty() || !added.iter().any(|added| lexical::is_variadic(added)) {
                difference = Difference { added, removed };
            }
        }
        for member in &self.members {
            // Of several overloads, the copy is of the nearest.
            let same = code
                .members
                .iter()
                .filter(|other| other.name() == member.name());
            let Some(inner) = same
                .map(|other| member.compare(other))
                .min_by_key(Difference::len)
            else {
                difference.removed.push(member.name().to_owned());
                continue;
            };
            let in_member = |parameter: String| format!("{}({parameter})", member.name());
            difference
                .added
                .extend(inner.added.into_iter().map(in_member));
            difference
                .removed
                .extend(inner.removed.into_iter().map(in_member));
        }
        let is_copied = |member: &Self| {
            self.members
                .iter()
                .any(|copied| copied.name() == member.name())
        };
        let uncopied = code
            .members
            .iter()
            .filter(|member| !member.is_private && !is_copied(member));
        difference
            .added
            .extend(uncopied.map(|member| member.name().to_owned()));
        difference.added.dedup();
        difference
    }
}

impl Difference {
    pub fn len(&self) -> usize {
        self.added.len() + self.removed.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// Each without its default.
fn parameters(definition: &Definition) -> Option<Vec<String>> {
    if !definition.kind.is_callable() {
        return None;
    }
    let name = definition.name();
    let signature = &definition.signature;
    let (start, _) = vocabulary::tokens(signature).find(|(at, token)| {
        *token == name && signature[at + name.len()..].starts_with(['(', '<', '[', ' ', '?', ':'])
    })?;
    let (_, list) = signature[start..].split_once('(')?;
    let list = list.replace("=>", " ").replace("->", " ");
    let mut parameters = vec![String::new()];
    let mut depth = 0;
    for c in list.chars() {
        match c {
            ')' if depth == 0 => {
                return Some(
                    parameters
                        .iter()
                        .filter_map(|text| parameter(text))
                        .collect(),
                );
            }
            ',' if depth == 0 => parameters.push(String::new()),
            _ => {
                depth += i32::from("([{<".contains(c)) - i32::from(")]}>".contains(c));
                parameters.last_mut()?.push(c);
            }
        }
    }
    None
}

/// Its name where a colon shows which word that is, and otherwise all its words.
fn parameter(text: &str) -> Option<String> {
    let declared = text.split('=').next()?;
    let declared = declared.split(": ").next()?.trim();
    let is_named = declared.contains(char::is_alphanumeric) && !lexical::is_receiver(declared);
    is_named.then(|| declared.to_owned())
}

/// Parameters that are written beside their types, as in `ctx Context` or `Context ctx`, are passed by position.
fn have_same_types(a: &[String], b: &[String]) -> bool {
    let is_same = |(a, b): (&String, &String)| {
        a == b || named_type(a).is_some_and(|own| named_type(b) == Some(own))
    };
    a.len() == b.len() && a.iter().zip(b).all(is_same)
}

/// The one of a parameter's two words that starts with a capital.
fn named_type(parameter: &str) -> Option<&str> {
    let is_type =
        |text: &str| vocabulary::words(text).any(|word| word.starts_with(char::is_uppercase));
    let (first, second) = parameter.split_once(' ')?;
    [first, second].into_iter().find(|text| is_type(text))
}

/// Those of `parameters` that none of `others` is: `ctx` is `ctx Context`.
fn unmatched<'a>(
    parameters: &'a [String],
    others: &'a [String],
) -> impl Iterator<Item = String> + 'a {
    let covers = |a: &str, b: &str| {
        vocabulary::words(b).all(|word| vocabulary::words(a).any(|own| own == word))
    };
    let is_matched = move |own: &str| {
        others
            .iter()
            .any(|other| covers(own, other) || covers(other, own))
    };
    parameters
        .iter()
        .filter(move |own| !is_matched(own))
        .cloned()
}
