//! The project as of one moment: its sources and pages as plain values.
//!
//! The pure layers compute from a [`Project`]. What is too large to hold, the text of sources and git's history,
//! they get through [`Texts`] and [`History`], which `source` implements.

#[cfg(test)]
mod fixture;
mod history;
mod layout;
mod project;
mod role;
mod schema;
pub mod settings;
mod source;

pub use history::{Commit, History};
pub use layout::Layout;
pub use project::{Entry, Generations, PageFile, Pages, Project, Texts, below};
pub use role::Role;
pub use schema::{PageType, Schema};
pub use source::{Content, LeftOut, Source};
