use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};
use crate::page::{MAX_GUIDING_WORDS, Page, Statement};

pub const RULE: Rule = Rule {
    name: "uncited-section",
    severity: Severity::Info,
    is_convention: true,
    explanation: "A written section cites nothing, so nothing can tell when it goes out of date.",
    check,
    fix: None,
};

/// A shorter text is a pointer or an introduction.
const MIN_BYTES: usize = 100;

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.pages(wiki) {
        let page = &file.page;
        let section_start = |statement: &Statement| {
            page.section_at(statement.span.start)
                .map(|section| section.span.start)
        };
        let sections = page
            .statements
            .chunk_by(|left, right| section_start(left) == section_start(right));
        for statements in sections {
            if needs_citation(page, statements)
                && let Some(first) = statements.first()
            {
                let message = "this text cites nothing, so it is never checked: add footnotes";
                report.at(file, first.span.start, message);
            }
        }
    }
}

/// `section` holds the statements of one section. A page's only section needs one, however short.
fn needs_citation(page: &Page, section: &[Statement]) -> bool {
    let is_whole_page = section.len() == page.statements.len();
    if is_whole_page && page.footnotes.is_empty() {
        return true;
    }
    if section.iter().any(|statement| !statement.marks.is_empty()) {
        return false;
    }
    // A short sentence that points to another page only guides the reader.
    let is_pointer = |statement: &Statement| {
        let mut links = page.links.iter();
        let spaces = || memchr::memchr_iter(b' ', statement.words.as_bytes()).count();
        links.any(|link| statement.span.contains(&link.span.start) && !link.is_external())
            && spaces() < MAX_GUIDING_WORDS
    };
    let claims = section.iter().filter(|statement| !is_pointer(statement));
    let length: usize = claims.map(|statement| statement.words.len()).sum();
    length >= MIN_BYTES
}
