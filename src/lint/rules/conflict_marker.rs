use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};

pub const RULE: Rule = Rule {
    name: "conflict-marker",
    severity: Severity::Error,
    is_convention: false,
    explanation: "A page holds the markers of an unfinished merge. `sync` mends those inside a compiled block.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report
        .all_pages(wiki)
        .filter(|it| it.page.text.contains("\n>>>>>>> "))
    {
        let text = &file.page.text;
        let is_quoted = |at: usize| {
            text[..at]
                .lines()
                .filter(|line| line.starts_with("```"))
                .count()
                % 2
                == 1
                && !file.page.is_compiled(at)
        };
        for (at, _) in text
            .match_indices("<<<<<<< ")
            .filter(|(at, _)| (*at == 0 || text[..*at].ends_with('\n')) && !is_quoted(*at))
            .take(20)
        {
            let remedy = if file.page.is_compiled(at) {
                "run ingest sync"
            } else {
                "keep the right side, and remove the markers"
            };
            report.at(file, at, format!("an unfinished merge: {remedy}"));
        }
    }
}
