//! Text to syntax tree, with a bound on the work.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use super::Language;

/// The parser reports after every hundred steps. Real code takes under three steps a byte.
const BYTES_A_REPORT: usize = 4;
const REPORTS_FOR_ANY_TEXT: usize = 2_000;
/// Steps are counted so that every machine gives up on the same files. The clock is for the few inputs whose
/// single steps grow slow.
const PATIENCE: Duration = Duration::from_secs(5);
const UNVEILING_ROUNDS: usize = 3;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

impl Language {
    /// The tree of `text`, and the text that it describes: a language may blank out what hides definitions from
    /// its grammar, leaving every offset as it was. `None` if the parser had to give up.
    pub(super) fn parse(self, text: &str) -> Option<(Tree, Cow<'_, str>)> {
        let (mut tree, mut text) = (self.parse_part(text, None)?, Cow::Borrowed(text));
        for _ in 0..UNVEILING_ROUNDS {
            let veils = (self.spec().veils)(tree.root_node(), &text);
            if veils.is_empty() {
                break;
            }
            let mut bytes = text.as_bytes().to_vec();
            for veil in veils {
                bytes
                    .get_mut(veil)?
                    .iter_mut()
                    .filter(|byte| **byte != b'\n')
                    .for_each(|byte| *byte = b' ');
            }
            text = Cow::Owned(String::from_utf8(bytes).ok()?);
            tree = self.parse_part(&text, None)?;
        }
        Some((tree, text))
    }

    pub(super) fn parse_part(self, text: &str, part: Option<tree_sitter::Range>) -> Option<Tree> {
        let started = Instant::now();
        let mut reports_left = REPORTS_FOR_ANY_TEXT + text.len() / BYTES_A_REPORT;
        let mut on_progress = |_: &ParseState| {
            reports_left = reports_left.saturating_sub(1);
            if reports_left == 0 || started.elapsed() > PATIENCE {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        PARSER.with_borrow_mut(|parser| {
            parser.reset();
            parser.set_language(&(self.spec().grammar)()).ok()?;
            parser.set_included_ranges(part.as_slice()).ok()?;
            let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
            parser.parse_with_options(
                &mut read,
                None,
                Some(ParseOptions::new().progress_callback(&mut on_progress)),
            )
        })
    }
}
