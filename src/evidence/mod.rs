//! Citations: what they name, what is recorded of it, and whether it still holds.

mod checker;
mod cite;
mod compare;
mod extract;
mod follow;
mod likeness;
mod locals;
mod locate;
mod passage;
mod past;
mod record;
mod runs;
mod successor;
mod target;

use serde::Serialize;

pub use checker::Checker;
pub use passage::find_in_prose;
pub use past::{Excerpt, Fate};
pub use record::Record;
pub use target::{Citation, Part, Target};

use crate::base::{Digest, Lines, RelPath};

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
    pub label: String,
    pub citation: Citation,
    pub status: Status,
    /// What changed, or why nothing could be compared, in a few words.
    pub reason: Option<String>,
    /// The target that names the evidence now: the cited one, unless it moved or was renamed.
    pub now: Option<Target>,
    pub lines: Option<Lines>,
    /// Of the evidence as it is now.
    pub digest: Digest,
    /// The evidence is there, and a writer who reads it can make the citation fresh.
    pub is_confirmable: bool,
    /// The constants that it reads, and the methods that count, which differ from the record.
    pub changed_parts: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct CheckedStatement {
    /// The index of the statement in the page.
    pub statement: usize,
    pub status: Status,
    pub citations: Vec<Check>,
}

impl Check {
    /// Where the evidence is now.
    pub fn path(&self) -> Option<&RelPath> {
        self.now.as_ref()?.path()
    }

    /// Whether a writer has to look at it.
    pub fn needs_writer(&self) -> bool {
        self.status.is_stale() || self.is_confirmable
    }
}

impl CheckedStatement {
    /// Why it is stale, if it is.
    pub fn staleness(&self) -> Option<String> {
        let mut reasons: Vec<&str> = self
            .citations
            .iter()
            .filter(|it| it.status.is_stale())
            .filter_map(|it| it.reason.as_deref())
            .collect();
        reasons.dedup();
        self.status.is_stale().then(|| reasons.join("; "))
    }

    /// Why a citation that could have been checked was not.
    pub fn doubt(&self) -> Option<&str> {
        self.citations
            .iter()
            .filter(|it| it.status == Status::Unchecked)
            .find_map(|it| it.reason.as_deref())
    }
}
