//! What is derived from a project: its components, links, duplicates and contradictions.
//!
//! Each analysis is a pure function of the project. [`Wiki`] caches their results.

mod about;
mod citing;
mod component_pages;
pub mod components;
pub mod conflicts;
pub mod dates;
pub mod kinship;
pub mod likeness;
mod links;
pub mod newer;
pub mod overlap;
pub mod plan;
pub mod reading;
pub mod subjects;
#[cfg(test)]
mod tests;
mod wiki;

pub use about::{About, Command, is_tooling, readme_in};
pub use components::{Component, Components};
pub use links::{Backlinks, Links};
pub use wiki::Wiki;
