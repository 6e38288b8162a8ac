//! `wikic query`.

use anyhow::{Result, ensure};

use super::{Output, Shell};
use crate::ops::{Query, Request, Route};

const EXAMPLES: &str = "\
Examples:
  wikic query \"how are requests retried?\" --also backoff --also max_attempts
  wikic query \"callers of fetch\" --path src
  wikic query \"my changes\" --since main
  wikic query --filter 'type:decision date>=2026-01-01'";

/// Find the code, documents and pages that answer a question
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A whole question, an identifier, a "quoted string" or a whole bug report
    #[arg(allow_hyphen_values = true)]
    question: Option<String>,
    /// The rest of a question that was typed without quotation marks
    #[arg(hide = true)]
    more_words: Vec<String>,
    #[arg(
        long = "question",
        hide = true,
        conflicts_with = "question",
        allow_hyphen_values = true
    )]
    question_flag: Option<String>,
    /// Another wording of the question, or an identifier that may be the answer; can be repeated
    #[arg(long, value_name = "WORDING", allow_hyphen_values = true)]
    also: Vec<String>,
    /// Search only below this path
    #[arg(long)]
    path: Option<String>,
    /// Select pages by frontmatter: key:value, key>=value or key<=value, with spaces between
    #[arg(long)]
    filter: Option<String>,
    /// Start "my changes" where HEAD parted from this git revision [default: HEAD]
    #[arg(long, value_name = "REVISION")]
    since: Option<String>,
    /// Use only the wiki's index, or only full-text search [default: auto]
    #[arg(long)]
    route: Option<RouteName>,
    /// The most files to show
    #[arg(long, value_name = "FILES")]
    limit: Option<usize>,
    /// The most tokens to print [default: 3000, or 1000 where a name or a written statement answers]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// Also print each feature's part in the scores
    #[arg(long)]
    explain: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum RouteName {
    Auto,
    Index,
    Search,
}

impl From<RouteName> for Route {
    fn from(name: RouteName) -> Self {
        match name {
            RouteName::Auto => Self::Auto,
            RouteName::Index => Self::Index,
            RouteName::Search => Self::Search,
        }
    }
}

impl Args {
    pub fn run(self, shell: &Shell) -> Result<Output> {
        let mut question = self.question.or(self.question_flag);
        if let Some(start) = &mut question
            && !self.more_words.is_empty()
        {
            ensure!(
                !start.starts_with('-'),
                "`{start}` is no option of `wikic query`: see --help, or quote the whole question"
            );
            *start = format!("{start} {}", self.more_words.join(" "));
        }
        shell.output(&Request::Query(Query {
            question,
            also: self.also,
            path: self.path,
            filter: self.filter,
            since: self.since,
            route: self.route.map(Route::from),
            limit: self.limit,
            budget: self.budget,
            explain: self.explain,
        }))
    }
}
