//! The statements that come with an answer, wherever their pages rank.

use super::files::FileText;
use crate::analysis::Wiki;
use crate::authoring::apart::Statements;
use crate::base::tokens;
use crate::model::PageFile;
use crate::ops::Hit;
use crate::retrieval::ranking::{MAX_STATEMENTS, Ranking};

pub(super) struct Written {
    pub hit: Hit,
    /// With its mark and its evidence, as a page that is shown would have it.
    statement: String,
    caveat: &'static str,
}

impl Written {
    fn new(wiki: &Wiki, file: &PageFile, index: usize) -> Self {
        let statements = Statements::of(wiki, file);
        let statement = statements.line(index);
        let is_cited = statements.checked(index).is_some();
        let caveat = if is_cited {
            ""
        } else {
            " (uncited, so not checked)"
        };
        let name = wiki.project.layout.page_name(&file.path);
        let span = &file.page.statements[index].span;
        let hit = Hit {
            path: file.path.clone(),
            lines: file.page.line_index.lines(span),
            text: format!("Written, {name}{caveat}: {statement}"),
        };
        Self {
            hit,
            statement,
            caveat,
        }
    }

    /// Joins `all` if it is new there, and they then still fit into `room` tokens.
    fn join(self, all: &mut Vec<Self>, room: usize) {
        let is_new = all.iter().all(|other| other.statement != self.statement);
        if is_new && cost(all) + tokens::estimate(&self.hit.text) < room {
            all.push(self);
        }
    }
}

/// The best that fit into `room` tokens.
pub(super) fn statements(wiki: &Wiki, ranking: &Ranking, room: usize) -> Vec<Written> {
    let mut all = Vec::new();
    for ranked in &ranking.statements {
        Written::new(wiki, ranked.file, ranked.index).join(&mut all, room);
    }
    all
}

/// Whoever is shown some code will not open its file, and so must hear now what was remembered of it.
pub(super) fn add_notes_on(files: &[FileText], wiki: &Wiki, all: &mut Vec<Written>, room: usize) {
    for file in files {
        let Some(source) = wiki.project.source(file.hit.path.as_str()) else {
            continue;
        };
        for &lines in &file.passages {
            for (page, checked) in wiki.citing(source, Some(lines)) {
                if all.len() >= MAX_STATEMENTS {
                    return;
                }
                if page.is_note() {
                    Written::new(wiki, page, checked.statement).join(all, room);
                }
            }
        }
    }
}

pub(super) fn cost(written: &[Written]) -> usize {
    let texts = written.iter().map(|written| &written.hit.text);
    texts.map(|text| tokens::estimate(text) + 1).sum()
}

/// No statement is said twice. It joins its page if that is shown, and else replaces a further place that quotes it.
pub(super) fn merge_with_pages(written: &mut Vec<Written>, files: &mut Vec<FileText>) {
    written.retain(|written| {
        let mut shown = files.iter_mut().filter(|file| file.is_shown());
        let Some(page) = shown.find(|file| file.hit.path == written.hit.path) else {
            return true;
        };
        if !page.hit.text.contains(&written.statement) {
            page.hit.text += &format!("\n- {}{}", written.statement, written.caveat);
        }
        false
    });
    files.retain(|file| {
        let is_same = |written: &Written| {
            written.hit.path == file.hit.path && written.hit.lines.overlaps(file.hit.lines)
        };
        file.is_shown() || !written.iter().any(is_same)
    });
}

/// A digest often says the same on a document's summary and on its subject's page. The page's is enough.
pub(super) fn drop_copies(wiki: &Wiki, written: &mut Vec<Written>, files: &mut Vec<FileText>) {
    let pages = &wiki.project.pages;
    let is_summary = |hit: &Hit| pages.get(&hit.path).is_some_and(|it| it.is_summary());
    let shown = files.iter().filter(|it| it.is_shown()).map(|it| &it.hit);
    let mut originals = String::new();
    for hit in shown.chain(written.iter().map(|it| &it.hit)) {
        if pages.contains_key(&hit.path) && !is_summary(hit) {
            originals += &format!("{}\n", hit.text);
        }
    }
    let is_copy = |line: &str| originals.contains(&format!(" {}\n", without_marks(line)));
    written.retain(|it| !is_summary(&it.hit) || !is_copy(&it.statement));
    files.retain_mut(|file| {
        if !file.is_shown() || !is_summary(&file.hit) {
            return true;
        }
        let lines = file.hit.text.lines();
        let kept = Vec::from_iter(lines.filter(|it| !it.strip_prefix("- ").is_some_and(is_copy)));
        // The first is its name.
        let has_statement = kept.len() > 1;
        file.hit.text = kept.join("\n");
        has_statement
    });
}

/// A statement's words and evidence.
fn without_marks(mut line: &str) -> &str {
    while let Some((_, rest)) = line.strip_prefix('{').and_then(|it| it.split_once("} ")) {
        line = rest;
    }
    line
}
