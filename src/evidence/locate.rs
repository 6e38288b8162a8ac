//! Finds what a target names in one version of its file, or says what is there instead.

use std::ops::Range;

use anyhow::{Result, anyhow, bail, ensure};

use super::extract::Evidence;
use super::similarity::{RELATED, most_similar_passage};
use super::target::SourceTarget;
use super::version::FileVersion;
use super::{Part, Record};
use crate::base::RelPath;
use crate::base::text::{clip, list, nearest, one_line};
use crate::base::words::bare_name;
use crate::code::{Definition, Kind, Outline};

/// The evidence that a part and a quote name. Only a quote can name several places.
pub fn locate(version: &FileVersion, part: &Part, quote: Option<&str>) -> Vec<Evidence> {
    if let Some(quote) = quote {
        let mut found = version.quote_evidence(quote, &quote_scope(version, part));
        sort_cited_lines_first(&mut found, part);
        return found;
    }
    let evidence = match part {
        Part::Whole => Some(version.file_evidence()),
        Part::Symbol(symbol) => version.symbol_evidence(symbol),
        Part::Lines(lines) => version.range_evidence(*lines),
        Part::Key(key) => version.key_evidence(key),
        // One file tells only where the symbol stands. Its users are compared in `uses`.
        Part::Example(symbol) | Part::Uses(symbol) => version.example_evidence(symbol),
    };
    evidence.into_iter().collect()
}

pub fn locate_first(version: &FileVersion, part: &Part, quote: Option<&str>) -> Option<Evidence> {
    locate(version, part, quote).into_iter().next()
}

/// The places of a file that hold the recorded evidence, unchanged.
pub fn locate_recorded(
    version: &FileVersion,
    part: &Part,
    quote: Option<&str>,
    record: &Record,
) -> Vec<Evidence> {
    let at_address = locate(version, part, quote);
    let is_exact = at_address.iter().any(|it| it.hash == record.evidence);
    // Lines that are the same elsewhere go before a harmless edit of those at the address.
    if record.length.is_some() && !is_exact {
        let shifted = version.find_recorded_range(record);
        if !shifted.is_empty() {
            return shifted;
        }
    }
    let found = record.matching(version, at_address);
    match quote {
        Some(quote) if found.is_empty() => {
            version.requoted(quote, &quote_scope(version, part), record)
        }
        _ => found,
    }
}

/// If `part` names lines, moves the evidence on those lines to the front.
pub fn sort_cited_lines_first(found: &mut [Evidence], part: &Part) {
    if let Part::Lines(cited) = part {
        found.sort_by_key(|evidence| !cited.overlaps(evidence.lines));
    }
}

/// Where a quote is looked for: in the cited symbol and the comment above it, in the cited entry,
/// or in the whole file.
pub fn quote_scope(version: &FileVersion, part: &Part) -> Vec<Range<usize>> {
    if let Part::Key(key) = part {
        return version.key_spans(key);
    }
    let Part::Symbol(symbol) = part else {
        let whole_file = 0..version.text.len();
        return vec![whole_file];
    };
    let definitions = version.definitions_named(symbol);
    definitions
        .into_iter()
        .map(|definition| span_with_comment(&version.text, definition))
        .collect()
}

fn span_with_comment(text: &str, definition: &Definition) -> Range<usize> {
    let mut start = definition.span.start;
    let before = text.get(..start).unwrap_or_default();
    for line in before.split_inclusive('\n').rev() {
        let is_own_line = !line.ends_with('\n');
        let is_comment = line.trim_start().starts_with(['/', '*', '#']);
        if !is_own_line && !is_comment {
            break;
        }
        start -= line.len();
    }
    start..definition.span.end
}

/// Checks that the file has the part that a writer typed, and qualifies a symbol's name.
pub fn resolve_part(version: &FileVersion, path: &RelPath, part: &Part) -> Result<Part> {
    match part {
        Part::Whole => Ok(Part::Whole),
        Part::Symbol(symbol) | Part::Uses(symbol) | Part::Example(symbol) => {
            Ok(part.with_symbol(qualify(version, path, symbol)?))
        }
        Part::Key(key) => Ok(Part::Key(version.qualify_key(path, key)?)),
        Part::Lines(lines) => {
            let count = version.lines_of(&(0..version.text.len())).last;
            ensure!(
                lines.first >= 1 && lines.first <= lines.last && lines.last <= count,
                "{path} has {count} lines, so it has no lines {lines}: cite within \
                 {path}#L1-L{count}, or a symbol"
            );
            Ok(part.clone())
        }
    }
}

fn qualify(version: &FileVersion, path: &RelPath, symbol: &str) -> Result<String> {
    let Some(outline) = &version.outline else {
        ensure!(
            !version.is_prose,
            "{path} has no heading `{symbol}`: cite it as {path} \"some of its words\""
        );
        bail!("{path} has no symbols that wikic knows: cite it as {path} \"some of its words\"");
    };
    let mut names: Vec<&str> = outline
        .named(symbol)
        .into_iter()
        .map(|definition| definition.qualified.as_str())
        .collect();
    names.sort_unstable();
    names.dedup();
    match names[..] {
        [name] => Ok(name.to_owned()),
        [] => bail!(
            "{path} has no symbol `{symbol}`. It has {}",
            suggest_symbols(outline, path, symbol)
        ),
        _ => bail!(
            "`{symbol}` could be several things in {path}: name one of {}",
            list(names, 6)
        ),
    }
}

/// The symbols whose names are nearest to `symbol`; if none is near, the file's first ones.
fn suggest_symbols(outline: &Outline, path: &RelPath, symbol: &str) -> String {
    let all_names = outline.definitions.iter().map(Definition::name);
    let near_names = nearest(bare_name(symbol), all_names, 3);
    let suggestions = outline.definitions.iter().filter(|definition| {
        if near_names.is_empty() {
            definition.kind != Kind::Field
        } else {
            near_names.contains(&definition.name())
        }
    });
    let targets = suggestions.map(|definition| format!("{path}#{}", definition.qualified));
    list(targets, 5)
}

/// Says why `locate` found nothing.
pub fn not_found_error(version: &FileVersion, target: SourceTarget) -> anyhow::Error {
    let SourceTarget { path, part, quote } = target;
    let Some(quote) = quote else {
        return anyhow!("those lines of {path} are empty: cite lines that hold something");
    };
    let place = match part {
        Part::Symbol(name) | Part::Key(name) => format!("{path}#{name}"),
        _ => path.to_string(),
    };
    let mut message = format!(
        "{place} does not hold the words \"{}\": quote it exactly.",
        clip(quote, 80)
    );
    if let Some(span) = most_similar_passage(version, quote, &quote_scope(version, part), RELATED) {
        let line = version.lines_of(&span).first;
        let words = clip(&one_line(&version.text[span]), 300);
        message += &format!(" The nearest is line {line}: \"{words}\"");
    }
    anyhow!(message)
}
