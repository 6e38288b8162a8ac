//! Terms to add to a question, from the prose that answers it best.

use std::collections::BTreeMap;

use super::Ranked;
use super::weights::WEIGHTS;
use crate::analysis::Wiki;
use crate::base::words;
use crate::retrieval::question::Question;
use crate::search::bm25::idf;
use crate::search::{Field, Index};

const FEEDBACK_PASSAGES: usize = 5;
const FEEDBACK_TERMS: usize = 20;

/// For a question that prose answers best: the telling terms of its best passages.
pub fn terms(
    wiki: &Wiki,
    index: &Index,
    question: &Question,
    hits: &[Ranked],
) -> Option<Vec<(String, f64)>> {
    let (project, top) = (
        &wiki.project,
        hits.get(..FEEDBACK_PASSAGES * 4)?
            .get(..FEEDBACK_PASSAGES)?,
    );
    let mut weights: BTreeMap<String, f64> = BTreeMap::new();
    for hit in top {
        let whole = project
            .pages
            .get(&hit.path)
            .map(|it| it.page.text.as_str())
            .or_else(|| Some(&project.source(hit.path.as_str())?.document()?.markdown))?;
        let mut terms = String::new();
        let lines = hit
            .passages
            .first()?
            .0
            .of(whole)
            .filter(|(_, line)| !line.starts_with("[^"));
        lines.for_each(|(_, line)| {
            words::each_word(line, |word| {
                if !words::is_stop_word(word) && word.len() > 2 {
                    words::push_terms(word, &mut terms)
                }
            })
        });
        let length = terms.split(' ').count() as f64;
        terms.split_whitespace().for_each(|term| {
            *weights.entry(term.to_owned()).or_default() +=
                (hit.score / top[0].score).powi(2) / length
        });
    }
    let mut weights: Vec<(String, f64)> = weights.into_iter().collect();
    weights.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut telling: Vec<(f64, String, f64)> = weights
        .into_iter()
        .take(FEEDBACK_TERMS * 3)
        .map(|(term, weight)| {
            (
                weight
                    * idf(
                        index.postings(Field::Text, &term).len(),
                        index.totals.passages,
                    ),
                term,
                weight,
            )
        })
        .collect();
    telling.sort_by(|a, b| b.0.total_cmp(&a.0));
    telling.truncate(FEEDBACK_TERMS);
    let scale =
        WEIGHTS.feedback * question.stems.len() as f64 / telling.iter().map(|it| it.2).sum::<f64>();
    (question.stems.len() >= 3).then(|| {
        telling
            .into_iter()
            .map(|(_, term, weight)| (term, weight * scale))
            .collect()
    })
}
