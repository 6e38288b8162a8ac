//! Finds what a target names in one version of its file, or says what is there instead.

use std::ops::Range;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::extract::{Evidence, Version};
use super::likeness::{AKIN, most_like};
use super::{Part, Record};
use crate::base::RelPath;
use crate::base::text::{clip, list, nearest, one_line};
use crate::code::{Definition, Kind};

/// The part, with a symbol's whole name.
pub fn exact_part(version: &Version, path: &RelPath, part: &Part) -> Result<Part> {
    match part {
        Part::Symbol(symbol) => {
            let outline = version.outline.as_ref().with_context(|| {
                format!("{path} has no symbols that wikic knows: cite it as {path} \"some of its words\"")
            })?;
            let mut names: Vec<&str> = outline
                .named(symbol)
                .into_iter()
                .map(|it| it.qualified.as_str())
                .collect();
            names.sort_unstable();
            names.dedup();
            match names[..] {
                [name] => Ok(Part::Symbol(name.to_owned())),
                [] => {
                    let all = || outline.definitions.iter();
                    let near = nearest(
                        symbol.rsplit('.').next().unwrap_or(symbol),
                        all().map(Definition::name),
                        3,
                    );
                    let offered = all().filter(|it| {
                        near.contains(&it.name()) || (near.is_empty() && it.kind != Kind::Field)
                    });
                    bail!(
                        "{path} has no symbol `{symbol}`. It has {}",
                        list(offered.map(|it| format!("{path}#{}", it.qualified)), 5)
                    )
                }
                _ => bail!(
                    "`{symbol}` could be several things in {path}: name one of {}",
                    list(names, 6)
                ),
            }
        }
        Part::Lines(lines) => {
            let count = version.text.lines().count() as u32;
            ensure!(
                lines.first >= 1 && lines.first <= lines.last && lines.last <= count,
                "{path} has {count} lines, so it has no lines {lines}: cite within {path}#L1-L{count}, or a symbol"
            );
            Ok(part.clone())
        }
        Part::Whole => Ok(Part::Whole),
    }
}

pub fn definitions<'a>(version: &'a Version, symbol: &str) -> Vec<&'a Definition> {
    version
        .outline
        .iter()
        .flat_map(|outline| &outline.definitions)
        .filter(|it| it.qualified == symbol)
        .collect()
}

/// Where a quote is looked for.
pub fn spans(version: &Version, part: &Part) -> Vec<Range<usize>> {
    match part {
        Part::Symbol(symbol) => {
            // With the comment above it.
            let start = |it: &Definition| {
                let above = version
                    .text
                    .get(..it.span.start)
                    .unwrap_or_default()
                    .split_inclusive('\n')
                    .rev();
                it.span.start
                    - above
                        .enumerate()
                        .take_while(|(index, line)| {
                            (*index == 0 && !line.ends_with('\n'))
                                || line.trim_start().starts_with(['/', '*', '#'])
                        })
                        .map(|(_, line)| line.len())
                        .sum::<usize>()
            };
            definitions(version, symbol)
                .into_iter()
                .map(|it| start(it)..it.span.end)
                .collect()
        }
        _ => std::iter::once(0..version.text.len()).collect(),
    }
}

/// What the target names at its address. A quote may name several places.
pub fn locate(version: &Version, part: &Part, quote: Option<&str>) -> Vec<Evidence> {
    match (part, quote) {
        (_, Some(quote)) => {
            let mut found = version.quoted(quote, &spans(version, part));
            found.sort_by_key(|it| matches!(part, Part::Lines(lines) if !lines.overlaps(it.lines)));
            found
        }
        (Part::Whole, None) => vec![version.whole()],
        (Part::Symbol(symbol), None) => version
            .definitions(&definitions(version, symbol))
            .into_iter()
            .collect(),
        (Part::Lines(lines), None) => version.range(*lines).into_iter().collect(),
    }
}

/// The places of a file that hold the recorded evidence.
pub fn matching(
    version: &Version,
    part: &Part,
    quote: Option<&str>,
    record: &Record,
) -> Vec<Evidence> {
    let mut found = locate(version, part, quote);
    found.retain(|it| it.hash == record.evidence);
    match record.length {
        _ if !found.is_empty() => found,
        Some(length) => version.runs(&record.evidence, length, record.neighbours.as_ref()),
        None if quote.is_some() => version.statements(&record.evidence, &spans(version, part)),
        None => found,
    }
}

/// Why `locate` found nothing.
pub fn absent(
    version: &Version,
    path: &RelPath,
    part: &Part,
    quote: Option<&str>,
) -> anyhow::Error {
    let Some(quote) = quote else {
        return anyhow!("those lines of {path} are empty: cite lines that hold something");
    };
    let hint = most_like(version, quote, &spans(version, part), AKIN).map(|span| {
        let line = version.lines(&span).first;
        format!(
            " The nearest is line {line}: \"{}\"",
            clip(&one_line(&version.text[span]), 300)
        )
    });
    let place = if let Part::Symbol(symbol) = part {
        format!("{path}#{symbol}")
    } else {
        path.to_string()
    };
    anyhow!(
        "{place} does not hold the words \"{}\": quote it exactly.{}",
        clip(quote, 80),
        hint.unwrap_or_default()
    )
}
