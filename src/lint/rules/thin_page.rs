use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};
use crate::tasks::is_thin;

pub const RULE: Rule = Rule {
    name: "thin-page",
    severity: Severity::Info,
    is_convention: true,
    explanation: "A page says less than a sentence or two.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    report
        .pages(wiki)
        .filter(|it| is_thin(it))
        .for_each(|file| {
            report.at(
                file,
                0,
                "it says very little: add to it, or merge it into another page".into(),
            )
        });
}
