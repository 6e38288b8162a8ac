use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};
use crate::model::LeftOut;

pub const RULE: Rule = Rule {
    name: "unreadable",
    severity: Severity::Warning,
    is_convention: false,
    explanation: "A file or document could not be read, so answers lack it.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    for (path, left_out) in wiki.project.left_out.iter() {
        if matches!(left_out, LeftOut::Failed(_)) {
            report.on_file(path, left_out.reason());
        }
    }
}
