//! Markdown pages: frontmatter, sections, links, footnotes, statements and the compiled block.
//!
//! `parts` defines what a page is made of, `parse` builds it, and `accessors` asks it questions.

mod accessors;
mod blocks;
mod comments;
pub mod conflicts;
pub mod frontmatter;
mod history;
pub mod html;
mod links;
pub mod markup;
pub mod merge;
mod parse;
mod parts;
mod sentences;
mod statements;

pub use history::{PREVIOUSLY, SUPERSEDED, is_history};
pub use parse::split_footnote;
pub use parts::*;
pub use sentences::{MAX_GUIDING_WORDS, sentences};

/// Starts the marker that opens the compiled block.
pub const BLOCK_OPEN: &str = "<!-- wikic:compiled";
/// The marker that closes the compiled block.
pub const BLOCK_END: &str = "<!-- wikic:end -->";

/// How the root index's block opens in a wiki that holds only notes,
pub const NOTES_ONLY: &str = "<!-- wikic:compiled notes-only";
/// and in one of those that wikic started.
pub const OUR_NOTES_ONLY: &str = "<!-- wikic:compiled notes-only, started by wikic";
