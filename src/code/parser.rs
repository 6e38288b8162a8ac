//! Parses text into a syntax tree, with a bound on the work.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use super::Language;

/// The parser reports progress after every hundred steps, and real code takes under three steps
/// a byte. The limit counts steps so that every machine gives up on the same files.
const BYTES_PER_PROGRESS_REPORT: usize = 4;
const MIN_PROGRESS_REPORTS: usize = 2_000;
/// For the few inputs on which single steps grow slow.
const TIMEOUT: Duration = Duration::from_secs(5);
/// A longer gap between two reports counts only so far: a busy machine may have paused the process.
const MAX_GAP: Duration = Duration::from_millis(250);
/// Masking can reveal more to mask, such as a macro inside a macro.
const MAX_MASKING_ROUNDS: usize = 3;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

impl Language {
    /// The tree of `text`, and the text that the tree describes. `None` if the parser gave up.
    ///
    /// The two texts differ where the language masks with spaces what would hide definitions
    /// from its grammar. Offsets and lines stay as they were.
    pub(super) fn parse(self, text: &str) -> Option<(Tree, Cow<'_, str>)> {
        let mut text = match self.spec().markup {
            Some(read) => Cow::Owned(mask(text, gaps(&read(text).scripts, text.len()))?),
            None => Cow::Borrowed(text),
        };
        let mut tree = self.parse_range(&text, None)?;
        for _ in 0..MAX_MASKING_ROUNDS {
            let ranges = (self.spec().masked_ranges)(tree.root_node(), &text);
            if ranges.is_empty() {
                break;
            }
            text = Cow::Owned(mask(&text, ranges)?);
            tree = self.parse_range(&text, None)?;
        }
        Some((tree, text))
    }

    /// The same, without the syntax that the grammar lacks, if that causes errors.
    pub(super) fn parse_for_outline(self, text: &str) -> Option<(Tree, Cow<'_, str>)> {
        let (tree, text) = self.parse(text)?;
        if !tree.root_node().has_error() {
            return Some((tree, text));
        }
        let ranges = (self.spec().unparsable_ranges)(&text);
        if ranges.is_empty() {
            return Some((tree, text));
        }
        let text = mask(&text, ranges)?;
        Some((self.parse_range(&text, None)?, Cow::Owned(text)))
    }

    /// Parses `range` of the text, or else all of it, with no masking.
    pub(super) fn parse_range(self, text: &str, range: Option<tree_sitter::Range>) -> Option<Tree> {
        let mut clock = WorkClock::since(Instant::now());
        let mut reports_left = MIN_PROGRESS_REPORTS + text.len() / BYTES_PER_PROGRESS_REPORT;
        let mut on_progress = |_: &ParseState| {
            reports_left = reports_left.saturating_sub(1);
            if reports_left == 0 || clock.read(Instant::now()) > TIMEOUT {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        PARSER.with_borrow_mut(|parser| {
            parser.reset();
            parser.set_language(&(self.spec().grammar)()).ok()?;
            parser.set_included_ranges(range.as_slice()).ok()?;
            let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
            let options = ParseOptions::new().progress_callback(&mut on_progress);
            parser.parse_with_options(&mut read, None, Some(options))
        })
    }
}

/// The time that a parse has taken, without long pauses.
struct WorkClock {
    last_read: Instant,
    spent: Duration,
}

impl WorkClock {
    fn since(start: Instant) -> Self {
        Self {
            last_read: start,
            spent: Duration::ZERO,
        }
    }

    fn read(&mut self, now: Instant) -> Duration {
        self.spent += (now - self.last_read).min(MAX_GAP);
        self.last_read = now;
        self.spent
    }
}

/// What `ranges`, which are in order, leave of a text.
fn gaps(ranges: &[Range<usize>], length: usize) -> Vec<Range<usize>> {
    let starts = std::iter::once(0).chain(ranges.iter().map(|range| range.end));
    let ends = ranges.iter().map(|range| range.start).chain([length]);
    starts.zip(ends).map(|(start, end)| start..end).collect()
}

/// Replaces all but the line breaks in `ranges` with spaces.
fn mask(text: &str, ranges: Vec<Range<usize>>) -> Option<String> {
    let mut bytes = text.as_bytes().to_vec();
    for range in ranges {
        for byte in bytes.get_mut(range)? {
            if *byte != b'\n' {
                *byte = b' ';
            }
        }
    }
    String::from_utf8(bytes).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_does_not_time_a_parse_out_and_slow_steps_do() {
        let start = Instant::now();
        let resumed = start + 100 * TIMEOUT;
        let mut clock = WorkClock::since(start);
        assert!(clock.read(resumed) < TIMEOUT);
        assert!((1..=30).any(|second| clock.read(resumed + Duration::from_secs(second)) > TIMEOUT));
    }
}
