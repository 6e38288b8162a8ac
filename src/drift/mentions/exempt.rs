//! Text that may name what is gone: because it tells of the past, or because its writer says so.

use std::sync::LazyLock;

use regex::Regex;

use super::blocks::{Block, Shape};
use crate::base::Lines;
use crate::base::text::pattern;

/// In a comment on a line or above it, with the names that it is for, or with none for all.
pub const SILENCER: &str = "wikic:ignore";

static PAST_SENTENCE: LazyLock<Regex> = LazyLock::new(|| {
    let words = "removed|renamed|deprecat\\w+|no longer|formerly|former|previously|superseded|obsolete|legacy|historically|originally|discontinued|retired";
    let phrases = r"(?:was|were|been|now) (?:\w+ )?(?:replaced|moved|dropped|deleted|called|named|merged|split)|replaced (?:by|with) `|replaces `|is gone|used to (?:be|have|live)|(?:it|we|this|that|which|you) used to|in the past|anymore|any more";
    let versions = r"(?:before|prior to|until|up to|older than) (?:\w+ )?v?\d+\.[\dx]|(?:before|prior to|until) (?:v|version )\d|(?:older|earlier|previous|old) (?:\w+ )?(?:versions?|releases?)|old `|old name|(?:migrat|upgrad)\w+ from|20\d\d-\d\d-\d\d";
    pattern(&format!(r"(?i-u)\b(?:{words}|{phrases}|{versions})"))
});
static PAST_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    let anywhere = r"migrating|migration (?:guide|notes|from|to)|migrate (?:from|to)|upgrading|upgrade (?:guide|notes|from)|change ?log|release notes|what's new|breaking|deprecat|removed|renamed|legacy|(?:version|release) history|changes (?:in|from|since)|incompatib";
    let whole = r"(?:history|changes|news|releases|migration|(?:special |\w+ (?:and|&) )?(?:thanks|acknowledge?ments))\W*$|(?:version |release )?v?\d+\.\d+(?:\.\d+\b|\W*$|\W+\d{4})";
    pattern(&format!(r"(?i-u)\b(?:{anywhere})|^\W*(?:{whole})").replace(r"\W", "[[:punct:] ]"))
});
static CODE_SPAN: LazyLock<Regex> = LazyLock::new(|| pattern("`+[^`]+`+"));

pub fn is_past_sentence(sentence: &str) -> bool {
    PAST_SENTENCE.is_match(sentence) && PAST_SENTENCE.is_match(&without_code(sentence))
}

/// Whether a sentence has no subject of its own, and so speaks of the text around it.
pub fn is_past_label(sentence: &str) -> bool {
    let start = sentence.trim_start_matches(['*', '_', '(']);
    start.starts_with("Deprecated") || start.starts_with("Removed in")
}

pub fn is_past_heading(heading: &str) -> bool {
    PAST_HEADING.is_match(heading) && PAST_HEADING.is_match(&without_code(heading))
}

/// On one line. A name such as `on_removed` says nothing of the past.
fn without_code(text: &str) -> String {
    CODE_SPAN.replace_all(text, "`").replace('\n', " ")
}

/// What a silencer covers.
pub struct Silenced<'a> {
    lines: Lines,
    names: Vec<&'a str>,
}

impl<'a> Silenced<'a> {
    pub fn all(lines: &[&'a str], blocks: &[Block]) -> Vec<Self> {
        let numbered = lines.iter().zip(1..);
        numbered
            .filter_map(|(line, number)| Self::by(line, number, blocks))
            .collect()
    }

    /// A silencer on a line of its own covers the next paragraph, item or block of code.
    fn by(line: &'a str, number: u32, blocks: &[Block]) -> Option<Self> {
        let (before, after) = line.split_once(SILENCER)?;
        let names = after.split("-->").next()?.split([' ', ',', '`']);
        let names = names.filter(|name| name.contains(char::is_alphanumeric));
        let mut lines = Lines::one(number);
        if !before.contains(char::is_alphanumeric) {
            let position = blocks.partition_point(|block| block.first_line <= number);
            let around = position.checked_sub(1).map(|position| &blocks[position]);
            lines.last = match around {
                Some(block) if end(block) > number && block.shape == Shape::Prose => end(block),
                Some(block) if end(block) > number => number + 1,
                _ => blocks.get(position).map_or(number, end),
            };
        }
        Some(Self {
            lines,
            names: names.collect(),
        })
    }

    pub fn covers(&self, line: u32, written: &str) -> bool {
        let is_meant = |name: &&str| name.contains(written) || written.contains(name);
        self.lines.contains(line) && (self.names.is_empty() || self.names.iter().any(is_meant))
    }
}

fn end(block: &Block) -> u32 {
    block.first_line + block.lines.len() as u32 - 1
}
