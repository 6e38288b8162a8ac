use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};

pub const RULE: Rule = Rule {
    name: "uncited-section",
    severity: Severity::Info,
    is_convention: true,
    explanation: "A written section cites nothing, so nothing can tell when it goes out of date.",
    check,
    fix: None,
};

/// A shorter text is a pointer or an introduction.
const FEWEST_CHARS: usize = 100;

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.pages(wiki) {
        let page = &file.page;
        for run in page.statements.chunk_by(|a, b| {
            page.section_at(a.span.start).map(|it| it.span.start)
                == page.section_at(b.span.start).map(|it| it.span.start)
        }) {
            if run.iter().all(|it| it.marks.is_empty())
                && run.iter().map(|it| it.words.len()).sum::<usize>() >= FEWEST_CHARS
                || (run.len() == page.statements.len() && page.footnotes.is_empty())
            {
                report.at(
                    file,
                    run[0].span.start,
                    "this text cites nothing, so it is never checked: add footnotes".into(),
                );
            }
        }
    }
}
