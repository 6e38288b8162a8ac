//! The definitions of a file or a type, one a line.

use crate::base::text::{clip, first_sentence, list};
use crate::code::{Definition, Kind, Visibility};

/// How many of a run of constants the skeleton names.
const MAX_CONSTANTS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    /// Signatures, each with the first sentence of its doc comment.
    Documented,
    /// Signatures, with that sentence only for top-level types.
    Signatures,
    /// Functions by name alone, and only the public fields.
    Names,
}

/// Outlines of the `chosen` among `all` of a file's definitions, from the fullest to the barest.
pub fn forms(all: &[Definition], chosen: &[&Definition]) -> Vec<Vec<String>> {
    [Detail::Documented, Detail::Signatures, Detail::Names]
        .into_iter()
        .map(|detail| form(all, chosen, detail))
        .collect()
}

fn form(all: &[Definition], chosen: &[&Definition], detail: Detail) -> Vec<String> {
    let mut lines = Vec::new();
    for definition in chosen {
        let is_private_field =
            definition.kind == Kind::Field && definition.visibility != Visibility::Public;
        if is_local(all, definition) || (detail == Detail::Names && is_private_field) {
            continue;
        }
        lines.push(line(all, definition, detail));
    }
    lines
}

/// For a file too long for any of the `forms`: no fields, and each run of constants on one line.
pub fn skeleton(all: &[Definition]) -> Vec<String> {
    let shown: Vec<&Definition> = all
        .iter()
        .filter(|definition| definition.kind != Kind::Field && !is_local(all, definition))
        .collect();
    let mut lines = Vec::new();
    for run in shown.chunk_by(|a, b| a.is_value() && b.is_value() && a.parent == b.parent) {
        match run {
            [] => {}
            [only] => lines.push(line(all, only, Detail::Names)),
            [first, .., last] => lines.push(format!(
                "{}{}-{} {}",
                indent(all, first),
                first.lines.first,
                last.lines.last,
                list(run.iter().map(|constant| constant.name()), MAX_CONSTANTS)
            )),
        }
    }
    lines
}

/// ` 7-13 def fetch(self, url) - "Gets one page."`
fn line(all: &[Definition], definition: &Definition, detail: Detail) -> String {
    let mut line = format!(
        "{}{} {}",
        indent(all, definition),
        definition.lines,
        label(definition, detail)
    );
    if let Some(doc) = &definition.doc
        && shows_doc(definition, detail)
    {
        line += &format!(" - \"{}\"", clip(&first_sentence(doc), 100));
    }
    line
}

fn label(definition: &Definition, detail: Detail) -> String {
    if definition.is_value() || definition.kind == Kind::Field {
        let max_chars = if detail == Detail::Names { 40 } else { 90 };
        return clip(&definition.signature, max_chars);
    }
    if detail == Detail::Names && definition.kind.is_callable() {
        return definition.name().to_owned();
    }
    definition.signature.clone()
}

fn shows_doc(definition: &Definition, detail: Detail) -> bool {
    match detail {
        Detail::Documented => true,
        Detail::Signatures => {
            definition.parent.is_none()
                && definition.kind.is_type()
                && definition.kind != Kind::Extension
        }
        Detail::Names => false,
    }
}

fn parent<'a>(all: &'a [Definition], definition: &Definition) -> Option<&'a Definition> {
    all.get(definition.parent? as usize)
}

/// One space for each enclosing definition.
fn indent(all: &[Definition], definition: &Definition) -> String {
    let ancestors = std::iter::successors(parent(all, definition), |child| parent(all, child));
    " ".repeat(ancestors.count())
}

/// Whether it is defined inside a function or a test.
fn is_local(all: &[Definition], definition: &Definition) -> bool {
    parent(all, definition).is_some_and(|parent| parent.kind.is_callable() || parent.is_test)
}
