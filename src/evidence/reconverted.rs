//! A document whose bytes are those that were cited is the same evidence, even if a better converter
//! now makes other text of them.

use super::follow::Found;
use super::locate::{locate_first, quote_scope};
use super::similarity::{RELATED, most_similar_passage};
use super::target::SourceTarget;
use super::version::FileVersion;
use super::{Part, Record};
use crate::model::Source;

pub const NOT_FOUND: &str =
    "the document is unchanged, but its text as it is now read lacks the quote";

pub fn applies(source: &Source, record: &Record) -> bool {
    source
        .document()
        .is_some_and(|document| !document.is_verbatim)
        && record.has_file(source.digest)
}

/// Where the cited passage stands in today's text. `None` if nothing there is like its quote.
pub fn find<'a>(
    source: &'a Source,
    version: &FileVersion,
    target: SourceTarget,
) -> Option<Found<'a>> {
    let SourceTarget { part, quote, .. } = target;
    let evidence = match (locate_first(version, part, quote), quote) {
        (Some(evidence), _) => evidence,
        (None, Some(quote)) => {
            let span = most_similar_passage(version, quote, &quote_scope(version, part), RELATED)?;
            locate_first(version, &Part::Lines(version.lines_of(&span)), None)?
        }
        (None, None) => version.file_evidence(),
    };
    Some(Found {
        source,
        part: part.clone(),
        evidence,
    })
}
