//! Each feature's part in a ranking's scores, for `wikic query --explain` and for the fitter.

use crate::base::{Lines, RelPath};
use crate::ops::{ExplainedScore, Explanation, FeaturePart};
use crate::retrieval::Question;
use crate::retrieval::ranking::{Ranking, Score, Standing};

const SHOWN_PASSAGES: usize = 10;

pub fn of(question: &Question, ranking: &Ranking) -> Explanation {
    let files = ranking
        .files
        .iter()
        .map(|file| explained(Some(file.path), None, file.leads(), &file.score));
    let passages = ranking.passages.iter().map(|passage| {
        explained(
            Some(passage.path),
            Some(passage.lines),
            passage.standing == Standing::Pinned,
            &passage.score,
        )
    });
    Explanation {
        length: question.length(),
        files: files.collect(),
        passages: passages.collect(),
        confidence: explained(
            None,
            None,
            ranking.is_answered_briefly(),
            &ranking.confidence.score,
        ),
    }
}

fn explained(
    path: Option<&RelPath>,
    lines: Option<Lines>,
    leads: bool,
    score: &Score,
) -> ExplainedScore {
    let parts = score.parts.iter().map(|part| FeaturePart {
        feature: part.feature,
        value: part.value,
        weight: part.weight,
    });
    ExplainedScore {
        path: path.cloned(),
        lines,
        leads,
        score: score.total,
        features: parts.collect(),
    }
}

/// One line for each of the first `limit` files, for the best passages, and for the confidence.
pub fn text(explanation: &Explanation, limit: usize) -> String {
    let mut lines = vec!["Files:".to_owned()];
    lines.extend(explanation.files.iter().take(limit).map(line));
    lines.push("Passages, as log-odds:".to_owned());
    lines.extend(explanation.passages.iter().take(SHOWN_PASSAGES).map(line));
    lines.push("Confidence, as log-odds:".to_owned());
    lines.push(line(&explanation.confidence));
    lines.join("\n")
}

/// `- 7.41 src/pool.py: best_passage +3.10, title +1.92, …`
fn line(explained: &ExplainedScore) -> String {
    let mut parts: Vec<(&str, f64)> = explained
        .features
        .iter()
        .map(|part| (part.feature, part.value * part.weight))
        .collect();
    parts.sort_by(|(_, a), (_, b)| b.abs().total_cmp(&a.abs()));
    let parts: Vec<String> = parts
        .iter()
        .map(|(feature, part)| format!("{feature} {part:+.2}"))
        .collect();
    let path = explained
        .path
        .as_ref()
        .map(|path| format!(" {path}"))
        .unwrap_or_default();
    let lines = explained
        .lines
        .map(|lines| format!(":{lines}"))
        .unwrap_or_default();
    let tier = if explained.leads {
        " (leads whatever its score)"
    } else {
        ""
    };
    format!(
        "- {:.2}{path}{lines}{tier}: {}",
        explained.score,
        parts.join(", ")
    )
}
