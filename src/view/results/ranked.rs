//! A ranking: written statements, then a short passage of each file, then commits.

use super::{Drawn, Passage};
use crate::authoring::apart::StatementsByPage;
use crate::base::text::list;
use crate::ops::render::ranked::worth_naming;
use crate::retrieval::Search;
use crate::retrieval::ranking::{Ranking, Standing};
use crate::view::context::View;
use crate::view::html::{escape, notice, quiet, section};
use crate::view::statement;
use crate::view::uses::{self, Room};

/// In tokens, for the first passage and for each later one. A click shows the whole.
const ALLOWANCES: [usize; 2] = [240, 130];
/// Only the first few files show more than one passage, besides those that the question names.
const LEADING_FILES: usize = 2;
const PASSAGES_OF_A_LEADER: usize = 2;
const NEAREST_FILES: usize = 3;
/// Those in which requests between projects are looked for.
const MAX_REFERENCES: usize = 3;
/// The share of a question that a commit's message must say to be shown.
const MIN_COMMIT_SHARE: f64 = 0.6;

pub fn draw(view: &View, search: &Search, ranking: &Ranking, drawn: &mut Drawn) {
    let is_absent = ranking.is_absent() && search.index.is_complete();
    drawn.html += &verdict(ranking, is_absent);
    drawn.html += &Room::Page.list(ranking.commands.iter().map(|command| {
        format!(
            "{}: <code>{}</code> {}",
            command.purpose.label(),
            escape(&command.line_from_root()),
            quiet(&format!("by {}", command.source))
        )
    }));

    let passages = passages(
        view,
        ranking,
        if is_absent {
            NEAREST_FILES
        } else {
            search.limit
        },
    );
    let mut pages = StatementsByPage::default();
    for ranked in &ranking.statements {
        let mut shown = passages.iter();
        if !shown.any(|passage| passage.shows(ranked.file, ranked.index)) {
            let html = statement::found(view, pages.of(view, ranked.file), ranked.index);
            drawn.html += &format!("<p class=\"written\">{html}</p>");
        }
    }
    for passage in &passages {
        drawn.html += &passage.draw(view);
        drawn.outline.push(passage.link(view));
    }
    let best = ranking.passages.iter().take(MAX_REFERENCES);
    drawn
        .references
        .extend(best.map(|it| format!("{}:{}", it.path, it.lines)));

    if let Some(addition) = &ranking.precedent {
        let commit = uses::commit(view, &addition.commit);
        drawn.html += &section("Done before", &Room::Page.list([commit]));
    }
    let matching = ranking
        .commits
        .iter()
        .filter(|it| it.share >= MIN_COMMIT_SHARE);
    let commits = matching.map(|it| uses::commit(view, &it.commit));
    drawn.html += &section("Commits", &Room::Page.list(commits));
}

/// Empty unless the answer is in doubt.
fn verdict(ranking: &Ranking, is_absent: bool) -> String {
    if ranking.files.is_empty() {
        return notice("Nothing found. Try other words.");
    }
    let unknown = list(&ranking.unknown_words, 6);
    match (is_absent, unknown.is_empty()) {
        (true, true) => {
            notice("Probably not here: nothing has these words together. The nearest follow.")
        }
        (true, false) => notice(&format!(
            "Probably not here: no file has these words: {unknown}. The nearest follow."
        )),
        (false, true) => String::new(),
        (false, false) => format!(
            "<p>{}</p>",
            quiet(&format!("No file has these words: {unknown}."))
        ),
    }
}

/// Of up to `limit` files, best first. A page that no longer holds never leads.
pub fn passages<'a>(view: &'a View, ranking: &Ranking<'a>, limit: usize) -> Vec<Passage<'a>> {
    let mut files = worth_naming(ranking, limit);
    files.sort_by_key(|file| {
        let page = view.project.pages.get(file.path);
        page.is_some_and(|page| view.project.retirement(page).is_some())
    });
    let mut passages: Vec<Passage> = Vec::new();
    for (rank, file) in files.iter().enumerate() {
        let own = ranking.passages.iter().filter(|it| it.path == file.path);
        for (position, ranked) in own.enumerate() {
            let is_shown = match ranked.standing {
                _ if position == 0 => true,
                Standing::Pinned => true,
                Standing::Scored => {
                    ranked.coverage > 0.0 && rank < LEADING_FILES && position < PASSAGES_OF_A_LEADER
                }
                Standing::Padding => false,
            };
            let allowance = ALLOWANCES[passages.len().min(1)];
            if is_shown
                && let Some(passage) = Passage::of(view, ranking, ranked, allowance)
                && passages
                    .iter()
                    .all(|it| it.address.url() != passage.address.url())
            {
                passages.push(passage);
            }
        }
    }
    passages
}
