//! The five tools' arguments. Their doc comments are what an agent reads, so every word costs tokens.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug)]
pub enum Request {
    ReadIndex(ReadIndex),
    ReadPage(ReadPage),
    Query(Query),
    Ingest(Ingest),
    Lint(Lint),
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadIndex {
    /// A wiki or source folder; default the root
    pub path: Option<String>,
    /// Max tokens
    pub budget: Option<usize>,
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadPage {
    /// Page path or title[#section], folder, file, file#Symbol or file:10-40
    #[serde(default)]
    pub page: String,
    /// Several at once
    #[serde(default)]
    pub pages: Vec<String>,
    /// Max tokens
    pub budget: Option<usize>,
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Query {
    /// A whole question, an identifier, a "quoted string" or a bug report
    pub question: Option<String>,
    /// Other wordings, and identifiers that you guess
    #[serde(default)]
    pub also: Vec<String>,
    /// Only below this path
    pub path: Option<String>,
    /// By frontmatter or date: type:decision tag:x date>=2026-01-01
    pub filter: Option<String>,
    /// Git revision that "my changes" starts from
    pub since: Option<String>,
    pub route: Option<Route>,
    /// Max files
    pub limit: Option<usize>,
    /// Max tokens
    pub budget: Option<usize>,
    /// Only the command line offers it.
    #[serde(skip)]
    pub explain: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    #[default]
    Auto,
    Index,
    Search,
}

// Flat, because some clients reject a schema with alternatives. `ingest::Command` is the typed form.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ingest {
    pub action: Option<Action>,
    /// For batch: each with its action and arguments
    #[serde(default)]
    #[schemars(with = "Vec<serde_json::Map<String, serde_json::Value>>")]
    pub changes: Vec<Ingest>,
    /// File, folder or URL
    pub source: Option<String>,
    /// Page[#section]
    pub page: Option<String>,
    /// The fact, with its symptom; for a page, markdown with footnotes: [^1]: path#Symbol
    pub content: Option<String>,
    /// What the fact rests on: path#Symbol, path:10-14, path "quote", user
    #[serde(default)]
    pub cite: Vec<String>,
    /// The passage to replace, confirm or supersede
    pub old: Option<String>,
    /// The revision that read_page showed
    pub base: Option<String>,
    /// Task id, or a source path
    pub task: Option<String>,
    /// Destination page
    pub to: Option<String>,
    pub title: Option<String>,
    /// YYYY-MM-DD
    pub date: Option<String>,
    #[serde(default)]
    pub force: bool,
    #[serde(default)]
    pub dry_run: bool,
    pub max_total_tokens: Option<usize>,
    pub budget: Option<usize>,
    pub cursor: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Remember,
    Add,
    Sync,
    Task,
    Write,
    Edit,
    Append,
    Confirm,
    Supersede,
    Batch,
    Finish,
    Move,
    Merge,
    Delete,
    Fix,
    Undo,
    Generate,
    Accept,
    Reject,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Lint {
    /// Only below this path
    pub path: Option<String>,
    /// Only this rule
    pub rule: Option<String>,
    /// Only what changes since this git revision caused
    pub since: Option<String>,
    /// Max tokens
    pub budget: Option<usize>,
    pub cursor: Option<String>,
}
