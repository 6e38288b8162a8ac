//! Scores `query` on questions whose answers are known.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::text::{clip, count, list, one_line};
use crate::base::{RelPath, secrets, tokens};
use crate::generate::judge::Judged;
use crate::model::Project;
use crate::ops::{self, Answer, Call, Query, QueryDetails, Route};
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
    let mut cases = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        if line.trim().is_empty() {
            continue;
        }
        let shape = r#"{"question": "...", "relevant": ["path"]}"#;
        cases.push(
            serde_json::from_str(line)
                .with_context(|| format!("line {number} is not like {shape}"))?,
        );
    }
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
    let labelled: Vec<&Case> = cases
        .iter()
        .filter(|case| !case.relevant.is_empty())
        .collect();
    workspace.with(call.progress, |snapshot| {
        let mut scores = Scores {
            questions: labelled.len(),
            ..Scores::default()
        };
        for (done, case) in labelled.iter().enumerate() {
            call.progress.report("asking", done, labelled.len());
            let request = Query {
                question: Some(case.question.clone()),
                limit: Some(LIMIT),
                route,
                ..Query::default()
            };
            let answer = ops::query::run(snapshot, &request, call)
                .with_context(|| format!("question {}", done + 1))?;
            scores.add(case, case.relevant_paths(&snapshot.project)?, answer);
        }
        Ok(Answer {
            text: summary(&scores),
            notices: snapshot.notices(),
            cursor: None,
            details: scores,
        })
    })
}

impl Case {
    /// From the project's root, whether or not they were given from above it.
    fn relevant_paths(&self, project: &Project) -> Result<BTreeSet<RelPath>> {
        let root = RelPath::parse(&self.root)?;
        let mut paths = BTreeSet::new();
        for typed in &self.relevant {
            let path = RelPath::parse(typed)?;
            paths.insert(match path.below(&root) {
                Some(below) if !project.exists(&path) => RelPath::root().child(below),
                _ => path,
            });
        }
        Ok(paths)
    }
}

impl Scores {
    /// Adds one question's share of each mean.
    fn add(&mut self, case: &Case, relevant: BTreeSet<RelPath>, answer: Answer<QueryDetails>) {
        let share = 1.0 / self.questions as f64;
        let hits: Vec<RelPath> = answer
            .details
            .hits
            .into_iter()
            .map(|hit| hit.path)
            .collect();
        let ranks: Vec<usize> = relevant
            .iter()
            .filter_map(|path| hits.iter().position(|hit| hit == path))
            .collect();
        let are_all_within =
            |first: usize| ranks.len() == relevant.len() && ranks.iter().all(|rank| *rank < first);
        let gain: f64 = ranks.iter().copied().map(discounted_gain).sum();
        let best_gain: f64 = (0..relevant.len().min(LIMIT)).map(discounted_gain).sum();

        self.ndcg_at_10 += share * gain / best_gain;
        self.accuracy_at_1 += share * f64::from(are_all_within(1));
        self.accuracy_at_3 += share * f64::from(are_all_within(3));
        self.accuracy_at_5 += share * f64::from(are_all_within(5));
        self.found += share * f64::from(!ranks.is_empty());
        self.tokens += share * tokens::estimate(&answer.text) as f64;
        if !are_all_within(5) {
            let question = secrets::mask(&case.question).into_owned();
            self.misses.push(Miss {
                question,
                relevant: relevant.into_iter().collect(),
                hits,
            });
        }
    }
}

/// `rank` counts from 0.
fn discounted_gain(rank: usize) -> f64 {
    1.0 / (rank as f64 + 2.0).log2()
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
        [accuracy_at_1, accuracy_at_3, accuracy_at_5, found].map(|share| share * 100.0);
    let mut text = format!(
        "{}: NDCG@10 {ndcg_at_10:.3}; accuracy at 1, 3, 5: {at_1:.0}%, {at_3:.0}%, {at_5:.0}%; \
         a relevant file shown for {found:.0}%; {tokens:.0} tokens an answer",
        count(scores.questions, "question")
    );
    for miss in &scores.misses {
        let wanted = list(&miss.relevant, 3);
        let got = list(miss.hits.iter().take(3), 3);
        text += &format!(
            "\nMiss: {} Wanted {wanted}; got {got}",
            clip(&one_line(&miss.question), 100)
        );
    }
    text
}
