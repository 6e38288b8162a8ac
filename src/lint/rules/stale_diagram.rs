use crate::analysis::Wiki;
use crate::authoring::diagrams;
use crate::lint::{Report, Rule, Severity};

pub const RULE: Rule = Rule {
    name: "stale-diagram",
    severity: Severity::Error,
    is_convention: false,
    explanation: "A diagram names a definition or a file that has gone since it was saved.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.pages(wiki) {
        for diagram in diagrams::stale(&wiki.project, &file.page) {
            let message = format!("{}: `edit` it", diagram.reason());
            report.at(file, diagram.span.start, &message);
        }
    }
}
