//! A ranking as an answer: written statements, then code, then docs, settings and history, then a line for
//! each further place.

mod absence;
mod context;
mod files;
mod passage;
mod select;
mod written;

use super::{Reply, history};

use crate::base::text::list;
use crate::base::{tokens, words};
use crate::ops::Hit;
use crate::retrieval::ranking::{RankedFile, Ranking, Tier};
use crate::retrieval::{Question, Search};
use files::FileText;
use passage::Renderer;
use written::Written;

/// A file that scores this much under the best is ten thousand times less likely, and is padding.
const MAX_SCORE_GAP: f64 = 9.2;
/// The share of a question that a commit's message must say to be shown.
const MIN_COMMIT_SHARE: f64 = 0.6;
/// The same for "how do I", where a commit that did something like it is an example to follow.
const MIN_EXAMPLE_SHARE: f64 = 0.5;
const MAX_COMMITS: usize = 2;
/// Under this confidence, the words that no file has are worth a note.
const DOUBTFUL: f64 = 0.5;

/// Returns a hit for each file that the answer names, best first.
pub fn push(
    search: &Search,
    question: &Question,
    ranking: &Ranking,
    reply: &mut Reply,
) -> Vec<Hit> {
    let renderer = Renderer::new(search.wiki, ranking);
    let commits = commits(question, ranking);
    if ranking.files.is_empty() || (ranking.is_absent() && search.index.is_complete()) {
        return absence::push(search, question, ranking, &renderer, &commits, reply);
    }
    if search.index.is_complete() {
        note_unknown_words(question, ranking, reply);
    }
    if !ranking.commands.is_empty() {
        reply.try_push(&context::commands(&ranking.commands));
    }

    let files = worth_naming(ranking, search.limit);
    renderer.read_ahead(files.iter().map(|file| file.path));
    let commits = within(commits, reply.room() / 6);
    let room = reply.room() - tokens::of_lines(&commits);
    let (mut written, mut blocks) = statements_and_files(&renderer, &files, room);
    let composed = blocks.len();
    written::merge_with_pages(&mut written, &mut blocks);
    written::drop_copies(search.wiki, &mut written, &mut blocks);
    let expected = files.len() - (composed - blocks.len());
    written.retain(|written| reply.try_push(&written.hit.text));
    let mut hits = Vec::new();
    blocks.sort_by_key(|block| block.section);
    let (shown, named): (Vec<FileText>, Vec<FileText>) =
        blocks.into_iter().partition(FileText::is_shown);
    let has_code = !shown.is_empty();
    for block in shown {
        if reply.try_push(&format!("{}\n", block.hit.text)) {
            hits.push((block.rank, block.hit));
        }
    }
    for commit in &commits {
        reply.try_push(commit);
    }
    if has_code && !named.is_empty() {
        reply.try_push("Further places:");
    }
    for block in named {
        if hits.is_empty() {
            reply.push(&block.hit.text);
        } else if !reply.try_push(&block.hit.text) {
            break;
        }
        hits.push((block.rank, block.hit));
    }
    if hits.len() < expected {
        reply.try_push(&format!("[{} more: raise budget]", expected - hits.len()));
    }
    // A statement that came along ranks after the best file.
    hits.extend(written.into_iter().map(|written| (0, written.hit)));
    hits.sort_by_key(|(rank, _)| *rank);
    hits.into_iter().map(|(_, hit)| hit).collect()
}

/// Within `room` tokens, of which the statements may take a third.
fn statements_and_files(
    renderer: &Renderer,
    files: &[&RankedFile],
    room: usize,
) -> (Vec<Written>, Vec<FileText>) {
    let compose = |all: &[Written]| files::compose(renderer, files, room - written::cost(all));
    let mut written = written::statements(renderer.wiki, renderer.ranking, room / 3);
    let mut blocks = compose(&written);
    let ranked = written.len();
    written::add_notes_on(&blocks, renderer.wiki, &mut written, room / 3);
    if written.len() > ranked {
        blocks = compose(&written);
    }
    (written, blocks)
}

pub fn worth_naming<'r, 'a>(ranking: &'r Ranking<'a>, limit: usize) -> Vec<&'r RankedFile<'a>> {
    let best = ranking
        .files
        .iter()
        .map(|file| file.score.total)
        .fold(f64::MIN, f64::max);
    let is_near = |file: &&RankedFile| file.leads() || best - file.score.total < MAX_SCORE_GAP;
    ranking.files.iter().filter(is_near).take(limit).collect()
}

fn commits(question: &Question, ranking: &Ranking) -> Vec<String> {
    if let Some(precedent) = &ranking.precedent {
        return vec![history::precedent(precedent)];
    }
    // One word is in too many messages to tell anything.
    if question.words().len() < 2 || ranking.is_answered_briefly() {
        return Vec::new();
    }
    let least = if question.is_how_to {
        MIN_EXAMPLE_SHARE
    } else {
        MIN_COMMIT_SHARE
    };
    let matching = ranking.commits.iter().filter(|found| found.share >= least);
    matching
        .take(MAX_COMMITS)
        .map(|found| history::in_full(&found.commit))
        .collect()
}

/// An unknown identifier is always news. A plain word is only when the whole answer is in doubt, and the reader
/// must then hear of it before anything else.
fn note_unknown_words(question: &Question, ranking: &Ranking, reply: &mut Reply) {
    if question.is_report() || ranking.unknown_words.is_empty() {
        return;
    }
    if ranking.confidence() < DOUBTFUL && ranking.tier() == Tier::Scored {
        let unknown = list(&ranking.unknown_words, 5);
        reply.try_push(&format!(
            "Perhaps not here, since no file has these words: {unknown}. The nearest:\n"
        ));
        return;
    }
    let identifiers = ranking
        .unknown_words
        .iter()
        .filter(|word| words::parts(word).len() > 1);
    let identifiers = list(identifiers, 5);
    if !identifiers.is_empty() {
        reply.notice(format!("no file has these words: {identifiers}"));
    }
}

/// The first lines that fit.
fn within(mut lines: Vec<String>, room: usize) -> Vec<String> {
    while tokens::of_lines(&lines) > room {
        lines.pop();
    }
    lines
}
