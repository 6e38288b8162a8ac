//! Scores `query` on questions whose answers are known.

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::text::{clip, count, list, one_line};
use crate::base::{RelPath, tokens};
use crate::generate::judge::Judged;
use crate::ops::{self, Answer, Call, Query, Route};
use crate::snapshot::Workspace;

const LIMIT: usize = 10;

#[derive(Deserialize)]
pub struct Case {
    pub question: String,
    #[serde(default)]
    relevant: Vec<String>,
    /// The folder that the root is, if `relevant` starts above it.
    #[serde(default)]
    root: String,
    /// A right answer, for the judge.
    pub answer: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Scores {
    pub questions: usize,
    pub ndcg_at_10: f64,
    /// The share of questions with all their relevant files among that many first hits.
    pub accuracy_at_1: f64,
    pub accuracy_at_3: f64,
    pub accuracy_at_5: f64,
    /// The share with a relevant file anywhere in the answer.
    pub found: f64,
    /// An answer's, on average, by wikic's estimate.
    pub tokens: f64,
    /// The questions that lack a relevant file in their first five hits.
    pub misses: Vec<Miss>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judge: Option<Judged>,
}

#[derive(Serialize, JsonSchema)]
pub struct Miss {
    pub question: String,
    pub relevant: Vec<RelPath>,
    pub hits: Vec<RelPath>,
}

pub fn cases(text: &str) -> Result<Vec<Case>> {
    let lines = (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.trim().is_empty());
    let cases: Vec<Case> = lines
        .map(|(number, line)| {
            serde_json::from_str(line).with_context(|| {
                format!(
                    "line {number} is not like {{\"question\": \"...\", \"relevant\": [\"path\"]}}"
                )
            })
        })
        .collect::<Result<_>>()?;
    ensure!(
        !cases.is_empty(),
        "the file holds no question: write one JSON object a line"
    );
    Ok(cases)
}

pub fn run(
    workspace: &Workspace,
    cases: &[Case],
    route: Option<Route>,
    call: &Call,
) -> Result<Answer<Scores>> {
    let scored: Vec<&Case> = cases.iter().filter(|it| !it.relevant.is_empty()).collect();
    let mut scores = Scores {
        questions: scored.len(),
        ..Scores::default()
    };
    let (share, gain) = (1.0 / scored.len().max(1) as f64, |rank: usize| {
        1.0 / (rank as f64 + 2.0).log2()
    });
    workspace.with(call.progress, |snapshot| {
        for (done, case) in scored.iter().enumerate() {
            call.progress.report("asking", done, scored.len());
            let request = Query {
                question: Some(case.question.clone()),
                limit: Some(LIMIT),
                route,
                ..Query::default()
            };
            let answer = ops::query::run(snapshot, &request, call)
                .with_context(|| format!("question {}", done + 1))?;
            let (root, hits): (RelPath, Vec<RelPath>) = (
                RelPath::parse(&case.root)?,
                answer.details.hits.into_iter().map(|it| it.path).collect(),
            );
            let is_scoped = |path: &RelPath| !snapshot.project.exists(path);
            let relevant = case.relevant.iter().map(|it| {
                RelPath::parse(it).map(|path| {
                    path.below(&root)
                        .filter(|_| is_scoped(&path))
                        .map_or(path.clone(), |it| RelPath::root().child(it))
                })
            });
            let relevant = relevant.collect::<Result<std::collections::BTreeSet<_>>>()?;
            let ranks: Vec<usize> = relevant
                .iter()
                .filter_map(|path| hits.iter().position(|hit| hit == path))
                .collect();
            let all_within = |most: usize| {
                ranks.len() == relevant.len() && ranks.iter().all(|rank| *rank < most)
            };
            scores.ndcg_at_10 += share * ranks.iter().map(|&rank| gain(rank)).sum::<f64>()
                / (0..relevant.len().min(LIMIT)).map(gain).sum::<f64>();
            for (score, is_met) in [
                (&mut scores.accuracy_at_1, all_within(1)),
                (&mut scores.accuracy_at_3, all_within(3)),
                (&mut scores.accuracy_at_5, all_within(5)),
                (&mut scores.found, !ranks.is_empty()),
            ] {
                *score += share * f64::from(is_met);
            }
            scores.tokens += share * tokens::estimate(&answer.text) as f64;
            if !all_within(5) {
                scores.misses.push(Miss {
                    question: crate::base::secrets::mask(&case.question).into_owned(),
                    relevant: relevant.into_iter().collect(),
                    hits,
                });
            }
        }
        Ok(Answer {
            text: summary(&scores),
            notices: snapshot.notices(),
            cursor: None,
            details: scores,
        })
    })
}

fn summary(scores: &Scores) -> String {
    let Scores {
        ndcg_at_10,
        accuracy_at_1,
        accuracy_at_3,
        accuracy_at_5,
        found,
        tokens,
        ..
    } = scores;
    let [at_1, at_3, at_5, found] =
        [accuracy_at_1, accuracy_at_3, accuracy_at_5, found].map(|it| it * 100.0);
    let mut text = format!(
        "{}: NDCG@10 {ndcg_at_10:.3}; accuracy at 1, 3, 5: {at_1:.0}%, {at_3:.0}%, {at_5:.0}%; \
         a relevant file shown for {found:.0}%; {tokens:.0} tokens an answer",
        count(scores.questions, "question")
    );
    for miss in &scores.misses {
        let (wanted, got) = (list(&miss.relevant, 3), list(miss.hits.iter().take(3), 3));
        text += &format!(
            "\nMiss: {} Wanted {wanted}; got {got}",
            clip(&one_line(&miss.question), 100)
        );
    }
    text
}
