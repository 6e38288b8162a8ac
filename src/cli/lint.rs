//! `wikic lint`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Output, Shell};
use crate::base::RelPath;
use crate::generate::judge;
use crate::lint::{RULES, Rule, Severity};
use crate::ops::{self, Action, Answer, Details, Ingest, Lint, Reply, Request};

const EXAMPLES: &str = "\
Examples:
  wikic lint                   Exits with 1 if it finds errors
  wikic lint --fix
  wikic lint --format github   Annotate a pull request";

/// Find stale statements, broken links and other faults of the wiki
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, after_long_help = format!("{}\n{EXAMPLES}", rules_help()))]
pub struct Args {
    /// Report only on what is below this path
    path: Option<String>,
    #[arg(long = "path", hide = true, conflicts_with = "path")]
    path_flag: Option<String>,
    /// Report only on this rule
    #[arg(long)]
    rule: Option<String>,
    /// First apply the safe fixes, in the whole wiki
    #[arg(long)]
    fix: bool,
    /// Also ask the model whether each statement is supported, and whether the pairs up for review contradict
    #[arg(long)]
    judge: bool,
    /// Stop judging after this many tokens [default: 200000]
    #[arg(long, value_name = "TOKENS", requires = "judge")]
    max_total_tokens: Option<usize>,
    /// How to print the findings
    #[arg(long, default_value = "text")]
    format: Format,
    /// The most tokens to print [default: no limit]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// Go on where an answer was cut
    #[arg(long)]
    cursor: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Github,
}

impl Args {
    pub fn run(self, shell: &Shell) -> Result<Output> {
        let Self {
            path,
            path_flag,
            rule,
            fix,
            judge,
            max_total_tokens,
            format,
            budget,
            cursor,
        } = self;
        let path = path.or(path_flag);
        let lint = Request::Lint(Lint {
            path: path.clone(),
            rule,
            budget,
            cursor,
        });
        // Linting first refuses a wrong argument before any fix is written.
        let mut answer = shell.answer(&lint)?;
        if fix {
            let fixed = shell.answer(&Request::Ingest(Ingest {
                action: Some(Action::Fix),
                ..Ingest::default()
            }))?;
            answer = shell.answer(&lint)?;
            answer.text = format!("{}\n\n{}", fixed.text, answer.text);
        }
        if let (true, Details::Lint(details)) = (judge, &answer.details) {
            let judged = judge::findings(
                &shell.workspace,
                path.as_deref(),
                max_total_tokens,
                &shell.call(),
            )?;
            answer = ops::lint::report(
                [judged, details.findings.clone()].concat(),
                Reply::unlimited(answer.notices),
                None,
            )?
            .map(Details::Lint);
        }
        if format == Format::Github {
            answer.text = annotations(&answer, &place_in_checkout(&shell.root()?));
        }
        Output::of(&answer)
    }
}

fn rules_help() -> String {
    let line = |rule: &Rule| {
        format!(
            "  {} ({})\n      {}\n",
            rule.name,
            format!("{:?}", rule.severity).to_lowercase(),
            rule.explanation
        )
    };
    format!("Rules:\n{}", RULES.iter().map(line).collect::<String>())
}

/// GitHub wants paths from the top of the checkout, of which the root may be a part.
fn place_in_checkout(root: &Path) -> RelPath {
    let checkout =
        std::env::var_os("GITHUB_WORKSPACE").map_or_else(|| PathBuf::from("."), PathBuf::from);
    let place = dunce::canonicalize(checkout)
        .ok()
        .and_then(|top| RelPath::from_relative(root.strip_prefix(top).ok()?));
    place.unwrap_or_else(RelPath::root)
}

/// One workflow command a line. Content is escaped, or a page could issue commands of its own.
fn annotations(answer: &Answer, root: &RelPath) -> String {
    let Details::Lint(lint) = &answer.details else {
        return String::new();
    };
    let escaped = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    let property = |text: &str| escaped(text).replace(':', "%3A").replace(',', "%2C");
    let findings = lint.findings.iter().map(|finding| {
        let level = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "notice",
        };
        let file = if root.is_root() {
            finding.path.to_string()
        } else {
            format!("{root}/{}", finding.path)
        };
        let (file, line, rule) = (property(&file), finding.line.max(1), property(finding.rule));
        format!(
            "::{level} file={file},line={line},title=wikic {rule}::{}",
            escaped(&finding.message)
        )
    });
    let notices = answer
        .notices
        .iter()
        .map(|notice| format!("::notice title=wikic::{}", escaped(notice)));
    findings.chain(notices).collect::<Vec<_>>().join("\n")
}
