//! Written text: how it is shown to a reader, and how what a writer sends becomes a page.

mod content;
mod edit;
mod footnotes;
pub mod links;
mod mend;
mod save;
pub mod shown;
pub mod splice;

pub use content::cleaned;
pub use edit::edited;
pub use mend::mended;
pub use save::Saving;
