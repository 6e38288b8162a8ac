//! What the tools return. A chat sees `text`; `--json` prints the whole.

use schemars::JsonSchema;
use serde::Serialize;

use super::Route;
use crate::base::{Lines, RelPath};
use crate::evidence::Status;
use crate::lint::{Finding, Severity};

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Answer<D = Details> {
    /// What the tool returns: markdown, notices included.
    pub text: String,
    /// What makes the answer incomplete, or deserves attention.
    pub notices: Vec<String>,
    /// Present if the answer was cut: pass it back for the rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    #[serde(flatten)]
    pub details: D,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Details {
    None(NoDetails),
    Page(PageDetails),
    Query(QueryDetails),
    Ingest(IngestDetails),
    Lint(LintDetails),
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct NoDetails {}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct PageDetails {
    /// The path of what was read.
    pub page: String,
    /// The `base` for replacing what was shown; null for a source, and for text that was cut.
    pub revision: Option<String>,
    /// In the statements' order.
    pub citations: Vec<CitationDetails>,
    /// Present if several references were given: one entry for each, in their order. `page` and
    /// `revision` are then those of the first that could be read, and `citations` those of all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pages: Vec<PageEntry>,
}

/// One of several references that were read in one call.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PageEntry {
    /// The path of what was read; with `error`, the reference as it was given.
    pub page: String,
    pub revision: Option<String>,
    pub citations: Vec<CitationDetails>,
    /// Present if it was cut: pass it back with this reference alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    /// Present if it could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CitationDetails {
    pub target: String,
    pub status: Status,
    /// Where the evidence is now.
    pub path: Option<RelPath>,
    pub lines: Option<Lines>,
    /// The reasons for a `CHECK` mark: what has changed next to the evidence, or elsewhere in it.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct QueryDetails {
    /// What led to the first hit.
    pub route: Route,
    /// Best first.
    pub hits: Vec<Hit>,
    /// The chance that the project has what was asked about, from 0 to 1. Comparable between questions.
    pub confidence: f64,
    /// With `--explain`, for a question that was ranked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
    /// For a question about a period or a subject's history: all that is shown, newest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub timeline: Vec<DatedHit>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct DatedHit {
    /// `YYYY-MM-DD`.
    pub date: String,
    #[serde(flatten)]
    pub hit: Hit,
}

/// The features' names may change between releases.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Explanation {
    /// From 0 for a short question to 1 for a long report. The weights depend on it.
    pub length: f64,
    pub files: Vec<ExplainedScore>,
    pub passages: Vec<ExplainedScore>,
    pub confidence: ExplainedScore,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ExplainedScore {
    pub path: Option<RelPath>,
    pub lines: Option<Lines>,
    /// It stands first whatever its score, as an exact name does.
    pub leads: bool,
    /// The sum of each feature's value times its weight.
    pub score: f64,
    pub features: Vec<FeaturePart>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FeaturePart {
    pub feature: &'static str,
    pub value: f64,
    pub weight: f64,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Hit {
    /// The source file, document or written page that the hit is about.
    pub path: RelPath,
    pub lines: Lines,
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct IngestDetails {
    /// The files written or removed; in a dry run, those that would be.
    pub changed: Vec<RelPath>,
    pub skipped: Vec<PathReason>,
    pub failed: Vec<PathReason>,
    /// The number of writing tasks that are left.
    pub pending: usize,
    /// The id of the task that was handed out, or else of the next one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PathReason {
    pub path: String,
    pub reason: String,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct LintDetails {
    pub findings: Vec<Finding>,
}

impl QueryDetails {
    /// For what was looked up, and not ranked.
    pub(super) fn from_index(hits: Vec<Hit>) -> Self {
        Self {
            route: Route::Index,
            hits,
            confidence: 1.0,
            ..Self::default()
        }
    }
}

impl<D> Answer<D> {
    pub fn map<E>(self, convert: impl FnOnce(D) -> E) -> Answer<E> {
        Answer {
            text: self.text,
            notices: self.notices,
            cursor: self.cursor,
            details: convert(self.details),
        }
    }
}

impl Answer {
    /// Whether lint found errors or some sources or references failed, which the command line reports as exit code 1.
    pub fn reports_failure(&self) -> bool {
        match &self.details {
            Details::Page(read) => read.pages.iter().any(|entry| entry.error.is_some()),
            Details::Ingest(ingest) => !ingest.failed.is_empty(),
            Details::Lint(lint) => lint
                .findings
                .iter()
                .any(|finding| finding.severity == Severity::Error),
            _ => false,
        }
    }
}
