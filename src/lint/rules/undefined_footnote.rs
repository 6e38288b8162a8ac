use rustc_hash::FxHashSet;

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
        let page = &file.page;
        let defined: FxHashSet<&str> = page
            .footnotes
            .iter()
            .map(|footnote| footnote.label.as_str())
            .collect();
        for mark in page
            .statements
            .iter()
            .flat_map(|statement| &statement.marks)
        {
            let label = mark.label.as_str();
            if !defined.contains(label) {
                let message = format!(
                    "[^{label}] is not defined: add a line `[^{label}]: path#Symbol`, or remove the mark"
                );
                report.at(file, mark.span.start, &message);
            }
        }
    }
}
