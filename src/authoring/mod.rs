//! Written text: how it is shown to a reader, and how what a writer sends becomes a page.
//!
//! Here a *mark* is a warning such as STALE, and `[^1]` in the text is a *footnote reference*.

pub mod apart;
mod content;
mod copies;
pub mod diagrams;
mod edit;
pub mod fact;
mod footnotes;
pub mod headings;
pub mod history;
pub mod links;
pub mod marks;
mod merge;
mod merged;
mod nested;
pub mod passage;
mod renaming;
mod repair;
mod save;
pub mod shown;
pub mod splice;

pub use content::cleaned;
pub use edit::{replace_passage, replace_statement};
pub use merge::merge_pages;
pub use renaming::follow_document;
pub use repair::repair_citations;
pub use save::{Saving, stays_stale};
