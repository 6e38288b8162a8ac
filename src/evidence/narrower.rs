//! Offers a quote to a writer who cites a long function, but speaks of a few of its lines.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::extract::span_contains;
use super::locate::locate;
use super::version::FileVersion;
use super::{Part, Target};
use crate::base::text::one_line;
use crate::base::words::{each_word, hashed_stems, parts};
use crate::base::{Lines, secrets};
use crate::code::Definition;

/// A shorter function changes seldom enough.
const MIN_LONG_LINES: u32 = 25;
const MAX_QUOTED_LINES: u32 = 8;
const MIN_QUOTE_BYTES: usize = 12;
const MAX_QUOTE_BYTES: usize = 160;
/// A word that stands on more lines of the function points to none of them.
const MAX_LINES_OF_TELLING_WORD: usize = 4;
const MIN_TELLING_WORDS: usize = 2;
const MAX_WORDS_PER_NAME: usize = 7;

/// The target and the advice, if one short statement of the function alone has what `words` share with all of it.
pub(super) fn offer(
    version: &FileVersion,
    target: &Target,
    words: &str,
) -> Option<(Target, String)> {
    let Target::Source {
        path,
        part: part @ Part::Symbol(symbol),
        quote: None,
    } = target
    else {
        return None;
    };
    let function = Definition::main(&version.definitions_named(symbol))?;
    if !function.kind.is_callable() || function.lines.count() < MIN_LONG_LINES {
        return None;
    }
    let span = spoken_of(version, function, words)?;
    let (quote, lines) = quote_for(version, part, &span)?;
    let narrower = Target::Source {
        path: path.clone(),
        part: part.clone(),
        quote: Some(quote),
    };
    let noun = if lines.count() == 1 { "line" } else { "lines" };
    let advice = format!(
        "an edit to any of the {} lines of {symbol} will mark the statement, which seems to \
         speak of {noun} {lines}. If it rests on no more, cite {narrower}",
        function.lines.count()
    );
    Some((narrower, advice))
}

/// The shortest of the statements that have every telling word, if those stand nowhere else.
///
/// A wrong offer would leave a statement unwatched, so a few shared words are not enough: they must be much
/// of what it says, or the statement must have all the names and numbers that it spells out.
fn spoken_of(version: &FileVersion, function: &Definition, words: &str) -> Option<Range<usize>> {
    let own_name = hashed_stems(&function.qualified);
    let mut said: FxHashSet<u32> = hashed_stems(words).into_iter().collect();
    said.retain(|stem| !own_name.contains(stem));
    if said.is_empty() {
        return None;
    }

    let body = function.body_start..function.span.end;
    let mut lines_of_stem: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
    for token in version.tokens_in(body.clone()) {
        let line = version.lines_of(&(token.at..token.at + 1)).first;
        for stem in hashed_stems(&token.text) {
            if said.contains(&stem) {
                lines_of_stem.entry(stem).or_default().push(line);
            }
        }
    }
    lines_of_stem.retain(|_, lines| {
        lines.dedup();
        lines.len() <= MAX_LINES_OF_TELLING_WORD
    });

    let mut best: Option<(usize, &Range<usize>)> = None;
    for span in version.statements() {
        if !span_contains(&body, span) {
            continue;
        }
        let lines = version.lines_of(span);
        let has_it = |places: &&Vec<u32>| places.iter().any(|&line| lines.contains(line));
        let found = lines_of_stem.values().filter(has_it).count();
        // Of two on the same lines the outer one stays, since it has all that those lines say.
        let is_better = best.is_none_or(|(most, other)| {
            found > most || (found == most && lines.count() < version.lines_of(other).count())
        });
        if lines.count() <= MAX_QUOTED_LINES && is_better {
            best = Some((found, span));
        }
    }
    let (found, span) = best?;
    let lines = version.lines_of(span);
    let mut telling_lines = lines_of_stem.values().flatten();
    let has_all = telling_lines.all(|&line| lines.contains(line));
    let says_the_same = found >= MIN_TELLING_WORDS && found * 3 >= said.len();
    // Among many other words, a name is mentioned in passing.
    let is_about_names =
        found * MAX_WORDS_PER_NAME >= said.len() && has_spelled_names(version, &body, span, words);
    let is_sure = has_all && (says_the_same || is_about_names);
    is_sure.then(|| span.clone())
}

/// Whether `words` spell out some token of the `body` as code, and `span` has each such token.
fn has_spelled_names(
    version: &FileVersion,
    body: &Range<usize>,
    span: &Range<usize>,
    words: &str,
) -> bool {
    let mut spelled = FxHashSet::default();
    for (index, part) in words.split('`').enumerate() {
        each_word(part, |word| {
            let is_code = index % 2 == 1 || parts(word).len() > 1;
            if is_code || word.starts_with(|c: char| c.is_ascii_digit()) {
                spelled.insert(word);
            }
        });
    }
    let spelled_in = |span: &Range<usize>| -> FxHashSet<String> {
        let tokens = version.tokens_in(span.clone()).into_iter();
        let texts = tokens.map(|token| token.text.as_str());
        texts
            .filter(|text| spelled.contains(text))
            .map(str::to_owned)
            .collect()
    };
    let in_span = spelled_in(span);
    !in_span.is_empty() && in_span == spelled_in(body)
}

/// Words that name the statement at `span` and no other: as few of its first lines as will do.
fn quote_for(version: &FileVersion, part: &Part, span: &Range<usize>) -> Option<(String, Lines)> {
    let text = version.text.get(span.clone())?;
    let wanted = version.lines_of(span);
    let line_ends = text.match_indices('\n').map(|(end, _)| end);
    for end in line_ends.chain([text.len()]) {
        let quote = one_line(text[..end].trim_end_matches([' ', '{', '(', '[']));
        let is_too_short = quote.len() < MIN_QUOTE_BYTES && end < text.len();
        if is_too_short || quote.len() > MAX_QUOTE_BYTES || secrets::is_masked(&quote) {
            continue;
        }
        if let [only] = &locate(version, part, Some(&quote))[..]
            && only.lines == wanted
        {
            return Some((quote, wanted));
        }
    }
    None
}
