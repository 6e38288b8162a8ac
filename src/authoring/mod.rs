//! Written text: how it is shown to a reader, and how what a writer sends becomes a page.

mod content;
mod footnotes;
pub mod links;
mod mend;
mod save;
pub mod shown;

pub use content::{cleaned, inserted};
pub use mend::mended;
pub use save::Saving;
