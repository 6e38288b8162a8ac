use crate::analysis::Wiki;
use crate::drift::{Effort, RULE_NAME};
use crate::lint::{Report, Rule, Severity};

pub const RULE: Rule = Rule {
    name: RULE_NAME,
    severity: Severity::Warning,
    is_convention: false,
    explanation: "A README, a doc, an agent's instructions or uncited text in the wiki names something that the project had, and has no longer. `<!-- wikic:ignore -->` on the line, or above it, silences that.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    let checked = wiki
        .drift
        .check_all(&wiki.project, report.scope(), Effort::Thorough);
    for drift in checked.found {
        report.on_line(&drift.path, drift.line, &drift.message());
    }
}
