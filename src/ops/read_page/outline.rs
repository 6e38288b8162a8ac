//! The definitions of a file or a type, one a line.

use crate::base::text::{clip, first_sentence, list};
use crate::code::{Definition, Kind, Visibility};

const MOST_CONSTANTS: usize = 3;

fn depth(all: &[Definition], it: &Definition) -> usize {
    std::iter::successors(it.parent, |&index| all.get(index as usize)?.parent).count()
}

fn is_inner(all: &[Definition], it: &Definition) -> bool {
    it.parent
        .and_then(|index| all.get(index as usize))
        .is_some_and(|parent| parent.kind.is_callable() || parent.is_test)
}

fn line(all: &[Definition], it: &Definition, detail: u8) -> String {
    let is_top = it.parent.is_none() && it.kind != Kind::Extension;
    let doc = it
        .doc
        .as_ref()
        .filter(|_| detail == 2 || (detail == 1 && is_top && it.kind.is_type()))
        .map(|doc| format!(" - \"{}\"", clip(&first_sentence(doc), 100)));
    let shown = if it.is_value() || it.kind == Kind::Field {
        clip(&it.signature, if detail == 0 { 40 } else { 90 })
    } else if detail == 0 && it.kind.is_callable() {
        it.name().to_owned()
    } else {
        it.signature.clone()
    };
    format!(
        "{}{} {shown}{}",
        " ".repeat(depth(all, it)),
        it.lines,
        doc.unwrap_or_default()
    )
}

/// Outlines of the `chosen` among `all`, from the fullest to the barest.
pub fn forms(all: &[Definition], chosen: &[&Definition]) -> Vec<Vec<String>> {
    let at = |detail: u8| {
        let is_shown = |it: &Definition| {
            detail > 0 || it.kind != Kind::Field || it.visibility == Visibility::Public
        };
        chosen
            .iter()
            .filter(|it| !is_inner(all, it) && is_shown(it))
            .map(|it| line(all, it, detail))
            .collect()
    };
    vec![at(2), at(1), at(0)]
}

/// For a file too long for any of those: no fields, and each run of constants on one line.
pub fn skeleton(all: &[Definition]) -> Vec<String> {
    let shown: Vec<&Definition> = all
        .iter()
        .filter(|it| it.kind != Kind::Field && !is_inner(all, it))
        .collect();
    let of_run = |run: &[&Definition]| match *run {
        [first, .., last] => {
            let names = list(run.iter().map(|it| it.name()), MOST_CONSTANTS);
            Some(format!(
                "{}{}-{} {names}",
                " ".repeat(depth(all, first)),
                first.lines.first,
                last.lines.last
            ))
        }
        _ => run.first().map(|it| line(all, it, 0)),
    };
    shown
        .chunk_by(|a, b| a.is_value() && b.is_value() && a.parent == b.parent)
        .filter_map(of_run)
        .collect()
}
