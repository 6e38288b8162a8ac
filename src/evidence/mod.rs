//! Citations: what they name, what is recorded of it, and whether it still holds.
//!
//! A footnote is a [`Citation`]: a [`Target`] such as `src/http.py#Client.fetch`, and a [`Record`]
//! of hashes. There are three things to do with one:
//!
//! - [`Checker::cite`] finds the target (`locate`), hashes it (`extract`, `quote`, `line_range`)
//!   with the constants that it reads (`constants`, `locals`), adds its form without harmless
//!   differences (`plain`) and what else it rests on (`facts`), and makes the record.
//! - [`Checker::check`] hashes it again and compares (`compare`). Evidence that is no longer at its
//!   address is looked for elsewhere (`follow`).
//! - [`Checker::fate`] tells a writer how stale evidence changed (`history`, `namesake`, `successor`,
//!   `passage`, `edited`).

mod basis;
mod checker;
mod citation;
mod cite;
mod cite_as_of;
mod compare;
mod constants;
mod context;
mod copy;
mod edited;
mod example;
mod extract;
mod facts;
mod follow;
pub mod heading;
mod history;
mod in_place;
mod key;
mod line_range;
mod locals;
mod locate;
mod mounted;
mod namesake;
mod narrower;
mod normalize;
mod passage;
mod plain;
mod quote;
mod reconverted;
mod record;
mod similarity;
mod successor;
mod target;
#[cfg(test)]
mod tests;
mod uses;
mod version;

use serde::{Deserialize, Serialize};

pub use basis::Basis;
pub use checker::Checker;
pub use citation::Citation;
pub use history::{Excerpt, Fate};
pub use normalize::find_in_prose;
pub use passage::digest_of_docs;
pub use record::Record;
pub use target::{Part, Target};

use crate::base::{Digest, Lines, RelPath};

/// From best to worst, so that a statement's status is the `max` of its citations'.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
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
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    /// The footnote's label.
    pub label: String,
    pub citation: Citation,
    pub status: Status,
    /// What changed, or why nothing could be compared, in a few words.
    pub reason: Option<String>,
    /// `reason` says only what a diff of the evidence shows, and not, say, that an import has a new origin.
    pub blames_own_text: bool,
    /// The target that names the evidence now: the cited one, unless it moved or was renamed.
    pub now: Option<Target>,
    /// For a definition that is gone, the one that has its name now; for a quote, the same code with
    /// other values. `digest` is then of that.
    pub namesake: Option<Target>,
    /// Where the evidence stands now.
    pub lines: Option<Lines>,
    /// A hash of the evidence as it is now, with its dependencies.
    pub digest: Digest,
    /// The evidence is there, and a writer who reads it can make the citation fresh.
    pub is_confirmable: bool,
    /// The names of the recorded constants and methods that differ from the record.
    pub changed_parts: Vec<String>,
    /// How its place or its imports changed, whether or not `reason` tells of it.
    pub changed_surroundings: Vec<String>,
    /// What has changed next to evidence that is itself the same: the reasons for a `CHECK` mark.
    pub notes: Vec<String>,
    /// The names of the callees and overrides among those.
    pub changed_functions: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckedStatement {
    /// The index of the statement in the page.
    pub statement: usize,
    pub status: Status,
    pub citations: Vec<Check>,
}

impl Check {
    /// The file that holds the evidence now.
    pub fn path(&self) -> Option<&RelPath> {
        self.now.as_ref()?.path()
    }

    /// Whether the ways in which its function can end before the quoted code are not those recorded.
    pub fn has_other_exits(&self) -> bool {
        self.notes.iter().any(|note| note == facts::OTHER_EXITS)
    }

    /// Whether a writer has to look at it.
    pub fn needs_writer(&self) -> bool {
        self.status.is_stale() || self.is_confirmable
    }

    /// Whether it gives its statement a mark, however weak, that a writer can clear.
    pub fn is_marked(&self) -> bool {
        self.needs_writer() || !self.notes.is_empty()
    }
}

impl CheckedStatement {
    /// Why it is marked `STALE`, if it is.
    pub fn staleness(&self) -> Option<String> {
        if !self.status.is_stale() {
            return None;
        }
        let mut reasons: Vec<&str> = self
            .citations
            .iter()
            .filter(|check| check.status.is_stale())
            .filter_map(|check| check.reason.as_deref())
            .collect();
        reasons.dedup();
        Some(reasons.join("; "))
    }

    /// Why it should be checked, though it is not marked `STALE`.
    pub fn caution(&self) -> Option<String> {
        let mut notes: Vec<&str> = Vec::new();
        for note in self.citations.iter().flat_map(|check| &check.notes) {
            if !notes.contains(&note.as_str()) {
                notes.push(note);
            }
        }
        (!notes.is_empty() && !self.status.is_stale()).then(|| notes.join("; "))
    }

    /// Why a citation that could have been checked was not.
    pub fn doubt(&self) -> Option<&str> {
        self.citations
            .iter()
            .filter(|check| check.status == Status::Unchecked)
            .find_map(|check| check.reason.as_deref())
    }
}
