use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};

pub const RULE: Rule = Rule {
    name: "orphan",
    severity: Severity::Info,
    is_convention: true,
    explanation: "No page links to this one; the generated indexes do not count.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.pages(wiki).filter(|it| {
        it.page.block.is_none() && wiki.backlinks().linking_to(&it.path).next().is_none()
    }) {
        report.at(
            file,
            0,
            "no page links here: link to it from a related one".into(),
        );
    }
}
