//! `wikic eval`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Output, Shell};
use crate::base::encoding;
use crate::{eval, generate};

const EXAMPLES: &str = "\
Each line of FILE is like {\"question\": \"how are requests retried?\", \"relevant\": [\"src/http.py\"]}.

Examples:
  wikic eval questions.jsonl
  wikic eval questions.jsonl --judge --model gpt-5-mini";

/// Score query's answers to your own questions
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Questions, as JSON Lines
    file: PathBuf,
    /// Use only the wiki's index, or only full-text search [default: auto]
    #[arg(long)]
    route: Option<super::query::RouteName>,
    /// Have the model answer each question, and score that for accuracy, helpfulness and clarity
    #[arg(long)]
    judge: bool,
    /// Stop judging after this many tokens [default: 200000]
    #[arg(long, value_name = "TOKENS", requires = "judge")]
    max_total_tokens: Option<usize>,
}

impl Args {
    pub fn run(self, shell: &Shell) -> Result<Output> {
        let bytes = std::fs::read(&self.file)
            .with_context(|| format!("cannot read {}", self.file.display()))?;
        let cases = eval::cases(
            &encoding::decode(&bytes)
                .context("the questions are not text: give a JSON Lines file")?,
        )?;
        let mut answer = eval::run(
            &shell.workspace,
            &cases,
            self.route.map(Into::into),
            &shell.call(),
        )?;
        if self.judge {
            let questions = cases
                .iter()
                .map(|it| (it.question.as_str(), it.answer.as_deref()));
            let judged = generate::judge::answers(
                &shell.workspace,
                questions,
                self.max_total_tokens,
                &shell.call(),
            )?;
            answer.text += &format!("\n{}", judged.summary());
            answer.details.judge = Some(judged);
        }
        Output::new(
            &answer,
            answer
                .details
                .judge
                .as_ref()
                .is_some_and(|it| !it.errors.is_empty()),
        )
    }
}
