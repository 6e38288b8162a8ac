//! The answer for something that the project lacks.

use super::passage::Texts;
use crate::base::text::{clip, list, one_line};
use crate::ops::{Hit, Reply};
use crate::retrieval::ranking::Ranking;
use crate::retrieval::{Question, Search};

const NEAREST_FILES: usize = 3;

pub(super) fn push(
    search: &Search,
    question: &Question,
    ranking: &Ranking,
    texts: &Texts,
    commits: &[String],
    reply: &mut Reply,
) -> Vec<Hit> {
    let place = if search.scope.is_root() {
        String::new()
    } else {
        format!(" in {}", search.scope)
    };
    if ranking.files.is_empty() {
        let question = clip(&one_line(question.text), 80);
        reply.push(&format!(
            "Nothing found for \"{question}\"{place}. Try other words, or read_index."
        ));
    } else if ranking.unknown_words.is_empty() {
        reply.push(&format!(
            "Probably not here: nothing{place} has these words together. Nearest:"
        ));
    } else {
        let unknown = list(&ranking.unknown_words, 6);
        reply.push(&format!(
            "Probably not here: no file has these words: {unknown}. Nearest{place}:"
        ));
    }
    let mut hits = Vec::new();
    for file in ranking.files.iter().take(NEAREST_FILES.min(search.limit)) {
        if let Some(hit) = texts.place(file.path)
            && reply.try_push(&hit.text)
        {
            hits.push(hit);
        }
    }
    for commit in commits {
        reply.try_push(commit);
    }
    hits
}
