//! Scores the answers that `ask` gives.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::text::{clip, fenced, one_line};
use crate::evidence::Target;
use crate::generate::ask::{self, ModelAnswer};
use crate::generate::run::{Run, ends_run};
use crate::llm::reply;
use crate::llm::trace::Span;
use crate::ops::Call;
use crate::snapshot::Workspace;

struct Criterion {
    name: &'static str,
    question: &'static str,
    /// Whether the judge also sees the material that the answer drew on.
    needs_material: bool,
}

const CRITERIA: [Criterion; 3] = [
    Criterion {
        name: "accuracy",
        question: "Is all that the answer says true, by the material and the right answer if one \
                   is given?",
        needs_material: true,
    },
    Criterion {
        name: "helpfulness",
        question: "Does the answer give the asker what they need to go on?",
        needs_material: false,
    },
    Criterion {
        name: "clarity",
        question: "Is the answer brief and easy to follow?",
        needs_material: false,
    },
];

#[derive(Default, Serialize, JsonSchema)]
pub struct Judged {
    /// For accuracy, helpfulness and clarity: each score given, from 1 to 5.
    pub scores: BTreeMap<&'static str, Vec<f64>>,
    pub errors: Vec<String>,
}

#[derive(Deserialize)]
struct Score {
    score: f64,
}

impl Judged {
    pub fn summary(&self) -> String {
        let mut means = Vec::new();
        for (name, scores) in &self.scores {
            let mean = scores.iter().sum::<f64>() / scores.len() as f64;
            means.push(format!("{name} {mean:.2} (of {})", scores.len()));
        }
        if means.is_empty() {
            means.push("no score".to_owned());
        }
        let mut text = format!("Judged by a model, from 1 to 5: {}", means.join(", "));
        for error in &self.errors {
            text += &format!("\nError: {error}");
        }
        text
    }
}

/// Has each question answered, and the answer scored on each criterion by a request of its own.
/// A question may come with its right answer.
pub fn answers<'a>(
    workspace: &Workspace,
    questions: impl Iterator<Item = (&'a str, Option<&'a str>)>,
    token_limit: Option<usize>,
    call: &Call,
) -> Result<Judged> {
    let run = Run::new(workspace, call, token_limit, None)?;
    let span = run.tracer.span("judge", "chain");
    let mut judged = Judged::default();
    for (question, right_answer) in questions {
        if let Err(error) = judge_answer(&run, &span, question, right_answer, &mut judged) {
            let question = clip(&one_line(question), 60);
            judged.errors.push(format!("{question}: {error:#}"));
            if ends_run(&error) {
                break;
            }
        }
    }
    Ok(judged)
}

/// Adds the scores one by one, so those given before an error are kept.
fn judge_answer(
    run: &Run,
    span: &Span,
    question: &str,
    right_answer: Option<&str>,
    judged: &mut Judged,
) -> Result<()> {
    let ModelAnswer { vetted, material } = ask::answer(run, span, question)?;
    let answer = if vetted.statements.is_empty() {
        ask::UNKNOWN.to_owned()
    } else {
        vetted.markdown(Target::to_string)
    };
    let mut exchange = format!("Question: {question}\n\nAnswer:\n{}", fenced("", &answer));
    if let Some(right_answer) = right_answer {
        exchange += &format!("\n\nRight answer: {right_answer}");
    }

    for criterion in &CRITERIA {
        let score = if criterion.needs_material {
            score(run, span, criterion, &format!("{material}\n\n{exchange}"))?
        } else {
            score(run, span, criterion, &exchange)?
        };
        judged.scores.entry(criterion.name).or_default().push(score);
    }
    Ok(())
}

fn score(run: &Run, span: &Span, criterion: &Criterion, material: &str) -> Result<f64> {
    let question = format!("Score {} alone. {}", criterion.name, criterion.question);
    let reply_shape = r#"{"reason": "one sentence", "score": 1 to 5}"#;
    let text = run.complete(span, &super::prompt(&question, reply_shape, material))?;
    let Score { score } = reply::json(&text)?;
    ensure!(
        (1.0..=5.0).contains(&score),
        "the model's score is not from 1 to 5: \"{}\"",
        clip(&one_line(&text), 200)
    );
    Ok(score)
}
