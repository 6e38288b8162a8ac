//! `wikic lint`.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use super::{Output, Shell, github};
use crate::generate::judge;
use crate::lint::{Finding, RULES};
use crate::ops::{self, Action, Answer, Details, Ingest, Lint, Reply, Request};

const EXAMPLES: &str = "\
Examples:
  wikic lint                   Exits with 1 if it finds errors
  wikic lint --fix
  wikic lint --since main      Only what this branch caused";

/// Find stale statements, broken links and other faults of the wiki
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, after_long_help = format!("{}\n{EXAMPLES}", rules_help()))]
pub struct Args {
    /// Report only on what is below these paths
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    #[arg(long = "path", hide = true, conflicts_with = "paths")]
    path_flag: Option<String>,
    /// Report only on this rule
    #[arg(long)]
    rule: Option<String>,
    /// Report only what was caused since HEAD parted from this git revision
    #[arg(long, value_name = "REVISION", conflicts_with = "judge")]
    since: Option<String>,
    /// First apply the safe fixes, in the whole wiki
    #[arg(long)]
    fix: bool,
    /// Also ask the model whether each statement is supported, and whether the pairs up for review contradict
    #[arg(long)]
    judge: bool,
    /// Stop judging after this many tokens [default: 200000]
    #[arg(long, value_name = "TOKENS", requires = "judge")]
    max_total_tokens: Option<usize>,
    /// How to print the findings [default: text; with --since in GitHub Actions, github]
    #[arg(long)]
    format: Option<Format>,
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
        let format = self.format();
        let mut paths = Vec::from_iter(self.paths.iter().map(|it| Some(it.as_str())));
        if paths.is_empty() {
            paths.push(self.path_flag.as_deref());
        }
        // Linting first refuses a wrong argument before any fix is written.
        let mut answer = self.lint(shell, &paths)?;
        if self.fix {
            let fixed = shell.answer(&Request::Ingest(Ingest {
                action: Some(Action::Fix),
                ..Ingest::default()
            }))?;
            answer = self.lint(shell, &paths)?;
            answer.text = format!("{}\n\n{}", fixed.text, answer.text);
        }
        if self.judge {
            let mut findings = judge::findings(
                &shell.workspace,
                paths[0],
                self.max_total_tokens,
                &shell.call(),
            )?;
            findings.extend_from_slice(findings_of(&answer));
            let reply = Reply::unlimited(answer.notices);
            answer = ops::lint::report(findings, reply, None)?.map(Details::Lint);
        }
        if format == Format::Github {
            answer.text =
                github::annotations(findings_of(&answer), &answer.notices, &shell.root()?);
        }
        Output::of(&answer)
    }

    fn lint(&self, shell: &Shell, paths: &[Option<&str>]) -> Result<Answer> {
        let below = |path: Option<&str>| {
            shell.answer(&Request::Lint(Lint {
                path: path.map(str::to_owned),
                rule: self.rule.clone(),
                since: self.since.clone(),
                budget: self.budget,
                cursor: self.cursor.clone(),
            }))
        };
        if let [path] = paths {
            return below(*path);
        }
        ensure!(
            !self.judge && self.budget.is_none() && self.cursor.is_none(),
            "--judge, --budget and --cursor take one path: give a folder that holds them all"
        );
        let (mut findings, mut notices) = (Vec::new(), Vec::new());
        // One path may lie below another.
        let mut seen = BTreeSet::new();
        for path in paths {
            let answer = below(*path)?;
            for finding in findings_of(&answer) {
                if seen.insert((finding.path.clone(), finding.line, finding.message.clone())) {
                    findings.push(finding.clone());
                }
            }
            for notice in answer.notices {
                if !notices.contains(&notice) {
                    notices.push(notice);
                }
            }
        }
        findings.sort_by_key(|finding| finding.severity);
        Ok(ops::lint::report(findings, Reply::unlimited(notices), None)?.map(Details::Lint))
    }

    fn format(&self) -> Format {
        match self.format {
            Some(format) => format,
            None if self.since.is_some() && github::is_running_us() => Format::Github,
            None => Format::Text,
        }
    }
}

fn findings_of(answer: &Answer) -> &[Finding] {
    match &answer.details {
        Details::Lint(details) => &details.findings,
        _ => &[],
    }
}

fn rules_help() -> String {
    let mut help = "Rules:\n".to_owned();
    for rule in RULES.iter() {
        let severity = format!("{:?}", rule.severity).to_lowercase();
        help += &format!("  {} ({severity})\n      {}\n", rule.name, rule.explanation);
    }
    help
}
