//! Citations: what they name, what is recorded of it, and whether it still holds.

use std::sync::Arc;

use serde::Serialize;

use crate::base::{Lines, RelPath};
use crate::model::{PageFile, Project};

/// From best to worst, so that a statement's status is the `max` of its citations'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Fresh,
    Unchecked,
    Changed,
    Missing,
}

impl Status {
    pub fn is_stale(self) -> bool {
        self >= Self::Changed
    }
}

/// One citation, checked against the working tree.
#[derive(Clone, Debug)]
pub struct Check {
    /// The index of its footnote in the page.
    pub footnote: usize,
    /// As a writer would type it.
    pub target: String,
    pub status: Status,
    /// What changed, or why nothing could be compared, in a few words.
    pub reason: Option<String>,
    /// Where the evidence is now.
    pub path: Option<RelPath>,
    pub lines: Option<Lines>,
}

#[derive(Clone, Debug)]
pub struct CheckedStatement {
    /// The index of the statement in the page.
    pub statement: usize,
    pub status: Status,
    pub citations: Vec<Check>,
}

/// Checks pages, and remembers what it parsed and found for as long as that holds.
#[derive(Default)]
pub struct Checker {}

impl Checker {
    /// The page's cited statements, in order.
    pub fn check(&self, _project: &Project, _file: &PageFile) -> Arc<[CheckedStatement]> {
        Arc::new([])
    }
}
