use crate::analysis::Wiki;
use crate::lint::{Report, Rule, Severity};

pub const RULE: Rule = Rule {
    name: "undefined-footnote",
    severity: Severity::Warning,
    is_convention: false,
    explanation: "A footnote mark has no definition, so its statement is not checked.",
    check,
    fix: None,
};

fn check(wiki: &Wiki, report: &mut Report) {
    for file in report.pages(wiki) {
        let defined: rustc_hash::FxHashSet<&str> = file
            .page
            .footnotes
            .iter()
            .map(|it| it.label.as_str())
            .collect();
        for mark in file
            .page
            .statements
            .iter()
            .flat_map(|it| &it.marks)
            .filter(|it| !defined.contains(it.label.as_str()))
        {
            report.at(
                file,
                mark.span.start,
                format!(
                    "[^{0}] is not defined: add a line `[^{0}]: path#Symbol`, or remove the mark",
                    mark.label
                ),
            );
        }
    }
}
